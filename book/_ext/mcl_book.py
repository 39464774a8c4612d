"""Builds the book from the repository's root, so that notebooks need no symlinks."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from mcl_lab import sources
from mcl_lab.runner import execute, stored

ROOT = Path(__file__).parents[2]
# The address of a Markdown link, as in [text](address) or [name]: address.
RELATIVE_LINK = re.compile(r"(?:(?<=\]\()|(?<=\]: )(?=\.\./))(?!#|\w+:)[^)\s]+")


def use_repository_root(app: Sphinx, config: Config) -> None:
    app.srcdir = type(app.srcdir)(ROOT)
    config.external_toc_path = str(ROOT / "_toc.yml")
    config.html_theme_options["launch_buttons"] = {}
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        config.html_theme_options |= {
            "repository_url": f"https://github.com/{repository}",
            "repository_branch": "main",
            "path_to_docs": "",
            "use_repository_button": True,
            "use_edit_page_button": True,
            "launch_buttons": {
                "notebook_interface": "jupyterlab",
                "binderhub_url": "https://mybinder.org",
                "colab_url": "https://colab.research.google.com",
            },
        }


def rerun_stale_notebooks(app: Sphinx, config: Config) -> None:
    log = logging.getLogger(__name__)
    try:
        for source in stored.stale(ROOT):
            log.info("running %s, which has changed", source.stem)
            stored.refresh(source)
    except (execute.NotebookError, ValueError, OSError) as error:
        # Not an ExtensionError, which Jupyter Book would bury in its own traceback.
        raise SystemExit(f"mcl: {error}") from None


def reread_every_page(app: Sphinx, env: Any, *changes: set[str]) -> set[str]:
    """Sphinx does not know that a page depends on the values that it glues."""
    return env.found_docs


def redirect_buttons(
    app: Sphinx, page: str, template: str, context: dict, doctree: Any
) -> None:
    """Lead the edit button to the .py file, and Colab to its own copy."""
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            address = button.get("url", "")
            is_edit = button.get("label") == "source-edit-button"
            if is_edit and address.endswith(".ipynb"):
                button["url"] = address.removesuffix(".ipynb") + ".py"
            if button.get("text") == "Colab":
                button["url"] = address.replace("/blob/main/notebooks/", "/blob/colab/")


def drop_thebe(
    app: Sphinx, page: str, template: str, context: dict, doctree: Any
) -> None:
    """Our pages run no code, and Thebe's scripts raise an error when they load."""
    context["script_files"] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes.get('body')}"
    ]


def _on_the_site(prose: str, repository: str) -> str:
    """Lead a notebook's links to the published book, as it stands alone in Colab."""
    owner, name = repository.split("/")
    host = f"{owner.lower()}.github.io"
    site = f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"

    def absolute(link: re.Match[str]) -> str:
        page = re.sub(r"\.(md|ipynb)(?=#|$)", ".html", link[0])
        page = page.replace("book/_static/", "_static/")
        return urljoin(f"{site}notebooks/", page)

    return RELATIVE_LINK.sub(absolute, prose)


def write_colab_copies(app: Sphinx, error: Exception | None) -> None:
    """Write copies that install the package, for the workflow's `colab` branch."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    if error or not repository:
        return
    commit = os.environ.get("GITHUB_SHA", "main")
    requirement = f"mcl-learn[notebooks] @ git+https://github.com/{repository}@{commit}"
    install = nbformat.v4.new_code_cell(f'%pip install --quiet "{requirement}"')
    folder = Path(app.outdir).with_name("colab")
    folder.mkdir(exist_ok=True)
    for source in sources.in_contents(ROOT):
        notebook = sources.read_source(source)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _on_the_site(cell.source, repository)
        notebook.cells.insert(1, install)
        nbformat.write(notebook, folder / f"{source.stem}.ipynb")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", use_repository_root, priority=1)
    app.connect("config-inited", rerun_stale_notebooks, priority=2)
    app.connect("env-get-outdated", reread_every_page)
    for handler in (redirect_buttons, drop_thebe):
        app.connect("html-page-context", handler, priority=900)
    app.connect("build-finished", write_colab_copies)
    return {"parallel_read_safe": True}
