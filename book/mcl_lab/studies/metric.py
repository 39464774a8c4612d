"""How an experiment scores its predictions."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from mcl._base import Array


@dataclass(frozen=True)
class Metric:
    """A score, with the name and the direction that tuning, tables and files follow.

    Parameters
    ----------
    name : str
        For captions and axes. In lower case, it is also the column in a CSV file.
    function : callable
        Takes the true and the predicted labels, as scikit-learn's metrics do.
    higher_is_better : bool

    Examples
    --------
    >>> from mcl_lab import Metric
    >>> from sklearn.metrics import mean_absolute_error
    >>> metric = Metric("MAE", mean_absolute_error, higher_is_better=False)
    >>> metric.column, metric([0, 2], [1, 2])
    ('mae', 0.5)
    """

    name: str
    function: Callable[[Array, Array], float]
    _: KW_ONLY
    higher_is_better: bool

    def __post_init__(self) -> None:
        # With the wrong direction, tuning would pick the worst candidate.
        truth = np.array([0, 0, 1, 1])
        if self.loss(truth, truth) > self.loss(truth, 1 - truth):
            raise ValueError(
                f"With higher_is_better={self.higher_is_better}, {self.name} ranks "
                "wrong answers above right ones. Reverse it."
            )

    @property
    def column(self) -> str:
        """The name of its column in a table of results."""
        return re.sub(r"\s+", "_", self.name.lower())

    @property
    def direction(self) -> str:
        """The words "higher is better" or "lower is better", for a caption."""
        return "higher is better" if self.higher_is_better else "lower is better"

    def __call__(self, truth: Array, predicted: Array) -> float:
        return float(self.function(truth, predicted))

    def loss(self, truth: Array, predicted: Array) -> float:
        """The score, with its sign turned so that lower is better."""
        score = self(truth, predicted)
        return -score if self.higher_is_better else score


def _mean_absolute_error(truth: Array, predicted: Array) -> float:
    return np.mean(np.abs(predicted - truth))


MAE = Metric("MAE", _mean_absolute_error, higher_is_better=False)
