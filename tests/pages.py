"""A notebook's cells run in this process: quicker than a kernel, for trying parameters."""

from unittest import mock

import jupytext
import matplotlib

from mcl_lab import page
from mcl_lab.runner.sources import root


def run_page(source, **parameters):
    """Run a notebook, given by its name or its path. Return the text that it shows."""
    path = root() / f"notebooks/{source}.py" if isinstance(source, str) else source
    namespace, shown = {}, []
    matplotlib.use("agg")
    with mock.patch.object(page, "display", lambda data, **_: shown.append(data.get("text/plain"))):
        for cell in jupytext.read(path).cells:
            if cell.cell_type == "code":
                exec(compile(cell.source, str(path), "exec"), namespace)
            if "parameters" in cell.metadata.get("tags", []):
                namespace |= parameters
    return "\n".join(filter(None, shown))
