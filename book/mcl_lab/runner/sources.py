"""Where the book's sources are, and reading a notebook, ours or a reader's."""

import ast
import hashlib
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import jupytext
import nbformat
from nbformat import NotebookNode

from mcl._names import unknown
from mcl_lab.settings import WHERE_IT_RUNS

PACKAGE = Path(__file__).parents[1]
PARTS = ("book", "notebooks", "_config.yml", "_toc.yml", "CHANGELOG.md")
INJECTED = "injected-parameters"  # papermill's tag for the cell that it adds
FINDINGS = "findings"  # prose on the book's own run, which any other run leaves out
STAMP = "findings_for"  # in a notebook's header: the checksum of the code behind its findings
HEADLINE = "headline"  # a cell whose first table or figure a page also shows at its top
BOOK_ONLY = "book-only"  # demonstrations and links, which a reader's run leaves out
START = re.compile(r"""^[^#\n]*lab\.start\(\s*["'](.+?)["']""", re.MULTILINE)
LINTER_LINES = re.compile(
    r"^# (fmt|ruff): .*\n?", re.MULTILINE
)  # of no use to a reader


class Parameter(NamedTuple):
    default: Any  # or ..., if only the kernel can compute it
    meaning: str
    code: str  # of the default
    kind: str  # its annotation, if any
    lines: slice  # of its cell


def checkout() -> Path | None:
    """The editable copy of the book that we are in, or that the package runs from."""
    folders = (Path.cwd(), *Path.cwd().parents, PACKAGE.parents[1])
    return next((f for f in folders if (f / "book/_ext/mcl_book.py").is_file()), None)


def root() -> Path:
    return checkout() or PACKAGE / "_sources"


def notebooks() -> list[str]:
    return sorted(path.stem for path in (root() / "notebooks").glob("*.py"))


def locate(name: str) -> Path:
    """The source of one of the book's notebooks, or a reader's own if `name` is its path."""
    if name in notebooks():
        return root() / "notebooks" / f"{name}.py"
    path = Path(name).expanduser()
    if path.suffix not in (".py", ".ipynb"):
        raise unknown("notebook", name, notebooks())
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    return path.absolute()


def read_source(path: Path) -> NotebookNode:
    try:
        text = path.read_text(encoding="utf-8-sig")
        is_script = path.suffix == ".py"
        notebook = jupytext.reads(text, "py") if is_script else nbformat.reads(text, 4)
    except Exception as error:  # each of the parsers has errors of its own
        reason = str(error).partition("\n")[0]
        raise ValueError(f"{path} is not a notebook in UTF-8: {reason}") from None
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    stamp = {STAMP: notebook.metadata[STAMP]} if STAMP in notebook.metadata else {}
    notebook.metadata = nbformat.from_dict({"kernelspec": kernel} | stamp)
    notebook.nbformat_minor = 5  # the first with cell ids
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.source = LINTER_LINES.sub("", cell.source).rstrip()
    return notebook


def has_tag(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def without(notebook: NotebookNode, *tags: str) -> NotebookNode:
    cells = [cell for cell in notebook.cells if not has_tag(cell, *tags)]
    return type(notebook)(notebook, cells=cells)


def checksum(notebook: NotebookNode) -> str:
    """Of a notebook's code, less the parameters that only say where it runs."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    code = re.sub(rf"^({'|'.join(WHERE_IT_RUNS)})\b.*=.*", "", code, flags=re.MULTILINE)
    return f"sha256-{hashlib.sha256(code.encode()).hexdigest()[:16]}"


def is_edited(notebook: NotebookNode) -> bool:
    """Whether its code is no longer that which its findings were written for."""
    return notebook.metadata.get(STAMP) != checksum(notebook)


def _first_result(cell: NotebookNode) -> list[NotebookNode]:
    """The outputs that make up a cell's first table or figure."""
    for number, output in enumerate(cell.outputs):
        data = output.get("data", {})
        if "image/png" in data:
            return cell.outputs[number : number + 2]  # its caption follows it
        if "<table" in data.get("text/html", ""):
            return [output]
    return []


def with_result_first(notebook: NotebookNode) -> NotebookNode:
    """Repeat each headline result above the first code, for those who only read."""
    cells, repeats = notebook.cells, []
    for cell in [cell for cell in cells if has_tag(cell, HEADLINE)]:
        metadata = cell.metadata | {"tags": ["remove-input"]}
        code = "# Computed further down."  # myst-nb passes over a cell without any
        result = _first_result(cell)
        repeats.append(
            nbformat.v4.new_code_cell(code, outputs=result, metadata=metadata)
        )
    first = [cell.cell_type for cell in cells].index("code") if repeats else 0
    return type(notebook)(notebook, cells=[*cells[:first], *repeats, *cells[first:]])


def title(notebook: NotebookNode) -> str:
    prose = "\n".join(
        cell.source for cell in notebook.cells if cell.cell_type == "markdown"
    )
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return heading[1] if heading else ""


def _content(notebook: NotebookNode) -> list[tuple]:
    return [
        (cell.cell_type, cell.source, cell.metadata.get("tags", []))
        for cell in notebook.cells
    ]


def page_started(cell: NotebookNode) -> str:
    """The page that a cell names in its call to `start`, if it has one."""
    call = cell.cell_type == "code" and START.search(cell.source)
    return call[1] if call else ""


def is_current(source: Path) -> bool:
    """Whether the stored notebook beside `source` was made from it as it now stands."""
    stored, notebook = source.with_suffix(".ipynb"), read_source(source)
    current = _content(notebook), _content(without(notebook, FINDINGS))
    return stored.is_file() and _content(nbformat.read(stored, 4)) in current


def declared(code: str) -> dict[str, Parameter]:
    """The parameters that a cell sets. IPython's magics and shell lines are passed over."""
    parameters = {}
    for statement in ast.parse(re.sub(r"^[%!].*", "", code, flags=re.MULTILINE)).body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                lines = slice(statement.lineno - 1, statement.end_lineno)
                rest = (
                    code.split("\n")[lines][-1]
                    .encode()[statement.end_col_offset :]
                    .decode()
                )
                kind = (
                    ast.unparse(statement.annotation)
                    if hasattr(statement, "annotation")
                    else ""
                )
                default = ...
                meaning = rest.lstrip(" #")
                with suppress(ValueError):
                    default = ast.literal_eval(value)
                parameters[name] = Parameter(
                    default, meaning, ast.unparse(value), kind, lines
                )
    return parameters


def describe(name: str) -> tuple[str, dict[str, Parameter]]:
    """Return a notebook's title and parameters, without running any of it."""
    notebook = read_source(locate(name))
    code = "\n".join(
        cell.source for cell in notebook.cells if has_tag(cell, "parameters")
    )
    return title(notebook), declared(code)


def copy_book(folder: Path) -> None:
    """Copy all but the lab itself: the installed one would run, and not the copy."""
    if taken := [part for part in PARTS if (folder / part).exists()]:
        raise FileExistsError(
            f"{folder / taken[0]} exists already. Choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    litter = shutil.ignore_patterns(
        PACKAGE.name, "__pycache__", ".ipynb_checkpoints", ".running*"
    )
    for source in [root() / part for part in PARTS]:
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=litter)
        else:
            shutil.copyfile(source, folder / source.name)
