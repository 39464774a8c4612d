"""Reading a later table as the first was read, and answering for it."""

import warnings
from itertools import chain

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.views import present_views
from mcl_lab.tables.cases import fill_cases, number_cases
from mcl_lab.tables.encoding import Encoding
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.model import Record, TableModel, with_names
from mcl_lab.tables.settings import LaterOptions
from mcl_lab.tables.spelling import each, key, own_items, title_key
from mcl_lab.tables.spreadsheet import Source, read_grid
from mcl_lab.tables.strays import refuse_strays
from mcl_lab.tables.user_table import EMPTY


def _add_absent_kinds(grid: Grid, encoding: Encoding) -> None:
    """Add blank columns for each kind of part that is absent, unless all are."""
    header = set(map(title_key, grid.cells))
    kinds = encoding.views[: len(encoding.slices)]
    absent = []
    for kind in kinds:
        names = [column.name for column in kind]
        if header.isdisjoint(map(title_key, names)):
            absent.append(names)
    if not 0 < len(absent) < len(kinds):
        return
    note = f"These columns are not there, so their view is absent: {absent}."
    grid.notes.append(note)
    for name in chain(*absent):
        grid.cells[name] = ""
        grid.lacks[title_key(name)] = np.ones(len(grid.cells), dtype=bool)


def _opens_with_a_known_word(grid: Grid, record: Record) -> Array:
    """A first cell such as "average" is no summary if it is a grade or a category."""
    words = set(map(key, record.classes))
    for column in record.reading.columns.columns:
        words.update(column.values)
    return each(grid.cells.iloc[:, 0], lambda cell: key(cell) in words, bool)


def _read_later(
    model: TableModel, source: Source, options: LaterOptions
) -> tuple[Grid, Array, Array]:
    """The table's grid, its X and its cases."""
    reading, design = model.record.reading, model.record.design
    encoding = reading.columns.model_copy(deep=True)
    for column in encoding.columns:
        column.missing += own_items(column.name, options.missing)

    how = options.model_copy(update={"encoding": options.encoding or reading.encoding})
    grid = read_grid(source, encoding.names, how)
    grid.allows_unseen = options.unseen == "ignore"
    if design.kinds:
        _add_absent_kinds(grid, encoding)
    case = grid.find(reading.case, ranges=False)
    X = encoding.encode(grid, options.decimal or reading.decimal)

    verbatim = set(map(title_key, reading.verbatim_case + options.verbatim))
    grid.verbatim = [cells.name for cells in case if title_key(cells.name) in verbatim]
    cases = number_cases(grid, case)
    of_cases = [
        (column, place)
        for column, place in encoding.shared_places
        if not any(model.summary.varies[place])
    ]
    is_heading = fill_cases(grid, X, cases, of_cases)

    if not reading.allow_empty:
        has_part = present_views(X, design.views).any(axis=1)
        grid.refuse_rows(grid.cells.index[~has_part & ~is_heading], *EMPTY)
    refuse_strays(grid, X, _opens_with_a_known_word(grid, model.record))
    grid.raise_problems()
    return grid, X, cases


def apply_model(
    model: TableModel, source: Source, options: LaterOptions
) -> pd.DataFrame:
    """Answer for a later table. One warning tells how it was read, and any doubt."""
    grid, X, cases = _read_later(model, source, options)
    table, doubts = model.answers(grid, X, cases)

    remarks = [model.record.caveat] if model.record.caveat else []
    remarks += dict.fromkeys(grid.notes)
    remarks += doubts
    n_marked = table.review.sum()
    if n_marked:
        remarks.append(
            f"Marked for review, with no confidence: {n_marked:,} of {len(X):,} rows."
        )
    if remarks:
        warnings.warn("\n".join(remarks), stacklevel=2)

    header = {*map(title_key, grid.cells), *grid.untitled}
    names = [name for name in model.record.reading.names if title_key(name) in header]
    return with_names(table, grid, names, position=1)
