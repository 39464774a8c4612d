import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import mcl
from mcl.few_labels.gaussians import hold_class_totals
from tests.samples import few_labels, uneven_pool


def lda(X, y, **options):
    return mcl.SemiSupervisedLDA(unlabeled=-1, **options).fit(X, y)


def test_without_unlabelled_weight_it_is_lda():
    X, y, *_ = few_labels(n_labeled=40)
    ours = lda(X, y, unlabeled_weight=0, shrinkage=0, calibrate=False)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X[:40], y[:40])
    np.testing.assert_allclose(
        ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6
    )


def test_weighted_means_by_hand():
    X, y = [[0], [1], [3], [97], [100], [101]], [0, 0, -1, -1, 1, 1]
    model = mcl.SemiSupervisedLDA(unlabeled=-1, unlabeled_weight=0.5).fit(X, y)
    np.testing.assert_allclose(model.means_, [[2.5 / 2.5], [249.5 / 2.5]])
    assert model.stop_reason_ == "converged"


def test_class_totals_are_held_at_the_priors():
    guesses = np.random.default_rng(0).dirichlet([9, 1, 1], 50)
    balanced = hold_class_totals(guesses, np.array([0.2, 0.3, 0.5]))
    np.testing.assert_allclose(balanced.mean(axis=0), [0.2, 0.3, 0.5], atol=1e-5)
    np.testing.assert_allclose(balanced.sum(axis=1), 1)


def test_unlabelled_rows_help_where_the_model_is_true():
    X, y, _, truth = few_labels(900, n_labeled=9)
    alone, helped = (
        mcl.SemiSupervisedLDA(unlabeled=-1, unlabeled_weight=w).fit(X, y)
        for w in (0, 1)
    )
    assert helped.score(X, truth) > alone.score(X, truth) + 0.03


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [(200, 200), (320, 80), (380, 20), (200, 200, 0, 0)])
def test_by_default_the_shares_are_the_pools_and_beat_the_labels_alone(sizes):
    gains = []
    for seed in range(3):
        X, y, truth = uneven_pool(sizes, seed=seed)
        model = lda(X, y, max_iter=10)
        alone = lda(X, y, unlabeled_weight=0)
        np.testing.assert_allclose(model.priors_, np.array(sizes) / 400, atol=0.08)
        gains.append(model.score(X, truth) - alone.score(X, truth))
    assert min(gains) > -0.01
    assert np.mean(gains) > 0.02


def test_estimate_falls_back_on_the_labels_where_the_pool_misleads():
    # The pool has two clusters along a column that says nothing of the class.
    rng = np.random.default_rng(0)
    truth = np.arange(600) % 2
    cluster = rng.random(600) < 0.5
    X = np.column_stack([3 * truth, 30 * cluster]) + rng.normal(size=(600, 2))
    X = np.column_stack([X[:, 0], *[X[:, 1]] * 20])
    y = np.where(np.arange(600) < 16, truth, -1)
    options = {"shrinkage": 0.3, "unlabeled_weight": 1, "max_iter": 15}
    assert lda(X, y, balance=False, **options).score(X, truth) < 0.6
    model = lda(X, y, balance="estimate", **options)
    assert model.stop_reason_ == "held_out"
    alone = lda(X, y, unlabeled_weight=0, shrinkage=0.3)
    assert model.score(X, truth) > alone.score(X, truth) - 0.03 > 0.8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_labeled", [1, 2])
def test_estimate_needs_no_spare_label_and_no_pool(n_labeled):
    X = [[0]] * n_labeled + [[9]] + [[1]] * 8
    y = [0] * n_labeled + [1] + [-1] * 8
    assert lda(X, y, balance="estimate").priors_[0] > 0.85
    labeled = X[:-8], y[:-8]
    assert (
        lda(*labeled, balance="estimate").means_ == lda(*labeled, balance=True).means_
    ).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
def test_held_shares_warn_of_an_uneven_pool_only(seed):
    for sizes in [(380, 20), (200, 200, 0, 0)]:
        with pytest.warns(UserWarning, match='balance="estimate"'):
            lda(*uneven_pool(sizes, seed=seed)[:2], balance=True, max_iter=1)
    for sizes in [(200, 200), (100, 100, 100, 100), (2, 0)]:
        lda(*uneven_pool(sizes, seed=seed)[:2], balance=True, max_iter=1)


def test_unknown_balance_is_not_taken_for_true():
    with pytest.raises(ValueError, match="balance must be one of"):
        lda([[0], [1]], [0, 1], balance="estimated")


def test_log_probabilities_outlast_underflow():
    model = lda([[0], [1], [100], [101]], [0, 0, 1, 1], calibrate=False)
    assert model.predict_proba([[0]]).tolist() == [[1, 0]]
    [logarithms] = model.predict_log_proba([[0]])
    np.testing.assert_allclose(logarithms, [0, -20200], rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_plain_em_never_lowers_its_likelihood(seed):
    X, y, *_ = few_labels(90, n_views=1, seed=seed, n_labeled=9)
    weight = np.random.default_rng(seed).uniform(0.1, 1)
    labels = y[:, None] == range(3)
    memberships = labels.astype(float)
    likelihoods = []
    for steps in range(8):
        plain = {"shrinkage": 0, "balance": False, "calibrate": False}
        model = lda(X, y, unlabeled_weight=weight, max_iter=steps, **plain)
        residuals = X[:, None] - model.means_
        scatter = np.einsum("nk,nki,nkj->ij", memberships, residuals, residuals)
        joint = multivariate_normal(cov=scatter / memberships.sum()).pdf(residuals) / 3
        posterior = joint / joint.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(model.predict_proba(X), posterior, atol=1e-6)
        of_labels = np.log(joint[labels]).sum()
        of_pool = np.log(joint[9:].sum(axis=1)).sum()
        likelihoods.append(of_labels + weight * of_pool)
        memberships[9:] = weight * posterior[9:]
    assert np.diff(likelihoods).min() > 0


def many_features(seed, labels_per_class=10):
    """Four overlapping classes in 100 dimensions, and the labels of the first rows."""
    rng = np.random.default_rng(seed)
    truth = np.arange(1200) % 4
    centres = rng.normal(0, 0.2, (4, 100))
    X = centres[truth] + rng.normal(size=(1200, 100))
    y = np.where(np.arange(300) < 4 * labels_per_class, truth[:300], -1)
    return X[:300], y, X[300:], truth[300:]


@pytest.mark.parametrize("options", [{}, {"balance": True}, {"unlabeled_weight": 0}])
def test_calibration_makes_the_confidence_true_and_changes_no_name(options):
    excess = []
    for seed in range(3):
        X, y, new, truth = many_features(seed)
        model = lda(X, y, max_iter=3, **options)
        raw = lda(X, y, max_iter=3, calibrate=False, **options)
        assert (model.predict(new) == raw.predict(new)).all()
        assert raw.predict_proba(new).max(axis=1).mean() > 0.8
        confidence = model.predict_proba(new).max(axis=1).mean()
        excess.append(confidence - model.score(new, truth))
    assert abs(np.mean(excess)) < 0.1


@pytest.mark.parametrize("kind", [mcl.SemiSupervisedLDA, mcl.FewLabelClassifier])
def test_one_label_a_class_gives_names_but_no_confidence(kind):
    X, y, *_ = many_features(0, labels_per_class=1)
    model = kind(unlabeled=-1).fit(X, y)
    assert model.predict(X[:4]).tolist() == [0, 1, 2, 3]
    assert model.predict_proba(X).max() < 0.3
