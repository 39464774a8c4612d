"""The model that a run of own_images keeps as one JSON file, and its answers."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import ValidationError, model_validator
from scipy.special import softmax

from mcl._base import Array
from mcl.few_labels.components import Axes
from mcl.few_labels.confidence import Namer
from mcl_lab.images.feature_sets import columns, for_gaussians
from mcl_lab.images.stored import StoredModel

FILE = "model.json"
UNLIKE = "unlike its class"  # a reason for review that the page shows apart


class ImageModel(StoredModel):
    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        misfit = ValueError("its arrays do not fit its features and classes")
        n_classes = len(self.classes)
        width = len(columns(self.features))
        if self.embedding:
            n_outputs, n_components = self.embedding.directions.shape
            if n_outputs != len(self.embedding.mean):
                raise misfit
            width += n_components
        namer = self.namer
        fits = [
            namer.mean.shape == namer.scale.shape == (width,),
            namer.weights.shape == (width, n_classes),
            namer.offsets.shape == (n_classes,),
            namer.centres.shape == (n_classes, width),
            (namer.scale > 0).all(),
        ]
        if not all(fits):
            raise misfit
        return self

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json() + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE
        if not path.is_file():
            raise ValueError(
                f"{folder} has no {FILE}. Make one with `mcl run own_images`."
            )
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as errors:
            error = errors.errors()[0]
        if error["loc"] == ("format",):
            raise ValueError(f"{path} was written by a later release. Update mcl.")
        where = ".".join(map(str, error["loc"]))
        raise ValueError(f"{path} is damaged: {where} {error['msg']}.")

    def inputs(self, features: pd.DataFrame, embedded: Array | None) -> Array:
        """Return the images' features as the namer takes them."""
        X = for_gaussians(features, self.features)
        if not self.embedding or embedded is None:
            return X
        axes = Axes(self.embedding.mean, self.embedding.directions)
        return np.hstack([X, axes.project(embedded)])

    def answers(self, X: Array, after_sample: Array | float = np.nan) -> pd.DataFrame:
        """Return a name for each row of `inputs`, and whether to review it.

        `after_sample` is each name's confidence, where a random sample of the image's
        own slide has given one. No other name is accepted: in an unknown mix of
        classes, even the surest names can be mostly wrong.
        """
        namer = Namer(**dict(self.namer))
        chances = softmax(namer.scores(X), axis=1)
        best_first = np.argsort(-chances, axis=1, kind="stable")
        prediction, runner_up = np.array(self.classes, object)[best_first[:, :2].T]
        no_sample = np.broadcast_to(np.isnan(after_sample), len(X))
        confidence = np.where(no_sample, namer.confidence(X), after_sample)
        doubts = {  # the first that applies is the reason
            UNLIKE: namer.distances(X) > namer.reach,
            "low confidence": confidence < self.review_below,
            "class has one label": np.isin(prediction, self.unchecked),
            "no random sample": no_sample,
        }
        reason = np.select(list(doubts.values()), list(doubts), "")
        return pd.DataFrame(
            {
                "prediction": prediction,
                "confidence": confidence,
                "runner_up": runner_up,
                "review": reason != "",
                "reason": reason,
            }
        )
