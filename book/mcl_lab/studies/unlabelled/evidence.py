"""How well images are named on POLEN23E: against other learners, on uneven pools, among strangers.

A few images of each class are labelled. The others are both the pool and the test, as they are
when a reader names a folder. Every learner's settings were fixed on the `tuned` classes alone.
"""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

import mcl
from mcl._base import Array
from mcl.datasets.shipped import load_polen23e
from mcl.labels import NO_LABEL
from mcl_lab.images import naming
from mcl_lab.images.feature_sets import FEATURE_SETS, GREY, for_gaussians
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import RepeatedSettings
from mcl_lab.studies.shared import few_labels
from mcl_lab.studies.unlabelled.rounds import LABELS, draw_pool, per_class

CURVE = (2, LABELS, 10)
COMMON, UNKNOWN = 5, 5  # classes that make up an uneven pool, and that have no label
BINS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
SETS = {"size": ["size"], "colour": ["colour", "size"], "grey": GREY, "ours": list(FEATURE_SETS)}


class Pollen(NamedTuple):
    paper: few_labels.Classed
    features: dict[str, Array]
    embedded: Array
    tuned: Array  # whether a row's class helped to fix the settings


class Scenario(NamedTuple):
    pool: str  # even, ranked, uneven or unknown
    labels_per_class: int
    repeat: int


class Draw(NamedTuple):
    features: dict[str, Array]
    codes: Array
    truth: Array  # an unknown class has a code above all known ones
    tuned: Array


class Evidence(NamedTuple):
    naming: pd.DataFrame
    reliability: pd.DataFrame
    unknown: pd.DataFrame


def load() -> Pollen:
    table, embedded = load_polen23e()
    taxa = sorted(table.taxon.unique())
    return Pollen(
        few_labels.texture_views(table, taxa),
        {name: for_gaussians(table, sets) for name, sets in SETS.items()},
        embedded,
        table.taxon.isin(taxa[::2]).to_numpy(),
    )


def draw(data: Pollen, trial: Scenario, seed: int) -> Draw:
    rng = task_rng(seed, "polen23e", trial.repeat)
    mix = "1 / rank" if trial.pool == "ranked" else "even"
    drawn, codes, truth = draw_pool(data.paper.codes, mix, trial.labels_per_class, rng)
    if trial.pool == "unknown":
        codes[truth > truth.max() - UNKNOWN] = NO_LABEL
    kept = (codes != NO_LABEL) | (truth < COMMON) | (trial.pool != "uneven")
    rows = np.flatnonzero(drawn)[kept]
    embedded = data.embedded[rows]
    features = {name: X[rows] for name, X in (data.features | {"paper": data.paper.X}).items()}
    features["embedding"] = naming.principal_axes(embedded, codes.max() + 1).project(embedded)
    features["both"] = np.hstack([features["ours"], features["embedding"]])
    return Draw(features, codes[kept], truth[kept], data.tuned[rows])


def _named_by(model: Any, X: Array, codes: Array) -> Array:
    return model.fit(X, codes).predict(X)


def _label_spreading(X: Array, codes: Array) -> Array:
    return LabelSpreading(gamma=0.3, alpha=0.8, max_iter=100).fit(scale(X), codes).transduction_


def _self_training(X: Array, codes: Array) -> Array:
    base = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)
    return _named_by(SelfTrainingClassifier(base, threshold=0.99), scale(X), codes)


def _plain_em(X: Array, codes: Array, balance: bool | str) -> Array:
    shrinkage = np.clip(0.25 * X.shape[1] / np.where(codes == NO_LABEL, 0.2, 1).sum(), 0.01, 0.3)
    model = mcl.SemiSupervisedLDA(unlabeled=NO_LABEL, shrinkage=shrinkage, max_iter=10, tol=1e-2)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # uneven on purpose
        return _named_by(model.set_params(balance=balance), X, codes)


RIVALS: dict[str, Callable[[Array, Array], Array]] = {
    "labels_alone": lambda X, codes: naming.fit(X, codes, unlabeled_weight=0).predict(X),
    "held_totals": partial(_plain_em, balance=True),
    "learnt_shares": partial(_plain_em, balance="estimate"),
    "label_spreading": _label_spreading,
    "self_training": _self_training,
}


def _co_training(rows: Draw, features: str, seed: int, **options: Any) -> dict[tuple, Array]:
    """The answers before the first round and after the last."""
    X = rows.features[features]
    model = mcl.CoTrainingClassifier(unlabeled=NO_LABEL, random_state=seed, **options)
    first = next(model.fit(X, rows.codes).staged_predict(X))
    return {(features, "before_co_training"): first, (features, "co_training"): model.predict(X)}


def _rivals(data: Pollen, rows: Draw, trial: Scenario, seed: int) -> dict[tuple, Array]:
    """The answers of our learner's rivals, by features and learner."""
    cells = product(("ours", "both"), RIVALS) if trial.labels_per_class == LABELS else ()
    answers: dict[tuple, Array] = {
        (name, rival): RIVALS[rival](rows.features[name], rows.codes) for name, rival in cells
    }
    width = rows.features["ours"].shape[1]
    two_views = [slice(0, width), slice(width, None)]
    lda = mcl.SemiSupervisedLDA(shrinkage=0.1, max_iter=0)
    answers |= _co_training(rows, "both", seed, views=two_views, estimator=lda, rule="product")
    if trial.pool == "even":
        answers |= _co_training(rows, "paper", seed, views=data.paper.views)
    return answers


def _reliability(probabilities: Array, truth: Array) -> list[dict[str, Any]]:
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.digitize(confidence.round(4), BINS[1:-1])
    return [
        {
            "from": BINS[number],
            "answers": (bins == number).sum(),
            "confidence": confidence[bins == number].mean().round(4),
            "right": right[bins == number].sum(),
        }
        for number in np.unique(bins)
    ]


def _strangers(namer: naming.Namer, X: Array, truth: Array) -> dict[str, float]:
    probabilities = namer.probabilities(X)
    unknown, confidence = truth >= probabilities.shape[1], probabilities.max(axis=1).round(4)
    review = (confidence < naming.REVIEW_BELOW) | (namer.distances(X) > namer.reach)
    return {
        "known_accuracy": (probabilities.argmax(axis=1) == truth)[~unknown].mean(),
        "known_reviewed": review[~unknown].mean(),
        "unknown_reviewed": review[unknown].mean(),
        "auc": roc_auc_score(unknown, -confidence),
    }


def _records(data: Pollen, trial: Scenario, seed: int) -> tuple[list, list, list]:
    """One trial's rows for each table of the evidence."""
    rows, main = draw(data, trial, seed), trial.labels_per_class == LABELS
    pool, reliability, unknown, expected = rows.codes == NO_LABEL, [], [], {}
    answers = {} if trial.pool == "unknown" else _rivals(data, rows, trial, seed)
    further = ["embedding", *["size", "colour", "grey"] * main] if trial.pool == "even" else []
    for name in ["ours", "both", *further]:
        X, where = rows.features[name], {"features": name, "repeat": trial.repeat}
        model = naming.fit(X, rows.codes)
        namer = naming.as_numbers(model, X)
        if trial.pool == "unknown":
            unknown.append(where | _strangers(namer, X[pool], rows.truth[pool]))
            continue
        answers[name, "ours"] = model.predict(X)
        if main and name in further:
            answers[name, "labels_alone"] = RIVALS["labels_alone"](X, rows.codes)
        elif main:
            promise = naming.promise(model, rows.codes, pool, sample=np.zeros_like(pool))
            expected[name, "ours"] = promise.accuracy["per_class"].estimate
            for kind, each in {"calibrated": namer, "raw": namer._replace(temperature=1)}.items():
                bins = _reliability(each.probabilities(X[pool]), rows.truth[pool])
                reliability += [{"pool": trial.pool, "kind": kind} | where | row for row in bins]
    accuracy = []
    for cell, named in answers.items():
        right = pd.Series(named == rows.truth)
        scores = {
            "accuracy": right[pool].mean(),
            "untuned_accuracy": right[pool & ~rows.tuned].mean(),
            "expected": round(expected.get(cell, np.nan), 4),
            "per_class": per_class(named[pool], rows.truth[pool]),
        }
        accuracy.append(trial._asdict() | {"features": cell[0], "learner": cell[1]} | scores)
    return accuracy, reliability, unknown


def run(settings: RepeatedSettings, repeats: int) -> Evidence:
    data = load()
    cases = [*product(["even"], CURVE), *product(["ranked", "uneven", "unknown"], [LABELS])]
    tasks = [
        partial(_records, data, Scenario(*case, repeat), settings.seed)
        for case, repeat in product(cases, range(repeats))
    ]
    tables = zip(*run_tasks(tasks, settings.n_jobs, settings.scheduler), strict=True)
    return Evidence(*(pd.DataFrame([row for rows in parts for row in rows]) for parts in tables))
