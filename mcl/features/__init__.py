"""Texture and shape features of an image.

An image is a Pillow image or an array of shape (height, width), with an optional last axis of
grey and alpha, RGB or RGBA. `uint8` runs to 255, `uint16` to 65535, and floats from 0 to 1; other
integers count as 8-bit. Colour becomes luminance, and alpha is ignored.
"""

from mcl.features.shape import radial_shape
from mcl.features.texture import haralick, local_linear

__all__ = ["haralick", "local_linear", "radial_shape"]
