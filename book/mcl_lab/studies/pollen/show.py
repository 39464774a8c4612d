"""The sentences, tables and figure of the page on the pollen curves."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.studies.pollen.claims import published_supervised
from mcl_lab.studies.pollen.run import Results
from mcl_lab.studies.shared import plots
from mcl_lab.studies.shared.style import NAMES
from mcl_lab.studies.shared.verdict import Findings


def _per_class(labels: int) -> str:
    return f"{page.count(labels, 'label')} per class"


def images_used(results: Results) -> list[str]:
    caveat = (
        "These images are a stand-in: the paper's could not be found. A result here is evidence "
        "about the method, not about the paper's own data."
    )
    counts = ", ".join(f"{name} {count}" for name, count in results.counts.items())
    return [
        caveat if "stand-in" in results.source else "",
        f"Classes and images used: {counts}.",
        *results.notes,
    ]


def changes(results: Results) -> list[str]:
    """What co-training did to the adaptive rule: a sentence for each number of labels."""
    rounds, sentences = results.curves.iteration.max(), []
    adaptive = results.curves[results.curves.curve == "adaptive_bayes"]
    for labels, rows in adaptive.groupby("labels_per_class"):
        accuracy = 100 * rows.pivot_table("accuracy", "repeat", "iteration")
        before, after = accuracy[0], accuracy[rounds]
        gain = estimate(after - before)
        start = f"On {results.source} with {_per_class(labels)}"
        sentences.append(
            f"{start}, co-training {gain.word('raised', 'lowered', 'did not clearly change')} the "
            f"adaptive rule's accuracy: {before.mean():.1f}% before and {after.mean():.1f}% after "
            f"{page.count(rounds, 'round')}, a change of {gain:+.1f} points."
            if rounds
            else f"{start} and no co-training, the adaptive rule scores {before.mean():.1f}%."
        )
    return sentences


def best_rule(findings: Findings) -> str:
    verdicts = [trial.verdict for trial in findings["B2"]]
    return (
        f"Of {page.count(len(verdicts), 'setting')}, the paper's adaptive rule was clearly the "
        f"best way to combine the views in {verdicts.count('supported')}, and clearly behind a "
        f"plainer rule in {verdicts.count('contradicted')}."
    )


def figure(results: Results) -> Figure:
    groups = list(results.curves.groupby("labels_per_class"))
    fig, axes = plt.subplots(
        len(groups), figsize=(6.6, 3.1 * len(groups)), sharey=True, squeeze=False
    )
    ends = []
    for ax, (labels, rows) in zip(axes.flat, groups, strict=True):
        ends.append(plots.curves(ax, rows, "iteration", "accuracy", "curve", limits=(0, 100)))
        title = f"{_per_class(labels)}, {results.source}"
        ax.set(title=title, xlabel="round", ylabel="test accuracy, %")
    for ax, heights in zip(axes.flat, ends, strict=True):
        plots.name_ends(ax, heights)
    return fig


def ends_table(results: Results) -> pd.DataFrame:
    """Every curve's first and last round. Only the Bayesian rules differ between the readings."""
    rows = results.readings
    bayesian = rows.curve.str.contains("bayes")
    third = bayesian & (rows.matrices == 3)
    rows = rows[third | (rows.matrices == 2)].assign(
        labels=rows.labels_per_class.map(_per_class),
        round=rows.iteration.map("round {}".format),
        curve=rows.curve.map(NAMES) + rows.matrices.map(", {} matrices".format).where(bayesian, ""),
    )
    return plots.estimates(rows, "accuracy", "curve", ["labels", "round"])


def supervised_table(results: Results) -> pd.DataFrame:
    accuracy = (100 * results.supervised.accuracy).groupby(results.supervised.labels)
    table = accuracy.apply(lambda sample: f"{estimate(sample):.1f}").to_frame(results.source)
    if paper := published_supervised(results):
        table["published"] = pd.Series(paper).map("{:.2f}%".format)
    classes = len(results.counts)
    return table.rename(index=lambda total: f"{total} labels ({total / classes:.3g} per class)")
