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
NEIGHBOUR = 10  # its distance is a usual one, even where an object has several crops
# Scores run into the billions where a class's rows hardly vary.
COARSE_TEMPERATURES = 2.0 ** np.arange(36)
FINE_FACTORS = 2 ** np.linspace(-1, 1, 17)


def can_hide(codes: Array) -> Array:
    """Mark the labelled rows, but for a class's only one, without which it vanishes."""
    labeled = codes != NO_LABEL
    class_sizes = np.bincount(codes[labeled])
    return labeled & (class_sizes[codes] > 1)


def _twin_groups(rows: Array) -> Array:
    """Number the rows of one class, alike for those far closer than the rest."""
    # With p below 1, the few features that a second crop changes much count little.
    apart = squareform(pdist(rows, "minkowski", p=0.5))
    neighbour = min(len(rows) // 2, NEIGHBOUR)
    usual = np.median(np.sort(apart)[:, neighbour])
    close = apart < usual / 2
    if close.sum() <= len(rows):  # each row is close to itself alone
        return np.arange(len(rows))
    return connected_components(close)[1]


def first_twins(scaled: Array, codes: Array) -> Array:
    """For each row, return the position of its first twin, which may be itself.

    Twins are labelled rows of one class that lie far closer than the rest, such as
    two crops of one object.
    """
    first = np.arange(len(codes))
    if scaled.shape[1] < FEW_FEATURES:
        return first
    for code in np.unique(codes[codes != NO_LABEL]):
        rows = np.flatnonzero(codes == code)
        if not 2 < len(rows) <= MANY_LABELS:
            continue
        groups = _twin_groups(scaled[rows])
        if groups.any():  # a class that is one group could not be hidden at all
            _, first_of_group = np.unique(groups, return_index=True)
            first[rows] = rows[first_of_group[groups]]
    return first


def hidden_in_turn(
    codes: Array, twins: Array | None = None
) -> Iterator[tuple[Array, Array]]:
    """Yield each fold's rows, and the codes in which those rows have no label."""
    rows = np.flatnonzero(can_hide(codes))
    leaders = rows if twins is None else twins[rows]
    firsts, group = np.unique(leaders, return_inverse=True)
    folds = deal_into_folds(codes[firsts], N_FOLDS)[group]
    for fold in np.unique(folds):
        hidden = rows[folds == fold]
        fewer = codes.copy()
        fewer[hidden] = NO_LABEL
        yield hidden, fewer


def fit_temperature(scores: Array, truth: Array, weights: Array) -> float:
    """Return the divisor of `scores` whose softmax has the best Brier score.

    Unlike the log loss, that score cannot be decided by one wild row.
    """
    n_rows, n_classes = scores.shape
    one_hot = np.eye(n_classes)[truth]
    # Laplace: n right answers out of n make the next only (n + 1) / (n + 2) sure.
    target = (one_hot * n_rows + 2 / n_classes) / (n_rows + 2)

    def brier_score(temperature: float) -> float:
        errors = softmax(scores / temperature, axis=1) - target
        return (weights @ np.square(errors)).sum()

    def best_of(temperatures: Array) -> float:
        losses = np.array([brier_score(each) for each in temperatures])
        return float(temperatures[first_highest(-losses)])

    return best_of(best_of(COARSE_TEMPERATURES) * FINE_FACTORS)


def unchecked_temperature(scores: Array) -> float:
    """Return the divisor to use if no label can be hidden, and so nothing is known.

    It keeps the order of the classes, and leaves them about equally probable: in
    these rows, no odds exceed 1.1 to 1.
    """
    widest = np.ptp(scores, axis=1).max()
    return max(float(widest / np.log(1.1)), 1.0)
