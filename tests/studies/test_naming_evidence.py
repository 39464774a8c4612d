import numpy as np
import pytest

import mcl
from mcl.datasets import load_pollen
from mcl.few_labels.confidence import as_namer
from mcl_lab.studies import naming_trials as rounds
from tests.pages import definitions
from tests.samples import few_labels


@pytest.mark.slow
def test_each_pool_is_drawn_as_the_page_says():
    page = definitions("unlabelled")
    for pool, labelled_classes, pool_classes in [
        ("even", 23, 23),
        ("ranked", 23, 23),
        ("uneven", 23, 5),
        ("unknown", 18, 23),
    ]:
        _, codes, truth, tuned = page.draw(pool, 5, 0)
        known = codes >= 0
        assert np.bincount(codes[known]).tolist() == [5] * labelled_classes
        assert (codes[known] == truth[known]).all()
        assert len(set(truth[~known])) == pool_classes
    assert len(set(truth[tuned])) == 12


@pytest.mark.parametrize(
    "mix, sizes", [("1 / rank", [73, 37, 25, 19]), ("73:14:7:6", [73, 14, 7, 6])]
)
def test_a_pool_has_its_mix(mix, sizes):
    _, codes, truth = rounds.draw_pool(
        np.arange(312) % 4, mix, 5, np.random.RandomState(0)
    )
    assert np.bincount(truth[codes < 0]).tolist() == sizes


def test_confidence_is_checked_against_the_truth():
    X, y, _, truth = few_labels()
    model = mcl.FewLabelClassifier(unlabeled=-1).fit(X, y)
    pool = y == -1
    bins = [
        row
        for row in rounds.reliability(model, X, y, truth)
        if row["kind"] == "calibrated"
    ]
    sure = as_namer(model, X, y).confidence(X) >= 0.9
    right = model.predict(X) == truth
    assert sum(row["answers"] for row in bins) == pool.sum()
    assert [bins[-1][key] for key in ("from", "answers", "right")] == [
        *(0.9, (sure & pool).sum(), (sure & pool & right).sum())
    ]


def test_too_many_taxa_are_refused_before_a_run():
    with pytest.raises(ValueError, match="Leave out at least two"):
        definitions("unlabelled", taxa=load_pollen().taxon.unique().tolist()[1:])
