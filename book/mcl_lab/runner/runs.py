"""A reader's run: checked parameters in, a folder of results out."""

import hashlib
import platform
import shlex
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat
import yaml

from mcl_lab.runner import folders, sources, standalone
from mcl_lab.runner.execute import TABLES, execute, figures
from mcl_lab.runner.folders import RECORD
from mcl_lab.runner.parameters import Plan, as_typed, plan, read_parameters

if TYPE_CHECKING:
    from mcl_lab.settings import Settings

FORMAT = 1  # of parameters.yml and results.csv


def settings_for(name: str, changes: Mapping[str, Any]) -> "Settings":
    return plan(name, changes).settings


def earlier_files(name: str, folder: Path) -> list[str]:
    """The files of an earlier run in `folder`, which are the only ones that we may replace."""
    if not (folder / RECORD).is_file():
        return []
    record = read_parameters(folder / RECORD)
    if record.get("notebook") != name:
        raise FileExistsError(
            f"{folder} holds a run of {record.get('notebook')}. Choose another folder."
        )
    return folders.listed_files(folder, record)


def checksums(paths: Sequence[Path]) -> dict[str, str]:
    return {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def write_records(new: Path, parameters: Mapping[str, Any], **provenance: Any) -> None:
    """Add parameters.yml and provenance.yml, which lists every other file of `new`."""

    def write(file: str, content: Mapping[str, Any]) -> None:
        text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
        (new / file).write_text(text, encoding="utf-8")

    write("parameters.yml", parameters)
    packages = ("mcl-learn", "numpy", "scipy", "scikit-learn", "pandas", "pillow")
    versions = {"python": platform.python_version()} | {p: version(p) for p in packages}
    files = folders.files_in(new)
    write(RECORD, {"format": FORMAT, **provenance, "versions": versions, "files": files})


def _command(name: str, job: Plan, folder: Path) -> str:
    """The command that repeats this run."""
    lines = [shlex.join(["mcl", "run", name])]
    for key, value in job.changed.items():
        lines.append(shlex.join(["-p", key, as_typed(value)]))
    return " \\\n  ".join([*lines, shlex.join(["-o", str(folder)])])


def _execute(job: Plan, new: Path, left_out: Sequence[str]) -> nbformat.NotebookNode:
    # Our settings are all shown. A reader's own parameter keeps its type unless it was changed.
    shown = set(type(job.settings).model_fields if job.protocol else ()) | set(job.changed)
    for cell in job.notebook.cells:
        if sources.has_tag(cell, sources.INJECTED):  # papermill replaces that cell
            shown |= set(sources.declared(cell.source))
    given = {key: value for key, value in job.values.items() if key in shown}
    notebook = execute(job.source, given | {"output_dir": str(new)}, left_out)
    for cell in notebook.cells:
        if sources.has_tag(cell, sources.INJECTED):
            # Without the draft's path, and with letters where papermill writes escapes.
            cell.source = "\n".join(["# Parameters", *(f"{k} = {v!r}" for k, v in given.items())])
        if cell.cell_type == "code":  # glue serves only the book's own pages
            cell.outputs = [o for o in cell.outputs if "scrapbook" not in o.get("metadata", {})]
    return notebook


def run(name: str, changes: Mapping[str, Any], folder: Path) -> Path:
    """Run a notebook into `folder`, and return its page. Nothing changes unless it succeeds."""
    job = plan(name, changes)
    stem = job.source.stem
    with folders.drafting(folder) as new:
        earlier = earlier_files(stem, folder)
        expected = [f"{stem}.ipynb", f"{stem}.html", "results.csv", "parameters.yml"]
        folders.check_replaceable(folder, expected, earlier)
        own = [] if name in sources.notebooks() else [job.source]
        sha256 = checksums([*own, *job.settings.data_files()])
        job.settings.check()

        findings = [sources.FINDINGS] if own or not job.settings.are_the_books() else []
        notebook = _execute(job, new, [sources.BOOK_ONLY, *findings])
        nbformat.write(notebook, new / f"{stem}.ipynb")
        for title, png in figures(stem, notebook).items():
            (new / f"{title}.png").write_bytes(png)
        tables = [file for file in folders.files_in(new) if file.endswith(TABLES)]
        about = standalone.about(_command(name, job, folder), job.values, tables)
        page = standalone.as_html(notebook, job.source, about)
        (new / f"{stem}.html").write_text(page, encoding="utf-8", errors="replace")
        write_records(new, job.values, notebook=stem, protocol=job.protocol, sha256=sha256)
        folders.publish(new, earlier)
    return folder / f"{stem}.html"
