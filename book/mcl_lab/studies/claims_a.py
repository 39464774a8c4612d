"""Paper A's claims, tried on a run of Table 1. Each protocol is a setting."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from mcl_lab.comparisons import HUNDREDTHS, Comparison, compare
from mcl_lab.studies import published
from mcl_lab.studies.paper_a import overlap
from mcl_lab.studies.published import (
    PAPER_METHODS,
    TABLE1_SMALL_SHARE,
    TABLE1_TRAIN_SHARE,
)
from mcl_lab.studies.style import PROTOCOLS, name_of
from mcl_lab.studies.verdict import (
    Findings,
    Setting,
    Trial,
    deciding,
    judge,
    untested,
    weigh,
)

Duels = Sequence[tuple[str, str]]  # each names the method claimed better, and the other
BATCH_LEADS = [("batch", rival) for rival in PAPER_METHODS if rival != "batch"]
ALL_LEAD_TWO_CLASSIFIERS = [(rival, "two_classifiers") for rival in PAPER_METHODS[1:]]


def gaps(
    results: pd.DataFrame,
    duels: Duels,
    share: float,
    subset: str = "all",
    tries: int = 1,
) -> dict[str, list[Comparison]]:
    """For each protocol, compare the methods' errors, averaged over the pairs."""
    rows = results[(results.train_share == share) & (results.subset == subset)]
    comparisons = {}
    for protocol, part in rows.groupby("protocol", sort=False):
        errors = 100 * part.pivot_table("mae", "repeat", "method")
        comparisons[protocol] = [
            compare(
                errors[first].rename(name_of(first)),
                errors[second].rename(name_of(second)),
                HUNDREDTHS,
                PROTOCOLS[protocol],
                overlap=overlap(protocol, share),
                tries=tries,
            )
            for first, second in duels
        ]
    return comparisons


def _leads(results: pd.DataFrame, duels: Duels, subset: str) -> list[Trial]:
    paper = published.table1_means(results.pair.unique(), subset)

    def in_the_paper(row: Comparison) -> str:
        if paper is None:
            return "none for these pairs"
        means = paper.rename(name_of)
        names = (row.what, row.against)
        return ", ".join(f"{name} {means[name]:.1f}%" for name in names)

    by_protocol = gaps(results, duels, TABLE1_TRAIN_SHARE, subset)
    if not by_protocol:
        return [untested("The run has no such test samples.")]
    by_setting: dict[Setting, list[Comparison]] = {
        (PROTOCOLS[name],): rows for name, rows in by_protocol.items()
    }
    return list(weigh(by_setting, in_the_paper))


def _same_order(results: pd.DataFrame) -> Iterator[Trial]:
    """Does the better of every two methods stay the better with less training?"""
    if TABLE1_SMALL_SHARE not in set(results.train_share):
        yield untested(f"It needs training on {TABLE1_SMALL_SHARE:.0%} too.")
        return

    duels = list(combinations(PAPER_METHODS, 2))
    tries = len(duels) * results.protocol.nunique()
    for protocol, large in gaps(results, duels, TABLE1_TRAIN_SHARE).items():
        clear = [
            duel if row.lead.sign > 0 else (duel[1], duel[0])
            for duel, row in zip(duels, large, strict=True)
            if row.lead.sign != 0
        ]
        small = gaps(results, clear, TABLE1_SMALL_SHARE)[protocol]
        decided = [deciding(row, tries) for row in small]
        signs = [row.lead.sign for row in decided]
        unclear = [0] * (len(duels) - len(clear))
        ours = (
            f"{len(clear)} of {len(duels)} gaps are clear at {TABLE1_TRAIN_SHARE:.0%}; "
            f"at {TABLE1_SMALL_SHARE:.0%}, {signs.count(1)} of those clearly hold "
            f"and {signs.count(-1)} clearly reverse"
        )
        verdict = judge(signs + unclear)
        yield Trial((PROTOCOLS[protocol],), verdict, ours, comparisons=decided)


def _obstacle(results: pd.DataFrame) -> str:
    """Why a run can test none of the paper's claims, or nothing if it can."""
    missing = [name for name in PAPER_METHODS if name not in set(results.method)]
    if missing:
        return (
            f"It needs the paper's five methods; this run lacks {', '.join(missing)}."
        )
    if TABLE1_TRAIN_SHARE not in set(results.train_share):
        return f"It needs training on {TABLE1_TRAIN_SHARE:.0%}."
    if results.repeat.nunique() < 2:
        return "It needs two repeats or more."
    return ""


def judge_claims(results: pd.DataFrame) -> Findings:
    """The trials of A1 to A5."""
    sizes = {"A5": [untested("The paper does not say what its % is a percentage of.")]}
    if reason := _obstacle(results):
        return {claim: [untested(reason)] for claim in ("A1", "A2", "A3", "A4")} | sizes
    return {
        "A1": _leads(results, BATCH_LEADS, "all"),
        "A2": _leads(results, BATCH_LEADS, "single"),
        "A3": _leads(results, ALL_LEAD_TWO_CLASSIFIERS, "all"),
        "A4": list(_same_order(results)),
    } | sizes
