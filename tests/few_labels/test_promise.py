"""What answers about a pool show of its counts, and of the confidence of a name."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from mcl.few_labels.confidence import as_namer
from mcl.few_labels.promise import fit_to_answers, promise
from tests.samples import few_labels


def pool_of(sizes, rng):
    """Overlapping classes with five labels each, and a pool of these sizes."""
    classes = range(len(sizes))
    labelled = np.repeat(classes, 5)
    pool = np.repeat(classes, sizes)
    truth = np.r_[labelled, pool]
    X = 2.2 * np.eye(8)[truth] + rng.normal(size=(len(truth), 8))
    return X, np.r_[labelled, np.full(len(pool), -1)], truth


def sample_of(pool, size, rng):
    drawn = rng.permutation(np.flatnonzero(pool))[:size]
    return np.isin(np.arange(len(pool)), drawn)


def test_plain_numbers_answer_as_the_estimator_does():
    X, codes, _, _ = few_labels()
    X = X * [1e-3, 1, 1e3, 1, 1, 1] + 50
    model = fit_to_answers(X, codes, codes < 0)
    ours = softmax(as_namer(model, X, codes).scores(X), axis=1)
    np.testing.assert_allclose(ours, model.predict_proba(X), atol=1e-8)


def test_answers_that_show_an_uneven_mix_overrule_a_pool_that_looks_even():
    X, codes, truth = pool_of([100, 100, 100], np.random.RandomState(0))
    pool = codes < 0
    assert fit_to_answers(X, codes, pool).method_ == "even_pool"
    codes[15:45] = truth[15:45]
    assert fit_to_answers(X, codes, pool).method_ != "even_pool"


def test_the_mix_keeps_a_rare_classs_confident_names_right():
    rng = np.random.RandomState(0)
    draws = []
    for _ in range(10):
        X, codes, truth = pool_of([730, 140, 70, 60], rng)
        pool = codes < 0
        sample = sample_of(pool, 100, rng)
        codes[sample] = truth[sample]
        model = fit_to_answers(X, codes, pool)
        namer = as_namer(model, X, codes)
        names = model.predict(X)
        draw = {
            "right": names == truth,
            "before": namer.confidence(X),
            "after": promise(model, X, codes, pool, sample).confidence(X),
        }
        draws.append(pd.DataFrame(draw)[(codes < 0) & (names >= 2)])
    rare = pd.concat(draws)
    before = rare.right[rare.before >= 0.9].mean()
    assert rare.right[rare.after >= 0.9].mean() > max(0.85, before + 0.03)


def test_no_name_is_sure_where_the_sample_shows_the_labels_to_mislead():
    rng = np.random.default_rng(0)
    truth = np.arange(1200) % 3
    row = np.arange(1200)
    pool = row >= 600
    slides = (row >= 900).astype(int)
    # A stain tells the labelled rows apart, but on the second slide only half of them.
    is_misleading = (slides == 1) & (rng.random(1200) < 0.5)
    stain = np.where(is_misleading, rng.integers(0, 3, 1200), truth)
    X = rng.normal(size=(1200, 3)) + 6 * np.eye(3)[stain]
    sample = pool & (row % 300 < 30)
    codes = np.where(pool & ~sample, -1, truth)
    model = fit_to_answers(X, codes, pool)
    namer = as_namer(model, X, codes)
    promised = promise(model, X, codes, pool, sample, slides)
    sure = pd.Series(promised.confidence(X, slides) >= 0.9)[codes < 0]
    untested = namer.confidence(X[900:], promised.mixes[1])
    assert (untested >= 0.9).mean() > 0.8
    assert sure[slides[codes < 0] == 0].mean() > 0.8
    assert not sure[slides[codes < 0] == 1].any()


def test_skipped_rows_widen_the_intervals_to_hold_whatever_they_are():
    rng = np.random.RandomState(0)
    X, codes, truth = pool_of([600, 300, 100], rng)
    pool = codes < 0
    sample = sample_of(pool, 100, rng)
    codes[sample] = truth[sample]
    skipped = np.flatnonzero(sample & (truth == 2))[:6]  # the rare class is hard
    with_gaps = codes.copy()
    with_gaps[skipped] = -1
    model = fit_to_answers(X, with_gaps, pool)
    ours = promise(model, X, with_gaps, pool, sample)
    whole = promise(model, X, codes, pool, sample)
    assert ours.counts.estimate.sum().round(6) == 1000
    assert (ours.counts.low <= whole.counts.low).all()
    assert (ours.counts.high >= whole.counts.high).all()
    assert (ours.counts.high - ours.counts.low).max() < 200
