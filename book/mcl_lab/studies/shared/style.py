"""One name and one colour for each view, rule and method."""

from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE, PURPLE
from mcl_lab.studies.shared.methods import CATALOGUE

_SERIES = {name: (method.title, method.colour) for name, method in CATALOGUE.items()} | {
    "view_1": ("view 1", BLUE),
    "view_2": ("view 2", ORANGE),
    "max": ("maximum", PURPLE),
    "bayes": ("Bayes", GREY),
    "adaptive_bayes": ("adaptive Bayes", BLACK),
    "em_unbalanced": ("LDA with unlabelled rows, totals free", PURPLE),
    "lda": ("LDA", BLUE),
    "lda_all_labels": ("LDA, all labels", BLACK),
    "logistic_all_labels": ("logistic regression, all labels", GREY),
    "median_grade": ("always the median", GREY),
}
NAMES = {key: name for key, (name, _) in _SERIES.items()}
COLOURS = {key: colour for key, (_, colour) in _SERIES.items()}


def name_of(key: str) -> str:
    """The book's name for a series. A reader's own goes by its key."""
    return NAMES.get(key, key)
