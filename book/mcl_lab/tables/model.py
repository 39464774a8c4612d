"""A run's model: its answers as columns, and the plain data as which it is kept.

From format 3 on, a model holds fitted numbers and summaries. A method that needs its
training rows is fitted to them again on opening, as every model of formats 1 and 2 is.
Nothing in a folder is ever executed.
"""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, model_validator

from mcl._base import Array
from mcl.max_coupling.base import ABSENT
from mcl.parts.confidence import Confidence
from mcl.views import present_views
from mcl_lab.tables import unlike
from mcl_lab.tables.cases import fill_cases, number_cases, refuse_strays
from mcl_lab.tables.cells import each
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.methods import METHODS, Layout, Method, resolve
from mcl_lab.tables.plain import from_plain, to_plain
from mcl_lab.tables.settings import LaterOptions, column_names
from mcl_lab.tables.spreadsheet import (
    Grid,
    Source,
    key,
    own_items,
    read_grid,
    tidy,
    title_key,
)
from mcl_lab.tables.user_table import EMPTY, Encoding, Rows

FORMAT = 4
PART_COLUMNS = ("part_grade", "cause", "cause_probability", "label_cause")
RECORD, ARRAYS = "model.json", "model.npz"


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
        columns = self.reading.columns
        columns.has_shared = len(columns.views) == len(
            self.design.edges
        )  # format 1 does not say
        counts = {
            len(self.classes),
            len(self.confidence.offsets),
            self.design.n_classes,
        }
        if len(counts) > 1 or columns.slices != self.design.views:
            raise ValueError("the lists differ in length")
        return self


def _made_up(record: Record) -> tuple[Array, Array]:
    """X and cases of one row with one part."""
    X = np.full((1, len(record.reading.columns.feature_names)), np.nan)
    X[:, record.design.views[0]] = 0
    return X, np.zeros(1, dtype=int)


class TableModel(NamedTuple):
    record: Record
    fit: Fit
    summary: unlike.Summary

    def save(self, folder: Path, rows: Rows) -> None:
        content = self.record.model_dump()
        if self.fit.keeps_rows:
            answers = self.fit.answer(rows.X, rows.cases, in_full=False).codes
            np.savez_compressed(folder / ARRAYS, answers=answers, **rows._asdict())
        else:
            content |= {
                "summary": self.summary.model_dump(),
                "fitted": to_plain(self.fit.model),
            }
        (folder / RECORD).write_text(json.dumps(content), encoding="utf-8")

    def answers(
        self, grid: Grid, X: Array, cases: Array, labels: Array | None = None
    ) -> tuple[pd.DataFrame, list[str]]:
        """The answers for each row, with those in doubt marked, and a sentence for each doubt."""
        table = self._grades(X, cases, labels)
        encoding, design = self.record.reading.columns, self.record.design
        present = present_views(X, design.views)
        lost = list(unlike.lost_views(grid, present, encoding, design))
        for doubt in lost:  # an error cell never counts as "nothing found"
            unknown = np.setdiff1d(cases[doubt.rows], cases[present.any(axis=1)])
            table.loc[np.isin(cases, unknown), "prediction"] = None
        differences = self.summary.doubts(X, cases, encoding, design)
        doubts = [
            doubt
            for doubt in (*lost, *unlike.unseen(grid), *differences)
            if doubt.rows.any()
        ]
        reasons = unlike.reasons(doubts, cases)
        table.loc[
            reasons != "", table.columns.str.contains("confidence|probability")
        ] = np.nan
        sentences = [doubt.sentence(grid) for doubt in doubts]
        return table.assign(review=reasons != "", reason=reasons.tolist()), sentences

    def _grades(self, X: Array, cases: Array, labels: Array | None) -> pd.DataFrame:
        """A case without any part has the lowest grade, by rule."""
        rows = np.flatnonzero(present_views(X, self.record.design.views).any(axis=1))
        # If no row has a part, the columns come from a made-up row that is then left out.
        given = (X[rows], cases[rows]) if len(rows) else _made_up(self.record)
        found = self._of_parts(*given, labels[rows] if labels is not None else None)
        table = found.head(len(rows)).set_axis(rows).reindex(range(len(X)))
        chances = table.filter(regex="^probability_").columns
        by_rule = {"prediction": self.record.classes[0], "confidence": 1.0}
        by_rule |= {name: float(name == chances[0]) for name in chances}
        table[[*by_rule]] = (
            table[[*by_rule]].groupby(cases).transform("first").fillna(by_rule)
        )
        return table

    def _of_parts(self, X: Array, cases: Array, labels: Array | None) -> pd.DataFrame:
        answers, names = (
            self.fit.answer(X, cases),
            np.array([*self.record.classes, None]),
        )
        table: dict[str, Any] = {
            "prediction": names[answers.codes],
            "confidence": self.record.confidence.of(answers.codes, answers.scores),
        }
        if answers.parts is not None:
            explained = self._explained(X, cases, labels, answers.codes, answers.parts)
            is_withheld = self.record.withholds_parts
            table |= dict.fromkeys(explained) if is_withheld else explained
        elif (
            self.record.design.by_case
        ):  # so that a program can count on them, whichever won
            table |= dict.fromkeys(PART_COLUMNS)
        if self.record.confidence.confusion:
            chances = (
                self.record.confidence.of_every_class(
                    answers.codes, answers.scores, answers.chances
                )
                .round(5)
                .T
            )
            table |= {
                f"probability_{name}": p
                for name, p in zip(names, chances, strict=False)
            }
        return pd.DataFrame(table)

    def _explained(
        self,
        X: Array,
        cases: Array,
        labels: Array | None,
        predicted: Array,
        parts: Array,
    ) -> dict[str, Array]:
        """Each part's grade, and which of them is the cause of its case's."""
        by_case, names = (
            self.record.design.by_case,
            np.array([*self.record.classes, None]),
        )
        table = {}
        for v, grades in enumerate(parts.T, 1):
            table["part_grade" if by_case else f"view_{v}_grade"] = names[grades]

        views, joint = self.record.reading.columns.view_names, "; "
        if self.record.format == 1:
            views, joint = [f"view {v}" for v in range(1, len(views) + 1)], ", "

        def explain(codes: Array) -> tuple[Array, Array]:
            """Name the likeliest cause. The lowest grade has none: every part reaches it."""
            causes = self.fit.causes(X, cases, codes.clip(0), parts).round(9)
            chance = causes.max(axis=1)
            highest = pd.Series(chance).groupby(cases).transform("max").to_numpy()
            likeliest = (causes == highest[:, None]) & (parts != ABSENT)
            if by_case:
                words = np.where(likeliest[:, 0], "yes", "no").tolist()
            else:
                words = [joint.join(compress(views, row)) for row in likeliest.tolist()]
            named = [
                word if code > 0 else None
                for word, code in zip(words, codes, strict=True)
            ]
            return np.array(named), np.where(codes > 0, chance.round(3), np.nan)

        table["cause"], chance = explain(predicted)
        if hasattr(self.fit.model, "predict_cause"):
            table["cause_probability"] = chance
            if labels is not None:
                table["label_cause"] = explain(labels)[0]
        return table


def with_names(
    table: pd.DataFrame, grid: Grid, names: list[str], position: int
) -> pd.DataFrame:
    """Insert each row's place, and the reader's columns: under their names, unless we use those."""
    table = table.set_axis(grid.places.index)
    table.insert(0, "row", grid.places.row.to_numpy())
    own = {"file": grid.places.file} if grid.places.file.nunique() > 1 else {}
    for cells in grid.find(names, ranges=False):
        is_ours = key(cells.name) in table or (
            key(cells.name) == "file" and "file" in own
        )
        own[f"your_{cells.name}" if is_ours else cells.name] = each(cells, tidy)
    inserted = pd.DataFrame(own, table.index)
    return pd.concat(
        [table.iloc[:, :position], inserted, table.iloc[:, position:]], axis=1
    )


@contextmanager
def _unless_damaged(folder: Path) -> Iterator[None]:
    try:
        yield
    except (
        Exception
    ):  # a damaged file fails in json, zipfile, zlib or numpy, with no common base
        raise ValueError(
            f"{RECORD} or {ARRAYS} in {folder} is missing or damaged."
        ) from None


def _method(stored: str, given: str) -> Method:
    if stored in METHODS:
        if given not in ("", stored):
            raise ValueError(
                f"This run used our method {stored}, so leave out --method."
            )
        return METHODS[stored]
    if ".py:" not in given:
        raise ValueError(
            f"This run used its author's own method, {stored!r}, and no code is run from a run's "
            "folder. If you trust that file, name it with --method FILE.py:function."
        )
    return resolve(given)


def _fitted_again(folder: Path, record: Record, method: Method) -> TableModel:
    """Fit the run's method to its rows, and check that it gives the run's answers."""
    with (
        _unless_damaged(folder),
        np.load(folder / ARRAYS, allow_pickle=False) as arrays,
    ):
        rows, answers = (
            Rows(*(arrays[name] for name in Rows._fields)),
            arrays["answers"],
        )
        width = len(record.reading.columns.feature_names)
        if {(len(values), width) for values in (*rows, answers)} != {rows.X.shape}:
            raise ValueError("the arrays differ in length")
    fit = Fit(method, record.design).learn(rows)
    changed = np.count_nonzero(
        fit.answer(rows.X, rows.cases, in_full=False).codes != answers
    )
    if changed > len(answers) / 1000:  # rounding may tip a rare tie
        raise ValueError(
            f"{changed:,} of the run's {len(answers):,} answers came out differently. Repeat the "
            f"run, or use its versions of the libraries and of the method {record.method!r}."
        )
    return TableModel(
        record, fit, unlike.Summary.of(rows, record.reading.columns, record.design)
    )


def _upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """A record of any format as today's. Up to format 3, a case was one column."""
    if content["format"] > 3:
        return content
    reading = content["reading"]
    case = column_names(reading["case"])
    verbatim = case if reading["verbatim_case"] else []
    return content | {"reading": reading | {"case": case, "verbatim_case": verbatim}}


def load_model(folder: Path, own_method: str = "") -> TableModel:
    if not (folder / RECORD).is_file():
        again = f"mcl run own_data -f {folder / 'parameters.yml'} -o {folder}"
        raise ValueError(f"{folder} holds no model. To make one, run `{again}`.")
    with _unless_damaged(folder):
        content = json.loads((folder / RECORD).read_bytes())
        is_later = content["format"] > FORMAT
    if is_later:
        raise ValueError(
            f"The model in {folder} is from a later release. Upgrade mcl to use it."
        )
    with _unless_damaged(folder):
        record = Record(**_upgraded(content))
    method = _method(record.method, own_method)
    if "fitted" not in content:
        return _fitted_again(folder, record, method)
    with _unless_damaged(folder):
        fit = Fit(method, record.design, from_plain(content["fitted"]))
        fit.answer(*_made_up(record))
        return TableModel(record, fit, unlike.Summary(**content["summary"]))


def _read_later(
    model: TableModel, source: Source, options: LaterOptions
) -> tuple[Grid, Array, Array]:
    """Read a later table as the first was read. Return its grid, X and cases."""
    reading, design = model.record.reading, model.record.design
    columns = reading.columns.model_copy(deep=True)
    for column in chain(*columns.views):
        column.missing += own_items(column.name, options.missing)
    how = options.model_copy(update={"encoding": options.encoding or reading.encoding})
    grid = read_grid(source, columns.names, how)
    grid.allows_unseen = options.unseen == "ignore"
    header = set(map(title_key, grid.cells))
    kinds = [
        [column.name for column in view] for view in columns.views[: len(design.views)]
    ]
    absent = [names for names in kinds if header.isdisjoint(map(title_key, names))]
    if design.kinds and 0 < len(absent) < len(kinds):
        grid.notes.append(
            f"These columns are not there, so their view is absent: {absent}."
        )
        for name in chain(*absent):
            grid.cells[name] = ""
            grid.lacks[title_key(name)] = np.ones(len(grid.cells), dtype=bool)
    case = grid.find(reading.case, ranges=False)
    X, views = columns.encode(grid, options.decimal or reading.decimal), design.views
    verbatim = set(map(title_key, reading.verbatim_case + options.verbatim))
    grid.verbatim = [cells.name for cells in case if title_key(cells.name) in verbatim]
    cases = number_cases(grid, case)

    shared = [(column, at) for v, column, at in columns.places if v == len(views)]
    of_cases = [
        (column, at) for column, at in shared if not any(model.summary.varies[at])
    ]
    is_blank = ~present_views(X, views).any(axis=1) & ~fill_cases(
        grid, X, cases, of_cases
    )
    if not reading.allow_empty:
        grid.refuse_rows(grid.cells.index[is_blank], *EMPTY)
    words = {
        *map(key, model.record.classes),
        *(v for c in chain(*columns.views) for v in c.values),
    }
    # A first cell such as "average" is no summary if it is a known grade or category.
    is_sample = each(grid.cells.iloc[:, 0], lambda cell: key(cell) in words, bool)
    refuse_strays(grid, X, is_sample)
    grid.raise_problems()
    return grid, X, cases


def apply_model(
    model: TableModel, source: Source, options: LaterOptions
) -> pd.DataFrame:
    """Answer for a later table. One warning tells how it was read, and how it differs."""
    grid, X, cases = _read_later(model, source, options)
    table, doubts = model.answers(grid, X, cases)
    if marked := table.review.sum():
        doubts.append(
            f"Marked for review, with no confidence: {marked:,} of {len(X):,} rows."
        )
    if told := [
        *filter(None, [model.record.caveat]),
        *dict.fromkeys(grid.notes),
        *doubts,
    ]:
        warnings.warn("\n".join(told), stacklevel=2)
    header = {*map(title_key, grid.cells), *grid.untitled}
    names = [name for name in model.record.reading.names if title_key(name) in header]
    return with_names(table, grid, names, 1)
