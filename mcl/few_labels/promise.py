"""What a fitted FewLabelClassifier can promise of its pool: counts, and the names' accuracy."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl._ties import first_highest
from mcl.few_labels.classifier import FewLabelClassifier, equal_classes
from mcl.few_labels.counts import (
    UNSEEN_SHARE,
    Interval,
    estimate_accuracy,
    estimate_counts,
)
from mcl.hiding import can_hide
from mcl.labels import NO_LABEL

SMALLEST_SAMPLE = 20


class Promise(NamedTuple):
    counts: Interval  # of the pool, or NaN if a slide lacks its sample
    by_slide: Interval  # each of shape (n_slides, n_classes)
    accuracy: dict[str, Interval]  # of the names of the unlabelled rows, by measure
    checked: set[int]  # the classes that the accuracy speaks of

    @property
    def mixes(self) -> Array:
        """The classes' shares on each slide and, last, in the pool; NaN before a sample."""
        counts = np.vstack([self.by_slide.estimate, self.counts.estimate])
        counts[~(counts.sum(axis=1) > 0)] = self.counts.estimate
        with np.errstate(invalid="ignore"):  # an empty pool has no mix
            return counts / counts.sum(axis=1, keepdims=True) + UNSEEN_SHARE


def _count(chances: Array, codes: Array, sample: Array) -> Interval:
    if NO_LABEL not in codes:
        return Interval(*[np.bincount(codes, minlength=chances.shape[1])] * 3)
    if sample.sum() < SMALLEST_SAMPLE:
        return Interval(*np.full((3, chances.shape[1]), np.nan))
    return estimate_counts(chances, codes, sampled=sample)


def promise(
    model: FewLabelClassifier,
    codes: Array,
    pool: Array,
    sample: Array,
    slides: Array | int = 0,
) -> Promise:
    """What a `sample` of each slide shows of the `pool`: the rows that had no label at first."""
    unknown, slides = codes == NO_LABEL, np.broadcast_to(slides, codes.shape)
    picked, right = pool & ~unknown & ~sample, first_highest(model.cv_proba_) == codes
    parts = (pool & (slides == slide) for slide in range(slides.max() + 1))
    each = [_count(model.cv_proba_[rows], codes[rows], sample[rows]) for rows in parts]
    by_slide = Interval(*np.stack(each, axis=1))
    total = by_slide.estimate.sum(
        axis=0
    )  # whose errors are independent, and so add in squares
    below, above = np.linalg.norm(np.array(by_slide[1:]) - by_slide.estimate, axis=1)
    counts = Interval(
        total, np.floor((total - below).round(6)), np.ceil((total + above).round(6))
    )

    # Doubtful rows that were answered are no fair check, and have left the easier ones behind.
    doubt = 1 - model.cv_proba_.max(axis=1) + 1e-9
    is_easier = picked.any() and unknown.any()
    ease = doubt[unknown].mean() / doubt[unknown | picked].mean() if is_easier else 1
    accuracy = partial(
        estimate_accuracy, n_named=unknown.sum(), ease=ease, gain=model.cv_shortfall_
    )
    fair = can_hide(codes) & ~picked
    twins = np.unique(model.twins_[fair], return_inverse=True)[
        1
    ]  # which are one piece of evidence
    weights = np.bincount(twins, equal_classes(codes[fair]))
    measures = {
        "per_class": accuracy(
            np.bincount(twins, right[fair]) / np.bincount(twins), weights
        )
    }
    if unknown.any() and not np.isnan(total).any():
        left, drawn = (
            np.bincount(slides, rows)[slides[sample]] for rows in (unknown, sample)
        )
        measures["accuracy"] = accuracy(right[sample], left / drawn)
    return Promise(counts, by_slide, measures, set(codes[fair].tolist()))
