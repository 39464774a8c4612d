"""A focus stack as one picture, which has whatever stood out from the ground on any page."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter

from mcl._base import Array


def flatten(pages: Iterator[Array]) -> tuple[Array, bool]:
    """Each pixel's darkest value, or on a dark ground its brightest; and whether it is dark."""
    darkest = brightest = next(pages)
    for page in pages:
        if darkest.min() == brightest.max():  # a page of one value is padding
            darkest = brightest = page
        elif page.min() < page.max():
            darkest, brightest = np.minimum(darkest, page), np.maximum(brightest, page)
    low, high = (
        uniform_filter(each.mean(axis=2, dtype="f4"), 3)
        for each in (darkest, brightest)
    )
    edges = [np.r_[each[0], each[-1], each[:, 0], each[:, -1]] for each in (low, high)]
    # Judged on the stack's own range, so that a dim lamp does not make a bright field dark.
    is_dark = (
        np.median(np.mean(edges, axis=0)) - low.min() < (high.max() - low.min()) / 3
    )
    return brightest if is_dark else darkest, bool(is_dark)
