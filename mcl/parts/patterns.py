"""A plain rival of max-coupling, which knows of no maximum and fills in no view."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl._fitting import fit_clone
from mcl.labels import encode_classes
from mcl.views import MultiViewClassifier, Views


class ModelPerPattern(MultiViewClassifier):
    """A copy of `estimator` for each view alone, and one for rows of several views.

    A pattern that no training row has learns from all the rows with any of its views.
    """

    def __init__(self, estimator: Any, *, views: Views = None) -> None:
        self.estimator = estimator
        self.views = views

    def _patterns(self, present: Array) -> Array:
        """Each row's only view, or the number of views if it has several."""
        has_one_view = present.sum(axis=1) == 1
        return np.where(has_one_view, present.argmax(axis=1), len(self.views_))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, present = self._read_views(X, reset=True)
        self.classes_, codes = encode_classes(y, len(X))
        patterns = self._patterns(present)
        self._columns = [*self.views_, np.concatenate(self.views_)]
        self.estimators_ = []
        for pattern, columns in enumerate(self._columns):
            rows = patterns == pattern
            if not rows.any():
                rows = ~np.isnan(X[:, columns]).all(axis=1)
            model = fit_clone(self.estimator, X[rows][:, columns], codes[rows])
            self.estimators_.append(model)
        return self

    def _predict_codes(self, X: ArrayLike) -> Array:
        X, present = self._read_views(X)
        patterns = self._patterns(present)
        codes = np.zeros(len(X), dtype=int)
        for pattern in np.unique(patterns):
            rows = patterns == pattern
            features = X[rows][:, self._columns[pattern]]
            codes[rows] = self.estimators_[pattern].predict(features)
        return codes
