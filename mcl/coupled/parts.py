"""Max-coupled learning by maximum likelihood, for cases with any number of parts."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score, get_scorer
from sklearn.utils.metadata_routing import MetadataRequest

from mcl._base import Array
from mcl.coupled.cases import Cases
from mcl.coupled.logit_base import LogitOfMaximum
from mcl.labels import NO_LABEL, read_labels
from mcl.scoring import score_in_order
from mcl.views import Views


class MaxOfPartsLogit(LogitOfMaximum):
    r"""One ordinal regression for all the parts of a case, whose grade is that of its worst part.

    A row is a part, such as a finding, and `cases` says whose. A part has
    :math:`F(k \mid x) = \sigma(\theta_k - w^\top x)`, and a case has
    :math:`P(y \le k) = \prod F(k \mid x)` over its rows, in any order. This carries the problem of
    paper A, section 3, from two views to any number of parts. Cases of one part reduce it to
    ordinal regression. Without such cases or some `part_grades`, asking for the parts' own
    grades warns.

    Parameters
    ----------
    views : list of slices, index lists or lists of column names, default=None
        The columns of each kind of part, such as masses and calcifications. A row fills those
        of one kind and has NaN in the others. Each kind has its own weights and thresholds.
        None is one model for all parts.
    classes, shared, C, correlated, empty, decision, max_iter, tol
        As in :class:`MaxCoupledLogit`. The effect of `correlated` is one per case. With
        `empty="lowest"`, a case without parts is one row with NaN in all but the shared columns.

    Attributes
    ----------
    classes_, coef_, thresholds_, effect_scale_, n_iter_
        As in :class:`MaxCoupledLogit`, with one entry of `coef_` and `thresholds_` for each kind.

    Examples
    --------
    >>> sizes, patients = [[1], [9], [2], [8], [1], [2]], ["a", "a", "b", "c", "d", "d"]
    >>> model = mcl.MaxOfPartsLogit(C=100).fit(sizes, [2, 2, 1, 2, 1, 1], cases=patients)
    >>> model.predict([[1], [9]], cases=["e", "e"]).tolist()  # the patient's grade
    [2, 2]
    >>> model.predict([[1], [9]]).tolist()  # each finding's own
    [1, 2]
    >>> model.predict_cause([[1], [9]], [2, 2], cases=["e", "e"]).round(1).tolist()
    [0.0, 1.0]
    """

    # With metadata routing on, these arrive without a call to set_fit_request and its kin.
    __metadata_request__fit: ClassVar = {"cases": True, "part_grades": True}
    __metadata_request__predict: ClassVar = {"cases": True}
    __metadata_request__predict_proba: ClassVar = {"cases": True}
    __metadata_request__score: ClassVar = {"cases": True}

    def __init__(
        self,
        *,
        views: Views = None,
        classes: ArrayLike | None = None,
        shared: slice | Sequence[int] | Sequence[str] | None = None,
        C: float = 1.0,
        correlated: bool = False,
        empty: str = "error",
        decision: str = "mode",
        max_iter: int = 200,
        tol: float = 1e-10,
    ) -> None:
        self.views = views
        self.classes = classes
        self.shared = shared
        self.C = C
        self.correlated = correlated
        self.empty = empty
        self.decision = decision
        self.max_iter = max_iter
        self.tol = tol

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        cases: ArrayLike | None = None,
        part_grades: ArrayLike | None = None,
    ) -> Self:
        """Fit on one row per part, where `y` repeats the grade of the row's case.

        `cases` holds each row's case id; without it each row is a case. `part_grades` holds
        each row's own grade where it is known, and NaN or None elsewhere.
        """
        self._check_parameters()
        X, present = self._read_parts(X, reset=True)
        grouped = Cases(cases, len(X))
        most = np.bincount(grouped.of_row).max()
        self._had_several_parts = bool(most > 1)
        codes, own = self._read_grades(y, part_grades, "part_grades", (len(X),), most)
        # The grade of a row without a part stays in, to be refused.
        grades = np.where(present | ~present.any(axis=1, keepdims=True), own[:, None], NO_LABEL)
        return self._fit_parts(X, present, grouped, grouped.one_each(codes), grades)

    def _read_parts(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        features, present = super()._read_parts(X, reset=reset)
        if len(mixed := np.flatnonzero(present.sum(axis=1) > 1)):
            raise ValueError(
                f"Row {mixed[0]} of X has values in several views, but a row is one part. "
                "Put NaN in the columns of the other kinds, and list common columns in shared."
            )
        return features, present

    def _row_cdfs(self, X: ArrayLike, cases: ArrayLike | None) -> Array:
        margins = self._margins(X)
        if cases is None:
            self._warn_if_no_part_grade_was_seen()
        grouped = Cases(cases, len(margins.present))
        return self._cdfs(margins, grouped.of_row[margins.rows], len(grouped))[grouped.of_row]

    def predict(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        """Return on each row its case's grade, or without `cases` the part's own grade."""
        return self._decide(self._row_cdfs(X, cases))

    def predict_proba(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        """Return the distribution behind `predict`, in shape (n_rows, n_classes)."""
        return np.diff(self._row_cdfs(X, cases), prepend=0)

    def predict_cause(self, X: ArrayLike, y: ArrayLike, cases: ArrayLike) -> Array:
        """Return the probability that each part's grade is its case's label `y`, given that label.

        Parts can tie at the maximum, so the rows of a case sum to 1 or more.
        """
        margins = self._margins(X)
        return self._causes(margins, y, Cases(cases, len(margins.present))).sum(axis=1)

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        cases: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Return the share of cases graded rightly. A case counts once, whatever its size."""
        predicted = self.predict(X, cases)
        if cases is None and self._had_several_parts:
            message = (
                "score got no cases, so it takes y for the parts' own grades. In a search, turn on "
                "scikit-learn's metadata routing and pass scoring=mcl.case_scorer(...)."
            )
            warnings.warn(message, UserWarning, stacklevel=2)
        grouped = Cases(cases, len(predicted))
        labels = grouped.one_each(read_labels(y, len(predicted)))
        if sample_weight is not None:
            sample_weight = grouped.one_each(np.asarray(sample_weight), "sample_weight")
        predicted = predicted[grouped.first_row]
        return float(accuracy_score(labels, predicted, sample_weight=sample_weight))


class _OnePerCase(ClassifierMixin, BaseEstimator):
    """A fitted model as a scorer must see it: with one answer for each case."""

    def __init__(self, model: Any, cases: ArrayLike, rows: Array) -> None:
        self.model, self.cases, self.rows, self.classes_ = model, cases, rows, model.classes_

    def predict(self, X: ArrayLike) -> Array:
        return self.model.predict(X, cases=self.cases)[self.rows]

    def predict_proba(self, X: ArrayLike) -> Array:
        return self.model.predict_proba(X, cases=self.cases)[self.rows]


@dataclass
class _CaseScorer:
    scorer: Callable[..., float]

    def __call__(self, model: Any, X: ArrayLike, y: ArrayLike, cases: Any = None) -> float:
        if cases is None:
            raise ValueError(
                "case_scorer needs cases. In a search or cross-validation, pass them after "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        grouped = Cases(cases, np.shape(X)[0])
        labels = grouped.one_each(read_labels(y, len(grouped.of_row)))
        return score_in_order(self.scorer, _OnePerCase(model, cases, grouped.first_row), X, labels)

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner="case_scorer")
        request.score.add_request(param="cases", alias=True)
        return request


def case_scorer(scoring: str | Callable[..., float]) -> Callable[..., float]:
    """Wrap a scikit-learn scorer, or its name, so that it scores each case once.

    A plain scorer calls `predict` without `cases`, and so would hold each part's own grade
    against the label of its case.

    Examples
    --------
    >>> X, y, cases = [[1], [9], [2], [8]], [2, 2, 1, 2], ["a", "a", "b", "c"]
    >>> model = mcl.MaxOfPartsLogit(C=100).fit(X, y, cases)
    >>> float(mcl.case_scorer("accuracy")(model, X, y, cases=cases))
    1.0
    """
    return _CaseScorer(get_scorer(scoring))
