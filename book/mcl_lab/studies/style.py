"""One name and one colour for each view, rule, method and setting."""

import re
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

from mcl_lab.page import count
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

BROWN = "#8C510A"
SPARE_COLOURS = (
    "#332288",
    "#999933",
    "#882255",
    "#44AA99",
)  # for a reader's own series

_SERIES = {
    "two_classifiers": ("two classifiers", GREY),
    "one_classifier": ("one classifier", PURPLE),
    "tri_training": ("tri-training", SKY),
    "self_training": ("self-training", ORANGE),
    "batch": ("batch", BLUE),
    "online": ("on-line", GREEN),
    "likelihood": ("likelihood (ours)", RED),
    "oracle": ("oracle", BLACK),
    "logit_two_classifiers": ("two logits", GREY),
    "logit_self_training": ("self-training logits", ORANGE),
    "logit_batch": ("batch logits", BLUE),
    "logit_exact": ("exact logits", RED),
    "logit_oracle": ("oracle logits", BLACK),
    "constant": ("commonest label", GREY),
    "median_grade": ("always the median", GREY),
    "logistic": ("logistic regression", GREY),
    "svm": ("SVM", GREY),
    "ordinal": ("ordinal regression", GREY),
    "view_1": ("view 1", BLUE),
    "view_2": ("view 2", ORANGE),
    "product": ("product", GREEN),
    "max": ("maximum", PURPLE),
    "bayes": ("Bayes", GREY),
    "adaptive_bayes": ("adaptive Bayes", BLACK),
    "rule": ("your rule", RED),
    "control": ("control", SKY),
    "rival": ("rival", BROWN),
    "joined_rival": ("one penalised classifier on all columns", GREY),
    "lda_rival": ("LDA on each view, multiplied", GREY),
}
NAMES = {key: name for key, (name, _) in _SERIES.items()}
COLOURS = {key: colour for key, (_, colour) in _SERIES.items()}

PROTOCOLS = {
    "rows_once": "each row used once (rows_once)",
    "subject_first": "new subjects (subject_first)",
    "pair_first": "recurring subjects (pair_first)",
}
VIEWS = {"real": "real views", "independent": "constructed views"}


def name_of(key: str) -> str:
    """The book's name for a series. A reader's own goes by its key."""
    return NAMES.get(key, re.sub(r"^view_(\d+)$", r"view \1", key))


def colours_of(keys: Iterable[str]) -> dict[str, str]:
    """The book's colour for each series. A reader's own gets one that no other has."""
    spare = cycle(SPARE_COLOURS)
    return {key: COLOURS.get(key) or next(spare) for key in keys}


def in_words(setting: Mapping[str, Any]) -> str:
    """Describe a setting, such as {"labels_per_class": 15}, for a title."""
    return ", ".join(_one_in_words(name, value) for name, value in setting.items())


def _one_in_words(name: str, value: Any) -> str:
    match name:
        case "protocol" if value in PROTOCOLS:
            return PROTOCOLS[value]
        case "views" if value in VIEWS:
            return VIEWS[value]
        case "selection":
            return f"{value} selection"
        case "labels_per_class":
            return f"{count(value, 'label')} per class"
        case "train_share":
            return f"training on {100 * value:g}%"
    return f"{name} = {value}"
