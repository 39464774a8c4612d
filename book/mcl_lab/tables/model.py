"""A run's model: its answers as columns, and the plain data from which it is fitted again.

No estimator is stored, so a folder holds nothing to execute and no private state of a library.
"""

import json
import warnings
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, model_validator

from mcl._base import Array
from mcl.coupled.base import ABSENT
from mcl.views import present_views
from mcl_lab.tables import unlike
from mcl_lab.tables.cases import fill_cases, number_cases, refuse_strays
from mcl_lab.tables.cells import each
from mcl_lab.tables.fit import Confidence, Fit, Layout, Rows
from mcl_lab.tables.methods import METHODS, Method, resolve
from mcl_lab.tables.settings import LaterOptions
from mcl_lab.tables.spreadsheet import Grid, Source, key, own_items, read_grid, tidy, title_key
from mcl_lab.tables.user_table import EMPTY, Encoding

FORMAT = 2
PART_COLUMNS = ("part_grade", "cause", "cause_probability", "label_cause")
RECORD, ARRAYS = "model.json", "model.npz"


class TableReading(BaseModel):
    """How the run read its table, and so how a later one is read."""

    columns: Encoding
    names: list[str]  # the columns that are passed on as they are
    case: str
    verbatim_case: bool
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

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        columns, edges = self.reading.columns, self.design.edges
        columns.has_shared = len(columns.views) == len(edges)  # format 1 does not say
        ends = [0, *(view[-1][1].stop for view in columns.places)]
        counts = {len(self.classes), len(self.confidence.offsets), self.design.n_classes}
        if len(counts) > 1 or ends[: len(ends) - columns.has_shared] != edges:
            raise ValueError("the lists differ in length")
        return self


class TableModel(NamedTuple):
    record: Record
    fit: Fit
    rows: Rows  # that it was fitted to

    def save(self, folder: str) -> None:
        """Write the model into `folder`, if that is set."""
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(folder, RECORD).write_text(self.record.model_dump_json(indent=1), encoding="utf-8")
            answers = self.fit.answer(self.rows.X, self.rows.cases, in_full=False).codes
            np.savez_compressed(Path(folder, ARRAYS), answers=answers, **self.rows._asdict())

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
        differences = unlike.differences(X, cases, self.rows, encoding, design)
        doubts = [
            doubt for doubt in (*lost, *unlike.unseen(grid), *differences) if doubt.rows.any()
        ]
        reasons = unlike.reasons(doubts, cases)
        table.loc[reasons != "", table.columns.isin(["confidence", "cause_probability"])] = np.nan
        sentences = [doubt.sentence(grid) for doubt in doubts]
        return table.assign(review=reasons != "", reason=reasons.tolist()), sentences

    def _grades(self, X: Array, cases: Array, labels: Array | None) -> pd.DataFrame:
        """A case without any part has the lowest grade, by rule."""
        rows = np.flatnonzero(present_views(X, self.record.design.views).any(axis=1))
        # If no row has a part, the columns come from a training row that is then left out.
        given = (X[rows], cases[rows]) if len(rows) else (self.rows.X[:1], self.rows.cases[:1])
        found = self._of_parts(*given, None if labels is None else labels[rows])
        table = found.head(len(rows)).set_axis(rows).reindex(range(len(X)))
        of_case = ["prediction", "confidence"]
        table[of_case] = table[of_case].groupby(cases).transform("first")
        return table.fillna({"prediction": self.record.classes[0], "confidence": 1.0})

    def _of_parts(self, X: Array, cases: Array, labels: Array | None) -> pd.DataFrame:
        answers, names = self.fit.answer(X, cases), np.array([*self.record.classes, None])
        table = {
            "prediction": names[answers.codes],
            "confidence": self.record.confidence.of(answers).round(3),
        }
        by_case = self.record.design.by_case
        if (parts := answers.parts) is None:
            # With cases the columns stay, so that a program can count on them whichever method won.
            return pd.DataFrame(table | dict.fromkeys(PART_COLUMNS if by_case else ()))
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
            named = [word if code > 0 else None for word, code in zip(words, codes, strict=True)]
            return np.array(named), np.where(codes > 0, chance.round(3), np.nan)

        table["cause"], chance = explain(answers.codes)
        if hasattr(self.fit.model, "predict_cause"):
            table["cause_probability"] = chance
            if labels is not None:
                table["label_cause"] = explain(labels)[0]
        return pd.DataFrame(table)


def with_names(table: pd.DataFrame, grid: Grid, names: list[str], position: int) -> pd.DataFrame:
    """Insert each row's place, and the reader's columns: under their names, unless we use those."""
    table.insert(0, "row", grid.places.row)
    own = {"file": grid.places.file} if grid.places.file.nunique() > 1 else {}
    for cells in grid.find(names, ranges=False):
        is_ours = key(cells.name) in table or (key(cells.name) == "file" and "file" in own)
        own[f"your_{cells.name}" if is_ours else cells.name] = each(cells, tidy)
    inserted = pd.DataFrame(own, table.index)
    return pd.concat([table.iloc[:, :position], inserted, table.iloc[:, position:]], axis=1)


def _open(folder: Path) -> tuple[Record, Rows, Array]:
    if not (folder / RECORD).is_file():
        raise ValueError(
            f"{folder} holds no model: the first release kept none. To make one, run "
            f"`mcl run own_data -f {folder / 'parameters.yml'} -o {folder}`."
        )
    try:
        content: Any = json.loads((folder / RECORD).read_bytes())
        if content["format"] <= FORMAT:
            with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
                rows = Rows(*(arrays[name] for name in Rows._fields))
                record, answers = Record(**content), arrays["answers"]
            width = record.reading.columns.places[-1][-1][1].stop
            if {(len(values), width) for values in (*rows, answers)} != {rows.X.shape}:
                raise ValueError("the arrays differ in length")
            return record, rows, answers
    except Exception:  # a damaged archive fails in zipfile, zlib or numpy, with no common base
        raise ValueError(f"{RECORD} or {ARRAYS} in {folder} is missing or damaged.") from None
    raise ValueError(f"The model in {folder} is from a later release. Upgrade mcl to use it.")


def _method(stored: str, given: str) -> Method:
    if stored in METHODS:
        if given not in ("", stored):
            raise ValueError(f"This run used our method {stored}, so leave out --method.")
        return METHODS[stored]
    if ".py:" not in given:
        raise ValueError(
            f"This run used its author's own method, {stored!r}, and no code is run from a run's "
            "folder. If you trust that file, name it with --method FILE.py:function."
        )
    return resolve(given)


def load_model(folder: Path, own_method: str = "") -> TableModel:
    """Fit the run's method to its rows again, and check that it gives the run's answers."""
    record, rows, answers = _open(folder)
    fit = Fit(_method(record.method, own_method), record.design, rows)
    changed = np.count_nonzero(fit.answer(rows.X, rows.cases, in_full=False).codes != answers)
    message = f"{changed:,} of the run's {len(answers):,} answers came out differently"
    if changed and record.method not in METHODS:
        raise ValueError(f"{message}. Give the run's method, {record.method!r}, with fixed seeds.")
    if changed:
        warnings.warn(f"{message} with these versions of the libraries.", stacklevel=2)
    return TableModel(record, fit, rows)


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
    grid.unseen = [] if options.unseen == "ignore" else None
    header = set(map(title_key, grid.cells))
    kinds = [[column.name for column in view] for view in columns.views[: len(design.views)]]
    absent = [names for names in kinds if header.isdisjoint(map(title_key, names))]
    if design.kinds and 0 < len(absent) < len(kinds):
        grid.notes.append(f"These columns are not there, so their view is absent: {absent}.")
        for name in chain(*absent):
            grid.cells[name] = ""
            grid.lacks[name] = True
    case = grid.find(filter(None, [reading.case]), ranges=False)
    X, views = columns.encode(grid, options.decimal or reading.decimal)
    verbatim = reading.verbatim_case or title_key(reading.case) in map(title_key, options.verbatim)
    cases = number_cases(grid, case, verbatim)

    learnt = pd.DataFrame(model.rows.X).groupby(model.rows.cases)
    varies = (learnt.min() < learnt.max()).mean().to_numpy() > 0.01  # so it is no case's own value
    of_cases = [one for one in chain(*columns.places[len(views) :]) if not varies[one[1]].any()]
    is_blank = ~present_views(X, views).any(axis=1) & ~fill_cases(grid, X, cases, of_cases)
    if not reading.allow_empty:
        grid.refuse_rows(grid.cells.index[is_blank], EMPTY)
    words = {*map(key, model.record.classes), *(v for c in chain(*columns.views) for v in c.values)}
    # A first cell such as "average" is no summary if it is a known grade or category.
    is_sample = each(grid.cells.iloc[:, 0], lambda cell: key(cell) in words, bool)
    refuse_strays(grid, X, is_sample)
    grid.raise_problems()
    return grid, X, cases


def apply_model(model: TableModel, source: Source, options: LaterOptions) -> pd.DataFrame:
    """Answer for a later table. One warning tells how it was read, and how it differs."""
    grid, X, cases = _read_later(model, source, options)
    table, doubts = model.answers(grid, X, cases)
    if marked := table.review.sum():
        doubts.append(f"Marked for review, with no confidence: {marked:,} of {len(X):,} rows.")
    if told := [*dict.fromkeys(grid.notes), *doubts]:
        warnings.warn("\n".join(told), stacklevel=2)
    header = set(map(title_key, grid.cells))
    names = [name for name in model.record.reading.names if title_key(name) in header]
    return with_names(table, grid, names, 1)
