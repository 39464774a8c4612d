"""Ways to learn from cases of several parts. The learner is an ordinal logit or boosted trees."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier

from mcl._base import Array
from mcl.datasets.graded_parts import GradedParts
from mcl.parts.batch import batch_over_parts
from mcl.parts.boosting import DEPENDENCES, search_dependence
from mcl.parts.cases import first_rows
from mcl.parts.identifiability import trusting_the_labels
from mcl.parts.pooling import pooled

PENALTIES = (0.03, 0.3, 3.0)  # the values of C to choose from
N_FOLDS = 3
ENOUGH_ROWS = 1000  # once folds have held out this many, the others are skipped
LEAST_PROBABILITY = (
    1e-6  # or one grade that training lacked would make a log loss infinite
)
CURVE = {f"trees_{value:g}": value for value in DEPENDENCES}
Entry = tuple[
    str, int
]  # a method, and how many training cases had their parts graded for it


class Forecast(NamedTuple):
    """The distributions of the test cases' grades, and of their parts', as far as it has them."""

    cases: Array | None
    parts: Array | None = None
    given_label: Array | None = None  # the parts', once their case's label is known
    dependence: float = np.nan  # or the scale of a logit's case effect


def log_losses(probabilities: Array, truth: Array) -> Array:
    return -np.log(
        np.maximum(probabilities[np.arange(len(truth)), truth], LEAST_PROBABILITY)
    )


def pooled_features(data: GradedParts) -> Array:
    """A part counts as 0 in the columns of the other kinds. Any other gap is passed over."""
    X = data.X.copy()
    for view in data.views or []:
        X[np.isnan(X[:, view]).all(axis=1), view] = 0
    return pooled(X, data.cases, ("mean", "max"))


def _folds(cases: Array) -> Iterator[Array]:
    """Mark the rows of each fold of whole cases, until enough have been held out."""
    for fold in range(N_FOLDS):
        yield cases % N_FOLDS == fold
        if (cases % N_FOLDS <= fold).sum() >= ENOUGH_ROWS:
            break


def _tuned(
    model: Any, X: Array, y: Array, cases: Array, *, coupled: bool = False
) -> Any:
    """Set C by the log loss of `y` in folds of whole cases. If `coupled`, `y` is the case's."""
    ids = cases if coupled else np.arange(len(X))
    losses = np.zeros(len(PENALTIES))
    for held in _folds(cases):
        for i, C in enumerate(PENALTIES):
            model.set_params(C=C).fit(X[~held], y[~held], ids[~held])
            probabilities = model.predict_proba(X[held], ids[held])
            losses[i] += log_losses(probabilities, y[held])[first_rows(ids[held])].sum()
    return model.set_params(C=PENALTIES[losses.round(6).argmin()])


def _with_effect_if_better(model: Any, data: GradedParts) -> Any:
    """Set `correlated` by the log loss of the parts' grades in folds of whole cases."""
    losses = np.zeros(2)
    for held in _folds(data.cases):
        for i, correlated in enumerate((False, True)):
            known = (
                values[~held] for values in (data.X, data.y, data.cases, data.grades)
            )
            model.set_params(correlated=correlated).fit(*known)
            losses[i] += log_losses(
                model.predict_proba(data.X[held]), data.grades[held]
            ).sum()
    return model.set_params(correlated=bool(losses.round(6).argmin()))


def _with_columns(data: GradedParts, columns: Array) -> GradedParts:
    return replace(data, X=np.column_stack([data.X, columns]))


class Learners:
    """Each method learns from `train` alone, and returns its forecast of `test`.

    All are made from the notebook's `logit` and `trees`, so a change to those reaches every one.
    """

    def __init__(
        self, train: GradedParts, test: GradedParts, logit: Any, trees: Any
    ) -> None:
        self.train, self.test, self.y, self._models = (
            train,
            test,
            train.y,
            (logit, trees),
        )
        n_own = train.views[-1].stop if train.views else train.X.shape[1]
        self._layout: dict[str, Any] = {
            "views": train.views,
            "shared": list(range(n_own, train.X.shape[1])),
            "classes": range(train.n_grades),
        }

    def _logit(self, **settings: Any) -> Any:
        plain = {"correlated": False, "intervals": False}
        return clone(self._models[0]).set_params(**self._layout | plain | settings)

    def _trees(self, dependence: float | str) -> Any:
        return clone(self._models[1]).set_params(dependence=dependence, **self._layout)

    @trusting_the_labels()
    def _forecast(self, model: Any, *, given_label: bool = False) -> Forecast:
        X, cases = self.test.X, self.test.cases
        return Forecast(
            model.predict_proba(X, cases)[first_rows(cases)],
            model.predict_proba(X),
            model.predict_given_label(X, self.test.y, cases) if given_label else None,
        )

    def _regression(self, rows: Array, grades: Array) -> Any:
        """Ordinal regression of some parts' supposed grades."""
        X, cases = self.train.X[rows], self.train.cases[rows]
        return _tuned(self._logit(), X, grades[rows], cases).fit(X, grades[rows])

    @cached_property
    def _label_penalty(self) -> float:
        return _tuned(
            self._logit(), self.train.X, self.y, self.train.cases, coupled=True
        ).C

    @cached_property
    def _on_copied_labels(self) -> Any:
        return self._regression(np.ones(len(self.y), dtype=bool), self.y)

    @cached_property
    def _is_alone(self) -> Array:
        return self.train.sizes[self.train.cases] == 1

    @cached_property
    def _on_single_parts(self) -> Any:
        return self._regression(self._is_alone, self.y)

    def likelihood(self, n_graded: int = 0, correlated: bool | str = False) -> Forecast:
        """Every case's label, and the parts' grades of the first `n_graded` cases."""
        X, cases = self.train.X, self.train.cases
        known = np.where(cases < n_graded, self.train.grades, np.nan)
        model = self._logit(C=self._label_penalty, correlated=correlated)
        forecast = self._forecast(
            model.fit(X, self.y, cases, known), given_label=not n_graded
        )
        return forecast._replace(
            dependence=model.effect_scale_ if correlated else np.nan
        )

    def graded_alone(self, n_graded: int, correlated: bool = False) -> Forecast:
        """The first `n_graded` cases, with their parts' grades. With all, this is the oracle.

        With `correlated` it may have a case effect, and has one if that does better.
        """
        graded = self.train.take(np.arange(n_graded))
        model = _tuned(self._logit(), graded.X, graded.grades, graded.cases)
        if correlated:
            _with_effect_if_better(model, graded)
        return self._forecast(
            model.fit(graded.X, graded.y, graded.cases, graded.grades)
        )

    def copied_label(self) -> Forecast:
        """Pretend that every part has the label of its case."""
        return self._forecast(self._on_copied_labels)

    def single_parts(self) -> Forecast:
        """Learn from the cases of one part, as paper A's two classifiers do."""
        return self._forecast(self._on_single_parts)

    def batch(self) -> Forecast:
        """It starts as `MaxCoupledClassifier` does, and keeps the C of its start."""
        start = (
            self._on_single_parts if self._is_alone.any() else self._on_copied_labels
        )
        return self._forecast(
            batch_over_parts(start, self.train.X, self.y, self.train.cases)
        )

    def pooled_logit(self) -> Forecast:
        X, labels = pooled_features(self.train), self.train.labels
        model = _tuned(self._logit(views=None), X, labels, np.arange(len(X))).fit(
            X, labels
        )
        return Forecast(model.predict_proba(pooled_features(self.test)))

    def pooled_boosting(self) -> Forecast:
        """Shallow trees, added until a fifth of the training cases stops gaining."""
        labels = self.train.labels
        can_stratify = np.unique(labels, return_counts=True)[1].min() > 1
        model = HistGradientBoostingClassifier(
            max_depth=3,
            early_stopping=bool(can_stratify),
            validation_fraction=0.2,
            random_state=0,
        ).fit(pooled_features(self.train), labels)
        probabilities = np.zeros((len(self.test.sizes), self.test.n_grades))
        probabilities[:, model.classes_] = model.predict_proba(
            pooled_features(self.test)
        )
        return Forecast(probabilities)

    def unchanged(self) -> Forecast:
        """Say that every part keeps its earlier grade."""
        certain, earlier = np.eye(self.test.n_grades), self.test.earlier_grades
        assert earlier is not None
        return Forecast(certain[self.test.highest(earlier)], certain[earlier])

    def baselines(self) -> dict[Entry, Forecast]:
        """Every rival that sees the cases' labels alone, and applies to these data."""
        methods = [
            self.copied_label,
            self.batch,
            self.pooled_logit,
            self.pooled_boosting,
        ]
        if self._is_alone.any():
            methods.insert(1, self.single_parts)
        if self.test.earlier_grades is not None:
            methods.append(self.unchanged)
        return {(method.__name__, 0): method() for method in methods}

    def constant(self) -> Forecast:
        """Give every case and part the shares of the training labels."""
        shares = np.eye(self.train.n_grades)[self.train.labels].mean(axis=0)
        return Forecast(
            np.tile(shares, (len(self.test.sizes), 1)),
            np.tile(shares, (len(self.test.X), 1)),
        )

    def trees(self, dependence: float | str) -> tuple[Forecast, float]:
        """The trees' forecast from the labels alone, and their loss on held-out training cases."""
        model = self._trees(dependence).fit(self.train.X, self.y, self.train.cases)
        forecast = self._forecast(model, given_label=True)
        return forecast._replace(dependence=model.dependence_), model.held_out_loss_

    def trees_on(self, grades: Array) -> Forecast:
        """The same trees on every part's supposed grade. Whole cases still stop them."""
        model = self._trees(0.0).fit(self.train.X, self.y, self.train.cases, grades)
        return Forecast(None, model.predict_proba(self.test.X))

    def told_the_size(self) -> "Learners":
        """Add the log of the case's size, and ask about each test part as if it stood alone."""
        train = _with_columns(self.train, np.log(self.train.sizes)[self.train.cases])
        return Learners(
            train, _with_columns(self.test, np.zeros(len(self.test.X))), *self._models
        )

    def told_the_case(self) -> "Learners":
        """Add to each part the pooled columns of its case."""
        train, test = (
            _with_columns(side, pooled_features(side)[side.cases])
            for side in (self.train, self.test)
        )
        return Learners(train, test, *self._models)

    def without_earlier_grades(self) -> dict[Entry, Forecast]:
        """The default trees and their simple rivals, once no column tells a part's old grade."""
        assert self.train.earlier_grades is not None
        steps = [
            self.train.earlier_grades > grade
            for grade in range(self.train.n_grades - 1)
        ]
        kept = [
            not any((column == step).all() for step in steps)
            for column in self.train.X.T
        ]
        sides = [replace(side, X=side.X[:, kept]) for side in (self.train, self.test)]
        blind = Learners(sides[0], sides[1], *self._models)
        copied = blind.trees_on(self.y)
        return {
            ("blind", 0): blind.trees(self._models[1].dependence)[0],
            ("blind_copied", 0): copied,
            ("blind_mean", 0): _mean(blind.trees(0.0)[0], copied),
        }

    def like_with_like(self, logits: dict[Entry, Forecast]) -> dict[Entry, Forecast]:
        """The trees at every dependence, and for both learners the simple rivals."""
        curve, losses = zip(*map(self.trees, DEPENDENCES), strict=True)
        forecasts = dict(zip(CURVE, curve, strict=True))
        chosen = search_dependence(
            lambda value: losses[DEPENDENCES.index(value)]
        )  # as by default
        forecasts["trees"] = curve[DEPENDENCES.index(chosen)]
        forecasts["logit"] = self.likelihood(correlated="auto")
        forecasts["trees_copied"] = self.trees_on(self.y)
        forecasts["trees_mean"] = _mean(curve[0], forecasts["trees_copied"])
        forecasts["mean"] = _mean(logits["likelihood", 0], logits["copied_label", 0])
        forecasts["constant"] = self.constant()
        if np.ptp(self.train.sizes):
            sized = self.told_the_size()
            forecasts["sized"] = Forecast(None, sized.copied_label().parts)
            forecasts["trees_sized"] = sized.trees_on(self.y)
        oracle = {
            ("trees_oracle", len(self.train.sizes)): self.trees_on(self.train.grades)
        }
        return {
            (method, 0): forecast for method, forecast in forecasts.items()
        } | oracle


def _mean(first: Forecast, second: Forecast) -> Forecast:
    assert first.parts is not None and second.parts is not None
    return Forecast(None, (first.parts + second.parts) / 2)
