"""Names for a reader's folder of images, from a few labelled ones in each class."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from mcl._base import Array
from mcl._names import unknown
from mcl.labels import NO_LABEL
from mcl_lab.images import naming
from mcl_lab.images.describe import (
    ImageReading,
    Pictures,
    describe,
    embed,
    one_of_each,
    require_classes,
)
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.example import example_folder
from mcl_lab.images.feature_sets import GREY, for_gaussians
from mcl_lab.images.image_folder import Listing, list_folder, note
from mcl_lab.images.model import ImageModel, plain
from mcl_lab.parallel import on_one_thread
from mcl_lab.settings import Location, Share
from mcl_lab.settings import Settings as BaseSettings

MAX_CLASSES = 200
SUSPECT = (
    0.5  # a label looks wrong if, while it is hidden, another class is more probable than this
)


def _absolute_if_folder(name: str) -> str:
    """So that parameters.yml replays from any folder."""
    path = Path(name).expanduser()
    return str(path.absolute()) if name and path.is_dir() else name


class Settings(BaseSettings):
    images: Location = ""
    embedding: Annotated[str, AfterValidator(_absolute_if_folder)] = ""
    colour: bool = True
    size: bool = True
    uneven: bool = False
    crop: Annotated[float, Field(ge=0.01, le=1)] = 1.0
    white: Annotated[float, Field(ge=0, le=1e30)] = 0.0
    review_below: Share = naming.REVIEW_BELOW

    @cached_property
    def listing(self) -> Listing:
        return list_folder(self.images or example_folder(self.seed))

    @property
    def feature_sets(self) -> list[str]:
        return [*GREY, *["colour"] * self.colour, *["size"] * self.size]

    @property
    def reading(self) -> ImageReading:
        return ImageReading(self.crop, self.white or None)

    def data_files(self) -> list[Path]:
        return self.listing.paths() if self.images else []

    def check(self) -> None:
        # The labels are checked first. The notebook then finds the features in the cache.
        if self.images or self.embedding:
            load(self)


class Collection(NamedTuple):
    listing: Listing
    pictures: Pictures
    features: pd.DataFrame
    embedding: Embedding | None
    embedded: Array | None
    notes: list[str]


class Results(NamedTuple):
    predictions: pd.DataFrame  # a row for each file
    classes: pd.DataFrame  # a row for each class
    hidden: pd.DataFrame  # a row for each hidden label: file, label, prediction, confidence
    pool: pd.DataFrame  # the predictions for the distinct pictures without a label
    expected: naming.Expectation
    even: bool  # whether the pool was taken to be mixed like the labels
    model: ImageModel
    notes: list[str]


def _require_labels(labels: Iterable[str]) -> None:
    counts = Counter(filter(None, labels))
    if not 2 <= len(counts) <= MAX_CLASSES:
        raise ValueError(
            f"From 2 to {MAX_CLASSES} classes are needed, each a subfolder of labelled images; "
            f"found {len(counts)}: {', '.join(list(counts)[:5]) or 'none'}."
        )
    if max(counts.values()) < 2:
        raise ValueError(
            "Every class has one labelled picture, so none can be hidden to check the answers. "
            "Label at least two in a class, and better five in each."
        )


def load(settings: Settings) -> Collection:
    listing, reading = settings.listing, settings.reading
    require_classes(listing)
    _require_labels(image.label for image in listing.images)
    embedding = Embedding(settings.embedding) if settings.embedding else None
    described = describe(listing, settings.feature_sets, reading)
    pictures = one_of_each(listing, described, reading)
    _require_labels(pictures.labels[pictures.is_first])
    lost = sorted({image.label for image in listing.images} - {"", *pictures.labels})
    notes = [
        *listing.notes,
        *described.notes,
        *pictures.notes,
        *note("Classes left out, as all their pictures lie in other classes too", lost),
    ]
    embedded = embed(listing, embedding, reading) if embedding else None
    return Collection(listing, pictures, described.features, embedding, embedded, notes)


def _fit(collection: Collection, settings: Settings) -> tuple[ImageModel, naming.HeldOut]:
    """Fit on one file of each picture. The hidden rows are numbered as in the listing."""
    rows = np.flatnonzero(collection.pictures.is_first)
    labels = collection.pictures.labels[rows]
    counts = Counter(filter(None, labels))
    classes = sorted(counts)
    codes = np.array([classes.index(label) if label else NO_LABEL for label in labels])
    X, embedding = for_gaussians(collection.features, settings.feature_sets)[rows], None
    if collection.embedding and collection.embedded is not None:
        axes = naming.principal_axes(collection.embedded[rows], len(classes))
        X = np.hstack([X, axes.project(collection.embedded[rows])])
        source = collection.embedding
        embedding = {"name": source.name, "sha256": source.sha256, **plain(axes)}
    namer, held_out = naming.fit(X, codes, may_be_even=not settings.uneven)
    kept = {
        "classes": classes,
        "unchecked": [name for name in classes if counts[name] == 1],
        "features": settings.feature_sets,
        "embedding": embedding,
        "namer": plain(namer),
        **settings.model_dump(include={"crop", "white", "review_below"}),
    }
    return ImageModel.model_validate(kept), held_out._replace(rows=rows[held_out.rows])


def _files(listing: Listing) -> pd.DataFrame:
    return pd.DataFrame(listing.images, columns=["file", "label"])


def run(settings: Settings) -> Results:
    """Name every image, and keep the model in `output_dir` if that is set."""
    collection = load(settings)
    pictures, files = collection.pictures, _files(collection.listing)
    model, held_out = on_one_thread(partial(_fit, collection, settings))
    answers, probabilities = model.answers(collection.features, collection.embedded)
    hidden = pd.DataFrame(
        {
            "file": files.file.to_numpy()[held_out.rows],
            "label": np.take(model.classes, held_out.truth),
            "prediction": np.take(model.classes, held_out.probabilities.argmax(axis=1)),
            "confidence": held_out.probabilities.max(axis=1).round(4),
        }
    )
    hidden["suspect"] = ~held_out.right & (hidden.confidence > SUSPECT)

    # A labelled image needs a second look only if its label is in doubt.
    labelled = pictures.labels != ""
    suspect = np.isin(pictures.first, held_out.rows[hidden.suspect])
    contradicted = labelled & (suspect | (answers.prediction != pictures.labels))
    reason = np.select(
        [pictures.disputed, contradicted, labelled],
        ["copies have different labels", "label looks wrong", ""],
        answers.reason.to_numpy(str),
    )
    predictions = files.join(answers).assign(
        review=reason != "",
        reason=reason,
        copy_of=np.where(pictures.is_first, "", files.file.to_numpy()[pictures.first]),
    )

    in_pool = pictures.is_first & ~labelled
    pool = predictions[in_pool]
    tallies = {
        "labels": pictures.labels[pictures.is_first],
        "held_out": hidden.label,
        "held_out_right": hidden.label[held_out.right],
        "named": pool.prediction,
        "to_review": pool.prediction[pool.review],
    }
    counts = {name: Counter(labels) for name, labels in tallies.items()}
    classes = pd.DataFrame(
        [
            {"label": label} | {name: counts[name][label] for name in counts}
            for label in model.classes
        ]
    )
    classes.insert(5, "estimated", probabilities[in_pool].sum(axis=0).round(1))
    if settings.output_dir:
        model.save(Path(settings.output_dir))
    expected = naming.expected_accuracy(held_out, probabilities[in_pool])
    return Results(
        predictions, classes, hidden, pool, expected, held_out.even, model, collection.notes
    )


def predict(folder: Path, new: Path, options: Mapping[str, str]) -> pd.DataFrame:
    """Name the images in `new` with the model of the run in `folder`. Nothing is learnt again."""
    model, allowed = ImageModel.load(folder), ("embedding", "white", "review_below")
    if strangers := [name for name in options if name not in allowed]:
        raise unknown("parameter", strangers[0], allowed)
    if not new.is_dir():
        raise ValueError(f"{folder} names images, so {new} must be a folder of them.")
    settings = Settings.parse(
        model.model_dump(include={"crop", "white", "review_below"})
        | {"images": str(new), "embedding": model.embedding.name if model.embedding else ""}
        | dict(options)
    )
    listing, reading = settings.listing, settings.reading
    if not listing.images:
        raise ValueError(f"{new} holds no PNG, JPEG, TIFF or BMP file.")
    embedding = Embedding(settings.embedding) if settings.embedding else None
    if (embedding and embedding.sha256) != (model.embedding and model.embedding.sha256):
        raise ValueError(f"The run was not made with the embedding {settings.embedding!r}.")
    described = describe(listing, model.features, reading)
    embedded = embed(listing, embedding, reading) if embedding else None
    for sentence in [*listing.passed_over, *described.notes]:
        warnings.warn(sentence, UserWarning, stacklevel=2)
    model = model.model_copy(update={"review_below": settings.review_below})
    return _files(listing)[["file"]].join(model.answers(described.features, embedded)[0])
