"""How often plain and widened intervals hold the difference on new subjects."""

import numpy as np

from mcl_lab.intervals import estimate

SUBJECTS, FEATURES, SPLITS, WORLDS = 200, 10, 10, 2000
WEIGHTS = np.linspace(0, 0.5, FEATURES)


def draw(rng, n):
    X = rng.normal(size=(n, FEATURES))
    return X, X @ WEIGHTS + rng.normal(size=n)


def gap(X, y):
    """The test error of a regression on half the features, less that of one on all."""
    half = SUBJECTS // 2

    def error(columns):
        weights = np.linalg.lstsq(X[:half, columns], y[:half])[0]
        return np.abs(X[half:, columns] @ weights - y[half:]).mean()

    return error(slice(FEATURES // 2, None)) - error(slice(None))


def measure():
    rng = np.random.default_rng(0)
    truth = np.mean([gap(*draw(rng, 2000)) for _ in range(WORLDS)])
    worlds = []
    for _ in range(WORLDS):
        X, y = draw(rng, SUBJECTS)
        orders = (rng.permutation(SUBJECTS) for _ in range(SPLITS))
        worlds.append([gap(X[order], y[order]) for order in orders])
    for name, overlap in {"plain": 0, "widened": 1}.items():
        found = [estimate(gaps, overlap=overlap) for gaps in worlds]
        held = np.mean([abs(each.mean - truth) <= each.margin for each in found])
        yield {"95% interval": name, "holds the truth": f"{held:.0%}"}
