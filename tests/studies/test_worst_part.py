from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import mcl
from mcl.datasets import graded_parts as data
from mcl.datasets.downloads import fetch
from mcl_lab.studies import data as book_data
from mcl_lab.studies import part_methods, part_scores, part_show
from mcl_lab.studies.part_methods import Forecast, pooled_features
from tests.pages import on_invented, variables
from tests.parts.part_samples import graded_parts


def Learners(train, test):
    return part_methods.Learners(train, test, tree_settings={})


def synthetic(n_cases, sizes=(1, 2, 3, 4), **options):
    X, _, cases, grades = graded_parts(n_cases, sizes, **options)
    kinds = np.arange(len(X)) % 3
    return data.GradedParts(
        X, grades, cases, kinds, 3, earlier_grades=(X[:, 0] > 0).astype(int)
    )


@pytest.mark.slow
@pytest.mark.needs("crashes")
def test_a_crash_has_the_recorded_grade_of_its_worst_casualty():
    crashes = data.load_crashes()
    recorded = pd.read_csv(fetch(data.CRASHES)).collision_severity
    assert (np.array(["Slight", "Serious", "Fatal"])[crashes.y] == recorded).all()
    assert len(crashes.X) == 20435
    assert len(crashes.sizes) == 15645
    assert (crashes.sizes > 1).sum() == 3139


@pytest.mark.slow
@pytest.mark.needs("bridges")
def test_a_bridge_has_the_recorded_grade_of_its_worst_part():
    bridges = data.load_bridges()
    records, earlier = (
        data._read_inventory(f) for f in (data.BRIDGES_2017, data.BRIDGES_2007)
    )
    in_both_years = records[1].index.intersection(earlier[1].index)
    recorded = records[0].CAT23[in_both_years].sort_index()
    assert (bridges.labels == 8 - recorded.astype(int).clip(4, 8)).all()
    assert bridges.sizes.tolist() == [3] * 3723
    assert bridges.is_replaced.sum() == 3 * 114
    assert np.isnan(bridges.X).any(axis=1).sum() == 3 * 20
    assert np.nanmax(bridges.X) < 200  # a year of 0 would make an age of 2007
    n_known = np.isfinite(bridges.with_a_view_per_kind().X).sum(axis=0)
    assert n_known.min() == 3723 - 18


@pytest.mark.needs("patients")
def test_a_finding_has_the_columns_of_its_kind():
    patients = data.load_patients()
    assert (len(patients.sizes), patients.sizes.max()) == (1446, 13)
    for kind, view in enumerate(patients.views):
        is_absent = np.isnan(patients.X[:, view]).all(axis=1)
        assert (is_absent == (patients.kinds != kind)).all()
        assert (
            np.nanmin(patients.X[:, view][:, :2]) == 1
        )  # density and subtlety start at 1


def test_pooling_passes_over_a_gap_and_counts_another_kind_as_zero():
    X = np.array([[2, 4, np.nan], [4, np.nan, np.nan], [np.nan, np.nan, 9]])
    case = np.zeros(3, dtype=int)
    kinds = np.array([0, 0, 1])
    views = [slice(2), slice(2, 3)]
    parts = data.GradedParts(X, case, case, kinds, 2, views)
    assert pooled_features(parts).tolist() == [[2, 2, 3, 4, 4, 9, 3]]


def test_a_split_keeps_cases_whole_and_apart():
    parts = synthetic(40)
    train, test = parts.split(15, np.random.RandomState(0))
    assert len(train.sizes) == 15
    assert test.sizes.min() > 1
    assert not set(train.X[:, 0]) & set(test.X[:, 0])
    for side in (train, test):
        rows = pd.Index(parts.X[:, 0]).get_indexer(side.X[:, 0])
        assert (side.y == parts.y[rows]).all()
        assert (side.sizes[side.cases] == parts.sizes[parts.cases[rows]]).all()


def test_batch_on_two_kinds_is_the_papers(monkeypatch):
    monkeypatch.setattr("mcl.parts.tuning.PENALTIES", (1.0,))
    X, _, cases, grades = graded_parts(90, sizes=[1, 2])
    parts = data.GradedParts(
        X, grades, cases, np.arange(len(X)) % 2, 3
    ).with_a_view_per_kind()
    wide = pd.DataFrame(parts.X).groupby(cases).max().to_numpy()
    logit = mcl.MaxCoupledLogit(
        views=[slice(None)], classes=range(3), decision="median"
    )
    papers = mcl.MaxCoupledClassifier(logit, views=parts.views).fit(wide, parts.labels)
    assert papers.n_iter_ > 1
    ours = Learners(parts, parts).batch().parts
    for kind, model in enumerate(papers.estimators_):
        rows = parts.kinds == kind
        np.testing.assert_allclose(ours[rows], model.predict_proba(X[rows]), atol=1e-6)


@pytest.mark.slow
def test_learners_see_no_grade_that_they_were_not_given():
    train, test = synthetic(120).split(80, np.random.RandomState(0))
    # The same labels, and the same parts' grades in the first ten cases.
    hidden = np.where(train.cases < 10, train.grades, train.y)
    other = data.GradedParts(train.X, hidden, train.cases, train.kinds, 3)
    first, second = (
        [
            own.likelihood(10),
            own.graded_alone(10),
            *own.baselines().values(),
            own.likelihood(20),
        ]
        for own in (Learners(train, test), Learners(other, test))
    )
    same = [
        np.array_equal(a.cases, b.cases) for a, b in zip(first, second, strict=True)
    ]
    assert same == [True] * 8 + [False]


def test_scores_by_hand():
    grades = np.array([0, 1, 0, 1])
    cases = np.array([0, 0, 1, 1])
    test = data.GradedParts(np.zeros((4, 1)), grades, cases, [], 2)
    parts = np.array([[0.75, 0.25], [0.25, 0.75], [0.75, 0.25], [0.75, 0.25]])
    forecast = Forecast(np.array([[0.2, 0.8], [0.6, 0.4]]), parts)
    assert part_scores.measures(forecast, test) == pytest.approx(
        {
            "case_mae": 0.5,
            "case_log_loss": -np.log(0.8 * 0.4) / 2,
            "case_bias": -0.4,
            "part_mae": 0.25,
            "part_log_loss": -np.log(0.75**3 * 0.25) / 4,
            "part_bias": -0.125,
            "worst_named": 0.75,
        }
    )
    bins = [list(row.values()) for row in part_scores.calibration(forecast, test)]
    assert bins[2:] == [["part", 2, 3, 0.75, 1], ["part", 7, 1, 0.75, 1]]


def test_further_scores_by_hand():
    grades = np.array([0, 1, 1, 1])
    cases = np.array([0, 0, 1, 1])
    test = data.GradedParts(
        np.zeros((4, 1)), grades, cases, [], 2, is_replaced=cases == 1
    )
    parts = np.tile([0.75, 0.25], (4, 1))
    given_label = np.full((4, 2), 0.5)
    forecast = Forecast(None, parts, given_label, dependence=0.4)
    assert part_scores.further_measures(forecast, test) == pytest.approx(
        {
            "dependence": 0.4,
            "given_log_loss": np.log(2),
            "given_above_lowest": 2 / 3,
            "replaced_mae": 1,
            "kept_mae": 0.5,
        }
    )


@pytest.mark.slow
def test_the_chosen_trees_are_the_estimators_and_only_the_oracle_sees_grades():
    train, test = synthetic(300, effect_scale=3).split(200, np.random.RandomState(0))
    hidden = data.GradedParts(train.X, train.y, train.cases, train.kinds, 3)
    first, second = (
        own.like_with_like(own.baselines() | {("likelihood", 0): own.likelihood()})
        for own in (Learners(train, test), Learners(hidden, test))
    )
    differ = [
        entry for entry in first if (first[entry].parts != second[entry].parts).any()
    ]
    assert differ == [("trees_oracle", 200)]
    model = mcl.MaxOfPartsBoosting(dependence="estimate").fit(
        train.X, train.y, train.cases
    )
    assert first["trees", 0].dependence == model.dependence_ > 0
    assert (first["trees", 0].parts == model.predict_proba(test.X)).all()


@pytest.mark.slow
def test_without_earlier_grades_no_forecast_depends_on_them():
    plain = synthetic(120)
    steps = plain.grades[:, None] > np.arange(2)
    told = replace(
        plain, X=np.column_stack([plain.X, steps]), earlier_grades=plain.grades
    )
    first, second = (
        Learners(*parts.split(80, np.random.RandomState(0))).without_earlier_grades()
        for parts in (plain, told)
    )
    assert len(first) == 3 and all(
        (first[e].parts == second[e].parts).all() for e in first
    )


@pytest.fixture(scope="module")
def odd_page():
    parts = {
        "crashes": synthetic(260),
        "bridges": synthetic(130, sizes=[3], effect_scale=2),
    }
    parts["bridges"] = replace(parts["bridges"], is_replaced=parts["bridges"].cases < 9)
    values = {
        "train_crashes": 200,
        "train_bridges": 100,
        "few_graded": 7,
        "graded": [1],
    }
    with mock.patch.object(book_data, "load", parts.get):
        return variables("worst_part", **values, repeats=1, n_jobs=1)


def test_verdicts_follow_the_widened_interval():
    losses = {("likelihood", 0): [0.4, 0.5, 0.6], ("oracle", 20): [0.5, 0.62, 0.74]}
    rows = [
        ("toy", repeat, *entry, "part_mae", value)
        for entry, values in losses.items()
        for repeat, value in enumerate(values)
    ]
    results = pd.DataFrame(
        rows, columns=["data", "repeat", "method", "graded", "measure", "value"]
    )
    narrow, wide = (
        part_show.Scoreboard(results, "toy", synthetic(n)).compare(*losses, "part_mae")
        for n in (40, 200)
    )
    assert (f"{narrow.difference:.3f}", narrow.verdict) == ("-0.120 ± 0.099", "better")
    assert wide.verdict == "not clear"


@pytest.mark.slow
def test_the_page_follows_odd_settings(odd_page):
    found = odd_page.bridges
    assert sum(found.times_chosen()) == 1
    assert not {("single_parts", 0), ("sized", 0)} & set(found.entries)
    assert (
        found.means()["part error"].count() == len(found.means()) - 2
    )  # all but the pooled
    assert {n for method, n in found.entries if method == "correlated"} == {0, 1, 7}


@pytest.mark.slow
def test_tree_settings_reach_every_tree_of_the_page(odd_page, monkeypatch):
    depths = []
    fit = mcl.MaxOfPartsBoosting.fit

    def recording_fit(model, *arguments):
        depths.append(model.max_depth)
        return fit(model, *arguments)

    monkeypatch.setattr(mcl.MaxOfPartsBoosting, "fit", recording_fit)
    monkeypatch.setitem(odd_page.tree_settings, "max_depth", 1)
    monkeypatch.setitem(odd_page.tree_settings, "learning_rate", 1)
    odd_page.bridge_split(0)
    odd_page.crash_split(0)
    odd_page.one_draw("always 3", 0.0, 0)
    assert len(depths) > 15
    assert set(depths) == {1}


@pytest.mark.slow
def test_the_top_figure_has_the_best_rival_and_the_trees_oracle(odd_page):
    figure = part_show.rivals_figure(odd_page.panels)
    names = {label.get_text() for label in figure.axes[0].get_yticklabels()}
    assert names >= {"trees, mean of two", "trees, oracle", "grades unchanged"}


@pytest.fixture(scope="module")
def mammography():
    errors = {"two_classifiers": 0.6, "batch": 0.5, "oracle": 0.2, "median_grade": 0.7}
    errors |= {"logit_two_classifiers": 0.3, "logit_batch": 0.35, "logit_exact": 0.3}

    def one_repeat(single_share, repeat):
        samples = "real" if single_share is None else "constructed"
        return [
            {
                "method": method,
                "measure": f"mae_{measure}",
                "value": value * (1 + 1e-3 * (-1) ** repeat),  # or there is no interval
                "samples": samples,
            }
            for method, value in errors.items()
            for measure in ("all", "mass", "calc")
        ]

    return on_invented("mammography", None, one_repeat, repeats=2, train_share=0.1)


@pytest.mark.slow
@pytest.mark.needs("patients")
def test_coupling_is_credited_within_one_learner(mammography):
    rows = mammography.study.comparisons["coupling"]
    differences = [row.difference.mean for row in rows]
    assert differences == pytest.approx([-0.1, 0.05, 0] * 2)
    assert [row.verdict for row in rows] == ["better", "worse", "not clear"] * 2


@pytest.mark.slow
@pytest.mark.needs("mass", "calc")
def test_a_patient_has_her_worst_finding_of_each_kind(mammography):
    patients = mammography.as_patients(mammography.merged)
    for v, kind in enumerate(("mass", "calc")):
        findings = mcl.datasets.load_findings(kind)
        assert set(findings.grades) <= set(range(5))
        for name, grade in zip(
            patients.subjects[:, v], patients.view_grades[:, v], strict=True
        ):
            assert grade == findings.grades[
                findings.subjects == name.split(" ")[-1]
            ].max(initial=-1)
    both = patients.subjects[patients.has_both]
    assert len(both) > 50 and (both[:, 0] == both[:, 1]).all()
