"""Paper B's claims, tried on a run of the pollen curves. Each number of labels is a setting."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from mcl_lab import page
from mcl_lab.comparisons import ACCURACY, compare
from mcl_lab.intervals import estimate
from mcl_lab.studies import published
from mcl_lab.studies.style import NAMES, name_of
from mcl_lab.studies.verdict import (
    STATED,
    UNTESTED,
    Findings,
    Trial,
    confirmed,
    judge,
    nearness,
    untested,
    weigh,
)

ADAPTIVE, BAYES = NAMES["adaptive_bayes"], NAMES["bayes"]
RIVALS = [NAMES["product"], NAMES["max"], BAYES]
VIEWS = [NAMES["view_1"], NAMES["view_2"]]


class Results(NamedTuple):
    """One seed's accuracies."""

    curves: pd.DataFrame
    readings: pd.DataFrame  # the first and the last round, with 2 and with 3 confusion `matrices`
    supervised: pd.DataFrame
    counts: dict[str, int]
    source: str


def per_class(labels: int) -> str:
    return f"{page.count(labels, 'label')} per class"


def _accuracies(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each number of labels, per cent right by (iteration, repeat) and curve."""
    named = scores.assign(curve=scores.curve.map(name_of))
    return {
        per_class(labels): 100 * rows.pivot_table("accuracy", ["iteration", "repeat"], "curve")
        for labels, rows in named.groupby("labels_per_class")
    }


def published_supervised(results: Results) -> dict[int, float]:
    """The paper's supervised accuracies at this run's numbers of labels and of classes."""
    if len(results.counts) != len(published.GENERA):
        return {}
    return {n: a for n, a in published.SUPERVISED.items() if n in set(results.supervised.labels)}


def _co_training_helps(results: Results) -> Iterator[Trial]:
    rounds, comparisons = results.curves.iteration.max(), []
    took_place = results.curves.groupby("labels_per_class").filter(lambda rows: rows.added.any())
    for setting, accuracy in _accuracies(took_place).items():
        after = accuracy[ADAPTIVE][rounds].rename("after co-training")
        comparisons.append(
            compare(after, accuracy[ADAPTIVE][0].rename("before"), ACCURACY, setting)
        )
    paper = {
        per_class(
            total // len(results.counts)
        ): f"{before}% to about {published.CO_TRAINED[total]}%"
        for total, before in published_supervised(results).items()
        if total in published.CO_TRAINED
    }
    return weigh(comparisons, lambda row: paper.get(row.setting, STATED))


def _adaptive_is_best(results: Results) -> Iterator[Trial]:
    last = results.readings[results.readings.iteration == results.readings.iteration.max()]
    comparisons = [
        compare(accuracy[ADAPTIVE], accuracy[rule], ACCURACY, f"{setting}, {matrices} matrices")
        for matrices, scores in last.groupby("matrices")
        for setting, accuracy in _accuracies(scores).items()
        for rule in RIVALS
    ]
    return weigh(comparisons, lambda _: "in figures that our copy lacks")


def _zero_beliefs_hurt(results: Results) -> Iterator[Trial]:
    bayes = results.curves[results.curves.curve == "bayes"]
    abstained = bayes.groupby("labels_per_class").abstained.mean()
    means = {s: table.groupby("repeat").mean() for s, table in _accuracies(results.curves).items()}
    trials = weigh([compare(m[ADAPTIVE], m[BAYES], ACCURACY, s) for s, m in means.items()])
    for trial, share in zip(trials, abstained, strict=True):
        # Without an abstention, a lead says nothing of zero beliefs.
        verdict = trial.verdict if share else "inconclusive"
        yield trial._replace(verdict=verdict, ours=f"{trial.ours}; Bayes abstains on {share:.1%}")


def _more_labels_help(results: Results) -> Iterator[Trial]:
    rounds = results.curves.iteration.max()
    finals = [t[ADAPTIVE][rounds].rename(name) for name, t in _accuracies(results.curves).items()]
    return weigh([compare(b, a, ACCURACY, f"up to {b.name}") for a, b in pairwise(finals)])


def _supervised_sizes(results: Results) -> Iterator[Trial]:
    """The claim is about the paper's own images, which we recognise by their genera."""
    names = " ".join(results.counts).casefold()
    same_images = all(genus in names for genus in published.GENERA)
    for total, paper in published_supervised(results).items():
        accuracy = 100 * results.supervised.accuracy[results.supervised.labels == total]
        yield Trial(
            f"{total} labels in all",
            judge([nearness(estimate(accuracy - paper))]) if same_images else UNTESTED,
            f"{estimate(accuracy):.1f}",
            f"{paper}%" if same_images else f"{paper}%, on its own images",
        )


def _rules_start_below_view_2(results: Results) -> Iterator[Trial]:
    setting = per_class(published.FIGURE_3_LABELS)
    if (accuracy := _accuracies(results.curves).get(setting)) is not None:
        start, rules = accuracy.loc[0], [*RIVALS, ADAPTIVE]
        yield from weigh([compare(start[VIEWS[1]], start[r], ACCURACY, setting) for r in rules])


def _bayes_beats_neither_view(results: Results) -> Iterator[Trial]:
    setting = per_class(published.FIGURE_4_LABELS)
    if (accuracy := _accuracies(results.curves).get(setting)) is not None:
        means = accuracy.groupby("repeat").mean()
        yield from weigh([compare(means[view], means[BAYES], ACCURACY, setting) for view in VIEWS])


# claim: (its trials, what a run needs in order to have any)
_CLAIMS = {
    "B1": (_co_training_helps, "co-training to label an image"),
    "B2": (_adaptive_is_best, ""),
    "B3": (_zero_beliefs_hurt, ""),
    "B4": (_more_labels_help, "two numbers of labels"),
    "B5": (_supervised_sizes, "the paper's images and numbers of labels"),
    "B6": (_rules_start_below_view_2, per_class(published.FIGURE_3_LABELS)),
    "B7": (_bayes_beats_neither_view, per_class(published.FIGURE_4_LABELS)),
}


def _findings(results: Results) -> Findings:
    if results.curves.repeat.nunique() < 2:
        return {claim: [untested("It needs two repeats or more.")] for claim in _CLAIMS}
    return {
        claim: [trial._replace(scope=results.source) for trial in trials(results)]
        or [untested(f"It needs {needs}.")]
        for claim, (trials, needs) in _CLAIMS.items()
    }


def judge_claims(seeds: Sequence[Results]) -> Findings:
    """B1 to B7, on the first seed. A verdict that a later seed does not repeat is inconclusive."""
    return reduce(confirmed, map(_findings, seeds))
