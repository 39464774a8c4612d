"""Builds the book from the repository's root, so that pages and notebooks need no symlinks."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ExtensionError
from sphinx.util import logging

from mcl.runner import execute, sources

ROOT = Path(__file__).parents[2]


def use_repository_root(app: Sphinx, config: Config) -> None:
    app.srcdir = type(app.srcdir)(ROOT)
    config.external_toc_path = str(ROOT / "_toc.yml")
    # Nothing runs in the page, and Thebe's script would come from another site.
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
    for source in sorted((ROOT / "notebooks").glob("*.py")):
        if not sources.is_current(source):
            logging.getLogger(__name__).info("running %s, which has changed", source.name)
            try:
                execute.refresh(source)
            except execute.NotebookError as error:
                raise ExtensionError(str(error)) from None


def reread_every_page(app: Sphinx, env: Any, *changes: set[str]) -> set[str]:
    """Sphinx does not know that a page depends on the notebooks whose values it glues."""
    return env.found_docs


def edit_the_source(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    """A notebook is edited in its .py file; the .ipynb is output."""
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("label") == "source-edit-button" and button["url"].endswith(".ipynb"):
                button["url"] = button["url"].removesuffix(".ipynb") + ".py"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", use_repository_root, priority=1)
    app.connect("config-inited", rerun_stale_notebooks, priority=2)
    app.connect("env-get-outdated", reread_every_page)
    app.connect("html-page-context", edit_the_source, priority=900)
    return {"parallel_read_safe": True}
