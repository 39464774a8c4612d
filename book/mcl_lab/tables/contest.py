"""Which method, if any, beats simple baselines on a reader's table, and its answers."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.ordinal.order import check_order
from mcl.parts.cases import first_rows
from mcl.parts.confidence import Confidence
from mcl.views import present_views
from mcl_lab.comparisons import ERROR, Comparison, Measure, compare
from mcl_lab.intervals import estimate
from mcl_lab.parallel import run_tasks
from mcl_lab.tables import part_checks, privacy
from mcl_lab.tables.fit import Answers, Fit
from mcl_lab.tables.folds import Fold, make_folds
from mcl_lab.tables.methods import (
    BASELINES,
    LIKELIHOOD,
    METHODS,
    OF_PARTS,
    Layout,
    Method,
    resolve,
)
from mcl_lab.tables.model import Record, TableModel, TableReading, with_names
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.table import Rows, Table
from mcl_lab.tables.unlike import Summary

WRONG = Measure("share of wrong labels", 3)
TIE_DIGITS = 12  # errors that agree this far are equal, whatever the machine
Results = dict[str, Answers]  # of each method


def _obstacle(method: Method, table: Table) -> str:
    """Why the method does not apply to this table, if it does not."""
    has = {"grades": table.ordered, "unlabelled rows": NO_LABEL in table.codes}
    if table.cases.max() >= method.max_rows:
        return f"takes up to {method.max_rows:,} rows"
    if method.needs and not has[method.needs]:
        return f"needs {method.needs}"
    if table.case and method.name not in BASELINES + OF_PARTS:
        return "does not take cases"
    return ""


def _methods_for(table: Table, named: str) -> dict[str, Method]:
    """The methods that apply, and the one that the reader has named."""
    methods = {
        name: method for name, method in METHODS.items() if not _obstacle(method, table)
    }
    if named in METHODS and named not in methods:
        reason = _obstacle(METHODS[named], table)
        others = ", ".join(methods)
        raise ValueError(f"The method {named} {reason}. Choose from: {others}.")
    if named:
        method = resolve(named)
        methods[method.name] = method
    return methods


def _layout(table: Table, settings: TableSettings) -> Layout:
    views_per_row = present_views(table.X, table.views).sum(axis=1)
    return Layout(
        edges=[0, *(view.stop for view in table.views)],
        n_classes=len(table.classes),
        n_cases=len(set(table.cases)),
        seed=settings.seed,
        by_case=bool(table.case),
        kinds=bool(views_per_row.max() == 1),
        correlated=settings.correlated,
        dependence=settings.dependence,
    )


def _require_order(rows: Rows, design: Layout, grades: list[str]) -> None:
    """Refuse grades that fit far better in another order."""
    is_graded = rows.part_codes != NO_LABEL
    if (is_graded & (rows.part_codes < rows.codes[:, None])).any():
        return  # a part that is graded below its label proves the order
    shared = slice(design.edges[-1], rows.X.shape[1])
    columns = [np.r_[view, shared] for view in design.part_views]
    labels = rows.codes[first_rows(rows.cases)]
    try:
        check_order(
            part_checks.parts_of(rows, design), columns, labels, np.array(grades)
        )
    except ValueError as error:
        finding = str(error).partition(", than as")[0]
        raise ValueError(
            f"{finding}. A case is taken to be as bad as its worst part, so list the "
            "best first in grades. To keep your order, list the label in insist."
        ) from None


def weighted_by_size(errors: pd.DataFrame) -> pd.DataFrame:
    """A column of fold errors for each method, whose mean is its error over all cases.

    Folds of whole subjects differ in size. Each fold's distance from the overall error
    is scaled by its size, so that a small fold neither sways the mean nor its interval.
    """
    weights = errors.cases / errors.cases.mean()
    overall = (weights * errors.error).groupby(errors.method).transform("mean")
    weighted = errors.assign(error=overall + weights * (errors.error - overall))
    return weighted.pivot_table("error", ["repeat", "fold"], "method", sort=False)


def _ranked(errors: pd.DataFrame) -> list[str]:
    """The methods by their mean error, the lowest first."""
    means = errors.mean().round(TIE_DIGITS)
    return list(means.sort_values(kind="stable").index)


def clearly_better(errors: pd.DataFrame, name: str, overlap: float) -> list[str]:
    """The methods that clearly beat this one, the best first."""
    return [
        rival
        for rival in _ranked(errors)
        if estimate(errors[name] - errors[rival], overlap=overlap).sign > 0
    ]


def choose(
    errors: pd.DataFrame,
    overlap: float,
    preferred: Sequence[str],
    barred: Sequence[str],
) -> str:
    """The best `preferred` method unless it is clearly beaten, and else the best one.

    `errors` has a column of fold errors for each method. None in `barred` is chosen.
    """
    ranked = [name for name in _ranked(errors) if name not in barred]
    favourite = next(name for name in ranked if name in preferred)
    return ranked[0] if clearly_better(errors, favourite, overlap) else favourite


def _answer_fold(
    methods: dict[str, Method], design: Layout, rows: Rows, fold: Fold
) -> Results:
    train = rows.take(fold.train)
    test = rows.take(fold.test)
    results = {}
    for name, method in methods.items():
        fit = Fit(method, design).learn(train)
        results[name] = fit.answer(test.X, test.cases, in_full=fold.repeat == 0)
    return results


def _joined(folds: list[Results], method: str) -> Answers:
    """One method's answers in all these folds, one after the other."""
    codes, scores, parts, _ = zip(*(fold[method] for fold in folds), strict=True)
    has_parts = all(grades is not None for grades in parts)
    all_parts = np.vstack(parts) if has_parts else None
    return Answers(np.hstack(codes), np.hstack(scores), all_parts)


class Contest:
    """Cross-validates every method, and lets the chosen one answer for the table."""

    def __init__(self, table: Table, settings: TableSettings) -> None:
        """Refuse all that can be seen to fail before any method is fitted."""
        self.table = table
        self.answered = table  # as the model that answers reads it
        self.settings = settings
        self.notes = table.notes
        self.rows = table.take(table.has_part)  # no method has a say in the others
        self.measure = ERROR if table.ordered else WRONG
        self.overlap = 1 / (settings.folds - 1)  # test rows for each training row
        self.design = _layout(table, settings)
        self.methods = _methods_for(table, settings.method)
        self.titles = {name: method.title for name, method in self.methods.items()}
        if table.case:
            self.titles[LIKELIHOOD] = "the parts model"
        self.folds = make_folds(table, settings)
        if table.ordered and table.label not in table.insisted:
            labelled = self.rows.take(self.rows.codes != NO_LABEL)
            _require_order(labelled, self.design, table.classes)

    def run(self) -> Self:
        self.errors, self.held_out, self.tested = self._cross_validate()
        self.by_fold = weighted_by_size(self.errors)
        self.means = self.by_fold.mean().round(TIE_DIGITS)
        self.baseline = self.means.filter(BASELINES).idxmin()

        self.method = self._choose()
        self.winners = clearly_better(self.by_fold, self.method, self.overlap)
        self.comparisons = self._compare()
        if not self.keeps_rows(self.method):
            self.answered = privacy.without_rare_categories(self.table)
        self.model = self._fit()

        classes = self.table.classes
        counts = self.model.record.confidence.confusion
        self.confusion = pd.DataFrame(counts, classes, classes)
        self.predictions, self.doubts = self._predict()
        return self

    def misses(self, codes: Array, rows: Array) -> Array:
        """The error of these answers, once for each case among `rows`."""
        once = first_rows(self.table.cases[rows])
        distances = np.abs(codes - self.table.codes[rows])[once]
        return distances if self.table.ordered else distances > 0

    def keeps_rows(self, name: str) -> bool:
        return Fit(self.methods[name], self.design).keeps_rows

    def _cross_validate(self) -> tuple[pd.DataFrame, Results, Array]:
        """Each fold's errors, the first repeat's answers, and the rows of those."""
        rows = self.table.take(slice(None))
        answer = partial(_answer_fold, self.methods, self.design, rows)
        tasks = [partial(answer, fold) for fold in self.folds]
        results = run_tasks(tasks, self.settings.n_jobs, self.settings.scheduler)

        records = []
        for (repeat, number, _, test), answers in zip(self.folds, results, strict=True):
            for name in self.methods:
                misses = self.misses(answers[name].codes, test)
                records.append((name, repeat, number, misses.mean(), len(misses)))
        columns = ["method", "repeat", "fold", "error", "cases"]

        tests = [fold.test for fold in self.folds if fold.repeat == 0]
        first_repeat = results[: len(tests)]
        held_out = {name: _joined(first_repeat, name) for name in self.methods}
        return pd.DataFrame(records, columns=columns), held_out, np.concatenate(tests)

    def _choose(self) -> str:
        """The one method that answers. It keeps training rows only if it was named."""
        if self.settings.method:
            return resolve(self.settings.method).name
        # With cases, only two methods grade the parts. Elsewhere a simple one will do.
        preferred = OF_PARTS if self.table.case else BASELINES
        barred = list(filter(self.keeps_rows, self.methods))
        return choose(self.by_fold, self.overlap, preferred, barred)

    def _compare(self) -> dict[tuple[str, str], Comparison]:
        """The best method against the best baseline, and the chosen against rivals."""
        others = self.means.drop(BASELINES, errors="ignore")
        # Picking the best of several tries widens the interval.
        tries = {(others.idxmin(), self.baseline): len(others)}
        rivals = [self.means.idxmin(), *self.winners[:1], self.baseline, "constant"]
        for rival in rivals:
            if rival != self.method:
                tries.setdefault((self.method, rival), 1)

        comparisons = {}
        for (first, second), count in tries.items():
            comparisons[first, second] = compare(
                self.by_fold[first].rename(self.titles[first]),
                self.by_fold[second].rename(self.titles[second]),
                self.measure,
                overlap=self.overlap,
                tries=count,
            )
        return comparisons

    @property
    def part_method(self) -> str:
        """The method whose parts' grades are checked: the chosen one, if it has any."""
        return LIKELIHOOD if self.held_out[self.method].parts is None else self.method

    def known_parts(self) -> list[pd.DataFrame]:
        """The held-out parts of known grade: for each view, or for the cases' rows."""
        grades = self.held_out[self.part_method].parts
        assert grades is not None
        best_for_cases = self.held_out[self.means.idxmin()].codes
        tested = self.table.take(self.tested)
        known = part_checks.known_parts(tested, grades, best_for_cases)
        return [known[known.part == part] for part in range(grades.shape[1])]

    def knows_dependence(self, name: str) -> bool:
        return part_checks.knows_dependence(name, self.rows, self.design)

    def _withholds_parts(self) -> bool:
        """Whether the method's grades of parts cannot be known, or failed the check."""
        if not self.table.ordered or self.part_method != self.method:
            return False
        verdicts = map(part_checks.verdict, self.known_parts())
        has_failed = any(verdict in part_checks.FAILED for verdict in verdicts)
        return has_failed or not self.knows_dependence(self.method)

    def _confidence(self) -> Confidence:
        answers = self.held_out[self.method]
        once = first_rows(self.table.cases[self.tested])
        truth = self.table.codes[self.tested]
        return Confidence.learn(
            answers.codes[once],
            answers.scores[once],
            truth[once],
            self.design.n_classes,
        )

    def _fit(self) -> TableModel:
        """The chosen method fitted to the whole table, with what its tests taught."""
        table, settings = self.answered, self.settings
        reading = TableReading(
            columns=table.encoding,
            names=list(dict.fromkeys(table.ids + table.subject)),
            case=table.case,
            verbatim_case=[name for name in table.case if name in table.grid.verbatim],
            allow_empty=settings.empty == "lowest",
            encoding=settings.encoding,
            decimal=settings.decimal,
        )
        record = Record(
            method=self.method,
            classes=table.classes,
            design=self.design,
            confidence=self._confidence(),
            reading=reading,
            withholds_parts=self._withholds_parts(),
        )
        fit = Fit(self.methods[self.method], self.design)
        rows, subjects = self.rows, None
        if not fit.keeps_rows:
            subjects = table.groups[table.has_part]
            X = privacy.without_lone_columns(table.X[table.has_part], subjects)
            rows = rows._replace(X=X)
        summary = Summary.of(rows, table.encoding, self.design, subjects)
        return TableModel(record, fit.learn(rows), summary)

    def _predict(self) -> tuple[pd.DataFrame, list[str]]:
        """The table of predictions.csv, and a sentence for each doubt."""
        table = self.answered
        names = np.array([*table.classes, ""])  # NO_LABEL is last
        held_out = np.full(len(table.X), NO_LABEL)
        held_out[self.tested] = self.held_out[self.method].codes

        answers, doubts = self.model.answers(
            table.grid, table.X, table.cases, table.codes
        )
        answers.insert(0, "subject", "" if table.subjects is None else table.subjects)
        answers.insert(1, "label", names[table.codes])
        answers.insert(3, "held_out_prediction", names[held_out])
        return with_names(answers, table.grid, table.ids, position=5), doubts
