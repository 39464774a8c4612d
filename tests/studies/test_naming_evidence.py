import numpy as np
import pandas as pd
import pytest

from mcl_lab.studies.unlabelled import evidence as naming_evidence
from mcl_lab.studies.unlabelled import rounds
from mcl_lab.studies.unlabelled import run as unlabelled
from mcl_lab.studies.unlabelled import show as report
from mcl_lab.studies.unlabelled.evidence import Evidence, Scenario


@pytest.mark.slow
def test_each_pool_is_drawn_as_the_page_says():
    data = naming_evidence.load()
    for pool, labelled_classes, pool_classes in [
        ("even", 23, 23),
        ("ranked", 23, 23),
        ("uneven", 23, 5),
        ("unknown", 18, 23),
    ]:
        rows = naming_evidence.draw(data, Scenario(pool, 5, 0), seed=0)
        known = rows.codes >= 0
        assert np.bincount(rows.codes[known]).tolist() == [5] * labelled_classes
        assert (rows.codes[known] == rows.truth[known]).all()
        assert len(set(rows.truth[~known])) == pool_classes
    assert len(set(rows.truth[rows.tuned])) == 12


@pytest.mark.parametrize(
    "mix, sizes", [("1 / rank", [73, 37, 25, 19]), ("73:14:7:6", [73, 14, 7, 6])]
)
def test_a_pool_has_its_mix(mix, sizes):
    _, codes, truth = rounds.draw_pool(np.arange(312) % 4, mix, 5, np.random.RandomState(0))
    assert np.bincount(truth[codes < 0]).tolist() == sizes


def test_promises_are_checked_against_the_truth():
    probabilities = np.array([[0.95, 0.05], [0.92, 0.08], [0.9, 0.1], [0.45, 0.55]])
    bins = naming_evidence._reliability(probabilities, np.array([0, 1, 0, 1]))
    where = {"pool": "even", "features": "ours"}
    trials = pd.DataFrame(
        {"per_class": [0.8, 0.8], "expected": [0.86, 0.78], "labels_per_class": 5} | where
    )
    evidence = Evidence(trials, pd.DataFrame(bins).assign(kind="calibrated", **where), None)
    sure, right, bias, size = report.trust_table(evidence).iloc[0]
    assert (sure, right, bias[:4], size) == ("75", "66.7", "+2.0", "4.0")


def test_too_many_taxa_are_refused_before_a_run():
    taxa = unlabelled.few_labels.load_pollen().taxon.unique().tolist()
    with pytest.raises(ValueError, match="Leave out at least two"):
        unlabelled.Settings(taxa=taxa[1:]).check()
