"""Files that show the same picture, though saved in another format, resized, turned or mirrored.

Small sketches find the suspects. Two grains of one taxon can have the same sketch, so a suspect
is a copy only if the finest detail, which is mostly the camera's noise, agrees as well.
"""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mcl._base import Array

SKETCH, CLOSE_UP = 32, 128  # pixels a side
NEIGHBOURS = 8


def _resized(grey: Array, shape: tuple[int, ...], how: Image.Resampling) -> Array:
    return np.asarray(Image.fromarray(grey.astype(np.float32)).resize((shape[1], shape[0]), how))


def sketch(grey: Array) -> Array:
    return _resized(grey, (SKETCH, SKETCH), Image.Resampling.BILINEAR).ravel()


def _turned(grey: Array, way: int) -> Array:
    """One of the eight ways to turn and mirror the last two axes."""
    return np.rot90(grey if way < 4 else grey.swapaxes(-1, -2), way, axes=(-2, -1))


def _outlines(sketches: Array) -> Array:
    """Each pixel less its surroundings, clipped so that one strong edge does not decide."""
    grey = sketches.reshape(-1, SKETCH, SKETCH)
    around = grey[:, :-2, 1:-1] + grey[:, 2:, 1:-1] + grey[:, 1:-1, :-2] + grey[:, 1:-1, 2:]
    detail = (grey[:, 1:-1, 1:-1] - around / 4).clip(-2, 2)
    return normalize(detail.reshape(len(grey), -1)).reshape(detail.shape)


def _suspects(sketches: Array) -> Iterator[tuple[int, int, int]]:
    """Pairs of rows, and the way to turn the first so that it looks like the second."""
    if len(sketches) < 2:
        return
    outlines = _outlines(sketches)
    folded = sum(_turned(outlines, way)[:, : SKETCH // 2, : SKETCH // 2] for way in range(8))
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(sketches) - 1), algorithm="brute")
    with config_context(working_memory=64):
        nearest = search.fit(np.reshape(folded, (len(sketches), -1))).kneighbors()[1]
    places = np.arange(outlines[0].size).reshape(outlines[0].shape)
    ways = np.transpose([_turned(places, way).ravel() for way in range(8)])
    outlines = outlines.reshape(len(outlines), -1)
    for row, others in enumerate(nearest):
        likeness = outlines[others] @ outlines[row][ways]
        gaps = 1 - likeness.max(axis=1)
        # Among look-alikes, a copy is far nearer than the rest.
        reach = np.clip(0.6 * gaps.max(), 0.02, 0.4) if len(others) == NEIGHBOURS else 0.4
        for near in np.flatnonzero(gaps < reach):
            yield row, others[near], likeness[near].argmax()


def _same_detail(first: Array, second: Array) -> bool:
    shape = tuple(np.min([first.shape, second.shape, (CLOSE_UP, CLOSE_UP)], axis=0).tolist())
    close_ups = (_resized(grey, shape, Image.Resampling.BOX) for grey in (first, second))
    a, b = (np.diff(np.diff(grey, axis=0), axis=1).clip(-4, 4) for grey in close_ups)
    agreement = (a * b).sum()
    # Different pictures correlate below 0.15. On a small object chance does more, hence the z test.
    correlated = agreement > 0.18 * np.linalg.norm(a) * np.linalg.norm(b)
    return bool(correlated and agreement > 8 * np.linalg.norm(a * b))


def first_copies(sketches: Array, read_grey: Callable[[int], Array]) -> Array:
    """For each row, the first row that shows the same picture: usually itself."""
    seen: dict[bytes, int] = {}
    identical = [seen.setdefault(row.tobytes(), i) for i, row in enumerate(sketches)]
    links, distinct = set(enumerate(identical)), list(seen.values())
    del seen
    for first, second, way in _suspects(sketches[distinct]):
        first, second = distinct[first], distinct[second]
        if (second, first) not in links and _same_detail(
            _turned(read_grey(first), way), read_grey(second)
        ):
            links.add((first, second))
    graph = coo_array((np.ones(len(links)), np.transpose(list(links))), (len(sketches),) * 2)
    groups = connected_components(graph, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]
