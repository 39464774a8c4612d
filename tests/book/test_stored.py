import ast
import os
import re
import subprocess
import sys

import nbformat
import pytest

from mcl.experiments.settings import settings_class
from mcl.runner import execute, sources
from mcl.runner.runs import settings_for

ROOT = sources.root()
NOTEBOOKS = sources.notebooks()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_in_the_contents_and_shows_the_defaults_of_its_settings(name):
    assert f"file: notebooks/{name}\n" in (ROOT / "_toc.yml").read_text(encoding="utf-8")
    assert settings_for(name, {}) == settings_class(name)()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_notebook_matches_its_source_and_has_compared_outputs(name):
    assert sources.is_current(ROOT / f"notebooks/{name}.py"), "run `mcl run --all`"
    cells = [
        c for c in nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells if c.cell_type == "code"
    ]
    assert all(cell.execution_count for cell in cells)
    for cell in cells:
        assert bool(cell.outputs) >= bool(
            re.search(r"^page\.(say|table|figure|claims)", cell.source, re.M)
        )
        assert all(
            output.output_type in ("display_data", "execute_result") for output in cell.outputs
        )
        if any(tag.startswith("nbval") for tag in cell.metadata.tags):
            assert "paper_a_times" in cell.source, "only timings may escape nbval"


def test_nbval_fails_when_an_algorithm_changes(tmp_path):
    # Loaded by the kernel at start: ties no longer go to both views.
    (tmp_path / "profile_default/startup").mkdir(parents=True)
    (tmp_path / "profile_default/startup/mutate.py").write_text(
        "import numpy, mcl.coupled.iterative as module\n"
        "module.at_maximum = lambda grades: numpy.arange(2) == grades.argmax(axis=1)[:, None]\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-rf", "notebooks/max_coupling.ipynb"]
    result = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout


def test_readme_shows_the_stored_figure_and_numbers():
    notebooks = {name: nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4) for name in NOTEBOOKS}
    assert (ROOT / "book/headline.png").read_bytes() == execute.figures(
        "table1", notebooks["table1"]
    )[execute.HEADLINE]
    glued = " ".join(
        str(output.data)
        for notebook in notebooks.values()
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "scrapbook" in output.metadata
    )
    numbers = re.findall(
        r"\d+\.\d+%?|\d+%",
        (ROOT / "README.md").read_text(encoding="utf-8").split("## Findings")[1].split("\n## ")[0],
    )
    assert numbers and [number for number in numbers if number not in glued] == []


def test_the_map_of_equations_names_real_code():
    references = re.findall(
        r"`([\w/]+\.py)::(\w+)`", (ROOT / "book/equations.md").read_text(encoding="utf-8")
    )
    assert len(references) > 20
    for file, name in references:
        path = ROOT / ("tests" if "test_" in file else "mcl") / file
        assert name in {
            getattr(node, "name", "")
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        }
