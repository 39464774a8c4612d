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
# How far each zone reaches from the middle, if the frame's edge is at 1.
ZONES = {"centre": 0.5, "rim": 0.9, "surround": np.inf}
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
        For the centre, the ring around it and the rest of the frame: the means of
        lightness, red less green and yellow less blue, in 8-bit levels; then
        log(1 + standard deviation) of each.

    Examples
    --------
    >>> orange = np.full((8, 8, 3), [200, 100, 0])
    >>> mcl.features.colour_moments(orange)[:3].round().tolist()
    [100.0, 100.0, 150.0]
    """
    pixels, white = to_channels(image, white)
    grid = (np.arange(SAMPLES) + 0.5) / SAMPLES
    rows = (grid * pixels.shape[0]).astype(int)
    columns = (grid * pixels.shape[1]).astype(int)
    samples = pixels[np.ix_(rows, columns)] * (255 / white)
    rgb = np.broadcast_to(samples, (SAMPLES, SAMPLES, 3))  # grey is three equal colours
    colours = rgb @ np.transpose(list(OPPONENTS.values()))

    from_middle = 2 * np.hypot(grid[:, None] - 0.5, grid - 0.5)
    zones = np.digitize(from_middle, list(ZONES.values()))
    moments = []
    for zone in range(len(ZONES)):
        inside = colours[zones == zone]
        moments += [inside.mean(axis=0), np.log1p(inside.std(axis=0))]
    return np.ravel(moments).round(6)
