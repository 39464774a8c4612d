"""The random sample, which is drawn within slides, and what it shows of each."""

import hashlib
import re

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.few_labels.classifier import FewLabelClassifier
from mcl.few_labels.promise import SMALLEST_SAMPLE, Promise, promise
from mcl_lab.images.image_folder import note

# Of a slide's sample. Each skipped image widens every interval by its whole share.
MOST_SKIPPED = 0.1


def _naturally(name: str) -> list[float | str]:
    """Return a key under which "9.5 cm" comes before "10 cm"."""
    parts = re.split(r"(\d+(?:\.\d+)?)", name.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def _lot(seed: int, checksum: object) -> str:
    return hashlib.sha256(f"{seed} {checksum}".encode()).hexdigest()


def _sample_marks(pool: pd.DataFrame, size: int) -> pd.DataFrame:
    """Return the four marks that `draw` describes, for a pool in the order of lots."""
    slide = pool.slide
    place = pool.groupby("slide").cumcount()
    turn = place.rank(method="first")  # if the slides give one picture each in turn
    wanted = (turn <= size) | (place < min(size, SMALLEST_SAMPLE))
    last_answer = place.where(pool.random).groupby(slide).transform("max")
    asked = place <= last_answer

    due = wanted | asked
    answered = pool.label != ""
    share_skipped = (~answered)[due].groupby(slide).mean()
    few_are_skipped = slide.map(share_skipped) <= MOST_SKIPPED
    before_first_gap = answered.groupby(slide).cummin()
    fair = due & (few_are_skipped | before_first_gap)
    return pd.DataFrame(
        {"wanted": wanted, "asked": asked, "fair": fair, "whole": fair.cummin()}
    )


def draw(pictures: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Mark the sample: the start of each slide, in an order that the pixels decide.

    So every run draws the same one, a larger sample extends it, and pictures that were
    added or replaced since show up as gaps in it. These columns are added:

    lot     the picture's place in that order
    number  its slide's
    wanted  it is in a sample of `size`
    asked   it comes no later than its slide's last random answer
    fair    it is in the sample that the counts rest on, which may have a few gaps
    whole   it is in the part of that which is a plain random sample of the folder
    """
    pictures = pictures.assign(lot=[_lot(seed, each) for each in pictures.checksum])
    pool = pictures[pictures.in_pool].sort_values("lot", kind="stable")
    slides = pd.Index(sorted(sorted(set(pool.slide)), key=_naturally))
    pictures["number"] = slides.get_indexer(pictures.slide).clip(0)
    marks = _sample_marks(pool, size)
    return pictures.join(marks.reindex(pictures.index, fill_value=False))


def unanswered(drawn: pd.DataFrame) -> pd.DataFrame:
    """Return the pictures of the sample that lack an answer, slide by slide."""
    lacking = (drawn.wanted | drawn.fair) & (drawn.label == "")
    return drawn[lacking].sort_values(["number", "lot"])


def n_answers(drawn: pd.DataFrame) -> int:
    """Return how many answers the counts rest on."""
    return int((drawn.fair & (drawn.label != "")).sum())


def promised(
    learner: FewLabelClassifier, X: Array, codes: Array, drawn: pd.DataFrame
) -> Promise:
    """The folder's counts are its slides' sums, unless the sample suits it alone."""
    pool, fair, whole = drawn[["in_pool", "fair", "whole"]].to_numpy().T
    by_slides = promise(learner, X, codes, pool, fair, drawn.number.to_numpy())
    every_slide_is_counted = not np.isnan(by_slides.counts.estimate).any()
    if every_slide_is_counted and (fair != whole).any():
        return by_slides
    as_one = promise(learner, X, codes, pool, whole)
    return by_slides._replace(
        counts=as_one.counts, accuracy=as_one.accuracy, checked=as_one.checked
    )


def cautions(drawn: pd.DataFrame, size: int) -> list[str]:
    """Return sentences on what the sample lacks."""
    largest = max(size, drawn.groupby("slide").fair.sum().max())
    leaves_some = (drawn.label[~drawn.wanted] == "").any()
    if largest < SMALLEST_SAMPLE and leaves_some:
        return [
            f"A sample of {size} is too small. For counts, set it to "
            f"{SMALLEST_SAMPLE} or more."
        ]

    lacking = unanswered(drawn)
    skipped, open_ = lacking[lacking.fair], lacking[~lacking.fair]
    sentences = note(
        "The intervals allow for any class of the random images that you skipped",
        skipped.file.tolist(),
    )
    n_done = (drawn.wanted & (drawn.label != "")).sum()
    done = f"{n_done} of {drawn.wanted.sum()}"
    if open_.asked.any():
        sentences += note(
            f"You answered {done} random images. Where more than one in ten is "
            "skipped, the sample ends at its first gap, so the counts can use "
            f"{n_answers(drawn)} for now. Still to answer",
            open_.file.tolist(),
        )
        if (drawn.random & ~drawn.wanted).any():
            sentences.append(
                "Some random answers lie outside today's sample. Either the folder's "
                "images have changed since they were drawn, or seed or sample has."
            )
    elif len(open_) and drawn.random.any():
        sentences.append(f"The random sample is partly answered: {done} images.")
    return sentences
