"""A description of a roundish object at the centre of an image that ignores its rotation."""

from typing import Any

import numpy as np
from scipy.ndimage import map_coordinates

from mcl._base import Array
from mcl.features.grey import to_grey

CIRCLES, ANGLES, HARMONICS = 48, 128, 4
SHAPE_NAMES = [
    *(f"brightness_{ring}" for ring in range(16)),
    *(
        f"harmonic_{ring}_{order + 1}"
        for ring in range(4)
        for order in range(HARMONICS)
    ),
    *(f"roughness_{ring}" for ring in range(8)),
    *(f"slope_{ring}" for ring in range(8)),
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
        From the centre outwards: the mean brightness of 16 rings; then the logarithms of the
        first four angular Fourier magnitudes in 4 rings, of the magnitude of all higher ones in
        8 rings, and of the median radial slope in 8 rings.

    Examples
    --------
    >>> image = np.random.default_rng(0).random((32, 32))
    >>> np.allclose(mcl.features.radial_shape(image), mcl.features.radial_shape(np.rot90(image)))
    True
    """
    return ring_statistics(to_grey(image, white))


def ring_statistics(grey: Array) -> Array:
    if min(grey.shape) < 3:
        raise ValueError(f"The image must be at least 3 x 3 pixels; got {grey.shape}.")
    radii = (np.arange(CIRCLES)[:, None] + 0.5) / CIRCLES * min(grey.shape) / 2
    angles = np.arange(ANGLES) * 2 * np.pi / ANGLES
    row, column = (np.array(grey.shape) - 1) / 2
    points = [row + radii * np.sin(angles), column + radii * np.cos(angles)]
    circles = map_coordinates(grey, points, order=1, mode="nearest")
    power = np.abs(np.fft.rfft(circles, axis=1) / ANGLES) ** 2
    slopes = np.sort(np.abs(np.gradient(circles, axis=0)), axis=1)
    magnitudes = [
        np.sqrt(_rings(power[:, 1 : HARMONICS + 1], 4)),
        np.sqrt(_rings(power[:, HARMONICS + 1 :].sum(axis=1), 8)),
        _rings(
            slopes[:, ANGLES // 2 - 1 : ANGLES // 2 + 1].mean(axis=1), 8
        ),  # the medians
    ]
    # A tenth of a grey level keeps the logarithm finite on flat regions.
    return np.append(
        _rings(circles.mean(axis=1), 16), np.log(np.concatenate(magnitudes) + 0.1)
    )
