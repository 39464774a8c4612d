"""Names for a reader's folder of images, from a few labelled ones in each class."""

import os
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._names import unknown
from mcl._ties import first_highest
from mcl.labels import NO_LABEL
from mcl.semisupervised.few_labels import FewLabelClassifier, doubtful_first
from mcl.semisupervised.hiding import can_hide
from mcl.semisupervised.promise import Promise, promise
from mcl_lab.csv_output import write_csv
from mcl_lab.images import answers, naming
from mcl_lab.images.collection import Collection, load
from mcl_lab.images.describe import describe, embed
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.feature_sets import for_gaussians
from mcl_lab.images.image_folder import note
from mcl_lab.images.model import ImageModel, Look, plain
from mcl_lab.images.settings import ImageSettings
from mcl_lab.parallel import on_one_thread
from mcl_lab.records import saving

WRITTEN = ("predictions.csv", "results.csv", "accuracy.csv", "to_label.csv")
SUSPECT = 0.5  # a hidden label looks wrong if another class is more probable than this


class Settings(ImageSettings):
    def check(self) -> None:
        # The labels are checked first. The notebook then finds the features in the cache.
        if self.images or self.embedding or self.labels:
            load(self)


class NamedImages(NamedTuple):
    """What :func:`name_images` found. The first four are written as CSV files.

    Attributes
    ----------
    predictions : DataFrame
        A row for each file.
    counts : DataFrame
        A row for each class, as in results.csv. `low` and `high` need an answered random sample.
    accuracy : DataFrame
        How many of the names are right, with 95% intervals: `per_class` is the mean over the
        classes, and `accuracy`, which needs that sample, the share of all.
    to_label : DataFrame
        The images of the next round. Fill in `label`, save it, and pass the file as `labels`.
    labels_alone : DataFrame
        As `accuracy`, had the unlabelled images not been learnt from.
    hidden : DataFrame
        The name that each labelled image was given while its label was hidden.
    method : str
        As `method_` of :class:`mcl.FewLabelClassifier`.
    sample_size : int
        The answers that form a fair random sample.
    cautions, notes : list of str
        What limits the counts and the accuracy, and what was met in reading the folder.
    """

    predictions: pd.DataFrame
    counts: pd.DataFrame
    accuracy: pd.DataFrame
    to_label: pd.DataFrame
    labels_alone: pd.DataFrame
    hidden: pd.DataFrame
    method: str
    sample_size: int
    cautions: list[str]
    notes: list[str]


def _fit(
    found: Collection, settings: Settings, classes: list[str], codes: Array
) -> tuple[ImageModel, FewLabelClassifier, FewLabelClassifier]:
    """Fit on one file of each picture: the model to keep, its learner, and the labels alone."""
    rows = found.pictures.is_first
    X, embedding = for_gaussians(found.features, settings.feature_sets)[rows], None
    if found.embedding and found.embedded is not None:
        axes = naming.principal_axes(found.embedded[rows], len(classes))
        X = np.hstack([X, axes.project(found.embedded[rows])])
        embedding = {"name": found.embedding.name, "sha256": found.embedding.sha256, **plain(axes)}
    learner = naming.fit(X, codes, uneven=settings.uneven)
    kept = {
        "classes": classes,
        "unchecked": [name for code, name in enumerate(classes) if (codes == code).sum() == 1],
        "features": settings.feature_sets,
        "embedding": embedding,
        "namer": plain(naming.as_numbers(learner, X)),
        "look": Look.of(found.facts),
        **settings.model_dump(include={"crop", "white", "review_below"}),
    }
    return ImageModel.model_validate(kept), learner, naming.fit(X, codes, unlabeled_weight=0)


def _hidden(pictures: pd.DataFrame, probabilities: Array, classes: list[str]) -> pd.DataFrame:
    hidden = pictures[["file", "label"]].assign(
        prediction=np.take(classes, first_highest(probabilities)),
        confidence=probabilities.max(axis=1).round(4),
    )
    return hidden.assign(
        suspect=(hidden.prediction != hidden.label) & (hidden.confidence > SUSPECT)
    )


def _predictions(found: Collection, model: ImageModel, suspects: pd.Index) -> pd.DataFrame:
    pictures, named = found.pictures, model.answers(found.features, found.embedded)
    files = pd.DataFrame(found.listing.images, columns=["file", "label"])
    # A labelled image needs a second look only if its label is in doubt.
    labelled = found.labels != ""
    doubted = np.isin(pictures.first, suspects) | (named.prediction != found.labels)
    reason = np.select(
        [labelled & doubted, labelled, pictures.disputed],
        ["label looks wrong", "", "copies have different labels"],
        named.reason.to_numpy(str),
    )
    return files.join(named).assign(
        label=np.where(found.labels != pictures.labels, found.labels, files.label),
        review=reason != "",
        reason=reason,
        copy_of=np.where(pictures.is_first, "", files.file.to_numpy()[pictures.first]),
    )


def _accuracy_table(promised: Promise) -> pd.DataFrame:
    rows = [(measure, *interval) for measure, interval in promised.accuracy.items()]
    return pd.DataFrame(rows, columns=["measure", "value", "low", "high"]).round(4)


def _run(settings: Settings, output: Path | None) -> NamedImages:
    found = load(settings)
    files = [image.name for image in found.listing.images]
    pictures = pd.DataFrame({"file": files, "label": found.labels})[found.pictures.is_first]
    classes = sorted(set(pictures.label) - {""})
    codes = pd.Index(classes).get_indexer(pictures.label)
    unknown, checked = codes == NO_LABEL, can_hide(codes)
    model, learner, alone = on_one_thread(partial(_fit, found, settings, classes, codes))
    hidden = _hidden(pictures[checked], learner.cv_proba_[checked], classes)
    predictions = _predictions(found, model, hidden.index[hidden.suspect])

    pool = found.pictures.labels[pictures.index] == ""
    checksums = found.facts.filter(like="checksum").to_numpy(int)[pictures.index]
    order = answers.draw_order(checksums, settings.seed)
    order = order[pool[order]]
    wanted, names = order[: settings.sample], pictures.file.to_numpy()
    size, cautions = answers.complete_sample(
        names[order], ~unknown[order], found.random[pictures.index][order], len(wanted)
    )
    sample = np.isin(np.arange(len(codes)), order[:size])
    promised = promise(learner, codes, pool, sample)
    random = wanted[unknown[wanted]]
    rest = np.setdiff1d(np.flatnonzero(unknown), random)
    doubtful = rest[doubtful_first(learner.cv_proba_[rest])[: settings.doubtful]]
    why = ["random"] * len(random) + ["doubtful"] * len(doubtful)

    named = predictions.loc[pictures.index[unknown]]
    tallies = {
        "labels": pictures.label,
        "held_out": hidden.label,
        "held_out_right": hidden.label[hidden.label == hidden.prediction],
        "named": named.prediction,
    }
    counts = pd.DataFrame({"label": classes}).assign(
        **{name: _tally(labels, classes) for name, labels in tallies.items()},
        estimated=promised.counts.estimate.round(1),
        low=promised.counts.low,
        high=promised.counts.high,
        to_review=_tally(named.prediction[named.review], classes),
        answered=_tally(pictures.label[pool], classes),
    )
    unchecked = [name for code, name in enumerate(classes) if code not in promised.checked]
    cautions += note("New classes in your answers", sorted({*classes} - {*found.pictures.labels}))
    cautions += note("Classes with too few labels to check, outside every promise", unchecked)
    result = NamedImages(
        predictions=predictions,
        counts=counts,
        accuracy=_accuracy_table(promised),
        to_label=pd.DataFrame({"file": names[[*random, *doubtful]], "why": why, "label": ""}),
        labels_alone=_accuracy_table(promise(alone, codes, pool, sample)),
        hidden=hidden,
        method=learner.method_,
        sample_size=int(size),
        cautions=cautions,
        notes=found.notes,
    )
    if output:
        model.save(output)
        for name, table in zip(WRITTEN, result, strict=False):
            write_csv(table, output / name)
    return result


def _tally(labels: pd.Series, classes: list[str]) -> Array:
    return labels.value_counts().reindex(classes, fill_value=0).to_numpy()


def name_images(folder: str | os.PathLike[str], **parameters: Any) -> NamedImages:
    """Name and count a folder of images from a few labelled ones, as `mcl run own_images` does.

    Parameters
    ----------
    folder : path
        A subfolder of labelled images for each class, and the images to name beside them or in
        `unlabelled`. "" is the book's example.
    **parameters
        Those of the page `own_images`. `labels` is one or more filled copies of `to_label`, and
        `output_dir` a folder for the CSV files and for the model that :func:`load_run` opens.

    Returns
    -------
    NamedImages
    """
    settings = Settings.parse(parameters | {"images": folder})
    with saving("own_images", settings) as output:
        return _run(settings, output)


def predict(folder: Path, new: Path, options: Mapping[str, Any]) -> pd.DataFrame:
    """Name the images in `new` with the model of the run in `folder`. Nothing is learnt again."""
    model, allowed = ImageModel.load(folder), ("embedding", "white", "review_below")
    if strangers := [name for name in options if name not in allowed]:
        raise unknown("parameter", strangers[0], allowed)
    if not (isinstance(new, Path) and new.is_dir()):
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
    model = model.model_copy(update={"review_below": settings.review_below})
    table = model.answers(described.features, embedded)
    table.insert(0, "file", [image.name for image in listing.images])
    sentences = [*listing.passed_over, *described.notes]
    for how, rows in (model.look.differences(described.facts) if model.look else {}).items():
        table.loc[rows, ["review", "reason"]] = [True, how]
        sentences += note(f"Images that are {how}, and so hard to name", table.file[rows].tolist())
    for sentence in sentences:
        warnings.warn(sentence, UserWarning, stacklevel=2)
    return table
