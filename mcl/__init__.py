"""Learning from two or more views, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "3.0.0"
_SUBMODULES = ["features", "labels", "rules", "scoring", "views"]


def _public_names() -> dict[str, Any]:
    """Import them on first use, so that the command starts without scikit-learn."""
    names = vars(import_module("mcl._public"))
    return {name: value for name, value in names.items() if not name.startswith("_")}


def __dir__() -> list[str]:
    return sorted({*globals(), *_public_names(), *_SUBMODULES})


# A type checker must not see __getattr__, or it would accept any misspelt name.
if TYPE_CHECKING:
    from mcl import datasets as datasets
    from mcl._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # dir() leaves out the data sets, since they need the `notebooks` extra.
        if name in _SUBMODULES or name == "datasets":
            return import_module(f"mcl.{name}")
        if name == "__all__":
            return sorted(_public_names())
        if name.startswith("_") or name not in _public_names():
            raise AttributeError(f"module 'mcl' has no attribute {name!r}")
        return _public_names()[name]
