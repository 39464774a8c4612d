"""Paper B's two views of an image: co-occurrence statistics and local linear transforms."""

from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct

from mcl._base import Array, check_range
from mcl.features.grey import quantize, read_masked, to_grey

_ALL, _HEAD, _TAIL = slice(None), slice(None, -1), slice(1, None)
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
    """Statistics of the symmetric co-occurrence matrix, from its occupied cells alone."""
    low = np.minimum(first, second)
    gap = np.maximum(first, second) - low
    counts = np.bincount((gap.astype(np.uint16) << 8 | low).ravel())
    occupied = np.flatnonzero(counts > 0)
    shares, squared_gap = counts[occupied] / low.size, (occupied >> 8) ** 2.0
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
        Count only pairs of pixels that are both True. The others may hold anything, NaN too.
    white : float, default=None
        The value of white: `levels - 1` for an image that is already quantised.

    Returns
    -------
    ndarray of shape (20,)
        Contrast, inverse difference moment, angular second moment and entropy (in nats); each
        at 0, 45, 90 and 135 degrees anticlockwise, followed by the mean of the four.

    Examples
    --------
    >>> image = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]
    >>> mcl.features.haralick(image, levels=4, white=3)[:4].round(4).tolist()
    [0.5833, 0.4444, 1.0, 1.7778]
    """
    check_range("levels", levels, 2, 256, whole=True)
    pixels, inside = read_masked(image, mask)
    grey = quantize(pixels, int(levels), white)
    table = np.empty((4, 5))
    for column, (angle, (here, there)) in enumerate(NEIGHBOURS.items()):
        pairs = ... if inside is None else inside[here] & inside[there]
        first, second = grey[here][pairs], grey[there][pairs]
        if first.size == 0:
            raise ValueError(
                f"The image or its mask has no pair of pixels at {angle} degrees."
            )
        table[:, column] = _cooccurrence_statistics(first, second)
    table[:, 4] = table[:, :4].mean(axis=1)
    return table.ravel()


def _products(places: list[Array]) -> Array:
    """The sums of the products of every two arrays."""
    products = np.empty((len(places), len(places)))
    for i, j in combinations_with_replacement(range(len(places)), 2):
        products[i, j] = products[j, i] = places[i] @ places[j]
    return products


def dct_variances(grey: Array, inside: Array | None = None) -> Array:
    """A mask m gives the variance m' C m, if C is the covariance of a window's nine places."""
    height, width = grey.shape
    n_windows = max((height - 2) * width - 2, 0)

    def places(image: Array) -> list[Array]:
        return [
            image.ravel()[row * width + column :][:n_windows] for row, column in WINDOW
        ]

    # In the flattened image two windows a row wrap around the edge. They are counted with the
    # rest and then taken away, which is far quicker than copying all the others.
    values = places(grey - grey.mean())
    wrapped = (np.arange(1, height - 2)[:, None] * width - [2, 1]).ravel()
    if inside is not None and width > 2:
        whole = np.all(places(inside), axis=0)
        whole[wrapped] = False
        values, wrapped = [place[whole] for place in values], wrapped[:0]
    count = len(values[0]) - len(wrapped)
    if count <= 0 or width < 3:
        raise ValueError("The image or its mask has no whole 3 x 3 window.")
    extra = np.array([place[wrapped] for place in values])
    means = (np.array([place.sum() for place in values]) - extra.sum(axis=1)) / count
    covariance = (_products(values) - extra @ extra.T) / count - np.outer(means, means)
    variances = (DCT_MASKS @ covariance * DCT_MASKS).sum(axis=1)
    return np.where(
        variances > 1e-12 * variances.max(), variances, 0.0
    )  # the rest is rounding


def local_linear(
    image: Any, *, mask: ArrayLike | None = None, white: float | None = None
) -> Array:
    """Compute the variance of the image after each of the nine orthonormal 3 x 3 DCT masks.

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
    >>> stripes = np.tile([0, 10], (6, 3))  # vertical: only the first three masks can respond
    >>> mcl.features.local_linear(stripes).round().tolist()
    [25.0, 0.0, 200.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    """
    pixels, inside = read_masked(image, mask)
    return dct_variances(to_grey(pixels, white), inside)
