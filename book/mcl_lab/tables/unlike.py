"""How a later table differs from the rows that a model has learnt from.

Every column of numbers, and the size of the cases, is held against its training values. Every kind
of gap is held against its training share. Nothing here knows any particular mistake.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import hypergeom, ks_2samp

from mcl._base import Array
from mcl.views import present_views
from mcl_lab.tables.fit import Layout, Rows
from mcl_lab.tables.spreadsheet import Grid, listed
from mcl_lab.tables.user_table import Encoding

FAR = 0.0005  # about the chance that a row like the training rows is called far in any column
CLEAR = 0.02  # the chance that a test names any column of a table like the training table
RISE, SHIFT = 0.1, 0.3  # the least changes worth naming: in a share, and in a distribution


class Doubt(NamedTuple):
    text: str
    rows: Array  # a mask
    review: bool = True  # or the rows are only named

    def sentence(self, grid: Grid) -> str:
        rows = f"{'To review' if self.review else 'Rows'}: {listed(grid.cells.index[self.rows])}"
        return f"{self.text[0].upper()}{self.text[1:]}. {rows}."


def reasons(doubts: list[Doubt], cases: Array) -> Array:
    """Why each row needs review, if it does. A doubt about one row is one about its case."""
    texts = np.full(len(cases), "", dtype=object)
    for text, rows, review in doubts:
        texts[rows & review] += f"; {text}"
    texts[np.isin(cases, cases[texts != ""]) & (texts == "")] = "see the other rows of its case"
    return np.array([text.removeprefix("; ") for text in texts], dtype=object)


def lost_views(grid: Grid, present: Array, encoding: Encoding, design: Layout) -> Iterator[Doubt]:
    """The rows in which error cells have left a view absent."""
    for view, here in zip(encoding.views, present.T, strict=False):
        absent = ~present.any(axis=1) if design.by_case and design.kinds else ~here
        for name in (column.name for column in view if column.name in grid.errors):
            yield Doubt(f"{name!r} holds a spreadsheet's error", grid.errors[name] & absent)


def unseen(grid: Grid) -> Iterator[Doubt]:
    for cells in grid.unseen or []:
        text = f"{cells.name!r} has an unknown value: {listed(cells.unique())}"
        yield Doubt(text, grid.cells.index.isin(cells.index))


def _reach(values: Array, n_columns: int) -> float:
    """How high a value like these can be, if their top tenth thins out exponentially."""
    top = np.sort(values)[-max(10, len(values) // 10) :]
    spreads = max(1, np.log(n_columns / (FAR * len(values))))
    return float(top[-1] + spreads * (top - top[0]).mean())


def _limits(learnt: Array, n_columns: int) -> tuple[float, float]:
    low, high = -_reach(-learnt, n_columns), _reach(learnt, n_columns)
    if learnt.min() >= 0 and learnt.any():
        # Amounts and counts vary by ratios: twice the largest may be near, and half the least far.
        logs = np.log(learnt[learnt > 0])
        high = max(high, np.exp(min(_reach(logs, n_columns), logs.max() + np.log(3))))
        if learnt.all():
            low = max(low, np.exp(-_reach(-logs, n_columns)))
    # The next step of a scale, or the next year, is never far.
    steps = np.diff(np.unique(learnt))
    step = np.median(steps) if len(steps) else 1
    return min(low, learnt.min() - step), max(high, learnt.max() + step)


def _has_risen(later: Array, learnt: Array, n_columns: int) -> bool:
    """Whether a mask is true clearly more often, by Fisher's exact test."""
    if not (later.any() and len(learnt) and (later.all() or later.mean() > learnt.mean() + RISE)):
        return False
    sizes = len(later) + len(learnt), later.sum() + learnt.sum(), len(later)
    return bool(hypergeom.sf(later.sum() - 1, *sizes) < CLEAR / n_columns)


def _once(values: Array, cases: Array) -> Array:
    """Mark the known values, but not their repeats within a case, which are no further evidence."""
    return (
        ~np.isnan(values) & ~pd.DataFrame({"value": values, "case": cases}).duplicated().to_numpy()
    )


def _numbers(
    name: str, later: Array, cases: Array, learnt: Array, n_columns: int
) -> Iterator[Doubt]:
    counted = _once(later, cases)
    if not (counted.any() and len(learnt)):
        return
    low, high = _limits(learnt, n_columns)
    span = f"its training range, {learnt.min():g} to {learnt.max():g}"
    far = (later < low) | (later > high)
    yield Doubt(f"{name} is far outside {span}", far)
    outside = (later < learnt.min()) | (later > learnt.max())
    often_outside = _has_risen(outside[counted], np.zeros(len(learnt), bool), n_columns)
    rest = later[counted & ~far]
    test = ks_2samp(rest, learnt, method="asymp") if len(rest) > 1 else None
    if test and test.statistic > SHIFT and test.pvalue < CLEAR / n_columns:
        # If the whole column has left its range, as in other units, no value of it can be trusted.
        way = "lower" if test.statistic_sign > 0 else "higher"
        text = f"{name} runs much {way} than it did within {span}"
        yield Doubt(text, ~np.isnan(later) & ~far, often_outside)
    elif outside[counted].mean() > RISE or often_outside:
        yield Doubt(f"{name} is just outside {span}", outside & ~far, review=False)


def _gaps(text: str, later: Array, among: Array, learnt: Array, n_columns: int) -> Iterator[Doubt]:
    """A gap that training never had, or that has become clearly more common `among` some rows."""
    if not learnt.any():
        yield Doubt(f"{text}, which never happened in training", later & among)
    elif _has_risen(later[among], learnt, n_columns):
        shares = f"{later[among].mean():.0%} of the time, against {learnt.mean():.0%} in training"
        yield Doubt(f"{text} {shares}", later & among)


def differences(
    X: Array, cases: Array, learnt: Rows, encoding: Encoding, design: Layout
) -> Iterator[Doubt]:
    """Compare the rows `X` with those that were `learnt`, all of which have a part."""
    n = len(encoding.names) + 1
    here, there = present_views(X, design.views), present_views(learnt.X, design.views)
    has_part = np.asarray(here.any(axis=1))
    everywhere = np.ones(len(learnt.X), dtype=bool)
    for view, now, then in zip(
        encoding.places, [*here.T, has_part], [*there.T, everywhere], strict=False
    ):
        for column, place in view:
            name, new, old = repr(column.name), X[:, place.start], learnt.X[then, place.start]
            if column.kind == "numbers":
                known = old[_once(old, learnt.cases[then])]
                yield from _numbers(name, np.where(now, new, np.nan), cases, known, n)
            if column.kind == "yes/no" and not (new[now] == 1).any():
                yield from _gaps(f"{name} has no tick", new == 0, now, old == 0, n)
            yield from _gaps(f"{name} is missing", np.isnan(new), now, np.isnan(old), n)
    for names, now, then in zip(encoding.view_names, here.T, there.T, strict=False):
        # Training has shown what an absent view means, unless it had none.
        for doubt in _gaps(f"the view of {names} is absent", ~now, has_part, ~then, n):
            yield doubt._replace(review=bool(then.all()))
    if design.by_case:
        sizes = np.where(has_part, np.bincount(cases, has_part)[cases], np.nan)
        known = np.unique(learnt.cases, return_counts=True)[1]
        yield from _numbers("the number of parts in a case", sizes, cases, known, n)
    is_empty = ~np.isin(cases, cases[has_part])
    was_empty = np.arange(design.n_cases) >= len(np.unique(learnt.cases))
    is_first = ~pd.Series(cases).duplicated().to_numpy()
    for doubt in _gaps("nothing was found", is_empty, is_first, was_empty, n):
        yield doubt._replace(review=not has_part.any() and _has_risen(is_empty, was_empty, n))
