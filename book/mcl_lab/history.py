"""What a notebook's kernel has run so far, which is all that it knows of its source.

A kernel sees no tags. So the parameters cell is the one that sets `output_dir`, and
papermill's is the one that follows it under papermill's heading.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from IPython import get_ipython

from mcl_lab import sources
from mcl_lab.assignments import defaults_in
from mcl_lab.parameters import is_plain

PAPERMILL_HEADING = "# Parameters\n"


class History(NamedTuple):
    defaults: dict[str, Any]  # as the parameters cell sets them
    injected: dict[str, Any]  # as papermill's cell does
    code: list[str]  # of the other cells


def _assigned(cell: str) -> dict[str, Any]:
    try:
        return defaults_in(cell)
    except SyntaxError:  # a live kernel remembers its failed cells too
        return {}


def _of_kernel(cells: list[str]) -> History:
    history = History({}, {}, [])
    before: dict[str, Any] = {}
    for cell in filter(str.strip, cells):
        assigned = _assigned(cell)
        follows = "output_dir" in before or before.keys() & assigned.keys()
        if follows and cell.startswith(PAPERMILL_HEADING):
            history.defaults.update(before)
            history.injected.update(assigned)
            before = {}
            continue
        if "output_dir" in assigned:
            history.defaults.update(assigned)
            history.injected.clear()
        else:
            history.code.append(cell.strip())
        before = assigned
    return history


def _script(namespace: Mapping[str, Any]) -> Path | None:
    if "In" in namespace or not Path(namespace.get("__file__", "")).is_file():
        return None
    return Path(namespace["__file__"])


def of(namespace: Mapping[str, Any]) -> History:
    """The cells behind `namespace`. Without any, each plain value is a parameter."""
    history = _of_kernel(namespace.get("In", []))
    if script := _script(namespace):
        cell = sources.parameters_cell(sources.read_source(script))
        history.defaults.update(defaults_in(cell))
    if not history.defaults:
        for name, value in namespace.items():
            is_public = not name.startswith("_") and name not in ("In", "Out")
            if is_public and (is_plain(value) or name == "output_dir"):
                history.defaults[name] = value
    return history


def is_edited(page: str, namespace: Mapping[str, Any]) -> bool:
    """Whether the code that has run is other than that of the book's `page`."""
    if script := _script(namespace):
        return sources.has_other_code(sources.read_source(script))
    if page not in sources.notebooks():
        return True
    notebook = sources.read_source(sources.locate(page))
    ran = list(dict.fromkeys(of(namespace).code))
    written = list(dict.fromkeys(sources.code_cells(notebook)))
    return sources.has_other_code(notebook) or not ran or ran != written[: len(ran)]


def _request() -> dict[str, Any]:
    """The message with which the kernel was asked to run this cell, if there is one."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent() if kernel else {}


def is_live() -> bool:
    """Whether a person runs the cells, who may run one twice or skip some."""
    return _request().get("content", {}).get("allow_stdin", False)


def current_cell(namespace: Mapping[str, Any]) -> tuple[str, int]:
    """What names the running cell, and how many cells the kernel has run."""
    cells = namespace.get("In", [""])
    cell_id = _request().get("metadata", {}).get("cellId")  # which JupyterLab sends
    return cell_id or cells[-1], len(cells)
