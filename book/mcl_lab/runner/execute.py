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

from mcl_lab import draft
from mcl_lab.sources import page_started, read_source

TABLES = (".csv", ".tex")
ENCRYPTED = Config(
    KernelManager={"transport_encryption": "auto"}
)  # or the kernel warns


class NotebookError(RuntimeError):
    """A cell raised an exception."""


class _ThisPython(AsyncKernelManager):
    """Passes over the kernels that a user has installed, so "python3" is this interpreter."""

    variables: dict[str, str] = {}  # added to the kernel's environment

    def __init__(self, **options: Any) -> None:
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options
        )

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # A cell's output arrives as messages. This stream has only the noise of shutting down.
        quiet = {"stderr": subprocess.DEVNULL}
        environment = os.environ | self.variables
        await super().start_kernel(**options, **quiet, env=environment)


def execute(
    name: str, notebook: NotebookNode, parameters: dict[str, Any]
) -> NotebookNode:
    """Run `notebook`, and keep no timing or progress bar.

    Its `output_dir` is the folder `new` of a draft.
    """
    logging.getLogger("papermill").setLevel(logging.CRITICAL)

    class Manager(_ThisPython):
        variables = {draft.VARIABLE: str(Path(parameters["output_dir"]).parent)}

    if not sys.stderr.isatty():  # the kernel cannot see where its output goes
        Manager.variables["TQDM_DISABLE"] = "1"
    try:
        notebook = papermill.execute_notebook(
            notebook,
            None,
            parameters,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=ENCRYPTED,
            kernel_manager_class=Manager,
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
