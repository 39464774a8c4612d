"""The tables and figure of the page on what coupling adds."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcl_lab.comparisons import ERROR, Comparison, Measure, compare
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies.coupling.run import FEW_FEATURES, Settings, bcct_from_few_features, run
from mcl_lab.studies.shared.published import TABLE1_SINGLE_SHARE
from mcl_lab.studies.shared.repeats import overlap
from mcl_lab.study import Contents

LEARNERS = {"svm": "SVM", "logit": "ordinal logit"}
# coupling: (name, colour, marker)
COUPLINGS = {
    "none": ("no coupling", GREY, "s"),
    "joined": ("joined columns", PURPLE, "v"),
    "self_training": ("self-training", ORANGE, "^"),
    "batch": ("batch", BLUE, "o"),
    "exact": ("exact (ours)", RED, "D"),
    "oracle": ("oracle", BLACK, "x"),
}
Cell = tuple[str, str]  # learner and coupling
# name: (the error to improve on, the error that may be lower)
SAVINGS: dict[str, tuple[Cell, Cell]] = {
    "SVM: batch over none": (("svm", "none"), ("svm", "batch")),
    "logit: batch over none": (("logit", "none"), ("logit", "batch")),
    "logit: batch over joined columns": (("logit", "joined"), ("logit", "batch")),
    "logit: exact over batch": (("logit", "batch"), ("logit", "exact")),
    "batch: logit over SVM": (("svm", "batch"), ("logit", "batch")),
}


def _titles(ours: Cell, rival: Cell) -> tuple[str, str]:
    """Name what differs between two cells, and then what they share."""
    learners = [LEARNERS[learner] for learner, _ in (ours, rival)]
    couplings = [COUPLINGS[coupling][0] for _, coupling in (ours, rival)]
    if ours[0] == rival[0]:
        return couplings[0], f"{couplings[1]}, with the {learners[0]}"
    return learners[0], f"{learners[1]}, with {couplings[0]}"


class Report:
    def __init__(self, settings: Settings, results: pd.DataFrame, measure: Measure = ERROR) -> None:
        self.measure = measure
        self.shares = sorted(settings.single_shares, reverse=True)
        self.pairs = settings.pairs
        self.overlap = overlap("subject_first", settings.train_share)
        cells, runs = ["learner", "coupling"], ["single_share", "repeat"]
        self.by_pair = measure.scale * results.pivot_table("mae", ["pair", *runs], cells)
        self.errors = self.by_pair.groupby(runs).mean()

    def saving(self, name: str, share: float, pair: str = "", *, widen: bool = True) -> Estimate:
        """A difference of SAVINGS, paired by split, over the splits that both sides ran."""
        errors = self.by_pair.loc[pair, share] if pair else self.errors.loc[share]
        before, after = SAVINGS[name]
        return estimate(errors[before] - errors[after], overlap=self.overlap if widen else 0)

    def comparisons(self, name: str, shares: list[float], pair: str = "") -> list[Comparison]:
        rival, ours = SAVINGS[name]
        what, against = _titles(ours, rival)
        rows = []
        for share in shares:
            errors = self.by_pair.loc[pair, share] if pair else self.errors.loc[share]
            sides = errors[ours].rename(what), errors[rival].rename(against)
            setting = pair or f"{share:.0%} single-view"
            rows.append(compare(*sides, self.measure, setting, overlap=self.overlap))
        return rows

    def _columns(self, rows: dict) -> pd.DataFrame:
        return pd.DataFrame(rows, [f"{share:.0%}" for share in self.shares]).T

    def error_table(self) -> pd.DataFrame:
        means = self.errors.groupby("single_share").mean().loc[self.shares]
        return self._columns(
            {
                (LEARNERS[learner], name): means[learner, coupling].map(self.measure.text).tolist()
                for learner in LEARNERS
                for coupling, (name, *_) in COUPLINGS.items()
                if (learner, coupling) in means
            }
        )

    def saving_table(self, *, widen: bool) -> pd.DataFrame:
        return self._columns({name: self._savings(name, widen=widen) for name in SAVINGS})

    def pair_table(self) -> pd.DataFrame:
        return self._columns({p: self._savings("logit: exact over batch", p) for p in self.pairs})

    def _savings(self, name: str, pair: str = "", *, widen: bool = True) -> list[str]:
        spec = f"+.{self.measure.digits}f*"
        return [f"{self.saving(name, share, pair, widen=widen):{spec}}" for share in self.shares]

    def _draw_saving(self, ax: Axes, name: str, shift: float, **style: Any) -> None:
        places = np.arange(len(self.shares)) + shift
        for widen, width in ((True, 1), (False, 3)):
            points = [self.saving(name, share, widen=widen) for share in self.shares]
            means, margins = np.array([(point.mean, point.margin) for point in points]).T
            ax.vlines(places, means - margins, means + margins, style["color"], lw=width)
        ax.plot(places, means, ls="", **style)

    def figure(self) -> Figure:
        fig, (top, bottom) = plt.subplots(2, 2, figsize=(5.6, 6), sharex=True, sharey="row")
        means = self.errors.groupby("single_share").mean().loc[self.shares]
        for ax, (learner, title) in zip(top, LEARNERS.items(), strict=True):
            for coupling, (name, colour, marker) in COUPLINGS.items():
                if (learner, coupling) in means:
                    errors = means[learner, coupling].to_numpy()
                    ax.plot(errors, color=colour, marker=marker, markersize=4.5, label=name)
            ax.set_title(f"With the {title}")
        top[0].set(ylabel=self.measure.name, ylim=(0, None))
        fig.legend(*top[1].get_legend_handles_labels(), loc="outside upper center", ncols=3)

        worth, exact = bottom
        self._draw_saving(
            worth, "SVM: batch over none", -0.12, color=BLUE, marker="s", mfc="white", label="SVM"
        )
        self._draw_saving(
            worth, "logit: batch over none", 0.12, color=BLUE, marker="o", label="ordinal logit"
        )
        worth.set(title="Batch over no coupling", ylabel="error saved")
        worth.legend(loc="upper left", handletextpad=0)
        self._draw_saving(exact, "logit: exact over batch", 0, color=RED, marker="D")
        exact.set_title("Exact over batch")
        for ax in bottom:
            ax.axhline(0, color=GREY, lw=0.6)
            ax.set_xticks(range(len(self.shares)), [f"{share:.0%}" for share in self.shares])
        fig.supxlabel("samples with a single view", size=10)
        return fig


def contents(settings: Settings) -> Contents:
    results, few = run(settings), bcct_from_few_features(settings)
    report = Report(settings, results)
    *couplings, learner = SAVINGS
    usual = [min(report.shares, key=lambda share: abs(share - TABLE1_SINGLE_SHARE))]
    comparisons = {
        "couplings": [row for name in couplings for row in report.comparisons(name, report.shares)],
        "learners": report.comparisons(learner, report.shares)
        + [row for pair in settings.pairs for row in report.comparisons(learner, usual, pair)],
    }
    bcct = {f"bcct from {FEW_FEATURES} features": f"{100 * np.mean(few):.0f}%"} if few else {}
    items = {
        "headline": report.figure,
        "errors": report.error_table,
        "plain-intervals": partial(report.saving_table, widen=False),
        "by-pair": report.pair_table,
        "bcct": lambda: pd.Series(bcct).to_frame("accuracy"),
    }
    return Contents({"results": results}, items, comparisons)
