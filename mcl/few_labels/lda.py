"""Linear discriminant analysis that also learns from unlabelled rows, by EM."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, log_softmax, softmax

from mcl._base import Array, Classifier, ProbabilityMixin, check_choice, check_range
from mcl._moments import Moments
from mcl._ties import first_highest
from mcl.few_labels.gaussians import Gaussians, hold_class_totals, shows_a_mix
from mcl.hiding import fit_temperature, hidden_in_turn, unchecked_temperature
from mcl.labels import NO_LABEL
from mcl.scoring import UnlabeledMixin

BRIER_TIE = 0.5  # what a coin toss on one hidden label costs
MUCH_MOVED = 0.15  # the share of a pool in other classes than the labels' mix gives
UNEVEN_POOL = (
    "The unlabelled rows seem to have other class shares than the labelled ones. "
    "balance=True can then be far worse than the labels alone: "
    'pass balance="estimate".'
)


class Fold(NamedTuple):
    """Some labelled rows, and the steps of EM that ran while they were hidden."""

    X: Array
    truth: Array
    steps: list[Gaussians]  # the first is from the other labels alone

    def scores(self, step: int, priors: Array) -> Array:
        model = self.steps[min(step, len(self.steps) - 1)]  # EM may have converged
        return model.scores(model.moments.standardize(self.X), priors)


def _hidden_scores(folds: list[Fold], step: int, priors: Array) -> tuple[Array, Array]:
    """Return the scores of all hidden rows after a step of EM, and their classes."""
    scores = np.vstack([fold.scores(step, priors) for fold in folds])
    return scores, np.concatenate([fold.truth for fold in folds])


def _best_step(folds: list[Fold], n_steps: int, priors: Array) -> int:
    """Return the last step with about the best Brier score on the hidden labels."""
    if not folds:
        return n_steps
    losses = []
    for step in range(n_steps + 1):
        scores, truth = _hidden_scores(folds, step, priors)
        errors = softmax(scores, axis=1) - np.eye(len(priors))[truth]
        losses.append(np.square(errors).sum(axis=1))
    # A step is credited with its gain over the labels alone, less one standard error.
    gains = losses[0] - np.array(losses)
    deviations = gains - gains.mean(axis=1, keepdims=True)
    credit = gains.sum(axis=1) - np.linalg.norm(deviations, axis=1)
    nearly_best = np.flatnonzero(credit >= credit.max() - BRIER_TIE)
    return int(nearly_best[-1])


def looks_uneven(model: Gaussians, X: Array, codes: Array) -> bool:
    """Whether the pool's shares differ from the labels' by much, and beyond chance."""
    scaled = model.moments.standardize(X)
    labeled = scaled[codes != NO_LABEL]
    pool = scaled[codes == NO_LABEL]
    shares = softmax(model.scores(pool, model.priors), axis=1).mean(axis=0)
    moved = np.abs(shares - model.priors).sum() / 2
    if moved < MUCH_MOVED or not shows_a_mix(len(pool), len(shares)):
        return False

    # With few labels the predicted shares are noisy, so the mean log odds must differ
    # as well, by Hotelling's test.
    contrasts = model.weights[:, 1:] - model.weights[:, :1]
    shift = (pool.mean(axis=0) - labeled.mean(axis=0)) @ contrasts
    covariance = np.atleast_2d(np.cov((pool @ contrasts).T))
    noise = covariance * (1 / len(labeled) + 1 / len(pool))
    solution, _, rank, _ = np.linalg.lstsq(noise, shift, rcond=1e-10)
    p_value = chdtrc(rank, shift @ solution)
    return p_value < 0.05


@dataclass(eq=False, repr=False, kw_only=True)
class SemiSupervisedLDA(ProbabilityMixin, UnlabeledMixin, Classifier):
    """Gaussian classes with one covariance, fitted by EM to rows with or without label.

    Features are standardised, and a missing value counts as the mean. The unlabelled
    rows are called the pool. This method is in neither paper.

    Parameters
    ----------
    unlabeled : label, default=None
        As in :class:`CoTrainingClassifier`.
    unlabeled_weight : float, default=0.2
        What an unlabelled row counts beside a labelled one. 0 learns from the labels
        alone.
    shrinkage : float, default=0.1
        The share by which the covariance is drawn towards a multiple of the identity.
    balance : {"estimate", True, False}, default="estimate"
        What to assume of the pool's class shares.

        - "estimate": they are unknown, and EM learns them. Free shares let EM drift,
          so it keeps the step that best predicts labels hidden in five folds. That may
          be the labels alone, whose shares then change only if the pool looks uneven.
          Its predictions assume rows mixed like the pool.
        - True: you know that they are those of the labelled rows. They are held there,
          so that no class swallows its neighbours. It warns if the pool looks
          otherwise.
        - False: the labelled rows' shares are the priors, and nothing is held. This is
          plain EM, and no remedy for an uneven pool.
    calibrate : bool, default=True
        Make the probabilities only as sure as labels hidden in five folds support.
        If no class has two labels, they are about equal. This changes no prediction.
        False gives the Gaussians' own posterior, and unless `balance` is "estimate"
        runs EM once instead of six times.
    max_iter : int, default=50
        The most EM steps.
    tol : float, default=1e-4
        Stop when no unlabelled row's class probability moves by more.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    priors_ : ndarray of shape (n_classes,)
        The class shares that predictions assume: the labelled rows', or those learnt
        by "estimate".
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
    calibrate: bool = True
    max_iter: int = 50
    tol: float = 1e-4

    _temperature = 1.0  # divides the scores; a saved table model may have none

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        X = self._read_features(X, reset=True)
        codes = self._read_labels(y, len(X))
        if self.unlabeled_weight == 0:
            labeled = codes != NO_LABEL
            X, codes = X[labeled], codes[labeled]
        has_pool = NO_LABEL in codes
        learns_shares = has_pool and self.balance == "estimate"

        steps, self.stop_reason_ = self._run_em(X, codes, self.max_iter)
        self.n_iter_ = len(steps) - 1
        # The hidden rows are mixed like the labelled ones, not like the pool.
        labeled_shares = steps[0].priors
        folds = []
        if learns_shares or self.calibrate:
            folds = self._hide_labels(X, codes, self.n_iter_ if has_pool else 0)

        model = steps[-1]
        if learns_shares:
            best = _best_step(folds, self.n_iter_, labeled_shares)
            if best < self.n_iter_:
                self.n_iter_, self.stop_reason_ = best, "held_out"
            model = steps[best] if best else self._without_em(X, codes, steps)
        elif has_pool and self.balance and looks_uneven(steps[0], X, codes):
            warnings.warn(UNEVEN_POOL, UserWarning, stacklevel=2)

        self._model = model
        self._temperature = self._fit_temperature(X, folds, labeled_shares)
        self.priors_ = model.priors
        self.means_ = model.means * model.moments.scale + model.moments.mean
        return self

    def _check_parameters(self) -> None:
        check_range("unlabeled_weight", self.unlabeled_weight, 0, 1)
        check_range("shrinkage", self.shrinkage, 0, 1)
        check_choice("balance", self.balance, (True, False, "estimate"))
        check_choice("calibrate", self.calibrate, (True, False))
        check_range("max_iter", self.max_iter, 0, whole=True)
        check_range("tol", self.tol, 0)

    def _run_em(
        self, X: Array, codes: Array, max_iter: int
    ) -> tuple[list[Gaussians], str]:
        """Return the model at the start and after each step, and why they ended."""
        moments = Moments(X)
        scaled = moments.standardize(X)
        in_pool = codes == NO_LABEL
        labeled, pool = scaled[~in_pool], scaled[in_pool]
        all_codes = np.arange(len(self.classes_))
        memberships = (codes[:, None] == all_codes).astype(float)
        priors = labeled_shares = memberships.sum(axis=0) / memberships.sum()
        means, weights = self._maximize(scaled, memberships, labeled.T @ labeled)
        steps = [Gaussians(moments, means, weights, priors)]

        # A row's total weight never changes, so neither does the scatter about zero.
        row_weights = np.where(in_pool, self.unlabeled_weight, 1)
        scatter = (scaled.T * row_weights) @ scaled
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
        """Return the class means, and the inverse covariance times them."""
        totals = memberships.sum(axis=0)
        means = memberships.T @ scaled / totals[:, None]
        covariance = (scatter - (means.T * totals) @ means) / totals.sum()
        # The floor keeps the covariance invertible with one row per class.
        ridge = self.shrinkage * covariance.diagonal().mean() + 1e-9
        shrunk = (1 - self.shrinkage) * covariance + ridge * np.eye(len(covariance))
        return means, np.linalg.solve(shrunk, means.T)

    def _from_labels_alone(self, X: Array, codes: Array) -> Gaussians:
        """Unlike the start of EM, this does not even take its scaling from the pool."""
        labeled = codes != NO_LABEL
        steps, _ = self._run_em(X[labeled], codes[labeled], max_iter=0)
        return steps[0]

    def _without_em(self, X: Array, codes: Array, steps: list[Gaussians]) -> Gaussians:
        """The labels' own model, with EM's first shares if the pool looks uneven."""
        model = self._from_labels_alone(X, codes)
        if looks_uneven(model, X, codes):
            first_step = steps[min(1, self.max_iter)]
            return model._replace(priors=first_step.priors)
        return model

    def _hide_labels(self, X: Array, codes: Array, n_steps: int) -> list[Fold]:
        """Fit again five times, each time with a fifth of the labels in the pool."""
        folds = []
        for hidden, fewer in hidden_in_turn(codes):
            steps = [self._from_labels_alone(X, fewer)]
            if n_steps:
                with_pool, _ = self._run_em(X, fewer, n_steps)
                steps += with_pool[1:]
            folds.append(Fold(X[hidden], codes[hidden], steps))
        return folds

    def _fit_temperature(self, X: Array, folds: list[Fold], priors: Array) -> float:
        if not self.calibrate:
            return 1.0
        if not folds:
            scaled = self._model.moments.standardize(X)
            return unchecked_temperature(self._model.scores(scaled, priors))
        scores, truth = _hidden_scores(folds, self.n_iter_, priors)
        return fit_temperature(scores, truth, np.ones(len(truth)))

    def _scores(self, X: ArrayLike) -> Array:
        X = self._read_features(X)
        return self._model.scores(self._model.moments.standardize(X), self.priors_)

    def predict_proba(self, X: ArrayLike) -> Array:
        return softmax(self._scores(X) / self._temperature, axis=1)

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """Give the probabilities' logarithms, which differ even where those round to 0.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return log_softmax(self._scores(X) / self._temperature, axis=1)

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(softmax(self._scores(X), axis=1))
