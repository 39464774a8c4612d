"""Paper B's Figures 3 and 4, and its supervised accuracies."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import mcl
from mcl.datasets import image_features, load_pollen
from mcl.evaluation.parallel import run_tasks, task_rng
from mcl.experiments import few_labels
from mcl.experiments.settings import PollenSettings
from mcl.labels import NO_LABEL
from mcl.readers.images import DEFAULT_CROP, list_images

COLUMNS = ["labels_per_class", "repeat", "iteration", "curve", "accuracy"]


class Results(NamedTuple):
    curves: pd.DataFrame  # COLUMNS, and the share of test rows `abstained` on
    supervised: pd.DataFrame  # labels, repeat, accuracy
    counts: dict[str, int]  # images used per class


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


def _supervised(data: few_labels.Classed, settings: PollenSettings, repeat: int) -> list[dict]:
    rows = few_labels.split(
        data, task_rng(settings.seed, "pollen", repeat), settings.images_per_class
    )
    scores = {}
    for labels in [*sorted(settings.labels_per_class), np.inf]:
        known = rows.rank < labels
        model = mcl.NewtonLogisticRegression(C=settings.C).fit(rows.X[known], rows.truth[known])
        scores[known.sum()] = model.score(rows.X_test, rows.y_test)
    return [{"labels": n, "repeat": repeat, "accuracy": score} for n, score in scores.items()]


def _load(settings: PollenSettings) -> tuple[few_labels.Classed, dict[str, int]]:
    if settings.images:
        sizes = {name: len(paths) for name, paths in list_images(settings.images).items()}
    elif settings.crop == DEFAULT_CROP:
        sizes = load_pollen().taxon.value_counts().to_dict()
    else:
        raise ValueError(f"crop needs images: the shipped table was made with {DEFAULT_CROP}.")
    wanted = settings.taxa or (list(sizes) if settings.images else few_labels.BOOK_TAXA)
    taxa = few_labels.match_taxa(wanted, list(sizes))
    counts = {name: min(sizes[name], settings.images_per_class) for name in taxa}
    few_labels.require_images(counts, max(settings.labels_per_class))
    table = (
        image_features(settings.images, crop=settings.crop) if settings.images else load_pollen()
    )
    return few_labels.texture_views(table, taxa), counts


def run(settings: PollenSettings) -> Results:
    data, counts = _load(settings)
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
        pd.concat(curves, ignore_index=True), pd.concat(supervised, ignore_index=True), counts
    )
