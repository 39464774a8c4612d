import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import kendalltau, kstest
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeRegressor

import mcl
from mcl.parts.boosting import DEPENDENCES
from mcl.parts.composite import CompositeLikelihood, Evidence
from mcl.parts.copula import Gumbel, joined_uniforms
from mcl.parts.identifiability import trusting_the_labels
from mcl.parts.trees import Grower, on_grid
from tests.parts.part_samples import graded_parts

QUICK = mcl.MaxOfPartsBoosting(dependence=0.4, max_iter=10)
CASES = np.array([0, 1, 2, 1, 2, 2, 3, 3])
LABELS = np.array([1, 0, 2, 3])
SCORES = np.random.RandomState(0).normal(size=(4, 8))
OWN = softmax(SCORES, axis=0)


@pytest.mark.parametrize("dependence", [0, 0.5, 0.95])
@pytest.mark.parametrize("grades", [[-1] * 8, [1, 0, 1, 0, -1, -1, -1, 3]])
def test_gradient_is_the_numerical_one(dependence, grades):
    known = Evidence(CASES, np.array(grades), LABELS, np.ones(4), 4)
    likelihood = CompositeLikelihood(known, dependence)
    steps = 1e-6 * np.eye(SCORES.size).reshape(-1, *SCORES.shape)

    def total(scores):
        values, _ = likelihood(softmax(scores, axis=0))
        return values.sum()

    up = np.array([total(SCORES + step) for step in steps])
    down = np.array([total(SCORES - step) for step in steps])
    np.testing.assert_allclose(
        likelihood(OWN)[1].ravel(), (up - down) / 2e-6, atol=1e-6
    )


def test_the_copula_runs_from_the_product_to_the_weakest_part():
    of_parts = OWN.cumsum(axis=0)[:, CASES == 2]
    apart, together = (
        Gumbel(value, CASES, 4).case_cdfs(OWN)[:, 2] for value in (0, 0.95)
    )
    np.testing.assert_allclose(apart, of_parts.prod(axis=1))
    np.testing.assert_allclose(together, of_parts.min(axis=1), atol=0.005)


@pytest.mark.parametrize("dependence", [0, 0.5, 0.95])
def test_parts_given_the_label_average_to_their_own_distribution(dependence):
    copula = Gumbel(dependence, CASES, 4)
    chances = np.diff(copula.case_cdfs(OWN), axis=0, prepend=0)
    given = [copula.given_label(OWN, np.full(4, label)) for label in range(4)]
    mixed = sum(chances[label, CASES] * given[label] for label in range(4))
    np.testing.assert_allclose(mixed, OWN, atol=1e-9)
    np.testing.assert_allclose(
        given[2][:, 0], [0, 0, 1, 0], atol=1e-9
    )  # a case of one part
    assert not given[1][2:].any()
    np.testing.assert_allclose(
        np.exp(copula.log_likelihood(OWN, LABELS)[0]), chances[LABELS, range(4)]
    )


def test_draws_have_the_dependence_that_is_asked_for():
    draws = joined_uniforms(np.arange(8000) // 2, 0.6, np.random.RandomState(0))
    first, second = draws.reshape(-1, 2).T
    assert kendalltau(first, second).statistic == pytest.approx(0.6, abs=0.02)
    assert kstest(first, "uniform").statistic < 0.03


def test_a_tree_divides_the_rows_as_scikit_learns_does():
    rng = np.random.RandomState(0)
    X = rng.randint(40, size=(500, 1)).astype(float)
    noise = rng.normal(size=(3, 500))
    gradient = on_grid(noise + np.sin(X.T / 5))
    grower = Grower(X, max_depth=3, min_leaf=20)
    tree, output = grower.grow(gradient, np.ones((3, 500)), np.ones(500), rng)
    theirs = DecisionTreeRegressor(max_depth=3, min_samples_leaf=20).fit(X, gradient.T)
    sizes = theirs.tree_.n_node_samples[theirs.apply(X)]
    np.testing.assert_allclose(output, theirs.predict(X).T * sizes / (sizes + 5))
    assert (tree.predict(X) == output).all()


def test_it_learns_a_bent_rule_from_labels_and_stops_by_itself():
    rng = np.random.RandomState(0)
    X = rng.normal(size=(1500, 3))
    cases = np.arange(1500) // 3
    grades = np.digitize(np.abs(X[:, 0]), [1, 1.6])
    model = mcl.MaxOfPartsBoosting().fit(
        X, grades.reshape(-1, 3).max(axis=1)[cases], cases
    )
    with trusting_the_labels():
        assert (model.predict(X) == grades).mean() > 0.97
    assert model.fit(X, rng.randint(3, size=1500)).n_iter_ < 30


@pytest.mark.slow
@pytest.mark.parametrize(("effect", "low", "high"), [(0, 0, 0), (4, 0.4, 0.8)])
def test_the_estimate_is_the_best_fixed_dependence(effect, low, high):
    X, y, cases, _ = graded_parts(800, sizes=[1, 6], effect_scale=effect)
    model = mcl.MaxOfPartsBoosting(dependence="estimate").fit(X, y, cases)
    assert low <= model.dependence_ <= high
    fixed = mcl.MaxOfPartsBoosting(dependence=model.dependence_).fit(X, y, cases)
    assert (fixed.predict_proba(X) == model.predict_proba(X)).all()


def test_graded_parts_tell_the_dependence_of_cases_of_one_size():
    X, y, cases, grades = graded_parts(400, sizes=[3], effect_scale=4)
    model = mcl.MaxOfPartsBoosting(dependence="estimate", max_iter=10).fit(
        X, y, cases, grades
    )
    assert model.dependence_ in DEPENDENCES[2:]
    shares = np.bincount(grades) / len(grades)
    np.testing.assert_allclose(model.predict_proba(X).mean(axis=0), shares, atol=0.01)


def test_order_ids_units_and_the_scale_of_weights_change_nothing():
    X, y, cases, _ = graded_parts(200)
    weights = 1.0 + cases % 3
    expected = (
        clone(QUICK).fit(X, y, cases, sample_weight=weights).predict_proba(X, cases)
    )
    rows = np.random.RandomState(0).permutation(len(X))
    ids = np.char.add("case ", cases.astype(str))
    model = clone(QUICK).fit(
        1e6 * X[rows], y[rows], ids[rows], sample_weight=weights[rows] / 1e3
    )
    np.testing.assert_allclose(model.predict_proba(1e6 * X, cases), expected)


def test_weights_shift_the_shares():
    X, y, _, _ = graded_parts(600, sizes=[1])
    weights = np.where(y == 2, 5, 1)
    forecast = (
        mcl.MaxOfPartsBoosting().fit(X, y, sample_weight=weights).predict_proba(X)
    )
    expected = np.bincount(y, weights) / weights.sum()
    np.testing.assert_allclose(np.average(forecast, 0, weights), expected, atol=0.02)


def test_many_cases_need_one_fit():
    X, y, cases, grades = graded_parts(20_000, sizes=[1])
    model = mcl.MaxOfPartsBoosting(max_iter=12).fit(X, y, cases)
    assert model.n_iter_ == 12
    assert model.held_out_loss_ == pytest.approx(
        log_loss(grades, model.predict_proba(X)), abs=0.02
    )


def test_kinds_shared_columns_gaps_and_empty_cases():
    rng = np.random.RandomState(0)
    size, age, unused = rng.normal(size=(3, 900))
    is_mass, has_gap = rng.random((2, 900)) < [[0.5], [0.2]]
    grades = np.where(is_mass, size > 0, size < 0) + has_gap.astype(int)
    kinds = np.where([is_mass, ~is_mass], size, np.nan)
    X = np.column_stack([*kinds, np.where(has_gap, np.nan, age), grades])
    model = mcl.MaxOfPartsBoosting(views=[[0], [1]], shared=[2], empty="lowest")
    model.fit(X, grades)
    X[:, 3] = unused
    assert (model.predict(X) == grades).mean() > 0.97
    nothing = [[np.nan, np.nan, 1, 1]]
    assert model.predict_proba(nothing).tolist() == [[1, 0, 0]]


def test_a_gap_that_training_never_saw_is_the_median():
    X, y, cases, _ = graded_parts(200)
    model = clone(QUICK).fit(X, y, cases)
    median = np.median(X[:, 0])
    first, second = model.predict_proba([[np.nan, 1], [median, 1]])
    assert (first == second).all()


@pytest.mark.parametrize("value", [-0.1, 1, np.nan, "some", None])
def test_a_dependence_out_of_range_is_refused(value):
    with pytest.raises(ValueError, match="dependence"):
        mcl.MaxOfPartsBoosting(dependence=value).fit([[0], [1]], [0, 1])


@pytest.mark.slow
def test_another_processor_grows_the_same_trees():
    code = """
import hashlib, mcl
from tests.parts.part_samples import graded_parts
X, y, cases, _ = graded_parts(600, effect_scale=2, width=6)
model = mcl.MaxOfPartsBoosting(dependence=0.6).fit(X.round(1), y, cases)
arrays = [array.tobytes() for tree in model._ensemble.trees for array in tree]
print(hashlib.sha256(b"".join(arrays)).hexdigest())
"""
    features = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    plain = {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": " ".join(features),
    }
    ours, theirs = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | changes)
        for changes in ({}, plain)
    )
    assert ours == theirs
