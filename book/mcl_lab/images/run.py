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
from mcl.few_labels.classifier import doubtful_first
from mcl.few_labels.promise import Promise
from mcl.hiding import can_hide
from mcl.labels import NO_LABEL
from mcl_lab.csv_output import write_csv
from mcl_lab.images import naming, slides
from mcl_lab.images.collection import Collection, load
from mcl_lab.images.describe import describe, embed
from mcl_lab.images.embedding import Embedding
from mcl_lab.images.feature_sets import for_gaussians
from mcl_lab.images.image_folder import note
from mcl_lab.images.model import ImageModel, KeptEmbedding, Look
from mcl_lab.images.settings import ImageSettings
from mcl_lab.parallel import on_one_thread
from mcl_lab.records import saving

WRITTEN = ("predictions", "results", "accuracy", "to_label", "slides")
SUSPECT = 0.9  # a hidden label looks wrong if another class is more probable than this


class Settings(ImageSettings):
    def check(self) -> None:
        # The labels are checked first. The notebook then finds the features in the cache.
        if self.images or self.embedding or self.labels:
            load(self)


class NamedImages(NamedTuple):
    """What :func:`name_images` found. The first four, and `slides`, are written as CSV files.

    Attributes
    ----------
    predictions : DataFrame
        A row for each file.
    counts : DataFrame
        A row for each class, as in results.csv. `estimated`, `low` and `high` need a random sample.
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
    slides : DataFrame
        Each class's count and percentage on each slide. Empty for a folder without slides.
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


def _features(found: Collection, sets: list[str], n_classes: int) -> tuple[Array, Any]:
    """The features of one file of each picture, and what a model keeps of its embedding."""
    rows = (found.files.picture == found.files.index).to_numpy()
    X = for_gaussians(found.features, sets)[rows]
    if not found.embedding or found.embedded is None:
        return X, None
    axes = naming.principal_axes(found.embedded[rows], n_classes)
    kept = KeptEmbedding(
        name=found.embedding.name, sha256=found.embedding.sha256, **dict(axes)
    )
    return np.hstack([X, axes.project(found.embedded[rows])]), kept


def _hidden(
    drawn: pd.DataFrame, chances: Array, mixes: Array, classes: list[str]
) -> pd.DataFrame:
    names = first_highest(chances)
    # An answer was drawn from its slide's mix, but a label in a class's folder was not.
    chances = chances * np.where(
        drawn[["in_pool"]], np.nan_to_num(mixes[drawn.number], nan=1), 1
    )
    confidence = (chances[np.arange(len(names)), names] / chances.sum(axis=1)).round(4)
    hidden = drawn[["file", "label"]].assign(
        prediction=np.take(classes, names), confidence=confidence
    )
    return hidden.assign(
        suspect=(hidden.prediction != hidden.label) & (confidence > SUSPECT)
    )


def _predictions(
    files: pd.DataFrame, named: pd.DataFrame, suspects: pd.Index
) -> pd.DataFrame:
    # A labelled image needs a second look only if its label is in doubt.
    reason = np.select(
        [files.picture.isin(suspects), files.label != "", files.disputed],
        ["label looks wrong", "", "copies have different labels"],
        named.reason.to_numpy(str),
    )
    labels = files[["file"]].assign(
        label=files.label.where(files.in_pool & (files.label != ""), files.folder)
    )
    copy_of = np.where(files.picture == files.index, "", files.file[files.picture])
    return labels.join(named).assign(
        review=reason != "", reason=reason, copy_of=copy_of, slide=files.slide
    )


def _accuracy_table(promised: Promise) -> pd.DataFrame:
    rows = [(measure, *interval) for measure, interval in promised.accuracy.items()]
    return pd.DataFrame(rows, columns=["measure", "value", "low", "high"]).round(4)


def _to_label(drawn: pd.DataFrame, chances: Array, most: int) -> pd.DataFrame:
    unknown = drawn.label == ""
    random = drawn[unknown & drawn.wanted].sort_values(["number", "lot"])[
        : slides.MOST_ASKED
    ]
    rest = unknown & ~drawn.wanted
    doubtful = drawn[rest].iloc[doubtful_first(chances[rest])[:most]]
    asked = pd.concat([random.assign(why="random"), doubtful.assign(why="doubtful")])
    return asked[["file", "why", "label"]].reset_index(drop=True)


def _run(settings: Settings, found: Collection) -> tuple[NamedImages, ImageModel]:
    files = found.files
    drawn = slides.draw(
        files[files.picture == files.index], settings.sample, settings.seed
    )
    classes = sorted({*files.label} - {""})
    codes, pool = pd.Index(classes).get_indexer(drawn.label), drawn.in_pool.to_numpy()
    X, embedding = _features(found, settings.feature_sets, len(classes))
    learner = naming.fit(X, codes, pool, uneven=settings.uneven)
    alone = naming.fit(X, codes, pool, unlabeled_weight=0)
    promised, checked = slides.promised(learner, codes, drawn), can_hide(codes)
    mixes = promised.mixes
    model = ImageModel(
        classes=classes,
        unchecked=[
            name for code, name in enumerate(classes) if (codes == code).sum() == 1
        ],
        features=settings.feature_sets,
        embedding=embedding,
        namer=naming.as_numbers(learner, X, codes),
        look=Look.of(found.facts),
        shares=None if np.isnan(mixes[-1]).any() else mixes[-1].tolist(),
        **settings.model_dump(include={"crop", "white", "review_below"}),
    )
    hidden = _hidden(drawn[checked], learner.cv_proba_[checked], mixes, classes)
    answers = model.answers(
        found.features, found.embedded, mixes[drawn.number[files.picture]]
    )
    predictions = _predictions(files, answers, hidden.index[hidden.suspect])
    named = predictions.loc[drawn.index[codes == NO_LABEL]]

    def tally(labels: pd.Series) -> Array:
        return labels.value_counts().reindex(classes, fill_value=0).to_numpy()

    counts = pd.DataFrame({"label": classes}).assign(
        labels=tally(drawn.label),
        held_out=tally(hidden.label),
        held_out_right=tally(hidden.label[hidden.label == hidden.prediction]),
        named=tally(named.prediction),
        estimated=promised.counts.estimate.round(1),
        low=promised.counts.low,
        high=promised.counts.high,
        to_review=tally(named.prediction[named.review]),
        answered=tally(drawn.label[pool]),
    )
    unchecked = [
        name for code, name in enumerate(classes) if code not in promised.checked
    ]
    cautions = slides.cautions(drawn, settings.sample)
    cautions += note(
        "New classes in your answers", sorted({*classes} - {*drawn.label[~pool]})
    )
    cautions += note(
        "Classes with too few labels to check, outside every promise", unchecked
    )
    result = NamedImages(
        predictions=predictions,
        counts=counts,
        accuracy=_accuracy_table(promised),
        to_label=_to_label(drawn, learner.cv_proba_, settings.doubtful),
        labels_alone=_accuracy_table(slides.promised(alone, codes, drawn)),
        hidden=hidden,
        method=learner.method_,
        sample_size=int(drawn.fair.sum()),
        cautions=cautions,
        notes=found.notes,
        slides=slides.table(np.array(promised.by_slide), classes, drawn, files),
        stacks=found.facts.set_index(files.file)
        .query("pages > 1")[["pages", "dark"]]
        .astype(int),
    )
    return result, model


def name_images(folder: str | os.PathLike[str], **parameters: Any) -> NamedImages:
    """Name and count a folder of images from a few labelled ones, as `mcl run own_images` does.

    Parameters
    ----------
    folder : path
        A subfolder of labelled images for each class, and the images to name beside them or in
        `unlabelled`, which may hold a folder for each slide. "" is the book's example.
    **parameters
        Those of the page `own_images`. `labels` is one or more filled copies of `to_label`, and
        `output_dir` a folder for the CSV files and for the model that :func:`load_run` opens.

    Returns
    -------
    NamedImages
    """
    settings = Settings.parse(parameters | {"images": folder})
    with saving("own_images", settings) as output:
        result, model = on_one_thread(partial(_run, settings, load(settings)))
        if output:
            model.save(output)
            for name, table in zip(WRITTEN, (*result[:4], result.slides), strict=True):
                # Excel reads UTF-8, and saves it again, only after a byte order mark.
                marked = name == "to_label" or not table.to_csv().isascii()
                if len(table) or name != "slides":
                    write_csv(
                        table,
                        output / f"{name}.csv",
                        "utf-8-sig" if marked else "utf-8",
                    )
    return result


def predict(folder: Path, new: Path, options: Mapping[str, Any]) -> pd.DataFrame:
    """Name the images in `new` with the model of the run in `folder`. Nothing is learnt again."""
    model, allowed = ImageModel.load(folder), ("embedding", "white", "review_below")
    if strangers := [name for name in options if name not in allowed]:
        raise unknown("parameter", strangers[0], allowed)
    if not (isinstance(new, Path) and new.is_dir()):
        raise ValueError(f"{folder} names images, so {new} must be a folder of them.")
    settings = Settings.parse(
        model.model_dump(include={"crop", "white", "review_below"})
        | {
            "images": str(new),
            "embedding": model.embedding.name if model.embedding else "",
        }
        | dict(options)
    )
    listing, reading = settings.listing, settings.reading
    if not listing.images:
        raise ValueError(f"{new} holds no PNG, JPEG, TIFF or BMP file.")
    place = "" if "embedding" in options else settings.embedding
    if (
        "@" not in place and not Path(place).expanduser().is_dir()
    ):  # the hub is not asked for it
        raise ValueError(
            f"The run's embedding is not in {place}. Set `embedding` to its folder."
        )
    embedding = Embedding(settings.embedding) if settings.embedding else None
    if (embedding and embedding.sha256) != (model.embedding and model.embedding.sha256):
        raise ValueError(
            f"The run was not made with the embedding {settings.embedding!r}."
        )
    described = describe(listing, model.features, reading)
    embedded = embed(listing, embedding, reading) if embedding else None
    model = model.model_copy(update={"review_below": settings.review_below})
    table = model.answers(described.features, embedded)
    table.insert(0, "file", [image.name for image in listing.images])
    sentences = [*listing.passed_over, *described.notes]
    for how, rows in (
        model.look.differences(described.facts) if model.look else {}
    ).items():
        table.loc[rows, ["review", "reason"]] = [True, how]
        sentences += note(
            f"Images that are {how}, and so hard to name", table.file[rows].tolist()
        )
    for sentence in sentences:
        warnings.warn(sentence, UserWarning, stacklevel=2)
    return table
