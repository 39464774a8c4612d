"""What a fitted FewLabelClassifier can promise of its pool: counts, and the names' accuracy."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl._ties import first_highest
from mcl.labels import NO_LABEL
from mcl.semisupervised.counts import Interval, estimate_accuracy, estimate_counts
from mcl.semisupervised.few_labels import FewLabelClassifier, equal_classes
from mcl.semisupervised.hiding import can_hide

SMALLEST_SAMPLE = 20


class Promise(NamedTuple):
    counts: Interval  # of the pool. Without a sample it is rough, and its ends are NaN
    accuracy: dict[str, Interval]  # of the names of the unlabelled rows, by measure
    checked: set[int]  # the classes that the accuracy speaks of


def promise(model: FewLabelClassifier, codes: Array, pool: Array, sample: Array) -> Promise:
    """What is known of the `pool`: the rows without a label at first, `sample` among them."""
    unknown = codes == NO_LABEL
    picked = pool & ~unknown & ~sample
    right = first_highest(model.cv_proba_) == codes
    has_sample = sample.sum() >= np.clip(pool.sum(), 2, SMALLEST_SAMPLE)
    if has_sample:
        counts = estimate_counts(model.cv_proba_[pool], codes[pool], sampled=sample[pool])
    else:
        known = np.bincount(codes[pool & ~unknown], minlength=len(model.classes_))
        rough = known + model.cv_proba_[unknown].sum(axis=0)
        counts = Interval(rough, *np.full((2, len(rough)), np.nan))

    # Doubtful rows that were answered are no fair check, and have left the easier ones behind.
    doubt = 1 - model.cv_proba_.max(axis=1) + 1e-9
    is_easier = picked.any() and unknown.any()
    ease = doubt[unknown].mean() / doubt[unknown | picked].mean() if is_easier else 1
    accuracy = partial(
        estimate_accuracy, n_named=unknown.sum(), ease=ease, gain=model.cv_shortfall_
    )
    fair = can_hide(codes) & ~picked
    measures = {"per_class": accuracy(right[fair], equal_classes(codes[fair]))}
    if has_sample and unknown.any():
        measures["accuracy"] = accuracy(right[sample], np.ones(sample.sum()))
    return Promise(counts, measures, set(codes[fair].tolist()))
