"""Splitting a reader's table so that no case or subject is on both sides."""

import re
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.parts import first_rows
from mcl_lab.tables.cells import each
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.spreadsheet import key
from mcl_lab.tables.user_table import Table

FEWEST_SUBJECTS, CHANCE = 10, 0.001


class Fold(NamedTuple):
    repeat: int
    number: int
    train: Array
    test: Array


def with_subjects(table: Table) -> Table:
    """Without `subject`, take an unused column of ids whose rows share labels beyond chance."""
    first = first_rows(table.cases)
    labels = (
        pd.Series(table.codes[first]).where(lambda codes: codes != NO_LABEL).dropna()
    )
    agreeing, found = np.square(labels.value_counts(normalize=True)).sum(), []
    for name in [] if table.subject else set(table.unused) - table.insisted:
        ids = each(table.grid.cells.loc[:, [name]].iloc[first, 0], key)
        names = set(ids) - {""}
        is_measure = any(re.fullmatch(r"-?\d+[.,]\d*[1-9]0*", text) for text in names)
        if (
            len(names) >= max(FEWEST_SUBJECTS, 2 * len(table.classes))
            and not is_measure
        ):
            ids = np.where(
                ids == "", [f"row {row}" for row in table.grid.cells.index[first]], ids
            )
            steps = labels.groupby(ids[labels.index]).diff().dropna()
            found.append(
                (binom.sf((steps == 0).sum() - 1, len(steps), agreeing), name, ids)
            )
    chance, name, ids = min(found, key=lambda one: one[:2], default=(1, "", first))
    if chance > CHANCE:
        return table
    note = (
        f"Rows with the same {name!r} tend to share a label, so they were kept on one side of "
        "each split. To decide yourself, set subject, or list this column in insist."
    )
    return replace(
        table, subject=name, subjects=ids[table.cases], notes=[*table.notes, note]
    )


def make_folds(table: Table, settings: TableSettings) -> list[Fold]:
    """Split the labelled rows. Training also gets the unlabelled rows of its own subjects.

    Rows without any view are on neither side, since no method has a say in their grade.
    """
    has_part, folds = table.has_part, []
    labeled = np.flatnonzero((table.codes != NO_LABEL) & has_part)
    groups = table.cases if table.subjects is None else pd.factorize(table.subjects)[0]
    commonest = np.bincount(table.codes[labeled]).max(initial=0)
    if min(len(set(groups[labeled])), commonest) < settings.folds:
        raise ValueError(
            f"There are too few labelled rows or subjects for {settings.folds} folds."
        )
    kind = StratifiedGroupKFold if table.subject or table.case else StratifiedKFold
    for repeat in range(settings.repeats):
        splitter = kind(
            settings.folds, shuffle=True, random_state=settings.seed + repeat
        )
        # scikit-learn warns of unused groups, and of a small class, whose count the page shows.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            splits = splitter.split(labeled, table.codes[labeled], groups[labeled])
            tests = [labeled[test] for _, test in splits if len(test)]
        for number, test in enumerate(tests):
            train = np.flatnonzero(~np.isin(groups, groups[test]) & has_part)
            seen = present_views(
                table.X[np.intersect1d(train, labeled)], table.views
            ).any(axis=0)
            if not seen.all():
                name = table.encoding.view_names[seen.argmin()]
                raise ValueError(
                    f"The view of {name} is in too few labelled rows to test it."
                )
            folds.append(Fold(repeat, number, train, test))
    return folds
