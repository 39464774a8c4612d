"""Whole runs, each through a kernel."""

import json
import shlex
import shutil
import signal
import subprocess
import time
from functools import partial

import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup

import mcl_lab
from mcl.datasets import shipped
from mcl_lab import sources
from mcl_lab.cli import main
from mcl_lab.runner import stored
from tests.runner.commands import (
    BIN,
    SMALL,
    THREE_TAXA,
    arguments,
    contents,
    flags,
    write_notebook,
)

pytestmark = pytest.mark.slow
WRITES = """\
import pathlib, sys, time
pathlib.Path(output_dir, "model").mkdir()
about = f"{word} {shape} {sys.prefix}"
pathlib.Path(output_dir, "model/about.txt").write_text(about, "utf-8")
pathlib.Path(output_dir, "results.csv").write_text(f"share\\n{1 / n}")
print("%", file=sys.stderr, flush=True)
time.sleep(pause)"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    tiny = {"rounds": 0, "labels_per_class": 5, **SMALL, **THREE_TAXA}
    assert main(arguments("pollen", folder, **tiny)) == 0
    return folder


@pytest.mark.long
def test_a_run_leaves_its_files_and_a_page_that_opens_with_its_changes(finished):
    pages = {"pollen.ipynb", "pollen.html", "pollen-curves.png", "pollen-curves.pdf"}
    assert set(contents(finished)) >= {*pages, "results.csv", "parameters.yml"}
    record = yaml.safe_load((finished / "provenance.yml").read_text())
    assert set(contents(finished)) == {"provenance.yml", *record["files"]}
    assert list(record["sha256"]) == [shipped.POLLEN.name]
    assert len(record["code"]) == 64
    assert (finished / "pollen-curves.pdf").read_bytes().startswith(b"%PDF")
    page = (finished / "pollen.html").read_text(encoding="utf-8")
    assert page.index("<img") < page.index('class="code"'), "the result comes first"
    assert page.index("labels_per_class = [5]") < page.index("<img")


@pytest.mark.long
def test_a_renamed_copy_replays_the_parameters_to_the_same_results(finished, tmp_path):
    copy = shutil.copy(sources.locate("pollen"), tmp_path / "copy.py")
    assert main([*arguments(copy, tmp_path), "-f", f"{finished}/parameters.yml"]) == 0
    replayed = (tmp_path / "results.csv").read_bytes()
    assert replayed == (finished / "results.csv").read_bytes()
    assert (
        mcl_lab.start("mine", {}).read_run("pollen", tmp_path).parameters["rounds"] == 0
    )


def test_findings_stand_only_beside_the_code_and_parameters_that_they_describe(
    tmp_path,
):
    parameters = "n = 1\nn_jobs = 1\noutput_dir = ''"
    source = write_notebook(tmp_path / "mine.py", parameters, "2 * n", stamp=True)
    text = source.read_text()

    def has_findings(text, **parameters):
        source.write_text(text)
        assert main(arguments(source, tmp_path / "out", **parameters)) == 0
        return "It doubles." in (tmp_path / "out/mine.html").read_text(encoding="utf-8")

    assert has_findings(
        text.replace("n_jobs = 1", "n_jobs = 2").replace("Mine", "My page")
    )
    assert not has_findings(text, n=2)
    assert not has_findings(text.replace("2 * n", "3 * n"))


@pytest.mark.long
def test_the_folder_of_another_notebook_or_of_the_reader_is_refused(
    finished, tmp_path, capsys
):
    assert main(arguments("co_training", finished)) == 1
    assert "holds a run of pollen" in capsys.readouterr().err
    (tmp_path / "results.csv").write_text("mine")
    assert main(arguments("pollen", tmp_path)) == 1
    assert contents(tmp_path) == {"results.csv": b"mine"}


@pytest.fixture
def mine(tmp_path):
    parameters = 'n = int("2")\nword = ""\nshape = (1, 2)\npause = 0\noutput_dir = "."'
    return write_notebook(tmp_path / "mine.py", parameters, WRITES)


def test_a_new_notebook_runs_in_this_python_and_shows_its_command(
    mine, tmp_path, monkeypatch
):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    stale = {"argv": ["/gone/python"], "display_name": "Python 3", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(stale))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    out, command = tmp_path / "out", arguments(mine, tmp_path / "out", word="Säure 'x'")
    assert main(command) == 0
    expected = f"Säure 'x' (1, 2) {BIN.parent}"
    assert (out / "model/about.txt").read_text("utf-8") == expected
    page = BeautifulSoup((out / "mine.html").read_bytes(), "html.parser")
    assert shlex.split(page.aside.pre.text.replace("\\\n", "")) == ["mcl", *command]
    assert "Säure" in (out / "mine.ipynb").read_text("utf-8")
    assert list(yaml.safe_load((out / "provenance.yml").read_bytes())["sha256"]) == [
        str(mine)
    ]
    # A run's own notebook is a source too, and keeps its parameters.
    assert main(arguments(out / "mine.ipynb", out, n=4)) == 0
    assert (out / "model/about.txt").read_text("utf-8") == expected
    assert (out / "results.csv").read_text() == "share\n0.25"


def heed_interrupts():
    signal.signal(
        signal.SIGINT, signal.SIG_DFL
    )  # a shell's background job ignores them


def test_a_failed_interrupted_or_killed_run_leaves_earlier_results_whole(
    mine, tmp_path, capsys
):
    out = tmp_path / "out"
    assert main(arguments(mine, out)) == 0
    before = contents(out)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        command = [BIN / "mcl", *arguments(mine, out, pause=100, n=5)]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
        ) as process:
            assert b"%" in iter(
                partial(process.stderr.read, 1), b""
            )  # wait for the cell
            assert main(arguments(mine, out)) == 1
            assert "Another run" in capsys.readouterr().err
            time.sleep(0.2)
            process.send_signal(stop)
            if stop != signal.SIGKILL:
                assert b"mcl: interrupted" in process.communicate(timeout=60)[1]
                assert process.returncode == 130 and contents(out) == before
    assert before.items() < contents(out).items()
    assert main(arguments(mine, out, n=0)) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.long
def test_plain_papermill(tmp_path):
    def papermill(**parameters):
        notebook = sources.root() / "notebooks/pollen.ipynb"
        command = [
            BIN / "papermill",
            notebook,
            tmp_path / "out.ipynb",
            *flags(**parameters),
        ]
        return subprocess.run(command, capture_output=True, text=True)

    values = {
        "labels_per_class": "[5]",
        "joint_view": "false",
        "C": "1e-3",
        "rounds": 1,
    }
    values |= THREE_TAXA
    assert papermill(**values, **SMALL, output_dir=tmp_path).returncode == 0
    assert set(pd.read_csv(tmp_path / "results.csv").labels_per_class) == {5}
    assert not mcl_lab.start("mine", {}).read_run("pollen", tmp_path).is_books
    refused = papermill(repeat=1)
    assert refused.returncode and "Did you mean 'repeats'" in refused.stderr


def test_a_readers_text_stays_text(tmp_path):
    table = pd.read_csv(shipped.EXAMPLE).rename(columns={"tilt": "<b>$x^$"})
    table["condition"] = table.condition.map(
        {"good": "=1+1", "fair": "<script>x</script>", "poor": "$\\bad$"}
    )
    table.to_csv(tmp_path / "mine.csv", index=False)
    layout = {
        "data": tmp_path / "mine.csv",
        "label": "condition",
        "views": "[[crack width:surface], [scour, <b>$x^$]]",
        "subject": "bridge",
    }
    assert main(arguments("own_data", tmp_path / "out", **layout, **SMALL)) == 0
    html = (tmp_path / "out/own_data.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in html and "<script>x" not in html and "<b>$x" not in html
    predictions = pd.read_csv(tmp_path / "out/predictions.csv")
    assert predictions.row.tolist() == list(range(2, 402))
    assert set(predictions.prediction) == {"'=1+1", "<script>x</script>", "$\\bad$"}


@pytest.mark.long
def test_init_copies_the_book_and_never_overwrites(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert stored.is_current(tmp_path / "notebooks/table1.py")
    assert main(["init", str(tmp_path)]) == 1


def test_a_successful_run_writes_nothing_to_a_log(tmp_path):
    slow = "import functools, time\nfrom mcl_lab.parallel import run_tasks\n"
    slow += "run_tasks([functools.partial(time.sleep, 0.7)] * 4, 2)"
    notebook = write_notebook(tmp_path / "slow.py", "output_dir = ''", slow)
    result = subprocess.run(
        [BIN / "mcl", *arguments(notebook, tmp_path)], capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")
