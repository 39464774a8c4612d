"""Checking and calibrating a learner on labels that it is not shown."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from mcl._base import Array
from mcl._ties import first_highest
from mcl.labels import NO_LABEL, deal_into_folds

N_FOLDS = 5


def can_hide(codes: Array) -> Array:
    """The labelled rows, but for a class's only one: without it the class would vanish."""
    labeled = codes != NO_LABEL
    return labeled & (np.bincount(codes[labeled])[codes] > 1)


def hidden_in_turn(codes: Array) -> Iterator[tuple[Array, Array]]:
    """Each fold's rows, and the codes in which those rows have joined the unlabelled ones."""
    rows = np.flatnonzero(can_hide(codes))
    folds = deal_into_folds(codes[rows], N_FOLDS)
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
        errors = (np.square(softmax(scores / each, axis=1) - target) for each in temperatures)
        losses = np.array([(weights @ each).sum() for each in errors])
        return float(temperatures[first_highest(-losses)])

    return best_of(best_of(2.0 ** np.arange(36)) * 2 ** np.linspace(-1, 1, 17))
