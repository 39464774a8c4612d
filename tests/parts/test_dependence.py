"""By default the data choose how much the parts of a case move together."""

import numpy as np
import pytest

import mcl
from mcl.labels import NO_LABEL
from mcl.ordinal.chunk import Parts
from mcl.ordinal.objective import PenalizedLikelihood
from mcl.parts.boosting import DEPENDENCES, search_dependence
from mcl.parts.ensemble import Booster
from tests.parts.part_samples import graded_parts

SIZES = [1, 4, 6, 4, 6]
learners = pytest.mark.parametrize(
    ("learner", "independent"),
    [
        (mcl.MaxOfPartsLogit, {"correlated": False}),
        (mcl.MaxOfPartsBoosting, {"dependence": 0}),
    ],
)


def misses(model, effect_scale, seed):
    """Each new part's expected grade, and its predicted one, less the truth."""
    model.fit(*graded_parts(600, SIZES, effect_scale, seed)[:3])
    X, _, _, grades = graded_parts(3000, SIZES, effect_scale, seed=99)
    return model.predict_proba(X) @ model.classes_ - grades, model.predict(X) - grades


@learners
def test_dependent_parts_get_their_mean_grade(learner, independent):
    biases = [misses(learner(), 4, seed)[0] for seed in range(2)]
    assert abs(np.mean(biases)) < 0.15
    assert misses(learner(**independent), 4, 0)[0].mean() < -0.2


@learners
def test_independent_parts_lose_nothing(learner, independent):
    def error(model):
        errors = [misses(model, 0, seed)[1] for seed in range(2)]
        return np.abs(errors).mean()

    chosen = error(learner())
    told = error(learner(**independent))
    assert chosen <= 1.03 * told


@pytest.mark.parametrize("graded_share", [0.1, 0.5, 1])
@pytest.mark.parametrize("effect_scale", [3, 6])
def test_graded_parts_do_not_hide_the_case_effect(graded_share, effect_scale):
    X, y, cases, grades = graded_parts(300, SIZES, effect_scale)
    model = mcl.MaxOfPartsLogit().fit(
        X, y, cases, np.where(cases < 300 * graded_share, grades, None)
    )
    assert model.effect_scale_ > effect_scale / 2


def test_twenty_graded_cases_settle_what_cases_of_one_size_cannot():
    X, y, cases, grades = graded_parts(600, [3], effect_scale=4)
    known = np.where(cases < 20, grades, None)
    model = mcl.MaxOfPartsLogit().fit(X, y, cases, known)
    assert abs(np.mean(model.predict_proba(X) @ model.classes_ - grades)) < 0.15


def test_views_that_move_together_get_their_mean_grade():
    X, _, _, grades = graded_parts(1500, [4], effect_scale=4, width=1)
    absent = (np.arange(1500) % 3 == 0)[:, None] & (
        np.arange(1500)[:, None] % 4 != range(4)
    )
    X = np.where(absent, np.nan, X.reshape(-1, 4))
    grades = np.where(absent, 0, grades.reshape(-1, 4))
    model = mcl.MaxCoupledLogit(views=[[0], [1], [2], [3]])
    model.fit(X, grades.max(axis=1))
    assert abs(np.nanmean(model.predict_view_proba(X) @ model.classes_ - grades)) < 0.1


@pytest.mark.parametrize("lowest", DEPENDENCES)
def test_the_search_finds_any_valley_in_four_fits(lowest):
    tried = set()

    def loss(dependence):
        tried.add(dependence)
        return abs(dependence - lowest)

    assert search_dependence(loss) == lowest
    assert len(tried) <= 4


def test_the_slope_in_the_effects_variance_is_that_of_the_loss():
    X, y, cases, grades = graded_parts(60, effect_scale=2)
    known = np.where(np.arange(len(X)) % 5, NO_LABEL, grades)
    views = [Parts(X, cases, known)]
    labels = y[np.unique(cases, return_index=True)[1]]
    plain, with_effect = (
        PenalizedLikelihood(views, labels, np.ones(60), 1, flag)
        for flag in (False, True)
    )
    point, (chunk,) = np.array([1, -0.5, 0.3, 2]), plain.chunks
    slopes = chunk.case_slopes(
        chunk.evaluate(plain.unpack(point)), chunk.jacobians()
    ).sum(axis=0)
    gradient = plain.derivatives(point).gradient - plain.penalty @ point
    scale = 0.01
    with_slight_effect = with_effect.loss(np.r_[point, scale])
    rise = (with_slight_effect - plain.loss(point)) / scale**2
    np.testing.assert_allclose(slopes, [*gradient, rise - 1 / 8], rtol=1e-3)


def test_a_large_table_is_searched_on_a_sample_that_keeps_its_telling_cases(
    monkeypatch,
):
    X, y, cases, grades = graded_parts(900, [1] + [3] * 29, effect_scale=4)
    known = np.where((cases < 30) & (cases > 0), grades, np.nan)
    fitted = []
    fit = Booster.fit

    def recording_fit(booster, dependence):
        fitted.append(booster.known)
        return fit(booster, dependence)

    monkeypatch.setattr(Booster, "fit", recording_fit)
    monkeypatch.setattr("mcl.parts.boosting.SEARCH_CASES", 300)
    model = mcl.MaxOfPartsBoosting(max_iter=10).fit(X, y, cases, known)
    *trials, last = fitted
    assert len(last.labels) == 900
    assert {len(trial.labels) for trial in trials} == {300}
    assert np.count_nonzero(np.bincount(trials[0].cases) == 1) == 30
    assert np.count_nonzero(trials[0].grades != NO_LABEL) == 3 * 29
    assert model.dependence_ > 0

    expected = model.predict_proba(X)
    model.fit(X[::-1], y[::-1], -cases[::-1], known[::-1])
    np.testing.assert_allclose(model.predict_proba(X), expected)
