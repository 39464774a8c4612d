"""The parameters of the page on a reader's images."""

import os
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mcl_lab.images import naming
from mcl_lab.images.example import example_folder
from mcl_lab.images.feature_sets import GREY
from mcl_lab.images.image_file import ImageReading
from mcl_lab.images.image_folder import Listing, list_folder
from mcl_lab.images.slides import MOST_ASKED
from mcl_lab.settings import Crop, Items, Location, Share, White
from mcl_lab.settings import Settings as BaseSettings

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
    review_below: Share = naming.REVIEW_BELOW

    @cached_property
    def listing(self) -> Listing:
        return list_folder(self.images or example_folder(self.seed))

    @property
    def feature_sets(self) -> list[str]:
        return [*GREY, *["colour"] * self.colour, *["size"] * self.size]

    @property
    def reading(self) -> ImageReading:
        return ImageReading(self.crop, self.white or None)

    def data_files(self) -> list[Path]:
        return [*(self.listing.paths() if self.images else []), *map(Path, self.labels)]
