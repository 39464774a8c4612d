"""What both logits do: scale each view, fit, and report in the units of X."""

import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtri
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mcl._base import Array, check_choice, check_range, fitting_a_part
from mcl._moments import Moments
from mcl.labels import NO_LABEL
from mcl.ordinal.chunk import Coefficients, Parts
from mcl.ordinal.newton import Optimum
from mcl.ordinal.part_list import PartList
from mcl.parts.case_effect import CaseEffect
from mcl.parts.logit_fit import LogitProblem

# Scaling all rows at once would make temporary arrays of several times the input.
SCALING_ROWS = 16_384


class LogitMixin:
    """Makes a `WorstPartClassifier` an ordinal regression for each view."""

    # The estimator declares these parameters,
    C: float
    correlated: bool | str
    intervals: bool
    max_iter: int
    tol: float
    # and its base supplies these.
    classes_: Array
    grades_: Array
    views_: list[Array]
    shared_: Array
    n_features_in_: int
    _columns_of_views: Callable[..., list[Array]]
    _require_known_dependence: Callable[..., None]

    _how_to_state_dependence: ClassVar[str] = (
        "with correlated=False if the parts are independent"
    )

    def _check_own_parameters(self) -> None:
        check_range("C", self.C, 1e-12)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("tol", self.tol, 0)
        check_choice("correlated", self.correlated, ("auto", True, False))
        check_choice("intervals", self.intervals, (True, False))

    def _dependence_was_stated(self) -> bool:
        return not self.correlated and self.effect_scale_ == 0

    def _transformer_per_view(self) -> list[Any]:
        return [None] * len(self.views_)

    def _fit_parts(
        self, parts: PartList, labels: Array, grades: Array, weights: Array
    ) -> None:
        # A grade that nothing has needs no threshold, so number only the others.
        is_graded = grades != NO_LABEL
        self._seen = np.union1d(labels, grades[is_graded])
        labels = self._seen.searchsorted(labels)
        grades = np.where(is_graded, self._seen.searchsorted(grades), NO_LABEL)

        views = self._scale_views(parts, grades, weights)
        problem = LogitProblem(
            views, labels, weights, self.correlated, self.max_iter, self.tol
        )
        fit = problem.fit(self.C)
        objective, optimum, _ = fit
        if not optimum.converged:
            name = type(self).__name__
            message = f"{name} did not converge. Raise max_iter or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        self.n_iter_ = optimum.n_iter
        self.log_likelihood_ = float(objective.penalty_at(optimum.point) - optimum.loss)
        self._store_in_units_of_x(objective.unpack(optimum.point))

        self._estimates = None
        if self.intervals and self._errors_would_hold(weights):
            unpenalised = problem.fit_without_penalty(fit, self.C)
            if unpenalised is not None:
                self._estimates = self._estimates_and_errors(unpenalised)

    def _scale_views(
        self, parts: PartList, grades: Array, weights: Array
    ) -> list[Parts]:
        """Fit each view's scaling and transformer, and return its parts."""
        self._moments = []
        self.transformers_ = []
        views = []
        columns = self._columns_of_views()
        by_case = parts.cases.argsort(kind="stable")
        for v, transformer in enumerate(self._transformer_per_view()):
            own = by_case[parts.views[by_case] == v]
            cases = parts.cases[own]
            features = parts.X[parts.rows[own, None], columns[v]]
            self._moments.append(_standardize_in_place(features, weights[cases]))
            if transformer is not None:
                transformer = clone(transformer).fit(features)
                features = np.asarray(transformer.transform(features))
            self.transformers_.append(transformer)
            views.append(Parts(features, cases, grades[own]))
        return views

    def _store_in_units_of_x(self, model: Coefficients) -> None:
        self.coef_ = model.weights
        self.effect_scale_ = abs(float(model.effect_scale))
        # A grade that nothing had lies between two equal thresholds.
        n_seen_below = self._seen.searchsorted(np.arange(1, len(self.classes_)))
        self.thresholds_ = model.thresholds[:, n_seen_below]
        for v, moments in enumerate(self._moments):
            if self.transformers_[v] is None:
                self.coef_[v] = self.coef_[v] / moments.scale
                self.thresholds_[v] += self.coef_[v] @ moments.mean

    def _margins(self, parts: PartList) -> Array:
        """Each part's thresholds less its score, shaped (grade, part)."""
        margins = np.full((len(self.classes_), len(parts.rows)), np.inf)
        for v, columns in enumerate(self._columns_of_views()):
            own = parts.views == v
            if own.any():
                features = self._features(v, parts.X[parts.rows[own, None], columns])
                scores = features @ self.coef_[v]
                margins[:-1, own] = self.thresholds_[v, :, None] - scores
        return margins

    def _features(self, v: int, raw: Array) -> Array:
        """What the weights of view `v` multiply. A missing value counts as the mean."""
        moments = self._moments[v]
        transformer = self.transformers_[v]
        if transformer is None:
            return np.where(np.isnan(raw), moments.mean, raw)
        return np.asarray(transformer.transform(moments.standardize(raw)))

    def _case_cdfs(self, parts: PartList) -> Array:
        effect = CaseEffect(self.effect_scale_, parts.cases, parts.n_cases)
        return effect.case_cdfs(self._margins(parts)).T

    def _given_labels(self, parts: PartList, labels: Array) -> Array:
        effect = CaseEffect(self.effect_scale_, parts.cases, parts.n_cases)
        return effect.given_label(self._margins(parts), labels).T

    def summary(self, level: float = 0.95) -> dict[str, Array]:
        """List the weights and thresholds with standard errors, in the units of `X`.

        A penalty would bias them, so `fit` computes them without one, whatever `C` is.

        Parameters
        ----------
        level : float, default=0.95
            The confidence of the intervals.

        Returns
        -------
        dict of ndarray
            Columns for `pandas.DataFrame`: `term`, `estimate`, `std_error`, the
            estimate's interval from `low` to `high`, and `odds_ratio`, by which one
            more unit multiplies a part's odds of a higher grade. Each view has its
            columns, then thresholds such as "1|2". With a case effect, "effect_scale"
            comes last, and odds are within a case.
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
        low = estimate - margin
        terms = list(self._terms())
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

    def _errors_would_hold(self, weights: Array) -> bool:
        if fitting_a_part.get():  # a base learner's rows were picked by their grades
            return False
        if any(transformer is not None for transformer in self.transformers_):
            return False
        return bool((weights == weights.round()).all())

    def _estimates_and_errors(self, optimum: Optimum) -> Array:
        """A row of estimates and a row of standard errors, in the units of X."""
        to_units = self._to_units_of_x()
        has_effect = len(optimum.point) > len(to_units)
        if has_effect:
            sign_of_scale = np.copysign(1, optimum.point[-1])
            to_units = block_diag(to_units, sign_of_scale)
        std_error = optimum.standard_errors(to_units)
        is_constant_column = ~to_units.any(axis=1)
        std_error[is_constant_column] = np.nan
        return np.array([to_units @ optimum.point, std_error])

    def _to_units_of_x(self) -> Array:
        """The matrix that turns scaled weights and gaps into weights and thresholds."""
        summing = np.tri(len(self._seen) - 1)
        blocks = []
        for moments in self._moments:
            width = len(moments.scale)
            per_unit = moments.varies / moments.scale
            block = block_diag(np.diag(per_unit), summing)
            block[width:, :width] = moments.mean * per_unit
            blocks.append(block)
        return block_diag(*blocks)

    def _terms(self) -> Iterator[tuple[str, bool]]:
        """Each parameter's name, and whether it is a weight."""
        numbered = [f"x{i}" for i in range(self.n_features_in_)]
        names = getattr(self, "feature_names_in_", numbered)
        for v, columns in enumerate(self.views_):
            whose = f" (view {v + 1})" if len(self.views_) > 1 else ""
            for column in columns:
                yield names[column], True
            for column in self.shared_:
                yield names[column] + whose, True
            for lower, higher in pairwise(self.grades_[self._seen]):
                yield f"{lower}|{higher}{whose}", False


def _standardize_in_place(features: Array, weights: Array) -> Moments:
    starts = range(0, len(features), SCALING_ROWS)
    blocks = [slice(start, start + SCALING_ROWS) for start in starts]
    moments = Moments(features[blocks[0]], weights[blocks[0]])
    for rows in blocks[1:]:
        moments.update(features[rows], weights[rows])
    for rows in blocks:
        features[rows] = moments.standardize(features[rows])
    return moments
