"""What a column's cells mean. Doubt is a problem, never a category or a gap."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl_lab.tables.spreadsheet import PLAIN, Grid, key, limit, listed, own_items, tidy

DASHES = {"-", "--", "–", "—"}
MISSING = DASHES | {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "?", "."}
# Gaps that may be names too, unlike NA and NULL, and Stata's own gaps, which are no default here.
TWO_FACED = re.compile(r"Na|Nan|Null|None|none|NONE|\.[a-z]")
CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|88+|77+)|-\d")  # as people write "not measured"
ERROR = re.compile(
    r"#(n/a|nv|[\w/¡¿]+[!?])|err:\d+"
)  # a spreadsheet's, in any language
# Text that opens with a number, or has a decimal, date or time in it: 12 µm, <3, pH 7.2.
MEASURED = re.compile(r"^\W*\d|\b\d+[.,:/-] ?\d")
WHOLE = re.compile(r"^(-?\d+)[.,]0{1,2}$")
PLUS = re.compile(r"\(?[+±＋][+/\-−)]*|\d\+")
IN_DOUBT = "may be a gap or a value. List it in missing, or this column in verbatim."
MAX_CATEGORIES, MAX_CLASSES = 100, 200


def _number_pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), "[.' ’]" if decimal == "," else "[,' ’]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return re.compile(rf"[-+−]?({whole}({point}\d*)?|{point}\d+)(e[-+]?\d+)?", re.ASCII)


NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that can read it."""
    return {
        mark: float(
            re.sub(rf"[^-\de{mark}]", "", text.replace("−", "-")).replace(",", ".")
        )
        for mark, pattern in NUMBER.items()
        if pattern.fullmatch(text)
    }


def decimal_marks(cells: pd.Series) -> set[str]:
    """The marks that some cell proves to be decimal, as 1,5 does and 1,500 does not."""
    texts = [key(cell) for cell in set(cells.tolist()) if isinstance(cell, str)]
    readers = (
        [mark for mark in NUMBER if NUMBER[mark].fullmatch(text)] for text in texts
    )
    return {marks[0] for marks in readers if len(marks) == 1}


def each(
    cells: pd.Series, function: Callable[[Any], Any], dtype: type = object
) -> Array:
    results = {cell: function(cell) for cell in set(cells.tolist())}
    return np.array([results[cell] for cell in cells.tolist()], dtype)


class Column(BaseModel):
    """How one column becomes numbers, as plain data."""

    name: str
    kind: Literal["numbers", "yes/no", "categories", "labels", "refused"] = "categories"
    values: list[str] = []  # the categories, or what a tick looks like
    missing: list[str] = []  # the texts that mean missing, besides blanks and errors
    verbatim: bool = False

    @property
    def width(self) -> int:
        return len(self.values) or 1

    def text(self, cell: Any) -> str:
        """What the cell is known by: "" if it is missing, and 2.0 is 2, as spreadsheets differ."""
        text = key(cell)
        if (
            text in self.missing
            or WHOLE.sub(r"\1", text) in self.missing
            or ERROR.fullmatch(text)
        ):
            return ""
        if self.kind == "numbers":
            return text
        if self.verbatim:
            return tidy(cell)
        if self.kind == "labels" and (
            parts := re.fullmatch(r"(-?\d+)[.,](\d*?)0*", text)
        ):
            return ".".join(filter(None, parts.groups()))
        return WHOLE.sub(r"\1", text)

    def read(self, cells: pd.Series, grid: Grid) -> tuple[Array, dict[str, str]]:
        """Each cell's `text`, and each text's commonest spelling. Notes merges and gaps."""
        texts = each(cells, self.text)
        spellings: dict[str, list[str]] = defaultdict(list)
        for (text, cell), _ in Counter(
            zip(texts, cells.tolist(), strict=True)
        ).most_common():
            if (self.kind != "numbers" or not text) and tidy(cell) not in spellings[
                text
            ]:
                spellings[text].append(tidy(cell))
        if gaps := sorted(filter(None, spellings.pop("", []))):
            grid.notes.append(f"In {self.name!r}, taken as missing: {listed(gaps)}.")
        if errors := {gap for gap in gaps if ERROR.fullmatch(key(gap))}:
            grid.errors[self.name] = each(
                cells, lambda cell: tidy(cell) in errors, bool
            )
        merged = [
            " = ".join(map(repr, sorted(same)))
            for same in spellings.values()
            if same[1:]
        ]
        if merged:
            grid.notes.append(f"In {self.name!r}, merged: {'; '.join(sorted(merged))}.")
        best = {text: same[0] for text, same in sorted(spellings.items())}
        return texts, {
            text: s if len(text) == len(key(s)) else text for text, s in best.items()
        }

    def encode(self, cells: pd.Series, grid: Grid, marks: Collection[str]) -> Array:
        """One or more columns of X, given the decimal marks that are in use."""
        texts, _ = self.read(cells, grid)
        known = texts != ""
        if self.kind == "numbers":
            numbers = np.full((len(cells), 1), np.nan)
            numbers[known, 0] = _numbers(cells[known], grid, marks)
            codes = [
                readings(text).get(mark)
                for text in self.missing
                for mark in marks or "."
            ]
            return np.where(np.isin(numbers, np.array(codes, float)), np.nan, numbers)
        if (
            self.kind == "refused"
        ):  # a stand-in, so that the search for problems goes on
            return np.where(known[:, None], 0, np.nan)
        is_value = texts[:, None] == np.array(self.values, dtype=object)
        seen = is_value.any(axis=1)
        if self.kind == "yes/no":
            known |= each(cells, key) == ""
            seen |= np.isin(texts, [*MISSING])
        if grid.unseen is None:
            problem = f"is not among the known values {listed(self.values, 3)}."
            grid.refuse(
                cells[known & ~seen], f"{problem} Correct it, or set unseen to ignore."
            )
        else:
            grid.unseen.append(cells[known & ~seen])
        return np.where(known[:, None], is_value, np.nan)


def _numbers(cells: pd.Series, grid: Grid, marks: Collection[str]) -> list[float]:
    def values(cell: Any) -> set[float]:
        if not isinstance(cell, str):
            return {cell} if abs(cell) < 1e100 else set()
        if marks == {"."} and PLAIN.fullmatch(cell) and len(cell) < 100:
            return {float(cell)}
        options = readings(key(cell))
        return {
            options[mark]
            for mark in marks or NUMBER
            if abs(options.get(mark, np.inf)) < 1e100
        }

    options = each(cells, values)
    counts = np.array([len(option) for option in options])
    cure = "Correct it, list it in missing, or list the column in nominal."
    grid.refuse(cells[counts == 0], f"is not a plain number. {cure}")
    grid.refuse(cells[counts > 1], "has two readings. Set decimal to '.' or ','.")
    return [min(option, default=0) for option in options]


def refuse_codes(cells: pd.Series, numbers: Array, grid: Grid) -> None:
    """Refuse a number such as -999 that stands well apart from the column's measurements."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    is_common = (counts > 2) & (values != 0)
    is_code = np.array(
        [bool(CODE.fullmatch(f"{value:.12g}")) for value in values], dtype=bool
    )
    is_code &= is_common | (np.abs(values) > 90)
    is_end = is_common & np.isin(values, [*values[:1], *values[-1:]])
    # A common value that does not look like a code must be ten times as far out.
    for suspects, spans, fewest in ((is_code, 1, 2), (is_end, 10, 5)):
        if len(rest := values[~suspects]) >= fewest and counts.sum() >= 20:
            reach = spans * np.ptp(rest)
            low, high = rest[0] - reach, rest[-1] + reach
            if (
                rest[0] >= 0
            ):  # amounts are never negative, though a scale may start at -1
                low = max(low, min(0, rest[0] - 5 * spans * np.median(np.diff(rest))))
            apart = np.isin(
                numbers, values[suspects & ((values < low) | (values > high))]
            )
            cure = "List it in missing, or if it was measured, this column in insist."
            grid.refuse(cells[apart], f"looks like a code for a missing value. {cure}")
            if apart.any():
                return


def _refuse_two_faced(cells: pd.Series, grid: Grid, column: Column) -> None:
    """Refuse a gap that is spelt like a name, and a name that is spelt like a gap."""
    spellings = {tidy(cell) for cell in cells.tolist()}
    doubtful = set(filter(TWO_FACED.fullmatch, spellings))
    doubtful |= {"null"} if "".join(spellings).islower() else set()
    doubtful = {
        word for word in doubtful if word[0] == "." or key(word) in column.missing
    }
    settled = own_items(cells.name, grid.missing)
    if not column.verbatim:
        is_doubtful = each(
            cells, lambda cell: tidy(cell) in doubtful and key(cell) not in settled
        )
        grid.refuse(cells[is_doubtful.astype(bool)], IN_DOUBT)


def default_gaps(cells: pd.Series) -> set[str]:
    """The texts that mean missing here. Beside a plus, a dash is a minus."""
    has_plus = any(PLUS.fullmatch(str(cell).strip()) for cell in cells.tolist())
    return MISSING - DASHES if has_plus else MISSING


def infer(cells: pd.Series, grid: Grid, nominal: bool) -> Column:
    """Decide what a view's column holds."""
    missing, verbatim = own_items(cells.name, grid.missing), cells.name in grid.verbatim
    gaps = {*missing, *([] if verbatim else default_gaps(cells))}
    column = Column(name=cells.name, missing=sorted(gaps), verbatim=verbatim)
    numbers = Column(
        name=column.name, kind="numbers", missing=sorted({*gaps, *MISSING, "none"})
    )
    # One number is enough, other than a tick: any text beside it then has to be explained.
    if not (nominal or verbatim) and any(
        readings(t) and t != "1" for t in map(column.text, cells)
    ):
        return numbers
    texts = each(cells, column.text)
    column.values = sorted(set(texts) - {""})
    if len(column.values) > MAX_CATEGORIES and (nominal or verbatim):
        raise ValueError(
            f"Column {cells.name!r} is over the limit of {MAX_CATEGORIES} categories."
        )
    if column.values and column.values != ["1"]:
        _refuse_two_faced(cells, grid, column)
    if column.values and (nominal or verbatim):
        return column

    if len(column.values) == 1 and "" in texts and column.values != ["none"]:
        # A blank or a dash means no. Where there is neither, as R writes, NA has to.
        has_no = any(key(cell) in {"", *DASHES} for cell in set(cells))
        gaps = {*missing, *(MISSING - DASHES if has_no else [])}
        return Column(
            name=column.name, kind="yes/no", values=column.values, missing=sorted(gaps)
        )
    if column.values in ([], ["none"]) or "1" in column.values:
        return numbers

    twins = [
        text
        for text in column.values
        if text[-1] in ".,;" and text[:-1] in column.values
    ]
    grid.refuse(
        cells[np.isin(texts, twins)], "also stands without its last sign. Correct one."
    )
    measured = [text for text in column.values if MEASURED.search(text)]
    numbered = [text for text in column.values if re.search(r"\d", text)]
    half = np.count_nonzero(texts != "") / 2
    most = np.clip(half, 10, MAX_CATEGORIES)
    cure = "Leave the column out, make it plain numbers, or list it in nominal."
    if len(measured) > 1:
        grid.refuse(
            cells[np.isin(texts, measured)], f"looks like a measure or a date. {cure}"
        )
    elif len(numbered) > np.clip(half, 3, 20) or len(column.values) > most:
        kinds = f"is one of {len(column.values):,} different texts, as ids, dates or notes are."
        grid.refuse(cells[texts != ""].head(1), f"{kinds} {cure}")
    else:
        return column
    return Column(name=column.name, kind="refused")


def settle_none(
    grid: Grid, cells: Sequence[pd.Series], columns: Sequence[Column]
) -> bool:
    """None is a category, unless the file has it among numbers. Return whether it has."""
    pairs = [
        (each(x, key) == "none", x, column)
        for x, column in zip(cells, columns, strict=True)
    ]
    in_numbers = np.any(
        [rows for rows, _, column in pairs if column.kind == "numbers"], axis=0
    )
    for rows, one, column in pairs if in_numbers.any() else []:
        if "none" in column.values and not column.verbatim:
            grid.refuse(one[rows & ~in_numbers], IN_DOUBT)
            column.values.remove("none")
            column.missing.append("none")
    return bool(in_numbers.any())


def read_labels(
    cells: pd.Series, grid: Grid, grades: Sequence[str], none: bool
) -> tuple[Array, list[str]]:
    """Each cell's position among the classes or NO_LABEL, and the classes. `none` may be a gap."""
    missing, as_is = own_items(cells.name, grid.missing), cells.name in grid.verbatim
    assumed = set() if as_is else default_gaps(cells) | ({"none"} if none else set())
    gaps = (missing | assumed) - {key(grade) for grade in grades}
    column = Column(
        name=cells.name, kind="labels", missing=sorted(gaps), verbatim=as_is
    )
    texts, spellings = column.read(cells, grid)
    classes = {column.text(grade): str(grade) for grade in grades} or spellings
    if len(classes) < len(grades) or "" in classes:
        raise ValueError(f"grades lists a blank, or one grade twice: {list(grades)}.")
    limit(f"Column {cells.name!r}", len(classes), MAX_CLASSES, "different labels")
    if not len(grades):
        _refuse_two_faced(cells, grid, column)
    codes = pd.Index(list(classes)).get_indexer(texts)
    grid.refuse(
        cells[(codes < 0) & (texts != "")], f"is not among the grades {list(grades)}."
    )
    return np.where(codes < 0, NO_LABEL, codes), list(classes.values())
