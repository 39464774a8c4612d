"""Paper B's claims, tried under each condition of a run of the pollen curves."""

from collections.abc import Collection, Iterator
from functools import reduce
from itertools import pairwise

import pandas as pd

from mcl_lab import page
from mcl_lab.comparisons import ACCURACY, compare
from mcl_lab.intervals import estimate
from mcl_lab.studies import published
from mcl_lab.studies.style import NAMES
from mcl_lab.studies.verdict import (
    STATED,
    UNTESTED,
    Findings,
    Trial,
    confirmed,
    judge,
    nearness,
    weigh,
)

VIEWS = {"real": "real views", "independent": "constructed views"}
SELECTIONS = {
    "most_confident": "surest pick",
    "per_view": "own picks",
    "agreement": "agreed pick",
}
ADAPTIVE, BAYES = NAMES["adaptive_bayes"], NAMES["bayes"]
RIVALS = [NAMES["product"], NAMES["max"], BAYES]
VIEW_1, VIEW_2 = NAMES["view_1"], NAMES["view_2"]
Sides = Iterator[
    tuple[str, pd.Series, pd.Series]
]  # a setting, the claimed winner, and the other


def with_names(rows: pd.DataFrame) -> pd.DataFrame:
    """Add each row's `condition` and `labels`, in words."""
    condition = rows.views.map(VIEWS) + ", " + rows.selection.map(SELECTIONS)
    labels = [
        f"{page.count(number, 'label')} per class" for number in rows.labels_per_class
    ]
    return rows.assign(condition=condition, labels=labels)


def percent(rows: pd.DataFrame) -> pd.DataFrame:
    """Accuracy by (iteration, repeat) and curve."""
    table = rows.pivot_table("accuracy", ["iteration", "repeat"], "curve", sort=False)
    return 100 * table.sort_index().rename(columns=NAMES)


def _by_labels(runs: pd.DataFrame, only: int = 0) -> Iterator[tuple[str, pd.DataFrame]]:
    for number, rows in runs[runs.is_drawn].groupby("labels_per_class"):
        if only in (0, number):
            yield rows.labels.iloc[0], percent(rows)


def _co_training_helps(runs: pd.DataFrame) -> Sides:
    for labels, table in _by_labels(
        runs.groupby("labels").filter(lambda rows: rows.added.any())
    ):
        before, after = table[ADAPTIVE][0], table[ADAPTIVE][runs.iteration.max()]
        yield labels, after.rename("after co-training"), before.rename("before")


def _adaptive_is_best(runs: pd.DataFrame) -> Sides:
    last = runs[runs.iteration == runs.iteration.max()]
    for (matrices, _), rows in last.groupby(["matrices", "labels_per_class"]):
        setting, table = f"{rows.labels.iloc[0]}, {matrices:g} matrices", percent(rows)
        yield from ((setting, table[ADAPTIVE], table[rule]) for rule in RIVALS)


def _zero_beliefs_hurt(runs: pd.DataFrame) -> Sides:
    # Without an abstention, a lead says nothing of zero beliefs.
    abstaining = runs.groupby("labels").filter(
        lambda rows: rows.abstained[rows.is_drawn].any()
    )
    for labels, table in _by_labels(abstaining):
        means = table.groupby("repeat").mean()
        yield labels, means[ADAPTIVE], means[BAYES]


def _more_labels_help(runs: pd.DataFrame) -> Sides:
    finals = [
        t[ADAPTIVE][runs.iteration.max()].rename(name) for name, t in _by_labels(runs)
    ]
    return ((f"up to {more.name}", more, fewer) for fewer, more in pairwise(finals))


def _rules_start_below_view_2(runs: pd.DataFrame) -> Sides:
    for labels, table in _by_labels(runs, only=published.FIGURE_3_LABELS):
        yield from (
            (labels, table[VIEW_2][0], table[rule][0]) for rule in [*RIVALS, ADAPTIVE]
        )


def _bayes_beats_neither_view(runs: pd.DataFrame) -> Sides:
    for labels, table in _by_labels(runs, only=published.FIGURE_4_LABELS):
        means = table.groupby("repeat").mean()
        yield from ((labels, means[view], means[BAYES]) for view in (VIEW_1, VIEW_2))


# claim: (its comparisons, what a run needs in order to have any)
_CLAIMS = {
    "B1": (_co_training_helps, "co-training to label an image"),
    "B2": (_adaptive_is_best, ""),
    "B3": (_zero_beliefs_hurt, "Bayes to abstain"),
    "B4": (_more_labels_help, "two numbers of labels"),
    "B6": (_rules_start_below_view_2, f"{published.FIGURE_3_LABELS} labels per class"),
    "B7": (_bayes_beats_neither_view, f"{published.FIGURE_4_LABELS} labels per class"),
}


def _trials(claim: str, runs: pd.DataFrame) -> list[Trial]:
    (sides, needs), conditions, trials = (
        _CLAIMS[claim],
        runs.groupby("condition", sort=False),
        [],
    )
    comparisons = [
        compare(first, second, ACCURACY, f"{condition}: {setting}")
        for condition, rows in conditions
        for setting, first, second in sides(rows)
    ]
    if runs.repeat.nunique() < 2:
        comparisons, needs = [], "two repeats or more"
    for trial in weigh(comparisons):
        scope, setting = trial.setting.split(": ")
        trials.append(
            trial._replace(
                setting=setting, scope=scope, ours=trial.ours.split(": ")[-1]
            )
        )
    return trials or [
        Trial("", UNTESTED, f"it needs {needs}", STATED, runs.condition.iloc[0])
    ]


def judge_claims(runs: pd.DataFrame) -> Findings:
    """On the first seed. A verdict that a later seed does not repeat is inconclusive."""
    seeds = [
        {claim: _trials(claim, rows) for claim in _CLAIMS}
        for _, rows in runs.groupby("seed")
    ]
    return reduce(confirmed, seeds)


def controls(alone: pd.DataFrame, taxa: Collection[str], is_matched: bool) -> Findings:
    """B5 is about the paper's own images, which we recognise by their genera."""
    same_images = all(genus in " ".join(taxa).casefold() for genus in published.GENERA)
    trials = []
    for labels, rows in alone.groupby("per_class"):
        accuracy, paper = 100 * rows.accuracy, published.SUPERVISED.get(labels)
        verdict = "a calibration" if is_matched and paper else UNTESTED
        if same_images and paper:
            verdict = judge([nearness(estimate(accuracy - paper))])
        ours, theirs = f"{estimate(accuracy):.1f}", f"{paper}%" if paper else "–"
        trials.append(Trial(f"{labels:.3g} labels per class", verdict, ours, theirs))
    return {"B5": trials}
