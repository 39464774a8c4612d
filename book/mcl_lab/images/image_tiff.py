"""Reading a TIFF file: one picture, or the planes of one focus stack.

tifffile names each axis of a file by a letter. Y and X are down and across, S and C
are colours, Z is the focus, and of I and Q the file says nothing.
"""

import logging
from collections.abc import Iterator
from math import prod
from typing import BinaryIO
from xml.etree import ElementTree

import numpy as np
from PIL import ExifTags, Image
from tifffile import (
    COMPRESSION,
    EXTRASAMPLE,
    PHOTOMETRIC,
    TiffFile,
    TiffPage,
    TiffPageSeries,
)

from mcl._base import Array
from mcl_lab.images.image_limits import Unusable, check_size, no_focus_stack
from mcl_lab.images.image_pillow import Plane, upright_pixels

MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # the first four bytes of a TIFF
# What tifffile decodes on its own. Pillow takes the rest, such as LZW and JPEG.
PLAIN = (
    COMPRESSION.NONE,
    COMPRESSION.DEFLATE,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.PACKBITS,
)
DIRECT = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB)
CAMERA_WHITES = (2**10 - 1, 2**12 - 1, 2**14 - 1)
SEVERAL_SCENES = "pages for several stains, times or places"


def _full_pages(tiff: TiffFile) -> list[TiffPage]:
    """Return the pages, without their smaller copies."""
    check_size(0, len(tiff.pages))
    # A TIFF that is cut off between two pages still points to the second.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise Unusable("is cut off between two pages")
    pages = [page.aspage() for page in tiff.pages]
    largest = max(page.size for page in pages)
    pages = [page for page in pages if page.size == largest or not page.is_reduced]
    if len({(page.shape, page.dtype) for page in pages}) > 1:
        raise no_focus_stack("pages of different sizes or kinds")
    for page in pages:
        if any(inner.size > page.size for inner in page.pages or ()):
            raise Unusable(
                "starts with a preview; save the full picture as a plain TIFF"
            )
    return pages


def _check_channels(page: TiffPage) -> None:
    n_colours = 3 if page.photometric == PHOTOMETRIC.RGB else 1
    has_alpha = any(kind != EXTRASAMPLE.UNSPECIFIED for kind in page.extrasamples)
    most = n_colours + 1 if has_alpha else n_colours
    if page.photometric in DIRECT and page.samplesperpixel > most:
        raise Unusable(
            f"has {page.samplesperpixel} channels, such as one for each stain, that "
            "are not marked as colour or transparency; save it as grey or RGB"
        )


def _focus_axis(series: TiffPageSeries) -> int | None:
    """Return the position of the axis along which the planes lie, if there is one."""
    axes, shape = series.axes, series.shape
    if "Y" not in axes and series.size == series.keyframe.size:
        return None  # one page, whose writer had other letters for its axes
    others = [at for at, axis in enumerate(axes) if axis not in "YX" and shape[at] > 1]
    n_samples = series.keyframe.samplesperpixel
    colours = [at for at in others if axes[at] in "SCQ" and shape[at] == n_samples]
    if colours:
        others.remove(colours[-1])
    if len(others) > 1 or any(axes[at] not in "ZIQ" for at in others):
        raise no_focus_stack(SEVERAL_SCENES)
    return others[0] if others else None


def _stack_within_pages(
    tiff: TiffFile, pages: list[TiffPage]
) -> tuple[TiffPageSeries, int] | None:
    """Return a stack and its axis of focus, unless each page is simply one plane.

    A large stack is often truncated, which means that only its first page is listed.
    """
    if tiff.is_ome and len(pages) == 1 and pages[0].imagedepth == 1:
        return None  # its other planes, if any, are other files
    all_series = [each for each in tiff.series if each.keyframe.size == pages[0].size]
    if tiff.is_ome and len(all_series) > 1:
        raise no_focus_stack(SEVERAL_SCENES)
    for series in all_series:
        focus = _focus_axis(series)
        if focus is None:
            continue
        page = series.keyframe
        is_page_each = series.size == series.shape[focus] * page.size
        if is_page_each and focus < series.axes.find("Y") and len(pages) > 1:
            continue
        if len(all_series) > 1 or page.photometric not in DIRECT:
            raise no_focus_stack("several pictures in one page")
        return series, focus
    if (tiff.imagej_metadata or {}).get("images", 1) > len(pages):
        raise Unusable("is cut off before its last page")
    return None


def _stated_white(tiff: TiffFile, page: TiffPage) -> int | None:
    """Return the value of white, if the file says that it uses under 16 bits."""
    if page.bitspersample == 12:
        return 2**12 - 1
    if tiff.is_ome:
        pixels = ElementTree.fromstring(tiff.ome_metadata or "").find(".//{*}Pixels")
        bits = 0 if pixels is None else int(pixels.get("SignificantBits", 0))
        if 0 < bits < 16:  # programs write 16 when they do not know
            return 2**bits - 1
    # Some programs write the brightest pixel here, which is not the scale.
    highest = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
    return highest if highest in CAMERA_WHITES else None


def _upright(pixels: Array, page: TiffPage) -> Array:
    # TIFF 6.0, section 8: orientations 5 to 8 are 1 to 4, transposed.
    orientation = page.tags.valueof(ExifTags.Base.Orientation, 1)
    if 5 <= orientation <= 8:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels


def _tifffile_decodes(page: TiffPage) -> bool:
    whole_bytes = page.bitspersample in (8, 16, 32, 64)
    plain = page.compression in PLAIN and page.predictor < 3  # 3 is for floats
    return whole_bytes and plain and page.photometric in DIRECT


def _by_tifffile(page: TiffPage) -> Array:
    pixels = np.atleast_3d(page.asarray(maxworkers=1))
    if page.axes.startswith("S"):
        pixels = np.moveaxis(pixels, 0, 2)
    return _upright(pixels, page)


def _by_pillow(file: BinaryIO, page: TiffPage) -> Array:
    # From an open file: given a path, Pillow scrambles a TIFF that lies on its side.
    image = Image.open(file, formats=["TIFF"])
    image.seek(page.index)
    palette = page.colormap
    if image.mode == "P" and palette is not None and palette.max() < 256:
        image.putpalette(palette.T.astype(np.uint8).tobytes())  # TIFF's has 16 bits
    return upright_pixels(image)


def _cut_into_planes(series: TiffPageSeries, focus: int) -> Iterator[Array]:
    """Yield the planes of a stack, each in shape (height, width, channels)."""
    # A truncated stack may be gigabytes, so it is mapped and not read at once.
    stack = series.asarray(out="memmap", maxworkers=1).reshape(series.shape)
    axes = [focus, series.axes.index("Y"), series.axes.index("X")]
    for plane in np.moveaxis(stack, axes, [0, 1, 2]):
        pixels = np.array(plane).reshape(*plane.shape[:2], -1)
        yield _upright(pixels, series.keyframe)


class Tiff:
    """One picture or focus stack. Opening it reads and checks the headers alone."""

    def __init__(self, file: BinaryIO) -> None:
        # tifffile's complaints become our errors.
        logging.getLogger("tifffile").setLevel(logging.CRITICAL)
        self._file = file
        tiff = TiffFile(file)
        self._pages = _full_pages(tiff)
        self._stack = _stack_within_pages(tiff, self._pages)
        first = self._pages[0]
        self._white = _stated_white(tiff, first)
        self.n_planes = len(self._pages)
        self.plane_size = first.imagelength * first.imagewidth
        n_channels = first.samplesperpixel
        if self._stack:
            series, focus = self._stack
            self.n_planes = series.shape[focus]
            self.plane_size = prod(series.shape[series.axes.index(a)] for a in "YX")
            n_channels = series.size // (self.n_planes * self.plane_size)
        check_size(self.plane_size, self.n_planes)
        if n_channels > 1:
            for page in self._pages:
                _check_channels(page)

    def planes(self) -> Iterator[Plane]:
        if self._stack:
            for pixels in _cut_into_planes(*self._stack):
                yield self._plane(pixels, self._pages[0])
            return
        for page in self._pages:
            if _tifffile_decodes(page):
                yield self._plane(_by_tifffile(page), page)
            else:
                pixels = _by_pillow(self._file, page)
                # Pillow turns a negative into a positive only if it has 8 bits.
                yield self._plane(pixels, page, is_positive=pixels.itemsize == 1)

    def _plane(self, pixels: Array, page: TiffPage, is_positive: bool = False) -> Plane:
        is_deep = pixels.dtype.kind in "iu" and pixels.itemsize > 1
        return Plane(
            pixels,
            profile=page.tags.valueof("InterColorProfile"),
            white=self._white if is_deep else None,
            negative=page.photometric == PHOTOMETRIC.MINISWHITE and not is_positive,
            halved=np.max(page.bitspersample) == 16 and pixels.itemsize == 1,
        )
