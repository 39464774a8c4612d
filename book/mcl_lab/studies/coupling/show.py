"""The sentences, tables and figure of the page on what coupling adds."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcl_lab import page
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies.coupling.run import Settings
from mcl_lab.studies.shared.published import TABLE1_SINGLE_SHARE
from mcl_lab.studies.shared.repeats import overlap

LEARNERS = {"svm": "SVM", "logit": "ordinal logit"}
# coupling: (name, colour, marker)
COUPLINGS = {
    "none": ("none", GREY, "s"),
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


class Report:
    def __init__(self, settings: Settings, results: pd.DataFrame) -> None:
        self.shares = sorted(settings.single_shares, reverse=True)
        self.pairs = settings.pairs
        self.overlap = overlap("subject_first", settings.train_share)
        cells, runs = ["learner", "coupling"], ["single_share", "repeat"]
        self.by_pair = 100 * results.pivot_table("mae", ["pair", *runs], cells)
        self.errors = self.by_pair.groupby(runs).mean()

    def saving(self, name: str, share: float, pair: str = "", *, widen: bool = True) -> Estimate:
        """A difference of SAVINGS, paired by split, over the splits that both sides ran."""
        errors = self.by_pair.loc[pair, share] if pair else self.errors.loc[share]
        before, after = SAVINGS[name]
        return estimate(errors[before] - errors[after], overlap=self.overlap if widen else 0)

    def _clarity(self, name: str, *, widen: bool = True) -> str:
        words = {1: "a clear gain", -1: "a clear loss", 0: "not clear"}
        phrases = []
        for sign, word in words.items():
            shares = [s for s in self.shares if self.saving(name, s, widen=widen).sign == sign]
            if shares == self.shares:
                return f"{word} at {'every' if sign else 'any'} share that we tried"
            if shares:
                phrases.append(f"{word} at {page.listed(f'{share:.0%}' for share in shares)}")
        return ", and ".join(phrases)

    def when_it_pays(self) -> str:
        name, ends = "logit: batch over none", dict.fromkeys([self.shares[0], self.shares[-1]])
        savings = [
            f"{self.saving(name, share):.1f} when {share:.0%} of samples have a single view"
            for share in ends
        ]
        return (
            "Against leaving the two-view samples out, batch with an ordinal logit saves an error "
            f"of {', and '.join(savings)}. For unseen subjects that is {self._clarity(name)}."
        )

    def what_exact_adds(self) -> str:
        name = "logit: exact over batch"
        means = [self.saving(name, share).mean for share in self.shares]
        span = " to ".join(dict.fromkeys(f"{mean:+z.1f}" for mean in (min(means), max(means))))
        return (
            f"On the same learner, our exact likelihood saves a further {span} over batch, by the "
            f"share of single-view samples. For unseen subjects that is {self._clarity(name)}. "
            f"For these data sets alone it is {self._clarity(name, widen=False)}."
        )

    def what_the_learner_adds(self) -> str:
        share = min(self.shares, key=lambda share: abs(share - TABLE1_SINGLE_SHARE))
        paired = self.errors.loc[share].dropna()
        means = paired.mean().round(9)
        learner = self.saving("batch: logit over SVM", share)
        return (
            f"With {share:.0%} single-view samples, on the {page.count(len(paired), 'split')} that "
            "both learners ran, batch has an error of "
            f"{means['svm', 'batch']:.1f} on the paper's SVMs. Changing the learner alone, to an "
            f"ordinal logit, gives {means['logit', 'batch']:.1f}, which is "
            f"{learner.word('a clear', 'a clear', 'not a clear')} difference ({learner:.1f}). "
            f"Changing to our exact likelihood as well gives {means['logit', 'exact']:.1f}."
        )

    def ties_and_losses(self) -> str:
        gaps = [
            self.saving("logit: exact over batch", share, pair)
            for pair in self.pairs
            for share in self.shares
        ]
        signs, behind = [gap.sign for gap in gaps], sum(round(gap.mean, 9) < 0 for gap in gaps)
        return (
            f"Of {page.count(len(gaps), 'combination')} of a pair and a share, the exact "
            f"likelihood clearly beats batch in {signs.count(1)} and clearly loses in "
            f"{signs.count(-1)}. Its mean error is the higher one in {behind}."
        )

    def _columns(self, rows: dict) -> pd.DataFrame:
        return pd.DataFrame(rows, [f"{share:.0%}" for share in self.shares]).T

    def error_table(self) -> pd.DataFrame:
        means = self.errors.groupby("single_share").mean().round(9).loc[self.shares]
        return self._columns(
            {
                (LEARNERS[learner], name): means[learner, coupling].map("{:.1f}".format).tolist()
                for learner in LEARNERS
                for coupling, (name, *_) in COUPLINGS.items()
                if (learner, coupling) in means
            }
        )

    def saving_table(self, *, widen: bool) -> pd.DataFrame:
        return self._columns(
            {n: [f"{self.saving(n, s, widen=widen):+.1f*}" for s in self.shares] for n in SAVINGS}
        )

    def pair_table(self) -> pd.DataFrame:
        name = "logit: exact over batch"
        return self._columns(
            {p: [f"{self.saving(name, s, p):+.1f*}" for s in self.shares] for p in self.pairs}
        )

    def _draw_saving(self, ax: Axes, name: str, shift: float, **style: Any) -> None:
        places = np.arange(len(self.shares)) + shift
        for widen, width in ((True, 1), (False, 3)):
            points = [self.saving(name, share, widen=widen) for share in self.shares]
            means, margins = np.array([(point.mean, point.margin) for point in points]).T
            ax.vlines(places, means - margins, means + margins, style["color"], lw=width)
        ax.plot(places, means, ls="", **style)

    def figure(self) -> Figure:
        fig, (top, bottom) = plt.subplots(2, 2, figsize=(6.6, 6.2), sharex=True, sharey="row")
        means = self.errors.groupby("single_share").mean().loc[self.shares]
        for ax, (learner, title) in zip(top, LEARNERS.items(), strict=True):
            for coupling, (name, colour, marker) in COUPLINGS.items():
                if (learner, coupling) in means:
                    errors = means[learner, coupling].to_numpy()
                    ax.plot(errors, color=colour, marker=marker, markersize=4.5, label=name)
            ax.set_title(f"Error with the {title}")
        top[0].set(ylabel="MAE in grades × 100", ylim=(0, None))
        fig.legend(*top[1].get_legend_handles_labels(), loc="outside upper center", ncols=3)

        worth, exact = bottom
        self._draw_saving(
            worth, "SVM: batch over none", -0.12, color=BLUE, marker="s", mfc="white", label="SVM"
        )
        self._draw_saving(
            worth, "logit: batch over none", 0.12, color=BLUE, marker="o", label="ordinal logit"
        )
        worth.set(title="What batch saves over none", ylabel="error saved, grades × 100")
        worth.legend(loc="upper left", handletextpad=0)
        self._draw_saving(exact, "logit: exact over batch", 0, color=RED, marker="D")
        exact.set_title("What exact saves over batch")
        for ax in bottom:
            ax.axhline(0, color=GREY, lw=0.6)
            ax.set_xticks(range(len(self.shares)), [f"{share:.0%}" for share in self.shares])
        fig.supxlabel("samples with a single view", size=10)
        return fig
