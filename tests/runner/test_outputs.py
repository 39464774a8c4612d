"""Every output appears whole or not at all."""

import itertools
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import mcl.datasets
from mcl_lab.cli import main
from mcl_lab.csv_output import write_csv
from mcl_lab.runner import folders, runs
from tests.runner.commands import contents

EARLIER = {"results.csv": b"1", "stale.png": b"1", "model/weights.csv": b"1"}
LATER = {"results.csv": b"2", "fresh.png": b"2", "model/weights.csv": b"2"}
MINE = {"notes.txt": b"mine", "model/notes.txt": b"mine"}
REPLACE = Path.replace


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def swap(folder):
    with folders.drafting(folder) as new:
        folders.publish(fill(new, LATER), EARLIER)


def at_move(monkeypatch, number, event):
    """Let `event` happen just before the move of this number."""
    moves = itertools.count()

    def replace(path, target):
        if next(moves) == number:
            event()
        return REPLACE(path, target)

    monkeypatch.setattr(Path, "replace", replace)


def locked():
    raise PermissionError(13, "in use")


def test_a_swap_replaces_the_earlier_files_and_no_others(tmp_path):
    swap(fill(tmp_path, EARLIER | MINE))
    assert contents(tmp_path) == LATER | MINE


@pytest.mark.parametrize("move", range(7))
def test_a_swap_that_fails_or_is_killed_is_undone(move, tmp_path, monkeypatch):
    folder, killed = fill(tmp_path / "run", EARLIER | MINE), tmp_path / "killed"
    ignore = shutil.ignore_patterns(folders.LOCK)
    at_move(monkeypatch, move, lambda: shutil.copytree(folder, killed, ignore=ignore) and locked())
    with pytest.raises(OSError, match="in use"):
        swap(folder)
    assert contents(folder) == EARLIER | MINE
    with folders.drafting(killed):
        pass
    assert contents(killed) == EARLIER | MINE


def test_a_second_run_into_a_folder_is_refused_and_harms_nothing(tmp_path):
    with folders.drafting(tmp_path) as new:
        fill(new, LATER)
        for _ in range(2):
            with pytest.raises(FileExistsError, match="Another run"):
                swap(tmp_path)
        folders.publish(new, [])
    assert contents(tmp_path) == LATER


def test_a_readers_own_file_is_not_overwritten(tmp_path):
    fill(tmp_path, EARLIER | {"fresh.png": b"mine"})
    with pytest.raises(FileExistsError, match=r"fresh\.png is not from an earlier run"):
        swap(tmp_path)
    assert contents(tmp_path) == EARLIER | {"fresh.png": b"mine"}


def test_a_record_cannot_name_files_outside_its_folder(tmp_path):
    record = f"notebook: pollen\nfiles: [../outside, '{tmp_path / 'outside'}', '..', '', a]"
    fill(tmp_path, {"outside": b"", "run/a": b"", "run/provenance.yml": record.encode()})
    assert runs.earlier_files("pollen", tmp_path / "run") == ["provenance.yml", "a"]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz"])
def test_a_table_that_cannot_be_written_leaves_the_old_one(name, tmp_path, monkeypatch):
    write_csv(pd.DataFrame({"=a": ["=1", "-2"]}), tmp_path / name)
    assert pd.read_csv(tmp_path / name).to_dict("list") == {"'=a": ["'=1", "-2"]}
    before = contents(tmp_path)
    with pytest.raises(UnicodeError):
        write_csv(pd.DataFrame({"file": ["fine", "caf\udce9"]}, dtype=object), tmp_path / name)
    at_move(monkeypatch, 0, locked)
    with pytest.raises(OSError, match="Close it"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("output", [".", "file/out.csv"])
def test_features_refuses_its_output_before_the_work(output, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(mcl.datasets, "image_features", None)
    fill(tmp_path, {"file": b""})
    assert main(["features", str(tmp_path), "-o", str(tmp_path / output)]) == 1
    assert "folder" in capsys.readouterr().err


@pytest.fixture
def predict(tmp_path, monkeypatch):
    """`mcl predict`, with a stand-in for the protocol that answers with what it was given."""

    def answer(folder, new, options):
        return pd.DataFrame([{"folder": folder.name, "new": new.name, **options}])

    def command(record, output="out.csv", *flags):
        fill(tmp_path, {"run/provenance.yml": record.encode()})
        return main(["predict", "run", "new.csv", "-o", output, *flags])

    monkeypatch.setitem(sys.modules, "mcl_lab.tables.run", SimpleNamespace(predict=answer))
    monkeypatch.chdir(fill(tmp_path, {"new.csv": b"new", "run/predictions.csv": b"kept"}))
    return command


@pytest.mark.parametrize("record", ["notebook: own_data", "notebook: copy\nprotocol: own_data"])
def test_predict_hands_over_to_the_runs_protocol(predict, record):
    assert predict(record, "out.csv", "--method", "m.py:make", "-p", "sheet", "May") == 0
    assert Path("out.csv").read_text() == "folder,new,sheet,method\nrun,new.csv,May,m.py:make\n"


@pytest.mark.parametrize(
    ("record", "output", "message"),
    [
        ("notebook: pollen", "out.csv", "keeps no model. Make one with `mcl run own_data`"),
        ("notebook: settings", "out.csv", "keeps no model"),
        ("notebook: own_data", "new.csv", "is an input"),
        ("notebook: own_data\nfiles: [predictions.csv]", "run/predictions.csv", "part of the run"),
    ],
)
def test_predict_refuses_and_loses_nothing(predict, record, output, message, capsys):
    assert predict(record, output) == 1
    assert message in capsys.readouterr().err
    assert Path("new.csv").read_text() == "new" and not Path("out.csv").exists()
    assert Path("run/predictions.csv").read_text() == "kept"
