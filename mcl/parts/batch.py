"""Paper A's batch method (section 3.3), for cases of any number of parts."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mcl._base import Array


def batch_over_parts(
    start: Any, X: Array, y: Array, cases: Array, max_iter: int = 20
) -> Any:
    """Give each label to the parts that the model grades highest, refit, and repeat.

    `start` is a fitted model, and grades and cases are numbered from 0. Like
    `MaxCoupledClassifier`, it stops once a round repeats an earlier one.
    """
    model = start
    earlier_rounds = set()
    for _ in range(max_iter):
        grades = model.predict(X)
        highest = np.zeros(cases.max() + 1, dtype=int)
        np.maximum.at(highest, cases, grades)
        gets_label = grades == highest[cases]
        model = clone(start).fit(X[gets_label], y[gets_label])
        if gets_label.tobytes() in earlier_rounds:
            break
        earlier_rounds.add(gets_label.tobytes())
    return model
