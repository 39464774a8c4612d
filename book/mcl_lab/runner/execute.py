"""Executing a notebook's source through papermill."""

import base64
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from traitlets.config import Config

from mcl_lab.runner import folders
from mcl_lab.runner.parameters import plan
from mcl_lab.runner.sources import FINDINGS, INJECTED, read_source, without

TABLES = (".csv", ".tex")
ENCRYPTED = Config(KernelManager={"transport_encryption": "auto"})  # or the kernel warns


class NotebookError(RuntimeError):
    """A cell raised an exception."""


class _ThisPython(AsyncKernelManager):
    """Passes over the kernels that a user has installed, so "python3" is this interpreter."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # A cell's output arrives as messages. This stream has only the noise of shutting down.
        await super().start_kernel(**options, stderr=subprocess.DEVNULL)


def execute(source: Path, parameters: dict[str, Any], left_out: Sequence[str] = ()) -> NotebookNode:
    """Run `source`, less the cells with a tag in `left_out`. Keep no timing or progress bar."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    if not sys.stderr.isatty():
        os.environ["TQDM_DISABLE"] = "1"  # for the kernel, which cannot see where its output goes
    try:
        notebook = papermill.execute_notebook(
            without(read_source(source), *left_out),
            None,
            parameters,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=ENCRYPTED,
            kernel_manager_class=_ThisPython,
        )
    except papermill.PapermillExecutionError as error:
        raise NotebookError(f"{source.stem} failed: {error.ename}: {error.evalue}") from None
    notebook.metadata.pop("papermill")
    notebook.metadata.language_info.pop("version")
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict({"tags": cell.metadata.get("tags", [])})
        if "parameters" in cell.metadata.tags:
            cell.metadata["mystnb"] = {"code_prompt_show": "Show the parameters"}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:
                # myst-nb looks for alt text in the cell, not in the output.
                if image := output.get("metadata", {}).get("image/png"):
                    cell.metadata["mystnb"] = {"image": {"alt": image.get("alt", "")}}
    return notebook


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
    left_out = [] if plan(str(source), {}).settings.are_the_books() else [FINDINGS]
    with folders.drafting(results) as new:
        notebook = execute(source, where_it_runs | {"output_dir": str(new)}, left_out)
        notebook = without(notebook, INJECTED)
        for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), 1):
            for counted in [cell, *(o for o in cell.outputs if "execution_count" in o)]:
                counted.execution_count = count
        for name in folders.files_in(new):
            if not name.endswith(TABLES):
                (new / name).unlink()
        nbformat.write(notebook, new.parent / "notebook")
        folders.publish(new, [path.name for path in results.iterdir() if path.suffix in TABLES])
        (new.parent / "notebook").replace(source.with_suffix(".ipynb"))
    # A figure that prose pages show lies in book/. Earlier books called theirs the headline.
    headline = "coupling-headline" if (book / "results/coupling").is_dir() else "table1-methods"
    for name, png in figures(source.stem, notebook).items():
        for file in [f"{name}.png", *["headline.png"] * (name == headline)]:
            if (book / file).is_file():
                (book / file).write_bytes(png)
