"""The book's two recurring plots, and its table of estimates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.isotonic import isotonic_regression

from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK
from mcl_lab.studies.style import COLOURS, NAMES, name_of

FEW_POINTS = 10  # a curve with fewer gets markers
LINE_HEIGHT = 0.06  # of a curve's name, as a share of the axes' height
# So that colour is not all that tells neighbouring curves apart.
DASHES = {
    "adaptive_bayes": "--",
    "oracle": "--",
    "view_1": ":",
    "view_2": ":",
    "max": "-.",
}


def estimates(
    results: pd.DataFrame,
    value: str,
    rows: str | list[str],
    columns: str | list[str],
    spec: str = ".1f",
    overlap: float = 0.0,
) -> pd.DataFrame:
    """Tabulate 100 times `value` as "mean ± margin", under the book's names."""

    def cell(sample: pd.Series) -> str:
        return f"{estimate(100 * sample, overlap=overlap):{spec}}"

    cells = results.pivot_table(value, rows, columns, aggfunc=cell, sort=False)
    return cells.rename(index=NAMES, columns=NAMES)


def curves(
    ax: Axes,
    results: pd.DataFrame,
    x: str,
    value: str,
    series: str,
    colours: Mapping[str, str] = COLOURS,
    limits: tuple[float, float] = (-np.inf, np.inf),
    overlap: float = 0.0,
    scale: float = 100,
) -> dict[str, tuple[float, str]]:
    """Draw each series' mean, times `scale`, in its 95% band.

    A band from few repeats is cut at the `limits` of what the value can be. Returns the
    height and the colour at which each series ends, for `name_ends`.
    """
    ends = {}
    for name, rows in results.dropna(subset=value).groupby(series, sort=False):
        points = {}
        for at, sample in rows.groupby(x)[value]:
            points[at] = estimate(scale * sample, overlap=overlap)
        mean = np.array([point.mean for point in points.values()])
        margin = np.array([point.margin for point in points.values()])

        marker = "o" if len(points) < FEW_POINTS else None
        dashes = DASHES.get(name, "-")
        colour = colours.get(name, BLACK)
        ax.plot(list(points), mean, dashes, color=colour, marker=marker, markersize=3.5)
        band = np.clip([mean - margin, mean + margin], *limits)
        ax.fill_between(list(points), *band, color=colour, alpha=0.13, lw=0)
        ends[name_of(name)] = mean[-1], colour
    return ends


def name_ends(ax: Axes, ends: Mapping[str, tuple[float, str]]) -> None:
    """Name the curves at the right edge, moved apart where they would overlap."""
    low, high = ax.get_ylim()
    names = sorted(ends, key=lambda name: ends[name][0])
    wanted = np.array([(ends[name][0] - low) / (high - low) for name in names])
    steps = LINE_HEIGHT * np.arange(len(names))
    heights = isotonic_regression(wanted - steps) + steps  # the least moves that do
    for name, height in zip(names, heights, strict=True):
        _, colour = ends[name]
        ax.text(1.01, height, name, color=colour, va="center", transform=ax.transAxes)


def dots(
    ax: Axes,
    samples: pd.DataFrame,
    colours: Mapping[str, str] = COLOURS,
    overlap: float = 0.0,
) -> None:
    """Draw each column's mean and 95% interval, the first column on top."""
    for height, name in enumerate(samples):
        point = estimate(samples[name], overlap=overlap)
        margin = None if np.isnan(point.margin) else point.margin
        colour = colours.get(name, BLACK)
        ax.errorbar(point.mean, height, xerr=margin, fmt="o", color=colour)
    ax.set_yticks(range(samples.shape[1]), [name_of(name) for name in samples])
    ax.set_ylim(samples.shape[1] - 0.5, -0.5)
    ax.grid(axis="y", alpha=0.25)


def mean_curves(curves: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Pollen curves as a mean and its 95% margin, by round."""
    by_point = curves.groupby([*by, "iteration", "curve"], sort=False)
    points = by_point.accuracy.agg(estimate)
    ends = [(point.mean, point.margin) for point in points]
    return pd.DataFrame(ends, points.index, ["accuracy", "margin"]).reset_index()
