"""Which method, if any, beats simple baselines on a reader's table, and that method's answers."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab import comparisons
from mcl_lab.comparisons import ERROR, Comparison, Measure
from mcl_lab.intervals import estimate
from mcl_lab.parallel import on_one_thread, run_tasks
from mcl_lab.parts import first_rows
from mcl_lab.tables.fit import Answers, Confidence, Fit, Layout, Rows
from mcl_lab.tables.folds import make_folds
from mcl_lab.tables.methods import CATALOGUE, LIKELIHOOD, METHODS, TREES, Method, resolve
from mcl_lab.tables.model import Record, TableModel, TableReading, with_names
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.spreadsheet import title_key
from mcl_lab.tables.unlike import Summary
from mcl_lab.tables.user_table import Table

BASELINES = [name for name, method in CATALOGUE.items() if method.baseline]
WRONG = Measure("share of wrong labels", 3)


class Contest(NamedTuple):
    errors: pd.DataFrame  # method, repeat, fold, error
    baseline: str
    chosen: str
    predictions: pd.DataFrame
    doubts: list[str]  # about the rows that are marked for review
    model: TableModel  # the chosen method, fitted to the whole table
    to_save: TableModel  # the same, unless it keeps rows and the reader did not name it
    held_out: dict[str, Answers]  # of each method in the first repeat, for the rows `tested`
    tested: Array
    comparisons: list[Comparison]


def name_of(method: str, table: Table) -> str:
    if method == LIKELIHOOD:
        return "the parts model" if table.case else "the likelihood model"
    return METHODS[method].title if method in METHODS else method


def rows_of(table: Table) -> Rows:
    return Rows(table.X, table.cases, table.codes, table.part_codes)


def design_of(table: Table, settings: TableSettings) -> Layout:
    return Layout(
        edges=[0, *(view.stop for view in table.views)],
        n_classes=len(table.classes),
        n_cases=len(set(table.cases)),
        seed=settings.seed,
        by_case=bool(table.case),
        kinds=bool(present_views(table.X, table.views).sum(axis=1).max() == 1),
        correlated=settings.correlated,
        dependence=settings.dependence,
    )


def _obstacle(method: Method, table: Table) -> str:
    """Why the method does not apply to this table, if it does not."""
    obstacles = {
        f"takes up to {method.max_rows:,} rows": table.cases.max() >= method.max_rows,
        "needs grades, lowest first": method.needs_order and not table.ordered,
        "needs unlabelled rows": method.needs_unlabelled and NO_LABEL not in table.codes,
        "does not take cases": table.case and not (method.baseline or method.name == LIKELIHOOD),
    }
    return next((reason for reason, holds in obstacles.items() if holds), "")


def methods_for(table: Table, settings: TableSettings) -> dict[str, Method]:
    """The methods that apply, and the reader's own."""
    methods = {name: method for name, method in CATALOGUE.items() if not _obstacle(method, table)}
    if settings.method in CATALOGUE and settings.method not in methods:
        reason = _obstacle(CATALOGUE[settings.method], table)
        raise ValueError(
            f"The method {settings.method} {reason}. Choose from: {', '.join(methods)}."
        )
    if table.case:
        methods[TREES.name] = TREES
    if settings.method and settings.method not in methods:
        method = resolve(settings.method)
        methods[method.name] = method
    return methods


def _answer_fold(
    methods: Mapping[str, Method], design: Layout, rows: Rows, train: Array, test: Array, full: bool
) -> dict[str, Answers]:
    training, X, cases = rows.take(train), rows.X[test], rows.cases[test]
    return {
        name: Fit(method, design).learn(training).answer(X, cases, in_full=full)
        for name, method in methods.items()
    }


def _joined(folds: list[Answers]) -> Answers:
    codes, scores, parts, _ = zip(*folds, strict=True)
    has_parts = all(grades is not None for grades in parts)
    return Answers(np.hstack(codes), np.hstack(scores), np.vstack(parts) if has_parts else None)


def _cross_validate(
    table: Table, methods: Mapping[str, Method], settings: TableSettings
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


def _own_columns(table: Table, settings: TableSettings) -> list[str]:
    """The id and the case. The first column is an id if it is unused and tells all rows apart."""
    first = table.grid.cells.iloc[:, 0]
    has_id = table.unused.count(first.name) == 1 and first.is_unique
    given = [cells.name for cells in table.grid.find(filter(None, [settings.id_column]))]
    return list(filter(None, dict.fromkeys([*(given or [first.name] * has_id), table.case])))


def _final_model(
    table: Table, settings: TableSettings, method: Method, held_out: Answers, tested: Array
) -> TableModel:
    design, rows = design_of(table, settings), rows_of(table).take(table.has_part)
    once = first_rows(table.cases[tested])
    answers = Answers(held_out.codes[once], held_out.scores[once])
    record = Record(
        method=method.name,
        classes=table.classes,
        design=design,
        confidence=Confidence.learn(answers, table.codes[tested][once], design.n_classes),
        reading=TableReading(
            columns=table.encoding,
            names=[*_own_columns(table, settings), *filter(None, [table.subject])],
            case=table.case,
            verbatim_case=title_key(table.case) in map(title_key, settings.verbatim),
            allow_empty=settings.empty == "lowest",
            encoding=settings.encoding,
            decimal=settings.decimal,
        ),
    )
    summary = Summary.of(rows, table.encoding, design)
    return TableModel(record, Fit(method, design).learn(rows), summary)


def _predictions(
    table: Table, settings: TableSettings, model: TableModel, held_out: Answers, tested: Array
) -> tuple[pd.DataFrame, list[str]]:
    names = np.array([*table.classes, ""])  # NO_LABEL is last
    codes = np.full(len(table.X), NO_LABEL)
    codes[tested] = held_out.codes
    answers, doubts = model.answers(table.grid, table.X, table.cases, table.codes)
    first = {
        "subject": "" if table.subjects is None else table.subjects,
        "label": names[table.codes],
        "prediction": answers.pop("prediction"),
        "held_out_prediction": names[codes],
    }
    answers = pd.DataFrame(first).join(answers)
    return with_names(answers, table.grid, _own_columns(table, settings), len(first) + 1), doubts


def choose(errors: pd.DataFrame, overlap: float, preferred: list[str], last: list[str]) -> str:
    """The first method that no other clearly beats, given a column of fold errors for each.

    The best of the `preferred` is asked first, and then all by their mean, ending with the `last`.
    """
    by_mean = errors.mean().round(12).sort_values(kind="stable").index
    ranked = sorted(by_mean, key=lambda name: name in last)

    def is_beaten(name: str) -> bool:
        return any(estimate(errors[name] - errors[r], overlap=overlap).sign > 0 for r in errors)

    favourite = next(name for name in ranked if name in preferred)
    return next(name for name in (favourite, *ranked) if not is_beaten(name))


def compare(table: Table, settings: TableSettings) -> Contest:
    """Cross-validate every method, choose one, and fit it to the whole table."""
    methods, design = methods_for(table, settings), design_of(table, settings)
    errors, held_out, tested = _cross_validate(table, methods, settings)
    wide = errors.pivot_table("error", ["repeat", "fold"], "method", sort=False)
    means, simple = wide.mean().round(12), wide.columns.isin(BASELINES)
    baseline, challenger = means[simple].idxmin(), means[~simple].idxmin()
    overlap = 1 / (settings.folds - 1)
    # With cases, only two methods grade the parts. Elsewhere a simple one is enough.
    preferred = [LIKELIHOOD, TREES.name] if table.case else BASELINES
    with_rows = [name for name in methods if Fit(methods[name], design).keeps_rows]
    chosen = choose(wide, overlap, preferred, with_rows)
    chosen = resolve(settings.method).name if settings.method else chosen

    # The best of several is held to a wider interval.
    tries = {(challenger, baseline): int((~simple).sum())}
    for rival in (means.idxmin(), baseline, "constant"):
        if rival != chosen:
            tries.setdefault((chosen, rival), 1)
    measure, made = ERROR if table.ordered else WRONG, []
    for pair, count in tries.items():
        first, second = (wide[method].rename(name_of(method, table)) for method in pair)
        made.append(comparisons.compare(first, second, measure, overlap=overlap, tries=count))

    def final(name: str) -> TableModel:
        own = methods[name], held_out[name], tested
        return on_one_thread(partial(_final_model, table, settings, *own))

    to_save = model = final(chosen)
    if chosen in with_rows and not settings.method:
        to_save = final(other := choose(wide.drop(columns=with_rows), overlap, preferred, []))
        to_save.record.caveat = (
            f"The saved model is {other}, with a held-out error of {means[other]:.2f}. The method "
            f"{chosen} had {means[chosen]:.2f}, but keeps training rows. To save it with them, "
            f"set method to {chosen}."
        )
    answers = on_one_thread(partial(_predictions, table, settings, model, held_out[chosen], tested))
    return Contest(errors, baseline, chosen, *answers, model, to_save, held_out, tested, made)
