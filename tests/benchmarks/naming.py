"""Naming and counting over data sets, mixes and numbers of labels, beside sklearn and ppi-python.

The settings were fixed on half of POLEN23E's types, on the eight stand-in taxa outside the book's
seven, and on scikit-learn's digits. The digits here are another set, which had no say.
"""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from mcl.datasets.shipped import load_digit_views
from mcl.semisupervised.promise import promise
from mcl_lab.images import naming
from mcl_lab.intervals import estimate
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.studies import naming_trials as rounds
from mcl_lab.studies.paper_b import BOOK_TAXA
from tests.pages import definitions

PAGE = definitions("unlabelled")

DRAWS, WITH_ROUNDS = 200, 20
SHOWN = {  # in % or in points, with these digits
    "LDA": 1,
    "ours less LDA": 1,
    "ours less held totals": 1,
    "stated per class less true": 1,
    "stated per class covered": 1,
    "right at confidence 0.9": 1,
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
}


def four_alike(X, classes):
    """The four classes that LDA on every label confuses most."""
    model = LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto").fit(X, classes)
    centres = model.transform(model.means_)
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    four = min(np.argsort(apart)[:, :4], key=lambda some: apart[np.ix_(some, some)].sum())
    rows = np.isin(classes, four)
    return X[rows], pd.factorize(classes[rows])[0]


def check_stated(name, stated, true):
    return {
        f"stated {name} less true": stated.estimate - true,
        f"stated {name} covered": stated.low <= true <= stated.high,
    }


def with_sample(X, codes, truth, rng):
    """ppi-python gets the same probabilities. Its intervals are for an endless pool."""
    pool = codes < 0
    sample = np.isin(np.arange(len(codes)), rng.permutation(np.flatnonzero(pool))[: rounds.SAMPLE])
    codes, rest = np.where(sample, truth, codes), pool & ~sample
    model = naming.fit(X, codes)
    ours = promise(model, codes, pool, sample)
    members = np.eye(len(model.classes_))[truth]
    ends = [
        ppi_mean_ci(known[sample], guessed[sample], guessed[rest], alpha=0.05)
        for known, guessed in zip(members.T, model.cv_proba_.T, strict=True)
    ]
    low, high = pool.sum() * np.reshape(ends, (-1, 2)).T
    true, counts = (
        members[pool].sum(axis=0),
        rounds.check_counts(ours.counts, truth[pool], sample[pool]),
    )
    return {
        **check_stated("accuracy", ours.accuracy["accuracy"], model.score(X[rest], truth[rest])),
        "covered": counts["covered"],
        "rarer half covered": counts["rare_covered"],
        "width of sample alone": counts["width"],
        "ppi covered": np.mean((low <= true) & (true <= high)),
        "width of ppi": (ours.counts.high - ours.counts.low).sum() / (high - low).sum(),
    }


def after_rounds(X, codes, truth, rng):
    answer = partial(rounds.answer_in_rounds, PAGE.learner, X, codes, truth, rng=rng)
    (before, doubtful), (_, random) = (
        [next(r), next(r)] for r in map(answer, ["doubtful", "random"])
    )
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
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(X[~pool], codes[~pool])
    model = naming.fit(X, codes)
    ours, alone = (rounds.per_class(each.predict(X[pool]), truth[pool]) for each in (model, lda))
    stated = promise(model, codes, pool, np.zeros_like(pool)).accuracy["per_class"]
    row = {"LDA": alone, "ours less LDA": ours - alone, **check_stated("per class", stated, ours)}
    if (sure := pool & (model.cv_proba_.max(axis=1) >= naming.REVIEW_BELOW)).any():
        row["right at confidence 0.9"] = model.score(X[sure], truth[sure])
    if with_rounds:
        held = rounds.per_class(PAGE.RIVALS["held_totals"](X, codes)[pool], truth[pool])
        row |= {"ours less held totals": ours - held, **after_rounds(X, codes, truth, rng)}
    if pool.sum() > rounds.SAMPLE:
        row |= with_sample(X, codes, truth, rng)
    return row


def stand_in(taxa):
    rows = PAGE.stand_in[PAGE.stand_in.taxon.isin(taxa)]
    return PAGE.for_gaussians(rows, PAGE.GREY), pd.factorize(rows.taxon)[0]


def measure():
    sources = {
        "POLEN23E": (PAGE.features["ours"], PAGE.classes),
        "stand-in": stand_in(BOOK_TAXA),
        "digits": load_digit_views()[:2],
    }
    similar = {name: four_alike(*data) for name, data in sources.items()}
    similar["stand-in"] = stand_in(["alnus", "betula", "carpinus", "corylus"])
    for name, mix, labels in product(sources, rounds.MIXES, (5, 20)):
        data = (similar if mix == "73:14:7:6" else sources)[name]
        tasks = [
            partial(one_draw, *data, mix, labels, task_rng(name, mix, labels, n), n < WITH_ROUNDS)
            for n in range(DRAWS)
        ]
        draws = 100 * pd.DataFrame(run_tasks(tasks, n_jobs=-1), columns=list(SHOWN), dtype=float)
        cells = {column: f"{estimate(draws[column]):.{SHOWN[column]}f}" for column in SHOWN}
        yield {"data": name, "pool": mix, "labels per class": labels} | cells
