"""The graded data sets. The book's data page gives their origin and terms."""

import numpy as np
import pandas as pd
from scipy.io import arff

from mcl._base import check_choice
from mcl.datasets.downloads import fetch
from mcl.datasets.pairing import Source

SOURCE_FILES = {"esl": [], "bcct": ["bcct.csv"], "pasture": ["pasture.arff"]} | {
    kind: [f"{kind}_case_description_{part}_set.csv" for part in ("train", "test")]
    for kind in ("mass", "calc")
}


def load_esl() -> Source:
    """Load ESL: 488 job applicants, 4 scores, 9 grades of fitness."""
    from skordinal import datasets  # slow to import, and only ESL needs it

    esl = datasets.load_esl()
    return Source(esl.data, esl.target.astype(int), np.arange(len(esl.data)).astype(str), 9, "esl")


def load_bcct() -> Source:
    """Load bcct: 960 rows, 30 features, 4 grades of the aesthetic result of breast surgery.

    The file is eight blocks of what appear to be the same 120 patients: they are the subjects.
    """
    table = np.loadtxt(fetch("bcct.csv"), delimiter=",")
    patients = (np.arange(len(table)) % 120).astype(str)
    return Source(table[:, :-1], table[:, -1].astype(int) - 1, patients, 4, "bcct")


def load_pasture() -> Source:
    """Load Pasture: 36 paddocks, 25 features once the fertiliser is one-hot, 3 grades of yield."""
    table = pd.DataFrame(arff.loadarff(fetch("pasture.arff"))[0])
    grades = table.pop("pasture-prod-class").map({b"LO": 0, b"MED": 1, b"HI": 2}).to_numpy()
    X = pd.get_dummies(table).to_numpy(dtype=float)
    return Source(X, grades, np.arange(len(X)).astype(str), 3, "pasture")


def load_findings(kind: str, *, per_patient: bool = False) -> Source:
    """Load CBIS-DDSM's findings of one `kind`, "mass" or "calc". Grade 0 is BI-RADS 1.

    The features are breast density, subtlety and one column for each descriptor. Inconclusive
    assessments (BI-RADS 0) are dropped. A finding's images, or with `per_patient` all of a
    patient's findings, merge into one row that has every descriptor and the highest of each number.
    """
    check_choice("kind", kind, ("mass", "calc"))
    table = pd.concat([pd.read_csv(fetch(name)) for name in SOURCE_FILES[kind]], ignore_index=True)
    table = table.rename(columns={"breast_density": "breast density"}).query("assessment > 0")
    descriptors = [
        table[column].str.replace("CENTERED", "CENTER").str.get_dummies("-").add_prefix(column)
        for column in table.columns
        if column.startswith(kind)
    ]
    numbers = pd.concat([table[["assessment", "breast density", "subtlety"]], *descriptors], axis=1)
    keys = (
        ["patient_id"] if per_patient else ["patient_id", "left or right breast", "abnormality id"]
    )
    merged = numbers.groupby([table[key] for key in keys]).max()
    grades = merged.pop("assessment").to_numpy() - 1
    patients = merged.index.get_level_values("patient_id").to_numpy(dtype=str)
    return Source(merged.to_numpy(dtype=float), grades, patients, 5, "cbis-ddsm")


LOADERS = {"esl": load_esl, "bcct": load_bcct, "pasture": load_pasture}
