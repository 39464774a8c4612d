"""The shape of a roundish object at the centre of an image, however it is turned."""

from typing import Any

import numpy as np
from scipy.ndimage import map_coordinates

from mcl._base import Array
from mcl.features.grey import to_grey

CIRCLES, ANGLES, HARMONICS = 48, 128, 4
# Neighbouring circles are averaged into this many rings, for each kind of value.
BRIGHTNESS_RINGS, HARMONIC_RINGS, DETAIL_RINGS = 16, 4, 8
FLOOR = 0.1  # of a grey level, which keeps a logarithm finite on flat regions
SHAPE_NAMES = [
    *(f"brightness_{ring}" for ring in range(BRIGHTNESS_RINGS)),
    *(
        f"harmonic_{ring}_{order + 1}"
        for ring in range(HARMONIC_RINGS)
        for order in range(HARMONICS)
    ),
    *(f"roughness_{ring}" for ring in range(DETAIL_RINGS)),
    *(f"slope_{ring}" for ring in range(DETAIL_RINGS)),
]


def _rings(per_circle: Array, n_rings: int) -> Array:
    return per_circle.reshape(n_rings, CIRCLES // n_rings, -1).mean(axis=1).ravel()


def radial_shape(image: Any, *, white: float | None = None) -> Array:
    """Compute 48 values from circles about the image's centre, out to its nearest edge.

    Parameters
    ----------
    image : image
    white : float, default=None

    Returns
    -------
    ndarray of shape (48,)
        From the centre outwards: the mean brightness of 16 rings; then the logarithms
        of the first four angular Fourier magnitudes in 4 rings, of the magnitude of
        all higher ones in 8 rings, and of the median radial slope in 8 rings.

    Examples
    --------
    >>> image = np.random.default_rng(0).random((32, 32))
    >>> turned = np.rot90(image)
    >>> np.allclose(mcl.features.radial_shape(image), mcl.features.radial_shape(turned))
    True
    """
    return ring_statistics(to_grey(image, white))


def _circles(grey: Array) -> Array:
    """Return the grey levels around the centre, in shape (CIRCLES, ANGLES)."""
    radii = (np.arange(CIRCLES)[:, None] + 0.5) / CIRCLES * min(grey.shape) / 2
    angles = np.arange(ANGLES) * 2 * np.pi / ANGLES
    middle_row, middle_column = (np.array(grey.shape) - 1) / 2
    rows = middle_row + radii * np.sin(angles)
    columns = middle_column + radii * np.cos(angles)
    return map_coordinates(grey, [rows, columns], order=1, mode="nearest")


def ring_statistics(grey: Array) -> Array:
    """Compute `radial_shape` of grey levels from 0 to 255."""
    if min(grey.shape) < 3:
        raise ValueError(f"The image must be at least 3 x 3 pixels; got {grey.shape}.")
    circles = _circles(grey)
    brightness = _rings(circles.mean(axis=1), BRIGHTNESS_RINGS)

    power = np.abs(np.fft.rfft(circles, axis=1) / ANGLES) ** 2
    low_power = power[:, 1 : HARMONICS + 1]
    high_power = power[:, HARMONICS + 1 :].sum(axis=1)
    harmonics = np.sqrt(_rings(low_power, HARMONIC_RINGS))
    roughness = np.sqrt(_rings(high_power, DETAIL_RINGS))

    # The mean of the middle two is the median, without np.median's overhead.
    slopes = np.sort(np.abs(np.gradient(circles, axis=0)), axis=1)
    middle_two = slopes[:, ANGLES // 2 - 1 : ANGLES // 2 + 1]
    slope = _rings(middle_two.mean(axis=1), DETAIL_RINGS)

    magnitudes = np.concatenate([harmonics, roughness, slope])
    return np.append(brightness, np.log(magnitudes + FLOOR))
