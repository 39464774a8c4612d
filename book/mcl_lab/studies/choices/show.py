"""The tables of the page on the choices that the papers leave open."""

from functools import partial

import pandas as pd

from mcl_lab.comparisons import ACCURACY, ERROR, Comparison, Measure, compare
from mcl_lab.studies.choices.run import METHODS, PAPER_A, Settings, run_with_curves
from mcl_lab.studies.shared import plots
from mcl_lab.studies.shared.repeats import Sampling, overlap
from mcl_lab.studies.shared.style import NAMES, name_of
from mcl_lab.study import Contents

SHOWN = {"A": METHODS, "B": ["start", "product", "bayes", "adaptive_bayes"]}
COMPARED = {
    "A": [("batch", "two_classifiers"), ("likelihood", "batch")],
    "B": [("product", "start"), ("adaptive_bayes", "product")],
}


def _scores(results: pd.DataFrame, paper: str, measure: Measure) -> pd.DataFrame:
    rows = results[results.paper == paper]
    scores = rows.pivot_table("value", ["choice", "repeat"], "method", sort=False)[SHOWN[paper]]
    return measure.scale * scores.rename(columns=NAMES)


def means(results: pd.DataFrame, paper: str, measure: Measure) -> pd.DataFrame:
    return _scores(results, paper, measure).groupby("choice", sort=False).mean().map(measure.text)


def gaps(results: pd.DataFrame, paper: str, measure: Measure) -> list[Comparison]:
    comparisons = []
    for first, second in COMPARED[paper]:
        for choice, runs in _scores(results, paper, measure).groupby("choice", sort=False):
            widening = 0.0
            if paper == "A":
                sampling = Sampling("", **PAPER_A[choice])
                widening = overlap(sampling.protocol, sampling.train_share)
            sides = runs[name_of(first)], runs[name_of(second)]
            comparisons.append(compare(*sides, measure, choice, overlap=widening))
    return comparisons


def contents(settings: Settings) -> Contents:
    results, curves = run_with_curves(settings)
    return Contents(
        {"results": results, "curves": plots.mean_curves(curves)},
        {
            "errors": partial(means, results, "A", ERROR),
            "accuracies": partial(means, results, "B", ACCURACY),
        },
        {"paper-a": gaps(results, "A", ERROR), "paper-b": gaps(results, "B", ACCURACY)},
    )
