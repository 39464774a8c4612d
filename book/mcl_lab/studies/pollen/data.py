"""The images of the pollen experiment: the shipped table, or a reader's folder."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from mcl.datasets import load_pollen, shipped
from mcl_lab.images.describe import (
    DEFAULT_CROP,
    ImageReading,
    describe,
    one_of_each,
    require_classes,
)
from mcl_lab.images.feature_sets import TEXTURE
from mcl_lab.images.image_folder import Listing, list_folder, note
from mcl_lab.settings import Count, Items, Location, RepeatedSettings, Some
from mcl_lab.studies.shared import few_labels


class ImageSettings(RepeatedSettings):
    taxa: Items[str] = []
    images: Location = ""
    crop: Annotated[float, Field(ge=0.01, le=1)] = DEFAULT_CROP
    white: Annotated[float, Field(ge=0, le=1e30)] = 0.0
    images_per_class: Annotated[int, Field(ge=2)] = few_labels.PER_CLASS
    labels_per_class: Some[Count] = [15, 25]

    @cached_property
    def listing(self) -> Listing:
        return list_folder(self.images)

    def data_files(self) -> list[Path]:
        return self.listing.paths() if self.images else [shipped.POLLEN]

    def check(self) -> None:
        # Names and counts are checked first. The notebook then finds the features in the cache.
        load(self)


class Images(NamedTuple):
    data: few_labels.Classed
    counts: dict[str, int]  # images used per class
    notes: list[str]  # sentences on what was read, for the page


def _counts(labels: list[str], taxa: list[str], settings: ImageSettings) -> dict[str, int]:
    sizes = Counter(labels)
    counts = {name: min(sizes[name], settings.images_per_class) for name in taxa}
    few_labels.require_images(counts, max(settings.labels_per_class))
    return counts


def _load_folder(settings: ImageSettings) -> Images:
    found, reading = settings.listing, ImageReading(settings.crop, settings.white or None)
    require_classes(found)
    labels = [image.label for image in found.images]
    classes = [name for name in dict.fromkeys(labels) if name]
    taxa = few_labels.match_taxa(settings.taxa or classes, classes)
    _counts(labels, taxa, settings)

    listing = found._replace(images=[image for image in found.images if image.label in taxa])
    described = describe(listing, TEXTURE, reading)
    pictures = one_of_each(listing, described, reading)
    table = described.features.assign(taxon=pictures.labels)[pictures.is_first]
    counts = _counts(table.taxon.tolist(), taxa, settings)
    unlabelled = [image.name for image in found.images if not image.label]
    notes = [
        *found.notes,
        *note("Images left out, having no class; own_images can name them", unlabelled),
        *note("Classes left out, not being among the taxa", sorted({*classes} - {*taxa})),
        *described.notes,
        *pictures.notes,
    ]
    return Images(few_labels.texture_views(table, taxa), counts, notes)


def load(settings: ImageSettings) -> Images:
    if settings.images:
        return _load_folder(settings)
    if settings.crop != DEFAULT_CROP:
        raise ValueError(f"crop needs images: the shipped table was made with {DEFAULT_CROP}.")
    table = load_pollen()
    known = table.taxon.unique().tolist()
    taxa = few_labels.match_taxa(settings.taxa or few_labels.BOOK_TAXA, known)
    counts = _counts(table.taxon.tolist(), taxa, settings)
    return Images(few_labels.texture_views(table, taxa), counts, [])
