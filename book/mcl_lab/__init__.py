"""Runs the book's pages, and applies `mcl` to a reader's own files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcl_lab.images.run import name_images as name_images
    from mcl_lab.parallel import task_rng as task_rng
    from mcl_lab.runner.finished import load_run as load_run
    from mcl_lab.study import start as start
    from mcl_lab.tables.run import grade_table as grade_table

# Names are imported on first use, so that the command starts without scikit-learn.
_MODULES = {
    "grade_table": "tables.run",
    "load_run": "runner.finished",
    "name_images": "images.run",
    "start": "study",
    "task_rng": "parallel",
}
__all__ = list(_MODULES)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'mcl_lab' has no attribute {name!r}")
        return getattr(import_module(f"mcl_lab.{_MODULES[name]}"), name)
