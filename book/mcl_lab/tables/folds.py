"""Splitting a reader's table so that no case or subject is on both sides."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.table import Table


class Fold(NamedTuple):
    repeat: int
    number: int
    train: Array
    test: Array


def _test_sets(table: Table, labelled: Array, n_folds: int, seed: int) -> list[Array]:
    """Deal the labelled rows into folds that each have about the same mix of labels."""
    kind = StratifiedGroupKFold if table.subject or table.case else StratifiedKFold
    splitter = kind(n_folds, shuffle=True, random_state=seed)
    # scikit-learn warns of unused groups, and of a small class, which the page counts.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = splitter.split(labelled, table.codes[labelled], table.groups[labelled])
        return [labelled[test] for _, test in splits if len(test)]


def _require_every_view(table: Table, rows: Array) -> None:
    is_seen = present_views(table.X[rows], table.views).any(axis=0)
    if not is_seen.all():
        name = table.encoding.view_names[is_seen.argmin()]
        raise ValueError(f"The view of {name} is in too few labelled rows to test it.")


def make_folds(table: Table, settings: TableSettings) -> list[Fold]:
    """Split the labelled rows. Training also gets the unlabelled rows of its subjects.

    Rows without any view are on neither side, since no method has a say in their grade.
    """
    has_part, groups = table.has_part, table.groups
    labelled = np.flatnonzero((table.codes != NO_LABEL) & has_part)
    n_groups = len(set(groups[labelled]))
    largest_class = np.bincount(table.codes[labelled]).max(initial=0)
    if min(n_groups, largest_class) < settings.folds:
        raise ValueError(
            f"There are too few labelled rows or subjects for {settings.folds} folds."
        )

    folds = []
    for repeat in range(settings.repeats):
        tests = _test_sets(table, labelled, settings.folds, settings.seed + repeat)
        for number, test in enumerate(tests):
            is_tested = np.isin(groups, groups[test])
            train = np.flatnonzero(has_part & ~is_tested)
            _require_every_view(table, np.intersect1d(train, labelled))
            folds.append(Fold(repeat, number, train, test))
    return folds
