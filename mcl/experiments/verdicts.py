"""The verdict on each claim, computed from a run's results.

A claim is tried in each setting: protocol for paper A, number of labels for paper B. It passes
in a setting if all its paired differences have 95% intervals on the claimed side of zero.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import pandas as pd

from mcl.evaluation.intervals import estimate
from mcl.evaluation.methods import PAPER_METHODS
from mcl.experiments import published
from mcl.experiments.pollen import Results


class Finding(NamedTuple):
    ours: str
    verdict: str


UNTESTED = Finding("not in this run", "not testable")


def verdict(passed: Sequence[bool]) -> str:
    return "held" if all(passed) else "partly held" if any(passed) else "did not hold"


def _conclude(trials: Iterable[tuple[str, bool]]) -> Finding:
    """Join each setting's (description, passed)."""
    trials = list(trials)
    if not trials:
        return UNTESTED
    return Finding("; ".join(text for text, _ in trials), verdict([passed for _, passed in trials]))


def _words(name: str) -> str:
    return name.replace("_training", "-training").replace("_", " ")


def _by_protocol(results: pd.DataFrame, share: float, subset: str) -> dict[str, pd.DataFrame]:
    """Per protocol, MAE x 100 of the paper's methods by repeat, averaged over the pairs."""
    rows = results[(results.train_share == share) & (results.subset == subset)]
    return {
        _words(protocol): 100 * group.pivot_table("mae", "repeat", "method")[PAPER_METHODS]
        for protocol, group in rows.groupby("protocol", sort=False)
    }


def _extreme(tables: dict[str, pd.DataFrame], method: str, side: int) -> Finding:
    """Is `method` above (side 1) or below (side -1) every rival?"""
    trials = []
    for protocol, errors in tables.items():
        rivals = errors.drop(columns=method)
        nearest = (side * rivals.mean()).idxmax()
        means = errors.mean()
        text = f"{protocol}: {means[method]:.1f} against {means[nearest]:.1f} ({_words(nearest)})"
        passed = all(estimate(errors[method] - rivals[r]).sign == side for r in rivals)
        trials.append((text, passed))
    return _conclude(trials)


def _same_order(large: dict[str, pd.DataFrame], small: dict[str, pd.DataFrame]) -> Finding:
    """Does every clear difference keep its direction with less training?"""
    trials = []
    for protocol in [name for name in large if name in small]:
        kept = [
            sign * (small[protocol][a] - small[protocol][b]).mean() > 0
            for a, b in combinations(PAPER_METHODS, 2)
            if (sign := estimate(large[protocol][a] - large[protocol][b]).sign)
        ]
        if kept:
            trials.append((f"{protocol}: {sum(kept)} of {len(kept)} clear gaps kept", all(kept)))
    return _conclude(trials)


def _magnitudes(results: pd.DataFrame) -> Finding:
    """Do our intervals hold most published cells, under some protocol and reading of the "%"?"""
    rows = results[
        (results.train_share == published.TABLE1_TRAIN_SHARE) & (results.subset == "all")
    ]
    rows = rows.merge(published.TABLE1["all"].reset_index())
    if rows.empty:
        return UNTESTED
    hits = []
    for (_, group), per_range in product(rows.groupby("protocol"), (False, True)):
        gaps = 100 * group.mae / ((group.n_grades - 1) if per_range else 1) - group["all"]
        hits.append(
            [estimate(cell).sign == 0 for _, cell in gaps.groupby([group.pair, group.method])]
        )
    text = f"at best {max(map(sum, hits))} of {len(hits[0])} cells inside our intervals"
    return Finding(text, verdict([2 * sum(cells) > len(cells) for cells in hits]))


def paper_a(results: pd.DataFrame) -> dict[str, Finding]:
    """A1 to A5."""
    large, small = published.TABLE1_TRAIN_SHARE, published.TABLE1_SMALL_SHARE
    whole = _by_protocol(results, large, "all")
    findings = {
        "A1": _extreme(whole, "batch", -1),
        "A2": _extreme(_by_protocol(results, large, "single"), "batch", -1),
        "A3": _extreme(whole, "two_classifiers", 1),
        "A4": _same_order(whole, _by_protocol(results, small, "all")),
        "A5": _magnitudes(results),
    }
    return findings if results.repeat.nunique() > 1 else dict.fromkeys(findings, UNTESTED)


def paper_a_times(results: pd.DataFrame) -> dict[str, Finding]:
    """A6, whose settings are the four steps of the published order."""
    if results.repeat.nunique() < 2:
        return {"A6": UNTESTED}
    seconds = results[results.subset == "all"].pivot_table("seconds", "repeat", "method")
    steps = [estimate(seconds[b] - seconds[a]).sign > 0 for a, b in pairwise(PAPER_METHODS)]
    ratio = seconds.batch.mean() / seconds.two_classifiers.mean()
    text = f"{sum(steps)} of {len(steps)} steps rise; batch {ratio:.0f} times slower"
    return {"A6": Finding(text, verdict(steps))}


def _supervised(results: Results) -> Finding:
    """B5 speaks of the paper's own images, which we recognise by their genera."""
    by_labels = dict(list((100 * results.supervised.accuracy).groupby(results.supervised.labels)))
    text = ", ".join(f"{accuracy.mean():.1f}%" for accuracy in by_labels.values())
    same_genera = all(
        any(g in name.casefold() for name in results.counts) for g in published.GENERA
    )
    if not same_genera or set(by_labels) != set(published.SUPERVISED):
        return Finding(f"{text}, on other images", "not testable")
    matches = [
        estimate(by_labels[n] - value).sign == 0 for n, value in published.SUPERVISED.items()
    ]
    return Finding(text, verdict(matches))


def paper_b(results: Results) -> dict[str, Finding]:
    """B1 to B5, on the adaptive Bayesian curve."""
    trials: dict[str, list[tuple[str, bool]]] = {claim: [] for claim in ("B1", "B2", "B3", "B4")}
    finals = {}
    for labels, rows in results.curves.groupby("labels_per_class"):
        accuracy = 100 * rows.pivot_table("accuracy", ["iteration", "repeat"], "curve")
        first, last = accuracy.loc[0], accuracy.loc[rows.iteration.max()]
        ours, where = last.adaptive_bayes, f"{labels} labels:"
        finals[labels] = ours
        if rows.iteration.max() > 0:
            text = f"{where} {first.adaptive_bayes.mean():.1f}% to {ours.mean():.1f}%"
            trials["B1"].append((text, estimate(ours - first.adaptive_bayes).sign > 0))
        rivals = last[["product", "max", "bayes"]]
        best = rivals.mean().round(9).idxmax()
        text = f"{where} {estimate(ours - rivals[best]):+.1f} points against {best}"
        trials["B2"].append((text, all(estimate(ours - rivals[r]).sign > 0 for r in rivals)))
        cost = estimate((accuracy.adaptive_bayes - accuracy.bayes).groupby("repeat").mean())
        abstained = rows[rows.curve == "bayes"].abstained.mean()
        text = f"{where} abstains on {abstained:.0%}, costs {cost.mean:.1f} points"
        trials["B3"].append((text, abstained > 0 and cost.sign > 0))
    for fewer, more in pairwise(finals):
        gain = estimate(finals[more] - finals[fewer])
        trials["B4"].append((f"{more} labels against {fewer}: {gain:+.1f} points", gain.sign > 0))
    findings = {claim: _conclude(tried) for claim, tried in trials.items()} | {
        "B5": _supervised(results)
    }
    return findings if results.curves.repeat.nunique() > 1 else dict.fromkeys(findings, UNTESTED)
