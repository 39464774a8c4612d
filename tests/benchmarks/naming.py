"""Naming and counting in many pools, beside scikit-learn and ppi-python.

The settings were fixed on half of POLEN23E's types, on the eight stand-in taxa outside
the book's seven, and on scikit-learn's digits. The digits here are another set, which
had no say.
"""

from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from mcl import task_rng
from mcl.datasets.shipped import load_digit_views
from mcl.few_labels.classifier import accuracy_per_class, doubtful_first
from mcl.few_labels.promise import fit_to_answers, promise
from mcl_lab.images import slides
from mcl_lab.intervals import estimate
from mcl_lab.parallel import run_tasks
from mcl_lab.studies import naming_trials as rounds
from mcl_lab.studies.paper_b import BOOK_TAXA
from tests.pages import definitions

PAGE = definitions("unlabelled")

DRAWS, WITH_ROUNDS = 100, 10
SHOWN = {  # in % or in points, with these digits
    "LDA": 1,
    "ours less LDA": 1,
    "ours less held totals": 1,
    "stated per class less true": 1,
    "stated per class covered": 1,
    "wrong after 30 doubtful less before": 1,
    "doubtful less random": 1,
    "wrong after the sample less before": 1,
    "stated accuracy less true": 1,
    "stated accuracy covered": 1,
    "covered": 1,
    "rarer half covered": 1,
    "covered after 90 doubtful": 1,
    "width of sample alone": 0,
    "ppi covered": 1,
    "width of ppi": 0,
    "slides covered": 1,
    "slides' sum covered": 1,
    "slides' width of Wilson's": 0,
    "slides' width of Wald's": 0,
    "Wald's covered": 1,
}
STAGES = ("before a sample", "after the sample", "after a round on slides")


def four_alike(X, classes):
    """The four classes that LDA on every label confuses most."""
    model = LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto").fit(X, classes)
    centres = model.transform(model.means_)
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    groups = np.argsort(apart)[:, :4]  # each class with its three nearest
    four = min(groups, key=lambda some: apart[np.ix_(some, some)].sum())
    rows = np.isin(classes, four)
    return X[rows], pd.factorize(classes[rows])[0]


def check_stated(name, stated, true):
    return {
        f"stated {name} less true": stated.estimate - true,
        f"stated {name} covered": stated.low <= true <= stated.high,
    }


def sure(stage, model, X, codes, truth, pool, promised, slides=0):
    left = codes < 0
    confidence = promised.confidence(X, slides)
    tallies = rounds.check_sure(
        confidence[left], model.predict(X)[left], truth[left], truth[pool]
    )
    return {(stage, name): count for name, count in tallies.items()}


def by_slide(truth, slide_numbers, rows):
    """Count each class among these rows, with a row of counts for each slide."""
    counts = np.zeros((slide_numbers.max() + 1, truth.max() + 1), dtype=int)
    np.add.at(counts, (slide_numbers[rows], truth[rows]), 1)
    return counts


def coverage(interval, true):
    return np.mean((interval.low <= true) & (true <= interval.high))


@np.vectorize
def wilson_width(n_found, n_answers):
    return np.ptp(binomtest(n_found, n_answers).proportion_ci(method="wilson"))


def on_slides(X, codes, truth, first, rng):
    """A round as own_images asks it, with each class dealt unevenly to three slides."""
    pool = codes < 0
    spread = rng.dirichlet(np.ones(3), truth.max() + 1).cumsum(axis=1)
    slide = (rng.rand(len(truth), 1) > spread[truth]).sum(axis=1)
    files = pd.DataFrame({"slide": slide.astype(str), "in_pool": pool})
    files = files.assign(random=False, label="", checksum=rng.permutation(len(files)))

    asked = slides.draw(files, rounds.SAMPLE, 0).wanted.to_numpy(copy=True)
    rest = np.flatnonzero(pool & ~asked)
    doubtful = rest[doubtful_first(first.cv_proba_[rest])]
    asked[doubtful[: min(rounds.ROUND, len(rest) // 2)]] = True
    codes = np.where(asked, truth, codes)
    files["label"] = np.where(asked, "given", "")
    drawn = slides.draw(files, rounds.SAMPLE, 0)
    model = fit_to_answers(X, codes, pool)
    promised = slides.promised(model, X, codes, drawn)

    numbers = drawn.number.to_numpy()
    true = by_slide(truth, numbers, pool)
    seen = by_slide(truth, numbers, drawn.fair.to_numpy())
    # The answers alone, with the allowance for a finite slide that ours has too.
    size = true.sum(axis=1, keepdims=True)
    n = seen.sum(axis=1, keepdims=True)
    scale = size * np.sqrt(1 - n / size)
    share = seen / n
    wilson = scale * wilson_width(seen, n)
    wald = scale * 2 * 1.96 * np.sqrt(share * (1 - share) / n)
    width = np.sum(promised.by_slide.high - promised.by_slide.low)
    return {
        "slides covered": coverage(promised.by_slide, true),
        "slides' sum covered": coverage(promised.counts, true.sum(axis=0)),
        "slides' width of Wilson's": width / wilson.sum(),
        "slides' width of Wald's": width / (wald.sum() or np.nan),
        "Wald's covered": np.mean(abs(size * share - true) <= wald / 2 + 1e-9),
        **sure(STAGES[2], model, X, codes, truth, pool, promised, numbers),
    }


def with_sample(X, codes, truth, rng):
    """ppi-python gets the same probabilities. Its intervals are for an endless pool."""
    pool = codes < 0
    sample = np.isin(
        np.arange(len(codes)), rng.permutation(np.flatnonzero(pool))[: rounds.SAMPLE]
    )
    codes, rest = np.where(sample, truth, codes), pool & ~sample
    model = fit_to_answers(X, codes, pool)
    ours = promise(model, X, codes, pool, sample)
    members = np.eye(len(model.classes_))[truth]
    ends = [
        ppi_mean_ci(known[sample], guessed[sample], guessed[rest], alpha=0.05)
        for known, guessed in zip(members.T, model.cv_proba_.T, strict=True)
    ]
    low, high = pool.sum() * np.reshape(ends, (-1, 2)).T
    true = members[pool].sum(axis=0)
    counts = rounds.check_counts(ours.counts, truth[pool], sample[pool])
    return {
        **check_stated(
            "accuracy", ours.accuracy["accuracy"], model.score(X[rest], truth[rest])
        ),
        "covered": counts["covered"],
        "rarer half covered": counts["rare_covered"],
        "width of sample alone": counts["width"],
        "ppi covered": np.mean((low <= true) & (true <= high)),
        "width of ppi": np.sum(ours.counts.high - ours.counts.low) / np.sum(high - low),
        **sure(STAGES[1], model, X, codes, truth, pool, ours),
    }


def after_rounds(X, codes, truth, rng):
    answer = partial(rounds.answer_in_rounds, X, codes, truth, rng=rng)
    before, doubtful = islice(answer("doubtful"), 2)
    _, random = islice(answer("random"), 2)
    row = {
        "wrong after 30 doubtful less before": doubtful["wrong"] - before["wrong"],
        "doubtful less random": doubtful["wrong"] - random["wrong"],
    }
    if (codes < 0).sum() > rounds.SAMPLE:
        first, *_, last = answer("sample")
        row["wrong after the sample less before"] = first["wrong"] - before["wrong"]
        row["covered after 90 doubtful"] = last["covered"]
    return row


def one_draw(X, classes, mix, labels, rng, with_rounds):
    rows, codes, truth = rounds.draw_pool(classes, mix, labels, rng)
    X, pool = X[rows], codes < 0
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(
        X[~pool], codes[~pool]
    )
    model = fit_to_answers(X, codes, pool)
    ours, alone = (
        accuracy_per_class(each.predict(X[pool]), truth[pool]) for each in (model, lda)
    )
    promised = promise(model, X, codes, pool, np.zeros_like(pool))
    stated = promised.accuracy["per_class"]
    row = {
        "LDA": alone,
        "ours less LDA": ours - alone,
        **check_stated("per class", stated, ours),
    }
    row |= sure(STAGES[0], model, X, codes, truth, pool, promised)
    if with_rounds:
        held = accuracy_per_class(
            PAGE.RIVALS["held_totals"](X, codes)[pool], truth[pool]
        )
        row |= {
            "ours less held totals": ours - held,
            **after_rounds(X, codes, truth, rng),
        }
    if pool.sum() > rounds.SAMPLE:
        row |= with_sample(X, codes, truth, rng) | on_slides(
            X, codes, truth, model, rng
        )
    return row


def stand_in(taxa):
    rows = PAGE.stand_in[PAGE.stand_in.taxon.isin(taxa)]
    return PAGE.for_gaussians(rows, PAGE.GREY), pd.factorize(rows.taxon)[0]


def confident(draws):
    """Names of 0.9 or more, over all draws: their share, and how many are right."""

    def total(stage, name):
        return sum(draw.get((stage, name), 0) for draw in draws)

    for stage in STAGES:
        names = total(stage, "names")
        sure = total(stage, "sure")
        right = total(stage, "sure_right")
        rare = total(stage, "rare")
        rare_right = total(stage, "rare_right")
        yield f"0.9 or more {stage}", f"{100 * sure / names:.0f}" if names else "–"
        yield (
            f"of those right, {stage}",
            f"{100 * right / sure:.1f} of {sure}" if sure else "–",
        )
        yield (
            f"rarer half right, {stage}",
            f"{100 * rare_right / rare:.1f} of {rare}" if rare else "–",
        )


def measure():
    sources = {
        "POLEN23E": (PAGE.features["ours"], PAGE.classes),
        "stand-in": stand_in(BOOK_TAXA),
        "digits": load_digit_views()[:2],
    }
    similar = {name: four_alike(*data) for name, data in sources.items()}
    similar["stand-in"] = stand_in(["alnus", "betula", "carpinus", "corylus"])
    for name, pool, labels in product(
        sources, [*rounds.MIXES, "even, four alike"], (5, 20)
    ):
        mix = pool.split(",")[0]
        data = (sources if pool in ("even", "1 / rank") else similar)[name]
        tasks = [
            partial(
                one_draw,
                *data,
                mix,
                labels,
                task_rng(name, pool, labels, n),
                n < WITH_ROUNDS,
            )
            for n in range(DRAWS)
        ]
        found = run_tasks(tasks, n_jobs=-1)
        draws = 100 * pd.DataFrame(found, columns=list(SHOWN), dtype=float)
        cells = {
            column: f"{estimate(draws[column]):.{SHOWN[column]}f}" for column in SHOWN
        }
        yield {
            "data": name,
            "pool": pool,
            "labels per class": labels,
            **cells,
            **dict(confident(found)),
        }
