"""A reader's table as views, labels and subjects."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array, check_choice
from mcl.labels import NO_LABEL
from mcl.views import present_views, stack_views
from mcl_lab.tables.cells import MISSING, Column, decimal_marks, default_gaps, each, infer, readings
from mcl_lab.tables.spreadsheet import Grid, also, key, limit, read_grid, tidy

MAX_CLASSES, MAX_FEATURES = 200, 1_000
NONE_IN_DOUBT = "is a gap among the numbers too. List it in missing, or this column in verbatim."
SUMMARY = re.compile(r"(\S+ )?(sub-?)?(totals?|sum|mean|average|median)\b[^a-z]*(\(.*\))?")


class Encoding(BaseModel):
    """How each view's columns become numbers. `model_dump` gives it as plain data."""

    views: list[list[Column]]

    @property
    def names(self) -> list[str]:
        return [column.name for view in self.views for column in view]

    @property
    def feature_names(self) -> list[str]:
        """One name for each column of X."""
        return [
            f"{column.name}: {value}" if column.kind == "categories" else column.name
            for column in chain(*self.views)
            for value in column.values or [""]
        ]

    def apply(
        self, path: str | PathLike[str], *, sheet: str = "", encoding: str = "", decimal: str = ""
    ) -> Array:
        """Read a later file into the same columns of X. It needs no label."""
        grid = read_grid(Path(path), self.names, sheet, encoding)
        X, _ = self.encode(grid, decimal)
        grid.raise_problems()
        return X

    def encode(
        self, grid: Grid, decimal: str, columns: Sequence[pd.Series] = ()
    ) -> tuple[Array, list[slice]]:
        """Encode `columns`, or else those of the grid that have the right names."""
        check_choice("decimal", decimal, ("", ".", ","))
        columns = columns or grid.find(self.names, ranges=False)
        if len(columns) < len(self.names):
            grid.raise_problems()
        kinds = [column.kind for view in self.views for column in view]
        proven = [
            decimal_marks(cells) if kind == "numbers" else set()
            for cells, kind in zip(columns, kinds, strict=True)
        ]
        in_file = set().union(*proven) or ({"."} if grid.separator == "," else set())
        waiting, blocks = zip(columns, proven, strict=True), []
        for view in self.views:
            parts = [
                column.encode(cells, grid, set(decimal) or marks or in_file)
                for column, (cells, marks) in zip(view, waiting, strict=False)
            ]
            block = np.hstack(parts)
            is_tick = np.repeat([c.kind == "yes/no" for c in view], [p.shape[1] for p in parts])
            if not is_tick.all():  # a view is absent where it has nothing but empty tick boxes
                block[(np.isnan(block) | is_tick & (block == 0)).all(axis=1)] = np.nan
            blocks.append(block)
        return stack_views(blocks)


@dataclass(frozen=True)
class Table:
    """What `read_table` read.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    views : list of slice
    y : ndarray of shape (n_rows,)
        Each row's class, or None if it is unlabelled.
    codes : ndarray of shape (n_rows,)
        The same as positions in `classes`, or -1. Give these to scikit-learn's wrappers.
    classes : list of str
        Lowest first if `ordered`, which they are when `grades` was given.
    subjects : ndarray of shape (n_rows,) or None
    rows : ndarray of shape (n_rows,)
        The rows' numbers, as a spreadsheet shows them.
    columns : DataFrame
        How each column was read.
    notes : list of str
        Everything that was merged, skipped or taken as missing.
    encoding
        Its `apply(path)` returns the `X` of a later file, whose columns are matched by name.
    """

    X: Array
    views: list[slice]
    codes: Array
    classes: list[str]
    ordered: bool
    subjects: Array | None
    rows: Array
    columns: pd.DataFrame
    notes: list[str]
    encoding: Encoding

    @property
    def y(self) -> Array:
        return np.array([*self.classes, None], dtype=object)[self.codes]


def gaps_in(column: str, missing: Sequence[str]) -> set[str]:
    """The texts of `missing` that hold for a column: "age=0" holds only for age."""
    return {key(text).removeprefix(f"{key(column)}=") for text in missing}


def _spelled(column: Column, cells: pd.Series) -> dict[str, str]:
    """Each text's commonest spelling, in the texts' order."""
    spellings: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        text = column.text(cell)
        spellings.setdefault(text, tidy(cell) if len(text) == len(key(cell)) else text)
    return {text: spellings[text] for text in sorted(spellings) if text}


def read_labels(
    cells: pd.Series, grid: Grid, grades: Sequence[str], gaps: Collection[str], verbatim: bool
) -> tuple[Array, list[str]]:
    """Each cell's position among the classes, or NO_LABEL, and the classes."""
    gaps = set(gaps) - {key(grade) for grade in grades}
    column = Column(name=cells.name, kind="labels", missing=sorted(gaps), verbatim=verbatim)
    classes = {column.text(grade): str(grade) for grade in grades} or _spelled(column, cells)
    if len(classes) < len(grades) or "" in classes:
        raise ValueError(f"grades lists a blank, or one grade twice: {list(grades)}.")
    limit(f"Column {cells.name!r}", len(classes), MAX_CLASSES, "different labels")
    texts = column.texts(cells, grid)
    codes = pd.Index(list(classes)).get_indexer(texts)
    grid.refuse(cells[(codes < 0) & (texts != "")], f"is not among the grades {list(grades)}.")
    return np.where(codes < 0, NO_LABEL, codes), list(classes.values())


def read_names(cells: pd.Series, grid: Grid, role: str, verbatim: bool) -> Array:
    """The subject or case of each row, in its commonest spelling."""
    column = Column(name=cells.name, missing=[] if verbatim else sorted(MISSING), verbatim=verbatim)
    texts, spellings = column.texts(cells, grid), _spelled(column, cells)
    grid.refuse(cells[texts == ""], f"leaves the {role} blank.")
    return np.array([spellings.get(text, "") for text in texts], dtype=object)


def _refuse_summaries(grid: Grid, table: Table) -> None:
    """A summary has no label that other rows have, and says what it is or adds the others up."""
    counts = np.bincount(table.codes + 1)[1:]
    real = np.flatnonzero(counts > (0 if table.ordered or counts.max(initial=0) < 2 else 1))
    is_sample = np.isin(table.codes, real)
    first = pd.Series([key(next(filter(tidy, row), "")) for row in grid.cells.to_numpy()])
    says_so = each(first, SUMMARY.fullmatch).astype(bool)
    is_summary = says_so & ~first.isin(first[is_sample]).to_numpy()
    last, sums = np.nan_to_num(table.X[-1]), np.nansum(table.X[:-1], axis=0)
    adds_up = (last > 1).any() and np.allclose(last[last != 0], sums[last != 0])
    if adds_up and len(first) > 2 and not readings(key(grid.cells.iloc[-1, 0])):
        is_summary[-1] |= says_so[-1] or not is_sample[-1]
    for row in table.rows[is_summary]:
        grid.problems.append(f"Row {row} looks like a summary, not a sample. Remove it.")


def _settle_none(grid: Grid, cells: Sequence[pd.Series], columns: Sequence[Column]) -> bool:
    """None is a category, unless the file has it among numbers. Return whether it has."""
    pairs = [
        (each(one, key) == "none", one, column) for one, column in zip(cells, columns, strict=True)
    ]
    in_numbers = np.any([rows for rows, _, column in pairs if column.kind == "numbers"], axis=0)
    for rows, one, column in pairs if in_numbers.any() else []:
        if "none" in column.values and not column.verbatim:
            grid.refuse(one[rows & ~in_numbers], NONE_IN_DOUBT)
            column.values.remove("none")
            column.missing.append("none")
    return bool(in_numbers.any())


def table_from(
    grid: Grid,
    label: str,
    views: Sequence[Sequence[str]],
    *,
    grades: Sequence[str] = (),
    subject: str = "",
    nominal: Sequence[str] = (),
    verbatim: Sequence[str] = (),
    missing: Sequence[str] = (),
    decimal: str = "",
) -> Table:
    """Read what can be read, and leave the problems in `grid`."""
    found = [grid.find(names) for names in ([label], [subject] if subject else [], *views)]
    as_categories, as_typed = ({c.name for c in grid.find(names)} for names in (nominal, verbatim))
    labels, subjects, *view_cells = found
    if not labels or not all(view_cells):
        grid.raise_problems()
    limit("The views' width", sum(map(len, view_cells)), MAX_FEATURES, "numbers and categories")
    for name, uses in Counter(cells.name for group in found for cells in group).items():
        if name and uses > 1:
            grid.problems.append(f"Column {name!r} is used twice among label, subject and views.")

    def plan(cells: pd.Series) -> Column:
        name = cells.name
        return infer(cells, grid, name in as_categories, name in as_typed, gaps_in(name, missing))

    encoding = Encoding(views=[[plan(cells) for cells in view] for view in view_cells])
    cells, columns = [*chain(*view_cells)], [*chain(*encoding.views)]
    none_is_gap = _settle_none(grid, cells, columns)
    widths = [len(column.values) or 1 for column in columns]
    limit("The views' width", sum(widths), MAX_FEATURES, "numbers and categories")
    gaps = gaps_in(labels[0].name, missing)
    if labels[0].name not in as_typed:
        if none_is_gap and not grades and "none" not in gaps:
            grid.refuse(labels[0][each(labels[0], key) == "none"], NONE_IN_DOUBT)
        gaps |= default_gaps(labels[0]) | ({"none"} if none_is_gap else set())
    codes, classes = read_labels(labels[0], grid, grades, gaps, labels[0].name in as_typed)
    if len(set(codes) - {NO_LABEL}) < 2 and not grid.problems:
        grid.problems.append(f"Column {label!r} needs two or more different labels.")

    X, slices = encoding.encode(grid, decimal, cells)
    summary = pd.DataFrame(
        {
            "view": [v + 1 for v, view in enumerate(view_cells) for _ in view],
            "column": encoding.names,
            "read as": [column.description for column in columns],
            "filled": (~np.isnan(X[:, np.cumsum(widths) - 1])).sum(axis=0),
        }
    )
    names = None
    if subjects:
        names = read_names(subjects[0], grid, "subject", subjects[0].name in as_typed)
    rows = grid.cells.index.to_numpy()
    table = Table(
        X, slices, codes, classes, len(grades) > 0, names, rows, summary, grid.notes, encoding
    )
    _refuse_summaries(grid, table)
    return table


def refuse_empty_rows(grid: Grid, X: Array, views: Sequence[slice], cure: str) -> None:
    empty = grid.cells.index[~present_views(X, views).any(axis=1)].tolist()
    if empty:
        grid.problems.append(f"Row {empty[0]} has no value in any view. {cure}{also(empty)}")


def read_table(
    path: str | PathLike[str],
    label: str,
    views: Sequence[Sequence[str]],
    *,
    grades: Sequence[str] = (),
    subject: str = "",
    nominal: Sequence[str] = (),
    verbatim: Sequence[str] = (),
    missing: Sequence[str] = (),
    sheet: str = "",
    encoding: str = "",
    decimal: str = "",
) -> Table:
    """Read a CSV, TSV, xlsx, xls or ods file. One ValueError names every doubtful cell.

    Parameters
    ----------
    path : str or path
    label : str
        The label's column, which is blank where a row is unlabelled.
    views : list of lists of str
        Each view's columns; "a:f" is a range.
    grades : list, default=()
        The labels from lowest to highest, if they are ordered.
    subject : str, default=""
        The column that says whom or what each row describes.
    nominal, verbatim : list of str, default=()
        Columns of categories, whatever they look like. In `verbatim` ones, letter case counts
        and no text means missing by default.
    missing : list of str, default=()
        More texts that mean missing, such as "ND", or for one column "age=0".
    sheet, encoding, decimal : str, default=""
        The workbook's sheet, a text file's encoding if it is not UTF-8, and "." or ",".

    Returns
    -------
    Table
    """
    if any(isinstance(names, str) for names in (views, *views, grades, nominal, verbatim, missing)):
        raise ValueError("views must be a list of lists, and grades and the like must be lists.")
    grid = read_grid(
        Path(path), [label, *(name for view in views for name in view)], sheet, encoding
    )
    table = table_from(
        grid,
        label,
        views,
        grades=grades,
        subject=subject,
        nominal=nominal,
        verbatim=verbatim,
        missing=missing,
        decimal=decimal,
    )
    refuse_empty_rows(grid, table.X, table.views, "Fill it or remove it.")
    grid.raise_problems()
    return table
