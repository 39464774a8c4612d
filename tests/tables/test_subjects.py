"""The tool asks whom the rows belong to, and takes only a recorded file as given."""

import shutil

import numpy as np
import pandas as pd
import pytest

import mcl_lab
from mcl_lab.runner.parameters import from_file, plan
from mcl_lab.sources import root
from mcl_lab.tables import show
from mcl_lab.tables.folds import make_folds
from mcl_lab.tables.run import Settings, load
from tests.tables.rivals import quick_rivals  # noqa: F401

LAYOUT = {"label": "y", "views": [["a"], ["b"]], "folds": 2, "repeats": 1, "n_jobs": 1}
MICE = np.repeat([f"M{number}" for number in range(8)], 6)


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(48, 2))
    return pd.DataFrame(values, columns=["a", "b"]).assign(y=np.repeat([0, 1] * 4, 6))


def read(table, **changes):
    return load(Settings.parse(LAYOUT | changes | {"data": "a DataFrame"}), table)


@pytest.mark.parametrize("name", ["mouse", "index", "column 1"])
def test_an_unused_column_or_index_is_asked_about(frame, name, tmp_path):
    frame.set_axis(MICE).to_csv(tmp_path / "t.csv")
    table = {
        "mouse": frame.assign(mouse=MICE),
        "index": frame.set_axis(MICE),
        "column 1": tmp_path / "t.csv",
    }[name]
    with pytest.raises(ValueError, match=f"one or more of '{name}'.* subject to none"):
        read(table)
    assert show.independence(read(table, subject="none")).startswith("The 48 rows")

    told = read(table, subject=name)
    assert show.independence(told).startswith(f"The 8 subjects in '{name}'")
    for fold in make_folds(told, Settings(folds=2)):
        assert set(MICE[fold.train]).isdisjoint(MICE[fold.test])


def test_nothing_is_asked_where_no_column_could_tell(frame):
    assert read(frame.assign(notes="").sample(frac=0.8, random_state=0)).subject == []


def test_several_columns_name_a_subject_together(frame):
    frame = frame.assign(site=np.repeat(["x", "y"], 24), number=np.tile(MICE[:24], 2))
    assert len(set(read(frame, subject="number").subjects)) == 4
    assert len(set(read(frame, subject="[site, number]").subjects)) == 8


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_breast_is_a_patient_and_a_side(frame, tmp_path):
    frame = frame.assign(patient=MICE, side=["left", "right"] * 24)
    layout = LAYOUT | {"case": ["patient", "side"], "grades": [0, 1], "dependence": 0}
    with pytest.raises(ValueError, match="one or more of 'patient', 'side'"):
        mcl_lab.grade_table(frame, **layout)
    result = mcl_lab.grade_table(
        frame, **layout, subject="patient", method="likelihood", output_dir=tmp_path
    )
    assert result.confusion.sum(axis=None) == 16
    later = mcl_lab.load_run(tmp_path).predict(frame)
    assert later.confidence.nunique() > 8
    pd.testing.assert_frame_equal(later, result.predictions[later.columns])


@pytest.mark.parametrize("stored", ["", "insist: [every column]\n"])
def test_an_earlier_run_takes_only_its_own_file_as_given(tmp_path, stored):
    run = shutil.copytree(
        root() / "tests/released/80aa211/table_codes", tmp_path / "run"
    )
    with (run / "parameters.yml").open("a") as file:
        file.write(stored)
    typed = {"data": str(run / "table.csv")}
    replay = plan("own_data", from_file(run / "parameters.yml", typed))
    assert not load(replay.settings).is_checked

    own_choice = from_file(run / "parameters.yml", typed | {"insist": "[]"})
    assert own_choice["insist"] == "[]"

    pd.read_csv(run / "table.csv")[1:].to_csv(run / "table.csv", index=False)
    # Neither the earlier parameters nor those that the replay wrote hold for it.
    for values in (from_file(run / "parameters.yml", typed), replay.values):
        with pytest.raises(ValueError, match="looks like a code"):
            plan("own_data", values).settings.check()
        with pytest.raises(ValueError, match="one or more of 'patient'"):
            plan("own_data", values | {"missing": "-999"}).settings.check()
