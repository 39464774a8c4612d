"""Each choice that a paper leaves open, changed one at a time."""

from functools import partial
from itertools import product
from typing import Any

import pandas as pd

import mcl
from mcl.evaluation.method import Grid
from mcl.evaluation.methods import find
from mcl.evaluation.parallel import run_tasks
from mcl.experiments import few_labels, pollen, table1
from mcl.experiments.settings import Count, Natural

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


class Settings(few_labels.TaxaSettings, table1.PairSettings):
    repeats: Count = 5
    pollen_repeats: Count = 10
    rounds: Natural = 30


def run(settings: Settings) -> pd.DataFrame:
    """Return paper, choice, pair, repeat, method and value: an MAE for A, an accuracy for B.

    B's methods are the curves after the last round, and "start": the product rule before the first.
    """
    table, taxa = few_labels.shipped_pollen(settings.taxa, settings.labels_per_class)
    data = few_labels.texture_views(table, taxa)
    sources = {pair: table1.load_pair(pair) for pair in settings.pairs}

    runs_a = list(product(PAPER_A, settings.pairs, range(settings.repeats)))
    runs_b = list(product(PAPER_B, range(settings.pollen_repeats)))
    methods = [find(name) for name in METHODS]
    repeat_a = partial(table1.run_repeat, methods=methods, grid=Grid(), seed=settings.seed)
    repeat_b = partial(pollen.curve_records, data, settings.labels_per_class, settings.seed)
    tasks = [
        partial(repeat_a, sources[pair], table1.Design(pair, **PAPER_A[choice]), repeat=repeat)
        for choice, pair, repeat in runs_a
    ] + [partial(repeat_b, r, max_iter=settings.rounds, **PAPER_B[choice]) for choice, r in runs_b]
    results = run_tasks(tasks, settings.n_jobs, settings.scheduler)

    records = [
        ("A", choice, pair, repeat, row["method"], row["mae"])
        for (choice, pair, repeat), rows in zip(runs_a, results, strict=False)
        for row in rows
        if row["subset"] == "all"
    ]
    for (choice, repeat), rows in zip(runs_b, results[len(runs_a) :], strict=True):
        accuracy = {(row["iteration"], row["curve"]): row["accuracy"] for row in rows}
        last = {curve: value for (i, curve), value in accuracy.items() if i == settings.rounds}
        for method, value in ({"start": accuracy[0, "product"]} | last).items():
            records.append(("B", choice, "", repeat, method, value))
    return pd.DataFrame(records, columns=["paper", "choice", "pair", "repeat", "method", "value"])
