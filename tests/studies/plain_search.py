"""Tuning as anyone would write it, for comparison with the kernel shortcut."""

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV

from mcl_lab.studies.shared.estimators import candidates
from mcl_lab.studies.shared.method import Problem
from mcl_lab.studies.shared.methods import find


def plain_search(samples, method, folds, grid, seed):
    svm = "maxcoupledclassifier__estimator__" + ("estimator__" if method == "tri_training" else "")
    settings = [{f"{svm}gamma": [gamma], f"{svm}C": list(grid.C)} for gamma in grid.gamma]
    total_error = make_scorer(
        lambda y, predicted: np.abs(y - predicted).sum(), greater_is_better=False
    )
    pipeline = candidates(find(method), Problem(samples.views, samples.n_grades, 0, seed))[0]
    return GridSearchCV(pipeline, settings, scoring=total_error, cv=folds).fit(samples.X, samples.y)
