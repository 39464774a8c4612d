"""A check of co-training's assumption that the views err independently.

It is ours, and not in paper B. It needs only the labelled rows.
"""

import warnings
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
ROUNDING = 1e-12  # so that a correlation at the level itself never warns
FEWEST_ROWS = 10
N_FOLDS = 5


class DependentViewsWarning(UserWarning):
    """The views err on the same rows, which co-training assumes that they do not."""


def mistake_correlation(wrong: Array) -> float:
    """Return the mean correlation between columns, or NaN if one never varies."""
    is_constant = (wrong == wrong[0]).all(axis=0)
    if is_constant.any():
        return float("nan")
    correlations = np.corrcoef(wrong.T)
    pairs = np.triu_indices_from(correlations, k=1)
    return float(correlations[pairs].mean())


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

    Each view predicts the labelled rows that have every view, by 5-fold
    cross-validation. The result describes the views, and does not say whether
    co-training will help. To learn that, compare it with `max_iter=0` on labels that
    you hold out.

    Parameters
    ----------
    X, y, views, unlabeled, estimator
        As for :class:`CoTrainingClassifier`.
    warn_above : float, default=0.2
        A higher correlation issues a :class:`DependentViewsWarning`.

    Returns
    -------
    float
        The correlation between the views' mistakes, averaged over the pairs of views.
        It is 0 for independent mistakes, and 1 for the same ones. It is NaN if a view
        is always right or always wrong.

    Examples
    --------
    >>> view = np.random.default_rng(0).normal(size=(60, 1))
    >>> X, views = mcl.stack_views([view, view])
    >>> y = np.arange(60) % 2
    >>> round(mcl.error_correlation(X, y, views=views, warn_above=1), 2)
    1.0
    """
    reader = MultiViewClassifier(views=views)
    X, present = reader._read_views(X, reset=True)
    classes, codes = encode_partial_labels(y, unlabeled, len(X))
    rows = (codes != NO_LABEL) & present.all(axis=1)
    if len(reader.views_) < 2 or rows.sum() < FEWEST_ROWS:
        raise ValueError(
            "The check needs two views, and ten labelled rows that have every view."
        )
    if estimator is None:
        estimator = NewtonLogisticRegression()
    learners = reader._estimator_per_view(for_codes(estimator, classes))

    X, truth = X[rows], codes[rows]
    wrong = []
    for learner, columns in zip(learners, reader.views_, strict=True):
        answers = held_out_predictions(learner, X[:, columns], truth, N_FOLDS)
        wrong.append(answers != truth)
    correlation = mistake_correlation(np.column_stack(wrong))
    if correlation > warn_above + ROUNDING:
        message = (
            f"The views' mistakes have a correlation of {correlation:.2f}, where "
            "co-training assumes none. This predicts its gain poorly: compare it with "
            "max_iter=0."
        )
        warnings.warn(message, DependentViewsWarning, stacklevel=2)
    return correlation
