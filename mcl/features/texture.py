"""Paper B's two views of an image: co-occurrence statistics and local linear transforms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct
from scipy.ndimage import binary_erosion

from mcl._base import Array, check_range
from mcl.features.grey import quantize, read_mask, to_grey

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
LOCAL_LINEAR_NAMES = [f"dct_{down}{across}" for down in range(3) for across in range(3)]


def _cooccurrence_statistics(first: Array, second: Array) -> list[float]:
    """Statistics of the symmetric co-occurrence matrix, from its occupied cells alone."""
    low = np.minimum(first, second)
    gap = np.maximum(first, second) - low
    keys = np.sort(gap.astype(np.uint32) << 8 | low, axis=None)
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    shares = (starts[1:] - starts[:-1]) / keys.size
    squared_gap = (keys[starts[:-1]] >> 8) ** 2.0
    # An unordered pair fills one cell on the diagonal, or two halves off it.
    cells = np.where(squared_gap == 0, shares, shares / 2)
    terms = (squared_gap, 1 / (1 + squared_gap), cells, -np.log(cells))
    return [(shares * term).sum() for term in terms]


def haralick(image: Any, *, levels: int = 256, mask: ArrayLike | None = None) -> Array:
    """Compute 20 statistics of the symmetric co-occurrence matrices at distance 1.

    Parameters
    ----------
    image : image
        An integer image whose values are all below `levels` is taken as already quantised.
    levels : int, default=256
        Grey levels, from 2 to 256.
    mask : array-like of bool of shape (height, width), default=None
        Count only pairs of pixels that are both True.

    Returns
    -------
    ndarray of shape (20,)
        Contrast, inverse difference moment, angular second moment and entropy (in nats); each
        at 0, 45, 90 and 135 degrees anticlockwise, followed by the mean of the four.

    Examples
    --------
    >>> image = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]
    >>> mcl.features.haralick(image, levels=4)[:4].round(4).tolist()
    [0.5833, 0.4444, 1.0, 1.7778]
    """
    check_range("levels", levels, 2, 256, whole=True)
    grey = quantize(image, int(levels))
    inside = None if mask is None else read_mask(mask, grey.shape)
    table = np.empty((4, 5))
    for column, (angle, (here, there)) in enumerate(NEIGHBOURS.items()):
        pairs = ... if inside is None else inside[here] & inside[there]
        first, second = grey[here][pairs], grey[there][pairs]
        if first.size == 0:
            raise ValueError(f"The image or its mask has no pair of pixels at {angle} degrees.")
        table[:, column] = _cooccurrence_statistics(first, second)
    table[:, 4] = table[:, :4].mean(axis=1)
    return table.ravel()


def local_linear(image: Any, *, mask: ArrayLike | None = None) -> Array:
    """Compute the variance of the image after each of the nine orthonormal 3 x 3 DCT masks.

    Parameters
    ----------
    image : image
    mask : array-like of bool of shape (height, width), default=None
        Count only 3 x 3 windows that are wholly True.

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
    grey = to_grey(image)
    inside = np.ones(grey.shape, dtype=bool) if mask is None else read_mask(mask, grey.shape)
    windows = binary_erosion(inside, np.ones((3, 3)))[1:-1, 1:-1]
    if not windows.any():
        raise ValueError("The image or its mask has no whole 3 x 3 window.")
    basis = dct(np.eye(3), norm="ortho", axis=0)
    variances = []
    for top, middle, bottom in basis:
        rows = top * grey[:-2] + middle * grey[1:-1] + bottom * grey[2:]
        for left, centre, right in basis:
            response = left * rows[:, :-2] + centre * rows[:, 1:-1] + right * rows[:, 2:]
            variances.append(response[windows].var())
    return np.array(variances)
