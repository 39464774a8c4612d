"""Where co-training gains or loses, and how much of that is owed to its labels and its rows."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone

import mcl
from mcl._base import Array
from mcl.datasets import load_digit_views
from mcl.labels import NO_LABEL
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.studies.dependence import run as dependence
from mcl_lab.studies.shared import few_labels

COLUMNS = ["dataset", "C", "labels_per_class", "repeat", "added", "accuracy", "rows_added"]


def _with_true_labels(
    given: Array, co_trained: Array, truth: Array, rng: np.random.RandomState
) -> dict[str, Array]:
    """Rows to add in place of co-training's. Each entry differs from the last in one way."""
    waiting = rng.permutation(np.flatnonzero(given == NO_LABEL))
    selected = waiting[co_trained[waiting] != NO_LABEL]
    per_class = np.bincount(truth[selected], minlength=truth.max() + 1)
    alike = [waiting[truth[waiting] == code][:count] for code, count in enumerate(per_class)]

    def adding(rows: Sequence[int] | Array) -> Array:
        return np.where(np.isin(np.arange(len(truth)), rows), truth, given)

    return {
        "selected_rows": adding(selected),
        "random_rows_same_classes": adding(np.concatenate(alike)),
        "random_rows": adding(waiting[: len(selected)]),
    }


def _measure(
    data: few_labels.Classed, C: float, labels: int, repeat: int, settings: dependence.Settings
) -> pd.DataFrame:
    rng = task_rng(settings.seed, "pollen", repeat)
    rows = few_labels.split(data, rng)
    model = mcl.CoTrainingClassifier(
        mcl.NewtonLogisticRegression(C=C),
        views=data.views,
        unlabeled=NO_LABEL,
        rule="product",
        max_iter=settings.rounds,
        random_state=rng,
    )
    given = rows.labels(labels)
    co_trained = few_labels.labels_after(model.fit(rows.X, given))
    labellings = {"nothing": given, "pseudo_labels": co_trained}
    if labels == settings.labels_per_class:
        labellings |= _with_true_labels(given, co_trained, rows.truth, rng)
    supervised = clone(model).set_params(max_iter=0)
    return pd.DataFrame(
        {
            "C": C,
            "labels_per_class": labels,
            "repeat": repeat,
            "added": added,
            "accuracy": supervised.fit(rows.X, y).score(rows.X_test, rows.y_test),
            "rows_added": (y != given).sum(),
        }
        for added, y in labellings.items()
    )


def run(settings: dependence.Settings) -> pd.DataFrame:
    """Return COLUMNS: the product rule's accuracy with each thing `added` to the given labels.

    Rows with true labels are tried at `labels_per_class` only.
    """
    table, taxa = few_labels.shipped_pollen(settings.taxa, max(settings.all_label_counts()))
    real = {
        "pollen": few_labels.texture_views(table, taxa),
        "digits": few_labels.Classed(*load_digit_views()),
    }
    datasets = [
        real | {"synthetic": dependence.synthetic_views(0, task_rng(settings.seed, "synthetic", r))}
        for r in range(settings.repeats)
    ]
    runs = list(
        product(datasets[0], settings.penalties, settings.all_label_counts(), range(len(datasets)))
    )
    tasks = [partial(_measure, datasets[r][name], C, n, r, settings) for name, C, n, r in runs]
    tables = run_tasks(tasks, settings.n_jobs, settings.scheduler)
    named = [t.assign(dataset=name) for (name, *_), t in zip(runs, tables, strict=True)]
    return pd.concat(named, ignore_index=True)[COLUMNS]
