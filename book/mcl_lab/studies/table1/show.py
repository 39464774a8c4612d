"""The sentences, tables and figure of the page on Table 1."""

from collections.abc import Iterator
from itertools import product

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl.datasets import load_esl
from mcl_lab import page
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.palette import BLACK, GREY
from mcl_lab.studies.shared import plots, published
from mcl_lab.studies.shared.methods import PAPER_METHODS
from mcl_lab.studies.shared.repeats import overlap
from mcl_lab.studies.shared.style import NAMES, name_of
from mcl_lab.studies.table1 import latex
from mcl_lab.studies.table1.floor import least_error
from mcl_lab.studies.table1.run import UNITS, Settings, in_unit

PROTOCOLS = {
    "pair_first": "samples are drawn and then split, so one subject can be on both sides",
    "subject_first": "subjects are split and then samples are drawn, which tests on new subjects",
}
ESL_PAIR = "esl-esl"


def _spoken(protocol: str) -> str:
    return protocol.replace("_", " ")


def _triples(errors: pd.DataFrame) -> pd.DataFrame:
    """From a column per subset to cells that read "all (single/both)", a column per method."""
    whole = errors.reindex(columns=["all", "single", "both"]).round(6)
    text = whole.map("{:.0f}".format).replace("nan", "–")
    return (text["all"] + " (" + text["single"] + "/" + text["both"] + ")").unstack("method")


class Report:
    """Summaries are for the training share nearest to the paper's, on the whole test set."""

    def __init__(self, settings: Settings, results: pd.DataFrame) -> None:
        self.settings, self.results = settings, results
        self.methods = results.method.unique().tolist()
        self.measure = UNITS[settings.unit]
        self.share = min(
            settings.train_shares, key=lambda share: abs(share - published.TABLE1_TRAIN_SHARE)
        )
        self.whole = results[(results.train_share == self.share) & (results.subset == "all")]

    def _errors(self, protocol: str, pairs: list[str], unit: str = "") -> pd.DataFrame:
        """Error x 100 by repeat and method, averaged over `pairs`."""
        rows = self.whole[(self.whole.protocol == protocol) & self.whole.pair.isin(pairs)]
        rows = in_unit(rows, unit or self.settings.unit)
        return 100 * rows.pivot_table("error", "repeat", "method")[self.methods]

    def _estimate(self, values: pd.Series, protocol: str) -> Estimate:
        return estimate(values, overlap=overlap(protocol, self.share))

    def _published(self, pairs: list[str]) -> pd.Series:
        """The paper's means for these pairs and this run's methods. Empty if it has none."""
        means = published.table1_means(pairs)
        if means is None or self.share != published.TABLE1_TRAIN_SHARE:
            return pd.Series(dtype=float)
        return means[means.index.isin(self.methods)]

    def design(self) -> list[str]:
        pairs = self.settings.pairs
        return [
            f"Errors are {self.measure} when training on {self.share:.0%}, averaged over "
            f"{page.count(len(pairs), 'pair')}: {page.listed(pairs)}.",
            *(f"Under {_spoken(name)}, {PROTOCOLS[name]}." for name in self.settings.protocols),
        ]

    def findings(self) -> list[str]:
        """A sentence or two per protocol, each of which stands alone."""
        papers = [name for name in self.methods if name in PAPER_METHODS]
        ranked, whose = (papers, "the paper's") if len(papers) > 1 else (self.methods, "these")
        sentences = []
        for protocol in self.settings.protocols:
            errors = self._errors(protocol, self.settings.pairs)
            means = errors[ranked].mean().round(9)
            text = (
                f"Under {_spoken(protocol)}, {name_of(means.idxmin())} has the lowest error of "
                f"{whose} methods ({means.min():.1f}) and {name_of(means.idxmax())} the highest "
                f"({means.max():.1f})."
                if len(ranked) > 1
                else f"Under {_spoken(protocol)}, {name_of(ranked[0])} has {means.min():.1f}."
            )
            if {"batch", "two_classifiers"} <= set(self.methods):
                saving = self._estimate(errors.two_classifiers - errors.batch, protocol)
                word = saving.word("better than", "worse than", "not clearly different from")
                text += f" Batch is {word} two classifiers: it saves {saving:.1f}."
            sentences.append(text)
        return sentences

    def headline(self) -> str:
        """What batch saves against ignoring the two-view samples, for the front page."""
        if not {"batch", "two_classifiers"} <= set(self.methods):
            return "This run of Table 1 does not compare batch with two classifiers."
        where = {"pair_first": "when test subjects may recur", "subject_first": "on new subjects"}
        parts = []
        for protocol in self.settings.protocols:
            errors = self._errors(protocol, self.settings.pairs)
            saving = self._estimate(errors.two_classifiers - errors.batch, protocol)
            word = saving.word("clearly better", "clearly worse", "not clearly different")
            means = errors.mean()
            parts.append(
                f"{word} {where[protocol]} ({means.batch:.1f} against {means.two_classifiers:.1f})"
            )
        return (
            "Compared with leaving the two-view samples out, the paper's batch method is "
            f"{', and '.join(parts)}, as {self.measure} over "
            f"{page.count(len(self.settings.pairs), 'pair')} of data sets."
        )

    def figure(self) -> Figure:
        rows = {f"mean of {page.count(len(self.settings.pairs), 'pair')}": self.settings.pairs}
        if ESL_PAIR in self.settings.pairs:
            rows = (rows if len(self.settings.pairs) > 1 else {}) | {ESL_PAIR: [ESL_PAIR]}
        height = 1 + len(rows) * (0.5 + 0.26 * len(self.methods))
        shape = len(rows), len(self.settings.protocols)
        fig, axes = plt.subplots(
            *shape, figsize=(6.6, height), sharex=True, sharey=True, squeeze=False
        )
        for panels, (title, pairs) in zip(axes, rows.items(), strict=True):
            for ax, protocol in zip(panels, self.settings.protocols, strict=True):
                plots.dots(ax, self._errors(protocol, pairs), overlap=overlap(protocol, self.share))
                if len(paper := self._published(pairs)):
                    heights = [self.methods.index(name) for name in paper.index]
                    ax.plot(paper, heights, "o", mfc="none", color=BLACK, label="published, in %")
                if title == ESL_PAIR:
                    label = "less than any predictor can expect"
                    ax.axvspan(0, self._esl_floor(), color=GREY, alpha=0.25, lw=0, label=label)
                ax.set_title(f"{_spoken(protocol).capitalize()}, {title}")
        ax.set_xlim(left=0)
        fig.supxlabel(self.measure, size=10)
        if ax.get_legend_handles_labels()[0]:
            fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
        return fig

    def _esl_floor(self) -> float:
        esl = load_esl()
        floor = least_error([esl, esl], self.settings.single_share).absolute_error
        return 100 * floor / (1 if self.settings.unit == "grades" else esl.n_grades - 1)

    def tables(self) -> Iterator[tuple[pd.DataFrame, str]]:
        """The table in the paper's layout, and its caption, for each training share."""
        shown = in_unit(self.results, self.settings.unit)
        for share, rows in shown.groupby("train_share", sort=False):
            blocks = {
                _spoken(protocol): _triples(
                    100 * part.pivot_table("error", ["pair", "method"], "subset")
                )
                for protocol, part in rows.groupby("protocol", sort=False)
            }
            if share == published.TABLE1_TRAIN_SHARE and set(self.methods) & set(PAPER_METHODS):
                blocks = {"published, %": _triples(published.TABLE1)} | blocks
            order = [
                (pair, name)
                for pair in self.settings.pairs
                for name, block in blocks.items()
                if pair in block.index
            ]
            table = pd.concat(blocks).swaplevel().loc[order, self.methods]
            repeats = page.count(self.settings.repeats, "repeat")
            caption = f"Training on {share:.0%}. Ours is {self.measure}, mean of {repeats}."
            yield table.rename(columns=NAMES), caption

    def as_latex(self) -> str:
        layout = "Cells read: whole test set (single view/two views)."
        tables = [latex.table(table, f"{caption} {layout}") for table, caption in self.tables()]
        return "\n".join([r"% Needs \usepackage{booktabs}.", *tables])

    def intervals(self) -> pd.DataFrame:
        rows = {
            (pair, _spoken(protocol)): {
                name_of(method): f"{self._estimate(errors, protocol):.1f}"
                for method, errors in self._errors(protocol, [pair]).items()
            }
            for pair in self.settings.pairs
            for protocol in self.settings.protocols
        }
        return pd.DataFrame(rows).T

    def readings(self) -> pd.DataFrame:
        """Our means under both readings of the "%", beside the published ones."""
        rows = {
            (reading, _spoken(protocol)): self._errors(protocol, self.settings.pairs, unit).mean()
            for unit, reading in UNITS.items()
            for protocol in self.settings.protocols
        }
        if len(paper := self._published(self.settings.pairs)):
            rows = {("published, %", ""): paper} | rows
        table = pd.DataFrame(rows).T[self.methods].round(9)
        return table.map("{:.1f}".format, na_action="ignore").rename(columns=NAMES)

    def ratios(self) -> str:
        """A change of unit cannot move the ratio of two errors."""
        pairs = [pair for pair in self.settings.pairs if len(self._published([pair]))]
        if not pairs or not {"batch", "two_classifiers"} <= set(self.methods):
            return ""
        theirs = pd.DataFrame([self._published([pair]) for pair in pairs])
        ours = pd.DataFrame(
            [self._errors(name, [p]).mean() for p in pairs for name in self.settings.protocols]
        )
        spans = [
            "{:.1f} to {:.1f}".format(*(means.two_classifiers / means.batch).agg(["min", "max"]))
            for means in (theirs, ours)
        ]
        return (
            "No unit changes a ratio. On this run's pairs, the error of two classifiers is "
            f"{spans[0]} times that of batch in the paper, and {spans[1]} times here."
        )

    def gaps(self) -> tuple[pd.DataFrame, str]:
        """Each further method against batch, or else every method against the first."""
        base = "batch" if "batch" in self.methods else self.methods[0]
        others = [name for name in self.methods if name not in (base, *PAPER_METHODS)]
        others = others or [name for name in self.methods if name != base]
        rows = {}
        for pair, protocol in product(self.settings.pairs, self.settings.protocols):
            errors = self._errors(protocol, [pair])
            rows[pair, _spoken(protocol)] = {
                name_of(name): f"{self._estimate(errors[name] - errors[base], protocol):+.1f*}"
                for name in others
            }
        caption = f"Each method minus {name_of(base)}, in {self.measure}: negative is better."
        return pd.DataFrame(rows).T, f"{caption} {page.CLEAR}"

    def times(self) -> pd.DataFrame:
        seconds = self.results[self.results.subset == "all"].groupby("method").seconds.mean()
        times = {
            "published, s": published.TABLE1_SECONDS.map("{:.2f}".format),
            "ours, ms": (1000 * seconds).map("{:.0f}".format),
        }
        return pd.DataFrame(times).loc[self.methods].T.rename(columns=NAMES)
