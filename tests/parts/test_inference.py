"""The logits' standard errors, log-likelihood and weights."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import PolynomialFeatures
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_fprime, approx_hess

import mcl
from tests.parts.part_samples import graded_parts
from tests.samples import max_coupled

both_ways = pytest.mark.parametrize("correlated", [False, True])


def test_single_parts_agree_with_statsmodels():
    X, y, _, _ = graded_parts(300, sizes=[1])
    X = X * [10, 0.5] + [20, -1]
    X = pd.DataFrame(X, columns=["age", "size"])
    theirs = OrderedModel(y, X, distr="logit").fit(method="newton", disp=False)

    def with_thresholds(parameters):  # statsmodels holds the logarithms of their gaps
        return np.r_[
            parameters[:2], theirs.model.transform_threshold_params(parameters)[1:-1]
        ]

    jacobian = approx_fprime(theirs.params.to_numpy(), with_thresholds)
    errors = np.sqrt(np.diag(jacobian @ theirs.cov_params().to_numpy() @ jacobian.T))
    model = mcl.MaxOfPartsLogit(C=1e6).fit(X, y)
    ours = pd.DataFrame(model.summary(level=0.9))
    assert ours.term.tolist() == ["age", "size", "0|1", "1|2"]
    np.testing.assert_allclose(
        ours.estimate, with_thresholds(theirs.params.to_numpy()), rtol=1e-3
    )
    np.testing.assert_allclose(ours.std_error, errors, rtol=1e-3)
    np.testing.assert_allclose(
        ours[["low", "high"]][:2], theirs.conf_int(0.1)[:2], rtol=1e-3
    )
    odds_ratios = np.exp(theirs.params[:2])
    np.testing.assert_allclose(ours.odds_ratio, [*odds_ratios, np.nan, np.nan], 1e-3)
    assert model.log_likelihood_ == pytest.approx(theirs.llf)


@both_ways
def test_errors_are_the_curvature_of_the_likelihood_in_the_units_of_x(correlated):
    X, y, cases, _ = graded_parts(400, effect_scale=2)
    X = 3 * X + 1
    first = np.unique(cases, return_index=True)[1]
    nodes = np.linspace(-6, 6, 61)
    density = np.exp(-(nodes**2) / 2)
    prior = density / density.sum()

    def log_likelihood(p):
        scores = X @ p[:2] + (p[4] if correlated else 0) * nodes[:, None]
        ends = np.array([-np.inf, p[2], p[3], np.inf])
        upto = np.multiply.reduceat(expit(ends[y + 1] - scores), first, 1)
        below = np.multiply.reduceat(expit(ends[y] - scores), first, 1)
        return np.log(prior @ (upto - below)).sum()

    model = mcl.MaxOfPartsLogit(C=1e6, correlated=correlated).fit(X, y, cases)
    table = model.summary()
    fitted = [
        *model.coef_[0],
        *model.thresholds_[0],
        *[model.effect_scale_] * correlated,
    ]
    np.testing.assert_allclose(table["estimate"], fitted)
    assert model.log_likelihood_ == pytest.approx(log_likelihood(fitted), abs=0.01)
    hessian = -approx_hess(table["estimate"], log_likelihood)
    hessian[-1, -1] += 0.25 * correlated  # the prior on the effect's scale
    np.testing.assert_allclose(
        table["std_error"], np.diag(np.linalg.inv(hessian)) ** 0.5, 0.005
    )


def test_terms_name_their_view_and_skip_a_grade_that_nothing_has():
    X, y, _, _ = max_coupled(200)
    X = pd.DataFrame(X, columns=list("abcd"))
    X["age"] = np.arange(200) % 7
    words = np.array(list("xyz"))[y]
    model = mcl.MaxCoupledLogit(
        views=[["b", "a"], ["c"]],
        shared=["age"],
        classes=["x", "gap", "y", "z"],
        C=1e6,
    )
    model.fit(X, words)
    estimates = pd.DataFrame(model.summary()).set_index("term").estimate
    assert estimates.index[:5].tolist() == [
        "b",
        "a",
        "age (view 1)",
        "x|y (view 1)",
        "y|z (view 1)",
    ]
    np.testing.assert_allclose(
        estimates[:5], [*model.coef_[0], *model.thresholds_[0, 1:]]
    )
    np.testing.assert_allclose(
        estimates[5:], [*model.coef_[1], *model.thresholds_[1, 1:]]
    )
    model.set_params(transformer=PolynomialFeatures()).fit(X, words)
    with pytest.raises(ValueError, match="transformer"):
        model.summary()


@pytest.mark.filterwarnings("error")
def test_weights_that_the_data_cannot_tell_apart_have_huge_errors():
    X, y, cases, _ = graded_parts()
    errors = (
        mcl.MaxOfPartsLogit(C=np.inf)
        .fit(X[:, [0, 1, 1]], y, cases)
        .summary()["std_error"]
    )
    assert errors[0] < 1 < 1000 < errors[1:3].min()


def test_a_constant_column_has_no_error_and_changes_no_other():
    X, y, cases, _ = graded_parts()
    expected = mcl.MaxOfPartsLogit().fit(X, y, cases).summary()["std_error"]
    with_constant = np.insert(X, 0, 0.7, axis=1)
    model = mcl.MaxOfPartsLogit().fit(with_constant, y, cases)
    np.testing.assert_allclose(model.summary()["std_error"], [np.nan, *expected])


@both_ways
def test_a_weight_is_a_number_of_copies(correlated, monkeypatch):
    monkeypatch.setattr("mcl.ordinal.objective.CHUNK_PARTS", 64)
    monkeypatch.setattr("mcl.parts.logit_mixin.SCALING_ROWS", 64)
    X, y, cases, grades = graded_parts(60, effect_scale=2)
    X[::7, 1] = np.nan
    known = np.where(cases % 2, grades, None)
    weights = cases % 3
    rows = np.r_[np.flatnonzero(weights > 0), np.flatnonzero(weights > 1)]
    ids = np.r_[cases[weights > 0], -cases[weights > 1]]
    copied = mcl.MaxOfPartsLogit(correlated=correlated).fit(
        X[rows], y[rows], ids, known[rows]
    )
    weighted = mcl.MaxOfPartsLogit(correlated=correlated).fit(
        X, y, cases, known, weights
    )
    assert weighted.log_likelihood_ == pytest.approx(copied.log_likelihood_)
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(
            weighted.summary()[column], copied.summary()[column], 1e-4
        )


@pytest.mark.parametrize(
    "weights", [[1, 2, 1], [-1, -1, 1], [np.nan] * 3, [0, 0, 0], [1, 1]]
)
def test_bad_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        mcl.MaxOfPartsLogit().fit(
            [[0], [1], [2]], [0, 0, 1], list("aab"), sample_weight=weights
        )


@pytest.mark.parametrize("effect_scale", [0, 3])
@pytest.mark.parametrize("C", [1e-6, 1])
def test_the_summary_is_that_of_a_fit_without_penalty(C, effect_scale):
    X, y, cases, _ = graded_parts(300, effect_scale=effect_scale)
    ours = mcl.MaxOfPartsLogit(C=C).fit(X, y, cases).summary()
    expected = mcl.MaxOfPartsLogit(C=1e6).fit(X, y, cases).summary()
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(ours[column], expected[column], rtol=0.003)


def test_a_summary_that_was_not_computed_is_refused():
    X, y, views, _ = max_coupled()
    model = mcl.MaxCoupledLogit(views=views)
    expected = model.fit(X, y).predict_proba(X)
    without = mcl.MaxCoupledLogit(views=views, intervals=False).fit(X, y)
    assert (without.predict_proba(X) == expected).all()
    batch = mcl.MaxCoupledClassifier(mcl.MaxOfPartsLogit(), views=views).fit(X, y)
    with pytest.warns(ConvergenceWarning):
        model.set_params(max_iter=1).fit(X, y)
    for each in (without, batch.estimators_[0], model):
        with pytest.raises(ValueError, match=r"intervals=True.*base learner.*max_iter"):
            each.summary()


@pytest.mark.slow
@pytest.mark.parametrize("C", [1e-3, 1])
def test_intervals_hold_a_strong_weight_whatever_the_penalty(C):
    held = []
    for seed in range(60):
        X, y, cases, _ = graded_parts(80, seed=seed, width=1)
        model = mcl.MaxOfPartsLogit(C=C, classes=range(3))
        table = model.fit(X, y, cases).summary()
        truth = 2 * np.sqrt(2)
        held.append(table["low"][0] <= truth <= table["high"][0])
    assert np.mean(held) >= 0.9


def test_weights_that_are_no_counts_give_no_standard_errors():
    X, y, cases, _ = graded_parts()
    model = mcl.MaxOfPartsLogit().fit(X, y, cases, sample_weight=0.5 + cases % 3)
    with pytest.raises(ValueError, match="sample_weight must be whole numbers"):
        model.summary()


@pytest.mark.parametrize("seed", range(2))
def test_many_parts_do_not_make_up_for_few_cases(seed):
    """With every case's effect all but known, a threshold is as sure as their mean."""
    X, y, cases, grades = graded_parts(25, sizes=[120], effect_scale=2, seed=seed)
    table = mcl.MaxOfPartsLogit().fit(X, y, cases, grades).summary()
    error_of_mean_effect = table["estimate"][-1] / np.sqrt(25)
    np.testing.assert_allclose(table["std_error"][2:4], error_of_mean_effect, rtol=0.1)
