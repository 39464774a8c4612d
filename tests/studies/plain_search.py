"""Tuning as anyone would write it, for comparison with the kernel shortcut."""

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV

from mcl_lab.studies.tuning import candidates


def plain_search(samples, model, folds, seed, Cs, gammas):
    pipeline = candidates(model, samples, seed, Cs, gammas)[0]
    [svm] = [
        name.removesuffix("gamma")
        for name in pipeline.get_params()
        if name.endswith("gamma")
    ]
    settings = [{f"{svm}gamma": [gamma], f"{svm}C": list(Cs)} for gamma in gammas]
    total_error = make_scorer(
        lambda y, predicted: np.abs(y - predicted).sum(), greater_is_better=False
    )
    return GridSearchCV(pipeline, settings, scoring=total_error, cv=folds).fit(
        samples.X, samples.y
    )
