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
    has_part = np.isin(cases, cases[present.any(axis=1)])
    for cells, codes, there in zip(columns[1:], parts.T, present.T, strict=False):
        # A row that stands for "nothing found" may carry the lowest grade.
        grid.refuse(
            cells[~there & (has_part | (labels < 1)) & (codes > 0)], "grades a part that is blank."
        )
        grid.refuse(cells[(labels != NO_LABEL) & (codes > labels)], "is above the label.")
    could_be = np.where(parts == NO_LABEL, labels.max(), parts) * present
    too_high = labels > pd.Series(could_be.max(axis=1)).groupby(cases).transform("max").to_numpy()
    grid.refuse(columns[0][too_high & has_part], "is above the grade of every part.")
    cure = "Fill in its finding, list it in skip, or for ticks set empty to error."
    problem = f"is above the lowest grade, though no view has a value or a tick. {cure}"
    grid.refuse(columns[0][too_high & ~has_part], problem)


def _adds_up(X: Array) -> bool:
    """Whether the last row holds the sums of the columns above it, or the counts of their ticks."""
    last, above = np.nan_to_num(X[-1]), X[:-1]
    is_total = np.isclose(last, np.nansum(above, axis=0))
    is_total |= (last == np.sum(above == 0, axis=0)) & ~np.nan_to_num(above).any(axis=0)
    return bool(len(X) > 2 and (last > 1).any() and is_total[last != 0].all())


def _is_heading(rows: Array, i: int) -> bool:
    """Units or a survey's questions: no number, and no text that its column has again."""
    filled = [j for j, cell in enumerate(rows[i]) if tidy(cell)]
    has_number = any(readings(key(cell)) for cell in rows[i])
    return not has_number and all(np.sum(rows[:, j] == rows[i, j]) == 1 for j in filled)


def refuse_strays(grid: Grid, X: Array, is_sample: Array) -> None:
    """Name totals, headings and notes first. A total says what it is, or adds the others up."""
    rows, was_refused = grid.cells.to_numpy(), grid.cells.index.isin(grid.refused)
    first = pd.Series([next(filter(None, map(str.strip, map(str, row))), "") for row in rows])
    says_so = each(first, SUMMARY.fullmatch, bool)
    is_stray = says_so & ~first.isin(first[is_sample]).to_numpy()
    if _adds_up(X) and (grid.problems or not readings(key(rows[-1, 0]))):
        is_stray[-1] |= says_so[-1] or not is_sample[-1]
    is_note = np.zeros(len(rows), dtype=bool)
    for _, places in grid.places.groupby("file"):
        for i in places.index[-10:]:  # a note fills few cells, near the foot
            filled = sum(map(bool, map(tidy, rows[i])))
            is_odd = was_refused[i] or (filled == 1 and first[i].count(" ") > 2)
            is_note[i] = is_odd and filled <= len(rows[i]) / 2 and not is_sample[i]
        top, own = places.index[:4], rows[places.index]
        headings = top[: np.argmin([_is_heading(own, i) for i in range(len(top))])]
        is_stray[headings] |= ~is_sample[headings] & (was_refused[headings] | (len(own) >= 20))
    if is_stray.any():  # it makes sound cells look wrong too, as a total does the ticks above it
        grid.problems.clear()
    if (is_stray := is_stray | is_note).any():
        problem = " looks like a summary, a note, units or questions. If so, list it in skip."
        grid.refuse_rows(grid.cells.index[is_stray], problem)
        grid.problems.insert(0, grid.problems.pop())
