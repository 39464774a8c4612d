"""Naming rows from a few labels, with a confidence that hidden labels calibrate."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from mcl._base import Array, Classifier, ProbabilityMixin, check_choice, check_range
from mcl._moments import Moments
from mcl._ties import first_highest
from mcl.few_labels.gaussians import Gaussians, hold_class_totals, shows_a_mix
from mcl.hiding import (
    can_hide,
    first_twins,
    fit_temperature,
    hidden_in_turn,
    unchecked_temperature,
)
from mcl.labels import NO_LABEL
from mcl.scoring import UnlabeledMixin

N_STEPS = 5  # of EM
# Below this accuracy the classes overlap, and EM drifts after its first step.
WELL_APART = 0.65
# The most of a pool that would have to change class to make it even.
NEARLY_EVEN = 0.15
CLEARLY_WORSE = 0.02  # in accuracy on hidden labels
# The covariance is shrunk the more, the more features there are for each row.
SHRINKAGE_RATE = 0.3
LEAST_SHRINKAGE, MOST_SHRINKAGE = 0.01, 0.5


class Recipe(NamedTuple):
    """How to learn from the pool. The default learns from the labels alone."""

    weight: float = 0.0  # of an unlabelled row
    steps: int = 0  # of EM
    even: bool = False  # hold the pool's class totals equal

    @property
    def method(self) -> str:
        if self.even:
            return "even_pool"
        return "pool" if self.steps else "labels_alone"


class Tried(NamedTuple):
    """A recipe's model of all the labels, and what it did while some were hidden."""

    recipe: Recipe
    model: Gaussians
    scores: Array  # for every row, and for a labelled one from the fold that hid it
    fold_names: list[Array]  # each fold's names for the unlabelled rows
    accuracy: float  # mean over the classes


def _discriminant(
    moments: Moments, totals: Array, sums: Array, scatter: Array
) -> Gaussians:
    """Return shrinkage LDA with equal priors, from each class's total and sum."""
    n_classes, n_features = sums.shape
    n_rows = totals.sum()
    means = sums / totals[:, None]
    covariance = (scatter - sums.T @ means) / n_rows

    shrinkage = SHRINKAGE_RATE * n_features / n_rows
    shrinkage = np.clip(shrinkage, LEAST_SHRINKAGE, MOST_SHRINKAGE)
    # The target is each feature's own variance. A tenth of their mean is a floor,
    # since a few labels may happen to agree on a feature.
    variances = covariance.diagonal()
    target = 0.9 * variances + 0.1 * variances.mean()
    shrunk = (1 - shrinkage) * covariance + np.diag(shrinkage * target + 1e-9)

    weights = np.linalg.solve(shrunk, means.T)
    return Gaussians(moments, means, weights, np.full(n_classes, 1 / n_classes))


def _fit_gaussians(
    moments: Moments, scaled: Array, codes: Array, recipe: Recipe
) -> Gaussians:
    """Fit LDA in which no class is favoured, and take the recipe's steps of EM."""
    in_pool = codes == NO_LABEL
    labeled, pool = scaled[~in_pool], scaled[in_pool]
    memberships = np.eye(codes.max() + 1)[codes[~in_pool]]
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
        all_totals = totals + guesses.sum(axis=0)
        all_sums = sums + guesses.T @ pool
        model = _discriminant(moments, all_totals, all_sums, scatter)
    return model


def _try(
    moments: Moments, scaled: Array, codes: Array, twins: Array, recipe: Recipe
) -> Tried:
    model = _fit_gaussians(moments, scaled, codes, recipe)
    scores = model.scores(scaled, model.priors)
    fold_names = []
    for hidden, fewer in hidden_in_turn(codes, twins):
        fold_model = _fit_gaussians(moments, scaled, fewer, recipe)
        fold_scores = fold_model.scores(scaled, model.priors)
        scores[hidden] = fold_scores[hidden]
        fold_names.append(first_highest(fold_scores[codes == NO_LABEL]))

    checked = can_hide(codes)
    accuracy = 0.0
    if checked.any():
        accuracy = accuracy_per_class(first_highest(scores[checked]), codes[checked])
    return Tried(recipe, model, scores, fold_names, round(accuracy, 9))


def _looks_even(tried: Tried, in_pool: Array) -> bool:
    """Whether the pool's names are no more uneven than wrong names can explain."""
    n_classes = tried.scores.shape[1]
    if not shows_a_mix(in_pool.sum(), n_classes):
        return False
    counts = np.bincount(first_highest(tried.scores[in_pool]), minlength=n_classes)
    shares = counts / counts.sum()
    moved = np.abs(shares - 1 / n_classes).sum().round(9) / 2
    wrong = round(1 - tried.accuracy, 9)
    return moved < min(NEARLY_EVEN, wrong)


def _shortfall(chances: Array, fold_names: list[Array]) -> float:
    """Return the accuracy that the folds lose on the pool, by the model's `chances`."""
    if not fold_names or not len(chances):
        return 0.0
    rows = np.arange(len(chances))
    losses = [chances.max(axis=1) - chances[rows, names] for names in fold_names]
    # A model overrates its own names: against true classes, about half was real.
    return float(np.mean(losses) / 2)


def equal_classes(codes: Array) -> Array:
    """Return weights of rows under which every class counts alike."""
    return 1 / np.bincount(codes)[codes]


def accuracy_per_class(names: Array, truth: Array) -> float:
    """Return the share of a class's rows that get its name, averaged over classes."""
    return float(np.average(names == truth, weights=equal_classes(truth)))


def doubtful_first(probabilities: Array) -> Array:
    """Order rows by the margin between their two best classes, each class in turn."""
    runner_up, best = np.sort(probabilities, axis=1)[:, -2:].T
    by_margin = np.argsort((best - runner_up).round(9), kind="stable")
    names = first_highest(probabilities[by_margin])
    one_hot = np.eye(probabilities.shape[1], dtype=int)[names]
    place_in_class = (one_hot.cumsum(axis=0) * one_hot).sum(axis=1)
    return by_margin[np.argsort(place_in_class, kind="stable")]


@dataclass(eq=False, repr=False, kw_only=True)
class FewLabelClassifier(ProbabilityMixin, UnlabeledMixin, Classifier):
    """Shrinkage LDA that learns from unlabelled rows where hidden labels show it safe.

    Labels picked by hand say nothing of how common a class is, so no class is
    favoured, and the probabilities are those of a pool with equally common classes.
    :func:`estimate_counts` finds the real mix. Features are standardised, and a
    missing value counts as the mean.

    A fifth of the labels is hidden in turn, to choose how far to go. EM on the
    unlabelled rows takes five steps if the labels alone name 65% of the hidden ones
    rightly, and otherwise one. If the pool then looks even, EM is tried with its class
    totals held equal. Each is given up if it names the hidden labels worse by two
    points. Those labels also calibrate the probabilities. If no class has two labels,
    the labels alone are used, and the probabilities are about equal.

    Parameters
    ----------
    unlabeled : label, default=None
        As in :class:`CoTrainingClassifier`.
    unlabeled_weight : float, default=0.2
        What an unlabelled row counts beside a labelled one. 0 learns from the labels
        alone.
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
        The probabilities of the training rows, each from a model that did not see its
        label. A class's only label cannot be hidden, and gives its own class no chance.
    twins_ : ndarray of shape (n_samples,)
        Equal for labels that hide together, as two crops of one object must. It needs
        20 features.
    cv_shortfall_ : float
        The accuracy that those models are expected to lose by having a fifth fewer
        labels.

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
        scaled = moments.standardize(X)
        self.twins_ = first_twins(scaled, codes)
        recipe, model, scores, fold_names, _ = self._choose(moments, scaled, codes)
        self.method_ = recipe.method

        checked = can_hide(codes)
        if checked.any():
            truth = codes[checked]
            temperature = fit_temperature(scores[checked], truth, equal_classes(truth))
        else:
            temperature = unchecked_temperature(scores)
        if len(self.classes_) > 1:
            only_label = ~in_pool & ~checked
            scores[only_label, codes[only_label]] = -np.inf
        self.cv_proba_ = softmax(scores / temperature, axis=1)
        self.cv_shortfall_ = _shortfall(self.cv_proba_[in_pool], fold_names)

        self._mean = moments.mean
        self.temperature_ = temperature
        self.means_ = model.means * moments.scale + moments.mean
        self.coef_ = model.weights.T / moments.scale / temperature
        origin = -moments.mean / moments.scale
        self.intercept_ = model.scores(origin, model.priors) / temperature
        return self

    def _choose(self, moments: Moments, scaled: Array, codes: Array) -> Tried:
        """Return the boldest recipe that the hidden labels allow."""
        in_pool = codes == NO_LABEL
        attempt = partial(_try, moments, scaled, codes, self.twins_)
        alone = attempt(Recipe())
        if not (self.unlabeled_weight and in_pool.any() and alone.fold_names):
            return alone

        steps = N_STEPS if alone.accuracy > WELL_APART else 1
        best = attempt(Recipe(self.unlabeled_weight, steps))
        if not self.uneven and _looks_even(best, in_pool):
            even = attempt(Recipe(self.unlabeled_weight, N_STEPS, even=True))
            if even.accuracy >= best.accuracy - CLEARLY_WORSE:
                best = even
        return best if best.accuracy >= alone.accuracy - CLEARLY_WORSE else alone

    def predict_proba(self, X: ArrayLike) -> Array:
        X = self._read_features(X)
        filled = np.where(np.isnan(X), self._mean, X)
        return softmax(filled @ self.coef_.T + self.intercept_, axis=1)

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(self.predict_proba(X))
