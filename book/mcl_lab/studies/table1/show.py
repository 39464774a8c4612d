"""The tables and figure of the page on Table 1."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl.datasets import load_esl
from mcl_lab import page
from mcl_lab.comparisons import Comparison
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.palette import BLACK, GREY
from mcl_lab.studies.shared import plots, published
from mcl_lab.studies.shared.methods import PAPER_METHODS
from mcl_lab.studies.shared.own_methods import resolve
from mcl_lab.studies.shared.repeats import PROTOCOLS, overlap
from mcl_lab.studies.shared.style import NAMES
from mcl_lab.studies.shared.verdict import comparisons_of, show_claims
from mcl_lab.studies.table1 import claims, latex, run
from mcl_lab.studies.table1.floor import esl_table, least_error
from mcl_lab.studies.table1.run import UNITS, Settings, in_unit
from mcl_lab.study import Contents

ESL_PAIR = "esl-esl"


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
        self.titles = NAMES | {m.name: m.title for m in map(resolve, settings.methods)}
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

    def figure(self) -> Figure:
        rows = {f"mean of {page.count(len(self.settings.pairs), 'pair')}": self.settings.pairs}
        if ESL_PAIR in self.settings.pairs:
            rows = (rows if len(self.settings.pairs) > 1 else {}) | {ESL_PAIR: [ESL_PAIR]}
        height = 1 + len(rows) * (0.6 + 0.24 * len(self.methods))
        shape = len(rows), len(self.settings.protocols)
        fig, axes = plt.subplots(
            *shape, figsize=(5.6, height), sharex=True, sharey=True, squeeze=False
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
                ax.set_title(f"{PROTOCOLS[protocol].capitalize()},\n{title}")
        ax.set_yticks(range(len(self.methods)), [self.titles[name] for name in self.methods])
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
                PROTOCOLS[protocol]: _triples(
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
            yield table.rename(columns=self.titles), caption

    def as_latex(self) -> str:
        layout = "Cells read: whole test set (single view/two views)."
        tables = [latex.table(table, f"{caption} {layout}") for table, caption in self.tables()]
        return "\n".join([r"% Needs \usepackage{booktabs}.", *tables])

    def intervals(self) -> pd.DataFrame:
        rows = {
            (pair, PROTOCOLS[protocol]): {
                self.titles[method]: f"{self._estimate(errors, protocol):.1f}"
                for method, errors in self._errors(protocol, [pair]).items()
            }
            for pair in self.settings.pairs
            for protocol in self.settings.protocols
        }
        return pd.DataFrame(rows).T

    def readings(self) -> pd.DataFrame:
        """Our means under both readings of the "%", beside the published ones."""
        rows = {
            (reading, PROTOCOLS[protocol]): self._errors(protocol, self.settings.pairs, unit).mean()
            for unit, reading in UNITS.items()
            for protocol in self.settings.protocols
        }
        if len(paper := self._published(self.settings.pairs)):
            rows = {("published, %", ""): paper} | rows
        table = pd.DataFrame(rows).T[self.methods].round(9)
        return table.map("{:.1f}".format, na_action="ignore").rename(columns=self.titles)

    def ratio_table(self) -> pd.DataFrame:
        """By pair, the error of two classifiers over that of batch, which no unit can change."""
        rows = {}
        for pair in self.settings.pairs if {"batch", "two_classifiers"} <= {*self.methods} else ():
            means = {PROTOCOLS[p]: self._errors(p, [pair]).mean() for p in self.settings.protocols}
            if len(paper := self._published([pair])):
                sides = ({"published": paper} | means).items()
                rows[pair] = {name: f"{m.two_classifiers / m.batch:.1f}" for name, m in sides}
        return pd.DataFrame(rows).T

    def against_two_classifiers(self) -> list[Comparison]:
        if "two_classifiers" not in self.methods:
            return []
        others = [(name, "two_classifiers") for name in self.methods if name != "two_classifiers"]
        return claims.gaps(self.results, others, self.share)

    def gaps(self) -> tuple[pd.DataFrame, str]:
        """Each further method against batch, or else every method against the first."""
        base = "batch" if "batch" in self.methods else self.methods[0]
        others = [name for name in self.methods if name not in (base, *PAPER_METHODS)]
        others = others or [name for name in self.methods if name != base]
        rows = {}
        for pair, protocol in product(self.settings.pairs, self.settings.protocols):
            errors = self._errors(protocol, [pair])
            rows[pair, PROTOCOLS[protocol]] = {
                self.titles[name]: f"{self._estimate(errors[name] - errors[base], protocol):+.1f*}"
                for name in others
            }
        caption = f"Each method minus {self.titles[base]}, as {self.measure}: negative is better."
        return pd.DataFrame(rows).T, f"{caption} {page.CLEAR}"

    def times(self) -> pd.DataFrame:
        seconds = self.results[self.results.subset == "all"].groupby("method").seconds.mean()
        times = {
            "published, s": published.TABLE1_SECONDS.map("{:.2f}".format),
            "ours, ms": (1000 * seconds).map("{:.0f}".format),
        }
        return pd.DataFrame(times).loc[self.methods].T.rename(columns=self.titles)


def contents(settings: Settings) -> Contents:
    results = run.run(settings)
    findings = claims.paper_a(results, run.run_with_next_seed(settings, results))
    report = Report(settings, results)
    page.save_text(settings, "table1.tex", report.as_latex())
    caption = "Ours is error in grades × 100, averaged over this run's pairs."
    trained = f"Training on {report.share:.0%}, on {page.listed(settings.pairs)}."
    items = {
        "methods": report.figure,
        "claims": partial(show_claims, findings, caption),
        "tables": lambda: list(report.tables()),
        "intervals": lambda: (report.intervals(), trained),
        "readings": lambda: (report.readings(), trained),
        "floor": esl_table,
        "ratios": report.ratio_table,
        "gaps": report.gaps,
        "times": lambda: report.times().T,
    }
    tables = {"results": results[run.COLUMNS], "scales": run.scales(results)}
    comparisons = {"savings": report.against_two_classifiers()} | comparisons_of(findings)
    return Contents(tables, items, comparisons)
