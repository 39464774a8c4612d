"""Programs and runs of every release keep working.

The folder of a release's name holds what it wrote, and is never made again. A run's shown.txt has
the text of its tables and figures, and its answers.csv is from `mcl predict`. Where a wrong
result has since been corrected, corrected/ holds the right file, and why.txt the reason.
"""

import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from mcl.datasets import shipped
from mcl_lab.cli import main
from mcl_lab.images.example import write_example
from mcl_lab.runner import runs, sources
from mcl_lab.runner.parameters import read_parameters
from tests import release
from tests.image_folders import empty_cache  # noqa: F401
from tests.pages import run_page
from tests.plugin import skip_without

HERE = Path(__file__).parent
pytestmark = pytest.mark.slow


def parameters(run):
    values = read_parameters(run / "parameters.yml")
    return values | ({"data": str(sources.root() / values["data"])} if values.get("data") else {})


RUNS = [
    pytest.param(
        run,
        id=f"{run.parent.name}-{run.name}",
        marks=skip_without(runs.settings_for(run.name, parameters(run)).downloads()),
    )
    for commit in release.RELEASES
    for run in sorted((HERE / commit).iterdir())
]


@pytest.fixture(scope="module")
def released_book(tmp_path_factory):
    @cache
    def extract(commit):
        parts = ["book", "notebooks", "_config.yml", "_toc.yml"]
        return release.extract(tmp_path_factory.mktemp(commit), *parts, release=commit)

    return extract


def expected(run, file):
    if not (run / "corrected" / file).is_file():
        return run / file
    assert (run / "corrected/why.txt").read_text(encoding="utf-8")
    return run / "corrected" / file


def assert_same_table(ours, released):
    """A later release may add columns."""
    ours, released = pd.read_csv(ours), pd.read_csv(released)
    pd.testing.assert_frame_equal(ours[released.columns], released, rtol=1e-7)


def numbers(text):
    return set(re.findall(r"\d+\.\d+", text))


@pytest.mark.parametrize("run", RUNS)
def test_released_notebook_gives_its_results_tables_and_figures(run, released_book, tmp_path):
    notebook = released_book(run.parent.name) / f"notebooks/{run.name}.py"
    shown = run_page(notebook, **parameters(run), output_dir=str(tmp_path))
    assert_same_table(tmp_path / "results.csv", expected(run, "results.csv"))
    if run.parent.name != release.FIRST:
        released = expected(run, "shown.txt").read_text(encoding="utf-8")
        assert not numbers(released) - numbers(shown)
        assert shown.count("Figure: ") == released.count("Figure: ")


@pytest.mark.parametrize("run", RUNS)
def test_released_parameters_replay_in_todays_notebook(run, tmp_path):
    run_page(run.name, **parameters(run), output_dir=str(tmp_path))
    assert_same_table(tmp_path / "results.csv", expected(run, "results.csv"))


def test_the_command_replays_a_released_run_in_its_own_folder(tmp_path):
    run = HERE / release.FIRST / "table1"
    folder = shutil.copytree(run, tmp_path / "run")
    (folder / "results.csv").write_text("to be replaced")
    assert main(["run", "table1", "-f", str(folder / "parameters.yml"), "-o", str(folder)]) == 0
    assert (folder / "results.csv").read_bytes() == (run / "results.csv").read_bytes()


def assert_same_answers(name, new, output):
    run = HERE / "180d710" / name
    assert main(["predict", str(run), str(new), "-o", str(output)]) == 0
    assert_same_table(output, run / "answers.csv")


def test_a_released_table_model_answers_as_it_did(tmp_path):
    assert_same_answers("own_data", shipped.FOLDER / "findings.csv", tmp_path / "out.csv")


def test_a_released_image_model_answers_as_it_did(tmp_path):
    write_example(tmp_path, seed=1)
    assert_same_answers("own_images", tmp_path / "unlabelled", tmp_path / "out.csv")


@pytest.mark.parametrize("commit", release.RELEASES)
def test_released_book_reruns_an_edited_notebook_and_builds(commit, released_book, tmp_path):
    book = shutil.copytree(released_book(commit), tmp_path / "book")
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
    # The first API page meets scikit-learn's set_fit_request, whose links lead outside the book.
    # The second book links to the source of files that have moved, and shows their names alone.
    for warning in re.findall(".*WARNING.*", result.stderr):
        assert re.search("_metadata_requests|no evaluation/", warning)
    assert pd.read_csv(book / "book/results/pollen/results.csv").iteration.max() == 1
    assert re.search(r"round 1\b", (book / "_build/html/notebooks/pollen.html").read_text("utf-8"))
