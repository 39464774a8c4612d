"""Where the book's sources are, and what their parameters cells declare."""

import ast
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import jupytext
import nbformat
from nbformat import NotebookNode

PACKAGE = Path(__file__).parents[1]
PARTS = ("book", "notebooks", "_config.yml", "_toc.yml")
INJECTED = "injected-parameters"  # papermill's tag for the cell that it adds
LINTER_LINES = re.compile(r"^# (fmt|ruff): .*\n?", re.MULTILINE)  # of no use to a reader


class Parameter(NamedTuple):
    default: Any
    meaning: str


def checkout() -> Path | None:
    """The editable copy of the book that we are in, or that the package runs from."""
    folders = (Path.cwd(), *Path.cwd().parents, PACKAGE.parent)
    return next((f for f in folders if (f / "book/_ext/mcl_book.py").is_file()), None)


def root() -> Path:
    return checkout() or PACKAGE / "_sources"


def notebooks() -> list[str]:
    return sorted(path.stem for path in (root() / "notebooks").glob("*.py"))


def read_source(path: Path) -> NotebookNode:
    notebook = jupytext.read(path)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = nbformat.from_dict({"kernelspec": kernel})
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.source = LINTER_LINES.sub("", cell.source).rstrip()
    return notebook


def is_current(source: Path) -> bool:
    """Whether the stored notebook beside `source` was made from it as it now stands."""

    def content(notebook: NotebookNode) -> list[tuple]:
        return [(c.cell_type, c.source, c.metadata.get("tags", [])) for c in notebook.cells]

    stored = source.with_suffix(".ipynb")
    return stored.is_file() and content(nbformat.read(stored, 4)) == content(read_source(source))


def describe(name: str) -> tuple[str, dict[str, Parameter]]:
    """Return a notebook's title and parameters."""
    cells = read_source(root() / "notebooks" / f"{name}.py").cells
    code = next(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", []))
    parameters = {}
    for line in ast.parse(code).body:
        if isinstance(line, ast.Assign):
            comment = code.splitlines()[(line.end_lineno or line.lineno) - 1].rpartition("  # ")[2]
            parameters[ast.unparse(line.targets[0])] = Parameter(
                ast.literal_eval(line.value), comment
            )
    return cells[0].source.splitlines()[0].lstrip("# "), parameters


def copy_book(folder: Path) -> None:
    if taken := [part for part in PARTS if (folder / part).exists()]:
        raise FileExistsError(f"{folder / taken[0]} exists already. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
    for source in [root() / part for part in PARTS]:
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=litter)
        else:
            shutil.copyfile(source, folder / source.name)
