"""Max-coupled learning by gradient steps (paper A, 3.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.utils import check_random_state

from mcl._base import Array, Moments, Seed, check_range
from mcl.max_coupling.base import ABSENT, MaximumOfViews, at_maximum


@dataclass(eq=False, repr=False, kw_only=True)
class OnlineMaxCoupledClassifier(MaximumOfViews):
    """A linear ordinal model per view, of which only those at the maximum take a step.

    This is paper A's section 3.2, which leaves the model and the loss open. A view's grade is the
    number of its thresholds that its score exceeds, and the loss is the sum of the logistic losses
    at those. Features are scaled by their running moments, so memory does not grow with the stream.

    Parameters
    ----------
    views, classes
        As in :class:`MaxCoupledClassifier`.
    learning_rate : float, default=0.05
        The step size for each row.
    batch_size : int, default=1
        Rows whose steps are added up and taken together. Larger is faster; 1 is the paper's rule.
    max_iter : int, default=20
        Shuffled passes that `fit` makes, starting afresh.
    random_state : int, RandomState or None, default=None
        Seeds the shuffling.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    grades_ : ndarray of shape (n_classes,)
        The grades from lowest to highest.
    coef_ : ndarray of shape (n_views, n_features)
        Weights on the scaled features, zero outside each view.
    thresholds_ : ndarray of shape (n_views, n_classes - 1)
    n_iter_ : int
        Passes made by the last call.

    Examples
    --------
    >>> model = mcl.OnlineMaxCoupledClassifier(views=[[0], [1]], classes=["low", "high"])
    >>> X = [[0, np.nan], [9, np.nan], [np.nan, 0], [np.nan, 9]]
    >>> for _ in range(10):
    ...     model = model.partial_fit(X, ["low", "high", "low", "high"])
    >>> model.predict([[0, 9], [0, 0]]).tolist()
    ['high', 'low']
    """

    learning_rate: float = 0.05
    batch_size: int = 1
    max_iter: int = 20
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_range("max_iter", self.max_iter, 0, whole=True)
        scaled, present, codes = self._read_and_scale(X, y, self.classes, reset=True)
        self._require_every_view(present)
        rng = check_random_state(self.random_state)
        for _ in range(self.max_iter):
            order = rng.permutation(len(codes))
            self._step_through(scaled[order], present[order], codes[order])
        self.n_iter_ = self.max_iter
        return self

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> Self:
        """Make one pass over the rows in their order.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        classes : list, default=None
            All grades, lowest first. The first call needs them, unless the constructor has them.

        Returns
        -------
        self
        """
        first = not hasattr(self, "classes_")
        order = classes if self.classes is None else self.classes
        known = order if first else self.grades_
        if known is None:
            raise ValueError(
                "The first call to partial_fit needs classes: all grades, in order."
            )
        grades = np.asarray(known).tolist()
        if classes is not None and set(np.asarray(classes).tolist()) != set(grades):
            raise ValueError(f"classes={classes!r} differs from the grades {grades}.")
        self._step_through(*self._read_and_scale(X, y, known, reset=first))
        self.n_iter_ = 1
        return self

    def _read_and_scale(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, *, reset: bool
    ) -> tuple[Array, Array, Array]:
        check_range("learning_rate", self.learning_rate, 1e-12)
        check_range("batch_size", self.batch_size, 1, whole=True)
        X, present = self._read_views(X, reset=reset)
        codes = self._read_grades(X, present, y, classes)
        if reset:
            self._moments = Moments(X)
            self._start_weights()
        else:
            self._moments.update(X)
        return self._moments.standardize(X), present, codes

    def _start_weights(self) -> None:
        """Zero weights, and thresholds one apart around zero."""
        self._in_view = np.array(
            [np.isin(range(self.n_features_in_), v) for v in self.views_]
        )
        self.coef_ = np.zeros(self._in_view.shape)
        thresholds = np.arange(len(self.classes_) - 1) - (len(self.classes_) - 2) / 2
        self.thresholds_ = np.tile(thresholds, (len(self.views_), 1))

    def _step_through(self, scaled: Array, present: Array, codes: Array) -> None:
        label_exceeds = codes[:, None, None] > np.arange(len(self.classes_) - 1)
        for start in range(0, len(codes), self.batch_size):
            rows = slice(start, start + self.batch_size)
            margins, grades = self._margins_and_grades(scaled[rows], present[rows])
            # The loss's slope in each margin. The paper's three cases come to one rule: it is
            # zero for a view below the maximum.
            slopes = (expit(margins) - label_exceeds[rows]) * at_maximum(grades)[
                :, :, None
            ]
            self.coef_ -= (
                self.learning_rate
                * (slopes.sum(axis=2).T @ scaled[rows])
                * self._in_view
            )
            self.thresholds_ += self.learning_rate * slopes.sum(axis=0)

    def _margins_and_grades(self, scaled: Array, present: Array) -> tuple[Array, Array]:
        margins = (scaled @ self.coef_.T)[:, :, None] - self.thresholds_
        return margins, np.where(present, (margins > 0).sum(axis=2), ABSENT)

    def _grade_views(self, X: Array, present: Array) -> Array:
        return self._margins_and_grades(self._moments.standardize(X), present)[1]
