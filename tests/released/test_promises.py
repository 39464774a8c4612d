"""What users stored with any release opens whole: runs replay, and models answer.

The folder of a release's name holds what it wrote, and is never made again. A run's
answers.csv is from `mcl predict`. Where a wrong result has since been corrected,
corrected/ holds the right file, and why.txt the reason.
"""

import json
import shutil
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from mcl.datasets import shipped
from mcl_lab import sources
from mcl_lab.cli import main
from mcl_lab.images.example import write_example
from mcl_lab.records import read_record
from mcl_lab.runner.parameters import from_file, plan
from tests.image_folders import empty_cache  # noqa: F401
from tests.pages import write_tables
from tests.plugin import DOWNLOADS, STUDIES, skip_without

HERE = Path(__file__).parent


def page_of(run):
    return read_record(run).get("notebook", run.name)


def stored(file):
    return [
        pytest.param(
            run,
            id=f"{run.parent.name}-{run.name}",
            marks=[
                skip_without(DOWNLOADS.get(page_of(run), [])),
                pytest.mark.long if page_of(run) in STUDIES else pytest.mark.slow,
            ],
        )
        for run in sorted(path.parent for path in HERE.glob(f"*/*/{file}"))
    ]


def expected(run, file):
    if not (run / "corrected" / file).is_file():
        return run / file
    assert (run / "corrected/why.txt").read_text(encoding="utf-8")
    return run / "corrected" / file


def assert_same_table(ours, released):
    """A later release may add columns."""
    ours, released = pd.read_csv(ours), pd.read_csv(released)
    pd.testing.assert_frame_equal(ours[released.columns], released, rtol=1e-7)


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    """Several releases stored the same run, which is computed once."""

    @cache
    def results(page, values):
        write_tables(
            page, folder := tmp_path_factory.mktemp(page), **json.loads(values)
        )
        return folder / "results.csv"

    return lambda page, values: results(page, json.dumps(plan(page, values).values))


@pytest.mark.parametrize("run", stored("parameters.yml"))
def test_released_parameters_replay_in_todays_notebook(run, replay, monkeypatch):
    monkeypatch.chdir(sources.root())  # where the runs were started
    values = from_file(run / "parameters.yml", {})
    assert_same_table(replay(page_of(run), values), expected(run, "results.csv"))


@pytest.mark.long
@pytest.mark.parametrize("release", ["f8b3010", "80aa211"])
def test_the_command_replays_a_released_run_in_its_own_folder(release, tmp_path):
    run = HERE / release / "table1"
    folder = shutil.copytree(run, tmp_path / "run")
    assert (
        main(["run", "table1", "-f", str(folder / "parameters.yml"), "-o", str(folder)])
        == 0
    )
    assert (folder / "table1.html").is_file()
    assert (folder / "results.csv").read_bytes() == (run / "results.csv").read_bytes()


@pytest.mark.parametrize("run", stored("answers.csv"))
def test_a_released_model_answers_as_it_did(run, tmp_path):
    new = shipped.FOLDER / "findings.csv"
    if run.name == "own_images":
        write_example(tmp_path, seed=1)
        new = tmp_path / "unlabelled"
    elif not run.name.startswith("own_data"):
        new = tmp_path / "later.csv"
        new.write_bytes(
            b"".join(shipped.EXAMPLE.read_bytes().splitlines(keepends=True)[:41])
        )
    assert main(["predict", str(run), str(new), "-o", str(tmp_path / "out.csv")]) == 0
    assert_same_table(tmp_path / "out.csv", expected(run, "answers.csv"))


@pytest.mark.parametrize(
    "command",
    [
        "run own_data -o later",
        "run own_data -f later/parameters.yml -o other",
        "predict later later/answers.csv -o out.csv",
    ],
)
def test_a_run_of_a_later_format_is_refused(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    record = (
        shutil.copytree(HERE / "80aa211/own_data", tmp_path / "later")
        / "provenance.yml"
    )
    record.write_text(record.read_text().replace("format: 1", "format: 99"))
    assert main(command.split()) == 1
    assert "format 99, from a later release" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["later"]
