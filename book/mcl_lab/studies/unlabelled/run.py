"""What shape features and unlabelled rows add on pollen, with settings fixed on other taxa."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mcl
from mcl.datasets import shipped
from mcl.labels import NO_LABEL
from mcl_lab.images.feature_sets import GREY, TEXTURE, for_gaussians
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import Count
from mcl_lab.studies.shared import few_labels

SHRINKAGES = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
WEIGHTS = (0.05, 0.2, 1.0)
TUNING_REPEATS = 4
CANDIDATES: dict[str, list[dict[str, Any]]] = {
    learner: [
        {"shrinkage": shrinkage, "unlabeled_weight": weight, "balance": learner != "em_unbalanced"}
        for shrinkage, weight in product(SHRINKAGES, WEIGHTS if learner.startswith("em") else [0])
    ]
    for learner in ("lda", "em", "em_unbalanced", "lda_all_labels")
}


class Settings(few_labels.TaxaSettings):
    naming_repeats: Count = 6

    def data_files(self) -> list[Path]:
        return [*super().data_files(), shipped.POLEN23E]

    def check(self) -> None:
        _taxa(self)


def _taxa(settings: Settings) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The shipped table, the taxa to test on, and those that choose the settings."""
    table, taxa = few_labels.shipped_pollen(settings.taxa, settings.labels_per_class)
    if len(others := [name for name in table.taxon.unique() if name not in taxa]) < 2:
        raise ValueError("Leave out at least two taxa: the settings are chosen on those.")
    return table, taxa, others


def _feature_sets(table: pd.DataFrame, taxa: Sequence[str]) -> dict[str, few_labels.Classed]:
    paper, rows = few_labels.texture_views(table, taxa), table[table.taxon.isin(taxa)]
    return {
        "texture": paper,
        "log_texture": replace(paper, X=for_gaussians(rows, TEXTURE)),
        "log_texture_and_shape": replace(paper, X=for_gaussians(rows, GREY)),
    }


def _accuracies(
    data: few_labels.Classed,
    learner: str,
    candidates: Sequence[dict[str, Any]],
    settings: Settings,
    repeat: int,
) -> list[float]:
    rows = few_labels.split(data, task_rng(settings.seed, "pollen", repeat))
    X, y = (
        rows.X,
        rows.labels(np.inf if learner.endswith("all_labels") else settings.labels_per_class),
    )
    models: list[Any] = [mcl.SemiSupervisedLDA(unlabeled=NO_LABEL, **c) for c in candidates]
    if learner.startswith("logistic"):
        X, y, models = X[y != NO_LABEL], y[y != NO_LABEL], [mcl.NewtonLogisticRegression()]
    # These pools are even by design, whatever a few labels make of them.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [(model.fit(X, y).predict(rows.X_test) == rows.y_test).mean() for model in models]


def _tuned(
    tuning: dict[str, few_labels.Classed], settings: Settings
) -> dict[tuple[str, str], dict[str, Any]]:
    """The best candidate for each set of features and learner."""
    cells = list(product(("log_texture", "log_texture_and_shape"), CANDIDATES))
    tasks = [
        partial(_accuracies, tuning[features], learner, CANDIDATES[learner], settings, repeat)
        for (features, learner), repeat in product(cells, range(TUNING_REPEATS))
    ]
    scores, chosen = run_tasks(tasks, settings.n_jobs, settings.scheduler), {}
    for i, (features, learner) in enumerate(cells):
        means = np.mean(scores[i * TUNING_REPEATS : (i + 1) * TUNING_REPEATS], axis=0)
        chosen[features, learner] = CANDIDATES[learner][means.round(9).argmax()]
    return chosen


def run(settings: Settings) -> pd.DataFrame:
    """Return features, learner, the settings chosen for them, repeat and accuracy."""
    table, taxa, others = _taxa(settings)
    evaluation = _feature_sets(table, taxa)
    chosen: dict[tuple[str, str], dict[str, Any]] = {
        cell: {} for cell in product(evaluation, ("logistic", "logistic_all_labels"))
    }
    chosen |= _tuned(_feature_sets(table, others), settings)

    runs = list(product(chosen, range(settings.repeats)))
    scores = run_tasks(
        [partial(_accuracies, evaluation[c[0]], c[1], [chosen[c]], settings, r) for c, r in runs],
        settings.n_jobs,
        settings.scheduler,
    )
    records = [
        {"features": cell[0], "learner": cell[1], **chosen[cell], "repeat": r, "accuracy": score}
        for (cell, r), (score,) in zip(runs, scores, strict=True)
    ]
    columns = ["features", "learner", "shrinkage", "unlabeled_weight", "repeat", "accuracy"]
    return pd.DataFrame(records)[columns]
