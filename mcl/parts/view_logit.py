"""Max-coupled learning by maximum likelihood, for a fixed set of views."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.ordinal.part_list import list_views
from mcl.parts.base import WorstPartClassifier
from mcl.parts.cases import Cases
from mcl.parts.logit_mixin import LogitMixin
from mcl.views import ONE_VIEW, PredictViewsMixin


@dataclass(eq=False, repr=False, kw_only=True)
class MaxCoupledLogit(LogitMixin, PredictViewsMixin, WorstPartClassifier):
    r"""Ordinal regression per view, coupled by the exact likelihood of the maximum.

    View :math:`v` has :math:`F_v(k) = \sigma(\theta_{vk} - w_v^\top x_v)`, and a row
    has :math:`P(y \le k) = \prod_v F_v(k)` over the views present. This is our own
    model for the problem of paper A, section 3. No row is assigned to a view, so the
    overall grade can be learnt without single-view rows. To grade the views themselves,
    it needs such rows of each view, or some `view_grades`, or `correlated=False`.

    A grade that no training row has gets probability zero.

    Parameters
    ----------
    views, classes
        As in :class:`MaxCoupledClassifier`.
    shared : slice, index list or list of column names, default=None
        Columns in no view that every view also uses, with weights of its own, such as
        age. They have no say in whether a view is present.
    empty : {"error", "lowest"}, default="error"
        What a row without any view means: a mistake, or that nothing was found, so that
        it has the lowest grade, as a normal mammogram does.
    decision : {"mode", "median"}, default="mode"
        Predict the most probable grade, as scikit-learn expects of a classifier, or the
        median grade, which has the least expected absolute error. The book uses the
        median. A tie goes to the lower grade.
    C : float, default=1.0
        Inverse strength of the L2 penalty on the weights of the scaled features.
    correlated : {"auto", True, False}, default="auto"
        Add one normal effect per row to the scores of all its views, for grades that
        move together. "auto" lets the data size it, and saves that time where they
        suggest hardly any.
    intervals : bool, default=True
        Also fit without the penalty, for :meth:`summary`. False can halve the time.
    max_iter : int, default=200
        The most Newton steps. A step costs the square of the number of features.
    tol : float, default=1e-10
        Stop after a step that promised less than this share of the loss.
    transformer : transformer or list of one per view, default=None
        Maps each view's scaled features to new ones, such as `Nystroem` for a
        non-linear model.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The grades, sorted by label. The columns of all probabilities follow it.
    grades_ : ndarray of shape (n_classes,)
        The grades from lowest to highest.
    coef_ : list of ndarray
        Each view's weights, in the units of `X`: its own columns, then the shared ones.
        With a transformer, the weights of its output.
    thresholds_ : ndarray of shape (n_views, n_classes - 1)
        Between each of `grades_` and the next.
    effect_scale_ : float
        The standard deviation of the row's effect; 0 if there is none.
    log_likelihood_ : float
        Of the training labels and known grades, weighted, and without the penalty.
    n_iter_ : int
    can_grade_parts_ : bool
        If False, asking about a view, or for :meth:`summary`, raises a ValueError.

    Examples
    --------
    >>> X = [[0, 0], [1, np.nan], [9, 0], [8, 1], [0, 9], [1, 8]]
    >>> model = mcl.MaxCoupledLogit(views=[[0], [1]], C=100).fit(X, [1, 1, 2, 2, 2, 2])
    >>> model.predict([[9, np.nan], [0, 0]]).tolist()
    [2, 1]
    >>> model.predict_cause([[9, 0]], [2]).round(1).tolist()
    [[1.0, 0.0]]
    """

    C: float = 1.0
    correlated: bool | str = "auto"
    intervals: bool = True
    max_iter: int = 200
    tol: float = 1e-10
    transformer: Any = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        view_grades: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit by maximum likelihood.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The overall grades.
        view_grades : array-like of shape (n_samples, n_views), default=None
            The views' own grades where they are known, and NaN or None elsewhere.
        sample_weight : array-like of shape (n_samples,), default=None
            How many times each row counts. A `transformer` is fitted without weights.

        Returns
        -------
        self
        """
        self._check_parameters()
        X, present = self._read_parts(X, reset=True)
        if self.views is None:
            warnings.warn(ONE_VIEW, UserWarning, stacklevel=2)
        labels = self._encode(X, y, self.classes, plain=self.views is None)
        labels, grades = self._add_part_grades(
            labels, view_grades, "view_grades", present.shape
        )
        cases = Cases(None, len(X))
        return self._fit_cases(X, present, cases, labels, grades, sample_weight)

    def _transformer_per_view(self) -> list[Any]:
        return self._estimator_per_view(self.transformer)

    def _view_cdfs(self, X: ArrayLike) -> tuple[Array, Array]:
        """P(a view's grade <= k), shaped (row, view, grade), and the views present."""
        X, present = self._read_parts(X)
        self._require_known_dependence()
        parts = list_views(X, present)
        # Make each view of each row a case of its own.
        cells = parts.rows * present.shape[1] + parts.views
        cdfs = self._case_cdfs(parts._replace(cases=cells, n_cases=present.size))
        return cdfs.reshape(*present.shape, -1), present

    def _predict_codes(self, X: ArrayLike) -> Array:
        return self._decide(self._row_cdfs(X))

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        cdfs, present = self._view_cdfs(X)
        return self._decide(cdfs), present

    def predict_proba(self, X: ArrayLike) -> Array:
        """Give the distribution of each row's overall grade over `classes_`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return self._by_class(np.diff(self._row_cdfs(X), prepend=0))

    def predict_view_proba(self, X: ArrayLike) -> Array:
        """Give the distribution of each view's grade.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_views, n_classes)
            NaN for an absent view.
        """
        cdfs, present = self._view_cdfs(X)
        probabilities = self._by_class(np.diff(cdfs, prepend=0))
        return np.where(present[:, :, None], probabilities, np.nan)

    def predict_given_label(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Give the distribution of each view's grade, once the row's label is known.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)

        Returns
        -------
        ndarray of shape (n_samples, n_views, n_classes)
            Zero above the label, and NaN for an absent view.
        """
        given, _ = self._explain(X, y, None)
        return given

    def predict_cause(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Give the probability that each view has the row's known label `y`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)

        Returns
        -------
        ndarray of shape (n_samples, n_views)
            Views can tie at the maximum, so a row sums to 1 or more. An absent view
            gets 0.
        """
        _, causes = self._explain(X, y, None)
        return causes
