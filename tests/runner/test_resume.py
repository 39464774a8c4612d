"""A run that was cut short computes only what is left, and only from what it is now given."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from mcl_lab import draft
from mcl_lab.cli import main
from mcl_lab.settings import Settings
from mcl_lab.study import Study
from tests.runner.commands import BIN, arguments, contents, write_notebook

PARAMETERS = "factor: int = 2\nn_jobs: int = 1\noutput_dir = ''"
EXPERIMENT = """\
import os, time
import mcl_lab
study = mcl_lab.start("mine", globals())
offset = int(open("offset.txt").read())

class Scaler:
    def scale(self, n):
        return factor * n + offset

def task(n):
    open(f"started/{n}", "w").close()
    while n == 3 and os.listdir("hold"):
        time.sleep(0.05)
    return [{"value": Scaler().scale(n)}]

study.save(results=study.map(task, n=range(5)))"""


def started():
    """The tasks that have begun since this was last asked."""
    files = sorted(Path("started").iterdir())
    return [int(file.name) for file in files if not file.unlink()]


@pytest.mark.long
@pytest.mark.skipif(os.name == "nt", reason="kills a process group")
def test_a_killed_run_resumes_unless_something_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("started", "hold"):
        Path(folder).mkdir()
    Path("offset.txt").write_text("0")
    write_notebook(Path("mine.py"), PARAMETERS, EXPERIMENT)
    Path("hold/on").touch()
    with subprocess.Popen([BIN / "mcl", *arguments("mine.py", "killed")]) as process:
        while not Path("started/3").exists() and process.poll() is None:
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        for member in [process, *family]:
            member.send_signal(signal.SIGKILL)
    Path("hold/on").unlink()
    assert started() == [0, 1, 2, 3]

    def rerun(**parameters):
        out = shutil.copytree("killed", f"out-{time.monotonic_ns()}")
        assert main(arguments("mine.py", out, **parameters)) == 0
        assert not [name for name in contents(Path(out)) if name.startswith(".")]
        return started(), pd.read_csv(f"{out}/results.csv").value.tolist()

    everything = [0, 1, 2, 3, 4]
    assert rerun() == rerun(n_jobs=2) == ([3, 4], [0, 2, 4, 6, 8])
    assert rerun(factor=3) == (everything, [0, 3, 6, 9, 12])
    Path("offset.txt").write_text("1")
    assert rerun() == (everything, [1, 3, 5, 7, 9])
    Path("offset.txt").write_text("0")
    write_notebook(
        Path("mine.py"), PARAMETERS, EXPERIMENT.replace("+ offset", "- offset")
    )
    assert rerun()[0] == everything


def test_a_file_that_a_task_names_is_part_of_its_key(tmp_path, monkeypatch):
    data, folder = tmp_path / "data.txt", tmp_path / "draft"
    folder.mkdir()
    (folder / draft.IDENTITY).write_text("a run")
    monkeypatch.setattr(draft, "folder", folder)

    def values():
        table = Study(Settings()).map(
            lambda n: [(data.read_text(), time.monotonic_ns())], n=[0]
        )
        return table.iloc[0].tolist()

    data.write_text("first")
    assert values() == values()
    data.write_text("second")
    assert values()[0] == "second"
    (folder / draft.IDENTITY).unlink()  # as under nbval, papermill or JupyterLab
    assert values() != values()


def test_a_task_cannot_change_what_the_next_one_sees():
    seen = []
    table = Study(Settings()).map(
        lambda n: [{"before": len(seen), "": seen.append(n)}], n=range(3)
    )
    assert table.before.tolist() == [0, 0, 0] and table.n.tolist() == [0, 1, 2]
