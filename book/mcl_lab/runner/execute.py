"""Executing a notebook's source through papermill."""

import base64
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from traitlets.config import Config

from mcl_lab import folders
from mcl_lab.runner.sources import (
    FINDINGS,
    INJECTED,
    is_edited,
    page_started,
    read_source,
    without,
)

TABLES = (".csv", ".tex")
ENCRYPTED = Config(
    KernelManager={"transport_encryption": "auto"}
)  # or the kernel warns


class NotebookError(RuntimeError):
    """A cell raised an exception."""


class _ThisPython(AsyncKernelManager):
    """Passes over the kernels that a user has installed, so "python3" is this interpreter."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options
        )

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # A cell's output arrives as messages. This stream has only the noise of shutting down.
        await super().start_kernel(**options, stderr=subprocess.DEVNULL)


def execute(
    name: str, notebook: NotebookNode, parameters: dict[str, Any]
) -> NotebookNode:
    """Run `notebook`, and keep no timing or progress bar."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    if not sys.stderr.isatty():
        os.environ["TQDM_DISABLE"] = (
            "1"  # for the kernel, which cannot see where its output goes
        )
    try:
        notebook = papermill.execute_notebook(
            notebook,
            None,
            parameters,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=ENCRYPTED,
            kernel_manager_class=_ThisPython,
        )
    except papermill.PapermillExecutionError as error:
        kind = "" if error.ename == "ValueError" else f"{error.ename}: "
        raise NotebookError(f"{name} failed: {kind}{error.evalue}") from None
    notebook.metadata.pop("papermill")
    notebook.metadata.language_info.pop("version")
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict({"tags": cell.metadata.get("tags", [])})
        if "parameters" in cell.metadata.tags:
            cell.metadata["mystnb"] = {"code_prompt_show": "Show the parameters"}
        if cell.cell_type == "code":
            cell.outputs = [
                output for output in cell.outputs if output.get("name") != "stderr"
            ]
            for output in cell.outputs:
                # myst-nb looks for alt text in the cell, not in the output.
                if image := output.get("metadata", {}).get("image/png"):
                    cell.metadata["mystnb"] = {"image": {"alt": image.get("alt", "")}}
    return notebook


def rehearse(source: Path, parameters: dict[str, Any]) -> None:
    """Run a notebook through its call to `start`. That cell also loads and checks the data."""
    notebook = read_source(source)
    starts = [
        number for number, cell in enumerate(notebook.cells) if page_started(cell)
    ]
    if starts:
        notebook.cells = notebook.cells[: starts[0] + 1]
        execute(source.stem, notebook, parameters)


def figures(name: str, notebook: NotebookNode) -> dict[str, bytes]:
    return {
        f"{name}-{image['name']}": base64.b64decode(output.data["image/png"])
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "name" in (image := output.get("metadata", {}).get("image/png", {}))
    }


def refresh(source: Path, **where_it_runs: Any) -> None:
    """Replace the stored notebook beside `source` and its tables, once its run has succeeded."""
    book = source.parents[1] / "book"
    results = book / "results" / source.stem
    notebook = read_source(source)
    if is_edited(notebook):
        notebook = without(notebook, FINDINGS)
    with folders.drafting(results) as new:
        notebook = execute(
            source.stem, notebook, where_it_runs | {"output_dir": str(new)}
        )
        notebook = without(notebook, INJECTED)
        for count, cell in enumerate(
            (c for c in notebook.cells if c.cell_type == "code"), 1
        ):
            for counted in [cell, *(o for o in cell.outputs if "execution_count" in o)]:
                counted.execution_count = count
        for name in folders.files_in(new):
            if not name.endswith(TABLES):
                (new / name).unlink()
        nbformat.write(notebook, new.parent / "notebook")
        folders.publish(
            new, [path.name for path in results.iterdir() if path.suffix in TABLES]
        )
        (new.parent / "notebook").replace(source.with_suffix(".ipynb"))
    for name, png in figures(source.stem, notebook).items():
        if (book / f"{name}.png").is_file():  # a figure that prose pages show
            (book / f"{name}.png").write_bytes(png)
