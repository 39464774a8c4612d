"""How the cells of one column become numbers, once it is known what they hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.numerals import read_numbers, readings, shortest
from mcl_lab.tables.spelling import each, key, listed, tidy

DASHES = {"-", "--", "–", "—"}
MISSING = DASHES | {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "?", "."}
ERROR = re.compile(
    r"#(n/a|nv|[\w/¡¿]+[!?])|err:\d+"
)  # a spreadsheet's, in any language
WITHHELD = ""  # stands in a saved model for a category that only one subject had
WHOLE = re.compile(r"^(-?\d+)[.,]0{1,2}$")  # three zeros could be a thousand


def _as_whole(text: str) -> str:
    """2.0 as 2, since spreadsheets write a whole number either way."""
    return WHOLE.sub(r"\1", text)


class Column(BaseModel):
    """How one column becomes numbers, as plain data."""

    name: str
    kind: Literal["numbers", "yes/no", "categories", "labels", "refused"] = "categories"
    values: list[str] = []  # the categories, or what a tick looks like
    missing: list[str] = []  # the texts that mean missing, besides blanks and errors
    verbatim: bool = False

    @property
    def width(self) -> int:
        """How many columns of X it takes."""
        return len(self.values) or 1

    def text(self, cell: Any) -> str:
        """What the cell is known by, or "" if it is missing."""
        text = key(cell)
        if text in self.missing or ERROR.fullmatch(text):
            return ""
        if self.kind == "numbers":  # other codes are found once the mark is known
            return "" if _as_whole(text) in self.missing else text
        if shortest(text) in self.missing:
            return ""
        if self.verbatim:
            return tidy(cell)
        return shortest(text) if self.kind == "labels" else _as_whole(text)

    def read(self, cells: pd.Series, grid: Grid) -> tuple[Array, dict[str, str]]:
        """Each cell's `text`, and each text's best spelling. Notes merges and gaps."""
        texts = each(cells, self.text)
        spellings = self._spellings(texts, cells)
        self._note_gaps(spellings.pop("", []), cells, grid)
        self._note_merges(spellings.values(), grid)

        best = {}
        for text, (commonest, *_) in sorted(spellings.items()):
            has_spare_zeros = len(key(commonest)) != len(text)
            best[text] = text if has_spare_zeros else commonest
        return texts, best

    def _spellings(self, texts: Array, cells: pd.Series) -> dict[str, list[str]]:
        """How each text is spelt, the commonest way first. Numbers are left out."""
        counts = Counter(zip(texts, cells.tolist(), strict=True))
        spellings: dict[str, list[str]] = defaultdict(list)
        for (text, cell), _ in counts.most_common():
            is_number = self.kind == "numbers" and text
            if not is_number and tidy(cell) not in spellings[text]:
                spellings[text].append(tidy(cell))
        return spellings

    def _note_gaps(self, spellings: list[str], cells: pd.Series, grid: Grid) -> None:
        gaps = sorted(spelling for spelling in spellings if spelling)
        if gaps:
            grid.notes.append(f"In {self.name!r}, taken as missing: {listed(gaps)}.")
        errors = {gap for gap in gaps if ERROR.fullmatch(key(gap))}
        if errors:
            is_error = each(cells, lambda cell: tidy(cell) in errors, bool)
            grid.errors[self.name] = is_error

    def _note_merges(self, groups: Collection[list[str]], grid: Grid) -> None:
        merges = []
        for spellings in groups:
            if len(spellings) > 1:
                merges.append(" = ".join(map(repr, sorted(spellings))))
        if merges:
            grid.notes.append(f"In {self.name!r}, merged: {'; '.join(sorted(merges))}.")

    def encode(self, cells: pd.Series, grid: Grid, marks: Collection[str]) -> Array:
        """One or more columns of X, given the decimal marks that are in use."""
        texts, _ = self.read(cells, grid)
        is_known = texts != ""
        if self.kind == "numbers":
            return self._as_numbers(cells, is_known, grid, marks)[:, None]
        if (
            self.kind == "refused"
        ):  # a stand-in, so that the search for problems goes on
            return np.where(is_known[:, None], 0, np.nan)
        return self._as_indicators(cells, texts, grid)

    def _as_numbers(
        self, cells: pd.Series, is_known: Array, grid: Grid, marks: Collection[str]
    ) -> Array:
        numbers = np.full(len(cells), np.nan)
        numbers[is_known] = read_numbers(cells[is_known], grid, marks)
        for text in self.missing:
            for mark, code in readings(text).items():
                if mark in (marks or "."):
                    numbers[numbers == code] = np.nan
        return numbers

    def _as_indicators(self, cells: pd.Series, texts: Array, grid: Grid) -> Array:
        """A column of 0 and 1 for each value, with NaN where the cell is missing."""
        is_known = texts != ""
        is_value = texts[:, None] == np.array(self.values, dtype=object)
        is_value &= is_known[:, None]
        is_seen = is_value.any(axis=1)
        if self.kind == "yes/no":  # a blank, or a dash, means no
            is_known |= each(cells, key) == ""
            is_seen |= np.isin(texts, list(MISSING))

        unseen = cells[is_known & ~is_seen]
        if grid.allows_unseen or WITHHELD in self.values:  # it may be the withheld one
            grid.unseen.append(unseen)
        else:
            grid.refuse(
                unseen,
                f"is not among the known values {listed(self.values, 3)}.",
                "Correct it, or set unseen to ignore.",
            )
        return np.where(is_known[:, None], is_value, np.nan)
