"""Names for a later folder of images, from the model of a finished run."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mcl._base import Array
from mcl._names import unknown
from mcl_lab.images.describe import describe, embed
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.image_folder import note
from mcl_lab.images.model import ImageModel
from mcl_lab.images.settings import ImageSettings
from mcl_lab.images.stored import Look

OPTIONS = ("embedding", "white", "review_below")
RESIZED = 1.4  # a ratio of sides
NEARLY_NONE = 0.01  # of the run's images


def differences(look: Look, facts: pd.DataFrame) -> dict[str, Array]:
    """Return the ways in which images can be unlike the run's, and mark which are."""
    coloured = facts.coloured.to_numpy() > 0
    were_coloured = look.coloured > 1 - NEARLY_NONE
    were_grey = look.coloured < NEARLY_NONE
    # One grain may be small by nature. Only many show another magnification.
    sizes = facts.side.to_numpy() / look.side
    usual = facts.side.median() / look.side
    smaller = (sizes < 1 / RESIZED) & (usual < 1 / RESIZED)
    larger = (sizes > RESIZED) & (usual > RESIZED)
    return {
        "grey, unlike the run's images": ~coloured & were_coloured,
        "in colour, unlike the run's images": coloured & were_grey,
        "smaller than the run's images": smaller,
        "larger than the run's images": larger,
    }


def _runs_embedding(model: ImageModel, name: str, is_given: bool) -> Embedding | None:
    """Open the embedding `name`, and refuse any but the run's."""
    # A run's folder that has moved must not be taken for a name on the hub.
    is_folder = name and not is_given and "@" not in name
    if is_folder and not Path(name).expanduser().is_dir():
        raise ValueError(
            f"The run's embedding is not in {name}. Set `embedding` to its folder."
        )
    embedding = Embedding(name) if name else None
    found = embedding.sha256 if embedding else None
    expected = model.embedding.sha256 if model.embedding else None
    if found != expected:
        raise ValueError(f"The run was not made with the embedding {name!r}.")
    return embedding


def predict(folder: Path, new: Path, options: Mapping[str, Any]) -> pd.DataFrame:
    """Suggest names for the images in `new`, by the model of the run in `folder`.

    Nothing is learnt again. No name is accepted, since `new` has had no random sample.
    """
    model = ImageModel.load(folder)
    for name in options:
        if name not in OPTIONS:
            raise unknown("parameter", name, OPTIONS)
    if not (isinstance(new, Path) and new.is_dir()):
        raise ValueError(f"{folder} names images, so {new} must be a folder of them.")
    of_the_run = model.model_dump(include={"crop", "white", "review_below"})
    of_the_run["embedding"] = model.embedding.name if model.embedding else ""
    settings = ImageSettings.parse({**of_the_run, **options, "images": str(new)})
    listing, reading = settings.listing, settings.reading
    if not listing.images:
        raise ValueError(f"{new} holds no PNG, JPEG, TIFF or BMP file.")
    embedding = _runs_embedding(model, settings.embedding, "embedding" in options)

    described = describe(listing, model.features, reading)
    embedded = embed(listing, embedding, reading) if embedding else None
    model = model.model_copy(update={"review_below": settings.review_below})
    table = model.answers(model.inputs(described.features, embedded))
    table.insert(0, "file", listing.names())

    sentences = [*listing.passed_over, *described.notes]
    if model.look:
        for how, rows in differences(model.look, described.facts).items():
            table.loc[rows, "reason"] = how
            files = table.file[rows].tolist()
            sentences += note(f"Images that are {how}, and so hard to name", files)
    for sentence in sentences:
        warnings.warn(sentence, UserWarning, stacklevel=2)
    return table
