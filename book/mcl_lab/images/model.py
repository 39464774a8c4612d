"""What a run of own_images keeps, as one JSON file of names and numbers, and its answers."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, ValidationError, model_validator
from scipy.special import softmax

from mcl._base import Array
from mcl_lab.images.feature_sets import columns, for_gaussians
from mcl_lab.images.naming import Axes, Kept, Namer

FILE = "model.json"
RESIZED = 1.4  # a ratio of sides


class KeptEmbedding(Axes):
    name: str
    sha256: str


class Look(Kept):
    """What the run's images were like. Models of the second release do not say."""

    coloured: float  # the share that are not grey
    side: float = Field(gt=0)  # the median of their longer sides, in pixels

    @classmethod
    def of(cls, facts: pd.DataFrame) -> Self:
        return cls(coloured=facts.coloured.mean(), side=facts.side.median())

    def differences(self, facts: pd.DataFrame) -> dict[str, Array]:
        """The ways in which later images were taken differently, and which of them were."""
        coloured, ratio = facts.coloured.to_numpy() > 0, facts.side.median() / self.side
        sizes = facts.side.to_numpy() / self.side
        # One grain may be small by nature. Only many show another magnification.
        return {
            "grey, unlike the run's images": ~coloured & (self.coloured > 0.99),
            "in colour, unlike the run's images": coloured & (self.coloured < 0.01),
            "smaller than the run's images": (sizes < 1 / RESIZED)
            & (ratio < 1 / RESIZED),
            "larger than the run's images": (sizes > RESIZED) & (ratio > RESIZED),
        }


class ImageModel(Kept):
    """A later release must keep reading both formats, and computing their features the same way."""

    format: Literal[1, 2] = 2
    classes: list[str] = Field(min_length=2)
    unchecked: list[str]  # classes with one label, whose answers could not be checked
    features: list[str]
    crop: float
    white: float
    review_below: float
    embedding: KeptEmbedding | None
    namer: Namer
    look: Look | None = None
    shares: list[PositiveFloat] | None = (
        None  # of the classes, if a random sample showed them
    )

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        width, kept = len(columns(self.features)), self.namer
        if self.embedding:
            rows, components = np.shape(self.embedding.directions)
            width += components if rows == len(self.embedding.mean) else -width
        arrays = (kept.mean, kept.scale, kept.weights, kept.offsets, kept.centres)
        classes = len(self.classes)
        expected = [(width,), (width,), (width, classes), (classes,), (classes, width)]
        fits = [array.shape for array in arrays] == expected and kept.scale.min() > 0
        if not fits or len(self.shares or self.classes) != classes:
            raise ValueError("its arrays do not fit its features and classes")
        return self

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json() + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (path := folder / FILE).is_file():
            raise ValueError(
                f"{folder} has no {FILE}. Make one with `mcl run own_images`."
            )
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as errors:
            error = errors.errors()[0]
            if error["loc"] == ("format",):
                raise ValueError(
                    f"{path} was written by a later release. Update mcl."
                ) from None
            where = ".".join(map(str, error["loc"]))
            raise ValueError(f"{path} is damaged: {where} {error['msg']}.") from None

    def answers(
        self,
        features: pd.DataFrame,
        embedded: Array | None,
        shares: Array | None = None,
    ) -> pd.DataFrame:
        """A row of answers for each image, among classes of its own `shares` or else the run's."""
        X = for_gaussians(features, self.features)
        if self.embedding and embedded is not None:
            X = np.hstack([X, self.embedding.project(embedded)])
        shares = np.array([self.shares or [np.nan]]) if shares is None else shares
        order = np.argsort(
            -softmax(self.namer.scores(X), axis=1), axis=1, kind="stable"
        )
        ranked, confidence = (
            np.array(self.classes, object)[order],
            self.namer.confidence(X, shares),
        )
        doubts = {
            "unlike its class": self.namer.distances(X) > self.namer.reach,
            "low confidence": confidence < self.review_below,
            "class has one label": np.isin(ranked[:, 0], self.unchecked),
            "no random sample": np.isnan(shares[:, 0]) & (self.format > 1),
        }
        reason = np.select(list(doubts.values()), list(doubts), "")
        names = {
            "prediction": ranked[:, 0],
            "confidence": confidence,
            "runner_up": ranked[:, 1],
        }
        return pd.DataFrame(names).assign(review=reason != "", reason=reason)
