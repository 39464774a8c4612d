"""Bringing NAME.py and NAME.ipynb into step without losing an edit of either.

Jupytext takes whichever file is newer. We also keep, in the notebook's metadata, a
checksum of each cell as it was when the two last agreed, and so see who has changed.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from jupytext.config import JupytextConfiguration, load_jupytext_config
from nbformat import NotebookNode

from mcl_lab import sources

FORMAT = "py:percent"
OURS = "mcl"  # the key of our records in a stored notebook's metadata
AGREED = "agreed"


def digest(content: Any) -> str:
    text = json.dumps(content, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _config(source: Path) -> JupytextConfiguration | None:
    return load_jupytext_config(str(source.absolute()))


def read_text(source: Path) -> NotebookNode:
    """NAME.py, with all its metadata."""
    text = source.read_text(encoding="utf-8-sig")
    return jupytext.reads(text, FORMAT, config=_config(source))


def as_text(source: Path, notebook: NotebookNode) -> str:
    """What Jupytext would write into `source` for this notebook."""
    return jupytext.writes(notebook, FORMAT, config=_config(source))


def _cells(source: Path, notebook: NotebookNode) -> list[str]:
    """A checksum of the header and of each cell, as far as the .py file holds them."""
    notebook = jupytext.reads(as_text(source, notebook), FORMAT)
    header = [notebook.metadata.get(key) for key in (sources.STAMP, sources.RUN_TIME)]
    cells = [digest(header)]
    for cell in notebook.cells:
        # Jupytext notes the blank lines between cells under such names.
        metadata = {
            k: v for k, v in cell.metadata.items() if not k.startswith("lines_")
        }
        cells.append(digest([cell.cell_type, cell.source, metadata]))
    return cells


def _code(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def have_same_code(source: Path) -> bool:
    stored = sources.parse(source.with_suffix(".ipynb"))
    as_read = jupytext.reads(as_text(source, stored), FORMAT)
    return _code(as_read) == _code(read_text(source))


def _has_the_edits_of(other: list[str], one: list[str], agreed: list[str]) -> bool:
    """Whether `one` holds every change that `other` has made since they agreed."""
    if other in (one, agreed):
        return True
    added = set(other) - set(agreed)
    removed = set(agreed) - set(other)
    in_same_order = [c for c in one if c in other] == [c for c in other if c in one]
    return in_same_order and added <= set(one) and not removed & set(one)


def _conflict(source: Path) -> ValueError:
    text, notebook = (f"notebooks/{source.stem}{end}" for end in (".py", ".ipynb"))
    return ValueError(
        f"{text} and {notebook} have both changed, and neither was overwritten.\n"
        f"  See how they differ:  jupytext --diff {text} {notebook}\n"
        f"  Keep the .py file:    jupytext --to ipynb --update {text}\n"
        f"  Keep the notebook:    jupytext --to {FORMAT} {notebook}"
    )


def ahead(source: Path) -> Path:
    """The file of the pair that has every edit. If they agree, it is the .py file."""
    stored = source.with_suffix(".ipynb")
    if not (source.is_file() and stored.is_file()):
        return source if source.is_file() else stored
    notebook = sources.parse(stored)
    agreed = notebook.metadata.get(OURS, {}).get(AGREED, "").split()
    in_text = _cells(source, read_text(source))
    in_notebook = _cells(source, notebook)
    if in_text == in_notebook:
        return source
    if agreed and _has_the_edits_of(in_notebook, in_text, agreed):
        return source
    # A later .py file may have undone, on purpose, an edit that both once had.
    is_later = stored.stat().st_mtime >= source.stat().st_mtime
    if agreed and is_later and _has_the_edits_of(in_text, in_notebook, agreed):
        return stored
    raise _conflict(source)


def require_text_ahead(source: Path) -> None:
    """Refuse to run NAME.py if its notebook has an edit that it lacks."""
    if (file := ahead(source)) != source:
        name = f"notebooks/{file.name}"
        cure = f"Copy it over with: jupytext --to {FORMAT} {name}"
        raise ValueError(f"{name} has an edit that {source.name} lacks. {cure}")


def write(path: Path, text: str) -> None:
    """Replace a file in one step, unless it says so already."""
    if path.is_file() and path.read_text(encoding="utf-8-sig") == text:
        return
    partial = path.with_name(f".running-{path.name}")
    partial.write_text(text, encoding="utf-8", newline="\n")
    partial.replace(path)


def write_notebook(source: Path, notebook: NotebookNode) -> None:
    """Store the notebook of `source`, as Jupytext would, and note that they agree."""
    notebook.metadata.setdefault(OURS, {})[AGREED] = " ".join(_cells(source, notebook))
    text = jupytext.writes(notebook, "ipynb", config=_config(source))
    write(source.with_suffix(".ipynb"), text.rstrip("\n") + "\n")


def sync(source: Path) -> NotebookNode:
    """Give both files of a pair every edit. Return the notebook, with its outputs."""
    stored = source.with_suffix(".ipynb")
    if ahead(source) == stored:
        notebook = sources.parse(stored)
        write(source, as_text(source, notebook))
    elif not stored.is_file():
        notebook = read_text(source)
    else:
        notebook = sources.parse(stored)
        notebook = combine_inputs_with_outputs(read_text(source), notebook, FORMAT)
    write_notebook(source, notebook)
    return nbformat.read(stored, 4)
