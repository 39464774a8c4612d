"""One name and one colour for each view, rule and method."""

from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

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
}
NAMES = {key: name for key, (name, _) in _SERIES.items()}
COLOURS = {key: colour for key, (_, colour) in _SERIES.items()}


def name_of(key: str) -> str:
    """The book's name for a series. A reader's own goes by its key."""
    return NAMES.get(key, key)
