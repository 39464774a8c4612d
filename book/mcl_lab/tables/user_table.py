"""A reader's table as views, labels, subjects and cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array, check_choice
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.tables import cases as by_case
from mcl_lab.tables import cells as by_cell
from mcl_lab.tables.cells import Column, decimal_marks, read_labels
from mcl_lab.tables.codes import refuse_coded_labels, refuse_codes
from mcl_lab.tables.earlier import EVERY_COLUMN
from mcl_lab.tables.settings import FileSettings, TableSettings, column_names
from mcl_lab.tables.spreadsheet import Grid, Source, limit, read_grid

Columns = list[pd.Series]
MAX_FEATURES = 1_000
EMPTY = (
    " has no value in any view.",
    "Fill it, list it in skip, or set empty to lowest for a new run.",
)


class Encoding(BaseModel):
    """How each view's columns become numbers. `model_dump` gives it as plain data."""

    views: list[list[Column]]
    has_shared: bool = False  # then the last of `views` holds the shared columns
    ticks_are_findings: bool = (
        False  # then a view of ticks alone is absent where it has none
    )
    decimal: str = ""  # the mark that the first table proved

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

    @property
    def view_names(self) -> list[str]:
        names = [[column.name for column in view] for view in self.views]
        return [
            ", ".join(view if len(view) < 5 else [view[0], "…", view[-1]])
            for view in names
        ]

    @property
    def slices(self) -> list[slice]:
        """Each view's place in X, which the shared columns follow."""
        widths = [sum(column.width for column in view) for view in self.views]
        edges = np.cumsum([0, *widths[: len(widths) - self.has_shared]]).tolist()
        return [slice(*ends) for ends in pairwise(edges)]

    @property
    def places(self) -> list[tuple[int, Column, slice]]:
        """Each column, with the number of its view and its place in X."""
        places, end = [], 0
        for v, view in enumerate(self.views):
            for column in view:
                places.append((v, column, slice(end, end + column.width)))
                end += column.width
        return places

    def apply(self, path: Source, **options: str) -> Array:
        """Read a later file into the same columns of X, with its sheet, encoding or decimal."""
        how = FileSettings.parse(options)
        X = self.model_copy().encode(
            grid := read_grid(path, self.names, how), how.decimal
        )
        grid.raise_problems()
        return X

    def _marks(self, grid: Grid, columns: Columns, decimal: str) -> list[set[str]]:
        """Each column's decimal marks: as given, or as it, its file or the first table proves."""
        pairs = zip(chain(*self.views), columns, strict=True)
        proven = [
            decimal_marks(cells) if c.kind == "numbers" else set() for c, cells in pairs
        ]
        if len(in_file := set().union(*proven)) == 1:
            self.decimal = min(in_file)
        in_file = (
            in_file or set(self.decimal) or ({"."} if grid.separator == "," else set())
        )
        return [set(decimal) or own or in_file for own in proven]

    def encode(self, grid: Grid, decimal: str, columns: Columns | None = None) -> Array:
        """Encode `columns`, or else those of the grid that have the right names."""
        columns = columns or grid.find(self.names, ranges=False)
        if len(columns) < len(self.names):
            grid.raise_problems()
        plans = zip(
            chain(*self.views),
            columns,
            self._marks(grid, columns, decimal),
            strict=True,
        )
        X = np.hstack(
            [column.encode(cells, grid, marks) for column, cells, marks in plans]
        )
        blocks = np.hsplit(
            X, [place.stop for place in self.slices]
        )  # which share X's memory
        for view, block in zip(self.views, blocks, strict=False):
            is_shared = block is blocks[-1]
            is_tick = np.repeat(
                [c.kind == "yes/no" for c in view], [c.width for c in view]
            )
            is_absent = grid.lacking(
                [column.name for column in view], allowed=not is_shared
            )
            if not is_tick.all() or (self.ticks_are_findings and not is_shared):
                is_absent |= (np.isnan(block) | is_tick & (block == 0)).all(axis=1)
            block[is_absent] = np.nan
        return X


class Rows(NamedTuple):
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
        Each row's class or None, and its position in `classes` or -1 for scikit-learn's wrappers.
    classes : list of str
        Lowest first if `ordered`, which they are when `grades` was given.
    subjects, rows : ndarray of shape (n_rows,)
        Each row's subject, if that was given, and its number as a spreadsheet shows it.
    columns : DataFrame
        How each column was read.
    notes : list of str
        Everything that was merged, skipped or taken as missing.
    encoding
        Its `apply(path)` returns the `X` of a later file, whose columns are matched by name.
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
        filled, ticked, rows = (
            (~np.isnan(self.X)).sum(axis=0),
            (self.X == 1).sum(axis=0),
            [],
        )
        for v, column, place in self.encoding.places:
            kind = (
                f"{column.width} categories"
                if column.kind == "categories"
                else column.kind
            )
            count = (ticked if column.kind == "yes/no" else filled)[place.start]
            rows.append(
                (v + 1 if v < len(self.views) else "shared", column.name, kind, count)
            )
        return pd.DataFrame(rows, columns=["view", "column", "read as", "filled"])


def _names(columns: Columns) -> list[str]:
    return [cells.name for cells in columns]


def _without_role(
    grid: Grid, features: Columns, labels: Columns, ids: Columns
) -> list[str]:
    """The unused columns. One column may serve for two kinds of label, or of id, and no more."""
    uses = Counter([*_names(features), *set(_names(labels)), *set(_names(ids))])
    grid.problems += [
        f"Column {name!r} is used twice." for name in uses if name and uses[name] > 1
    ]
    return [name for name in grid.cells if name and name not in uses]


def _plan(
    grid: Grid, views: list[Columns], settings: TableSettings
) -> tuple[Encoding, bool]:
    """How to read the views, and whether None is a gap in this table."""
    limit(
        "The views' width", sum(map(len, views)), MAX_FEATURES, "numbers and categories"
    )
    nominal = _names(grid.find(settings.nominal))
    plans = [
        [by_cell.infer(c, grid, c.name in nominal) for c in view] for view in views
    ]
    none_is_gap = by_cell.settle_none(grid, [*chain(*views)], [*chain(*plans)])
    encoding = Encoding(views=plans, has_shared=bool(settings.shared))
    encoding.ticks_are_findings = settings.empty == "lowest"
    limit(
        "The views' width",
        len(encoding.feature_names),
        MAX_FEATURES,
        "numbers and categories",
    )
    return encoding, none_is_gap


def _is_sample(codes: Array, ordered: bool) -> Array:
    """A label that stands only once may be a total's word, unless it is one of the grades."""
    counts = np.bincount(codes + 1)[1:]
    least = 1 if ordered or counts.max(initial=0) < 2 else 2
    return np.isin(codes, np.flatnonzero(counts >= least))


def read_study(source: Source, settings: TableSettings) -> Table:
    """Read a table, or raise one error that names every problem in it."""
    names = [*settings.views, *filter(None, [settings.shared])]
    grid = read_grid(source, [settings.label, *chain(*names)], settings)
    label = grid.find(column_names(settings.label))
    subject = grid.find(settings.subject_columns)
    case = grid.find(column_names(settings.case))
    ids = grid.find(column_names(settings.id_column))
    graded, *views = map(grid.find, [settings.part_grades, *names])
    grid.verbatim, grid.missing = _names(grid.find(settings.verbatim)), settings.missing
    insisted = (
        grid.cells
        if EVERY_COLUMN in settings.insist
        else _names(grid.find(settings.insist))
    )
    if not label or not all(views):
        grid.raise_problems()
    features, first = [*chain(*views)], grid.cells.iloc[:, 0]
    unused = _without_role(grid, features, label + graded, subject + case)
    if not ids and unused.count(first.name) == 1 and first.is_unique:
        ids = [first]

    # What each cell means.
    encoding, none_is_gap = _plan(grid, views, settings)
    own, classes = read_labels(label[0], grid, settings.grades, none_is_gap)
    is_as_given = label[0].name in [*insisted, *grid.verbatim]
    if not (len(settings.grades) or is_as_given):
        refuse_coded_labels(label[0], own, classes, grid)
    if len(set(own) - {NO_LABEL}) < 2 and not grid.problems:
        grid.problems.append(
            f"Column {settings.label!r} needs two or more different labels."
        )
    X, slices = encoding.encode(grid, settings.decimal, features), encoding.slices
    for cells, (_, column, place) in zip(features, encoding.places, strict=True):
        if column.kind == "numbers" and cells.name not in insisted:
            refuse_codes(cells, X[:, place.start], grid)
    parts = np.full((len(X), 1 if case else len(slices)), NO_LABEL)
    for v, cells in enumerate(graded):
        parts[:, v] = read_labels(cells, grid, classes, none=False)[0]

    # What each row is.
    cases = by_case.number_cases(grid, case)
    shared = [
        (column, place) for v, column, place in encoding.places if v == len(slices)
    ]
    is_heading = by_case.fill_cases(grid, X, cases, shared)
    of_parts = bool(case) and _names(graded) == _names(label)
    codes = by_case.label_cases(grid, label[0], own, cases, of_parts)
    present = present_views(X, [slice(slices[-1].stop)] if case else slices)
    if graded or settings.empty == "lowest":
        by_case.check_grades(
            grid, label + graded, np.column_stack([codes, parts]), present, cases
        )
    is_blank = ~present.any(axis=1) & ~is_heading
    grid.refuse_rows(grid.cells.index[is_blank & (settings.empty == "error")], *EMPTY)
    for cells in chain(*views[: len(slices)]):
        errors = cells[is_blank & grid.errors.get(cells.name, False)]
        grid.refuse(errors, "is an error, which does not say that nothing was found.")
    subjects = by_case.read_subjects(grid, subject, cases) if subject else None
    by_case.refuse_strays(grid, X, _is_sample(own, ordered := len(settings.grades) > 0))
    grid.raise_problems()
    return Table(
        X=X,
        views=slices,
        codes=codes,
        classes=classes,
        ordered=ordered,
        subjects=subjects,
        rows=grid.places.row.to_numpy(),
        notes=list(dict.fromkeys(grid.notes)),
        encoding=encoding,
        cases=cases,
        part_codes=parts,
        grid=grid,
        label=label[0].name,
        subject=_names(subject),
        case=_names(case),
        ids=list(dict.fromkeys(_names(ids + case))),
        unused=unused,
        insisted=set(insisted),
        is_checked=EVERY_COLUMN not in settings.insist,
    )


def read_table(
    path: Source,
    label: str,
    views: Sequence[Sequence[str]],
    *,
    grades: Sequence[str] = (),
    subject: str | Sequence[str] = "",
    nominal: Sequence[str] = (),
    verbatim: Sequence[str] = (),
    insist: Sequence[str] = (),
    missing: Sequence[str] = (),
    skip: Sequence[str] = (),
    sheet: str = "",
    encoding: str = "",
    decimal: str = "",
) -> Table:
    """Read a CSV, TSV, xlsx, xls or ods file. One ValueError names every doubtful cell.

    Parameters
    ----------
    path : path, list of paths or DataFrame
    label : str
        The label's column, which is blank where a row is unlabelled.
    views : list of lists of str
        Each view's columns; "a:f" is a range.
    grades : list, default=()
        The labels from lowest to highest, if they are ordered.
    subject : str or list of str, default=""
        The column that says whom each row describes, or several that do so together.
    nominal, verbatim : list of str, default=()
        Columns of categories, whatever they look like. In `verbatim` ones, letter case counts
        and no text means missing by default.
    insist : list of str, default=()
        Columns in which a number such as -999 is a measurement.
    missing, skip : list of str, default=()
        More texts that mean missing, such as "ND" or "age=0", and rows to leave out, such as "7:9".
    sheet, encoding, decimal : str, default=""
        The workbook's sheet, a text file's encoding if it is not UTF-8, and "." or ",".

    Returns
    -------
    Table
    """
    settings = TableSettings.model_construct(**locals())
    check_choice("decimal", decimal, ("", ".", ","))
    if any(
        isinstance(names, str)
        for names in (views, *views, grades, nominal, verbatim, missing)
    ):
        raise ValueError(
            "views must be a list of lists, and grades and the like must be lists."
        )
    return read_study(path, settings)
