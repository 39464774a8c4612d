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
VERBS = {SUPPORTED: "holds", CONTRADICTED: "fails", INCONCLUSIVE: "is unclear"}
TOLERANCE = 5  # points from a published figure that still count as its size
# A sentence that would name more settings, or more of their parts, gives their number.
MOST_PLACES = 2
MOST_WORDS = 2

Setting = tuple[str, ...]  # such as ("real views", "15 labels per class")


class Trial(NamedTuple):
    """A claim in one setting."""

    setting: Setting
    verdict: str
    ours: str  # what decided the verdict, or why there is none
    published: str = "–"
    comparisons: Sequence[Comparison] = ()
    worst: Comparison | None = None  # the one of them that fits the claim least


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


def _fit_to_claim(comparison: Comparison) -> tuple[int, float]:
    """A clear loss fits least. The rounding lets ties fall alike on all machines."""
    return comparison.lead.sign, round(comparison.lead.mean, 9)


def weigh(
    comparisons: Mapping[Setting, Sequence[Comparison]],
    published: Callable[[Comparison], str] = lambda _: "–",
) -> Iterator[Trial]:
    """Try, in each setting, the claim that the first of every comparison is better."""
    tries = sum(map(len, comparisons.values()))
    for setting, plain in comparisons.items():
        named = [row._replace(setting=", ".join(setting)) for row in plain]
        rows = [deciding(row, tries) for row in named]
        worst = min(rows, key=_fit_to_claim)
        first = f"{worst.what} {worst.measure.text(worst.first)}"
        second = f"{worst.against} {worst.measure.text(worst.second)}"
        ours = f"{first}, {second}: {worst.difference:+.1f}"
        verdict = judge([worst.lead.sign])
        yield Trial(setting, verdict, ours, published(worst), rows, worst)


def nearness(gap: Estimate) -> int:
    """Whether the gap is clearly under TOLERANCE (1), clearly over (-1), or neither."""
    return Estimate(TOLERANCE - abs(gap.mean), gap.margin).sign


def summary(trials: Sequence[Trial]) -> tuple[str, str]:
    """A claim's verdict, and a sentence on where it holds."""
    tested = [trial for trial in trials if trial.verdict != UNTESTED]
    if not tested:
        return UNTESTED, trials[0].ours

    found = {trial.verdict for trial in tested}
    main, *others = [word for word in VERBS if word in found]
    reason = "" if main == SUPPORTED else _reason(main, tested)
    if not others:
        return main, f"It {VERBS[main]} {_everywhere(tested)}{reason}."

    clauses = [f"{VERBS[word]} {_where(word, tested)}" for word in [main, *others]]
    first, *rest = clauses
    if reason:
        sentence = f"It {first}{reason}. It {page.listed(rest)}."
    else:
        sentence = f"It {', '.join(clauses[:-1])}, and {clauses[-1]}."
    return (PARTLY if main == SUPPORTED else main), sentence


def _everywhere(trials: Sequence[Trial]) -> str:
    places = [f"with {page.listed(trial.setting)}" for trial in trials]
    if len(places) > MOST_PLACES:
        return f"in all {len(places)} settings"
    return " and ".join(places)


def _reason(verdict: str, trials: Sequence[Trial]) -> str:
    """A clause on why a claim holds nowhere, if one method is always to blame."""
    deciders = [t.worst for t in trials if t.worst and t.verdict == verdict]
    firsts = {row.what for row in deciders}
    if len(firsts) != 1:
        return ""
    others = list(dict.fromkeys(row.against for row in deciders))
    how = "does worse than" if verdict == CONTRADICTED else "is not clearly ahead of"
    return f", as {firsts.pop()} {how} {' or '.join(others)}"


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
    if len(places) > MOST_PLACES or sum(map(len, places)) > MOST_WORDS:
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
