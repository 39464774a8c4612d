"""Checking a learner on labels that it is not shown."""

from collections.abc import Iterator

import numpy as np

from mcl._base import Array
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
