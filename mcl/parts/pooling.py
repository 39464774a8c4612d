"""Make one row of a case's parts, so that any classifier can grade the case."""

from collections.abc import Sequence

import numpy as np

from mcl._base import Array
from mcl.ordinal.numerics import sum_by


def pooled(
    X: Array, cases: Array, statistics: Sequence[str] = ("max", "mean")
) -> Array:
    """A row for each case: these statistics of every column, then its number of parts.

    The rows are in the order of the cases' ids. Missing values are passed over.
    """
    ids, case_of_row, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    highest = np.full((len(ids), X.shape[1]), np.nan)
    np.fmax.at(highest, case_of_row, X)
    is_known = ~np.isnan(X)
    totals = sum_by(case_of_row, len(ids), np.where(is_known, X, 0).T).T
    n_known = sum_by(case_of_row, len(ids), is_known.T).T
    means = totals / np.where(n_known > 0, n_known, np.nan)
    columns = {"max": highest, "mean": means}
    return np.column_stack([*(columns[name] for name in statistics), sizes])
