"""Checking and calibrating a learner on labels that it is not shown."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax

from mcl._base import Array
from mcl._ties import first_highest
from mcl.labels import NO_LABEL, deal_into_folds

N_FOLDS = 5
FEW_FEATURES = 20  # in fewer dimensions, rows lie close by chance
MANY_LABELS = 200  # in a class, whose mean a twin then hardly moves


def can_hide(codes: Array) -> Array:
    """The labelled rows, but for a class's only one: without it the class would vanish."""
    labeled = codes != NO_LABEL
    return labeled & (np.bincount(codes[labeled])[codes] > 1)


def first_twins(scaled: Array, codes: Array) -> Array:
    """For each row, the first of the labels of its class that lie far closer than the rest."""
    first = np.arange(len(codes))
    if scaled.shape[1] < FEW_FEATURES:
        return first
    for code in np.unique(codes[codes != NO_LABEL]):
        if 2 < len(rows := np.flatnonzero(codes == code)) <= MANY_LABELS:
            # With p below 1, the few features that a second crop changes much count little.
            apart = squareform(pdist(scaled[rows], "minkowski", p=0.5))
            close = apart < np.median(np.sort(apart)[:, min(len(rows) // 2, 10)]) / 2
            if (
                close.sum() > len(rows)
                and (groups := connected_components(close)[1]).any()
            ):
                first[rows] = rows[np.unique(groups, return_index=True)[1][groups]]
    return first


def hidden_in_turn(
    codes: Array, twins: Array | None = None
) -> Iterator[tuple[Array, Array]]:
    """Each fold's rows, and the codes in which those rows have joined the unlabelled ones."""
    rows = np.flatnonzero(can_hide(codes))
    firsts, group = np.unique(
        rows if twins is None else twins[rows], return_inverse=True
    )
    folds = deal_into_folds(codes[firsts], N_FOLDS)[group]
    for fold in np.unique(folds):
        hidden, fewer = rows[folds == fold], codes.copy()
        fewer[hidden] = NO_LABEL
        yield hidden, fewer


def fit_temperature(scores: Array, truth: Array, weights: Array) -> float:
    """The divisor of `scores` with the best Brier score, which one wild row cannot decide."""
    n_rows, n_classes = scores.shape
    # Even n right answers out of n make the next one only (n + 1) / (n + 2) sure (Laplace).
    target = (np.eye(n_classes)[truth] * n_rows + 2 / n_classes) / (n_rows + 2)

    def best_of(temperatures: Array) -> float:
        errors = (
            np.square(softmax(scores / each, axis=1) - target) for each in temperatures
        )
        losses = np.array([(weights @ each).sum() for each in errors])
        return float(temperatures[first_highest(-losses)])

    return best_of(best_of(2.0 ** np.arange(36)) * 2 ** np.linspace(-1, 1, 17))
