"""One image file, decoded to upright pixels on a known scale."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, PngImagePlugin
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from mcl._base import Array
from mcl.features.grey import as_pixels, white_of_type

MAX_PIXELS = 50_000_000
TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# What tifffile decodes on its own. Pillow's libtiff takes the rest, such as LZW and JPEG.
PLAIN = (COMPRESSION.NONE, COMPRESSION.DEFLATE, COMPRESSION.ADOBE_DEFLATE, COMPRESSION.PACKBITS)
DIRECT = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB)
SEVERAL_PAGES = "holds several pages; save the one to use as a file of its own"


class Picture(NamedTuple):
    pixels: Array  # (height, width, 1 or 3)
    white: float
    peak: float = np.nan  # the brightest value of a 16-bit file whose scale had to be assumed
    transparent: bool = False
    profiled: bool = False  # it has a colour profile other than sRGB, which is not applied

    def centre(self, crop: float) -> "Picture":
        top, left = (round(side * (1 - crop) / 2) for side in self.pixels.shape[:2])
        return self._replace(pixels=self.pixels[top : -top or None, left : -left or None])

    def as_rgb(self) -> Image.Image:
        pixels = self.pixels
        if pixels.dtype != np.uint8 or self.white != 255:
            pixels = np.rint(pixels * np.float32(255 / self.white)).astype(np.uint8)
        return Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[:, :, 0]).convert("RGB")


class _Unusable(Exception):
    """Completes "The image NAME ..."."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with an image into one line that names it."""
    try:
        yield
    except _Unusable as problem:
        raise ValueError(f"The image {path} {problem}.") from None
    except Image.DecompressionBombError:
        raise ValueError(f"The image {path} {_too_large()}.") from None
    except Exception as error:  # decoders answer a damaged file with errors of any kind
        raise ValueError(f"Cannot use the image {path}: {error}") from None


def _too_large() -> _Unusable:
    return _Unusable(f"is over the limit of {MAX_PIXELS // 10**6} megapixels")


def _only_page(file: BinaryIO) -> tifffile.TiffPage:
    tiff = tifffile.TiffFile(file)
    page, *others = (page.aspage() for page in tiff.pages[:3])
    # A TIFF that is cut off between two pages still points to the second.
    file.seek(tiff.pages.next_page_offset or 0)
    goes_on = any(file.read(tiff.tiff.offsetsize))
    stacked = page.imagedepth > 1 or (tiff.imagej_metadata or {}).get("images", 1) > 1
    if goes_on or stacked or not all(other.is_reduced for other in others):
        raise _Unusable(SEVERAL_PAGES)
    if any(inner.size > page.size for inner in page.pages or ()):
        raise _Unusable("starts with a preview; save the full picture as a plain TIFF")
    if page.imagelength * page.imagewidth > MAX_PIXELS:
        raise _too_large()
    colours = 3 if page.photometric == PHOTOMETRIC.RGB else 1
    has_alpha = any(kind != EXTRASAMPLE.UNSPECIFIED for kind in page.extrasamples)
    if page.photometric in DIRECT and page.samplesperpixel > colours + has_alpha:
        raise _Unusable(
            f"has {page.samplesperpixel} channels, such as one for each stain, that are not "
            "marked as colour or transparency; save it as grey or RGB"
        )
    return page


def _open(file: BinaryIO) -> Image.Image | tifffile.TiffPage:
    """Read the header alone, and refuse an image that is too large or a stack."""
    is_tiff = file.read(4) in TIFF_MARKS
    file.seek(0)
    if is_tiff:
        return _only_page(file)
    try:
        image = Image.open(file, formats=["PNG", "JPEG", "BMP", "GIF", "WEBP"])
    except Image.UnidentifiedImageError:
        raise _Unusable("is damaged, or is no PNG, JPEG, TIFF or BMP file") from None
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    # A JPEG's further frames are a camera's previews.
    if getattr(image, "n_frames", 1) > 1 and not isinstance(image, JpegImagePlugin.JpegImageFile):
        raise _Unusable(SEVERAL_PAGES)
    return image


def check_header(path: Path) -> int:
    """Refuse what the header shows cannot be used. Return the number of pixels."""
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # its complaints become our errors
    with naming(path), path.open("rb") as file:
        source = _open(file)
        return source.width * source.height if isinstance(source, Image.Image) else source.size


def _by_pillow(image: Image.Image) -> Array:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("P", "PA") or (image.mode in ("L", "RGB") and image.has_transparency_data):
        image = image.convert("LA" if image.mode == "L" else "RGBA")
    return np.atleast_3d(as_pixels(image))


def _by_tifffile(page: tifffile.TiffPage) -> Array:
    pixels = np.atleast_3d(page.asarray(maxworkers=1))
    if page.axes.startswith("S"):
        pixels = np.moveaxis(pixels, 0, 2)
    # TIFF 6.0, section 8: orientations 5 to 8 are 1 to 4 with rows and columns exchanged.
    orientation = page.tags.valueof(ExifTags.Base.Orientation, 1)
    if 5 <= orientation <= 8:
        pixels = pixels.swapaxes(0, 1)
    down, across = (-1 if orientation in turned else 1 for turned in [(3, 4, 7, 8), (2, 3, 6, 7)])
    return pixels[::down, ::across]


class _Stored(NamedTuple):
    pixels: Array
    profile: bytes | None
    white: float | None = None  # if the file states it
    negative: bool = False  # zero is white
    halved: bool = False  # Pillow has kept only the upper 8 of 16 bits


def _decode(file: BinaryIO) -> _Stored:
    source = _open(file)
    if isinstance(source, Image.Image):
        deep = isinstance(source, PngImagePlugin.PngImageFile) and ";16" in str(source.tile)
        pixels = _by_pillow(source)
        return _Stored(pixels, source.info.get("icc_profile"), halved=deep and pixels.itemsize == 1)
    bits = source.bitspersample
    plain = source.compression in PLAIN and source.predictor < 3 and bits in (8, 16, 32, 64)
    if plain and source.photometric in DIRECT:
        pixels, inverted = _by_tifffile(source), False
    else:
        # From an open file: given a path, Pillow scrambles a TIFF that lies on its side.
        image = Image.open(file, formats=["TIFF"])
        if image.mode == "P" and source.colormap is not None and source.colormap.max() < 256:
            image.putpalette(source.colormap.T.astype(np.uint8).tobytes())  # not in TIFF's 16 bits
        pixels = _by_pillow(image)
        inverted = pixels.itemsize == 1  # Pillow turns only these from negative to positive
    white = None
    if pixels.dtype.kind in "iu" and pixels.itemsize > 1:
        stated = np.max(source.tags.valueof("MaxSampleValue", 0))
        # Some programs write the brightest pixel there, which is not the scale.
        white = {2**depth - 1: 2**depth - 1 for depth in (10, 12, 14)}.get(stated)
        white = 4095 if bits == 12 else white
    negative = source.photometric == PHOTOMETRIC.MINISWHITE and not inverted
    halved = np.max(bits) == 16 and pixels.itemsize == 1
    return _Stored(pixels, source.tags.valueof("InterColorProfile"), white, negative, halved)


def _without_alpha(colour: Array, opacity: Array, white: float) -> Array:
    """Ignore transparency, unless it is all that sets a drawing apart from its ground."""
    ground = colour[np.unravel_index(opacity.argmin(), opacity.shape)[:2]]
    if (colour[opacity[:, :, 0] > opacity.min()] == ground).all(axis=1).mean() < 0.25:
        return colour
    paper = white if ground.mean() < white / 2 else 0
    return (colour * opacity + paper * (1 - opacity)).clip(0, white)


def read_picture(file: BinaryIO, white: float | None = None) -> Picture:
    """Decode a file, inside `naming`. `white` is the scale of files with more than 8 bits."""
    stored = _decode(file)
    n_colours = 3 if stored.pixels.shape[2] >= 3 else 1
    pixels, alpha = stored.pixels[:, :, :n_colours], stored.pixels[:, :, n_colours:]
    by_type = white_of_type(pixels)
    if stored.halved and white and white != 65535:
        raise _Unusable("has 16-bit colour in a form that is read at 8; save it as a plain TIFF")
    white = (white or stored.white) if pixels.itemsize > 1 else None
    assumed = white is None and (stored.halved or by_type == 65535)
    peak = float(pixels.max()) * (256 if stored.halved else 1) if assumed else np.nan
    white = white or by_type
    if pixels.dtype.kind != "u" and not pixels.min() >= 0:
        raise _Unusable("has negative or missing values; save it with unsigned 8 or 16 bits")
    if pixels.itemsize > 1 and pixels.max() > white:
        raise _Unusable(
            f"holds {pixels.dtype.name} values up to {pixels.max():g}, but white is taken as "
            f"{white:g}. Set `white` to the value of white, such as 4095 for a 12-bit camera"
        )
    if stored.negative:
        pixels = white - pixels
    if n_colours == 3 and white == 65535 and pixels.dtype.kind == "u":
        pixels, white = (pixels >> 8).astype(np.uint8), 255  # as Pillow reads a PNG of the same
    transparent = bool(alpha.size and alpha.min() < alpha.max())
    if transparent:
        pixels = _without_alpha(pixels, alpha / alpha.max(), white)
    # A profile names itself in ASCII or in UTF-16.
    profiled = b"sRGB" not in (stored.profile or b"sRGB").replace(b"\0", b"")
    return Picture(pixels, white, peak, transparent, profiled)
