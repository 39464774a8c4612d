"""Max-coupled learning by gradient steps (paper A, section 3.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.utils import check_random_state

from mcl._base import Array, Seed, check_range
from mcl._moments import Moments
from mcl.max_coupling.base import ABSENT, MaximumOfViews, at_maximum


@dataclass(eq=False, repr=False, kw_only=True)
class OnlineMaxCoupledClassifier(MaximumOfViews):
    """A linear ordinal model per view, of which only those at the maximum take a step.

    This is paper A's section 3.2, which leaves the model and the loss open. Here a
    view's grade is the number of its thresholds that its score exceeds. The loss is the
    sum of the logistic losses at those thresholds. Features are scaled by their running
    means and spreads, so memory does not grow with the stream.

    Parameters
    ----------
    views, classes
        As in :class:`MaxCoupledClassifier`.
    learning_rate : float, default=0.05
        The step size for each row.
    batch_size : int, default=1
        The number of rows whose steps are added up and taken together. More is
        faster, and 1 is the paper's rule.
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
    >>> grades = ["low", "high"]
    >>> model = mcl.OnlineMaxCoupledClassifier(views=[[0], [1]], classes=grades)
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
            All grades, lowest first. The first call needs them, unless the constructor
            has them.

        Returns
        -------
        self
        """
        is_first = not hasattr(self, "classes_")
        known = classes if self.classes is None else self.classes
        if not is_first:
            known = self.grades_
        if known is None:
            raise ValueError(
                "The first call to partial_fit needs classes: all grades, in order."
            )
        grades = np.asarray(known).tolist()
        if classes is not None and set(np.asarray(classes).tolist()) != set(grades):
            raise ValueError(f"classes={classes!r} differs from the grades {grades}.")

        scaled, present, codes = self._read_and_scale(X, y, known, reset=is_first)
        self._step_through(scaled, present, codes)
        self.n_iter_ = 1
        return self

    def _step_through(self, scaled: Array, present: Array, codes: Array) -> None:
        """Make one pass over the rows, with the paper's update rule."""
        # This array and the slopes have three axes: rows, views and thresholds.
        label_exceeds = codes[:, None, None] > np.arange(len(self.classes_) - 1)
        for start in range(0, len(codes), self.batch_size):
            rows = slice(start, start + self.batch_size)
            margins, grades = self._margins_and_grades(scaled[rows], present[rows])

            # The loss's slope in each margin, as if each view had the row's label.
            slopes = expit(margins) - label_exceeds[rows]
            # The paper's three cases in one: a view below the maximum takes no step.
            slopes *= at_maximum(grades)[:, :, None]

            gradient = slopes.sum(axis=2).T @ scaled[rows]
            self.coef_ -= self.learning_rate * gradient * self._in_view
            self.thresholds_ += self.learning_rate * slopes.sum(axis=0)

    def _margins_and_grades(self, scaled: Array, present: Array) -> tuple[Array, Array]:
        """Return each view's score less each of its thresholds, and its grade."""
        scores = scaled @ self.coef_.T
        margins = scores[:, :, None] - self.thresholds_
        n_exceeded = (margins > 0).sum(axis=2)
        return margins, np.where(present, n_exceeded, ABSENT)

    def _grade_views(self, X: Array, present: Array) -> Array:
        _, grades = self._margins_and_grades(self._moments.standardize(X), present)
        return grades

    def _read_and_scale(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, *, reset: bool
    ) -> tuple[Array, Array, Array]:
        """Return the scaled features, the views of each row, and the labels' codes."""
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
        """Start with zero weights, and with thresholds one apart around zero."""
        columns = np.arange(self.n_features_in_)
        self._in_view = np.array([np.isin(columns, view) for view in self.views_])
        self.coef_ = np.zeros(self._in_view.shape)

        n_thresholds = len(self.classes_) - 1
        thresholds = np.arange(n_thresholds) - (n_thresholds - 1) / 2
        self.thresholds_ = np.tile(thresholds, (len(self.views_), 1))
