"""How a later table differs from the rows that a model has learnt from.

Every column of numbers, and the size of the cases, is held against its training values.
Every kind of gap is held against its training share. A model keeps summaries of both.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array
from mcl.views import present_views
from mcl_lab.tables.encoding import Encoding
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.methods import Layout
from mcl_lab.tables.privacy import lone_values
from mcl_lab.tables.spelling import listed
from mcl_lab.tables.spread import Doubt, Spread, has_risen
from mcl_lab.tables.table import Rows

NO_TICK, ABSENT = "has no tick", "is absent"
RARE_CLASH = 0.01  # of cases. A column that differs within no more belongs to its case


def reasons(doubts: list[Doubt], cases: Array) -> Array:
    """Why each row needs review, if it does. A doubt extends to the row's case."""
    texts = np.full(len(cases), "", dtype=object)
    for text, rows, review in doubts:
        if review:
            texts[rows] += f"; {text}"
    has_own = texts != ""
    texts[np.isin(cases, cases[has_own]) & ~has_own] = "see the other rows of its case"
    return np.array([text.removeprefix("; ") for text in texts], dtype=object)


def lost_views(
    grid: Grid, present: Array, encoding: Encoding, design: Layout
) -> Iterator[Doubt]:
    """The rows in which error cells have left a view absent."""
    for view, has_view in zip(encoding.views, present.T, strict=False):
        # A row of one kind never has the other kinds' views.
        is_kind = design.by_case and design.kinds
        is_absent = ~present.any(axis=1) if is_kind else ~has_view
        for column in view:
            if column.name in grid.errors:
                text = f"{column.name!r} holds a spreadsheet's error"
                yield Doubt(text, grid.errors[column.name] & is_absent)


def unseen(grid: Grid) -> Iterator[Doubt]:
    for cells in grid.unseen:
        values = listed(cells.unique())
        text = f"{cells.name!r} has a value that the model does not know: {values}"
        yield Doubt(text, grid.cells.index.isin(cells.index))


def _once(values: Array, cases: Array) -> Array:
    """Mark the known values, but not their repeats in a case, which add no evidence."""
    is_repeat = pd.DataFrame({"value": values, "case": cases}).duplicated()
    return ~np.isnan(values) & ~is_repeat.to_numpy()


def _numbers(
    X: Array, cases: Array, encoding: Encoding, design: Layout
) -> Iterator[tuple[str, Array]]:
    """Every number that is watched: its name, and its values with NaN for none."""
    has_part = present_views(X, design.views).any(axis=1)
    for _, column, place in encoding.places:
        if column.kind == "numbers":
            yield repr(column.name), np.where(has_part, X[:, place.start], np.nan)
    if design.by_case:
        sizes = np.bincount(cases, has_part)[cases]
        yield "the number of parts in a case", np.where(has_part, sizes, np.nan)


class Gap(NamedTuple):
    """One kind of gap, such as a missing value or an absent view."""

    text: str
    rows: Array  # a mask of those that have it
    among: Array  # a mask of those that could

    def doubts(self, count: int, total: int, n_columns: int) -> Iterator[Doubt]:
        """Doubt it if it was absent or rarer in training: `count` times in `total`."""
        has_it = self.rows[self.among]
        if not count:
            yield Doubt(f"{self.text}, which never happened in training", self.rows)
        elif has_risen(has_it, count, total, n_columns):
            shares = f"{has_it.mean():.0%} of the time, against {count / total:.0%}"
            # Training has shown what an absent view means.
            review = not self.text.endswith(ABSENT)
            yield Doubt(f"{self.text} {shares} in training", self.rows, review)


def _gaps(X: Array, encoding: Encoding, design: Layout) -> Iterator[Gap]:
    present = present_views(X, design.views)
    has_part = np.asarray(present.any(axis=1))
    in_view = [*present.T, has_part]  # the last is for the shared columns
    for v, column, place in encoding.places:
        values, has_view = X[:, place.start], in_view[v]
        if column.kind == "yes/no":
            text = f"{column.name!r} {NO_TICK}"
            if all(other.kind == "yes/no" for other in encoding.views[v]):
                # Such a view may be absent just because its ticks were lost.
                yield Gap(text, values != 1, has_part)
            else:
                yield Gap(text, (values != 1) & has_view, has_view)
        yield Gap(f"{column.name!r} is missing", np.isnan(values) & has_view, has_view)
    for name, has_view in zip(encoding.view_names, present.T, strict=False):
        yield Gap(f"the view of {name} {ABSENT}", ~has_view & has_part, has_part)


def _n_tested(encoding: Encoding) -> int:
    """How many columns share the chance of a false alarm, with the size of a case."""
    return len(encoding.names) + 1


class Summary(BaseModel):
    """What the training rows were like, without any of them."""

    spreads: dict[str, Spread]
    gaps: dict[str, tuple[int, int]]  # how many rows had each, of how many
    n_empty: int  # cases without any part
    varies: list[bool]  # for each column of X, whether it differs within cases

    @classmethod
    def of(
        cls,
        rows: Rows,
        encoding: Encoding,
        design: Layout,
        subjects: Array | None = None,
    ) -> Self:
        """Summarise rows that all have a part. With `subjects`, it is fit to share."""
        spreads = {}
        for name, values in _numbers(rows.X, rows.cases, encoding, design):
            known = values[_once(values, rows.cases)]
            if len(known):
                lone = () if subjects is None else lone_values(values, subjects)
                spreads[name] = Spread.of(known, _n_tested(encoding), lone)

        gaps = {}
        for text, has_it, among in _gaps(rows.X, encoding, design):
            gaps[text] = has_it[among].sum(), among.sum()

        by_case = pd.DataFrame(rows.X).groupby(rows.cases)
        clashes = (by_case.min() < by_case.max()).mean()
        return cls(
            spreads=spreads,
            gaps=gaps,
            n_empty=design.n_cases - by_case.ngroups,
            varies=(clashes > RARE_CLASH).tolist(),
        )

    def doubts(
        self, X: Array, cases: Array, encoding: Encoding, design: Layout
    ) -> Iterator[Doubt]:
        n_columns = _n_tested(encoding)
        for name, values in _numbers(X, cases, encoding, design):
            is_counted = _once(values, cases)
            if name in self.spreads and is_counted.any():
                spread = self.spreads[name]
                yield from spread.doubts(name, values, is_counted, n_columns)

        for gap in _gaps(X, encoding, design):
            # Fewer ticks may be good news, but none at all suggests a lost column.
            if not gap.text.endswith(NO_TICK) or gap.rows[gap.among].all():
                yield from gap.doubts(*self.gaps[gap.text], n_columns)
        yield from self._empty_cases(X, cases, design, n_columns)

    def _empty_cases(
        self, X: Array, cases: Array, design: Layout, n_columns: int
    ) -> Iterator[Doubt]:
        """Name a rise in the cases without a part, and mark them if all are so."""
        has_part = present_views(X, design.views).any(axis=1)
        is_empty = ~np.isin(cases, cases[has_part])
        is_first = ~pd.Series(cases).duplicated().to_numpy()
        gap = Gap("nothing was found", is_empty & is_first, is_first)
        before = self.n_empty, design.n_cases
        for doubt in gap.doubts(*before, n_columns):
            review = all(is_empty) and has_risen(is_empty, *before, n_columns)
            yield doubt._replace(review=review)
