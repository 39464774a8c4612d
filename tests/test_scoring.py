"""Scores, with grades whose order is not the sorted one."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.metrics import get_scorer, make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import mcl
from tests.samples import max_coupled

X, CODES, VIEWS, _ = max_coupled()
WORDS = ["low", "mid", "high"]


@pytest.mark.parametrize(
    ("order", "metric"),
    [
        *[
            (order, m)
            for order in (WORDS, [3, 2, 1])
            for m in ("roc_auc_ovr", "neg_log_loss")
        ],
        *[
            (order, m)
            for order in (["no", "maybe"], [1, 0])
            for m in ("roc_auc", "neg_log_loss")
        ],
        ([1, 0], "neg_brier_score"),
        (WORDS, "f1_macro"),
    ],
)
def test_metrics_give_the_result_of_sorted_grades(order, metric):
    codes = CODES.clip(max=len(order) - 1)
    expected = get_scorer(metric)(
        mcl.MaxCoupledLogit(views=VIEWS).fit(X, codes), X, codes
    )
    y = np.array(order)[codes]
    model = make_pipeline(mcl.MaxCoupledLogit(views=VIEWS, classes=order)).fit(X, y)
    assert get_scorer(metric)(model, X, y) == pytest.approx(expected)


def test_wrapped_scorers_keep_the_labels_and_their_order():
    y = np.array(WORDS)[CODES]
    model = mcl.MaxCoupledLogit(views=VIEWS, classes=WORDS).fit(X, y)
    recall = make_scorer(recall_score, labels=["mid"], average="macro", pos_label=None)
    for scorer in (recall, mcl.neg_grade_error):
        assert mcl.labeled_scorer(scorer)(model, X, y) == scorer(model, X, y)


@pytest.mark.parametrize("trained_on", [[1, 5], [1, 2, 5], [1, 2, 3, 4, 5], [1]])
@pytest.mark.parametrize("dtype", [int, float, np.uint8])
def test_grade_error_does_not_depend_on_the_training_fold(trained_on, dtype):
    always_1 = DummyClassifier().fit(trained_on, np.array(trained_on, dtype))
    assert mcl.neg_grade_error(always_1, [0], np.array([5], dtype)) == -4
    assert mcl.neg_grade_error(always_1, [0, 0], [3, 0]) == -1.5


@pytest.mark.parametrize("order", [WORDS, [10, 20, 50], [3, 2, 1]])
def test_grade_error_counts_steps_along_a_stated_order(order):
    rows, lowest = [[0], [1]], [order[0]] * 2
    model = mcl.MaxCoupledClassifier(views=[[0]], classes=order)
    assert (
        mcl.neg_grade_error(make_pipeline(model).fit(rows, lowest), rows, order[1:])
        == -1.5
    )
    y = pd.Series(pd.Categorical(order[1:], order, ordered=True))
    assert mcl.neg_grade_error(DummyClassifier().fit(rows, lowest), rows, y) == -1.5


def test_grid_search_on_text_grades_matches_numbers():
    def best_score(classes, y, scoring):
        model = mcl.MaxCoupledLogit(views=VIEWS, classes=classes)
        return (
            GridSearchCV(model, {"C": [1e-3, 0.1]}, scoring=scoring, cv=2)
            .fit(X, y)
            .best_score_
        )

    assert best_score(
        WORDS, np.array(WORDS)[CODES], mcl.neg_grade_error
    ) == pytest.approx(best_score(None, CODES, "neg_mean_absolute_error"))


def test_grade_error_refuses_words_of_unknown_order():
    with pytest.raises(ValueError, match="Text grades need"):
        mcl.neg_grade_error(DummyClassifier().fit([0, 0], WORDS[:2]), [0, 0], WORDS[1:])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("routing", [False, True])
def test_scorers_use_the_weights_of_a_search(routing):
    weights, (train, test) = 1 + 9 * (CODES == 1), next(KFold(2).split(X))
    model = mcl.MaxCoupledLogit(views=VIEWS)
    misses = np.abs(
        model.fit(X[train], CODES[train], None, weights[train]).predict(X) - CODES
    )
    scoring = {"error": mcl.labeled_scorer(mcl.neg_grade_error)}
    with config_context(enable_metadata_routing=routing):
        model = model.set_fit_request(sample_weight=True) if routing else model
        search = GridSearchCV(
            model, {}, scoring=scoring, cv=[(train, test)], refit="error"
        )
        search.fit(X, CODES, sample_weight=weights)
    assert search.best_score_ == pytest.approx(
        -np.average(misses[test], weights=weights[test])
    )


def test_weights_follow_the_labelled_rows_and_the_cases():
    rows, weights = [[0], [1], [9], [8]], [1, 7, 3, 3]
    model = mcl.SemiSupervisedLDA(unlabeled=-1).fit(rows, [0, -1, 1, 1])
    assert mcl.labeled_scorer("accuracy")(model, rows, [1, -1, 1, 1], weights) == 6 / 7
    model = mcl.MaxOfPartsLogit(C=100).fit(rows, [0, 0, 1, 1])
    assert model.score(rows, [1, 0, 1, 1], list("abcc"), weights) == 10 / 11
