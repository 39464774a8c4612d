"""The explorers read the stored CSV files, and must agree with the stored pages."""

import pytest

from mcl_lab.runner import explorers
from mcl_lab.sources import root
from tests.stored_tables import cell

RESULTS = root() / "book/results"


@pytest.fixture(scope="module")
def errors():
    return explorers.table1(RESULTS)


@pytest.mark.slow
def test_table1_explorer_agrees_with_the_page_and_the_paper(errors):
    views = errors["views"]
    assert len(views) == 7 * 2 * 3 * 2
    *ours, paper = views["esl-bcct|50%|whole test set|MAE × 100"]["series"]
    for protocol, series in zip(["rows_once", "subject_first"], ours, strict=True):
        for place, method in enumerate(errors["methods"]):
            shown = cell("table1_claims", 9, "esl-bcct", protocol, method)
            mean, margin = map(float, shown.split(" ± "))
            assert series["mean"][place] == mean
            assert series["high"][place] == pytest.approx(mean + margin, abs=0.11)
    assert paper["mean"] == [39, 21, 15, 9, 7, None, None, None]

    [scaled, *_] = views["esl-bcct|50%|whole test set|MAE as % of the scale"]["series"]
    assert scaled["mean"] == pytest.approx([m / 8 for m in ours[0]["mean"]], abs=0.06)
    assert len(views["esl-bcct|10%|two views|MAE × 100"]["series"]) == 2  # unpublished


@pytest.mark.slow
def test_an_interval_ends_where_the_error_must(errors):
    _, new_subjects = errors["views"]["pasture-pasture|10%|single view|MAE × 100"][
        "series"
    ]
    assert min(new_subjects["low"]) == 0
    assert max(new_subjects["high"]) == 200  # Pasture has three grades


@pytest.mark.slow
def test_pollen_explorer_agrees_with_the_page():
    views = explorers.pollen(RESULTS)["views"]
    assert len(views) == 12
    series = views["the run's own|constructed views|per_view|15"]["series"]
    means = {curve["name"]: curve["mean"] for curve in series}

    def shown(curve):
        column = "constructed views, per_view selection"
        return cell("pollen", 2, "15 labels per class", curve, column)

    assert shown("product") == f"{means['product'][0]} to {means['product'][-1]}"
    for baseline in ("rival", "control"):
        assert means[baseline] == [float(shown(baseline))] * 31
