"""A learner of curved boundaries that, unlike an SVM, keeps no training row."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, Classifier
from mcl._moments import Moments
from mcl._ties import first_highest

N_WAVES = 200  # each gives a cosine and a sine
RIDGE = 0.5  # the penalty on the squared weights
CHUNK = 5000  # rows at a time, so that memory does not grow with the table


def _in_chunks(values: Array) -> list[Array]:
    return np.split(values, range(CHUNK, len(values), CHUNK))


class Curves(Classifier):
    """Ridge regression on random Fourier features, and on the columns themselves.

    The features approximate the default RBF kernel of scikit-learn's SVC.
    """

    def _features(self, X: Array) -> Iterator[Array]:
        """The waves, the scaled columns and a constant, for each chunk of rows."""
        n_columns = X.shape[1]
        scaled = self._moments.standardize(X) / np.sqrt(n_columns)
        # A saved model draws these again. numpy never changes this generator.
        rng = np.random.RandomState(0)
        frequencies = rng.normal(0, np.sqrt(2), (n_columns, N_WAVES))
        for rows in _in_chunks(scaled):
            phases = rows @ frequencies
            waves = np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(N_WAVES)
            yield np.column_stack([waves, rows, np.ones(len(rows))])

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        self._moments = Moments(X)
        targets = _in_chunks(y[:, None] == self.classes_)

        n_features = 2 * N_WAVES + X.shape[1] + 1
        gram = RIDGE * np.eye(n_features)
        sums = np.zeros((n_features, len(self.classes_)))
        for features, target in zip(self._features(X), targets, strict=True):
            gram += features.T @ features
            sums += features.T @ target
        self.coef_ = np.linalg.solve(gram, sums)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        chunks = self._features(np.asarray(X))
        return np.vstack([features @ self.coef_ for features in chunks])

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(self.decision_function(X))
