"""Every number and claim that the book takes from the two papers."""

from collections.abc import Collection

import pandas as pd

PAPER_METHODS = [
    "two_classifiers",
    "one_classifier",
    "tri_training",
    "self_training",
    "batch",
]
# Paper A, Table 1, in its undefined "%": whole test set, single view, two views.
_TABLE1 = {
    "esl-esl": [(47, 49, 45), (28, 23, 34), (14, 15, 11), (10, 11, 9), (8, 8, 7)],
    "esl-bcct": [(39, 40, 18), (21, 20, 50), (15, 16, 11), (9, 9, 5), (7, 8, 5)],
    "esl-pasture": [(18, 11, 41), (20, 13, 45), (11, 10, 13), (5, 3, 10), (3, 2, 6)],
    "bcct-bcct": [(32, 36, 27), (24, 21, 27), (13, 14, 11), (15, 18, 11), (9, 10, 7)],
    "bcct-pasture": [(4, 4, 27), (2, 2, 18), (8, 7, 17), (1, 1, 5), (1, 1, 2)],
    "pasture-pasture": [(18, 17, 18), (7, 5, 10), (11, 11, 12), (3, 4, 3), (3, 4, 3)],
}
PAIRS = list(_TABLE1)
TABLE1 = pd.DataFrame(
    [triple for row in _TABLE1.values() for triple in row],
    pd.MultiIndex.from_product([PAIRS, PAPER_METHODS], names=["pair", "method"]),
    ["all", "single", "both"],
)
TABLE1_TRAIN_SHARE = 0.5
TABLE1_SMALL_SHARE = 0.1  # the paper ran this too, and reports only the same order
TABLE1_SINGLE_SHARE = 0.4
SOURCE_ROWS = {"esl": 488, "bcct": 960, "pasture": 36}
# Our inference, and not the paper's word: each of these rows fits the other's label.
SWAPPED = {"esl-bcct": "esl-pasture", "esl-pasture": "esl-bcct"}

# Paper B, section III: per cent correct by the number of labels per class.
SUPERVISED = {15: 75.45, 25: 79.94, 98: 90.58}
RISE = "adaptive Bayes about 88%, control 79.94%"  # with 25 labels per class
GENERA = {
    "plantago",
    "quercus",
    "alnus",
    "polypodium",
    "rumex",
    "conopodium",
    "dactylis",
}
FIGURE_3_LABELS, FIGURE_4_LABELS = 15, 25  # per class

CLAIMS = {
    "A1": "The batch method has the lowest error",
    "A2": "Batch is also best on samples with one view",
    "A3": "Leaving out the two-view samples is worst",
    "A4": "The methods rank the same with less training",
    "A5": "The errors have the published sizes",
    "B1": "Co-training beats the supervised control",
    "B2": "The adaptive rule combines the views best",
    "B3": "The Bayesian rule suffers from giving no answer",
    "B4": "More labels per class do better",
    "B5": "Without co-training, accuracy is as published",
    "B6": "At first, the second view alone beats every rule",
    "B7": "Each view alone beats the Bayesian rule",
}


def table1_means(pairs: Collection[str], subset: str = "all") -> pd.Series | None:
    """Each method's published mean over `pairs`, or None if the paper lacks one."""
    if set(pairs) - set(PAIRS):
        return None
    return TABLE1[subset].loc[list(pairs)].groupby("method").mean()[PAPER_METHODS]


def unswapped(printed_row: str) -> str:
    """The pair that we infer a printed row to be about."""
    return SWAPPED.get(printed_row, printed_row)
