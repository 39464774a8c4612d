"""How a later table differs from the rows that a model has learnt from.

Every column of numbers, and the size of the cases, is held against its training values. Every kind
of gap is held against its training share. A model keeps only summaries of both.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.stats import hypergeom, iqr, kstwo

from mcl._base import Array
from mcl.views import present_views
from mcl_lab.tables.methods import Layout
from mcl_lab.tables.privacy import lone_values, rounded_outwards
from mcl_lab.tables.spreadsheet import Grid, listed
from mcl_lab.tables.user_table import Encoding, Rows

FAR = 0.0005  # about the chance that a row like the training rows is called far in any column
CLEAR = (
    0.02  # the chance that a test names any column of a table like the training table
)
RISE, SHIFT = (
    0.1,
    0.3,
)  # the least changes worth naming: in a share, and in a distribution
NO_TICK, ABSENT = "has no tick", "is absent"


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
    texts[np.isin(cases, cases[texts != ""]) & (texts == "")] = (
        "see the other rows of its case"
    )
    return np.array([text.removeprefix("; ") for text in texts], dtype=object)


def lost_views(
    grid: Grid, present: Array, encoding: Encoding, design: Layout
) -> Iterator[Doubt]:
    """The rows in which error cells have left a view absent."""
    for view, here in zip(encoding.views, present.T, strict=False):
        absent = ~present.any(axis=1) if design.by_case and design.kinds else ~here
        for name in (column.name for column in view if column.name in grid.errors):
            yield Doubt(
                f"{name!r} holds a spreadsheet's error", grid.errors[name] & absent
            )


def unseen(grid: Grid) -> Iterator[Doubt]:
    for cells in grid.unseen:
        values = listed(cells.unique())
        text = f"{cells.name!r} has a value that the model does not know: {values}"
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
    step = max(step, iqr(learnt) / 10)  # nor is 0 beside a range from 0.1 to 10
    low = min(low, learnt.min() - step)
    if learnt.min() >= 0 and not (learnt % 1).any():
        low = max(low, 0)  # beside counts or a scale, -1 is a code
    return low, max(high, learnt.max() + step)


def _has_risen(later: Array, count: int, total: int, n_columns: int) -> bool:
    """Whether a mask is true clearly more often than `count` in `total`, by Fisher's exact test."""
    if not (
        later.any() and total and (later.all() or later.mean() > count / total + RISE)
    ):
        return False
    sizes = len(later) + total, later.sum() + count, len(later)
    return bool(hypergeom.sf(later.sum() - 1, *sizes) < CLEAR / n_columns)


def _once(values: Array, cases: Array) -> Array:
    """Mark the known values, but not their repeats within a case, which are no further evidence."""
    return (
        ~np.isnan(values)
        & ~pd.DataFrame({"value": values, "case": cases}).duplicated().to_numpy()
    )


def _shares_up_to(cuts: ArrayLike, values: Array) -> Array:
    return np.sort(values).searchsorted(cuts, "right") / len(values)


class Spread(BaseModel):
    """The training values of one number, in summary."""

    count: int
    span: tuple[float, float]
    limits: tuple[float, float]  # beyond which a value is far
    cuts: list[float]  # quantiles, with five values or more to each
    shares: list[float]  # of the values up to each cut

    @classmethod
    def of(cls, values: Array, n_columns: int, lone: Collection[float] = ()) -> Self:
        """Summarise `values`, without stating any that is `lone`."""
        n_bins = np.clip(len(values) // 5, 2, 20)
        cuts = np.quantile(values, np.linspace(0, 1, n_bins + 1))
        lowest, highest = cuts[0], cuts[-1]
        low_limit, high_limit = _limits(values, n_columns)
        if lowest in lone:
            lowest, low_limit = rounded_outwards(lowest, low_limit)
        if highest in lone:
            highest, high_limit = rounded_outwards(highest, high_limit)
        for position, cut in enumerate(cuts):
            if cut in lone:  # move it halfway to the next value, which keeps its share
                above = values[values > cut]
                cuts[position] = (cut + above.min()) / 2 if len(above) else highest
        return cls(
            count=len(values),
            span=(lowest, highest),
            limits=(low_limit, high_limit),
            cuts=cuts.tolist(),
            shares=_shares_up_to(cuts, values).tolist(),
        )

    def doubts(
        self, name: str, later: Array, counted: Array, n_columns: int
    ) -> Iterator[Doubt]:
        span = "its training range, {:g} to {:g}".format(*self.span)
        far, outside = (
            (later < low) | (later > high) for low, high in (self.limits, self.span)
        )
        yield Doubt(f"{name} is far outside {span}", far)
        often_outside = _has_risen(outside[counted], 0, self.count, n_columns)
        rest = later[counted & ~far]
        gaps = (
            _shares_up_to(self.cuts, rest) - self.shares
            if len(rest) > 1
            else np.zeros(1)
        )
        gap = gaps[
            np.abs(gaps).argmax()
        ]  # Kolmogorov and Smirnov's statistic, at the cuts
        size = round(len(rest) * self.count / (len(rest) + self.count))
        if abs(gap) > SHIFT and kstwo.sf(abs(gap), size) < CLEAR / n_columns:
            # If the whole column has left its range, as in other units, no value can be trusted.
            text = f"{name} runs much {'lower' if gap > 0 else 'higher'} than it did within {span}"
            yield Doubt(text, ~np.isnan(later) & ~far, often_outside)
        elif outside[counted].mean() > RISE or often_outside:
            yield Doubt(f"{name} is just outside {span}", outside & ~far, review=False)


def _numbers(
    X: Array, cases: Array, encoding: Encoding, design: Layout
) -> dict[str, Array]:
    """Every number that is watched, with NaN where a row has none."""
    has_part = present_views(X, design.views).any(axis=1)
    numbers = {
        repr(c.name): X[:, at.start]
        for _, c, at in encoding.places
        if c.kind == "numbers"
    }
    if design.by_case:
        numbers["the number of parts in a case"] = np.bincount(cases, has_part)[cases]
    return {
        name: np.where(has_part, values, np.nan) for name, values in numbers.items()
    }


def _gaps(
    X: Array, encoding: Encoding, design: Layout
) -> Iterator[tuple[str, Array, Array]]:
    """Every kind of gap: its name, the rows that have it, and those among which it is counted."""
    present = present_views(X, design.views)
    has_part = np.asarray(present.any(axis=1))
    in_view = [*present.T, has_part]  # the last is for the shared columns
    for v, column, place in encoding.places:
        name, values, here = repr(column.name), X[:, place.start], in_view[v]
        if column.kind == "yes/no":
            # A view of ticks alone may be absent for the very reason that they were lost.
            alone = all(other.kind == "yes/no" for other in encoding.views[v])
            yield (
                f"{name} {NO_TICK}",
                (values != 1) & (here | alone),
                has_part if alone else here,
            )
        yield f"{name} is missing", np.isnan(values) & here, here
    for names, here in zip(encoding.view_names, present.T, strict=False):
        yield f"the view of {names} {ABSENT}", ~here & has_part, has_part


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
        n_columns = len(encoding.names) + 1
        spreads = {}
        for name, values in _numbers(rows.X, rows.cases, encoding, design).items():
            known = values[_once(values, rows.cases)]
            if len(known):
                lone = () if subjects is None else lone_values(values, subjects)
                spreads[name] = Spread.of(known, n_columns, lone)
        gaps = _gaps(rows.X, encoding, design)
        by_case = pd.DataFrame(rows.X).groupby(rows.cases)
        return cls(
            spreads=spreads,
            gaps={text: (has[among].sum(), among.sum()) for text, has, among in gaps},
            n_empty=design.n_cases - by_case.ngroups,
            varies=((by_case.min() < by_case.max()).mean() > 0.01).tolist(),
        )

    def doubts(
        self, X: Array, cases: Array, encoding: Encoding, design: Layout
    ) -> Iterator[Doubt]:
        n_columns = len(encoding.names) + 1

        def gap(
            text: str, rows: Array, among: Array, count: int, total: int
        ) -> Iterator[Doubt]:
            """A gap that training never had, or that has become clearly more common."""
            if not count:
                yield Doubt(f"{text}, which never happened in training", rows)
            elif _has_risen(rows[among], count, total, n_columns):
                shares = (
                    f"{rows[among].mean():.0%} of the time, against {count / total:.0%}"
                )
                # Training has shown what an absent view means.
                yield Doubt(
                    f"{text} {shares} in training", rows, not text.endswith(ABSENT)
                )

        for name, values in _numbers(X, cases, encoding, design).items():
            if name in self.spreads and (counted := _once(values, cases)).any():
                yield from self.spreads[name].doubts(name, values, counted, n_columns)
        for text, rows, among in _gaps(X, encoding, design):
            if rows[among].all() or not text.endswith(
                NO_TICK
            ):  # fewer ticks may be good news
                yield from gap(text, rows, among, *self.gaps[text])
        is_empty = ~np.isin(cases, cases[present_views(X, design.views).any(axis=1)])
        is_first, before = (
            ~pd.Series(cases).duplicated().to_numpy(),
            (self.n_empty, design.n_cases),
        )
        for doubt in gap("nothing was found", is_empty & is_first, is_first, *before):
            yield doubt._replace(
                review=all(is_empty) and _has_risen(is_empty, *before, n_columns)
            )
