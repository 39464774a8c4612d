"""One grey scale for every way of storing a picture."""

from typing import Any, NoReturn

import numpy as np

from mcl._base import Array, check_range

LUMINANCE = (0.299, 0.587, 0.114)  # of red, green and blue
FOURTEEN_BITS, SIXTEEN_BITS = 16383, 65535  # cameras store 10, 12 or 14 bits in 16
# A Pillow image in one of these modes holds indices or inks, not brightness.
INDIRECT_MODES = ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB")


def check_white(white: float) -> None:
    check_range("white", white, 1e-30, 1e30)


def as_pixels(image: Any) -> Array:
    """Return an image as an array of numbers, with at most four channels."""
    if getattr(image, "mode", None) in INDIRECT_MODES:
        image = image.convert("RGBA").convert("RGB")
    pixels = np.asarray(image)
    is_grid = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not is_grid or not pixels.size or pixels.dtype.kind not in "biuf":
        raise ValueError(
            f"Expected a grey or colour image; got {pixels.dtype} {pixels.shape}."
        )
    return pixels


def read_masked(image: Any, mask: Any) -> tuple[Array, Array | None]:
    """Return the pixels, black where they do not count, and where they do count.

    The second is None if they all count.
    """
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
    if pixels.dtype.kind in "bf":
        return 1
    if pixels.dtype.kind == "u" and pixels.itemsize == 2:
        return SIXTEEN_BITS
    return 255


def _refuse_to_guess(pixels: Array) -> NoReturn:
    raise ValueError(
        f"This image reaches only {pixels.max()}, so it is either dark or on a shorter "
        f"scale. State `white`: {white_of_type(pixels)} if it is dark, or else the top "
        "of its scale."
    )


def to_channels(image: Any, white: float | None) -> tuple[Array, float]:
    """Return the grey channel or the three colours, and the checked value of white."""
    stored = np.atleast_3d(as_pixels(image))
    n_colours = 3 if stored.shape[2] >= 3 else 1
    pixels, alpha = np.split(stored, [n_colours], axis=2)
    if alpha.size and np.ptp(alpha) and (pixels == pixels[0, 0]).all():
        raise ValueError(
            "The picture is in the alpha channel alone. Pass that channel as the image."
        )
    if white is None:
        white = white_of_type(pixels)
        if white == SIXTEEN_BITS and 0 < pixels.max() <= FOURTEEN_BITS:
            _refuse_to_guess(pixels)
    check_white(white)
    cannot_stray = pixels.dtype == np.uint8 and white == 255
    if not (cannot_stray or (pixels.min() >= 0 and pixels.max() <= white)):
        raise ValueError(
            f"A {pixels.dtype} image must lie between 0 and {white}, or the `white` "
            f"that you state; this one runs from {pixels.min()} to {pixels.max()}."
        )
    return pixels, white


def to_grey(image: Any, white: float | None = None) -> Array:
    """Return brightness from 0 to 255 as floats."""
    pixels, white = to_channels(image, white)
    shares = LUMINANCE if pixels.shape[2] == 3 else (1.0,)
    weights = np.multiply(shares, 255) / white
    # A channel at a time, so that a large image is never all in floats.
    grey = np.multiply(pixels[:, :, 0], weights[0], dtype=float)
    for channel in range(1, len(weights)):
        grey += np.multiply(pixels[:, :, channel], weights[channel], dtype=float)
    # Rounding removes the last-digit differences between encodings of one picture.
    return grey.round(3, out=grey)


def quantize(pixels: Array, levels: int, white: float | None) -> Array:
    """Return grey levels from 0 to `levels - 1`. If that is `white`, none changes."""
    if pixels.ndim == 2 and pixels.dtype.kind in "iu" and pixels.min() >= 0:
        peak = int(pixels.max())
        by_type = white_of_type(pixels)
        if peak < levels and white in (None, levels - 1):
            if white is None and peak > 0 and by_type != levels - 1:
                _refuse_to_guess(pixels)
            return pixels.astype(np.uint8)
        # Below this it may be quantised already, or would fill only the first level.
        doubtful_below = min(max(2 * levels, 256 // levels), 128)
        if white is None and by_type == 255 and peak < doubtful_below:
            _refuse_to_guess(pixels)
    grey = to_grey(pixels, white).round().astype(np.uint16)
    return (grey * levels // 256).astype(np.uint8)
