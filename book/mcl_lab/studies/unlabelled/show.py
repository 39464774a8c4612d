"""The tables and figures of the page on unlabelled pollen."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab.comparisons import ACCURACY, Comparison, Measure, compare
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies.shared import plots
from mcl_lab.studies.shared.style import COLOURS, NAMES
from mcl_lab.studies.unlabelled import evidence as polen23e
from mcl_lab.studies.unlabelled import rounds
from mcl_lab.studies.unlabelled.evidence import BINS, COMMON, Evidence
from mcl_lab.studies.unlabelled.rounds import LABELS, ROUND, ROUNDS
from mcl_lab.studies.unlabelled.run import Settings, run
from mcl_lab.study import Contents

PER_CLASS = Measure("accuracy per class in %", 1, higher_is_better=True)
WRONG = Measure("wrong names in % of the pool", 1)
POOLS = {"even": "even", "ranked": "1 / rank", "uneven": f"{COMMON} classes only"}
STEPS = {
    "paper's features and learner": ("texture", "logistic"),
    "LDA on log texture": ("log_texture", "lda"),
    "+ shape features": ("log_texture_and_shape", "lda"),
    "+ unlabelled rows": ("log_texture_and_shape", "em"),
    "all labels: paper's": ("texture", "logistic_all_labels"),
    "all labels: LDA with shape": ("log_texture_and_shape", "lda_all_labels"),
}
FEATURES = {
    "size": "width and height",
    "colour": "colour and size",
    "grey": "texture and shape",
    "ours": "our features",
    "embedding": "the embedding alone",
    "both": "with the embedding",
}
LEARNERS = {
    "labels_alone": "LDA on the labels alone",
    "held_totals": "always holding the class totals",
    "learnt_shares": "always learning the shares",
    "self_training": "self-training",
    "label_spreading": "LabelSpreading",
    "before_co_training": "two views, before co-training",
    "co_training": "two views, co-trained",
}
CURVES = {
    ("paper", "co_training"): ("paper's method", GREY),
    ("ours", "ours"): ("our features", BLUE),
    ("embedding", "ours"): ("embedding", ORANGE),
    ("both", "ours"): ("both", GREEN),
    ("both", "co_training"): ("both, co-trained", PURPLE),
}


def contents(settings: Settings) -> Contents:
    results = run(settings)
    evidence = polen23e.run(settings, min(settings.repeats, settings.naming_repeats))
    answered = rounds.run(settings)
    items: dict[str, Callable[[], Any]] = {
        "labels": partial(labels_figure, evidence),
        "effort": partial(effort_figure, answered),
        "intervals": partial(intervals_table, answered),
        "reliability": partial(reliability_figure, evidence),
        "trust": partial(trust_table, evidence),
        "unknown": partial(unknown_table, evidence),
        "ablation": partial(steps_figure, results, settings),
        "variants": lambda: variants(results)[0],
    }
    pools = [row for pool in POOLS for row in against_rivals(evidence, pool, "ours")]
    comparisons = {
        "features": by_features(evidence),
        "pools": sorted(pools, key=lambda row: list(LEARNERS.values()).index(row.against)),
        "picks": doubtful_against_random(answered),
        "steps": stand_in_steps(results),
    }
    tables = {"results": results, **evidence._asdict(), "rounds": answered}
    return Contents(tables, items, comparisons)


def _percent(results: pd.DataFrame, value: str = "accuracy") -> pd.DataFrame:
    """A row for each repeat, and a column for each set of features and learner."""
    return 100 * results.pivot_table(value, "repeat", ["features", "learner"])


def stand_in_steps(results: pd.DataFrame) -> list[Comparison]:
    """Each of the first steps against the one before it."""
    steps = [_percent(results)[cell].rename(name) for name, cell in STEPS.items()][:4]
    return [compare(after, before, ACCURACY) for before, after in pairwise(steps)]


def steps_figure(results: pd.DataFrame, settings: Settings) -> Figure:
    accuracy = _percent(results)
    fig, ax = plt.subplots(figsize=(5.6, 2.9))
    samples = pd.DataFrame({name: accuracy[cell] for name, cell in STEPS.items()})
    plots.dots(ax, samples, {name: COLOURS[learner] for name, (_, learner) in STEPS.items()})
    title = f"Stand-in pollen, {settings.labels_per_class} labels per class"
    ax.set(title=title, xlabel="test accuracy, %")
    return fig


def variants(results: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every variant's accuracy, and the settings that were chosen for it."""
    named = results.assign(features=results.features.str.replace("_", " "))
    cells = named.dropna().groupby(["features", "learner"], sort=False)
    chosen = cells[["shrinkage", "unlabeled_weight"]].first().map("{:g}".format)
    return plots.estimates(named, "accuracy", "learner", "features"), chosen.rename(index=NAMES)


def _trials(evidence: Evidence, pool: str) -> pd.DataFrame:
    rows = evidence.naming
    return rows[(rows.pool == pool) & (rows.labels_per_class == LABELS)]


def by_features(evidence: Evidence) -> list[Comparison]:
    """What the unlabelled images add to each set of features, on an even pool."""
    trials = _trials(evidence, "even")
    accuracy, untuned = _percent(trials), _percent(trials, "untuned_accuracy")
    paper = accuracy.paper.rename(
        columns={"before_co_training": "labels_alone", "co_training": "ours"}
    )
    scores = {"the paper's method": paper} | {FEATURES[name]: accuracy[name] for name in FEATURES}
    scores["our features, untuned classes"] = untuned.ours
    return [
        compare(
            each.ours.rename("all images"), each.labels_alone.rename("labels alone"), ACCURACY, name
        )
        for name, each in scores.items()
    ]


def against_rivals(evidence: Evidence, pool: str, features: str) -> list[Comparison]:
    scores = _percent(_trials(evidence, pool), "per_class")[features]
    rivals = [scores[name].rename(title) for name, title in LEARNERS.items() if name in scores]
    return [compare(scores.ours, rival, PER_CLASS, POOLS[pool]) for rival in rivals]


def labels_figure(evidence: Evidence) -> Figure:
    rows = evidence.naming[evidence.naming.pool == "even"]
    names = [CURVES.get(cell, [None])[0] for cell in zip(rows.features, rows.learner, strict=True)]
    fig, ax = plt.subplots(figsize=(5.2, 3.8))
    colours = dict(CURVES.values())
    ends = plots.curves(
        ax, rows.assign(name=names), "labels_per_class", "accuracy", "name", colours
    )
    ax.set_xticks(rows.labels_per_class.unique())
    ax.set(title="POLEN23E, even pool", xlabel="labels per class", ylabel="accuracy, %")
    plots.name_ends(ax, ends)
    return fig


def effort_figure(answered: pd.DataFrame) -> Figure:
    pools = answered[answered.picks != "sample"].groupby("pool", sort=False)
    fig, axes = plt.subplots(len(pools), figsize=(4.6, 5.6), sharex=True)
    for ax, (pool, rows) in zip(axes, pools, strict=True):
        plots.curves(ax, rows, "answers", "wrong", "picks", {"doubtful": BLUE, "random": ORANGE})
        ax.set(title=pool, ylabel="wrong names, %", ylim=(0, None), xticks=rows.answers.unique())
    axes[-1].set_xlabel("images answered")
    fig.legend(
        axes[0].lines, ["doubtful picks", "random picks"], loc="outside upper center", ncols=2
    )
    return fig


def doubtful_against_random(answered: pd.DataFrame) -> list[Comparison]:
    last = answered[answered["round"] == ROUNDS]
    wrong = 100 * last.pivot_table("wrong", "repeat", ["pool", "picks"], sort=False)
    return [
        compare(
            wrong[pool].doubtful, wrong[pool].random, WRONG, f"{pool}, {ROUND * ROUNDS} answers"
        )
        for pool in last.pool.unique()
    ]


def intervals_table(answered: pd.DataFrame) -> pd.DataFrame:
    rows = answered[(answered.picks == "sample") & answered["round"].isin([0, ROUNDS])]
    table = {
        (pool, f"{answers} answers"): {
            "counts covered, %": f"{100 * some.covered.mean():.0f}",
            "rarer half, %": f"{100 * some.rare_covered.mean():.0f}",
            "width": f"{estimate(some.width):.2f}",
            "stated less true accuracy": f"{estimate(100 * some.accuracy_overstated):+.1f}",
        }
        for (pool, answers), some in rows.groupby(["pool", "answers"], sort=False)
    }
    return pd.DataFrame.from_dict(table, "index")


def trust_table(evidence: Evidence) -> pd.DataFrame:
    """Whether confidence and expected accuracy keep their promises."""
    bins, rows = evidence.reliability[evidence.reliability.kind == "calibrated"], {}
    for (pool, features), counts in bins.groupby(["pool", "features"], sort=False):
        sure = counts[counts["from"] == BINS[-2]]
        share = sure.answers.sum() / counts.answers.sum()
        trials = _trials(evidence, str(pool)).dropna(subset="expected")
        errors = 100 * (trials.expected - trials.per_class)[trials.features == features]
        rows[POOLS[str(pool)], FEATURES[str(features)]] = {
            f"answers of {BINS[-2]} or more, %": f"{100 * share:.0f}",
            "of those right, %": f"{100 * sure.right.sum() / max(sure.answers.sum(), 1):.1f}",
            "stated less true accuracy": f"{estimate(errors):+.1f}",
            "mean size of that error": f"{errors.abs().mean():.1f}",
        }
    return pd.DataFrame.from_dict(rows, "index")


def reliability_figure(evidence: Evidence) -> Figure:
    rows = evidence.reliability[evidence.reliability.pool == "even"]
    rows = rows.assign(total=rows.confidence * rows.answers)
    sums = rows.groupby(["features", "kind", "from"])[["answers", "total", "right"]].sum()
    fig, ax = plt.subplots(figsize=(4.6, 4.2))
    ax.plot([0, 1], [0, 1], ":", color=BLACK, linewidth=1)
    for cell, (name, colour) in {
        ("ours", "calibrated"): ("our features", BLUE),
        ("both", "calibrated"): ("with the embedding", GREEN),
        ("ours", "raw"): ("our features, uncalibrated", RED),
    }.items():
        bins = sums.loc[cell].query("answers >= 10")
        points = bins.total / bins.answers, bins.right / bins.answers
        ax.plot(*points, "o-", color=colour, label=name, markersize=4)
    ax.set(title="POLEN23E, even pool", xlabel="confidence", ylabel="share of answers right")
    ax.legend(loc="upper left")
    return fig


def unknown_table(evidence: Evidence) -> pd.DataFrame:
    titles = {
        "unknown_reviewed": "their images marked for review",
        "known_reviewed": "other images marked for review",
        "known_accuracy": "other images named rightly",
        "auc": "AUC of the confidence",
    }
    rows = evidence.unknown.melt("features", list(titles))
    table = plots.estimates(rows, "value", "variable", "features", ".0f")
    return table.rename(index=titles, columns=FEATURES)
