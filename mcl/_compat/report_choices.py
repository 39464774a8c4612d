import pandas as pd

from mcl._compat.retired import as_lines
from mcl_lab.comparisons import ACCURACY, HUNDREDTHS, as_table
from mcl_lab.studies.choices.show import gaps, means


def paper_a(results: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    return as_lines(as_table(gaps(results, "A", HUNDREDTHS))), means(results, "A", HUNDREDTHS)


def paper_b(results: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    return as_lines(as_table(gaps(results, "B", ACCURACY))), means(results, "B", ACCURACY)
