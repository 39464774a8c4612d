"""What answers about a pool show of it: counts, accuracy, and how sure a name is.

The pool is the rows that had no label at first. It may be divided into slides, each
with a mix of classes and a random sample of its own. Nothing that one slide's sample
shows is assumed of another.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import chisquare

from mcl._base import Array
from mcl._ties import first_highest
from mcl.few_labels.classifier import FewLabelClassifier, equal_classes
from mcl.few_labels.confidence import SURE, Namer, as_namer, hidden_confidence
from mcl.few_labels.counts import (
    UNSEEN_SHARE,
    Interval,
    estimate_accuracy,
    estimate_counts,
    outwards,
)
from mcl.hiding import can_hide
from mcl.labels import NO_LABEL

SMALLEST_SAMPLE = 20
# If fewer of a sample's sure names are right, its slide is unlike the labelled rows.
BORNE_OUT = 0.85


class Promise(NamedTuple):
    counts: Interval  # of the pool, or NaN if a slide lacks its sample
    by_slide: Interval  # each of shape (n_slides, n_classes)
    mixes: Array  # the classes' shares on each slide, or NaN if it lacks its sample
    ceilings: Array  # the most confidence that each slide's sample supports
    accuracy: dict[str, Interval]  # of the names of the unlabelled rows, by measure
    checked: set[int]  # the classes that the accuracy speaks of
    namer: Namer

    def confidence(self, X: Array, slides: Array | int = 0) -> Array:
        """Return the chance that the name is right, for rows of the pool."""
        in_the_mix = self.namer.confidence(X, self.mixes[slides])
        return np.minimum(in_the_mix, self.ceilings[slides])


def fit_to_answers(
    X: Array, codes: Array, pool: Array, **options: Any
) -> FewLabelClassifier:
    """Fit a classifier. Answers that show an uneven pool overrule its looks."""
    answered = pool & (codes != NO_LABEL)
    answers = np.bincount(codes[answered], minlength=codes.max() + 1)
    if answers.any() and chisquare(answers).pvalue < 0.05:
        options["uneven"] = True
    mark = NO_LABEL if NO_LABEL in codes else None
    return FewLabelClassifier(unlabeled=mark, **options).fit(X, codes)


def _spanning(intervals: Sequence[Interval], chances: Array) -> Interval:
    """Return an interval that holds all of these, of which one is the true one."""
    estimates, lows, highs = zip(*intervals, strict=True)
    estimate = np.average(estimates, axis=0, weights=chances)
    return Interval(estimate, np.min(lows, axis=0), np.max(highs, axis=0))


def _count(chances: Array, codes: Array, sample: Array) -> Interval:
    """Count each class on one slide. The counts are NaN if its sample is too small."""
    n_classes = chances.shape[1]
    skipped = sample & (codes == NO_LABEL)
    if skipped.any():
        # Skipped rows are the hard ones, so they may all be of any one class.
        cases = [
            _count(chances, np.where(skipped, code, codes), sample)
            for code in range(n_classes)
        ]
        return _spanning(cases, chances[skipped].mean(axis=0))
    if NO_LABEL not in codes:
        exact = np.bincount(codes, minlength=n_classes)
        return Interval(exact, exact, exact)
    if sample.sum() < SMALLEST_SAMPLE:
        unknown = np.full(n_classes, np.nan)
        return Interval(unknown, unknown, unknown)
    return estimate_counts(chances, codes, sampled=sample)


def _summed(by_slide: Interval) -> Interval:
    """The slides' errors are independent, and so add in squares."""
    total = by_slide.estimate.sum(axis=0)
    below = np.linalg.norm(by_slide.estimate - by_slide.low, axis=0)
    above = np.linalg.norm(by_slide.high - by_slide.estimate, axis=0)
    return Interval(total, *outwards(total - below, total + above))


def _shares(counts: Array) -> Array:
    with np.errstate(invalid="ignore"):  # an empty slide has no mix
        return counts / counts.sum(axis=1, keepdims=True) + UNSEEN_SHARE


def _sample_ceiling(chances: Array, codes: Array, mix: Array) -> float:
    """Return the share of a sample's sure names that were right, if it is too low."""
    sure = (hidden_confidence(chances, mix) >= SURE) & (codes != NO_LABEL)
    right = first_highest(chances) == codes
    share = right[sure].mean() if sure.any() else 1
    return round(share, 4) if share < BORNE_OUT else 1


def _ease(chances: Array, unknown: Array, picked: Array) -> float:
    """Answers to doubtful rows leave easier ones. Return their share of the doubt."""
    if not (picked.any() and unknown.any()):
        return 1
    doubt = 1 - chances.max(axis=1) + 1e-9
    return doubt[unknown].mean() / doubt[unknown | picked].mean()


def _once_for_twins(right: Array, codes: Array, twins: Array) -> tuple[Array, Array]:
    """Twins are one piece of evidence. Return each set's share right, and weight."""
    _, sets = np.unique(twins, return_inverse=True)
    shares = np.bincount(sets, right) / np.bincount(sets)
    return shares, np.bincount(sets, equal_classes(codes))


def promise(
    model: FewLabelClassifier,
    X: Array,
    codes: Array,
    pool: Array,
    sample: Array,
    slides: Array | int = 0,
) -> Promise:
    """Return what a random `sample` of each slide shows of the `pool`.

    `model` was fitted to `X` and `codes`, and `slides` numbers each row's slide from
    0. A row of the sample that has no label was skipped, and widens the intervals.
    """
    chances = model.cv_proba_
    slides = np.broadcast_to(slides, codes.shape)
    on_slides = [pool & (slides == slide) for slide in range(slides.max() + 1)]
    counted = [_count(chances[rows], codes[rows], sample[rows]) for rows in on_slides]
    by_slide = Interval(*np.stack(counted, axis=1))
    counts = _summed(by_slide)
    mixes = _shares(by_slide.estimate)

    # The sample's names are judged by the confidence that they would have been given.
    namer = as_namer(model, X, codes)
    tempered = chances ** (1 / namer.strangeness(X))
    ceilings = [
        _sample_ceiling(tempered[rows & sample], codes[rows & sample], mix)
        for rows, mix in zip(on_slides, mixes, strict=True)
    ]

    unknown = codes == NO_LABEL
    picked = pool & ~unknown & ~sample  # for their doubt, so they are no fair check
    fair = can_hide(codes) & ~picked
    right = first_highest(chances) == codes
    accuracy = partial(
        estimate_accuracy,
        n_named=unknown.sum(),
        ease=_ease(chances, unknown, picked),
        gain=model.cv_shortfall_,
    )
    evidence = _once_for_twins(right[fair], codes[fair], model.twins_[fair])
    measures = {"per_class": accuracy(*evidence)}
    if unknown.any() and not np.isnan(counts.estimate).any():
        # A row of the sample stands for its share of its slide's unlabelled rows.
        own_slide = slides[sample]
        n_left = np.bincount(slides, unknown)[own_slide]
        weights = n_left / np.bincount(slides, sample)[own_slide]
        skipped_are_wrong = accuracy(right[sample], weights)
        skipped_are_right = accuracy((right | unknown)[sample], weights)
        measures["accuracy"] = skipped_are_wrong._replace(high=skipped_are_right.high)
    checked = set(codes[fair].tolist())
    return Promise(
        counts, by_slide, mixes, np.array(ceilings), measures, checked, namer
    )
