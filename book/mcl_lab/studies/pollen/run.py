"""Paper B's Figures 3 and 4, and its supervised accuracies."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import AfterValidator
from sklearn.base import clone

import mcl
from mcl._base import Array, check_choice
from mcl.labels import NO_LABEL
from mcl.semisupervised.selection import SELECTIONS
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import Natural, Positive, Share
from mcl_lab.studies.pollen import data as pollen_data
from mcl_lab.studies.shared import few_labels

COLUMNS = ["labels_per_class", "repeat", "iteration", "curve", "accuracy"]
STAND_IN = "stand-in images"


def _known_selection(name: str) -> str:
    check_choice("selection", name, SELECTIONS)
    return name


class Settings(pollen_data.ImageSettings):
    rounds: Natural = 30
    min_pool_size: Natural = 0
    selection: Annotated[str, AfterValidator(_known_selection)] = "most_confident"
    threshold: Share = 0.75
    belief_threshold: Share = 0.5
    C: Positive = 1e4
    confusion: Literal["training", "held_out"] = "training"
    joint_view: bool = False
    second_seed: bool = True


class Results(NamedTuple):
    curves: pd.DataFrame  # COLUMNS, and the share of test rows `abstained` on
    # COLUMNS before the first and after the last round, with 2 and with 3 confusion `matrices`
    readings: pd.DataFrame
    supervised: pd.DataFrame  # labels, repeat, accuracy
    counts: dict[str, int]  # images used per class
    source: str  # what the images are, in words
    notes: Sequence[str] = ()  # on what was read
    idle: Sequence[int] = ()  # the labels per class at which co-training labelled no image


def _scores(stages: dict[int, dict[str, Array]], truth: Array, **run: int) -> pd.DataFrame:
    return pd.DataFrame(
        run
        | {
            "iteration": iteration,
            "curve": curve,
            "accuracy": (decided == truth).mean(),
            "abstained": (decided == NO_LABEL).mean(),
        }
        for iteration, stage in stages.items()
        for curve, decided in stage.items()
    )


def curves(
    data: few_labels.Classed, labels: int, seed: int, repeat: int, **options: Any
) -> pd.DataFrame:
    """One split's accuracy by round and curve. `options` are those of the co-training."""
    rng = task_rng(seed, "pollen", repeat)
    rows = few_labels.split(data, rng)
    stages = few_labels.co_train(data, rows, labels, rng, **options)[1]
    return _scores(dict(enumerate(stages)), rows.y_test, labels_per_class=labels, repeat=repeat)


def _both_readings(
    data: few_labels.Classed, settings: Settings, labels: int, repeat: int
) -> pd.DataFrame:
    """`curves` under the settings' reading of the confusion matrices, and its ends under the other.

    The matrices play no part in choosing rows, so one run of co-training serves both.
    """
    rng = task_rng(settings.seed, "pollen", repeat)
    rows = few_labels.split(data, rng, settings.images_per_class)
    shared = {"selection", "threshold", "belief_threshold", "confusion", "joint_view"}
    model, stages = few_labels.co_train(
        data,
        rows,
        labels,
        rng,
        estimator=mcl.NewtonLogisticRegression(C=settings.C),
        max_iter=settings.rounds,
        **settings.model_dump(include={"min_pool_size", *shared}),
    )
    other = clone(model).set_params(joint_view=not settings.joint_view, max_iter=0)
    known = {0: rows.labels(labels), settings.rounds: few_labels.labels_after(model)}
    ends = {i: few_labels.decisions(other.fit(rows.X, y), rows.X_test)[0] for i, y in known.items()}
    score = partial(_scores, truth=rows.y_test, labels_per_class=labels, repeat=repeat)
    scores = pd.concat(
        [
            score(dict(enumerate(stages)), matrices=2 + model.joint_view),
            score(ends, matrices=2 + other.joint_view),
        ]
    )
    return scores.assign(added=(model.labeled_iter_ > 0).sum())


def _supervised(data: few_labels.Classed, settings: Settings, repeat: int) -> pd.DataFrame:
    rng = task_rng(settings.seed, "pollen", repeat)
    rows = few_labels.split(data, rng, settings.images_per_class)
    scores = {}
    for labels in [*sorted(settings.labels_per_class), np.inf]:
        known = rows.rank < labels
        model = mcl.NewtonLogisticRegression(C=settings.C).fit(rows.X[known], rows.truth[known])
        scores[known.sum()] = model.score(rows.X_test, rows.y_test)
    return pd.DataFrame({"labels": list(scores), "repeat": repeat, "accuracy": scores.values()})


def _run(images: pollen_data.Images, settings: Settings) -> Results:
    repeats = range(settings.repeats)
    tasks = [partial(_supervised, images.data, settings, repeat) for repeat in repeats] + [
        partial(_both_readings, images.data, settings, labels, repeat)
        for labels, repeat in product(settings.labels_per_class, repeats)
    ]
    tables = run_tasks(tasks, settings.n_jobs, settings.scheduler, fork=True)
    scores = pd.concat(tables[settings.repeats :], ignore_index=True)
    return Results(
        curves=scores[scores.matrices == 2 + settings.joint_view].reset_index(drop=True),
        readings=scores.loc[scores.iteration.isin([0, settings.rounds]), ["matrices", *COLUMNS]],
        supervised=pd.concat(tables[: settings.repeats], ignore_index=True),
        counts=images.counts,
        source="your images" if settings.images else STAND_IN,
        notes=images.notes,
        idle=sorted({*settings.labels_per_class} - {*scores.labels_per_class[scores.added > 0]}),
    )


def run(settings: Settings) -> Results:
    return _run(pollen_data.load(settings), settings)


def run_with_next_seed(settings: Settings) -> tuple[Results, Results | None]:
    """The run, and the same with the next seed if there are verdicts to confirm."""
    images, reseeded = pollen_data.load(settings), {"seed": settings.seed + 1}
    results = _run(images, settings)
    if not settings.second_seed or settings.repeats < 2:
        return results, None
    return results, _run(images, settings.model_copy(update=reseeded))
