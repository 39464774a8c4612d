"""Paper B's rules for combining the classifiers of several views (section II.A).

Each turns the views' `probabilities`, which are NaN where a row lacks a view, into beliefs.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from mcl._base import Array, gaps_as_nan

__all__ = ["adaptive_bayes_rule", "bayes_rule", "max_rule", "product_rule"]


def _normalized(scores: Array) -> Array:
    totals = scores.sum(axis=-1, keepdims=True)
    return scores / np.where(totals > 0, totals, 1)


def apply_rule(rule: Callable[[Array], Array], probabilities: Array) -> Array:
    """The checked beliefs of a user's rule, scaled to sum to 1."""
    beliefs = np.asarray(rule(probabilities.copy()), dtype=float)
    if beliefs.shape != (shape := probabilities.shape[1:]):
        raise ValueError(
            f"The rule must return beliefs of shape {shape}; got {beliefs.shape}."
        )
    if not (np.isfinite(beliefs) & (beliefs >= 0)).all():
        raise ValueError(
            "The rule must return finite beliefs of 0 or more, also where a view is absent (NaN)."
        )
    return _normalized(beliefs)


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
    log_priors = 0.0 if priors is None else np.log(np.maximum(priors, 1e-300))
    evidence = np.log(np.maximum(gaps_as_nan(probabilities), 1e-300)) - log_priors
    return softmax(np.nansum(evidence, axis=0) + log_priors, axis=1)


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
    return _normalized(
        np.fmax.reduce(np.asarray(gaps_as_nan(probabilities), dtype=float), axis=0)
    )


def bayes_rule(probabilities: ArrayLike, confusions: ArrayLike) -> Array:
    """Weigh each view's decision by what such decisions have turned out to be (Eqs. 7 to 9).

    Parameters
    ----------
    probabilities : array-like of shape (n_views, n_samples, n_classes)
    confusions : array-like of shape (n_views, n_classes, n_classes)
        `confusions[v, i, j]` counts rows of class i that view v called j.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        A row of zeros means that the rule abstains: every class was vetoed by a zero count.

    Examples
    --------
    >>> views = [[[0.8, 0.2]], [[0.4, 0.6]]]
    >>> mcl.rules.bayes_rule(views, [[[9, 1], [1, 9]], [[5, 5], [0, 10]]]).round(3).tolist()
    [[0.818, 0.182]]
    >>> mcl.rules.bayes_rule(views, [np.eye(2), np.eye(2)]).tolist()
    [[0.0, 0.0]]
    """
    views = np.asarray(gaps_as_nan(probabilities), dtype=float)
    beliefs = np.ones(views.shape[1:])
    for view, confusion in zip(views, np.asarray(confusions, dtype=float), strict=True):
        truth_given_decision = _normalized(confusion.T)[view.argmax(axis=1)]
        beliefs *= np.where(np.isnan(view), 1, truth_given_decision)
    return _normalized(beliefs)


def adaptive_bayes_rule(
    bayes: ArrayLike, product: ArrayLike, threshold: float = 0.5
) -> Array:
    """Take the `bayes` beliefs, or the `product` ones where the best is zero or under `threshold`.

    Parameters
    ----------
    bayes, product : array-like of shape (n_samples, n_classes)
    threshold : float, default=0.5

    Returns
    -------
    ndarray of shape (n_samples, n_classes)

    Examples
    --------
    >>> mcl.rules.adaptive_bayes_rule([[0.9, 0.1], [0, 0]], [[0.3, 0.7], [0.3, 0.7]]).tolist()
    [[0.9, 0.1], [0.3, 0.7]]
    """
    best = np.asarray(bayes).max(axis=1, keepdims=True)
    # The allowance keeps rounding from deciding a belief that equals the threshold.
    return np.where((best > 0) & (best >= threshold - 1e-12), bayes, product)
