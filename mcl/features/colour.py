"""The colour of an object at the centre of an image, and of what surrounds it."""

from typing import Any

import numpy as np

from mcl._base import Array
from mcl.features.grey import to_channels

OPPONENTS = {
    "light": (1 / 3, 1 / 3, 1 / 3),
    "red": (1, -1, 0),
    "yellow": (0.5, 0.5, -1),
}
ZONES = {
    "centre": 0.5,
    "rim": 0.9,
    "surround": np.inf,
}  # how far each reaches towards the edge
SAMPLES = 64  # a side
COLOUR_NAMES = [
    f"{axis}_{moment}_{zone}"
    for zone in ZONES
    for moment in ("mean", "spread")
    for axis in OPPONENTS
]


def colour_moments(image: Any, *, white: float | None = None) -> Array:
    """Compute 18 values of colour, from a grid of 64 x 64 pixels.

    Parameters
    ----------
    image : image
    white : float, default=None

    Returns
    -------
    ndarray of shape (18,)
        For the centre, the ring around it and the rest of the frame: the means of lightness, red
        less green and yellow less blue, in 8-bit levels; then log(1 + standard deviation) of each.

    Examples
    --------
    >>> mcl.features.colour_moments(np.full((8, 8, 3), [200, 100, 0]))[:3].round().tolist()
    [100.0, 100.0, 150.0]
    """
    pixels, white = to_channels(image, white)
    grid = (np.arange(SAMPLES) + 0.5) / SAMPLES
    rows, columns = ((grid * side).astype(int) for side in pixels.shape[:2])
    rgb = np.broadcast_to(
        pixels[rows][:, columns] * (255 / white), (SAMPLES, SAMPLES, 3)
    )
    colours = rgb @ np.transpose(list(OPPONENTS.values()))
    zones = np.digitize(
        2 * np.hypot(grid[:, None] - 0.5, grid - 0.5), list(ZONES.values())
    )
    parts = [colours[zones == zone] for zone in range(len(ZONES))]
    return np.ravel(
        [[part.mean(axis=0), np.log1p(part.std(axis=0))] for part in parts]
    ).round(6)
