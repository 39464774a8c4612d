"""The one rule by which a claim is supported, contradicted or left inconclusive, and its table."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from mcl_lab import page
from mcl_lab.comparisons import Comparison
from mcl_lab.intervals import Estimate
from mcl_lab.studies.published import CLAIMS, SIDES
from mcl_lab.study import Study

UNTESTED = "not testable"
STATED = "stated, no numbers"
# How near to a published figure, in its own points, counts as having its size.
TOLERANCE = 5


class Trial(NamedTuple):
    """A claim in one setting."""

    setting: str
    verdict: str
    ours: str
    published: str
    scope: str = (
        ""  # the conditions that the verdict holds under, where that needs saying
    )
    comparisons: Sequence[Comparison] = ()


Findings = Mapping[str, Sequence[Trial]]


def untested(reason: str, setting: str = "") -> Trial:
    return Trial(setting, UNTESTED, reason, "–")


def judge(signs: Iterable[int]) -> str:
    """Judge a claim that some differences are all positive, from their intervals' signs."""
    return {1: "supported", 0: "inconclusive", -1: "contradicted"}[min(signs)]


def claim_sign(lead: Estimate, tries: int) -> int:
    """Support needs every lead, but any one of the `tries` could contradict by chance."""
    return 1 if lead.sign > 0 else lead.widened(tries).sign


def weigh(
    comparisons: Sequence[Comparison],
    published: Callable[[Comparison], str] = lambda _: STATED,
) -> Iterator[Trial]:
    """Try, in each setting, the claim that the first of every comparison is the better."""

    def fit(row: Comparison) -> tuple[int, float]:
        return claim_sign(row.lead, len(comparisons)), round(row.lead.mean, 9)

    for setting, group in groupby(comparisons, lambda row: row.setting):
        rows = list(group)
        worst = min(rows, key=fit)
        means = f"{worst.what} {round(worst.first, 9):.1f}, {worst.against} "
        ours = f"{means}{round(worst.second, 9):.1f}: {worst.difference:+.1f}"
        yield Trial(
            setting, judge([fit(worst)[0]]), ours, published(worst), comparisons=rows
        )


def nearness(gap: Estimate) -> int:
    """The sign of "the gap is under TOLERANCE": 1 if clearly so, -1 if clearly not, else 0."""
    return Estimate(TOLERANCE - abs(gap.mean), gap.margin).sign


def confirmed(first: Findings, second: Findings) -> Findings:
    """Keep `first`, but make a verdict inconclusive where another seed gave a different one."""

    def settle(claim: str, trial: Trial) -> Trial:
        verdicts = {
            (other.scope, other.setting): other.verdict for other in second[claim]
        }
        if (
            again := verdicts.get((trial.scope, trial.setting), UNTESTED)
        ) == trial.verdict:
            return trial
        note = f"(this seed: {trial.verdict}; the next: {again})"
        return trial._replace(verdict="inconclusive", ours=f"{trial.ours} {note}")

    return {
        claim: [settle(claim, trial) for trial in trials]
        for claim, trials in first.items()
    }


def summary(trials: Sequence[Trial]) -> str:
    """A claim's verdict, or its verdicts with their scopes or settings if they differ."""
    places: dict[str, list[str]] = {}
    for place, group in groupby(trials, lambda trial: trial.scope or trial.setting):
        verdicts = Counter(trial.verdict for trial in group)
        for verdict, count in verdicts.items():
            partly = (
                f", in {count} of {verdicts.total()} settings"
                if len(verdicts) > 1
                else ""
            )
            places.setdefault(verdict, []).append(place + partly)
    if len(places) == 1:
        return trials[0].verdict
    return "; ".join(
        f"{verdict} ({'; '.join(names)})" for verdict, names in places.items()
    )


def show_claims(study: Study, findings: Findings, caption: str) -> None:
    """Show each claim's verdicts, a column for each scope, and offer them to the front page."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for claim, trials in findings.items():
        heading = f"{claim}. {CLAIMS[claim]}" + (
            f" ({SIDES[claim]})" if claim in SIDES else ""
        )
        for trial in trials:
            cells = {
                "verdict": trial.verdict,
                "ours": trial.ours,
                "published": trial.published,
            }
            if trial.scope:
                cells = {trial.scope: f"{trial.verdict}: {trial.ours}"}
            rows.setdefault((heading, trial.setting), {}).update(cells)
        study.comparisons[claim] = [
            row for trial in trials for row in trial.comparisons
        ]
        page.share(
            **{f"{claim}_claim": CLAIMS[claim], f"{claim}_verdict": summary(trials)}
        )
    page.table(pd.DataFrame(rows).T, caption, "result claims")
