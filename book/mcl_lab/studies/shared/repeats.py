"""Paper A's unit of work: draw samples from two sources, tune some methods, and test them."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.datasets import Paired, Source, pair_sources, split_subjects
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.studies.shared.method import Method, SvmGrid
from mcl_lab.studies.shared.tuning import inner_folds, tune

Records = list[dict[str, Any]]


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
    design: Sampling
    methods: Sequence[Method]
    number: int
    seed: int
    grid: SvmGrid = SvmGrid()


def _stretched(source: Source, n_grades: int) -> Source:
    grades = np.floor(source.grades * (n_grades - 1) / (source.n_grades - 1) + 0.5).astype(int)
    return replace(source, grades=grades, n_grades=n_grades)


def draw(
    sources: Sequence[Source], design: Sampling, rng: np.random.RandomState
) -> tuple[Paired, Paired]:
    """Draw the training and the test samples."""
    if design.stretch:
        sources = [_stretched(s, max(source.n_grades for source in sources)) for s in sources]
    n_samples = round(design.sample_factor * max(200, *(len(source.X) for source in sources)))
    n_train = int(np.clip(round(design.train_share * n_samples), 2, n_samples - 2))
    # Samples are drawn independently, so drawing both sides from all rows is "pair, then split".
    sides: Sequence[Sequence[Source]] = sources, sources
    if design.protocol == "subject_first":
        sides = split_subjects(sources, design.train_share, random_state=rng)
    train, test = (
        pair_sources(side, size, single_share=design.single_share, random_state=rng)
        for side, size in zip(sides, (n_train, n_samples - n_train), strict=True)
    )
    return train, test


def subset_errors(predicted: Array, test: Paired) -> Iterator[tuple[str, float]]:
    errors = np.abs(predicted - test.y)
    for subset, rows in {"all": ..., "single": ~test.has_both, "both": test.has_both}.items():
        if len(errors[rows]):
            yield subset, errors[rows].mean()


def _measure(sources: Sequence[Source], repeat: Repeat) -> dict[str, Records]:
    design = repeat.design
    rng = task_rng(repeat.seed, design.pair, repeat.number)
    train, test = draw(sources, design, rng)
    folds = inner_folds(train, design.protocol == "subject_first", rng)
    fits = tune(train, repeat.methods, folds, repeat.grid, rng.randint(2**31 - 1))
    common = asdict(design) | {"repeat": repeat.number, "n_grades": train.n_grades}
    return {
        method: [
            common | {"method": method, "subset": subset, "mae": mae, "seconds": fit.seconds}
            for subset, mae in subset_errors(fit.model.predict(test.X), test)
        ]
        for method, fit in fits.items()
    }


def _shared_file(repeat: Repeat, method: Method) -> Path | None:
    """Where notebooks that are recomputed together leave a fit's errors for each other."""
    if not (folder := os.environ.get("MCL_SHARED_FITS")):
        return None
    grid = [list(map(float, values)) for values in repeat.grid]
    identity = repr((repeat.design, method.name, repeat.number, repeat.seed, grid))
    return Path(folder, joblib.hash(identity))


def run_repeats(
    repeats: Sequence[Repeat], sources: Mapping[str, Sequence[Source]], n_jobs: int, scheduler: str
) -> list[pd.DataFrame]:
    """Return each repeat's design, method, subset, mae, n_grades and seconds."""
    files = [{m.name: _shared_file(repeat, m) for m in repeat.methods} for repeat in repeats]
    known = [
        {name: json.loads(file.read_text()) for name, file in own.items() if file and file.exists()}
        for own in files
    ]
    tasks = [
        partial(
            _measure,
            sources[repeat.design.pair],
            repeat._replace(methods=[m for m in repeat.methods if m.name not in done]),
        )
        for repeat, done in zip(repeats, known, strict=True)
    ]
    tables = []
    for own, done, fresh in zip(files, known, run_tasks(tasks, n_jobs, scheduler), strict=True):
        for name, records in fresh.items():
            if file := own[name]:
                file.write_text(json.dumps(records, default=np.generic.item))
        tables.append(pd.DataFrame([row for name in own for row in (done | fresh)[name]]))
    return tables
