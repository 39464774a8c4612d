"""What a table's rows are: parts of a case, which share its label and values, or no samples."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl_lab.tables.cells import MISSING, Column, each, readings
from mcl_lab.tables.spreadsheet import Grid, key, tidy

SHORTENED = re.compile(r"\d([.,]\d{1,9})?e\+(1[1-9]|[2-9]\d)")  # how spreadsheets save long ids
SUMMARY = re.compile(r"(\S+ )?(sub-?)?(totals?|sum|mean|average|median)\b[^a-z]*(\(.*\))?", re.I)


def read_names(cells: pd.Series, grid: Grid, role: str, verbatim: bool) -> Array:
    """The subject or case of each row, in its commonest spelling."""
    column = Column(name=cells.name, missing=[] if verbatim else sorted(MISSING), verbatim=verbatim)
    texts, spellings = column.read(cells, grid)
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


def refuse_strays(grid: Grid, X: Array, is_sample: Array) -> None:
    """Name totals, notes and units first. A total says what it is, or adds the others up."""
    rows = grid.cells.to_numpy()
    first = pd.Series([next(filter(None, map(str.strip, map(str, row))), "") for row in rows])
    says_so = each(first, SUMMARY.fullmatch, bool)
    is_stray = says_so & ~first.isin(first[is_sample]).to_numpy()
    last, sums = np.nan_to_num(X[-1]), np.nansum(X[:-1], axis=0)
    adds_up = (last > 1).any() and np.allclose(last[last != 0], sums[last != 0])
    if adds_up and len(rows) > 2 and not readings(key(rows[-1, 0])):
        is_stray[-1] |= says_so[-1] or not is_sample[-1]
    for i in grid.places.groupby("file").tail(10).index:  # a note fills few cells, near the foot
        filled = sum(map(bool, map(tidy, rows[i])))
        is_odd = grid.cells.index[i] in grid.refused or (filled == 1 and first[i].count(" ") > 2)
        is_stray[i] |= is_odd and filled <= len(rows[i]) / 2 and not is_sample[i]
    for i in grid.places.groupby("file").head(1).index:  # units stand above the first numbers
        if [any(map(readings, map(key, row))) for row in rows[i : i + 2]] == [False, True]:
            is_stray[i] |= grid.cells.index[i] in grid.refused and not is_sample[i]
    if is_stray.any():
        problem = " looks like a summary, a note or units. If it is no sample, list it in skip."
        grid.refuse_rows(grid.cells.index[is_stray], problem)
        grid.problems.insert(0, grid.problems.pop())
