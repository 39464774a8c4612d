from itertools import product

import numpy as np
import pandas as pd
import pytest

from mcl_lab.studies import claims_a, claims_b, published
from mcl_lab.studies.claims_b import Results
from mcl_lab.studies.published import PAPER_METHODS

PAPER = published.TABLE1["all"]["esl-esl"].to_numpy()  # falls from two classifiers to batch


def table(errors, repeats=4, noise=0.1):
    """Results whose MAE x 100 is errors(share)[method], give or take `noise` per method."""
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
    return claims_a.judge_claims(results.assign(seed=0))


def paper_b(results):
    return claims_b.judge_claims([results])


def outcomes(findings):
    return {claim: [trial.verdict for trial in trials] for claim, trials in findings.items()}


def test_paper_a_verdicts_follow_the_results():
    found = outcomes(paper_a(table(lambda share: PAPER)))
    assert found.pop("A5") == ["not testable"]
    assert found == {claim: ["supported"] * 2 for claim in ("A1", "A2", "A3", "A4")}
    upset = table(lambda share: PAPER[::-1] + 100 if share == 0.5 else PAPER)
    found = outcomes(paper_a(upset))
    assert [found[claim] for claim in ("A1", "A2", "A3", "A4")] == [["contradicted"] * 2] * 4


def test_noise_contradicts_nothing():
    noisy = outcomes(paper_a(table(lambda share: PAPER[::-1], repeats=2, noise=20)))
    assert [noisy[claim] for claim in ("A1", "A2", "A3", "A4")] == [["inconclusive"] * 2] * 4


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


def pollen(sign, labels=(15, 25)):
    """Results in which every claim of paper B is true (sign 1) or false (sign -1)."""
    heights = {"bayes": 0, "product": 1, "max": 1, "adaptive_bayes": 5, "view_1": 8, "view_2": 8}
    cells = product(labels, range(3), [0, 30], heights)
    curves = pd.DataFrame(cells, columns=["labels_per_class", "repeat", "iteration", "curve"])
    effect = curves.labels_per_class + curves.iteration + curves.curve.map(heights)
    curves = curves.assign(accuracy=0.5 + sign * effect / 200, abstained=0.1, added=1)
    supervised = pd.DataFrame(
        {"labels": n, "accuracy": (published.SUPERVISED.get(n, 50) + noise) / 100 - (sign < 0) / 5}
        for n, noise in product([*(7 * n for n in labels), 686], np.linspace(-1, 1, 3))
    )
    readings = pd.concat(curves.assign(matrices=n) for n in (2, 3))
    return Results(curves, readings, supervised, dict.fromkeys(published.GENERA, 196), "toys")


@pytest.mark.parametrize(("sign", "expected"), [(1, "supported"), (-1, "contradicted")])
def test_paper_b_verdicts_follow_the_results_and_name_their_images(sign, expected):
    findings = paper_b(pollen(sign))
    assert [len(trials) for trials in findings.values()] == [2, 4, 2, 1, 3, 1, 1]
    assert {t.worded for trials in findings.values() for t in trials} == {f"{expected} on toys"}


def test_b2_is_judged_under_each_reading():
    readings = [pollen(sign).readings.query(f"matrices == {n}") for sign, n in ((-1, 2), (1, 3))]
    found = outcomes(paper_b(pollen(1)._replace(readings=pd.concat(readings))))
    assert found["B2"] == ["contradicted"] * 2 + ["supported"] * 2


def test_paper_b_is_compared_only_at_its_own_label_counts_and_images():
    findings = paper_b(pollen(1, labels=[5])._replace(counts=dict.fromkeys("abcdefg", 196)))
    assert [(t.setting, t.verdict) for t in findings["B5"]] == [
        ("686 labels in all", "not testable")
    ]
    assert findings["B1"][0].published == "stated, no numbers"
    assert [outcomes(findings)[claim] for claim in ("B4", "B6", "B7")] == [["not testable"]] * 3


def test_no_verdict_on_co_training_where_it_labelled_nothing():
    def idle(*labels):
        curves = pollen(1).curves
        return pollen(1)._replace(curves=curves.assign(added=~curves.labels_per_class.isin(labels)))

    assert [t.setting for t in paper_b(idle(25))["B1"]] == ["15 labels per class"]
    assert outcomes(paper_b(idle(15, 25)))["B1"] == ["not testable"]
