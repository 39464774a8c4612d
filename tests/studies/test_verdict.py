from itertools import product

import pytest
from scipy import stats

from mcl_lab.comparisons import ACCURACY, Comparison
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.studies.verdict import Trial, judge, nearness, summary, weigh

WORDS = {"+": "supported", "-": "contradicted", "?": "inconclusive"}


def test_interval_is_students():
    sample = [1.0, 2.0, 4.0, 5.0]
    low, high = stats.ttest_1samp(sample, 0).confidence_interval()
    assert estimate(sample).margin == pytest.approx((high - low) / 2)
    assert estimate(sample, overlap=0.75).margin == pytest.approx(high - low)
    signs = [estimate(s).sign for s in (sample, [-2, -2.1], [-1, 2], [5], [0, 0])]
    assert signs == [1, -1, 0, 0, 0]
    texts = [f"{estimate(s):+.1f}" for s in (sample, [-0.01], [])]
    assert texts == ["+3.0 ± 2.9", "+0.0", "–"]


@pytest.mark.parametrize("gaps", [[-1.0, -1.0], [0.3 - 0.1, 0.2], [2, 2, 2]])
def test_repeats_with_equal_differences_give_no_verdict(gaps):
    row = Comparison("a", "b", "", ACCURACY, 0, 0, estimate(gaps))
    assert row.verdict == "not clear"
    assert "±" not in f"{row.difference:+.1f}"


def test_a_mark_tells_clear_from_unclear_where_rounding_does_not():
    assert f"{Estimate(1.54, 1.46):+.1f*}" == "+1.5 ± 1.5 *"
    assert f"{Estimate(4.56, 4.64):+.1f*}" == "+4.6 ± 4.6"


def test_the_rule():
    verdicts = [judge(signs) for signs in ([1, 1], [1, 0], [1, -1], [0, -1])]
    assert verdicts == ["supported", "inconclusive", "contradicted", "contradicted"]
    gaps = [(-2, 2), (2, 4), (8, 4), (-8, 2)]
    assert [nearness(Estimate(*gap)) for gap in gaps] == [1, 0, 0, -1]


@pytest.mark.parametrize(
    ("marks", "verdict", "sentence"),
    [
        ("++++", "supported", "It holds in all 4 settings."),
        ("????", "inconclusive", "It is unclear in all 4 settings."),
        ("--++", "partly supported", "It holds with tea, and fails with milk."),
        (
            "-??+",
            "partly supported",
            "It holds with tea and salt, fails with milk and sugar, and is unclear "
            "in 2 of the 4 settings.",
        ),
        (
            "---?",
            "contradicted",
            "It fails with milk or with sugar, and is unclear with tea and salt.",
        ),
    ],
)
def test_a_summary_says_where_a_claim_holds(marks, verdict, sentence):
    settings = product(["milk", "tea"], ["sugar", "salt"])
    trials = [
        Trial(setting, WORDS[mark], "")
        for setting, mark in zip(settings, marks, strict=True)
    ]
    assert summary(trials) == (verdict, sentence)


def trial(*leads):
    rows = [Comparison("a", "b", "", ACCURACY, 0, 0, Estimate(x, 1, 10)) for x in leads]
    return next(weigh({("here",): rows}))


def test_a_reason_stands_beside_the_verdict_that_it_explains():
    lost = trial(-2)._replace(setting=("milk",))
    unclear = trial(0)._replace(setting=("tea",))
    sentence = "It fails with milk, as a does worse than b. It is unclear with tea."
    assert summary([lost, unclear]) == ("contradicted", sentence)


def test_one_barely_clear_loss_among_many_contradicts_nothing():
    assert trial(-1.1).verdict == trial(*[2] * 11, -2).verdict == "contradicted"
    assert trial(*[2] * 11, -1.1).verdict == "inconclusive"
    assert trial(*[1.1] * 12).verdict == "supported"


def test_the_interval_shown_is_the_one_that_decided():
    unclear = trial(*[2] * 11, -1.1)
    assert unclear.ours.endswith("-1.1 ± 1.7")
    assert unclear.comparisons[-1].verdict == "not clear"


def test_a_claim_that_holds_nowhere_says_why():
    assert summary([trial(2, -3)])[1] == "It fails with here, as a does worse than b."
    assert summary([trial(0.5)])[1].endswith("as a is not clearly ahead of b.")
