"""A run's model: its answers as columns, and the plain data from which it is fitted again.

No estimator is stored, so a folder holds nothing to execute and no private state of a library.
"""

import json
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array
from mcl.coupled.base import ABSENT
from mcl.views import present_views
from mcl_lab.studies.shared.method import Method
from mcl_lab.studies.shared.methods import CATALOGUE
from mcl_lab.studies.shared.own_methods import resolve
from mcl_lab.tables.cases import as_typed, number_cases
from mcl_lab.tables.cells import UNSEEN
from mcl_lab.tables.fit import Confidence, Fit, Layout, Rows
from mcl_lab.tables.spreadsheet import key, read_grid
from mcl_lab.tables.user_table import Encoding, gaps_in, refuse_empty_rows

FORMAT = 1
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

    def columns(self, X: Array, cases: Array, labels: Array | None = None) -> pd.DataFrame:
        """The answers for each row. A case without any part has the lowest grade, by rule."""
        rows = np.flatnonzero(present_views(X, self.record.design.views).any(axis=1))
        # If no row has a part, the columns come from a training row that is then left out.
        given = (X[rows], cases[rows]) if len(rows) else (self.rows.X[:1], self.rows.cases[:1])
        found = self._answers(*given, None if labels is None else labels[rows])
        table = found.head(len(rows)).set_axis(rows).reindex(range(len(X)))
        of_case = ["prediction", "confidence"]
        table[of_case] = table[of_case].groupby(cases).transform("first")
        return table.fillna({"prediction": self.record.classes[0], "confidence": 1.0})

    def _answers(self, X: Array, cases: Array, labels: Array | None) -> pd.DataFrame:
        answers, names = self.fit.answer(X, cases), np.array([*self.record.classes, None])
        table = {
            "prediction": names[answers.codes],
            "confidence": self.record.confidence.of(answers).round(3),
        }
        if (parts := answers.parts) is None:
            return pd.DataFrame(table)
        by_case = self.record.design.by_case
        for v, grades in enumerate(parts.T, 1):
            table["part_grade" if by_case else f"view_{v}_grade"] = names[grades]

        def explain(codes: Array) -> tuple[Array, Array]:
            """Name the likeliest cause. The lowest grade has none: every part reaches it."""
            causes = self.fit.causes(X, cases, codes.clip(0), parts).round(9)
            chance = causes.max(axis=1)
            highest = pd.Series(chance).groupby(cases).transform("max").to_numpy()
            likeliest = (causes == highest[:, None]) & (parts != ABSENT)
            if by_case:
                words = np.where(likeliest[:, 0], "yes", "no").tolist()
            else:
                words = [", ".join(f"view {v + 1}" for v in np.flatnonzero(r)) for r in likeliest]
            named = [word if code > 0 else None for word, code in zip(words, codes, strict=True)]
            return np.array(named), np.where(codes > 0, chance.round(3), np.nan)

        table["cause"], chance = explain(answers.codes)
        if hasattr(self.fit.model, "predict_cause"):
            table["cause_probability"] = chance
            if labels is not None:
                table["label_cause"] = explain(labels)[0]
        return pd.DataFrame(table)


def with_names(table: pd.DataFrame, names: pd.DataFrame, position: int) -> pd.DataFrame:
    """Insert the reader's own columns, under their own names unless we use those."""
    names = names.rename(columns=lambda name: f"your_{name}" if key(name) in table else name)
    return pd.concat([table.iloc[:, :position], names, table.iloc[:, position:]], axis=1)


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
                return Record(**content), rows, arrays["answers"]
    except (ValueError, LookupError, TypeError, OSError, EOFError, zipfile.BadZipFile):
        raise ValueError(f"{RECORD} or {ARRAYS} in {folder} is missing or damaged.") from None
    raise ValueError(f"The model in {folder} is from a later release. Upgrade mcl to use it.")


def _method(stored: str, given: str) -> Method:
    if stored in CATALOGUE and CATALOGUE[stored].preset:
        if given not in ("", stored):
            raise ValueError(f"This run used our method {stored}, so leave out --method.")
        return CATALOGUE[stored]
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
    if changed and record.method not in CATALOGUE:
        raise ValueError(f"{message}. Give the run's method, {record.method!r}, with fixed seeds.")
    if changed:
        warnings.warn(f"{message} with these versions of the libraries.", stacklevel=2)
    return TableModel(record, fit, rows)


def apply_model(model: TableModel, path: Path, options: Mapping[str, Any]) -> pd.DataFrame:
    """Answer for a later table. `options` has sheet, encoding, decimal, missing or unseen."""
    reading = model.record.reading
    columns = reading.columns.model_copy(deep=True)
    for view in columns.views:
        for column in view:
            column.missing += gaps_in(column.name, options.get("missing", []))
    encoding = options.get("encoding", reading.encoding)
    grid = read_grid(path, columns.names, options.get("sheet", ""), encoding)
    case = grid.find(filter(None, [reading.case]), ranges=False)
    header = {key(title) for title in grid.cells.columns}
    names = grid.find([name for name in reading.names if key(name) in header], ranges=False)
    X, _ = columns.encode(grid, options.get("decimal", reading.decimal))
    cases = number_cases(grid, case, reading.verbatim_case)
    if not reading.allow_empty:
        refuse_empty_rows(grid, X, model.record.design.views, "Fill it or remove it.")
    unseen = [problem for problem in grid.problems if UNSEEN in problem]
    if unseen and options.get("unseen") == "ignore":
        grid.problems = [problem for problem in grid.problems if problem not in unseen]
        warnings.warn("\n".join(["Taken as none of the known categories:", *unseen]), stacklevel=2)
    elif unseen:
        grid.problems.append("Correct such a value, or give -p unseen ignore to answer anyway.")
    grid.raise_problems()
    table = model.columns(X, cases)
    table.insert(0, "row", grid.cells.index)
    return with_names(table, as_typed(grid, names), 1)
