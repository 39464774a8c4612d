"""The page on when co-training helps: views that err together, and the map from show_map."""

from functools import partial

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl.semisupervised.diagnostic import WARNING_LEVEL
from mcl_lab.comparisons import Comparison, Measure, compare
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, PURPLE, SKY
from mcl_lab.studies.dependence import gain_map, show_map
from mcl_lab.studies.dependence.run import Settings, per_run, run
from mcl_lab.studies.shared import plots
from mcl_lab.study import Contents

MAIN = {"pollen": "stand-in pollen", "pollen_decoupled": "pollen, decoupled", "digits": "digits"}
TITLES = MAIN | {"random_taxa": "stand-in pollen, other taxa", "synthetic": "synthetic"}
COLOURS = dict(zip(TITLES.values(), [PURPLE, SKY, GREEN, BLUE, GREY], strict=True))
GAIN = Measure("gain from co-training, in points", 1, higher_is_better=True)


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

    def decoupled(self) -> list[Comparison]:
        gains = 100 * self._of(*MAIN).pivot_table("gain", "repeat", ["C", "dataset"])
        named = gains.rename(columns=TITLES)
        sides = TITLES["pollen_decoupled"], TITLES["pollen"]
        return [
            compare(named[C][sides[0]], named[C][sides[1]], GAIN, f"C = {C:g}")
            for C in self.penalties
        ]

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
            2, len(self.penalties), figsize=(5.6, 5.2), sharex=True, sharey="row", squeeze=False
        )
        named = self.results[self.results.dataset.isin(MAIN)].replace({"dataset": TITLES})
        for (top, bottom), C in zip(axes.T, self.penalties, strict=True):
            rows = named[named.C.eq(C)]
            plots.curves(top, rows, "iteration", "pseudo_label_accuracy", "dataset", COLOURS)
            ends = plots.curves(
                bottom, rows, "iteration", "error_correlation", "dataset", COLOURS, (-1, 1), scale=1
            )
            top.set_title(f"C = {C:g}")
            bottom.set_xlabel("round")
        axes[0, 0].set(ylabel="right pseudo-labels, %", ylim=(0, 103))
        axes[1, 0].set_ylabel("error correlation")
        plots.name_ends(bottom, ends)
        return fig

    def dial_figure(self) -> Figure:
        fig, ax = plt.subplots(figsize=(5.6, 3))
        shades = {name: (BLACK, GREY)[i % 2] for i, name in enumerate(self.dial.learner.unique())}
        ends = plots.curves(ax, self.dial, "noise", "gain", "learner", shades)
        ax.axhline(0, color=GREY, lw=0.6)
        ax.set(title="Synthetic views", xlabel="correlation of the views' noise")
        ax.set_ylabel("change in accuracy, points")
        plots.name_ends(ax, ends)
        return fig

    def dial_ends(self) -> list[Comparison]:
        """The gain with the most alike views, against that with the least."""
        comparisons = []
        for learner, rows in self.dial.groupby("learner", sort=False):
            gains = 100 * rows.pivot_table("gain", "repeat", "noise")
            gains = gains.rename(columns="noise correlation {:g}".format)
            comparisons.append(compare(gains.iloc[:, -1], gains.iloc[:, 0], GAIN, learner))
        return comparisons if self.dial.noise.nunique() > 1 else []

    def dial_table(self) -> pd.DataFrame:
        return plots.estimates(self.dial, "gain", "learner", "case", "+.1f*")

    def taxa_table(self) -> pd.DataFrame:
        sets = 100 * self._of("random_taxa").groupby(["C", "case"], sort=False).gain.mean().round(9)
        columns = {
            f"C = {C:g}": {
                "sets that lost": f"{(change < 0).sum()} of {len(change)}",
                "sets that gained": f"{(change > 0).sum()} of {len(change)}",
                "mean change": f"{estimate(change):+.1f*}",
                "range": f"{change.min():+.1f} to {change.max():+.1f}",
            }
            for C, change in sets.groupby("C", sort=False)
        }
        return pd.DataFrame(columns)

    def check_figure(self) -> Figure:
        fig, axes = plt.subplots(
            1, len(self.penalties), figsize=(5.6, 3.9), sharey=True, squeeze=False
        )
        for ax, C in zip(axes.flat, self.penalties, strict=True):
            for dataset, title in TITLES.items():
                runs = self.runs[self.runs.C.eq(C) & (self.runs.dataset == dataset)]
                style = {"color": COLOURS[title], "label": title, "alpha": 0.8, "lw": 0}
                ax.scatter(runs.diagnostic, 100 * runs.gain, s=14, **style)
            ax.axvline(WARNING_LEVEL, color=BLACK, ls=":", lw=1)
            ax.axhline(0, color=GREY, lw=0.6)
            ax.set(title=f"C = {C:g}", xlabel="the check's value")
        axes[0, 0].set_ylabel("change in accuracy, points")
        handles = ax.get_legend_handles_labels()
        fig.legend(*handles, loc="outside lower center", ncols=2, handletextpad=0)
        return fig

    def check_table(self) -> pd.DataFrame:
        scopes = {"all data": self.runs, "random taxa only": self._of("random_taxa")}
        rows = {
            (f"C = {C:g}", scope): _check_record(runs[runs.C.eq(C) & runs.diagnostic.notna()])
            for C in self.penalties
            for scope, runs in scopes.items()
        }
        return pd.DataFrame(rows).T


def contents(settings: Settings) -> Contents:
    results, additions = run(settings), gain_map.run(settings)
    report, steps = Report(results), show_map.steps(additions)
    items = {
        "map": partial(show_map.figure, show_map.allowing_for_all(steps)),
        "gains": partial(show_map.gain_table, show_map.allowing_for_all(steps)),
        "causes": partial(show_map.cause_table, steps, settings.labels_per_class),
        "summary": report.summary,
        "rounds": report.rounds_figure,
        "dial": report.dial_figure,
        "dial-gains": report.dial_table,
        "other-taxa": report.taxa_table,
        "diagnostic": report.check_figure,
        "check": report.check_table,
    }
    comparisons = {
        "cells": show_map.comparisons(additions),
        "decoupled": report.decoupled(),
        "dial-ends": report.dial_ends(),
    }
    return Contents({"results": results, "map": additions}, items, comparisons)
