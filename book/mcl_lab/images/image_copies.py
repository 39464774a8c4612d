"""Whether two images are one picture, in another format or size, turned or mirrored.

Small sketches find the suspects. Two grains of one taxon can have the same sketch, so
a suspect is a copy only if the finest detail agrees as well, and more than a camera's
fixed noise makes it.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm
from PIL import Image
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mcl._base import Array

SKETCH, CLOSE_UP = 32, 128  # pixels a side
WAYS = range(8)  # to turn and mirror a picture
NEIGHBOURS = 8
# In grey levels. Detail is clipped there, so that one strong edge does not decide.
STRONG_OUTLINE, STRONG_DETAIL = 2, 4
# A gap is 1 less the correlation of two outlines. Among look-alikes a copy is far
# nearer than the rest, so a suspect's gap is below a share of the widest one.
FAR_NEARER = 0.6
ALWAYS_SUSPECT, NEVER_SUSPECT = 0.02, 0.4
STANDARD_ERRORS = 8  # that an agreement must reach, since so many pairs are tried
DIFFERENT = 0.18  # the detail of different pictures correlates below 0.15


class Suspect(NamedTuple):
    row: int
    other: int  # a row that it looks like
    way: int  # to turn it for that
    unlike: Array  # its other neighbours, if any


def _resized(grey: Array, shape: Array, how: Image.Resampling) -> Array:
    height, width = shape.tolist()
    image = Image.fromarray(grey.astype(np.float32))
    return np.asarray(image.resize((width, height), how))


def sketch(grey: Array) -> Array:
    shape = np.array([SKETCH, SKETCH])
    return _resized(grey, shape, Image.Resampling.BILINEAR).ravel()


def close_up(grey: Array) -> Array:
    """Return a small copy as one row for the cache: its height, and then its pixels."""
    shape = np.minimum(grey.shape, CLOSE_UP)
    pixels = _resized(grey, shape, Image.Resampling.BOX)
    return np.append(np.float32(shape[0]), pixels)


def _unpacked(close_up: Array) -> Array:
    return close_up[1:].reshape(int(close_up[0]), -1)


def _turned(grey: Array, way: int) -> Array:
    """Turn and mirror the last two axes in one of the eight ways."""
    if way >= 4:
        grey = grey.swapaxes(-1, -2)
    return np.rot90(grey, way, axes=(-2, -1))


def _outlines(sketches: Array) -> Array:
    """Return each pixel less its four neighbours' mean, at unit length a sketch."""
    grey = sketches.reshape(-1, SKETCH, SKETCH)
    inner = slice(1, -1)
    above, below = grey[:, :-2, inner], grey[:, 2:, inner]
    left, right = grey[:, inner, :-2], grey[:, inner, 2:]
    detail = grey[:, inner, inner] - (above + below + left + right) / 4
    detail = detail.clip(-STRONG_OUTLINE, STRONG_OUTLINE)
    return normalize(detail.reshape(len(grey), -1)).reshape(detail.shape)


def _nearest(outlines: Array) -> Array:
    """Return each outline's neighbours, whichever way they are turned."""
    # The sum over all ways is symmetric, so one quarter of it says everything.
    quarter = slice(SKETCH // 2)
    folded = sum(_turned(outlines, way)[:, quarter, quarter] for way in WAYS)
    count = min(NEIGHBOURS, len(outlines) - 1)
    search = NearestNeighbors(n_neighbors=count, algorithm="brute")
    with config_context(working_memory=64):
        search.fit(np.reshape(folded, (len(outlines), -1)))
        return search.kneighbors(return_distance=False)


def _suspects(sketches: Array) -> Iterator[Suspect]:
    if len(sketches) < 2:
        return
    outlines = _outlines(sketches)
    flat = outlines.reshape(len(outlines), -1)
    places = np.arange(flat.shape[1]).reshape(outlines[0].shape)
    places_by_way = np.transpose([_turned(places, way).ravel() for way in WAYS])
    for row, others in enumerate(_nearest(outlines)):
        likeness = flat[others] @ flat[row][places_by_way]
        gaps = 1 - likeness.max(axis=1)
        reach = NEVER_SUSPECT
        if len(others) == NEIGHBOURS:
            reach = np.clip(FAR_NEARER * gaps.max(), ALWAYS_SUSPECT, NEVER_SUSPECT)
        unlike = others[gaps >= reach]
        for near in np.flatnonzero(gaps < reach):
            yield Suspect(row, others[near], likeness[near].argmax(), unlike)


def _finest_detail(grey: Array, shape: Array) -> Array:
    resized = _resized(grey, shape, Image.Resampling.BOX)
    detail = np.diff(np.diff(resized, axis=0), axis=1)
    return detail.clip(-STRONG_DETAIL, STRONG_DETAIL)


def _agreement(first: Array, second: Array, way: int) -> float:
    """Return the correlation of two close-ups' finest detail, the first turned."""
    first = _turned(_unpacked(first), way)
    second = _unpacked(second)
    shape = np.minimum(first.shape, second.shape)
    a = _finest_detail(first, shape)
    b = _finest_detail(second, shape)
    total = (a * b).sum()
    if total <= STANDARD_ERRORS * norm(a * b):
        return 0  # chance can explain it
    return total / norm(a) / norm(b)


def near_copies(
    sketches: Array, close_up_of: Callable[[int], Array]
) -> Iterator[tuple[int, int]]:
    """Yield the pairs of rows that seem to show the same picture."""
    for row, other, way, unlike in _suspects(sketches):
        own = close_up_of(row)
        agreement = _agreement(own, close_up_of(other), way)
        if agreement <= DIFFERENT:
            continue
        # A camera's fixed noise shows in the agreement with other pictures. Either
        # of the pair may be the turned one.
        camera = 0.0
        for stranger, turn in product(unlike[:2], {0, way}):
            camera = max(camera, _agreement(own, close_up_of(stranger), turn))
        if agreement > DIFFERENT + camera:
            yield row, other
