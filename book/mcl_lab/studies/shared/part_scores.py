"""How good a forecast of cases and their parts is."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._ties import lower_median
from mcl.datasets.graded_parts import GradedParts
from mcl_lab.studies.shared.part_methods import Forecast, Learners, log_losses

N_BINS = 10
Entry = tuple[str, int]  # a method, and how many training cases had their parts graded for it


class Scores(NamedTuple):
    results: pd.DataFrame
    calibration: pd.DataFrame

    @classmethod
    def join(cls, splits: list[Self]) -> Self:
        return cls(*(pd.concat(tables, ignore_index=True) for tables in zip(*splits, strict=True)))


def _levels(forecast: Forecast, test: GradedParts) -> Iterator[tuple[str, Array, Array]]:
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
        if not np.isin(probabilities, (0, 1)).all():  # a flat statement is no probability
            values[f"{level}_log_loss"] = log_losses(probabilities, truth).mean()
        values[f"{level}_bias"] = (expected - truth).mean()
        if level == "part":
            values["worst_named"] = worst_part_named(expected, test)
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


def score(forecasts: Mapping[Entry, Forecast], test: GradedParts, **design: Any) -> Scores:
    """Score the methods on one split. `design` names the split."""
    results, bins = [], []
    for (method, n_graded), forecast in forecasts.items():
        entry = design | {"method": method, "graded": n_graded}
        for measure, value in measures(forecast, test).items():
            results.append(entry | {"measure": measure, "value": round(value, 8)})
        bins += [entry | counts for counts in calibration(forecast, test)]
    return Scores(pd.DataFrame(results), pd.DataFrame(bins))


def from_labels_alone(train: GradedParts, test: GradedParts, **design: Any) -> Scores:
    """Score the likelihood model, its rivals and the oracle on one split."""
    learners, n_train = Learners(train, test), len(train.sizes)
    forecasts = {"likelihood": learners.likelihood()} | learners.baselines()
    entries = {(method, 0): forecast for method, forecast in forecasts.items()}
    return score(entries | {("oracle", n_train): learners.graded_alone(n_train)}, test, **design)
