"""A learner of curved boundaries that, unlike an SVM, keeps no training row."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, Classifier, Moments
from mcl._ties import first_highest

WAVES, RIDGE, CHUNK = 200, 0.5, 5000


class Curves(Classifier):
    """Ridge regression on random waves, which approximate the kernel of scikit-learn's SVC."""

    def _features(self, X: Array) -> Iterator[Array]:
        scaled = self._moments.standardize(X) / np.sqrt(X.shape[1])
        # A kept model draws these again. numpy promises never to change this generator.
        frequencies = np.random.RandomState(0).normal(
            0, np.sqrt(2), (X.shape[1], WAVES)
        )
        for rows in np.split(scaled, range(CHUNK, len(X), CHUNK)):
            waves = np.hstack([wave(rows @ frequencies) for wave in (np.cos, np.sin)])
            yield np.column_stack([waves / np.sqrt(WAVES), rows, np.ones(len(rows))])

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_, self._moments = np.unique(y), Moments(X)
        targets = np.split(y[:, None] == self.classes_, range(CHUNK, len(X), CHUNK))
        gram, sums = RIDGE * np.eye(2 * WAVES + X.shape[1] + 1), 0.0
        for features, target in zip(self._features(X), targets, strict=True):
            gram, sums = gram + features.T @ features, sums + features.T @ target
        self.coef_ = np.linalg.solve(gram, sums)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        return np.vstack(
            [features @ self.coef_ for features in self._features(np.asarray(X))]
        )

    def _predict_codes(self, X: ArrayLike) -> Array:
        return first_highest(self.decision_function(X))
