"""Paper B's images, from the shipped table or a reader's folder, and its split of classed data."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

import mcl
from mcl._base import Array
from mcl._names import unknown
from mcl.features.texture import HARALICK_NAMES, LOCAL_LINEAR_NAMES
from mcl.labels import NO_LABEL
from mcl_lab import draft
from mcl_lab.images import describe
from mcl_lab.images.feature_sets import TEXTURE
from mcl_lab.images.feature_table import DEFAULT_CROP, require_classes
from mcl_lab.images.image_folder import list_folder, note
from mcl_lab.images.pictures import one_of_each
from mcl_lab.studies.data import load

BOOK_TAXA = ["alnus", "quercus", "poaceae", "urticaceae", "picea", "fagus", "carpinus"]
PER_CLASS = 196
STAND_IN = "stand-in images"


class Grains(NamedTuple):
    table: pd.DataFrame  # a row of features for each image, with its `taxon`
    counts: dict[
        str, int
    ]  # the taxa to use, with the number of images to draw from each
    source: str  # what the images are, in words
    notes: list[str]  # sentences on what was read


class Classed(NamedTuple):
    X: Array
    y: Array
    views: list[slice]


def _counts(
    labels: Sequence[str], taxa: Sequence[str], labelled: int, most: int
) -> dict[str, int]:
    """Check the names of `taxa`, and that each has enough images."""
    sizes = Counter(filter(None, labels))
    spelled = {name.strip().casefold(): name for name in sizes}
    for name in taxa:
        if name.strip().casefold() not in spelled:
            raise unknown("taxon", name, sizes)
    names = [
        name if name in sizes else spelled[name.strip().casefold()]
        for name in taxa or sizes
    ]
    if len(names) < 2 or len(set(names)) < len(names):
        raise ValueError(f"Two or more different classes are needed; got {names}.")
    counts = {name: min(sizes[name], most) for name in names}
    for name, count in counts.items():
        if count < 2 * labelled:
            raise ValueError(
                f"The class {name!r} has {count} images to use, but {labelled} labels per "
                f"class need {2 * labelled}, as half are kept for testing."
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
    """Load the stand-in, or the folder `images`, for `labelled` of at `most` images a class."""
    if not images:
        if crop != DEFAULT_CROP:
            made = DEFAULT_CROP
            raise ValueError(
                f"crop needs images: the shipped table was made with {made}."
            )
        table = load("pollen")
        counts = _counts(table.taxon, taxa or BOOK_TAXA, labelled, most)
        return Grains(
            table, counts, STAND_IN, ["These images are a stand-in for the paper's."]
        )

    found, reading = list_folder(images), describe.ImageReading(crop, white or None)
    require_classes(found)
    labels = [image.label for image in found.images]
    taxa = list(_counts(labels, taxa, labelled, most))  # before the slow part
    draft.note_inputs(found.paths())
    listing = found._replace(
        images=[image for image in found.images if image.label in taxa]
    )
    described = describe.describe(listing, TEXTURE, reading)
    pictures = one_of_each(listing, described, reading)
    table = described.features.assign(taxon=pictures.labels)[pictures.is_first]
    unlabelled = [image.name for image in found.images if not image.label]
    notes = [
        *found.notes,
        *note("Images left out, having no class; own_images can name them", unlabelled),
        *note(
            "Classes left out, not being among the taxa",
            sorted({*labels} - {"", *taxa}),
        ),
        *described.notes,
        *pictures.notes,
    ]
    return Grains(
        table, _counts(table.taxon, taxa, labelled, most), "your images", notes
    )


def penalty_name(C: float | str) -> str:
    return "no penalty" if float(C) == np.inf else f"C = {C:,g}"


def texture_views(table: pd.DataFrame, taxa: Sequence[str]) -> Classed:
    """The rows of `taxa`, in the table's order, with paper B's two views."""
    rows = table[table.taxon.isin(taxa)]
    X, views = mcl.stack_views([rows[HARALICK_NAMES], rows[LOCAL_LINEAR_NAMES]])
    return Classed(X, pd.factorize(rows.taxon)[0], views)


def decoupled(data: Classed, rng: np.random.RandomState) -> Classed:
    """Shuffle the second view within each class: each view as before, but now independent."""
    X, second = data.X.copy(), data.views[1]
    for code in np.unique(data.y):
        X[data.y == code, second] = rng.permutation(X[data.y == code, second])
    return data._replace(X=X)


def split(
    y: Array, labelled: float, rng: np.random.RandomState
) -> tuple[Array, Array, Array]:
    """The pollen page's split: training rows, test rows, and the labels given in training."""
    order = rng.permutation(len(y))
    place = pd.Series(y[order]).groupby(y[order]).cumcount().to_numpy()
    size = np.minimum(np.bincount(y), PER_CLASS)[y[order]]
    is_train = place < size // 2
    given = np.where(place < labelled, y[order], NO_LABEL)[is_train]
    return order[is_train], order[~is_train & (place < size)], given


def answers(model: mcl.CoTrainingClassifier, X: Array) -> list[dict[str, Array]]:
    """Every view's and rule's answers by round, with -1 where a rule abstains.

    A run that stopped early keeps its last model for the remaining rounds.
    """
    # Bayesian beliefs often tie; rounding lets the lowest class code win on every machine.
    stages = [
        {
            curve: np.where(
                beliefs.any(axis=1), beliefs.round(12).argmax(axis=1), NO_LABEL
            )
            for curve, beliefs in stage.items()
        }
        for stage in model.staged_beliefs(X)
    ]
    return stages + stages[-1:] * (model.max_iter - model.n_iter_)
