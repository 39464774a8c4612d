"""What a reader's answers buy: fewer wrong names, and counts with intervals."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.datasets.shipped import load_polen23e, load_pollen
from mcl.labels import NO_LABEL
from mcl.semisupervised.counts import Z
from mcl.semisupervised.few_labels import doubtful_first, equal_classes
from mcl_lab.images import naming
from mcl_lab.images.feature_sets import FEATURE_SETS, GREY, for_gaussians
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import RepeatedSettings
from mcl_lab.studies.shared.few_labels import BOOK_TAXA

LABELS = 5  # per class, wherever their number is not varied
SAMPLE, ROUND, ROUNDS = 100, 30, 3
SIMILAR_TAXA = ["alnus", "betula", "carpinus", "corylus"]  # all of the birch family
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


def answer_in_rounds(
    X: Array, codes: Array, truth: Array, picks: str, rng: np.random.RandomState
) -> Iterator[dict[str, Any]]:
    """Answer "doubtful" or "random" images, or a "sample" and then doubtful ones."""
    codes, pool, sample = codes.copy(), codes == NO_LABEL, np.zeros(len(codes), dtype=bool)
    if picks == "sample":
        sample[rng.permutation(np.flatnonzero(pool))[:SAMPLE]] = True
        codes[sample] = truth[sample]
    for number in range(ROUNDS + 1):
        model, left = naming.fit(X, codes), np.flatnonzero(codes == NO_LABEL)
        named, promise = model.predict(X)[left], naming.promise(model, codes, pool, sample)
        record = {"picks": picks, "round": number, "answers": pool.sum() - len(left)}
        record["wrong"] = (named != truth[left]).sum() / pool.sum()
        if len(left):
            true = {"per_class": per_class(named, truth[left])}
            true["accuracy"] = np.mean(named == truth[left])
            for measure, stated in promise.accuracy.items():
                record[f"{measure}_overstated"] = stated.estimate - true[measure]
        yield record | (check_counts(promise, truth[pool], sample[pool]) if sample.any() else {})
        order = rng.permutation(len(left))
        asked = left[order if picks == "random" else doubtful_first(model.cv_proba_[left])][:ROUND]
        codes[asked] = truth[asked]


def check_counts(promise: naming.Promise, truth: Array, sample: Array) -> dict[str, float]:
    """Coverage, and width beside the usual interval of a share in the sample."""
    _, low, high = promise.counts
    true = np.bincount(truth, minlength=len(low))
    covered = (low <= true) & (true <= high)
    share = np.bincount(truth[sample], minlength=len(low)) / sample.sum()
    alone = 2 * Z * np.sqrt(share * (1 - share) * len(truth) * (~sample).sum() / sample.sum())
    return {
        "covered": covered.mean(),
        "rare_covered": covered[true <= np.median(true)].mean(),
        "width": (high - low).sum() / alone.sum() if alone.any() else np.nan,
    }


def _trial(pool: tuple[str, Array, Array, str], repeat: int, seed: int) -> list[dict]:
    name, X, classes, mix = pool
    rng = task_rng(seed, "rounds", name, repeat)
    rows, codes, truth = draw_pool(classes, mix, LABELS, rng)
    return [
        {"pool": f"{name}, {mix}", "repeat": repeat} | record
        for picks in ("doubtful", "random", "sample")
        for record in answer_in_rounds(X[rows], codes, truth, picks, rng)
    ]


def stand_in(taxa: list[str]) -> tuple[Array, Array]:
    table = load_pollen().query("taxon in @taxa")
    return for_gaussians(table, GREY), pd.factorize(table.taxon)[0]


def polen23e() -> tuple[Array, Array]:
    table = load_polen23e()[0]
    return for_gaussians(table, list(FEATURE_SETS)), pd.factorize(table.taxon)[0]


def run(settings: RepeatedSettings) -> pd.DataFrame:
    """A row for each pool, repeat, way to pick images and round."""
    pools = [
        ("POLEN23E", *polen23e(), "even"),
        ("stand-in", *stand_in(BOOK_TAXA), "1 / rank"),
        ("stand-in", *stand_in(SIMILAR_TAXA), "73:14:7:6"),
    ]
    cells = product(pools, range(settings.repeats))
    tasks = [partial(_trial, pool, repeat, settings.seed) for pool, repeat in cells]
    trials = run_tasks(tasks, settings.n_jobs, settings.scheduler)
    return pd.DataFrame([record for trial in trials for record in trial]).round(4)
