"""Tables built from invented results, whose right values are known."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

from mcl_lab import page
from mcl_lab.comparisons import ACCURACY, ERROR, as_records, as_table, compare
from mcl_lab.studies import plots
from tests.pages import definitions, on_invented


def test_a_comparison_is_paired_and_knows_which_way_is_better():
    ours = pd.Series([0.3, 0.5, 0.71, 9.0], name="ours")
    rival = pd.Series([0.4, 0.6, 0.8, None], name="rival")
    rows = [
        compare(ours, rival, ERROR, "toys"),
        compare(ours, rival, ERROR, "few", tries=1000),
    ]
    assert as_table(rows)[0].loc["ours against rival", "toys"].tolist() == [
        *("0.503", "0.600", "-0.097 ± 0.014", "better")
    ]
    assert as_records({"all": rows}).verdict.tolist() == ["better", "not clear"]
    assert compare(ours, rival, ACCURACY).verdict == "worse"


def test_every_row_of_a_table_has_its_name_and_every_column(monkeypatch):
    shown = []
    monkeypatch.setattr(
        page, "display", lambda data, **_: shown.append(data["text/html"])
    )
    index = pd.MultiIndex.from_tuples([("<a>", "x"), ("<a>", "y"), ("b", "x")])
    page.table(pd.DataFrame({"n": [1, 2, 3], "share": [0.5, None, 1]}, index), "Toys.")
    rows = BeautifulSoup(shown[0], "html.parser").select("tbody tr")
    assert [[cell.text for cell in row] for row in rows] == [
        *(["<a>"], ["x", "1", "0.5"], ["y", "2", "–"], ["b"], ["x", "3", "1"])
    ]


def coupling_page(error):
    settings = {"pairs": "esl-esl", "single_shares": [0.8, 0.1], "repeats": 4}
    names = list(definitions("coupling", **settings).models)

    def one_repeat(pair, single_share, repeat):
        errors = {
            name: error(single_share, *name.split(), (-1) ** repeat) for name in names
        }
        return [{"model": name, "mae": value / 100} for name, value in errors.items()]

    return on_invented("coupling", one_repeat, **settings).study.comparisons


@pytest.mark.slow
def test_coupling_credits_each_gain_to_what_differs():
    def error(share, learner, kind, wobble):
        lacks_rows = kind == "none" and share == 0.1
        effect = 6 * (learner == "svm") + 20 * lacks_rows + 2 * (kind == "exact")
        return 30 + effect * (1 + wobble / 100)

    def leads(*sides):
        return [
            (round(row.lead.mean, 9), row.verdict) for row in rows if row[:2] == sides
        ]

    rows = [row for group in coupling_page(error).values() for row in group]
    none = "no coupling, with the ordinal logit"
    assert leads("batch", none) == [(0, "not clear"), (0.2, "better")]
    assert (
        leads("exact (ours)", "batch, with the ordinal logit") == [(-0.02, "worse")] * 2
    )
    assert leads("ordinal logit", "SVM, with batch") == [(0.06, "better")] * 3


@pytest.mark.slow
def test_coupling_compares_learners_on_the_splits_that_both_ran():
    def error(share, learner, kind, wobble):
        return float("nan") if learner == "svm" and wobble < 0 else 30 + wobble

    row = coupling_page(error)["learners"][0]
    assert (row.first, row.difference.repeats) == (pytest.approx(0.31), 2)


@pytest.mark.slow
def test_the_steps_of_the_map_add_up_to_its_gain():
    accuracy = {
        "nothing": {2: 50, 15: 70},
        "random_rows": {2: 80, 15: 80},
        "random_rows_same_classes": {2: 80, 15: 79},
        "selected_rows": {2: 75, 15: 73},
        "pseudo_labels": {2: 60, 15: 65},
    }

    def one_cell(dataset, C, labels, repeat):
        factor = 1 + (-1) ** repeat / 1000  # or the repeats would give no interval
        scores = {
            added: factor * each[labels] / 100 for added, each in accuracy.items()
        }
        return [
            {"added": added, "accuracy": scores[added], "rows_added": 1}
            for added in scores
        ]

    small = {
        "rounds": 0,
        "repeats": 2,
        "taxa_sets": 1,
        "repeats_per_set": 1,
        "dependences": 0,
    }
    page = on_invented("dependence", one_cell, map_labels=2, penalties=1, **small)
    assert page.steps.mean().tolist() == pytest.approx([10, -1, -6, -8, -5])
    assert [row.verdict for row in page.study.comparisons["cells"]] == [
        "better",
        "worse",
    ] * 3


def test_a_band_from_two_repeats_stays_within_what_is_possible():
    ax = Figure().subplots()
    rows = pd.DataFrame(
        {"round": [0, 0, 1, 1], "accuracy": [0.5, 0.9] * 2, "curve": "product"}
    )
    plots.curves(ax, rows, "round", "accuracy", "curve", limits=(0, 100))
    assert tuple(ax.dataLim.intervaly) == (0, 100)
