"""The parameters of the page on a reader's images."""

import os
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mcl.few_labels.confidence import SURE
from mcl_lab.images.example import example_folder
from mcl_lab.images.feature_sets import GREY
from mcl_lab.images.image_file import ImageReading
from mcl_lab.images.image_folder import Listing, list_folder
from mcl_lab.settings import Crop, Items, Location, Share, White
from mcl_lab.settings import Settings as BaseSettings

MOST_ASKED = 2000  # images of each kind in a round; each is a picture in the page
ToLabel = Annotated[int, Field(ge=0, le=MOST_ASKED)]


def _whole_if_file(value: Any) -> Any:
    """One file's name may hold a comma, which otherwise separates several."""
    return [value] if isinstance(value, str) and os.path.isfile(value) else value


class ImageSettings(BaseSettings):
    images: Location = ""
    labels: Annotated[Items[Location], BeforeValidator(_whole_if_file)] = Field(
        default=[]
    )
    sample: ToLabel = 100
    doubtful: ToLabel = 30
    new_classes: Items[str] = Field(default=[])
    encoding: str = "utf-8-sig"
    embedding: str = ""
    colour: bool = True
    size: bool = True
    uneven: bool = False
    crop: Crop = 1.0
    white: White = 0.0
    review_below: Share = SURE

    @cached_property
    def listing(self) -> Listing:
        return list_folder(self.images or example_folder(self.seed))

    @property
    def feature_sets(self) -> list[str]:
        sets = list(GREY)
        if self.colour:
            sets.append("colour")
        if self.size:
            sets.append("size")
        return sets

    @property
    def reading(self) -> ImageReading:
        return ImageReading(self.crop, self.white or None)

    def data_files(self) -> list[Path]:
        images = self.listing.paths() if self.images else []
        return [*images, *map(Path, self.labels)]
