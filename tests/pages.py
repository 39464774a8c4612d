"""A notebook's cells run in this process, which is quicker than in a kernel."""

from types import SimpleNamespace
from unittest import mock

import jupytext
import matplotlib.pyplot as plt

from mcl_lab import page
from mcl_lab.sources import locate
from mcl_lab.study import Study


def _run(source, parameters, namespace):
    path, shown = locate(str(source)), []
    plt.switch_backend("agg")
    with mock.patch.object(
        page, "display", lambda data, **_: shown.append(data.get("text/plain"))
    ):
        namespace["In"] = []  # as a kernel keeps it
        for cell in jupytext.read(path).cells:
            if cell.cell_type == "code":
                namespace["In"].append(cell.source)
                exec(compile(cell.source, str(path), "exec"), namespace)
            if "parameters" in cell.metadata.get("tags", []):
                namespace |= parameters
    return "\n".join(filter(None, shown))


def run_page(source, **parameters):
    """Run a notebook, given by its name or its path. Return the text that it shows."""
    return _run(source, parameters, {"__name__": "__main__"})


def write_tables(source, folder, **parameters):
    """Run a notebook for its files alone, and draw none of its figures."""
    with mock.patch.object(page, "figure", lambda figure, *_: plt.close(figure)):
        run_page(source, **parameters | {"output_dir": str(folder)})


def variables(source, **parameters):
    """Run a notebook. Return its variables, and the text that it shows as `shown`."""
    shown = _run(source, parameters, namespace := {"__name__": "__main__"})
    return SimpleNamespace(**namespace | {"shown": shown})


def on_invented(source, *tasks, **parameters):
    """`variables`, with `tasks` for the functions that it maps. None keeps one."""
    real, left = Study.map, list(tasks)

    def replaced(study, function, **axes):
        return real(study, (left and left.pop(0)) or function, **axes)

    with mock.patch.object(Study, "map", replaced):
        return variables(source, **parameters, n_jobs=1)


class _Reached(Exception):
    pass


def definitions(source, **parameters):
    """A notebook's variables as its first experiment is about to start."""
    namespace = {"__name__": "__main__"}
    with mock.patch.object(Study, "map", side_effect=_Reached):
        try:
            _run(source, parameters, namespace)
        except _Reached:
            return SimpleNamespace(**namespace)
    raise AssertionError(f"{source} runs no experiment")
