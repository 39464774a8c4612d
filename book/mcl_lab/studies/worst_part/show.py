"""The tables and figures on crashes and bridges."""

from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl.datasets.graded_parts import GradedParts, load_bridges, load_crashes
from mcl_lab.studies.shared.part_methods import CURVE
from mcl_lab.studies.shared.part_scores import TREES
from mcl_lab.studies.shared.part_show import (
    LOGIT,
    METHODS,
    POOLED,
    Scoreboard,
    calibration_figure,
    counts,
    dependence_figure,
    title,
)
from mcl_lab.studies.worst_part.run import Settings, run
from mcl_lab.studies.worst_part.simulation import simulate
from mcl_lab.study import Contents

COPIED = ("copied_label", 0)
UNCHANGED = ("unchanged", 0)


def years(crashes: GradedParts) -> pd.DataFrame:
    shares = pd.Series(crashes.grades > 0).groupby(crashes.X[:, -1].astype(int)).mean()
    return shares.map("{:.0%}".format).to_frame("serious or fatal").T


def given_label(found: Scoreboard) -> pd.DataFrame:
    names = {method: f"trees, dependence {value:g}" for method, value in CURVE.items()}
    names |= {entry[0]: title(entry) for entry in (TREES, LOGIT)}
    rows = {
        name: {
            "part log loss": f"{found.estimate((method, 0), 'given_log_loss'):.3f}",
            "expected ÷ true number": f"{found.estimate((method, 0), 'given_above_lowest'):.2f}",
        }
        for method, name in names.items()
    }
    return pd.DataFrame(rows).T


def replacements(found: Scoreboard, bridges: GradedParts) -> pd.DataFrame:
    assert bridges.is_replaced is not None
    n_replaced = len(set(bridges.cases[bridges.is_replaced]))
    columns = {"part_mae": "all", "replaced_mae": f"{n_replaced} replaced", "kept_mae": "the rest"}
    return found.means(columns, [TREES, ("trees_copied", 0), LOGIT, found.oracle, UNCHANGED])


def effects(found: Scoreboard) -> pd.DataFrame:
    entries = [entry for entry in found.entries if entry[0] == "correlated"]
    return found.means({"dependence": "size of the effect", "part_mae": "part error"}, entries)


def simulation_table(simulated: pd.DataFrame) -> pd.DataFrame:
    table = simulated.groupby(["sizes", "truth"], sort=False).agg(
        least=("chosen", "min"), most=("chosen", "max"), low=("bias", "min"), high=("bias", "max")
    )
    rows = {
        (f"{sizes} parts", f"dependence {truth:g}"): {
            "chosen": f"{row.least:g} to {row.most:g}",
            "bias in grades": f"{row.low:+z.2f} to {row.high:+z.2f}",
        }
        for (sizes, truth), row in table.iterrows()
    }
    return pd.DataFrame(rows).T


def annotation_figure(found: Scoreboard) -> Figure:
    """Part error against the number of cases whose parts are graded."""
    fig, ax = plt.subplots(figsize=(5.2, 4.6))
    for method, marker in (("correlated", "o"), ("likelihood", "s"), ("graded_alone", "^")):
        numbers = sorted(n_graded for other, n_graded in found.entries if other == method)
        points = [found.estimate((method, n_graded), "part_mae") for n_graded in numbers]
        mean, margin = np.array([(point.mean, point.margin) for point in points]).T
        name, colour = METHODS[method]
        ax.plot(numbers, mean, color=colour, marker=marker, markersize=4, label=name)
        ax.fill_between(numbers, mean - margin, mean + margin, color=colour, alpha=0.1, lw=0)
    lines = {TREES: "-", COPIED: "-.", UNCHANGED: ":", found.oracle: "--"}
    for entry in filter(found.entries.__contains__, lines):
        name, colour = METHODS[entry[0]]
        ax.axhline(
            found.estimate(entry, "part_mae").mean, ls=lines[entry], color=colour, label=name
        )
    # The means set the scale, since a band from few graded cases can be very wide.
    means = np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines])
    ax.set_ylim(0.85 * means.min(), 1.08 * means.max())
    ax.set_xscale("symlog", linthresh=20, linscale=0.5)
    numbers = sorted(n_graded for method, n_graded in found.entries if method == "correlated")
    ax.set_xticks(numbers, map(str, numbers))
    ax.minorticks_off()
    ax.set(
        title="Error on a bridge's parts",
        xlabel=f"bridges with graded parts, of {found.oracle[1]:,}",
        ylabel="error in grades",
        xlim=(-2, 1.15 * numbers[-1]),
    )
    fig.legend(loc="outside lower center", ncols=2, columnspacing=1)
    return fig


def contents(settings: Settings) -> Contents:
    data = {"bridges": load_bridges(), "crashes": load_crashes()}
    scores = run(data["crashes"], data["bridges"], settings, with_trees=True)
    simulated = simulate(settings)
    bridges, crashes = (Scoreboard(scores, name, parts) for name, parts in data.items())
    few_graded = ("correlated", settings.few_graded)
    shown = [TREES, LOGIT, COPIED, POOLED]
    items: dict[str, Callable[[], object]] = {
        "data": partial(counts, data),
        "years": partial(years, data["crashes"]),
        "dependence": partial(dependence_figure, bridges, crashes),
        "given-label": partial(given_label, crashes),
        "replacements": partial(replacements, bridges, data["bridges"]),
        "graded-bridges": partial(annotation_figure, bridges),
        "effects": partial(effects, bridges),
        "simulation": partial(simulation_table, simulated),
        "bridge-calibration": partial(calibration_figure, bridges, shown, "Bridges"),
        "crash-calibration": partial(calibration_figure, crashes, shown, "Crashes"),
        "bridge-curve": bridges.curve,
        "crash-curve": crashes.curve,
        "bridge-scores": bridges.means,
        "crash-scores": crashes.means,
    }
    alike = [(method, 0) for method in ("trees_0", "trees_copied", "trees_sized", "trees_mean")]
    cheaper = [("mean", 0), ("graded_alone", settings.few_graded)]
    comparisons = {
        "bridges": bridges.against(TREES, [*alike, LOGIT, bridges.oracle, UNCHANGED]),
        "crashes": crashes.against(TREES, [*alike, crashes.oracle]),
        "few-graded": [bridges.compare(few_graded, rival, "part_mae") for rival in cheaper],
    }
    return Contents(scores._asdict() | {"simulation": simulated}, items, comparisons)
