"""Inner cross-validation of the graded methods, with subjects kept apart."""

import time
import warnings
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mcl._base import Array, TickColumnsWarning
from mcl.coupled.base import ABSENT
from mcl.datasets import Paired
from mcl_lab.studies.shared import kernel_shortcut
from mcl_lab.studies.shared.estimators import ViewScaler, candidates
from mcl_lab.studies.shared.method import Method, Problem, SvmGrid

N_FOLDS = 3
Fold = tuple[Array, Array]


class Tuned(NamedTuple):
    model: Any
    seconds: float  # CPU time of the final fit, which takes no shortcut


def inner_folds(samples: Paired, by_subject: bool, rng: np.random.RandomState) -> list[Fold]:
    """Deal subjects, or else samples, into folds.

    A sample whose subjects fall on both sides of a fold sits that fold out. A fold is dropped if
    it leaves nothing to test, or a view with nothing to learn from.
    """
    present = samples.view_grades != ABSENT
    units = samples.subjects if by_subject else np.indices(present.shape)[0]
    names, numbers = np.unique(units[present], return_inverse=True)
    fold_of = np.full(present.shape, -1)
    fold_of[present] = rng.permutation(len(names))[numbers] % N_FOLDS
    folds = [
        ((fold_of != fold).all(axis=1), ((fold_of == fold) | ~present).all(axis=1))
        for fold in range(N_FOLDS)
    ]
    return [
        (np.flatnonzero(train), np.flatnonzero(test))
        for train, test in folds
        if test.any() and present[train].any(axis=0).all()
    ]


def _fold_error(
    model: Any, method: Method, X: Array, views: Sequence[slice], samples: Paired, fold: Fold
) -> int:
    train, test = fold
    model.fit(*method.training_rows(X[train], views, samples.view_grades[train]))
    return np.abs(model.predict(X[test]) - samples.y[test]).sum()


def _shortcut_errors(
    samples: Paired, methods: Sequence[Method], fold: Fold, problem: Problem
) -> Array:
    """One fold's errors for SVM methods, with a row per method and a column per grid point.

    Each view becomes one column, which holds the row's number in that view's kernel table, or
    NaN where the view is absent. The estimators only route rows to their base learner, so they
    work on these numbers as on features, and `LookupSVC` turns numbers into kernel values.
    """
    scaled = ViewScaler(samples.views, impute=True).fit(samples.X[fold[0]]).transform(samples.X)
    tables = kernel_shortcut.KernelTables([*(scaled[:, view] for view in samples.views), scaled])
    numbers = np.arange((len(samples.views) + 1) * len(scaled)).reshape(-1, len(scaled)).T
    per_view = np.where(samples.view_grades != ABSENT, numbers[:, :-1], np.nan)
    numbered = problem._replace(views=[slice(v, v + 1) for v in range(len(samples.views))])
    errors = []
    for gamma in problem.grid.gamma:
        tables.use_gamma(gamma)
        for C, method in product(problem.grid.C, methods):
            assert method.around_svm
            model = method.around_svm(kernel_shortcut.LookupSVC(tables, C), numbered)
            X = numbers[:, -1:] if method.joins_views else per_view
            errors.append(_fold_error(model, method, X, numbered.views, samples, fold))
    return np.reshape(errors, (-1, len(methods))).T


def tune(
    samples: Paired, methods: Sequence[Method], folds: Sequence[Fold], grid: SvmGrid, seed: int
) -> dict[str, Tuned]:
    """Fit each method at its setting with the least total error, the first one on a tie."""
    problem = Problem(samples.views, samples.n_grades, len(samples.X), seed, grid)
    errors = {}
    svms = [method for method in methods if method.around_svm]
    if svms and folds and len(samples.X) <= kernel_shortcut.MAX_ROWS:
        totals = np.sum([_shortcut_errors(samples, svms, fold, problem) for fold in folds], axis=0)
        errors = {method.name: total for method, total in zip(svms, totals, strict=True)}

    tuned = {}
    with warnings.catch_warnings():
        # Nystroem then uses every row as a landmark, which is what we want.
        warnings.filterwarnings("ignore", module="sklearn.kernel_approximation")
        # A small fold can make any column look like ticks. The table reader finds the real ones.
        warnings.filterwarnings("ignore", category=TickColumnsWarning)
        for method in methods:
            models = candidates(method, problem)
            if method.name not in errors:
                data = method, samples.X, samples.views, samples
                needed = folds if len(models) > 1 else []
                errors[method.name] = [
                    sum(_fold_error(m, *data, f) for f in needed) for m in models
                ]
            best, start = models[np.argmin(errors[method.name])], time.process_time()
            best.fit(*method.training_rows(samples.X, samples.views, samples.view_grades))
            tuned[method.name] = Tuned(best, time.process_time() - start)
    return tuned
