"""The principal components of a wide embedding, as a few more features."""

from typing import NamedTuple

from scipy.linalg import eigh

from mcl._base import Array

# Each component is later standardised, so further ones add mostly noise.
FOR_A_CLASS = 3
FEWEST, MOST = 16, 128
ROWS_FOR_EACH = 5


class Axes(NamedTuple):
    mean: Array
    directions: Array  # (n_features, n_components)

    def project(self, embedded: Array) -> Array:
        return (embedded - self.mean) @ self.directions


def principal_axes(embedded: Array, n_classes: int) -> Axes:
    """Return as many leading axes as the classes need and the rows can support."""
    n_rows, width = embedded.shape
    needed = max(FOR_A_CLASS * n_classes, FEWEST)
    supported = max(n_rows // ROWS_FOR_EACH, 1)
    count = min(needed, supported, MOST, width)
    mean = embedded.mean(axis=0, dtype=float)
    centred = embedded - mean
    largest = (width - count, width - 1)
    _, directions = eigh(centred.T @ centred, subset_by_index=largest)
    return Axes(mean, directions)
