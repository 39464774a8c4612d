"""From a folder of images to a table of features, on every core and only once for each file."""

import hashlib
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import compress, islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import cpu_count
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from threadpoolctl import threadpool_limits

from mcl._base import Array, check_range
from mcl.features.grey import FOURTEEN_BITS, TWELVE_BITS, to_grey
from mcl_lab.images import feature_cache, image_copies
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.feature_sets import GREY, columns, feature_sets
from mcl_lab.images.image_file import Picture, check_header, naming, read_picture
from mcl_lab.images.image_folder import Listing, list_folder, note
from mcl_lab.parallel import can_fork, forked_workers, progress

DEFAULT_CROP = 0.5
KEPT_AT_ONCE = 100  # images between two writes to the cache
BATCH = 8  # images that a worker or a network takes at once
PIXELS_AT_ONCE = 60_000_000  # over all workers, which bounds the memory
WORTH_A_FORK = 100  # images
SLOW_TO_DECODE = 1_000_000  # pixels
# The checksum of the pixels comes in two halves, as single precision cannot hold it whole.
FACTS = [*Picture._fields[2:], "coloured", "side", "checksum_high", "checksum_low"]


class ImageReading(NamedTuple):
    """How files become pictures."""

    crop: float = 1.0
    white: float | None = None

    def picture(self, path: Path) -> Picture:
        with naming(path), path.open("rb") as file:
            return read_picture(file, self.white).centre(self.crop)

    def grey(self, path: Path) -> Array:
        picture = self.picture(path)
        return to_grey(picture.pixels, picture.white)


class Described(NamedTuple):
    features: pd.DataFrame  # a row for each image of the listing
    facts: pd.DataFrame
    sketches: Array  # for `one_of_each`
    notes: list[str]


class Pictures(NamedTuple):
    """For each image of a listing, what is known of the picture that it shows."""

    first: Array  # the row of the first image that shows it
    labels: Array  # empty if no copy has one, or if they disagree
    disputed: Array
    notes: list[str]

    @property
    def is_first(self) -> Array:
        return self.first == np.arange(len(self.first))


def _computed_once(
    paths: Sequence[Path],
    recipe: str,
    compute: Callable[[list[Path]], Iterator[Array]],
    title: str,
) -> Array:
    """A row for each file, from the cache or else from `compute`."""
    keys = [feature_cache.key(path, recipe) for path in paths]
    rows = feature_cache.recall(keys)
    new = {key: path for key, path in zip(keys, paths, strict=True) if key not in rows}
    values = progress(compute(list(new.values())), title, len(new))
    pairs = zip(new, values, strict=True)
    while new and (batch := dict(islice(pairs, KEPT_AT_ONCE))):
        feature_cache.keep(batch)
        rows |= batch
    return np.array([rows[key] for key in keys])


def _five_digits(values: Array) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]


def _describe(path: Path, sets: Sequence[str], reading: ImageReading) -> Array:
    whole = reading._replace(crop=1).picture(path)
    picture = whole.centre(reading.crop)
    with naming(path):
        grey = to_grey(picture.pixels, picture.white)
        values = np.concatenate(
            [each.compute(picture, grey) for each in feature_sets(sets)]
        )
    if grey.size > SLOW_TO_DECODE:  # so the search for copies need not do it again
        _close_up(path, reading, lambda _: grey)
    coloured = (picture.pixels != picture.pixels[:, :, :1]).any()
    checksum = divmod(zlib.crc32(np.ascontiguousarray(whole.pixels).data), 2**16)
    facts = [*whole[2:], coloured, max(grey.shape), *checksum]
    return np.concatenate(
        [facts, image_copies.sketch(grey), _five_digits(values)], dtype="f4"
    )


def _close_up(
    path: Path, reading: ImageReading, read_grey: Callable[[Path], Array]
) -> Array:
    def compute(paths: list[Path]) -> Iterator[Array]:
        return (image_copies.close_up(read_grey(each)) for each in paths)

    return _computed_once([path], f"close-up {reading}", compute, "copies")[0]


def _workers(n_images: int, most_pixels: int) -> Executor:
    count = max(1, min(cpu_count(), n_images, PIXELS_AT_ONCE // max(most_pixels, 1)))
    # Threads wait for each other on small images.
    fork = can_fork() and count > 1 and n_images >= WORTH_A_FORK
    return forked_workers(count) if fork else ThreadPoolExecutor(count)


def _attempt(read: Callable[[Path], Any], path: Path) -> Any:
    try:
        return read(path)
    except ValueError as error:
        return error


def _all_or_refused(
    read: Callable[[Path], Any], paths: list[Path], mapper: Any = map
) -> Iterator:
    """What `read` makes of each file. After a failure it goes on, to count the others."""
    results = mapper(partial(_attempt, read), paths)
    for result in results:
        if isinstance(result, ValueError):
            errors = [
                str(each) for each in (result, *results) if isinstance(each, ValueError)
            ]
            heading = f"{len(errors)} images cannot be used, among them these:"
            raise ValueError(
                "\n".join([heading, *errors[:3]] if errors[1:] else errors)
            )
        yield result


def _describe_all(
    paths: list[Path], sets: Sequence[str], reading: ImageReading
) -> Iterator[Array]:
    # We have our own limit on pixels, which is lower than the one that Pillow warns of.
    with warnings.catch_warnings(
        action="ignore", category=Image.DecompressionBombWarning
    ):
        largest = max(_all_or_refused(check_header, paths))
    with threadpool_limits(1), _workers(len(paths), largest) as pool:
        read = partial(_describe, sets=sets, reading=reading)
        yield from _all_or_refused(read, paths, partial(pool.map, chunksize=BATCH))


def _scale_notes(names: Array, peaks: Array) -> list[str]:
    """Refuse 16-bit files that all look like 12-bit ones, and name those that are merely dark."""
    deep = peaks > 0
    cure = "Set `white` to 4095 for a 12-bit camera, 16383 for 14 bits, or 65535 if they are dark"
    if deep.any() and peaks[deep].max() <= TWELVE_BITS:
        what = (
            "16-bit images that use 12 bits at most, and would be read as nearly black"
        )
        raise ValueError(f"{note(what, names[deep].tolist())[0]} {cure}.")
    dark = names[deep & (peaks <= FOURTEEN_BITS)].tolist()
    return note(f"Some 16-bit images use under a quarter of their range. {cure}", dark)


def describe(listing: Listing, sets: Sequence[str], reading: ImageReading) -> Described:
    """Compute the named sets of features of every image in `listing`, to five digits."""
    check_range("crop", reading.crop, 0.01, 1)
    if reading.white is not None:
        check_range("white", reading.white, 1e-30, 1e30)
    names, paths = columns(sets), listing.paths()
    if not names or len(set(names)) < len(names):
        raise ValueError(
            f"Name one or more different sets of features; got {list(sets)}."
        )
    compute = partial(_describe_all, sets=sets, reading=reading)
    rows = _computed_once(paths, f"{list(sets)} {reading}", compute, "images")
    noted, sketches, values = np.split(rows, [len(FACTS), -len(names)], axis=1)
    facts = pd.DataFrame(noted, columns=FACTS)
    files = np.array([image.name for image in listing.images], dtype=object)
    stacks = facts.pages > 1
    remarks = {
        "Focus stacks on a bright ground, read by their darkest values": stacks
        & (facts.dark == 0),
        "Focus stacks on a dark ground, read by their brightest values": facts.dark,
        "Images whose transparency was ignored, unless the drawing lay in it": facts.transparent,
        "Images whose colour profile was ignored, so their colours may differ": facts.profiled,
    }
    notes = _scale_notes(files, facts.peak.to_numpy())
    for what, has_one in remarks.items():
        notes += note(what, files[has_one > 0].tolist())
    # The cache holds single precision, from which five digits come back exactly.
    table = pd.DataFrame(
        np.array([np.array(_five_digits(row)) for row in values]), columns=names
    )
    return Described(table, facts, sketches, notes)


def embed(listing: Listing, embedding: Embedding, reading: ImageReading) -> Array:
    """The embedding of every image in `listing`, in shape (n_images, n_features)."""

    def compute(paths: list[Path]) -> Iterator[Array]:
        for start in range(0, len(paths), BATCH):
            pictures = (
                reading.picture(path).as_rgb() for path in paths[start : start + BATCH]
            )
            yield from embedding.describe(
                list(map(embedding.prepare, pictures))
            ).astype("f4")

    return _computed_once(
        listing.paths(), f"{embedding.sha256} {reading}", compute, "embedding"
    )


def one_of_each(
    listing: Listing, described: Described, reading: ImageReading
) -> Pictures:
    """Find the files that show one picture, so that it counts once and stays on one side."""
    paths, names = listing.paths(), [image.name for image in listing.images]
    seen: dict[bytes, int] = {}
    digests = (
        hashlib.sha256(sketch.tobytes()).digest() for sketch in described.sketches
    )
    same = [seen.setdefault(digest, row) for row, digest in enumerate(digests)]
    distinct = list(seen.values())
    given: dict[int, set[str]] = {row: set() for row in distinct}
    for row, image in zip(same, listing.images, strict=True):
        given[row] |= {image.label} - {""}

    @lru_cache(1024)
    def close_up(number: int) -> Array:
        return _close_up(paths[distinct[number]], reading, reading.grey)

    groups, apart = DisjointSet(distinct), set()
    for pair in image_copies.near_copies(described.sketches[distinct], close_up):
        one, other = sorted(distinct[number] for number in pair)
        classes = given[groups[one]] | given[groups[other]]
        if len(classes) > 1:  # a likeness may deceive, so it never overrules a label
            apart.add(f"{names[one]} and {names[other]}")
        else:
            groups.merge(one, other)
            given[groups[one]] = classes
    first = np.array([min(groups.subset(row)) for row in same])
    found = [given[groups[row]] for row in same]
    labels = np.array(
        [min(classes) if len(classes) == 1 else "" for classes in found], object
    )
    disputed = np.array([len(classes) > 1 for classes in found])
    copies = [
        f"{names[row]} = {names[to]}" for row, to in enumerate(first) if to != row
    ]
    notes = [
        *note("Copies of one picture, which must count once", copies),
        *note(
            "Copies in different classes, which so have none",
            list(compress(names, disputed)),
        ),
        *note(
            "Images that look like copies, but keep their different classes",
            sorted(apart),
        ),
    ]
    return Pictures(first, labels, disputed, notes)


def require_classes(listing: Listing) -> None:
    if not any(image.label for image in listing.images):
        raise ValueError(
            f"{listing.folder} needs one subfolder of PNG, JPEG, TIFF or BMP files per class."
        )


def image_features(
    folder: str | Path,
    *,
    crop: float = DEFAULT_CROP,
    features: Sequence[str] = GREY,
    white: float | None = None,
) -> pd.DataFrame:
    """Compute the features of every image in `folder`, which has one subfolder per class.

    A warning names whatever is left out or may be misread, and files that show the same picture.

    Parameters
    ----------
    folder : path
        PNG, JPEG, TIFF and BMP files of up to 50 megapixels are read, and TIFF focus stacks.
    crop : float, default=0.5
        The central share of each side that is used.
    features : list of str, default=("haralick", "local_linear", "shape")
        Sets of 20, 9 and 48 columns. There are also "colour" with 18 and "size" with 2.
    white : float, default=None
        The value of white in files with more than 8 bits, such as 4095 for a 12-bit camera.

    Returns
    -------
    DataFrame
        `taxon`, `file`, then the features, to five significant digits.
    """
    found, reading = list_folder(folder), ImageReading(crop, white)
    loose = [image.name for image in found.images if "/" not in image.name]
    listing = found._replace(
        images=[image for image in found.images if "/" in image.name]
    )
    if not listing.images:
        require_classes(listing)
    described = describe(
        listing, [features] if isinstance(features, str) else features, reading
    )
    rows = []
    for name, label in listing.images:
        parts = list(PurePosixPath(name).parts)
        taxon = label or parts[0]
        parts.remove(taxon)
        rows.append((taxon, "/".join(parts)))
    unlabelled = [image.name for image in listing.images if not image.label]
    for sentence in [
        *listing.notes,
        *described.notes,
        *note("Images left out, as they lie in no subfolder", loose),
        *note(
            "Images without a class, whose taxon is only their folder's name",
            unlabelled,
        ),
        *one_of_each(listing, described, reading).notes,
    ]:
        warnings.warn(sentence, UserWarning, stacklevel=2)
    return pd.DataFrame(rows, columns=["taxon", "file"]).join(described.features)
