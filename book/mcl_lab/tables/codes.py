"""Numbers such as -999, which people write for "not measured" or "no answer"."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl_lab.tables.grid import Grid

CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|88+|77+)|-\d")
SURVEY_CODES = [7, 8]  # beside 9, for "refused" and "don't know"
FEWEST_ROWS = 20  # fewer show too little of what the measurements are like
REPEATED = 3  # times
LARGE = 90  # a code above this is suspect even if it stands once
# How many times its own span a value must lie beyond the rest, and how many different
# values that rest needs. A repeated value that looks like no code must be further out.
FOR_CODES, FOR_OTHERS = (1, 2), (10, 5)
STEPS_BELOW = 5  # how far a scale may reach below its other values, if that is below 0
WELL_FILLED = 10  # rows at a scale's end, which is then no thin tail
LOPSIDED = 3  # a scale that reaches this much further above 0 than below starts at 0


def _look_like_codes(values: Array) -> Array:
    return np.array([bool(CODE.fullmatch(f"{value:.12g}")) for value in values], bool)


def _far_out(values: Array, suspects: Array, spans: int, fewest: int) -> Array:
    """The suspects that lie more than `spans` times the others' span beyond them."""
    rest = values[~suspects]
    if len(rest) < fewest:
        return values[:0]
    reach = spans * np.ptp(rest)
    low = rest[0] - reach
    high = rest[-1] + reach
    if rest[0] >= 0:  # amounts are never negative, though a scale may start at -1
        step = np.median(np.diff(rest))
        low = max(low, min(0, rest[0] - STEPS_BELOW * spans * step))
    return values[suspects & ((values < low) | (values > high))]


def _off_the_scale(values: Array, counts: Array) -> Array:
    """The codes beside a scale of whole numbers, as 9 beside 1 to 5, or -1 beside 0."""
    is_negative = values < 0
    negatives, others = values[is_negative], values[~is_negative]
    if (values % 1).any() or len(others) < 2 or others[0] > 1:
        return values[:0]
    scale = others[others - others[0] == np.arange(len(others))]  # up to the first gap
    above = others[len(scale) :]

    def stands_out(codes: Array, end: float) -> bool:
        is_code = _look_like_codes(codes) | np.isin(codes, SURVEY_CODES)
        is_repeated = counts[np.isin(values, codes)].sum() >= REPEATED
        ends_abruptly = counts[values == end].sum() >= WELL_FILLED
        return bool(is_code.all() and (is_repeated or ends_abruptly))

    found = []
    if len(scale) > 1 and stands_out(above, scale[-1]):
        found += list(above)
    if len(negatives) in (1, 2) and stands_out(negatives, scale[0]):
        depth = -negatives[0]
        skips_zero = scale[0] == 1 and others[-1] > depth
        if skips_zero or others[-1] >= LOPSIDED * depth:
            found += list(negatives)
    return np.array(found)


def codes_among(numbers: Array) -> Array:
    """The values of a column that stand apart from its measurements, as codes do."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if counts.sum() < FEWEST_ROWS:
        return values[:0]
    is_repeated = (counts >= REPEATED) & (values != 0)
    is_code = _look_like_codes(values) & (is_repeated | (np.abs(values) > LARGE))
    is_end = is_repeated & np.isin(values, values[[0, -1]])
    codes = np.union1d(
        _far_out(values, is_code, *FOR_CODES), _off_the_scale(values, counts)
    )
    return codes if len(codes) else _far_out(values, is_end, *FOR_OTHERS)


def refuse_codes(cells: pd.Series, numbers: Array, grid: Grid) -> None:
    grid.refuse(
        cells[np.isin(numbers, codes_among(numbers))],
        "looks like a code for a missing value.",
        "List it in missing, or if it was measured, this column in insist.",
    )


def _is_coded_label(name: str, others: list[str]) -> bool:
    """Whether a class looks like a code, and does not continue the others' numbers."""
    if len(others) < 2 or not CODE.fullmatch(name):
        return False
    numbers = sorted(int(other) for other in others if other.isdecimal())
    if float(name) < 0 or not numbers:
        return True
    below = [number for number in numbers if number < float(name)]
    widest_step = np.diff(below).max(initial=1)
    return bool(below) and bool(float(name) - below[-1] > widest_step)


def refuse_coded_labels(
    cells: pd.Series, codes: Array, classes: Sequence[str], grid: Grid
) -> None:
    """Refuse a class such as -1 or 999. `codes` are the cells' places in `classes`."""
    for code, name in enumerate(classes):
        if _is_coded_label(name, [other for other in classes if other != name]):
            grid.refuse(
                cells[codes == code],
                "looks like a code for a missing label.",
                "List it in missing, or if it is a class, this column in insist.",
            )
