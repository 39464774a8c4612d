"""One grey scale for every way of storing a picture."""

from typing import Any

import numpy as np

from mcl._base import Array

LUMINANCE = (0.299, 0.587, 0.114)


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
        raise ValueError(f"Expected a grey or colour image; got {pixels.dtype} {pixels.shape}.")
    return pixels


def to_grey(image: Any) -> Array:
    """Return brightness from 0 to 255 as floats."""
    pixels = np.atleast_3d(as_pixels(image))
    sixteen_bit = pixels.dtype.kind == "u" and pixels.itemsize == 2
    white = 1 if pixels.dtype.kind in "bf" else 65535 if sixteen_bit else 255
    if not (pixels.min() >= 0 and pixels.max() <= white):
        raise ValueError(
            f"A {pixels.dtype} image must lie between 0 and {white}; "
            f"this one runs from {pixels.min()} to {pixels.max()}."
        )
    weights = LUMINANCE if pixels.shape[2] >= 3 else (1.0,)
    grey = np.zeros(pixels.shape[:2])
    for channel, weight in enumerate(weights):
        grey += pixels[:, :, channel] * np.float64(weight * 255 / white)
    # Rounding removes the last-digit differences between encodings of one picture.
    return grey.round(3, out=grey)


def quantize(image: Any, levels: int) -> Array:
    """Return grey levels 0..levels-1. An integer image already in that range is left as it is."""
    pixels = as_pixels(image)
    if (
        pixels.ndim == 2
        and pixels.dtype.kind in "iu"
        and 0 <= pixels.min() <= pixels.max() < levels
    ):
        return pixels.astype(np.uint8)
    return (to_grey(pixels).round().astype(np.uint16) * levels // 256).astype(np.uint8)


def read_mask(mask: Any, shape: tuple[int, ...]) -> Array:
    inside = np.asarray(mask, dtype=bool)
    if inside.shape != shape:
        raise ValueError(f"The mask has shape {inside.shape}, but the image has {shape}.")
    return inside
