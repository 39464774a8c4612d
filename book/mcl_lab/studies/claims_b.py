"""Paper B's claims, tried in each setting of a run of the pollen curves.

`runs` has a row for each setting, repeat, round and curve. Its column `is_drawn` marks
the run's own curves, as against those of the other reading of the confusion matrices.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import pairwise

import pandas as pd

from mcl_lab.comparisons import ACCURACY, Comparison, compare
from mcl_lab.intervals import estimate
from mcl_lab.studies import published
from mcl_lab.studies.style import in_words, name_of
from mcl_lab.studies.verdict import (
    UNTESTED,
    Findings,
    Setting,
    Trial,
    judge,
    nearness,
    untested,
    weigh,
)

CONDITION = ["views", "selection"]
OTHER_RULES = ["product", "max", "bayes"]
# The rest of a setting, the side that is claimed better, and the other side.
Sides = Iterator[tuple[Setting, pd.Series, pd.Series]]


def percent(rows: pd.DataFrame, curve: str, iteration: int | None = None) -> pd.Series:
    """A curve's accuracy in each repeat: in one round, or averaged over the rounds."""
    chosen = rows[rows.curve == curve]
    if iteration is not None:
        chosen = chosen[chosen.iteration == iteration]
    return 100 * chosen.groupby("repeat").accuracy.mean().rename(name_of(curve))


def _labels(number: int) -> str:
    return in_words({"labels_per_class": number})


def _drawn(runs: pd.DataFrame, labels_per_class: int) -> pd.DataFrame:
    return runs[runs.is_drawn & (runs.labels_per_class == labels_per_class)]


def _co_training_beats_the_control(runs: pd.DataFrame) -> Sides:
    rows = _drawn(runs, published.FIGURE_4_LABELS)
    if rows.added.any():
        after = percent(rows, "adaptive_bayes", rows.iteration.max())
        yield (), after, percent(rows, "control")


def _adaptive_is_best(runs: pd.DataFrame) -> Sides:
    last_round = runs.iteration.max()
    for (number, matrices), rows in runs.groupby(["labels_per_class", "matrices"]):
        setting = _labels(number), f"{matrices} confusion matrices"
        adaptive = percent(rows, "adaptive_bayes", last_round)
        for rule in OTHER_RULES:
            yield setting, adaptive, percent(rows, rule, last_round)


def _abstaining_hurts(runs: pd.DataFrame) -> Sides:
    for number, rows in runs[runs.is_drawn].groupby("labels_per_class"):
        if rows.abstained.any():  # or a lead would say nothing of abstentions
            adaptive = percent(rows, "adaptive_bayes")
            yield (_labels(number),), adaptive, percent(rows, "bayes")


def _more_labels_help(runs: pd.DataFrame) -> Sides:
    last_round = runs.iteration.max()
    finals = [
        percent(rows, "adaptive_bayes", last_round).rename(_labels(number))
        for number, rows in runs[runs.is_drawn].groupby("labels_per_class")
    ]
    for fewer, more in pairwise(finals):
        yield (), more, fewer


def _rules_start_below_view_2(runs: pd.DataFrame) -> Sides:
    rows = _drawn(runs, published.FIGURE_3_LABELS)
    if len(rows):
        for rule in [*OTHER_RULES, "adaptive_bayes"]:
            yield (), percent(rows, "view_2", 0), percent(rows, rule, 0)


def _bayes_beats_neither_view(runs: pd.DataFrame) -> Sides:
    rows = _drawn(runs, published.FIGURE_4_LABELS)
    if len(rows):
        for view in ("view_1", "view_2"):
            yield (), percent(rows, view), percent(rows, "bayes")


def _trials(
    runs: pd.DataFrame, sides: Callable[[pd.DataFrame], Sides], needs: str = ""
) -> list[Trial]:
    if runs.repeat.nunique() < 2:
        return [untested("It needs two repeats or more.")]

    comparisons: dict[Setting, list[Comparison]] = {}
    for (views, selection), rows in runs.groupby(CONDITION, sort=False):
        condition = in_words({"views": views}), in_words({"selection": selection})
        for rest, first, second in sides(rows):
            own = comparisons.setdefault(condition + rest, [])
            own.append(compare(first, second, ACCURACY))
    return list(weigh(comparisons)) or [untested(f"It needs {needs}.")]


def judge_claims(runs: pd.DataFrame, controls: list[Trial]) -> Findings:
    """The trials of B1 to B7. `controls` are those of B5."""
    few = _labels(published.FIGURE_3_LABELS)
    more = _labels(published.FIGURE_4_LABELS)
    rise = _trials(
        runs,
        _co_training_beats_the_control,
        f"{more}, and co-training to label an image",
    )
    return {
        "B1": [trial._replace(published=published.RISE) for trial in rise],
        "B2": _trials(runs, _adaptive_is_best),
        "B3": _trials(runs, _abstaining_hurts, "Bayes to give no answer at times"),
        "B4": _trials(runs, _more_labels_help, "two numbers of labels"),
        "B5": controls,
        "B6": _trials(runs, _rules_start_below_view_2, few),
        "B7": _trials(runs, _bayes_beats_neither_view, more),
    }


def judge_controls(controls: pd.DataFrame, taxa: Collection[str]) -> list[Trial]:
    """B5 is about the paper's own images, which we recognise by their genera."""
    names = " ".join(taxa).casefold()
    if not all(genus in names for genus in published.GENERA):
        return [untested("It needs the paper's own images.")]

    trials = []
    for labels, rows in controls.groupby("per_class"):
        paper = published.SUPERVISED.get(labels)
        if paper:
            accuracy = 100 * rows.accuracy
            gap = estimate(accuracy - paper)
            verdict = judge([nearness(gap)]) if len(rows) > 1 else UNTESTED
            ours = f"{estimate(accuracy):.1f}"
            trials.append(Trial((_labels(int(labels)),), verdict, ours, f"{paper}%"))
    return trials or [untested("It needs the paper's numbers of labels.")]
