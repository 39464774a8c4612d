"""Paper B's split into a few labelled, many unlabelled and test rows, for any classed data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mcl
from mcl._base import Array
from mcl._names import unknown
from mcl.datasets import load_pollen, shipped
from mcl.features.texture import HARALICK_NAMES, LOCAL_LINEAR_NAMES
from mcl.labels import NO_LABEL
from mcl_lab.settings import Count, Items, RepeatedSettings

BOOK_TAXA = ["alnus", "quercus", "poaceae", "urticaceae", "picea", "fagus", "carpinus"]
PER_CLASS = 196


class TaxaSettings(RepeatedSettings):
    """For an experiment on the shipped pollen table with one number of labels."""

    taxa: Items[str] = []
    labels_per_class: Count = 15

    def data_files(self) -> list[Path]:
        return [*super().data_files(), shipped.POLLEN]

    def check(self) -> None:
        shipped_pollen(self.taxa, self.labels_per_class)


@dataclass(frozen=True)
class Classed:
    X: Array
    codes: Array
    views: list[slice]


@dataclass(frozen=True)
class Split:
    """`rank` numbers the training rows within each class: the lowest are labelled first."""

    X: Array
    truth: Array
    rank: Array
    X_test: Array
    y_test: Array

    def labels(self, per_class: float) -> Array:
        return np.where(self.rank < per_class, self.truth, NO_LABEL)


def match_taxa(taxa: Sequence[str], known: Sequence[str]) -> list[str]:
    spelled = {name.strip().casefold(): name for name in known}
    for name in taxa:
        if name.strip().casefold() not in spelled:
            raise unknown("taxon", name, known)
    matched = [name if name in known else spelled[name.strip().casefold()] for name in taxa]
    if len(matched) < 2 or len(set(matched)) < len(matched):
        raise ValueError(f"Two or more different classes are needed; got {matched}.")
    return matched


def require_images(counts: dict[str, int], labels_per_class: int) -> None:
    for name, count in counts.items():
        if count < 2 * labels_per_class:
            raise ValueError(
                f"The class {name!r} has {count} images to use, but {labels_per_class} labels per "
                f"class need {2 * labels_per_class}, as half are kept for testing."
            )


def shipped_pollen(taxa: Sequence[str], labels_per_class: int) -> tuple[pd.DataFrame, list[str]]:
    """The shipped table, and the checked `taxa` or else the book's."""
    table = load_pollen()
    matched = match_taxa(taxa or BOOK_TAXA, table.taxon.unique().tolist())
    require_images(dict.fromkeys(matched, PER_CLASS), labels_per_class)
    return table, matched


def texture_views(table: pd.DataFrame, taxa: Sequence[str]) -> Classed:
    """The rows of `taxa`, in the table's order, with paper B's two views."""
    rows = table[table.taxon.isin(taxa)]
    X, views = mcl.stack_views([rows[HARALICK_NAMES], rows[LOCAL_LINEAR_NAMES]])
    return Classed(X, pd.factorize(rows.taxon)[0], views)


def split(data: Classed, rng: np.random.RandomState, per_class: int = PER_CLASS) -> Split:
    """Draw up to `per_class` rows of each class, half of them for testing."""
    order = rng.permutation(len(data.codes))
    X, codes = data.X[order], data.codes[order]
    rank = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    size = np.minimum(np.bincount(codes), per_class)[codes]
    train, test = rank < size // 2, (rank >= size // 2) & (rank < size)
    return Split(X[train], codes[train], rank[train], X[test], codes[test])


def co_train(
    data: Classed, rows: Split, per_class: int, rng: np.random.RandomState, **options: Any
) -> tuple[mcl.CoTrainingClassifier, list[dict[str, Array]]]:
    """Fit, and return the `decisions` on the test rows.

    A run that stops early keeps its last model for the remaining rounds.
    """
    model = mcl.CoTrainingClassifier(
        views=data.views, unlabeled=NO_LABEL, random_state=rng, **options
    )
    model.fit(rows.X, rows.labels(per_class))
    stages = decisions(model, rows.X_test)
    return model, stages + stages[-1:] * (model.max_iter - model.n_iter_)


def decisions(model: mcl.CoTrainingClassifier, X: Array) -> list[dict[str, Array]]:
    """Every curve's decisions by round, with NO_LABEL for an abstention."""
    # Bayesian beliefs often tie; rounding lets the lowest class code win on every machine.
    return [
        {
            curve: np.where(beliefs.any(axis=1), beliefs.round(12).argmax(axis=1), NO_LABEL)
            for curve, beliefs in stage.items()
        }
        for stage in model.staged_beliefs(X)
    ]


def labels_after(model: mcl.CoTrainingClassifier) -> Array:
    """The given labels and the pseudo-labels, with NO_LABEL for the rest."""
    return model.transduction_.filled(NO_LABEL)
