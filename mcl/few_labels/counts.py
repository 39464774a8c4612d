"""How many rows each class has, and how many are named rightly, from a labelled random sample."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv
from sklearn.utils import check_array

from mcl._base import Array
from mcl.labels import NO_LABEL, grade_codes, read_partial_labels

Z = 1.96  # for 95% intervals
UNSEEN_SHARE = 0.005  # added to each class's, since a sample can miss a rare one
UNSEEN_ERRORS = (
    0.5  # added to each class's, since a sample can miss a rare kind of error
)


class Interval(NamedTuple):
    estimate: Any
    low: Any
    high: Any


def estimate_counts(
    probabilities: ArrayLike,
    y: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    unlabeled: Any = NO_LABEL,
    sampled: ArrayLike | None = None,
) -> Interval:
    """Count each class in a pool, with 95% intervals, from a random sample that has been labelled.

    This is prediction-powered inference (Angelopoulos and others, Science 2023) for a finite
    pool. A class's probabilities are summed over the rows outside the sample, and corrected by
    their mean error in it. A poor classifier widens the intervals, but they still hold.

    Parameters
    ----------
    probabilities : array-like of shape (n_samples, n_classes)
        For every row of the pool, from a model that did not see that row's label, such as
        `FewLabelClassifier.cv_proba_`. They need not reflect how common the classes are.
    y : array-like of shape (n_samples,)
        The known classes, and the marker `unlabeled` for the other rows.
    classes : array-like of shape (n_classes,), default=None
        The class of each column. None means 0, 1, 2 and so on.
    unlabeled : label, default=-1
    sampled : array-like of bool, of shape (n_samples,), default=None
        The rows that were drawn at random, all of which need a label. None means every labelled
        row. Rows that were labelled for another reason, such as doubt, must be left out.

    Returns
    -------
    estimate, low, high : ndarray of shape (n_classes,)
        A named tuple. The counts include the labelled rows, and the estimates sum to `n_samples`.

    Examples
    --------
    >>> probabilities = [[0.98, 0.02]] * 150 + [[0.02, 0.98]] * 50
    >>> y = [0, -1] * 75 + [1, -1] * 25
    >>> counts = mcl.estimate_counts(probabilities, y)
    >>> counts.estimate.round().tolist(), counts.low.tolist(), counts.high.tolist()
    ([150.0, 50.0], [146, 46], [154, 54])
    """
    chances = check_array(probabilities, dtype=float, input_name="probabilities")
    n_rows, n_classes = chances.shape
    order = np.arange(n_classes) if classes is None else np.asarray(classes)
    if (
        chances.min() < 0
        or abs(chances.sum(axis=1) - 1).max() > 0.01
        or len(order) != n_classes
    ):
        raise ValueError(
            "probabilities needs a column for each class, and rows that sum to 1."
        )
    labels, labeled = read_partial_labels(y, unlabeled, n_rows)
    sample = labeled if sampled is None else np.asarray(sampled)
    if sample.dtype != bool or sample.shape != labeled.shape:
        raise ValueError("sampled needs True or False for each row.")
    if sample.sum() < 2 or not labeled[sample].all():
        raise ValueError(
            "The random sample needs two rows or more, and a label for every one."
        )
    truth = np.zeros_like(chances)
    truth[labeled, grade_codes(labels[labeled], order)] = 1
    known, n_unknown = truth.sum(axis=0), (~labeled).sum()
    if not n_unknown:
        return Interval(known, known.astype(int), known.astype(int))

    # Probabilities that know the pool's mix leave smaller errors to correct.
    shares = (
        np.maximum(_corrected(chances, truth, sample), known) + UNSEEN_SHARE * n_rows
    )
    chances = chances * shares / (chances * shares).sum(axis=1, keepdims=True)
    # They are trusted as far as they foretell the sample's classes (power tuning).
    leads = chances - chances.mean(axis=0)
    trust = np.vdot(leads[sample], (truth - chances.mean(axis=0))[sample])
    trust /= np.square(leads[sample]).sum() + 1e-12
    chances -= (1 - np.clip(trust, 0, 1)) * leads
    counts = _corrected(chances, truth, sample)

    # A rare class leaves few errors in the sample, so those that the model expects count too.
    size = sample.sum()
    errors = (truth - chances)[sample]
    errors -= errors.mean(axis=0)
    seen = errors.var(axis=0, ddof=1)
    expected = (chances * (1 - chances))[~sample].mean(axis=0)
    variance = np.maximum(seen, (seen + expected) / 2) + UNSEEN_ERRORS / size
    margin = Z * np.sqrt(variance * n_rows * (n_rows - size) / size)
    # Few errors of one sign are a Poisson count, whose upper bound is far beyond the normal one.
    events = np.square([errors.clip(max=0), errors.clip(min=0)]).sum(axis=1)
    unseen = (gammaincinv(events + 1, 0.95) - events) * (n_rows - size) / size
    below, above = np.maximum(margin, unseen)

    unknown = np.maximum(counts - known, 1e-12)
    estimate = known + n_unknown * unknown / unknown.sum()
    low = np.minimum(counts - below, estimate).clip(known).round(6)
    high = (
        (np.maximum(counts, known) + above).clip(estimate, known + n_unknown).round(6)
    )
    return Interval(estimate, np.floor(low).astype(int), np.ceil(high).astype(int))


def _corrected(chances: Array, truth: Array, sample: Array) -> Array:
    errors = (truth - chances)[sample].mean(axis=0)
    return truth[sample].sum(axis=0) + (chances[~sample] + errors).sum(axis=0)


def estimate_accuracy(
    right: Array, weights: Array, n_named: int, ease: float, gain: float
) -> Interval:
    """The accuracy of `n_named` names, from weighted rows whose labels were hidden in turn.

    The named rows' errors are `ease` times as many, and the model of all labels avoids `gain` more.
    """
    weights = weights / weights.sum()
    share = weights @ right
    # Wilson's interval, over Kish's effective size. The named rows are a sample too.
    doubt = Z**2 * (weights @ weights + (1 / n_named if n_named else 0))
    middle = (share + doubt / 2) / (1 + doubt)
    margin = np.sqrt(doubt * share * (1 - share) + doubt**2 / 4) / (1 + doubt)
    # Both allowances rest on the model's own confidence, so the lower end gets neither.
    errors = (ease * (1 - np.array([share, middle + margin]))).clip(0, 1)
    value, high = (1 - np.maximum(errors - gain, errors / 2)).tolist()
    if n_named:  # a few names can well be all right
        high = float(np.ceil(high * n_named) / n_named)
    return Interval(value, float(np.clip(middle - margin, 0, value)), high)
