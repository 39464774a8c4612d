"""The sentences and tables of the page on the choices that the papers leave open."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from mcl_lab.intervals import estimate
from mcl_lab.studies.choices import run as choices
from mcl_lab.studies.shared.repeats import Sampling, overlap
from mcl_lab.studies.shared.style import NAMES


class Section(NamedTuple):
    sentences: list[str]
    table: pd.DataFrame


def _compare(
    rows: pd.DataFrame, gaps: Mapping[str, tuple[str, str]], overlaps: Mapping[str, float]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By choice: each method's mean x 100, and an Estimate of each gap between two methods."""
    values = 100 * rows.pivot_table("value", ["choice", "repeat"], "method", sort=False)
    estimates = {
        choice: {
            name: estimate(runs[first] - runs[second], overlap=overlaps.get(choice, 0))
            for name, (first, second) in gaps.items()
        }
        for choice, runs in values.groupby("choice", sort=False)
    }
    return values.groupby("choice", sort=False).mean().round(9), pd.DataFrame(estimates).T


def _table(means: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
    return means.map("{:.1f}".format).rename(columns=NAMES).join(gaps.map("{:+.1f*}".format))


def _tally(gaps: pd.Series, sign: int) -> str:
    names = [name for name, gap in gaps.items() if gap.sign == sign]
    listed = f" ({'; '.join(names)})" if 0 < len(names) <= 3 else ""
    return f"{len(names)} of {len(gaps)} settings{listed}"


def paper_a(results: pd.DataFrame) -> Section:
    designs = {choice: Sampling("", **changes) for choice, changes in choices.PAPER_A.items()}
    means, gaps = _compare(
        results[results.paper == "A"],
        {
            "batch − two classifiers": ("batch", "two_classifiers"),
            "likelihood − batch": ("likelihood", "batch"),
        },
        {choice: overlap(d.protocol, d.train_share) for choice, d in designs.items()},
    )
    batch = means.batch[[choice for choice, design in designs.items() if not design.stretch]]
    coupling, model = (gaps[name] for name in gaps)
    sentences = [
        f"With the grades as they are, batch's error runs from {batch.min():.1f} "
        f"({batch.idxmin()}) to {batch.max():.1f} ({batch.idxmax()}).",
        f"Batch clearly beats two classifiers in {_tally(coupling, -1)}, and clearly loses in "
        f"{_tally(coupling, 1)}.",
        f"The likelihood model clearly beats batch in {_tally(model, -1)}, and clearly loses in "
        f"{_tally(model, 1)}.",
    ]
    return Section(sentences, _table(means[choices.METHODS], gaps))


def paper_b(results: pd.DataFrame) -> Section:
    means, gaps = _compare(
        results[results.paper == "B"],
        {
            "product − start": ("product", "start"),
            "adaptive − product": ("adaptive_bayes", "product"),
        },
        {},
    )
    gain, lead = (gaps[name] for name in gaps)
    sentences = [
        f"Co-training clearly helps in {_tally(gain, 1)}, and clearly hurts in {_tally(gain, -1)}.",
        f"Adaptive Bayes clearly beats the product rule in {_tally(lead, 1)}, and clearly loses "
        f"in {_tally(lead, -1)}.",
    ]
    return Section(sentences, _table(means[["start", "product", "bayes", "adaptive_bayes"]], gaps))
