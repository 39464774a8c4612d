"""Keeping what only one subject has out of a model that may be shared."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl_lab.tables.cells import WITHHELD
from mcl_lab.tables.table import Table

ROUND_STEPS = np.array([1, 2, 5])  # times a power of ten
STEPS_TO_LIMIT = 4  # at least, so that rounding leaves an end well short of its limit


def without_rare_categories(table: Table) -> Table:
    """The table without each category or tick that only one subject has.

    Its rows then read as those with an unknown category do in a later table.
    """
    encoding = table.encoding.model_copy(deep=True)
    X, subjects = table.X.copy(), table.groups
    unseen = []
    for _, column, place in encoding.places:
        had_rare = np.zeros(len(X), dtype=bool)
        for position in range(len(column.values)):
            has_it = X[:, place.start + position] == 1
            if len(set(subjects[has_it])) < 2:
                column.values[position] = WITHHELD
                X[has_it, place.start + position] = 0
                had_rare |= has_it
        if had_rare.any():
            [cells] = table.grid.find([column.name], ranges=False)
            unseen.append(cells[had_rare])
    grid = replace(table.grid, unseen=unseen)
    return replace(table, X=X, encoding=encoding, grid=grid)


def without_lone_columns(X: Array, subjects: Array) -> Array:
    """X with 0 for the numbers of a column that only one subject fills.

    A model keeps each column's mean, which would be that subject's value.
    """
    X = X.copy()
    for column in X.T:
        is_filled = ~np.isnan(column)
        if len(set(subjects[is_filled])) < 2:
            column[is_filled] = 0
    return X


def lone_values(values: Array, subjects: Array) -> set[float]:
    """The numbers that only one subject has."""
    n_subjects = pd.Series(subjects).groupby(values).nunique()
    return set(n_subjects.index[n_subjects == 1])


def _next_multiple(value: float, step: float) -> float:
    """The next multiple of `step` beyond `value`: above it, or below if `step` < 0."""
    n_steps = np.floor(round(value / step, 9)) + 1
    return float(f"{n_steps * step:z.12g}")


def rounded_outwards(end: float, limit: float) -> tuple[float, float]:
    """Round numbers for the end of a range, and for a limit that lies beyond it."""
    most = abs(limit - end) / STEPS_TO_LIMIT
    if most == 0:
        return end, limit
    steps = ROUND_STEPS * 10.0 ** np.floor(np.log10(most))
    step = np.copysign(steps[steps <= most].max(initial=steps[0]), limit - end)
    return _next_multiple(end, step), _next_multiple(limit, step / 10)
