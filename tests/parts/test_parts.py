import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy.special import expit
from sklearn.model_selection import GridSearchCV, GroupKFold
from statsmodels.miscmodels.ordinal_model import OrderedModel

import mcl
from tests.parts.part_samples import graded_parts
from tests.samples import max_coupled

both_ways = pytest.mark.parametrize("correlated", [False, True])


def some(grades, step=4):
    return np.where(np.arange(len(grades)) % step == 0, grades, np.nan)


def test_cases_of_one_part_are_ordinal_regression():
    X, y, cases, _ = graded_parts(300, sizes=[1])
    theirs = OrderedModel(y, X, distr="logit").fit(method="newton", disp=False)
    for ids in (cases, None):
        ours = mcl.MaxOfPartsLogit(C=np.inf).fit(X, y, ids)
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict(X), atol=1e-4)


@both_ways
def test_the_order_of_rows_and_the_names_of_cases_change_nothing(
    correlated, monkeypatch
):
    X, y, cases, grades = graded_parts(60)
    first = mcl.MaxOfPartsLogit(correlated=correlated).fit(X, y, cases, some(grades))
    monkeypatch.setattr("mcl.ordinal.objective.CHUNK_PARTS", 64)
    monkeypatch.setattr("mcl.parts.logit_mixin.SCALING_ROWS", 64)
    order = np.random.default_rng(0).permutation(len(X))
    names = pd.Series(
        [f"p{-case}" if case % 2 else case for case in cases[order]], index=order
    )
    second = sklearn.clone(first)
    second.fit(X[order], y[order], names, some(grades)[order])
    np.testing.assert_allclose(
        second.predict_proba(X[order], names),
        first.predict_proba(X, cases)[order],
        atol=1e-9,
    )
    np.testing.assert_allclose(
        second.predict_cause(X[order], y[order], names),
        first.predict_cause(X, y, cases)[order],
    )


@both_ways
def test_kinds_of_part_are_the_views_of_the_fixed_model(correlated):
    X, y, views, grades = max_coupled(80)
    X = np.c_[X, np.random.default_rng(1).normal(size=len(X))]
    is_graded = np.arange(len(X)) % 3 == 0
    known = np.where((grades >= 0) & is_graded[:, None], grades, None)
    settings = {"views": views, "shared": [4], "correlated": correlated}
    fixed = mcl.MaxCoupledLogit(**settings).fit(X, y, known)
    cases, kinds = np.nonzero(grades >= 0)
    view_of_column = np.array([0, 0, 1, 1, 2])
    is_other_kind = view_of_column == 1 - kinds[:, None]
    rows = np.where(is_other_kind, np.nan, X[cases])
    model = mcl.MaxOfPartsLogit(**settings).fit(
        rows, y[cases], cases, known[cases, kinds]
    )
    np.testing.assert_allclose(
        model.predict_proba(rows, cases), fixed.predict_proba(X)[cases]
    )
    np.testing.assert_allclose(
        model.predict_proba(rows), fixed.predict_view_proba(X)[cases, kinds]
    )
    np.testing.assert_allclose(
        model.predict_cause(rows, y[cases], cases),
        fixed.predict_cause(X, y)[cases, kinds],
    )
    np.testing.assert_allclose(
        model.predict_given_label(rows, y[cases], cases),
        fixed.predict_given_label(X, y)[cases, kinds],
    )
    with pytest.raises(
        ValueError, match="values in several views, but a row is one part"
    ):
        model.predict(X)


@pytest.mark.parametrize("scale", [0, pytest.param(2, marks=pytest.mark.slow)])
def test_recovers_the_parameters(scale):
    X, y, cases, grades = graded_parts(5000, effect_scale=scale)
    known = np.where(cases % 5 == 0, grades, np.nan) if scale else None
    model = mcl.MaxOfPartsLogit(correlated=scale > 0).fit(X, y, cases, known)
    np.testing.assert_allclose(model.coef_, [[2, -1]], atol=0.12)
    np.testing.assert_allclose(model.thresholds_, [[0.5, 2.5]], atol=0.15)
    assert model.effect_scale_ == pytest.approx(scale, abs=0.2)


@pytest.mark.filterwarnings("error")
def test_cases_of_hundreds_of_parts():
    X, _, cases, _ = graded_parts(80, sizes=[1, 300])
    noise = np.random.default_rng(1).logistic(size=len(X))
    y = (
        pd.Series(np.digitize(3 * X[:, 0] + noise, [9, 11]))
        .groupby(cases)
        .transform("max")
    )
    model = mcl.MaxOfPartsLogit(C=100, correlated=False).fit(X, y, cases)
    np.testing.assert_allclose(model.coef_, [[3, 0]], atol=1.2)


@both_ways
def test_probabilities_and_causes_by_simulation(correlated):
    X, y, cases, grades = graded_parts(60, effect_scale=2)
    model = mcl.MaxOfPartsLogit(correlated=correlated).fit(X, y, cases, grades)
    assert (model.effect_scale_ > 1) == correlated
    rng, rows, n = (
        np.random.default_rng(0),
        np.array([[0, 0], [0.5, 0], [-0.5, 0.3]]),
        200_000,
    )
    scores = rows @ model.coef_[0] + model.effect_scale_ * rng.normal(size=(n, 1))
    cdfs = expit(model.thresholds_[0] - scores[..., None])
    drawn = (rng.random((n, 3, 1)) > cdfs).sum(axis=2)
    worst = drawn.max(axis=1)
    for k in range(3):
        ours = [
            model.predict_proba(rows)[:, k],
            model.predict_proba(rows, [7] * 3)[:, k],
            model.predict_cause(rows, [k] * 3, [7] * 3),
        ]
        counted = [
            (drawn == k).mean(0),
            [(worst == k).mean()] * 3,
            (drawn[worst == k] == k).mean(0),
        ]
        np.testing.assert_allclose(ours, counted, atol=0.01)
        shares = np.eye(3)[drawn[worst == k]].mean(axis=0)
        given = model.predict_given_label(rows, [k] * 3, [7] * 3)
        np.testing.assert_allclose(given, shares, atol=0.01)


@pytest.mark.filterwarnings("error")
@both_ways
def test_far_rows_give_proper_answers(correlated):
    X, y, cases, _ = graded_parts(40)
    model = mcl.MaxOfPartsLogit(correlated=correlated, classes=range(-1, 4)).fit(
        X, y, cases
    )
    probabilities = model.predict_proba(1e6 * X, cases)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    for grade in range(-1, 4):
        causes = model.predict_cause(1e6 * X, np.full(len(X), grade), cases)
        assert causes.max() < 1 + 1e-9
        assert np.bincount(cases, causes).min() > 1 - 1e-9
        given = model.predict_given_label(1e6 * X, np.full(len(X), grade), cases)
        assert given.min() >= 0
        np.testing.assert_allclose(given[:, : grade + 2].sum(axis=1), 1)


def test_part_grades_in_any_container():
    X, y, cases, grades = graded_parts(40)
    known = some(grades)
    expected = mcl.MaxOfPartsLogit().fit(X, y, cases, known).predict_proba(X)
    ungraded = mcl.MaxOfPartsLogit().fit(X, y, cases).predict_proba(X)
    assert np.abs(expected - ungraded).max() > 0.01
    for given in (
        [None if np.isnan(grade) else int(grade) for grade in known],
        pd.Series(known, dtype="Int64"),
        np.ma.MaskedArray(grades, np.isnan(known)),
    ):
        model = mcl.MaxOfPartsLogit().fit(X, y, cases, given)
        np.testing.assert_allclose(model.predict_proba(X), expected)
    order = ["low", "mid", "high"]
    words = [np.nan if np.isnan(grade) else order[int(grade)] for grade in known]
    for given in (words, pd.Categorical(words), pd.Series(words, dtype="string")):
        model = mcl.MaxOfPartsLogit(classes=order).fit(
            X, np.array(order)[y], cases, given
        )
        np.testing.assert_allclose(
            model.predict_proba(X), expected[:, np.argsort(order)]
        )
    with pytest.raises(ValueError, match="no stated order"):
        mcl.MaxOfPartsLogit().fit(X, np.array(order)[y], cases)


def test_a_grade_that_only_parts_have_is_learnt():
    X, y, cases, grades = (column[graded_parts()[1] > 0] for column in graded_parts())
    model = mcl.MaxOfPartsLogit().fit(X, y, cases, grades)
    alone = mcl.MaxOfPartsLogit().fit(X, grades)
    assert model.classes_.tolist() == [0, 1, 2]
    np.testing.assert_allclose(model.predict_proba(X), alone.predict_proba(X))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, 2, 2, 3]}, "Case 'b' has different values of y in rows 1 and 3"),
        ({"cases": ["a", "b", None, "b"]}, "no id for row 2"),
        ({"cases": [1, 2, np.nan, 2]}, "no id for row 2"),
        ({"cases": ["a", "b"]}, "an id for each of 4 rows"),
        (
            {"part_grades": [2, None, None, None]},
            "Case 'a' has the label 1, but .* is 2",
        ),
        ({"part_grades": [None, 1, None, 2]}, "Case 'b' has the label 3, but .* is 2"),
        ({"part_grades": [None, 1.5, None, None]}, "part_grades holds 1.5"),
        ({"part_grades": [1, 3]}, r"part_grades must have shape \(4,\)"),
    ],
)
def test_faulty_cases_are_named(change, message):
    given = {"X": [[0], [1], [2], [3]], "y": [1, 3, 2, 3], "cases": list("abcb")}
    with pytest.raises(ValueError, match=message):
        mcl.MaxOfPartsLogit().fit(**given | change)


def test_a_case_without_parts_can_have_the_lowest_grade():
    X, y, cases, _ = graded_parts(40)
    rows = np.r_[[[np.nan, 60]], X]
    ids = np.r_[-1, cases]
    padded = rows, np.r_[0, y], ids
    model = mcl.MaxOfPartsLogit(shared=[1], empty="lowest").fit(*padded)
    np.testing.assert_allclose(
        model.coef_, mcl.MaxOfPartsLogit().fit(X, y, cases).coef_
    )
    assert model.predict_proba(rows, ids)[0].tolist() == [1, 0, 0]
    with pytest.raises(ValueError, match="Row 0 of X has no view"):
        model.set_params(empty="error").fit(*padded)


def test_cases_reach_fit_and_score_by_metadata_routing():
    X, y, cases, grades = graded_parts(60)
    known = some(grades)
    model = mcl.MaxOfPartsLogit()
    accuracies = []
    for train, test in GroupKFold(3).split(X, y, cases):
        model.fit(X[train], y[train], cases[train], known[train])
        is_right = model.predict(X[test], cases[test]) == y[test]
        first_rows = np.unique(cases[test], return_index=True)[1]
        accuracies.append(is_right[first_rows].mean())
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(model, {}, cv=GroupKFold(3), error_score="raise")
        search.fit(X, y, groups=cases, cases=cases, part_grades=known)
    assert search.best_score_ == pytest.approx(np.mean(accuracies))


def test_a_score_of_parts_is_given_only_when_it_is_asked_for():
    X, y, cases, grades = graded_parts(60)
    model = mcl.MaxOfPartsLogit().fit(X, y, cases)
    with pytest.raises(ValueError, match="score needs cases"):
        model.score(X, y)
    accuracy = np.mean(model.predict(X) == grades)
    assert model.score(X, grades, range(len(X))) == accuracy
