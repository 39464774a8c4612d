"""One image file, decoded to upright pixels on a known scale."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, PngImagePlugin
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from mcl._base import Array
from mcl.features.grey import as_pixels, white_of_type
from mcl.features.stack import flatten

MAX_PIXELS, MAX_PAGES, MAX_STACK_PIXELS = 50_000_000, 500, 1_000_000_000
TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# What tifffile decodes on its own. Pillow's libtiff takes the rest, such as LZW and JPEG.
PLAIN = (
    COMPRESSION.NONE,
    COMPRESSION.DEFLATE,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.PACKBITS,
)
DIRECT = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB)
NO_FOCUS_STACK = "holds {}; save one picture, or one focus stack as the pages of a TIFF"


class Picture(NamedTuple):
    pixels: Array  # (height, width, 1 or 3)
    white: float
    peak: float = (
        np.nan
    )  # the brightest value of a 16-bit file whose scale had to be assumed
    transparent: bool = False
    profiled: bool = (
        False  # it has a colour profile other than sRGB, which is not applied
    )
    pages: int = 1
    dark: bool = False  # it is made of a focus stack on a dark ground

    def centre(self, crop: float) -> "Picture":
        top, left = (round(side * (1 - crop) / 2) for side in self.pixels.shape[:2])
        return self._replace(
            pixels=self.pixels[top : -top or None, left : -left or None]
        )

    def as_rgb(self) -> Image.Image:
        pixels = self.pixels
        if pixels.dtype != np.uint8 or self.white != 255:
            pixels = np.rint(pixels * np.float32(255 / self.white)).astype(np.uint8)
        return Image.fromarray(
            pixels if pixels.shape[2] == 3 else pixels[:, :, 0]
        ).convert("RGB")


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


def _planes(tiff: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    """The pages of a picture or a focus stack, without their smaller copies."""
    if len(tiff.pages) > MAX_PAGES:
        raise _Unusable(f"is over the limit of {MAX_PAGES} pages")
    # A TIFF that is cut off between two pages still points to the second.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise _Unusable("is cut off between two pages")
    pages = [page.aspage() for page in tiff.pages]
    largest = max(page.size for page in pages)
    planes = [page for page in pages if page.size == largest or not page.is_reduced]
    if planes[0].imagedepth > 1 or (tiff.imagej_metadata or {}).get("images", 1) > len(
        planes
    ):
        raise _Unusable(NO_FOCUS_STACK.format("several pictures in one page"))
    if len({(page.shape, page.dtype) for page in planes}) > 1:
        raise _Unusable(NO_FOCUS_STACK.format("pages of different sizes or kinds"))
    if len(planes) > 1:
        # In tifffile's letters, Z is the focus, and I and Q are pages of which nothing is said.
        axes = [
            each.axes.strip("YXS")
            for each in tiff.series
            if each.keyframe.size == largest
        ]
        if not set(axes) <= {"", "Z", "I", "Q"} or (tiff.is_ome and len(axes) > 1):
            raise _Unusable(
                NO_FOCUS_STACK.format("pages for several stains, times or places")
            )
    if len(planes) * planes[0].imagelength * planes[0].imagewidth > MAX_STACK_PIXELS:
        raise _Unusable(
            f"is over the limit of {MAX_STACK_PIXELS // 10**6:,} megapixels in all"
        )
    return [_checked(page) for page in planes]


def _checked(page: tifffile.TiffPage) -> tifffile.TiffPage:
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


def _open(file: BinaryIO) -> Sequence[Image.Image | tifffile.TiffPage]:
    """Read the headers alone, and refuse what is too large or is several pictures."""
    is_tiff = file.read(4) in TIFF_MARKS
    file.seek(0)
    if is_tiff:
        return _planes(tifffile.TiffFile(file))
    try:
        image = Image.open(file, formats=["PNG", "JPEG", "BMP", "GIF", "WEBP"])
    except Image.UnidentifiedImageError:
        raise _Unusable("is damaged, or is no PNG, JPEG, TIFF or BMP file") from None
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    # A JPEG's further frames are a camera's previews.
    if getattr(image, "n_frames", 1) > 1 and not isinstance(
        image, JpegImagePlugin.JpegImageFile
    ):
        raise _Unusable(NO_FOCUS_STACK.format("an animation"))
    return [image]


def check_header(path: Path) -> int:
    """Refuse what the header shows cannot be used. Return a page's number of pixels."""
    logging.getLogger("tifffile").setLevel(
        logging.CRITICAL
    )  # its complaints become our errors
    with naming(path), path.open("rb") as file:
        source = _open(file)[0]
        return (
            source.width * source.height
            if isinstance(source, Image.Image)
            else source.size
        )


def _by_pillow(image: Image.Image) -> Array:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("P", "PA") or (
        image.mode in ("L", "RGB") and image.has_transparency_data
    ):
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
    down, across = (
        -1 if orientation in turned else 1 for turned in [(3, 4, 7, 8), (2, 3, 6, 7)]
    )
    return pixels[::down, ::across]


class _Stored(NamedTuple):
    pixels: Array
    profile: bytes | None
    white: float | None = None  # if the file states it
    negative: bool = False  # zero is white
    halved: bool = False  # Pillow has kept only the upper 8 of 16 bits


def _decode(file: BinaryIO, source: Image.Image | tifffile.TiffPage) -> _Stored:
    if isinstance(source, Image.Image):
        deep = isinstance(source, PngImagePlugin.PngImageFile) and ";16" in str(
            source.tile
        )
        pixels = _by_pillow(source)
        return _Stored(
            pixels, source.info.get("icc_profile"), halved=deep and pixels.itemsize == 1
        )
    bits = source.bitspersample
    plain = (
        source.compression in PLAIN and source.predictor < 3 and bits in (8, 16, 32, 64)
    )
    if plain and source.photometric in DIRECT:
        pixels, inverted = _by_tifffile(source), False
    else:
        # From an open file: given a path, Pillow scrambles a TIFF that lies on its side.
        image = Image.open(file, formats=["TIFF"])
        image.seek(source.index)
        if (
            image.mode == "P"
            and source.colormap is not None
            and source.colormap.max() < 256
        ):
            image.putpalette(
                source.colormap.T.astype(np.uint8).tobytes()
            )  # not in TIFF's 16 bits
        pixels = _by_pillow(image)
        inverted = (
            pixels.itemsize == 1
        )  # Pillow turns only these from negative to positive
    white = None
    if pixels.dtype.kind in "iu" and pixels.itemsize > 1:
        stated = np.max(source.tags.valueof("MaxSampleValue", 0))
        # Some programs write the brightest pixel there, which is not the scale.
        white = {2**depth - 1: 2**depth - 1 for depth in (10, 12, 14)}.get(stated)
        white = 4095 if bits == 12 else white
    negative = source.photometric == PHOTOMETRIC.MINISWHITE and not inverted
    halved = np.max(bits) == 16 and pixels.itemsize == 1
    return _Stored(
        pixels, source.tags.valueof("InterColorProfile"), white, negative, halved
    )


def _without_alpha(colour: Array, opacity: Array, white: float) -> Array:
    """Ignore transparency, unless it is all that sets a drawing apart from its ground."""
    ground = colour[np.unravel_index(opacity.argmin(), opacity.shape)[:2]]
    if (colour[opacity[:, :, 0] > opacity.min()] == ground).all(axis=1).mean() < 0.25:
        return colour
    paper = white if ground.mean() < white / 2 else 0
    return (colour * opacity + paper * (1 - opacity)).clip(0, white)


def _as_picture(stored: _Stored, white: float | None) -> Picture:
    n_colours = 3 if stored.pixels.shape[2] >= 3 else 1
    pixels, alpha = stored.pixels[:, :, :n_colours], stored.pixels[:, :, n_colours:]
    by_type = white_of_type(pixels)
    if stored.halved and white and white != 65535:
        raise _Unusable(
            "has 16-bit colour in a form that is read at 8; save it as a plain TIFF"
        )
    white = (white or stored.white) if pixels.itemsize > 1 else None
    assumed = white is None and (stored.halved or by_type == 65535)
    peak = float(pixels.max()) * (256 if stored.halved else 1) if assumed else np.nan
    white = white or by_type
    if pixels.dtype.kind != "u" and not pixels.min() >= 0:
        raise _Unusable(
            "has negative or missing values; save it with unsigned 8 or 16 bits"
        )
    if pixels.itemsize > 1 and pixels.max() > white:
        raise _Unusable(
            f"holds {pixels.dtype.name} values up to {pixels.max():g}, but white is taken as "
            f"{white:g}. Set `white` to the value of white, such as 4095 for a 12-bit camera"
        )
    if stored.negative:
        pixels = white - pixels
    if n_colours == 3 and white == 65535 and pixels.dtype.kind == "u":
        pixels, white = (
            (pixels >> 8).astype(np.uint8),
            255,
        )  # as Pillow reads a PNG of the same
    transparent = bool(alpha.size and alpha.min() < alpha.max())
    if transparent:
        pixels = _without_alpha(pixels, alpha / alpha.max(), white)
    # A profile names itself in ASCII or in UTF-16.
    profiled = b"sRGB" not in (stored.profile or b"sRGB").replace(b"\0", b"")
    return Picture(pixels, white, peak, transparent, profiled)


def read_picture(file: BinaryIO, white: float | None = None) -> Picture:
    """Decode a file, inside `naming`. `white` is the scale of files with more than 8 bits."""
    sources = _open(file)
    pages = (_as_picture(_decode(file, source), white) for source in sources)
    first = next(pages)
    if len(sources) == 1:
        return first
    pixels, dark = flatten(chain([first.pixels], (page.pixels for page in pages)))
    peak = np.maximum(first.peak, float(pixels.max()) * 65535 / first.white)
    return first._replace(pixels=pixels, peak=peak, pages=len(sources), dark=dark)
