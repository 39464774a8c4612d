import numpy as np
import pandas as pd
import pytest

from mcl_lab import load_pollen_sets
from mcl_lab.runner.parameters import plan
from mcl_lab.sources import root
from mcl_lab.studies import paper_b, published
from mcl_lab.studies.methods import svm_candidates
from mcl_lab.tables import run as own_data
from mcl_lab.tables.contest import BASELINES, Contest, make_folds
from tests.pages import definitions, write_tables

ONE_SVM = {"svm_c": 10, "svm_gamma": 0.2}


def results(name, folder, **parameters):
    write_tables(name, folder, **parameters)
    return pd.read_csv(folder / "results.csv")


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        (
            "table1",
            {"pairs": "esl-esl", "train_shares": 0.1, "protocols": "subject_first"}
            | ONE_SVM,
        ),
        (
            "pollen",
            {"rounds": 5, "taxa": "[alnus, betula, fagus]", "independent_views": False},
        ),
    ],
)
def test_results_do_not_depend_on_n_jobs_but_do_on_the_seed(name, changes, tmp_path):
    one, two, reseeded = (
        results(name, tmp_path, repeats=2, **changes, **more)
        for more in ({"n_jobs": 1}, {"n_jobs": 2}, {"n_jobs": 2, "seed": 1})
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(reseeded)


def test_other_pages_tune_the_svms_that_table_1_tunes():
    models = definitions("table1", pairs="esl-esl", methods="constant").models
    assert repr(models["batch"]) == repr(svm_candidates("batch"))
    assert repr(models["tri_training"]) == repr(svm_candidates("semi_supervised"))
    assert repr(models["one_classifier"]) == repr(svm_candidates("independent", True))


def test_the_matched_sets_are_the_best_of_the_search_and_match_on_the_pages_splits():
    search = pd.read_csv(root() / "book/benchmarks/taxa.csv")
    assert search.taxa[:5].tolist() == paper_b.MATCHED
    controls = pd.read_csv(root() / "book/results/pollen_claims/supervised.csv")
    means = 100 * controls.groupby("labels").accuracy.mean()
    assert means.tolist() == pytest.approx(list(published.SUPERVISED.values()), abs=3)


@pytest.mark.parametrize(
    ("taxa", "sets"),
    [([], [7]), (["Alnus", "picea"], [2]), (["matched"], [4] * 5)],
)
def test_pollen_uses_the_taxa_given(taxa, sets):
    assert [len(set(data.y)) for data in load_pollen_sets(taxa).values()] == sets


def test_dial_and_decoupling_do_what_they_say():
    def noise_correlation(data):
        noise = pd.DataFrame(data.X) - pd.DataFrame(data.X).groupby(data.y).transform(
            "mean"
        )
        return noise[0].corr(noise[10])

    data = definitions("dependence").synthetic(0, 0.75)
    assert noise_correlation(data) == pytest.approx(0.75, abs=0.04)
    shuffled = paper_b.decoupled(data, np.random.RandomState(0))
    assert noise_correlation(shuffled) == pytest.approx(0, abs=0.08)


def test_own_data_keeps_a_test_subjects_unlabelled_rows_out_of_training():
    table = own_data.load(plan("own_data", {}).settings)
    folds = [fold[2:] for fold in make_folds(table, own_data.Settings(repeats=1))]
    assert (
        sorted(np.concatenate([test for _, test in folds]))
        == np.flatnonzero(table.codes >= 0).tolist()
    )
    for train, test in folds:
        assert (table.codes[train] < 0).any()
        assert not set(table.subjects[train]) & set(table.subjects[test])


@pytest.mark.long
@pytest.mark.parametrize("coupled", [True, False])
def test_own_data_recommends_a_method_only_when_it_wins(tmp_path, coupled):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 4)), columns=list("abcd"))
    worst = np.maximum(frame.a + frame.b, frame.c + frame.d)
    frame["y"] = np.digitize(worst if coupled else rng.permutation(worst), [0, 1])
    frame.to_csv(tmp_path / "t.csv", index=False)
    changes = {
        "data": str(tmp_path / "t.csv"),
        "label": "y",
        "views": "[[a, b], [c, d]]",
        "grades": "[0, 1, 2]",
        "repeats": 1,
        "n_jobs": 1,
    }
    settings = plan("own_data", changes).settings
    assert (
        Contest(own_data.load(settings), settings).run().method in BASELINES
    ) != coupled
