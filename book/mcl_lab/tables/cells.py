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
ERROR = re.compile(
    r"#(n/a|nv|[\w/¡¿]+[!?])|err:\d+"
)  # a spreadsheet's, in any language
# Text that opens with a number, or has a decimal, date or time in it: 12 µm, <3, pH 7.2.
MEASURED = re.compile(r"^\W*\d|\b\d+[.,:/-] ?\d")
WHOLE = re.compile(r"^(-?\d+)[.,]0{1,2}$")
PLUS = re.compile(r"\(?[+±＋][+/\-−)]*|\d\+")
IN_DOUBT = "may be a gap or a value.", "List it in missing, or this column in verbatim."
WITHHELD = ""  # stands in a saved model for a category that only one subject had
FEW_NUMBERS, SMALL_SHARE = 5, 0.05  # among texts, as totals or a code for a gap are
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


def _shortest(text: str) -> str:
    """A decimal number without its last zeros: 9,000 is 9, and 2,50 is 2.5."""
    parts = re.fullmatch(r"(-?\d+)[.,](\d*?)0*", text)
    return ".".join(filter(None, parts.groups())) if parts else text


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
        if text in self.missing or ERROR.fullmatch(text):
            return ""
        # A column of numbers knows its decimal mark, and so finds its other codes later.
        is_numbers = self.kind == "numbers"
        if (WHOLE.sub(r"\1", text) if is_numbers else _shortest(text)) in self.missing:
            return ""
        if is_numbers:
            return text
        if self.verbatim:
            return tidy(cell)
        if self.kind == "labels":
            return _shortest(text)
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
        is_value &= known[:, None]
        seen = is_value.any(axis=1)
        if self.kind == "yes/no":
            known |= each(cells, key) == ""
            seen |= np.isin(texts, [*MISSING])
        unseen = cells[known & ~seen]
        if grid.allows_unseen or WITHHELD in self.values:  # it may be the withheld one
            grid.unseen.append(unseen)
        else:
            grid.refuse(
                unseen,
                f"is not among the known values {listed(self.values, 3)}.",
                "Correct it, or set unseen to ignore.",
            )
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
    grid.refuse(cells[counts == 0], "is not a plain number.", cure)
    grid.refuse(cells[counts > 1], "has two readings.", "Set decimal to '.' or ','.")
    return [min(option, default=0) for option in options]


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
        grid.refuse(cells[is_doubtful.astype(bool)], *IN_DOUBT)


def default_gaps(cells: pd.Series) -> set[str]:
    """The texts that mean missing here. Beside a plus, a dash is a minus."""
    has_plus = any(PLUS.fullmatch(str(cell).strip()) for cell in cells.tolist())
    return MISSING - DASHES if has_plus else MISSING


def _refuse_stray_numbers(cells: pd.Series, texts: Array, grid: Grid) -> set[str]:
    """Refuse a few whole numbers among texts, such as totals, and return them."""
    has_digit = each(pd.Series(texts), re.compile(r"\d").search, bool)
    words = cells[(texts != "") & ~has_digit]
    few = max(FEW_NUMBERS, SMALL_SHARE * len(words))
    if has_digit.sum() > min(few, len(words)):
        return set()
    could_be_ticks = len(words) > 1 or "" in texts
    if not (could_be_ticks and any(map(str.isdecimal, texts[has_digit]))):
        return set()
    word = Counter(map(tidy, words)).most_common(1)[0][0]
    grid.refuse(
        cells[has_digit & ~cells.index.isin(grid.refused)],  # a row is named once
        f"is a number among texts such as {word!r}.",
        "If its row is a total, list that in skip. Otherwise correct it, list the "
        "number or the text in missing, or list the column in nominal.",
    )
    return set(texts[has_digit])


def infer(cells: pd.Series, grid: Grid, nominal: bool) -> Column:
    """Decide what a view's column holds."""
    missing, verbatim = own_items(cells.name, grid.missing), cells.name in grid.verbatim
    gaps = {*missing, *([] if verbatim else default_gaps(cells))}
    column = Column(name=cells.name, missing=sorted(gaps), verbatim=verbatim)
    numbers = Column(
        name=column.name, kind="numbers", missing=sorted({*gaps, *MISSING, "none"})
    )
    texts = each(cells, column.text)
    if not (nominal or verbatim):
        strays = _refuse_stray_numbers(cells, texts, grid)
        missing |= strays  # so that the rest is read as it will be without them
        column.missing += strays
        texts = each(cells, column.text)
        # One number is enough, other than a tick: any text beside it has to be explained.
        if any(readings(text) and text != "1" for text in set(texts)):
            return numbers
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
            cells[np.isin(texts, measured)], "looks like a measure or a date.", cure
        )
    elif len(numbered) > np.clip(half, 3, 20) or len(column.values) > most:
        kinds = f"is one of {len(column.values):,} different texts, as ids, dates or notes are."
        grid.refuse(cells[texts != ""].head(1), kinds, cure)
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
            grid.refuse(one[rows & ~in_numbers], *IN_DOUBT)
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
        cells[(codes < 0) & (texts != "")],
        f"is not among the grades {list(grades)}.",
        "If it means unlabelled, list it in missing.",
    )
    return np.where(codes < 0, NO_LABEL, codes), list(classes.values())
