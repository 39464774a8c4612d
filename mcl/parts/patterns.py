"""The plainest rival of a max-coupled model: it knows of no maximum, and fills in no view."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, fit_clone
from mcl.labels import encode_classes
from mcl.views import MultiViewClassifier, Views


class ModelPerPattern(MultiViewClassifier):
    """A copy of `estimator` for each view alone, and one for the rows that have all the views.

    A pattern that no training row has learns from all the rows that have any of its views.
    """

    def __init__(self, estimator: Any, *, views: Views = None) -> None:
        self.estimator = estimator
        self.views = views

    def _patterns(self, present: Array) -> Array:
        return np.where(
            present.sum(axis=1) == 1, present.argmax(axis=1), len(self.views_)
        )

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, present = self._read_views(X, reset=True)
        self.classes_, codes = encode_classes(y, len(X))
        self._columns, self.estimators_ = (
            [*self.views_, np.concatenate(self.views_)],
            [],
        )
        for pattern, columns in enumerate(self._columns):
            if not (rows := self._patterns(present) == pattern).any():
                rows = ~np.isnan(X[:, columns]).all(axis=1)
            self.estimators_.append(
                fit_clone(self.estimator, X[rows][:, columns], codes[rows])
            )
        return self

    def _predict_codes(self, X: ArrayLike) -> Array:
        X, present = self._read_views(X)
        patterns, codes = self._patterns(present), np.zeros(len(X), dtype=int)
        for pattern in np.unique(patterns):
            rows = patterns == pattern
            codes[rows] = self.estimators_[pattern].predict(
                X[rows][:, self._columns[pattern]]
            )
        return codes
