"""A reader's folder as it was read: its pictures, features and labels so far."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from mcl._base import Array
from mcl_lab.images.answers import apply_answers, read_answers
from mcl_lab.images.describe import describe, embed
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.image_folder import MOST_NAMED, note
from mcl_lab.images.pictures import one_of_each
from mcl_lab.images.settings import ImageSettings

MAX_CLASSES = 200


class Collection(NamedTuple):
    files: pd.DataFrame  # `load` explains the columns
    features: pd.DataFrame
    facts: pd.DataFrame
    embedding: Embedding | None
    embedded: Array | None
    notes: list[str]

    @property
    def is_first(self) -> Array:
        """Mark one file of each picture."""
        return (self.files.picture == self.files.index).to_numpy()


def _require_labels(labels: Iterable[str]) -> None:
    counts = Counter(label for label in labels if label)
    if not 2 <= len(counts) <= MAX_CLASSES:
        some = ", ".join(list(counts)[:MOST_NAMED]) or "none"
        raise ValueError(
            f"From 2 to {MAX_CLASSES} classes are needed, each one subfolder of "
            f"labelled images; found {len(counts)}: {some}."
        )
    if max(counts.values()) < 2:
        raise ValueError(
            "Every class has one labelled picture, so none can be hidden to check the "
            "answers. Label at least two in a class, and better five in each."
        )


def _require_meant_classes(settings: ImageSettings) -> None:
    """Only the reader knows whether a folder such as `unknown` is a class."""
    doubtful = settings.listing.doubtful_classes()
    unconfirmed = [name for name in doubtful if name not in settings.new_classes]
    for sentence in note("Folders that may be no class of their own", unconfirmed):
        raise ValueError(
            f"{sentence} Move the images into `unlabelled` or into their class's "
            "folder. If a folder is a class, list it in new_classes."
        )


def load(settings: ImageSettings) -> Collection:
    """Read the folder and the answers. What is quick to refuse is checked first."""
    listing, reading = settings.listing, settings.reading
    _require_labels(image.label for image in listing.images)
    _require_meant_classes(settings)
    answers = read_answers(settings.labels, settings.encoding)
    if settings.labels and answers.empty:
        raise ValueError(
            f"No row of {settings.labels[0]} has a label. Was it saved once filled?"
        )
    embedding = Embedding(settings.embedding) if settings.embedding else None

    described = describe(listing, settings.feature_sets, reading)
    pictures = one_of_each(listing, described, reading)
    _require_labels(pictures.labels[pictures.is_first])
    names = listing.names()
    labels, random = apply_answers(answers, names, pictures, settings.new_classes)
    _require_labels(labels)
    files = pd.DataFrame(listing.images, columns=["file", "folder"]).assign(
        label=labels,  # from its folder, a copy's folder or an answer
        random=random,  # it was answered as one of a random sample
        in_pool=pictures.labels == "",  # it had no label before any answer
        slide=[image.slide for image in listing.images],
        picture=pictures.first,  # the row of the first file that shows it
        disputed=pictures.disputed,  # its copies lie in different classes
        checksum=described.facts.filter(like="checksum").to_numpy(int).tolist(),
    )

    lost = sorted({*files.folder} - {"", *labels})
    notes = [
        *listing.layout,
        *listing.passed_over,
        *described.notes,
        *pictures.notes,
        *note("Classes left out, as all their pictures lie in other classes too", lost),
    ]
    embedded = embed(listing, embedding, reading) if embedding else None
    return Collection(
        files, described.features, described.facts, embedding, embedded, notes
    )
