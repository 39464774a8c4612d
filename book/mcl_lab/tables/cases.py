"""A reader's table with what `own_data` adds to it: cases, ids, shared columns, part grades."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.tables.cells import default_gaps, each
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.spreadsheet import Grid, key, listed, read_grid, tidy
from mcl_lab.tables.user_table import (
    Table,
    gaps_in,
    read_labels,
    read_names,
    refuse_empty_rows,
    table_from,
)

EMPTY_CURE = "Fill it or remove it, or set empty to lowest if nothing was found."


@dataclass(frozen=True)
class CaseTable(Table):
    """The shared columns follow those of the last view. Each row's code is that of its case."""

    cases: Array  # numbered from 0; without a case column, each row is its own
    part_codes: Array  # (n_rows, n_views), or with a case column (n_rows, 1)
    names: pd.DataFrame  # the reader's id and case columns
    case: str  # the case column's name, if any

    @property
    def has_part(self) -> Array:
        return np.asarray(present_views(self.X, self.views).any(axis=1))


def number_cases(grid: Grid, case: Sequence[pd.Series], verbatim: bool) -> Array:
    if not case:
        return np.arange(len(grid.cells))
    return pd.factorize(read_names(case[0], grid, "case", verbatim))[0]


def as_typed(grid: Grid, columns: Sequence[pd.Series]) -> pd.DataFrame:
    return pd.DataFrame({c.name: each(c, tidy) for c in columns}, range(len(grid.cells)))


def _own_id(grid: Grid, used: set[str]) -> list[pd.Series]:
    """The first column, if it has no other use and tells all the rows apart."""
    first = grid.cells.iloc[:, 0]
    return [first] if first.name and first.name not in used and first.is_unique else []


def _label_cases(grid: Grid, cells: pd.Series, codes: Array, cases: Array) -> Array:
    """Give each row its case's label, which one row of the case is enough to state."""
    highest = pd.Series(codes).groupby(cases).transform("max").to_numpy()
    cure = "If these are the parts' own grades, give this column as part_grades too."
    differs = (codes != NO_LABEL) & (codes != highest)
    grid.refuse(cells[differs], f"differs from another label of its case. {cure}")
    return highest


def _worst_of_cases(codes: Array, cases: Array) -> Array:
    """Each case's highest grade, which is unknown if one of its rows has none."""
    by_case = pd.Series(codes).groupby(cases)
    return np.where(by_case.transform("min") == NO_LABEL, NO_LABEL, by_case.transform("max"))


def _check_grades(
    grid: Grid, study: CaseTable, label: pd.Series, graded: Sequence[pd.Series]
) -> None:
    """Refuse labels that cannot be the highest grade of their parts."""
    present = study.has_part[:, None] if study.case else present_views(study.X, study.views)
    labelled = study.codes != NO_LABEL
    for cells, codes, there in zip(graded, study.part_codes.T, present.T, strict=False):
        # A row that stands for "nothing found" may carry the lowest grade.
        grid.refuse(cells[~there & (codes > 0)], "grades a part whose columns are blank.")
        grid.refuse(cells[labelled & (codes > study.codes)], "is above the label.")
    could_be = np.where(study.part_codes == NO_LABEL, len(study.classes), study.part_codes)
    highest = pd.Series((could_be * present).max(axis=1)).groupby(study.cases).transform("max")
    too_high = study.codes > highest.to_numpy()
    grid.refuse(label[too_high], "is above the grade of every part, or there is no part.")


def read_study(path: Path, settings: TableSettings) -> CaseTable:
    """Read the file, or raise one error that names every problem in it."""
    views = [*settings.views, *([settings.shared] if settings.shared else [])]
    names = [settings.label, *(name for view in views for name in view)]
    grid = read_grid(path, names, settings.sheet, settings.encoding)
    case, ids = (grid.find([name] if name else []) for name in (settings.case, settings.id_column))
    graded, verbatim = grid.find(settings.part_grades), {key(name) for name in settings.verbatim}
    reading = {"grades", "subject", "nominal", "verbatim", "missing", "decimal"}
    table = table_from(grid, settings.label, views, **settings.model_dump(include=reading))
    (label,), subject = grid.find([settings.label]), grid.find(filter(None, [settings.subject]))

    features = table.encoding.names
    for cells in (*case, *graded):
        if cells.name in features:
            grid.problems.append(f"Column {cells.name!r} is in a view, and has another use too.")
    used = {*features, *(cells.name for cells in (label, *subject, *case, *graded))}
    ids = ids or _own_id(grid, used)
    if unused := [name for name in grid.cells.columns if name and name not in used]:
        grid.notes.append(f"Columns that no method sees: {listed(unused, 50)}.")

    cases = number_cases(grid, case, key(settings.case) in verbatim)
    part_codes = np.full((len(cases), 1 if case else len(settings.views)), NO_LABEL)
    for codes, cells in zip(part_codes.T, graded, strict=False):
        gaps = default_gaps(cells) | gaps_in(cells.name, settings.missing)
        codes[:] = read_labels(cells, grid, table.classes, gaps, key(cells.name) in verbatim)[0]
    if case and graded and graded[0].name == label.name:
        codes = _worst_of_cases(table.codes, cases)
        grid.notes.append("A case's label is its highest grade, if all of its rows are graded.")
    else:
        codes = _label_cases(grid, label, table.codes, cases)
    if case and subject:
        first = pd.Series(table.subjects).groupby(cases).transform("first").to_numpy()
        grid.refuse(subject[0][first != table.subjects], "differs from its case's first subject.")

    table = replace(
        table,
        views=table.views[: len(settings.views)],
        codes=codes,
        columns=table.columns.replace({"view": {len(settings.views) + 1: "shared"}}),
        notes=list(dict.fromkeys(grid.notes)),
    )
    study = CaseTable(
        **vars(table),
        cases=cases,
        part_codes=part_codes,
        names=as_typed(grid, [*ids, *case]),
        case=case[0].name if case else "",
    )
    if settings.empty == "error":
        refuse_empty_rows(grid, study.X, study.views, EMPTY_CURE)
    if graded or settings.empty == "lowest":
        _check_grades(grid, study, label, graded)
    grid.raise_problems()
    return study
