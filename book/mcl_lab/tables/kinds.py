"""What each column of a new table holds. What is in doubt is refused, not guessed."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl_lab.tables.cells import DASHES, MISSING, Column
from mcl_lab.tables.grid import Grid, limit
from mcl_lab.tables.numerals import readings
from mcl_lab.tables.spelling import each, key, own_items, tidy

MAX_CATEGORIES, MAX_CLASSES = 100, 200
# A column may have half as many different texts as it has cells, within these bounds.
# Texts with digits are more often ids.
MOST_TEXTS, MOST_WITH_DIGITS = (10, MAX_CATEGORIES), (3, 20)
FEW_NUMBERS, SMALL_SHARE = 5, 0.05  # among texts, as totals or a code for a gap are

# Gaps that may be names too, unlike NA and NULL; and Stata's gaps, such as .a.
TWO_FACED = re.compile(r"Na|Nan|Null|None|none|NONE|\.[a-z]")
IN_DOUBT = "may be a gap or a value.", "List it in missing, or this column in verbatim."
# Text that opens with a number, or holds a decimal, date or time: 12 µm, <3, pH 7.2.
MEASURED = re.compile(r"^\W*\d|\b\d+[.,:/-] ?\d")
PLUS = re.compile(r"\(?[+±＋][+/\-−)]*|\d\+")
DIGIT = re.compile(r"\d")
INTEGER = re.compile(r"-?\d+")


def _default_gaps(cells: pd.Series) -> set[str]:
    """The texts that mean missing here. Beside a plus, a dash is a minus."""
    has_plus = any(PLUS.fullmatch(str(cell).strip()) for cell in cells.tolist())
    return MISSING - DASHES if has_plus else MISSING


def _refuse_two_faced(cells: pd.Series, grid: Grid, column: Column) -> None:
    """Refuse a gap that is spelt like a name, and a name that is spelt like a gap."""
    if column.verbatim:
        return
    spellings = set(map(tidy, cells.tolist()))
    suspects = set(filter(TWO_FACED.fullmatch, spellings))
    if "".join(spellings).islower():  # then its case does not set a gap apart
        suspects.add("null")
    settled = own_items(cells.name, grid.missing)
    doubtful = set()
    for word in suspects:
        may_be_gap = word.startswith(".") or key(word) in column.missing
        if may_be_gap and key(word) not in settled:
            doubtful.add(word)
    is_doubtful = each(cells, lambda cell: tidy(cell) in doubtful, bool)
    grid.refuse(cells[is_doubtful], *IN_DOUBT)


def _refuse_stray_numbers(cells: pd.Series, texts: Array, grid: Grid) -> set[str]:
    """Refuse a few whole numbers among texts, such as totals, and return them."""
    has_digit = each(pd.Series(texts), DIGIT.search, bool)
    words = cells[(texts != "") & ~has_digit]
    few = max(FEW_NUMBERS, SMALL_SHARE * len(words))
    if has_digit.sum() > min(few, len(words)):
        return set()
    could_be_ticks = len(words) > 1 or "" in texts
    if not (could_be_ticks and any(map(INTEGER.fullmatch, texts[has_digit]))):
        return set()
    [(word, _)] = Counter(map(tidy, words)).most_common(1)
    grid.refuse(
        cells[has_digit & ~cells.index.isin(grid.refused)],  # a row is named once
        f"is a number among texts such as {word!r}.",
        "If its row is a total, list that in skip. Otherwise correct it, list the "
        "number or the text in missing, or list the column in nominal.",
    )
    return set(texts[has_digit])


def _as_ticks(cells: pd.Series, tick: str, own_gaps: set[str]) -> Column:
    """A blank or a dash means no. Where there is neither, as R writes, NA has to."""
    has_no = any(key(cell) in {"", *DASHES} for cell in set(cells))
    gaps = own_gaps | (MISSING - DASHES) if has_no else own_gaps
    return Column(name=cells.name, kind="yes/no", values=[tick], missing=sorted(gaps))


def _as_categories(
    column: Column, cells: pd.Series, texts: Array, grid: Grid
) -> Column:
    """The column as it is, unless its texts look like measures, dates, ids or notes."""
    values = column.values
    twins = [text for text in values if text[-1] in ".,;" and text[:-1] in values]
    grid.refuse(
        cells[np.isin(texts, twins)], "also stands without its last sign. Correct one."
    )

    measured = list(filter(MEASURED.search, values))
    with_digits = list(filter(DIGIT.search, values))
    half = np.count_nonzero(texts != "") / 2
    has_too_many = len(values) > np.clip(half, *MOST_TEXTS)
    has_too_many |= len(with_digits) > np.clip(half, *MOST_WITH_DIGITS)
    if len(measured) > 1:
        refused = cells[np.isin(texts, measured)]
        problem = "looks like a measure or a date."
    elif has_too_many:
        refused = cells[texts != ""].head(1)
        problem = (
            f"is one of {len(values):,} different texts, as ids, dates or notes are."
        )
    else:
        return column
    cure = "Leave the column out, make it plain numbers, or list it in nominal."
    grid.refuse(refused, problem, cure)
    return Column(name=column.name, kind="refused")


def _with_values(column: Column, cells: pd.Series, grid: Grid) -> Column:
    """The column with its different texts as its values."""
    column.values = sorted(set(each(cells, column.text)) - {""})
    if column.values not in ([], ["1"]):
        _refuse_two_faced(cells, grid, column)
    return column


def infer(cells: pd.Series, grid: Grid, is_nominal: bool) -> Column:
    """Decide whether a view's column holds numbers, ticks or categories."""
    name = cells.name
    is_verbatim = name in grid.verbatim
    own_gaps = own_items(name, grid.missing)
    gaps = own_gaps if is_verbatim else own_gaps | _default_gaps(cells)
    column = Column(name=name, missing=sorted(gaps), verbatim=is_verbatim)
    number_gaps = sorted(gaps | MISSING | {"none"})
    numbers = Column(name=name, kind="numbers", missing=number_gaps)

    if is_nominal or is_verbatim:
        column = _with_values(column, cells, grid)
        limit(f"Column {name!r}", len(column.values), MAX_CATEGORIES, "categories")
        return column if column.values else numbers

    # The rest is read as it will be without any stray numbers.
    strays = _refuse_stray_numbers(cells, each(cells, column.text), grid)
    column.missing += strays
    texts = each(cells, column.text)
    # One number is enough, other than a tick: any text beside it has to be explained.
    if any(readings(text) and text != "1" for text in set(texts)):
        return numbers

    column = _with_values(column, cells, grid)
    if column.values in ([], ["none"]):
        return numbers
    if len(column.values) == 1 and "" in texts:
        return _as_ticks(cells, column.values[0], own_gaps | strays)
    if "1" in column.values:
        return numbers
    return _as_categories(column, cells, texts, grid)


def settle_none(
    grid: Grid, features: Sequence[pd.Series], columns: Sequence[Column]
) -> bool:
    """None is a category, unless the file has it among numbers. Return whether so."""
    says_none = [each(cells, key) == "none" for cells in features]
    among_numbers = np.zeros(len(grid.cells), dtype=bool)
    for rows, column in zip(says_none, columns, strict=True):
        if column.kind == "numbers":
            among_numbers |= rows
    if not among_numbers.any():
        return False

    for rows, cells, column in zip(says_none, features, columns, strict=True):
        if "none" in column.values and not column.verbatim:
            grid.refuse(cells[rows & ~among_numbers], *IN_DOUBT)
            column.values.remove("none")
            column.missing.append("none")
    return True


def read_labels(
    cells: pd.Series, grid: Grid, grades: Sequence[str], none_is_gap: bool
) -> tuple[Array, list[str]]:
    """Each cell's position among the classes or NO_LABEL, and the classes."""
    name = cells.name
    is_verbatim = name in grid.verbatim
    gaps = own_items(name, grid.missing)
    if not is_verbatim:
        gaps |= _default_gaps(cells)
        gaps |= {"none"} if none_is_gap else set()
    gaps -= set(map(key, grades))
    column = Column(
        name=name, kind="labels", missing=sorted(gaps), verbatim=is_verbatim
    )
    texts, spellings = column.read(cells, grid)

    classes = {column.text(grade): str(grade) for grade in grades} or spellings
    if len(classes) < len(grades) or "" in classes:
        raise ValueError(f"grades lists a blank, or one grade twice: {list(grades)}.")
    limit(f"Column {name!r}", len(classes), MAX_CLASSES, "different labels")
    if not len(grades):
        _refuse_two_faced(cells, grid, column)

    codes = pd.Index(list(classes)).get_indexer(texts)
    grid.refuse(
        cells[(codes < 0) & (texts != "")],
        f"is not among the grades {list(grades)}.",
        "If it means unlabelled, list it in missing.",
    )
    return np.where(codes < 0, NO_LABEL, codes), list(classes.values())
