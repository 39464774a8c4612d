"""Numbers as people write them, with a point or a comma as their decimal mark."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from mcl_lab.tables.grid import Grid
from mcl_lab.tables.spelling import PLAIN, each, key

MOST_DIGITS = 100  # a larger number would overflow in a fit
LARGEST = 10.0**MOST_DIGITS


def _pattern(mark: str) -> re.Pattern[str]:
    """What a number looks like under this decimal mark, with or without thousands."""
    point = re.escape(mark)
    thousands = "[.' ’]" if mark == "," else "[,' ’]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    return re.compile(rf"[-+−]?({whole}({point}\d*)?|{point}\d+)(e[-+]?\d+)?", re.ASCII)


PATTERNS = {mark: _pattern(mark) for mark in ".,"}


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that can read it."""
    values = {}
    for mark, pattern in PATTERNS.items():
        if pattern.fullmatch(text):
            bare = re.sub(rf"[^-\de{mark}]", "", text.replace("−", "-"))
            values[mark] = float(bare.replace(",", "."))
    return values


def decimal_marks(cells: pd.Series) -> set[str]:
    """The marks that some cell proves to be decimal, as 1,5 does and 1,500 does not."""
    texts = {key(cell) for cell in set(cells.tolist()) if isinstance(cell, str)}
    proven = set()
    for text in texts:
        marks = [mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(text)]
        if len(marks) == 1:
            proven.update(marks)
    return proven


def shortest(text: str) -> str:
    """A decimal number without its last zeros: 9,000 is 9, and 2,50 is 2.5."""
    parts = re.fullmatch(r"(-?\d+)[.,](\d*?)0*", text)
    if not parts:
        return text
    whole, decimals = parts.groups()
    return f"{whole}.{decimals}" if decimals else whole


def read_numbers(cells: pd.Series, grid: Grid, marks: Collection[str]) -> list[float]:
    """Each cell's number under the decimal `marks`, or 0 where it is refused."""

    def possible_values(cell: Any) -> set[float]:
        if not isinstance(cell, str):
            return {cell} if abs(cell) < LARGEST else set()
        if marks == {"."} and PLAIN.fullmatch(cell) and len(cell) < MOST_DIGITS:
            return {float(cell)}
        by_mark = readings(key(cell))
        values = {by_mark[mark] for mark in marks or PATTERNS if mark in by_mark}
        return {value for value in values if abs(value) < LARGEST}

    options = each(cells, possible_values)
    counts = np.array([len(values) for values in options])
    grid.refuse(
        cells[counts == 0],
        "is not a plain number.",
        "Correct it, list it in missing, or list the column in nominal.",
    )
    grid.refuse(cells[counts > 1], "has two readings.", "Set decimal to '.' or ','.")
    return [min(values, default=0) for values in options]
