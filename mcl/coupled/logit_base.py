"""What the two likelihood models share. Each view that a row has is one part of the row's case."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mcl._base import Array, Moments, check_choice, check_range
from mcl._ties import first_highest, lower_median
from mcl.coupled.base import GradeClassifier
from mcl.coupled.cases import Cases, check_grades, part_codes, with_part_grades
from mcl.coupled.newton import minimize
from mcl.coupled.objective import (
    WIDENING,
    Coefficients,
    Parts,
    PenalizedLikelihood,
    effect_nodes,
    log_logistic,
    sum_by,
)
from mcl.labels import (
    NO_LABEL,
    encode_grades,
    grade_codes,
    read_labels,
    stated_order,
    warn_if_renumbering_would_hide,
)
from mcl.views import _columns, present_views, resolve_views

SCALING_ROWS = 16_384  # at a time, or the temporary arrays would be several times the input


def _standardize_in_place(features: Array) -> Moments:
    first, *others = np.split(features, range(SCALING_ROWS, len(features), SCALING_ROWS))
    moments = Moments(first)
    for rows in others:
        moments.update(rows)
    for rows in (first, *others):
        rows[:] = moments.standardize(rows)
    return moments


class Margins(NamedTuple):
    """The parts of some rows: where each is, and its margin at every grade."""

    present: Array  # (n_rows, n_views)
    rows: Array
    views: Array
    values: Array  # (n_classes, n_parts)


class LogitOfMaximum(GradeClassifier):
    classes: ArrayLike | None
    shared: Any
    C: float
    correlated: bool
    empty: str
    decision: str
    max_iter: int
    tol: float
    transformer: Any = None

    def _check_parameters(self) -> None:
        check_choice("decision", self.decision, ("mode", "median"))
        check_choice("empty", self.empty, ("error", "lowest"))
        check_range("C", self.C, 1e-12)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("tol", self.tol, 0)
        if self.correlated not in (True, False):
            raise ValueError(f"correlated must be True or False; got {self.correlated!r}.")

    def _read_parts(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        """The features, and which views each row has. Shared columns make no view present."""
        features = self._read_features(X, reset=reset)
        if reset:
            self._resolve_columns()
        present = present_views(features, self.views_)
        if self.empty == "error" and len(empty := np.flatnonzero(~present.any(axis=1))):
            raise ValueError(
                f"Row {empty[0]} of X has no view: all its view columns are NaN. "
                'If that means "nothing found", and so the lowest grade, pass empty="lowest".'
            )
        return features, present

    def _resolve_columns(self) -> None:
        layout = self.n_features_in_, getattr(self, "feature_names_in_", None)
        self.views_, self.shared_ = resolve_views(self.views, *layout), np.array([], dtype=int)
        if self.shared is None or (isinstance(self.shared, list | tuple) and not self.shared):
            return
        self.shared_ = _columns(self.shared, "shared", *layout)
        if self.views is None:
            self.views_ = [np.setdiff1d(self.views_[0], self.shared_)]
        uses = np.bincount(np.concatenate([*self.views_, self.shared_]))
        if uses.max() > 1:
            column = uses.argmax() if layout[1] is None else repr(layout[1][uses.argmax()])
            raise ValueError(f"Column {column} is listed twice in views and shared. List it once.")

    def _read_grades(
        self, y: ArrayLike, grades: ArrayLike | None, name: str, shape: tuple[int, ...], most: int
    ) -> tuple[Array, Array]:
        """Set `classes_`, and code `y` and the parts' `grades`. No case has over `most` parts."""
        classes, codes = encode_grades(y, self.classes, shape[0], most)
        warn_if_renumbering_would_hide(classes)
        if grades is None:
            self.classes_ = classes
            return codes, np.full(shape, NO_LABEL)
        stated = stated_order(y, self.classes) is not None
        self.classes_ = classes if stated else with_part_grades(classes, grades)
        codes = grade_codes(classes, self.classes_)[codes]
        return codes, part_codes(grades, name, shape, self.classes_)

    def _fit_parts(
        self, X: Array, present: Array, cases: Cases, labels: Array, grades: Array
    ) -> Self:
        """Fit on each case's label, and on the parts' `grades`, which are shaped as `present`."""
        self._require_every_view(present)
        check_grades(cases, labels, present, grades, self.classes_)
        sizes = np.bincount(cases.of_row, present.sum(axis=1))
        self._saw_part_grade = bool((sizes == 1).any() or (grades != NO_LABEL).any())

        # A case without parts has probability 1, and a grade that nothing has needs no threshold.
        case_of_row, labels = ((sizes > 0).cumsum() - 1)[cases.of_row], labels[sizes > 0]
        seen = np.union1d(labels, grades[grades != NO_LABEL])
        grades = np.where(grades == NO_LABEL, NO_LABEL, seen.searchsorted(grades))
        views = self._scale_views(X, present, case_of_row, grades)

        labels = seen.searchsorted(labels)
        objective = PenalizedLikelihood(views, labels, self.C, correlated=False)
        optimum, self.n_iter_, converged = minimize(objective, self.max_iter, self.tol)
        if self.correlated:
            # The independent fit costs less than one step of this one, and saves several.
            objective = PenalizedLikelihood(views, labels, self.C, correlated=True)
            objective.start[:-1] = optimum * WIDENING
            optimum, self.n_iter_, converged = minimize(objective, self.max_iter, self.tol)
        if not converged:
            message = f"{type(self).__name__} did not converge. Raise max_iter or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self._store_in_units_of_x(objective.unpack(optimum), seen)
        return self

    def _view_columns(self, X: Array, rows: Array, v: int) -> Array:
        return X[rows[:, None], np.concatenate([self.views_[v], self.shared_])]

    def _scale_views(self, X: Array, present: Array, cases: Array, grades: Array) -> list[Parts]:
        """Fit each view's scaling and transformer, and return its parts."""
        self._moments, self.transformers_, views = [], [], []
        by_case = cases.argsort(kind="stable")
        for v, transformer in enumerate(self._estimator_per_view(self.transformer)):
            rows = by_case[present[by_case, v]]
            features = self._view_columns(X, rows, v)
            self._moments.append(_standardize_in_place(features))
            if transformer is not None:
                transformer = clone(transformer).fit(features)
                features = np.asarray(transformer.transform(features))
            self.transformers_.append(transformer)
            views.append(Parts(features, cases[rows], grades[rows, v]))
        return views

    def _store_in_units_of_x(self, model: Coefficients, seen: Array) -> None:
        self.coef_, self.effect_scale_ = model.weights, abs(float(model.effect_scale))
        self.thresholds_ = model.thresholds[:, seen.searchsorted(range(1, len(self.classes_)))]
        for v, moments in enumerate(self._moments):
            if self.transformers_[v] is None:
                self.coef_[v] = self.coef_[v] / moments.scale
                self.thresholds_[v] += self.coef_[v] @ moments.mean

    def _margins(self, X: ArrayLike) -> Margins:
        X, present = self._read_parts(X)
        views, rows = np.nonzero(present.T)
        values = np.full((len(self.classes_), len(rows)), np.inf)
        for v in np.flatnonzero(present.any(axis=0)).tolist():
            raw, moments = self._view_columns(X, rows[views == v], v), self._moments[v]
            if self.transformers_[v] is None:
                features = np.where(np.isnan(raw), moments.mean, raw)
            else:
                features = np.asarray(self.transformers_[v].transform(moments.standardize(raw)))
            values[:-1, views == v] = self.thresholds_[v, :, None] - features @ self.coef_[v]
        return Margins(present, rows, views, values)

    def _effects(self) -> tuple[Array, Array]:
        """The amounts by which the case effect can raise a score, and their probabilities."""
        nodes, prior = effect_nodes(self.effect_scale_ > 0)
        return self.effect_scale_ * nodes, prior

    def _cdfs(self, margins: Margins, owners: Array, n_owners: int) -> Array:
        """P(the highest grade of an owner's parts <= k), in shape (n_owners, n_classes)."""
        cdfs = np.zeros((len(self.classes_), n_owners))
        for effect, prior in zip(*self._effects(), strict=True):
            cdfs += prior * np.exp(sum_by(owners, n_owners, log_logistic(margins.values - effect)))
        return (cdfs / cdfs[-1]).T

    def _decide(self, cdfs: Array) -> Array:
        if self.decision == "median":
            return self.classes_[lower_median(cdfs)]
        return self.classes_[first_highest(np.diff(cdfs, prepend=0))]

    def _causes(self, margins: Margins, y: ArrayLike, cases: Cases) -> Array:
        """P(a part's grade is its case's label, given that label), shaped as `present`."""
        self._warn_if_no_part_grade_was_seen()
        labels = cases.one_each(grade_codes(read_labels(y, len(cases.of_row)), self.classes_))
        owners, (effects, prior) = cases.of_row[margins.rows], self._effects()
        parts = np.arange(len(owners))
        padded = np.vstack([np.full(len(parts), -np.inf), margins.values])
        lower, upper = (padded[labels[owners] + end, parts] - effects[:, None] for end in (0, 1))
        # The floors let a label that the model deems impossible fall on all its parts alike.
        log_upto = np.maximum(log_logistic(upper), -1e4)
        log_misses = np.minimum(log_logistic(lower) - log_upto, -1e-300)  # given at most the label
        # Given that no part exceeds the label: the effect's posterior, and then who reaches it.
        log_joint = np.log(prior)[:, None] + sum_by(owners, len(cases), log_upto)
        posterior = softmax(log_joint, axis=0)[:, owners]
        this_reaches = -np.expm1(log_misses)
        any_reaches = -np.expm1(sum_by(owners, len(cases), log_misses))[:, owners]
        causes = np.zeros(margins.present.shape)
        causes[margins.rows, margins.views] = (posterior * this_reaches).sum(axis=0) / (
            posterior * any_reaches
        ).sum(axis=0)
        return causes

    def _warn_if_no_part_grade_was_seen(self) -> None:
        if not self._saw_part_grade:
            message = (
                "The training data had neither single-part cases nor graded parts, so the parts' "
                "grades and causes rest on the independence assumption alone and can be far off. "
                "Grade the parts of some cases, and consider correlated=True."
            )
            warnings.warn(message, UserWarning, stacklevel=4)
