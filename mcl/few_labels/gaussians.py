"""Gaussian classes with one shared covariance, which both of our learners fit."""

from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl._moments import Moments

SINKHORN_ROUNDS = 100
SINKHORN_TOLERANCE = 1e-6


class Gaussians(NamedTuple):
    """The classes after one step of EM, on features standardised by `moments`."""

    moments: Moments
    means: Array
    weights: Array  # the inverse covariance times the means
    priors: Array

    def scores(self, scaled: Array, priors: Array) -> Array:
        """Return the log of prior times density, up to a constant in each row."""
        squared_lengths = (self.means.T * self.weights).sum(axis=0)
        offsets = np.log(priors) - squared_lengths / 2
        return scaled @ self.weights + offsets


def hold_class_totals(probabilities: Array, priors: Array) -> Array:
    """Rescale classes and rows in turn until each class has its prior share.

    This is Sinkhorn's algorithm.
    """
    floored = probabilities + 1e-100  # so that no class's total is zero
    totals = len(probabilities) * priors
    row_factors = np.ones(len(floored))
    class_factors = np.ones(len(priors))
    for _ in range(SINKHORN_ROUNDS):
        excess = class_factors * (row_factors @ floored) / totals
        # Most rounds fail on the first class, which is quicker to test than all.
        first_fits = abs(excess[0] - 1) < SINKHORN_TOLERANCE
        if first_fits and np.abs(excess - 1).max() < SINKHORN_TOLERANCE:
            break
        class_factors /= excess
        row_factors = 1 / (floored @ class_factors)
    return row_factors[:, None] * floored * class_factors


def shows_a_mix(n_rows: int, n_classes: int) -> bool:
    """Whether a pool is large enough for its class shares to mean anything."""
    return n_rows >= 3 * n_classes + 10
