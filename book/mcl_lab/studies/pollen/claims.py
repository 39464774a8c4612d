"""Paper B's claims, tried on a run of the pollen curves. Each number of labels is a setting."""

from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from mcl_lab.intervals import estimate
from mcl_lab.studies.pollen.run import Results
from mcl_lab.studies.shared import published
from mcl_lab.studies.shared.verdict import (
    UNTESTED,
    Findings,
    Trial,
    confirmed,
    judge,
    nearness,
    untested,
)

RIVALS = {"product": "the product rule", "max": "the maximum rule", "bayes": "plain Bayes"}
STATED = "stated, no numbers"


def _setting(labels: int) -> str:
    return f"{labels} label{'' if labels == 1 else 's'} per class"


def _accuracies(scores: pd.DataFrame) -> dict[int, pd.DataFrame]:
    """For each number of labels, per cent right by (iteration, repeat) and curve."""
    return {
        labels: 100 * rows.pivot_table("accuracy", ["iteration", "repeat"], "curve")
        for labels, rows in scores.groupby("labels_per_class")
    }


def published_supervised(results: Results) -> dict[int, float]:
    """The paper's supervised accuracies at this run's numbers of labels and of classes."""
    if len(results.counts) != len(published.GENERA):
        return {}
    return {n: a for n, a in published.SUPERVISED.items() if n in set(results.supervised.labels)}


def _co_training_helps(results: Results) -> Iterator[Trial]:
    rounds = results.curves.iteration.max()
    for labels, accuracy in _accuracies(results.curves).items() if rounds else ():
        before, after = (accuracy.adaptive_bayes[iteration] for iteration in (0, rounds))
        gain, total = estimate(after - before), labels * len(results.counts)
        ours = f"Adaptive Bayes goes from {before.mean():.1f}% to {after.mean():.1f}%: {gain:+.1f}."
        paper = STATED
        if total in published.CO_TRAINED and total in published_supervised(results):
            paper = f"{published.SUPERVISED[total]}% to about {published.CO_TRAINED[total]}%"
        yield Trial(_setting(labels), judge([gain.sign]), ours, paper)


def _adaptive_is_best(results: Results) -> Iterator[Trial]:
    for matrices, scores in results.readings.groupby("matrices"):
        for labels, accuracy in _accuracies(scores).items():
            last = accuracy.loc[scores.iteration.max()]
            leads = {rule: estimate(last.adaptive_bayes - last[rule]) for rule in RIVALS}
            rival = min(leads, key=lambda rule: (leads[rule].sign, round(leads[rule].mean, 9)))
            yield Trial(
                f"{_setting(labels)}, {matrices} matrices",
                judge(lead.sign for lead in leads.values()),
                f"In the end its lead over {RIVALS[rival]} is {leads[rival]:+.1f} points.",
                "in figures that our copy lacks",
            )


def _zero_beliefs_hurt(results: Results) -> Iterator[Trial]:
    bayes = results.curves[results.curves.curve == "bayes"]
    abstained = bayes.groupby("labels_per_class").abstained.mean()
    for labels, accuracy in _accuracies(results.curves).items():
        lead = estimate((accuracy.adaptive_bayes - accuracy.bayes).groupby("repeat").mean())
        ours = (
            f"Plain Bayes abstains on {abstained[labels]:.1%} of images. Over the rounds, "
            f"adaptive Bayes leads it by {lead:+.1f} points."
        )
        # Without an abstention, a lead says nothing of zero beliefs.
        verdict = judge([lead.sign if abstained[labels] else 0])
        yield Trial(_setting(labels), verdict, ours, STATED)


def _more_labels_help(results: Results) -> Iterator[Trial]:
    rounds = results.curves.iteration.max()
    finals = {n: table.adaptive_bayes[rounds] for n, table in _accuracies(results.curves).items()}
    for fewer, more in pairwise(finals):
        gain = estimate(finals[more] - finals[fewer])
        ours = f"The further labels change adaptive Bayes's final accuracy by {gain:+.1f} points."
        yield Trial(f"{fewer} to {_setting(more)}", judge([gain.sign]), ours, STATED)


def _supervised_sizes(results: Results) -> Iterator[Trial]:
    """The claim is about the paper's own images, which we recognise by their genera."""
    names = " ".join(results.counts).casefold()
    same_images = all(genus in names for genus in published.GENERA)
    for total, paper in published_supervised(results).items():
        accuracy = 100 * results.supervised.accuracy[results.supervised.labels == total]
        yield Trial(
            f"{total} labels in all",
            judge([nearness(estimate(accuracy - paper))]) if same_images else UNTESTED,
            f"One classifier on both views scores {estimate(accuracy):.1f}%.",
            f"{paper}%" if same_images else f"{paper}%, on its own images",
        )


def _rules_start_below_view_2(results: Results) -> Iterator[Trial]:
    labels = published.FIGURE_3_LABELS
    if (accuracy := _accuracies(results.curves).get(labels)) is not None:
        start = accuracy.loc[0]
        signs = [estimate(start.view_2 - start[r]).sign for r in [*RIVALS, "adaptive_bayes"]]
        ours = (
            f"View 2 starts at {start.view_2.mean():.1f}%. Of the {len(signs)} rules, "
            f"{signs.count(1)} start clearly below it and {signs.count(-1)} clearly above."
        )
        yield Trial(_setting(labels), judge(signs), ours, STATED)


def _bayes_beats_neither_view(results: Results) -> Iterator[Trial]:
    labels = published.FIGURE_4_LABELS
    if (accuracy := _accuracies(results.curves).get(labels)) is not None:
        means = accuracy.groupby("repeat").mean()
        first, second = (estimate(means.bayes - means[view]) for view in ("view_1", "view_2"))
        ours = f"Over the rounds, its lead is {first:+.1f} on view 1 and {second:+.1f} on view 2."
        yield Trial(_setting(labels), judge([-first.sign, -second.sign]), ours, STATED)


# claim: (its trials, what a run needs in order to have any)
_CLAIMS = {
    "B1": (_co_training_helps, "a round of co-training"),
    "B2": (_adaptive_is_best, ""),
    "B3": (_zero_beliefs_hurt, ""),
    "B4": (_more_labels_help, "two numbers of labels"),
    "B5": (_supervised_sizes, "the paper's images and numbers of labels"),
    "B6": (_rules_start_below_view_2, _setting(published.FIGURE_3_LABELS)),
    "B7": (_bayes_beats_neither_view, _setting(published.FIGURE_4_LABELS)),
}


def _findings(results: Results) -> Findings:
    if results.curves.repeat.nunique() < 2:
        return {claim: [untested("It needs two repeats or more.")] for claim in _CLAIMS}
    return {
        claim: [trial._replace(scope=results.source) for trial in trials(results)]
        or [untested(f"It needs {needs}.")]
        for claim, (trials, needs) in _CLAIMS.items()
    }


def paper_b(results: Results, next_seed: Results | None = None) -> Findings:
    """B1 to B7. A verdict that the run with the `next_seed` does not repeat is inconclusive."""
    findings = _findings(results)
    return findings if next_seed is None else confirmed(findings, _findings(next_seed))
