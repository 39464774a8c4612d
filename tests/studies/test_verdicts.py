from itertools import product

import numpy as np
import pandas as pd
import pytest

from mcl_lab.studies import claims_a, claims_b, published
from mcl_lab.studies.published import PAPER_METHODS

PAPER = published.TABLE1["all"][
    "esl-esl"
].to_numpy()  # falls from two classifiers to batch


def table(errors, repeats=4, noise=0.1):
    """Results whose MAE x 100 is errors(share)[method], give or take `noise`."""
    protocols, subsets = ["pair_first", "subject_first"], ["all", "single"]
    cells = product(protocols, [0.5, 0.1], range(repeats), subsets, range(5))
    return pd.DataFrame(
        {
            "pair": "esl-esl",
            "n_grades": 9,
            "protocol": protocol,
            "train_share": share,
            "repeat": repeat,
            "subset": subset,
            "method": PAPER_METHODS[m],
            "mae": (errors(share)[m] + noise * m * (-1) ** repeat) / 100,
        }
        for protocol, share, repeat, subset, m in cells
    )


def paper_a(results):
    return claims_a.judge_claims(results)


def paper_b(runs):
    return claims_b.judge_claims(runs.assign(is_drawn=runs.matrices == 2), [])


def outcomes(findings):
    return {
        claim: [trial.verdict for trial in trials] for claim, trials in findings.items()
    }


def test_paper_a_verdicts_follow_the_results():
    found = outcomes(paper_a(table(lambda share: PAPER)))
    assert found.pop("A5") == ["not testable"]
    assert found == {claim: ["supported"] * 2 for claim in ("A1", "A2", "A3", "A4")}
    upset = table(lambda share: PAPER[::-1] + 100 if share == 0.5 else PAPER)
    found = outcomes(paper_a(upset))
    assert [found[claim] for claim in ("A1", "A2", "A3", "A4")] == [
        ["contradicted"] * 2
    ] * 4


def test_noise_contradicts_nothing():
    noisy = outcomes(paper_a(table(lambda share: PAPER[::-1], repeats=2, noise=20)))
    assert [noisy[claim] for claim in ("A1", "A2", "A3", "A4")] == [
        ["inconclusive"] * 2
    ] * 4


def test_only_new_subjects_get_the_wider_interval():
    found = outcomes(paper_a(table(lambda share: PAPER, noise=0.8)))
    assert found["A1"] == found["A4"] == ["supported", "inconclusive"]


def test_published_figures_are_those_of_the_runs_own_pairs():
    results = table(lambda share: PAPER)
    assert paper_a(results)["A1"][0].published == "batch 8.0%, self-training 10.0%"
    own = paper_a(results.assign(pair="wine-esl"))
    assert own["A1"][0].published == "none for these pairs"


@pytest.mark.parametrize(
    ("kept", "claim", "reason"),
    [
        ("repeat == 0", "A1", "two repeats"),
        ("method != 'one_classifier'", "A3", "lacks one_classifier"),
        ("train_share == 0.1", "A1", "training on 50%"),
        ("train_share == 0.5", "A4", "training on 10%"),
        ("subset == 'all'", "A2", "no such test samples"),
    ],
)
def test_a_run_says_what_it_cannot_test(kept, claim, reason):
    trial = paper_a(table(lambda share: PAPER).query(kept))[claim][0]
    assert trial.verdict == "not testable" and reason in trial.ours


def pollen(sign, labels=(15, 25), views="real"):
    """Results in which every claim of paper B is true (sign 1) or false (sign -1)."""
    heights = {
        "control": -3,
        "bayes": 0,
        "product": 1,
        "max": 1,
        "adaptive_bayes": 5,
        "view_1": 8,
        "view_2": 8,
    }
    cells = product([2, 3], labels, range(3), [0, 30], heights)
    columns = ["matrices", "labels_per_class", "repeat", "iteration", "curve"]
    runs = pd.DataFrame(cells, columns=columns).assign(
        views=views, selection="per_view"
    )
    effect = runs.labels_per_class + runs.iteration + runs.curve.map(heights)
    effect = effect * (1 + runs.repeat / 100)
    runs = runs[(runs.curve != "control") | (runs.iteration == 0)]
    return runs.assign(accuracy=0.5 + sign * effect / 200, abstained=0.1, added=1)


def test_paper_b_verdicts_follow_the_results_under_each_condition():
    findings = paper_b(pd.concat([pollen(-1), pollen(1, views="independent")]))
    assert [len(trials) for trials in findings.values()] == [2, 8, 4, 2, 0, 2, 2]
    found = {(t.setting[0], t.verdict) for trials in findings.values() for t in trials}
    assert found == {("real views", "contradicted"), ("constructed views", "supported")}


def test_b1_is_the_papers_own_contrast():
    [trial] = paper_b(pollen(1))["B1"]
    assert trial.ours.startswith("adaptive Bayes 80.3, control 61.1")
    assert "79.94" in trial.published


def test_b2_is_judged_under_each_reading():
    readings = [pollen(sign).query(f"matrices == {n}") for sign, n in ((-1, 2), (1, 3))]
    verdicts = outcomes(paper_b(pd.concat(readings)))["B2"]
    assert verdicts == ["contradicted", "supported"] * 2


def test_paper_b_is_compared_only_at_its_own_label_counts():
    found = outcomes(paper_b(pollen(1, labels=[5])))
    assert [found[claim] for claim in ("B1", "B4", "B6", "B7")] == [
        ["not testable"]
    ] * 4


@pytest.mark.parametrize(
    ("taxa", "off", "verdicts"),
    [
        (published.GENERA, 0, ["supported"] * 2),
        (published.GENERA, 20, ["contradicted"] * 2),
        ("abcdefg", 0, ["not testable"]),
    ],
)
def test_the_controls_are_judged_only_on_the_papers_own_images(taxa, off, verdicts):
    alone = pd.DataFrame(
        {
            "per_class": n,
            "accuracy": (published.SUPERVISED.get(n, 50) + noise - off) / 100,
        }
        for n, noise in product([5, 15, 98], np.linspace(-1, 1, 3))
    )
    assert [trial.verdict for trial in claims_b.judge_controls(alone, taxa)] == verdicts


def test_no_verdict_on_what_never_happened():
    found = outcomes(paper_b(pollen(1).assign(added=0, abstained=0)))
    assert found["B1"] == found["B3"] == ["not testable"]
