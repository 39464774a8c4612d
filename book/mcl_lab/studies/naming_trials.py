"""Pools of images to name, a reader who answers them, and checks of what is promised.

`truth` holds every row's class, and `codes` the same with -1 for a row without label.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from mcl._base import Array
from mcl.few_labels.classifier import (
    FewLabelClassifier,
    accuracy_per_class,
    doubtful_first,
)
from mcl.few_labels.confidence import SURE, as_namer
from mcl.few_labels.counts import Interval, Z
from mcl.few_labels.promise import fit_to_answers, promise
from mcl.labels import NO_LABEL

SAMPLE, ROUND, ROUNDS = 100, 30, 3  # as own_images asks by default
BINS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 1)  # of confidence
MIXES = {  # each class's size, beside that of the commonest
    "even": lambda n_classes: np.ones(n_classes),
    "1 / rank": lambda n_classes: 1 / np.arange(1, n_classes + 1),
    "73:14:7:6": lambda n_classes: np.array([73, 14, 7, 6]) / 73,
}
Row = dict[str, Any]


def draw_pool(
    classes: Array, mix: str, labels: int, rng: np.random.RandomState
) -> tuple[Array, Array, Array]:
    """Draw `labels` rows of each class and a pool, with the classes ranked at random.

    Return a mask of the drawn rows, their codes and their truth.
    """
    n_classes = classes.max() + 1
    truth = rng.permutation(n_classes)[classes]
    lots = pd.Series(rng.permutation(len(truth)))
    place = lots.groupby(truth).rank().to_numpy()  # in its class, from 1
    largest = np.bincount(truth).max() - labels
    sizes = np.ceil(largest * MIXES[mix](n_classes))
    drawn = place <= labels + sizes[truth]
    codes = np.where(place <= labels, truth, NO_LABEL)
    return drawn, codes[drawn], truth[drawn]


def accuracies(named: Array, truth: Array, tuned: Array) -> Row:
    """`tuned` marks the rows of the classes on which our learner was tuned."""
    right = pd.Series(named == truth)
    return {
        "accuracy": right.mean(),
        "untuned_accuracy": right[~tuned].mean(),
        "per_class": accuracy_per_class(named, truth),
    }


def stated_accuracy(model: FewLabelClassifier, X: Array, codes: Array) -> float:
    """Return the accuracy per class that a run states before any answer."""
    pool = codes == NO_LABEL
    promised = promise(model, X, codes, pool, sample=np.zeros_like(pool))
    return round(promised.accuracy["per_class"].estimate, 4)


def _check_round(
    model: FewLabelClassifier,
    X: Array,
    codes: Array,
    truth: Array,
    pool: Array,
    sample: Array,
) -> Row:
    left = codes == NO_LABEL
    named = model.predict(X)[left]
    promised = promise(model, X, codes, pool, sample)
    row = {
        "answers": (pool & ~left).sum(),
        "wrong": (named != truth[left]).sum() / pool.sum(),
    }
    if left.any():
        true = {
            "per_class": accuracy_per_class(named, truth[left]),
            "accuracy": np.mean(named == truth[left]),
        }
        for measure, stated in promised.accuracy.items():
            row[f"{measure}_overstated"] = stated.estimate - true[measure]
    if sample.any():
        confidence = promised.confidence(X[left])
        row |= check_counts(promised.counts, truth[pool], sample[pool])
        row |= check_sure(confidence, named, truth[left], truth[pool])
    return row


def answer_in_rounds(
    X: Array, codes: Array, truth: Array, picks: str, rng: np.random.RandomState
) -> Iterator[Row]:
    """Answer "doubtful" or "random" images, or a "sample" and then doubtful ones."""
    codes = codes.copy()
    pool = codes == NO_LABEL
    sample = np.zeros_like(pool)
    if picks == "sample":
        sample[rng.permutation(np.flatnonzero(pool))[:SAMPLE]] = True
        codes[sample] = truth[sample]
    for number in range(ROUNDS + 1):
        model = fit_to_answers(X, codes, pool)
        checks = _check_round(model, X, codes, truth, pool, sample)
        yield {"picks": picks, "round": number} | checks

        left = np.flatnonzero(codes == NO_LABEL)
        order = rng.permutation(len(left))  # always, so all picks use the same draws
        if picks != "random":
            order = doubtful_first(model.cv_proba_[left])
        asked = left[order[:ROUND]]
        codes[asked] = truth[asked]


def check_counts(counts: Interval, truth: Array, sample: Array) -> Row:
    """Return the intervals' coverage, and their width beside the sample's own."""
    _, low, high = counts
    true = np.bincount(truth, minlength=len(low))
    covered = (low <= true) & (true <= high)

    # The usual interval of a share, for a sample without replacement.
    size = sample.sum()
    share = np.bincount(truth[sample], minlength=len(low)) / size
    variance = share * (1 - share) * len(truth) * (len(truth) - size) / size
    usual_width = (2 * Z * np.sqrt(variance)).sum()
    return {
        "covered": covered.mean(),
        "rare_covered": covered[true <= np.median(true)].mean(),
        "width": (high - low).sum() / usual_width if usual_width else np.nan,
    }


def check_sure(confidence: Array, named: Array, truth: Array, mix: Array) -> Row:
    """Count the accepted names and the right ones: all, and the rarer classes'."""
    sizes = np.bincount(mix, minlength=named.max(initial=0) + 1)
    is_rare = sizes <= np.median(sizes)
    sure = confidence >= SURE
    right = named == truth
    rare = sure & is_rare[named]
    return {
        "names": len(named),
        "sure": sure.sum(),
        "sure_right": (sure & right).sum(),
        "rare": rare.sum(),
        "rare_right": (rare & right).sum(),
    }


def reliability(
    model: FewLabelClassifier, X: Array, codes: Array, truth: Array
) -> Iterator[Row]:
    """Yield the pool's names in each bin of confidence, and how many are right."""
    pool = codes == NO_LABEL
    right = model.predict(X[pool]) == truth[pool]
    calibrated = as_namer(model, X, codes)
    raw = calibrated._replace(temperature=1, usual=np.inf, ceiling=1)
    for kind, namer in {"calibrated": calibrated, "raw": raw}.items():
        confidence = namer.confidence(X[pool])
        bins = np.digitize(confidence, BINS[1:-1])
        for number in np.unique(bins):
            inside = bins == number
            yield {
                "kind": kind,
                "from": BINS[number],
                "answers": inside.sum(),
                "confidence": confidence[inside].mean().round(4),
                "right": right[inside].sum(),
            }


def strangers(X: Array, codes: Array, truth: Array) -> Row:
    """Check the images of classes without a label, whose codes are the highest."""
    pool = codes == NO_LABEL
    model = fit_to_answers(X, codes, pool)
    namer = as_namer(model, X, codes)
    X, truth = X[pool], truth[pool]
    unknown = truth > codes.max()
    confidence = namer.confidence(X)
    doubted = (confidence < SURE) | (namer.distances(X) > namer.reach)
    right = model.predict(X) == truth
    return {
        "known_accuracy": right[~unknown].mean(),
        "known_reviewed": doubted[~unknown].mean(),
        "unknown_reviewed": doubted[unknown].mean(),
        "auc": roc_auc_score(unknown, -confidence),
    }
