"""The book's data, and readers for your own. Needs the `notebooks` extra."""

from importlib import import_module
from typing import Any

from mcl.datasets.downloads import MissingDataError
from mcl.datasets.pairing import (
    Paired,
    Source,
    pair_sources,
    split_subjects,
    use_rows_once,
)
from mcl.datasets.protocols import draw_samples, make_folds, stretch_grades
from mcl.datasets.shipped import load_digit_views, load_pollen
from mcl.datasets.sources import load_bcct, load_esl, load_findings, load_pasture
from mcl.datasets.splitting import Dataset, construct_views, split_classes
from mcl.datasets.texture import load_matched_pollen, texture_views

__all__ = [
    "Dataset",
    "MissingDataError",
    "Paired",
    "Source",
    "construct_views",
    "draw_samples",
    "image_features",
    "load_bcct",
    "load_digit_views",
    "load_esl",
    "load_findings",
    "load_matched_pollen",
    "load_pasture",
    "load_pollen",
    "make_folds",
    "pair_sources",
    "read_table",
    "split_classes",
    "split_subjects",
    "stretch_grades",
    "texture_views",
    "use_rows_once",
]
_READERS = {"read_table": "tables.user_table", "image_features": "images.feature_table"}


def __getattr__(name: str) -> Any:
    """The two readers of a user's files are the lab's, and are loaded when asked for."""
    if name not in _READERS:
        raise AttributeError(f"module 'mcl.datasets' has no attribute {name!r}")
    return getattr(import_module(f"mcl_lab.{_READERS[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
