"""An SVM for tuning that shares kernels and fits between methods, rounds and values of C.

The estimators are given row numbers in place of features, and `LookupSVC` looks the kernel up.
It calls libsvm as `SVC` does, without the input checks that cost more than these small fits.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.svm import _libsvm

from mcl._base import Array

# The tables take 48 bytes per pair of rows, 200 MB here. Beyond that, tuning uses plain SVCs.
MAX_ROWS = 2000


class KernelTables:
    """RBF kernels over blocks of one set of rows. Row i of block b is numbered b * n_rows + i."""

    def __init__(self, blocks: Sequence[Array]) -> None:
        self.distances = [cdist(block, block, "sqeuclidean") for block in blocks]
        self.n_rows = len(blocks[0])

    def use_gamma(self, gamma: float) -> None:
        self.kernels = [np.exp(-gamma * distances) for distances in self.distances]
        self.solved: dict[tuple[float, bytes, bytes], Any] = {}

    def between(self, first: Array, second: Array) -> Array:
        kernel = self.kernels[first[0] // self.n_rows]
        return kernel.take(first % self.n_rows, axis=0).take(
            second % self.n_rows, axis=1
        )


class LookupSVC(BaseEstimator):
    def __init__(self, tables: KernelTables, C: float) -> None:
        self.tables = tables
        self.C = C

    def __sklearn_clone__(self) -> "LookupSVC":
        return LookupSVC(self.tables, self.C)

    def fit(self, X: Array, y: Array) -> Self:
        numbers = X[:, 0].astype(int)
        key = (self.C, numbers.tobytes(), y.tobytes())
        if key not in self.tables.solved:
            classes, codes = np.unique(y, return_inverse=True)
            _libsvm.set_verbosity_wrap(0)
            kernel = self.tables.between(numbers, numbers)
            support, *model = _libsvm.fit(
                kernel, codes.astype(float), kernel="precomputed", C=self.C
            )
            known = np.full(self.tables.n_rows, -1)
            self.tables.solved[key] = classes, numbers[support], model[:4], known
        self.classes_, self._support, self._model, self._known = self.tables.solved[key]
        return self

    def predict(self, X: Array) -> Array:
        numbers = X[:, 0].astype(int)
        rows = numbers % self.tables.n_rows
        if (new := self._known[rows] < 0).any():
            kernel = self.tables.between(numbers[new], self._support)
            columns = np.arange(len(self._support), dtype=np.int32)
            self._known[rows[new]] = _libsvm.predict(
                kernel, columns, *self._model, kernel="precomputed"
            )
        return self.classes_[self._known[rows]]
