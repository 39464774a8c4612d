"""One image file, decoded to upright pixels on a known scale."""

from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image

from mcl._base import Array
from mcl.features.grey import SIXTEEN_BITS, to_grey, white_of_type
from mcl.features.stack import flatten
from mcl_lab.images import image_tiff
from mcl_lab.images.image_limits import Unusable, blaming
from mcl_lab.images.image_pillow import PillowFile, Plane

# If this share of what shows has the ground's colour, only its opacity sets it apart.
DRAWN_IN_ALPHA = 0.25


class Picture(NamedTuple):
    pixels: Array  # (height, width, 1 or 3)
    white: float
    peak: float = np.nan  # the brightest value, if 16 bits had to be assumed
    transparent: bool = False
    profiled: bool = False  # it has a colour profile, not sRGB, which is not applied
    pages: int = 1
    dark: bool = False  # it is made of a focus stack on a dark ground

    def centre(self, crop: float) -> "Picture":
        """Return the central share `crop` of each side."""
        height, width = self.pixels.shape[:2]
        top = round(height * (1 - crop) / 2)
        left = round(width * (1 - crop) / 2)
        middle = self.pixels[top : height - top, left : width - left]
        return self._replace(pixels=middle)

    def as_rgb(self) -> Image.Image:
        pixels = self.pixels
        if pixels.dtype != np.uint8 or self.white != 255:
            pixels = np.rint(pixels * np.float32(255 / self.white)).astype(np.uint8)
        if pixels.shape[2] == 1:
            pixels = pixels[:, :, 0]
        return Image.fromarray(pixels).convert("RGB")


class ImageReading(NamedTuple):
    """How files become pictures."""

    crop: float = 1.0
    white: float | None = None  # the scale of files with more than 8 bits

    def picture(self, path: Path) -> Picture:
        with blaming(path), path.open("rb") as file:
            return read_picture(file, self.white).centre(self.crop)

    def grey(self, path: Path) -> Array:
        picture = self.picture(path)
        return to_grey(picture.pixels, picture.white)


def _open(file: BinaryIO) -> image_tiff.Tiff | PillowFile:
    is_tiff = file.read(4) in image_tiff.MARKS
    file.seek(0)
    return image_tiff.Tiff(file) if is_tiff else PillowFile(file)


def check_header(path: Path) -> int:
    """Refuse what the header shows cannot be used. Return a page's number of pixels."""
    with blaming(path), path.open("rb") as file:
        return _open(file).plane_size


def _without_alpha(colour: Array, opacity: Array, white: float) -> Array:
    """Ignore transparency, unless it alone sets a drawing apart from its ground."""
    clearest = np.unravel_index(opacity.argmin(), opacity.shape)[:2]
    ground = colour[clearest]
    shown = colour[opacity[:, :, 0] > opacity.min()]
    if (shown == ground).all(axis=1).mean() < DRAWN_IN_ALPHA:
        return colour
    paper = white if ground.mean() < white / 2 else 0
    return (colour * opacity + paper * (1 - opacity)).clip(0, white)


def _check_scale(pixels: Array, white: float) -> None:
    if pixels.dtype.kind != "u" and not pixels.min() >= 0:
        raise Unusable(
            "has negative or missing values; save it with unsigned 8 or 16 bits"
        )
    if pixels.itemsize > 1 and pixels.max() > white:
        raise Unusable(
            f"holds {pixels.dtype.name} values up to {pixels.max():g}, but white is "
            f"taken as {white:g}. Set `white` to the value of white, such as 4095 for "
            "a 12-bit camera"
        )


def _is_srgb(profile: bytes) -> bool:
    """A profile names itself in ASCII or in UTF-16."""
    return b"sRGB" in profile.replace(b"\0", b"")


def _as_picture(plane: Plane, given_white: float | None) -> Picture:
    n_colours = 3 if plane.pixels.shape[2] >= 3 else 1
    pixels, alpha = np.split(plane.pixels, [n_colours], axis=2)
    if plane.halved and given_white and given_white != SIXTEEN_BITS:
        raise Unusable(
            "has 16-bit colour in a form that is read at 8; save it as a plain TIFF"
        )
    stated = (given_white or plane.white) if pixels.itemsize > 1 else None
    white = stated or white_of_type(pixels)
    _check_scale(pixels, white)

    peak = np.nan
    if plane.halved and not given_white:
        peak = float(pixels.max()) * 256
    elif not stated and white == SIXTEEN_BITS:
        peak = float(pixels.max())

    if plane.negative:
        pixels = white - pixels
    if n_colours == 3 and white == SIXTEEN_BITS and pixels.dtype.kind == "u":
        pixels = (pixels >> 8).astype(np.uint8)  # as Pillow reads a PNG of the same
        white = 255
    transparent = bool(alpha.size and alpha.min() < alpha.max())
    if transparent:
        pixels = _without_alpha(pixels, alpha / alpha.max(), white)
    profiled = bool(plane.profile and not _is_srgb(plane.profile))
    return Picture(pixels, white, peak, transparent, profiled)


def read_picture(file: BinaryIO, white: float | None = None) -> Picture:
    """Decode a file, inside `blaming`. A focus stack becomes one picture."""
    source = _open(file)
    pictures = (_as_picture(plane, white) for plane in source.planes())
    first = next(pictures)
    if source.n_planes == 1:
        return first
    peaks = []

    def pixels_of(picture: Picture) -> Array:
        peaks.append(picture.peak)
        return picture.pixels

    pixels, dark = flatten(map(pixels_of, chain([first], pictures)))
    peak = float(np.max(peaks))
    return first._replace(pixels=pixels, peak=peak, pages=source.n_planes, dark=dark)
