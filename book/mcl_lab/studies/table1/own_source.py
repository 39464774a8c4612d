"""A reader's graded table as a source for Table 1."""

from pathlib import Path

import numpy as np

from mcl.datasets.pairing import Source
from mcl_lab.tables.cells import MAX_CLASSES
from mcl_lab.tables.settings import FileSettings
from mcl_lab.tables.spreadsheet import key, read_grid
from mcl_lab.tables.user_table import read_table


def load_own_source(path: Path) -> Source:
    """Read a table with a column `grade` of whole numbers, perhaps `subject`, and features."""
    cells = read_grid(path, ["grade", "subject"], FileSettings()).cells
    features = [name for name in cells.columns if key(name) not in ("", "grade", "subject")]
    if not features:
        raise ValueError(f"{path.name} has no feature column beside grade and subject.")
    subject = "subject" if "subject" in map(key, cells.columns) else ""
    table = read_table(path, "grade", [features], subject=subject)
    if len(blank := table.rows[table.codes < 0]):
        raise ValueError(f"Row {blank[0]} of {path.name} has no grade. Fill it or remove it.")
    try:
        grades = np.array([int(name) for name in table.classes])[table.codes]
    except ValueError:
        raise ValueError(
            f"The grades of {path.name} must be whole numbers; got {', '.join(table.classes)}."
        ) from None
    grades -= grades.min()
    if grades.max() >= MAX_CLASSES:
        raise ValueError(f"The grades of {path.name} span more than {MAX_CLASSES} steps.")
    subjects = table.rows if table.subjects is None else table.subjects
    return Source(table.X, grades, subjects.astype(str), int(grades.max()) + 1, path.stem)
