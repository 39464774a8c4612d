"""Fitting, querying and cross-validating the classifier of one view."""

from copy import copy
from typing import Any

import numpy as np

from mcl._base import Array, fit_clone, fit_part
from mcl.co_training.logistic import NewtonLogisticRegression
from mcl.labels import deal_into_folds


def refit(base: Any, previous: Any, X: Array, codes: Array) -> Any:
    # Only our own learner is warm-started: to a forest, the flag means "add trees".
    if isinstance(previous, NewtonLogisticRegression):
        model = copy(previous)
        model.warm_start = True
        return fit_part(model, X, codes)
    return fit_clone(base, X, codes)


def class_probabilities(model: Any, X: Array, n_classes: int) -> Array:
    """Probabilities with a column for every class, and NaN in rows that lack the view."""
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            f"Co-training needs an estimator with predict_proba; {model!r} has none."
        )
    present = ~np.isnan(X).all(axis=1)
    probabilities = np.full((len(X), n_classes), np.nan)
    if present.any():
        probabilities[present] = 0.0
        probabilities[np.ix_(present, model.classes_)] = model.predict_proba(X[present])
    return probabilities


def held_out_predictions(base: Any, X: Array, codes: Array, n_folds: int) -> Array:
    """Predict each row from the others, without the overhead of `cross_val_predict`."""
    folds = deal_into_folds(codes, n_folds)
    predicted = codes.copy()
    for fold in range(min(n_folds, len(codes)) if len(codes) > 1 else 0):
        test = folds == fold
        predicted[test] = fit_clone(base, X[~test], codes[~test]).predict(X[test])
    return predicted
