"""What own_data adds for cases: the trees, odds ratios, and the range of dependence."""

import numpy as np
import pandas as pd
import pytest

import mcl_lab
from mcl_lab.tables import part_checks
from tests.datasets.make_findings import findings
from tests.pages import run_page
from tests.tables.test_own_data import BY_CASE, SMALL

CASES = {"label": "y", "grades": [0, 1], "case": "id", "views": [["size"]]}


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


def test_odds_ratios_are_those_that_made_the_data(tmp_path):
    rng = np.random.default_rng(0)
    size, kind = (
        rng.normal(size=4000),
        rng.choice(["a", "b", "c"], 4000, p=[0.25, 0.5, 0.25]),
    )
    own = 0.7 * size + (kind == "c") + rng.logistic(size=4000) > 1
    frame = pd.DataFrame(
        {"id": np.arange(2000).repeat(2), "size": 10 * size, "kind": kind}
    )
    frame["y"] = pd.Series(own.astype(int)).groupby(frame.id).transform("max")
    layout = CASES | {"views": [["size", "kind"]]}
    mcl_lab.grade_table(frame, **layout, **SMALL, dependence=0, output_dir=tmp_path)
    odds = pd.read_csv(tmp_path / "odds_ratios.csv")
    assert odds.column.tolist() == ["size", "kind: a, against b", "kind: c, against b"]
    truth = np.exp([0.07, 0, 1])
    assert ((odds.low < truth) & (truth < odds.high) & (odds.high < 3 * odds.low)).all()


@pytest.mark.slow
def test_ungraded_parts_are_shown_over_the_range_of_dependence(tmp_path):
    findings(150, 0)[0].to_csv(path := tmp_path / "t.csv", index=False)
    layout = BY_CASE | SMALL | {"part_grades": "", "dependence": 0}
    result = mcl_lab.grade_table(path, **layout)
    moves = part_checks.over_dependence(result)
    assert (
        moves.move.iloc[0] == 0 < moves.move.iloc[-1]
    )  # parts that move together near their case
    assert f"{moves.loss.iloc[-1]:.3f}" in run_page(
        "own_data", data=str(path), **layout
    )


@pytest.mark.parametrize("changes", [{"method": "trees"}, {"dependence": "estimate"}])
def test_the_trees_need_cases(changes):
    with pytest.raises(ValueError, match="need case"):
        mcl_lab.grade_table(
            findings(9, 0)[0], label="y", views=[["a"], ["b"]], **changes
        )
