"""A reader's table as views, labels, subjects and cases."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.views import present_views
from mcl_lab.tables.encoding import Encoding
from mcl_lab.tables.grid import Grid


class Rows(NamedTuple):
    """Some of a table's rows, with what a method may learn from."""

    X: Array
    cases: Array
    codes: Array
    part_codes: Array

    def take(self, rows: Array) -> "Rows":
        return Rows(*(values[rows] for values in self))


@dataclass(frozen=True)
class Table:
    """What `read_table` read.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    views : list of slice
    y, codes : ndarray of shape (n_rows,)
        Each row's class or None, and its position in `classes`, or -1 as
        scikit-learn's wrappers take it.
    classes : list of str
        Lowest first if `ordered`, which they are when `grades` was given.
    subjects, rows : ndarray of shape (n_rows,)
        Each row's subject, if that was given, and its number in a spreadsheet.
    columns : DataFrame
        How each column was read.
    notes : list of str
        Everything that was merged, skipped or taken as missing.
    encoding
        Its `apply(path)` returns the `X` of a later file, whose columns are matched by
        name.
    """

    X: Array  # shared columns follow those of the last view
    views: list[slice]
    codes: Array  # each row has that of its case
    classes: list[str]
    ordered: bool
    subjects: Array | None
    rows: Array
    notes: list[str]
    encoding: Encoding
    cases: Array  # numbered from 0; without a case column, each row is its own
    part_codes: Array  # (n_rows, n_views), or with a case column (n_rows, 1)
    grid: Grid
    label: str  # this and the rest are names of columns
    subject: list[str]
    case: list[str]
    ids: list[str]  # for predictions.csv
    unused: list[str]
    insisted: set[str]
    is_checked: bool  # unless the reader insisted on every column

    def take(self, rows: Array | slice) -> Rows:
        return Rows(
            self.X[rows], self.cases[rows], self.codes[rows], self.part_codes[rows]
        )

    @property
    def y(self) -> Array:
        return np.array([*self.classes, None], dtype=object)[self.codes]

    @property
    def groups(self) -> Array:
        """What is taken as independent, numbered from 0: subjects, cases or rows."""
        return self.cases if self.subjects is None else pd.factorize(self.subjects)[0]

    @property
    def has_part(self) -> Array:
        return np.asarray(present_views(self.X, self.views).any(axis=1))

    @property
    def columns(self) -> pd.DataFrame:
        records = []
        for v, column, place in self.encoding.places:
            view = v + 1 if v < len(self.views) else "shared"
            kind: str = column.kind
            if kind == "categories":
                kind = f"{column.width} categories"
            values = self.X[:, place.start]
            is_filled = values == 1 if kind == "yes/no" else ~np.isnan(values)
            records.append((view, column.name, kind, is_filled.sum()))
        return pd.DataFrame(records, columns=["view", "column", "read as", "filled"])
