"""The methods that the pages on parts compare, on an ordinal logit or on trees."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import mcl
from mcl._base import Array
from mcl.datasets.graded_parts import GradedParts
from mcl.parts.batch import batch_over_parts
from mcl.parts.boosting import DEPENDENCES, search_dependence
from mcl.parts.cases import first_rows
from mcl.parts.identifiability import trusting_the_labels
from mcl.parts.pooling import pooled
from mcl.parts.tuning import best_penalty, case_effect_helps

CURVE = {f"trees_{value:g}": value for value in DEPENDENCES}
# A method, and how many training cases had their parts graded for it.
Entry = tuple[str, int]


class Forecast(NamedTuple):
    """The distributions that a method gives to the test cases and their parts."""

    cases: Array | None
    parts: Array | None = None
    given_label: Array | None = None  # the parts', once their case's label is known
    dependence: float = np.nan  # or the scale of a logit's case effect


def pooled_features(data: GradedParts) -> Array:
    """A row for each case. A part counts as 0 in the columns of the other kinds."""
    X = data.X.copy()
    for view in data.views or []:
        is_other_kind = np.isnan(X[:, view]).all(axis=1)
        X[is_other_kind, view] = 0
    return pooled(X, data.cases, ("mean", "max"))


class Learners:
    """Each method learns from `train` alone, and returns its forecast of `test`.

    `tree_settings` reach every MaxOfPartsBoosting, and folds of the training cases tune
    every logit's penalty.
    """

    def __init__(
        self, train: GradedParts, test: GradedParts, tree_settings: Mapping[str, Any]
    ) -> None:
        self.train = train
        self.test = test
        self.y = train.y
        self.tree_settings = tree_settings
        width = train.X.shape[1]
        first_shared = train.views[-1].stop if train.views else width
        self._layout: dict[str, Any] = {
            "views": train.views,
            "shared": list(range(first_shared, width)),
            "classes": range(train.n_grades),
            "decision": "median",
        }

    def _logit(self, **settings: Any) -> Any:
        plain: dict[str, Any] = {"correlated": False, "intervals": False}
        return mcl.MaxOfPartsLogit(**self._layout | plain | settings)

    def _trees(self, dependence: float | str) -> Any:
        return mcl.MaxOfPartsBoosting(
            dependence=dependence, **self._layout, **self.tree_settings
        )

    @trusting_the_labels()  # the true grades show what the withheld ones are worth
    def _forecast(self, model: Any, *, given_label: bool = False) -> Forecast:
        X, cases = self.test.X, self.test.cases
        of_cases = model.predict_proba(X, cases)[first_rows(cases)]
        forecast = Forecast(of_cases, parts=model.predict_proba(X))
        if not given_label:
            return forecast
        given = model.predict_given_label(X, self.test.y, cases)
        return forecast._replace(given_label=given)

    def _regression(self, X: Array, grades: Array, cases: Array, **layout: Any) -> Any:
        """A tuned ordinal regression of each row's supposed grade."""
        model = self._logit(**layout)
        C = best_penalty(model, X, grades, cases)
        return model.set_params(C=C).fit(X, grades)

    @cached_property
    def _label_penalty(self) -> float:
        train = self.train
        return best_penalty(self._logit(), train.X, self.y, train.cases, coupled=True)

    @cached_property
    def _on_copied_labels(self) -> Any:
        return self._regression(self.train.X, self.y, self.train.cases)

    @cached_property
    def _is_alone(self) -> Array:
        return self.train.sizes[self.train.cases] == 1

    @cached_property
    def _on_single_parts(self) -> Any:
        rows = self._is_alone
        return self._regression(
            self.train.X[rows], self.y[rows], self.train.cases[rows]
        )

    def likelihood(self, n_graded: int = 0, correlated: bool | str = False) -> Forecast:
        """The logit on every label, and the parts' grades of the first `n_graded`."""
        X, cases = self.train.X, self.train.cases
        known = np.where(cases < n_graded, self.train.grades, np.nan)
        model = self._logit(C=self._label_penalty, correlated=correlated)
        model.fit(X, self.y, cases, known)
        forecast = self._forecast(model, given_label=n_graded == 0)
        if correlated:
            return forecast._replace(dependence=model.effect_scale_)
        return forecast

    def graded_alone(self, n_graded: int, correlated: bool = False) -> Forecast:
        """The logit on the first `n_graded` cases alone, with their parts' grades.

        With all the cases, this is the oracle. With `correlated`, it has a case effect
        if that does better.
        """
        graded = self.train.take(np.arange(n_graded))
        known = graded.X, graded.y, graded.cases, graded.grades
        model = self._logit()
        model.C = best_penalty(model, graded.X, graded.grades, graded.cases)
        if correlated:
            model.correlated = case_effect_helps(model, *known)
        return self._forecast(model.fit(*known))

    def copied_label(self) -> Forecast:
        """Pretend that every part has the label of its case."""
        return self._forecast(self._on_copied_labels)

    def single_parts(self) -> Forecast:
        """Learn from the cases of one part, as paper A's two classifiers do."""
        return self._forecast(self._on_single_parts)

    def batch(self) -> Forecast:
        """It starts as `MaxCoupledClassifier` does, and keeps the C of its start."""
        has_single_parts = self._is_alone.any()
        start = self._on_single_parts if has_single_parts else self._on_copied_labels
        model = batch_over_parts(start, self.train.X, self.y, self.train.cases)
        return self._forecast(model)

    def pooled_logit(self) -> Forecast:
        X = pooled_features(self.train)
        model = self._regression(X, self.train.labels, np.arange(len(X)), views=None)
        return Forecast(model.predict_proba(pooled_features(self.test)))

    def pooled_boosting(self) -> Forecast:
        """Shallow trees, added until a fifth of the training cases stops gaining."""
        labels = self.train.labels
        _, label_counts = np.unique(labels, return_counts=True)
        can_stratify = bool(label_counts.min() > 1)
        model = HistGradientBoostingClassifier(
            max_depth=3,
            early_stopping=can_stratify,
            validation_fraction=0.2,
            random_state=0,
        )
        model.fit(pooled_features(self.train), labels)
        of_seen_grades = model.predict_proba(pooled_features(self.test))
        probabilities = np.zeros((len(self.test.sizes), self.test.n_grades))
        probabilities[:, model.classes_] = of_seen_grades
        return Forecast(probabilities)

    def unchanged(self) -> Forecast:
        """Say that every part keeps its earlier grade."""
        earlier = self.test.earlier_grades
        assert earlier is not None
        certain = np.eye(self.test.n_grades)
        return Forecast(certain[self.test.highest(earlier)], certain[earlier])

    def constant(self) -> Forecast:
        """Give every case and part the shares of the training labels."""
        shares = np.eye(self.train.n_grades)[self.train.labels].mean(axis=0)
        of_cases = np.tile(shares, (len(self.test.sizes), 1))
        of_parts = np.tile(shares, (len(self.test.X), 1))
        return Forecast(of_cases, of_parts)

    def baselines(self) -> dict[Entry, Forecast]:
        """Every rival that sees the cases' labels alone, and applies to these data."""
        methods = [self.copied_label]
        if self._is_alone.any():
            methods.append(self.single_parts)
        methods += [self.batch, self.pooled_logit, self.pooled_boosting]
        if self.test.earlier_grades is not None:
            methods.append(self.unchanged)
        return {(method.__name__, 0): method() for method in methods}

    def trees(self, dependence: float | str) -> tuple[Forecast, float]:
        """The trees' forecast from the labels alone, and their held-out loss."""
        model = self._trees(dependence).fit(self.train.X, self.y, self.train.cases)
        forecast = self._forecast(model, given_label=True)
        return forecast._replace(dependence=model.dependence_), model.held_out_loss_

    def trees_on(self, grades: Array) -> Forecast:
        """The same trees on each part's supposed grade. Whole cases still stop them."""
        model = self._trees(0.0).fit(self.train.X, self.y, self.train.cases, grades)
        return Forecast(None, model.predict_proba(self.test.X))

    def like_with_like(self, logits: dict[Entry, Forecast]) -> dict[Entry, Forecast]:
        """The trees at every dependence, and the simple rivals of both learners."""
        forecasts = {}
        losses = {}
        for method, dependence in CURVE.items():
            forecasts[method], losses[dependence] = self.trees(dependence)
        chosen = search_dependence(losses.__getitem__)  # as the default does
        forecasts["trees"] = forecasts[f"trees_{chosen:g}"]
        forecasts["logit"] = self.likelihood(correlated="auto")
        forecasts["trees_copied"] = self.trees_on(self.y)
        forecasts["trees_mean"] = _mean(forecasts["trees_0"], forecasts["trees_copied"])
        forecasts["mean"] = _mean(logits["likelihood", 0], logits["copied_label", 0])
        forecasts["constant"] = self.constant()
        if np.ptp(self.train.sizes) > 0:
            sized = self.told_the_size()
            forecasts["sized"] = Forecast(None, sized.copied_label().parts)
            forecasts["trees_sized"] = sized.trees_on(self.y)

        entries = {(method, 0): forecast for method, forecast in forecasts.items()}
        n_cases = len(self.train.sizes)
        entries["trees_oracle", n_cases] = self.trees_on(self.train.grades)
        return entries

    def told_the_size(self) -> "Learners":
        """Add the log of the case's size, and ask about each test part as if alone."""
        log_sizes = np.log(self.train.sizes)[self.train.cases]
        train = _with_columns(self.train, log_sizes)
        test = _with_columns(self.test, np.zeros(len(self.test.X)))
        return Learners(train, test, self.tree_settings)

    def told_the_case(self) -> "Learners":
        """Add to each part the pooled columns of its case."""
        train = _with_columns(self.train, pooled_features(self.train)[self.train.cases])
        test = _with_columns(self.test, pooled_features(self.test)[self.test.cases])
        return Learners(train, test, self.tree_settings)

    def without_earlier_grades(self) -> dict[Entry, Forecast]:
        """The trees and their simple rivals, once no column tells an old grade."""
        earlier = self.train.earlier_grades
        assert earlier is not None
        tells_old_grade = np.zeros(self.train.X.shape[1], dtype=bool)
        for grade in range(self.train.n_grades - 1):
            is_above = earlier[:, None] > grade
            tells_old_grade |= (is_above == self.train.X).all(axis=0)
        train = replace(self.train, X=self.train.X[:, ~tells_old_grade])
        test = replace(self.test, X=self.test.X[:, ~tells_old_grade])

        blind = Learners(train, test, self.tree_settings)
        chosen, _ = blind.trees("auto")
        independent, _ = blind.trees(0.0)
        copied = blind.trees_on(self.y)
        return {
            ("blind", 0): chosen,
            ("blind_copied", 0): copied,
            ("blind_mean", 0): _mean(independent, copied),
        }


def _with_columns(data: GradedParts, columns: Array) -> GradedParts:
    return replace(data, X=np.column_stack([data.X, columns]))


def _mean(first: Forecast, second: Forecast) -> Forecast:
    assert first.parts is not None and second.parts is not None
    return Forecast(None, (first.parts + second.parts) / 2)
