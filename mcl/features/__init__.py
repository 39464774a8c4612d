"""Texture, shape and colour features of an image.

An image is a Pillow image or an array of shape (height, width), with an optional last
axis of grey and alpha, RGB or RGBA. Alpha is ignored, and colour becomes luminance for
texture and shape.

`white` states the scale, such as 4095 for a 12-bit camera. Without it `uint8` runs to
255, `uint16` to 65535, floats from 0 to 1, and other integers count as 8-bit. An
integer image that uses so little of that range that it may have another is refused.
"""

from mcl.features.colour import colour_moments
from mcl.features.shape import radial_shape
from mcl.features.texture import haralick, local_linear

__all__ = ["colour_moments", "haralick", "local_linear", "radial_shape"]
