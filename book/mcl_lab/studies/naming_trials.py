"""Pools of images to name, a reader who answers them, and checks of what a run promises."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from mcl._base import Array
from mcl.few_labels.classifier import doubtful_first, equal_classes
from mcl.few_labels.counts import Interval, Z
from mcl.few_labels.promise import promise
from mcl.labels import NO_LABEL
from mcl_lab.images import naming

SAMPLE, ROUND, ROUNDS = 100, 30, 3
BINS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
MIXES = {
    "even": lambda n_classes: np.ones(n_classes),
    "1 / rank": lambda n_classes: 1 / np.arange(1, n_classes + 1),
    "73:14:7:6": lambda n_classes: np.array([73, 14, 7, 6]) / 73,
}


def draw_pool(
    classes: Array, mix: str, labels: int, rng: np.random.RandomState
) -> tuple[Array, Array, Array]:
    """The rows of a pool whose classes are ranked at random, their codes, and their true ones."""
    truth = rng.permutation(classes.max() + 1)[classes]
    rank = pd.Series(rng.permutation(len(truth))).groupby(truth).rank().to_numpy()
    sizes = np.ceil((np.bincount(truth).max() - labels) * MIXES[mix](truth.max() + 1))
    rows = rank <= labels + sizes[truth]
    return rows, np.where(rank <= labels, truth, NO_LABEL)[rows], truth[rows]


def per_class(named: Array, truth: Array) -> float:
    return float(np.average(named == truth, weights=equal_classes(truth)))


def accuracies(named: Array, truth: Array, tuned: Array) -> dict[str, float]:
    right = pd.Series(named == truth)
    overall = {"accuracy": right.mean(), "untuned_accuracy": right[~tuned].mean()}
    return overall | {"per_class": per_class(named, truth)}


def answer_in_rounds(
    X: Array, codes: Array, truth: Array, picks: str, rng: np.random.RandomState
) -> Iterator[dict[str, Any]]:
    """Answer "doubtful" or "random" images, or a "sample" and then doubtful ones."""
    codes, pool, sample = (
        codes.copy(),
        codes == NO_LABEL,
        np.zeros(len(codes), dtype=bool),
    )
    if picks == "sample":
        sample[rng.permutation(np.flatnonzero(pool))[:SAMPLE]] = True
        codes[sample] = truth[sample]
    for number in range(ROUNDS + 1):
        model, left = naming.fit(X, codes, pool), np.flatnonzero(codes == NO_LABEL)
        named, promised = model.predict(X)[left], promise(model, codes, pool, sample)
        record = {"picks": picks, "round": number, "answers": pool.sum() - len(left)}
        record["wrong"] = (named != truth[left]).sum() / pool.sum()
        if len(left):
            true = {"per_class": per_class(named, truth[left])}
            true["accuracy"] = np.mean(named == truth[left])
            for measure, stated in promised.accuracy.items():
                record[f"{measure}_overstated"] = stated.estimate - true[measure]
        if sample.any():
            record |= check_counts(promised.counts, truth[pool], sample[pool])
            confidence = naming.as_numbers(model, X, codes).confidence(
                X[left], promised.mixes[-1]
            )
            record |= check_sure(confidence, named, truth[left], truth[pool])
        yield record
        order = rng.permutation(len(left))
        asked = left[
            order if picks == "random" else doubtful_first(model.cv_proba_[left])
        ][:ROUND]
        codes[asked] = truth[asked]


def check_counts(counts: Interval, truth: Array, sample: Array) -> dict[str, float]:
    """Coverage, and width beside the usual interval of a share in the sample."""
    _, low, high = counts
    true = np.bincount(truth, minlength=len(low))
    covered = (low <= true) & (true <= high)
    share = np.bincount(truth[sample], minlength=len(low)) / sample.sum()
    alone = (
        2
        * Z
        * np.sqrt(share * (1 - share) * len(truth) * (~sample).sum() / sample.sum())
    )
    return {
        "covered": covered.mean(),
        "rare_covered": covered[true <= np.median(true)].mean(),
        "width": (high - low).sum() / alone.sum() if alone.any() else np.nan,
    }


def check_sure(
    confidence: Array, named: Array, truth: Array, mix: Array
) -> dict[str, int]:
    """How many names are accepted, and how many of those are right: all, and the rarer classes'."""
    sizes = np.bincount(mix, minlength=named.max(initial=0) + 1)
    sure, right = confidence >= naming.REVIEW_BELOW, named == truth
    rare = sure & (sizes <= np.median(sizes))[named]
    tallies = {
        "sure": sure,
        "sure_right": sure & right,
        "rare": rare,
        "rare_right": rare & right,
    }
    return {"names": len(named)} | {name: rows.sum() for name, rows in tallies.items()}


def reliability(
    model: Any, X: Array, codes: Array, truth: Array
) -> Iterator[dict[str, Any]]:
    """The pool's answers in each bin of confidence, and how many of them are right."""
    namer, pool = naming.as_numbers(model, X, codes), codes == NO_LABEL
    right = model.predict(X[pool]) == truth[pool]
    raw = {"temperature": 1, "usual": np.inf, "ceiling": 1}
    for kind, each in {
        "calibrated": namer,
        "raw": namer.model_copy(update=raw),
    }.items():
        confidence = each.confidence(X[pool])
        bins = np.digitize(confidence, BINS[1:-1])
        for number in np.unique(bins):
            yield {
                "kind": kind,
                "from": BINS[number],
                "answers": (bins == number).sum(),
                "confidence": confidence[bins == number].mean().round(4),
                "right": right[bins == number].sum(),
            }


def strangers(X: Array, codes: Array, truth: Array) -> dict[str, float]:
    """How images of classes without a label fare. Their codes lie above all known ones."""
    model = naming.fit(X, codes, pool := codes == NO_LABEL)
    namer, X, truth = naming.as_numbers(model, X, codes), X[pool], truth[pool]
    unknown, confidence = truth > codes.max(), namer.confidence(X)
    doubted = (confidence < naming.REVIEW_BELOW) | (namer.distances(X) > namer.reach)
    return {
        "known_accuracy": (model.predict(X) == truth)[~unknown].mean(),
        "known_reviewed": doubted[~unknown].mean(),
        "unknown_reviewed": doubted[unknown].mean(),
        "auc": roc_auc_score(unknown, -confidence),
    }
