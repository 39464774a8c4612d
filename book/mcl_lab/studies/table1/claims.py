"""Paper A's claims, tried on a run of Table 1. Each protocol is a setting."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from mcl_lab.intervals import Estimate, estimate
from mcl_lab.studies.shared import published
from mcl_lab.studies.shared.methods import PAPER_METHODS, find
from mcl_lab.studies.shared.published import TABLE1_SMALL_SHARE, TABLE1_TRAIN_SHARE
from mcl_lab.studies.shared.repeats import overlap
from mcl_lab.studies.shared.verdict import (
    TOLERANCE,
    Findings,
    Trial,
    confirmed,
    judge,
    nearness,
    untested,
)
from mcl_lab.studies.table1.run import UNITS, in_unit, obstacle_to_verdicts


class _Errors:
    """The errors of the paper's methods under one protocol, by repeat, averaged over the pairs."""

    def __init__(self, rows: pd.DataFrame, share: float, subset: str, unit: str = "grades") -> None:
        self.protocol = rows.protocol.iloc[0].replace("_", " ")
        self.overlap = overlap(rows.protocol.iloc[0], share)
        self.paper = published.table1_means(rows.pair.unique(), subset)
        rows = in_unit(rows[(rows.train_share == share) & (rows.subset == subset)], unit)
        self.table = 100 * rows.pivot_table("error", "repeat", "method")

    def gap(self, first: str, second: str) -> Estimate:
        return estimate(self.table[first] - self.table[second], overlap=self.overlap)

    def published(self, *methods: str) -> str:
        if self.paper is None:
            return "none for these pairs"
        return ", ".join(f"{find(name).title} {self.paper[name]:.1f}%" for name in methods)


def _extreme(errors: _Errors, method: str, side: int) -> Trial:
    """Is `method` above (side 1) or below (side -1) every rival?"""
    if errors.table.empty:
        return untested("The run has no such test samples.")._replace(setting=errors.protocol)
    gaps = {rival: errors.gap(method, rival) for rival in PAPER_METHODS if rival != method}
    # The rival that decides the verdict is the one that the claim fits least.
    rival = min(gaps, key=lambda name: (side * gaps[name].sign, round(side * gaps[name].mean, 9)))
    means = errors.table.mean().round(9)
    ours = (
        f"{find(method).title.capitalize()} has {means[method]:.1f} and {find(rival).title} "
        f"{means[rival]:.1f}, a gap of {gaps[rival]:+.1f}."
    )
    verdict = judge(side * gap.sign for gap in gaps.values())
    return Trial(errors.protocol, verdict, ours, errors.published(method, rival))


def _same_order(large: _Errors, small: _Errors) -> Trial:
    """Is each method on the same side of each other one with less training?"""
    if small.table.empty:
        reason = f"It needs training on {TABLE1_SMALL_SHARE:.0%} too."
        return untested(reason)._replace(setting=large.protocol)
    signs = [large.gap(*two).sign * small.gap(*two).sign for two in combinations(PAPER_METHODS, 2)]
    ours = (
        f"Of the {len(signs)} gaps between two methods, {signs.count(1)} clearly keep their "
        f"direction and {signs.count(-1)} clearly reverse it."
    )
    return Trial(large.protocol, judge(signs), ours, "stated, no numbers")


def _sizes(rows: pd.DataFrame) -> Iterator[Trial]:
    """Is each method's error near the published one, under either reading of the "%"?"""
    for unit, reading in UNITS.items():
        errors = _Errors(rows, TABLE1_TRAIN_SHARE, "all", unit)
        setting = f"{errors.protocol}, {reading}"
        if errors.paper is None:
            yield untested("The paper has no figures for these pairs.")._replace(setting=setting)
            continue
        gaps = errors.table[PAPER_METHODS] - errors.paper
        signs = [nearness(estimate(gaps[name], overlap=errors.overlap)) for name in PAPER_METHODS]
        ours = (
            f"Batch has {errors.table.batch.mean():.1f}. For {signs.count(-1)} of the {len(signs)} "
            f"methods, our error is clearly more than {TOLERANCE} points from the published one."
        )
        yield Trial(setting, judge(signs), ours, errors.published("batch"))


def _findings(results: pd.DataFrame) -> Findings:
    claims = [claim for claim in published.CLAIMS if claim.startswith("A")]
    if reason := obstacle_to_verdicts(results):
        return {claim: [untested(reason)] for claim in claims}
    findings: dict[str, list[Trial]] = {claim: [] for claim in claims}
    for _, rows in results.groupby("protocol", sort=False):
        whole = _Errors(rows, TABLE1_TRAIN_SHARE, "all")
        findings["A1"].append(_extreme(whole, "batch", -1))
        findings["A2"].append(_extreme(_Errors(rows, TABLE1_TRAIN_SHARE, "single"), "batch", -1))
        findings["A3"].append(_extreme(whole, "two_classifiers", 1))
        findings["A4"].append(_same_order(whole, _Errors(rows, TABLE1_SMALL_SHARE, "all")))
        findings["A5"] += _sizes(rows)
    return findings


def paper_a(results: pd.DataFrame, next_seed: pd.DataFrame | None = None) -> Findings:
    """A1 to A5. A verdict that the run with the `next_seed` does not repeat is inconclusive."""
    findings = _findings(results)
    return findings if next_seed is None else confirmed(findings, _findings(next_seed))
