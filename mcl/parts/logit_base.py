"""The ordinal regression that both logits fit to each view, or kind of part."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtri, softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mcl._base import Array, Moments, check_choice, check_range, fitting_a_part
from mcl.labels import NO_LABEL
from mcl.ordinal.newton import Optimum, minimize
from mcl.ordinal.objective import (
    WIDENING,
    Coefficients,
    Parts,
    PenalizedLikelihood,
    effect_nodes,
    log_logistic,
    sum_by,
)
from mcl.ordinal.part_list import PartList
from mcl.parts.parts_base import ModelOfMaximum

SCALING_ROWS = (
    16_384  # at a time, or the temporary arrays would be several times the input
)
NO_PENALTY = 1e6  # a C that only keeps the weights of separable data finite
SUMMARY_GAIN = 1e-5  # in log-likelihood: a last step of about 0.003 standard errors
SHARPEST_POSTERIOR = 0.6
FINER_GRIDS = (41, 81, 161, 321)
Training = tuple[
    list[Parts], Array, Array
]  # each view's parts, and each case's label and weight


def _standardize_in_place(features: Array, weights: Array) -> Moments:
    first, *others = (
        slice(i, i + SCALING_ROWS) for i in range(0, len(features), SCALING_ROWS)
    )
    moments = Moments(features[first], weights[first])
    for rows in others:
        moments.update(features[rows], weights[rows])
    for rows in (first, *others):
        features[rows] = moments.standardize(features[rows])
    return moments


@dataclass(eq=False, repr=False, kw_only=True)
class LogitOfMaximum(ModelOfMaximum):
    C: float = 1.0
    correlated: bool | str = "auto"
    intervals: bool = True
    max_iter: int = 200
    tol: float = 1e-10
    _how_to_state_dependence = "with correlated=False if the parts are independent"

    def _dependence_was_stated(self) -> bool:
        return not self.correlated and self.effect_scale_ == 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_range("C", self.C, 1e-12)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("tol", self.tol, 0)
        check_choice("correlated", self.correlated, ("auto", True, False))
        check_choice("intervals", self.intervals, (True, False))

    def _fit_parts(
        self, parts: PartList, labels: Array, grades: Array, weights: Array
    ) -> None:
        # A grade that nothing has needs no threshold.
        self._seen = seen = np.union1d(labels, grades[grades != NO_LABEL])
        grades = np.where(grades == NO_LABEL, NO_LABEL, seen.searchsorted(grades))
        transformer = getattr(
            self, "transformer", None
        )  # only a model of fixed views has one
        views = self._scale_views(parts, grades, weights, transformer)
        training = views, seen.searchsorted(labels), weights
        objective, optima = self._optimize(training, self.C, self.tol)
        optimum = optima[-1]
        if not optimum.converged:
            message = (
                f"{type(self).__name__} did not converge. Raise max_iter or lower C."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        self.n_iter_ = optimum.n_iter
        self.log_likelihood_ = float(objective.penalty_at(optimum.point) - optimum.loss)
        self._store_in_units_of_x(objective.unpack(optimum.point))
        # A base learner's rows were picked by their predicted grades, so no interval would hold.
        is_wanted = self.intervals and transformer is None and not fitting_a_part.get()
        is_wanted = is_wanted and bool((weights == weights.round()).all())
        self._estimates = (
            self._estimate_without_penalty(training, objective, optima)
            if is_wanted
            else None
        )

    def _optimize(
        self, training: Training, C: float, tol: float, starts: Sequence[Optimum] = ()
    ) -> tuple[PenalizedLikelihood, list[Optimum]]:
        """Fit independent parts, and from there a case effect if it is asked for or promising."""
        views, labels, _ = training
        objective = PenalizedLikelihood(*training, C, correlated=False)
        if starts:
            objective.start = starts[0].point
        independent = minimize(objective, self.max_iter, tol)
        correlated = self.correlated
        if correlated == "auto":
            has_several = sum(len(view.cases) for view in views) > len(labels)
            correlated = has_several and objective.suggests_effect(independent.point)
        if not correlated:
            return objective, [independent]
        objective = PenalizedLikelihood(*training, C, correlated=True)
        objective.start[:-1] = independent.point * WIDENING
        if (
            len(starts) > 1 and abs(starts[1].point[-1]) > 1
        ):  # near 0, the loss is flat in it
            objective.start = starts[1].point
        return objective, [independent, minimize(objective, self.max_iter, tol)]

    def _estimate_without_penalty(
        self, training: Training, objective: PenalizedLikelihood, optima: list[Optimum]
    ) -> Array | None:
        """Step on from the `optima`. Returns a row of estimates and one of standard errors."""
        if self.C < NO_PENALTY:
            tol = SUMMARY_GAIN / (1 + optima[-1].loss)
            objective, optima = self._optimize(training, NO_PENALTY, tol, optima)
        optimum, to_units = optima[-1], self._to_units_of_x()
        if len(optima) > 1:
            grids = iter(FINER_GRIDS)
            while objective.peak_of_posterior(optimum.point) > SHARPEST_POSTERIOR:
                if (n_nodes := next(grids, None)) is None:
                    return None
                objective = PenalizedLikelihood(*training, NO_PENALTY, True, n_nodes)
                objective.start = optimum.point
                optimum = minimize(objective, self.max_iter, self.tol)
            to_units = block_diag(to_units, np.copysign(1, optimum.point[-1]))
        std_error = optimum.standard_errors(to_units)
        std_error[~to_units.any(axis=1)] = (
            np.nan
        )  # the data say nothing of a constant column
        return (
            np.array([to_units @ optimum.point, std_error])
            if optimum.converged
            else None
        )

    def _scale_views(
        self, parts: PartList, grades: Array, weights: Array, transformers: Any
    ) -> list[Parts]:
        """Fit each view's scaling and transformer, and return its parts."""
        self._moments, self.transformers_, views = [], [], []
        by_case = parts.cases.argsort(kind="stable")
        for v, transformer in enumerate(self._estimator_per_view(transformers)):
            own = by_case[parts.views[by_case] == v]
            features = self._view_columns(parts.X, parts.rows[own], v)
            self._moments.append(
                _standardize_in_place(features, weights[parts.cases[own]])
            )
            if transformer is not None:
                transformer = clone(transformer).fit(features)
                features = np.asarray(transformer.transform(features))
            self.transformers_.append(transformer)
            views.append(Parts(features, parts.cases[own], grades[own]))
        return views

    def _store_in_units_of_x(self, model: Coefficients) -> None:
        self.coef_, self.effect_scale_ = model.weights, abs(float(model.effect_scale))
        passed = self._seen.searchsorted(np.arange(1, len(self.classes_)))
        self.thresholds_ = model.thresholds[:, passed]
        for v, moments in enumerate(self._moments):
            if self.transformers_[v] is None:
                self.coef_[v] = self.coef_[v] / moments.scale
                self.thresholds_[v] += self.coef_[v] @ moments.mean

    def summary(self, level: float = 0.95) -> dict[str, Array]:
        """List the weights and thresholds with their standard errors, in the units of `X`.

        A penalty would bias them, so `fit` computes them without one, whatever `C` is.

        Parameters
        ----------
        level : float, default=0.95
            The confidence of the intervals.

        Returns
        -------
        dict of ndarray
            Columns for `pandas.DataFrame`: `term`, `estimate`, `std_error`, the estimate's
            interval from `low` to `high`, and `odds_ratio`, by which one more unit multiplies a
            part's odds of a higher grade. Each view has its columns, then thresholds such as
            "1|2". With a case effect, "effect_scale" comes last, and odds are within a case.
        """
        check_is_fitted(self, "classes_")
        check_range("level", level, 0, 1)
        if self._estimates is None:
            raise ValueError(
                "summary() needs a fit with intervals=True, without a transformer and "
                "not as a base learner. Any sample_weight must be whole numbers that "
                "count copies. If this was such a fit, it did not converge: raise "
                "max_iter."
            )
        self._require_known_dependence()
        estimate, std_error = self._estimates.copy()
        margin = ndtri((1 + level) / 2) * std_error
        terms, low = list(self._terms()), estimate - margin
        if len(estimate) > len(terms):
            terms.append(("effect_scale", False))
            low[-1] = max(low[-1], 0)
        names, is_weight = zip(*terms, strict=True)
        with np.errstate(over="ignore"):
            odds_ratio = np.where(is_weight, np.exp(estimate), np.nan)
        return {
            "term": np.array(names),
            "estimate": estimate,
            "std_error": std_error,
            "low": low,
            "high": estimate + margin,
            "odds_ratio": odds_ratio,
        }

    def _terms(self) -> Iterator[tuple[str, bool]]:
        """Each parameter's name, and whether it is a weight."""
        names = getattr(
            self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)]
        )
        for v, columns in enumerate(self.views_):
            whose = f" (view {v + 1})" if len(self.views_) > 1 else ""
            yield from ((names[column], True) for column in columns)
            yield from ((names[column] + whose, True) for column in self.shared_)
            yield from (
                (f"{a}|{b}{whose}", False)
                for a, b in pairwise(self.grades_[self._seen])
            )

    def _to_units_of_x(self) -> Array:
        """The matrix that turns scaled weights and gaps into `coef_` and `thresholds_`."""
        summing = np.tri(len(self._seen) - 1)
        blocks = []
        for moments in self._moments:
            width = len(moments.scale)
            per_unit = moments.varies / moments.scale
            block = block_diag(np.diag(per_unit), summing)
            block[width:, :width] = moments.mean * per_unit
            blocks.append(block)
        return block_diag(*blocks)

    def _margins(self, parts: PartList) -> Array:
        """Each part's margin at every grade, in shape (n_classes, n_parts)."""
        margins = np.full((len(self.classes_), len(parts.rows)), np.inf)
        for v, moments in enumerate(self._moments):
            if not (own := parts.views == v).any():
                continue
            raw = self._view_columns(parts.X, parts.rows[own], v)
            if self.transformers_[v] is None:
                features = np.where(np.isnan(raw), moments.mean, raw)
            else:
                features = np.asarray(
                    self.transformers_[v].transform(moments.standardize(raw))
                )
            margins[:-1, own] = self.thresholds_[v, :, None] - features @ self.coef_[v]
        return margins

    def _effects(self) -> tuple[Array, Array]:
        """The amounts by which the case effect can raise a score, and their probabilities."""
        nodes, prior = effect_nodes(self.effect_scale_ > 0)
        return self.effect_scale_ * nodes, prior

    def _case_cdfs(self, parts: PartList) -> Array:
        margins = self._margins(parts)
        cdfs = np.zeros((len(self.classes_), parts.n_cases))
        for effect, prior in zip(*self._effects(), strict=True):
            log_cdfs = log_logistic(margins - effect)
            cdfs += prior * np.exp(sum_by(parts.cases, parts.n_cases, log_cdfs))
        return (cdfs / cdfs[-1]).T

    def _given_labels(self, parts: PartList, labels: Array) -> Array:
        effects, prior = self._effects()
        each = np.arange(len(parts.rows))
        label = labels[parts.cases]
        padded = np.vstack([np.full(len(each), -np.inf), self._margins(parts)])
        lower, upper = (padded[label + end, each] - effects[:, None] for end in (0, 1))

        # All of this is given that no part exceeds the label, and runs over (effect, part).
        # The bounds let a label that the model deems impossible fall on all its parts alike.
        log_upto = np.maximum(log_logistic(upper), -1e4)
        log_misses = (log_logistic(lower) - log_upto).clip(-1e4, -1e-300)
        log_all_miss = sum_by(parts.cases, parts.n_cases, log_misses)[:, parts.cases]
        log_joint = np.log(prior)[:, None] + sum_by(
            parts.cases, parts.n_cases, log_upto
        )
        posterior = softmax(log_joint, axis=0)[:, parts.cases]
        any_reaches = (posterior * -np.expm1(log_all_miss)).sum(axis=0)
        another_reaches = posterior * -np.expm1(log_all_miss - log_misses)

        # A part is below the label only if another one reaches it.
        cdfs = np.zeros((len(self.classes_), len(each)))
        for k, margins in enumerate(padded[1:]):
            log_cdf = np.minimum(
                log_logistic(margins - effects[:, None]) - log_upto, log_misses
            )
            cdfs[k] = (another_reaches * np.exp(log_cdf)).sum(axis=0)
        given = np.diff(cdfs.T, prepend=0)
        given[each, label] = (posterior * -np.expm1(log_misses)).sum(axis=0)
        return given / any_reaches[:, None]
