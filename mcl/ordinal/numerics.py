"""Small numerical tools of the likelihood models."""

from math import prod

import numpy as np

from mcl._base import Array

N_NODES = 21  # enough unless a case has dozens of graded parts
FURTHEST_NODE = 4.5  # standard deviations


def effect_nodes(correlated: bool, n_nodes: int = N_NODES) -> tuple[Array, Array]:
    """The values that stand for a standard normal case effect, and their probabilities.

    An even grid is closer in the middle than as many Gauss-Hermite nodes, and so stays
    accurate at a larger scale.
    """
    if not correlated:
        return np.zeros(1), np.ones(1)
    nodes = np.linspace(-FURTHEST_NODE, FURTHEST_NODE, n_nodes)
    density = np.exp(-(nodes**2) / 2)
    return nodes, density / density.sum()


def log_logistic(margins: Array) -> Array:
    """log F for the logistic F, several times faster than scipy's `log_expit`."""
    return np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins)))


def sum_by(owners: Array, n_owners: int, values: Array) -> Array:
    """Along the last axis, add up the values that have the same owner."""
    leading_shape = values.shape[:-1]
    rows = values.reshape(prod(leading_shape), len(owners))
    sums = np.empty((len(rows), n_owners))
    for i, row in enumerate(rows):
        sums[i] = np.bincount(owners, row, n_owners)
    return sums.reshape(*leading_shape, n_owners)


def gram(rows: Array, weights: Array) -> Array:
    """The weighted sum of each row's outer product with itself."""
    scaled = rows * np.sqrt(weights)[:, None]
    return scaled.T @ scaled
