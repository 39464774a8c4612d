"""Which method, if any, beats simple baselines on a reader's table."""

import warnings
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from mcl._base import Array, fit_clone
from mcl.datasets import shipped
from mcl.evaluation.intervals import Estimate, estimate
from mcl.evaluation.method import Problem
from mcl.evaluation.methods import CATALOGUE
from mcl.evaluation.parallel import on_one_thread, run_tasks
from mcl.experiments.settings import Count, Items, Location, RepeatedSettings, Some
from mcl.labels import NO_LABEL
from mcl.readers.user_table import Table, read_table
from mcl.views import present_views

BASELINES = [name for name, method in CATALOGUE.items() if method.baseline]
EXAMPLE: dict[str, Any] = {
    "label": "condition",
    "views": [["crack width", "rut depth", "surface"], ["scour", "tilt"]],
    "grades": ["good", "fair", "poor"],
    "subject": "bridge",
}


class Settings(RepeatedSettings):
    data: Location = ""
    label: str = ""
    views: Items[Some[str]] = []
    grades: Items[str] = []
    subject: str = ""
    nominal: Items[str] = []
    sheet: str = ""
    encoding: str = "utf-8-sig"
    decimal: Literal["", ".", ","] = ""
    folds: Annotated[int, Field(ge=2)] = 5
    repeats: Count = 3

    @model_validator(mode="after")
    def _layout_is_given(self) -> Self:
        if self.data and not (self.label and len(self.views) >= 2):
            raise ValueError("data needs label and two or more views, such as [[a, b], [c, d]]")
        return self

    def data_files(self) -> list[Path]:
        if self.data and not Path(self.data).is_file():
            raise FileNotFoundError(f"There is no file {self.data}.")
        return [Path(self.data) if self.data else shipped.EXAMPLE]


class Comparison(NamedTuple):
    errors: pd.DataFrame  # method, repeat, fold, error
    baseline: str
    challenger: str
    advantage: Estimate  # the baseline's error minus the challenger's
    chosen: str
    predictions: pd.DataFrame


def load(settings: Settings) -> Table:
    layout = settings.model_dump(include={*EXAMPLE, "nominal", "sheet", "encoding", "decimal"})
    if not settings.data:
        return read_table(
            shipped.EXAMPLE, **layout | {k: layout[k] or v for k, v in EXAMPLE.items()}
        )
    return read_table(Path(settings.data), **layout)


def _methods(table: Table, seed: int) -> dict[str, Any]:
    """The methods that apply, at settings fixed in advance."""
    problem = Problem(table.views, len(table.classes), len(table.X), seed)
    return {
        name: method.preset(problem)
        for name, method in CATALOGUE.items()
        if method.preset
        and problem.n_rows <= method.max_rows
        and (table.ordered or not method.needs_order)
        and (NO_LABEL in table.codes or not method.needs_unlabelled)
    }


def _predict(model: Any, table: Table, train: Array, test: Array) -> Array:
    if getattr(model, "unlabeled", None) is None:
        train = train[table.codes[train] != NO_LABEL]
    return fit_clone(model, table.X[train], table.codes[train]).predict(table.X[test])


def _predict_all(models: dict[str, Any], *fold: Any) -> dict[str, Array]:
    return {name: _predict(model, *fold) for name, model in models.items()}


def make_folds(table: Table, n_folds: int, seed: int) -> list[tuple[Array, Array]]:
    """Split the labelled rows. Training also gets the unlabelled rows of its own subjects."""
    labeled = np.flatnonzero(table.codes != NO_LABEL)
    groups = table.rows if table.subjects is None else pd.factorize(table.subjects)[0]
    if min(len(set(groups[labeled])), np.bincount(table.codes[labeled]).max()) < n_folds:
        raise ValueError(f"There are too few labelled rows or subjects for {n_folds} folds.")
    kind = StratifiedKFold if table.subjects is None else StratifiedGroupKFold
    by = () if table.subjects is None else (groups[labeled],)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the page shows the counts
        splits = list(
            kind(n_folds, shuffle=True, random_state=seed).split(labeled, table.codes[labeled], *by)
        )
    tests = [labeled[test] for _, test in splits if len(test)]
    folds = [(np.flatnonzero(~np.isin(groups, groups[test])), test) for test in tests]
    for train, _ in folds:
        seen = present_views(table.X[np.intersect1d(train, labeled)], table.views).any(axis=0)
        if not seen.all():
            raise ValueError(
                f"View {seen.argmin() + 1} is in too few labelled rows to cross-validate."
            )
    return folds


def compare(table: Table, settings: Settings) -> Comparison:
    models = _methods(table, settings.seed)
    folds = [
        (repeat, number, train, test)
        for repeat in range(settings.repeats)
        for number, (train, test) in enumerate(
            make_folds(table, settings.folds, settings.seed + repeat)
        )
    ]
    tasks = [partial(_predict_all, models, table, train, test) for *_, train, test in folds]
    records, held_out = [], {name: np.full(len(table.X), NO_LABEL) for name in models}
    results = run_tasks(tasks, settings.n_jobs, settings.scheduler)
    for (repeat, number, _, test), predictions in zip(folds, results, strict=True):
        for name, predicted in predictions.items():
            misses = np.abs(predicted - table.codes[test])
            records.append((name, repeat, number, (misses if table.ordered else misses > 0).mean()))
            if repeat == 0:
                held_out[name][test] = predicted
    errors = pd.DataFrame(records, columns=["method", "repeat", "fold", "error"])

    wide = errors.pivot_table("error", ["repeat", "fold"], "method", sort=False)
    means, simple = wide.mean().round(12), wide.columns.isin(BASELINES)
    baseline, challenger = means[simple].idxmin(), means[~simple].idxmin()
    advantage = estimate(
        wide[baseline] - wide[challenger], overlap=1 / (settings.folds - 1), tries=(~simple).sum()
    )
    chosen = challenger if advantage.sign > 0 else baseline

    everything, names = np.arange(len(table.X)), np.array([*table.classes, ""])  # NO_LABEL is last
    final = on_one_thread(partial(_predict, models[chosen], table, everything, everything))
    columns = {
        "row": table.rows,
        "subject": "" if table.subjects is None else table.subjects,
        "label": names[table.codes],
        "prediction": names[final],
        "held_out_prediction": names[held_out[chosen]],
    }
    return Comparison(errors, baseline, challenger, advantage, chosen, pd.DataFrame(columns))
