"""Why co-training helps or hurts: wrong pseudo-labels, and views that err together."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import mcl
from mcl.datasets import load_digit_views, shipped
from mcl.labels import NO_LABEL
from mcl.semisupervised.diagnostic import mistake_correlation
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import Count, Natural, Positive, Share, Some
from mcl_lab.studies.shared import few_labels
from mcl_lab.studies.shared.few_labels import Classed


class Settings(few_labels.TaxaSettings):
    map_labels: Some[Count] = [2, 3, 5, 10, 15, 25]
    rounds: Natural = 30
    penalties: Some[Positive] = [10000, 1]
    dependences: Some[Share] = [0, 0.25, 0.5, 0.75, 1]
    taxa_sets: Count = 20
    repeats_per_set: Count = 3

    def data_files(self) -> list[Path]:
        return [*super().data_files(), shipped.DIGITS]

    def all_label_counts(self) -> list[int]:
        return sorted({*self.map_labels, self.labels_per_class})

    def check(self) -> None:
        few_labels.shipped_pollen(self.taxa, max(self.all_label_counts()))


def synthetic_views(dependence: float, rng: np.random.RandomState) -> Classed:
    """Seven Gaussian classes seen twice, through noises whose correlation is `dependence`."""
    codes = np.repeat(np.arange(7), few_labels.PER_CLASS)
    first, fresh = rng.normal(size=(2, len(codes), 10))
    second = dependence * first + np.sqrt(1 - dependence**2) * fresh
    centres = 2.5 * np.eye(10)[codes]
    X, views = mcl.stack_views([centres + first, centres + second])
    return Classed(X, codes, views)


def decoupled(data: Classed, rng: np.random.RandomState) -> Classed:
    """Shuffle the second view within each class: each view as before, but now independent."""
    X, second = data.X.copy(), data.views[1]
    for code in np.unique(data.codes):
        X[data.codes == code, second] = rng.permutation(X[data.codes == code, second])
    return replace(data, X=X)


def _measure(
    data: Classed, dataset: str, case: str, repeat: int, C: float, settings: Settings
) -> pd.DataFrame:
    rng = task_rng(settings.seed, "pollen", repeat)
    rows = few_labels.split(data, rng)
    labels = rows.labels(settings.labels_per_class)
    learner = mcl.NewtonLogisticRegression(C=C)
    model, stages = few_labels.co_train(
        data, rows, settings.labels_per_class, rng, estimator=learner, max_iter=settings.rounds
    )
    diagnostic = np.nan
    if (labels != NO_LABEL).sum() >= 10:
        diagnostic = mcl.error_correlation(
            rows.X, labels, views=data.views, unlabeled=NO_LABEL, estimator=learner, warn_above=1
        )
    right = pd.Series(model.transduction_.data == rows.truth).groupby(model.labeled_iter_).mean()
    return pd.DataFrame(
        {
            "dataset": dataset,
            "case": case,
            "C": C,
            "repeat": repeat,
            "iteration": iteration,
            "accuracy": (stage["product"] == rows.y_test).mean(),
            "pseudo_labels": (model.labeled_iter_ == iteration).sum() if iteration else 0,
            "pseudo_label_accuracy": right.get(iteration, np.nan) if iteration else np.nan,
            "error_correlation": mistake_correlation(
                np.column_stack([stage["view_1"], stage["view_2"]]) != rows.y_test[:, None]
            ),
            "diagnostic": diagnostic,
        }
        for iteration, stage in enumerate(stages)
    )


def run(settings: Settings) -> pd.DataFrame:
    table, taxa = few_labels.shipped_pollen(settings.taxa, settings.labels_per_class)
    rng = task_rng(settings.seed, "dependence")
    known = table.taxon.unique().tolist()
    pollen = few_labels.texture_views(table, taxa)
    cases = [(pollen, "pollen", "", r) for r in range(settings.repeats)]
    digits = Classed(*load_digit_views())
    for repeat in range(settings.repeats):
        cases += [
            (decoupled(pollen, rng), "pollen_decoupled", "", repeat),
            (digits, "digits", "", repeat),
        ]
        for value in settings.dependences:
            data = synthetic_views(value, task_rng(settings.seed, "synthetic", repeat))
            cases.append((data, "synthetic", f"{value:g}", repeat))
    every_set = list(combinations(known, len(taxa)))
    for number in task_rng(settings.seed, "taxa").permutation(len(every_set))[: settings.taxa_sets]:
        data = few_labels.texture_views(table, every_set[number])
        name = " ".join(every_set[number])
        cases += [(data, "random_taxa", name, r) for r in range(settings.repeats_per_set)]
    tasks = [partial(_measure, *case, C, settings) for C in settings.penalties for case in cases]
    return pd.concat(run_tasks(tasks, settings.n_jobs, settings.scheduler), ignore_index=True)


def per_run(results: pd.DataFrame) -> pd.DataFrame:
    """One row per run: its state at round 0, its `gain`, and its pseudo-labels in total."""
    runs = results.groupby(["dataset", "case", "C", "repeat"], sort=False)
    table = runs[["accuracy", "error_correlation", "diagnostic"]].first(skipna=False)
    table["gain"] = runs.accuracy.last() - table.accuracy
    table["pseudo_labels"] = runs.pseudo_labels.sum()
    right = (results.pseudo_labels * results.pseudo_label_accuracy).groupby(runs.ngroup()).sum()
    return table.assign(pseudo_label_accuracy=right.to_numpy() / table.pseudo_labels).reset_index()
