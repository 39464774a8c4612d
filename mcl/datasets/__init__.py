"""The book's data, and readers for your own. Needs the `notebooks` extra."""

from importlib import import_module
from typing import Any

from mcl.datasets.downloads import MissingDataError
from mcl.datasets.pairing import Paired, Source, pair_sources, split_subjects
from mcl.datasets.shipped import load_digit_views, load_pollen
from mcl.datasets.sources import load_bcct, load_esl, load_findings, load_pasture

__all__ = [
    "MissingDataError",
    "Paired",
    "Source",
    "image_features",
    "load_bcct",
    "load_digit_views",
    "load_esl",
    "load_findings",
    "load_pasture",
    "load_pollen",
    "pair_sources",
    "read_table",
    "split_subjects",
]
_READERS = {"read_table": "tables.user_table", "image_features": "images.describe"}


def __getattr__(name: str) -> Any:
    """The two readers of a user's files are the lab's, and are loaded when asked for."""
    if name not in _READERS:
        raise AttributeError(f"module 'mcl.datasets' has no attribute {name!r}")
    return getattr(import_module(f"mcl_lab.{_READERS[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
