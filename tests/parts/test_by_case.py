"""scikit-learn's tools around CaseClassifier, against the same work done by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import mcl
from tests.parts.part_samples import graded_parts

X, Y, CASES, GRADES = graded_parts(90)
LABELS = Y[np.unique(CASES, return_index=True)[1]]
KNOWN = np.arange(len(X)) % 4 == 0
WEIGHTS = 1.0 + np.arange(90) % 3
EVERY = np.arange(90)
BACKWARDS = np.arange(len(X))[::-1]
FRAME = pd.DataFrame(X, columns=["size", "depth"], index=BACKWARDS)
WORDS = ["low", "mid", "high"]
scales = pytest.mark.parametrize(
    ("names", "stated"),
    [
        ([0, 1, 2], None),
        ([1, 2, 3], None),
        ([3, 2, 1], "classes"),
        (WORDS, "classes"),
        (WORDS, "categorical"),
    ],
)


def by_hand(train, test, C=1.0, weights=None):
    """The test cases' probabilities, from the lowest grade up."""
    rows = np.isin(CASES, train)
    model = mcl.MaxOfPartsLogit(C=C).fit(
        X[rows],
        Y[rows],
        CASES[rows],
        np.where(KNOWN, GRADES, None)[rows],
        None if weights is None else weights[CASES[rows]],
    )
    return model.predict_proba(X, CASES)[CASES.searchsorted(test)]


def folds(n, cases=EVERY):
    splits = StratifiedKFold(n).split(cases, LABELS[cases])
    return [(cases[train], cases[test]) for train, test in splits]


def log_score(train, test, C):
    probabilities = by_hand(train, test, C)
    of_labels = probabilities[np.arange(len(test)), LABELS[test]]
    return np.log(of_labels).mean()


def prepared(names=(0, 1, 2), stated=None):
    y = pd.Series(np.array(names)[Y], index=FRAME.index)
    if stated == "categorical":
        y = y.astype(pd.CategoricalDtype(names, ordered=True))
    grades = pd.Series(np.array(names)[GRADES]).where(KNOWN)
    bags, labels = mcl.split_cases(
        FRAME, y, [f"case {-case}" for case in CASES], grades
    )
    model = mcl.MaxOfPartsLogit(classes=names if stated else None)
    return mcl.CaseClassifier(model), bags, labels


@scales
@pytest.mark.filterwarnings("error")
def test_cross_val_predict(names, stated):
    model, bags, labels = prepared(names, stated)
    expected = np.empty((90, 3))
    for train, test in folds(5):
        expected[test] = by_hand(train, test, weights=WEIGHTS)
    options = {"cv": 5, "params": {"sample_weight": WEIGHTS}}
    found = cross_val_predict(model, bags, labels, method="predict_proba", **options)
    np.testing.assert_allclose(found, expected[:, np.argsort(names)], atol=1e-9)
    predicted = cross_val_predict(model, bags, labels, **options)
    assert (predicted == np.array(names)[expected.argmax(axis=1)]).all()


@scales
def test_scores_count_each_case_once(names, stated):
    model, bags, labels = prepared(names, stated)
    misses = [
        by_hand(train, test).argmax(axis=1) - LABELS[test] for train, test in folds(5)
    ]
    for scoring, expected in [
        (None, [(miss == 0).mean() for miss in misses]),
        (mcl.neg_grade_error, [-np.abs(miss).mean() for miss in misses]),
        ("neg_log_loss", [log_score(*fold, C=1) for fold in folds(5)]),
    ]:
        found = cross_val_score(model, bags, labels, scoring=scoring, cv=5)
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("routing", [False, True])
def test_nested_search(routing):
    model, bags, labels = prepared(WORDS, "classes")
    grid, expected = [0.01, 1, 100], []
    for train, test in folds(3):
        best = max(
            grid, key=lambda C: sum(log_score(*fold, C) for fold in folds(2, train))
        )
        expected.append(log_score(train, test, best))
    search = GridSearchCV(model, {"estimator__C": grid}, scoring="neg_log_loss", cv=2)
    with sklearn.config_context(enable_metadata_routing=routing):
        found = cross_val_score(search, bags, labels, scoring="neg_log_loss", cv=3)
    np.testing.assert_allclose(found, expected)


@scales
@pytest.mark.parametrize("ensemble", [True, False])
def test_calibration(names, stated, ensemble):
    def calibrated(train, cases, held_out):
        final = by_hand(train, EVERY, weights=WEIGHTS)
        curve = IsotonicRegression(out_of_bounds="clip")
        columns = [
            curve.fit(held_out[:, k], LABELS[cases] == k, WEIGHTS[cases]).predict(
                final[:, k]
            )
            for k in range(3)
        ]
        return (columns / np.sum(columns, axis=0)).T

    trains, tests = zip(*folds(3), strict=True)
    held_out = [by_hand(*fold, weights=WEIGHTS) for fold in folds(3)]
    if ensemble:
        expected = np.mean(list(map(calibrated, trains, tests, held_out)), axis=0)
    else:
        expected = calibrated(EVERY, np.concatenate(tests), np.concatenate(held_out))
    model, bags, labels = prepared(names, stated)
    model = CalibratedClassifierCV(model, method="isotonic", cv=3, ensemble=ensemble)
    found = model.fit(bags, labels, sample_weight=WEIGHTS).predict_proba(bags)
    np.testing.assert_allclose(found, expected[:, np.argsort(names)], atol=1e-6)


def test_a_grade_that_no_case_has_is_no_class():
    bags, labels = mcl.split_cases(X, np.array(WORDS)[Y], CASES)
    model = mcl.CaseClassifier(mcl.MaxOfPartsLogit(classes=["absent", *WORDS]))
    found = cross_val_predict(model, bags, labels, method="predict_proba")
    model.set_params(estimator__classes=WORDS)
    np.testing.assert_allclose(
        found, cross_val_predict(model, bags, labels, method="predict_proba")
    )


@scales
@pytest.mark.parametrize("missing", range(3))
def test_renumbered_labels_of_a_fold_that_lacks_a_grade(names, stated, missing):
    model, bags, labels = prepared(names, stated)
    ranks = np.unique(np.asarray(labels), return_inverse=True)[1]
    kept = ranks != missing
    expected = model.fit(bags[kept], labels[kept]).predict_proba(bags)
    np.testing.assert_allclose(
        model.fit(bags[kept], ranks[kept]).predict_proba(bags), expected
    )


def test_codes_of_the_users_own_are_not_taken_for_a_wrappers():
    model = mcl.CaseClassifier(mcl.MaxOfPartsLogit(classes=WORDS))
    with pytest.raises(ValueError, match="not in classes"):
        model.fit(*mcl.split_cases(X, Y, CASES))


def test_a_pipeline_encodes_categories():
    sides = np.where(X[:, 0] > 0, "left", "right")
    frame = FRAME.assign(side=pd.Categorical(sides))
    encoder = make_column_transformer(
        (OneHotEncoder(), ["side"]), remainder="passthrough"
    )
    bags, labels = mcl.split_cases(frame, Y, CASES)
    model = mcl.CaseClassifier(make_pipeline(encoder, mcl.MaxOfPartsLogit()))
    rows = encoder.fit_transform(frame)
    expected = mcl.MaxOfPartsLogit().fit(rows, Y, CASES).predict_proba(rows, CASES)
    np.testing.assert_allclose(
        model.fit(bags, labels).predict_proba(bags)[CASES], expected
    )


@pytest.mark.parametrize("table", [X, FRAME])
def test_shuffled_rows_plain_tables_and_repeated_bags(table):
    order = np.random.default_rng(0).permutation(len(X))
    shuffled = table.take(order, axis=0)
    bags, labels = mcl.split_cases(shuffled, Y[order], CASES[order])
    ids = [bag.case for bag in bags]
    assert ids == pd.unique(CASES[order]).tolist()
    model = mcl.CaseClassifier(mcl.MaxOfPartsLogit()).fit(bags, labels, WEIGHTS)
    expected = model.predict_proba(pickle.loads(pickle.dumps(bags)))
    repeated = EVERY.repeat(WEIGHTS.astype(int))
    model.fit(bags[repeated], labels[repeated])
    np.testing.assert_allclose(
        model.predict_proba([table[case == CASES] for case in ids]), expected
    )
    new, nothing = mcl.split_cases(table, None, CASES)
    assert nothing is None
    np.testing.assert_allclose(model.predict_proba(new)[ids], expected)


def test_faults_are_named():
    model = mcl.CaseClassifier(mcl.MaxOfPartsLogit())
    for rows in (X, FRAME):
        with pytest.raises(ValueError, match="split_cases"):
            model.fit(rows, Y)
    with pytest.raises(ValueError, match="Case 'a' has different values of y"):
        mcl.split_cases([[0], [1]], [1, 2], ["a", "a"])
    with pytest.raises(ValueError, match="Case 'b' has the label 1"):
        model.fit(*mcl.split_cases([[0], [1]], [2, 1], ["a", "b"], [None, 2]))
    with pytest.raises(ValueError, match=r"classes=\[3, 2, 1\]"):
        model.fit(*prepared([3, 2, 1], "categorical")[1:])
    with pytest.raises(ValueError, match="part_grades must have shape"):
        mcl.split_cases(X, Y, CASES, GRADES[1:])


@pytest.mark.parametrize(
    ("model", "cure"),
    [
        (mcl.CaseClassifier(LogisticRegression()), "Use MaxOfPartsLogit"),
        (
            mcl.CaseClassifier(make_pipeline(LogisticRegression())),
            "Use MaxOfPartsLogit",
        ),
        (
            make_pipeline(StandardScaler(), mcl.CaseClassifier(mcl.MaxOfPartsLogit())),
            "inside it",
        ),
        (mcl.MaxOfPartsLogit(), "Only CaseClassifier takes bags"),
    ],
)
def test_a_wrong_nesting_is_told_its_cure(model, cure):
    with pytest.raises(TypeError, match=cure):
        model.fit(*mcl.split_cases(X, Y, CASES))


def test_the_trees_can_be_wrapped():
    _, bags, labels = prepared(WORDS)
    trees = mcl.MaxOfPartsBoosting(
        classes=WORDS, dependence=0.4, max_iter=5, min_samples_leaf=5
    )
    expected = np.empty((90, 3))
    for train, test in folds(2):
        rows = np.isin(CASES, train)
        grades = np.where(KNOWN, np.array(WORDS)[GRADES], None)
        words = np.array(WORDS)[Y]
        trees.fit(X[rows], words[rows], CASES[rows], grades[rows])
        expected[test] = trees.predict_proba(X, CASES)[CASES.searchsorted(test)]
    found = cross_val_predict(
        mcl.CaseClassifier(trees), bags, labels, method="predict_proba", cv=2
    )
    np.testing.assert_allclose(found, expected)
