from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mcl.evaluation.intervals import estimate
from mcl.evaluation.methods import PAPER_METHODS
from mcl.experiments import published, verdicts
from mcl.experiments.pollen import Results


def test_interval_is_students():
    sample = [1.0, 2.0, 4.0, 5.0]
    low, high = stats.ttest_1samp(sample, 0).confidence_interval()
    assert estimate(sample).margin == pytest.approx((high - low) / 2)
    assert estimate(sample, overlap=0.75).margin == pytest.approx(high - low)
    assert [estimate(s).sign for s in (sample, [-2, -2.1], [-1, 2], [5], [0, 0])] == [
        1,
        -1,
        0,
        0,
        0,
    ]
    assert [f"{estimate(s):+.1f}" for s in (sample, [-0.01], [])] == ["+3.0 ± 2.9", "+0.0", "–"]


def table(errors, repeats=4):
    """Results whose MAE x 100 is errors(protocol, share)[method], give or take a little."""
    cells = product(
        ["pair_first", "subject_first"], [0.5, 0.1], range(repeats), ["all", "single"], range(5)
    )
    return pd.DataFrame(
        {
            "pair": "esl-esl",
            "n_grades": 9,
            "protocol": protocol,
            "train_share": share,
            "repeat": repeat,
            "subset": subset,
            "method": PAPER_METHODS[m],
            "mae": (errors(protocol, share)[m] + 0.1 * m * (-1) ** repeat) / 100,
            "seconds": m + 1,
        }
        for protocol, share, repeat, subset, m in cells
    )


def outcomes(findings):
    return [finding.verdict for finding in findings.values()]


def test_paper_a_verdicts_follow_the_results():
    paper = published.TABLE1["all"]["esl-esl"].to_numpy()
    assert outcomes(verdicts.paper_a(table(lambda *_: paper))) == ["held"] * 4 + ["partly held"]
    upset = table(lambda protocol, share: paper[::-1] + 100 if share == 0.5 else paper)
    assert outcomes(verdicts.paper_a(upset)) == ["did not hold"] * 5
    mixed = table(lambda protocol, share: paper if protocol == "pair_first" else paper[::-1])
    assert outcomes(verdicts.paper_a(mixed))[:3] == ["partly held"] * 3
    assert outcomes(verdicts.paper_a(table(lambda *_: paper, repeats=1))) == ["not testable"] * 5
    assert outcomes(verdicts.paper_a_times(mixed)) == ["held"]
    assert outcomes(verdicts.paper_a_times(mixed.assign(seconds=1 / mixed.seconds))) == [
        "did not hold"
    ]


@pytest.mark.parametrize(("sign", "expected"), [(1, "held"), (-1, "did not hold")])
def test_paper_b_verdicts_follow_the_results(sign, expected):
    cells = product([15, 25], range(3), [0, 30], ["product", "max", "bayes", "adaptive_bayes"])
    curves = pd.DataFrame(cells, columns=["labels_per_class", "repeat", "iteration", "curve"])
    effect = curves.labels_per_class + curves.iteration + 5 * (curves.curve == "adaptive_bayes")
    curves = curves.assign(accuracy=0.5 + sign * effect / 200, abstained=0.1)
    supervised = pd.DataFrame(
        {"labels": n, "accuracy": (value + noise) / 100 - (sign < 0) / 10}
        for (n, value), noise in product(published.SUPERVISED.items(), np.linspace(-1, 1, 3))
    )
    papers_own = Results(curves, supervised, dict.fromkeys(published.GENERA, 196))
    assert outcomes(verdicts.paper_b(papers_own)) == [expected] * 5
    assert (
        verdicts.paper_b(papers_own._replace(counts={"alnus": 196}))["B5"].verdict == "not testable"
    )
