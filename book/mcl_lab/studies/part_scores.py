"""How good a forecast of cases and their parts is."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._ties import lower_median
from mcl.datasets.graded_parts import GradedParts
from mcl.parts.tuning import log_losses
from mcl_lab.studies.part_methods import Entry, Forecast

N_BINS = 10  # of the forecast probability, for calibration
TREES = ("trees", 0)
Forecasts = Mapping[Entry, Forecast]


def _levels(
    forecast: Forecast, test: GradedParts
) -> Iterator[tuple[str, Array, Array]]:
    """For cases and for parts, if it has them: the name, the forecast and the truth."""
    if forecast.cases is not None:
        yield "case", forecast.cases, test.labels
    if forecast.parts is not None:
        yield "part", forecast.parts, test.grades


def _errors(probabilities: Array, truth: Array) -> Array:
    """The distance of each median grade from the true one."""
    return np.abs(lower_median(probabilities.cumsum(axis=1)) - truth)


def worst_part_named(expected: Array, test: GradedParts) -> float:
    """How often the part with the highest `expected` grade is the worst of its case.

    Only cases whose parts differ count, and parts that tie share the credit.
    """
    expected = expected.round(9)
    is_named = expected == test.highest(expected)[test.cases]
    is_worst = test.grades == test.y
    n_right = np.bincount(test.cases, is_named & is_worst)
    credit = n_right / np.bincount(test.cases, is_named)
    parts_differ = np.bincount(test.cases, ~is_worst) > 0
    return credit[parts_differ].mean() if parts_differ.any() else np.nan


def measures(forecast: Forecast, test: GradedParts) -> dict[str, float]:
    """The median grade's error, the log loss, and the expected grade's bias."""
    values = {}
    for level, probabilities, truth in _levels(forecast, test):
        values[f"{level}_mae"] = _errors(probabilities, truth).mean()
        is_flat_statement = np.isin(probabilities, (0, 1)).all()
        if not is_flat_statement:
            values[f"{level}_log_loss"] = log_losses(probabilities, truth).mean()
        expected = probabilities @ np.arange(test.n_grades)
        values[f"{level}_bias"] = (expected - truth).mean()
        if level == "part":
            values["worst_named"] = worst_part_named(expected, test)
    return values


def further_measures(forecast: Forecast, test: GradedParts) -> dict[str, float]:
    """The dependence, the scores given the labels, and replaced cases' errors apart."""
    values = {}
    if not np.isnan(forecast.dependence):
        values["dependence"] = round(forecast.dependence, 4)
    given = forecast.given_label
    if given is not None:
        values["given_log_loss"] = log_losses(given, test.grades).mean()
        values["given_above_lowest"] = given[:, 1:].sum() / (test.grades > 0).sum()
    if forecast.parts is not None and test.is_replaced is not None:
        errors = pd.Series(_errors(forecast.parts, test.grades))
        values["replaced_mae"] = errors[test.is_replaced].mean()
        values["kept_mae"] = errors[~test.is_replaced].mean()
    return values


def calibration(forecast: Forecast, test: GradedParts) -> Iterator[dict[str, Any]]:
    """Bin all forecasts of "worse than grade k", and count how many came true."""
    for level, probabilities, truth in _levels(forecast, test):
        cdfs = probabilities.cumsum(axis=1)[:, :-1]
        said = 1 - cdfs.ravel()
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
    scored = [
        ("results", measures, logits),
        ("trees", measures, trees),
        ("trees", further_measures, {**logits, **trees}),
    ]
    calibrated = {"calibration": logits, "trees_calibration": {TREES: trees[TREES]}}
    rows = []
    for table, measure, forecasts in scored:
        for (method, n_graded), forecast in forecasts.items():
            entry = {"table": table, "method": method, "graded": n_graded}
            for name, value in measure(forecast, test).items():
                rows.append(entry | {"measure": name, "value": round(value, 8)})
    for table, forecasts in calibrated.items():
        for (method, n_graded), forecast in forecasts.items():
            entry = {"table": table, "method": method, "graded": n_graded}
            rows += [entry | counts for counts in calibration(forecast, test)]
    return pd.DataFrame(rows)


def as_files(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The scores of all splits by file, each with only its own columns."""
    indexed = scores.set_index(["table", "data", "repeat"])
    files = {}
    for name, rows in indexed.groupby("table"):
        rows = rows.dropna(axis=1, how="all")
        files[str(name)] = rows.droplevel("table").reset_index()
    return files
