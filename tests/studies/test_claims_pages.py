"""A claims page judges the run that it is given."""

import pandas as pd
import pytest

from mcl_lab.sources import root
from mcl_lab.studies.reruns_b import check_same_curves
from tests.pages import run_page, write_tables

RELEASED = root() / "tests/released/73f2d76"


@pytest.mark.slow
def test_a_run_of_one_repeat_gets_no_verdict_and_no_published_figure(tmp_path):
    small = {"pairs": "esl-esl", "methods": "[constant, logistic]", "train_shares": 0.3}
    write_tables("table1", tmp_path / "run", **small, repeats=1, n_jobs=1)
    text = run_page(
        "table1_claims", run=str(tmp_path / "run"), output_dir=str(tmp_path / "out")
    )
    assert set(pd.read_csv(tmp_path / "out/results.csv").verdict) == {"not testable"}
    assert "logistic regression" in text
    assert "published, as printed" not in text


@pytest.mark.long
@pytest.mark.parametrize("page", ["table1", "pollen"])
def test_a_run_of_an_earlier_release_can_be_judged(page, tmp_path):
    write_tables(f"{page}_claims", tmp_path, run=str(RELEASED / page))
    verdicts = pd.read_csv(tmp_path / "results.csv")
    assert verdicts.ours.str.contains("two repeats").sum() >= 4


def test_curves_that_do_not_come_out_again_are_refused():
    stored = pd.DataFrame({"repeat": [0, 1], "accuracy": [0.5, 0.6]})
    check_same_curves(stored, stored)
    for other in (stored.assign(accuracy=0.7), stored[:1]):
        with pytest.raises(ValueError, match="do not come out again"):
            check_same_curves(other, stored)


def test_the_claims_page_repeats_the_books_own_curves_and_rival():
    results = root() / "book/results"
    again = pd.read_csv(results / "pollen_claims/readings.csv").query("matrices == 2")
    keys = ["views", "selection", "labels_per_class", "repeat", "iteration", "curve"]
    again = again.groupby(keys).accuracy.mean()
    files = [results / f"pollen/{name}.csv" for name in ("results", "independent")]
    stored = pd.concat(map(pd.read_csv, files)).set_index(keys).accuracy
    assert again.tolist() == pytest.approx(stored[again.index].tolist())

    rival = pd.read_csv(results / "pollen_claims/rival.csv")
    rival = rival.query("curve == 'rival' and labels <= 100").accuracy
    drawn = pd.read_csv(results / "pollen/baselines.csv").query("curve == 'rival'")
    assert rival.mean() == pytest.approx(drawn.accuracy.mean())
