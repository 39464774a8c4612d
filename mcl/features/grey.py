"""One grey scale for every way of storing a picture."""

from typing import Any, NoReturn

import numpy as np

from mcl._base import Array, check_range

LUMINANCE = (0.299, 0.587, 0.114)
TWELVE_BITS, FOURTEEN_BITS = 4095, 16383  # cameras store 10, 12 or 14 bits in 16


def as_pixels(image: Any) -> Array:
    # A Pillow image in one of these modes holds indices or inks, not brightness.
    if getattr(image, "mode", None) in ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB"):
        image = image.convert("RGBA").convert("RGB")
    pixels = np.asarray(image)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if (
        pixels.ndim not in (2, 3)
        or channels > 4
        or not pixels.size
        or pixels.dtype.kind not in "biuf"
    ):
        raise ValueError(
            f"Expected a grey or colour image; got {pixels.dtype} {pixels.shape}."
        )
    return pixels


def read_masked(image: Any, mask: Any) -> tuple[Array, Array | None]:
    """Return the pixels, black wherever they do not count, and where they do if not everywhere."""
    pixels = as_pixels(image)
    inside = None if mask is None else np.asarray(mask, dtype=bool)
    if inside is not None and inside.shape != pixels.shape[:2]:
        raise ValueError(
            f"The mask has shape {inside.shape}, but the image has {pixels.shape[:2]}."
        )
    if np.ma.is_masked(image):
        unmasked = np.atleast_3d(image.mask).sum(axis=2) == 0
        inside = unmasked if inside is None else inside & unmasked
    if inside is not None:
        pixels = pixels.copy()
        pixels[~inside] = 0
    return pixels, inside


def white_of_type(pixels: Array) -> int:
    sixteen_bit = pixels.dtype.kind == "u" and pixels.itemsize == 2
    return 1 if pixels.dtype.kind in "bf" else 65535 if sixteen_bit else 255


def _refuse_to_guess(pixels: Array) -> NoReturn:
    raise ValueError(
        f"This image reaches only {pixels.max()}, so it is either dark or on a shorter scale. "
        f"State `white`: {white_of_type(pixels)} if it is dark, or else the top of its scale."
    )


def to_channels(image: Any, white: float | None) -> tuple[Array, float]:
    """Return the grey channel or the three colour channels, and the checked value of white."""
    stored = np.atleast_3d(as_pixels(image))
    pixels = stored[:, :, : 3 if stored.shape[2] >= 3 else 1]
    if (
        stored.shape[2] in (2, 4)
        and np.ptp(stored[:, :, -1])
        and (pixels == pixels[0, 0]).all()
    ):
        raise ValueError(
            "The picture is in the alpha channel alone. Pass that channel as the image."
        )
    if white is None:
        white = white_of_type(pixels)
        if white == 65535 and 0 < pixels.max() <= FOURTEEN_BITS:
            _refuse_to_guess(pixels)
    check_range("white", white, 1e-30, 1e30)
    cannot_stray = pixels.dtype == np.uint8 and white == 255
    if not (cannot_stray or (pixels.min() >= 0 and pixels.max() <= white)):
        raise ValueError(
            f"A {pixels.dtype} image must lie between 0 and {white}, or the `white` that you "
            f"state; this one runs from {pixels.min()} to {pixels.max()}."
        )
    return pixels, white


def to_grey(image: Any, white: float | None = None) -> Array:
    """Return brightness from 0 to 255 as floats."""
    pixels, white = to_channels(image, white)
    first, *others = (
        np.multiply(LUMINANCE if pixels.shape[2] == 3 else (1.0,), 255) / white
    )
    grey = np.multiply(pixels[:, :, 0], first, dtype=float)
    for channel, weight in enumerate(others, start=1):
        grey += np.multiply(pixels[:, :, channel], weight, dtype=float)
    # Rounding removes the last-digit differences between encodings of one picture.
    return grey.round(3, out=grey)


def quantize(pixels: Array, levels: int, white: float | None) -> Array:
    """Return grey levels 0..levels-1. An image whose `white` is the last one is left as it is."""
    if pixels.ndim == 2 and pixels.dtype.kind in "iu" and pixels.min() >= 0:
        peak, by_type = int(pixels.max()), white_of_type(pixels)
        if peak < levels and white in (None, levels - 1):
            if white is None and peak > 0 and by_type != levels - 1:
                _refuse_to_guess(pixels)
            return pixels.astype(np.uint8)
        if (
            white is None
            and by_type == 255
            and peak < min(max(2 * levels, 256 // levels), 128)
        ):
            _refuse_to_guess(pixels)
    return (to_grey(pixels, white).round().astype(np.uint16) * levels // 256).astype(
        np.uint8
    )
