"""Linear discriminant analysis that also learns from unlabelled rows, by EM."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, log_softmax, softmax

from mcl._base import (
    Array,
    Classifier,
    Moments,
    ProbabilityMixin,
    check_choice,
    check_range,
)
from mcl._ties import first_highest
from mcl.hiding import can_hide, hidden_in_turn
from mcl.labels import NO_LABEL
from mcl.scoring import UnlabeledMixin

BRIER_TIE = 0.5  # what a coin toss on one hidden label costs
UNEVEN_POOL = (
    "The unlabelled rows seem to have other class shares than the labelled ones. "
    'balance=True can then be far worse than the labels alone: pass balance="estimate".'
)


class Gaussians(NamedTuple):
    """The classes after one step of EM, on features standardised by `moments`."""

    moments: Moments
    means: Array
    weights: Array  # the inverse covariance times the means
    priors: Array

    def scores(self, scaled: Array, priors: Array) -> Array:
        """The log of prior times density, up to a constant in each row."""
        offsets = np.log(priors) - (self.means.T * self.weights).sum(axis=0) / 2
        return scaled @ self.weights + offsets


def hold_class_totals(probabilities: Array, priors: Array) -> Array:
    """Rescale classes and rows in turn until each class has its prior share (Sinkhorn)."""
    floored, totals = probabilities + 1e-100, len(probabilities) * priors
    row_factors, class_factors = np.ones(len(floored)), np.ones(len(priors))
    for _ in range(100):
        excess = class_factors * (row_factors @ floored) / totals
        # Most rounds fail on the first class, which is quicker to test than all of them.
        if abs(excess[0] - 1) < 1e-6 and np.abs(excess - 1).max() < 1e-6:
            break
        class_factors /= excess
        row_factors = 1 / (floored @ class_factors)
    return row_factors[:, None] * floored * class_factors


def looks_uneven(model: Gaussians, X: Array, codes: Array) -> bool:
    """Whether the pool's class shares differ from the labelled rows' by much, and beyond chance."""
    scaled = model.moments.standardize(X)
    labeled, pool = scaled[codes != NO_LABEL], scaled[codes == NO_LABEL]
    scores = model.scores(pool, model.priors)
    moved = np.abs(softmax(scores, axis=1).mean(axis=0) - model.priors).sum() / 2
    if moved < 0.15 or len(pool) < 3 * len(model.priors) + 10:
        return False
    # With few labels the predicted shares are noisy, so the mean log odds must differ as well
    # (Hotelling's test).
    contrasts = model.weights[:, 1:] - model.weights[:, :1]
    shift = (pool.mean(axis=0) - labeled.mean(axis=0)) @ contrasts
    noise = np.atleast_2d(np.cov((pool @ contrasts).T)) * (
        1 / len(labeled) + 1 / len(pool)
    )
    solution, _, rank, _ = np.linalg.lstsq(noise, shift, rcond=1e-10)
    return chdtrc(rank, shift @ solution) < 0.05


@dataclass(eq=False, repr=False, kw_only=True)
class SemiSupervisedLDA(ProbabilityMixin, UnlabeledMixin, Classifier):
    """Gaussian classes with one shared covariance, fitted to labelled and unlabelled rows by EM.

    Features are standardised, and a missing value counts as the mean. The unlabelled rows are
    called the pool. With many features, the probabilities are far too sure of themselves. This
    method is in neither paper.

    Parameters
    ----------
    unlabeled : label, default=None
        As in :class:`CoTrainingClassifier`.
    unlabeled_weight : float, default=0.2
        What an unlabelled row counts beside a labelled one. 0 learns from the labels alone.
    shrinkage : float, default=0.1
        The share by which the covariance is drawn towards a multiple of the identity.
    balance : {"estimate", True, False}, default="estimate"
        What to assume of the pool's class shares.

        - "estimate": they are unknown, and EM learns them. Free shares let EM drift, so it keeps
          the step that best predicts labels hidden in five folds. That may be the labels alone,
          whose shares then change only if the pool looks uneven. It runs EM six times, and its
          predictions assume rows mixed like the pool.
        - True: you know that they are those of the labelled rows. They are held there, so that no
          class swallows its neighbours. It warns if the pool looks otherwise.
        - False: the labelled rows' shares are the priors, and nothing is held. This is plain EM,
          and no remedy for an uneven pool.
    max_iter : int, default=50
        The most EM steps.
    tol : float, default=1e-4
        Stop when no unlabelled row's class probability moves by more.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    priors_ : ndarray of shape (n_classes,)
        The class shares that predictions assume: the labelled rows', or those learnt by "estimate".
    means_ : ndarray of shape (n_classes, n_features)
        In the units of `X`.
    n_iter_ : int
        The EM steps behind the model.
    stop_reason_ : {"converged", "max_iter", "held_out"}
        The last means that "estimate" kept an earlier step.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], [0, 0, -1, -1, 1, 1]
    >>> model = mcl.SemiSupervisedLDA(unlabeled=-1, unlabeled_weight=1).fit(X, y)
    >>> model.means_.round(1).tolist()
    [[1.0], [9.0]]
    >>> X, y = X + [[1]] * 16, y + [-1] * 16
    >>> model.fit(X, y).priors_.round(1).tolist()
    [0.9, 0.1]
    """

    unlabeled: Any = None
    unlabeled_weight: float = 0.2
    shrinkage: float = 0.1
    balance: bool | str = "estimate"
    max_iter: int = 50
    tol: float = 1e-4

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_range("unlabeled_weight", self.unlabeled_weight, 0, 1)
        check_range("shrinkage", self.shrinkage, 0, 1)
        check_choice("balance", self.balance, (True, False, "estimate"))
        check_range("max_iter", self.max_iter, 0, whole=True)
        check_range("tol", self.tol, 0)
        X = self._read_features(X, reset=True)
        codes = self._read_labels(y, len(X))
        if self.unlabeled_weight == 0:
            X, codes = X[codes != NO_LABEL], codes[codes != NO_LABEL]

        steps, self.stop_reason_ = self._run_em(X, codes, self.max_iter)
        self.n_iter_, model = len(steps) - 1, steps[-1]
        if self.balance == "estimate" and NO_LABEL in codes:
            best = self._best_step(X, codes, self.n_iter_)
            if best < self.n_iter_:
                self.n_iter_, self.stop_reason_ = best, "held_out"
            model = steps[best] if best else self._from_labels_alone(X, codes)
            if best == 0 and looks_uneven(model, X, codes):
                model = model._replace(priors=steps[min(1, self.max_iter)].priors)
        elif self.balance and NO_LABEL in codes and looks_uneven(steps[0], X, codes):
            warnings.warn(UNEVEN_POOL, UserWarning, stacklevel=2)
        self._model = model
        self.priors_ = model.priors
        self.means_ = model.means * model.moments.scale + model.moments.mean
        return self

    def _run_em(
        self, X: Array, codes: Array, max_iter: int
    ) -> tuple[list[Gaussians], str]:
        """The model at the start and after each step, and why the steps ended."""
        moments, in_pool = Moments(X), codes == NO_LABEL
        scaled = moments.standardize(X)
        labeled, pool = scaled[~in_pool], scaled[in_pool]
        memberships = (codes[:, None] == np.arange(len(self.classes_))).astype(float)
        priors = labeled_shares = memberships.sum(axis=0) / memberships.sum()
        means, weights = self._maximize(scaled, memberships, labeled.T @ labeled)
        steps = [Gaussians(moments, means, weights, priors)]

        # A row's total weight never changes, so neither does the scatter about the origin.
        scatter = (scaled.T * np.where(in_pool, self.unlabeled_weight, 1)) @ scaled
        for _ in range(max_iter):
            guesses = softmax(steps[-1].scores(pool, priors), axis=1)
            if self.balance == "estimate":
                # One imagined row per class keeps every share above zero.
                counts = guesses.sum(axis=0) + len(priors) * labeled_shares
                priors = counts / counts.sum()
            elif self.balance and len(pool):
                guesses = hold_class_totals(guesses, priors)
            guesses *= self.unlabeled_weight
            moved = np.abs(guesses - memberships[in_pool]).max(initial=0)
            memberships[in_pool] = guesses
            means, weights = self._maximize(scaled, memberships, scatter)
            steps.append(Gaussians(moments, means, weights, priors))
            if moved <= self.tol * self.unlabeled_weight:
                return steps, "converged"
        return steps, "max_iter"

    def _maximize(
        self, scaled: Array, memberships: Array, scatter: Array
    ) -> tuple[Array, Array]:
        totals = memberships.sum(axis=0)
        means = memberships.T @ scaled / totals[:, None]
        covariance = (scatter - (means.T * totals) @ means) / totals.sum()
        # The floor keeps the covariance invertible with one row per class.
        ridge = self.shrinkage * covariance.diagonal().mean() + 1e-9
        covariance = (1 - self.shrinkage) * covariance + ridge * np.eye(len(covariance))
        return means, np.linalg.solve(covariance, means.T)

    def _from_labels_alone(self, X: Array, codes: Array) -> Gaussians:
        """Unlike the start of EM, this does not even take its scaling from the pool."""
        return self._run_em(X[codes != NO_LABEL], codes[codes != NO_LABEL], max_iter=0)[
            0
        ][0]

    def _best_step(self, X: Array, codes: Array, n_steps: int) -> int:
        """The last step with the best Brier score on labels that are hidden in the pool in turn."""
        counts = np.bincount(codes[codes != NO_LABEL])
        spare = np.flatnonzero(can_hide(codes))
        losses = np.zeros((n_steps + 1, len(spare)))
        for hidden, fewer in hidden_in_turn(codes):
            steps = [
                self._from_labels_alone(X, fewer),
                *self._run_em(X, fewer, n_steps)[0][1:],
            ]
            steps += steps[-1:] * (len(losses) - len(steps))
            truth = codes[hidden, None] == np.arange(len(counts))
            for step, model in enumerate(steps):
                # The hidden rows are mixed like the labelled ones, not like the pool.
                scores = model.scores(
                    model.moments.standardize(X[hidden]), counts / counts.sum()
                )
                errors = softmax(scores, axis=1) - truth
                losses[step, np.searchsorted(spare, hidden)] = np.square(errors).sum(
                    axis=1
                )
        # A step is credited with its gain over the labels alone, less one standard error.
        gains = losses[0] - losses
        deviations = gains - gains.sum(axis=1, keepdims=True) / max(len(spare), 1)
        credit = gains.sum(axis=1) - np.linalg.norm(deviations, axis=1)
        return int(np.flatnonzero(credit >= credit.max() - BRIER_TIE)[-1])

    def _scores(self, X: ArrayLike) -> Array:
        X = self._read_features(X)
        return self._model.scores(self._model.moments.standardize(X), self.priors_)

    def predict_proba(self, X: ArrayLike) -> Array:
        return softmax(self._scores(X), axis=1)

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """Give the probabilities' logarithms, which still differ where those round to 0.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return log_softmax(self._scores(X), axis=1)

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(self.predict_proba(X))
