"""Naming rows from a few labels, with a confidence that hidden labels calibrate."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from mcl._base import (
    Array,
    Classifier,
    Moments,
    ProbabilityMixin,
    check_choice,
    check_range,
)
from mcl._ties import first_highest
from mcl.few_labels.lda import Gaussians, hold_class_totals
from mcl.hiding import can_hide, first_twins, fit_temperature, hidden_in_turn
from mcl.labels import NO_LABEL
from mcl.scoring import UnlabeledMixin

N_STEPS = 5  # of EM
WELL_APART = (
    0.65  # below this accuracy the classes overlap, and EM drifts after its first step
)
NEARLY_EVEN = 0.15  # the most of a pool that would have to change class to make it even
CLEARLY_WORSE = 0.02  # in accuracy on hidden labels


class Recipe(NamedTuple):
    weight: float = 0.0
    steps: int = 0
    even: bool = False


class Tried(NamedTuple):
    """A recipe's model of all the labels, and what it did while a fold of them was hidden."""

    recipe: Recipe
    model: Gaussians
    scores: Array  # for every row, and for a labelled one from the fold that hid it
    fold_names: list[Array]  # each fold's names for the unlabelled rows
    accuracy: float  # mean over the classes


def _discriminant(
    moments: Moments, totals: Array, sums: Array, scatter: Array
) -> Gaussians:
    """The covariance is shrunk the more, the fewer rows there are for each feature."""
    means = sums / totals[:, None]
    covariance = (scatter - sums.T @ means) / totals.sum()
    shrinkage = np.clip(0.3 * len(scatter) / totals.sum(), 0.01, 0.5)
    # Towards each feature's own variance, but for a floor under one that a few labels share.
    target = 0.9 * covariance.diagonal() + 0.1 * covariance.diagonal().mean()
    covariance = (1 - shrinkage) * covariance + np.diag(shrinkage * target + 1e-9)
    weights = np.linalg.solve(covariance, means.T)
    return Gaussians(moments, means, weights, np.full(len(totals), 1 / len(totals)))


def _fit_gaussians(
    moments: Moments, scaled: Array, codes: Array, recipe: Recipe
) -> Gaussians:
    """LDA in which no class is favoured, and then the recipe's steps of EM."""
    labeled, pool = scaled[codes != NO_LABEL], scaled[codes == NO_LABEL]
    memberships = np.eye(codes.max() + 1)[codes[codes != NO_LABEL]]
    totals = memberships.sum(axis=0)
    sums = memberships.T @ labeled
    scatter = labeled.T @ labeled
    model = _discriminant(moments, totals, sums, scatter)
    if recipe.steps:
        scatter += recipe.weight * (pool.T @ pool)
    for _ in range(recipe.steps):
        guesses = softmax(model.scores(pool, model.priors), axis=1)
        if recipe.even:
            guesses = hold_class_totals(guesses, model.priors)
        guesses *= recipe.weight
        model = _discriminant(
            moments, totals + guesses.sum(0), sums + guesses.T @ pool, scatter
        )
    return model


def _try(
    moments: Moments, scaled: Array, codes: Array, twins: Array, recipe: Recipe
) -> Tried:
    model = _fit_gaussians(moments, scaled, codes, recipe)
    scores = model.scores(scaled, model.priors)
    fold_names = []
    for hidden, fewer in hidden_in_turn(codes, twins):
        fold_scores = _fit_gaussians(moments, scaled, fewer, recipe).scores(
            scaled, model.priors
        )
        scores[hidden] = fold_scores[hidden]
        fold_names.append(first_highest(fold_scores[codes == NO_LABEL]))
    checked = can_hide(codes)
    right = first_highest(scores[checked]) == codes[checked]
    accuracy = (
        np.average(right, weights=equal_classes(codes[checked])) if checked.any() else 0
    )
    return Tried(recipe, model, scores, fold_names, round(float(accuracy), 9))


def equal_classes(codes: Array) -> Array:
    """Weights of rows under which every class counts alike."""
    return 1 / np.bincount(codes)[codes]


def doubtful_first(probabilities: Array) -> Array:
    """Order rows by the margin between their two best classes, taking each class in turn."""
    runner_up, best = np.sort(probabilities, axis=1)[:, -2:].T
    order = np.argsort((best - runner_up).round(9), kind="stable")
    names = np.eye(probabilities.shape[1], dtype=int)[
        first_highest(probabilities[order])
    ]
    turn = (names.cumsum(axis=0) * names).sum(axis=1)
    return order[np.argsort(turn, kind="stable")]


@dataclass(eq=False, repr=False, kw_only=True)
class FewLabelClassifier(ProbabilityMixin, UnlabeledMixin, Classifier):
    """Shrinkage LDA that learns from unlabelled rows where hidden labels show that to be safe.

    Labels picked by hand say nothing of how common a class is, so no class is favoured, and the
    probabilities are those of a pool with equally common classes. :func:`estimate_counts` finds
    the real mix. Features are standardised, and a missing value counts as the mean.

    A fifth of the labels is hidden in turn, to choose how far to go. EM on the unlabelled rows
    takes five steps if the labels alone name 65% of the hidden ones rightly, and otherwise one.
    If the pool then looks even, EM is tried with its class totals held equal. Each is given up if
    it names the hidden labels worse by two points. Those labels also calibrate the probabilities.
    If no class has two labels, the labels alone are used, and nothing is calibrated.

    Parameters
    ----------
    unlabeled : label, default=None
        As in :class:`CoTrainingClassifier`.
    unlabeled_weight : float, default=0.2
        What an unlabelled row counts beside a labelled one. 0 learns from the labels alone.
    uneven : bool, default=False
        Never take the pool as even, whatever it looks like.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    method_ : {"labels_alone", "pool", "even_pool"}
        What the model has learnt from.
    coef_, intercept_ : ndarray of shape (n_classes, n_features) and (n_classes,)
        The probabilities are the softmax of `X @ coef_.T + intercept_`.
    temperature_ : float
        The divisor that has calibrated those two.
    means_ : ndarray of shape (n_classes, n_features)
    cv_proba_ : ndarray of shape (n_samples, n_classes)
        The probabilities of the training rows, each from a model that did not see its label. A
        class's only label cannot be hidden, and gives its own class no chance.
    twins_ : ndarray of shape (n_samples,)
        Equal for labels that hide together, as two crops of one object must. It needs 20 features.
    cv_shortfall_ : float
        The accuracy that those models are expected to lose by having a fifth fewer labels.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], ["a", "a", "?", "?", "b", "b"]
    >>> mcl.FewLabelClassifier(unlabeled="?").fit(X, y).predict([[3], [7]]).tolist()
    ['a', 'b']
    """

    unlabeled: Any = None
    unlabeled_weight: float = 0.2
    uneven: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_range("unlabeled_weight", self.unlabeled_weight, 0, 1)
        check_choice("uneven", self.uneven, (True, False))
        X = self._read_features(X, reset=True)
        codes = self._read_labels(y, len(X))
        in_pool = codes == NO_LABEL
        moments = Moments(X if self.unlabeled_weight else X[~in_pool])
        self.twins_ = first_twins(scaled := moments.standardize(X), codes)
        recipe, model, scores, fold_names, _ = self._choose(moments, scaled, codes)
        self.method_ = (
            "even_pool" if recipe.even else "pool" if recipe.steps else "labels_alone"
        )

        checked = can_hide(codes)
        held_out = scores[checked], codes[checked], equal_classes(codes[checked])
        temperature = fit_temperature(*held_out) if checked.any() else 1
        if len(self.classes_) > 1:
            only = ~in_pool & ~checked
            scores[only, codes[only]] = -np.inf
        self.cv_proba_ = softmax(scores / temperature, axis=1)
        pool = self.cv_proba_[in_pool]
        losses = [
            pool.max(axis=1) - pool[np.arange(len(pool)), names] for names in fold_names
        ]
        # A model overrates its own names: against true classes, about half of this was real.
        self.cv_shortfall_ = float(np.mean(losses) / 2) if np.size(losses) else 0.0

        self._mean = moments.mean
        self.temperature_ = float(temperature)
        self.means_ = model.means * moments.scale + moments.mean
        self.coef_ = model.weights.T / moments.scale / temperature
        self.intercept_ = (
            model.scores(-moments.mean / moments.scale, model.priors) / temperature
        )
        return self

    def _choose(self, moments: Moments, scaled: Array, codes: Array) -> Tried:
        in_pool, n_classes = codes == NO_LABEL, len(self.classes_)
        attempt = partial(_try, moments, scaled, codes, self.twins_)
        alone = attempt(Recipe())
        if not (self.unlabeled_weight and in_pool.any() and alone.fold_names):
            return alone
        steps = N_STEPS if alone.accuracy > WELL_APART else 1
        best = attempt(Recipe(self.unlabeled_weight, steps))

        # An even pool shows uneven names, but no more so than wrong names can explain.
        shares = np.bincount(first_highest(best.scores[in_pool]), minlength=n_classes)
        moved = np.abs(shares / shares.sum() - 1 / n_classes).sum().round(9) / 2
        large = in_pool.sum() >= 3 * n_classes + 10
        if (
            large
            and not self.uneven
            and moved < min(NEARLY_EVEN, round(1 - best.accuracy, 9))
        ):
            even = attempt(Recipe(self.unlabeled_weight, N_STEPS, even=True))
            best = even if even.accuracy >= best.accuracy - CLEARLY_WORSE else best
        return best if best.accuracy >= alone.accuracy - CLEARLY_WORSE else alone

    def predict_proba(self, X: ArrayLike) -> Array:
        X = self._read_features(X)
        filled = np.where(np.isnan(X), self._mean, X)
        return softmax(filled @ self.coef_.T + self.intercept_, axis=1)

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(self.predict_proba(X))
