"""An error shows the reader's own line."""

import io
import subprocess
import sys

import pytest

import mcl_lab
from mcl_lab.cli import main
from tests.runner.commands import BIN, arguments, contents, write_notebook

PARAMETERS = "n_jobs = 1\noutput_dir = ''"
TASK = """\
import mcl_lab
study = mcl_lab.start("mine", globals())

def task(n):
    return [{"value": int("many")}]"""
LOOP = "study.map(task, n=range(2))"


class Unpicklable(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def test_a_tasks_error_has_the_readers_lines_and_none_of_the_workers():
    def task(n):
        raise Unpicklable(n, "more")

    # Once Dask has been imported, even this error can be pickled, and comes as it is.
    with pytest.raises((RuntimeError, Unpicklable), match="0 and more") as failure:
        mcl_lab.start("mine", {}).map(task, n=[0])
    assert 'in task\n    raise Unpicklable(n, "more")' in failure.value.__notes__[0]
    assert len(failure.traceback) == 2


@pytest.mark.long
def test_the_command_names_the_line_that_failed_in_a_worker(tmp_path, capsys):
    source = write_notebook(tmp_path / "mine.py", PARAMETERS, TASK, LOOP)
    assert main(arguments(source, tmp_path / "out", n_jobs=2)) == 1
    lines = source.read_text().splitlines()
    loop, task = lines.index(LOOP) + 1, lines.index(TASK.splitlines()[-1]) + 1
    assert capsys.readouterr().err.splitlines()[1:] == [
        f"  mine.py, line {loop} (cell 4)",
        f"    {LOOP}",
        f"  mine.py, line {task} (cell 3), in task",
        TASK.splitlines()[-1],
    ]


@pytest.mark.long
def test_papermill_shows_that_line_too(tmp_path):
    source = write_notebook(tmp_path / "mine.py", PARAMETERS, TASK, LOOP)
    subprocess.run([BIN / "jupytext", "--to", "ipynb", source], check=True)
    command = [
        BIN / "papermill",
        "-k",
        "python3",
        "-l",
        "python",
        "mine.ipynb",
        "o.ipynb",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "cell In[2], line 5, in task" in result.stderr
    assert "joblib" not in result.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import sys\nsys.exit()", ["sys.exit() before its end", "line 10 (cell 3)"]),
        ("x = 1\nx = = 2", ["SyntaxError", "line 10 (cell 3)"]),
        (
            "import os, time\nos.write(2, b'bad news')\ntime.sleep(1)\nos._exit(3)",
            ["exit code 3", "line 9 (cell 3)", "memory", "  bad news"],
        ),
    ],
)
def test_a_notebook_that_stops_early_fails_and_says_where(
    code, expected, tmp_path, capsys
):
    source = write_notebook(tmp_path / "mine.py", PARAMETERS, code)
    assert main(arguments(source, tmp_path / "out")) == 1
    message = capsys.readouterr().err
    assert [text for text in expected if text not in message] == []
    assert list(contents(tmp_path)) == ["mine.py"]


def test_a_name_outside_the_code_page_is_printed_all_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    source = write_notebook(tmp_path / "pyłek.py", PARAMETERS)
    assert main(["list", str(source)]) == 0
