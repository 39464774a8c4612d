"""Files that show the same picture, though saved in another format, resized, turned or mirrored.

Small sketches find the suspects. Two grains of one taxon can have the same sketch, so a suspect
is a copy only if the finest detail agrees as well, and more than a camera's fixed noise makes it.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from PIL import Image
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mcl._base import Array

SKETCH, CLOSE_UP = 32, 128  # pixels a side
NEIGHBOURS = 8
DIFFERENT = 0.18  # the detail of different pictures correlates below 0.15


def _resized(grey: Array, shape: tuple[int, ...], how: Image.Resampling) -> Array:
    return np.asarray(
        Image.fromarray(grey.astype(np.float32)).resize((shape[1], shape[0]), how)
    )


def sketch(grey: Array) -> Array:
    return _resized(grey, (SKETCH, SKETCH), Image.Resampling.BILINEAR).ravel()


def close_up(grey: Array) -> Array:
    """Its height, and then its pixels."""
    shape = tuple(np.minimum(grey.shape, CLOSE_UP).tolist())
    return np.append(np.float32(shape[0]), _resized(grey, shape, Image.Resampling.BOX))


def _turned(grey: Array, way: int) -> Array:
    """One of the eight ways to turn and mirror the last two axes."""
    return np.rot90(grey if way < 4 else grey.swapaxes(-1, -2), way, axes=(-2, -1))


def _outlines(sketches: Array) -> Array:
    """Each pixel less its surroundings, clipped so that one strong edge does not decide."""
    grey = sketches.reshape(-1, SKETCH, SKETCH)
    around = (
        grey[:, :-2, 1:-1] + grey[:, 2:, 1:-1] + grey[:, 1:-1, :-2] + grey[:, 1:-1, 2:]
    )
    detail = (grey[:, 1:-1, 1:-1] - around / 4).clip(-2, 2)
    return normalize(detail.reshape(len(grey), -1)).reshape(detail.shape)


def _suspects(sketches: Array) -> Iterator[tuple[int, int, int, Array]]:
    """A row, one that it looks like, the way to turn it for that, and any that it is unlike."""
    if len(sketches) < 2:
        return
    outlines = _outlines(sketches)
    folded = sum(
        _turned(outlines, way)[:, : SKETCH // 2, : SKETCH // 2] for way in range(8)
    )
    search = NearestNeighbors(
        n_neighbors=min(NEIGHBOURS, len(sketches) - 1), algorithm="brute"
    )
    with config_context(working_memory=64):
        nearest = search.fit(np.reshape(folded, (len(sketches), -1))).kneighbors()[1]
    places = np.arange(outlines[0].size).reshape(outlines[0].shape)
    ways = np.transpose([_turned(places, way).ravel() for way in range(8)])
    outlines = outlines.reshape(len(outlines), -1)
    for row, others in enumerate(nearest):
        likeness = outlines[others] @ outlines[row][ways]
        gaps = 1 - likeness.max(axis=1)
        # Among look-alikes, a copy is far nearer than the rest.
        reach = (
            np.clip(0.6 * gaps.max(), 0.02, 0.4) if len(others) == NEIGHBOURS else 0.4
        )
        for near in np.flatnonzero(gaps < reach):
            yield row, others[near], likeness[near].argmax(), others[gaps >= reach]


def _agreement(first: Array, second: Array, way: int = 0) -> float:
    """The correlation of two close-ups' finest detail, or 0 if chance can explain it."""
    first, second = (each[1:].reshape(int(each[0]), -1) for each in (first, second))
    first = _turned(first, way)
    shape = tuple(np.minimum(first.shape, second.shape).tolist())
    alike = (_resized(grey, shape, Image.Resampling.BOX) for grey in (first, second))
    a, b = (np.diff(np.diff(grey, axis=0), axis=1).clip(-4, 4) for grey in alike)
    total = (a * b).sum()
    return (
        total / np.linalg.norm(a) / np.linalg.norm(b)
        if total > 8 * np.linalg.norm(a * b)
        else 0
    )


def near_copies(
    sketches: Array, close_up_of: Callable[[int], Array]
) -> Iterator[tuple[int, int]]:
    """Pairs of rows that seem to show the same picture."""
    for row, other, way, unlike in _suspects(sketches):
        own = close_up_of(row)
        if (agreement := _agreement(own, close_up_of(other), way)) > DIFFERENT:
            checks = product(
                unlike[:2], {0, way}
            )  # either of the pair may be the turned one
            camera = max(
                [
                    0,
                    *(
                        _agreement(own, close_up_of(each), turn)
                        for each, turn in checks
                    ),
                ]
            )
            if agreement > DIFFERENT + camera:
                yield row, other
