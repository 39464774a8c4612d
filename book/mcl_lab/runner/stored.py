"""The book's stored notebooks and tables: whether they are current, and making them."""

import hashlib
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from mcl_lab import draft, folders, records, sources
from mcl_lab.runner.execute import TABLES, execute, figures
from mcl_lab.runner.parameters import plan

CLAIMS = "_claims"  # the page NAME_claims reads the book's run of NAME
RUN_READ = "run_read"  # in a stored notebook's metadata: the checksum of that run


def _results(source: Path) -> Path:
    return source.parents[1] / "book/results" / source.stem


def _experiment(source: Path) -> Path | None:
    """The notebook whose stored run a page of claims reads."""
    experiment = source.with_stem(source.stem.removesuffix(CLAIMS))
    return experiment if experiment != source and experiment.is_file() else None


def _run_read(source: Path) -> str:
    """The checksum of the stored run that a page reads, whatever its line ends."""
    if not (experiment := _experiment(source)):
        return ""
    files = sorted(_results(experiment).glob("[!.]*"), key=lambda file: file.name)
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def has_nothing_to_judge(source: Path) -> bool:
    """Whether it is the page of claims of an experiment that has been edited."""
    experiment = _experiment(source)
    return bool(experiment and sources.has_other_code(sources.read_source(experiment)))


def has_lost_its_findings(source: Path) -> bool:
    """Whether its findings were written for other code, parameters or results."""
    notebook = sources.read_source(source)
    if not any(sources.has_tag(cell, sources.FINDINGS) for cell in notebook.cells):
        return False
    experiment = _experiment(source)
    if experiment and sources.is_edited(sources.read_source(experiment)):
        return True
    return sources.is_edited(notebook)


def as_shown(source: Path, notebook: NotebookNode) -> NotebookNode:
    """The stored `notebook` of `source`, as the book's page shows it."""
    if has_nothing_to_judge(source):
        experiment = source.stem.removesuffix(CLAIMS)
        text = (
            f"# {sources.title(notebook)}\n\nThis page judges the book's own "
            f"`{experiment}`, and that notebook has been edited in this copy."
        )
        return NotebookNode(notebook, cells=[nbformat.v4.new_markdown_cell(text)])
    if has_lost_its_findings(source):
        notebook = sources.without(notebook, sources.FINDINGS)
    elif sentence := sources.how_long(sources.read_source(source)):
        notebook.cells[0].source += f"\n\n*{sentence}*"
    return sources.with_result_first(notebook)


def _content(notebook: NotebookNode) -> list[tuple]:
    return [
        (cell.cell_type, cell.source, cell.metadata.get("tags", []))
        for cell in notebook.cells
    ]


def is_current(source: Path) -> bool:
    """Whether the stored notebook beside `source` was made from it as it now stands."""
    if not source.with_suffix(".ipynb").is_file():
        return False
    stored = nbformat.read(source.with_suffix(".ipynb"), 4)
    if stored.metadata.get(RUN_READ, "") != _run_read(source):
        return False
    return _content(stored) == _content(sources.read_source(source))


def _number_the_cells(notebook: NotebookNode) -> None:
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, 1):
        cell.execution_count = count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count


def refresh(source: Path, **where_it_runs: Any) -> None:
    """Replace the stored notebook of `source` and its tables, once it has run."""
    if has_nothing_to_judge(source):
        return
    book, results = source.parents[1], _results(source)
    job = plan(str(source), {})
    with folders.drafting(results) as new:
        draft.write_note(new.parent, draft.BOOK, str(book.absolute()))
        parameters = where_it_runs | {"output_dir": str(new)}
        notebook = execute(source.stem, job.notebook, parameters)
        notebook = sources.without(notebook, sources.INJECTED)
        _number_the_cells(notebook)
        if run_read := _run_read(source):
            notebook.metadata[RUN_READ] = run_read
        nbformat.write(notebook, new.parent / "notebook")

        for name in folders.files_in(new):
            if not name.endswith(TABLES):
                (new / name).unlink()
        text = yaml.safe_dump(job.values, sort_keys=False, allow_unicode=True)
        (new / records.PARAMETERS).write_text(text, encoding="utf-8")
        ours = (*TABLES, records.PARAMETERS)
        folders.publish(
            new, [p.name for p in results.iterdir() if p.name.endswith(ours)]
        )
        (new.parent / "notebook").replace(source.with_suffix(".ipynb"))

    for name, png in figures(source.stem, notebook).items():
        if (book / f"book/{name}.png").is_file():  # a figure that prose pages show
            (book / f"book/{name}.png").write_bytes(png)
