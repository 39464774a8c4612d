"""Inner cross-validation of the graded methods, with subjects kept apart."""

import time
import warnings
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mcl
from mcl._base import Array, Moments
from mcl.datasets import Paired
from mcl.max_coupling.base import ABSENT
from mcl_lab.own_methods import OwnMethod, fill_blanks
from mcl_lab.studies import kernel_shortcut

N_FOLDS = 3
ALL_COLUMNS = [slice(None)]
# These only hand rows to their `estimator`.
ROUTERS = (mcl.MaxCoupledClassifier, mcl.TriTrainingClassifier)
Fold = tuple[Array, Array]
Grid = Sequence[float]


class Tuned(NamedTuple):
    model: Any
    seconds: float  # CPU time of the final fit, which takes no shortcut


class ViewScaler(TransformerMixin, BaseEstimator):
    """Give every view a total variance of 1, so that one gamma suits views of any width.

    A gap in a view counts as the mean. An absent view stays absent, unless `impute` is set.
    """

    def __init__(self, views: Sequence[slice], impute: bool = False) -> None:
        self.views = views
        self.impute = impute

    def fit(self, X: Array, y: Any = None) -> Self:
        self.moments_ = Moments(X)
        return self

    def transform(self, X: Array) -> Array:
        scaled = self.moments_.standardize(X)
        for view in self.views:
            scaled[:, view] /= np.sqrt(view.stop - view.start)
            if not self.impute:
                scaled[np.isnan(X[:, view]).all(axis=1), view] = np.nan
        return scaled


def inner_folds(
    samples: Paired, by_subject: bool, rng: np.random.RandomState
) -> list[Fold]:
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


def training_rows(
    name: str, X: Array, views: Sequence[slice], grades: Array
) -> tuple[Array, Array]:
    """Every sample with its label. An oracle gets each view as a sample, with its true grade."""
    if not name.endswith("oracle"):
        return X, grades.max(axis=1)
    rows, kept = np.nonzero(grades != ABSENT)
    alone = np.full((len(rows), X.shape[1]), np.nan)
    for v, view in enumerate(views):
        alone[kept == v, view] = X[rows[kept == v], view]
    return alone, grades[rows, kept]


def _fold_error(
    name: str, model: Any, X: Array, views: Sequence[slice], samples: Paired, fold: Fold
) -> int:
    train, test = fold
    model.fit(*training_rows(name, X[train], views, samples.view_grades[train]))
    return np.abs(model.predict(X[test]) - samples.y[test]).sum()


def _joins_views(model: Any) -> bool:
    return getattr(model, "views", ALL_COLUMNS) == ALL_COLUMNS


def _has_plain_svm(model: Any) -> bool:
    if isinstance(model, ROUTERS):
        return _has_plain_svm(model.estimator)
    return type(model) is SVC and model.get_params() == SVC().get_params()


def _with_learner(model: Any, learner: Any) -> Any:
    """A copy of `model` with another base learner. It is far quicker than `clone`."""
    if not isinstance(model, ROUTERS):
        return learner
    outer = copy(model)
    outer.estimator = _with_learner(model.estimator, learner)
    return outer


def shortcut_errors(
    samples: Paired, svms: Mapping[str, Any], fold: Fold, Cs: Grid, gammas: Grid
) -> Array:
    """One fold's errors, with a row for each of `svms` and a column for each gamma and C.

    Each view becomes one column, which holds the row's number in that view's kernel table, or
    NaN where the view is absent. The estimators only route rows to their base learner, so they
    work on these numbers as on features, and `LookupSVC` turns numbers into kernel values.
    """
    scaled = (
        ViewScaler(samples.views, impute=True)
        .fit(samples.X[fold[0]])
        .transform(samples.X)
    )
    blocks = [
        *(scaled[:, view] for view in samples.views),
        scaled,
    ]  # last, the views joined
    tables = kernel_shortcut.KernelTables(blocks)
    numbers = np.arange(len(blocks) * len(scaled)).reshape(len(blocks), -1).T
    joined = numbers[:, -1:]
    per_view = np.where(samples.view_grades != ABSENT, numbers[:, :-1], np.nan)
    views = [slice(v, v + 1) for v in range(len(samples.views))]
    errors = []
    for gamma in gammas:
        tables.use_gamma(gamma)
        for C, (name, template) in product(Cs, svms.items()):
            model, X = (
                _with_learner(template, kernel_shortcut.LookupSVC(tables, C)),
                joined,
            )
            if not _joins_views(model):
                model.views, X = views, per_view
            errors.append(_fold_error(name, model, X, views, samples, fold))
    return np.reshape(errors, (-1, len(svms))).T


def _to_predict(model: Any) -> Any:
    """A copy without the second fit that only a logit's `summary` needs."""
    unused = [
        name for name in model.get_params() if name.rpartition("__")[2] == "intervals"
    ]
    return clone(model).set_params(**dict.fromkeys(unused, False))


def candidates(
    model: Any, samples: Paired, seed: int, Cs: Grid, gammas: Grid
) -> list[Any]:
    """The estimators that tuning chooses from. SVMs come from the smoothest up."""
    layout: dict[str, Any] = {
        "views": samples.views,
        "classes": list(range(samples.n_grades)),
    }
    if isinstance(model, OwnMethod):
        return [model.build(**layout, seed=seed)]
    if isinstance(model, list):
        return [
            fill_blanks(_to_predict(each), **layout, random_state=seed)
            for each in model
        ]
    models = [fill_blanks(clone(model), **layout, random_state=seed)]
    if _has_plain_svm(model):
        svms = [
            SVC(C=C, gamma=gamma, random_state=0) for gamma, C in product(gammas, Cs)
        ]
        models = [_with_learner(models[0], svm) for svm in svms]
    return [
        make_pipeline(ViewScaler(samples.views, _joins_views(m)), m) for m in models
    ]


def tune(
    samples: Paired,
    models: Mapping[str, Any],
    by_subject: bool,
    rng: np.random.RandomState,
    Cs: Grid = (1.0, 10.0, 100.0),
    gammas: Grid = (0.04, 0.2, 1.0),
) -> dict[str, Tuned]:
    """Fit each model at its setting with the least total error in folds, the first on a tie.

    A model's `views`, `classes` and `random_state` are filled in where they are None. From a list
    of models, one is chosen as it is. Any other sees scaled views, and a plain `SVC()` inside it
    has its C and gamma tuned.
    """
    folds, seed = inner_folds(samples, by_subject, rng), rng.randint(2**31 - 1)
    choices = {
        name: candidates(model, samples, seed, Cs, gammas)
        for name, model in models.items()
    }
    errors, tuned = {}, {}
    svms = {
        name: choices[name][0][-1] for name in models if _has_plain_svm(models[name])
    }
    if svms and folds and len(samples.X) <= kernel_shortcut.MAX_ROWS:
        totals = sum(shortcut_errors(samples, svms, fold, Cs, gammas) for fold in folds)
        errors = dict(zip(svms, np.asarray(totals), strict=True))

    with warnings.catch_warnings():
        # Nystroem then uses every row as a landmark, which is what we want.
        warnings.filterwarnings("ignore", module="sklearn.kernel_approximation")
        for name, options in choices.items():
            if name not in errors:
                data, needed = (
                    (samples.X, samples.views, samples),
                    folds * (len(options) > 1),
                )
                errors[name] = [
                    sum(_fold_error(name, m, *data, f) for f in needed) for m in options
                ]
            best, start = options[np.argmin(errors[name])], time.process_time()
            best.fit(
                *training_rows(name, samples.X, samples.views, samples.view_grades)
            )
            tuned[name] = Tuned(best, time.process_time() - start)
    return tuned
