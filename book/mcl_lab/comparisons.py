"""The one table in which every page holds a method against another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from mcl_lab.intervals import Estimate, estimate


class Measure(NamedTuple):
    name: str
    digits: int
    higher_is_better: bool = False


ERROR = Measure("error in grades", 3)
LOG_LOSS = Measure("log loss", 3)
ACCURACY = Measure("accuracy in %", 1, higher_is_better=True)


class Comparison(NamedTuple):
    what: str
    against: str
    setting: str
    measure: Measure
    first: float  # the mean of `what`
    second: float
    difference: Estimate

    @property
    def verdict(self) -> str:
        above, below = ("better", "worse") if self.measure.higher_is_better else ("worse", "better")
        return self.difference.word(above, below, "not clear")


def compare(
    first: pd.Series,
    second: pd.Series,
    measure: Measure,
    setting: str = "",
    *,
    overlap: float = 0.0,
    tries: int = 1,
) -> Comparison:
    """Compare two named series of scores, on the repeats that both have. See `estimate`."""
    gaps = (first - second).dropna()
    means = first[gaps.index].mean(), second[gaps.index].mean()
    difference = estimate(gaps, overlap=overlap, tries=tries)
    return Comparison(str(first.name), str(second.name), setting, measure, *means, difference)


def as_table(comparisons: Sequence[Comparison]) -> tuple[pd.DataFrame, str]:
    """The table for a page, and the sentence that explains its columns."""
    measures = list(dict.fromkeys(row.measure.name for row in comparisons))
    rows = {}
    for row in comparisons:
        digits = row.measure.digits
        where = [row.setting, row.measure.name if len(measures) > 1 else ""]
        rows[f"{row.what} against {row.against}", ", ".join(filter(None, where))] = {
            "first": f"{round(row.first, 9):z.{digits}f}",
            "second": f"{round(row.second, 9):z.{digits}f}",
            "difference": f"{row.difference:+.{digits}f}",
            "the first is": row.verdict,
        }
    caption = f"Each side's mean {' or '.join(measures)}, and the difference with its 95% interval."
    return pd.DataFrame(rows).T, caption


def as_records(groups: Mapping[str, Sequence[Comparison]]) -> pd.DataFrame:
    """Every comparison of a run, for comparisons.csv."""
    records = [
        {"table": table, **row._asdict(), "margin": row.difference.margin, "verdict": row.verdict}
        | {"measure": row.measure.name, "difference": row.difference.mean}
        for table, rows in groups.items()
        for row in rows
    ]
    return pd.DataFrame(records).round(6)
