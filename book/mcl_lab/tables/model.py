"""A run's model, and its answers as the columns of a table."""

from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, model_validator

from mcl._base import Array
from mcl.max_coupling.base import ABSENT
from mcl.parts.confidence import Confidence
from mcl.views import present_views
from mcl_lab.tables import unlike
from mcl_lab.tables.encoding import Encoding
from mcl_lab.tables.fit import Answers, Fit
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.methods import Layout
from mcl_lab.tables.spelling import each, key, tidy

FORMAT = 4
PART_COLUMNS = ("part_grade", "cause", "cause_probability", "label_cause")
TIE_DIGITS = 9  # causes whose chances agree this far are equally likely


class TableReading(BaseModel):
    """How the run read its table, and so how a later one is read."""

    columns: Encoding
    names: list[str]  # the columns that are passed on as they are
    case: list[str]
    verbatim_case: list[str]  # those of the case's columns in which letter case counts
    allow_empty: bool
    encoding: str
    decimal: str


class Record(BaseModel):
    """All that a model knows, but for its estimator and the summary of its rows."""

    format: int = FORMAT
    method: str  # a reader's own is only ever shown, never opened
    classes: list[str]
    design: Layout
    confidence: Confidence
    reading: TableReading
    withholds_parts: bool = False  # their grades cannot be known, or failed the check
    caveat: str = ""  # format 3 says here if another method made predictions.csv

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        columns, design = self.reading.columns, self.design
        # Format 1 does not say whether there are shared columns.
        columns.has_shared = len(columns.views) == len(design.views) + 1
        counts = {len(self.classes), len(self.confidence.offsets), design.n_classes}
        if len(counts) > 1 or columns.slices != design.views:
            raise ValueError("the lists differ in length")
        return self

    def made_up_row(self) -> tuple[Array, Array]:
        """X and cases of one row with one part."""
        X = np.full((1, len(self.reading.columns.feature_names)), np.nan)
        X[:, self.design.views[0]] = 0
        return X, np.zeros(1, dtype=int)


class TableModel(NamedTuple):
    record: Record
    fit: Fit
    summary: unlike.Summary

    def answers(
        self, grid: Grid, X: Array, cases: Array, labels: Array | None = None
    ) -> tuple[pd.DataFrame, list[str]]:
        """Each row's answers, marked where in doubt, and a sentence for each doubt."""
        encoding, design = self.record.reading.columns, self.record.design
        present = present_views(X, design.views)
        has_part = np.asarray(present.any(axis=1))
        table = self._for_all_rows(X, cases, labels, has_part)

        lost = list(unlike.lost_views(grid, present, encoding, design))
        for doubt in lost:  # an error cell never counts as "nothing found"
            unknown = np.setdiff1d(cases[doubt.rows], cases[has_part])
            table.loc[np.isin(cases, unknown), "prediction"] = None

        differences = self.summary.doubts(X, cases, encoding, design)
        doubts = [*lost, *unlike.unseen(grid), *differences]
        doubts = [doubt for doubt in doubts if doubt.rows.any()]
        reasons = unlike.reasons(doubts, cases)
        is_marked = reasons != ""
        is_chance = table.columns.str.contains("confidence|probability")
        table.loc[is_marked, is_chance] = np.nan
        table = table.assign(review=is_marked, reason=reasons.tolist())
        return table, [doubt.sentence(grid) for doubt in doubts]

    def _for_all_rows(
        self, X: Array, cases: Array, labels: Array | None, has_part: Array
    ) -> pd.DataFrame:
        """A row without a part has its case's answer, or else the lowest grade."""
        rows = np.flatnonzero(has_part)
        if len(rows):
            known = None if labels is None else labels[rows]
            found = self._for_parts(X[rows], cases[rows], known)
        else:  # only the columns are needed
            found = self._for_parts(*self.record.made_up_row(), labels=None).head(0)
        table = found.set_axis(rows).reindex(range(len(X)))

        by_rule = {"prediction": self.record.classes[0], "confidence": 1.0}
        for code, name in enumerate(table.filter(regex="^probability_")):
            by_rule[name] = 1.0 if code == 0 else 0.0
        of_case = list(by_rule)
        first_answers = table[of_case].groupby(cases).transform("first")
        table[of_case] = first_answers.fillna(by_rule)
        return table

    def _names(self, codes: Array) -> Array:
        return np.array([*self.record.classes, None])[codes]  # ABSENT is last

    def _for_parts(self, X: Array, cases: Array, labels: Array | None) -> pd.DataFrame:
        """The answers for rows that all have a part."""
        record = self.record
        answers = self.fit.answer(X, cases)
        codes, scores, parts, chances = answers
        table: dict[str, Any] = {
            "prediction": self._names(codes),
            "confidence": record.confidence.of(codes, scores),
        }
        if parts is not None:
            explained = self._explained(X, cases, labels, answers)
            table |= dict.fromkeys(explained) if record.withholds_parts else explained
        elif record.design.by_case:  # a program can count on these, whichever won
            table |= dict.fromkeys(PART_COLUMNS)
        if record.confidence.confusion:  # from format 3 on
            chances = record.confidence.of_every_class(codes, scores, chances)
            for name, column in zip(record.classes, chances.T, strict=True):
                table[f"probability_{name}"] = column.round(5)
        return pd.DataFrame(table)

    def _explained(
        self, X: Array, cases: Array, labels: Array | None, answers: Answers
    ) -> dict[str, Array]:
        """Each part's grade, and which of them is the cause of its case's."""
        parts = answers.parts
        assert parts is not None
        table = {}
        for number, grades in enumerate(parts.T, 1):
            name = (
                "part_grade" if self.record.design.by_case else f"view_{number}_grade"
            )
            table[name] = self._names(grades)

        table["cause"], chance = self._cause(X, cases, answers.codes, parts)
        if hasattr(self.fit.model, "predict_cause"):
            table["cause_probability"] = chance
            if labels is not None:
                table["label_cause"], _ = self._cause(X, cases, labels, parts)
        return table

    def _cause(
        self, X: Array, cases: Array, codes: Array, parts: Array
    ) -> tuple[Array, Array]:
        """The likeliest cause of the grades `codes` in words, and its chance."""
        causes = self.fit.causes(X, cases, codes.clip(0), parts).round(TIE_DIGITS)
        chance = causes.max(axis=1)
        highest = pd.Series(chance).groupby(cases).transform("max").to_numpy()
        is_likeliest = (causes == highest[:, None]) & (parts != ABSENT)
        words = np.array(self._in_words(is_likeliest), dtype=object)

        has_cause = codes > 0  # every part reaches the lowest grade
        words[~has_cause] = None
        return words, np.where(has_cause, chance.round(3), np.nan)

    def _in_words(self, is_cause: Array) -> list[str]:
        """For a case's row, whether it is the cause. Otherwise the views that are."""
        if self.record.design.by_case:
            return ["yes" if is_it else "no" for is_it in is_cause[:, 0]]
        names, joint = self.record.reading.columns.view_names, "; "
        if self.record.format == 1:
            names = [f"view {number}" for number in range(1, len(names) + 1)]
            joint = ", "
        return [joint.join(compress(names, row)) for row in is_cause.tolist()]


def with_names(
    table: pd.DataFrame, grid: Grid, names: list[str], position: int
) -> pd.DataFrame:
    """Put each row's number first, and at `position` its file and the columns `names`.

    A column that is called like one of ours gets the prefix "your_".
    """
    table = table.set_axis(grid.places.index)
    table.insert(0, "row", grid.places.row.to_numpy())
    inserted = {"file": grid.places.file} if grid.places.file.nunique() > 1 else {}
    ours = {*table, *inserted}
    for cells in grid.find(names, ranges=False):
        name = f"your_{cells.name}" if key(cells.name) in ours else cells.name
        inserted[name] = each(cells, tidy)
    before = table.iloc[:, :position]
    after = table.iloc[:, position:]
    return pd.concat([before, pd.DataFrame(inserted, table.index), after], axis=1)
