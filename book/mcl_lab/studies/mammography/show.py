"""Sentences, tables and the figure of the mammography page."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab.intervals import estimate
from mcl_lab.studies.shared import plots
from mcl_lab.studies.shared.methods import TABLE1_METHODS

TITLES = {
    "mae_all": "all",
    "mae_single": "one view",
    "mae_both": "two views",
    "mae_mass": "mass",
    "mae_calc": "calcification",
    "attribution": "worse finding named, %",
}


def select(results: pd.DataFrame, single_share: float | None = None) -> pd.DataFrame:
    """The rows on real patients, or on constructed pairs with this share of single views."""
    if single_share is None:
        return results[results.samples == "real"]
    return results[results.single_share == single_share]


def table(results: pd.DataFrame, overlap: float) -> pd.DataFrame:
    cells = plots.estimates(results, "value", "method", "measure", overlap=overlap)
    return cells.reindex(columns=list(TITLES)).rename(columns=TITLES)


def errors(results: pd.DataFrame) -> pd.DataFrame:
    """100 times the MAE on all test samples, with a row per split and a column per method."""
    return 100 * results[results.measure == "mae_all"].pivot_table("value", "repeat", "method")


def coupling(results: pd.DataFrame, overlap: float) -> str:
    """What coupling adds, with each method held against two classifiers of its own learner."""
    error = errors(results)

    def change(method: str, baseline: str) -> str:
        gap = estimate(error[method] - error[baseline], overlap=overlap)
        word = gap.word("clearly worse", "clearly better", "no clear difference")
        return f"{error[method].mean():.1f} ({gap:+.1f}, {word})"

    return (
        f"With SVMs, two classifiers has an error of {error.two_classifiers.mean():.1f}, and batch "
        f"{change('batch', 'two_classifiers')}. With ordinal regressions, two classifiers has "
        f"{error.logit_two_classifiers.mean():.1f}, batch "
        f"{change('logit_batch', 'logit_two_classifiers')} and the exact likelihood "
        f"{change('logit_exact', 'logit_two_classifiers')}. Always answering the median grade "
        f"gives {error.median_grade.mean():.1f}, and the SVM oracle {error.oracle.mean():.1f}."
    )


def cause(real: pd.DataFrame, constructed: pd.DataFrame, overlap: float) -> str:
    patients, pairs = (
        estimate(100 * rows[rows.measure == "attribution_given_label"].value, overlap=overlap)
        for rows in (real, constructed)
    )
    return (
        f"Given the overall grade, the likelihood model names the worse finding in {patients:.1f}% "
        f"of real patients and in {pairs:.1f}% of these constructed pairs."
    )


def share_figure(constructed: pd.DataFrame, overlap: float) -> Figure:
    fig, ax = plt.subplots(figsize=(5.2, 4))
    rows = constructed[(constructed.measure == "mae_all") & constructed.method.isin(TABLE1_METHODS)]
    rows = rows.assign(two_view=1 - rows.single_share)
    ends = plots.curves(ax, rows, "two_view", "value", "method", overlap=overlap)
    shares = sorted(set(rows.single_share))
    ax.set_xticks([1 - share for share in shares], [f"{share:.0%}" for share in shares])
    ax.set(
        title="Constructed pairs of real findings",
        xlabel="training samples with a single view",
        ylabel="MAE in grades × 100",
    )
    plots.name_ends(ax, ends)
    return fig
