"""Tuning as anyone would write it, for comparison with `tune` and its shortcut."""

import numpy as np
from sklearn.base import clone
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from mcl.datasets import make_folds
from mcl_lab.own_methods import fill_blanks


def total_error(y, predicted):
    return np.abs(y - predicted).sum()


def plain_search(samples, candidates, by_subject, rng):
    folds = make_folds(samples, by_subject=by_subject, random_state=rng)
    blanks = {
        "views": samples.views,
        "classes": list(range(samples.n_grades)),
        "random_state": rng.randint(2**31 - 1),
    }
    models = [fill_blanks(clone(model), **blanks) for model in candidates]
    search = GridSearchCV(
        Pipeline([("model", models[0])]),
        {"model": models},
        scoring=make_scorer(total_error, greater_is_better=False),
        cv=folds,
    )
    return search.fit(samples.X, samples.y)
