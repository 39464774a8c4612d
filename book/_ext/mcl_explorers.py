"""Gives a page its explorer: Plotly, the stored results, and our script."""

import json
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from mcl_lab.runner.explorers import EXPLORERS
from mcl_lab.runner.stored import has_nothing_to_judge
from mcl_lab.sources import in_contents

RESULTS = Path(__file__).parents[1] / "results"


def _explorers() -> dict[str, Any]:
    """Those of unedited experiments, since an edit may rename the results' columns."""
    pages = in_contents(RESULTS.parents[1])
    names = [page.stem for page in pages if not has_nothing_to_judge(page)]
    return {name: EXPLORERS[name] for name in names if name in EXPLORERS}


def add_scripts(
    app: Sphinx, page: str, template: str, context: dict, doctree: Any
) -> None:
    name = page.removeprefix("notebooks/")
    if name in EXPLORERS and name in _explorers():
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
    for name, explorer in _explorers().items():
        # A script, not JSON to fetch, so that the book also works from disk.
        data = json.dumps(explorer(RESULTS), separators=(",", ":"))
        (static / f"explorer-{name}.js").write_text(f"window.mclExplorer = {data};\n")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", write_scripts)
    return {"parallel_read_safe": True}
