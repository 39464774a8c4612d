"""Paper A's Table 1, with any methods and sources."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field, field_validator

from mcl.datasets import Source
from mcl.datasets.catalogue import GRADED
from mcl_lab.settings import Items, Location, Positive, Share, Some, TrainShare
from mcl_lab.studies.shared.method import Method, SvmGrid
from mcl_lab.studies.shared.methods import PAPER_METHODS, TABLE1_METHODS, find
from mcl_lab.studies.shared.own_methods import MethodName, method_files, resolve
from mcl_lab.studies.shared.pairs import PairSettings
from mcl_lab.studies.shared.published import TABLE1_SMALL_SHARE, TABLE1_TRAIN_SHARE
from mcl_lab.studies.shared.repeats import Repeat, Sampling, run_repeats
from mcl_lab.studies.table1.own_source import load_own_source

COLUMNS = ["pair", "protocol", "train_share", "method", "repeat", "subset", "mae"]
# The two readings of the paper's "%".
UNITS = {"grades": "error in grades × 100", "range": "error as % of the scale"}


def _source_name(file: str) -> str:
    return Path(file).stem.lower()


class Settings(PairSettings):
    methods: Some[MethodName] = TABLE1_METHODS
    sources: Items[Location] = []
    protocols: Some[Literal["pair_first", "subject_first"]] = ["pair_first", "subject_first"]
    train_shares: Some[TrainShare] = [0.5, 0.1]
    single_share: Share = 0.4
    sample_factor: Annotated[float, Field(ge=0.1, le=100)] = 1.0
    stretch: bool = False
    svm_c: Some[Positive] = list(SvmGrid().C)
    svm_gamma: Some[Positive] = list(SvmGrid().gamma)
    unit: Literal["grades", "range"] = "grades"
    second_seed: bool = False

    @field_validator("methods")
    @classmethod
    def _methods_differ(cls, methods: list[str]) -> list[str]:
        if len({Path(method).name for method in methods}) < len(methods):
            raise ValueError("two methods have the same file name and function; rename one")
        return methods

    @field_validator("sources")
    @classmethod
    def _sources_differ(cls, files: list[str]) -> list[str]:
        names = [*GRADED, *map(_source_name, files)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two sources are called {twice[0]!r}; rename the file")
        return files

    def own_files(self) -> dict[str, Path]:
        return {_source_name(file): Path(file) for file in self.sources}

    def load_source(self, name: str) -> Source:
        own = self.own_files()
        return load_own_source(own[name]) if name in own else super().load_source(name)

    def data_files(self) -> list[Path]:
        if missing := [file for file in self.sources if not Path(file).is_file()]:
            raise FileNotFoundError(f"There is no file {missing[0]}.")
        return [*super().data_files(), *map(Path, self.sources), *method_files(self.methods)]

    def check(self) -> None:
        self.load_pairs()
        for name in self.methods:
            resolve(name)


def _run(
    settings: Settings, methods: Sequence[Method], train_shares: Sequence[float], seed: int
) -> pd.DataFrame:
    designs = [
        Sampling(*key, settings.single_share, settings.sample_factor, settings.stretch)
        for key in product(settings.pairs, settings.protocols, train_shares)
    ]
    grid = SvmGrid(settings.svm_gamma, settings.svm_c)
    repeats = [
        Repeat(design, methods, number, seed, grid)
        for design, number in product(designs, range(settings.repeats))
    ]
    tables = run_repeats(repeats, settings.load_pairs(), settings.n_jobs, settings.scheduler)
    return pd.concat(tables, ignore_index=True)[[*COLUMNS, "n_grades", "seconds"]]


def run(settings: Settings) -> pd.DataFrame:
    """Return COLUMNS, with each pair's `n_grades` and each fit's `seconds`."""
    methods = [resolve(name) for name in settings.methods]
    return _run(settings, methods, settings.train_shares, settings.seed)


def in_unit(results: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Add the column `error`: the MAE in grades, or as a share of the scale's range."""
    return results.assign(error=results.mae / (1 if unit == "grades" else results.n_grades - 1))


def scales(results: pd.DataFrame) -> pd.DataFrame:
    """Each pair's number of grades, which `in_unit` needs."""
    return results[["pair", "n_grades"]].drop_duplicates()


def obstacle_to_verdicts(results: pd.DataFrame) -> str:
    """Why a run can test none of the paper's claims, or nothing if it can."""
    if missing := [name for name in PAPER_METHODS if name not in set(results.method)]:
        return f"It needs the paper's five methods; this run lacks {', '.join(missing)}."
    if TABLE1_TRAIN_SHARE not in set(results.train_share):
        return f"It needs training on {TABLE1_TRAIN_SHARE:.0%}."
    return "It needs two repeats or more." if results.repeat.nunique() < 2 else ""


def run_with_next_seed(settings: Settings, results: pd.DataFrame) -> pd.DataFrame | None:
    """The part of `results` that verdicts rest on, once more, if that is asked for."""
    if not settings.second_seed or obstacle_to_verdicts(results):
        return None
    shares = [s for s in settings.train_shares if s in (TABLE1_TRAIN_SHARE, TABLE1_SMALL_SHARE)]
    return _run(settings, [find(name) for name in PAPER_METHODS], shares, settings.seed + 1)
