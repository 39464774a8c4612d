"""The book's data, and the papers' sampling. Needs the `notebooks` extra."""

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
    "load_bcct",
    "load_digit_views",
    "load_esl",
    "load_findings",
    "load_matched_pollen",
    "load_pasture",
    "load_pollen",
    "make_folds",
    "pair_sources",
    "split_classes",
    "split_subjects",
    "stretch_grades",
    "texture_views",
    "use_rows_once",
]
