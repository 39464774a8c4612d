"""The two papers' results as tables of text, with a group of rows for each setting."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from mcl_lab.studies.methods import title_of
from mcl_lab.studies.style import in_words, name_of

SUBSETS = ("all", "single", "both")


def by_setting(
    values: pd.Series, own_levels: list[str]
) -> Iterator[tuple[str, pd.Series]]:
    """Split `values` by every level but `own_levels`, and describe each part in words.

    So a setting that a reader adds is never averaged away.
    """
    settings = [level for level in values.index.names if level not in own_levels]
    if not settings:
        yield "", values
        return
    for setting, part in values.groupby(settings, sort=False, dropna=False):
        words = in_words(dict(zip(settings, setting, strict=True)))
        yield words, part.droplevel(settings)


def rounded(value: float, digits: int = 0) -> str:
    """Means of counts often end in an exact 5, which rounding noise must not tip."""
    return "–" if pd.isna(value) else f"{round(value, 6):z.{digits}f}"


def tabulate(means: pd.Series, methods: Mapping[str, Any]) -> pd.DataFrame:
    """Lay scores out as paper A's Table 1 does, and add their mean over the pairs.

    A cell reads: whole test set (single view/two views).

    Parameters
    ----------
    means : Series
        Its index has the levels `pair`, `method` and `subset`. Each value of any
        further level gets a group of rows.
    methods : dict
        From :func:`choose_methods`. They name and order the columns.

    Returns
    -------
    DataFrame
    """
    groups = {}
    for setting, part in by_setting(means, ["pair", "method", "subset"]):
        rows = dict(list(part.groupby("pair", sort=False)))
        if len(rows) > 1:
            rows[f"mean of {len(rows)} pairs"] = part
        cells = {name: row_of_cells(scores) for name, scores in rows.items()}
        groups[setting] = pd.DataFrame.from_dict(cells, orient="index")

    titles = {name: title_of(name, method) for name, method in methods.items()}
    return pd.concat(groups).reindex(columns=list(titles)).rename(columns=titles)


def row_of_cells(scores: pd.Series) -> dict[str, str]:
    """Each method's cell, from scores with the levels `method` and `subset`."""
    cells = {}
    for method, own in scores.groupby("method"):
        by_subset = own.groupby("subset").mean().reindex(SUBSETS)
        whole, single, both = map(rounded, by_subset)
        cells[method] = f"{whole} ({single}/{both})"
    return cells


def tabulate_ends(scores: pd.Series, groups: str) -> pd.DataFrame:
    """Give each curve's mean score before the first round and after the last.

    Parameters
    ----------
    scores : Series
        As for :func:`plot_curves`.
    groups : str
        The level that gets groups of rows. The other settings get columns.

    Returns
    -------
    DataFrame
    """
    columns = {}
    for setting, part in by_setting(scores, [groups, "repeat", "iteration", "curve"]):
        cells = {}
        for (group, curve), points in part.groupby([groups, "curve"], sort=False):
            means = points.groupby("iteration").mean()
            ends = means[sorted({means.index.min(), means.index.max()})]
            row = in_words({groups: group}), name_of(curve)
            cells[row] = " to ".join(rounded(end, 1) for end in ends)
        columns[setting] = cells
    return pd.DataFrame(columns)
