"""Gives a page its explorer: Plotly, the stored results, and our script."""

import json
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from mcl_lab.runner.explorers import EXPLORERS

RESULTS = Path(__file__).parents[1] / "results"


def add_scripts(
    app: Sphinx, page: str, template: str, context: dict, doctree: Any
) -> None:
    if (name := page.removeprefix("notebooks/")) in EXPLORERS:
        for script in ("plotly.min.js", f"explorer-{name}.js", "explorer.js"):
            app.add_js_file(script, loading_method="defer")
        app.add_css_file("explorer.css")


def write_scripts(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    static = Path(app.outdir, "_static")
    shutil.copy(str(files("plotly") / "package_data/plotly.min.js"), static)
    # Jupyter Book would load them on every page if they lay in book/_static.
    for file in ("explorer.js", "explorer.css"):
        shutil.copy(Path(__file__).with_name(file), static)
    for name, explorer in EXPLORERS.items():
        # A script, not JSON to fetch, so that the book also works from disk.
        data = json.dumps(explorer(RESULTS), separators=(",", ":"))
        (static / f"explorer-{name}.js").write_text(f"window.mclExplorer = {data};\n")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", write_scripts)
    return {"parallel_read_safe": True}
