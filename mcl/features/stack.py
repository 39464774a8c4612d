"""A focus stack as one picture, with whatever stood out from the ground on any page."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter

from mcl._base import Array

# A ground is dark in the lowest third of the stack's own range, so that a dim lamp
# does not make a bright field dark.
DARK_SHARE = 1 / 3


def _smooth_grey(pixels: Array) -> Array:
    return uniform_filter(pixels.mean(axis=2, dtype="f4"), 3)


def _border(grey: Array) -> Array:
    return np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])


def flatten(pages: Iterator[Array]) -> tuple[Array, bool]:
    """Return one picture, and whether its ground is dark.

    Each pixel takes its darkest value on any page, or on a dark ground its brightest.
    """
    darkest = brightest = next(pages)
    for page in pages:
        # A page of one value is padding, whether it comes first or later.
        if darkest.min() == brightest.max():
            darkest = brightest = page
        elif page.min() < page.max():
            darkest = np.minimum(darkest, page)
            brightest = np.maximum(brightest, page)

    low = _smooth_grey(darkest)
    high = _smooth_grey(brightest)
    ground = np.median((_border(low) + _border(high)) / 2)
    span = high.max() - low.min()
    is_dark = bool(ground - low.min() < DARK_SHARE * span)
    return brightest if is_dark else darkest, is_dark
