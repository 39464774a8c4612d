"""One-against-all logistic regression, fast for the many small refits of co-training."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv
from scipy.special import expit, log_expit, softmax
from sklearn.exceptions import ConvergenceWarning

from mcl._base import Array, Classifier, Moments, check_range
from mcl.labels import encode_classes


def _losses(design: Array, signs: Array, weights: Array, penalty: Array) -> tuple[Array, Array]:
    """Each problem's loss, and each row's probability of falling on the wrong side."""
    margins = signs * (weights @ design.T)
    log_loss = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
    return log_loss.sum(axis=1) + weights**2 @ penalty / 2, expit(-margins)


def _newton_steps(design: Array, curvatures: Array, gradients: Array, penalty: Array) -> Array:
    # The floor keeps the intercept's curvature positive when every row is far from the boundary.
    ridge = np.diag(penalty + 1e-10)
    steps = np.empty_like(gradients)
    for k, roots in enumerate(np.sqrt(curvatures)):
        hessian = dsyrk(1.0, design.T * roots, beta=1.0, c=ridge.T, lower=True)
        steps[k] = dposv(hessian, gradients[k], lower=True, overwrite_a=True)[1]
    return steps


def _minimize(design: Array, signs: Array, weights: Array, C: float, tol: float, limit: int) -> int:
    """Improve `weights`, one row per binary problem, in place. Return the steps taken."""
    penalty = np.append(np.full(design.shape[1] - 1, 1 / C), 0.0)
    active = np.arange(len(weights))
    losses, wrong = _losses(design, signs, weights, penalty)
    for n_iter in range(1, limit + 1):
        current, sides = weights[active], signs[active]
        gradients = penalty * current - (sides * wrong) @ design
        steps = _newton_steps(design, wrong * (1 - wrong), gradients, penalty)
        gains = (gradients * steps).sum(axis=1)
        lengths = np.ones(len(active))
        for _ in range(60):
            trial = current - lengths[:, None] * steps
            new_losses, wrong = _losses(design, sides, trial, penalty)
            overshot = new_losses > losses * (1 + 1e-12) - 1e-4 * lengths * gains
            if not overshot.any():
                break
            lengths[overshot] /= 2
        weights[active] = trial
        unsolved = gains > tol * new_losses
        if not unsolved.any():
            return n_iter
        active, losses, wrong = active[unsolved], new_losses[unsolved], wrong[unsolved]
    message = "NewtonLogisticRegression did not converge. Raise max_iter or lower C."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return limit


class NewtonLogisticRegression(Classifier):
    """One-against-all logistic regression, all problems advancing together by damped Newton steps.

    It finds the model of scikit-learn's `OneVsRestClassifier(LogisticRegression(C=C))` on
    standardised features; a missing value counts as the mean. A step costs the square of the
    number of features, so it suits up to a few hundred.

    Parameters
    ----------
    C : float, default=1e4
        Inverse strength of the L2 penalty. Paper B names none. The default is weak, but it still
        decides the fit where the classes are separable, as they often are with few labels.
    warm_start : bool, default=False
        Start from the last fit, if it had the same classes and features.
    max_iter : int, default=200
    tol : float, default=1e-6
        Stop after a step that promised less than this share of the loss.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features)
        In the units of `X`.
    intercept_ : ndarray of shape (n_classes,)
    n_iter_ : int

    Examples
    --------
    >>> model = mcl.NewtonLogisticRegression().fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
    >>> model.predict([[2], [7]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, *, C: float = 1e4, warm_start: bool = False, max_iter: int = 200, tol: float = 1e-6
    ) -> None:
        self.C = C
        self.warm_start = warm_start
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on `X` of shape (n_samples, n_features) and the classes `y`."""
        check_range("C", self.C, 1e-12, 1e12)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("tol", self.tol, 0)
        X = self._read_features(X, reset=True)
        classes, codes = encode_classes(y, len(X))
        moments = Moments(X)
        design = np.column_stack([moments.standardize(X), np.ones(len(X))])
        weights = np.zeros((len(classes), design.shape[1]))
        if self.warm_start and self._resembles(classes, X):
            weights[:, :-1] = self.coef_ * moments.scale
            weights[:, -1] = self.intercept_ + self.coef_ @ moments.mean
        signs = np.where(codes == np.arange(len(classes))[:, None], 1.0, -1.0)
        self.n_iter_ = 0
        if len(classes) > 1:
            self.n_iter_ = _minimize(design, signs, weights, self.C, self.tol, self.max_iter)
        self.classes_, self._mean = classes, moments.mean
        self.coef_: Array = weights[:, :-1] / moments.scale
        self.intercept_: Array = weights[:, -1] - self.coef_ @ moments.mean
        return self

    def _resembles(self, classes: Array, X: Array) -> bool:
        same_classes = np.array_equal(getattr(self, "classes_", []), classes)
        return same_classes and self.coef_.shape[1] == X.shape[1]

    def _scores(self, X: ArrayLike) -> Array:
        X = self._read_features(X)
        return np.where(np.isnan(X), self._mean, X) @ self.coef_.T + self.intercept_

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the one-against-all probabilities, scaled to sum to 1."""
        return softmax(log_expit(self._scores(X)), axis=1)

    def predict(self, X: ArrayLike) -> Array:
        """Return the class with the highest score."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]
