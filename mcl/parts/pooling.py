"""Make one row of a case's parts, so that any classifier can grade the case."""

from collections.abc import Sequence

import numpy as np

from mcl._base import Array


def pooled(
    X: Array, cases: Array, statistics: Sequence[str] = ("max", "mean")
) -> Array:
    """A row for each case: these statistics of every column, then its number of parts.

    The rows are in the order of the cases' ids. Missing values are passed over.
    """
    order = np.argsort(cases, kind="stable")
    X = np.asarray(X, dtype=float)[order]
    _, starts, sizes = np.unique(cases[order], return_index=True, return_counts=True)
    highest = np.fmax.reduceat(X, starts)

    # Measured from the highest value, equal values have exactly that value as mean.
    shortfalls = highest.repeat(sizes, axis=0) - X
    is_known = ~np.isnan(X)
    n_known = np.add.reduceat(is_known, starts, dtype=int)
    total_shortfalls = np.add.reduceat(np.where(is_known, shortfalls, 0), starts)
    means = highest - total_shortfalls / n_known.clip(1)

    columns = {"max": highest, "mean": means}
    return np.column_stack([*(columns[name] for name in statistics), sizes])
