"""Paper A's unit of work: draw samples from two sources, tune some methods, and test them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.datasets import Paired, Source, pair_sources, split_subjects
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.studies.shared.method import Method, SvmGrid
from mcl_lab.studies.shared.tuning import inner_folds, tune

PROTOCOLS = {"pair_first": "recurring subjects", "subject_first": "new subjects"}


@dataclass(frozen=True)
class Sampling:
    """How one repeat's samples are drawn."""

    pair: str
    protocol: str = "subject_first"
    train_share: float = 0.5
    single_share: float = 0.4
    sample_factor: float = 1.0
    stretch: bool = False


def overlap(protocol: str, train_share: float) -> float:
    """What `estimate` needs to widen an interval into one about new subjects.

    Under "pair_first" the data sets are the whole population, and the repeats are independent
    draws from it. Under "subject_first" they stand for other subjects, and the repeats share them.
    """
    return (1 - train_share) / train_share if protocol == "subject_first" else 0.0


class Repeat(NamedTuple):
    sampling: Sampling
    methods: Sequence[Method]
    number: int
    seed: int
    grid: SvmGrid = SvmGrid()


def _stretched(source: Source, n_grades: int) -> Source:
    grades = np.floor(source.grades * (n_grades - 1) / (source.n_grades - 1) + 0.5).astype(int)
    return replace(source, grades=grades, n_grades=n_grades)


def draw(
    sources: Sequence[Source], sampling: Sampling, rng: np.random.RandomState
) -> tuple[Paired, Paired]:
    """Draw the training and the test samples."""
    if sampling.stretch:
        sources = [_stretched(s, max(source.n_grades for source in sources)) for s in sources]
    n_samples = round(sampling.sample_factor * max(200, *(len(source.X) for source in sources)))
    n_train = int(np.clip(round(sampling.train_share * n_samples), 2, n_samples - 2))
    # Samples are drawn independently, so drawing both sides from all rows is "pair, then split".
    sides: Sequence[Sequence[Source]] = sources, sources
    if sampling.protocol == "subject_first":
        sides = split_subjects(sources, sampling.train_share, random_state=rng)
    train, test = (
        pair_sources(side, size, single_share=sampling.single_share, random_state=rng)
        for side, size in zip(sides, (n_train, n_samples - n_train), strict=True)
    )
    return train, test


def subset_errors(predicted: Array, test: Paired) -> Iterator[tuple[str, float]]:
    errors = np.abs(predicted - test.y)
    for subset, rows in {"all": ..., "single": ~test.has_both, "both": test.has_both}.items():
        if len(errors[rows]):
            yield subset, errors[rows].mean()


def _measure(sources: Sequence[Source], repeat: Repeat) -> pd.DataFrame:
    sampling = repeat.sampling
    rng = task_rng(repeat.seed, sampling.pair, repeat.number)
    train, test = draw(sources, sampling, rng)
    folds = inner_folds(train, sampling.protocol == "subject_first", rng)
    fits = tune(train, repeat.methods, folds, repeat.grid, rng.randint(2**31 - 1))
    common = asdict(sampling) | {"repeat": repeat.number, "n_grades": train.n_grades}
    return pd.DataFrame(
        common | {"method": method, "subset": subset, "mae": mae, "seconds": fit.seconds}
        for method, fit in fits.items()
        for subset, mae in subset_errors(fit.model.predict(test.X), test)
    )


def run_repeats(
    repeats: Sequence[Repeat], sources: Mapping[str, Sequence[Source]], n_jobs: int, scheduler: str
) -> list[pd.DataFrame]:
    """Return each repeat's sampling, method, subset, mae, n_grades and seconds."""
    tasks = [partial(_measure, sources[repeat.sampling.pair], repeat) for repeat in repeats]
    return run_tasks(tasks, n_jobs, scheduler)
