"""One name and one colour for each view, rule and method, and the look of every figure."""

import matplotlib.pyplot as plt

from mcl.evaluation.methods import CATALOGUE
from mcl.evaluation.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

__all__ = ["BLACK", "BLUE", "GREEN", "GREY", "ORANGE", "PURPLE", "RED", "SKY"]

VIEW_COLOURS = (BLUE, ORANGE)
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


def use() -> None:
    settings = {
        "figure.figsize": (6.6, 3.6),
        "figure.constrained_layout.use": True,
        "font.size": 10,
        "axes.titlesize": 10.5,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        # An opaque ground keeps the figures legible in a dark theme.
        "savefig.facecolor": "white",
        "text.parse_math": False,
    }
    plt.rcParams.update(settings)  # type: ignore[arg-type]
