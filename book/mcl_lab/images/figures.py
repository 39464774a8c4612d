"""The figures of the page own_images. Each is None where the run has no use for it."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab.images.outputs import NO_SLIDE
from mcl_lab.images.run import NamedImages, Settings
from mcl_lab.images.show import named
from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE

MOST_DRAWN = 30  # classes in the pollen diagram
LONGEST_NAME = 29  # characters
PALE = 0.45  # the bars' opacity, so that intervals show on them


def _short(name: str) -> str:
    if len(name) <= LONGEST_NAME:
        return name
    half = LONGEST_NAME // 2
    return f"{name[:half]}…{name[-half:]}"


def _panel_widths(ends: pd.Series) -> pd.Series:
    """Return the reach of the commonest classes' panels, wide enough for a scale."""
    narrowest = ends.max() / 4 + 1
    return 1.08 * ends.nlargest(MOST_DRAWN).sort_index().clip(narrowest)


def pollen_diagram(result: NamedImages) -> Figure | None:
    """Draw a row for each slide and a column for each class, all on one scale."""
    if result.slides.empty:
        return None
    cells = result.slides.set_index(["slide", "label"])
    if cells.percent.notna().any():
        bars, colour = cells.percent, BLUE
        title = "% of each slide's images, with 95% intervals"
    else:
        rows = named(result).replace({"slide": {"": NO_SLIDE}})
        tallies = rows.value_counts(["slide", "prediction"])
        bars, colour = tallies.reindex(cells.index, fill_value=0), GREY
        title = "Tallies of suggested names, which are not counts"
    ends = cells.percent_high.fillna(bars).groupby("label").max()
    if len(ends) > MOST_DRAWN:
        title += f"\nThe {MOST_DRAWN} commonest of {len(ends)} classes"
    widths = _panel_widths(ends)

    slides = result.slides.slide.unique()
    places = range(len(slides))
    width = max(6.6, 1 + 0.4 * len(widths))
    height = min(2 + 0.25 * len(slides), 60)
    fig, axes = plt.subplots(
        ncols=len(widths), figsize=(width, height), sharey=True, width_ratios=widths
    )
    for ax, (name, end) in zip(axes, widths.items(), strict=True):
        own = cells.xs(name, level="label")
        ax.barh(places, bars[:, name].fillna(0), color=colour, alpha=PALE)
        ax.hlines(places, own.percent_low, own.percent_high, color=BLACK)
        ax.set_title(_short(name), rotation=90, size=10)
        ax.set(xlim=(0, end), ylim=(len(slides) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=2, integer=True)

    names = []
    for slide in slides:
        remark = " (no count)" if bars[slide].isna().all() else ""
        names.append(_short(slide) + remark)
    axes[0].set_yticks(places, names)
    fig.supxlabel(title, size=10.5)
    return fig


def counts_figure(result: NamedImages, settings: Settings) -> Figure | None:
    """Draw each class's answers and names, and its count if there is one."""
    classes = result.counts.sort_values(["estimated", "named"], kind="stable")
    if len(result.slides) or not (classes.named + classes.answered).any():
        return None
    fig, ax = plt.subplots(figsize=(4.6, 1.4 + 0.24 * len(classes)))
    places = range(len(classes))
    bars = {
        "your answers": (classes.answered, GREY),
        "accepted names": (classes.named - classes.to_review, BLUE),
        "suggested names": (classes.to_review, ORANGE),
    }
    left = 0
    for name, (widths, colour) in bars.items():
        if widths.any():
            ax.barh(places, widths, left=left, color=colour, alpha=PALE, label=name)
        left += widths
    if classes.estimated.notna().all():
        [dots] = ax.plot(classes.estimated, places, "o", color=BLACK, ms=5)
        dots.set(label="count, 95% interval", clip_on=False)
        ax.hlines(places, classes.low, classes.high, color=BLACK)
    ax.set_yticks(places, classes.label.map(_short))
    ax.set_xlabel("images" if settings.images else "example images")
    ax.set_ylim(-0.6, len(classes) - 0.4)
    ax.locator_params(axis="x", integer=True)
    fig.legend(loc="outside upper center", ncols=2)
    return fig
