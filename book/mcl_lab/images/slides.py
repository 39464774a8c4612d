"""The random sample, which is drawn within slides, and each slide's counts."""

import hashlib
import re

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.few_labels.classifier import FewLabelClassifier
from mcl.few_labels.promise import SMALLEST_SAMPLE, Promise, promise
from mcl_lab.images.image_folder import note

MOST_ASKED = 2000  # images of each kind in a round; each is a picture in the page
NO_SLIDE = "(no slide)"


def _naturally(name: str) -> list[float | str]:
    """A key under which "9.5 cm" comes before "10 cm"."""
    parts = re.split(r"(\d+(?:\.\d+)?)", name.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def draw(pictures: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Mark the sample: the start of each slide, in an order that depends on the pixels alone.

    So every run draws the same one, a larger sample extends it, and pictures that were added or
    replaced since show up as gaps in it. `fair` is the answered part of it, up to each slide's
    first gap, and `whole` the part that is a plain random sample of the folder.
    """
    lots = [
        hashlib.sha256(f"{seed} {each}".encode()).hexdigest()
        for each in pictures.checksum
    ]
    pool = pictures.assign(lot=lots)[pictures.in_pool].sort_values("lot", kind="stable")
    place = pool.groupby("slide").cumcount()
    wanted = (place.rank(method="first") <= size) | (place < min(size, SMALLEST_SAMPLE))
    asked = place <= place.where(pool.random).groupby(pool.slide).transform("max")
    fair = (asked | wanted) & (pool.label != "").groupby(pool.slide).cummin()
    marks = pd.DataFrame(
        {"wanted": wanted, "asked": asked, "fair": fair, "whole": fair.cummin()}
    )
    slides = pd.Index(sorted(sorted({*pool.slide}), key=_naturally))
    pictures = pictures.assign(
        lot=lots, number=slides.get_indexer(pictures.slide).clip(0)
    )
    return pictures.join(marks.reindex(pictures.index, fill_value=False))


def promised(learner: FewLabelClassifier, codes: Array, drawn: pd.DataFrame) -> Promise:
    """The folder's counts are the sums of its slides', unless the sample suits only the whole."""
    pool, fair, whole = drawn[["in_pool", "fair", "whole"]].to_numpy().T
    summed = promise(learner, codes, pool, fair, drawn.number.to_numpy())
    if (fair == whole).all() or np.isnan(summed.counts.estimate).any():
        return promise(learner, codes, pool, whole)._replace(by_slide=summed.by_slide)
    return summed


def cautions(drawn: pd.DataFrame, size: int) -> list[str]:
    unanswered = drawn[drawn.wanted & (drawn.label == "")].sort_values(
        ["number", "lot"]
    )
    largest = max(size, drawn.groupby("slide").fair.sum().max())
    if largest < SMALLEST_SAMPLE and (drawn.label[~drawn.wanted] == "").any():
        return [
            f"A sample of {size} is too small. For counts, set it to {SMALLEST_SAMPLE} or more."
        ]
    if not unanswered.asked.any():
        done = f"{drawn.wanted.sum() - len(unanswered)} of {drawn.wanted.sum()}"
        is_partial = len(unanswered) and drawn.random.any()
        return (
            [f"The random sample is partly answered: {done} images."]
            if is_partial
            else []
        )
    sentences = note(
        "The random sample has gaps, and skipped images would bias the counts. So only "
        f"{drawn.fair.sum()} answers count, though all of them teach the model. Unanswered",
        unanswered.file.tolist(),
    )
    if (drawn.random & ~drawn.wanted).any():
        sentences.append(
            "Some random answers lie outside today's sample. Either the folder's images have "
            "changed since they were drawn, or seed or sample has."
        )
    return sentences


def table(
    counts: Array, classes: list[str], drawn: pd.DataFrame, files: pd.DataFrame
) -> pd.DataFrame:
    """slides.csv, from the estimates and their ends, of shape (3, n_slides, n_classes)."""
    slides = drawn[drawn.in_pool].sort_values("number").slide.unique()
    if not any(slides):
        return pd.DataFrame(columns=["slide", "label", "estimated"])
    cells = pd.MultiIndex.from_product([slides, classes], names=["slide", "label"])
    rows = pd.DataFrame(counts.reshape(3, -1).T, cells, ["estimated", "low", "high"])
    # A picture that was copied into a class's folder is still on its slide.
    copied = files[~files.in_pool & (files.slide != "")].drop_duplicates(
        ["slide", "picture"]
    )
    rows = rows.add(
        copied.value_counts(["slide", "label"]).reindex(cells, fill_value=0), axis=0
    )
    percent = 100 * rows.div(rows.estimated.groupby("slide").transform("sum"), axis=0)
    rows[["percent", "percent_low", "percent_high"]] = percent.round(2)
    return (
        rows.round({"estimated": 1}).rename({"": NO_SLIDE}, level="slide").reset_index()
    )
