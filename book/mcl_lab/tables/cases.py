"""Rows that belong to one case: its name, its label, and the values that it states only once."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl_lab.tables.cells import MISSING, Column
from mcl_lab.tables.spreadsheet import Grid

SHORTENED = re.compile(r"\d([.,]\d{1,9})?e\+(1[1-9]|[2-9]\d)")  # how spreadsheets save long ids


def read_names(cells: pd.Series, grid: Grid, role: str, verbatim: bool) -> Array:
    """The subject or case of each row, in its commonest spelling."""
    column = Column(name=cells.name, missing=[] if verbatim else sorted(MISSING), verbatim=verbatim)
    texts, spellings = column.texts(cells, grid), column.spellings(cells)
    grid.refuse(cells[texts == ""], f"leaves the {role} blank.")
    if shortened := [text for text in spellings if SHORTENED.fullmatch(text) and not verbatim]:
        cure = "Export the column as text, or list it in verbatim."
        grid.refuse(cells[np.isin(texts, shortened)], f"has been rounded, which merges ids. {cure}")
    return np.array([spellings.get(text, "") for text in texts], dtype=object)


def number_cases(grid: Grid, case: Sequence[pd.Series], verbatim: bool) -> Array:
    names = read_names(case[0], grid, "case", verbatim) if case else grid.cells.index
    return pd.factorize(names)[0]


def label_cases(grid: Grid, cells: pd.Series, codes: Array, cases: Array, of_parts: bool) -> Array:
    """Give each row its case's label: stated on any row, or else the highest of its parts'."""
    by_case = pd.Series(codes).groupby(cases)
    highest = by_case.transform("max").to_numpy()
    if of_parts:
        grid.notes.append("A case's label is its highest grade, if all of its rows are graded.")
        return np.where(by_case.transform("min") == NO_LABEL, NO_LABEL, highest)
    cure = "If these are the parts' own grades, give this column as part_grades too."
    differs = (codes != NO_LABEL) & (codes != highest)
    grid.refuse(cells[differs], f"differs from another label of its case. {cure}")
    return highest


def fill_cases(grid: Grid, X: Array, cases: Array, shared: Iterable[tuple[Column, slice]]) -> Array:
    """Let a case's one value hold for all its rows, in place. Mark the rows that state such values.

    A column that often has two values in a case belongs to its parts, and keeps its gaps.
    """
    is_first, states = ~pd.Series(cases).duplicated().to_numpy(), np.zeros(len(X), dtype=bool)
    for column, place in shared:
        stated = pd.DataFrame(X[:, place], copy=True)
        if column.kind == "yes/no":  # below a case's first row, a blank need not mean no
            stated[~is_first & (stated[0] == 0)] = np.nan
        low, high = (stated.groupby(cases).transform(end).to_numpy() for end in ("min", "max"))
        has_two, has_one = (low < high).any(axis=1), (low == high).all(axis=1)
        gaps = has_one & (X[:, place] != high).any(axis=1)
        if gaps.sum() > 5 * has_two.sum():
            X[gaps, place] = high[gaps]
            states |= is_first & ~gaps & np.isin(cases, cases[gaps])
            grid.notes.append(f"In {column.name!r}, a case's one value holds for all its rows.")
    return states


def check_grades(
    grid: Grid, columns: Sequence[pd.Series], grades: Array, present: Array, cases: Array
) -> None:
    """Refuse labels that are not their parts' highest grade. The label's column comes first."""
    labels, parts = grades[:, 0], grades[:, 1:]
    for cells, codes, there in zip(columns[1:], parts.T, present.T, strict=False):
        # A row that stands for "nothing found" may carry the lowest grade.
        grid.refuse(cells[~there & (codes > 0)], "grades a part whose columns are blank.")
        grid.refuse(cells[(labels != NO_LABEL) & (codes > labels)], "is above the label.")
    could_be = np.where(parts == NO_LABEL, labels.max(), parts) * present
    too_high = labels > pd.Series(could_be.max(axis=1)).groupby(cases).transform("max").to_numpy()
    grid.refuse(columns[0][too_high], "is above the grade of every part, or there is no part.")
