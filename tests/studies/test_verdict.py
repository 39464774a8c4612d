import pytest
from scipy import stats

from mcl_lab.comparisons import ACCURACY, Comparison
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.studies.verdict import Trial, confirmed, judge, nearness, summary, weigh


def test_interval_is_students():
    sample = [1.0, 2.0, 4.0, 5.0]
    low, high = stats.ttest_1samp(sample, 0).confidence_interval()
    assert estimate(sample).margin == pytest.approx((high - low) / 2)
    assert estimate(sample, overlap=0.75).margin == pytest.approx(high - low)
    signs = [estimate(s).sign for s in (sample, [-2, -2.1], [-1, 2], [5], [0, 0])]
    assert signs == [1, -1, 0, 0, 0]
    assert [f"{estimate(s):+.1f}" for s in (sample, [-0.01], [])] == [
        "+3.0 ± 2.9",
        "+0.0",
        "–",
    ]


def test_a_mark_tells_clear_from_unclear_where_rounding_does_not():
    assert f"{Estimate(1.54, 1.46):+.1f*}" == "+1.5 ± 1.5 *"
    assert f"{Estimate(4.56, 4.64):+.1f*}" == "+4.6 ± 4.6"


def test_the_rule():
    verdicts = [judge(signs) for signs in ([1, 1], [1, 0], [1, -1], [0, -1])]
    assert verdicts == ["supported", "inconclusive", "contradicted", "contradicted"]
    assert [nearness(Estimate(*gap)) for gap in ((-2, 2), (2, 4), (8, 4), (-8, 2))] == [
        1,
        0,
        0,
        -1,
    ]


def test_a_verdict_that_flips_with_the_seed_is_inconclusive():
    def findings(*verdicts):
        return {"B1": [Trial(f"s{i}", v, "Ours.", "") for i, v in enumerate(verdicts)]}

    trials = confirmed(
        findings("supported", "contradicted"), findings("supported", "supported")
    )
    assert summary(trials["B1"]) == "supported (s0); inconclusive (s1)"


def test_a_summary_says_under_which_conditions_a_verdict_holds():
    cells = [
        ("real", "supported"),
        ("real", "contradicted"),
        *[("made", "supported")] * 2,
    ]
    assert summary([Trial("", verdict, "", "", scope) for scope, verdict in cells]) == (
        "supported (real, in 1 of 2 settings; made); contradicted (real, in 1 of 2 settings)"
    )


def test_one_barely_clear_loss_among_many_contradicts_nothing():
    def verdict(*leads):
        rows = [
            Comparison("a", "b", "", ACCURACY, 0, 0, Estimate(lead, 1, 10))
            for lead in leads
        ]
        return next(weigh(rows)).verdict

    assert verdict(-1.1) == verdict(*[2] * 11, -2) == "contradicted"
    assert verdict(*[2] * 11, -1.1) == "inconclusive"
    assert verdict(*[1.1] * 12) == "supported"
