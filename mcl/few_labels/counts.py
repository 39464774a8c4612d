"""Each class's count, and the share of right names, from a labelled random sample."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv
from sklearn.utils import check_array

from mcl._base import Array
from mcl.labels import NO_LABEL, grade_codes, read_partial_labels

Z = 1.96  # for 95% intervals
# A sample can miss a rare class or a rare kind of error, so each class gets these too.
UNSEEN_SHARE = 0.005
UNSEEN_ERRORS = 0.5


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
    """Count each class in a pool, with 95% intervals, from a labelled random sample.

    This is prediction-powered inference (Angelopoulos and others, Science 2023) for a
    finite pool. A class's probabilities are summed over the rows outside the sample,
    and corrected by their mean error in it. A poor classifier widens the intervals,
    but they still hold.

    Parameters
    ----------
    probabilities : array-like of shape (n_samples, n_classes)
        For every row of the pool, from a model that did not see that row's label, such
        as `FewLabelClassifier.cv_proba_`. They need not reflect how common the classes
        are.
    y : array-like of shape (n_samples,)
        The known classes, and the marker `unlabeled` for the other rows.
    classes : array-like of shape (n_classes,), default=None
        The class of each column. None means 0, 1, 2 and so on.
    unlabeled : label, default=-1
    sampled : array-like of bool, of shape (n_samples,), default=None
        The rows that were drawn at random, all of which need a label. None means every
        labelled row. Rows that were labelled for another reason, such as doubt, must
        be left out.

    Returns
    -------
    estimate, low, high : ndarray of shape (n_classes,)
        A named tuple. The counts include the labelled rows, and the estimates sum to
        `n_samples`.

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
    sum_to_one = np.abs(chances.sum(axis=1) - 1).max() <= 0.01
    if chances.min() < 0 or not sum_to_one or len(order) != n_classes:
        raise ValueError(
            "probabilities needs a column for each class, and rows that sum to 1."
        )
    labels, labeled = read_partial_labels(y, unlabeled, n_rows)
    sample = _read_sample(sampled, labeled)
    truth = np.zeros_like(chances)
    truth[labeled, grade_codes(labels[labeled], order)] = 1
    known = truth.sum(axis=0)
    n_unknown = (~labeled).sum()
    if not n_unknown:
        return Interval(known, known.astype(int), known.astype(int))

    chances = _tuned(chances, truth, sample)
    counts = _corrected(chances, truth, sample)
    below, above = _margins(chances, truth, sample)

    # No count can be below the class's labels, or above those and all unknown rows.
    unknown = np.maximum(counts - known, 1e-12)
    estimate = known + n_unknown * unknown / unknown.sum()
    low = np.clip(counts - below, known, estimate)
    high = np.clip(np.maximum(counts, known) + above, estimate, known + n_unknown)
    low, high = outwards(low, high)
    return Interval(estimate, low.astype(int), high.astype(int))


def outwards(low: Array, high: Array) -> tuple[Array, Array]:
    """Widen intervals to whole numbers, but not for a mere error of rounding."""
    return np.floor(low.round(6)), np.ceil(high.round(6))


def _read_sample(sampled: ArrayLike | None, labeled: Array) -> Array:
    sample = labeled if sampled is None else np.asarray(sampled)
    if sample.dtype != bool or sample.shape != labeled.shape:
        raise ValueError("sampled needs True or False for each row.")
    if sample.sum() < 2 or not labeled[sample].all():
        raise ValueError(
            "The random sample needs two rows or more, and a label for every one."
        )
    return sample


def _corrected(chances: Array, truth: Array, sample: Array) -> Array:
    """Return the sample's counts, plus the others' chances less their mean error."""
    errors = (truth - chances)[sample].mean(axis=0)
    known = truth[sample].sum(axis=0)
    corrected = chances[~sample] + errors
    return known + corrected.sum(axis=0)


def _tuned(chances: Array, truth: Array, sample: Array) -> Array:
    """Return probabilities that leave smaller errors to correct."""
    # They first learn the pool's mix.
    rough_counts = np.maximum(_corrected(chances, truth, sample), truth.sum(axis=0))
    weighted = chances * (rough_counts + UNSEEN_SHARE * len(chances))
    chances = weighted / weighted.sum(axis=1, keepdims=True)

    # Then they are trusted as far as they foretell the sample's classes. This is
    # called power tuning.
    mean = chances.mean(axis=0)
    leads = chances - mean
    foretold = np.vdot(leads[sample], (truth - mean)[sample])
    trust = foretold / (np.square(leads[sample]).sum() + 1e-12)
    return chances - (1 - np.clip(trust, 0, 1)) * leads


def _margins(chances: Array, truth: Array, sample: Array) -> Array:
    """Return how far each count may lie below its estimate, and how far above."""
    n_rows = len(chances)
    size = sample.sum()
    errors = (truth - chances)[sample]
    errors -= errors.mean(axis=0)

    # A rare class leaves few errors in the sample, so those that the model expects
    # count too.
    seen = errors.var(axis=0, ddof=1)
    expected = (chances * (1 - chances))[~sample].mean(axis=0)
    variance = np.maximum(seen, (seen + expected) / 2) + UNSEEN_ERRORS / size
    normal = Z * np.sqrt(variance * n_rows * (n_rows - size) / size)

    # Few errors of one sign are a Poisson count, whose upper bound is far higher.
    by_sign = [errors.clip(max=0), errors.clip(min=0)]
    events = np.square(by_sign).sum(axis=1)
    unseen_events = gammaincinv(events + 1, 0.95) - events
    poisson = unseen_events * (n_rows - size) / size
    return np.maximum(normal, poisson)


def estimate_accuracy(
    right: Array, weights: Array, n_named: int, ease: float, gain: float
) -> Interval:
    """Return the accuracy of `n_named` names, from weighted rows hidden in turn.

    The named rows' errors are `ease` times as many as those rows', and the model of
    all the labels avoids a further share `gain`.
    """
    weights = weights / weights.sum()
    share = weights @ right

    # Wilson's interval, over Kish's effective size. The named rows are a sample too.
    inverse_size = weights @ weights
    if n_named:
        inverse_size += 1 / n_named
    doubt = Z**2 * inverse_size
    middle = (share + doubt / 2) / (1 + doubt)
    margin = np.sqrt(doubt * share * (1 - share) + doubt**2 / 4) / (1 + doubt)

    def with_allowances(accuracy: float) -> float:
        errors = np.clip(ease * (1 - accuracy), 0, 1)
        return float(1 - max(errors - gain, errors / 2))

    # Both allowances rest on the model's own confidence, so the lower end gets neither.
    value = with_allowances(share)
    low = float(np.clip(middle - margin, 0, value))
    high = with_allowances(middle + margin)
    if n_named:  # a few names can well be all right
        high = float(np.ceil(high * n_named) / n_named)
    return Interval(value, low, high)
