"""Paper B's rules for combining the classifiers of several views (section II.A).

Each rule turns the views' `probabilities` into beliefs. The probabilities are NaN where
a row lacks a view. The equations' numbers are the paper's.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from mcl._base import Array
from mcl._input import gaps_as_nan

__all__ = ["adaptive_bayes_rule", "bayes_rule", "max_rule", "product_rule"]

TINY = 1e-300  # stands in for a probability of zero, which has no logarithm
ROUNDING = 1e-12  # so that rounding cannot decide a belief that equals the threshold


def _as_floats(probabilities: ArrayLike) -> Array:
    return np.asarray(gaps_as_nan(probabilities), dtype=float)


def _normalized(scores: Array) -> Array:
    """Scale each row to sum to 1. A row of zeros stays as it is."""
    totals = scores.sum(axis=-1, keepdims=True)
    return scores / np.where(totals > 0, totals, 1)


def product_rule(probabilities: ArrayLike, priors: ArrayLike | None = None) -> Array:
    """Multiply the views' probabilities, counting the class priors once (Eq. 5).

    Parameters
    ----------
    probabilities : array-like of shape (n_views, n_samples, n_classes)
        Zeros count as 1e-300, so total conflict gives no NaN.
    priors : array-like of shape (n_classes,), default=None
        None means equal ones.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)

    Examples
    --------
    >>> mcl.rules.product_rule([[[0.8, 0.2]], [[0.4, 0.6]]]).round(3).tolist()
    [[0.727, 0.273]]
    """
    log_probabilities = np.log(np.maximum(gaps_as_nan(probabilities), TINY))
    log_priors = 0.0 if priors is None else np.log(np.maximum(priors, TINY))
    # Take the prior out of every view, and put it back once.
    evidence = np.nansum(log_probabilities - log_priors, axis=0)
    return softmax(evidence + log_priors, axis=1)


def max_rule(probabilities: ArrayLike) -> Array:
    """Take each class's highest probability in any view (Eq. 6), scaled to sum to 1.

    Parameters
    ----------
    probabilities : array-like of shape (n_views, n_samples, n_classes)

    Returns
    -------
    ndarray of shape (n_samples, n_classes)

    Examples
    --------
    >>> mcl.rules.max_rule([[[0.8, 0.2]], [[0.4, 0.6]]]).round(3).tolist()
    [[0.571, 0.429]]
    """
    highest = np.fmax.reduce(_as_floats(probabilities), axis=0)  # passes over NaN
    return _normalized(highest)


def bayes_rule(probabilities: ArrayLike, confusions: ArrayLike) -> Array:
    """Weigh each view's answer by how such answers have turned out (Eqs. 7 to 9).

    Parameters
    ----------
    probabilities : array-like of shape (n_views, n_samples, n_classes)
    confusions : array-like of shape (n_views, n_classes, n_classes)
        `confusions[v, i, j]` counts rows of class i that view v called j.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        A row of zeros means that the rule abstains, because a zero count has vetoed
        every class.

    Examples
    --------
    >>> views = [[[0.8, 0.2]], [[0.4, 0.6]]]
    >>> confusions = [[[9, 1], [1, 9]], [[5, 5], [0, 10]]]
    >>> mcl.rules.bayes_rule(views, confusions).round(3).tolist()
    [[0.818, 0.182]]
    >>> mcl.rules.bayes_rule(views, [np.eye(2), np.eye(2)]).tolist()
    [[0.0, 0.0]]
    """
    views = _as_floats(probabilities)
    confusions = np.asarray(confusions, dtype=float)
    scores = np.ones(views.shape[1:])
    for view, confusion in zip(views, confusions, strict=True):
        truth_given_answer = _normalized(confusion.T)  # Eq. 7
        answers = view.argmax(axis=1)
        is_absent = np.isnan(view)
        scores *= np.where(is_absent, 1, truth_given_answer[answers])
    return _normalized(scores)  # Eq. 9


def adaptive_bayes_rule(
    bayes: ArrayLike, product: ArrayLike, threshold: float = 0.5
) -> Array:
    """Take the Bayesian beliefs where they are sure enough, and else the product's.

    This is the paper's own rule, at the end of section II.A.

    Parameters
    ----------
    bayes, product : array-like of shape (n_samples, n_classes)
    threshold : float, default=0.5
        The least that a row's highest Bayesian belief must be. Where the Bayesian rule
        abstains, the product rule always answers.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)

    Examples
    --------
    >>> bayes = [[0.9, 0.1], [0, 0]]
    >>> product = [[0.3, 0.7], [0.3, 0.7]]
    >>> mcl.rules.adaptive_bayes_rule(bayes, product).tolist()
    [[0.9, 0.1], [0.3, 0.7]]
    """
    best = np.asarray(bayes).max(axis=1, keepdims=True)
    is_sure = (best > 0) & (best >= threshold - ROUNDING)
    return np.where(is_sure, bayes, product)


def apply_rule(rule: Callable[[Array], Array], probabilities: Array) -> Array:
    """Return the beliefs of a user's own rule, checked and scaled to sum to 1."""
    beliefs = np.asarray(rule(probabilities.copy()), dtype=float)
    shape = probabilities.shape[1:]
    if beliefs.shape != shape:
        raise ValueError(
            f"The rule must return beliefs of shape {shape}; got {beliefs.shape}."
        )
    is_valid = np.isfinite(beliefs) & (beliefs >= 0)
    if not is_valid.all():
        raise ValueError(
            "The rule must return finite beliefs of 0 or more, also where a view is "
            "absent (NaN)."
        )
    return _normalized(beliefs)
