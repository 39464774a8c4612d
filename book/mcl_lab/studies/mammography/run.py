"""Max-coupled learning on CBIS-DDSM: masses and calcifications as the two views."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.pipeline import Pipeline

from mcl._base import Array
from mcl.coupled.base import ABSENT
from mcl.datasets import Paired, Source, load_findings, pair_sources, split_subjects
from mcl.datasets.catalogue import GRADED
from mcl.datasets.downloads import Download
from mcl.datasets.graded_parts import GradedParts
from mcl.datasets.pairing import assemble
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import RepeatedSettings, Share, Some, TrainShare
from mcl_lab.studies.shared.method import SvmGrid
from mcl_lab.studies.shared.methods import TABLE1_METHODS, find
from mcl_lab.studies.shared.part_methods import Learners, assuming_independence
from mcl_lab.studies.shared.part_scores import TREES, Scores, from_labels_alone, score
from mcl_lab.studies.shared.repeats import subset_errors
from mcl_lab.studies.shared.tuning import inner_folds, tune

KINDS = ("mass", "calc")
LOGITS = ("logit_two_classifiers", "logit_batch", "logit_exact")


class Settings(RepeatedSettings):
    train_share: TrainShare = 0.5
    n_samples: Annotated[int, Field(ge=10)] = 400
    single_shares: Some[Share] = [0.8, 0.4, 0.1, 0.02]

    def downloads(self) -> list[Download]:
        return [file for kind in KINDS for file in GRADED[kind].files]


def as_patients(sources: Sequence[Source]) -> Paired:
    """One sample per patient, from sources with one row per patient."""
    patients = np.unique(np.concatenate([source.subjects for source in sources]))
    rows = [pd.Index(source.subjects).get_indexer(patients) for source in sources]
    return assemble(sources, np.column_stack(rows))


def real_patients() -> Paired:
    return as_patients([load_findings(kind, per_patient=True) for kind in KINDS])


def _attribution(scores: Array, test: Paired) -> float:
    """How often the higher score is the worse finding's, where they differ. A tie earns half."""
    truth = np.sign(test.view_grades[:, 0] - test.view_grades[:, 1])
    credit = (1 + truth * np.sign(scores[:, 0] - scores[:, 1])) / 2
    rows = test.has_both & (truth != 0)
    return credit[rows].mean() if rows.any() else np.nan


@assuming_independence()
def _measures(method: str, model: Any, test: Paired) -> dict[str, float]:
    measures = {f"mae_{name}": mae for name, mae in subset_errors(model.predict(test.X), test)}
    if find(method).joins_views:
        return measures
    X = test.X
    if isinstance(model, Pipeline):
        X, model = model[0].transform(X), model[-1]
    grades = model.predict_views(X).filled(ABSENT)
    for v, kind in enumerate(KINDS):
        errors = np.abs(grades - test.view_grades)[test.view_grades[:, v] != ABSENT, v]
        measures[f"mae_{kind}"] = errors.mean()
    measures["attribution"] = _attribution(grades, test)
    if hasattr(model, "predict_cause"):
        measures["attribution_given_label"] = _attribution(model.predict_cause(X, test.y), test)
    return measures


def _repeat(
    sources: Sequence[Source],
    share: float | None,
    names: Sequence[str],
    settings: Settings,
    repeat: int,
) -> pd.DataFrame:
    """One split by patient. `share` is the single-view share of constructed training pairs."""
    rng = task_rng(settings.seed, "mammography", repeat)
    train_sources, test_sources = split_subjects(sources, settings.train_share, random_state=rng)
    if share is None:
        train, test = as_patients(train_sources), as_patients(test_sources)
    else:
        # The test set is drawn first, so that it is the same at every share.
        test = pair_sources(test_sources, 1000, random_state=rng)
        train = pair_sources(
            train_sources, settings.n_samples, single_share=share, random_state=rng
        )
    methods = [find(name) for name in names]
    tuned = tune(train, methods, inner_folds(train, True, rng), SvmGrid(), rng.randint(2**31 - 1))
    measures = {method: _measures(method, fit.model, test) for method, fit in tuned.items()}
    median = np.full(len(test.y), np.quantile(train.y, 0.5, method="lower"))
    measures["median_grade"] = {f"mae_{name}": mae for name, mae in subset_errors(median, test)}
    design = {"samples": "real" if share is None else "constructed", "single_share": share}
    return pd.DataFrame(
        design | {"method": method, "repeat": repeat, "measure": measure, "value": value}
        for method, values in measures.items()
        for measure, value in values.items()
    ).astype({"single_share": float})


def run(settings: Settings, methods: Sequence[str] = TABLE1_METHODS) -> pd.DataFrame:
    """Score the methods on real patients and constructed pairs. The splits are always the same."""
    patients = [load_findings(kind, per_patient=True) for kind in KINDS]
    findings = [GRADED[kind].load() for kind in KINDS]
    tasks = [
        partial(_repeat, patients if share is None else findings, share, methods, settings, repeat)
        for share in [None, *settings.single_shares]
        for repeat in range(settings.repeats)
    ]
    return pd.concat(run_tasks(tasks, settings.n_jobs, settings.scheduler), ignore_index=True)


def _findings_split(
    patients: GradedParts, settings: Settings, with_trees: bool, repeat: int
) -> Scores:
    rng = task_rng(settings.seed, "findings", repeat)
    train, test = patients.split(round(settings.train_share * len(patients.sizes)), rng)
    learners = Learners(train, test)
    forecasts = from_labels_alone(learners)
    further = None
    if with_trees:
        further = learners.like_with_like(forecasts)
        further["trees_told_case", 0], _ = learners.told_the_case().trees(further[TREES].dependence)
    return score(forecasts, test, further, data="patients", repeat=repeat)


def run_on_every_finding(
    patients: GradedParts, settings: Settings, *, with_trees: bool = False
) -> Scores:
    one_split = partial(_findings_split, patients, settings, with_trees)
    tasks = [partial(one_split, repeat) for repeat in range(settings.repeats)]
    return Scores.join(run_tasks(tasks, settings.n_jobs, settings.scheduler))
