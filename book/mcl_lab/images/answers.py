"""The reader's answers to a labelling round."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl_lab.images.pictures import Pictures
from mcl_lab.tables.settings import FileSettings, as_paths
from mcl_lab.tables.spelling import key, tidy
from mcl_lab.tables.spreadsheet import read_grid

COLUMNS = ["file", "why", "label"]
MISSPELT = 0.66  # how alike two names must be; two swapped letters in three make 0.67
MOST_PROBLEMS = 10  # that a refusal spells out


def _plain(cell: object) -> str:
    """Return a cell without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+\-@])", "", tidy(cell))


def read_answers(paths: Sequence[str | Path], encoding: str) -> pd.DataFrame:
    """Return the rows that have a label, and `where` each of them stands."""
    files = as_paths(paths) if paths else []
    rows = []
    for path in files:
        grid = read_grid(path, COLUMNS, FileSettings(encoding=encoding))
        columns = grid.find(COLUMNS)
        if grid.problems:
            lines = [f"{path.name}: {problem}" for problem in grid.problems]
            raise ValueError("\n".join(lines))
        for number, *cells in pd.concat(columns, axis=1).itertuples():
            rows.append([*map(_plain, cells), f"{path.name}, row {number}"])
    answers = pd.DataFrame(rows, columns=[*COLUMNS, "where"], dtype=object)
    return answers[answers.label != ""]


def _class_key(name: str) -> str:
    """Spreadsheets drop a number's leading zeros, and may add ".0"."""
    return re.sub(r"^0+(?=\d+$)|(?<=\d)\.0+$", "", key(name))


def _spelling(
    answers: pd.DataFrame, classes: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """Return the class that each label stands for, and lines on misspelt labels."""
    known = {_class_key(name): name for name in classes}
    meant, problems = {}, []
    # The commonest spelling of a new class comes first, and so names it.
    for label, _ in Counter(answers.label).most_common():
        plain = _class_key(label)
        near = get_close_matches(plain, known, 1, MISSPELT)
        if plain not in known and near:
            where = answers["where"][answers.label == label].iloc[0]
            problems.append(
                f"{where}: {label!r} is no class. Did you mean {known[near[0]]!r}? "
                "If it is a new class, list it in new_classes."
            )
        meant[label] = label if label in classes else known.setdefault(plain, label)
    return meant, problems


def _refuse(problems: list[str]) -> None:
    lines = problems[:MOST_PROBLEMS]
    if len(problems) > MOST_PROBLEMS:
        lines.append(f"And {len(problems) - MOST_PROBLEMS} more.")
    raise ValueError("\n".join(lines))


def apply_answers(
    answers: pd.DataFrame,
    files: Sequence[str],
    pictures: Pictures,
    new_classes: Sequence[str],
) -> tuple[Array, Array]:
    """Return each file's label, and whether it was asked for as a random one.

    No answer is dropped: one that cannot be used stops the run.
    """
    classes = sorted({*pictures.labels, *new_classes} - {""})
    meant, problems = _spelling(answers, classes)
    row_of = {tidy(file): row for row, file in enumerate(files)}
    row_of |= {file: row for row, file in enumerate(files)}
    labels = pictures.labels.copy()
    random = np.zeros(len(files), dtype=bool)
    answered_at: dict[int, str] = {}
    for file, why, label, where in answers.itertuples(index=False):
        name = file if file in row_of else file.replace("\\", "/")
        if name not in row_of:
            problems.append(
                f"{where}: the folder has no image {file!r}. If it was moved or "
                "renamed, put it back; if it is gone, delete the row."
            )
            continue
        row = pictures.first[row_of[name]]
        if labels[row] not in ("", meant[label]):
            problems.append(
                f"{where}: {file} is {label!r} here, but {labels[row]!r} in "
                f"{answered_at.get(row, 'its folder')}. Keep one of the two."
            )
        if key(why) not in ("random", "doubtful", ""):
            problems.append(
                f"{where}: why is {why!r}, but must be random, doubtful or empty."
            )
        labels[row] = meant[label]
        answered_at[row] = where
        random[row] |= key(why) == "random"
    if problems:
        _refuse(problems)
    return labels[pictures.first], random
