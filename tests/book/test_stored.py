import ast
import os
import re
import subprocess
import sys

import nbformat
import pytest

from mcl_lab.runner import execute, sources
from mcl_lab.runner.runs import settings_for
from mcl_lab.settings import settings_class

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
            re.search(r"^(study\.show|page\.(say|table|figure|claims))", cell.source, re.M)
        )
        assert all(
            output.output_type in ("display_data", "execute_result") for output in cell.outputs
        )
        if any(tag.startswith("nbval") for tag in cell.metadata.tags):
            assert cell.source == 'page.table(report.times(), "Time elapsed.")', (
                "only timings may escape nbval"
            )


@pytest.mark.slow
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


def test_each_finding_in_the_readme_is_a_stored_sentence():
    assert (ROOT / "book/headline.png").read_bytes() == execute.headline(ROOT / "notebooks")
    stored = [
        ast.literal_eval(text)
        for name in NOTEBOOKS
        for cell in nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
        for output in cell.get("outputs", [])
        if "scrapbook" in output.metadata
        for text in output.data.values()
    ]
    section = (ROOT / "README.md").read_text(encoding="utf-8").split("## Findings")[1]
    findings = section.split("\n## ")[0].split("\n- ")[1:]
    assert len(findings) > 3
    for finding in findings:
        assert " ".join(finding.partition(":** ")[2].split()) in stored


@pytest.mark.slow
def test_the_front_pages_example_prints_what_it_shows(tmp_path):
    front = (ROOT / "book/index.md").read_text(encoding="utf-8")
    code, shown = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", front, re.S).groups()
    (tmp_path / "example.py").write_text(code)
    result = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == (shown, "")
