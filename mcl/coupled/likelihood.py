"""Max-coupled learning by maximum likelihood."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mcl._base import Array, Moments, check_choice, check_range
from mcl.coupled.base import GradeClassifier
from mcl.coupled.objective import PenalizedLikelihood, minimize
from mcl.labels import encode_grades, grade_codes, read_labels
from mcl.views import Views


class MaxCoupledLogit(GradeClassifier):
    r"""Ordinal regression per view, coupled by the exact likelihood of the maximum.

    View :math:`v` has :math:`F_v(k) = \sigma(\theta_{vk} - w_v^\top x_v)`, and a row has
    :math:`P(y \le k) = \prod_v F_v(k)` over the views present. No row is assigned to a view, and
    no single-view row is needed. A grade that no training row has gets probability zero.
    The likelihood can have several optima; every fit starts from zero weights.

    Parameters
    ----------
    views, classes
        As in :class:`MaxCoupledClassifier`.
    C : float, default=1.0
        Inverse strength of the L2 penalty on the weights of the scaled features.
    transformer : transformer or list of one per view, default=None
        Maps each view's scaled features to new ones, such as `Nystroem` for a non-linear model.
    decision : {"mode", "median"}, default="mode"
        Predict the most probable grade, as scikit-learn expects of a classifier, or the median
        grade, which has the least expected absolute error. The book uses the median.
    max_iter : int, default=200
        The most Newton steps. A step costs the square of the number of features.
    tol : float, default=1e-10
        Stop after a step that promised less than this share of the loss.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The grades from lowest to highest. scikit-learn's probability metrics assume sorted
        classes, so give them numeric grades.
    coef_ : list of ndarray
        Each view's weights, in the units of `X`, or on the transformer's output if there is one.
    thresholds_ : ndarray of shape (n_views, n_classes - 1)
    n_iter_ : int

    Examples
    --------
    >>> X = [[0, 0], [1, 1], [9, 0], [8, 1], [0, 9], [1, 8]]
    >>> model = mcl.MaxCoupledLogit(views=[[0], [1]], C=100).fit(X, [1, 1, 2, 2, 2, 2])
    >>> model.predict([[9, np.nan], [0, 0]]).tolist()
    [2, 1]
    >>> model.predict_cause([[9, 0]], [2]).round(1).tolist()
    [[1.0, 0.0]]
    """

    def __init__(
        self,
        *,
        views: Views = None,
        classes: ArrayLike | None = None,
        C: float = 1.0,
        transformer: Any = None,
        decision: str = "mode",
        max_iter: int = 200,
        tol: float = 1e-10,
    ) -> None:
        self.views = views
        self.classes = classes
        self.C = C
        self.transformer = transformer
        self.decision = decision
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on `X` of shape (n_samples, n_features) and the overall grades `y`."""
        check_choice("decision", self.decision, ("mode", "median"))
        check_range("C", self.C, 1e-12)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("tol", self.tol, 0)
        X, present = self._read_views(X, reset=True)
        self._require_every_view(present)
        self.classes_, codes = encode_grades(y, self.classes, len(X), len(self.views_))
        seen, codes = np.unique(codes, return_inverse=True)

        self._moments, self.transformers_, blocks = [], [], []
        for v, transformer in enumerate(self._estimator_per_view(self.transformer)):
            raw = X[np.ix_(present[:, v], self.views_[v])]
            self._moments.append(Moments(raw))
            scaled = self._moments[v].standardize(raw)
            self.transformers_.append(
                None if transformer is None else clone(transformer).fit(scaled)
            )
            blocks.append(self._transform(v, scaled))

        objective = PenalizedLikelihood(blocks, present, codes, self.C)
        optimum, self.n_iter_, converged = minimize(objective, self.max_iter, self.tol)
        if not converged:
            message = "MaxCoupledLogit did not converge. Raise max_iter or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.coef_, padded = objective.unpack(optimum)
        self.thresholds_ = padded[:, np.searchsorted(seen, range(1, len(self.classes_)))]
        for v, moments in enumerate(self._moments):
            if self.transformers_[v] is None:
                self.coef_[v] = self.coef_[v] / moments.scale
                self.thresholds_[v] += self.coef_[v] @ moments.mean
        return self

    def _transform(self, v: int, scaled: Array) -> Array:
        transformer = self.transformers_[v]
        return scaled if transformer is None else np.asarray(transformer.transform(scaled))

    def _view_cdfs(self, X: ArrayLike) -> tuple[Array, Array]:
        """P(view's grade <= k) in shape (n_samples, n_views, n_classes); 1 for an absent view."""
        X, present = self._read_views(X)
        cdfs = np.ones((*present.shape, len(self.classes_)))
        for v in np.flatnonzero(present.any(axis=0)).tolist():
            raw, moments = X[np.ix_(present[:, v], self.views_[v])], self._moments[v]
            if self.transformers_[v] is None:
                features = np.where(np.isnan(raw), moments.mean, raw)
            else:
                features = self._transform(v, moments.standardize(raw))
            scores = features @ self.coef_[v]
            cdfs[present[:, v], v, :-1] = expit(self.thresholds_[v] - scores[:, None])
        return cdfs, present

    def _decide(self, cdfs: Array) -> Array:
        if self.decision == "median":
            return self.classes_[(cdfs < 0.5).sum(axis=-1)]
        return self.classes_[np.diff(cdfs, prepend=0).argmax(axis=-1)]

    def predict(self, X: ArrayLike) -> Array:
        """Return the overall grade, by `decision`."""
        return self._decide(self._view_cdfs(X)[0].prod(axis=1))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the distribution of the overall grade, in shape (n_samples, n_classes)."""
        return np.diff(self._view_cdfs(X)[0].prod(axis=1), prepend=0)

    def predict_views(self, X: ArrayLike) -> np.ma.MaskedArray:
        """Return each view's grade, in shape (n_samples, n_views), masked if absent."""
        cdfs, present = self._view_cdfs(X)
        return np.ma.MaskedArray(self._decide(cdfs), mask=~present)

    def predict_view_proba(self, X: ArrayLike) -> Array:
        """Return each view's grade distribution: (n_samples, n_views, n_classes), NaN if absent."""
        cdfs, present = self._view_cdfs(X)
        return np.where(present[:, :, None], np.diff(cdfs, prepend=0), np.nan)

    def predict_cause(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Return the probability that each view's grade is the label `y`, given that label.

        The shape is (n_samples, n_views). Views can tie at the maximum, so a row sums to 1 or
        more. An absent view gets 0.
        """
        cdfs, present = self._view_cdfs(X)
        codes = grade_codes(read_labels(y, len(cdfs)), self.classes_)
        rows = np.arange(len(codes))
        # The floor lets a label that the model deems impossible fall on all present views alike.
        exactly = np.maximum(np.diff(cdfs, prepend=0)[rows, :, codes], 1e-300)
        reaches = present * np.minimum(exactly / np.maximum(cdfs[rows, :, codes], 1e-300), 1)
        with np.errstate(divide="ignore"):
            return reaches / -np.expm1(np.log1p(-reaches).sum(axis=1, keepdims=True))
