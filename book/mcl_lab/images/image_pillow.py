"""Reading PNG, JPEG and BMP files, which Pillow decodes."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from mcl._base import Array
from mcl.features.grey import as_pixels
from mcl_lab.images.image_limits import Unusable, check_size, no_focus_stack

FORMATS = ["PNG", "JPEG", "BMP", "GIF", "WEBP"]  # the last two pass under other names


class Plane(NamedTuple):
    """A picture or a page of a stack, upright but otherwise as its file stores it."""

    pixels: Array  # (height, width, channels)
    profile: bytes | None  # of its colours
    white: float | None = None  # if the file states it
    negative: bool = False  # zero is white
    halved: bool = False  # Pillow has kept only the upper 8 of 16 bits


def upright_pixels(image: Image.Image) -> Array:
    """Return shape (height, width, channels), with any transparency as the last."""
    ImageOps.exif_transpose(image, in_place=True)
    has_clear_colour = image.mode in ("L", "RGB") and image.has_transparency_data
    if image.mode in ("P", "PA") or has_clear_colour:
        image = image.convert("LA" if image.mode == "L" else "RGBA")
    return np.atleast_3d(as_pixels(image))


class PillowFile:
    """One picture. Opening it reads and checks the header alone."""

    n_planes = 1

    def __init__(self, file: BinaryIO) -> None:
        try:
            self._image = image = Image.open(file, formats=FORMATS)
        except Image.UnidentifiedImageError:
            raise Unusable("is damaged, or is no PNG, JPEG, TIFF or BMP file") from None
        self.plane_size = image.width * image.height
        check_size(self.plane_size)
        # A JPEG's further frames are a camera's previews.
        if getattr(image, "n_frames", 1) > 1 and not isinstance(image, JpegImageFile):
            raise no_focus_stack("an animation")

    def planes(self) -> Iterator[Plane]:
        image = self._image
        has_16_bits = isinstance(image, PngImageFile) and ";16" in str(image.tile)
        pixels = upright_pixels(image)
        halved = has_16_bits and pixels.itemsize == 1
        yield Plane(pixels, image.info.get("icc_profile"), halved=halved)
