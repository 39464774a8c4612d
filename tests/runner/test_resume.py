"""Only an unedited notebook of the book goes on where a failed run stopped."""

from pathlib import Path

import pandas as pd
import pytest

from mcl_lab import sources
from mcl_lab.cli import main
from mcl_lab.runner import runs
from mcl_lab.runner.parameters import plan
from tests.runner.commands import arguments, contents, small_book, write_notebook

PARAMETERS = "factor = 2\nmethod = ''\nn_jobs = 1\noutput_dir = ''"
EXPERIMENT = """\
import os, pathlib
import mcl_lab
study = mcl_lab.start("mine", globals())
mcl_lab.draft.note_inputs([pathlib.Path("offset.txt")])
offset = int(open("offset.txt").read())

def task(n):
    open(f"started/{n}", "w").close()
    if n == 3 and os.path.exists("kill"):
        os._exit(1)
    return [{"value": factor * n + offset}]

study.save(results=study.map(task, n=range(5)))"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(small_book(tmp_path, "mine"))
    return write_notebook(Path("notebooks/mine.py"), PARAMETERS, EXPERIMENT, stamp=True)


@pytest.mark.long
def test_a_killed_run_computes_only_the_rest_unless_its_data_have_changed(source):
    def started(offset):
        """Run the notebook, and return the tasks that it began."""
        Path("started").mkdir(exist_ok=True)
        Path("offset.txt").write_text(str(offset))
        assert main(arguments("mine", "out")) == Path("kill").exists()
        files = sorted(Path("started").iterdir())
        return [int(file.name) for file in files if not file.unlink()]

    Path("kill").touch()
    assert started(0) == started(100) == [0, 1, 2, 3]
    Path("kill").unlink()
    assert started(100) == [3, 4]
    assert pd.read_csv("out/results.csv").value.tolist() == [100, 102, 104, 106, 108]
    assert not [name for name in contents(Path("out")) if name.startswith(".")]


def test_only_the_books_own_code_has_an_identity(source):
    def identity(name="mine", **changes):
        job = plan(name, changes)
        return runs._identity(name, job, sources.checksum(job.notebook))

    assert identity() and identity() == identity(n_jobs="2") != identity(factor="3")
    assert not identity(method="own.py:make")
    assert not identity(str(source))
    text = source.read_text()
    for old, new in [("+ offset", "- offset"), ("factor = 2", "factor = int(input())")]:
        source.write_text(text.replace(old, new))
        assert not identity()
