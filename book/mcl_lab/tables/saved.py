"""Saving a run's model in its folder, and opening it. Nothing there is ever executed.

From format 3 on, a model holds fitted numbers and summaries. A method that needs its
training rows is fitted to them again on opening, as every model of formats 1 and 2 is.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mcl._base import Array
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.methods import METHODS, Method, resolve
from mcl_lab.tables.model import FORMAT, Record, TableModel
from mcl_lab.tables.plain import from_plain, to_plain
from mcl_lab.tables.settings import column_names
from mcl_lab.tables.table import Rows
from mcl_lab.tables.unlike import Summary

RECORD, ARRAYS = "model.json", "model.npz"
TIPPED_TIES = 0.001  # the share of answers that rounding may change in a second fit


def save_model(model: TableModel, rows: Rows, folder: Path) -> None:
    """Write the model, and its training `rows` only if it needs them."""
    content = model.record.model_dump()
    if model.fit.keeps_rows:
        answers = model.fit.answer(rows.X, rows.cases, in_full=False).codes
        np.savez_compressed(folder / ARRAYS, answers=answers, **rows._asdict())
    else:
        content["summary"] = model.summary.model_dump()
        content["fitted"] = to_plain(model.fit.model)
    (folder / RECORD).write_text(json.dumps(content), encoding="utf-8")


@contextmanager
def _unless_damaged(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception:  # json, zipfile, zlib and numpy have no common kind of error
        raise ValueError(
            f"{RECORD} or {ARRAYS} in {folder} is missing or damaged."
        ) from None


def _method(stored: str, given: str) -> Method:
    """The run's method. A reader's own must be `given` again."""
    if stored in METHODS:
        if given not in ("", stored):
            raise ValueError(
                f"This run used our method {stored}, so leave out --method."
            )
        return METHODS[stored]
    if ".py:" not in given:
        raise ValueError(
            f"This run used its author's own method, {stored!r}, and no code is run "
            "from a run's folder. If you trust that file, name it with --method "
            "FILE.py:function."
        )
    return resolve(given)


def _kept_rows(folder: Path, record: Record) -> tuple[Rows, Array]:
    """The training rows, and the answers that the run's model gave for them."""
    with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
        rows = Rows(*(arrays[name] for name in Rows._fields))
        answers = arrays["answers"]
    n_columns = len(record.reading.columns.feature_names)
    for values in (*rows, answers):
        if rows.X.shape != (len(values), n_columns):
            raise ValueError("the arrays differ in length")
    return rows, answers


def _fitted_again(folder: Path, record: Record, method: Method) -> TableModel:
    """Fit the run's method to its rows, and check that it gives the run's answers."""
    with _unless_damaged(folder):
        rows, answers = _kept_rows(folder, record)
    fit = Fit(method, record.design).learn(rows)
    again = fit.answer(rows.X, rows.cases, in_full=False).codes
    n_changed = np.count_nonzero(again != answers)
    if n_changed > TIPPED_TIES * len(answers):
        raise ValueError(
            f"{n_changed:,} of the run's {len(answers):,} answers came out "
            "differently. Repeat the run, or use its versions of the libraries and of "
            f"the method {record.method!r}."
        )
    summary = Summary.of(rows, record.reading.columns, record.design)
    return TableModel(record, fit, summary)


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
        fit.answer(*record.made_up_row())  # so that damage shows now
        return TableModel(record, fit, Summary(**content["summary"]))
