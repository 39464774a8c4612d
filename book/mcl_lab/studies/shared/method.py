"""What the book needs to know of a method in order to tune, fit and show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mcl._base import Array
from mcl.coupled.base import ABSENT


class SvmGrid(NamedTuple):
    """The values that tuning tries for an SVM."""

    gamma: Sequence[float] = (0.04, 0.2, 1.0)
    C: Sequence[float] = (1.0, 10.0, 100.0)


class Problem(NamedTuple):
    """What an estimator is built for. Its labels are the codes in `classes`."""

    views: Sequence[slice]
    n_classes: int
    n_rows: int
    seed: int
    grid: SvmGrid = SvmGrid()

    @property
    def classes(self) -> list[int]:
        return list(range(self.n_classes))


def overall_grades(X: Array, views: Sequence[slice], view_grades: Array) -> tuple[Array, Array]:
    """Every sample, with its label."""
    return X, view_grades.max(axis=1)


def each_view_alone(X: Array, views: Sequence[slice], view_grades: Array) -> tuple[Array, Array]:
    """What an oracle learns from: each view as a sample of its own, with its true grade."""
    rows, kept = np.nonzero(view_grades != ABSENT)
    alone = np.full((len(rows), X.shape[1]), np.nan)
    for v, view in enumerate(views):
        alone[kept == v, view] = X[rows[kept == v], view]
    return alone, view_grades[rows, kept]


@dataclass(frozen=True)
class Method:
    """One method. `preset`, `choices` or `around_svm` is enough to enter Table 1."""

    name: str
    title: str
    colour: str
    # The estimator at settings fixed in advance. A method that has one is tried on users' tables.
    preset: Callable[[Problem], Any] | None = None
    # The estimators that inner cross-validation chooses from.
    choices: Callable[[Problem], list[Any]] | None = None
    # Wraps an SVM, whose C and gamma are then tuned on kernels that all such methods share.
    around_svm: Callable[[Any, Problem], Any] | None = None
    training_rows: Callable[[Array, Sequence[slice], Array], tuple[Array, Array]] = overall_grades
    joins_views: bool = False  # sees all columns as one, with an absent view at its mean
    baseline: bool = False  # what a method must beat to be recommended on a user's table
    needs_order: bool = False  # of the classes
    needs_unlabelled: bool = False
    max_rows: float = np.inf
