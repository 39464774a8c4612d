"""An SVM for tuning that shares kernels and fits between methods and rounds.

It changes no result. Each view becomes one column, which holds the row's number in that
view's kernel table. The estimators only hand rows to their base learner, so they work
on these numbers as on features, and `LookupSVC` turns the numbers into kernel values.
It calls libsvm as `SVC` does, but without the checks, which cost more than these fits.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, _libsvm

import mcl
from mcl._base import Array
from mcl.datasets import Paired

MAX_ROWS = 2000  # the tables take 48 bytes for each two rows, so 200 MB at most
ALL_COLUMNS = [slice(None)]
ROUTERS = (mcl.MaxCoupledClassifier, mcl.TriTrainingClassifier)  # only hand rows on
FREE_SETTINGS = ("C", "gamma", "random_state")  # any other must be at its default
Key = TypeVar("Key")


class KernelTables:
    """RBF kernels for blocks of columns. Row i of block b has number b * n_rows + i."""

    def __init__(self, blocks: Sequence[Array]) -> None:
        self.distances = [cdist(block, block, "sqeuclidean") for block in blocks]
        self.n_rows = len(blocks[0])

    def use_gamma(self, gamma: float) -> None:
        self.kernels = [np.exp(-gamma * distances) for distances in self.distances]
        self.solved: dict[tuple[float, bytes, bytes], Any] = {}

    def between(self, first: Array, second: Array) -> Array:
        """The kernel between two lists of row numbers, which are of one block."""
        kernel = self.kernels[first[0] // self.n_rows]
        rows = kernel.take(first % self.n_rows, axis=0)
        return rows.take(second % self.n_rows, axis=1)


class LookupSVC(BaseEstimator):
    def __init__(self, tables: KernelTables, C: float) -> None:
        self.tables = tables
        self.C = C

    def __sklearn_clone__(self) -> "LookupSVC":
        return LookupSVC(self.tables, self.C)

    def fit(self, X: Array, y: Array) -> Self:
        numbers = X[:, 0].astype(int)
        problem = (self.C, numbers.tobytes(), y.tobytes())
        if problem not in self.tables.solved:
            self.tables.solved[problem] = self._solve(numbers, y)
        solution = self.tables.solved[problem]
        self.classes_, self._support, self._model, self._answers = solution
        return self

    def _solve(self, numbers: Array, y: Array) -> tuple[Array, Array, list, Array]:
        classes, codes = np.unique(y, return_inverse=True)
        kernel = self.tables.between(numbers, numbers)
        _libsvm.set_verbosity_wrap(0)
        support, *model = _libsvm.fit(
            kernel, codes.astype(float), kernel="precomputed", C=self.C
        )
        answers = np.full(self.tables.n_rows, -1)  # `predict` fills them in as it goes
        return classes, numbers[support], model[:4], answers

    def predict(self, X: Array) -> Array:
        numbers = X[:, 0].astype(int)
        rows = numbers % self.tables.n_rows
        is_new = self._answers[rows] < 0
        if is_new.any():
            kernel = self.tables.between(numbers[is_new], self._support)
            columns = np.arange(len(self._support), dtype=np.int32)
            self._answers[rows[is_new]] = _libsvm.predict(
                kernel, columns, *self._model, kernel="precomputed"
            )
        return self.classes_[self._answers[rows]]


def sped_up(
    models: Mapping[Key, Any], samples: Paired, train: Array
) -> Iterator[tuple[Key, Any, Paired]]:
    """Give each key with a model and its samples, which predict as the original would.

    A model must be fitted to the rows `train`, and used before the next is asked for.
    """
    svms: dict[bool, dict[float, dict[Key, SVC]]] = {}  # by `is_joined`, then by gamma
    for key, model in models.items():
        svm = _plain_svm(model, samples.views)
        if svm is None or len(samples.X) > MAX_ROWS:
            yield key, clone(model), samples
        else:
            is_joined = model[0].impute  # its scaler fills absent views to join them
            by_gamma = svms.setdefault(is_joined, {})
            by_gamma.setdefault(svm.gamma, {})[key] = svm

    for is_joined, by_gamma in svms.items():
        tables, data = _as_row_numbers(samples, train, is_joined)
        for gamma, with_gamma in by_gamma.items():
            tables.use_gamma(gamma)
            for key, svm in with_gamma.items():
                router = models[key][1]
                stand_in = _with_learner(router, LookupSVC(tables, svm.C))
                stand_in.views = data.views
                yield key, stand_in, data


def _plain_svm(model: Any, views: list[slice]) -> SVC | None:
    """The SVM, if `model` just scales `views` and hands them to an RBF SVM."""
    if type(model) is not Pipeline or len(model) != 2:
        return None
    scaler, router = model[0], model[1]
    if (
        type(scaler) is not mcl.ViewScaler
        or type(router) is not mcl.MaxCoupledClassifier
    ):
        return None
    expected_views = ALL_COLUMNS if scaler.impute else views
    # By their text, since a reader's views may be arrays, which == cannot compare.
    if repr(scaler.views) != repr(views) or repr(router.views) != repr(expected_views):
        return None

    learner: Any = router
    while type(learner) in ROUTERS:
        learner = learner.estimator
    if type(learner) is not SVC or not isinstance(learner.gamma, Real):
        return None
    free = {name: getattr(learner, name) for name in FREE_SETTINGS}
    return learner if vars(learner) == vars(SVC(**free)) else None


def _as_row_numbers(
    samples: Paired, train: Array, is_joined: bool
) -> tuple[KernelTables, Paired]:
    """The kernel tables, and the samples with one column for each view."""
    scaler = mcl.ViewScaler(samples.views, impute=is_joined).fit(samples.X[train])
    scaled = scaler.transform(samples.X)
    views = ALL_COLUMNS if is_joined else samples.views
    blocks = [scaled[:, view] for view in views]

    n_blocks, n_rows = len(blocks), len(scaled)
    numbers = np.arange(n_blocks * n_rows).reshape(n_blocks, n_rows)
    is_absent = [np.isnan(block).all(axis=1) for block in blocks]
    columns = np.where(is_absent, np.nan, numbers).T
    one_column_each = [slice(block, block + 1) for block in range(n_blocks)]
    numbered = replace(samples, X=columns, views=one_column_each)
    numbered.y = samples.y
    return KernelTables(blocks), numbered


def _with_learner(model: Any, learner: Any) -> Any:
    """A copy of `model` with another base learner. It is far quicker than `clone`."""
    if not isinstance(model, ROUTERS):
        return learner
    outer = copy(model)
    outer.estimator = _with_learner(model.estimator, learner)
    return outer
