"""Two-view samples drawn from one graded data set per view, as in paper A."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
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


@dataclass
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

    @cached_property
    def y(self) -> Array:
        """The label, which is the highest of the views' grades until you change it."""
        return self.view_grades.max(axis=1)

    @property
    def has_both(self) -> Array:
        """Which samples have every view."""
        return (self.view_grades != ABSENT).all(axis=1)

    def take(self, rows: Array | slice) -> Self:
        """Copy some of the samples.

        Parameters
        ----------
        rows : positions, mask or slice

        Returns
        -------
        Paired
        """
        positions = np.arange(len(self.X))[rows]
        taken = replace(
            self,
            X=self.X[positions],
            view_grades=self.view_grades[positions],
            subjects=self.subjects[positions],
        )
        taken.y = self.y[positions]
        return taken

    def views_apart(self) -> Self:
        """Make each view a sample of its own, with its true grade, for an oracle.

        Returns
        -------
        Paired
        """
        rows, kept_view = np.nonzero(self.view_grades != ABSENT)
        X = self.X[rows]
        grades = self.view_grades[rows]
        subjects = self.subjects[rows]
        for view, columns in enumerate(self.views):
            is_dropped = kept_view != view
            X[is_dropped, columns] = np.nan
            grades[is_dropped, view] = ABSENT
            subjects[is_dropped, view] = ""
        return replace(self, X=X, view_grades=grades, subjects=subjects)

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the label, and each view's grade and features, or NaN if absent.

        Returns
        -------
        DataFrame
        """
        table = {"label": self.y}
        for view, grades in enumerate(self.view_grades.T, start=1):
            table[f"grade {view}"] = np.where(grades == ABSENT, np.nan, grades)
        for view, columns in enumerate(self.views, start=1):
            for number, feature in enumerate(self.X[:, columns].T, start=1):
                table[f"x{view}.{number}"] = feature
        return pd.DataFrame(table)


def assemble(sources: Sequence[Source], rows: Array) -> Paired:
    """Build samples from a row number per view, ABSENT where the view is left out."""
    blocks, grades, subjects = [], [], []
    for source, picked in zip(sources, rows.T, strict=True):
        present = picked != ABSENT
        blocks.append(np.where(present[:, None], source.X[picked], np.nan))
        grades.append(np.where(present, source.grades[picked], ABSENT))
        own_names = source.subjects[picked].astype(str)
        names = np.char.add(f"{source.population} ", own_names)
        subjects.append(np.where(present, names, ""))
    X, views = stack_views(blocks)
    n_grades = max(source.n_grades for source in sources)
    return Paired(
        X, views, np.column_stack(grades), np.column_stack(subjects), n_grades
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
    drawn = [rng.randint(len(source.X), size=n_samples) for source in sources]
    rows = np.column_stack(drawn)

    singles = np.arange(round(single_share * n_samples))
    kept_view = singles % len(sources)  # the views take turns
    is_kept = kept_view[:, None] == np.arange(len(sources))
    rows[singles] = np.where(is_kept, rows[singles], ABSENT)
    return assemble(sources, rng.permutation(rows))


def use_rows_once(
    sources: Sequence[Source], *, single_share: float = 0.4, random_state: Seed = None
) -> Paired:
    """Make samples in which every row of every source appears exactly once.

    Some rows of the smallest source are each joined to a random row of the others. All
    remaining rows become samples with a single view. This is the sampling that the
    cells of paper A's Table 1 imply.

    Parameters
    ----------
    sources : list of Source
    single_share : float, default=0.4
        The share of the smallest source's rows that stay single.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    Paired

    Examples
    --------
    >>> esl = mcl.datasets.load_esl()  # 488 rows
    >>> samples = mcl.datasets.use_rows_once([esl, esl], random_state=0)
    >>> int(samples.has_both.sum()), int((~samples.has_both).sum())
    (293, 390)
    """
    check_range("single_share", single_share, 0, 1)
    rng = check_random_state(random_state)
    orders = [rng.permutation(len(source.X)) for source in sources]
    n_joined = round((1 - single_share) * min(map(len, orders)))

    blocks = [np.column_stack([order[:n_joined] for order in orders])]
    for view, order in enumerate(orders):
        singles = np.full((len(order) - n_joined, len(sources)), ABSENT)
        singles[:, view] = order[n_joined:]
        blocks.append(singles)
    return assemble(sources, rng.permutation(np.vstack(blocks)))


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
    >>> esl = mcl.datasets.load_esl()
    >>> train, test = mcl.datasets.split_subjects([esl], 0.25, random_state=0)
    >>> len(train[0].X), len(test[0].X)
    (122, 366)
    """
    check_range("train_share", train_share, 0, 1)
    rng = check_random_state(random_state)
    subjects_of: dict[str, set[str]] = {}
    for source in sources:
        subjects_of.setdefault(source.population, set()).update(source.subjects)

    chosen = {}
    for population, members in subjects_of.items():
        subjects = rng.permutation(sorted(members))
        n_chosen = round(train_share * len(subjects))
        n_chosen = np.clip(n_chosen, 1, len(subjects) - 1)  # neither side is empty
        chosen[population] = subjects[:n_chosen]

    train, test = [], []
    for source in sources:
        is_train = np.isin(source.subjects, chosen[source.population])
        train.append(source._take(is_train))
        test.append(source._take(~is_train))
    return train, test
