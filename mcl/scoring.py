"""Scores that respect the order of grades and pass over unlabelled rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score, get_scorer
from sklearn.utils import _safe_indexing

from mcl._base import Array
from mcl.labels import grade_codes, is_labeled, read_labels


def neg_grade_error(estimator: Any, X: ArrayLike, y: ArrayLike) -> float:
    """Score by minus the mean absolute error in grades. Unlike scikit-learn's, it takes text.

    Examples
    --------
    >>> model = mcl.MaxCoupledClassifier(views=[[0]], classes=["low", "mid", "high"])
    >>> model = model.fit([[0], [1]], ["low", "low"])
    >>> mcl.neg_grade_error(model, [[0], [1]], ["low", "high"])
    -1.0
    """
    truth = grade_codes(np.asarray(y), estimator.classes_)
    return -float(np.abs(grade_codes(estimator.predict(X), estimator.classes_) - truth).mean())


def _labeled_rows(y: ArrayLike, unlabeled: Any, n_samples: int) -> tuple[Array, Array]:
    labels = read_labels(y, n_samples)
    rows = np.flatnonzero(is_labeled(labels, unlabeled))
    if len(rows) == 0:
        raise ValueError("There is no labelled row to score. Stratify or shuffle the folds.")
    return rows, np.array(labels[rows].tolist())


@dataclass
class _LabeledScorer:
    scorer: Callable[..., float]
    unlabeled: Any

    def __call__(self, estimator: Any, X: ArrayLike, y: ArrayLike) -> float:
        rows, labels = _labeled_rows(y, self.unlabeled, np.shape(X)[0])
        return self.scorer(estimator, _safe_indexing(X, rows), labels)


def labeled_scorer(scoring: str | Callable[..., float], *, unlabeled: Any) -> Callable[..., float]:
    """Wrap a scikit-learn scorer, or its name, so that it sees labelled rows only.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], [0, 0, -1, -1, 1, 1]
    >>> model = mcl.SemiSupervisedLDA(unlabeled=-1).fit(X, y)
    >>> float(mcl.labeled_scorer("f1_macro", unlabeled=-1)(model, X, y))
    1.0
    """
    return _LabeledScorer(get_scorer(scoring), unlabeled)


class LabeledScoreMixin:
    """Gives an estimator with an `unlabeled` marker a `score` that skips such rows."""

    unlabeled: Any
    predict: Callable[..., Array]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the labelled rows."""
        predicted = self.predict(X)
        rows, labels = _labeled_rows(y, self.unlabeled, len(predicted))
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(accuracy_score(labels, predicted[rows], sample_weight=weights))
