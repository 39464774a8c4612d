"""Paper A's experiment: its training and test samples, and the folds for tuning."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.utils import check_random_state

from mcl._base import Array, Seed, check_choice, check_range
from mcl.datasets.pairing import (
    Paired,
    Source,
    pair_sources,
    split_subjects,
    use_rows_once,
)
from mcl.max_coupling.base import ABSENT

PROTOCOLS = ("rows_once", "subject_first", "pair_first")
LEAST_SAMPLES = 200  # or Pasture's 36 rows would leave too few to learn from
N_FOLDS = 3

Fold = tuple[Array, Array]


def draw_samples(
    sources: Sequence[Source],
    protocol: str,
    train_share: float,
    *,
    single_share: float = 0.4,
    sample_factor: float = 1.0,
    random_state: Seed = None,
) -> tuple[Paired, Paired]:
    """Make training and test samples from one graded data set for each view.

    Parameters
    ----------
    sources : list of Source
    protocol : {"rows_once", "subject_first", "pair_first"}
        - "rows_once" makes samples with :func:`use_rows_once`, and splits them at
          random. Each kind of sample, by the views that it has, is split alike, and
          training gets at least one of each. A subject with several rows may be on
          both sides.
        - "subject_first" splits the subjects, and draws samples from each side with
          :func:`pair_sources`. Every test subject is new.
        - "pair_first" draws both sides from all the rows, so most test rows also
          appear in training.
    train_share : float
        The share of the samples that is for training.
    single_share : float, default=0.4
        The share of the samples that keep just one view. Under "rows_once", the share
        of the smallest source's rows that do.
    sample_factor : float, default=1.0
        Scales the number of samples. At 1 there are as many as the larger source has
        rows, and at least 200. It does not apply to "rows_once".
    random_state : int, RandomState or None, default=None

    Returns
    -------
    train, test : Paired

    Examples
    --------
    >>> esl = mcl.datasets.load_esl()
    >>> train, test = mcl.datasets.draw_samples([esl, esl], "subject_first", 0.25)
    >>> len(train.y), len(test.y)
    (122, 366)
    """
    check_choice("protocol", protocol, PROTOCOLS)
    check_range("train_share", train_share, 0, 1)
    rng = check_random_state(random_state)
    if protocol == "rows_once":
        samples = use_rows_once(sources, single_share=single_share, random_state=rng)
        return _split_shuffled(samples, train_share)

    most_rows = max(len(source.X) for source in sources)
    n_samples = round(sample_factor * max(most_rows, LEAST_SAMPLES))
    if n_samples < 4:
        raise ValueError(f"sample_factor = {sample_factor} leaves too few samples.")
    n_train = int(np.clip(round(train_share * n_samples), 2, n_samples - 2))
    n_test = n_samples - n_train

    seen = unseen = sources
    if protocol == "subject_first":
        seen, unseen = split_subjects(sources, train_share, random_state=rng)
    train = pair_sources(seen, n_train, single_share=single_share, random_state=rng)
    test = pair_sources(unseen, n_test, single_share=single_share, random_state=rng)
    return train, test


def _split_shuffled(samples: Paired, train_share: float) -> tuple[Paired, Paired]:
    """Train on the first samples of each kind, so that no view goes without any."""
    present = samples.view_grades != ABSENT
    is_train = np.zeros(len(present), dtype=bool)
    for kind in np.unique(present, axis=0):
        members = np.flatnonzero((present == kind).all(axis=1))
        n_train = min(round(train_share * len(members)), len(members) - 1)
        is_train[members[: max(n_train, 1)]] = True
    if is_train.all():
        raise ValueError("The sources have too few rows to leave any for testing.")
    return samples.take(is_train), samples.take(~is_train)


def stretch_grades(sources: Sequence[Source]) -> list[Source]:
    """Spread every source's grades over the longest of their scales.

    Parameters
    ----------
    sources : list of Source

    Returns
    -------
    list of Source
    """
    n_grades = max(source.n_grades for source in sources)
    stretched = []
    for source in sources:
        exact = source.grades * (n_grades - 1) / (source.n_grades - 1)
        grades = np.floor(exact + 0.5).astype(int)  # a half always rounds up
        stretched.append(replace(source, grades=grades, n_grades=n_grades))
    return stretched


def make_folds(
    samples: Paired, *, by_subject: bool = False, random_state: Seed = None
) -> list[Fold]:
    """Deal the samples into three folds, for tuning.

    A fold is dropped if it has nothing to test, or leaves a view without training rows.

    Parameters
    ----------
    samples : Paired
    by_subject : bool, default=False
        Deal subjects, so that none is on both sides of a fold. A sample whose subjects
        fall on different sides sits that fold out.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    list of (train, test)
        Positions of samples, which scikit-learn's `cv` takes.
    """
    rng = check_random_state(random_state)
    present = samples.view_grades != ABSENT
    positions = np.indices(present.shape)[0]
    units = samples.subjects if by_subject else positions

    names, unit_numbers = np.unique(units[present], return_inverse=True)
    fold_of_unit = rng.permutation(len(names)) % N_FOLDS
    fold_of_view = np.full(present.shape, ABSENT)
    fold_of_view[present] = fold_of_unit[unit_numbers]

    folds = []
    for fold in range(N_FOLDS):
        is_held_out = fold_of_view == fold
        is_train = ~is_held_out.any(axis=1)
        is_test = (is_held_out == present).all(axis=1)
        every_view_learns = present[is_train].any(axis=0).all()
        if is_test.any() and every_view_learns:
            folds.append((np.flatnonzero(is_train), np.flatnonzero(is_test)))
    return folds
