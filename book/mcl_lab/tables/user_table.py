"""Reading a reader's first table: its columns' roles, its cells, and then its rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array, check_choice
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.tables import cases as by_case
from mcl_lab.tables.codes import refuse_coded_labels, refuse_codes
from mcl_lab.tables.earlier import EVERY_COLUMN
from mcl_lab.tables.encoding import Encoding
from mcl_lab.tables.grid import Grid, limit
from mcl_lab.tables.kinds import infer, read_labels, settle_none
from mcl_lab.tables.settings import TableSettings, column_names
from mcl_lab.tables.spreadsheet import Source, read_grid
from mcl_lab.tables.strays import refuse_strays
from mcl_lab.tables.table import Table

Columns = list[pd.Series]
MAX_FEATURES = 1_000
EMPTY = (
    " has no value in any view.",
    "Fill it, list it in skip, or set empty to lowest for a new run.",
)


class Roles(NamedTuple):
    """The columns that the reader has named."""

    label: pd.Series
    subject: Columns
    case: Columns
    ids: Columns
    part_grades: Columns
    views: list[Columns]  # any shared columns come last
    insisted: set[str]

    @property
    def features(self) -> Columns:
        return list(chain(*self.views))


def _names(columns: Columns) -> list[str]:
    return [cells.name for cells in columns]


def _find_roles(grid: Grid, views: list[list[str]], settings: TableSettings) -> Roles:
    label = grid.find(column_names(settings.label))
    subject = grid.find(settings.subject_columns)
    case = grid.find(column_names(settings.case))
    ids = grid.find(column_names(settings.id_column))
    part_grades = grid.find(settings.part_grades)
    features = [grid.find(names) for names in views]

    grid.verbatim = _names(grid.find(settings.verbatim))
    grid.missing = settings.missing
    if EVERY_COLUMN in settings.insist:
        insisted = set(grid.cells)
    else:
        insisted = set(_names(grid.find(settings.insist)))
    if not label or not all(features):
        grid.raise_problems()
    return Roles(label[0], subject, case, ids, part_grades, features, insisted)


def _unused(grid: Grid, roles: Roles) -> list[str]:
    """The columns without a role. One may be two kinds of label, or of id, at most."""
    labels = {roles.label.name, *_names(roles.part_grades)}
    owners = set(_names(roles.subject + roles.case))
    uses = Counter([*_names(roles.features), *labels, *owners])
    for name, count in uses.items():
        if name and count > 1:
            grid.problems.append(f"Column {name!r} is used twice.")
    return [name for name in grid.cells if name and name not in uses]


def _ids(grid: Grid, roles: Roles, unused: list[str]) -> list[str]:
    """The columns that name a row in predictions.csv."""
    names = _names(roles.ids)
    first = grid.cells.iloc[:, 0]
    if not names and unused.count(first.name) == 1 and first.is_unique:
        names = [first.name]
    return list(dict.fromkeys(names + _names(roles.case)))


def _limit_width(width: int) -> None:
    limit("The views' width", width, MAX_FEATURES, "numbers and categories")


def _plan(grid: Grid, roles: Roles, settings: TableSettings) -> tuple[Encoding, bool]:
    """How to read the views, and whether None is a gap in this table."""
    _limit_width(len(roles.features))
    nominal = _names(grid.find(settings.nominal))
    views = []
    for view in roles.views:
        views.append([infer(cells, grid, cells.name in nominal) for cells in view])
    none_is_gap = settle_none(grid, roles.features, list(chain(*views)))
    encoding = Encoding(
        views=views,
        has_shared=bool(settings.shared),
        ticks_are_findings=settings.empty == "lowest",
    )
    _limit_width(len(encoding.feature_names))
    return encoding, none_is_gap


def _read_label(
    grid: Grid, roles: Roles, settings: TableSettings, none_is_gap: bool
) -> tuple[Array, list[str]]:
    """The code that stands in each row, and the classes."""
    codes, classes = read_labels(roles.label, grid, settings.grades, none_is_gap)
    is_as_given = roles.label.name in [*roles.insisted, *grid.verbatim]
    if not (len(settings.grades) or is_as_given):
        refuse_coded_labels(roles.label, codes, classes, grid)
    n_labels = len(set(codes) - {NO_LABEL})
    if n_labels < 2 and not grid.problems:
        problem = f"Column {settings.label!r} needs two or more different labels."
        grid.problems.append(problem)
    return codes, classes


def _read_features(grid: Grid, roles: Roles, encoding: Encoding, decimal: str) -> Array:
    X = encoding.encode(grid, decimal, roles.features)
    for cells, (_, column, place) in zip(roles.features, encoding.places, strict=True):
        if column.kind == "numbers" and cells.name not in roles.insisted:
            refuse_codes(cells, X[:, place.start], grid)
    return X


def _read_part_grades(
    grid: Grid, roles: Roles, classes: list[str], n_views: int
) -> Array:
    """A column of codes for each view, or with cases one for the rows themselves."""
    codes = np.full((len(grid.cells), 1 if roles.case else n_views), NO_LABEL)
    for v, cells in enumerate(roles.part_grades):
        codes[:, v], _ = read_labels(cells, grid, classes, none_is_gap=False)
    return codes


def _refuse_blank_rows(
    grid: Grid, views: list[Columns], is_blank: Array, settings: TableSettings
) -> None:
    if settings.empty == "error":
        grid.refuse_rows(grid.cells.index[is_blank], *EMPTY)
    for cells in chain(*views):
        errors = cells[is_blank & grid.errors.get(cells.name, False)]
        grid.refuse(errors, "is an error, which does not say that nothing was found.")


def _is_sample(codes: Array, is_ordered: bool) -> Array:
    """A label that stands only once may be a total's word, unless it is a grade."""
    counts = np.bincount(codes[codes != NO_LABEL])
    all_stand_once = counts.max(initial=0) < 2
    least = 1 if is_ordered or all_stand_once else 2
    return np.isin(codes, np.flatnonzero(counts >= least))


def read_study(source: Source, settings: TableSettings) -> Table:
    """Read a table, or raise one error that names every problem in it."""
    view_names = list(settings.views)
    if settings.shared:
        view_names.append(settings.shared)
    grid = read_grid(source, [settings.label, *chain(*view_names)], settings)
    roles = _find_roles(grid, view_names, settings)
    unused = _unused(grid, roles)
    is_ordered = len(settings.grades) > 0

    # What each cell means.
    encoding, none_is_gap = _plan(grid, roles, settings)
    views = encoding.slices
    stated, classes = _read_label(grid, roles, settings, none_is_gap)
    X = _read_features(grid, roles, encoding, settings.decimal)
    part_codes = _read_part_grades(grid, roles, classes, len(views))

    # Which case each row belongs to, and what it takes from that.
    cases = by_case.number_cases(grid, roles.case)
    is_heading = by_case.fill_cases(grid, X, cases, encoding.shared_places)
    if roles.case and _names(roles.part_grades) == [roles.label.name]:
        codes = by_case.labels_from_parts(grid, stated, cases)
    else:
        codes = by_case.stated_labels(grid, roles.label, stated, cases)

    # Whether each row makes sense. With cases, a row is one part whatever it fills.
    present = present_views(X, [slice(views[-1].stop)] if roles.case else views)
    if roles.part_grades or settings.empty == "lowest":
        columns = [roles.label, *roles.part_grades]
        grades = np.column_stack([codes, part_codes])
        by_case.check_grades(grid, columns, grades, present, cases)
    is_blank = ~present.any(axis=1) & ~is_heading
    _refuse_blank_rows(grid, roles.views[: len(views)], is_blank, settings)
    subjects = None
    if roles.subject:
        subjects = by_case.read_subjects(grid, roles.subject, cases)
    refuse_strays(grid, X, _is_sample(stated, is_ordered))
    grid.raise_problems()

    return Table(
        X=X,
        views=views,
        codes=codes,
        classes=classes,
        ordered=is_ordered,
        subjects=subjects,
        rows=grid.places.row.to_numpy(),
        notes=list(dict.fromkeys(grid.notes)),
        encoding=encoding,
        cases=cases,
        part_codes=part_codes,
        grid=grid,
        label=roles.label.name,
        subject=_names(roles.subject),
        case=_names(roles.case),
        ids=_ids(grid, roles, unused),
        unused=unused,
        insisted=roles.insisted,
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
    """Read a CSV, TSV, xlsx, xls or ods file. One error names every doubtful cell.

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
        Columns of categories, whatever they look like. In `verbatim` ones, letter
        case counts and no text means missing by default.
    insist : list of str, default=()
        Columns in which a number such as -999 is a measurement or a class.
    missing, skip : list of str, default=()
        More texts that mean missing, such as "ND" or "age=0", and rows to leave
        out, such as "7:9".
    sheet, encoding, decimal : str, default=""
        The workbook's sheet, a text file's encoding if it is not UTF-8, and its
        decimal mark, "." or ",".

    Returns
    -------
    Table
    """
    settings = TableSettings.model_construct(**locals())
    check_choice("decimal", decimal, ("", ".", ","))
    lists = [views, *views, grades, nominal, verbatim, missing]
    if any(isinstance(names, str) for names in lists):
        raise ValueError(
            "views must be a list of lists, and grades and the like must be lists."
        )
    return read_study(path, settings)
