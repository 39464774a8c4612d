"""The one rule by which a claim is supported, contradicted or left inconclusive."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from mcl_lab.intervals import Estimate

UNTESTED = "not testable"
# How near to a published figure, in its own points, counts as having its size.
TOLERANCE = 5


class Trial(NamedTuple):
    """A claim in one setting."""

    setting: str
    verdict: str
    ours: str
    published: str
    scope: str = ""  # the data that the verdict holds for, where that needs saying

    @property
    def worded(self) -> str:
        return f"{self.verdict} on {self.scope}" if self.scope else self.verdict


Findings = Mapping[str, Sequence[Trial]]


def untested(reason: str, published: str = "–") -> Trial:
    return Trial("", UNTESTED, reason, published)


def judge(signs: Iterable[int]) -> str:
    """Judge a claim that some differences are all positive, from their intervals' signs."""
    return {1: "supported", 0: "inconclusive", -1: "contradicted"}[min(signs)]


def nearness(gap: Estimate) -> int:
    """The sign of "the gap is under TOLERANCE": 1 if clearly so, -1 if clearly not, else 0."""
    return Estimate(TOLERANCE - abs(gap.mean), gap.margin).sign


def confirmed(first: Findings, second: Findings) -> Findings:
    """Keep `first`, but make a verdict inconclusive where another seed gave a different one."""

    def settle(trial: Trial, again: Trial) -> Trial:
        if trial.verdict == again.verdict:
            return trial
        note = f"This seed alone says {trial.verdict}, and the next {again.verdict}."
        return trial._replace(verdict="inconclusive", ours=f"{trial.ours} {note}")

    return {claim: list(map(settle, trials, second[claim])) for claim, trials in first.items()}


def summary(trials: Sequence[Trial]) -> str:
    """A claim's verdict, or its verdicts with their settings if they differ."""
    settings: dict[str, list[str]] = {}
    for trial in trials:
        settings.setdefault(trial.worded, []).append(trial.setting)
    if len(settings) == 1:
        return trials[0].worded
    return "; ".join(f"{verdict} ({'; '.join(names)})" for verdict, names in settings.items())
