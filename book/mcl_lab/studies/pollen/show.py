"""The tables and figure of the page on the pollen curves."""

from functools import partial

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab.intervals import estimate
from mcl_lab.studies.pollen.claims import paper_b, per_class, published_supervised
from mcl_lab.studies.pollen.run import COLUMNS, STAND_IN, Results, Settings, run_with_next_seed
from mcl_lab.studies.shared import plots
from mcl_lab.studies.shared.style import NAMES
from mcl_lab.studies.shared.verdict import comparisons_of, show_claims
from mcl_lab.study import Contents


def images_used(results: Results) -> list[str]:
    counts = ", ".join(f"{name} {count}" for name, count in results.counts.items())
    idle = "no co-training took place: no unlabelled image was given a label."
    return [
        "These images are a stand-in for the paper's." if results.source == STAND_IN else "",
        f"Classes and images used: {counts}.",
        *results.notes,
        *(f"With {per_class(labels)}, {idle}" for labels in results.idle),
    ]


def figure(results: Results) -> Figure:
    groups = list(results.curves.groupby("labels_per_class"))
    fig, axes = plt.subplots(
        len(groups), figsize=(5.2, 3 * len(groups)), sharey=True, squeeze=False
    )
    ends = []
    for ax, (labels, rows) in zip(axes.flat, groups, strict=True):
        ends.append(plots.curves(ax, rows, "iteration", "accuracy", "curve", limits=(0, 100)))
        title = f"{per_class(labels)}, {results.source}"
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
        labels=rows.labels_per_class.map(per_class),
        round=rows.iteration.map("round {}".format),
        curve=rows.curve.map(NAMES) + rows.matrices.map(", {} matrices".format).where(bayesian, ""),
    )
    return plots.estimates(rows, "accuracy", ["labels", "curve"], "round")


def supervised_table(results: Results) -> pd.DataFrame:
    accuracy = (100 * results.supervised.accuracy).groupby(results.supervised.labels)
    table = accuracy.apply(lambda sample: f"{estimate(sample):.1f}").to_frame(results.source)
    if paper := published_supervised(results):
        table["published"] = pd.Series(paper).map("{:.2f}%".format)
    classes = len(results.counts)
    return table.rename(index=lambda total: f"{total} labels ({total / classes:.3g} per class)")


def contents(settings: Settings) -> Contents:
    results, next_seed = run_with_next_seed(settings)
    findings = paper_b(results, next_seed)
    caption = f"Accuracy in %, with {2 + settings.joint_view} confusion matrices unless stated."
    tables = {
        "results": results.curves[COLUMNS],
        "readings": results.readings,
        "supervised": results.supervised,
    }
    items = {
        "images": partial(images_used, results),
        "curves": partial(figure, results),
        "claims": partial(show_claims, findings, caption),
        "ends": lambda: (ends_table(results), f"Accuracy in %, on {results.source}."),
        "supervised": partial(supervised_table, results),
    }
    return Contents(tables, items, comparisons_of(findings))
