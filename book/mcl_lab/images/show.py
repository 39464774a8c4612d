"""The page of own_images: the answer, the labelling round and the checks."""

from collections import Counter
from html import escape

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab import page
from mcl_lab.images.image_folder import note
from mcl_lab.images.round import thumbnail
from mcl_lab.images.run import NamedImages, Settings
from mcl_lab.images.slides import NO_SLIDE
from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE

THUMBNAIL = 112  # pixels
PER_CLASS, PER_SHEET, PAIRS = 4, 24, 10
MOST_DRAWN = 30  # classes in the pollen diagram
MEASURES = {"per_class": "mean over the classes", "accuracy": "all names"}
TRUST = {
    "per_class": "On average, about {:.0%} of a class's images get its name",
    "accuracy": "About {:.0%} of those names are right",
}
METHODS = {
    "labels_alone": "The unlabelled images did not help, so the names come from the labels alone.",
    "pool": "The model also learnt from the unlabelled images, and assumed nothing of their mix.",
    "even_pool": "The model also learnt from the unlabelled images. Their classes look about "
    "equally common, and were taken to be. If you know otherwise, run again with -p uneven true.",
}
Sheet = dict[str, dict[str, str]]  # heading, file, caption


def named(result: NamedImages) -> pd.DataFrame:
    """The predictions for the distinct pictures without a label."""
    rows = result.predictions
    has_label = rows.label != ""
    has_label |= rows.file.isin(rows.copy_of[has_label])
    disputed = rows.reason == "copies have different labels"
    return rows[(~has_label | disputed) & (rows.copy_of == "")]


def _free_to_show(result: NamedImages) -> pd.DataFrame:
    """A guess at an image of the random sample would sway its answer."""
    rows = named(result)
    return rows[~rows.file.isin(result.to_label.file[result.to_label.why == "random"])]


def summary(result: NamedImages, settings: Settings) -> list[str]:
    rows, stated = named(result), result.accuracy.iloc[-1]
    example = (
        "This is an example, on patches of six photographs that ship in scikit-image. "
        "Each file is named after its photograph, and one label is wrong on purpose."
    )
    trust = f"{TRUST[stated.measure].format(stated.value)} "
    trust += f"(95% interval {stated.low:.0%} to {stated.high:.0%})."
    found = (
        f"Named {page.count(len(rows), 'image')}, with {rows.review.sum()} in doubt."
    )
    counts = (
        f"The counts rest on a random sample of {result.sample_size} that you labelled."
    )
    if result.counts.estimated.isna().any():
        counts = "A tally of names can be far from the count. For counts, label the random sample."
        if rows.review.all():
            found = f"Suggested names for {page.count(len(rows), 'image')}, and accepted none yet."
    elif not result.counts.estimated.any():
        found = "There is no image to name: put some in a subfolder called unlabelled."
        counts = "The labels are checked below, and mcl predict can name images later."
    elif rows.empty:
        found, trust, counts = (
            "You have labelled every image, so the counts are exact.",
            "",
            "",
        )
    open_slides = result.slides.slide[result.slides.estimated.isna()].unique().tolist()
    lacking = note(
        "Slides that need more random answers for their own counts", open_slides
    )
    opening = ["" if settings.images else example, f"{found} {trust}", counts]
    return [*opening, *(lacking if result.sample_size else []), *result.cautions]


def accuracy_table(result: NamedImages) -> pd.DataFrame:
    def cells(table: pd.DataFrame) -> dict[str, str]:
        return {
            MEASURES[
                measure
            ]: f"{100 * value:.0f} ({100 * low:.0f} to {100 * high:.0f})"
            for measure, value, low, high in table.itertuples(index=False)
        }

    fits = {"this run": result.accuracy, "labels alone": result.labels_alone}
    return pd.DataFrame({name: cells(table) for name, table in fits.items()})


def what_was_read(result: NamedImages, settings: Settings) -> list[str]:
    sets = [name.replace("_", " ") for name in settings.feature_sets]
    if settings.embedding:
        sets.append(f"the embedding {settings.embedding}")
    frame = (
        "whole frame"
        if settings.crop == 1
        else f"central {settings.crop:.0%} of each side"
    )
    shortcuts = [name for name in ("colour", "size") if name in sets]
    warning = (
        f"If staining, lighting or framing differ by class, {' and '.join(shortcuts)} can be a "
        "shortcut that fails on new slides. To see how much rests on that, run again with "
        f"{' '.join(f'-p {name} false' for name in shortcuts)}."
    )
    return [
        f"Read {page.count(len(result.predictions), 'image')}: {result.counts.labels.sum()} "
        f"labelled pictures in {len(result.counts)} classes.",
        *result.notes,
        f"Features of the {frame}: {', '.join(sets)}.",
        warning if shortcuts else "",
        METHODS[result.method],
    ]


def class_table(result: NamedImages) -> pd.DataFrame:
    classes = result.counts.set_index("label")
    cells = classes[["estimated", "low", "high"]].dropna()
    counts = {
        name: "{:.0f} ({:.0f} to {:.0f})".format(*row) for name, row in cells.iterrows()
    }

    def right_among(column: str) -> pd.Series:
        right = (result.hidden.label == result.hidden.prediction).groupby(
            result.hidden[column]
        )
        return right.sum().astype(str) + " of " + right.size().astype(str)

    table = classes.assign(
        count=counts, found=right_among("label"), right=right_among("prediction")
    )
    shown = [
        *["count"] * bool(counts),
        "found",
        "right",
        "labels",
        "named",
        "to_review",
    ]
    return table[shown].rename(columns={"to_review": "to review"})


def most_confused(result: NamedImages) -> tuple[pd.DataFrame, str]:
    """The pairs of classes that are mixed up, the worst first."""
    wrong = result.hidden[result.hidden.label != result.hidden.prediction]
    torn = named(result).query(
        "confidence < 0.75 * confidence.max()"
    )  # which may be capped
    mixed, doubted = (
        Counter(" / ".join(sorted(pair)) for pair in rows.itertuples(index=False))
        for rows in (wrong[["label", "prediction"]], torn[["prediction", "runner_up"]])
    )
    pairs = sorted(
        mixed | doubted, key=lambda pair: (-mixed[pair], -doubted[pair], pair)
    )
    counts = [(mixed[pair], doubted[pair]) for pair in pairs[:PAIRS]]
    table = pd.DataFrame(counts, pairs[:PAIRS], ["labels mixed up", "names in doubt"])
    return table, f"These are the first {PAIRS} of {len(pairs)}." * (len(pairs) > PAIRS)


def _short(name: str) -> str:
    return name if len(name) < 30 else f"{name[:13]}…{name[-15:]}"


def pollen_diagram(result: NamedImages) -> Figure | None:
    """A row for each slide, and a column for each class, all on one scale."""
    if result.slides.empty:
        return None
    cells = result.slides.set_index(["slide", "label"])
    bars, title, colour = cells.percent, "% of each slide, with 95% intervals", BLUE
    if bars.isna().all():
        tallies = named(result).replace({"slide": {"": NO_SLIDE}})
        bars = tallies.value_counts(["slide", "prediction"]).reindex(
            cells.index, fill_value=0
        )
        title, colour = "Tallies of suggested names, which are not counts", GREY
    ends = cells.percent_high.fillna(bars).groupby("label").max()
    title += f"\nThe {MOST_DRAWN} commonest of {len(ends)} classes" * (
        len(ends) > MOST_DRAWN
    )
    ends = 1.08 * ends.nlargest(MOST_DRAWN).sort_index().clip(ends.max() / 4 + 1)
    slides = result.slides.slide.unique()
    rows = range(len(slides))
    size = max(6.6, 1 + 0.4 * len(ends)), min(2 + 0.25 * len(slides), 60)
    fig, axes = plt.subplots(1, len(ends), figsize=size, sharey=True, width_ratios=ends)
    for ax, (name, end) in zip(axes, ends.items(), strict=True):
        ax.barh(rows, bars[:, name].fillna(0), color=colour, alpha=0.45)
        ax.hlines(
            rows, cells.percent_low[:, name], cells.percent_high[:, name], color=BLACK
        )
        ax.set_title(_short(name), rotation=90, size=10)
        ax.set(xlim=(0, end), ylim=(len(slides) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=2, integer=True)
    names = [_short(name) + " (no count)" * all(bars[name].isna()) for name in slides]
    axes[0].set_yticks(rows, names)
    fig.supxlabel(title, size=10.5)
    return fig


def counts_figure(result: NamedImages, settings: Settings) -> Figure | None:
    classes = result.counts.sort_values(["estimated", "named"], kind="stable")
    if len(result.slides) or not (classes.named + classes.answered).any():
        return None
    fig, ax = plt.subplots(figsize=(4.6, 1.4 + 0.24 * len(classes)))
    rows, left = range(len(classes)), 0
    bars = {
        "your answers": (classes.answered, GREY),
        "accepted names": (classes.named - classes.to_review, BLUE),
        "suggested names": (classes.to_review, ORANGE),
    }
    for name, (widths, colour) in bars.items():
        if widths.any():
            ax.barh(rows, widths, left=left, color=colour, alpha=0.45, label=name)
        left += widths
    if classes.estimated.notna().all():
        label = "count, 95% interval"
        ax.plot(
            classes.estimated, rows, "o", color=BLACK, ms=5, label=label, clip_on=False
        )
        ax.hlines(rows, classes.low, classes.high, color=BLACK)
    ax.set_yticks(rows, classes.label.map(_short))
    ax.set(
        xlabel="images" if settings.images else "example images",
        ylim=(-0.6, len(rows) - 0.4),
    )
    ax.locator_params(axis="x", integer=True)
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def _first(heading: str, captions: pd.Series, most: int) -> Sheet:
    """A part of a sheet, which says so if it is cut short."""
    cut = f" ({most} of {len(captions)})" if len(captions) > most else ""
    return {f"{heading}{cut}": captions[:most].to_dict()}


def surest(result: NamedImages) -> Sheet:
    rows = _free_to_show(result).query("reason != 'unlike its class'").set_index("file")
    rows = rows.sort_values("confidence", ascending=False, kind="stable")
    sheet: Sheet = {}
    for name, best in rows.groupby("prediction"):
        sheet |= _first(str(name), best.confidence.map(_percent), PER_CLASS)
    return sheet


def strangers(result: NamedImages) -> Sheet:
    rows = _free_to_show(result).query("reason == 'unlike its class'").set_index("file")
    return _first("Unlike the class that they were given", rows.prediction, PER_SHEET)


def mislabelled(result: NamedImages) -> Sheet:
    rows = result.hidden[result.hidden.suspect].set_index("file")
    rows = rows.sort_values("confidence", ascending=False, kind="stable")
    captions = [
        f"labelled {row.label}, looks like {row.prediction} {_percent(row.confidence)}"
        for row in rows.itertuples()
    ]
    return _first("Labels that look wrong", pd.Series(captions, rows.index), PER_SHEET)


def stacks(result: NamedImages) -> Sheet:
    kept = result.stacks.dark.map({0: "darkest of ", 1: "brightest of "}).astype(str)
    return _first(
        "Focus stacks, as read", kept + result.stacks.pages.astype(str) + " pages", 6
    )


def _percent(confidence: float) -> str:
    return "over 99%" if confidence > 0.99 else f"{confidence:.0%}"


def _tile(file: str, caption: str, settings: Settings) -> str:
    source = thumbnail(file, settings, 2 * THUMBNAIL)
    return (
        f'<div style="width:{THUMBNAIL}px;font-size:12px;line-height:1.3;overflow-wrap:anywhere">'
        f'<img src="{source}" alt="{escape(f"{file}: {caption}")}" class="dark-light" '
        f'style="display:block;width:100%;height:{THUMBNAIL}px;object-fit:contain;margin:0">'
        f"<b>{escape(caption)}</b><br>{escape(file)}</div>"
    )


def contact_sheet(sheet: Sheet, settings: Settings, if_empty: str = "") -> None:
    """Show the images inside the page itself, in rows that wrap on a phone."""
    filled = {heading: captions for heading, captions in sheet.items() if captions}
    if not filled:
        return page.say(if_empty) if if_empty else None
    text, html = [], []
    for heading, captions in filled.items():
        text += [
            heading,
            *(f"  {file}: {caption}" for file, caption in captions.items()),
        ]
        tiles = "".join(
            _tile(file, caption, settings) for file, caption in captions.items()
        )
        html.append(
            f'<p style="margin:0.8em 0 0.3em"><b>{escape(heading)}</b></p>'
            f'<div style="display:flex;flex-wrap:wrap;gap:8px">{tiles}</div>'
        )
    page.show_html("\n".join(text), "".join(html), "result")
