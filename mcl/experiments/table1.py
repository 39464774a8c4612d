"""Paper A's Table 1."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from mcl._base import Array
from mcl._names import unknown
from mcl.datasets import Paired, Source, pair_sources, split_subjects
from mcl.datasets.catalogue import GRADED
from mcl.datasets.downloads import Download
from mcl.evaluation.method import Grid, Method
from mcl.evaluation.methods import TABLE1_METHODS, find
from mcl.evaluation.parallel import run_tasks, task_rng
from mcl.evaluation.tuning import inner_folds, tune
from mcl.experiments.settings import Positive, RepeatedSettings, Share, Some, TrainShare

COLUMNS = ["pair", "protocol", "train_share", "method", "repeat", "subset", "mae"]
PAPER_PAIRS = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]


def _known_pair(name: str) -> str:
    pairs = [f"{first}-{second}" for first in GRADED for second in GRADED]
    if name.lower() not in pairs:
        raise unknown("pair", name, pairs)
    return name.lower()


class PairSettings(RepeatedSettings):
    pairs: Some[Annotated[str, AfterValidator(_known_pair)]] = PAPER_PAIRS

    def downloads(self) -> list[Download]:
        sources = sorted({name for pair in self.pairs for name in pair.split("-")})
        return [file for source in sources for file in GRADED[source].files]


class Settings(PairSettings):
    protocols: Some[Literal["pair_first", "subject_first"]] = ["pair_first", "subject_first"]
    train_shares: Some[TrainShare] = [0.5, 0.1]
    single_share: Share = 0.4
    sample_factor: Annotated[float, Field(ge=0.1, le=100)] = 1.0
    stretch: bool = False
    svm_c: Some[Positive] = list(Grid().C)
    svm_gamma: Some[Positive] = list(Grid().gamma)
    unit: Literal["grades", "range"] = "grades"


@dataclass(frozen=True)
class Design:
    """How one repeat's samples are drawn."""

    pair: str
    protocol: str = "subject_first"
    train_share: float = 0.5
    single_share: float = 0.4
    sample_factor: float = 1.0
    stretch: bool = False


def load_pair(pair: str) -> list[Source]:
    return [GRADED[name].load() for name in pair.split("-")]


def _stretched(source: Source, n_grades: int) -> Source:
    grades = np.floor(source.grades * (n_grades - 1) / (source.n_grades - 1) + 0.5).astype(int)
    return replace(source, grades=grades, n_grades=n_grades)


def draw(
    sources: Sequence[Source], design: Design, rng: np.random.RandomState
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


def run_repeat(
    sources: Sequence[Source],
    design: Design,
    methods: Sequence[Method],
    grid: Grid,
    seed: int,
    repeat: int,
) -> list[dict[str, Any]]:
    rng = task_rng(seed, design.pair, repeat)
    train, test = draw(sources, design, rng)
    folds = inner_folds(train, design.protocol == "subject_first", rng)
    common = asdict(design) | {"repeat": repeat, "n_grades": train.n_grades}
    return [
        common | {"method": method, "subset": subset, "mae": mae, "seconds": tuned.seconds}
        for method, tuned in tune(train, methods, folds, grid, rng.randint(2**31 - 1)).items()
        for subset, mae in subset_errors(tuned.model.predict(test.X), test)
    ]


def run(settings: Settings) -> pd.DataFrame:
    """Return COLUMNS, with each pair's `n_grades` and each fit's `seconds`."""
    sources = {pair: load_pair(pair) for pair in settings.pairs}
    grid = Grid(settings.svm_gamma, settings.svm_c)
    methods = [find(name) for name in TABLE1_METHODS]
    designs = [
        Design(*key, settings.single_share, settings.sample_factor, settings.stretch)
        for key in product(settings.pairs, settings.protocols, settings.train_shares)
    ]
    tasks = [
        partial(run_repeat, sources[design.pair], design, methods, grid, settings.seed, repeat)
        for design, repeat in product(designs, range(settings.repeats))
    ]
    records = run_tasks(tasks, settings.n_jobs, settings.scheduler)
    return pd.DataFrame([row for rows in records for row in rows])[
        [*COLUMNS, "n_grades", "seconds"]
    ]
