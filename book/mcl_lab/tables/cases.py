"""Whose a table's rows are, and what the rows of one case have in common."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.parts.cases import first_rows
from mcl_lab.tables.cells import MISSING, Column
from mcl_lab.tables.grid import Grid

# How a spreadsheet saves an id of twelve digits or more.
SHORTENED = re.compile(r"\d([.,]\d{1,9})?e\+(1[1-9]|[2-9]\d)")
# A column belongs to the cases if it has this many gaps to fill for each clash.
GAPS_PER_CLASH = 5


def _over_case(values: Array, cases: Array, statistic: str) -> Array:
    """On each row, the "min" or "max" of its case's values."""
    table = pd.DataFrame(values).groupby(cases).transform(statistic)
    return table.to_numpy().reshape(values.shape)


def _read_names(cells: pd.Series, grid: Grid, role: str) -> Array:
    """The subject or case of each row, in its commonest spelling."""
    is_verbatim = cells.name in grid.verbatim
    gaps = [] if is_verbatim else sorted(MISSING)
    column = Column(name=cells.name, missing=gaps, verbatim=is_verbatim)
    texts, spellings = column.read(cells, grid)
    grid.refuse(cells[texts == ""], f"leaves the {role} blank.")
    shortened = list(filter(SHORTENED.fullmatch, spellings))
    if shortened and not is_verbatim:
        grid.refuse(
            cells[np.isin(texts, shortened)],
            "has been rounded, which merges ids.",
            "Export the column as text, or list it in verbatim.",
        )
    return np.array([spellings.get(text, "") for text in texts], dtype=object)


def _combined_names(columns: Sequence[pd.Series], grid: Grid, role: str) -> Array:
    """Each row's name from one or more columns, such as "P7 / left"."""
    names = [_read_names(cells, grid, role) for cells in columns]
    combined = map(" / ".join, zip(*names, strict=True))
    return np.array(list(combined), dtype=object)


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


def stated_labels(grid: Grid, cells: pd.Series, codes: Array, cases: Array) -> Array:
    """Give each row its case's label, which may stand on any of the case's rows."""
    labels = _over_case(codes, cases, "max")
    grid.refuse(
        cells[(codes != NO_LABEL) & (codes != labels)],
        "differs from another label of its case.",
        "If these are the parts' own grades, give this column as part_grades too.",
    )
    return labels


def labels_from_parts(grid: Grid, codes: Array, cases: Array) -> Array:
    """Give each row the highest grade of its case's parts, if all are graded."""
    grid.notes.append(
        "A case's label is its highest grade, if all of its rows are graded."
    )
    has_ungraded = _over_case(codes, cases, "min") == NO_LABEL
    return np.where(has_ungraded, NO_LABEL, _over_case(codes, cases, "max"))


def fill_cases(
    grid: Grid, X: Array, cases: Array, shared: Iterable[tuple[Column, slice]]
) -> Array:
    """Let a case's one value hold for all its rows, in place.

    A column that often has two values in a case belongs to its parts, and keeps its
    gaps. Returns a mask of the first rows that state a value for their whole case.
    """
    is_first = ~pd.Series(cases).duplicated().to_numpy()
    is_heading = np.zeros(len(X), dtype=bool)
    for column, place in shared:
        stated = X[:, place].copy()
        if (
            column.kind == "yes/no"
        ):  # below a case's first row, a blank need not mean no
            stated[~is_first & (stated[:, 0] == 0)] = np.nan
        low = _over_case(stated, cases, "min")
        high = _over_case(stated, cases, "max")
        clashes = (low < high).any(axis=1)
        has_one_value = (low == high).all(axis=1)
        gaps = has_one_value & (X[:, place] != high).any(axis=1)
        if gaps.sum() > GAPS_PER_CLASH * clashes.sum():
            X[gaps, place] = high[gaps]
            is_heading |= is_first & ~gaps & np.isin(cases, cases[gaps])
            note = f"In {column.name!r}, a case's one value holds for all its rows."
            grid.notes.append(note)
    return is_heading


def check_grades(
    grid: Grid,
    columns: Sequence[pd.Series],
    grades: Array,
    present: Array,
    cases: Array,
) -> None:
    """Refuse labels that are not their parts' highest grade.

    In `columns` and `grades`, the label comes first and the parts' own grades follow.
    """
    label_cells, *part_cells = columns
    labels, parts = grades[:, 0], grades[:, 1:]
    has_part = np.isin(cases, cases[present.any(axis=1)])
    # Otherwise the label is at fault, and is named below.
    can_be_stray = has_part | (labels < 1)
    for cells, codes, is_there in zip(part_cells, parts.T, present.T, strict=False):
        # A row that stands for "nothing found" may carry the lowest grade.
        is_stray = ~is_there & can_be_stray & (codes > 0)
        grid.refuse(cells[is_stray], "grades a part that is blank.")
        is_above = (labels != NO_LABEL) & (codes > labels)
        grid.refuse(cells[is_above], "is above the label.")

    # An ungraded part could have any grade, and an absent one has the lowest.
    could_be = np.where(parts == NO_LABEL, labels.max(), parts)
    could_be = np.where(present, could_be, 0)
    is_too_high = labels > _over_case(could_be.max(axis=1), cases, "max")
    grid.refuse(
        label_cells[is_too_high & has_part], "is above the grade of every part."
    )
    grid.refuse(
        label_cells[is_too_high & ~has_part],
        "is above the lowest grade, though no view has a value or a tick.",
        "Fill in its finding, list it in skip, or for ticks set empty to error.",
    )
