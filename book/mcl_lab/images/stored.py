"""All that an image model's file holds. These fields are its format.

Every later release must read formats 1 and 2, and compute their features the same
way. A field with a default is one that some earlier files lack.
"""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from mcl._base import Array


def _finite(values: Any) -> Array:
    array = np.array(values)
    if array.dtype.kind not in "fi":
        raise ValueError("it must hold numbers")
    return np.asarray_chkfinite(array, float)


Numbers = Annotated[
    Array, PlainValidator(_finite), PlainSerializer(np.ndarray.tolist, list)
]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class StoredNamer(Stored):
    """The numbers of `mcl.few_labels.confidence.Namer`."""

    mean: Numbers
    scale: Numbers
    weights: Numbers
    offsets: Numbers
    temperature: float = Field(gt=0)
    centres: Numbers
    reach: float
    usual: float = Field(default=np.inf, gt=0)
    ceiling: float = 1


class StoredEmbedding(Stored):
    """The network, and the principal axes of its output."""

    mean: Numbers
    directions: Numbers
    name: str
    sha256: str  # of its files


class Look(Stored):
    """What the run's images were like."""

    coloured: float  # the share that are not grey
    side: float = Field(gt=0)  # the median of their longer sides, in pixels


class StoredModel(Stored):
    """Some files also hold `shares`, the run's mix, which fits no other folder."""

    format: Literal[1, 2] = 2
    classes: list[str] = Field(min_length=2)
    unchecked: list[str]  # classes with one label, whose names could not be checked
    features: list[str]  # the names of sets
    crop: float
    white: float
    review_below: float
    embedding: StoredEmbedding | None
    namer: StoredNamer
    look: Look | None = None
