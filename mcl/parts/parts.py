"""Max-coupled learning by maximum likelihood, for cases with any number of parts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.utils.metadata_routing import MetadataRequest

from mcl._base import Array
from mcl.labels import read_labels
from mcl.parts.cases import Cases
from mcl.parts.logit_base import LogitOfMaximum
from mcl.parts.parts_base import MaxOfParts
from mcl.scoring import requesting, weights_of


class MaxOfPartsLogit(MaxOfParts, LogitOfMaximum):
    r"""One ordinal regression for all the parts of a case, whose grade is that of its worst part.

    A row is a part, such as a finding, and `cases` says whose. A part has
    :math:`F(k \mid x) = \sigma(\theta_k - w^\top x)`, and a case has
    :math:`P(y \le k) = \prod F(k \mid x)` over its rows, in any order. This carries the problem of
    paper A, section 3, from two views to any number of parts. Cases of one part reduce it to
    ordinal regression. If the cases are all of one size, the parts' own grades are withheld
    until there are some `part_grades`, or `correlated` is False.
    With two grades, it is noisy-OR multiple-instance regression, as in group testing.
    For searches and cross-validation, wrap it in :class:`CaseClassifier`.

    Parameters
    ----------
    views : list of slices, index lists or lists of column names, default=None
        The columns of each kind of part, such as masses and calcifications. A row fills those
        of one kind and has NaN in the others. Each kind has its own weights and thresholds.
        None is one model for all parts.
    classes, shared, empty, decision, C, correlated, intervals, max_iter, tol
        As in :class:`MaxCoupledLogit`. The effect of `correlated` is one per case. With
        `empty="lowest"`, a case without parts is one row with NaN in all but the shared columns.

    Attributes
    ----------
    classes_, grades_, coef_, thresholds_, effect_scale_, log_likelihood_, n_iter_, can_grade_parts_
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


class _OnePerCase(ClassifierMixin, BaseEstimator):
    """A fitted model as a scorer must see it: with one answer for each case."""

    def __init__(self, model: Any, cases: ArrayLike, rows: Array) -> None:
        self.model, self.cases, self.rows, self.classes_ = (
            model,
            cases,
            rows,
            model.classes_,
        )

    def predict(self, X: ArrayLike) -> Array:
        return self.model.predict(X, cases=self.cases)[self.rows]

    def predict_proba(self, X: ArrayLike) -> Array:
        return self.model.predict_proba(X, cases=self.cases)[self.rows]


@dataclass
class _CaseScorer:
    scorer: Callable[..., float]

    def __call__(
        self,
        model: Any,
        X: ArrayLike,
        y: ArrayLike,
        cases: Any = None,
        sample_weight: Any = None,
    ) -> float:
        if cases is None:
            raise ValueError(
                "case_scorer needs cases. In a search, use mcl.CaseClassifier with a plain scorer, "
                "or pass them after sklearn.set_config(enable_metadata_routing=True)."
            )
        grouped = Cases(cases, np.shape(X)[0])
        labels = grouped.one_each(read_labels(y, len(grouped.of_row)))
        weights = weights_of(grouped.first_row, sample_weight)
        return self.scorer(
            _OnePerCase(model, cases, grouped.first_row), X, labels, **weights
        )

    def get_metadata_routing(self) -> MetadataRequest:
        return requesting("cases", "sample_weight")


def case_scorer(scoring: str | Callable[..., float]) -> Callable[..., float]:
    """Wrap a scikit-learn scorer, or its name, so that it scores each case once.

    A plain scorer would hold each part's own grade against the label of its case. In a search
    this one needs metadata routing, which :class:`CaseClassifier` does without.

    Parameters
    ----------
    scoring : str or callable

    Returns
    -------
    callable
        A scorer that also takes `cases`.

    Examples
    --------
    >>> X, y, cases = [[1], [9], [2], [8]], [2, 2, 1, 2], ["a", "a", "b", "c"]
    >>> model = mcl.MaxOfPartsLogit(C=100).fit(X, y, cases)
    >>> float(mcl.case_scorer("accuracy")(model, X, y, cases=cases))
    1.0
    """
    return _CaseScorer(get_scorer(scoring))
