"""One-against-all logistic regression, which is paper B's classifier (section II).

Co-training refits it thousands of times on few rows, and this one is quick at that.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, softmax
from sklearn.exceptions import ConvergenceWarning

from mcl._base import Array, Classifier, ProbabilityMixin, check_range
from mcl._moments import Moments
from mcl._ties import first_highest
from mcl.co_training.newton import minimize
from mcl.labels import encode_classes

SURE = 15.0  # without a penalty, log odds beyond this grow only by their logarithm
NOT_CONVERGED = "NewtonLogisticRegression did not converge. Raise max_iter or lower C."


@dataclass(eq=False, repr=False, kw_only=True)
class NewtonLogisticRegression(ProbabilityMixin, Classifier):
    """One-against-all logistic regression, fitted by damped Newton steps.

    It finds the model of scikit-learn's `OneVsRestClassifier(LogisticRegression(C=C))`
    on standardised features. A missing value counts as the mean. Above 150 features it
    solves each step by conjugate gradients, which suits image embeddings. The
    probabilities are scaled to sum to 1.

    Parameters
    ----------
    C : float, default=1e4
        Inverse strength of the L2 penalty. The default is weak, but it still decides
        the fit where the classes are separable, as they often are with few labels.
        `np.inf` is paper B's learner, which has no penalty and is usually less
        accurate. It always starts from zero. It stops once a step adds less than 0.0001
        to the log-likelihood, or after 30 steps.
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
    >>> X, y = [[0], [1], [8], [9]], ["a", "a", "b", "b"]
    >>> model = mcl.NewtonLogisticRegression().fit(X, y)
    >>> model.predict([[2], [7]]).tolist()
    ['a', 'b']
    """

    C: float = 1e4
    warm_start: bool = False
    max_iter: int = 200
    tol: float = 1e-6

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if np.inf != self.C:
            check_range("C", self.C, 1e-12, 1e12)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("tol", self.tol, 0)
        X = self._read_features(X, reset=True)
        classes, codes = encode_classes(y, len(X))

        moments = Moments(X)
        design = np.column_stack([moments.standardize(X), np.ones(len(X))])
        design = np.asfortranarray(design)  # the order that BLAS takes without a copy
        in_class = codes == np.arange(len(classes))[:, None]
        signs = np.where(in_class, 1.0, -1.0)
        weights = self._starting_weights(classes, moments)

        self.n_iter_ = 0
        if len(classes) > 1:
            weights, self.n_iter_, converged = minimize(
                design, signs, weights, self.C, self.tol, self.max_iter
            )
            if not converged:
                warnings.warn(NOT_CONVERGED, ConvergenceWarning, stacklevel=2)

        # From standardised features back to the units of X.
        self.coef_: Array = weights[:, :-1] / moments.scale
        self.intercept_: Array = weights[:, -1] - self.coef_ @ moments.mean
        self.classes_ = classes
        self._mean = moments.mean
        return self

    def _starting_weights(self, classes: Array, moments: Moments) -> Array:
        """Return zeros, or for a warm start the last fit, on standardised features."""
        n_features = len(moments.mean)
        weights = np.zeros((len(classes), n_features + 1))
        if self.warm_start and self._was_fitted_to(classes, n_features):
            weights[:, :-1] = self.coef_ * moments.scale
            weights[:, -1] = self.intercept_ + self.coef_ @ moments.mean
        return weights

    def _was_fitted_to(self, classes: Array, n_features: int) -> bool:
        same_classes = np.array_equal(getattr(self, "classes_", []), classes)
        return same_classes and self.coef_.shape[1] == n_features

    def _scores(self, X: ArrayLike) -> Array:
        """Return the log odds of each class against all the others."""
        X = self._read_features(X)
        filled = np.where(np.isnan(X), self._mean, X)
        return filled @ self.coef_.T + self.intercept_

    def predict_proba(self, X: ArrayLike) -> Array:
        scores = self._scores(X)
        if np.isinf(self.C):
            # Or several classes would round to 1, and rounding would choose among them.
            excess = np.log(np.maximum(scores / SURE, 1))
            scores = np.minimum(scores, SURE) + excess
        return softmax(log_expit(scores), axis=1)

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(self._scores(X))
