"""Runs the book's pages, and applies `mcl` to a reader's own files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcl_lab.images.feature_table import image_features as image_features
    from mcl_lab.images.run import name_images as name_images
    from mcl_lab.runner.finished import load_run as load_run
    from mcl_lab.studies.curve_plots import plot_curves as plot_curves
    from mcl_lab.studies.curve_plots import plot_views as plot_views
    from mcl_lab.studies.latex import to_latex as to_latex
    from mcl_lab.studies.methods import choose_methods as choose_methods
    from mcl_lab.studies.metric import Metric as Metric
    from mcl_lab.studies.paper_a import load_pairs as load_pairs
    from mcl_lab.studies.paper_b import load_pollen_sets as load_pollen_sets
    from mcl_lab.studies.score_tables import tabulate as tabulate
    from mcl_lab.studies.score_tables import tabulate_ends as tabulate_ends
    from mcl_lab.studies.tuning import Oracle as Oracle
    from mcl_lab.studies.tuning import tune as tune
    from mcl_lab.study import start as start
    from mcl_lab.tables.run import grade_table as grade_table
    from mcl_lab.tables.user_table import read_table as read_table

# Names are imported on first use, so that the command starts without scikit-learn.
_MODULES = {
    "grade_table": "tables.run",
    "image_features": "images.feature_table",
    "read_table": "tables.user_table",
    "load_run": "runner.finished",
    "name_images": "images.run",
    "start": "study",
    "Metric": "studies.metric",
    "Oracle": "studies.tuning",
    "tune": "studies.tuning",
    "choose_methods": "studies.methods",
    "load_pairs": "studies.paper_a",
    "load_pollen_sets": "studies.paper_b",
    "plot_curves": "studies.curve_plots",
    "plot_views": "studies.curve_plots",
    "tabulate": "studies.score_tables",
    "tabulate_ends": "studies.score_tables",
    "to_latex": "studies.latex",
}
__all__ = list(_MODULES)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'mcl_lab' has no attribute {name!r}")
        return getattr(import_module(f"mcl_lab.{_MODULES[name]}"), name)
