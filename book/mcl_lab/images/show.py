"""The page of own_images: the answer, the labelling round and the checks."""

from collections import Counter
from collections.abc import Mapping
from html import escape

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl.semisupervised.promise import SMALLEST_SAMPLE
from mcl_lab import page
from mcl_lab.images.round import thumbnail
from mcl_lab.images.run import NamedImages, Settings
from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE

THUMBNAIL = 112  # pixels
PER_CLASS, PER_SHEET, PAIRS = 4, 24, 10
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
Sheet = Mapping[str, Mapping[str, str]]  # heading, file, caption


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
    if result.counts.low.notna().all():
        counts = f"The counts rest on a random sample of {result.sample_size} that you labelled."
    else:
        counts = (
            "The counts are rough, and may be far off for rare classes. For counts with intervals, "
            f"label the random sample below: it needs {SMALLEST_SAMPLE} answers at the least."
        )
    found = f"Named {page.count(len(rows), 'image')}, with {rows.review.sum()} in doubt."
    if not result.counts.estimated.any():
        found = "There is no image to name: put some in a subfolder called unlabelled."
        counts = "The labels are checked below, and mcl predict can name images later."
    elif rows.empty:
        found, trust, counts = "You have labelled every image, so the counts are exact.", "", ""
    return ["" if settings.images else example, f"{found} {trust}", counts, *result.cautions]


def accuracy_table(result: NamedImages) -> pd.DataFrame:
    def cells(table: pd.DataFrame) -> dict[str, str]:
        return {
            MEASURES[measure]: f"{100 * value:.0f} ({100 * low:.0f} to {100 * high:.0f})"
            for measure, value, low, high in table.itertuples(index=False)
        }

    return pd.DataFrame(
        {"this run": cells(result.accuracy), "labels alone": cells(result.labels_alone)}
    )


def what_was_read(result: NamedImages, settings: Settings) -> list[str]:
    sets = [name.replace("_", " ") for name in settings.feature_sets]
    if settings.embedding:
        sets.append(f"the embedding {settings.embedding}")
    frame = "whole frame" if settings.crop == 1 else f"central {settings.crop:.0%} of each side"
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
    counts = classes.estimated.map("{:.0f}".format)
    if classes.low.notna().all():
        counts += " (" + classes.low.astype(str) + " to " + classes.high.astype(str) + ")"

    def right_among(column: str) -> pd.Series:
        right = (result.hidden.label == result.hidden.prediction).groupby(result.hidden[column])
        return right.sum().astype(str) + " of " + right.size().astype(str)

    table = counts.to_frame("count")
    table = table.assign(found=right_among("label"), right=right_among("prediction"))
    return table.join(classes[["labels", "named"]]).join(classes.to_review.rename("in doubt"))


def confusions(result: NamedImages) -> pd.DataFrame:
    """The pairs of classes that are mixed up, the worst first."""
    wrong = result.hidden[result.hidden.label != result.hidden.prediction]
    torn = named(result).query("reason == 'low confidence'")
    mixed, doubted = (
        Counter(" / ".join(sorted(pair)) for pair in rows.itertuples(index=False))
        for rows in (wrong[["label", "prediction"]], torn[["prediction", "runner_up"]])
    )
    pairs = sorted(mixed | doubted, key=lambda pair: (-mixed[pair], -doubted[pair], pair))
    counts = [(mixed[pair], doubted[pair]) for pair in pairs]
    return pd.DataFrame(counts, pairs, ["labels mixed up", "images torn"])


def most_confused(result: NamedImages) -> tuple[pd.DataFrame, str]:
    pairs = confusions(result)
    return pairs[:PAIRS], f"These are the first {PAIRS} of {len(pairs)}." * (len(pairs) > PAIRS)


def counts_figure(result: NamedImages, settings: Settings) -> Figure | None:
    if not result.counts.estimated.any():
        return None
    classes = result.counts.sort_values("estimated", kind="stable")
    fig, ax = plt.subplots(figsize=(4.6, 1.4 + 0.24 * len(classes)))
    rows, left = range(len(classes)), 0
    bars = {
        "your answers": (classes.answered, GREY),
        "named": (classes.named - classes.to_review, BLUE),
        "named, in doubt": (classes.to_review, ORANGE),
    }
    for name, (widths, colour) in bars.items():
        if widths.any():
            ax.barh(rows, widths, left=left, color=colour, alpha=0.45, label=name)
        left += widths
    kind = "rough count" if classes.low.isna().all() else "count, 95% interval"
    ax.plot(classes.estimated, rows, "o", color=BLACK, markersize=5, label=kind, clip_on=False)
    ax.hlines(rows, classes.low, classes.high, color=BLACK)
    ax.set_yticks(rows, [name if len(name) < 30 else f"{name[:28]}…" for name in classes.label])
    ax.set(xlabel="images" if settings.images else "example images", ylim=(-0.6, len(rows) - 0.4))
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
    return {
        heading: captions
        for name, best in rows.groupby("prediction")
        for heading, captions in _first(str(name), best.confidence.map(_percent), PER_CLASS).items()
    }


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


def contact_sheet(sheet: Sheet, settings: Settings, if_empty: str) -> None:
    """Show the images inside the page itself, in rows that wrap on a phone."""
    filled = {heading: captions for heading, captions in sheet.items() if captions}
    if not filled:
        return page.say(if_empty)
    text, html = [], []
    for heading, captions in filled.items():
        text += [heading, *(f"  {file}: {caption}" for file, caption in captions.items())]
        tiles = "".join(_tile(file, caption, settings) for file, caption in captions.items())
        html.append(
            f'<p style="margin:0.8em 0 0.3em"><b>{escape(heading)}</b></p>'
            f'<div style="display:flex;flex-wrap:wrap;gap:8px">{tiles}</div>'
        )
    page.show_html("\n".join(text), "".join(html), "result")
