"""Links from names to their API entry and to their source, which the site serves.

{src}`max_coupling/iterative.py::MaxCoupledClassifier.fit` names a definition under mcl/
or mcl_lab/, or under tests/ if the file is a test. A name that does not exist fails the
build.
"""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole
from sphinx.util.nodes import make_refnode

import mcl
import mcl_lab

FOLDERS = {
    "mcl": Path(mcl.__file__).parent,
    "mcl_lab": Path(mcl_lab.__file__).parent,
    "tests": Path(__file__).parents[2] / "tests",
}
linked_files: set[str] = set()  # every page is read in every build


def _path(file: str) -> Path:
    folder, _, rest = file.partition("/")
    return FOLDERS[folder] / rest


@cache
def _lines(file: str) -> dict[str, int]:
    """The line of each function, class and method of a file."""
    kinds = ast.FunctionDef, ast.ClassDef
    lines = {}
    for outer in ast.parse(_path(file).read_bytes()).body:
        if not isinstance(outer, kinds):
            continue
        for inner in outer.body:
            if isinstance(inner, kinds):
                lines[f"{outer.name}.{inner.name}"] = inner.lineno
                lines.setdefault(inner.name, inner.lineno)
        lines[outer.name] = outer.lineno
    return lines


def _address(file: str, name: str) -> str:
    """Relative to a page, each of which is one folder deep."""
    linked_files.add(file)
    return f"../source/{file.removesuffix('.py')}.html#line-{_lines(file)[name]}"


def _definition(dotted: str) -> tuple[str, str] | None:
    """The file and name behind an API entry, if it is a function or class of ours."""
    try:
        target = inspect.unwrap(resolve_name(dotted))
        package = target.__module__.partition(".")[0]
        path = Path(inspect.getfile(target)).relative_to(FOLDERS[package])
        file, name = f"{package}/{path.as_posix()}", target.__qualname__
        return (file, name) if name in _lines(file) else None
    except (AttributeError, ImportError, KeyError, TypeError, ValueError):
        return None


def source_of_entry(domain: str, info: dict[str, str]) -> str | None:
    definition = _definition(f"{info['module']}.{info['fullname']}")
    return _address(*definition) if definition else None


class SourceRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        path, _, name = self.text.partition("::")
        package = "mcl" if _path(f"mcl/{path}").is_file() else "mcl_lab"
        folder = "tests" if Path(path).name.startswith("test_") else package
        file, code = f"{folder}/{path}", nodes.literal(text=name)
        if not FOLDERS[folder].is_dir():  # a copy of the book has no tests
            return [code], []
        if not (_path(file).is_file() and name in _lines(file)):
            log = logging.getLogger(__name__)
            log.warning("no %s", self.text, location=self.get_location())
            return [code], []
        link = nodes.reference("", "", code, refuri=_address(file, name), reftitle=file)
        return [nodes.inline("", "", link, definition=(file, name))], []


def add_api_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Follow a name with a link to its API entry, or else to that of its class."""
    names = [node for node in doctree.findall(nodes.inline) if "definition" in node]
    if not names:
        return
    objects = app.env.domaindata["py"]["objects"]
    entries = {_definition(dotted): entry for dotted, entry in objects.items()}
    for node in names:
        file, name = node["definition"]
        its_class = name.partition(".")[0]
        entry = entries.get((file, name)) or entries.get((file, its_class))
        if entry:
            link = make_refnode(
                app.builder, page, entry.docname, entry.node_id, nodes.Text("API")
            )
            node.extend([nodes.Text(" ("), link, nodes.Text(")")])


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    formatter = HtmlFormatter(linespans="line", cssclass="highlight source-code")
    for file in sorted(linked_files):
        code = _path(file).read_text(encoding="utf-8")
        listing = highlight(code, PythonLexer(stripnl=False), formatter)
        context = {"title": file, "body": f"<h1>{escape(file)}</h1>{listing}"}
        yield f"source/{file.removesuffix('.py')}", context, "page.html"


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.linkcode")
    app.config.linkcode_resolve = source_of_entry
    app.add_role("src", SourceRole())
    app.connect("doctree-resolved", add_api_links)
    app.connect("html-collect-pages", source_pages)
    return {"parallel_read_safe": False}
