"""Each choice that a paper leaves open, changed one at a time."""

from functools import partial
from itertools import product
from typing import Any

import pandas as pd

import mcl
from mcl_lab.parallel import run_tasks
from mcl_lab.settings import Count, Natural
from mcl_lab.studies.pollen import run as pollen
from mcl_lab.studies.shared import few_labels
from mcl_lab.studies.shared.methods import find
from mcl_lab.studies.shared.pairs import PairSettings
from mcl_lab.studies.shared.repeats import Repeat, Sampling, run_repeats

COLUMNS = ["paper", "choice", "pair", "repeat", "method", "value"]
BASELINE = "the book's choices"
METHODS = ["two_classifiers", "self_training", "batch", "likelihood"]
PAPER_A: dict[str, dict[str, Any]] = {
    BASELINE: {},
    "pair, then split": {"protocol": "pair_first"},
    "half the samples": {"sample_factor": 0.5},
    "twice the samples": {"sample_factor": 2},
    "10% single-view": {"single_share": 0.1},
    "80% single-view": {"single_share": 0.8},
    "grades stretched": {"stretch": True},
}
PAPER_B: dict[str, dict[str, Any]] = {
    BASELINE: {},
    "a row from each view": {"selection": "per_view"},
    "only where views agree": {"selection": "agreement"},
    "label above 0.5": {"threshold": 0.5},
    "label above 0.99": {"threshold": 0.99},
    "trust any belief": {"belief_threshold": 0},
    "trust beliefs from 0.9": {"belief_threshold": 0.9},
    "penalty C = 100": {"estimator": mcl.NewtonLogisticRegression(C=100)},
    "penalty C = 1": {"estimator": mcl.NewtonLogisticRegression(C=1)},
    "joint view's confusions": {"joint_view": True},
    "held-out confusions": {"confusion": "held_out"},
}


class Settings(few_labels.TaxaSettings, PairSettings):
    repeats: Count = 5
    pollen_repeats: Count = 10
    rounds: Natural = 30


def _paper_a(settings: Settings) -> pd.DataFrame:
    methods = [find(name) for name in METHODS]
    runs = list(product(PAPER_A, settings.pairs, range(settings.repeats)))
    repeats = [
        Repeat(Sampling(pair, **PAPER_A[choice]), methods, number, settings.seed)
        for choice, pair, number in runs
    ]
    tables = run_repeats(repeats, settings.load_pairs(), settings.n_jobs, settings.scheduler)
    errors = pd.concat(t.assign(choice=run[0]) for run, t in zip(runs, tables, strict=True))
    return errors[errors.subset == "all"].rename(columns={"mae": "value"}).assign(paper="A")


def _paper_b(settings: Settings) -> pd.DataFrame:
    table, taxa = few_labels.shipped_pollen(settings.taxa, settings.labels_per_class)
    data = few_labels.texture_views(table, taxa)
    runs = list(product(PAPER_B, range(settings.pollen_repeats)))
    one_run = partial(pollen.curves, data, settings.labels_per_class, settings.seed)
    tasks = [partial(one_run, r, max_iter=settings.rounds, **PAPER_B[choice]) for choice, r in runs]
    tables = run_tasks(tasks, settings.n_jobs, settings.scheduler)
    return pd.concat(t.assign(choice=run[0]) for run, t in zip(runs, tables, strict=True))


def run_with_curves(settings: Settings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `run`'s table, and the pollen curves that its part on paper B comes from."""
    curves = _paper_b(settings)
    at_start = (curves.iteration == 0) & (curves.curve == "product")
    start, end = curves[at_start].assign(curve="start"), curves[curves.iteration == settings.rounds]
    ends = pd.concat([start, end]).rename(columns={"curve": "method", "accuracy": "value"})
    ends["place"] = ends.choice.map(list(PAPER_B).index)
    ends = ends.sort_values(["place", "repeat"]).assign(paper="B", pair="")
    return pd.concat([_paper_a(settings)[COLUMNS], ends[COLUMNS]], ignore_index=True), curves


def run(settings: Settings) -> pd.DataFrame:
    """Return COLUMNS. The value is an MAE for paper A, and an accuracy for paper B.

    B's methods are the curves after the last round, and "start": the product rule before the first.
    """
    return run_with_curves(settings)[0]
