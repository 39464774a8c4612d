"""The message for a notebook that failed, or whose kernel died."""

import signal
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from mcl_lab import draft, sources
from mcl_lab.failures import Place
from mcl_lab.tools import TOOLS

LAST_WORDS = 6  # lines of a dead kernel's log


class NotebookError(RuntimeError):
    """A notebook did not run to its end."""


class Cells:
    """The cells that a kernel ran, as the reader finds them in the notebook's file."""

    def __init__(self, source: Path, ran: NotebookNode) -> None:
        self._source = source
        self._ran = [c for c in ran.cells if c.cell_type == "code" and c.source.strip()]

    def where(self, count: int, line: int = 1) -> str:
        """Name a line of the cell that has this execution count."""
        cell = self._ran[count - 1]
        if sources.has_tag(cell, sources.INJECTED):
            return f"{self._source.name}, among the parameters"
        number = int(cell.id.removeprefix("cell-")) + 1
        if self._source.suffix == ".py":
            text = self._source.read_text(encoding="utf-8-sig")
            before, found, _ = text.partition(f"\n{cell.source}")
            if found:  # unless Jupytext has turned a magic into a comment
                in_file = before.count("\n") + 1 + line
                return f"{self._source.name}, line {in_file} (cell {number})"
        return f"{self._source.name}, cell {number}, line {line}"


def _is_bad_input(source: Path, failure: dict[str, Any]) -> bool:
    """Whether the book's own code has refused a parameter, so no line is to blame."""
    if not failure.get("is_refusal"):
        return False
    notebook = sources.read_source(source)
    if sources.page_of(notebook) in TOOLS:
        return failure["in_lab"]
    return not sources.has_other_code(notebook)


def failed(source: Path, ran: NotebookNode, error: Any, folder: Path) -> str:
    """What went wrong in a cell, and on which of the reader's lines."""
    problem = f"{error.ename}: {error.evalue}"
    if error.ename == "SystemExit":
        problem = "it called sys.exit() before its end"
    failure = draft.read_note(folder, draft.FAILURE) or {}
    places = [Place(*place) for place in failure.get("places", [])]

    if _is_bad_input(source, failure) and all(place.cell for place in places):
        return f"{source.stem} failed: {error.evalue}"

    cells, lines = Cells(source, ran), []
    for place in places:
        if place.cell:
            lines.append(place.described(cells.where(place.cell, place.line)))
        else:
            lines.append(place.described(f"{place.file}, line {place.line}"))
    count = draft.read_note(folder, draft.CELL)
    if count and not any(place.cell for place in places):
        lines.insert(0, f"  in the cell at {cells.where(count)}")
    return "\n".join([f"{source.stem} failed: {problem}", *lines])


def died(
    source: Path, ran: NotebookNode, code: int | None, log: str, folder: Path
) -> str:
    """How a kernel ended, with its last words."""
    how = f"ended with exit code {code}"
    if code is not None and code < 0:
        how = f"was killed by signal {-code} ({signal.strsignal(-code)})"
    if count := draft.read_note(folder, draft.CELL):
        how += f" in the cell at {Cells(source, ran).where(count)}"
    lines = [f"The kernel of {source.stem} {how}."]
    if code != 0:
        lines.append("A likely cause is too little memory: try a smaller n_jobs.")
    if last_words := log.strip().splitlines()[-LAST_WORDS:]:
        lines += ["Its last words:", *(f"  {line}" for line in last_words)]
    return "\n".join(lines)
