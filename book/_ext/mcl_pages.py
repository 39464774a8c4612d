"""Fits the prose to the build at hand, and helps readers to find a page."""

import os
import re
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from mcl_lab import sources
from mcl_lab.runner import stored

ROOT = Path(__file__).parents[2]
FINDINGS = re.compile(r"<!-- findings -->.*?<!-- /findings -->", re.DOTALL)
IMPORT = re.compile(r"^(from \S+ )?import ", re.MULTILINE)
# Searches that should lead to a page first. Sphinx's own search splits a word at its
# hyphen, and does not count how often a page uses it.
TOPICS = {
    "notebooks/mammography": ["BI-RADS", "BIRADS", "CBIS-DDSM", "mammogram"],
    "notebooks/co_training": ["co-training", "cotraining"],
    "notebooks/max_coupling": ["max-coupling", "max-coupled", "self-training"],
    "notebooks/own_data": ["CSV", "Excel", "spreadsheet"],
}


def fit_prose(app: Sphinx, page: str, text: list[str]) -> None:
    """Leave out the findings if a notebook has lost its own, and fill in git+URL."""
    notebooks = sources.in_contents(ROOT)
    if FINDINGS.search(text[0]) and any(map(stored.has_lost_its_findings, notebooks)):
        text[0] = FINDINGS.sub("", text[0])
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        address = f"https://github.com/{repository}"
        text[0] = text[0].replace("git+URL", f"git+{address}")


def _name_folded_code(cell: nbformat.NotebookNode) -> None:
    """Say what a fold holds, where that is not the code of a result below it."""
    if sources.has_tag(cell, "parameters"):
        content = "the parameters"
    elif sources.has_tag(cell, "solution"):
        content = "the solution's code"
    elif IMPORT.search(cell.source):
        content = "the imports"
    elif not cell.outputs:
        content = "the code that the next results use"
    else:
        return
    prompts = {"code_prompt_show": f"Show {content}", "code_prompt_hide": "Hide"}
    cell.metadata["mystnb"] = prompts


def fit_notebook(app: Sphinx, page: str, text: list[str]) -> None:
    if (source := ROOT / f"{page}.py") in sources.in_contents(ROOT):
        notebook = stored.as_shown(source, nbformat.reads(text[0], 4))
        for cell in notebook.cells:
            if cell.cell_type == "code":
                _name_folded_code(cell)
        text[0] = nbformat.writes(notebook)


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    """A figure's plain text is its alt text. myst-nb has only one for a whole cell."""
    for output in doctree.findall(nodes.container):
        if output.get("nb_element") != "mime_bundle":
            continue
        forms = {}
        for form in output.findall(nodes.container):
            forms[form.get("mime_type")] = form
        if "image/png" in forms and "text/plain" in forms:
            for image in forms["image/png"].findall(nodes.image):
                image["alt"] = forms["text/plain"].astext()


def index_topics(app: Sphinx, doctree: nodes.document) -> None:
    """Make a page the main entry of its topics in the index, which the search reads."""
    topics = TOPICS.get(app.env.docname, [])
    entries = [("single", topic, "", "main", None) for topic in topics]
    if entries:
        doctree.append(addnodes.index(entries=entries))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fit_prose)
    app.connect("source-read", fit_notebook)
    app.connect("doctree-read", describe_figures)
    app.connect("doctree-read", index_topics, priority=900)
    return {"parallel_read_safe": True}
