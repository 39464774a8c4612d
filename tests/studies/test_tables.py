"""Sentences built from invented results, whose right wording is known."""

from itertools import product

import pandas as pd
import pytest
from matplotlib.figure import Figure

from mcl_lab.studies.choices import run as choices
from mcl_lab.studies.choices import show as choices_report
from mcl_lab.studies.coupling import run as coupling
from mcl_lab.studies.coupling.show import Report
from mcl_lab.studies.dependence import show_map as gain_map
from mcl_lab.studies.shared import plots


def coupling_report(error):
    shares = [0.8, 0.1]
    cells = product(["esl-esl"], shares, coupling.CELLS, range(4))
    rows = [(p, s, *cell, r, error(s, *cell, (-1) ** r) / 100) for p, s, cell, r in cells]
    settings = coupling.Settings(pairs=["esl-esl"], single_shares=shares)
    return Report(settings, pd.DataFrame(rows, columns=coupling.COLUMNS))


def test_coupling_credits_each_gain_to_what_differs():
    def error(share, learner, kind, wobble):
        lacks_rows = kind == "none" and share == 0.1
        return 30 + 6 * (learner == "svm") + 20 * lacks_rows + (kind == "exact") * (wobble - 1)

    report = coupling_report(error)
    assert "error of 0.0 ± 0.0 when 80% of samples" in report.when_it_pays()
    assert "20.0 ± 0.0 when 10% of samples" in report.when_it_pays()
    assert report.when_it_pays().endswith("a clear gain at 10%, and not clear at 80%.")
    assert "saves a further +1.0 over batch" in report.what_exact_adds()
    assert report.what_exact_adds().endswith("not clear at any share that we tried.")
    assert "36.0 on the paper's SVMs" in report.what_the_learner_adds()
    assert "ordinal logit, gives 30.0" in report.what_the_learner_adds()


def test_coupling_compares_learners_on_the_splits_that_both_ran():
    def error(share, learner, kind, wobble):
        return float("nan") if learner == "svm" and wobble < 0 else 30 + wobble

    sentence = coupling_report(error).what_the_learner_adds()
    assert "on the 2 splits that both learners ran" in sentence
    assert "ordinal logit, gives 31.0" in sentence


def test_coupling_says_so_when_our_model_loses():
    report = coupling_report(lambda share, learner, kind, wobble: 30 + 2 * (kind == "exact"))
    assert "saves a further -2.0 over batch" in report.what_exact_adds()
    assert "a clear loss at every share" in report.what_exact_adds()
    assert "clearly beats batch in 0 and clearly loses in 2" in report.ties_and_losses()


def test_the_map_names_only_clear_effects_and_its_steps_add_up():
    accuracy = {
        "nothing": {2: 50, 15: 70},
        "random_rows": {2: 80, 15: 80},
        "random_rows_same_classes": {2: 80, 15: 80},
        "selected_rows": {2: 75, 15: 73},
        "pseudo_labels": {2: 60, 15: 65},
    }
    results = pd.DataFrame(
        {"dataset": "pollen", "C": 1.0, "labels_per_class": n, "repeat": r, "added": added}
        | {"accuracy": (accuracy[added][n] + r) / 100}
        for n, r, added in product([2, 15], range(3), accuracy)
    )
    steps = gain_map.steps(results)
    means = steps.map(lambda step: step.mean)
    assert means.iloc[:, 1:].sum(axis=1).tolist() == pytest.approx([10, -5])
    assert gain_map.where_it_helps(steps) == [
        "Co-training on stand-in pollen: at C = 1 it clearly helps with 2 and hurts with 15 "
        "labels per class."
    ]
    assert gain_map.causes(steps, 15)[0].endswith(
        "co-training's choice of rows (-7.0 ± 0.0) and wrong labels (-8.0 ± 0.0)."
    )


def test_the_range_of_errors_leaves_out_the_stretched_scale():
    errors = dict.fromkeys(choices.PAPER_A, 0.3) | {
        "grades stretched": 0.9,
        "half the samples": 0.4,
    }
    cells = product(errors, range(2), choices.METHODS)
    rows = [("A", choice, "esl-esl", r, method, errors[choice]) for choice, r, method in cells]
    section = choices_report.paper_a(pd.DataFrame(rows, columns=choices.COLUMNS))
    assert section.sentences[0].endswith("to 40.0 (half the samples).")


def test_a_band_from_two_repeats_stays_within_what_is_possible():
    ax = Figure().subplots()
    rows = pd.DataFrame({"round": [0, 0, 1, 1], "accuracy": [0.5, 0.9] * 2, "curve": "product"})
    plots.curves(ax, rows, "round", "accuracy", "curve", limits=(0, 100))
    assert tuple(ax.dataLim.intervaly) == (0, 100)
