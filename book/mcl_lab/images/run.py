"""Names for a reader's folder of images, from a few labelled ones in each class."""

import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.few_labels.components import principal_axes
from mcl.few_labels.promise import Promise, fit_to_answers
from mcl.hiding import can_hide
from mcl_lab.csv_output import write_csv
from mcl_lab.images import outputs, slides
from mcl_lab.images.collection import Collection, load
from mcl_lab.images.feature_sets import for_gaussians
from mcl_lab.images.image_folder import note
from mcl_lab.images.later import predict as predict  # `mcl predict` looks for it here
from mcl_lab.images.model import ImageModel
from mcl_lab.images.settings import ImageSettings
from mcl_lab.images.stored import Look, StoredEmbedding, StoredNamer
from mcl_lab.parallel import on_one_thread
from mcl_lab.records import saving


class Settings(ImageSettings):
    def check(self) -> None:
        # This reads every image. The notebook then finds the features in the cache.
        if self.images or self.embedding or self.labels:
            load(self)


class NamedImages(NamedTuple):
    """What :func:`name_images` found.

    The first four attributes, and `slides`, are written as CSV files.

    Attributes
    ----------
    predictions : DataFrame
        A row for each file.
    counts : DataFrame
        A row for each class, as in results.csv. `estimated`, `low` and `high` need a
        random sample.
    accuracy : DataFrame
        How many of the names are right, with 95% intervals: `per_class` is the mean
        over the classes, and `accuracy`, which needs that sample, the share of all.
    to_label : DataFrame
        The images of the next round. Fill in `label`, save it, and pass the file as
        `labels`.
    labels_alone : DataFrame
        As `accuracy`, had the unlabelled images not been learnt from.
    hidden : DataFrame
        The name that each labelled image was given while its label was hidden.
    method : str
        As `method_` of :class:`mcl.FewLabelClassifier`.
    sample_size : int
        The answers that form a fair random sample.
    cautions, notes : list of str
        What limits the counts and the accuracy, and what reading the folder met.
    slides : DataFrame
        Each class's count and percentage on each slide. Empty for a folder without
        slides.
    stacks : DataFrame
        Each focus stack's number of `pages`, and whether its ground is `dark`.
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
    slides: pd.DataFrame
    stacks: pd.DataFrame


def _features(
    found: Collection, sets: list[str], n_classes: int
) -> tuple[Array, StoredEmbedding | None]:
    """Return the features of each picture, and what a model keeps of the embedding."""
    X = for_gaussians(found.features, sets)[found.is_first]
    if not found.embedding or found.embedded is None:
        return X, None
    embedded = found.embedded[found.is_first]
    axes = principal_axes(embedded, n_classes)
    kept = StoredEmbedding(
        name=found.embedding.name, sha256=found.embedding.sha256, **axes._asdict()
    )
    return np.hstack([X, axes.project(embedded)]), kept


def _confidence_after_sample(
    promised: Promise, X: Array, files: pd.DataFrame, drawn: pd.DataFrame
) -> Array:
    """Return each file's confidence, or NaN if no sample was drawn where it lies."""
    slide = drawn.number[files.picture].to_numpy()
    has_sample = files.in_pool & ~np.isnan(promised.mixes[slide, 0])
    return np.where(has_sample, promised.confidence(X, slide), np.nan)


def _class_cautions(
    drawn: pd.DataFrame, classes: list[str], promised: Promise
) -> list[str]:
    new = sorted(set(classes) - set(drawn.label[~drawn.in_pool]))
    unchecked = [
        name for code, name in enumerate(classes) if code not in promised.checked
    ]
    return [
        *note("New classes in your answers", new),
        *note("Classes with too few labels to check, outside every promise", unchecked),
    ]


def _run(settings: Settings, found: Collection) -> tuple[NamedImages, ImageModel]:
    files, facts = found.files, found.facts
    drawn = slides.draw(files[found.is_first], settings.sample, settings.seed)
    classes = sorted(set(files.label) - {""})
    codes = pd.Index(classes).get_indexer(drawn.label)
    pool = drawn.in_pool.to_numpy()
    X, embedding = _features(found, settings.feature_sets, len(classes))

    learner = fit_to_answers(X, codes, pool, uneven=settings.uneven)
    labels_alone = fit_to_answers(X, codes, pool, unlabeled_weight=0)
    promised = slides.promised(learner, X, codes, drawn)
    n_labels = drawn.label.value_counts()
    model = ImageModel(
        classes=classes,
        unchecked=[name for name in classes if n_labels[name] == 1],
        features=settings.feature_sets,
        crop=settings.crop,
        white=settings.white,
        review_below=settings.review_below,
        embedding=embedding,
        namer=StoredNamer(**promised.namer._asdict()),
        look=Look(coloured=facts.coloured.mean(), side=facts.side.median()),
    )

    inputs = model.inputs(found.features, found.embedded)
    confidence = _confidence_after_sample(promised, inputs, files, drawn)
    answers = model.answers(inputs, confidence)
    chances = learner.cv_proba_
    checked = can_hide(codes)
    hidden = outputs.hidden(drawn[checked], chances[checked], promised.mixes, classes)
    predictions = outputs.predictions(files, answers, hidden.index[hidden.suspect])
    cautions = slides.cautions(drawn, settings.sample)
    stacks = facts.set_index(files.file).query("pages > 1")
    result = NamedImages(
        predictions=predictions,
        counts=outputs.counts(drawn, hidden, predictions, promised.counts, classes),
        accuracy=outputs.accuracy(promised),
        to_label=outputs.to_label(drawn, chances, settings.doubtful),
        labels_alone=outputs.accuracy(slides.promised(labels_alone, X, codes, drawn)),
        hidden=hidden,
        method=learner.method_,
        sample_size=slides.n_answers(drawn),
        cautions=cautions + _class_cautions(drawn, classes, promised),
        notes=found.notes,
        slides=outputs.slides(files, drawn, promised.by_slide, classes),
        stacks=stacks[["pages", "dark"]].astype(int),
    )
    return result, model


def _write(result: NamedImages, folder: Path) -> None:
    tables = {
        "predictions": result.predictions,
        "results": result.counts,
        "accuracy": result.accuracy,
        "to_label": result.to_label,
    }
    if len(result.slides):
        tables["slides"] = result.slides
    for name, table in tables.items():
        # Excel reads UTF-8, and saves it again, only after a byte order mark.
        needs_mark = name == "to_label" or not table.to_csv().isascii()
        write_csv(table, folder / f"{name}.csv", "utf-8-sig" if needs_mark else "utf-8")


def name_images(folder: str | os.PathLike[str], **parameters: Any) -> NamedImages:
    """Name and count a folder of images from a few labels, like `mcl run own_images`.

    Parameters
    ----------
    folder : path
        A subfolder of labelled images for each class, and the images to name beside
        them or in `unlabelled`, which may hold a folder for each slide. "" is the
        book's example.
    **parameters
        Those of the page `own_images`. `labels` is one or more filled copies of
        `to_label`, and `output_dir` a folder for the CSV files and for the model that
        :func:`load_run` opens.

    Returns
    -------
    NamedImages
    """
    settings = Settings.parse(parameters | {"images": folder})
    with saving("own_images", settings) as output:
        result, model = on_one_thread(partial(_run, settings, load(settings)))
        if output:
            model.save(output)
            _write(result, output)
    return result
