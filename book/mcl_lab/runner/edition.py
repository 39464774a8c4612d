"""The whole book, rebuilt from one file of parameters."""

import shutil
import subprocess
import sys
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import yaml

from mcl._names import unknown
from mcl_lab import draft, records, sources
from mcl_lab.assignments import as_code, declared
from mcl_lab.parameters import STUDIES
from mcl_lab.runner import execute, pairs, stored
from mcl_lab.runner.parameters import Plan, as_text, of_results, plan
from mcl_lab.settings import WHERE_IT_RUNS

NAME = "the book"  # in provenance.yml, where a run has its notebook's name


def _by_notebook(changes: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The changes to each notebook.

    A key names a notebook, with parameters below it, or a parameter of any notebook.
    """
    of_page = {name: sources.describe(name)[1] for name in sources.notebooks()}
    known = sorted(set().union(*of_page.values()))
    shared: dict[str, dict[str, Any]] = {name: {} for name in of_page}
    own: dict[str, dict[str, Any]] = {name: {} for name in of_page}
    for key, value in changes.items():
        if key in of_page and isinstance(value, dict):
            own[key] = value
        elif key in known:
            for name in of_page:
                if key in of_page[name]:
                    shared[name][key] = value
        elif key in of_page:
            cure = f"Put the parameters of {key} on indented lines below `{key}:`."
            raise ValueError(cure)
        else:
            raise unknown("notebook or parameter", key, [*of_page, *known])
    return {name: shared[name] | own[name] for name in of_page}


def plans(changes: Mapping[str, Any]) -> dict[str, Plan]:
    """The checked plan of each notebook whose results will change."""
    jobs = {}
    for name, values in _by_notebook(changes).items():
        try:
            job = plan(name, values)
            if job.changes_results:
                job.settings.check()
                jobs[name] = job
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return jobs


def set_defaults(source: Path, values: Mapping[str, Any]) -> None:
    """Edit the parameters cell, so that the page shows what it was run with."""
    pairs.sync(source)
    notebook = pairs.read_text(source)
    cell = next(cell for cell in notebook.cells if sources.has_tag(cell, "parameters"))
    lines = cell.source.split("\n")
    for key, parameter in reversed(declared(cell.source).items()):
        if key in values:
            comment = f"  # {parameter.meaning}" if parameter.meaning else ""
            lines[parameter.lines] = [f"{key} = {as_code(values[key])}{comment}"]
    cell.source = "\n".join(lines)
    pairs.write(source, pairs.as_text(source, notebook))


def _announce(config: Path, changed: Mapping[str, Mapping[str, Any]]) -> None:
    """Put a banner on every page that lists what was changed."""
    entries = []
    for name, values in changed.items():
        items = [f"{key}: {as_text(value)}" for key, value in values.items()]
        entries.append(f"{name} ({', '.join(items)})")
    names, listing = escape(", ".join(changed)), escape("; ".join(entries))
    settings = yaml.safe_load(config.read_text(encoding="utf-8"))
    settings.setdefault("html", {})["announcement"] = (
        f"<details><summary>Rerun with other parameters: {names}. Findings are left "
        "out there, on their pages of claims and on the front page.</summary>"
        f"{listing}</details>"
    )
    config.write_text(yaml.safe_dump(settings), encoding="utf-8")


def _rerun(copy: Path, jobs: Mapping[str, Plan]) -> None:
    """Give a copy of the book the new parameters, and run all that they outdate."""
    for name, job in jobs.items():
        set_defaults(copy / f"notebooks/{name}.py", of_results(job.changed))
    for source in stored.stale(copy):
        print(f"Running {source.stem}", file=sys.stderr)
        given = jobs[source.stem].changed if source.stem in jobs else {}
        workers = {key: given[key] for key in given.keys() & WHERE_IT_RUNS}
        stored.refresh(source, **workers)


def _build_site(copy: Path) -> Path:
    """Run this Python's jupyter-book, and return the folder of the site."""
    script = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", script, "build", "book", "-q"]
    if subprocess.call(command, cwd=copy, stdout=subprocess.DEVNULL):
        raise RuntimeError("jupyter-book could not build the site.")
    return copy / "_build/html"


def build(changes: Mapping[str, Any], folder: Path) -> Path:
    """Build the site in `folder` with these parameters, and return its front page."""
    # So that we fail before the reruns. Jupyter Book 2 lacks this module too.
    import jupyter_book.cli.main  # noqa: F401

    for source in sources.in_contents(sources.root()):
        pairs.require_text_ahead(source)
    jobs = plans(changes)
    changed = {name: of_results(job.changed) for name, job in jobs.items()}
    with records.replacing(NAME, folder) as new:
        if not records.read_record(folder) and any(folder.glob("[!.]*")):
            raise FileExistsError(f"{folder} is not empty. Choose another folder.")
        for job in jobs.values():  # no notebook runs before all have been checked
            if job.protocol in STUDIES:
                execute.rehearse(job.source, job.changed, new.with_name("rehearsal"))

        copy = new.with_name("sources")
        sources.copy_book(copy)
        _rerun(copy, jobs)
        if changed:
            _announce(copy / "_config.yml", changed)
        shutil.copytree(_build_site(copy), new, dirs_exist_ok=True)

        notebooks = map(sources.read_source, sources.in_contents(copy))
        code = draft.code_checksum(*map(sources.checksum, notebooks))
        inputs = draft.inputs(new.parent)
        records.write_records(new, changed, inputs, notebook=NAME, code=code)
    return folder / "index.html"
