"""Every output appears whole or not at all."""

import itertools
import shutil
from pathlib import Path

import pandas as pd
import pytest

import mcl_lab
from mcl_lab import folders, records
from mcl_lab.cli import main
from mcl_lab.csv_output import write_csv
from mcl_lab.images import feature_table
from mcl_lab.parameters import typed_like
from mcl_lab.runner.parameters import from_file
from mcl_lab.runner.runs import as_command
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
    at_move(
        monkeypatch,
        move,
        lambda: shutil.copytree(folder, killed, ignore=ignore) and locked(),
    )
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
    record = (
        f"notebook: pollen\nfiles: [../outside, '{tmp_path / 'outside'}', '..', '', a]"
    )
    fill(
        tmp_path, {"outside": b"", "run/a": b"", "run/provenance.yml": record.encode()}
    )
    assert records.earlier_files("pollen", tmp_path / "run") == ["provenance.yml", "a"]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz"])
def test_a_table_that_cannot_be_written_leaves_the_old_one(name, tmp_path, monkeypatch):
    write_csv(pd.DataFrame({"=a": ["=1", "-2"]}), tmp_path / name)
    assert pd.read_csv(tmp_path / name).to_dict("list") == {"'=a": ["'=1", "-2"]}
    before = contents(tmp_path)
    with pytest.raises(UnicodeError):
        write_csv(
            pd.DataFrame({"file": ["fine", "caf\udce9"]}, dtype=object), tmp_path / name
        )
    at_move(monkeypatch, 0, locked)
    with pytest.raises(OSError, match="Close it"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / name)
    assert contents(tmp_path) == before


def test_files_are_drafted_in_an_ordinary_folder_since_windows_keeps_its_rights(
    tmp_path, monkeypatch
):
    ordinary, modes = fill(tmp_path, {"plain/a.csv": b""}) / "plain/a.csv", set()

    def replace(path, target):
        modes.update(
            above.stat().st_mode for above in path.parents if tmp_path in above.parents
        )
        return REPLACE(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    swap(tmp_path / "run")
    write_csv(pd.DataFrame({"a": [1]}), tmp_path / "out.csv")
    assert modes == {ordinary.parent.stat().st_mode}
    assert (tmp_path / "out.csv").stat().st_mode == ordinary.stat().st_mode


def test_the_command_that_repeats_a_run_is_quoted_for_its_system():
    lines = [
        ["mcl", "run"],
        ["-p", "views", "[a, b]"],
        ["-p", "label", "R&D"],
        ["-o", r"C:\out"],
    ]
    assert (
        as_command(lines, "win32")
        == r'mcl run -p views "[a, b]" -p label "R&D" -o C:\out'
    )
    assert as_command(lines[:2], "darwin") == "mcl run \\\n  -p views '[a, b]'"


@pytest.mark.parametrize("output", [".", "file/out.csv"])
def test_features_refuses_its_output_before_the_work(
    output, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(feature_table, "image_features", pytest.fail)
    fill(tmp_path, {"file": b""})
    assert main(["features", str(tmp_path), "-o", str(tmp_path / output)]) == 1
    assert "folder" in capsys.readouterr().err


@pytest.fixture
def predict(tmp_path, monkeypatch):
    """`mcl predict`, with a model that answers with what it was given."""

    def answer(folder, new, options):
        return pd.DataFrame([{"folder": folder.name, "new": new.name, **options}])

    def command(record, output="out.csv", *flags):
        fill(tmp_path, {"run/provenance.yml": record.encode()})
        return main(["predict", "run", "new.csv", "-o", output, *flags])

    monkeypatch.setattr("mcl_lab.tables.run.predict", answer)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.chdir(
        fill(tmp_path, {"new.csv": b"new", "run/predictions.csv": b"kept"})
    )
    return command


@pytest.mark.parametrize(
    "record", ["notebook: own_data", "notebook: copy\nprotocol: own_data"]
)
def test_predict_hands_over_to_the_runs_protocol(predict, record):
    assert (
        predict(record, "out.csv", "--method", "m.py:make", "-p", "sheet", "May") == 0
    )
    assert (
        Path("out.csv").read_text()
        == "folder,new,sheet,method\nrun,new.csv,May,m.py:make\n"
    )


@pytest.mark.parametrize(
    ("record", "output", "message"),
    [
        (
            "notebook: pollen",
            "out.csv",
            "keeps no model. Make one with `mcl run own_data`",
        ),
        ("notebook: settings", "out.csv", "keeps no model"),
        ("notebook: own_data", "new.csv", "is an input"),
        (
            "notebook: own_data\nfiles: [predictions.csv]",
            "run/predictions.csv",
            "not as `mcl predict` wrote it",
        ),
    ],
)
def test_predict_refuses_and_loses_nothing(predict, record, output, message, capsys):
    assert predict(record, output) == 1
    assert message in capsys.readouterr().err
    assert Path("new.csv").read_text() == "new" and not Path("out.csv").exists()
    assert Path("run/predictions.csv").read_text() == "kept"


def test_predict_replaces_only_its_own_unedited_output(predict):
    assert [
        predict("notebook: own_data", "out.csv", "-p", "sheet", n) for n in "12"
    ] == [0, 0]
    Path("out.csv").write_text(edited := Path("out.csv").read_text() + "my note")
    assert predict("notebook: own_data") == 1
    assert Path("out.csv").read_text() == edited and "new.csv,2" in edited


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """A small run from Python, into the folder `run`, with every path relative."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"a": range(20), "b": 2, "label": ["p", "q"] * 10}).to_csv(
        "t.csv", index=False
    )
    layout = {
        "label": "label",
        "views": [["a"], ["b"]],
        "folds": 2,
        "repeats": 1,
        "n_jobs": 1,
    }
    return lambda data="t.csv", **more: mcl_lab.grade_table(
        data, **layout | more, output_dir="run"
    )


def test_a_python_call_replaces_its_own_run_whole_or_not_at_all(grade, monkeypatch):
    grade()
    grade(seed=1)
    before = contents(Path("run"))
    assert b"seed: 1" in before["parameters.yml"]
    with pytest.raises(FileExistsError, match="is an input"):
        grade("run/predictions.csv", views=[["row"], ["confidence"]])
    with pytest.raises(FileExistsError, match="holds a run of own_data"):
        mcl_lab.name_images("", output_dir="run")
    monkeypatch.setattr("mcl_lab.tables.run.save_model", lambda *_: locked())
    with pytest.raises(OSError, match="in use"):
        grade(seed=2)
    assert contents(Path("run")) == before


def test_a_file_that_is_edited_even_during_a_run_is_kept(grade):
    grade()
    with pytest.raises(FileExistsError, match=r"predictions\.csv has been edited"):  # noqa: SIM117
        with records.replacing("own_data", Path("run")):
            Path("run/predictions.csv").write_text("my notes")
    assert Path("run/predictions.csv").read_text() == "my notes"


def test_a_run_without_checksums_is_set_aside(grade):
    record = b"notebook: own_data\nfiles: [results.csv]"
    fill(Path("run"), {"results.csv": b"my notes", "provenance.yml": record})
    with pytest.warns(UserWarning, match="earlier-run"):
        grade()
    grade()
    assert Path("run/earlier-run/results.csv").read_text() == "my notes"


def test_other_line_ends_are_no_edit_and_a_private_file_stays_private(grade):
    grade()
    file = Path("run/predictions.csv")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    file.chmod(0o600)
    mode = file.stat().st_mode
    grade()
    assert file.stat().st_mode == mode and b"\r" not in file.read_bytes()


def test_a_drive_without_locks_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(folders.FileLock, "acquire", lambda *_, **__: locked())
    with pytest.raises(OSError, match=r"Cannot lock .*shared"):
        swap(tmp_path / "shared")


def test_a_saved_table_keeps_its_groups_and_its_long_ids(tmp_path):
    rows = pd.DataFrame({"site": ["north", "south", "south"], "error": [1.0, 2, 3]})
    rows["id"] = [123456789, 123456788, None]
    rows["code"] = pd.array([2**60 + 1, None, 1], dtype="Int64")
    study = mcl_lab.start("mine", {"output_dir": str(tmp_path)})
    means = rows.groupby("site").error.mean()
    study.save(rows=rows[:2], means=means, top=rows[["error"]].agg(["max"]))
    files = {file.stem: file.read_text().split() for file in tmp_path.glob("*.csv")}
    assert files == {
        "rows": [
            "site,error,id,code",
            f"north,1,123456789,{2**60 + 1}",
            "south,2,123456788,",
        ],
        "means": ["site,error", "north,1", "south,2.5"],
        "top": ["index,error", "max,3"],
    }


def test_a_study_outside_the_command_keeps_a_readers_file(tmp_path):
    study = mcl_lab.start(
        "mine", {"output_dir": str(fill(tmp_path, {"b.csv": b"mine"}))}
    )
    study.save(a=pd.DataFrame({"x": [1]}))
    with pytest.raises(FileExistsError, match="not from an earlier run"):
        study.save(b=pd.DataFrame({"x": [1]}))
    assert (tmp_path / "b.csv").read_text() == "mine" and (tmp_path / "a.csv").is_file()


def test_paths_stay_as_typed_and_replay_from_another_folder(
    grade, tmp_path, monkeypatch
):
    grade()
    assert not any(
        tmp_path.name.encode() in text for text in contents(Path("run")).values()
    )
    assert from_file(Path("run/parameters.yml"), {})["data"] == ["t.csv"]
    monkeypatch.chdir("run")
    assert Path(*from_file(Path("parameters.yml"), {})["data"]).samefile(
        tmp_path / "t.csv"
    )


@pytest.mark.parametrize(
    "line", ["method: m.py:f", "table1:\n  methods: '[batch, m.py:f]'"]
)
def test_a_file_of_parameters_runs_no_code_by_itself(line, tmp_path):
    file = fill(tmp_path, {"p.yml": line.encode()}) / "p.yml"
    with pytest.raises(ValueError, match=r"names the code m\.py:f"):
        from_file(file, {"seed": "1"})
    assert from_file(file, {"method": "m.py:f"})["method"] == "m.py:f"


@pytest.mark.parametrize(
    ("typed", "value"),
    [("None", None), ("True", True), ('{"Oak": "Yes"}', {"Oak": "Yes"})],
)
def test_a_parameter_without_a_type_is_read_as_papermill_reads_it(typed, value):
    assert typed_like(None, typed, "value") == value
