"""A table's cells under their header, with the problems that reading them has found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._names import unknown
from mcl_lab.tables.spelling import listed, tidy, title_key
from mcl_lab.tables.workbook import UNSAVED


def limit(name: str, count: float, most: int, unit: str) -> None:
    if count > most:
        raise ValueError(f"{name} is over the limit of {most:,} {unit}.")


@dataclass
class Grid:
    """Cells under their header, and what reading them found.

    Rows are known by a spreadsheet's numbers, or with several files as "2 of a.csv".
    Problems are collected, so that one error can name them all.
    """

    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Each row's `row` and `file`. A reader's DataFrame lends it its index.
    places: pd.DataFrame = field(default_factory=pd.DataFrame)
    # What has no title, by the name that we give it: "column 1", or a frame's "index".
    untitled: dict[str, pd.Series] = field(default_factory=dict)
    # By a column's `title_key`, a mask of the rows whose file does not have it.
    lacks: dict[str, Array] = field(default_factory=dict)
    separator: str = ""

    # What the reader has said.
    verbatim: Sequence[str] = ()  # columns
    missing: Sequence[str] = ()  # marks of the reader's own
    allows_unseen: bool = False  # categories that the model lacks
    has_parameters: bool = True  # which a message may then name

    # What was found. `errors` has, by column, a mask of cells such as #N/A.
    errors: dict[str, Array] = field(default_factory=dict)
    unseen: list[pd.Series] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    refused: set[Any] = field(default_factory=set)  # the rows that have a problem

    def refuse(self, cells: pd.Series, problem: str, cure: str = "") -> None:
        """Record a problem that these cells of one column have, if there are any.

        `cure` says which parameter settles it.
        """
        if not len(cells):
            return
        first, *others = dict.fromkeys(map(tidy, cells))
        more = f" These also have {listed(others)}." if others else ""
        problem = f", column {cells.name!r}: {first!r} {problem}"
        self.refuse_rows(cells.index, problem, cure, more)

    def refuse_rows(
        self, rows: Iterable[Any], problem: str, cure: str = "", more: str = ""
    ) -> None:
        """Record a problem, worded to follow the first row's number."""
        numbers = list(rows)
        if not numbers:
            return
        first, *others = numbers
        if cure and self.has_parameters:
            problem += f" {cure}"
        if others:
            problem += f" Likewise in rows: {listed(others)}."
        self.problems.append(f"Row {first}{problem}{more}")
        self.refused.update(numbers)

    def raise_problems(self) -> None:
        if self.problems:
            raise ValueError("\n".join(dict.fromkeys(self.problems)))

    def lacking(self, names: list[str], allowed: bool) -> Array:
        """Mark the rows whose file has none of these columns, if that is `allowed`.

        Any other row whose file lacks one of them is refused.
        """
        nowhere = np.zeros(len(self.cells), dtype=bool)
        lacks = [self.lacks.get(title_key(name), nowhere) for name in names]
        is_absent = np.all(lacks, axis=0) & allowed
        for name, rows in zip(names, lacks, strict=True):
            first_row = self.cells.index[rows & ~is_absent][:1]
            self.refuse_rows(first_row, f": its file lacks {name!r}.")
        return is_absent

    def find(self, names: Iterable[str], ranges: bool = True) -> list[pd.Series]:
        """The columns of these names. "a:f" stands for all from a to f."""
        keys = [title_key(title) for title in self.cells]
        columns = []
        for name in names:
            is_title = title_key(name) in keys
            if not is_title and title_key(name) in self.untitled:
                columns.append(self.untitled[title_key(name)])
                continue
            is_range = ranges and not is_title and name.count(":") == 1
            ends = name.split(":") if is_range else [name]
            positions = self._positions(ends, keys)
            if positions:
                span = range(min(positions), max(positions) + 1)
                columns += [self.cells.iloc[:, position] for position in span]
        return [self._without_unsaved_formulas(cells) for cells in columns]

    def _positions(self, names: list[str], keys: list[str]) -> list[int]:
        """Where each name stands in the header. An exact spelling comes first."""
        header = self.cells.columns.tolist()
        positions = []
        for name in names:
            titles = header if name in header else keys
            wanted = name if name in header else title_key(name)
            count = titles.count(wanted)
            if count == 0:
                known = [title for title in header if title]
                self.problems.append(str(unknown("column", name, known)))
            elif count > 1:
                self.problems.append(f"{count} columns are called {name!r}.")
            else:
                positions.append(titles.index(wanted))
        return positions

    def _without_unsaved_formulas(self, cells: pd.Series) -> pd.Series:
        if UNSAVED not in cells.tolist():
            return cells
        self.refuse(
            cells[cells == UNSAVED],
            "is a formula without a saved value. Open the file in a spreadsheet and "
            "save it.",
        )
        return cells.replace(UNSAVED, "#N/A")
