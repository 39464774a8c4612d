"""Grades as rising numbers, falling numbers and words give one result, or a refusal."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict

import mcl
from tests.parts.part_samples import graded_parts
from tests.samples import max_coupled

X, CODES, VIEWS, _ = max_coupled(150)
NAMINGS = {"rising": [1, 2, 3], "to zero": [2, 1, 0], "falling": [9, 8, 7]}
NAMINGS["words"] = WORDS = ["good", "fair", "poor"]
LEARNER = mcl.NewtonLogisticRegression(C=1)
MODELS = [
    mcl.MaxCoupledLogit(views=VIEWS),
    mcl.MaxCoupledClassifier(LEARNER, views=VIEWS, max_iter=1),
    mcl.OnlineMaxCoupledClassifier(
        views=VIEWS, max_iter=3, batch_size=8, random_state=0
    ),
    mcl.MaxOfPartsLogit(),
    mcl.MaxOfPartsBoosting(max_iter=3, min_samples_leaf=5),
    mcl.CaseClassifier(mcl.MaxOfPartsLogit()),
    mcl.CoTrainingClassifier(LEARNER, views=VIEWS, rule="product", max_iter=0),
    mcl.TriTrainingClassifier(LEARNER, random_state=0),
    mcl.SemiSupervisedLDA(),
    mcl.FewLabelClassifier(),
    LEARNER,
]
BY_NAME = {type(model).__name__: model for model in MODELS}
FOLDS = KFold(2)


def has_chances(model):
    return hasattr(model, "predict_proba")


def scored(model, X, y):
    metrics = (
        ["roc_auc_ovr", "neg_log_loss"]
        if has_chances(model)
        else ["accuracy", "f1_macro"]
    )
    model.fit(X, y)
    return [get_scorer(metric)(model, X, y) for metric in metrics]


def searched(model, X, y):
    scoring = "neg_log_loss" if has_chances(model) else "accuracy"
    return (
        GridSearchCV(model, {}, scoring=scoring, cv=FOLDS, error_score="raise")
        .fit(X, y)
        .best_score_
    )


def voted(model, X, y):
    return scored(
        VotingClassifier(
            [("m", model)], voting="soft" if has_chances(model) else "hard"
        ),
        X,
        y,
    )


def bagged(model, X, y):
    return scored(BaggingClassifier(model, 1, bootstrap=False, random_state=0), X, y)


def calibrated(model, X, y):
    return scored(CalibratedClassifierCV(model, cv=FOLDS), X, y)


def held_out(model, X, y):
    chances = cross_val_predict(model, X, y, method="predict_proba", cv=FOLDS)
    return chances[np.unique(y) == y[:, None]]


def result(name, use, grades):
    model, rows, y = clone(BY_NAME[name]), X, np.array(grades)[CODES]
    if name == "CaseClassifier":
        parts, codes, cases, _ = graded_parts()
        rows, y = mcl.split_cases(parts, np.array(grades)[codes], cases)
    stated = [key for key in model.get_params() if key.endswith("classes")]
    return use(model.set_params(**dict.fromkeys(stated, grades)), rows, y)


@cache
def result_of_codes(name, use):
    return result(name, use, [0, 1, 2])


def applies(name, use):
    if use is bagged:  # it draws columns, so it takes a table
        return name != "CaseClassifier"
    return has_chances(BY_NAME[name]) or use not in (calibrated, held_out)


def test_no_classifier_is_left_out():
    assert set(BY_NAME) == {
        name for name in mcl.__all__ if hasattr(getattr(mcl, name), "predict")
    }


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize(
    ("name", "use"),
    [
        (name, use)
        for name in BY_NAME
        for use in (scored, searched, voted, bagged, calibrated, held_out)
        if applies(name, use)
    ],
)
def test_scikit_learn_gives_the_same_score_or_a_refusal(name, use, naming):
    renumbers = use in (voted, bagged, held_out) and naming != "to zero"
    if renumbers and hasattr(BY_NAME[name], "classes"):
        with pytest.raises(
            ValueError, match="renumbered y, give it integers that rise"
        ):
            result(name, use, NAMINGS[naming])
    else:
        expected = result_of_codes(name, use)
        assert result(name, use, NAMINGS[naming]) == pytest.approx(expected, abs=1e-4)


def test_every_distribution_has_its_columns_sorted_by_label():
    y = np.array(WORDS)[CODES]
    of_codes = mcl.MaxCoupledLogit(views=VIEWS).fit(X, CODES)
    model = mcl.MaxCoupledLogit(views=VIEWS, classes=WORDS).fit(X, y)
    assert (model.classes_.tolist(), model.grades_.tolist()) == (sorted(WORDS), WORDS)
    for ours, theirs in [
        (model.predict_view_proba(X), of_codes.predict_view_proba(X)),
        (model.predict_given_label(X, y), of_codes.predict_given_label(X, CODES)),
    ]:
        np.testing.assert_allclose(ours, theirs[..., [1, 0, 2]])
    np.testing.assert_allclose(
        model.predict_cause(X, y), of_codes.predict_cause(X, CODES)
    )
    assert model.summary()["term"][2] == "good|fair (view 1)"


@pytest.mark.parametrize("model", MODELS[:3], ids=type)
def test_views_on_a_falling_scale_are_refused_until_classes_settles_it(model):
    with pytest.raises(
        ValueError, match=r"far better in the order \[9, 8, 7\].* classes"
    ):
        clone(model).fit(X, 9 - CODES)
    assert clone(model).set_params(classes=[7, 8, 9]).fit(X, 9 - CODES).grades_[0] == 7


@pytest.mark.parametrize("model", MODELS[3:5], ids=type)
@pytest.mark.parametrize("effect_scale", [0, 2])
def test_parts_on_a_falling_scale_are_refused(model, effect_scale):
    X, y, cases, grades = graded_parts(1200, effect_scale=effect_scale)
    with pytest.raises(ValueError, match=r"far better in the order \[9, 8, 7\]"):
        clone(model).fit(X, 9 - y, cases)
    with pytest.raises(ValueError, match="from best to worst in classes"):
        clone(model).fit(X, 9 - y, cases, part_grades=9 - grades)


@pytest.mark.parametrize("sizes", [[3], [1, 2, 3, 4]])
@pytest.mark.parametrize("n_cases", [15, 60, 400])
def test_a_rising_scale_is_kept_even_if_it_is_mostly_noise(sizes, n_cases):
    for seed in range(10):
        X, y, cases, _ = graded_parts(
            n_cases, sizes, effect_scale=8, seed=seed, width=6
        )
        assert mcl.MaxOfPartsLogit().fit(X, y, cases).grades_.tolist() == sorted(set(y))


def test_words_that_a_wrapper_numbers_alphabetically_are_refused():
    y = pd.Categorical(np.array(WORDS)[CODES], WORDS, ordered=True)
    with pytest.raises(ValueError, match=r"far better in the order \[1, 0, 2\]"):
        voted(MODELS[0], X, y)


def test_words_in_a_plain_table_are_ordered_by_the_data_and_give_no_maximum():
    X, codes, cases, _ = graded_parts(300, sizes=[1])
    y = np.array(WORDS)[codes]
    model = mcl.MaxOfPartsLogit().fit(X, y)
    assert model.score(X, y) == mcl.MaxOfPartsLogit().fit(X, codes).score(X, codes)
    for refused in (
        lambda: model.predict(X, cases // 2),
        lambda: mcl.MaxOfPartsLogit().fit(X, y, cases),
        lambda: mcl.MaxCoupledLogit(views=[[0, 1]]).fit(X, y),
    ):
        with pytest.raises(ValueError, match="no stated order"):
            refused()
