"""The reader's answers to a labelling round."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl_lab.images.describe import Pictures
from mcl_lab.tables.settings import FileSettings, as_paths
from mcl_lab.tables.spreadsheet import key, read_grid, tidy

COLUMNS = ["file", "why", "label"]
MISSPELT = 0.66  # how alike two names must be; two swapped letters in three make 0.67


def _plain(cell: object) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+\-@])", "", tidy(cell))


def read_answers(paths: Sequence[str | Path], encoding: str) -> pd.DataFrame:
    """The rows that have a label, and `where` each of them stands."""
    rows = []
    for path in as_paths(paths) if paths else []:
        grid = read_grid(path, COLUMNS, FileSettings(encoding=encoding))
        columns = grid.find(COLUMNS)
        if grid.problems:
            raise ValueError(
                "\n".join(f"{path.name}: {problem}" for problem in grid.problems)
            )
        for number, *cells in pd.concat(columns, axis=1).itertuples():
            rows.append([*map(_plain, cells), f"{path.name}, row {number}"])
    answers = pd.DataFrame(rows, columns=[*COLUMNS, "where"], dtype=object)
    return answers[answers.label != ""]


def _class_key(name: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    return re.sub(r"^0+(?=\d+$)|(?<=\d)\.0+$", "", key(name))


def _spelling(
    answers: pd.DataFrame, classes: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """The class that each label stands for, and the labels that may be misspelt."""
    known = {_class_key(name): name for name in classes}
    meant, problems = {}, []
    for label in [
        *classes,
        *(label for label, _ in Counter(answers.label).most_common()),
    ]:
        plain = _class_key(label)
        if plain not in known and (
            near := get_close_matches(plain, known, 1, MISSPELT)
        ):
            problems.append(
                f"{answers['where'][answers.label == label].iloc[0]}: {label!r} is no class. Did "
                f"you mean {known[near[0]]!r}? If it is a new class, list it in new_classes."
            )
        meant[label] = label if label in classes else known.setdefault(plain, label)
    return meant, problems


def apply_answers(
    answers: pd.DataFrame,
    files: pd.Series,
    pictures: Pictures,
    new_classes: Sequence[str],
) -> tuple[Array, Array]:
    """Each file's label, and whether it was asked for as random. Nothing is dropped silently."""
    meant, problems = _spelling(
        answers, sorted({*pictures.labels, *new_classes} - {""})
    )
    rows = {tidy(file): row for row, file in enumerate(files)}
    rows |= {file: row for row, file in enumerate(files)}
    labels, random = pictures.labels.copy(), np.zeros(len(files), dtype=bool)
    sources: dict[int, str] = {}
    for file, why, label, where in answers.itertuples(index=False):
        if (row := rows.get(file, rows.get(file.replace("\\", "/")))) is None:
            problems.append(
                f"{where}: the folder has no image {file!r}. If it was moved or renamed, put it "
                "back; if it is gone, delete the row."
            )
            continue
        row = pictures.first[row]
        if labels[row] not in ("", meant[label]):
            problems.append(
                f"{where}: {file} is {label!r} here, but {labels[row]!r} in "
                f"{sources.get(row, 'its folder')}. Keep one of the two."
            )
        if key(why) not in ("random", "doubtful", ""):
            problems.append(
                f"{where}: why is {why!r}, but must be random, doubtful or empty."
            )
        labels[row] = meant[label]
        sources[row] = where
        random[row] |= key(why) == "random"
    if problems:
        more = [f"And {len(problems) - 10} more."] if len(problems) > 10 else []
        raise ValueError("\n".join([*problems[:10], *more]))
    return labels[pictures.first], random
