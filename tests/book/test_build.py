import os
import subprocess
import sys
from pathlib import Path

import pytest

from mcl.runner import sources


@pytest.fixture
def book(tmp_path):
    sources.copy_book(tmp_path)
    return tmp_path


def build(folder, **environment):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "book", "-W"]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def add_cell(book, code):
    with (book / "notebooks/max_coupling.py").open("a") as source:
        source.write(f"\n# %%\n{code}\n")


def test_a_cell_that_raises_fails_the_build(book):
    stored = (book / "notebooks/max_coupling.ipynb").read_bytes()
    add_cell(book, "raise KeyError('spanner')")
    result = build(book)
    assert result.returncode != 0 and "spanner" in result.stderr + result.stdout
    assert (book / "notebooks/max_coupling.ipynb").read_bytes() == stored


def test_a_slow_edit_is_rerun_and_links_follow_the_repository(book):
    add_cell(book, "import time\ntime.sleep(31)\nprint(1234 * 5678)")
    result = build(book, GITHUB_REPOSITORY="someone/mcl")
    assert result.returncode == 0, result.stderr
    page = (book / "_build/html/notebooks/max_coupling.html").read_text(encoding="utf-8")
    for expected in (
        "7006652",
        "https://github.com/someone/mcl/edit/main/notebooks/max_coupling.py",
        "https://mybinder.org/v2/gh/someone/mcl/main?urlpath=lab/tree/notebooks/max_coupling.ipynb",
        "https://colab.research.google.com/github/someone/mcl/blob/main/notebooks/max_coupling.ipynb",
        "_sources/notebooks/max_coupling.ipynb",
    ):
        assert expected in page
