"""A check, on labelled rows alone, of co-training's assumption that views err independently."""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.co_training.logistic import NewtonLogisticRegression
from mcl.co_training.view_models import held_out_predictions
from mcl.labels import NO_LABEL, encode_partial_labels
from mcl.learners import for_codes
from mcl.views import MultiViewClassifier, Views

# About two standard errors of a correlation from a hundred rows.
WARNING_LEVEL = 0.2


class DependentViewsWarning(UserWarning):
    """The views err on the same rows, which co-training assumes that they do not."""


def mistake_correlation(wrong: Array) -> float:
    """The mean correlation between the columns of `wrong`; NaN if one of them never varies."""
    if (wrong == wrong[0]).all(axis=0).any():
        return float("nan")
    matrix = np.corrcoef(wrong.T)
    return float(
        np.mean([matrix[pair] for pair in combinations(range(len(matrix)), 2)])
    )


def error_correlation(
    X: ArrayLike,
    y: ArrayLike,
    *,
    views: Views,
    unlabeled: Any = None,
    estimator: Any = None,
    warn_above: float = WARNING_LEVEL,
) -> float:
    """Measure how much the views err together, and warn if they do.

    Each view predicts the labelled rows that have every view, by 5-fold cross-validation. This
    predicts co-training's gain poorly, so also compare that with `max_iter=0` on held-out labels.

    Parameters
    ----------
    X, y, views, unlabeled, estimator
        As for :class:`CoTrainingClassifier`.
    warn_above : float, default=0.2
        A higher correlation issues a :class:`DependentViewsWarning`.

    Returns
    -------
    float
        The correlation between the views' mistakes, averaged over pairs of views: 0 for
        independent mistakes, 1 for the same ones. NaN if a view is always right or always wrong.

    Examples
    --------
    >>> X, y = np.random.default_rng(0).normal(size=(60, 1)), np.arange(60) % 2
    >>> round(mcl.error_correlation(np.hstack([X, X]), y, views=[[0], [1]], warn_above=1), 2)
    1.0
    """
    reader = MultiViewClassifier(views=views)
    X, present = reader._read_views(X, reset=True)
    classes, codes = encode_partial_labels(y, unlabeled, len(X))
    rows = (codes != NO_LABEL) & present.all(axis=1)
    if len(reader.views_) < 2 or rows.sum() < 10:
        raise ValueError(
            "The check needs two views, and ten labelled rows that have every view."
        )
    bases = reader._estimator_per_view(
        NewtonLogisticRegression()
        if estimator is None
        else for_codes(estimator, classes)
    )
    wrong = [
        held_out_predictions(base, X[rows][:, columns], codes[rows], n_folds=5)
        != codes[rows]
        for base, columns in zip(bases, reader.views_, strict=True)
    ]
    correlation = mistake_correlation(np.column_stack(wrong))
    if correlation > warn_above + 1e-12:
        message = (
            f"The views' mistakes have a correlation of {correlation:.2f}, where co-training "
            "assumes none. This predicts its gain poorly: compare it with max_iter=0."
        )
        warnings.warn(message, DependentViewsWarning, stacklevel=2)
    return correlation
