"""What a column's cells mean: numbers, categories or nothing."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from mcl.readers.spreadsheet import key, tidy

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "-", "--", "–", "—", "?", "."}
)
MAX_CATEGORIES = 100


def _number_pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), "[.' ’]" if decimal == "," else "[,' ’]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return re.compile(rf"[-+−]?({whole}({point}\d*)?|{point}\d+)(e[-+]?\d+)?", re.ASCII)


NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}
# Such as 12 mm, 5%, <3, $4, (7) or a date: no number, and no category either.
NEARLY_NUMBER = re.compile(r"[-+<>~=≤≥$€£(' ]*\d[\d.,:/ -]*([a-zµ°%$€£/)²³ ]{0,6})")


def _readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that can read it."""
    return {
        mark: float(re.sub(rf"[^-\de{mark}]", "", text.replace("−", "-")).replace(",", "."))
        for mark, pattern in NUMBER.items()
        if pattern.fullmatch(text)
    }


def _is_native_number(cell: Any) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def decimal_marks(cells: pd.Series) -> set[str]:
    """The marks that some cell proves to be decimal, as 1,5 does and 1,500 does not."""
    readings = (_readings(key(cell)) for cell in cells.unique() if isinstance(cell, str))
    return {mark for reading in readings if len(reading) == 1 for mark in reading}


def cell_error(cells: pd.Series, cell: Any, problem: str) -> ValueError:
    row = (cells == cell).idxmax()
    return ValueError(f"Row {row}, column {cells.name!r}: {tidy(cell)!r} {problem}")


def looks_numeric(cells: pd.Series) -> bool:
    """Whether at least half of the filled cells are numbers, or nearly so."""
    counts = cells.value_counts()
    votes = [
        (bool(_readings(text) or NEARLY_NUMBER.fullmatch(text)), count)
        for cell, count in counts.items()
        if (text := key(cell)) not in MISSING | {"none"}
    ]
    return 2 * sum(count for numeric, count in votes if numeric) >= sum(c for _, c in votes)


def to_numbers(cells: pd.Series, marks: Collection[str]) -> pd.Series:
    """Read numbers, given the decimal marks that are in use."""

    def read(cell: Any) -> float:
        if _is_native_number(cell):
            return float(cell)
        if key(cell) in MISSING | {"none"}:
            return np.nan
        readings = _readings(key(cell))
        values = {value for mark, value in readings.items() if mark in (marks or NUMBER)}
        if len(values) > 1:
            raise cell_error(cells, cell, "has two readings. Set decimal to '.' or ','.")
        if not values or not abs(value := values.pop()) < 1e100:
            fix = (
                "Correct it or leave it blank; if the column holds categories, list it in nominal."
            )
            raise cell_error(cells, cell, f"is not a plain number. {fix}")
        return value

    return cells.map({cell: read(cell) for cell in cells.unique()}).astype(float)


def category_key(cell: Any) -> str:
    """Like `key`, and 2.0 is 2: spreadsheets write either."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key(cell))


def to_categories(cells: pd.Series, missing: Collection[str]) -> tuple[pd.Series, dict[str, str]]:
    """Return each cell's key, NaN if it is missing, and each key's commonest spelling."""
    spellings: dict[str, str] = {}
    for cell in cells.value_counts().index:
        if (name := category_key(cell)) not in missing:
            spellings.setdefault(name, tidy(cell) if name == key(cell) else name)
    keys = cells.map({cell: category_key(cell) for cell in cells.unique()})
    return keys.where(keys.isin(spellings)), dict(sorted(spellings.items()))


def one_hot(cells: pd.Series, missing: Collection[str]) -> np.ndarray:
    keys, spellings = to_categories(cells, missing)
    if len(spellings) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {cells.name!r} has {len(spellings)} different texts, over the limit of "
            f"{MAX_CATEGORIES} categories. Leave it out if it holds names or notes."
        )
    columns = [np.where(keys.isna(), np.nan, keys == name) for name in spellings or [""]]
    return np.column_stack(columns)
