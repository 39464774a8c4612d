"""Linear discriminant analysis that also learns from unlabelled rows, by EM."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from mcl._base import Array, Classifier, Moments, check_range
from mcl.labels import NO_LABEL, encode_partial_labels
from mcl.scoring import LabeledScoreMixin


def hold_class_totals(probabilities: Array, priors: Array) -> Array:
    """Rescale classes and rows in turn until each class has its prior share (Sinkhorn)."""
    balanced = probabilities + 1e-100
    for _ in range(100):
        excess = balanced.mean(axis=0) / priors
        if np.abs(excess - 1).max() < 1e-6:
            break
        balanced /= excess
        balanced /= balanced.sum(axis=1, keepdims=True)
    return balanced


class SemiSupervisedLDA(LabeledScoreMixin, Classifier):
    """Gaussian classes with one shared covariance, fitted to labelled and unlabelled rows by EM.

    Features are standardised, and a missing value counts as the mean.

    Parameters
    ----------
    unlabeled : label, default=None
        As in :class:`CoTrainingClassifier`.
    unlabeled_weight : float, default=0.2
        What an unlabelled row counts beside a labelled one.
    shrinkage : float, default=0.1
        The share by which the covariance is drawn towards a multiple of the identity.
    balance : bool, default=True
        Hold the unlabelled rows' class totals at the labelled rows' shares, so that no class
        swallows its neighbours. Turn it off if the two have different class shares.
    max_iter : int, default=50
        The most EM steps.
    tol : float, default=1e-4
        Stop when no unlabelled row's class probability moves by more.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    priors_ : ndarray of shape (n_classes,)
    means_ : ndarray of shape (n_classes, n_features)
        In the units of `X`.
    n_iter_ : int
    stop_reason_ : {"converged", "max_iter"}

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], [0, 0, -1, -1, 1, 1]
    >>> model = mcl.SemiSupervisedLDA(unlabeled=-1, unlabeled_weight=1).fit(X, y)
    >>> model.means_.round(1).tolist()
    [[1.0], [9.0]]
    """

    def __init__(
        self,
        *,
        unlabeled: Any = None,
        unlabeled_weight: float = 0.2,
        shrinkage: float = 0.1,
        balance: bool = True,
        max_iter: int = 50,
        tol: float = 1e-4,
    ) -> None:
        self.unlabeled = unlabeled
        self.unlabeled_weight = unlabeled_weight
        self.shrinkage = shrinkage
        self.balance = balance
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on `X` of shape (n_samples, n_features) and `y`, which marks the unlabelled rows."""
        check_range("unlabeled_weight", self.unlabeled_weight, 0, 1)
        check_range("shrinkage", self.shrinkage, 0, 1)
        check_range("max_iter", self.max_iter, 0, whole=True)
        check_range("tol", self.tol, 0)
        X = self._read_features(X, reset=True)
        self.classes_, codes = encode_partial_labels(y, self.unlabeled, len(X))
        if self.unlabeled_weight == 0:
            X, codes = X[codes != NO_LABEL], codes[codes != NO_LABEL]
        self._moments = Moments(X)
        scaled, hidden = self._moments.standardize(X), codes == NO_LABEL
        memberships = (codes[:, None] == np.arange(len(self.classes_))).astype(float)
        self.priors_ = memberships.sum(axis=0) / memberships.sum()
        self._estimate(scaled, memberships, scaled[~hidden].T @ scaled[~hidden])

        # A row's total weight never changes, so neither does the scatter about the origin.
        scatter = (scaled.T * np.where(hidden, self.unlabeled_weight, 1)) @ scaled
        self.n_iter_, self.stop_reason_ = 0, "max_iter"
        while self.n_iter_ < self.max_iter and self.stop_reason_ == "max_iter":
            self.n_iter_ += 1
            guesses = self._posterior(scaled[hidden])
            if self.balance and hidden.any():
                guesses = hold_class_totals(guesses, self.priors_)
            guesses *= self.unlabeled_weight
            if (np.abs(guesses - memberships[hidden]) <= self.tol * self.unlabeled_weight).all():
                self.stop_reason_ = "converged"
            memberships[hidden] = guesses
            self._estimate(scaled, memberships, scatter)
        return self

    def _estimate(self, scaled: Array, memberships: Array, scatter: Array) -> None:
        totals = memberships.sum(axis=0)
        means = memberships.T @ scaled / totals[:, None]
        covariance = (scatter - (means.T * totals) @ means) / totals.sum()
        # The floor keeps the covariance invertible with one row per class.
        ridge = self.shrinkage * covariance.diagonal().mean() + 1e-9
        covariance = (1 - self.shrinkage) * covariance + ridge * np.eye(len(covariance))
        self._weights = np.linalg.solve(covariance, means.T)
        self._offsets = np.log(self.priors_) - (means.T * self._weights).sum(axis=0) / 2
        self.means_ = means * self._moments.scale + self._moments.mean

    def _posterior(self, scaled: Array) -> Array:
        return softmax(scaled @ self._weights + self._offsets, axis=1)

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the class probabilities, in shape (n_samples, n_classes)."""
        X = self._read_features(X)
        return self._posterior(self._moments.standardize(X))

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
