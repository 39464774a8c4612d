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
from mcl_lab.runner import execute, pairs, stored
from mcl_lab.runner.parameters import Plan, as_text, plan
from mcl_lab.settings import WHERE_IT_RUNS

NAME = "the book"  # in provenance.yml, where a run has its notebook's name


def plans(changes: Mapping[str, Any]) -> dict[str, Plan]:
    """A key is a notebook, with its parameters below it, or a parameter of all that have it."""
    of_page = {name: sources.describe(name)[1] for name in sources.notebooks()}
    parameters = sorted({key for keys in of_page.values() for key in keys})
    sections = {
        k: v for k, v in changes.items() if k in of_page and isinstance(v, dict)
    }
    shared = {key: value for key, value in changes.items() if key not in sections}
    for key in shared.keys() - parameters:
        if key in of_page:
            raise ValueError(
                f"Put the parameters of {key} on indented lines below `{key}:`."
            )
        raise unknown("notebook or parameter", key, [*of_page, *parameters])
    jobs = {}
    for name, keys in of_page.items():
        own = {
            key: value for key, value in shared.items() if key in keys
        } | sections.get(name, {})
        try:
            jobs[name] = job = plan(name, own)
            if job.changes_results:
                job.settings.check()
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return {name: job for name, job in jobs.items() if job.changes_results}


def set_defaults(source: Path, values: Mapping[str, Any]) -> None:
    """Edit the parameters cell of `source`, so that the page shows what it was run with."""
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
    listing = "; ".join(
        f"{name} ({', '.join(f'{key}: {as_text(value)}' for key, value in values.items())})"
        for name, values in changed.items()
    )
    settings = yaml.safe_load(config.read_text(encoding="utf-8"))
    settings.setdefault("html", {})["announcement"] = (
        f"<details><summary>Rerun with other parameters: {escape(', '.join(changed))}. Findings "
        f"are left out there and on the front page.</summary>{escape(listing)}</details>"
    )
    config.write_text(yaml.safe_dump(settings), encoding="utf-8")


def build(changes: Mapping[str, Any], folder: Path) -> Path:
    """Build the site in `folder`, rerunning the notebooks that change. Return its front page."""
    import jupyter_book.cli.main  # noqa: F401 (fail before the reruns; version 2 lacks it too)

    for source in sources.in_contents(sources.root()):
        pairs.require_text_ahead(source)
    jobs = plans(changes)
    changed = {
        name: {
            key: value for key, value in job.changed.items() if key not in WHERE_IT_RUNS
        }
        for name, job in jobs.items()
    }
    with records.replacing(NAME, folder) as new:
        if not records.read_record(folder) and any(folder.glob("[!.]*")):
            raise FileExistsError(f"{folder} is not empty. Choose another folder.")
        copy = new.with_name("sources")
        sources.copy_book(copy)
        for (
            job
        ) in jobs.values():  # so that no notebook runs before all have been checked
            execute.rehearse(job.source, job.changed, new)
        for name, values in changed.items():
            set_defaults(copy / f"notebooks/{name}.py", values)
        for source in stored.stale(copy):
            print(f"Running {source.stem}", file=sys.stderr)
            given = jobs[source.stem].changed if source.stem in jobs else {}
            workers = {key: given[key] for key in given.keys() & WHERE_IT_RUNS}
            stored.refresh(source, **workers)
        if changed:
            _announce(copy / "_config.yml", changed)
        sphinx = [
            sys.executable,
            "-c",
            "from jupyter_book.cli.main import main; main()",
        ]
        if subprocess.call(
            [*sphinx, "build", "book", "-q"], cwd=copy, stdout=subprocess.DEVNULL
        ):
            raise RuntimeError("jupyter-book could not build the site.")
        shutil.copytree(copy / "_build/html", new, dirs_exist_ok=True)
        notebooks = [sources.read_source(path) for path in sources.in_contents(copy)]
        code = draft.code_checksum(*map(sources.checksum, notebooks))
        records.write_records(
            new, changed, draft.inputs(new.parent), notebook=NAME, code=code
        )
    return folder / "index.html"
