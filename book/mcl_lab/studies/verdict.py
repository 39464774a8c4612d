"""The rule that judges a claim in each setting, and the sentence that sums it up."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from mcl_lab import page
from mcl_lab.comparisons import Comparison
from mcl_lab.intervals import Estimate
from mcl_lab.studies.published import CLAIMS
from mcl_lab.study import Study

SUPPORTED = "supported"
PARTLY = "partly supported"
CONTRADICTED = "contradicted"
INCONCLUSIVE = "inconclusive"
UNTESTED = "not testable"
TOLERANCE = 5  # points from a published figure that still count as its size
MOST_PLACES = 2  # a sentence that would list more gives their number instead

Setting = tuple[str, ...]  # such as ("real views", "15 labels per class")


class Trial(NamedTuple):
    """A claim in one setting."""

    setting: Setting
    verdict: str
    ours: str  # what decided the verdict, or why there is none
    published: str = "–"
    comparisons: Sequence[Comparison] = ()


Findings = Mapping[str, Sequence[Trial]]  # by the claim's number


def untested(reason: str, setting: Setting = ()) -> Trial:
    return Trial(setting, UNTESTED, reason)


def judge(signs: Iterable[int]) -> str:
    """Judge a claim that some differences are all positive, by their signs."""
    return {1: SUPPORTED, 0: INCONCLUSIVE, -1: CONTRADICTED}[min(signs)]


def deciding(comparison: Comparison, tries: int) -> Comparison:
    """The comparison with the interval that decides it, if the first is claimed better.

    Support needs every lead to be clear, but any one of the `tries` could contradict by
    chance. So the interval of a loss is widened.
    """
    if comparison.lead.mean >= 0:
        return comparison
    return comparison._replace(difference=comparison.difference.widened(tries))


def weigh(
    comparisons: Mapping[Setting, Sequence[Comparison]],
    published: Callable[[Comparison], str] = lambda _: "–",
) -> Iterator[Trial]:
    """Try, in each setting, the claim that the first of every comparison is better."""
    tries = sum(map(len, comparisons.values()))
    for setting, plain in comparisons.items():
        named = [row._replace(setting=", ".join(setting)) for row in plain]
        rows = [deciding(row, tries) for row in named]
        worst = min(rows, key=lambda row: (row.lead.sign, round(row.lead.mean, 9)))
        first = f"{worst.what} {worst.measure.text(worst.first)}"
        second = f"{worst.against} {worst.measure.text(worst.second)}"
        ours = f"{first}, {second}: {worst.difference:+.1f}"
        yield Trial(setting, judge([worst.lead.sign]), ours, published(worst), rows)


def nearness(gap: Estimate) -> int:
    """Whether the gap is clearly under TOLERANCE (1), clearly over (-1), or neither."""
    return Estimate(TOLERANCE - abs(gap.mean), gap.margin).sign


def summary(trials: Sequence[Trial]) -> tuple[str, str]:
    """A claim's verdict, and a sentence on where it holds."""
    tested = [trial for trial in trials if trial.verdict != UNTESTED]
    if not tested:
        return UNTESTED, trials[0].ours

    verdicts = {trial.verdict for trial in tested}
    verbs = {SUPPORTED: "holds", CONTRADICTED: "fails", INCONCLUSIVE: "is unclear"}
    if len(verdicts) == 1:
        [verdict] = verdicts
        return verdict, f"It {verbs[verdict]} {_everywhere(tested)}."

    clauses = [
        f"{verbs[verdict]} {_where(verdict, tested)}"
        for verdict in (SUPPORTED, CONTRADICTED)
        if verdict in verdicts
    ]
    if INCONCLUSIVE in verdicts:
        place = _where(INCONCLUSIVE, tested) if len(tested) == 2 else "elsewhere"
        clauses.append(f"is unclear {place}")
    verdict = PARTLY if SUPPORTED in verdicts else CONTRADICTED
    return verdict, f"It {', '.join(clauses[:-1])}, and {clauses[-1]}."


def _everywhere(trials: Sequence[Trial]) -> str:
    if len(trials) == 1:
        return f"with {page.listed(trials[0].setting)}"
    return "in both settings" if len(trials) == 2 else f"in all {len(trials)} settings"


def _where(verdict: str, trials: Sequence[Trial]) -> str:
    """Name the settings that have this verdict, in as few words as pick them out."""
    own = [trial.setting for trial in trials if trial.verdict == verdict]
    others = [set(trial.setting) for trial in trials if trial.verdict != verdict]
    places: list[Setting] = []
    for size in range(1, len(own[0]) + 1):
        for setting in own:
            for words in combinations(setting, size):
                is_named = any(set(place) <= set(setting) for place in places)
                is_shared = any(set(words) <= other for other in others)
                if not is_named and not is_shared:
                    places.append(words)
    if len(places) > MOST_PLACES:
        return f"in {len(own)} of the {len(trials)} settings"
    return " or ".join(f"with {page.listed(place)}" for place in places)


def show_verdicts(study: Study, findings: Findings, caption: str) -> None:
    """Show each claim's verdict, and offer it to the front page."""
    rows = {}
    for claim, trials in findings.items():
        verdict, sentence = summary(trials)
        rows[f"{claim}. {CLAIMS[claim]}", verdict] = {"": sentence}
        study.comparisons[claim] = [
            row for trial in trials for row in trial.comparisons
        ]
        texts = {"claim": CLAIMS[claim], "verdict": verdict, "where": sentence}
        page.share(**{f"{claim}_{kind}": text for kind, text in texts.items()})
    caption = study.numbered("Table", "verdicts", caption)
    page.table(pd.DataFrame(rows).T, caption, "result claims", data="results")


def as_records(findings: Findings) -> pd.DataFrame:
    """Every claim's verdict in every setting, for results.csv."""
    return pd.DataFrame(
        {
            "claim": claim,
            "setting": ", ".join(trial.setting) or "any setting",
            "verdict": trial.verdict,
            "ours": trial.ours,
            "published": trial.published,
        }
        for claim, trials in findings.items()
        for trial in trials
    )


def details(findings: Findings) -> pd.DataFrame:
    """The same, as a table for the page."""
    records = as_records(findings)
    records["claim"] = [f"{claim}: {CLAIMS[claim]}" for claim in records.claim]
    return records.set_index(["claim", "setting"])
