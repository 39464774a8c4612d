"""Scores that respect the order of grades and pass over unlabelled rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score, get_scorer, mean_absolute_error
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import MetadataRequest

from mcl._base import Array, fitting_a_part
from mcl.labels import (
    category_order,
    encode_partial_labels,
    grade_codes,
    read_labels,
    read_partial_labels,
    refuse_renumbered,
)


def neg_grade_error(
    estimator: Any, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """Score by minus the mean absolute error in grades, which may be text.

    Each step along the estimator's `classes`, or along an ordered Categorical `y`,
    costs 1. Without either, numeric grades cost their difference. The cost never
    depends on which grades a fold happens to have.

    Parameters
    ----------
    estimator : fitted classifier
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    sample_weight : array-like of shape (n_samples,), default=None

    Returns
    -------
    float

    Examples
    --------
    >>> model = mcl.MaxCoupledClassifier(views=[[0]], classes=["low", "mid", "high"])
    >>> model = model.fit([[0], [1]], ["low", "low"])
    >>> mcl.neg_grade_error(model, [[0], [1]], ["low", "high"])
    -1.0
    """
    predicted = np.asarray(estimator.predict(X))
    truth = read_labels(y, len(predicted))
    order = _setting(estimator, "classes")
    if order is None:
        order = category_order(y)
    if order is not None:
        truth = grade_codes(truth, np.asarray(order))
        predicted = grade_codes(predicted, np.asarray(order))
    elif isinstance(truth[0], str):
        raise ValueError(
            "Text grades need the estimator's classes, or an ordered Categorical y."
        )
    truth = truth.astype(float)
    predicted = predicted.astype(float)
    return -float(mean_absolute_error(truth, predicted, sample_weight=sample_weight))


def _setting(estimator: Any, name: str) -> Any:
    """Return a parameter of an estimator, or of one inside a pipeline or a search."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for path, value in settings.items():
        if path.rsplit("__")[-1] == name and value is not None:
            return value
    return None


def _weights_of(rows: Array, sample_weight: ArrayLike | None) -> dict[str, Array]:
    """Return the keyword that gives a scorer these rows' weights, if there are any."""
    if sample_weight is None:
        return {}
    return {"sample_weight": np.asarray(sample_weight)[rows]}


def _labeled_rows(y: ArrayLike, unlabeled: Any, n_samples: int) -> tuple[Array, Array]:
    """Return the positions of the labelled rows, and their labels."""
    labels, labeled = read_partial_labels(y, unlabeled, n_samples)
    rows = np.flatnonzero(labeled)
    if len(rows) == 0:
        raise ValueError(
            "There is no labelled row to score. Stratify or shuffle the folds."
        )
    return rows, np.array(labels[rows].tolist())


@dataclass
class _LabeledScorer:
    scorer: Callable[..., float]
    unlabeled: Any

    def __call__(
        self, estimator: Any, X: ArrayLike, y: ArrayLike, sample_weight: Any = None
    ) -> float:
        mark = self.unlabeled
        if mark is None:
            mark = _setting(estimator, "unlabeled")
        rows, labels = _labeled_rows(y, mark, np.shape(X)[0])
        weights = _weights_of(rows, sample_weight)
        return self.scorer(estimator, _safe_indexing(X, rows), labels, **weights)

    def get_metadata_routing(self) -> MetadataRequest:
        """Under metadata routing, take the weights whenever they are given."""
        request = MetadataRequest(owner="scorer")
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """A search with several scorers asks this of each one."""
        return True


def labeled_scorer(
    scoring: str | Callable[..., float], *, unlabeled: Any = None
) -> Callable[..., float]:
    """Wrap a scikit-learn scorer, or its name, so that it skips the unlabelled rows.

    Parameters
    ----------
    scoring : str or callable
    unlabeled : label, default=None
        The mark of those rows. None means the estimator's own.

    Returns
    -------
    callable
        For the `scoring` of a search or a cross-validation.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], [0, 0, -1, -1, 1, 1]
    >>> model = mcl.SemiSupervisedLDA(unlabeled=-1).fit(X, y)
    >>> float(mcl.labeled_scorer("f1_macro")(model, X, y))
    1.0
    """
    return _LabeledScorer(get_scorer(scoring), unlabeled)


class UnlabeledMixin:
    """Reads and scores labels among which `unlabeled` marks some rows."""

    unlabeled: Any
    predict: Callable[..., Array]

    def _read_labels(self, y: ArrayLike, n_samples: int) -> Array:
        """Learn `classes_`, and return each row's code or NO_LABEL."""
        self.classes_, codes = encode_partial_labels(y, self.unlabeled, n_samples)
        if not fitting_a_part.get():
            refuse_renumbered(y, codes, self.unlabeled)
        return codes

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the accuracy on the labelled rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None

        Returns
        -------
        float
        """
        predicted = self.predict(X)
        rows, labels = _labeled_rows(y, self.unlabeled, len(predicted))
        weights = _weights_of(rows, sample_weight)
        return float(accuracy_score(labels, predicted[rows], **weights))
