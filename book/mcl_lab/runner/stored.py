"""The book's stored notebooks and tables: whether they are current, and making them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from mcl_lab import draft, folders, records, sources
from mcl_lab.runner import pairs
from mcl_lab.runner.execute import TABLES, execute, figures
from mcl_lab.runner.parameters import of_results, plan

CLAIMS = "_claims"  # the page NAME_claims reads the book's run of NAME
OUTPUTS = "outputs"  # among our records in a notebook: see `_outputs_checksum`
LINTER_LINES = re.compile(r"^# (fmt|ruff): .*\n?", re.MULTILINE)  # no use to a reader


def _results(source: Path) -> Path:
    return source.parents[1] / "book/results" / source.stem


def _experiment(source: Path) -> Path | None:
    """The notebook whose stored run a page of claims reads."""
    experiment = source.with_stem(source.stem.removesuffix(CLAIMS))
    return experiment if experiment != source and experiment.is_file() else None


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _outputs_checksum(source: Path, notebook: NotebookNode) -> str:
    """Of a notebook's code with its outputs, and of the stored run that it reads."""
    content: list[Any] = [[cell.source, cell.outputs] for cell in _code_cells(notebook)]
    if experiment := _experiment(source):
        files = sorted(_results(experiment).glob("[!.]*"), key=lambda file: file.name)
        # As text, so that a Windows checkout's line ends give the same checksum.
        content += [file.read_text(encoding="utf-8") for file in files]
    return pairs.digest(content)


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


def _without_verdicts(source: Path, notebook: NotebookNode) -> NotebookNode:
    """A page of claims that says why it is empty, and tells the front page so too."""
    experiment = source.stem.removesuffix(CLAIMS)
    why = f"The notebook {experiment} has been edited in this copy."
    texts = {"verdict": "not judged", "where": why}
    shared = []
    for cell in _code_cells(notebook):
        for output in cell.outputs:
            if glue := output.get("metadata", {}).get("scrapbook"):
                kind = glue["name"].rpartition("_")[2]  # as in A1_verdict
                if kind in texts:
                    output.data = dict.fromkeys(output.data, repr(texts[kind]))
                shared.append(output)

    title = sources.title(notebook)
    prose = f"# {title}\n\n{why} This page can judge only the book's own experiment."
    hidden = {"tags": ["remove-cell"]}
    cells = [
        nbformat.v4.new_markdown_cell(prose),
        nbformat.v4.new_code_cell("# Shared.", outputs=shared, metadata=hidden),
    ]
    return NotebookNode(notebook, cells=cells)


def as_shown(source: Path, notebook: NotebookNode) -> NotebookNode:
    """The stored `notebook` of `source`, as the book's page shows it."""
    if has_nothing_to_judge(source):
        return _without_verdicts(source, notebook)
    for cell in _code_cells(notebook):
        cell.source = LINTER_LINES.sub("", cell.source).rstrip()
    if has_lost_its_findings(source):
        notebook = sources.without(notebook, sources.FINDINGS)
    elif sentence := sources.how_long(sources.read_source(source)):
        notebook.cells[0].source += f"\n\n*{sentence}*"
    return sources.with_result_first(notebook)


def is_current(source: Path) -> bool:
    """Whether the stored outputs are those that the code of `source` has made."""
    if not source.with_suffix(".ipynb").is_file():
        return False
    stored = sources.parse(source.with_suffix(".ipynb"))
    recorded = stored.metadata.get(pairs.OURS, {}).get(OUTPUTS)
    return recorded == _outputs_checksum(source, stored) and pairs.have_same_code(
        source
    )


def stale(book: Path) -> Iterator[Path]:
    """Sync a book's pairs. Then give each source that must be run, in turn."""
    notebooks = sources.in_contents(book, ".ipynb")
    listed = {*sources.in_contents(book), *(n.with_suffix(".py") for n in notebooks)}
    for source in sorted(listed):
        pairs.sync(source)
    for source in sorted(listed):
        if not (is_current(source) or has_nothing_to_judge(source)):
            yield source


def _take_outputs(notebook: NotebookNode, executed: NotebookNode) -> None:
    """Put a run's outputs into the stored notebook, which keeps all else."""
    made = _code_cells(sources.without(executed, sources.INJECTED))
    cells = _code_cells(sources.without(notebook, sources.INJECTED))
    for count, (cell, ran) in enumerate(zip(cells, made, strict=True), 1):
        cell.execution_count, cell.outputs = count, ran.outputs
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
        cell.metadata.pop("mystnb", None)
        if "mystnb" in ran.metadata:
            cell.metadata.mystnb = ran.metadata.mystnb
    notebook.metadata.setdefault("kernelspec", executed.metadata.kernelspec)
    notebook.metadata.language_info = executed.metadata.language_info


def _publish_tables(new: Path, results: Path, parameters: dict[str, Any]) -> None:
    for name in folders.files_in(new):
        if not name.endswith(TABLES):
            (new / name).unlink()
    records.write_yaml(new / records.PARAMETERS, parameters)
    ours = (*TABLES, records.PARAMETERS)
    earlier = [path.name for path in results.iterdir() if path.name.endswith(ours)]
    folders.publish(new, earlier)


def refresh(source: Path, **where_it_runs: Any) -> None:
    """Run a notebook of the book, and then store its outputs and its tables."""
    notebook = pairs.sync(source)
    if has_nothing_to_judge(source):
        return
    book, results = source.parents[1], _results(source)
    pair = [source, source.with_suffix(".ipynb")]
    before = draft.checksums(pair)
    job = plan(str(source), {})
    with folders.drafting(results) as new:
        draft.write_note(new.parent, draft.BOOK, str(book.absolute()))
        _take_outputs(notebook, execute(source, job.notebook, where_it_runs, new))
        if draft.checksums(pair) != before:
            raise ValueError(f"{source.stem} was edited while it ran. Run it again.")
        used = draft.read_note(new.parent, draft.USED) or {}
        _publish_tables(new, results, job.values | of_results(used))
    notebook.metadata[pairs.OURS][OUTPUTS] = _outputs_checksum(source, notebook)
    pairs.write_notebook(source, notebook)

    for name, png in figures(source.stem, notebook).items():
        if (book / f"book/{name}.png").is_file():  # a figure that prose pages show
            (book / f"book/{name}.png").write_bytes(png)
