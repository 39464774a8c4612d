"""What the book's explorers can show, computed from the stored results.

An explorer has `controls`, and a view for each combination of their options. The page's
script only draws.
"""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcl_lab.intervals import estimate
from mcl_lab.studies import published
from mcl_lab.studies.paper_a import UNITS, overlap
from mcl_lab.studies.plots import mean_curves
from mcl_lab.studies.style import PROTOCOLS, VIEWS, colours_of, name_of

SUBSETS = {"all": "whole test set", "single": "single view", "both": "two views"}
MENUS = {
    "Images": "images",
    "Views": "views",
    "Selection": "selection",
    "Labels per class": "labels_per_class",
}
Explorer = dict[str, Any]


def _rounded(values: Iterable[float]) -> list[float | None]:
    return [None if np.isnan(value) else round(round(value, 9), 1) for value in values]


def _errors(rows: pd.DataFrame, methods: list[str], unit: str) -> dict[str, Any]:
    """One protocol's means, with intervals that end where an error must."""
    protocol, share = rows.protocol.iloc[0], rows.train_share.iloc[0]
    steps = rows.n_grades - 1
    size = steps if unit == "range" else 1
    scaled = rows.assign(error=100 * rows.mae / size)
    errors = scaled.pivot_table("error", "repeat", "method")
    points = [
        estimate(errors[name], overlap=overlap(protocol, share)) for name in methods
    ]

    means = np.array([point.mean for point in points])
    margins = np.array([point.margin for point in points])
    greatest = (100 * steps / size).mean()
    return {
        "name": PROTOCOLS[protocol],
        "mean": _rounded(means),
        "low": _rounded(np.maximum(means - margins, 0)),
        "high": _rounded(np.minimum(means + margins, greatest)),
    }


def table1(results: Path) -> Explorer:
    stored = pd.read_csv(results / "table1/results.csv")
    stored = stored.merge(pd.read_csv(results / "table1/scales.csv"))
    methods = stored.method.unique().tolist()
    names = stored.pair.unique().tolist()
    pairs = {name: [name] for name in names}
    if len(names) > 1:
        pairs = {f"mean of {len(names)} pairs": names} | pairs
    shares = {f"{share:.0%}": share for share in stored.train_share.unique()}
    subsets = {SUBSETS[subset]: subset for subset in stored.subset.unique()}

    views = {}
    for pair, share, subset, unit in product(pairs, shares, subsets, UNITS):
        rows = stored[
            stored.pair.isin(pairs[pair])
            & (stored.train_share == shares[share])
            & (stored.subset == subsets[subset])
        ]
        if rows.empty:
            continue
        by_protocol = rows.groupby("protocol", sort=False)
        series = [_errors(part, methods, unit) for _, part in by_protocol]
        paper = published.table1_means(pairs[pair], subsets[subset])
        if paper is not None and shares[share] == published.TABLE1_TRAIN_SHARE:
            means = _rounded(paper.reindex(methods))
            series.append({"name": "published, in %, as printed", "mean": means})
        axis = UNITS[unit]
        views["|".join([pair, share, subset, axis])] = {"axis": axis, "series": series}

    return {
        "kind": "errors",
        "methods": [name_of(method) for method in methods],
        "controls": {
            "Pair": list(pairs),
            "Training share": list(shares),
            "Test samples": list(subsets),
            "Unit": list(UNITS.values()),
        },
        "isolate": "Protocol",
        "views": views,
    }


def _curves(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """A baseline has only round 0, which stands for every round."""
    rounds = range(rows.iteration.max() + 1)
    colours = colours_of(rows.curve.unique())
    series = []
    for curve, points in rows.groupby("curve", sort=False):
        by_round = points.set_index("iteration").reindex(rounds, method="ffill")
        means, margins = 100 * by_round.accuracy, 100 * by_round.margin
        series.append(
            {
                "name": name_of(curve),
                "colour": colours[curve],
                "mean": _rounded(means),
                "low": _rounded((means - margins).clip(lower=0)),
                "high": _rounded((means + margins).clip(upper=100)),
            }
        )
    return series


def pollen(results: Path) -> Explorer:
    """The run's curves and baselines, and the seven taxa's curves if those were run."""
    files = {
        "pollen/results.csv": "the run's own",
        "pollen/independent.csv": "the run's own",
        "pollen/baselines.csv": "the run's own",
        "pollen_claims/seven.csv": "the seven harder taxa",
    }
    tables = [
        pd.read_csv(results / file).assign(images=images)
        for file, images in files.items()
        if (results / file).is_file()
    ]
    stored = pd.concat(table for table in tables if len(table))
    stored = stored.replace({"views": VIEWS}).astype({"labels_per_class": str})
    columns = list(MENUS.values())
    curves = mean_curves(stored, columns)
    views = {
        "|".join(choice): {"axis": "test accuracy, %", "series": _curves(rows)}
        for choice, rows in curves.groupby(columns, sort=False)
    }
    controls = {
        title: curves[column].unique().tolist() for title, column in MENUS.items()
    }
    return {"kind": "curves", "controls": controls, "isolate": "Curve", "views": views}


# By the notebook whose page shows it.
EXPLORERS = {"table1_claims": table1, "pollen_claims": pollen}
