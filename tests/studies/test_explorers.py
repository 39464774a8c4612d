"""The explorers read the stored CSV files, which must say what the stored notebooks say."""

from itertools import product

import nbformat
import pytest

from mcl_lab.runner import explorers
from mcl_lab.sources import root

RESULTS = root() / "book/results"


def shown(notebook):
    cells = nbformat.read(root() / f"notebooks/{notebook}.ipynb", 4).cells
    texts = [
        o.data.get("text/plain", "") for cell in cells for o in cell.get("outputs", [])
    ]
    return " ".join(" ".join(texts).split())


def intervals(series):
    return [
        f"{m:.1f} ± {e:.1f}"
        for m, e in zip(series["mean"], series["margin"], strict=True)
    ]


@pytest.mark.slow
def test_table1_explorer_agrees_with_the_page_and_the_paper():
    views = explorers.table1(RESULTS)["views"]
    assert len(views) == 7 * 2 * 3 * 2
    pair_first, subject_first, paper = views[
        "esl-bcct|50%|whole test set|error in grades × 100"
    ]["series"]
    for series in (pair_first, subject_first):
        assert " ".join([series["name"], *intervals(series)]) in shown("table1")
    assert paper["mean"] == [39, 21, 15, 9, 7, None, None, None]
    scaled = views["esl-bcct|50%|whole test set|error as % of the scale"]["series"][0]
    assert scaled["mean"] == pytest.approx(
        [m / 8 for m in pair_first["mean"]], abs=0.06
    )
    assert (
        len(views["esl-bcct|10%|two views|error in grades × 100"]["series"]) == 2
    )  # unpublished


@pytest.mark.slow
def test_pollen_explorer_agrees_with_the_page():
    views = explorers.pollen(RESULTS)["views"]
    assert len(views) == 12
    for images in ("as above", "the seven taxa"):
        keys = product(
            [images], ["real views", "constructed views"], ["surest pick", "own picks"]
        )
        curves = [
            views["|".join([*key, "15 labels per class"])]["series"][2] for key in keys
        ]
        ends = [
            f"{curve['mean'][0]:.1f} to {curve['mean'][-1]:.1f}" for curve in curves
        ]
        assert " ".join(["product", *ends]) in shown("pollen")
