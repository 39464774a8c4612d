"""How good a forecast of cases and their parts is."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._ties import lower_median
from mcl.datasets.graded_parts import GradedParts
from mcl_lab.studies.part_methods import Entry, Forecast, log_losses

N_BINS = 10
TREES = ("trees", 0)
Forecasts = Mapping[Entry, Forecast]


def _levels(
    forecast: Forecast, test: GradedParts
) -> Iterator[tuple[str, Array, Array]]:
    if forecast.cases is not None:
        yield "case", forecast.cases, test.labels
    if forecast.parts is not None:
        yield "part", forecast.parts, test.grades


def worst_part_named(expected: Array, test: GradedParts) -> float:
    """How often the part expected to be worst is, among cases whose parts differ. Ties share."""
    expected = expected.round(9)
    named = expected == test.highest(expected)[test.cases]
    is_worst = test.grades == test.y
    credit = np.bincount(test.cases, named & is_worst) / np.bincount(test.cases, named)
    differ = np.bincount(test.cases, ~is_worst) > 0
    return credit[differ].mean() if differ.any() else np.nan


def measures(forecast: Forecast, test: GradedParts) -> dict[str, float]:
    """The error of the median grade, the log loss, and the bias of the expected grade."""
    values = {}
    for level, probabilities, truth in _levels(forecast, test):
        medians = lower_median(probabilities.cumsum(axis=1))
        expected = probabilities @ np.arange(test.n_grades)
        values[f"{level}_mae"] = np.abs(medians - truth).mean()
        if not np.isin(
            probabilities, (0, 1)
        ).all():  # a flat statement is no probability
            values[f"{level}_log_loss"] = log_losses(probabilities, truth).mean()
        values[f"{level}_bias"] = (expected - truth).mean()
        if level == "part":
            values["worst_named"] = worst_part_named(expected, test)
    return values


def further_measures(forecast: Forecast, test: GradedParts) -> dict[str, float]:
    """The dependence, the parts' scores given the labels, and those without the replaced cases."""
    values = (
        {}
        if np.isnan(forecast.dependence)
        else {"dependence": round(forecast.dependence, 4)}
    )
    if (given := forecast.given_label) is not None:
        values["given_log_loss"] = log_losses(given, test.grades).mean()
        values["given_above_lowest"] = given[:, 1:].sum() / (test.grades > 0).sum()
    if forecast.parts is not None and test.is_replaced is not None:
        errors = np.abs(lower_median(forecast.parts.cumsum(axis=1)) - test.grades)
        values["replaced_mae"] = pd.Series(errors[test.is_replaced]).mean()
        values["kept_mae"] = errors[~test.is_replaced].mean()
    return values


def calibration(forecast: Forecast, test: GradedParts) -> Iterator[dict[str, Any]]:
    """Bin all forecasts of "worse than grade k", and count how many came true in each bin."""
    for level, probabilities, truth in _levels(forecast, test):
        said = (1 - probabilities.cumsum(axis=1)[:, :-1]).ravel()
        happened = (truth[:, None] > np.arange(test.n_grades - 1)).ravel()
        bins = (said * N_BINS).round(9).astype(int).clip(0, N_BINS - 1)
        for number in np.unique(bins):
            within = bins == number
            yield {
                "level": level,
                "bin": number,
                "forecasts": within.sum(),
                "expected": said[within].sum().round(3),
                "observed": happened[within].sum(),
            }


def score(logits: Forecasts, trees: Forecasts, test: GradedParts) -> pd.DataFrame:
    """One split's scores and calibration. The column `table` names each row's file."""
    rows = []
    for table, measure, forecasts in [
        ("results", measures, logits),
        ("trees", measures, trees),
        ("trees", further_measures, {**logits, **trees}),
    ]:
        for (method, n_graded), forecast in forecasts.items():
            entry = {"table": table, "method": method, "graded": n_graded}
            for name, value in measure(forecast, test).items():
                rows.append(entry | {"measure": name, "value": round(value, 8)})
    for table, forecasts in {
        "calibration": logits,
        "trees_calibration": {TREES: trees[TREES]},
    }.items():
        for (method, n_graded), forecast in forecasts.items():
            entry = {"table": table, "method": method, "graded": n_graded}
            rows += [entry | counts for counts in calibration(forecast, test)]
    return pd.DataFrame(rows)


def as_files(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The scores of all splits, each table with its own columns."""
    ordered = scores.set_index(["table", "data", "repeat"]).groupby("table")
    return {
        str(name): rows.dropna(axis=1, how="all").reset_index(["data", "repeat"])
        for name, rows in ordered
    }
