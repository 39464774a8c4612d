import numpy as np
import pandas as pd
import pytest

from mcl.datasets import load_pollen
from mcl_lab.runner.runs import settings_for
from mcl_lab.runner.sources import root
from mcl_lab.studies.dependence import run as dependence
from mcl_lab.studies.pollen import run as pollen
from mcl_lab.studies.shared import few_labels
from mcl_lab.studies.table1 import run as table1
from mcl_lab.tables import run as own_data


@pytest.mark.slow
def test_esl_row_is_the_stored_one():
    """The one row of Table 1 that needs no download. It must not depend on the other pairs."""
    changes = {"pairs": "esl-esl", "train_shares": 0.5, "repeats": 1, "n_jobs": 1}
    results = table1.run(settings_for("table1", changes))[table1.COLUMNS]
    stored = pd.read_csv(root() / "book/results/table1/results.csv")
    stored = stored.query("pair == 'esl-esl' and train_share == 0.5 and repeat == 0")
    pd.testing.assert_frame_equal(results, stored.reset_index(drop=True))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "name", "changes"),
    [
        (
            lambda s: table1.run(s)[table1.COLUMNS],
            "table1",
            {"pairs": "esl-esl", "train_shares": 0.1, "protocols": "subject_first"},
        ),
        (lambda s: pollen.run(s).curves, "pollen", {"rounds": 5}),
    ],
)
def test_results_do_not_depend_on_n_jobs_but_do_on_the_seed(run, name, changes):
    one, two, reseeded = (
        run(settings_for(name, changes | {"repeats": 2} | more))
        for more in ({"n_jobs": 1}, {"n_jobs": 2}, {"n_jobs": 2, "seed": 1})
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(reseeded)


def test_pollen_split_has_the_papers_sizes():
    data = few_labels.texture_views(load_pollen(), few_labels.BOOK_TAXA)
    rows = few_labels.split(data, np.random.RandomState(0))
    assert (rows.X.shape, rows.X_test.shape) == ((686, 29), (686, 29))
    assert np.bincount(rows.labels(15) + 1).tolist() == [581] + [15] * 7
    assert not set(map(tuple, rows.X)) & set(map(tuple, rows.X_test))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"taxa": "[alnus, qercus]"}, "Did you mean 'quercus'"),
        ({"taxa": "alnus"}, "Two or more"),
        ({"labels_per_class": 99}, "'alnus' has 196 images"),
        ({"crop": 1}, "crop needs images"),
    ],
)
def test_pollen_names_what_cannot_work(changes, message):
    with pytest.raises(ValueError, match=message):
        pollen.run(settings_for("pollen", changes))


def test_dial_and_decoupling_do_what_they_say():
    def noise_correlation(data):
        noise = pd.DataFrame(data.X) - pd.DataFrame(data.X).groupby(data.codes).transform("mean")
        return noise[0].corr(noise[10])

    rng = np.random.RandomState(0)
    data = dependence.synthetic_views(0.75, rng)
    assert noise_correlation(data) == pytest.approx(0.75, abs=0.04)
    assert noise_correlation(dependence.decoupled(data, rng)) == pytest.approx(0, abs=0.08)


def test_own_data_keeps_a_test_subjects_unlabelled_rows_out_of_training():
    table = own_data.load(settings_for("own_data", {}))
    folds = own_data.make_folds(table, 5, seed=0)
    assert (
        sorted(np.concatenate([test for _, test in folds]))
        == np.flatnonzero(table.codes >= 0).tolist()
    )
    for train, test in folds:
        assert (table.codes[train] < 0).any()
        assert not set(table.subjects[train]) & set(table.subjects[test])


@pytest.mark.slow
@pytest.mark.parametrize("coupled", [True, False])
def test_own_data_recommends_a_method_only_when_it_wins(tmp_path, coupled):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 4)), columns=list("abcd"))
    worst = np.maximum(frame.a + frame.b, frame.c + frame.d)
    frame["y"] = np.digitize(worst if coupled else rng.permutation(worst), [0, 1])
    frame.to_csv(tmp_path / "t.csv")
    changes = {
        "data": str(tmp_path / "t.csv"),
        "label": "y",
        "views": "[[a, b], [c, d]]",
        "grades": "[0, 1, 2]",
        "repeats": 1,
        "n_jobs": 1,
    }
    settings = settings_for("own_data", changes)
    assert (
        own_data.compare(own_data.load(settings), settings).chosen in own_data.BASELINES
    ) != coupled
