"""The book's data, and readers for your own. Needs the `notebooks` extra."""

from mcl.datasets.downloads import MissingDataError
from mcl.datasets.pairing import Paired, Source, pair_sources, split_subjects
from mcl.datasets.shipped import load_digit_views, load_pollen
from mcl.datasets.sources import load_bcct, load_esl, load_findings, load_pasture
from mcl.readers.images import image_features
from mcl.readers.user_table import read_table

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
