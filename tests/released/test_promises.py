"""Programs and runs of the first release keep working. runs/ holds what that release wrote."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from mcl.cli import main
from mcl.runner import runs
from tests import release
from tests.pages import run_page
from tests.plugin import skip_without

RUNS = Path(__file__).parent / "runs"
pytestmark = pytest.mark.slow


def parameters(name):
    return runs.read_parameters(RUNS / name / "parameters.yml")


NAMES = [
    pytest.param(name, marks=skip_without(runs.settings_for(name, parameters(name)).downloads()))
    for name in sorted(path.name for path in RUNS.iterdir())
]


@pytest.fixture(scope="module")
def released_book(tmp_path_factory):
    parts = ["book", "notebooks", "_config.yml", "_toc.yml"]
    return release.extract(tmp_path_factory.mktemp("released"), *parts)


def assert_same_results(folder, name):
    ours, released = (pd.read_csv(where / "results.csv") for where in (folder, RUNS / name))
    pd.testing.assert_frame_equal(ours, released, rtol=1e-7)


@pytest.mark.parametrize("name", NAMES)
def test_released_notebook_runs_and_gives_its_results(name, released_book, tmp_path):
    assert run_page(
        released_book / f"notebooks/{name}.py", **parameters(name), output_dir=str(tmp_path)
    )
    assert_same_results(tmp_path, name)


@pytest.mark.parametrize("name", NAMES)
def test_released_parameters_replay_in_todays_notebook(name, tmp_path):
    run_page(name, **parameters(name), output_dir=str(tmp_path))
    assert_same_results(tmp_path, name)


def test_the_command_replays_a_released_run_in_its_own_folder(tmp_path):
    folder = shutil.copytree(RUNS / "table1", tmp_path / "run")
    (folder / "results.csv").write_text("to be replaced")
    assert main(["run", "table1", "-f", str(folder / "parameters.yml"), "-o", str(folder)]) == 0
    assert (folder / "results.csv").read_bytes() == (RUNS / "table1/results.csv").read_bytes()


def test_released_book_reruns_an_edited_notebook_and_builds(released_book, tmp_path):
    book = shutil.copytree(released_book, tmp_path / "book")
    for name, edits in {
        "pollen": {"repeats = 10": "repeats = 2", "rounds = 30": "rounds = 1"},
        "table1": {
            "repeats = 10": "repeats = 2",
            "pairs = [": "pairs = ['esl-esl']  # [",
            "sample_factor = 1.0": "sample_factor = 0.1",
        },
    }.items():
        source = book / f"notebooks/{name}.py"
        text = source.read_text(encoding="utf-8")
        for old, new in (edits | {"n_jobs = -1": "n_jobs = 1"}).items():
            text = text.replace(old, new, 1)
        source.write_text(text, encoding="utf-8")
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "book"]
    result = subprocess.run(command, cwd=book, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    # Its API page now meets scikit-learn's set_fit_request, whose links lead outside the book.
    assert all("_metadata_requests" in line for line in re.findall(".*WARNING.*", result.stderr))
    assert "after 1 round," in (book / "_build/html/notebooks/pollen.html").read_text("utf-8")
