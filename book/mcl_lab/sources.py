"""Where the book's sources are, and reading a notebook, ours or a reader's."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import yaml
from nbformat import NotebookNode

from mcl._names import unknown
from mcl_lab.assignments import Parameter, declared, other_code
from mcl_lab.settings import WHERE_IT_RUNS

PACKAGE = Path(__file__).parent
PARTS = ("book", "notebooks", "_config.yml", "_toc.yml", "CHANGELOG.md", "README.md")
INJECTED = "injected-parameters"  # papermill's tag for the cell that it adds
FINDINGS = "findings"  # prose on the book's own run, which any other run leaves out
STAMP = "findings_for"  # in a header: the checksum of the code behind its findings
RUN_TIME = "run_time"  # in a header: how long a run takes on two cores, as "2 minutes"
HEADLINE = "headline"  # a cell whose first table or figure a page also shows at its top
BOOK_ONLY = "book-only"  # demonstrations and links, which a reader's run leaves out
START = re.compile(r"""^[^#\n]*lab\.start\(\s*["'](.+?)["']""", re.MULTILINE)
KERNEL = {
    "display_name": "Python 3 (ipykernel)",
    "language": "python",
    "name": "python3",
}


def checkout() -> Path | None:
    """The editable copy of the book that we are in, or that the package runs from."""
    folders = (Path.cwd(), *Path.cwd().parents, PACKAGE.parents[1])
    return next((f for f in folders if (f / "book/_ext/mcl_book.py").is_file()), None)


def root() -> Path:
    return checkout() or PACKAGE / "_sources"


def _listed(entry: Any, book: Path) -> Iterator[str]:
    """The pages below an entry of the table of contents."""
    if isinstance(entry, list):
        for item in entry:
            yield from _listed(item, book)
    elif isinstance(entry, dict):
        if "file" in entry:
            yield entry["file"]
        if "glob" in entry:
            for path in sorted(book.glob(f"{entry['glob']}.ipynb")):
                yield path.relative_to(book).as_posix()
        yield from _listed(list(entry.values()), book)


def in_contents(book: Path, suffix: str = ".py") -> list[Path]:
    """The sources of a book's notebooks. A page of claims follows its experiment."""
    contents = yaml.safe_load((book / "_toc.yml").read_bytes())
    paths = {(book / page).with_suffix(suffix) for page in _listed(contents, book)}
    return sorted(paths & set(book.glob("notebooks/*")))


def notebooks() -> list[str]:
    return [path.stem for path in in_contents(root())]


def locate(name: str) -> Path:
    """The source of one of the book's notebooks, or a reader's own by its path."""
    if name in [path.stem for path in root().glob("notebooks/*.py")]:
        return root() / "notebooks" / f"{name}.py"
    path = Path(name).expanduser()
    if path.suffix not in (".py", ".ipynb"):
        raise unknown("notebook", name, notebooks())
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    return path.absolute()


def parse(path: Path) -> NotebookNode:
    """A .py or .ipynb file as it stands."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".py":
            return jupytext.reads(text, "py")
        return nbformat.reads(text, 4)
    except Exception as error:  # each of the parsers has errors of its own
        reason = str(error).partition("\n")[0]
        raise ValueError(f"{path} is not a notebook in UTF-8: {reason}") from None


def read_source(path: Path) -> NotebookNode:
    """A notebook that is ready to run in this Python."""
    notebook = parse(path)
    header = notebook.metadata
    ours = {key: header[key] for key in (STAMP, RUN_TIME) if key in header}
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL} | ours)
    notebook.nbformat_minor = 5  # the first with cell ids
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return notebook


def has_tag(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def without(notebook: NotebookNode, *tags: str) -> NotebookNode:
    cells = [cell for cell in notebook.cells if not has_tag(cell, *tags)]
    return type(notebook)(notebook, cells=cells)


def parameters_cell(notebook: NotebookNode) -> str:
    cells = [cell for cell in notebook.cells if has_tag(cell, "parameters")]
    return "\n".join(cell.source for cell in cells)


def code_cells(notebook: NotebookNode) -> list[str]:
    """The code of a notebook, less its parameters."""
    cells = without(notebook, "parameters", INJECTED).cells
    return [cell.source.strip() for cell in cells if cell.cell_type == "code"]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _code_checksum(notebook: NotebookNode) -> str:
    code = [*code_cells(notebook), *other_code(parameters_cell(notebook))]
    return "sha256-" + _digest("\n".join(code))


def checksum(notebook: NotebookNode) -> str:
    """Eight digits for a notebook's code, and eight for its parameters."""
    cells = [cell for cell in notebook.cells if has_tag(cell, "parameters", INJECTED)]
    parameters = declared("\n".join(cell.source for cell in cells))
    names = sorted(parameters.keys() - WHERE_IT_RUNS)
    values = [f"{name} = {parameters[name].code}" for name in names]
    return _code_checksum(notebook) + _digest("\n".join(values))


def is_edited(notebook: NotebookNode) -> bool:
    """Whether its code or parameters are no longer those of its findings."""
    return notebook.metadata.get(STAMP) != checksum(notebook)


def has_other_code(notebook: NotebookNode) -> bool:
    """Whether it has been edited outside its parameters cell."""
    return not str(notebook.metadata.get(STAMP)).startswith(_code_checksum(notebook))


def how_long(notebook: NotebookNode) -> str:
    """A sentence on how long a run takes, if the notebook's header says so."""
    time = notebook.metadata.get(RUN_TIME)
    return f"A run takes about {time} on two cores." if time else ""


def _first_result(cell: NotebookNode) -> list[NotebookNode]:
    """The outputs that make up a cell's first table or figure."""
    for number, output in enumerate(cell.outputs):
        data = output.get("data", {})
        if "image/png" in data:
            return cell.outputs[number : number + 2]  # its caption follows it
        if "<table" in data.get("text/html", ""):
            return [output]
    return []


def _end_of_introduction(cells: list[NotebookNode]) -> int:
    """The position of the first code, or of the heading that opens its section."""
    first_code = [cell.cell_type for cell in cells].index("code")
    if first_code == 0:
        return 0
    before = cells[first_code - 1]
    is_its_heading = before.source.startswith("## ") and not has_tag(before, FINDINGS)
    return first_code - 1 if is_its_heading else first_code


def with_result_first(notebook: NotebookNode) -> NotebookNode:
    """Repeat each headline result above the first code, for those who only read."""
    cells, repeats = notebook.cells, []
    for cell in [cell for cell in cells if has_tag(cell, HEADLINE)]:
        repeat = nbformat.v4.new_code_cell(cell.source, outputs=_first_result(cell))
        repeat.metadata["tags"] = ["hide-input"]
        repeats.append(repeat)
    place = _end_of_introduction(cells) if repeats else 0
    return type(notebook)(notebook, cells=[*cells[:place], *repeats, *cells[place:]])


def title(notebook: NotebookNode) -> str:
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    heading = re.search(r"^# +(.+)", "\n".join(prose), re.MULTILINE)
    return heading[1] if heading else ""


def page_of(notebook: NotebookNode) -> str:
    """The name that a notebook gives `start`, if it calls that."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    call = START.search("\n".join(code))
    return call[1] if call else ""


def describe(name: str) -> tuple[str, dict[str, Parameter], str]:
    """Return a notebook's title, parameters and run time, without running any of it."""
    notebook = read_source(locate(name))
    return title(notebook), declared(parameters_cell(notebook)), how_long(notebook)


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
