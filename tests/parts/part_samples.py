"""Seeded cases of several parts, drawn from the likelihood model."""

import numpy as np


def graded_parts(n_cases=100, sizes=(1, 2, 3, 4), effect_scale=0.0, seed=0, width=2):
    """X, y, cases and each part's true grade, with one row per part."""
    rng = np.random.default_rng(seed)
    cases = np.repeat(np.arange(n_cases), np.resize(sizes, n_cases))
    X = rng.normal(size=(len(cases), width))
    weights = np.linspace(2, -1, width) * np.sqrt(2 / width)
    scores = X @ weights + effect_scale * rng.normal(size=n_cases)[cases]
    grades = np.digitize(scores + rng.logistic(size=len(X)), [0.5, 2.5])
    labels = np.zeros(n_cases, dtype=int)
    np.maximum.at(labels, cases, grades)
    return X, labels[cases], cases, grades
