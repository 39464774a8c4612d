"""Every number and claim that the book takes from the two papers."""

import pandas as pd

from mcl.evaluation.methods import PAPER_METHODS

# Paper A, Table 1, in its undefined "%": whole test set, single view, two views.
_TABLE1 = {
    "esl-esl": [(47, 49, 45), (28, 23, 34), (14, 15, 11), (10, 11, 9), (8, 8, 7)],
    "esl-bcct": [(39, 40, 18), (21, 20, 50), (15, 16, 11), (9, 9, 5), (7, 8, 5)],
    "esl-pasture": [(18, 11, 41), (20, 13, 45), (11, 10, 13), (5, 3, 10), (3, 2, 6)],
    "bcct-bcct": [(32, 36, 27), (24, 21, 27), (13, 14, 11), (15, 18, 11), (9, 10, 7)],
    "bcct-pasture": [(4, 4, 27), (2, 2, 18), (8, 7, 17), (1, 1, 5), (1, 1, 2)],
    "pasture-pasture": [(18, 17, 18), (7, 5, 10), (11, 11, 12), (3, 4, 3), (3, 4, 3)],
}
TABLE1 = pd.DataFrame(
    [triple for row in _TABLE1.values() for triple in row],
    pd.MultiIndex.from_product([_TABLE1, PAPER_METHODS], names=["pair", "method"]),
    ["all", "single", "both"],
)
TABLE1_TRAIN_SHARE, TABLE1_SMALL_SHARE = 0.5, 0.1
TABLE1_SECONDS = pd.Series([6.52, 12.47, 714.18, 780.82, 884.22], PAPER_METHODS)

# Paper B, section III: per cent correct by number of labels.
SUPERVISED = {105: 75.45, 175: 79.94, 686: 90.58}
CO_TRAINED = {175: 88}
GENERA = {"plantago", "quercus", "alnus", "polypodium", "rumex", "conopodium", "dactylis"}


def _mean_of(method: str, subset: str) -> str:
    return f"{TABLE1[subset].xs(method, level='method').mean():.1f}"


# id: (the claim, what the paper reports)
CLAIMS = {
    "A1": ("Batch is best on the whole test set", f"batch {_mean_of('batch', 'all')}"),
    "A2": ("Batch is best on single-view rows", f"batch {_mean_of('batch', 'single')}"),
    "A3": ("Two classifiers is worst", f"two classifiers {_mean_of('two_classifiers', 'all')}"),
    "A4": ("The order is the same with less training", "stated, no numbers"),
    "A5": (
        "The errors have the published sizes",
        f"{TABLE1['all'].min()} to {TABLE1['all'].max()}",
    ),
    "A6": (
        "Time rises from two classifiers to batch",
        f"batch {TABLE1_SECONDS.max() / TABLE1_SECONDS.min():.0f} times slower",
    ),
    "B1": ("Co-training raises accuracy", f"{SUPERVISED[175]}% to about {CO_TRAINED[175]}%"),
    "B2": ("Adaptive Bayes is the best rule", "in figures that our copy lacks"),
    "B3": ("Zero beliefs hurt plain Bayes", "stated, no numbers"),
    "B4": ("More labels per class do better", "stated, no numbers"),
    "B5": (
        "Supervised accuracy has the published size",
        ", ".join(f"{a}%" for a in SUPERVISED.values()),
    ),
}


def implied_two_view_shares() -> pd.Series:
    """The share of two-view rows that makes each triple add up, where rounding allows a reading."""
    gap = TABLE1["both"] - TABLE1["single"]
    return ((TABLE1["all"] - TABLE1["single"]) / gap)[gap.abs() >= 10]
