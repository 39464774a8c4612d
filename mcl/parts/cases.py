"""Which rows form a case."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.labels import is_labeled
from mcl.ordinal.part_list import PartList, list_views


class Cases:
    """Numbers the cases from 0. Without `ids`, each row is a case."""

    def __init__(self, ids: ArrayLike | None, n_rows: int) -> None:
        self.of_row = np.arange(n_rows)  # each row's case
        self.first_row = self.of_row  # each case's first row
        self.names: list[Any] | None = None  # each case's id
        if ids is None:
            return
        given = ids if type(ids) is np.ndarray else np.asarray(ids, dtype=object)
        if given.shape != (n_rows,):
            raise ValueError(
                f"cases needs an id for each of {n_rows} rows; got shape {given.shape}."
            )
        numbers = given
        if given.dtype.kind not in "iu":  # other ids may be missing, or have no order
            missing = np.flatnonzero(~is_known(ids))
            if len(missing):
                raise ValueError(f"cases has no id for row {missing[0]}.")
            numbers = _numbered_as_they_come(given.tolist())
        _, self.first_row, self.of_row = np.unique(
            numbers, return_index=True, return_inverse=True
        )
        self.names = given[self.first_row].tolist()

    def __len__(self) -> int:
        return len(self.first_row)

    def title(self, case: int) -> str:
        """What a message calls the case."""
        return f"Row {case}" if self.names is None else f"Case {self.names[case]!r}"

    def one_each(self, values: Array, name: str = "y") -> Array:
        """Each case's value, on which its rows must agree."""
        of_cases = values[self.first_row]
        odd_rows = np.flatnonzero(values != of_cases[self.of_row])
        if len(odd_rows):
            case = self.of_row[odd_rows[0]]
            raise ValueError(
                f"{self.title(case)} has different values of {name} in rows "
                f"{self.first_row[case]} and {odd_rows[0]}. "
                "Repeat the case's value on each of its rows."
            )
        return of_cases

    def weights(self, sample_weight: ArrayLike | None) -> Array:
        """Each case's weight, from one for each row."""
        if sample_weight is None:
            return np.ones(len(self))
        weights = np.asarray(sample_weight, dtype=float)
        shape = self.of_row.shape
        if weights.shape != shape:
            raise ValueError(
                f"sample_weight must have shape {shape}; got {weights.shape}."
            )
        if not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
            raise ValueError(
                "sample_weight must be finite, not negative, and not all zero."
            )
        return self.one_each(weights, "sample_weight")


def _numbered_as_they_come(ids: list[Any]) -> Array:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(ids))}
    return np.array([numbers[name] for name in ids])


def first_rows(cases: Array) -> Array:
    """The position of each case's first row, in the order of the cases' ids."""
    return np.unique(cases, return_index=True)[1]


def list_parts(X: Array, present: Array, cases: Cases) -> PartList:
    """List each view that a row has as a part of that row's case."""
    parts = list_views(X, present)
    return parts._replace(cases=cases.of_row[parts.rows], n_cases=len(cases))


def is_known(values: Any) -> Array:
    """Mark, flattened, what is neither NaN, None, pandas' NA nor masked."""
    known = is_labeled(np.asarray(values, dtype=object).ravel(), np.nan)
    if np.ma.isMaskedArray(values):
        return known & ~np.ma.getmaskarray(values).ravel()
    return known
