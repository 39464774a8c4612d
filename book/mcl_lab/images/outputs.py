"""The tables that a run of own_images writes.

`files` has a row for each file, as `collection.load` makes it. `drawn` has one for
each picture, as `slides.draw` makes it.
"""

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._ties import first_highest
from mcl.few_labels.classifier import doubtful_first
from mcl.few_labels.confidence import hidden_confidence
from mcl.few_labels.counts import Interval
from mcl.few_labels.promise import Promise
from mcl_lab.images.settings import MOST_ASKED
from mcl_lab.images.slides import unanswered

SUSPECT = 0.9  # a hidden label looks wrong if another class is more probable than this
DISPUTED = "copies have different labels"
NO_SLIDE = "(no slide)"


def hidden(
    checked: pd.DataFrame, chances: Array, mixes: Array, classes: list[str]
) -> pd.DataFrame:
    """Return the names that the `checked` rows of `drawn` got while hidden."""
    # An answer was drawn from its slide's mix, but a label in a class's folder was not.
    shares = np.where(checked[["in_pool"]], mixes[checked.number], np.nan)
    table = checked[["file", "label"]].assign(
        prediction=np.take(classes, first_highest(chances)),
        confidence=hidden_confidence(chances, shares),
    )
    is_wrong = table.prediction != table.label
    return table.assign(suspect=is_wrong & (table.confidence > SUSPECT))


def predictions(
    files: pd.DataFrame, answers: pd.DataFrame, suspects: pd.Index
) -> pd.DataFrame:
    has_label = files.label != ""
    overruling = {  # a labelled image needs a second look only if its label is in doubt
        "label looks wrong": files.picture.isin(suspects),
        "": has_label,
        DISPUTED: files.disputed,
    }
    own_reason = answers.reason.to_numpy(str)
    reason = np.select(list(overruling.values()), list(overruling), own_reason)
    label = files.label.where(files.in_pool & has_label, files.folder)
    is_first = files.picture == files.index
    copy_of = np.where(is_first, "", files.file[files.picture])
    table = files[["file"]].assign(label=label).join(answers)
    return table.assign(
        review=reason != "", reason=reason, copy_of=copy_of, slide=files.slide
    )


def counts(
    drawn: pd.DataFrame,
    hidden: pd.DataFrame,
    predictions: pd.DataFrame,
    estimated: Interval,
    classes: list[str],
) -> pd.DataFrame:
    def tally(labels: pd.Series) -> Array:
        return labels.value_counts().reindex(classes, fill_value=0).to_numpy()

    named = predictions.loc[drawn.index[drawn.label == ""]]
    return pd.DataFrame({"label": classes}).assign(
        labels=tally(drawn.label),
        held_out=tally(hidden.label),
        held_out_right=tally(hidden.label[hidden.label == hidden.prediction]),
        named=tally(named.prediction),
        estimated=estimated.estimate.round(1),
        low=estimated.low,
        high=estimated.high,
        to_review=tally(named.prediction[named.review]),
        answered=tally(drawn.label[drawn.in_pool]),
    )


def accuracy(promised: Promise) -> pd.DataFrame:
    rows = [(measure, *interval) for measure, interval in promised.accuracy.items()]
    return pd.DataFrame(rows, columns=["measure", "value", "low", "high"]).round(4)


def to_label(drawn: pd.DataFrame, chances: Array, most_doubtful: int) -> pd.DataFrame:
    random = unanswered(drawn)
    others = (drawn.label == "") & ~drawn.index.isin(random.index)
    doubtful = drawn[others].iloc[doubtful_first(chances[others])]
    asked = [
        random[:MOST_ASKED].assign(why="random"),
        doubtful[:most_doubtful].assign(why="doubtful"),
    ]
    return pd.concat(asked, ignore_index=True)[["file", "why", "label"]]


def slides(
    files: pd.DataFrame, drawn: pd.DataFrame, estimated: Interval, classes: list[str]
) -> pd.DataFrame:
    """Return a row for each slide and class, or none if the folder has no slides."""
    pool = drawn[drawn.in_pool]
    names = pool.sort_values("number").slide.unique()
    if not any(names):
        return pd.DataFrame(columns=["slide", "label", "estimated"])
    cells = pd.MultiIndex.from_product([names, classes], names=["slide", "label"])
    values = np.reshape(estimated, (3, -1)).T
    table = pd.DataFrame(values, cells, ["estimated", "low", "high"])

    # A picture that was copied into a class's folder is still on its slide.
    copied = files[~files.in_pool & (files.slide != "")]
    copied = copied.drop_duplicates(["slide", "picture"])
    n_copied = copied.value_counts(["slide", "label"]).reindex(cells, fill_value=0)
    table = table.add(n_copied, axis=0)

    totals = table.estimated.groupby("slide").transform("sum")
    percent = 100 * table.div(totals, axis=0)
    table[["percent", "percent_low", "percent_high"]] = percent.round(2)
    table = table.round({"estimated": 1}).reset_index()

    on_slides = pd.concat([pool, copied])
    has_label = (on_slides.label != "").groupby(on_slides.slide)
    table["slide_images"] = table.slide.map(has_label.size())
    table["slide_answers"] = table.slide.map(has_label.sum())
    return table.replace({"slide": {"": NO_SLIDE}})
