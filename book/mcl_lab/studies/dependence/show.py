"""The sentences, tables and figures on views that err together."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl.semisupervised.diagnostic import WARNING_LEVEL
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, PURPLE, SKY
from mcl_lab.studies.dependence.run import per_run
from mcl_lab.studies.shared import plots

MAIN = {"pollen": "stand-in pollen", "pollen_decoupled": "pollen, decoupled", "digits": "digits"}
TITLES = MAIN | {"random_taxa": "stand-in pollen, other taxa", "synthetic": "synthetic"}
COLOURS = dict(zip(TITLES.values(), [PURPLE, SKY, GREEN, BLUE, GREY], strict=True))


def _check_record(runs: pd.DataFrame) -> dict[str, str]:
    """How the check's warnings and values compare with what co-training then did."""
    warned, gained = runs.diagnostic.round(9) > WARNING_LEVEL, runs.gain > 0
    ranks = runs[["diagnostic", "gain"]].round(9).rank()
    varies = ranks.nunique().min() > 1
    return {
        "warned runs that gained": f"{(gained & warned).sum()} of {warned.sum()}",
        "other runs that gained": f"{(gained & ~warned).sum()} of {(~warned).sum()}",
        "rank correlation with the gain": f"{ranks.corr().iloc[0, 1]:+.2f}" if varies else "–",
    }


class Report:
    def __init__(self, results: pd.DataFrame) -> None:
        self.results, self.runs = results, per_run(results)
        self.penalties = results.C.unique().tolist()
        synthetic = self._of("synthetic")
        self.dial = synthetic.assign(
            noise=synthetic.case.astype(float), learner=synthetic.C.map("C = {:g}".format)
        )

    def _of(self, *datasets: str) -> pd.DataFrame:
        return self.runs[self.runs.dataset.isin(datasets)]

    def decoupling(self) -> list[str]:
        gains = 100 * self._of(*MAIN).pivot_table("gain", "repeat", ["C", "dataset"])
        sentences = []
        for C in self.penalties:
            effect = estimate(gains[C].pollen_decoupled - gains[C].pollen)
            word = effect.word("raises", "lowers", "does not clearly alter")
            sentences.append(
                f"With C = {C:g}, decoupling the pollen views {word} co-training's gain, by "
                f"{effect:+.1f} points, to {estimate(gains[C].pollen_decoupled):+.1f}."
            )
        return sentences

    def summary(self) -> pd.DataFrame:
        rows = {
            (f"C = {C:g}", TITLES[dataset]): {
                "start, %": f"{estimate(100 * runs.accuracy):.1f}",
                "change, points": f"{estimate(100 * runs.gain):+.1f*}",
                "pseudo-labels": f"{runs.pseudo_labels.mean():.0f}",
                "right, %": f"{estimate(100 * runs.pseudo_label_accuracy):.0f}",
                "error correlation": f"{estimate(runs.error_correlation):.2f}",
            }
            for (C, dataset), runs in self._of(*MAIN).groupby(["C", "dataset"], sort=False)
        }
        return pd.DataFrame(rows).T

    def rounds_figure(self) -> Figure:
        fig, axes = plt.subplots(
            2, len(self.penalties), figsize=(6.6, 5.2), sharex=True, sharey="row", squeeze=False
        )
        named = self.results[self.results.dataset.isin(MAIN)].replace({"dataset": TITLES})
        for (top, bottom), C in zip(axes.T, self.penalties, strict=True):
            rows = named[named.C.eq(C)]
            plots.curves(top, rows, "iteration", "pseudo_label_accuracy", "dataset", COLOURS)
            ends = plots.curves(
                bottom, rows, "iteration", "error_correlation", "dataset", COLOURS, (-100, 100)
            )
            top.set_title(f"C = {C:g}")
            bottom.set_xlabel("round")
        axes[0, 0].set(ylabel="right pseudo-labels, %", ylim=(0, 103))
        axes[1, 0].set_ylabel("error correlation × 100")
        plots.name_ends(bottom, ends)
        return fig

    def dial_figure(self) -> Figure:
        fig, ax = plt.subplots(figsize=(6.6, 3))
        shades = {name: (BLACK, GREY)[i % 2] for i, name in enumerate(self.dial.learner.unique())}
        ends = plots.curves(ax, self.dial, "noise", "gain", "learner", shades)
        ax.axhline(0, color=GREY, lw=0.6)
        ax.set(title="Synthetic views", xlabel="correlation of the views' noise")
        ax.set_ylabel("change in accuracy, points")
        plots.name_ends(ax, ends)
        return fig

    def dial_trends(self) -> list[str]:
        sentences = []
        for learner, rows in self.dial.groupby("learner", sort=False):
            turns = [runs for _, runs in rows.groupby("repeat") if len(runs) > 1]
            slope = estimate([np.polyfit(runs.noise, 100 * runs.gain, 1)[0] for runs in turns])
            sentences.append(
                f"With {learner}, the gain {slope.word('rises', 'falls', 'shows no clear trend')} "
                f"as the dial turns ({slope:+.1f} points from 0 to 1, by a straight line)."
            )
        return sentences

    def dial_table(self) -> pd.DataFrame:
        return plots.estimates(self.dial, "gain", "learner", "case", "+.1f*")

    def other_taxa(self) -> list[str]:
        sets = 100 * self._of("random_taxa").groupby(["C", "case"], sort=False).gain.mean().round(9)
        return [
            f"With C = {C:g}, accuracy fell in {(change < 0).sum()} and rose in "
            f"{(change > 0).sum()} of {page.count(len(change), 'random set')} of stand-in taxa. "
            f"The mean change is {estimate(change):+.1f} points, from {change.min():+.1f} to "
            f"{change.max():+.1f}."
            for C, change in sets.groupby("C", sort=False)
        ]

    def check_figure(self) -> Figure:
        fig, axes = plt.subplots(
            1, len(self.penalties), figsize=(6.6, 3.9), sharey=True, squeeze=False
        )
        for ax, C in zip(axes.flat, self.penalties, strict=True):
            for dataset, title in TITLES.items():
                runs = self.runs[self.runs.C.eq(C) & (self.runs.dataset == dataset)]
                style = {"color": COLOURS[title], "label": title, "alpha": 0.8, "lw": 0}
                ax.scatter(runs.diagnostic, 100 * runs.gain, s=14, **style)
            ax.axvline(WARNING_LEVEL, color=BLACK, ls=":", lw=1)
            ax.axhline(0, color=GREY, lw=0.6)
            ax.set(title=f"C = {C:g}", xlabel="the check; it warns right of the line")
        axes[0, 0].set_ylabel("change in accuracy, points")
        handles = ax.get_legend_handles_labels()
        fig.legend(*handles, loc="outside lower center", ncols=3, handletextpad=0)
        return fig

    def check_table(self) -> pd.DataFrame:
        scopes = {"all data": self.runs, "random taxa only": self._of("random_taxa")}
        rows = {
            (f"C = {C:g}", scope): _check_record(runs[runs.C.eq(C) & runs.diagnostic.notna()])
            for C in self.penalties
            for scope, runs in scopes.items()
        }
        return pd.DataFrame(rows).T
