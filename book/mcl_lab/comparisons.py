"""The one table in which every page holds a method against another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from mcl_lab.intervals import Estimate, estimate


class Measure(NamedTuple):
    name: str
    digits: int
    higher_is_better: bool = False

    def text(self, value: float) -> str:
        return f"{round(value, 9):z.{self.digits}f}"


ERROR = Measure("error in grades", 3)
LOG_LOSS = Measure("log loss", 3)
ACCURACY = Measure("accuracy in %", 1, higher_is_better=True)
HUNDREDTHS = Measure("MAE × 100", 1)  # Table 1 keeps the paper's size


class Comparison(NamedTuple):
    what: str
    against: str
    setting: str
    measure: Measure
    first: float  # the mean of `what`
    second: float
    difference: Estimate

    @property
    def lead(self) -> Estimate:
        """By how much the first is the better."""
        return self.difference.times(1 if self.measure.higher_is_better else -1)

    @property
    def verdict(self) -> str:
        return self.lead.word("better", "worse", "not clear")


def compare(
    first: pd.Series,
    second: pd.Series,
    measure: Measure,
    setting: str = "",
    *,
    overlap: float = 0.0,
    tries: int = 1,
) -> Comparison:
    """Compare two named series on the repeats that both have. See `estimate`."""
    gaps = (first - second).dropna()
    return Comparison(
        what=str(first.name),
        against=str(second.name),
        setting=setting,
        measure=measure,
        first=first[gaps.index].mean(),
        second=second[gaps.index].mean(),
        difference=estimate(gaps, overlap=overlap, tries=tries),
    )


def as_table(comparisons: Sequence[Comparison]) -> tuple[pd.DataFrame, str]:
    """The table for a page, and the sentence that explains its columns."""
    measures = list(dict.fromkeys(row.measure.name for row in comparisons))
    groups: dict[str, dict[str, dict[str, str]]] = {}
    for row in comparisons:
        where = [row.setting] if row.setting else []
        if len(measures) > 1:
            where.append(row.measure.name)
        group = groups.setdefault(f"{row.what} against {row.against}", {})
        group[", ".join(where)] = {
            "first": row.measure.text(row.first),
            "second": row.measure.text(row.second),
            "difference": f"{row.difference:+.{row.measure.digits}f}",
            "verdict on the first": row.verdict,
        }
    table = pd.concat({sides: pd.DataFrame(rows).T for sides, rows in groups.items()})
    quantity = measures[0] if len(measures) == 1 else "scores"
    return table, f"Mean {quantity}, with 95% intervals."


def as_records(groups: Mapping[str, Sequence[Comparison]]) -> pd.DataFrame:
    """Every comparison of a run, for comparisons.csv."""
    records = []
    for table, rows in groups.items():
        for row in rows:
            record = {"table": table, **row._asdict()}
            record["measure"] = row.measure.name
            record["difference"] = row.difference.mean
            record["margin"] = row.difference.margin
            record["verdict"] = row.verdict
            records.append(record)
    return pd.DataFrame(records).round(6)
