"""Which method, if any, beats simple baselines on a reader's table, and that method's answers."""

import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field, TypeAdapter, model_validator
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from mcl._base import Array, check_choice
from mcl._names import unknown
from mcl.datasets import shipped
from mcl.evaluation.intervals import Estimate, estimate
from mcl.evaluation.method import Method
from mcl.evaluation.methods import CATALOGUE
from mcl.evaluation.own_methods import MethodName, method_files, resolve
from mcl.evaluation.parallel import on_one_thread, run_tasks
from mcl.evaluation.part_methods import first_rows
from mcl.experiments.own_data_fit import LIKELIHOOD, Answers, Confidence, Design, Fit, Rows
from mcl.experiments.own_data_model import (
    Model,
    Reading,
    Record,
    apply_model,
    load_model,
    with_names,
)
from mcl.experiments.own_data_study import Study, read_study
from mcl.experiments.settings import Count, Items, Location, RepeatedSettings, Some
from mcl.labels import NO_LABEL
from mcl.readers.spreadsheet import key
from mcl.views import present_views

BASELINES = [name for name, method in CATALOGUE.items() if method.baseline]
EXAMPLE: dict[str, Any] = {
    "label": "condition",
    "views": [["crack width", "rut depth", "surface"], ["scour", "tilt"]],
    "grades": ["good", "fair", "poor"],
    "subject": "bridge",
}
PREDICT_OPTIONS = ("method", "sheet", "encoding", "decimal", "missing", "unseen")


def _method_name(name: str) -> str:
    return name and TypeAdapter(MethodName).validate_python(name)


class Settings(RepeatedSettings):
    data: Location = ""
    label: str = ""
    views: Items[Some[str]] = []
    grades: Items[str] = []
    subject: str = ""
    method: Annotated[str, AfterValidator(_method_name)] = ""
    case: str = ""
    part_grades: Items[str] = []
    shared: Items[str] = []
    empty: Literal["error", "lowest"] = "error"
    correlated: bool = False
    id_column: str = ""
    nominal: Items[str] = []
    verbatim: Items[str] = []
    missing: Items[str] = []
    sheet: str = ""
    encoding: str = "utf-8-sig"
    decimal: Literal["", ".", ","] = ""
    folds: Annotated[int, Field(ge=2)] = 5
    repeats: Count = 3

    @model_validator(mode="after")
    def _layout_is_given(self) -> Self:
        if self.data and not (self.label and len(self.views) >= (1 if self.case else 2)):
            raise ValueError(
                "data needs label and two or more views, such as [[a, b], [c, d]]; "
                "with case, one view is enough, such as [[a, b]]"
            )
        layout = self.layout()
        needs_order = self.case or self.part_grades or self.correlated or self.empty == "lowest"
        if needs_order and not layout.grades:
            raise ValueError("case, part_grades, correlated and empty need grades, lowest first")
        if len(self.part_grades) not in (0, 1 if self.case else len(layout.views)):
            raise ValueError("part_grades needs one column with case, or else one for each view")
        return self

    def layout(self) -> Self:
        """These settings, and on the example its own layout where the reader gave none."""
        if self.data:
            return self
        label = self.label or EXAMPLE["label"]
        taken = {key(name) for name in (label, self.subject, self.case, *self.shared)}
        views = [[name for name in view if name not in taken] for view in EXAMPLE["views"]]
        example = {
            "label": label,
            "views": self.views or views,
            "grades": self.grades or (EXAMPLE["grades"] if key(label) == EXAMPLE["label"] else []),
            "subject": self.subject or ("" if key(label) == "bridge" else EXAMPLE["subject"]),
        }
        return self.model_copy(update=example)

    def data_files(self) -> list[Path]:
        if self.data and not Path(self.data).is_file():
            raise FileNotFoundError(f"There is no file {self.data}.")
        return [Path(self.data) if self.data else shipped.EXAMPLE, *method_files([self.method])]

    def check(self) -> None:
        table = load(self)
        methods_for(table, self)
        for repeat in range(self.repeats):
            make_folds(table, self.folds, self.seed + repeat)


class Comparison(NamedTuple):
    errors: pd.DataFrame  # method, repeat, fold, error
    baseline: str
    challenger: str
    advantage: Estimate  # the baseline's error minus the challenger's
    chosen: str
    predictions: pd.DataFrame
    model: Model  # the chosen method, fitted to the whole table
    held_out: dict[str, Answers]  # of each method in the first repeat, for the rows `tested`
    tested: Array


def load(settings: Settings) -> Study:
    return read_study(settings.data_files()[0], settings.layout())


def rows_of(table: Study) -> Rows:
    return Rows(table.X, table.cases, table.codes, table.part_codes)


def design_of(table: Study, settings: Settings) -> Design:
    return Design(
        edges=[0, *(view.stop for view in table.views)],
        n_classes=len(table.classes),
        n_cases=len(set(table.cases)),
        seed=settings.seed,
        by_case=bool(table.case),
        kinds=bool(present_views(table.X, table.views).sum(axis=1).max() == 1),
        correlated=settings.correlated,
    )


def _obstacle(method: Method, table: Study) -> str:
    """Why the method does not apply to this table, if it does not."""
    obstacles = {
        "is only for Table 1": not method.preset,
        f"takes up to {method.max_rows:,} rows": table.cases.max() >= method.max_rows,
        "needs grades, lowest first": method.needs_order and not table.ordered,
        "needs unlabelled rows": method.needs_unlabelled and NO_LABEL not in table.codes,
        "does not take cases": table.case and not (method.baseline or method.name == LIKELIHOOD),
    }
    return next((reason for reason, holds in obstacles.items() if holds), "")


def methods_for(table: Study, settings: Settings) -> dict[str, Method]:
    """The methods that apply, and the reader's own."""
    methods = {name: method for name, method in CATALOGUE.items() if not _obstacle(method, table)}
    if settings.method in CATALOGUE and settings.method not in methods:
        reason = _obstacle(CATALOGUE[settings.method], table)
        raise ValueError(
            f"The method {settings.method} {reason}. Choose from: {', '.join(methods)}."
        )
    if settings.method:
        method = resolve(settings.method)
        methods[method.name] = method
    return methods


def make_folds(table: Study, n_folds: int, seed: int) -> list[tuple[Array, Array]]:
    """Split the labelled rows. Training also gets the unlabelled rows of its own subjects.

    Rows without any view are on neither side, since no method has a say in their grade.
    """
    has_part = table.has_part
    labeled = np.flatnonzero((table.codes != NO_LABEL) & has_part)
    groups = table.cases if table.subjects is None else pd.factorize(table.subjects)[0]
    commonest = np.bincount(table.codes[labeled]).max(initial=0)
    if min(len(set(groups[labeled])), commonest) < n_folds:
        raise ValueError(f"There are too few labelled rows or subjects for {n_folds} folds.")
    grouped = table.subjects is not None or table.case
    kind, by = (StratifiedGroupKFold, (groups[labeled],)) if grouped else (StratifiedKFold, ())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the page shows the counts
        splits = list(
            kind(n_folds, shuffle=True, random_state=seed).split(labeled, table.codes[labeled], *by)
        )
    tests = [labeled[test] for _, test in splits if len(test)]
    folds = [(np.flatnonzero(~np.isin(groups, groups[test]) & has_part), test) for test in tests]
    for train, _ in folds:
        seen = present_views(table.X[np.intersect1d(train, labeled)], table.views).any(axis=0)
        if not seen.all():
            raise ValueError(
                f"View {seen.argmin() + 1} is in too few labelled rows to cross-validate."
            )
    return folds


def _answer_fold(
    methods: Mapping[str, Method], design: Design, rows: Rows, train: Array, test: Array, full: bool
) -> dict[str, Answers]:
    training, X, cases = rows.take(train), rows.X[test], rows.cases[test]
    return {
        name: Fit(method, design, training).answer(X, cases, in_full=full)
        for name, method in methods.items()
    }


def _joined(folds: list[Answers]) -> Answers:
    codes, scores, parts = zip(*folds, strict=True)
    has_parts = all(grades is not None for grades in parts)
    return Answers(np.hstack(codes), np.hstack(scores), np.vstack(parts) if has_parts else None)


def _cross_validate(
    table: Study, methods: Mapping[str, Method], settings: Settings
) -> tuple[pd.DataFrame, dict[str, Answers], Array]:
    """Each fold's errors, and the first repeat's answers with the rows that they are for."""
    answer = partial(_answer_fold, methods, design_of(table, settings), rows_of(table))
    folds = [
        (repeat, number, train, test)
        for repeat in range(settings.repeats)
        for number, (train, test) in enumerate(
            make_folds(table, settings.folds, settings.seed + repeat)
        )
    ]
    tasks = [partial(answer, train, test, repeat == 0) for repeat, _, train, test in folds]
    results, records = run_tasks(tasks, settings.n_jobs, settings.scheduler), []
    for (repeat, number, _, test), answers in zip(folds, results, strict=True):
        once = first_rows(table.cases[test])
        for name in methods:
            misses = np.abs(answers[name].codes - table.codes[test])[once]
            records.append((name, repeat, number, (misses if table.ordered else misses > 0).mean()))
    tests = [test for repeat, *_, test in folds if repeat == 0]
    held_out = {name: _joined([fold[name] for fold in results[: len(tests)]]) for name in methods}
    errors = pd.DataFrame(records, columns=["method", "repeat", "fold", "error"])
    return errors, held_out, np.concatenate(tests)


def _final_model(
    table: Study, settings: Settings, method: Method, held_out: Answers, tested: Array
) -> Model:
    design, rows = design_of(table, settings), rows_of(table).take(table.has_part)
    once = first_rows(table.cases[tested])
    answers = Answers(held_out.codes[once], held_out.scores[once])
    record = Record(
        method=method.name,
        classes=table.classes,
        design=design,
        confidence=Confidence.learn(answers, table.codes[tested][once], design.n_classes),
        reading=Reading(
            columns=table.encoding,
            names=[*table.names, *filter(None, [settings.layout().subject])],
            case=table.case,
            verbatim_case=key(table.case) in map(key, settings.verbatim),
            allow_empty=settings.empty == "lowest",
            encoding=settings.encoding,
            decimal=settings.decimal,
        ),
    )
    return Model(record, Fit(method, design, rows), rows)


def _predictions(table: Study, model: Model, held_out: Answers, tested: Array) -> pd.DataFrame:
    names = np.array([*table.classes, ""])  # NO_LABEL is last
    codes = np.full(len(table.X), NO_LABEL)
    codes[tested] = held_out.codes
    answers = model.columns(table.X, table.cases, table.codes)
    released = {
        "row": table.rows,
        "subject": "" if table.subjects is None else table.subjects,
        "label": names[table.codes],
        "prediction": answers.pop("prediction"),
        "held_out_prediction": names[codes],
    }
    return with_names(pd.DataFrame(released).join(answers), table.names, len(released))


def compare(table: Study, settings: Settings) -> Comparison:
    """Cross-validate every method, choose one, and fit it to the whole table."""
    methods = methods_for(table, settings)
    errors, held_out, tested = _cross_validate(table, methods, settings)

    wide = errors.pivot_table("error", ["repeat", "fold"], "method", sort=False)
    means, simple = wide.mean().round(12), wide.columns.isin(BASELINES)
    baseline, challenger = means[simple].idxmin(), means[~simple].idxmin()
    advantage = estimate(
        wide[baseline] - wide[challenger], overlap=1 / (settings.folds - 1), tries=(~simple).sum()
    )
    if settings.method or table.case:
        chosen = resolve(settings.method or LIKELIHOOD).name
    else:
        chosen = challenger if advantage.sign > 0 else baseline

    own = held_out[chosen], tested
    model = on_one_thread(partial(_final_model, table, settings, methods[chosen], *own))
    predictions = on_one_thread(partial(_predictions, table, model, *own))
    return Comparison(
        errors, baseline, challenger, advantage, chosen, predictions, model, held_out, tested
    )


def predict(folder: Path, new: Path, options: Mapping[str, str]) -> pd.DataFrame:
    """Apply the run in `folder` to a later table."""
    given = {name: value for name, value in options.items() if value}
    if strangers := [name for name in given if name not in PREDICT_OPTIONS]:
        raise unknown("option", strangers[0], PREDICT_OPTIONS)
    check_choice("unseen", unseen := given.pop("unseen", "error"), ("error", "ignore"))
    checked = Settings.parse(given).model_dump(include=set(given)) | {"unseen": unseen}
    if not new.is_file():
        raise ValueError(f"This run takes a table, and there is no file {new}.")
    model = on_one_thread(partial(load_model, folder, checked.get("method", "")))
    return on_one_thread(partial(apply_model, model, new, checked))
