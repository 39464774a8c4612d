"""Naming images from a few labels: the learner, and a confidence that hidden labels calibrate.

The settings here were fixed on the grey stand-in pollen and on every other class of POLEN23E.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import softmax

import mcl
from mcl._base import Array, Moments
from mcl.labels import NO_LABEL, deal_into_folds

N_FOLDS = 5
UNLABELLED_WEIGHT = 0.2
REVIEW_BELOW = 0.9


class Axes(NamedTuple):
    """The leading principal components of an embedding."""

    mean: Array
    directions: Array  # (n_features, n_components)

    def project(self, embedded: Array) -> Array:
        return (embedded - self.mean) @ self.directions


def principal_axes(embedded: Array, n_classes: int) -> Axes:
    """Three components a class. Each is then standardised, so a further one adds mostly noise."""
    n_rows, width = embedded.shape
    count = min(max(3 * n_classes, 16), 128, max(n_rows // 5, 1), width)
    mean = embedded.mean(axis=0, dtype=float)
    centred = embedded - mean
    return Axes(mean, eigh(centred.T @ centred, subset_by_index=(width - count, width - 1))[1])


def learner(
    X: Array, codes: Array, even: bool, weight: float = UNLABELLED_WEIGHT
) -> mcl.SemiSupervisedLDA:
    """The covariance is shrunk the more, the fewer rows there are for each feature."""
    rows = np.where(codes == NO_LABEL, weight, 1).sum()
    return mcl.SemiSupervisedLDA(
        unlabeled=NO_LABEL,
        unlabeled_weight=weight,
        shrinkage=float(np.clip(0.25 * X.shape[1] / rows, 0.01, 0.3)),
        balance=True if even else "estimate",
        max_iter=10,
        tol=1e-2,
    )


def _pool_is_small(codes: Array) -> bool:
    """Too small to show its class shares."""
    return bool((codes == NO_LABEL).sum() < 3 * (codes.max() + 1) + 10)


def pool_looks_even(X: Array, codes: Array) -> bool:
    """Whether the pool is large enough to tell, and its classes are mixed like the labelled ones.

    Assuming so then gains two or three points. On a very uneven pool it would lose thirty.
    """
    if _pool_is_small(codes):
        return False
    with warnings.catch_warnings(record=True, action="always") as caught:
        learner(X, codes, even=True).set_params(max_iter=0).fit(X, codes)
    return not caught


def fitted(X: Array, codes: Array, even: bool) -> mcl.SemiSupervisedLDA:
    # The caller has judged the pool already.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return learner(X, codes, even).fit(X, codes)


class Namer(NamedTuple):
    """A fitted model as plain numbers. All but the first two are in standardised features."""

    mean: Array
    scale: Array
    weights: Array  # (n_features, n_classes)
    offsets: Array
    temperature: float
    centres: Array  # (n_classes, n_features)
    reach: float  # an image farther than this from its class's centre is unlike it

    def probabilities(self, X: Array) -> Array:
        scores = (X - self.mean) / self.scale @ self.weights + self.offsets
        return softmax(scores / self.temperature, axis=1)

    def distances(self, X: Array) -> Array:
        """From each row to the centre of the class that it is given."""
        centres = self.centres[self.probabilities(X).argmax(axis=1)]
        return np.linalg.norm((X - self.mean) / self.scale - centres, axis=1)


class HeldOut(NamedTuple):
    """What became of labelled rows while their labels were hidden."""

    rows: Array
    truth: Array
    probabilities: Array  # as if every class were equally common
    log_shares: Array  # what the model adds to their logarithms, for the pool's mix
    even: bool  # whether the pool was taken to be mixed like the labels

    @property
    def right(self) -> Array:
        return self.probabilities.argmax(axis=1) == self.truth


def _scores_while_hidden(X: Array, codes: Array, even: bool) -> tuple[Array, Array]:
    """Hide a fifth of the labels in turn, leaving their rows in the pool."""
    labelled = np.flatnonzero(codes != NO_LABEL)
    counts = np.bincount(codes[labelled])
    rows = labelled[counts[codes[labelled]] > 1]  # without its only label a class would vanish
    folds, scores = deal_into_folds(codes[rows], N_FOLDS), np.empty((len(rows), len(counts)))
    for fold in np.unique(folds):
        hidden, fewer = rows[folds == fold], codes.copy()
        fewer[hidden] = NO_LABEL
        scores[folds == fold] = fitted(X, fewer, even).predict_log_proba(X[hidden])
    return rows, scores


def fit_temperature(scores: Array, truth: Array) -> float:
    """The divisor of `scores` under which the top probability best foretells a right answer."""
    # Even n right answers out of n make the next one only (n + 1) / (n + 2) sure (Laplace).
    target = (scores.argmax(axis=1) == truth) * (len(truth) + 1) / (len(truth) + 2)

    def log_loss(temperature: float) -> float:
        sure = softmax(scores / temperature, axis=1).max(axis=1).clip(max=1 - 1e-9)
        return -(target * np.log(sure) + (1 - target) * np.log1p(-sure)).sum()

    rough = min(2.0 ** np.arange(1, 36), key=log_loss)
    return float(min(rough * 2 ** np.linspace(-1, 1, 33), key=log_loss))


def _log_shares(scores: Array) -> Array:
    """The pool's class counts, by EM on calibrated scores (Saerens and others, 2002).

    The learner's own class shares hardly survive the temperature, so they are learnt again.
    """
    shares = np.zeros(scores.shape[1])
    for _ in range(50):
        shares = np.log(softmax(scores + shares, axis=1).sum(axis=0) + 0.5)
    return shares


def fit(X: Array, codes: Array, may_be_even: bool = True) -> tuple[Namer, HeldOut]:
    """Fit on rows of which some are NO_LABEL. At least one class needs two labels."""
    even = may_be_even and pool_looks_even(X, codes)
    rows, scores = _scores_while_hidden(X, codes, even)
    temperature = fit_temperature(scores, codes[rows])
    model, moments = fitted(X, codes, even), Moments(X)
    # The log odds are linear, so a step along each feature reads off its weights.
    offsets = model.predict_log_proba(moments.mean[None])[0]
    weights = model.predict_log_proba(moments.mean + np.diag(moments.scale)) - offsets
    pool = moments.standardize(X[codes == NO_LABEL]) @ weights + offsets
    uneven = not even and not _pool_is_small(codes)
    shares = _log_shares(pool / temperature) if uneven else np.zeros(len(offsets))
    offsets = offsets + temperature * shares
    centres = moments.standardize(model.means_)
    namer = Namer(moments.mean, moments.scale, weights, offsets, temperature, centres, np.inf)
    low, high = np.quantile(namer.distances(X), [0.25, 0.75])
    reach = float(max(high + 3 * (high - low), 2 * high))  # Tukey's outer fence, if that is wide
    held_out = HeldOut(rows, codes[rows], softmax(scores / temperature, axis=1), shares, even)
    return namer._replace(reach=reach), held_out


class Expectation(NamedTuple):
    accuracy: float
    low: float
    high: float


def expected_accuracy(held_out: HeldOut, pool: Array) -> Expectation:
    """Accuracy on hidden labels with Wilson's 95% interval, for classes mixed as in the `pool`.

    `pool` holds the class probabilities of the rows to be named, if there are any.
    """
    weights = np.ones(len(held_out.truth))
    if len(pool):
        weights = (pool.sum(axis=0) + 1e-9)[held_out.truth]
        weights /= np.bincount(held_out.truth)[held_out.truth]
    named = (held_out.probabilities * np.exp(held_out.log_shares)).argmax(axis=1)
    share = float(np.average(named == held_out.truth, weights=weights))
    doubt = 1.96**2 * np.square(weights).sum() / weights.sum() ** 2  # over Kish's effective size
    middle = (share + doubt / 2) / (1 + doubt)
    margin = np.sqrt(doubt * share * (1 - share) + doubt**2 / 4) / (1 + doubt)
    return Expectation(share, max(middle - margin, 0), min(middle + margin, 1))
