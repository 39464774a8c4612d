"""Tuning as anyone would write it, for comparison with the kernel shortcut."""

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV

from mcl.experiments.graded_methods import svm_pipeline


def plain_search(samples, method, folds, grid, seed):
    svm = "maxcoupledclassifier__estimator__" + ("estimator__" if method == "tri_training" else "")
    candidates = [{f"{svm}gamma": [gamma], f"{svm}C": list(grid.C)} for gamma in grid.gamma]
    total_error = make_scorer(
        lambda y, predicted: np.abs(y - predicted).sum(), greater_is_better=False
    )
    pipeline = svm_pipeline(method, 1, 1, samples.views, samples.n_grades, seed)
    return GridSearchCV(pipeline, candidates, scoring=total_error, cv=folds).fit(
        samples.X, samples.y
    )
