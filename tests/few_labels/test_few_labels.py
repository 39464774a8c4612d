import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import hypergeom
from sklearn.datasets import load_digits
from sklearn.metrics import balanced_accuracy_score

from mcl.few_labels.classifier import FewLabelClassifier, doubtful_first
from mcl.few_labels.counts import estimate_accuracy, estimate_counts
from mcl.hiding import fit_temperature


def digits(sizes, seed, labels=5):
    """A pool with these numbers of each digit, beside a few labelled ones."""
    X, truth = load_digits(return_X_y=True)
    order = np.random.default_rng(seed).permutation(len(X))
    X, truth = X[order], truth[order]
    rank = pd.Series(truth).groupby(truth).cumcount().to_numpy()
    rows = rank < (labels + np.array(sizes))[truth]
    return X[rows], np.where(rank < labels, truth, -1)[rows], truth[rows]


def fit(X, y, **options):
    return FewLabelClassifier(unlabeled=-1, **options).fit(X, y)


@pytest.mark.parametrize(
    "sizes, method, gain",
    [([80] * 10, "even_pool", 0.04), (160 // np.arange(1, 11), "pool", 0)],
)
def test_the_pool_helps_and_is_taken_as_even_only_if_it_is(sizes, method, gain):
    gains = []
    for seed in range(4):
        X, y, truth = digits(sizes, seed)
        ours = fit(X, y)
        alone = fit(X, y, unlabeled_weight=0)
        assert (ours.method_, alone.method_) == (method, "labels_alone")
        scores = [
            balanced_accuracy_score(truth[y < 0], m.predict(X[y < 0]))
            for m in (ours, alone)
        ]
        gains.append(scores[0] - scores[1])
    assert np.mean(gains) > gain
    assert fit(X, y, uneven=True).method_ == "pool"


def test_a_pool_that_misleads_is_given_up():
    rng = np.random.default_rng(0)
    truth = np.arange(40) % 2
    labelled = rng.normal(size=(40, 2)) + np.outer(truth, [4, 0])
    # A cloud far along the axis that parts the classes drags one class's mean away.
    strangers = rng.normal(size=(2000, 2)) + np.array([30, 0])
    y = np.r_[truth, np.full(2000, -1)]
    assert fit(np.vstack([labelled, strangers]), y).method_ == "labels_alone"


def test_the_mix_of_the_labels_favours_no_class():
    X = [[-2], [0]] * 20 + [[0], [2]]
    model = FewLabelClassifier().fit(X, ["a"] * 40 + ["b"] * 2)
    halfway, _ = model.predict_proba([[0], [np.nan]])
    np.testing.assert_allclose(halfway, 0.5)


def test_no_label_sees_itself():
    X, y, _ = digits([20] * 10, 0)
    y[np.flatnonzero(y == 9)[1:]] = -1
    wrong = np.flatnonzero(y == 0)[0]
    y[wrong] = 1
    model = fit(X, y)
    assert model.cv_proba_[y == 9, 9] == 0 and model.cv_proba_[wrong].argmax() == 0
    np.testing.assert_allclose(
        model.cv_proba_[y < 0], model.predict_proba(X[y < 0]), atol=1e-9
    )


def test_the_temperature_undoes_a_known_exaggeration_and_few_labels_prove_little():
    rng = np.random.default_rng(0)
    scores = 2 * rng.normal(size=(3000, 4))
    truth = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert fit_temperature(30 * scores, truth, np.ones(3000)) == pytest.approx(
        30, rel=0.1
    )
    truth = np.array([0, 0, 1, 1])
    certain = 500 * np.eye(2)[truth]
    temperature = fit_temperature(certain, truth, np.ones(4))
    assert softmax(certain[0] / temperature)[0] == pytest.approx(5 / 6, abs=0.01)


def test_doubtful_rows_come_from_each_class_in_turn():
    first = np.array([0.9, 0.51, 0.55, 0.2, 0.01])
    assert doubtful_first(np.column_stack([first, 1 - first])).tolist() == [
        1,
        3,
        2,
        4,
        0,
    ]


@pytest.mark.parametrize("skill", [0, 3])
def test_intervals_cover_rare_classes_with_any_classifier(skill):
    rng = np.random.default_rng(0)
    true = np.array([730, 190, 60, 15, 5])
    truth = np.repeat(range(5), true)
    scores = skill * np.eye(5)[truth] + rng.normal(size=(1000, 5))
    scores[:, 1] += 1  # the classifier favours one class
    chances = softmax(3 * scores, axis=1)
    results = []
    for _ in range(300):
        sampled = rng.permutation(1000) < 100
        y = np.where(sampled | (chances.max(axis=1) < 0.5), truth, -1)
        results.append(estimate_counts(chances, y, sampled=sampled))
    estimate, low, high = np.transpose(results, (1, 0, 2))
    assert ((low <= true) & (true <= high)).mean(axis=0).min() >= 0.93
    np.testing.assert_allclose(estimate.sum(axis=1), 1000)
    np.testing.assert_allclose(estimate.mean(axis=0), true, atol=8)
    if skill:
        assert (high - low)[:, 0].mean() < 0.65 * 165  # the width from the sample alone


@pytest.mark.parametrize("size", [30, 100, 200])
@pytest.mark.parametrize("n_found", [0, 600])
def test_intervals_hold_every_count_of_rows_that_the_classifier_misses(size, n_found):
    # The coverage is exact: a sample has its share of the found rows, and 0, 1, ...
    # missed ones.
    n_rows = 2000
    n_seen = n_found * size // 2000
    is_found = np.r_[
        np.arange(size) < n_seen, np.arange(n_rows - size) < n_found - n_seen
    ]
    chances = np.where(is_found[:, None], [0.001, 0.999], [0.999, 0.001])
    bounds = []
    outcomes = np.arange(size - n_seen + 1)
    for n_missed in outcomes:
        answers = np.arange(size) < n_seen + n_missed
        y = np.r_[answers, np.full(n_rows - size, -1)]
        bounds.append(np.array(estimate_counts(chances, y))[1:, 1] - n_found)
    (low, high) = np.transpose(bounds)
    missed = np.arange(n_rows - n_found + 1)[:, None]
    likelihoods = hypergeom.pmf(outcomes, n_rows - n_found, missed[::7], size - n_seen)
    held = (low <= missed[::7]) & (missed[::7] <= high)
    assert (likelihoods * held).sum(axis=1).min() >= 0.93


def test_a_whole_pool_is_counted_exactly_and_a_sample_with_gaps_is_refused():
    chances = [[0.5, 0.5]] * 3
    options = {"classes": ["b", "a"], "unlabeled": "?"}
    assert (
        np.array(estimate_counts(chances, ["a", "a", "b"], **options)).tolist()
        == [[1, 2]] * 3
    )
    with pytest.raises(ValueError, match="a label for every one"):
        estimate_counts(chances, ["a", "?", "b"], sampled=[True] * 3, **options)
    with pytest.raises(ValueError, match="sum to 1"):
        estimate_counts([[2, 3]] * 3, [0, 1, -1])


def test_accuracy_is_wilsons_and_allowances_leave_its_lower_end():
    right = np.arange(20) < 15
    weights = np.ones(20)
    plain = estimate_accuracy(right, weights, n_named=0, ease=1, gain=0)
    assert plain == pytest.approx((0.75, 0.531, 0.888), abs=1e-3)
    eased = estimate_accuracy(right, weights, n_named=0, ease=0.8, gain=0.02)
    assert eased[:2] == pytest.approx((0.82, plain.low))


@pytest.mark.parametrize("n_features, n_groups", [(3, 40), (40, 20)])
def test_near_copies_hide_together_where_closeness_is_no_chance(n_features, n_groups):
    rng = np.random.default_rng(0)
    objects = rng.normal(size=(20, n_features))
    X = objects.repeat(2, axis=0) + rng.normal(0, 0.05, (40, n_features))
    model = FewLabelClassifier().fit(X, np.repeat([0, 1], 20))
    assert len(set(model.twins_)) == n_groups
