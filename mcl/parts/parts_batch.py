"""Paper A's batch method (section 3.3), for cases of any number of parts."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mcl._base import Array


def batch_over_parts(
    start: Any, X: Array, y: Array, cases: Array, max_iter: int = 20
) -> Any:
    """From a fitted `start`, give each label to the parts that are graded highest, and refit.

    Grades and cases are numbered from 0. It stops as `MaxCoupledClassifier` does.
    """
    model, earlier_rounds = start, set()
    for _ in range(max_iter):
        grades, highest = model.predict(X), np.zeros(cases.max() + 1, dtype=int)
        np.maximum.at(highest, cases, grades)
        given = grades == highest[cases]
        model = clone(start).fit(X[given], y[given])
        if given.tobytes() in earlier_rounds:
            break
        earlier_rounds.add(given.tobytes())
    return model
