"""One record for each set of image features."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._names import unknown
from mcl.features import colour_moments, haralick
from mcl.features.colour import COLOUR_NAMES
from mcl.features.shape import SHAPE_NAMES, ring_statistics
from mcl.features.texture import HARALICK_NAMES, LOCAL_LINEAR_NAMES, dct_variances
from mcl_lab.images.image_file import Picture

LOG_FLOOR = 1e-6  # a flat image has features of 0


class FeatureSet(NamedTuple):
    columns: list[str]
    # From a picture and its grey levels, which run from 0 to 255.
    compute: Callable[[Picture, Array], Array]
    # The values span orders of magnitude, and their logarithms are nearer Gaussian.
    logarithm: bool = False


FEATURE_SETS = {
    "haralick": FeatureSet(
        HARALICK_NAMES,
        lambda _, grey: haralick(np.rint(grey).astype(np.uint8)),
        logarithm=True,
    ),
    "local_linear": FeatureSet(
        LOCAL_LINEAR_NAMES, lambda _, grey: dct_variances(grey), logarithm=True
    ),
    "shape": FeatureSet(SHAPE_NAMES, lambda _, grey: ring_statistics(grey)),
    "colour": FeatureSet(
        COLOUR_NAMES,
        lambda picture, _: colour_moments(picture.pixels, white=picture.white),
    ),
    "size": FeatureSet(
        ["short_side", "long_side"], lambda _, grey: np.sort(grey.shape), logarithm=True
    ),
}
TEXTURE = ("haralick", "local_linear")  # paper B's two views
GREY = (*TEXTURE, "shape")


def feature_sets(names: Iterable[str]) -> list[FeatureSet]:
    try:
        return [FEATURE_SETS[name] for name in names]
    except KeyError as error:
        raise unknown("set of features", str(error.args[0]), FEATURE_SETS) from None


def columns(names: Iterable[str]) -> list[str]:
    return [column for each in feature_sets(names) for column in each.columns]


def for_gaussians(table: pd.DataFrame, names: Sequence[str]) -> Array:
    """Return the named sets side by side, as a Gaussian model should see them."""
    blocks = [np.empty((len(table), 0))]
    for each in feature_sets(names):
        values = table[each.columns]
        blocks.append(np.log(values + LOG_FLOOR) if each.logarithm else values)
    return np.hstack(blocks)
