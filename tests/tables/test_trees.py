"""The trees, the odds ratios, and when the parts' grades are given."""

import numpy as np
import pandas as pd
import pytest

import mcl_lab
from mcl_lab.tables import part_checks, show
from tests.datasets.make_findings import findings
from tests.pages import run_page
from tests.tables.rivals import only
from tests.tables.test_own_data import BY_CASE, SMALL

CASES = {"label": "y", "grades": [0, 1], "case": "id", "views": [["size"]]}
VIEWS = {"label": "y", "grades": [0, 1, 2], "views": [["a", "b"], ["c", "d"]]} | SMALL
QUICK = ["constant", "ordinal", "likelihood"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def normal(n_rows, seed=0):
    values = np.random.default_rng(seed).normal(size=(n_rows, 4))
    return pd.DataFrame(values, columns=list("abcd"))


@only(*QUICK, "trees")
def test_the_trees_learn_a_curve_in_each_view(tmp_path):
    frame = normal(900)
    own = np.digitize(frame[["a", "c"]].abs(), [0.7, 1.3])
    frame["y"] = own.max(axis=1)
    options = {"folds": 3, "dependence": 0, "output_dir": tmp_path}
    result = mcl_lab.grade_table(frame[:400], **VIEWS | options)
    assert result.method == "trees" and not (tmp_path / "model.npz").exists()
    later = mcl_lab.load_run(tmp_path).predict(frame[400:])
    assert (later.prediction.astype(int) == frame.y[400:]).mean() > 0.9
    assert (later.view_2_grade.astype(int) == own[400:, 1]).mean() > 0.85
    assert set(later.cause[(own[400:] == [0, 2]).all(axis=1)].mode()) == {"c, d"}


@pytest.mark.slow
def test_the_trees_answer_where_no_line_fits_and_are_kept_as_plain_data(tmp_path):
    size = np.random.default_rng(0).uniform(0, 10, 1200)
    frame = pd.DataFrame({"id": np.arange(400).repeat(3), "size": size})
    is_bad = (size > 4) & (size < 6)
    frame["y"] = pd.Series(is_bad.astype(int)).groupby(frame.id).transform("max")
    options = SMALL | {"folds": 5, "dependence": 0.2, "output_dir": tmp_path}
    result = mcl_lab.grade_table(frame, **CASES, **options)
    assert result.method == "trees" and result.model.fit.model.dependence_ == 0.2
    assert (result.predictions.part_grade.astype(int) == is_bad).mean() > 0.97
    again = mcl_lab.load_run(tmp_path).predict(frame)
    pd.testing.assert_frame_equal(again, result.predictions[again.columns])
    files = [
        pd.read_csv(tmp_path / f"results{name}.csv")
        for name in ("", "_trees", "_curves")
    ]
    assert set(files[1].method) == {"trees"} and sum(map(len, files)) == len(
        result.errors
    )


@only(*QUICK)
def test_odds_ratios_are_those_that_made_the_data(tmp_path):
    rng = np.random.default_rng(0)
    size = rng.normal(size=4000)
    kind = rng.choice(["a", "b", "c"], 4000, p=[0.25, 0.5, 0.25])
    own = 0.7 * size + (kind == "c") + rng.logistic(size=4000) > 1
    frame = pd.DataFrame(
        {"id": np.arange(2000).repeat(2), "size": 10 * size, "kind": kind}
    )
    frame["y"] = pd.Series(own.astype(int)).groupby(frame.id).transform("max")
    layout = CASES | {"views": [["size", "kind"]]}
    mcl_lab.grade_table(frame, **layout, **SMALL, correlated=False, output_dir=tmp_path)
    odds = pd.read_csv(tmp_path / "odds_ratios.csv")
    assert odds.column.tolist() == ["size", "kind: a, against b", "kind: c, against b"]
    truth = np.exp([0.07, 0, 1])
    assert ((odds.low < truth) & (truth < odds.high) & (odds.high < 3 * odds.low)).all()


@pytest.mark.slow
def test_ungraded_parts_are_shown_over_the_range_of_dependence(tmp_path):
    findings(150, 0)[0].to_csv(path := tmp_path / "t.csv", index=False)
    layout = BY_CASE | SMALL | {"part_grades": "", "dependence": 0}
    result = mcl_lab.grade_table(path, **layout)
    moves = part_checks.over_dependence(result.rows, result.design)
    assert (
        moves.move.iloc[0] == 0 < moves.move.iloc[-1]
    )  # parts that move together near their case
    assert f"{moves.loss.iloc[-1]:.3f}" in run_page(
        "own_data", data=str(path), **layout
    )


def noisy_grades(frame):
    noise = np.random.default_rng(1).logistic(size=(len(frame), 2))
    scores = 1.5 * frame[["a", "c"]] + noise
    return frame.assign(y=np.digitize(scores.max(axis=1), [0.5, 2.5]))


@only(*QUICK)
def test_copies_of_a_subjects_row_make_no_interval_narrower():
    def widths(frame, **options):
        odds = mcl_lab.grade_table(frame, **VIEWS, correlated=False, **options).drivers
        return np.log(odds.high / odds.low)

    once = noisy_grades(normal(150))
    five_times = once.loc[once.index.repeat(5)]
    ratios = widths(five_times, subject="index") / widths(once)
    assert ratios.between(0.7, 1.6).all()  # taken as unrelated, they would be 0.45


@only(*QUICK)
def test_a_column_that_separates_the_grades_has_no_odds_ratio():
    frame = noisy_grades(normal(200))
    frame["b"] = np.where((frame.y == 2) & (frame.index < 100), "X", "")
    result = mcl_lab.grade_table(frame, **VIEWS, correlated=False)
    odds = result.drivers.set_index("column")
    assert odds.odds_ratio.isna().tolist() == [False, True, False, False]
    assert odds.weight["b"] > 0 and "left out" in show.drivers(result)[1]


@pytest.mark.parametrize("correlated", ["auto", False])
@only(*QUICK)
def test_cases_of_one_size_have_no_grades_of_parts_until_the_reader_decides(
    tmp_path, correlated
):
    frame = noisy_grades(normal(200))
    options = {"method": "likelihood", "correlated": correlated, "output_dir": tmp_path}
    result = mcl_lab.grade_table(frame, **VIEWS, **options)
    is_withheld = correlated == "auto"
    for answers in (result.predictions, mcl_lab.load_run(tmp_path).predict(frame)):
        of_parts = answers[["view_1_grade", "cause", "cause_probability"]]
        assert of_parts.isna().all(axis=None) == is_withheld
        assert answers.prediction.notna().all()
    assert result.drivers.odds_ratio.isna().all() == is_withheld
    assert ("set correlated to false" in show.to_check(result)[-1]) == is_withheld


@only(*QUICK, "product")
def test_grades_of_parts_that_fail_their_check_are_withheld():
    frame = normal(400)
    frame["y"] = np.digitize(frame.a, [-0.5, 0.5])
    known = frame.y.where(frame.index < 60)  # both views have the label's grade
    frame = frame.assign(first=known, second=known)
    options = {"part_grades": ["first", "second"], "method": "product"}
    result = mcl_lab.grade_table(frame, **VIEWS, **options)
    assert result.predictions.view_2_grade.isna().all()
    assert show.to_check(result)[-1].endswith("the causes are left blank.")
