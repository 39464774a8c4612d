"""One column's training values in summary, and how later values differ from them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.stats import hypergeom, iqr, kstwo

from mcl._base import Array
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.privacy import rounded_outwards
from mcl_lab.tables.spelling import listed

FAR = 0.0005  # about the chance that a row like the training rows is called far
CLEAR = 0.02  # the chance that a test names any column of a table like the first
RISE, SHIFT = 0.1, 0.3  # the least changes worth naming: in a share, in a distribution
FEWEST_IN_TAIL = 10  # values. Otherwise the tail is the top tenth
LARGEST_RATIO = 3  # an amount this many times the largest is far, whatever the tail
VALUES_PER_BIN, MOST_BINS = 5, 20  # between the quantiles that a model keeps


class Doubt(NamedTuple):
    text: str
    rows: Array  # a mask
    review: bool = True  # or the rows are only named

    def sentence(self, grid: Grid) -> str:
        opening = self.text[0].upper() + self.text[1:]
        heading = "To review" if self.review else "Rows"
        return f"{opening}. {heading}: {listed(grid.cells.index[self.rows])}."


def _reach(values: Array, n_columns: int) -> float:
    """How high a value like these can be, if their tail thins out exponentially."""
    n_in_tail = max(FEWEST_IN_TAIL, len(values) // 10)
    tail = np.sort(values)[-n_in_tail:]
    scale = (tail - tail[0]).mean()
    n_scales = max(1, np.log(n_columns / (FAR * len(values))))
    return float(tail[-1] + n_scales * scale)


def _limits(learnt: Array, n_columns: int) -> tuple[float, float]:
    """The lowest and the highest value that is not far from the `learnt` ones."""
    low = -_reach(-learnt, n_columns)
    high = _reach(learnt, n_columns)
    is_amount = learnt.min() >= 0
    if is_amount and learnt.any():
        # Amounts vary by ratios: twice the largest may be near, and half the least far.
        logs = np.log(learnt[learnt > 0])
        highest_log = min(_reach(logs, n_columns), logs.max() + np.log(LARGEST_RATIO))
        high = max(high, np.exp(highest_log))
        if learnt.all():
            low = max(low, np.exp(-_reach(-logs, n_columns)))

    # The next step of a scale, or the next year, is never far.
    steps = np.diff(np.unique(learnt))
    step = np.median(steps) if len(steps) else 1
    step = max(step, iqr(learnt) / 10)  # nor is 0 beside a range from 0.1 to 10
    low = min(low, learnt.min() - step)
    high = max(high, learnt.max() + step)
    if is_amount and not (learnt % 1).any():
        low = max(low, 0)  # beside counts or a scale, -1 is a code
    return low, high


def has_risen(later: Array, count: int, total: int, n_columns: int) -> bool:
    """Whether a mask is true clearly more often than `count` times in `total`."""
    if not (later.any() and total):
        return False
    is_worth_naming = later.all() or later.mean() > count / total + RISE
    n_true = later.sum()
    # Fisher's exact test.
    chance = hypergeom.sf(n_true - 1, len(later) + total, n_true + count, len(later))
    return bool(is_worth_naming and chance < CLEAR / n_columns)


def _shares_up_to(cuts: ArrayLike, values: Array) -> Array:
    return np.sort(values).searchsorted(cuts, "right") / len(values)


def _is_outside(values: Array, ends: tuple[float, float]) -> Array:
    return (values < ends[0]) | (values > ends[1])


class Spread(BaseModel):
    """The training values of one number, in summary."""

    count: int
    span: tuple[float, float]
    limits: tuple[float, float]  # beyond which a value is far
    cuts: list[float]  # quantiles
    shares: list[float]  # of the values up to each cut

    @classmethod
    def of(cls, values: Array, n_columns: int, lone: Collection[float] = ()) -> Self:
        """Summarise `values`, without stating any that is `lone`."""
        n_bins = np.clip(len(values) // VALUES_PER_BIN, 2, MOST_BINS)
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

    def _shift(self, later: Array, n_columns: int) -> str:
        """Say "lower" or "higher" if the values clearly run so, and else nothing."""
        if len(later) < 2:
            return ""
        # Kolmogorov and Smirnov's test, at the cuts.
        gaps = _shares_up_to(self.cuts, later) - self.shares
        gap = gaps[np.abs(gaps).argmax()]
        size = round(len(later) * self.count / (len(later) + self.count))
        if abs(gap) > SHIFT and kstwo.sf(abs(gap), size) < CLEAR / n_columns:
            return "lower" if gap > 0 else "higher"
        return ""

    def doubts(
        self, name: str, later: Array, is_counted: Array, n_columns: int
    ) -> Iterator[Doubt]:
        """How `later` values differ. Only those that are counted enter a test."""
        span = "its training range, {:g} to {:g}".format(*self.span)
        is_far = _is_outside(later, self.limits)
        is_outside = _is_outside(later, self.span)
        yield Doubt(f"{name} is far outside {span}", is_far)

        often_outside = has_risen(is_outside[is_counted], 0, self.count, n_columns)
        shift = self._shift(later[is_counted & ~is_far], n_columns)
        if shift:
            # If the column has left its range, as in other units, no value is trusted.
            text = f"{name} runs much {shift} than it did within {span}"
            yield Doubt(text, ~np.isnan(later) & ~is_far, review=often_outside)
        elif often_outside or is_outside[is_counted].mean() > RISE:
            text = f"{name} is just outside {span}"
            yield Doubt(text, is_outside & ~is_far, review=False)
