"""Paper B's images, from the shipped table or a reader's folder."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._names import unknown
from mcl.datasets import Dataset, texture_views
from mcl.datasets.splitting import PER_CLASS
from mcl.datasets.texture import MATCHED, STAND_IN
from mcl_lab import draft, page
from mcl_lab.images import describe
from mcl_lab.images.feature_sets import TEXTURE
from mcl_lab.images.feature_table import DEFAULT_CROP, require_classes
from mcl_lab.images.image_folder import list_folder, note
from mcl_lab.images.pictures import one_of_each
from mcl_lab.studies.data import load

BOOK_TAXA = ["alnus", "quercus", "poaceae", "urticaceae", "picea", "fagus", "carpinus"]


class Grains(NamedTuple):
    table: pd.DataFrame  # a row of features for each image, with its `taxon`
    counts: dict[str, int]  # the taxa to use, and how many images to draw from each
    source: str  # what the images are, in words
    notes: list[str]  # sentences on what was read


def _counts(
    labels: Sequence[str], taxa: Sequence[str], labelled: int, most: int
) -> dict[str, int]:
    """Check the names of `taxa`, and that each has enough images."""
    sizes = Counter(filter(None, labels))
    spelled = {name.strip().casefold(): name for name in sizes}
    names = []
    for typed in taxa or sizes:
        plain = typed.strip().casefold()
        if plain not in spelled:
            raise unknown("taxon", typed, sizes)
        names.append(typed if typed in sizes else spelled[plain])
    if len(names) < 2 or len(set(names)) < len(names):
        raise ValueError(f"Two or more different classes are needed; got {names}.")
    counts = {name: min(sizes[name], most) for name in names}
    for name, count in counts.items():
        if count < 2 * labelled:
            raise ValueError(
                f"The class {name!r} has {count} images to use, but {labelled} labels "
                f"per class need {2 * labelled}, as half are kept for testing."
            )
    return counts


def load_grains(
    taxa: Sequence[str],
    labelled: int,
    most: int = PER_CLASS,
    images: str = "",
    crop: float = DEFAULT_CROP,
    white: float = 0,
) -> Grains:
    """Load the stand-in, or the folder `images`.

    A class must have enough images for `labelled` labels, of which `most` are used.
    """
    if images:
        table, taxa, notes = _read_folder(images, taxa, labelled, most, crop, white)
        counts = _counts(table.taxon, taxa, labelled, most)
        return Grains(table, counts, "your images", notes)

    if crop != DEFAULT_CROP:
        raise ValueError(
            f"crop needs images: the shipped table was made with {DEFAULT_CROP}."
        )
    table = load("pollen")
    counts = _counts(table.taxon, taxa or BOOK_TAXA, labelled, most)
    notes = ["These images are a stand-in for the paper's."]
    return Grains(table, counts, STAND_IN, notes)


def _read_folder(
    folder: str,
    taxa: Sequence[str],
    labelled: int,
    most: int,
    crop: float,
    white: float,
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The features of each distinct picture, the taxa, and notes on what was read."""
    found = list_folder(folder)
    require_classes(found)
    labels = [image.label for image in found.images]
    taxa = list(_counts(labels, taxa, labelled, most))  # before the slow part
    draft.note_inputs(found.paths())

    wanted = [image for image in found.images if image.label in taxa]
    listing = found._replace(images=wanted)
    reading = describe.ImageReading(crop, white or None)
    described = describe.describe(listing, TEXTURE, reading)
    pictures = one_of_each(listing, described, reading)
    table = described.features.assign(taxon=pictures.labels)[pictures.is_first]

    unlabelled = [image.name for image in found.images if not image.label]
    other_classes = sorted(set(labels) - {"", *taxa})
    notes = [
        *found.notes,
        *note("Images left out, having no class; own_images can name them", unlabelled),
        *note("Classes left out, not being among the taxa", other_classes),
        *described.notes,
        *pictures.notes,
    ]
    return table, taxa, notes


def penalty_name(C: float | str) -> str:
    return "no penalty" if float(C) == np.inf else f"C = {C:,g}"


def load_pollen_sets(
    taxa: Sequence[str],
    images: str = "",
    crop: float = DEFAULT_CROP,
    white: float = 0,
    *,
    labels_per_class: int = 1,
) -> dict[str, Dataset]:
    """Load classes of images with paper B's two views, and say what was read.

    Parameters
    ----------
    taxa : list of str
        The classes to use. `["matched"]` is five sets of four taxa that are as hard as
        the paper's images, and an empty list is one set of seven harder taxa. With
        `images`, both mean every subfolder.
    images : str, default=""
        A folder with a subfolder of images for each class. Empty is the stand-in.
    crop : float, default=0.5
        The central share of each side of your images that is used.
    white : float, default=0
        The value of white in images of more than 8 bits. 0 is the file's own.
    labels_per_class : int, default=1
        A class that is too small for so many labels is refused.

    Returns
    -------
    dict
        A :class:`mcl.datasets.Dataset` for each set of classes.
    """
    is_matched = list(taxa) == ["matched"]
    named = [] if is_matched else taxa
    grains = load_grains(named, labels_per_class, sys.maxsize, images, crop, white)
    if is_matched and not images:
        sets = [names.split() for names in MATCHED]
    else:
        sets = [list(grains.counts)]

    sizes = grains.table.taxon.value_counts()
    contents = []
    for names in sets:
        contents.append(", ".join(f"{name} ({sizes[name]})" for name in names))
    page.say(*grains.notes, f"The classes, with their images: {'; '.join(contents)}.")
    return {
        " ".join(names): texture_views(grains.table, names, grains.source)
        for names in sets
    }


def decoupled(data: Dataset, rng: np.random.RandomState) -> Dataset:
    """Shuffle the second view within each class, which makes the views independent."""
    shuffled = data.take(np.arange(len(data.y)))
    for code in np.unique(data.y):
        block = np.ix_(data.y == code, data.views[1])
        shuffled.X[block] = rng.permutation(data.X[block])
    return shuffled
