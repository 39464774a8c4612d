"""Rows of a table that are no samples: totals, units, a survey's questions, notes."""

import re

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.numerals import readings
from mcl_lab.tables.spelling import each, key, tidy

# Such as "Grand total", "Subtotal:" or "Mean (SD)".
SUMMARY = re.compile(
    r"(\S+ )?(sub-?)?(totals?|sum|mean|average|median)\b[^a-z]*(\(.*\))?", re.I
)
TOP_ROWS, FOOT_ROWS = 4, 10  # of a file, among which headings and notes are looked for
LONG_FILE = 20  # rows. In a shorter one, a sample's texts may well all be its own
WORDS_OF_A_SENTENCE = 4


def _first_text(row: Array) -> str:
    texts = (str(cell).strip() for cell in row)
    return next(filter(None, texts), "")


def _adds_up(X: Array) -> bool:
    """Whether the last row holds the sums of the columns above it."""
    last = np.nan_to_num(X[-1])
    is_total = np.isclose(last, np.nansum(X[:-1], axis=0))
    has_sums = (last > 1).any() and is_total[last != 0].all()
    return bool(len(X) > 2 and has_sums)


def _totals(grid: Grid, X: Array, is_sample: Array) -> Array:
    """Mark the rows that call themselves a total, and a last one that adds up."""
    rows = grid.cells.to_numpy()
    first_texts = pd.Series(map(_first_text, rows))
    says_so = each(first_texts, SUMMARY.fullmatch, bool)
    opens_a_sample = first_texts.isin(first_texts[is_sample]).to_numpy()
    is_total = says_so & ~opens_a_sample

    # A sound row that opens with a number may add up by chance.
    opens_with_number = readings(key(rows[-1, 0]))
    if _adds_up(X) and (grid.problems or not opens_with_number):
        is_total[-1] |= says_so[-1] or not is_sample[-1]
    return is_total


def _is_heading(row: Array, rows: Array) -> bool:
    """Units or a survey's questions: no number, and no text that its column repeats."""
    if any(readings(key(cell)) for cell in row):
        return False
    filled = [column for column, cell in enumerate(row) if tidy(cell)]
    return all(np.sum(rows[:, column] == row[column]) == 1 for column in filled)


def _is_note(row: Array, was_refused: bool) -> bool:
    """A note fills few cells, and is a sentence or does not fit its columns."""
    filled = [text for text in map(tidy, row) if text]
    is_sentence = len(filled) == 1 and len(filled[0].split()) >= WORDS_OF_A_SENTENCE
    return (was_refused or is_sentence) and len(filled) <= len(row) / 2


def refuse_strays(grid: Grid, X: Array, is_sample: Array) -> None:
    """Name the totals, each file's headings and the notes at its foot, before all else.

    `is_sample` marks the rows that are known to be samples, as by their label.
    """
    cells = grid.cells.to_numpy()
    was_refused = grid.cells.index.isin(grid.refused)
    is_stray = _totals(grid, X, is_sample)
    is_note = np.zeros(len(X), dtype=bool)
    for file in grid.places.file.unique():
        own = np.flatnonzero(grid.places.file == file)
        rows = cells[own]
        n_headings = np.argmin([_is_heading(row, rows) for row in rows[:TOP_ROWS]])
        top = own[:n_headings]
        is_suspect = was_refused[top] | (len(own) >= LONG_FILE)
        is_stray[top] |= is_suspect & ~is_sample[top]
        for row in own[-FOOT_ROWS:]:
            is_note[row] = _is_note(cells[row], was_refused[row])

    if is_stray.any():  # it makes sound cells look wrong too
        grid.problems.clear()
    is_stray |= is_note & ~is_sample
    if is_stray.any():
        grid.refuse_rows(
            grid.cells.index[is_stray],
            " looks like a summary, a note, units or questions.",
            "If so, list it in skip.",
        )
        grid.problems.insert(0, grid.problems.pop())
