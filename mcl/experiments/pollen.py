"""Paper B's Figures 3 and 4, and its supervised accuracies."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

import mcl
from mcl.evaluation.parallel import run_tasks, task_rng
from mcl.experiments import few_labels, pollen_data
from mcl.experiments.settings import Natural, Positive, Share
from mcl.labels import NO_LABEL

COLUMNS = ["labels_per_class", "repeat", "iteration", "curve", "accuracy"]


class Settings(pollen_data.ImageSettings):
    rounds: Natural = 30
    selection: Literal["most_confident", "per_view", "agreement"] = "most_confident"
    threshold: Share = 0.75
    belief_threshold: Share = 0.5
    C: Positive = 1e4
    confusion: Literal["training", "held_out"] = "training"
    joint_view: bool = False


class Results(NamedTuple):
    curves: pd.DataFrame  # COLUMNS, and the share of test rows `abstained` on
    supervised: pd.DataFrame  # labels, repeat, accuracy
    counts: dict[str, int]  # images used per class
    notes: Sequence[str] = ()  # on what was read


def curve_records(
    data: few_labels.Classed,
    labels: int,
    seed: int,
    repeat: int,
    per_class: int = few_labels.PER_CLASS,
    **options: Any,
) -> list[dict[str, Any]]:
    rng = task_rng(seed, "pollen", repeat)
    rows = few_labels.split(data, rng, per_class)
    return [
        {
            "labels_per_class": labels,
            "repeat": repeat,
            "iteration": iteration,
            "curve": curve,
            "accuracy": (decided == rows.y_test).mean(),
            "abstained": (decided == NO_LABEL).mean(),
        }
        for iteration, stage in enumerate(
            few_labels.co_train(data, rows, labels, rng, **options)[1]
        )
        for curve, decided in stage.items()
    ]


def _supervised(data: few_labels.Classed, settings: Settings, repeat: int) -> list[dict]:
    rows = few_labels.split(
        data, task_rng(settings.seed, "pollen", repeat), settings.images_per_class
    )
    scores = {}
    for labels in [*sorted(settings.labels_per_class), np.inf]:
        known = rows.rank < labels
        model = mcl.NewtonLogisticRegression(C=settings.C).fit(rows.X[known], rows.truth[known])
        scores[known.sum()] = model.score(rows.X_test, rows.y_test)
    return [{"labels": n, "repeat": repeat, "accuracy": score} for n, score in scores.items()]


def run(settings: Settings) -> Results:
    data, counts, notes = pollen_data.load(settings)
    options = settings.model_dump(
        include={"selection", "threshold", "belief_threshold", "confusion", "joint_view"}
    )
    learner = mcl.NewtonLogisticRegression(C=settings.C)
    options |= {
        "estimator": learner,
        "max_iter": settings.rounds,
        "per_class": settings.images_per_class,
    }
    repeats = range(settings.repeats)
    tasks = [partial(_supervised, data, settings, repeat) for repeat in repeats] + [
        partial(curve_records, data, labels, settings.seed, repeat, **options)
        for labels in settings.labels_per_class
        for repeat in repeats
    ]
    frames = [pd.DataFrame(rows) for rows in run_tasks(tasks, settings.n_jobs, settings.scheduler)]
    supervised, curves = frames[: settings.repeats], frames[settings.repeats :]
    return Results(
        pd.concat(curves, ignore_index=True),
        pd.concat(supervised, ignore_index=True),
        counts,
        notes,
    )
