"""Each number in a headline is tied to its own cell, so that two cannot be swapped."""

import re

import pandas as pd
import pytest

from mcl_lab import sources
from tests.stored_tables import cell

ROOT = sources.root()
PER_VIEW = "real views, per_view selection"
ONCE = "each row used once (rows_once)"
NEW = "new subjects (subject_first)"
FEW = "25 labels per class"


def whole(protocol, method):
    return cell("table1", 1, protocol, "mean of 6 pairs", method).split()[0]


def ours(method):
    return cell("table1_claims", 5, "Ours, as MAE × 100", "rows_once", method)


def published(method):
    return cell("table1_claims", 5, "Published, in %", "the paper", method)


def last(curve):
    return cell("pollen", 2, FEW, curve, PER_VIEW).split()[-1]


def rise(column):
    return cell("pollen_claims", 3, "adaptive Bayes", PER_VIEW, column).strip("+ *")


def phrases(place):
    """The words around every number of a place's headlines."""
    batch = f"batch misses by {ours('batch')} hundredths"
    paper = (
        f"The paper has {published('batch')}% against {published('two classifiers')}%"
    )
    adaptive = f"adaptive rule rises to {last('adaptive Bayes')}%"
    return {
        "README.md": [
            batch,
            f"the two-view samples by {ours('two classifiers')}.",
            paper,
            adaptive,
            f"from {last('control')}% for its supervised classifier",
            f"for each view reaches {last('rival')}%",
        ],
        "book/index.md": [
            batch,
            f"the baseline by {ours('two classifiers')}.",
            adaptive,
            f"from {last('control')}% for the paper's supervised classifier",
            f"overfitting reaches {last('rival')}%",
        ],
        "table1": [
            f"batch misses by {whole(ONCE, 'batch')} hundredths",
            f"samples out, misses by {whole(ONCE, 'two classifiers')}.",
            f"two miss by {whole(NEW, 'batch')} and {whole(NEW, 'two classifiers')},",
        ],
        "table1_claims": [batch, f"samples out, by {ours('two classifiers')}.", paper],
        "pollen": [
            FEW,
            f"control is right on {last('control')}%",
            f"adaptive Bayes rule on {last('adaptive Bayes')}%",
            f"no unlabelled image, is right on {last('rival')}%",
        ],
        "pollen_claims": [
            FEW,
            f"adaptive Bayes ends {rise('whole gain')} points above",
            f"two views gives {rise('from splitting the views').split()[0]} of",
            f"unlabelled images give {rise('from unlabelled images').split()[0]}.",
        ],
    }[place]


def headlines(place):
    """A page's opening findings, without the addresses of its links."""
    if place.endswith(".md"):
        page = (ROOT / place).read_text(encoding="utf-8")
        text = " ".join(re.findall("<!-- findings -->(.*?)<!-- /f", page, re.S))
    else:
        cells = sources.read_source(sources.locate(place)).cells
        text = next(c.source for c in cells if sources.has_tag(c, "findings"))
    return " ".join(re.sub(r"\[|\]\([^)]*\)", "", text).split())


@pytest.mark.parametrize(
    "place",
    [
        "README.md",
        "book/index.md",
        "table1",
        "table1_claims",
        "pollen",
        "pollen_claims",
    ],
)
def test_every_number_of_a_headline_is_that_of_its_own_cell(place):
    text = headlines(place)
    for phrase in phrases(place):
        assert phrase in text
        text = text.replace(phrase, "")
    assert not re.findall(r"\d", text), text


def test_the_librarys_scripts_print_the_stored_first_repeats():
    """A doctest checks that the scripts print what the guide shows."""
    guide = (ROOT / "book/library.md").read_text(encoding="utf-8")
    errors = pd.read_csv(ROOT / "book/results/table1/results.csv")
    errors = errors.set_index(list(errors.columns[:-1])).mae
    mae = errors["esl-esl", "rows_once", 0.5, "batch", 0, "all"]
    assert f"\nMAE: {mae:.4f}\n" in guide

    curves = pd.read_csv(ROOT / "book/results/pollen/results.csv")
    curves = curves.set_index(list(curves.columns[:-1])).accuracy
    accuracy = curves["real", "most_confident", 25, 0, 30, "adaptive_bayes"]
    assert f"\naccuracy: {accuracy:.4f}\n" in guide
