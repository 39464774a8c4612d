"""A reader's own data set for Table 1: a table of grades and features."""

import re
from pathlib import Path

import numpy as np

from mcl._base import Array
from mcl.datasets import Source
from mcl.labels import NO_LABEL
from mcl_lab.tables.kinds import MAX_CLASSES
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.spelling import key, title_key
from mcl_lab.tables.spreadsheet import read_grid
from mcl_lab.tables.table import Table
from mcl_lab.tables.user_table import read_study

GRADE, SUBJECT = "grade", "subject"
ID_TITLE = re.compile(r"\bid\b")
FEWEST_IDS = 20  # fewer different numbers may well be a scale
EXPECTED_TIES = 10  # where chance gives this many, measurements never all differ


class _Layout(TableSettings):
    are_parameters = False  # the page has none of them


def _numbers_the_rows(column: Array) -> bool:
    """Whether whole numbers follow the file's order, or avoid each other as ids do."""
    values = column[~np.isnan(column)]
    n_different = len(set(values))
    if n_different < FEWEST_IDS or (values % 1).any():
        return False
    steps = np.diff(values)
    if (steps >= 0).all() or (steps <= 0).all():
        return True
    n_pairs = len(values) * (len(values) - 1) / 2
    expected_ties = n_pairs / (np.ptp(values) + 1)
    return bool(n_different == len(values) and expected_ties > EXPECTED_TIES)


def _refuse_ids(table: Table, file: str) -> None:
    """Every other column is a feature, and an id would give the grades away."""
    for _, column, place in table.encoding.places:
        is_called_id = ID_TITLE.search(title_key(column.name))
        if is_called_id or _numbers_the_rows(table.X[:, place.start]):
            raise ValueError(
                f"Column {column.name!r} of {file} looks like an id, which is no "
                f"feature. Delete it, or call it {SUBJECT}. If it was measured, give "
                "it a name without 'id', and do not sort the rows by it."
            )


def _grades(table: Table, file: str) -> Array:
    """Each row's grade, counted from the lowest."""
    ungraded = table.rows[table.codes == NO_LABEL]
    if len(ungraded):
        raise ValueError(
            f"Row {ungraded[0]} of {file} has no grade. Fill it or remove it."
        )
    try:
        scale = np.array([int(name) for name in table.classes])
    except ValueError:
        found = ", ".join(table.classes)
        raise ValueError(
            f"The grades of {file} must be whole numbers; got {found}."
        ) from None
    if np.ptp(scale) >= MAX_CLASSES:
        raise ValueError(f"The grades of {file} span more than {MAX_CLASSES} steps.")
    return scale[table.codes] - scale.min()


def load_own_source(path: Path) -> Source:
    """Read a table with whole numbers in `grade`, perhaps `subject`, and features."""
    titles = read_grid(path, [GRADE, SUBJECT], _Layout()).cells.columns
    features = [name for name in titles if key(name) not in ("", GRADE, SUBJECT)]
    if not features:
        raise ValueError(f"{path.name} has no feature column beside grade and subject.")
    subject = SUBJECT if SUBJECT in map(key, titles) else ""
    layout = _Layout().model_copy(
        update={"label": GRADE, "views": [features], "subject": subject}
    )
    try:
        table = read_study(path, layout)
    except ValueError as error:
        raise ValueError(
            f"{error}\nCorrect {path.name}. Each row is one sample, with plain numbers "
            "or categories, and a blank cell where a value is missing."
        ) from None
    _refuse_ids(table, path.name)
    grades = _grades(table, path.name)
    subjects = table.rows if table.subjects is None else table.subjects
    n_grades = int(grades.max()) + 1
    return Source(table.X, grades, subjects.astype(str), n_grades, path.stem)
