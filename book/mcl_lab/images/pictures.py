"""The distinct pictures of a folder, so that each counts once and has one label."""

import hashlib
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from mcl._base import Array
from mcl_lab.images.describe import Described, close_up
from mcl_lab.images.image_copies import near_copies
from mcl_lab.images.image_file import ImageReading
from mcl_lab.images.image_folder import Listing, note

CLOSE_UPS_AT_HAND = 1024  # of 64 kB each


class Pictures(NamedTuple):
    """For each image of a listing, what is known of the picture that it shows."""

    first: Array  # the row of the first image that shows it
    labels: Array  # empty if no copy has one, or if they disagree
    disputed: Array
    notes: list[str]

    @property
    def is_first(self) -> Array:
        return self.first == np.arange(len(self.first))


def _first_identical(sketches: Array) -> list[int]:
    """For each row, return the first that has the very same sketch."""
    first: dict[bytes, int] = {}
    digests = [hashlib.sha256(sketch.tobytes()).digest() for sketch in sketches]
    return [first.setdefault(digest, row) for row, digest in enumerate(digests)]


def one_of_each(
    listing: Listing, described: Described, reading: ImageReading
) -> Pictures:
    """Find the files that show one picture."""
    paths, names = listing.paths(), listing.names()
    identical = _first_identical(described.sketches)
    distinct = sorted(set(identical))
    classes_of: dict[int, set[str]] = {row: set() for row in distinct}
    for row, image in zip(identical, listing.images, strict=True):
        classes_of[row] |= {image.label} - {""}

    @lru_cache(CLOSE_UPS_AT_HAND)
    def close_up_of(number: int) -> Array:
        return close_up(paths[distinct[number]], reading)

    groups = DisjointSet(distinct)
    kept_apart = set()
    for pair in near_copies(described.sketches[distinct], close_up_of):
        one, other = sorted(distinct[number] for number in pair)
        classes = classes_of[groups[one]] | classes_of[groups[other]]
        if len(classes) > 1:  # a likeness may deceive, so it never overrules a label
            kept_apart.add(f"{names[one]} and {names[other]}")
        else:
            groups.merge(one, other)
            classes_of[groups[one]] = classes

    first = np.array([min(groups.subset(row)) for row in identical])
    given = [classes_of[groups[row]] for row in identical]
    labels = [min(classes) if len(classes) == 1 else "" for classes in given]
    disputed = np.array([len(classes) > 1 for classes in given])

    later_copies = np.flatnonzero(first != np.arange(len(first)))
    copies = [f"{names[row]} = {names[first[row]]}" for row in later_copies]
    in_dispute = list(compress(names, disputed))
    alike = "Images that look like copies, but keep their different classes"
    notes = [
        *note("Copies of one picture, which must count once", copies),
        *note("Copies in different classes, which so have none", in_dispute),
        *note(alike, sorted(kept_apart)),
    ]
    return Pictures(first, np.array(labels, object), disputed, notes)
