"""Which method, if any, beats simple baselines on a reader's table, and that method's answers."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab import comparisons
from mcl_lab.comparisons import ERROR, Comparison, Measure
from mcl_lab.intervals import Estimate
from mcl_lab.parallel import on_one_thread, run_tasks
from mcl_lab.parts import first_rows
from mcl_lab.tables.fit import Answers, Confidence, Fit, Layout, Rows
from mcl_lab.tables.methods import CATALOGUE, LIKELIHOOD, METHODS, TREES, Method, resolve
from mcl_lab.tables.model import Record, TableModel, TableReading, with_names
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.spreadsheet import title_key
from mcl_lab.tables.user_table import Table

BASELINES = [name for name, method in CATALOGUE.items() if method.baseline]
WRONG = Measure("share of wrong labels", 3)


class Contest(NamedTuple):
    all_errors: pd.DataFrame  # method, repeat, fold, error
    baseline: str
    chosen: str
    predictions: pd.DataFrame
    doubts: list[str]  # about the rows that are marked for review
    model: TableModel  # the chosen method, fitted to the whole table
    held_out: dict[str, Answers]  # of each method in the first repeat, for the rows `tested`
    tested: Array
    comparisons: list[Comparison]

    @property
    def errors(self) -> pd.DataFrame:
        """The rows of results.csv, which are the same in every release: all but the trees'."""
        return self.all_errors[self.all_errors.method != TREES.name].reset_index(drop=True)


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


def make_folds(table: Table, n_folds: int, seed: int) -> list[tuple[Array, Array]]:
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
    # scikit-learn warns of a small class, and the page shows the counts.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = list(
            kind(n_folds, shuffle=True, random_state=seed).split(labeled, table.codes[labeled], *by)
        )
    tests = [labeled[test] for _, test in splits if len(test)]
    folds = [(np.flatnonzero(~np.isin(groups, groups[test]) & has_part), test) for test in tests]
    for train, _ in folds:
        seen = present_views(table.X[np.intersect1d(train, labeled)], table.views).any(axis=0)
        name = table.encoding.view_names[seen.argmin()]
        if not seen.all():
            raise ValueError(f"The view of {name} is in too few labelled rows to cross-validate.")
    return folds


def _answer_fold(
    methods: Mapping[str, Method], design: Layout, rows: Rows, train: Array, test: Array, full: bool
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


def unused_columns(table: Table, settings: TableSettings) -> list[str]:
    layout = settings.layout()
    roles = table.grid.find(filter(None, [layout.label, layout.subject, *layout.part_grades]))
    used = {"", table.case, *table.encoding.names, *(cells.name for cells in roles)}
    return [name for name in table.grid.cells if name not in used]


def _own_columns(table: Table, settings: TableSettings) -> list[str]:
    """The id and the case. The first column is an id if it is unused and tells all rows apart."""
    first = table.grid.cells.iloc[:, 0]
    has_id = first.name in unused_columns(table, settings) and first.is_unique
    has_id &= list(table.grid.cells).count(first.name) == 1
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
            names=[*_own_columns(table, settings), *filter(None, [settings.layout().subject])],
            case=table.case,
            verbatim_case=title_key(table.case) in map(title_key, settings.verbatim),
            allow_empty=settings.empty == "lowest",
            encoding=settings.encoding,
            decimal=settings.decimal,
        ),
    )
    return TableModel(record, Fit(method, design, rows), rows)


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


def compare(table: Table, settings: TableSettings) -> Contest:
    """Cross-validate every method, choose one, and fit it to the whole table."""
    methods = methods_for(table, settings)
    errors, held_out, tested = _cross_validate(table, methods, settings)
    wide = errors.pivot_table("error", ["repeat", "fold"], "method", sort=False)
    means, simple = wide.mean().round(12), wide.columns.isin(BASELINES)
    measure = ERROR if table.ordered else WRONG
    overlap = 1 / (settings.folds - 1)
    made: dict[tuple[str, str], Comparison] = {}

    def hold(first: str, second: str, tries: int = 1) -> Estimate:
        """The first method's error minus the second's."""
        one, other = (wide[method].rename(name_of(method, table)) for method in (first, second))
        comparison = comparisons.compare(one, other, measure, overlap=overlap, tries=tries)
        return made.setdefault((first, second), comparison).difference

    baseline, challenger = means[simple].idxmin(), means[~simple].idxmin()
    tries = int((~simple).sum())
    gap = hold(challenger, baseline, tries)
    chosen = challenger if gap.sign < 0 else baseline
    if table.case:  # only these two grade the parts, so each answers unless it clearly loses
        losses = [hold(LIKELIHOOD, rival, tries).sign > 0 for rival in (baseline, TREES.name)]
        chosen = TREES.name if any(losses) else LIKELIHOOD
        if hold(chosen, baseline, tries).sign > 0:
            chosen = baseline
    if settings.method:
        chosen = settings.method if settings.method in METHODS else resolve(settings.method).name
    for rival in (baseline, "constant"):
        if rival != chosen:
            hold(chosen, rival)

    own = held_out[chosen], tested
    model = on_one_thread(partial(_final_model, table, settings, methods[chosen], *own))
    answers = on_one_thread(partial(_predictions, table, settings, model, *own))
    return Contest(errors, baseline, chosen, *answers, model, held_out, tested, [*made.values()])
