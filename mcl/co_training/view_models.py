"""Fitting, querying and cross-validating the classifier of one view."""

from copy import copy
from typing import Any

import numpy as np

from mcl._base import Array
from mcl._fitting import fit_clone, fit_part
from mcl.co_training.logistic import NewtonLogisticRegression
from mcl.labels import deal_into_folds


def refit(base: Any, previous: Any, X: Array, codes: Array) -> Any:
    """Return a new fit of `base`, which starts from the `previous` one if it can."""
    # Only our own learner is warm-started. To a forest, that flag means "add trees".
    if isinstance(previous, NewtonLogisticRegression):
        model = copy(previous)
        model.warm_start = True
        return fit_part(model, X, codes)
    return fit_clone(base, X, codes)


def class_probabilities(model: Any, X: Array, n_classes: int) -> Array:
    """Return a column for every class, and NaN in the rows that lack the view."""
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            f"Co-training needs an estimator with predict_proba; {model!r} has none."
        )
    present = ~np.isnan(X).all(axis=1)
    probabilities = np.full((len(X), n_classes), np.nan)
    if present.any():
        probabilities[present] = 0.0  # for the classes that this view has never seen
        known_classes = np.ix_(present, model.classes_)
        probabilities[known_classes] = model.predict_proba(X[present])
    return probabilities


def held_out_predictions(base: Any, X: Array, codes: Array, n_folds: int) -> Array:
    """Predict each row from other rows, more quickly than `cross_val_predict` does."""
    predicted = codes.copy()
    if len(codes) < 2:  # there is no other row to learn from
        return predicted
    folds = deal_into_folds(codes, n_folds)
    for fold in np.unique(folds):
        test = folds == fold
        model = fit_clone(base, X[~test], codes[~test])
        predicted[test] = model.predict(X[test])
    return predicted
