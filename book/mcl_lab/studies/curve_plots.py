"""Paper B's figures: a look at the views, and the curves of co-training."""

import math

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

import mcl
from mcl.datasets import Dataset
from mcl_lab.studies import plots
from mcl_lab.studies.score_tables import by_setting
from mcl_lab.studies.style import colours_of, name_of

PAGE_WIDTH = 9  # inches


def plot_views(data: Dataset) -> Figure:
    """Plot the rows along each view's first two principal components, by class.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    Figure
    """
    fig = plt.figure(figsize=(7.5, 3))
    axes = fig.subplots(1, len(data.views), squeeze=False).ravel()
    names = data.class_names or []
    colours = plt.colormaps["tab10" if len(names) <= 10 else "tab20"]
    for view, (ax, columns) in enumerate(zip(axes, data.views, strict=True), start=1):
        features = mcl.ViewScaler(impute=True).fit_transform(data.X[:, columns])
        points = PCA(min(2, len(columns)), random_state=0).fit_transform(features)
        for code, name in enumerate(names):
            own = points[data.y == code]
            colour = colours(code % colours.N)
            ax.scatter(own[:, 0], own[:, -1], s=7, lw=0, color=colour, label=name)
        ax.set(title=f"view {view}: {len(columns)} features", xticks=[], yticks=[])
    fig.legend(axes[0].collections, names, loc="outside right center", markerscale=2.5)
    return fig


def plot_curves(scores: pd.Series, title: str) -> Figure:
    """Plot each curve's mean and 95% band by round, with a panel for each setting.

    A curve that has only round 0 is a baseline, and is drawn as a level line.

    Parameters
    ----------
    scores : Series
        Its index has the levels `repeat`, `iteration` and `curve`. Each combination of
        any further levels gets a panel.
    title : str
        Of the vertical axis.

    Returns
    -------
    Figure
    """
    panels = dict(by_setting(scores, ["repeat", "iteration", "curve"]))
    n_columns = min(len(panels), 2)
    n_rows = math.ceil(len(panels) / n_columns)
    fig = plt.figure(figsize=(PAGE_WIDTH, 3.7 * n_rows))
    grid = fig.subplots(n_rows, n_columns, sharey=True, squeeze=False)
    for unused in grid.flat[len(panels) :]:
        unused.remove()

    ends = {}
    for ax, (setting, part) in zip(fig.axes, panels.items(), strict=True):
        ends[ax] = _draw_panel(ax, part.rename("score").reset_index())
        ax.set(title=setting.replace(", ", ",\n"), xlabel="round of co-training")
        ax.tick_params(labelleft=True)
    for ax in grid[:, 0]:
        ax.set_ylabel(title)
    for ax, names in ends.items():  # only now is the shared axis final
        plots.name_ends(ax, names)
    return fig


def _draw_panel(ax: Axes, rows: pd.DataFrame) -> dict[str, tuple[float, str]]:
    """Return the height and colour at which each curve ends."""
    colours = colours_of(rows.curve.unique())
    last_round = rows.groupby("curve").iteration.transform("max")
    is_level = last_round < rows.iteration.max()
    ends = plots.curves(
        ax, rows[~is_level], "iteration", "score", "curve", colours, scale=1
    )
    for curve, height in rows[is_level].groupby("curve").score.mean().items():
        ax.axhline(height, color=colours[curve], lw=2.5, zorder=0)
        ends[name_of(curve)] = height, colours[curve]
    ax.margins(x=0)
    ax.locator_params(axis="x", integer=True)
    return ends
