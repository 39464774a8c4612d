"""The images of the pollen experiment: the shipped table, or a reader's folder."""

from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from mcl.datasets import image_features, load_pollen, shipped
from mcl.experiments import few_labels
from mcl.experiments.settings import Count, Items, Location, RepeatedSettings, Some
from mcl.readers.images import DEFAULT_CROP, list_images


class ImageSettings(RepeatedSettings):
    taxa: Items[str] = []
    images: Location = ""
    crop: Annotated[float, Field(ge=0.01, le=1)] = DEFAULT_CROP
    images_per_class: Annotated[int, Field(ge=2)] = few_labels.PER_CLASS
    labels_per_class: Some[Count] = [15, 25]

    def data_files(self) -> list[Path]:
        if not self.images:
            return [shipped.POLLEN]
        return [path for paths in list_images(self.images).values() for path in paths]


class Images(NamedTuple):
    data: few_labels.Classed
    counts: dict[str, int]  # images used per class
    notes: list[str]  # sentences on what was read, for the page


def load(settings: ImageSettings) -> Images:
    if settings.images:
        sizes = {name: len(paths) for name, paths in list_images(settings.images).items()}
    elif settings.crop == DEFAULT_CROP:
        table = load_pollen()
        sizes = table.taxon.value_counts().to_dict()
    else:
        raise ValueError(f"crop needs images: the shipped table was made with {DEFAULT_CROP}.")
    wanted = settings.taxa or (list(sizes) if settings.images else few_labels.BOOK_TAXA)
    taxa = few_labels.match_taxa(wanted, list(sizes))
    counts = {name: min(sizes[name], settings.images_per_class) for name in taxa}
    few_labels.require_images(counts, max(settings.labels_per_class))
    if settings.images:
        table = image_features(settings.images, crop=settings.crop)
    return Images(few_labels.texture_views(table, taxa), counts, [])
