"""Choosing each method's best candidate by cross-validation on its training samples."""

import warnings
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags

import mcl
from mcl._base import Array
from mcl.datasets import Paired, make_folds
from mcl.datasets.protocols import Fold
from mcl_lab.own_methods import OwnMethod, fill_blanks
from mcl_lab.studies import kernel_shortcut
from mcl_lab.studies.metric import Metric

Key = tuple[str, int]  # a method's name, and a candidate's place in its list


class Oracle(list):
    """A list of candidates that are trained on each view's true grade.

    No real method sees those grades, so an oracle shows what knowing them is worth.
    """


def tune(
    train: Paired,
    models: Mapping[str, Any],
    metric: Metric,
    by_subject: bool,
    rng: np.random.RandomState,
) -> dict[str, Any]:
    """Pick each method's best candidate in three folds, and fit it to all of `train`.

    A candidate's `views`, `classes` and `random_state` are filled in where they are
    None. One that could not take an absent view gets a :class:`mcl.ViewScaler` in
    front, which fills such a view with its means.

    Parameters
    ----------
    train : Paired
    models : dict
        For each method's name, a list of candidate estimators, or a single estimator.
        The first candidate wins a tie.
    metric : Metric
        It scores the held-out predictions of all the folds together.
    by_subject : bool
        Keep each subject on one side of every fold.
    rng : RandomState
        Draws the folds and the candidates' seed.

    Returns
    -------
    dict
        A fitted estimator for each method's name.
    """
    folds = make_folds(train, by_subject=by_subject, random_state=rng)
    seed = rng.randint(2**31 - 1)
    candidates = {
        name: _candidates(name, method, train, seed) for name, method in models.items()
    }
    oracles = {name for name in models if isinstance(models[name], Oracle)}

    with warnings.catch_warnings():
        # With few rows, Nystroem uses them all as landmarks, which is what we want.
        warnings.filterwarnings("ignore", module="sklearn.kernel_approximation")
        losses = _losses(train, candidates, oracles, folds, metric)
        fitted = {}
        for name, options in candidates.items():
            best = options[np.argmin(losses[name])]
            seen = train.views_apart() if name in oracles else train
            fitted[name] = best.fit(seen.X, seen.y)
    return fitted


def _candidates(name: str, method: Any, samples: Paired, seed: int) -> list[Any]:
    """Copies of a method's estimators, ready to be fitted to `samples`."""
    classes = list(range(samples.n_grades))
    if isinstance(method, OwnMethod):
        return [method.build(samples.views, classes, seed)]

    models = list(method) if isinstance(method, list | tuple) else [method]
    if not models or not all(map(_is_estimator, models)):
        raise ValueError(
            f"The method {name!r} must be an estimator, such as SVC(), or a list."
        )
    blanks = {"views": samples.views, "classes": classes, "random_state": seed}
    ready = []
    for model in map(deepcopy, models):
        if not _takes_absent_views(model):
            model = make_pipeline(mcl.ViewScaler(impute=True), model)
        if hasattr(model, "intervals"):
            model.intervals = False  # spares a logit the fit that only `summary` needs
        ready.append(fill_blanks(model, **blanks))
    return ready


def _is_estimator(model: Any) -> bool:
    return hasattr(model, "get_params") and not isinstance(model, type)


def _takes_absent_views(model: Any) -> bool:
    steps = (
        [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    )
    if any(hasattr(step, "views") for step in steps):
        return True
    if any(isinstance(step, SimpleImputer | KNNImputer) for step in steps):
        return True
    return get_tags(steps[-1]).input_tags.allow_nan


def _losses(
    samples: Paired,
    candidates: Mapping[str, list[Any]],
    oracles: set[str],
    folds: list[Fold],
    metric: Metric,
) -> dict[str, list[float]]:
    """The loss of each method's candidates, or zeros if there is nothing to choose."""
    losses = {name: [0.0] * len(options) for name, options in candidates.items()}
    if not folds:
        return losses

    contenders = {
        (name, place): model
        for name, options in candidates.items()
        for place, model in enumerate(options)
        if len(options) > 1
    }
    by_fold = [_predict_fold(samples, contenders, oracles, fold) for fold in folds]
    truth = np.concatenate([samples.y[test] for _, test in folds])
    for name, place in contenders:
        predicted = np.concatenate([answers[name, place] for answers in by_fold])
        losses[name][place] = metric.loss(truth, predicted)
    return losses


def _predict_fold(
    samples: Paired, models: Mapping[Key, Any], oracles: set[str], fold: Fold
) -> dict[Key, Array]:
    """Each model's predictions for the fold's held-out samples."""
    train, test = fold
    predictions = {}
    for key, model, data in kernel_shortcut.sped_up(models, samples, train):
        name, _ = key
        seen = data.take(train).views_apart() if name in oracles else data.take(train)
        predictions[key] = model.fit(seen.X, seen.y).predict(data.X[test])
    return predictions
