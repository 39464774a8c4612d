"""Tables that come with the package."""

from pathlib import Path

import pandas as pd

from mcl._base import Array

FOLDER = Path(__file__).parent / "data"
POLLEN = FOLDER / "pollen.csv.gz"
POLEN23E = FOLDER / "polen23e.csv.gz"
DIGITS = FOLDER / "digits.csv.gz"
ESL = FOLDER / "esl.csv"
EXAMPLE = FOLDER / "bridges.csv"


def load_pollen() -> pd.DataFrame:
    """Load the stand-in for paper B's pollen: features of 15 taxa, 200 images each.

    Returns
    -------
    DataFrame
        A row for each micrograph.

    Examples
    --------
    >>> mcl.datasets.load_pollen().shape
    (3000, 79)
    """
    return pd.read_csv(POLLEN)


def load_polen23e() -> tuple[pd.DataFrame, Array]:
    """Load the features of POLEN23E's distinct pictures, and their DINOv2 embedding."""
    table = pd.read_csv(POLEN23E)
    thousandths = table.filter(like="embedding_")
    return table.drop(columns=thousandths.columns), thousandths.to_numpy() / 1000


def load_digit_views() -> tuple[Array, Array, list[slice]]:
    """Load two views of the handwritten digits in Robert Duin's UCI Multiple Features.

    Returns
    -------
    X : ndarray of shape (2000, 123)
    y : ndarray of shape (2000,)
    views : list of slice
        The 76 Fourier and the 47 Zernike features.
    """
    table = pd.read_csv(DIGITS)
    digits = table.pop("digit").to_numpy()
    return table.to_numpy(), digits, [slice(0, 76), slice(76, 123)]
