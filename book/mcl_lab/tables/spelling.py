"""Which spellings of a cell or a title mean the same, and how a message lists them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from mcl._base import Array

# Most cells of a large table are such numbers, which need no tidying.
PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def tidy(cell: Any) -> str:
    """A cell's text without stray spaces."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    visible = str(cell).replace("\u200b", "").replace("\0", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def key(cell: Any) -> str:
    """What two spellings of one name have in common."""
    if isinstance(cell, str) and PLAIN.fullmatch(cell):
        return cell
    return unicodedata.normalize("NFKC", tidy(cell)).casefold()


def title_key(name: Any) -> str:
    """The `key` of a column's title, in which an underscore is a space."""
    return key(name).replace("_", " ")


def each(
    cells: pd.Series, function: Callable[[Any], Any], dtype: type = object
) -> Array:
    """Apply a function to every cell, but only once to each different one."""
    values = cells.tolist()
    results = {cell: function(cell) for cell in set(values)}
    return np.array([results[cell] for cell in values], dtype)


def own_items(name: str, items: Iterable[str]) -> set[str]:
    """A parameter's items, as keys, for one column or file: "age=0" is "0" for age."""
    prefix = f"{title_key(name)}="
    found = set()
    for item in items:
        is_own = title_key(item).startswith(prefix)
        found.add(key(item)[len(prefix) :] if is_own else key(item))
    return found


def listed(items: Iterable[Any], most: int = 8) -> str:
    """The first few items in quotes, and the number of the others."""
    texts = [repr(item) for item in items]
    shown = ", ".join(texts[:most])
    n_others = len(texts) - most
    return f"{shown} and {n_others:,} more" if n_others > 0 else shown
