"""NAME.py and NAME.ipynb are a pair, and no edit of either is lost."""

import os
import shutil

import nbformat
import pytest
from jupytext.cli import jupytext

from mcl_lab import sources
from mcl_lab.runner import pairs, stored
from tests.runner.commands import contents, small_book, write_notebook


@pytest.fixture
def source(tmp_path):
    source = small_book(tmp_path, "mine") / "notebooks/mine.py"
    pairs.sync(write_notebook(source, "output_dir = ''", "a = 1", "b = 2"))
    return source


def edit(file, old, new):
    """Replace some text, and make `file` the later of its pair."""
    file.write_text(file.read_text().replace(old, new))
    for other in file.parent.glob("mine.*"):
        os.utime(other, (1, 1 + (other == file)))


def both_hold(source, *texts):
    files = source, source.with_suffix(".ipynb")
    return all(text in file.read_text() for file in files for text in texts)


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_an_edit_of_either_file_reaches_the_other(source, suffix):
    edit(source.with_suffix(suffix), "a = 1", "a = 10")
    pairs.sync(source)
    assert both_hold(source, "a = 10")


def test_an_edit_may_follow_one_that_jupytext_has_copied(source):
    edit(source.with_suffix(".ipynb"), "a = 1", "a = 10")
    jupytext(["--quiet", "--sync", str(source)])
    edit(source, "b = 2", "b = 20")
    pairs.sync(source)
    assert both_hold(source, "a = 10", "b = 20")


@pytest.mark.parametrize("cure", [2, 3])
@pytest.mark.parametrize("cell", ["a = 1", "b = 2"])
def test_two_edits_stop_the_sync_and_its_advice_works(source, cell, cure, monkeypatch):
    edit(source, "a = 1", "a = 10")
    edit(source.with_suffix(".ipynb"), cell, f"{cell}00")
    before = contents(source.parent)
    with pytest.raises(ValueError, match="have both changed") as refusal:
        pairs.sync(source)
    assert contents(source.parent) == before

    monkeypatch.chdir(source.parents[1])
    advice = str(refusal.value).splitlines()[cure]
    jupytext(advice.partition("jupytext")[2].split())
    pairs.sync(source)
    assert both_hold(source, "a = 10" if ".py file" in advice else f"{cell}00")


def test_a_cell_that_was_deleted_in_the_notebook_does_not_come_back(source):
    notebook = nbformat.read(source.with_suffix(".ipynb"), 4)
    del notebook.cells[-1]
    nbformat.write(notebook, source.with_suffix(".ipynb"))
    edit(source, "a = 1", "a = 10")
    with pytest.raises(ValueError, match="have both changed"):
        pairs.sync(source)


def test_a_run_by_name_does_not_pass_over_an_edit_of_the_notebook(source):
    edit(source.with_suffix(".ipynb"), "a = 1", "a = 10")
    with pytest.raises(ValueError, match=r"has an edit that mine\.py lacks"):
        pairs.require_text_ahead(source)


def test_only_the_notebooks_of_the_contents_are_run(source):
    for name in ("tidy.py", "._mine.py"):
        source.with_name(name).write_bytes(b"\xff")
    assert list(stored.stale(source.parents[1])) == [source]


@pytest.mark.slow
def test_outputs_are_current_only_beside_the_code_that_made_them(source):
    file = source.with_suffix(".ipynb")
    edit(source, "b = 2", "print(a + 41)")
    notebook = pairs.sync(source)
    notebook.cells[0].attachments = {"pasted.png": {"image/png": "AAAA"}}
    nbformat.write(notebook, file)
    stored.refresh(source)
    assert "pasted.png" in file.read_text()

    edit(source, "# Mine", "# My page")
    assert not list(stored.stale(source.parents[1])), "prose needs no run"
    good = file.read_text()
    for old, new in [("a + 41", "a + 1"), ('"42\\n"', '""')]:
        file.write_text(good)
        edit(file, old, new)
        assert not stored.is_current(source)


@pytest.mark.slow
@pytest.mark.parametrize("later", [".py", ".ipynb"])
def test_jupytext_and_the_build_change_nothing_in_a_clone(later, tmp_path):
    folder = shutil.copytree(sources.root() / "notebooks", tmp_path / "notebooks")
    for file in folder.iterdir():
        os.utime(file, (1, 1 + 100 * (file.suffix == later)))
    before = contents(folder)
    for source in folder.glob("*.py"):
        pairs.sync(source)
    jupytext(["--quiet", "--sync", *map(str, folder.glob("*.py"))])
    changed = [name for name, text in contents(folder).items() if text != before[name]]
    assert not changed, "run `jupytext --sync notebooks/*.py`, and build the book"
