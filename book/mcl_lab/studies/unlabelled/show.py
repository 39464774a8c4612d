"""The sentences, tables and figures of the notebook on unlabelled pollen."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies.shared import plots
from mcl_lab.studies.shared.style import COLOURS, NAMES
from mcl_lab.studies.unlabelled.evidence import BINS, COMMON, LABELS, UNKNOWN, Evidence
from mcl_lab.studies.unlabelled.run import Settings

STEPS = {
    "paper's features and learner": ("texture", "logistic"),
    "LDA on log texture": ("log_texture", "lda"),
    "+ shape features": ("log_texture_and_shape", "lda"),
    "+ unlabelled rows": ("log_texture_and_shape", "em"),
    "all labels: paper's": ("texture", "logistic_all_labels"),
    "all labels: LDA with shape": ("log_texture_and_shape", "lda_all_labels"),
}
FEATURES = {
    "ours": "our features",
    "both": "with the embedding",
    "embedding": "the embedding alone",
    "grey": "no colour or size",
    "paper": "the paper's features",
}
LEARNERS = {
    "ours": "our learner",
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


def _percent(results: pd.DataFrame, value: str = "accuracy") -> pd.DataFrame:
    """A row for each repeat, and a column for each set of features and learner."""
    return 100 * results.pivot_table(value, "repeat", ["features", "learner"])


def stand_in_findings(results: pd.DataFrame, settings: Settings) -> list[str]:
    accuracy = _percent(results)
    paper, texture, both = accuracy.texture, accuracy.log_texture, accuracy.log_texture_and_shape
    alone = estimate(texture.em - texture.lda)
    return [
        f"On stand-in pollen with {settings.labels_per_class} labels per class, shape features and "
        f"unlabelled rows reach {estimate(both.em):.1f}%. The paper's features and learner reach "
        f"{estimate(paper.logistic):.1f}% with the same labels, and "
        f"{estimate(paper.logistic_all_labels):.1f}% with every training row labelled.",
        "Step by step, in points: shrunken LDA on the logarithms of the texture features gives "
        f"{estimate(texture.lda - paper.logistic):+.1f}, the shape features "
        f"{estimate(both.lda - texture.lda):+.1f}, and the unlabelled rows "
        f"{estimate(both.em - both.lda):+.1f}.",
        "Without the shape features, the unlabelled rows "
        f"{alone.word('help', 'hurt', 'make no clear difference')} ({alone:+.1f}). Holding their "
        "class totals at the labelled shares changes accuracy by "
        f"{estimate(both.em - both.em_unbalanced):+.1f}.",
    ]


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


def headline(evidence: Evidence) -> str:
    """A sentence that stands alone, for the book's front page."""
    even = _percent(_trials(evidence, "even"))
    return (
        f"From {LABELS} labelled images of each type in POLEN23E, a real pollen collection, the "
        f"paper's method names {even.paper.co_training.mean():.0f}% of the others rightly. Our "
        f"features and learner name {even.ours.ours.mean():.0f}%, and "
        f"{even.both.ours.mean():.0f}% with a pretrained image model."
    )


def naming_findings(evidence: Evidence) -> list[str]:
    trials = _trials(evidence, "even")
    even, untuned = _percent(trials), _percent(trials, "untuned_accuracy")
    co_trained = estimate(even.both.co_training - even.both.before_co_training)
    against_ours = estimate(even.both.co_training - even.both.ours)
    return [
        f"From {LABELS} labels per class, our features and learner name "
        f"{estimate(even.ours.ours):.1f}% of POLEN23E's other images rightly, and "
        f"{estimate(even.both.ours):.1f}% with the embedding. The paper's method names "
        f"{estimate(even.paper.co_training):.1f}%. On the classes that had no say in the settings, "
        f"ours reach {estimate(untuned.ours.ours):.1f}% and {estimate(untuned.both.ours):.1f}%.",
        f"The unlabelled images add {estimate(even.ours.ours - even.ours.labels_alone):+.1f} "
        "points without the embedding, and "
        f"{estimate(even.both.ours - even.both.labels_alone):+.1f} with it. Colour and size add "
        f"{estimate(even.ours.ours - even.grey.ours):+.1f}; staining and framing differ by class "
        "here, so they may be shortcuts.",
        "Co-training between our features and the embedding "
        f"{co_trained.word('helps', 'hurts', 'makes no clear difference')} ({co_trained:+.1f}). "
        f"It ends {against_ours.word('above', 'below', 'level with')} our learner on the same "
        f"features ({against_ours:+.1f}).",
    ]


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


def learners_table(evidence: Evidence, pool: str) -> pd.DataFrame:
    accuracy, rows = _percent(_trials(evidence, pool)), {}
    for features in ("ours", "both"):
        scores = accuracy[features]
        for learner in [name for name in LEARNERS if name in scores]:
            gap = "" if learner == "ours" else f"{estimate(scores[learner] - scores.ours):+.1f*}"
            rows[FEATURES[features], LEARNERS[learner]] = f"{estimate(scores[learner]):.1f}", gap
    index = pd.MultiIndex.from_tuples(rows)
    return pd.DataFrame(rows.values(), index, ["accuracy", "against our learner"])


def uneven_findings(evidence: Evidence) -> list[str]:
    scores = _percent(_trials(evidence, "uneven")).ours
    gain, held = (estimate(scores[name] - scores.labels_alone) for name in ("ours", "held_totals"))
    return [
        f"When the pool holds only {COMMON} of the classes, our learner on our features does "
        f"{gain.word('better than', 'worse than', 'no clearly different from')} the labels alone "
        f"({gain:+.1f} points). Holding the class totals regardless gives {held:+.1f}."
    ]


def trust_table(evidence: Evidence) -> pd.DataFrame:
    """Whether confidence and expected accuracy keep their promises."""
    bins, rows = evidence.reliability[evidence.reliability.kind == "calibrated"], {}
    for (pool, features), counts in bins.groupby(["pool", "features"], sort=False):
        sure = counts[counts["from"] == BINS[-2]]
        share = sure.answers.sum() / counts.answers.sum()
        trials = _trials(evidence, str(pool)).dropna(subset="expected")
        errors = 100 * (trials.expected - trials.accuracy)[trials.features == features]
        rows[f"{pool} pool", FEATURES[str(features)]] = {
            f"answers of {BINS[-2]} or more, %": f"{100 * share:.0f}",
            "of those right, %": f"{100 * sure.right.sum() / max(sure.answers.sum(), 1):.1f}",
            "expected less true accuracy": f"{estimate(errors):+.1f*}",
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


def unknown_findings(evidence: Evidence) -> list[str]:
    return [
        f"{opening} {estimate(100 * rows.unknown_reviewed):.0f}% of their images are marked for "
        f"review, against {estimate(100 * rows.known_reviewed):.0f}% of the others, whose accuracy "
        f"is {estimate(100 * rows.known_accuracy):.1f}%. Confidence tells the two apart with an "
        f"AUC of {estimate(rows.auc):.2f}."
        for opening, features in [
            (f"With {UNKNOWN} classes left without labels and our features,", "ours"),
            ("With the embedding,", "both"),
        ]
        for rows in [evidence.unknown[evidence.unknown.features == features]]
    ]
