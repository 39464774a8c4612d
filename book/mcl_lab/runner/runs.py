"""A reader's run: checked parameters in, a folder of results out."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from mcl_lab import draft, folders, records
from mcl_lab.runner import sources, standalone
from mcl_lab.runner.execute import TABLES, execute, figures
from mcl_lab.runner.parameters import Plan, as_typed, plan
from mcl_lab.settings import WHERE_IT_RUNS


def as_command(lines: Sequence[Sequence[str]], system: str = sys.platform) -> str:
    """Windows has no single quotes, and its two shells continue a line in different ways."""
    if system != "win32":
        return " \\\n  ".join(map(shlex.join, lines))
    words = [subprocess.list2cmdline([word]) for line in lines for word in line]
    return " ".join(
        f'"{w}"' if re.match(r"[^ ]*[&|<>^(),;'][^ ]*$", w) else w for w in words
    )


def _execute(job: Plan, new: Path, left_out: Sequence[str]) -> nbformat.NotebookNode:
    # Our settings are all shown. A reader's own parameter keeps its type unless it was changed.
    shown = set(type(job.settings).model_fields if job.protocol else ()) | set(
        job.changed
    )
    for cell in job.notebook.cells:
        if sources.has_tag(cell, sources.INJECTED):  # papermill replaces that cell
            shown |= set(sources.declared(cell.source))
    given = {key: value for key, value in job.values.items() if key in shown}
    notebook = sources.without(job.notebook, *left_out)
    notebook = execute(job.source.stem, notebook, given | {"output_dir": str(new)})
    for cell in notebook.cells:
        if sources.has_tag(cell, sources.INJECTED):
            # Without the draft's path, and with letters where papermill writes escapes.
            cell.source = "\n".join(
                ["# Parameters", *(f"{k} = {v!r}" for k, v in given.items())]
            )
        if cell.cell_type == "code":  # glue serves only the book's own pages
            cell.outputs = [
                o for o in cell.outputs if "scrapbook" not in o.get("metadata", {})
            ]
    return notebook


def run(name: str, changes: Mapping[str, Any], folder: Path) -> Path:
    """Run a notebook into `folder`, and return its page. Nothing changes unless it succeeds."""
    job = plan(name, changes)
    stem = job.source.stem
    with records.replacing(stem, folder, job.settings.data_files()) as new:
        pages = [f"{stem}.ipynb", f"{stem}.html"]
        folders.check_replaceable(folder, pages, records.earlier_files(stem, folder))
        job.settings.check()
        code = draft.code_checksum(sources.checksum(job.notebook))
        results_follow = {k: v for k, v in job.values.items() if k not in WHERE_IT_RUNS}
        (new.parent / draft.IDENTITY).write_text(
            f"{code} {results_follow}", encoding="utf-8"
        )
        own = {} if name in sources.notebooks() else {name: draft.checksum(job.source)}

        is_another_run = job.changes_results or sources.is_edited(job.notebook)
        notebook = _execute(
            job, new, [sources.BOOK_ONLY, *[sources.FINDINGS] * is_another_run]
        )
        nbformat.write(notebook, new / f"{stem}.ipynb")
        for title, png in figures(stem, notebook).items():
            (new / f"{title}.png").write_bytes(png)
        for pdf in new.parent.glob("*.pdf"):
            pdf.replace(new / f"{stem}-{pdf.name}")
        tables = [file for file in folders.files_in(new) if file.endswith(TABLES)]
        flags = [["-p", key, as_typed(value)] for key, value in job.changed.items()]
        again = [
            ["mcl", "run", name],
            *flags,
            ["-o", records.without_home(str(folder))],
        ]
        about = standalone.about(as_command(again), job.values, tables)
        page = standalone.as_html(
            sources.with_result_first(notebook), job.source, about
        )
        (new / f"{stem}.html").write_text(page, encoding="utf-8", errors="replace")
        origin = {"notebook": stem, "protocol": job.protocol, "code": code}
        records.write_records(
            new, job.values, own | draft.inputs(new.parent), *own, **origin
        )
    shutil.rmtree(folder / draft.CACHE, ignore_errors=True)
    return folder / f"{stem}.html"
