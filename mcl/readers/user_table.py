"""A reader's table as views, labels and subjects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._names import unknown
from mcl.labels import NO_LABEL
from mcl.readers import cells as meaning
from mcl.readers.spreadsheet import key, read_cells
from mcl.views import present_views, stack_views

MAX_CLASSES, MAX_FEATURES = 50, 1_000


@dataclass(frozen=True)
class UserTable:
    X: Array
    views: list[slice]
    codes: Array  # positions in `classes`, or NO_LABEL
    classes: list[str]
    ordered: bool
    subjects: Array | None
    rows: Array  # as a spreadsheet numbers them
    columns: pd.DataFrame  # how each view column was read


def _position(header: Sequence[str], name: str) -> int:
    found = [i for i, title in enumerate(header) if title == name]
    found = found or [i for i, title in enumerate(header) if key(title) == key(name)]
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are called {name!r}. Give each its own name.")
    if not found:
        raise unknown("column", name, [title for title in header if title])
    return found[0]


def _positions(header: Sequence[str], names: Sequence[str]) -> list[int]:
    """Find columns by name. "first:last" stands for all columns from one to the other."""
    positions: list[int] = []
    for name in names:
        is_range = name.count(":") == 1 and key(name) not in map(key, header)
        ends = [_position(header, end) for end in (name.split(":") if is_range else [name])]
        positions += range(min(ends), max(ends) + 1)
    return positions


def _labels(
    cells: pd.Series, grades: Sequence[str], missing: Collection[str]
) -> tuple[Array, list[str]]:
    order = [meaning.category_key(grade) for grade in grades]
    if len(set(order)) < len(order):
        raise ValueError(f"grades lists one grade twice: {list(grades)}.")
    keys, spellings = meaning.to_categories(cells, set(missing) - set(order))
    if grades and (strangers := cells[keys.notna() & ~keys.isin(order)]).size:
        raise meaning.cell_error(
            cells, strangers.iloc[0], f"is not among the grades {list(grades)}."
        )
    if not 2 <= len(spellings) <= MAX_CLASSES:
        raise ValueError(
            f"Column {cells.name!r} has {len(spellings)} different labels; "
            f"from 2 to {MAX_CLASSES} are needed."
        )
    return pd.Index(order or list(spellings)).get_indexer(keys), list(grades or spellings.values())


def _subjects(cells: pd.Series) -> Array:
    keys, spellings = meaning.to_categories(cells, meaning.MISSING)
    if keys.isna().any():
        raise ValueError(
            f"Row {keys.isna().idxmax()}, column {cells.name!r}: the subject is blank."
        )
    return keys.map(spellings).to_numpy(dtype=object)


def read_user_table(
    path: Path,
    label: str,
    views: Sequence[Sequence[str]],
    *,
    grades: Sequence[str] = (),
    subject: str = "",
    nominal: Sequence[str] = (),
    sheet: str = "",
    encoding: str = "utf-8-sig",
    decimal: str = "",
) -> UserTable:
    """Read the file, or raise an error that names the row, the column and the cause."""
    names = [label, *(part for view in views for name in view for part in {name, *name.split(":")})]
    grid, separator = read_cells(path, names, sheet=sheet, encoding=encoding)
    header = grid.columns.tolist()
    targets = [_position(header, name) for name in (label, subject) if name]
    view_columns = [_positions(header, view) for view in views]
    used = [i for columns in view_columns for i in columns]
    if twice := [i for i in used + targets if (used + targets).count(i) > 1]:
        raise ValueError(
            f"Column {header[twice[0]]!r} is used twice among label, subject and views."
        )
    if key(grid.iloc[-1, 0]) in ("total", "totals", "sum", "mean", "average"):
        raise ValueError(f"Row {grid.index[-1]} looks like a summary, not a sample. Remove it.")

    cells = {i: grid.iloc[:, i] for i in used + targets}
    categorical = _positions(header, nominal)
    numeric = [i for i in used if i not in categorical and meaning.looks_numeric(cells[i])]
    proven = {i: meaning.decimal_marks(cells[i]) for i in numeric}
    in_file = set().union(*proven.values()) or ({"."} if separator == "," else set())
    # "None" is often a category. It means missing only in a file that uses it among numbers.
    none_is_blank = any("none" in map(key, cells[i].unique()) for i in numeric)
    missing = meaning.MISSING | ({"none"} if none_is_blank else set())

    encoded = {}
    for i in used:
        if i in numeric:
            marks = set(decimal) or proven[i] or in_file
            encoded[i] = meaning.to_numbers(cells[i], marks).to_numpy()[:, None]
        else:
            encoded[i] = meaning.one_hot(cells[i], missing)
        if sum(block.shape[1] for block in encoded.values()) > MAX_FEATURES:
            raise ValueError(
                f"The views are over the limit of {MAX_FEATURES:,} numbers and categories."
            )
    X, slices = stack_views([np.hstack([encoded[i] for i in view]) for view in view_columns])
    if len(empty := grid.index[~present_views(X, slices).any(axis=1)]):
        raise ValueError(
            f"Row {empty[0]} has no value in any view's columns. Fill it or remove it."
        )

    codes, classes = _labels(cells[targets[0]], grades, missing)
    summary = pd.DataFrame(
        {
            "view": v + 1,
            "column": header[i],
            "read as": "numbers" if i in numeric else f"{encoded[i].shape[1]} categories",
            "filled": int((~np.isnan(encoded[i][:, 0])).sum()),
        }
        for v, view in enumerate(view_columns)
        for i in view
    )
    subjects = _subjects(cells[targets[1]]) if subject else None
    codes = np.where(codes < 0, NO_LABEL, codes)
    return UserTable(
        X, slices, codes, classes, bool(grades), subjects, grid.index.to_numpy(), summary
    )
