"""A reader's run: checked parameters in, a folder of results out."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from html import escape
from importlib.metadata import distributions
from itertools import chain
from pathlib import Path
from typing import Any

import nbformat

from mcl_lab import draft, folders, records, sources
from mcl_lab.assignments import as_code, declared
from mcl_lab.runner import pairs, standalone, stored
from mcl_lab.runner.execute import TABLES, execute, figures
from mcl_lab.runner.parameters import (
    Plan,
    as_text,
    as_typed,
    of_results,
    own_methods,
    plan,
)

WINDOWS_SIGNS = re.compile(r"[&|<>^(),;']")  # which cmd or PowerShell would interpret


def as_command(lines: Sequence[Sequence[str]], system: str = sys.platform) -> str:
    """A command as this system's shell takes it. On Windows it is one line."""
    if system != "win32":
        return " \\\n  ".join(map(shlex.join, lines))
    words = []
    for word in chain(*lines):
        word = subprocess.list2cmdline([word])  # which quotes only for spaces
        needs_quotes = " " not in word and WINDOWS_SIGNS.search(word)
        words.append(f'"{word}"' if needs_quotes else word)
    return " ".join(words)


def _identity(name: str, job: Plan, code: str) -> list[str]:
    """What a run's rows depend on beside its data, or nothing if we cannot know."""
    is_ours = name in sources.notebooks() and not sources.has_other_code(job.notebook)
    if not is_ours or own_methods(job.values):
        return []
    packages = {f"{package.name} {package.version}" for package in distributions()}
    return [code, repr(of_results(job.values)), sys.version, *sorted(packages)]


def _execute(job: Plan, new: Path) -> nbformat.NotebookNode:
    names = set(job.changed)
    for cell in job.notebook.cells:
        if sources.has_tag(cell, sources.INJECTED):  # papermill replaces that cell
            names |= set(declared(cell.source))
    given = {key: value for key, value in job.values.items() if key in names}

    notebook = sources.without(job.notebook, sources.BOOK_ONLY)
    if job.changes_results or stored.has_lost_its_findings(job.source):
        notebook = sources.without(notebook, sources.FINDINGS)
    notebook = execute(job.source, notebook, given, new)

    for cell in notebook.cells:
        if sources.has_tag(cell, sources.INJECTED):
            # Without the draft's path, and with letters where papermill writes escapes.
            lines = [f"{key} = {as_code(value)}" for key, value in given.items()]
            cell.source = "\n".join(["# Parameters", *lines])
        if cell.cell_type == "code":  # glue serves only the book's own pages
            cell.outputs = [out for out in cell.outputs if not _is_glue(out)]
    return notebook


def _is_glue(output: nbformat.NotebookNode) -> bool:
    return "scrapbook" in output.get("metadata", {})


def _with_changes_first(
    notebook: nbformat.NotebookNode, changed: Mapping[str, Any]
) -> nbformat.NotebookNode:
    """List the changed parameters straight below the notebook's heading."""
    if not changed:
        return notebook
    items = [f"{key} = {as_text(value)}" for key, value in changed.items()]
    listing = ", ".join(f"<code>{escape(item)}</code>" for item in items)
    html = f'<p class="finding">This run changes {listing}.</p>'
    output = nbformat.v4.new_output("display_data", {"text/html": html})
    changes = nbformat.v4.new_code_cell(outputs=[output])

    first, *others = notebook.cells
    if first.cell_type != "markdown" or not first.source.startswith("# "):
        return nbformat.NotebookNode(notebook, cells=[changes, first, *others])
    heading, _, rest = first.source.partition("\n")
    above, below = (nbformat.NotebookNode(first, source=s) for s in (heading, rest))
    return nbformat.NotebookNode(notebook, cells=[above, changes, below, *others])


def _command(name: str, job: Plan, folder: Path) -> str:
    """The command that makes this run again."""
    flags = [["-p", key, as_typed(value)] for key, value in job.changed.items()]
    output = ["-o", records.without_home(str(folder))]
    return as_command([["mcl", "run", name], *flags, output])


def _write_figures(stem: str, notebook: nbformat.NotebookNode, new: Path) -> None:
    for title, png in figures(stem, notebook).items():
        (new / f"{title}.png").write_bytes(png)
    for pdf in new.parent.glob("*.pdf"):
        pdf.replace(new / f"{stem}-{pdf.name}")


def _values_used(job: Plan, new: Path) -> dict[str, Any]:
    """The parameters behind the results, since a later cell may have set one."""
    used = draft.read_note(new.parent, draft.USED) or {}
    values = {key: used.get(key, value) for key, value in job.values.items()}
    return {key: records.without_home(value) for key, value in values.items()}


def _page(
    name: str,
    job: Plan,
    notebook: nbformat.NotebookNode,
    values: dict[str, Any],
    new: Path,
    folder: Path,
) -> str:
    """The run's page, as HTML."""
    changed = dict(job.changed)
    for key, value in values.items():
        if as_text(value) != as_text(job.values[key]):
            changed[key] = value
    shown = sources.with_result_first(notebook)
    shown = _with_changes_first(shown, of_results(changed))
    tables = [file for file in folders.files_in(new) if file.endswith(TABLES)]
    about = standalone.about(_command(name, job, folder), values, tables)
    return standalone.as_html(shown, job.source, about)


def run(name: str, changes: Mapping[str, Any], folder: Path) -> Path:
    """Run a notebook into `folder`, and return its page. A failure changes nothing."""
    if name in sources.notebooks():
        pairs.require_text_ahead(sources.locate(name))
    job = plan(name, changes)
    stem = job.source.stem
    with records.replacing(stem, folder, job.settings.data_files()) as new:
        pages = [f"{stem}.ipynb", f"{stem}.html"]
        folders.check_replaceable(folder, pages, records.earlier_files(stem, folder))
        job.settings.check()
        code = draft.code_checksum(sources.checksum(job.notebook))
        draft.write_note(new.parent, draft.IDENTITY, _identity(name, job, code))
        own = {} if name in sources.notebooks() else {name: draft.checksum(job.source)}

        notebook = _execute(job, new)
        nbformat.write(notebook, new / f"{stem}.ipynb")
        _write_figures(stem, notebook, new)

        values = _values_used(job, new)
        page = _page(name, job, notebook, values, new, folder)
        (new / f"{stem}.html").write_text(page, encoding="utf-8", errors="replace")

        records.write_records(
            new,
            values,
            own | draft.inputs(new.parent),
            *own,
            notebook=stem,
            protocol=job.protocol,
            code=code,
            edited=sources.has_other_code(job.notebook),
        )
    shutil.rmtree(folder / draft.CACHE, ignore_errors=True)
    return folder / f"{stem}.html"
