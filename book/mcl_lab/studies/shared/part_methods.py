"""Ways to learn from cases of several parts. All but the pooled ones share one base learner."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import mcl
from mcl._base import Array
from mcl.coupled.parts_base import UncheckedPartsWarning
from mcl.datasets.graded_parts import GradedParts

PENALTIES = (0.03, 0.3, 3.0)  # the values of C to choose from
N_FOLDS = 3
ENOUGH_ROWS = 1000  # once folds have held out this many, the others are skipped
LEAST_PROBABILITY = 1e-6  # or one grade that training lacked would make a log loss infinite


@contextmanager
def assuming_independence() -> Iterator[None]:
    """Ask for parts' grades without the warning, where a page measures or states that doubt."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UncheckedPartsWarning)
        yield


class Forecast(NamedTuple):
    """The distributions of the test cases' grades, and of their parts' if a method has them."""

    cases: Array
    parts: Array | None = None


def log_losses(probabilities: Array, truth: Array) -> Array:
    return -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], LEAST_PROBABILITY))


def pooled(X: Array, cases: Array, statistics: Sequence[str] = ("max", "mean")) -> Array:
    """A row for each case: these statistics of every column, and its number of parts."""
    by_case = pd.DataFrame(X).groupby(cases)
    return np.column_stack([*map(by_case.agg, statistics), by_case.size()])


def pooled_features(data: GradedParts) -> Array:
    return pooled(np.nan_to_num(data.X), data.cases, ("mean", "max"))


def first_rows(cases: Array) -> Array:
    """The position of each case's first row."""
    return np.unique(cases, return_index=True)[1]


def _tuned(model: Any, X: Array, y: Array, cases: Array, *, coupled: bool = False) -> Any:
    """Set C by the log loss of `y` in folds of whole cases. If `coupled`, `y` is the case's."""
    ids = cases if coupled else np.arange(len(X))
    losses = np.zeros(len(PENALTIES))
    for fold in range(N_FOLDS):
        held = cases % N_FOLDS == fold
        for i, C in enumerate(PENALTIES):
            model.set_params(C=C).fit(X[~held], y[~held], ids[~held])
            probabilities = model.predict_proba(X[held], ids[held])
            losses[i] += log_losses(probabilities, y[held])[first_rows(ids[held])].sum()
        if (cases % N_FOLDS <= fold).sum() >= ENOUGH_ROWS:
            break
    return model.set_params(C=PENALTIES[losses.round(6).argmin()])


class Learners:
    """Each method learns from `train` alone, and returns its forecast of `test`."""

    def __init__(self, train: GradedParts, test: GradedParts) -> None:
        self.train, self.test, self.y = train, test, train.y

    def _logit(self, **settings: Any) -> mcl.MaxOfPartsLogit:
        settings = {"views": self.train.views, "decision": "median"} | settings
        return mcl.MaxOfPartsLogit(classes=range(self.train.n_grades), **settings)

    def _forecast(self, model: mcl.MaxOfPartsLogit) -> Forecast:
        X, cases = self.test.X, self.test.cases
        with assuming_independence():
            parts = model.predict_proba(X)
        return Forecast(model.predict_proba(X, cases)[first_rows(cases)], parts)

    def _regression(self, rows: Array, grades: Array) -> mcl.MaxOfPartsLogit:
        """Ordinal regression of some parts' supposed grades."""
        X, cases = self.train.X[rows], self.train.cases[rows]
        return _tuned(self._logit(), X, grades[rows], cases).fit(X, grades[rows])

    @cached_property
    def _label_penalty(self) -> float:
        return _tuned(self._logit(), self.train.X, self.y, self.train.cases, coupled=True).C

    @cached_property
    def _on_copied_labels(self) -> mcl.MaxOfPartsLogit:
        return self._regression(np.ones(len(self.y), dtype=bool), self.y)

    @cached_property
    def _is_alone(self) -> Array:
        return self.train.sizes[self.train.cases] == 1

    @cached_property
    def _on_single_parts(self) -> mcl.MaxOfPartsLogit:
        return self._regression(self._is_alone, self.y)

    def likelihood(self, n_graded: int = 0, correlated: bool = False) -> Forecast:
        """Every case's label, and the parts' grades of the first `n_graded` cases."""
        X, cases = self.train.X, self.train.cases
        known = np.where(cases < n_graded, self.train.grades, np.nan)
        model = self._logit(C=self._label_penalty, correlated=correlated)
        return self._forecast(model.fit(X, self.y, cases, known))

    def graded_alone(self, n_graded: int, correlated: bool = False) -> Forecast:
        """The first `n_graded` cases, with their parts' grades. With all, this is the oracle."""
        graded = self.train.take(np.arange(n_graded))
        model = _tuned(self._logit(), graded.X, graded.grades, graded.cases)
        model.set_params(correlated=correlated)
        return self._forecast(model.fit(graded.X, graded.y, graded.cases, graded.grades))

    def copied_label(self) -> Forecast:
        """Pretend that every part has the label of its case."""
        return self._forecast(self._on_copied_labels)

    def single_parts(self) -> Forecast:
        """Learn from the cases of one part, as paper A's two classifiers do."""
        return self._forecast(self._on_single_parts)

    def batch(self, max_iter: int = 20) -> Forecast:
        """Paper A, 3.3, for any number of parts: a label goes to the parts that are graded highest.

        It starts and stops as `MaxCoupledClassifier` does, and keeps the C of its start.
        """
        X, cases = self.train.X, self.train.cases
        model = self._on_single_parts if self._is_alone.any() else self._on_copied_labels
        earlier_rounds: list[Array] = []
        for _ in range(max_iter):
            grades = model.predict(X)
            given = grades == self.train.highest(grades)[cases]
            model = self._logit(C=model.C).fit(X[given], self.y[given])
            if any(np.array_equal(given, earlier) for earlier in earlier_rounds):
                break
            earlier_rounds.append(given)
        return self._forecast(model)

    def pooled_logit(self) -> Forecast:
        X, labels = pooled_features(self.train), self.train.labels
        model = _tuned(self._logit(views=None), X, labels, np.arange(len(X))).fit(X, labels)
        return Forecast(model.predict_proba(pooled_features(self.test)))

    def pooled_boosting(self) -> Forecast:
        """Shallow trees, added until a fifth of the training cases stops gaining."""
        labels = self.train.labels
        can_stratify = np.unique(labels, return_counts=True)[1].min() > 1
        model = HistGradientBoostingClassifier(
            max_depth=3, early_stopping=bool(can_stratify), validation_fraction=0.2, random_state=0
        ).fit(pooled_features(self.train), labels)
        probabilities = np.zeros((len(self.test.sizes), self.test.n_grades))
        probabilities[:, model.classes_] = model.predict_proba(pooled_features(self.test))
        return Forecast(probabilities)

    def unchanged(self) -> Forecast:
        """Say that every part keeps its earlier grade."""
        certain, earlier = np.eye(self.test.n_grades), self.test.earlier_grades
        assert earlier is not None
        return Forecast(certain[self.test.highest(earlier)], certain[earlier])

    def baselines(self) -> dict[str, Forecast]:
        """Every rival that sees the cases' labels alone, and applies to these data."""
        methods = [self.copied_label, self.batch, self.pooled_logit, self.pooled_boosting]
        if self._is_alone.any():
            methods.insert(1, self.single_parts)
        if self.test.earlier_grades is not None:
            methods.append(self.unchanged)
        return {method.__name__: method() for method in methods}
