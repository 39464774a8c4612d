"""The page of own_images: sentences, tables and contact sheets."""

import base64
import io
from collections import Counter
from collections.abc import Mapping
from html import escape

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab import page
from mcl_lab.images.image_folder import note
from mcl_lab.images.run import Results, Settings
from mcl_lab.palette import BLUE, ORANGE

THUMBNAIL = 112  # pixels
PER_CLASS, PER_SHEET = 4, 24
Sheet = Mapping[str, Mapping[str, str]]  # heading, file, caption


def summary(results: Results, settings: Settings) -> list[str]:
    pool, hidden, (accuracy, low, high) = results.pool, results.hidden, results.expected
    example = (
        "This is an example, on patches of six photographs that ship in scikit-image. "
        "Each file is named after its photograph, and one label is wrong on purpose."
    )
    named = (
        f"Named {page.count(len(pool), 'image')}, of which {pool.review.sum()} should be reviewed."
        if len(pool)
        else "There is no image to name: put some beside the subfolders, or in one called "
        "unlabelled. The labels are checked below, and mcl predict can name images later."
    )
    sure = hidden[hidden.confidence >= settings.review_below]
    evidence = (
        f"Expect about {accuracy:.0%} of {'the' if len(pool) else 'such'} names to be right "
        f"(95% interval {low:.0%} to {high:.0%}), if every image is of a known class and was taken "
        f"like the labelled ones. With their labels hidden, {_right(hidden)} labelled images were "
        "named rightly"
    )
    if len(sure):
        evidence += f", and {_right(sure)} with a confidence of {settings.review_below:g} or more"
    return [
        "" if settings.images else example,
        named,
        f"{evidence}.",
        *note("Classes with one label, whose answers are unchecked", results.model.unchecked),
    ]


def _right(hidden: pd.DataFrame) -> str:
    return f"{(hidden.label == hidden.prediction).sum()} of {len(hidden)}"


def what_was_read(results: Results, settings: Settings) -> list[str]:
    sets = [name.replace("_", " ") for name in settings.feature_sets]
    if results.model.embedding:
        sets.append(f"the embedding {results.model.embedding.name}")
    frame = "whole frame" if settings.crop == 1 else f"central {settings.crop:.0%} of each side"
    shortcuts = [name for name in ("colour", "size") if name in sets]
    warning = (
        f"If staining, lighting or framing differ by class, {' and '.join(shortcuts)} can be a "
        "shortcut that fails on new slides. To see how much rests on that, run again with "
        f"{' '.join(f'-p {name} false' for name in shortcuts)}."
    )
    return [
        f"Read {page.count(len(results.predictions), 'image')}: {results.classes.labels.sum()} "
        f"labelled pictures in {len(results.classes)} classes, and {len(results.pool)} to name.",
        *results.notes,
        f"Features of the {frame}: {', '.join(sets)}.",
        warning if shortcuts else "",
    ]


def assumed_mix(results: Results) -> str:
    if results.even:
        return (
            "The images to name look roughly mixed like the labelled ones, and were assumed to be, "
            "which draws the counts towards that mix. If you know that some classes are much "
            "commoner than others, run again with -p uneven true."
        )
    return "The classes' shares were not assumed to be those of the labelled images."


def class_table(results: Results) -> pd.DataFrame:
    classes, hidden = results.classes.set_index("label"), results.hidden

    def right_among(column: str) -> pd.Series:
        return pd.Series({name: _right(rows) for name, rows in hidden.groupby(column)}, dtype=str)

    table = classes[["labels"]].assign(found=right_among("label"), right=right_among("prediction"))
    if len(results.pool):
        table = table.assign(
            named=classes.named, estimated=classes.estimated.map("{:.0f}".format)
        ).join(classes.to_review.rename("to review"))
    return table


def confusions(results: Results) -> pd.DataFrame:
    """The pairs of classes that are mixed up most."""
    wrong = results.hidden[results.hidden.label != results.hidden.prediction]
    torn = results.pool[results.pool.reason == "low confidence"]
    mixed, doubted = (
        Counter(" / ".join(sorted(pair)) for pair in rows.itertuples(index=False))
        for rows in (wrong[["label", "prediction"]], torn[["prediction", "runner_up"]])
    )
    pairs = sorted(mixed | doubted, key=lambda pair: (-mixed[pair], -doubted[pair], pair))[:10]
    counts = [(mixed[pair], doubted[pair]) for pair in pairs]
    return pd.DataFrame(counts, pairs, ["hidden labels mixed up", "images torn between them"])


def counts_figure(results: Results, settings: Settings) -> Figure:
    classes = results.classes.sort_values("named", kind="stable")
    fig, ax = plt.subplots(figsize=(5.2, 1.3 + 0.22 * len(classes)))
    rows, sure = range(len(classes)), classes.named - classes.to_review
    ax.barh(rows, sure, color=BLUE, label="accepted")
    ax.barh(rows, classes.to_review, left=sure, color=ORANGE, label="to review")
    ax.plot(classes.estimated, rows, "k|", markersize=9, markeredgewidth=2, label="estimated count")
    ax.set_yticks(rows, [name if len(name) < 30 else f"{name[:28]}…" for name in classes.label])
    ax.set(xlabel="images" if settings.images else "example images", ylim=(-0.6, len(rows) - 0.4))
    ax.locator_params(axis="x", integer=True)
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def surest(results: Results) -> Sheet:
    rows = results.pool[results.pool.reason != "unlike its class"]
    rows = rows.sort_values("confidence", ascending=False, kind="stable")
    return {
        str(name): {row.file: _percent(row.confidence) for row in best[:PER_CLASS].itertuples()}
        for name, best in rows.groupby("prediction")
    }


def to_label_next(results: Results) -> Sheet:
    """The least sure of every class come before the second least sure of any."""
    rows = results.pool[results.pool.review].sort_values("confidence", kind="stable")
    strange = rows[rows.reason == "unlike its class"]
    rows = rows.drop(strange.index)
    rows = rows.iloc[rows.groupby("prediction").cumcount().argsort(kind="stable")]
    return {
        heading: {
            row.file: f"{row.prediction} {_percent(row.confidence)}, or {row.runner_up}"
            for row in some[:PER_SHEET].itertuples()
        }
        for heading, some in {"In doubt": rows, "Unlike their class": strange}.items()
    }


def mislabelled(results: Results) -> Sheet:
    rows = results.hidden[results.hidden.suspect]
    rows = rows.sort_values("confidence", ascending=False, kind="stable")[:PER_SHEET]
    captions = {
        row.file: f"labelled {row.label}, looks like {row.prediction} {_percent(row.confidence)}"
        for row in rows.itertuples()
    }
    return {"Most doubted first": captions}


def _percent(confidence: float) -> str:
    return "over 99%" if confidence > 0.99 else f"{confidence:.0%}"


def _tile(file: str, caption: str, settings: Settings) -> str:
    picture, jpeg = settings.reading.picture(settings.listing.folder / file).as_rgb(), io.BytesIO()
    picture.thumbnail((2 * THUMBNAIL, 2 * THUMBNAIL))
    picture.save(jpeg, "JPEG", quality=80)
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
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
