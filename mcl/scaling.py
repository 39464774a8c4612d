"""Scaling that treats wide and narrow views alike."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mcl._base import Array
from mcl._input import gaps_as_nan
from mcl._moments import Moments
from mcl.views import Views, resolve_views


class ViewScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Give each view a total variance of 1, so that one gamma suits views of any width.

    Each column is standardised, and divided by the square root of its view's width.
    A gap within a view becomes 0, the mean. A column of no view is only standardised.

    Parameters
    ----------
    views : list, default=None
        As in :class:`MaxCoupledClassifier`. None is a single view of all columns.
    impute : bool, default=False
        Fill an absent view with its means too, for a classifier that joins the views.
        Otherwise it stays NaN.

    Examples
    --------
    >>> X = [[0, 0, 0, 0, 1], [2, 2, 2, 2, 3], [1, 1, 1, 1, np.nan]]
    >>> scaler = mcl.ViewScaler(views=[[0, 1, 2, 3], [4]])
    >>> scaler.fit_transform(X).round(2)[1:, 3:].tolist()
    [[0.61, 1.0], [0.0, nan]]
    """

    def __init__(self, views: Views = None, *, impute: bool = False) -> None:
        self.views = views
        self.impute = impute

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn each column's mean and spread.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        features = self._read(X, reset=True)
        names = getattr(self, "feature_names_in_", None)
        self.views_ = resolve_views(self.views, self.n_features_in_, names)
        self.moments_ = Moments(features)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Scale the views.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        features = self._read(X, reset=False)
        scaled = self.moments_.standardize(features)
        for columns in self.views_:
            scaled[:, columns] /= np.sqrt(len(columns))
            if not self.impute:
                is_absent = np.isnan(features[:, columns]).all(axis=1)
                scaled[np.ix_(is_absent, columns)] = np.nan
        return scaled

    def _read(self, X: ArrayLike, reset: bool) -> Array:
        return validate_data(
            self,
            gaps_as_nan(X),
            reset=reset,
            dtype=float,
            ensure_all_finite="allow-nan",
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
