"""Splitting a reader's table so that no case or subject is on both sides."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.user_table import Table


class Fold(NamedTuple):
    repeat: int
    number: int
    train: Array
    test: Array


def make_folds(table: Table, settings: TableSettings) -> list[Fold]:
    """Split the labelled rows. Training also gets the unlabelled rows of its own subjects.

    Rows without any view are on neither side, since no method has a say in their grade.
    """
    has_part, folds = table.has_part, []
    labeled = np.flatnonzero((table.codes != NO_LABEL) & has_part)
    groups = table.groups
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
