"""Paper A's claims, tried on a run of Table 1. Each protocol is a setting."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, product

import pandas as pd

from mcl_lab.comparisons import HUNDREDTHS, Comparison, compare
from mcl_lab.studies import published
from mcl_lab.studies.paper_a import PROTOCOLS, overlap
from mcl_lab.studies.published import (
    PAPER_METHODS,
    TABLE1_SMALL_SHARE,
    TABLE1_TRAIN_SHARE,
)
from mcl_lab.studies.style import NAMES, name_of
from mcl_lab.studies.verdict import (
    STATED,
    Findings,
    Trial,
    claim_sign,
    confirmed,
    judge,
    untested,
    weigh,
)

Rivals = list[tuple[str, str]]
BATCH_LEADS = [("batch", rival) for rival in PAPER_METHODS if rival != "batch"]
ALL_LEAD_TWO_CLASSIFIERS = [(rival, "two_classifiers") for rival in PAPER_METHODS[1:]]


def gaps(
    results: pd.DataFrame,
    methods: Rivals,
    share: float,
    subset: str = "all",
    tries: int = 1,
) -> list[Comparison]:
    """Compare each two methods under each protocol, on errors averaged over the pairs."""
    rows = results[(results.train_share == share) & (results.subset == subset)]
    comparisons = []
    for (protocol, part), (first, second) in product(
        rows.groupby("protocol", sort=False), methods
    ):
        errors = 100 * part.pivot_table("mae", "repeat", "method").rename(columns=NAMES)
        sides = errors[name_of(first)], errors[name_of(second)]
        setting, widening = PROTOCOLS[protocol], overlap(protocol, share)
        comparisons.append(
            compare(*sides, HUNDREDTHS, setting, overlap=widening, tries=tries)
        )
    return comparisons


def _leads(results: pd.DataFrame, methods: Rivals, subset: str) -> list[Trial]:
    paper = published.table1_means(results.pair.unique(), subset)

    def in_the_paper(row: Comparison) -> str:
        if paper is None:
            return "none for these pairs"
        means = paper.rename(NAMES)
        return ", ".join(
            f"{name} {means[name]:.1f}%" for name in (row.what, row.against)
        )

    trials = weigh(gaps(results, methods, TABLE1_TRAIN_SHARE, subset), in_the_paper)
    return list(trials) or [untested("The run has no such test samples.")]


def _same_order(results: pd.DataFrame) -> Iterator[Trial]:
    """Is each method on the same side of each other one with less training?"""
    every_two = list(combinations(PAPER_METHODS, 2))
    for protocol, rows in results.groupby("protocol", sort=False):
        large, small = (
            gaps(rows, every_two, s) for s in (TABLE1_TRAIN_SHARE, TABLE1_SMALL_SHARE)
        )
        if not small:
            yield untested(
                f"It needs training on {TABLE1_SMALL_SHARE:.0%} too.",
                PROTOCOLS[protocol],
            )
            continue
        tries = len(every_two) * results.protocol.nunique()
        signs = [
            claim_sign(less.lead.times(more.lead.sign), tries)
            for more, less in zip(large, small, strict=True)
        ]
        ours = f"of {len(signs)} gaps, {signs.count(1)} clearly hold and {signs.count(-1)} reverse"
        yield Trial(PROTOCOLS[protocol], judge(signs), ours, STATED)


def _obstacle(results: pd.DataFrame) -> str:
    """Why a run can test none of the paper's claims, or nothing if it can."""
    if missing := [name for name in PAPER_METHODS if name not in set(results.method)]:
        return (
            f"It needs the paper's five methods; this run lacks {', '.join(missing)}."
        )
    if TABLE1_TRAIN_SHARE not in set(results.train_share):
        return f"It needs training on {TABLE1_TRAIN_SHARE:.0%}."
    return "It needs two repeats or more." if results.repeat.nunique() < 2 else ""


def _findings(results: pd.DataFrame) -> Findings:
    if reason := _obstacle(results):
        return {
            claim: [untested(reason)]
            for claim in published.CLAIMS
            if claim.startswith("A")
        }
    return {
        "A1": _leads(results, BATCH_LEADS, "all"),
        "A2": _leads(results, BATCH_LEADS, "single"),
        "A3": _leads(results, ALL_LEAD_TWO_CLASSIFIERS, "all"),
        "A4": list(_same_order(results)),
        "A5": [untested("The paper does not define its unit.")],
    }


def judge_claims(runs: pd.DataFrame) -> Findings:
    """A1 to A5, on the first seed. A verdict that a later seed does not repeat is inconclusive."""
    return reduce(confirmed, [_findings(rows) for _, rows in runs.groupby("seed")])
