"""A reader's table as views, labels, subjects and cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array, check_choice
from mcl.labels import NO_LABEL
from mcl.views import present_views, stack_views
from mcl_lab.tables import cases as by_case
from mcl_lab.tables.cells import (
    Column,
    decimal_marks,
    infer,
    read_labels,
    refuse_codes,
    settle_none,
)
from mcl_lab.tables.settings import FileSettings, TableSettings
from mcl_lab.tables.spreadsheet import Grid, Source, limit, own_items, read_grid

Columns = Sequence[pd.Series]
MAX_FEATURES = 1_000
EMPTY = " has no value in any view. Fill it, list it in skip, or set empty to lowest for a new run."


class Encoding(BaseModel):
    """How each view's columns become numbers. `model_dump` gives it as plain data."""

    views: list[list[Column]]
    has_shared: bool = False  # then the last of `views` holds the shared columns
    ticks_are_findings: bool = False  # then a view of ticks alone is absent where it has none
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
        return [", ".join(view if len(view) < 5 else [view[0], "…", view[-1]]) for view in names]

    @property
    def places(self) -> list[list[tuple[Column, slice]]]:
        """Each view's columns, with where they stand in X."""
        ends = iter(np.cumsum([column.width for column in chain(*self.views)]))
        return [[(c, slice((end := next(ends)) - c.width, end)) for c in v] for v in self.views]

    def apply(self, path: Source, **options: str) -> Array:
        """Read a later file into the same columns of X, with its sheet, encoding or decimal."""
        how = FileSettings.parse(options)
        X, _ = self.model_copy().encode(grid := read_grid(path, self.names, how), how.decimal)
        grid.raise_problems()
        return X

    def _marks(self, grid: Grid, columns: Columns, decimal: str) -> list[set[str]]:
        """Each column's decimal marks: as given, or as it, its file or the first table proves."""
        pairs = zip(chain(*self.views), columns, strict=True)
        proven = [decimal_marks(cells) if c.kind == "numbers" else set() for c, cells in pairs]
        if len(in_file := set().union(*proven)) == 1:
            self.decimal = min(in_file)
        in_file = in_file or set(self.decimal) or ({"."} if grid.separator == "," else set())
        return [set(decimal) or own or in_file for own in proven]

    def encode(self, grid: Grid, decimal: str, columns: Columns = ()) -> tuple[Array, list[slice]]:
        """Encode `columns`, or else those of the grid that have the right names."""
        columns = columns or grid.find(self.names, ranges=False)
        if len(columns) < len(self.names):
            grid.raise_problems()
        waiting, blocks = zip(columns, self._marks(grid, columns, decimal), strict=True), []
        for view in self.views:
            own = [(column, *next(waiting)) for column in view]
            block = np.hstack([column.encode(cells, grid, marks) for column, cells, marks in own])
            is_shared = self.has_shared and view is self.views[-1]
            is_tick = np.repeat([c.kind == "yes/no" for c in view], [c.width for c in view])
            if not is_tick.all() or (self.ticks_are_findings and not is_shared):
                block[(np.isnan(block) | is_tick & (block == 0)).all(axis=1)] = np.nan
            # A file may lack a whole view, which is then absent, but no single column.
            lacks = [np.broadcast_to(grid.lacks.get(x.name, False), len(x)) for _, x, _ in own]
            block[is_absent := np.all(lacks, axis=0) & (not is_shared)] = np.nan
            for (_, x, _), rows in zip(own, lacks, strict=True):
                grid.refuse_rows(x.index[rows & ~is_absent][:1], f": its file lacks {x.name!r}.")
            blocks.append(block)
        X, slices = stack_views(blocks)
        return X, slices[: len(slices) - self.has_shared]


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
    case: str  # the case column's name, if any
    notes: list[str]
    encoding: Encoding
    cases: Array  # numbered from 0; without a case column, each row is its own
    part_codes: Array  # (n_rows, n_views), or with a case column (n_rows, 1)
    grid: Grid
    subject: str  # the subject column's name, if any
    unused: list[str]  # the columns that have no role

    @property
    def y(self) -> Array:
        return np.array([*self.classes, None], dtype=object)[self.codes]

    @property
    def has_part(self) -> Array:
        return np.asarray(present_views(self.X, self.views).any(axis=1))

    @property
    def columns(self) -> pd.DataFrame:
        filled, ticked, rows = (~np.isnan(self.X)).sum(axis=0), (self.X == 1).sum(axis=0), []
        for v, view in enumerate(self.encoding.places, 1):
            for column, place in view:
                kind = f"{column.width} categories" if column.kind == "categories" else column.kind
                count = (ticked if column.kind == "yes/no" else filled)[place.start]
                number = v if v <= len(self.views) else "shared"
                rows.append((number, column.name, kind, count))
        return pd.DataFrame(rows, columns=["view", "column", "read as", "filled"])


def read_study(source: Source, settings: TableSettings) -> Table:
    """Read a table, or raise one error that names every problem in it."""
    views = [*settings.views, *filter(None, [settings.shared])]
    grid = read_grid(source, [settings.label, *chain(*views)], settings)
    roles = settings.label, settings.subject, settings.case, settings.id_column
    label, subject, case, _ = (grid.find(filter(None, [name])) for name in roles)
    graded, *found = (grid.find(names) for names in (settings.part_grades, *views))
    nominal = {cells.name for cells in grid.find(settings.nominal)}
    verbatim = {cells.name for cells in grid.find(settings.verbatim)}
    if not label or not all(found):
        grid.raise_problems()
    features = [*chain(*found)]
    limit("The views' width", len(features), MAX_FEATURES, "numbers and categories")
    uses = Counter(cells.name for cells in features)
    for alike in (label + graded, subject + case):  # one column may serve both
        uses.update({cells.name for cells in alike})
    grid.problems += [f"Column {name!r} is used twice." for name in uses if name and uses[name] > 1]

    def how(cells: pd.Series) -> tuple[set[str], bool]:
        return own_items(cells.name, settings.missing), cells.name in verbatim

    plans = [[infer(c, grid, c.name in nominal, *how(c)) for c in view] for view in found]
    empty = settings.empty == "lowest"
    encoding = Encoding(views=plans, has_shared=bool(settings.shared), ticks_are_findings=empty)
    none_is_gap = settle_none(grid, features, [*chain(*plans)])
    width = sum(column.width for column in chain(*plans))
    limit("The views' width", width, MAX_FEATURES, "numbers and categories")
    own, classes = read_labels(label[0], grid, settings.grades, *how(label[0]), none_is_gap)
    if len(set(own) - {NO_LABEL}) < 2 and not grid.problems:
        grid.problems.append(f"Column {settings.label!r} needs two or more different labels.")
    X, slices = encoding.encode(grid, settings.decimal, features)
    insisted = {cells.name for cells in grid.find(settings.insist)}
    for cells, (column, place) in zip(features, chain(*encoding.places), strict=True):
        if column.kind == "numbers" and cells.name not in insisted:
            refuse_codes(cells, X[:, place.start], grid)

    by = case[0].name if case else ""
    cases = by_case.number_cases(grid, case, by in verbatim)
    is_heading = by_case.fill_cases(grid, X, cases, chain(*encoding.places[len(slices) :]))
    of_parts = bool(case and graded and graded[0].name == label[0].name)
    codes = by_case.label_cases(grid, label[0], own, cases, of_parts)
    parts = np.full((len(X), 1 if case else len(slices)), NO_LABEL)
    for v, cells in enumerate(graded):
        parts[:, v] = read_labels(cells, grid, classes, *how(cells), False)[0]
    present = present_views(X, [slice(slices[-1].stop)] if case else slices)
    if graded or empty:
        by_case.check_grades(grid, label + graded, np.column_stack([codes, parts]), present, cases)
    is_blank = ~present.any(axis=1) & ~is_heading
    grid.refuse_rows([] if empty else grid.cells.index[is_blank], EMPTY)
    for cells in chain(*found[: len(slices)]):
        errors = cells[is_blank & grid.errors.get(cells.name, False)]
        grid.refuse(errors, "is an error, which does not say that nothing was found.")
    subjects = None
    if subject:
        subjects = by_case.read_names(subject[0], grid, "subject", subject[0].name in verbatim)
        first = pd.Series(subjects).groupby(cases).transform("first").to_numpy()
        grid.refuse(subject[0][first != subjects], "differs from its case's first subject.")
    # A label that stands only once may be a total's word, unless it is one of the grades.
    counts, ordered = np.bincount(own + 1)[1:], len(settings.grades) > 0
    least = 1 if ordered or counts.max(initial=0) < 2 else 2
    by_case.refuse_strays(grid, X, np.isin(own, np.flatnonzero(counts >= least)))
    grid.raise_problems()
    return Table(
        X=X,
        views=slices,
        codes=codes,
        classes=classes,
        ordered=ordered,
        subjects=subjects,
        rows=grid.places.row.to_numpy(),
        case=by,
        notes=list(dict.fromkeys(grid.notes)),
        encoding=encoding,
        cases=cases,
        part_codes=parts,
        grid=grid,
        subject=subject[0].name if subject else "",
        unused=[name for name in grid.cells if name and name not in uses],
    )


def read_table(
    path: Source,
    label: str,
    views: Sequence[Sequence[str]],
    *,
    grades: Sequence[str] = (),
    subject: str = "",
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
    subject : str, default=""
        The column that says whom or what each row describes.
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
    if any(isinstance(names, str) for names in (views, *views, grades, nominal, verbatim, missing)):
        raise ValueError("views must be a list of lists, and grades and the like must be lists.")
    return read_study(path, settings)
