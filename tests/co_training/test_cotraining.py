import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mcl
from mcl.co_training.selection import select_rows
from tests.samples import few_labels

X, Y, VIEWS, TRUTH = few_labels()


def fit(estimator=None, X=X, y=Y, calibrate=False, **options):
    return mcl.CoTrainingClassifier(
        estimator,
        views=VIEWS,
        unlabeled=-1,
        random_state=0,
        calibrate=calibrate,
        **options,
    ).fit(X, y)


def two_classes(*views):
    return np.stack([np.array(views), 1 - np.array(views)], axis=2)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("most_confident", [[0, 0, 0], [3, 1, 1]]),
        ("per_view", [[0, 0, 0], [3, 1, 1], [1, 0, 1], [2, 1, 0]]),
        ("agreement", [[1, 0, 1], [2, 1, 0]]),
    ],
)
def test_selection_by_hand(selection, expected):
    # Row 0 is view 2's best offer for class 1, but view 1 is surer, and takes it first.
    probabilities = two_classes([0.99, 0.8, 0.15, 0.6], [0.02, 0.9, 0.3, 0.05])
    assert select_rows(probabilities, selection, 0.75).tolist() == expected


def test_selection_respects_threshold_ties_and_saturation():
    def selected(probabilities):
        return select_rows(probabilities, "most_confident", 0.75).tolist()

    assert selected(two_classes([0.75, 0.3])) == []
    assert selected(two_classes([0.9, 0.9])) == [[0, 0, 0]]
    assert selected(two_classes([1.0], [0.0])) == []
    saturated = np.array([[[1, 1e-20], [1, 1e-30]]])
    assert selected(saturated) == [[1, 0, 0]]


def test_no_rounds_is_the_base_learner():
    model = fit(LogisticRegression(), max_iter=0, rule="bayes")
    opinions = []
    for view in VIEWS:
        base = LogisticRegression().fit(X[:24, view], Y[:24])
        opinions.append(base.predict_proba(X[:, view]))
    records = [
        confusion_matrix(Y[:24], opinion[:24].argmax(axis=1)) for opinion in opinions
    ]
    (beliefs,) = model.staged_beliefs(X)
    np.testing.assert_allclose(beliefs["view_2"], opinions[1])
    np.testing.assert_allclose(beliefs["product"], mcl.rules.product_rule(opinions))
    np.testing.assert_allclose(
        beliefs["bayes"], mcl.rules.bayes_rule(opinions, records)
    )


@pytest.mark.slow
def test_default_learner_gives_scikit_learns_run():
    reference = make_pipeline(
        StandardScaler(),
        OneVsRestClassifier(
            LogisticRegression(C=1e4, solver="newton-cholesky", tol=1e-12)
        ),
    )
    ours, theirs = fit(max_iter=4), fit(reference, max_iter=4)
    assert (ours.labeled_iter_ == theirs.labeled_iter_).all()
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_each_stage_is_the_fit_that_stops_there():
    stages = list(fit(max_iter=6).staged_predict(X))
    assert len(stages) == 7
    for rounds in (0, 3, 6):
        assert (stages[rounds] == fit(max_iter=rounds).predict(X)).all()


@pytest.mark.parametrize("n_rows", [24, 25, 27, 40])
def test_unlabelled_rows_run_out(n_rows):
    model = fit(X=X[:n_rows], y=Y[:n_rows], threshold=0)
    assert model.stop_reason_ == "all_labeled"
    assert (model.transduction_[:24] == Y[:24]).all()
    assert (model.labeled_iter_[24:] > 0).all()
    assert model._stages[-1].confusions[0].sum() == n_rows  # no row was added twice


def test_other_stop_reasons_and_one_row_per_class():
    assert fit(threshold=1).stop_reason_ == "no_confident_rows"
    model = fit(max_iter=4)
    assert (model.stop_reason_, model.n_iter_) == ("max_iter", 4)
    for iteration in range(1, 5):
        labels = model.transduction_[model.labeled_iter_ == iteration]
        assert sorted(labels) == [0, 1, 2]
    assert model.transduction_.mask.sum() == 150 - 24 - 12


def test_class_absent_from_a_view_keeps_the_columns_in_line():
    sparse = X.copy()
    sparse[TRUTH == 1, :3] = np.nan
    beliefs = list(fit(X=sparse, max_iter=0).staged_beliefs(X))[-1]
    assert not beliefs["view_1"][:, 1].any()
    assert (beliefs["view_1"].argmax(axis=1)[TRUTH == 2] == 2).mean() > 0.8


def test_bayes_abstains_on_training_confusions_but_less_on_held_out_ones():
    def abstentions(**options):
        model = fit(KNeighborsClassifier(1), max_iter=0, **options)
        (beliefs,) = model.staged_beliefs(X)
        return ~beliefs["bayes"].any(axis=1)

    model = fit(KNeighborsClassifier(1), max_iter=0, rule="bayes")
    first, second = model.predict_views(X).T
    assert (abstentions() == (first != second)).all()
    np.testing.assert_allclose(model.predict_proba(X)[abstentions()], 1 / 3)
    assert abstentions(confusion="held_out").sum() < abstentions().sum()


def test_joint_view_adds_a_third_confusion_matrix_to_the_bayesian_rule_only():
    (two,) = fit(LogisticRegression(), max_iter=0).staged_beliefs(X)
    (three,) = fit(LogisticRegression(), max_iter=0, joint_view=True).staged_beliefs(X)
    joint = LogisticRegression().fit(X[:24], Y[:24])
    opinions = [two["view_1"], two["view_2"], joint.predict_proba(X)]
    records = [
        confusion_matrix(Y[:24], opinion[:24].argmax(axis=1)) for opinion in opinions
    ]
    np.testing.assert_allclose(three["bayes"], mcl.rules.bayes_rule(opinions, records))
    np.testing.assert_allclose(three["product"], two["product"])


class LateProbabilities(BaseEstimator):
    def fit(self, X, y):
        model = LogisticRegression().fit(X, y)
        self.classes_ = model.classes_
        self.predict = model.predict
        self.predict_proba = model.predict_proba
        return self


def test_predict_proba_is_needed_only_after_fitting():
    late = fit(LateProbabilities(), max_iter=2)
    usual = fit(LogisticRegression(), max_iter=2)
    assert (late.predict(X) == usual.predict(X)).all()
    with pytest.raises(ValueError, match="needs an estimator with predict_proba"):
        fit(SVC())


@pytest.mark.parametrize(("least", "rounds"), [(64, 0), (63, 1), (62, 2), (60, 3)])
def test_stops_before_a_pool_that_is_too_small(least, rounds):
    # Each round labels three of 126 rows, so the pools hold 63, 62, 60 and 59.
    model = fit(min_pool_size=least)
    assert (model.stop_reason_, model.n_iter_) == ("small_pool", rounds)
    assert (model.labeled_iter_ == fit(max_iter=rounds).labeled_iter_).all()


def test_a_function_is_a_rule():
    own = fit(rule=lambda probabilities: probabilities.max(axis=0), max_iter=2)
    np.testing.assert_allclose(
        own.predict_proba(X), fit(rule="max", max_iter=2).predict_proba(X)
    )
    for stage in own.staged_beliefs(X):
        np.testing.assert_allclose(stage["rule"], stage["max"])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda p: p.mean(axis=1), r"shape \(150, 3\); got \(2, 3\)"),
        (lambda p: np.log(p).sum(axis=0), "beliefs of 0 or more"),
        (lambda p: np.nan * p[0], "finite beliefs"),
    ],
)
def test_a_function_that_gives_no_beliefs_is_refused(rule, message):
    with pytest.raises(ValueError, match=message):
        fit(rule=rule, max_iter=0).predict(X)


@pytest.mark.parametrize("rule", ["adaptive_bayes", "product"])
def test_by_default_probabilities_are_no_surer_than_they_are_right(rule):
    chances, truths = [], []
    for seed in range(5):
        X, y, views, truth = few_labels(400, seed=seed, n_labeled=15)
        X += 1.5 * np.random.default_rng([1, seed]).normal(size=X.shape)
        model = mcl.CoTrainingClassifier(
            views=views, unlabeled=-1, rule=rule, max_iter=5, random_state=0
        )
        model.fit(X[:100], y[:100])
        chances.append(model.predict_proba(X[100:]))
        truths.append(truth[100:])
        *_, by_rule = model.staged_predict(X[100:])
        assert (chances[-1].argmax(axis=1) == by_rule).all()
    chances, truth = np.vstack(chances), np.hstack(truths)
    confidence = chances.max(axis=1).mean()
    accuracy = np.mean(chances.argmax(axis=1) == truth)
    # The hidden labels judge models with fewer labels, so it errs towards doubt.
    assert -0.15 < confidence - accuracy < 0.05
    assert log_loss(truth, chances) < np.log(3)


def test_calibration_changes_no_round_and_one_label_a_class_supports_nothing():
    assert (fit(calibrate=True).labeled_iter_ == fit().labeled_iter_).all()
    model = fit(y=few_labels(n_labeled=3)[1], calibrate=True, max_iter=2)
    np.testing.assert_allclose(model.predict_proba(X), 1 / 3, atol=0.02)
