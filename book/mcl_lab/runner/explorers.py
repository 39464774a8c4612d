"""What the book's explorers can show, computed from the stored results. The page only draws.

An explorer has `controls`, and one view for each combination of their options.
"""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK
from mcl_lab.studies import published
from mcl_lab.studies.claims_b import SELECTIONS, VIEWS, with_names
from mcl_lab.studies.paper_a import PROTOCOLS, UNITS, overlap
from mcl_lab.studies.plots import mean_curves
from mcl_lab.studies.style import COLOURS, name_of

SUBSETS = {"all": "whole test set", "single": "single view", "both": "two views"}
Explorer = dict[str, Any]


def _rounded(values: Any) -> list[float | None]:
    return [None if np.isnan(value) else round(round(value, 9), 1) for value in values]


def _errors(
    rows: pd.DataFrame, methods: list[str], protocol: str, share: float
) -> dict[str, Any]:
    errors = 100 * rows.pivot_table("error", "repeat", "method")
    points = [
        estimate(errors[method], overlap=overlap(protocol, share)) for method in methods
    ]
    return {
        "name": PROTOCOLS[protocol],
        "mean": _rounded(point.mean for point in points),
        "margin": _rounded(point.margin for point in points),
    }


def table1(results: Path) -> Explorer:
    stored = pd.read_csv(results / "table1/results.csv")
    stored = stored.merge(pd.read_csv(results / "table1/scales.csv"))
    methods, names = stored.method.unique().tolist(), stored.pair.unique().tolist()
    pairs = {name: [name] for name in names}
    if len(names) > 1:
        pairs = {f"mean of {len(names)} pairs": names} | pairs
    shares = {f"{share:.0%}": share for share in stored.train_share.unique()}
    subsets = {
        title: key for key, title in SUBSETS.items() if key in set(stored.subset)
    }

    views = {}
    for pair, share, subset, unit in product(pairs, shares, subsets, UNITS):
        chosen = stored.pair.isin(pairs[pair]) & (stored.subset == subsets[subset])
        rows = stored[chosen & (stored.train_share == shares[share])]
        rows = rows.assign(
            error=rows.mae / (1 if unit == "grades" else rows.n_grades - 1)
        )
        if rows.empty:
            continue
        series = [
            _errors(part, methods, protocol, shares[share])
            for protocol, part in rows.groupby("protocol", sort=False)
        ]
        paper = published.table1_means(pairs[pair], subsets[subset])
        if paper is not None and shares[share] == published.TABLE1_TRAIN_SHARE:
            series.append(
                {"name": "published, in %", "mean": _rounded(paper.reindex(methods))}
            )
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
        "isolate": "Tested on",
        "views": views,
    }


def pollen(results: Path) -> Explorer:
    """The pollen page's curves, on its own images and, if it ran them, on the seven taxa."""
    files = {
        "results": "as above",
        "independent": "as above",
        "seven": "the seven taxa",
    }
    stored = pd.concat(
        pd.read_csv(path).assign(images=images)
        for name, images in files.items()
        if (path := results / f"pollen/{name}.csv").is_file()
    )
    menus = {
        "Images": "images",
        "Views": "views",
        "Selection": "selection",
        "Labels": "labels",
    }
    named = with_names(stored).replace({"views": VIEWS, "selection": SELECTIONS})
    curves = mean_curves(named, [*menus.values()])
    views = {
        "|".join(choice): {
            "axis": "test accuracy, %",
            "series": [
                {
                    "name": name_of(curve),
                    "colour": COLOURS.get(curve, BLACK),
                    "mean": _rounded(100 * points.accuracy),
                    "margin": _rounded(100 * points.margin),
                }
                for curve, points in rows.groupby("curve", sort=False)
            ],
        }
        for choice, rows in curves.groupby([*menus.values()], sort=False)
    }
    controls = {
        title: curves[column].unique().tolist() for title, column in menus.items()
    }
    return {"kind": "curves", "controls": controls, "isolate": "Curve", "views": views}


# By the notebook whose page shows it.
EXPLORERS = {"table1": table1, "pollen": pollen}
