"""Standardising columns that have missing values, at once or from a stream."""

import numpy as np

from mcl._base import Array

# Rounding leaves a constant column a spread of up to this share of its mean.
ROUNDING = 1e-12


class Moments:
    """Running column means and spreads that pass over missing values.

    `StandardScaler.partial_fit` does the same, but its input checks cost as much as a
    small fit. `squares` sums the squared distances from the mean.
    """

    def __init__(self, X: Array, weights: Array | None = None) -> None:
        self.count, self.mean, self.squares = np.zeros((3, X.shape[1]))
        self.update(X, weights)

    def update(self, X: Array, weights: Array | None = None) -> None:
        """Add the rows of `X` to those seen so far."""
        known = ~np.isnan(X)
        where = True if known.all() else known  # sums without a mask are far quicker

        def total(values: Array) -> Array:
            weighted = values if weights is None else weights[:, None] * values
            return weighted.sum(axis=0, where=where)

        count_before = self.count
        self.count = count_before + total(known)
        divisor = np.where(self.count > 0, self.count, 1)
        shift = total(X - self.mean) / divisor
        self.mean = self.mean + shift
        # The earlier rows' squares were measured from the mean before its shift.
        new_squares = total(np.square(X - self.mean))
        self.squares = self.squares + new_squares + count_before * shift**2

        spread = np.sqrt(self.squares / divisor)
        self.varies = spread > ROUNDING * np.abs(self.mean)
        self.scale = np.where(self.varies, spread, 1.0)

    def standardize(self, X: Array) -> Array:
        """Scale to unit variance, with a missing value at the mean."""
        scaled = (X - self.mean) / self.scale
        scaled[np.isnan(scaled)] = 0.0
        return scaled
