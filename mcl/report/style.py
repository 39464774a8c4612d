"""One name and one colour for each view and method. The colours are Okabe and Ito's."""

import matplotlib.pyplot as plt

ORANGE, SKY, GREEN, BLUE = "#E69F00", "#56B4E9", "#009E73", "#0072B2"
RED, PURPLE, GREY, BLACK = "#D55E00", "#CC79A7", "#777777", "#111111"
VIEW_COLOURS = (BLUE, ORANGE)

_SERIES = {
    "two_classifiers": ("two classifiers", GREY),
    "one_classifier": ("one classifier", PURPLE),
    "tri_training": ("tri-training", SKY),
    "self_training": ("self-training", ORANGE),
    "batch": ("batch", BLUE),
    "online": ("on-line", GREEN),
    "likelihood": ("likelihood (ours)", RED),
    "oracle": ("oracle", BLACK),
    "view_1": ("view 1", BLUE),
    "view_2": ("view 2", ORANGE),
    "product": ("product", GREEN),
    "max": ("maximum", PURPLE),
    "bayes": ("Bayes", GREY),
    "adaptive_bayes": ("adaptive Bayes", BLACK),
    "co_training": ("co-training", BLACK),
    "em": ("LDA with unlabelled rows", RED),
    "em_unbalanced": ("LDA with unlabelled rows, totals free", PURPLE),
    "lda": ("LDA", BLUE),
    "lda_all_labels": ("LDA, all labels", BLACK),
    "logistic": ("logistic regression", GREY),
    "logistic_all_labels": ("logistic regression, all labels", GREY),
    "svm": ("SVM", GREY),
    "ordinal": ("ordinal regression", GREY),
    "constant": ("commonest label", GREY),
    "median_grade": ("always the median", GREY),
}
NAMES = {key: name for key, (name, _) in _SERIES.items()}
COLOURS = {key: colour for key, (_, colour) in _SERIES.items()}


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
