"""Paper B's two views, from a table of image features."""

from collections.abc import Collection

import pandas as pd

from mcl._names import unknown
from mcl.datasets.shipped import load_pollen
from mcl.datasets.splitting import Dataset
from mcl.features.texture import HARALICK_NAMES, LOCAL_LINEAR_NAMES
from mcl.views import stack_views

# The five sets of four taxa whose supervised accuracies come nearest to paper B's.
MATCHED = [
    "cupressaceae fagus picea urticaceae",
    "fagus populus tilia urticaceae",
    "corylus fagus tilia urticaceae",
    "fagus picea populus urticaceae",
    "fagus fraxinus picea urticaceae",
]
STAND_IN = "stand-in pollen"


def texture_views(
    table: pd.DataFrame, taxa: Collection[str], name: str = "pollen"
) -> Dataset:
    """Take some taxa's rows, with paper B's views: Haralick's and the masks'.

    Parameters
    ----------
    table : DataFrame
        From :func:`load_pollen` or `mcl_lab.image_features`.
    taxa : list of str
        They are numbered in the order in which the table has them.
    name : str, default="pollen"
        What the images are, for captions.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> table = mcl.datasets.load_pollen()
    >>> data = mcl.datasets.texture_views(table, ["alnus", "fagus"])
    >>> data.X.shape, [len(columns) for columns in data.views]
    ((400, 29), [20, 9])
    """
    known = table.taxon.dropna().unique().tolist()
    for taxon in taxa:
        if taxon not in known:
            raise unknown("taxon", taxon, known)
    rows = table[table.taxon.isin(taxa)]
    X, views = stack_views([rows[HARALICK_NAMES], rows[LOCAL_LINEAR_NAMES]])
    codes, class_names = pd.factorize(rows.taxon)
    return Dataset(X, codes, views, name, list(class_names))


def load_matched_pollen() -> list[Dataset]:
    """Load the five sets of four stand-in taxa that are as hard as paper B's images.

    Returns
    -------
    list of Dataset

    Examples
    --------
    >>> mcl.datasets.load_matched_pollen()[0].class_names
    ['cupressaceae', 'fagus', 'picea', 'urticaceae']
    """
    table = load_pollen()
    return [texture_views(table, names.split(), STAND_IN) for names in MATCHED]
