"""From a folder's images to their features, on every core and once for each file."""

import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import cpu_count
from PIL.Image import DecompressionBombWarning
from threadpoolctl import threadpool_limits

from mcl._base import Array, check_range
from mcl.features.grey import FOURTEEN_BITS, check_white, to_grey
from mcl_lab.images import image_copies
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.feature_cache import computed_once
from mcl_lab.images.feature_sets import columns, feature_sets
from mcl_lab.images.image_file import ImageReading, check_header
from mcl_lab.images.image_folder import Listing, note
from mcl_lab.images.image_limits import blaming
from mcl_lab.parallel import can_fork, forked_workers

BATCH = 8  # images that a worker or a network takes at once
PIXELS_AT_ONCE = 60_000_000  # over all workers, which bounds the memory
WORTH_A_FORK = 100  # images
SLOW_TO_DECODE = 1_000_000  # pixels
MOST_ERRORS = 3  # that a refusal spells out


class Facts(NamedTuple):
    """What is noted of each image, beside its features. See also `Picture`."""

    peak: float
    transparent: bool
    profiled: bool
    pages: int
    dark: bool
    coloured: bool
    side: int  # the longer one, in pixels
    # The pixels' checksum comes in halves, as the cache has single precision.
    checksum_high: int
    checksum_low: int


class Described(NamedTuple):
    features: pd.DataFrame  # a row for each image of the listing
    facts: pd.DataFrame  # the same rows, with the columns of `Facts`
    sketches: Array  # for the search for copies
    notes: list[str]


def _five_digits(values: Array) -> Array:
    return np.array([float(f"{value:.5g}") for value in values.tolist()])


def close_up(path: Path, reading: ImageReading, grey: Array | None = None) -> Array:
    """Return an image's close-up. Given its `grey`, the file is not decoded again."""

    def compute(_: list[Path]) -> Iterator[Array]:
        yield image_copies.close_up(reading.grey(path) if grey is None else grey)

    return computed_once([path], f"close-up {reading}", compute, "copies")[0]


def _describe(path: Path, sets: Sequence[str], reading: ImageReading) -> Array:
    """Return one row for the cache: the image's facts, sketch and features."""
    whole = reading._replace(crop=1).picture(path)
    picture = whole.centre(reading.crop)
    with blaming(path):
        grey = to_grey(picture.pixels, picture.white)
        values = [each.compute(picture, grey) for each in feature_sets(sets)]
    if grey.size > SLOW_TO_DECODE:
        close_up(path, reading, grey)  # the search for copies finds it in the cache
    checksum = zlib.crc32(np.ascontiguousarray(whole.pixels).data)
    facts = Facts(
        peak=whole.peak,
        transparent=whole.transparent,
        profiled=whole.profiled,
        pages=whole.pages,
        dark=whole.dark,
        coloured=(picture.pixels != picture.pixels[:, :, :1]).any(),
        side=max(grey.shape),
        checksum_high=checksum // 2**16,
        checksum_low=checksum % 2**16,
    )
    features = _five_digits(np.concatenate(values))
    return np.concatenate([facts, image_copies.sketch(grey), features], dtype="f4")


def _workers(n_images: int, most_pixels: int) -> Executor:
    fit_in_memory = PIXELS_AT_ONCE // max(most_pixels, 1)
    count = max(1, min(cpu_count(), n_images, fit_in_memory))
    # Threads wait for each other on small images.
    if can_fork() and count > 1 and n_images >= WORTH_A_FORK:
        return forked_workers(count)
    return ThreadPoolExecutor(count)


def _attempt(read: Callable[[Path], Any], path: Path) -> Any:
    try:
        return read(path)
    except ValueError as error:
        return error


def _all_or_refused(
    read: Callable[[Path], Any], paths: list[Path], mapper: Any = map
) -> Iterator:
    """Yield what `read` makes of each file, or count the failures and refuse."""
    errors = []
    for result in mapper(partial(_attempt, read), paths):
        if isinstance(result, ValueError):
            errors.append(str(result))
        elif not errors:
            yield result
    if len(errors) > 1:
        heading = f"{len(errors)} images cannot be used, among them these:"
        raise ValueError("\n".join([heading, *errors[:MOST_ERRORS]]))
    if errors:
        raise ValueError(errors[0])


def _describe_all(
    paths: list[Path], sets: Sequence[str], reading: ImageReading
) -> Iterator[Array]:
    # Our own limit on pixels is lower than the one that Pillow warns of.
    with warnings.catch_warnings(action="ignore", category=DecompressionBombWarning):
        largest = max(_all_or_refused(check_header, paths))
    with threadpool_limits(1), _workers(len(paths), largest) as pool:
        read = partial(_describe, sets=sets, reading=reading)
        yield from _all_or_refused(read, paths, partial(pool.map, chunksize=BATCH))


def _require_known_scale(files: Array, facts: pd.DataFrame) -> None:
    """Only the user knows whether a 16-bit file is dark, or has fewer bits."""
    doubtful = (facts.peak > 0) & (facts.peak <= FOURTEEN_BITS)
    what = "16-bit images that use a quarter of their range at most"
    for sentence in note(what, files[doubtful].tolist()):
        raise ValueError(
            f"{sentence} Set `white` to 4095 for a 12-bit camera, 16383 for 14 bits, "
            "or 65535 if they are dark."
        )


def _notes(files: Array, facts: pd.DataFrame) -> list[str]:
    on_bright = (facts.pages > 1) & (facts.dark == 0)
    remarks = {
        "Focus stacks on a bright ground, read by their darkest values": on_bright,
        "Focus stacks on a dark ground, read by their brightest values": facts.dark,
        "Images whose transparency was ignored, unless the drawing lay in it": (
            facts.transparent
        ),
        "Images read as stored, without their colour profile": facts.profiled,
    }
    notes = []
    for what, applies in remarks.items():
        notes += note(what, files[applies > 0].tolist())
    return notes


def describe(listing: Listing, sets: Sequence[str], reading: ImageReading) -> Described:
    """Compute the named sets of features of each image in `listing`, to five digits."""
    check_range("crop", reading.crop, 0.01, 1)
    if reading.white is not None:
        check_white(reading.white)
    names = columns(sets)
    if not names or len(set(names)) < len(names):
        raise ValueError(
            f"Name one or more different sets of features; got {list(sets)}."
        )
    compute = partial(_describe_all, sets=sets, reading=reading)
    rows = computed_once(listing.paths(), f"{list(sets)} {reading}", compute, "images")
    noted, sketches, values = np.split(rows, [len(Facts._fields), -len(names)], axis=1)
    facts = pd.DataFrame(noted, columns=Facts._fields)
    files = np.array(listing.names(), dtype=object)
    _require_known_scale(files, facts)
    # The cache holds single precision, from which five digits come back exactly.
    features = np.array([_five_digits(row) for row in values])
    table = pd.DataFrame(features, columns=names)
    return Described(table, facts, sketches, _notes(files, facts))


def embed(listing: Listing, embedding: Embedding, reading: ImageReading) -> Array:
    """Return the embedding of each image, in shape (n_images, n_features)."""

    def compute(paths: list[Path]) -> Iterator[Array]:
        for start in range(0, len(paths), BATCH):
            batch = paths[start : start + BATCH]
            inputs = [embedding.prepare(reading.picture(p).as_rgb()) for p in batch]
            yield from embedding.describe(inputs).astype("f4")

    recipe = f"{embedding.sha256} {reading}"
    return computed_once(listing.paths(), recipe, compute, "embedding")
