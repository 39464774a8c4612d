"""Calling a function on every combination of some values."""

import io
import marshal
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from types import CodeType
from typing import Any

import cloudpickle
import pandas as pd

from mcl_lab.parallel import as_finished
from mcl_lab.resume import FinishedTasks

Case = dict[str, Any]  # one value of each axis


def _listed(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ValueError(f"{name} = {values!r}: give a list of values.")
    if not (listed := list(values)):
        raise ValueError(f"{name} is empty, so there is nothing to run.")
    return listed


def _cases(axes: Mapping[str, Iterable[Any]]) -> tuple[list[Case], list[int]]:
    """Every combination, and their numbers in the order in which to run them.

    The first few try every value of every axis, so that a bad one fails early.
    """
    listed = [_listed(name, values) for name, values in axes.items()]
    cases = [dict(zip(axes, values, strict=True)) for values in product(*listed)]

    # The case of each axis's first value, that of each one's second, and so on.
    sizes = [len(values) for values in listed]
    first = []
    for step in range(max(sizes, default=1)):
        number = 0
        for size in sizes:
            number = number * size + step % size
        first.append(number)
    others = [number for number in range(len(cases)) if number not in first]
    return cases, first + others


class _Pickler(cloudpickle.Pickler):
    """Keeps the name of each function's cell, by which an error finds its line."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _packed(value: Any) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream).dump(value)
    return stream.getvalue()


def _one_case(function: bytes, case: bytes) -> pd.DataFrame:
    # Each task unpacks its own copy of all that it uses, so none can disturb another.
    return pd.DataFrame(cloudpickle.loads(function)(**cloudpickle.loads(case)))


def _with_columns(table: pd.DataFrame, case: Case) -> pd.DataFrame:
    table = table.copy()
    for name, value in case.items():
        # Through a Series, or pandas would spread a tuple over the rows.
        table[name] = pd.Series([value]).repeat(len(table)).array
    return table


def sweep(
    function: Callable[..., Any],
    axes: Mapping[str, Iterable[Any]],
    finished: FinishedTasks,
    n_jobs: int,
    scheduler: str,
) -> pd.DataFrame:
    """The rows of every call, with a column for each axis."""
    cases, order = _cases(axes)
    packed = _packed(function)
    tables, tasks = {}, {}
    for number in order:
        if (table := finished.get(number)) is not None:
            tables[number] = table
        else:
            tasks[number] = partial(_one_case, packed, _packed(cases[number]))

    for number, table in as_finished(tasks, n_jobs, scheduler):
        finished.keep(number, table)
        tables[number] = table
    named = [_with_columns(tables[number], case) for number, case in enumerate(cases)]
    return pd.concat(named, ignore_index=True)
