import pandas as pd

from mcl._compat.retired import as_lines
from mcl_lab.comparisons import as_table
from mcl_lab.studies.mammography import show
from mcl_lab.studies.shared import plots

TITLES = {
    "mae_all": "all",
    "mae_single": "one view",
    "mae_both": "two views",
    "mae_mass": "mass",
    "mae_calc": "calcification",
    "attribution": "worse finding named, %",
}


def table(results: pd.DataFrame, overlap: float) -> pd.DataFrame:
    cells = plots.estimates(results, "value", "method", "measure", overlap=overlap)
    return cells.reindex(columns=list(TITLES)).rename(columns=TITLES)


def coupling(results: pd.DataFrame, overlap: float) -> str:
    return " ".join(as_lines(as_table(show.coupling(results, overlap))))


def cause(real: pd.DataFrame, constructed: pd.DataFrame, overlap: float) -> str:
    given = pd.concat([real, constructed]).query("measure == 'attribution_given_label'")
    cells = plots.estimates(given, "value", "samples", "method", overlap=overlap)
    return " ".join(as_lines((cells, "The worse finding named, given the overall grade, in %.")))
