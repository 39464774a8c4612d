"""Paper B's two views of an image: co-occurrences, and local linear transforms."""

from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct

from mcl._base import Array, check_range
from mcl.features.grey import quantize, read_masked, to_grey

_ALL = slice(None)
_HEAD = slice(None, -1)
_TAIL = slice(1, None)
# Each pixel and its neighbour to the right, upper right, top and upper left.
NEIGHBOURS = {
    0: ((_ALL, _HEAD), (_ALL, _TAIL)),
    45: ((_TAIL, _HEAD), (_HEAD, _TAIL)),
    90: ((_TAIL, _ALL), (_HEAD, _ALL)),
    135: ((_TAIL, _TAIL), (_HEAD, _HEAD)),
}
HARALICK_NAMES = [
    f"{statistic}_{angle}"
    for statistic in ("contrast", "idm", "asm", "entropy")
    for angle in (*NEIGHBOURS, "mean")
]
WINDOW = list(product(range(3), repeat=2))
LOCAL_LINEAR_NAMES = [f"dct_{down}{across}" for down, across in WINDOW]
_BASIS = dct(np.eye(3), norm="ortho", axis=0)
DCT_MASKS = np.kron(_BASIS, _BASIS)  # one flattened mask a row


def _cooccurrence_statistics(first: Array, second: Array) -> list[float]:
    """Return contrast, inverse difference moment, angular second moment and entropy.

    Only the occupied cells of the symmetric co-occurrence matrix are visited.
    """
    # One number stands for an unordered pair of levels: their gap, and then the lower.
    low = np.minimum(first, second)
    gap = np.maximum(first, second) - low
    pairs = gap.astype(np.uint16) << 8 | low
    counts = np.bincount(pairs.ravel())
    occupied = np.flatnonzero(counts > 0)
    shares = counts[occupied] / low.size
    squared_gap = (occupied >> 8) ** 2.0

    # An unordered pair fills one cell on the diagonal, or two halves off it.
    cells = np.where(squared_gap == 0, shares, shares / 2)
    terms = (squared_gap, 1 / (1 + squared_gap), cells, -np.log(cells))
    return [(shares * term).sum() for term in terms]


def haralick(
    image: Any,
    *,
    levels: int = 256,
    mask: ArrayLike | None = None,
    white: float | None = None,
) -> Array:
    """Compute 20 statistics of the symmetric co-occurrence matrices at distance 1.

    They are the first view of paper B, after Haralick, Shanmugam and Dinstein (1973).

    Parameters
    ----------
    image : image
    levels : int, default=256
        Grey levels, from 2 to 256.
    mask : array-like of bool of shape (height, width), default=None
        Count only pairs of pixels that are both True. The others may hold anything,
        NaN too.
    white : float, default=None
        The value of white: `levels - 1` for an image that is already quantised.

    Returns
    -------
    ndarray of shape (20,)
        Contrast, inverse difference moment, angular second moment and entropy (in
        nats); each at 0, 45, 90 and 135 degrees anticlockwise, followed by the mean
        of the four.

    Examples
    --------
    >>> image = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]
    >>> mcl.features.haralick(image, levels=4, white=3)[:4].round(4).tolist()
    [0.5833, 0.4444, 1.0, 1.7778]
    """
    check_range("levels", levels, 2, 256, whole=True)
    pixels, inside = read_masked(image, mask)
    grey = quantize(pixels, int(levels), white)
    by_angle = []
    for angle, (here, there) in NEIGHBOURS.items():
        first, second = grey[here], grey[there]
        if inside is not None:
            both_inside = inside[here] & inside[there]
            first, second = first[both_inside], second[both_inside]
        if first.size == 0:
            raise ValueError(
                f"The image or its mask has no pair of pixels at {angle} degrees."
            )
        by_angle.append(_cooccurrence_statistics(first, second))
    means = np.mean(by_angle, axis=0)
    return np.column_stack([*by_angle, means]).ravel()


def _places(image: Array) -> list[Array]:
    """For each of a window's nine places, return its pixel in every window.

    These are views of the flattened image, so two windows a row wrap around its edge.
    """
    height, width = image.shape
    n_windows = max((height - 2) * width - 2, 0)
    flat = image.ravel()
    starts = [row * width + column for row, column in WINDOW]
    return [flat[start : start + n_windows] for start in starts]


def _products(places: list[Array]) -> Array:
    """Return the sums of the products of every two arrays."""
    products = np.empty((len(places), len(places)))
    for i, j in combinations_with_replacement(range(len(places)), 2):
        products[i, j] = products[j, i] = places[i] @ places[j]
    return products


def _window_covariance(grey: Array, inside: Array | None) -> Array:
    """Return the covariance of a window's nine places, over the whole windows."""
    height, width = grey.shape
    places = _places(grey - grey.mean())
    # The windows that wrap are counted with the rest and then taken away, which is far
    # quicker than copying all the others.
    row_ends = np.arange(1, height - 2)[:, None] * width
    wrapped = (row_ends - [2, 1]).ravel()
    if inside is not None and width > 2:
        whole = np.all(_places(inside), axis=0)
        whole[wrapped] = False
        places = [place[whole] for place in places]
        wrapped = wrapped[:0]
    count = len(places[0]) - len(wrapped)
    if count <= 0 or width < 3:
        raise ValueError("The image or its mask has no whole 3 x 3 window.")

    extra = np.array([place[wrapped] for place in places])
    sums = np.array([place.sum() for place in places]) - extra.sum(axis=1)
    products = _products(places) - extra @ extra.T
    means = sums / count
    return products / count - np.outer(means, means)


def dct_variances(grey: Array, inside: Array | None = None) -> Array:
    """Compute `local_linear` of grey levels from 0 to 255."""
    # A mask m gives the variance m' C m, where C is the covariance of the places.
    covariance = _window_covariance(grey, inside)
    variances = (DCT_MASKS @ covariance * DCT_MASKS).sum(axis=1)
    is_rounding = variances <= 1e-12 * variances.max()
    return np.where(is_rounding, 0.0, variances)


def local_linear(
    image: Any, *, mask: ArrayLike | None = None, white: float | None = None
) -> Array:
    """Compute the image's variance after each of nine orthonormal 3 x 3 DCT masks.

    They are our reading of the second view of paper B.

    Parameters
    ----------
    image : image
    mask : array-like of bool of shape (height, width), default=None
        Count only 3 x 3 windows that are wholly True.
    white : float, default=None

    Returns
    -------
    ndarray of shape (9,)
        In squared 8-bit grey levels, by vertical and then horizontal frequency.

    Examples
    --------
    >>> stripes = np.tile([0, 10], (6, 3))  # only the first three masks can respond
    >>> mcl.features.local_linear(stripes).round().tolist()
    [25.0, 0.0, 200.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    """
    pixels, inside = read_masked(image, mask)
    return dct_variances(to_grey(pixels, white), inside)
