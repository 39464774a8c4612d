import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import mcl
from mcl.semisupervised.lda import hold_class_totals
from tests.samples import few_labels


def test_without_unlabelled_weight_it_is_lda():
    X, y, *_ = few_labels(n_labeled=40)
    ours = mcl.SemiSupervisedLDA(unlabeled=-1, unlabeled_weight=0, shrinkage=0).fit(X, y)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X[:40], y[:40])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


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
        mcl.SemiSupervisedLDA(unlabeled=-1, unlabeled_weight=w).fit(X, y) for w in (0, 1)
    )
    assert helped.score(X, truth) > alone.score(X, truth) + 0.03
