"""What a table's rows are: parts of a case, which share its label and values, or no samples."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.parts.cases import first_rows
from mcl_lab.tables.cells import MISSING, Column, each, readings
from mcl_lab.tables.spreadsheet import Grid, key, tidy

SHORTENED = re.compile(
    r"\d([.,]\d{1,9})?e\+(1[1-9]|[2-9]\d)"
)  # how spreadsheets save long ids
SUMMARY = re.compile(
    r"(\S+ )?(sub-?)?(totals?|sum|mean|average|median)\b[^a-z]*(\(.*\))?", re.I
)


def _read_names(cells: pd.Series, grid: Grid, role: str) -> Array:
    """The subject or case of each row, in its commonest spelling."""
    verbatim = cells.name in grid.verbatim
    column = Column(
        name=cells.name, missing=[] if verbatim else sorted(MISSING), verbatim=verbatim
    )
    texts, spellings = column.read(cells, grid)
    grid.refuse(cells[texts == ""], f"leaves the {role} blank.")
    if shortened := [
        text for text in spellings if SHORTENED.fullmatch(text) and not verbatim
    ]:
        cure = "Export the column as text, or list it in verbatim."
        grid.refuse(
            cells[np.isin(texts, shortened)],
            "has been rounded, which merges ids.",
            cure,
        )
    return np.array([spellings.get(text, "") for text in texts], dtype=object)


def _combined_names(columns: Sequence[pd.Series], grid: Grid, role: str) -> Array:
    """Each row's name from one or more columns, such as "P7 / left"."""
    names = [_read_names(cells, grid, role) for cells in columns]
    return np.array([" / ".join(row) for row in zip(*names, strict=True)], dtype=object)


def number_cases(grid: Grid, columns: Sequence[pd.Series]) -> Array:
    """Each row's case, numbered from 0. Without any column, each row is its own."""
    if not columns:
        return np.arange(len(grid.cells))
    return pd.factorize(_combined_names(columns, grid, "case"))[0]


def read_subjects(grid: Grid, columns: Sequence[pd.Series], cases: Array) -> Array:
    """Each row's subject, on which the rows of a case must agree."""
    subjects = _combined_names(columns, grid, "subject")
    of_first_row = subjects[first_rows(cases)][cases]
    differing = columns[0][subjects != of_first_row]
    grid.refuse(differing, "differs from its case's first subject.")
    return subjects


def label_cases(
    grid: Grid, cells: pd.Series, codes: Array, cases: Array, of_parts: bool
) -> Array:
    """Give each row its case's label: stated on any row, or else the highest of its parts'."""
    by_case = pd.Series(codes).groupby(cases)
    highest = by_case.transform("max").to_numpy()
    if of_parts:
        grid.notes.append(
            "A case's label is its highest grade, if all of its rows are graded."
        )
        return np.where(by_case.transform("min") == NO_LABEL, NO_LABEL, highest)
    cure = "If these are the parts' own grades, give this column as part_grades too."
    differs = (codes != NO_LABEL) & (codes != highest)
    grid.refuse(cells[differs], f"differs from another label of its case. {cure}")
    return highest


def fill_cases(
    grid: Grid, X: Array, cases: Array, shared: Iterable[tuple[Column, slice]]
) -> Array:
    """Let a case's one value hold for all its rows, in place. Mark the rows that state such values.

    A column that often has two values in a case belongs to its parts, and keeps its gaps.
    """
    is_first, states = (
        ~pd.Series(cases).duplicated().to_numpy(),
        np.zeros(len(X), dtype=bool),
    )
    for column, place in shared:
        stated = pd.DataFrame(X[:, place], copy=True)
        if (
            column.kind == "yes/no"
        ):  # below a case's first row, a blank need not mean no
            stated[~is_first & (stated[0] == 0)] = np.nan
        low, high = (
            stated.groupby(cases).transform(end).to_numpy() for end in ("min", "max")
        )
        has_two, has_one = (low < high).any(axis=1), (low == high).all(axis=1)
        gaps = has_one & (X[:, place] != high).any(axis=1)
        if gaps.sum() > 5 * has_two.sum():
            X[gaps, place] = high[gaps]
            states |= is_first & ~gaps & np.isin(cases, cases[gaps])
            grid.notes.append(
                f"In {column.name!r}, a case's one value holds for all its rows."
            )
    return states


def check_grades(
    grid: Grid,
    columns: Sequence[pd.Series],
    grades: Array,
    present: Array,
    cases: Array,
) -> None:
    """Refuse labels that are not their parts' highest grade. The label's column comes first."""
    labels, parts = grades[:, 0], grades[:, 1:]
    has_part = np.isin(cases, cases[present.any(axis=1)])
    for cells, codes, there in zip(columns[1:], parts.T, present.T, strict=False):
        # A row that stands for "nothing found" may carry the lowest grade.
        grid.refuse(
            cells[~there & (has_part | (labels < 1)) & (codes > 0)],
            "grades a part that is blank.",
        )
        grid.refuse(
            cells[(labels != NO_LABEL) & (codes > labels)], "is above the label."
        )
    could_be = np.where(parts == NO_LABEL, labels.max(), parts) * present
    too_high = (
        labels
        > pd.Series(could_be.max(axis=1)).groupby(cases).transform("max").to_numpy()
    )
    grid.refuse(columns[0][too_high & has_part], "is above the grade of every part.")
    cure = "Fill in its finding, list it in skip, or for ticks set empty to error."
    problem = f"is above the lowest grade, though no view has a value or a tick. {cure}"
    grid.refuse(columns[0][too_high & ~has_part], problem)


def _adds_up(X: Array) -> bool:
    """Whether the last row holds the sums of the columns above it."""
    last = np.nan_to_num(X[-1])
    is_total = np.isclose(last, np.nansum(X[:-1], axis=0))
    return bool(len(X) > 2 and (last > 1).any() and is_total[last != 0].all())


def _totals(grid: Grid, X: Array, is_sample: Array) -> Array:
    """A total says what it is, or stands last and adds the other rows up."""
    rows = grid.cells.to_numpy()
    first = pd.Series(
        [next(filter(None, map(str.strip, map(str, row))), "") for row in rows]
    )
    says_so = each(first, SUMMARY.fullmatch, bool)
    is_total = says_so & ~first.isin(first[is_sample]).to_numpy()
    if _adds_up(X) and (grid.problems or not readings(key(rows[-1, 0]))):
        is_total[-1] |= says_so[-1] or not is_sample[-1]
    return is_total


def _is_heading(row: Array, rows: Array) -> bool:
    """Units or a survey's questions: no number, and no text that its column has again."""
    has_number = any(readings(key(cell)) for cell in row)
    filled = [j for j, cell in enumerate(row) if tidy(cell)]
    return not has_number and all(np.sum(rows[:, j] == row[j]) == 1 for j in filled)


def _is_note(row: Array, was_refused: bool) -> bool:
    """A note fills few cells, and is a sentence or does not fit its columns."""
    filled = [text for text in map(tidy, row) if text]
    is_sentence = len(filled) == 1 and filled[0].count(" ") > 2
    return (was_refused or is_sentence) and len(filled) <= len(row) / 2


def refuse_strays(grid: Grid, X: Array, is_sample: Array) -> None:
    """Name the totals, the headings at a file's top and the notes at its foot, before all else."""
    was_refused = grid.cells.index.isin(grid.refused)
    is_stray, is_note = _totals(grid, X, is_sample), np.zeros(len(X), dtype=bool)
    for file in grid.places.file.unique():
        own = np.flatnonzero(grid.places.file == file)
        rows = grid.cells.to_numpy()[own]
        top = own[: np.argmin([_is_heading(row, rows) for row in rows[:4]])]
        is_stray[top] |= ~is_sample[top] & (was_refused[top] | (len(own) >= 20))
        is_note[own[-10:]] = list(map(_is_note, rows[-10:], was_refused[own[-10:]]))
    if (
        is_stray.any()
    ):  # it makes sound cells look wrong too, as a total does the ticks above it
        grid.problems.clear()
    if (is_stray := is_stray | is_note & ~is_sample).any():
        problem = " looks like a summary, a note, units or questions."
        grid.refuse_rows(grid.cells.index[is_stray], problem, "If so, list it in skip.")
        grid.problems.insert(0, grid.problems.pop())
