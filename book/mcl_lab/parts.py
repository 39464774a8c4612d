"""What the studies and a reader's table both need for cases of several parts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.parts.identifiability import trusting_the_labels

assuming_independence = trusting_the_labels


def pooled(
    X: Array, cases: Array, statistics: Sequence[str] = ("max", "mean")
) -> Array:
    """A row for each case: these statistics of every column, and its number of parts."""
    by_case = pd.DataFrame(X).groupby(cases)
    return np.column_stack([*map(by_case.agg, statistics), by_case.size()])


def first_rows(cases: Array) -> Array:
    """The position of each case's first row."""
    return np.unique(cases, return_index=True)[1]
