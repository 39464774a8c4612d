"""Two-view samples drawn from one graded data set per view, as in paper A."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.utils import check_random_state

from mcl._base import Array, Seed, check_range
from mcl.max_coupling.base import ABSENT
from mcl.views import stack_views


@dataclass(frozen=True)
class Source:
    """A graded data set that can serve as a view.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    grades : ndarray of shape (n_rows,)
        Counted from 0.
    subjects : ndarray of str of shape (n_rows,)
        Whom or what each row describes.
    n_grades : int
    population : str
        Sources of one population share their subjects.
    """

    X: Array
    grades: Array
    subjects: Array
    n_grades: int
    population: str

    def _take(self, rows: Array) -> Self:
        return replace(
            self, X=self.X[rows], grades=self.grades[rows], subjects=self.subjects[rows]
        )


@dataclass(frozen=True)
class Paired:
    """Max-coupled samples, with the truth that a learner does not get to see.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_features)
    views : list of slice
    view_grades : ndarray of shape (n_samples, n_views)
        Each view's true grade, or -1 where it is absent.
    subjects : ndarray of str of shape (n_samples, n_views)
        Empty where the view is absent.
    n_grades : int
    """

    X: Array
    views: list[slice]
    view_grades: Array
    subjects: Array
    n_grades: int

    @property
    def y(self) -> Array:
        """The label: the highest of the views' grades."""
        return self.view_grades.max(axis=1)

    @property
    def has_both(self) -> Array:
        """Which samples have every view."""
        return (self.view_grades != ABSENT).all(axis=1)


def assemble(sources: Sequence[Source], rows: Array) -> Paired:
    """Build samples from a row number per view, ABSENT where the view is left out."""
    blocks, grades, subjects = [], [], []
    for source, picked in zip(sources, rows.T, strict=True):
        present = picked != ABSENT
        blocks.append(np.where(present[:, None], source.X[picked], np.nan))
        grades.append(np.where(present, source.grades[picked], ABSENT))
        names = np.char.add(
            f"{source.population} ", source.subjects[picked].astype(str)
        )
        subjects.append(np.where(present, names, ""))
    n_grades = max(source.n_grades for source in sources)
    return Paired(
        *stack_views(blocks),
        np.column_stack(grades),
        np.column_stack(subjects),
        n_grades,
    )


def pair_sources(
    sources: Sequence[Source],
    n_samples: int,
    *,
    single_share: float = 0.4,
    random_state: Seed = None,
) -> Paired:
    """Draw samples of one random row per source.

    Parameters
    ----------
    sources : list of Source
    n_samples : int
    single_share : float, default=0.4
        The share of samples that keep just one view.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    Paired

    Examples
    --------
    >>> esl = mcl.datasets.load_esl()
    >>> samples = mcl.datasets.pair_sources([esl, esl], 100, random_state=0)
    >>> samples.X.shape, int(samples.has_both.sum())
    ((100, 8), 60)
    """
    check_range("n_samples", n_samples, 1, whole=True)
    check_range("single_share", single_share, 0, 1)
    rng = check_random_state(random_state)
    rows = np.column_stack(
        [rng.randint(len(source.X), size=n_samples) for source in sources]
    )
    singles = np.arange(round(single_share * n_samples))
    kept = singles[:, None] % len(sources) == np.arange(len(sources))
    rows[singles] = np.where(kept, rows[singles], ABSENT)
    return assemble(sources, rng.permutation(rows))


def split_subjects(
    sources: Sequence[Source], train_share: float, *, random_state: Seed = None
) -> tuple[list[Source], list[Source]]:
    """Split the sources into training and test sources that have no subject in common.

    Parameters
    ----------
    sources : list of Source
    train_share : float
        Of each population's subjects.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    train, test : list of Source

    Examples
    --------
    >>> train, test = mcl.datasets.split_subjects([mcl.datasets.load_esl()], 0.25, random_state=0)
    >>> len(train[0].X), len(test[0].X)
    (122, 366)
    """
    check_range("train_share", train_share, 0, 1)
    rng = check_random_state(random_state)
    chosen = {}
    for population in dict.fromkeys(source.population for source in sources):
        members = [
            source.subjects for source in sources if source.population == population
        ]
        subjects = rng.permutation(np.unique(np.concatenate(members)))
        size = np.clip(round(train_share * len(subjects)), 1, len(subjects) - 1)
        chosen[population] = subjects[:size]
    sides = [
        (source, np.isin(source.subjects, chosen[source.population]))
        for source in sources
    ]
    return [s._take(train) for s, train in sides], [
        s._take(~train) for s, train in sides
    ]
