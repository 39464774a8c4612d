"""Executing a notebook through papermill."""

import base64
import logging
import os
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook
from traitlets.config import Config

from mcl_lab import draft, failures, folders, sources
from mcl_lab.runner import diagnosis
from mcl_lab.runner.diagnosis import NotebookError

TABLES = (".csv", ".tex")
LOG = "kernel.log"  # in the draft
# Without it, the kernel warns.
ENCRYPTED = Config(KernelManager={"transport_encryption": "auto"})


def _kernel_manager(folder: Path) -> Any:
    """A class of manager whose kernel is this Python, and knows the draft `folder`."""
    environment = os.environ | {draft.VARIABLE: str(folder)}
    if not sys.stderr.isatty():  # the kernel cannot see where its output goes
        environment["TQDM_DISABLE"] = "1"

    class Manager(AsyncKernelManager):
        process: Any = None

        def __init__(self, **options: Any) -> None:
            no_installed_kernels = KernelSpecManager(kernel_dirs=[])
            super().__init__(kernel_spec_manager=no_installed_kernels, **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            # A cell's output arrives as messages. The log matters if the kernel dies.
            with (folder / LOG).open("wb") as log:
                await super().start_kernel(**options, stderr=log, env=environment)
            Manager.process = self.provisioner.process  # type: ignore[union-attr]

    return Manager


def _tidy(notebook: NotebookNode) -> None:
    """Drop timings and progress bars, and add what the book's pages need."""
    notebook.metadata.pop("papermill")
    notebook.metadata.language_info.pop("version")
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict({"tags": cell.metadata.get("tags", [])})
        if "parameters" in cell.metadata.tags:
            cell.metadata["mystnb"] = {"code_prompt_show": "Show the parameters"}
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
        for output in cell.get("outputs", []):
            # myst-nb looks for alt text in the cell, not in the output.
            if image := output.get("metadata", {}).get("image/png"):
                cell.metadata["mystnb"] = {"image": {"alt": image.get("alt", "")}}


def _early_exit(notebook: NotebookNode) -> NotebookNode | None:
    """The error of a call to sys.exit(), which papermill takes for a success."""
    outputs = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    return next((out for out in outputs if out.get("ename") == "SystemExit"), None)


def execute(
    source: Path, notebook: NotebookNode, parameters: dict[str, Any], new: Path
) -> NotebookNode:
    """Run a notebook that was read from `source`, into a draft's folder `new`."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    folder = new.parent
    manager = _kernel_manager(folder)
    notebook = load_notebook_node(notebook)
    notebook = parameterize_notebook(notebook, parameters | {"output_dir": str(new)})
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=ENCRYPTED,
            kernel_manager_class=manager,
            extra_arguments=[f"--ext={failures.__name__}"],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == draft.Rehearsed.__name__:
            return notebook
        raise NotebookError(diagnosis.failed(source, notebook, error, folder)) from None
    except DeadKernelError:
        log = (folder / LOG).read_text(encoding="utf-8", errors="replace")
        code = manager.process.poll()
        message = diagnosis.died(source, notebook, code, log, folder)
        raise NotebookError(message) from None
    if exit_error := _early_exit(executed):
        raise NotebookError(diagnosis.failed(source, notebook, exit_error, folder))
    _tidy(executed)
    return executed


def rehearse(source: Path, parameters: dict[str, Any], scratch: Path) -> None:
    """Run a notebook up to its first `study.map`, so that it checks its data."""
    with folders.drafting(scratch) as new:
        draft.write_note(new.parent, draft.REHEARSAL, True)
        execute(source, sources.read_source(source), parameters, new)


def figures(name: str, notebook: NotebookNode) -> dict[str, bytes]:
    """Each figure that `study.show` drew, as PNG, by the name of its file."""
    found = {}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            image = output.get("metadata", {}).get("image/png", {})
            if "name" in image:
                png = base64.b64decode(output.data["image/png"])
                found[f"{name}-{image['name']}"] = png
    return found
