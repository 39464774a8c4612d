"""A reader's folder as it was read: its pictures, their features, and the labels so far."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from mcl._base import Array
from mcl_lab.images import answers
from mcl_lab.images.describe import describe, embed, one_of_each
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.image_folder import note
from mcl_lab.images.settings import ImageSettings

MAX_CLASSES = 200


class Collection(NamedTuple):
    files: pd.DataFrame
    features: pd.DataFrame
    facts: pd.DataFrame
    embedding: Embedding | None
    embedded: Array | None
    notes: list[str]


def _require_labels(labels: Iterable[str]) -> None:
    counts = Counter(filter(None, labels))
    if not 2 <= len(counts) <= MAX_CLASSES:
        raise ValueError(
            f"From 2 to {MAX_CLASSES} classes are needed, each one subfolder of labelled "
            f"images; found {len(counts)}: {', '.join(list(counts)[:5]) or 'none'}."
        )
    if max(counts.values()) < 2:
        raise ValueError(
            "Every class has one labelled picture, so none can be hidden to check the answers. "
            "Label at least two in a class, and better five in each."
        )


def load(settings: ImageSettings) -> Collection:
    listing, reading = settings.listing, settings.reading
    _require_labels(image.label for image in listing.images)
    answered = answers.read_answers(settings.labels, settings.encoding)
    if settings.labels and answered.empty:
        raise ValueError(
            f"No row of {settings.labels[0]} has a label. Was it saved once filled?"
        )
    embedding = Embedding(settings.embedding) if settings.embedding else None
    described = describe(listing, settings.feature_sets, reading)
    pictures = one_of_each(listing, described, reading)
    _require_labels(pictures.labels[pictures.is_first])
    files = pd.DataFrame(listing.images, columns=["file", "folder"])
    labels, random = answers.apply_answers(
        answered, files.file, pictures, settings.new_classes
    )
    _require_labels(labels)
    files = files.assign(
        label=labels,  # from its folder, a copy's folder or an answer
        random=random,  # it was answered as one of a random sample
        in_pool=pictures.labels == "",  # it had no label before any answer
        slide=[image.slide for image in listing.images],
        picture=pictures.first,
        disputed=pictures.disputed,
        checksum=described.facts.filter(like="checksum").to_numpy(int).tolist(),
    )
    lost = sorted({*files.folder} - {"", *labels})
    notes = [*listing.notes, *described.notes, *pictures.notes]
    notes += note(
        "Classes left out, as all their pictures lie in other classes too", lost
    )
    embedded = embed(listing, embedding, reading) if embedding else None
    return Collection(
        files, described.features, described.facts, embedding, embedded, notes
    )
