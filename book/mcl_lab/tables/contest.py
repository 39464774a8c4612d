"""Which method, if any, beats simple baselines on a reader's table, and that method's answers."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.ordinal.order import check_order
from mcl.parts.cases import Cases, list_parts
from mcl.parts.confidence import Confidence
from mcl.views import present_views
from mcl_lab.comparisons import ERROR, Comparison, Measure, compare
from mcl_lab.intervals import estimate
from mcl_lab.parallel import run_tasks
from mcl_lab.parts import first_rows
from mcl_lab.tables.fit import Answers, Fit
from mcl_lab.tables.folds import Fold, make_folds
from mcl_lab.tables.methods import BASELINES, METHODS, OF_PARTS, Layout, Method, resolve
from mcl_lab.tables.model import Record, TableModel, TableReading, with_names
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.unlike import Summary
from mcl_lab.tables.user_table import Rows, Table

WRONG = Measure("share of wrong labels", 3)
Results = dict[str, Answers]  # of each method


def _obstacle(method: Method, table: Table) -> str:
    """Why the method does not apply to this table, if it does not."""
    has = {
        "grades": table.ordered,
        "unlabelled rows": NO_LABEL in table.codes,
        "case": table.case,
    }
    if table.cases.max() >= method.max_rows:
        return f"takes up to {method.max_rows:,} rows"
    if method.needs and not has[method.needs]:
        return f"needs {method.needs}"
    is_for_cases = method.name in (*BASELINES, *OF_PARTS)
    return "does not take cases" if table.case and not is_for_cases else ""


def _methods_for(table: Table, named: str) -> dict[str, Method]:
    """The methods that apply, and the one that the reader has named."""
    methods = [method for method in METHODS.values() if not _obstacle(method, table)]
    if named in METHODS and (reason := _obstacle(METHODS[named], table)):
        others = ", ".join(method.name for method in methods)
        raise ValueError(f"The method {named} {reason}. Choose from: {others}.")
    return {
        method.name: method for method in methods + ([resolve(named)] if named else [])
    }


def _require_order(rows: Rows, design: Layout, grades: list[str]) -> None:
    """Refuse grades that fit far better in another order, unless a graded part proves theirs."""
    if ((rows.part_codes != NO_LABEL) & (rows.part_codes < rows.codes[:, None])).any():
        return
    cases = Cases(rows.cases, len(rows.X))
    columns = [
        np.r_[view, design.edges[-1] : rows.X.shape[1]] for view in design.part_views
    ]
    parts = list_parts(rows.X, present_views(rows.X, design.part_views), cases)
    try:
        check_order(parts, columns, cases.one_each(rows.codes), np.array(grades))
    except ValueError as error:
        raise ValueError(
            f"{str(error).partition(', than as')[0]}. A case is taken to be as bad as its worst "
            "part, so list the best first in grades. To keep your order, list the label in insist."
        ) from None


def choose(
    errors: pd.DataFrame, overlap: float, first: Sequence[str], last: Sequence[str]
) -> str:
    """A method that no other clearly beats, given a column of fold errors for each.

    The best of `first` is asked first, and then all by their mean, ending with those in `last`.
    """
    by_mean = errors.mean().round(12).sort_values(kind="stable").index
    ranked = sorted(by_mean, key=lambda name: name in last)

    def is_beaten(name: str) -> bool:
        return any(
            estimate(errors[name] - errors[r], overlap=overlap).sign > 0 for r in errors
        )

    favourite = next(name for name in ranked if name in first)
    return next(name for name in (favourite, *ranked) if not is_beaten(name))


def _answer_fold(
    methods: dict[str, Method], design: Layout, rows: Rows, fold: Fold
) -> Results:
    train, test, results = rows.take(fold.train), rows.take(fold.test), {}
    for name, method in methods.items():
        fit = Fit(method, design).learn(train)
        results[name] = fit.answer(test.X, test.cases, in_full=fold.repeat == 0)
    return results


def _joined(folds: list[Results], method: str) -> Answers:
    codes, scores, parts, _ = zip(*(fold[method] for fold in folds), strict=True)
    has_parts = all(grades is not None for grades in parts)
    return Answers(
        np.hstack(codes), np.hstack(scores), np.vstack(parts) if has_parts else None
    )


class Contest:
    """Cross-validates every method, chooses one, and lets that answer for the whole table."""

    def __init__(self, table: Table, settings: TableSettings) -> None:
        """Refuse all that can be seen to fail before any method is fitted."""
        self.table, self.settings, self.notes = table, settings, table.notes
        self.rows = table.take(table.has_part)  # no method has a say in the others
        self.measure, self.overlap = (
            ERROR if table.ordered else WRONG,
            1 / (settings.folds - 1),
        )
        self.design = Layout(
            edges=[0, *(view.stop for view in table.views)],
            n_classes=len(table.classes),
            n_cases=len(set(table.cases)),
            seed=settings.seed,
            by_case=bool(table.case),
            kinds=bool(present_views(table.X, table.views).sum(axis=1).max() == 1),
            correlated=settings.correlated,
            dependence=settings.dependence,
        )
        self.methods = _methods_for(table, settings.method)
        self.titles = {name: method.title for name, method in self.methods.items()}
        self.titles |= {"likelihood": "the parts model"} if table.case else {}
        self.folds = make_folds(table, settings)
        if table.ordered and table.label not in table.insisted:
            _require_order(
                self.rows.take(self.rows.codes != NO_LABEL), self.design, table.classes
            )

    def run(self) -> Self:
        self.errors, self.held_out, self.tested = self._cross_validate()
        self.by_fold = self.errors.pivot_table(
            "error", ["repeat", "fold"], "method", sort=False
        )
        self.means = self.by_fold.mean().round(12)
        self.baseline = self.means.filter(BASELINES).idxmin()
        self.method, saved = self._choose()
        self.comparisons = self._compare()
        self.model = self._fit(self.method)
        self.to_save = self.model if saved == self.method else self._fit(saved)
        counts = self.model.record.confidence.confusion
        self.confusion = pd.DataFrame(counts, self.table.classes, self.table.classes)
        self.predictions, self.doubts = self._predict()
        return self

    def _cross_validate(self) -> tuple[pd.DataFrame, Results, Array]:
        """Each fold's errors, and the first repeat's answers with the rows that they are for."""
        table, settings, records = self.table, self.settings, []
        answer = partial(
            _answer_fold, self.methods, self.design, table.take(slice(None))
        )
        tasks = [partial(answer, fold) for fold in self.folds]
        results = run_tasks(tasks, settings.n_jobs, settings.scheduler)
        for (repeat, number, _, test), answers in zip(self.folds, results, strict=True):
            once = first_rows(table.cases[test])
            for name in self.methods:
                misses = np.abs(answers[name].codes - table.codes[test])[once]
                error = np.mean(misses if table.ordered else misses > 0)
                records.append((name, repeat, number, error))
        tests = [fold.test for fold in self.folds if fold.repeat == 0]
        held_out = {name: _joined(results[: len(tests)], name) for name in self.methods}
        errors = pd.DataFrame(records, columns=["method", "repeat", "fold", "error"])
        return errors, held_out, np.concatenate(tests)

    def _choose(self) -> tuple[str, str]:
        """The method that answers, and the one to save, which keeps rows only if it was named."""
        if self.settings.method:
            return (resolve(self.settings.method).name,) * 2
        # With cases, only two methods grade the parts. Elsewhere a simple one is enough.
        preferred = OF_PARTS if self.table.case else BASELINES
        with_rows = [
            name
            for name, one in self.methods.items()
            if Fit(one, self.design).keeps_rows
        ]
        chosen = choose(self.by_fold, self.overlap, preferred, with_rows)
        if chosen not in with_rows:
            return chosen, chosen
        return chosen, choose(
            self.by_fold.drop(columns=with_rows), self.overlap, preferred, []
        )

    def _compare(self) -> dict[tuple[str, str], Comparison]:
        """The best other method against the best baseline, then the chosen against its rivals."""
        others = self.means.drop(BASELINES, errors="ignore")
        tries = {
            (others.idxmin(), self.baseline): len(others)
        }  # which widen the interval
        for rival in (self.means.idxmin(), self.baseline, "constant"):
            if rival != self.method:
                tries.setdefault((self.method, rival), 1)
        made = {}
        for pair, count in tries.items():
            first, second = (
                self.by_fold[name].rename(self.titles[name]) for name in pair
            )
            made[pair] = compare(
                first, second, self.measure, overlap=self.overlap, tries=count
            )
        return made

    def _fit(self, name: str) -> TableModel:
        """A method fitted to the whole table, with what its held-out answers have taught."""
        table, settings, answers = self.table, self.settings, self.held_out[name]
        once = first_rows(table.cases[self.tested])
        known = (
            answers.codes[once],
            answers.scores[once],
            table.codes[self.tested][once],
        )
        record = Record(
            method=name,
            classes=table.classes,
            design=self.design,
            confidence=Confidence.learn(*known, len(table.classes)),
            reading=TableReading(
                columns=table.encoding,
                names=list(dict.fromkeys(table.ids + table.subject)),
                case=table.case,
                verbatim_case=[n for n in table.case if n in table.grid.verbatim],
                allow_empty=settings.empty == "lowest",
                encoding=settings.encoding,
                decimal=settings.decimal,
            ),
        )
        if name != self.method:
            record.caveat = (
                f"The saved model is {name}, with a held-out error of {self.means[name]:.3f}, so "
                f"mcl predict can disagree with predictions.csv. That is from {self.method}, which "
                f"had {self.means[self.method]:.3f} but keeps training rows. To save it with them, "
                f"set method to {self.method}."
            )
        fit = Fit(self.methods[name], self.design).learn(self.rows)
        return TableModel(
            record, fit, Summary.of(self.rows, table.encoding, self.design)
        )

    def _predict(self) -> tuple[pd.DataFrame, list[str]]:
        table = self.table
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
