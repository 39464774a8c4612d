from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from statsmodels.miscmodels.ordinal_model import OrderedModel

import mcl
from mcl.coupled.objective import PenalizedLikelihood
from tests.samples import max_coupled


@pytest.mark.parametrize("n_views", [1, 2, 3])
def test_gradient_is_the_numerical_one(n_views, monkeypatch):
    monkeypatch.setattr("mcl.coupled.objective.CHUNK_ROWS", 50)
    X, y, views, grades = max_coupled(n_views=n_views)
    blocks = [X[grades[:, v] >= 0, view] for v, view in enumerate(views)]
    objective = PenalizedLikelihood(blocks, grades >= 0, y, C=0.5)
    point = objective.start + np.random.default_rng(0).uniform(0, 0.5, len(objective.start))
    gradient, convex, concave = objective.derivatives(point)
    np.testing.assert_allclose(gradient, approx_fprime(point, objective.loss, 1e-7), atol=1e-4)
    hessian = approx_fprime(point, lambda nearby: objective.derivatives(nearby)[0], 1e-7)
    np.testing.assert_allclose(convex - concave, hessian, atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(5))
def test_the_fit_does_not_hang_on_rounding(seed):
    X, y, views, _ = max_coupled(60, seed=seed, width=8)
    y = np.where(np.isnan(X[:, 0]), y, 2 * y)  # gaps that close, and thresholds that run off
    forwards, backwards = (
        mcl.MaxCoupledLogit(views=views, C=100).fit(X[::order], y[::order]) for order in (1, -1)
    )
    np.testing.assert_allclose(forwards.predict_proba(X), backwards.predict_proba(X), atol=1e-9)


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
            cause[i, present] += chance * (max(grades) == y[i]) * (np.array(grades) == y[i])
    np.testing.assert_allclose(model.predict_proba(X), overall)
    np.testing.assert_allclose(model.predict_cause(X, y), cause / overall[range(40), y, None])


def test_median_and_mode_by_hand():
    model = mcl.MaxCoupledLogit(views=[[0]]).fit(np.zeros((10, 1)), [1] * 4 + [2] * 3 + [3] * 3)
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.4, 0.3, 0.3]], atol=1e-3)
    assert model.predict([[0]]) == 1
    assert model.set_params(decision="median").predict([[0]]) == 2


def test_unseen_grades_get_probability_zero():
    X, y, views, _ = max_coupled()
    wide = mcl.MaxCoupledLogit(views=views, classes=range(7)).fit(X, 2 * y + 1)
    narrow = mcl.MaxCoupledLogit(views=views).fit(X, y)
    np.testing.assert_allclose(wide.predict_proba(X)[:, 1::2], narrow.predict_proba(X))
    assert not wide.predict_proba(X)[:, ::2].any()
    for grade in range(7):
        assert (wide.predict_cause(X, np.full(len(X), grade)).sum(axis=1) > 1 - 1e-9).all()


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
