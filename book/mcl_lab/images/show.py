"""The sentences and tables of the page own_images."""

from collections import Counter

import pandas as pd

from mcl_lab import page
from mcl_lab.images.image_folder import note
from mcl_lab.images.outputs import DISPUTED
from mcl_lab.images.run import NamedImages, Settings

MOST_PAIRS = 10
TORN = 0.75  # of the highest confidence, since that may be capped
EXAMPLE = (
    "This is an example, on patches of six photographs that ship in scikit-image. "
    "Each file is named after its photograph, and one label is wrong on purpose."
)
MEASURES = {"per_class": "mean over the classes", "accuracy": "all names"}
TRUST = {
    "per_class": (
        "On images like the labelled ones, about {:.0%} of a class get the right name"
    ),
    "accuracy": "About {:.0%} of those names are right",
}
METHODS = {
    "labels_alone": (
        "The unlabelled images did not help, so the names come from the labels alone."
    ),
    "pool": (
        "The model also learnt from the unlabelled images, and assumed nothing of "
        "their mix."
    ),
    "even_pool": (
        "The model also learnt from the unlabelled images. Their classes look about "
        "equally common, and were taken to be. If you know otherwise, run again with "
        "-p uneven true."
    ),
}


def named(result: NamedImages) -> pd.DataFrame:
    """Return the predictions for the distinct pictures without a label."""
    rows = result.predictions
    has_label = rows.label != ""
    has_label |= rows.file.isin(rows.copy_of[has_label])
    needs_name = ~has_label | (rows.reason == DISPUTED)
    return rows[needs_name & (rows.copy_of == "")]


def _opening(result: NamedImages) -> list[str]:
    """Return a paragraph on the names, and one on the counts."""
    rows = named(result)
    is_counted = result.counts.estimated.notna().all()
    if is_counted and result.counts.estimated.any() and rows.empty:
        return ["You have labelled every image, so the counts are exact."]

    stated = result.accuracy.iloc[-1]
    interval = f"95% interval {stated.low:.0%} to {stated.high:.0%}"
    trust = f"{TRUST[stated.measure].format(stated.value)} ({interval})."
    if rows.empty:
        advice = "put some in a subfolder called unlabelled"
        return [
            f"There is no image to name: {advice}. {trust}",
            "The labels are checked below, and mcl predict can name images later.",
        ]

    images = page.count(len(rows), "image")
    found = f"The run named {images}, with {rows.review.sum()} in doubt."
    if is_counted:
        size = result.sample_size
        counts = f"The counts rest on a random sample of {size} that you labelled."
    else:
        counts = (
            "A tally of names can be far from the count. The counts need the answers "
            "to the random images below."
        )
        if rows.review.all():
            found = f"The run suggests names for {images}, and accepts none yet."
    return [f"{found} {trust}", counts]


def summary(result: NamedImages, settings: Settings) -> list[str]:
    paragraphs = [] if settings.images else [EXAMPLE]
    paragraphs += _opening(result)
    if result.sample_size:
        uncounted = result.slides.slide[result.slides.estimated.isna()].unique()
        what = "Slides that need more random answers for their own counts"
        paragraphs += note(what, uncounted.tolist())
    return paragraphs + result.cautions


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{value:.0f} ({low:.0f} to {high:.0f})"


def _exact_or_interval(value: float, low: float, high: float) -> str:
    return f"{value:.0f}" if low == high else _with_interval(value, low, high)


def slide_table(result: NamedImages) -> pd.DataFrame:
    """Return a row for each slide: its images, its answers and its percentages."""
    rows: dict[str, dict[str, str]] = {}
    for slide, cells in result.slides.groupby("slide", sort=False):
        first = cells.iloc[0]
        row = {"images": str(first.slide_images), "answers": str(first.slide_answers)}
        percentages = cells[["label", "percent", "percent_low", "percent_high"]]
        for label, *interval in percentages.dropna().itertuples(index=False):
            row[f"{label}, %"] = _exact_or_interval(*interval)
        rows[str(slide)] = row
    return pd.DataFrame.from_dict(rows, orient="index")


def accuracy_table(result: NamedImages) -> pd.DataFrame:
    fits = {"this run": result.accuracy, "labels alone": result.labels_alone}
    columns: dict[str, dict[str, str]] = {}
    for fit, table in fits.items():
        percent = 100 * table.set_index("measure").rename(MEASURES)
        columns[fit] = {
            measure: _with_interval(*interval)
            for measure, *interval in percent.itertuples()
        }
    return pd.DataFrame(columns)


def what_was_read(result: NamedImages, settings: Settings) -> list[str]:
    sets = [name.replace("_", " ") for name in settings.feature_sets]
    if settings.embedding:
        sets.append(f"the embedding {settings.embedding}")
    frame = "whole frame"
    if settings.crop < 1:
        frame = f"central {settings.crop:.0%} of each side"
    images = page.count(len(result.predictions), "image")
    n_labels = result.counts.labels.sum()
    return [
        f"Read {images}: {n_labels} labelled pictures in {len(result.counts)} classes.",
        *result.notes,
        f"Features of the {frame}: {', '.join(sets)}.",
        METHODS[result.method],
    ]


def _right_by(column: str, hidden: pd.DataFrame) -> pd.Series:
    """Return "7 of 8" for each value of a column of the hidden labels."""
    right = (hidden.label == hidden.prediction).groupby(hidden[column])
    return right.sum().astype(str) + " of " + right.size().astype(str)


def class_table(result: NamedImages) -> pd.DataFrame:
    classes = result.counts.set_index("label")
    table = pd.DataFrame(index=classes.index)
    if classes.estimated.notna().all():
        intervals = classes[["estimated", "low", "high"]].to_numpy()
        table["count"] = [_exact_or_interval(*interval) for interval in intervals]
    table["found"] = _right_by("label", result.hidden)
    table["right"] = _right_by("prediction", result.hidden)
    table["labels"] = classes.labels
    table["named"] = classes.named
    table["to review"] = classes.to_review
    return table


def _pairs(one: pd.Series, other: pd.Series) -> Counter[str]:
    return Counter(" / ".join(sorted(pair)) for pair in zip(one, other, strict=True))


def most_confused(result: NamedImages) -> tuple[pd.DataFrame, str]:
    """Return the pairs of classes that are mixed up most, and whether more are."""
    hidden, rows = result.hidden, named(result)
    wrong = hidden[hidden.label != hidden.prediction]
    torn = rows[rows.confidence < TORN * rows.confidence.max()]
    mixed = _pairs(wrong.label, wrong.prediction)
    doubted = _pairs(torn.prediction, torn.runner_up)

    def worst_first(pair: str) -> tuple[int, int, str]:
        return -mixed[pair], -doubted[pair], pair

    pairs = sorted(mixed | doubted, key=worst_first)
    shown = pairs[:MOST_PAIRS]
    counts = [(mixed[pair], doubted[pair]) for pair in shown]
    table = pd.DataFrame(counts, shown, ["labels mixed up", "names in doubt"])
    if len(pairs) > MOST_PAIRS:
        return table, f"These are the first {MOST_PAIRS} of {len(pairs)}."
    return table, ""
