from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import norm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from statsmodels.miscmodels.ordinal_model import OrderedModel

import mcl
from mcl.ordinal.chunk import Parts
from mcl.ordinal.objective import PenalizedLikelihood
from tests.parts.part_samples import graded_parts
from tests.samples import max_coupled


@pytest.mark.parametrize("correlated", [False, True])
@pytest.mark.parametrize("n_views", [1, 2, 3])
def test_gradient_is_the_numerical_one(n_views, correlated, monkeypatch):
    monkeypatch.setattr("mcl.ordinal.objective.CHUNK_PARTS", 50)
    X, y, cases, grades = graded_parts(30)
    known = np.where(np.arange(len(X)) % 4 == 0, grades, -1)
    kinds = np.arange(len(X)) % n_views
    views = [
        Parts(X[kinds == v], cases[kinds == v], known[kinds == v])
        for v in range(n_views)
    ]
    labels = y[np.unique(cases, return_index=True)[1]]
    weights = np.linspace(0.5, 2, len(labels))
    objective = PenalizedLikelihood(
        views, labels, weights, C=0.5, correlated=correlated
    )
    assert len(objective.chunks) == 2
    point = objective.start + np.random.default_rng(0).uniform(
        0, 0.5, len(objective.start)
    )
    gradient, convex, concave = objective.derivatives(point)
    np.testing.assert_allclose(
        gradient, approx_fprime(point, objective.loss, 1e-7), atol=1e-4
    )
    hessian = approx_fprime(
        point, lambda nearby: objective.derivatives(nearby)[0], 1e-7
    )
    np.testing.assert_allclose(convex - concave, hessian, atol=1e-4)
    assert np.linalg.eigvalsh([convex, concave]).min() > -1e-9


@pytest.mark.parametrize("scale", [0, 0.5, 3])
def test_loss_by_enumeration_and_integration(scale):
    X, y, cases, grades = graded_parts(12)
    known = np.where(np.arange(len(X)) % 3 == 0, grades, -1)
    labels = y[np.unique(cases, return_index=True)[1]]
    objective = PenalizedLikelihood(
        [Parts(X, cases, known)], labels, np.ones(12), 1, scale > 0
    )
    point = np.array([1.5, -0.5, 0.2, 2, scale])
    point = point[: len(objective.start)]
    effects = norm.ppf((np.arange(4000) + 0.5) / 4000)
    scores = (X @ point[:2])[:, None, None] + scale * effects
    thresholds = np.c_[[-np.inf, 0.2, 2.2, np.inf]]
    chances = np.diff(expit(thresholds - scores), axis=1)
    expected = point @ objective.penalty @ point / 2
    for case, label in enumerate(labels):
        rows = np.flatnonzero(cases == case)
        options = [range(3) if grade < 0 else [grade] for grade in known[rows]]
        fitting = [own for own in product(*options) if max(own) == label]
        expected -= np.log(
            sum(chances[rows, own].prod(axis=0).mean() for own in fitting)
        )
    assert objective.loss(point) == pytest.approx(
        expected, rel=1e-4 if scale else 1e-12
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(5))
def test_the_fit_does_not_hang_on_rounding(seed):
    X, y, views, _ = max_coupled(60, seed=seed, width=8)
    y = np.where(
        np.isnan(X[:, 0]), y, 2 * y
    )  # gaps that close, and thresholds that run off
    model = mcl.MaxCoupledLogit(views=views, C=100)
    forwards = clone(model).fit(X, y)
    backwards = clone(model).fit(X[::-1], y[::-1])
    np.testing.assert_allclose(
        forwards.predict_proba(X), backwards.predict_proba(X), atol=1e-9
    )


@pytest.mark.parametrize("n_views", [2, 3])
def test_recovers_the_parameters(n_views):
    X, y, views, _ = max_coupled(30_000, n_views)
    model = mcl.MaxCoupledLogit(views=views, C=1e6).fit(10 * X + 5, y)
    np.testing.assert_allclose(model.coef_, [[0.3, -0.1]] * n_views, atol=0.012)
    np.testing.assert_allclose(model.thresholds_, [[1, 3.5]] * n_views, atol=0.13)


def test_one_view_is_ordinal_regression():
    X, y, views, _ = max_coupled(400, n_views=1)
    ours = mcl.MaxCoupledLogit(views=views, C=np.inf).fit(X, y)
    theirs = OrderedModel(y, X, distr="logit").fit(method="newton", disp=False)
    np.testing.assert_allclose(ours.coef_[0], theirs.params[:2], atol=1e-3)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict(X), atol=1e-4)


def test_probabilities_and_causes_by_enumeration():
    X, y, views, _ = max_coupled(40, n_views=3)
    model = mcl.MaxCoupledLogit(views=views).fit(X, y)
    overall, cause = np.zeros((40, 3)), np.zeros((40, 3))
    for i, per_view in enumerate(model.predict_view_proba(X)):
        present = np.flatnonzero(~np.isnan(per_view[:, 0]))
        for grades in product(range(3), repeat=len(present)):
            chance = per_view[present, grades].prod()
            overall[i, max(grades)] += chance
            if max(grades) == y[i]:
                cause[i, present] += np.where(np.array(grades) == y[i], chance, 0)
    np.testing.assert_allclose(model.predict_proba(X), overall)
    np.testing.assert_allclose(
        model.predict_cause(X, y), cause / overall[range(40), y, None]
    )


def test_median_and_mode_by_hand():
    y = np.repeat([1, 2, 3], [4, 3, 3])
    model = mcl.MaxCoupledLogit(views=[[0]]).fit(np.zeros((10, 1)), y)
    probabilities = model.predict_proba([[0]])
    np.testing.assert_allclose(probabilities, [[0.4, 0.3, 0.3]], atol=1e-3)
    assert model.predict([[0]]) == 1
    assert model.set_params(decision="median").predict([[0]]) == 2


def test_unseen_grades_get_probability_zero():
    X, y, views, _ = max_coupled()
    wide = mcl.MaxCoupledLogit(views=views, classes=range(7))
    wide.fit(X, 2 * y + 1)
    narrow = mcl.MaxCoupledLogit(views=views).fit(X, y)
    of_odd_grades = wide.predict_proba(X)[:, 1::2]
    np.testing.assert_allclose(of_odd_grades, narrow.predict_proba(X))
    assert not wide.predict_proba(X)[:, ::2].any()
    for grade in range(7):
        causes = wide.predict_cause(X, np.full(len(X), grade))
        assert (causes.sum(axis=1) > 1 - 1e-9).all()


def test_transformer_makes_it_nonlinear_without_single_view_rows():
    X = np.random.default_rng(0).normal(size=(600, 2))
    y = np.digitize(np.abs(X), [1, 1.6]).max(axis=1)
    linear = mcl.MaxCoupledLogit(views=[[0], [1]], C=100)
    assert linear.fit(X, y).score(X, y) < 0.7
    linear.set_params(transformer=Nystroem(n_components=20, random_state=0))
    assert linear.fit(X, y).score(X, y) > 0.93


def test_warns_when_it_stops_early():
    X, y, views, _ = max_coupled()
    with pytest.warns(ConvergenceWarning):
        mcl.MaxCoupledLogit(views=views, max_iter=1).fit(X, y)


def test_shared_columns_are_copied_into_each_view_that_is_present():
    X, y, views, grades = max_coupled()
    noise = np.random.default_rng(0).normal(size=(len(X), 1))
    age = noise + y[:, None]
    blocks = []
    for v, view in enumerate(views):
        is_absent = grades[:, [v]] < 0
        blocks.append(np.where(is_absent, np.nan, np.c_[X[:, view], age]))
    copied, copied_views = mcl.stack_views(blocks)
    expected = mcl.MaxCoupledLogit(views=copied_views).fit(copied, y)
    frame = pd.DataFrame(np.c_[age, X], columns=["age", *"abcd"])
    model = mcl.MaxCoupledLogit(views=[["a", "b"], ["c", "d"]], shared=["age"])
    model.fit(frame, y)
    np.testing.assert_allclose(model.coef_, expected.coef_)
    np.testing.assert_allclose(
        model.predict_view_proba(frame), expected.predict_view_proba(copied)
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shared": [0]}, "Column 0 is listed twice in views and shared"),
        ({"shared": [9]}, r"shared is \[9\], but X has 4"),
        ({"shared": "age"}, "shared must be a slice or a list"),
        ({"correlated": "no"}, "correlated must be"),
        ({"empty": True}, "empty must be one of"),
    ],
)
def test_bad_settings(settings, message):
    X, y, views, _ = max_coupled()
    with pytest.raises(ValueError, match=message):
        mcl.MaxCoupledLogit(views=views, **settings).fit(X, y)


def test_with_every_view_graded_it_is_one_regression_per_view():
    X, y, views, grades = max_coupled()
    known = np.ma.masked_less(grades, 0)
    model = mcl.MaxCoupledLogit(views=views).fit(X, y, known)
    for v, rows in enumerate((grades >= 0).T):
        alone = mcl.MaxCoupledLogit(views=[views[v]])
        alone.fit(X[rows], grades[rows, v])
        np.testing.assert_allclose(model.coef_[v], alone.coef_[0])
        np.testing.assert_allclose(model.thresholds_[v], alone.thresholds_[0])
    with pytest.raises(ValueError, match=r"view_grades holds -1.*NaN or None"):
        model.fit(X, y, grades)
    with pytest.raises(
        ValueError, match=r"Row \d+ has a grade for a part whose columns are all"
    ):
        model.fit(X, y, grades.clip(0))


def test_a_row_without_views_can_have_the_lowest_grade():
    X, y, views, _ = max_coupled()
    padded = np.r_[np.full((9, 4), np.nan), X]
    labels = np.r_[[1] * 9, y + 2]
    with pytest.raises(ValueError, match=r'Row 0 of X has no view.*empty="lowest"'):
        mcl.MaxCoupledLogit(views=views).fit(padded, labels)
    model = mcl.MaxCoupledLogit(views=views, empty="lowest").fit(padded, labels)
    without = mcl.MaxCoupledLogit(views=views).fit(X, y)
    np.testing.assert_allclose(
        model.predict_proba(padded)[9:, 1:], without.predict_proba(X)
    )
    assert model.predict_proba(padded[:1]).tolist() == [[1, 0, 0, 0]]
    assert model.predict_cause(padded[:1], [1]).tolist() == [[0, 0]]
    assert model.predict_views(padded[:1]).mask.all()
    labels[3] = 4
    with pytest.raises(ValueError, match="Row 3 has the label 4, but it has no part"):
        model.fit(padded, labels)
