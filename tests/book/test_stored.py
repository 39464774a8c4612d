import os
import re
import subprocess
import sys

import nbformat
import pytest

from mcl_lab import sources
from mcl_lab.runner import execute, stored
from mcl_lab.runner.parameters import plan
from mcl_lab.tools import TOOLS, settings_class

ROOT = sources.root()
NOTEBOOKS = sources.notebooks()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_in_the_contents_and_its_findings_are_for_its_code(name):
    assert f"file: notebooks/{name}\n" in (ROOT / "_toc.yml").read_text(
        encoding="utf-8"
    )
    notebook = sources.read_source(sources.locate(name))
    if any(sources.has_tag(cell, sources.FINDINGS) for cell in notebook.cells):
        checksum = sources.checksum(notebook)
        cure = f"read the findings again, then set findings_for: {checksum}"
        assert not sources.is_edited(notebook), cure


@pytest.mark.parametrize("name", TOOLS)
def test_a_tools_page_shows_the_defaults_of_its_python_call(name):
    defaults = settings_class(name)().model_dump(exclude={"output_dir"})
    assert plan(name, {}).values == defaults


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_notebook_matches_its_source_and_has_compared_outputs(name):
    assert stored.is_current(ROOT / f"notebooks/{name}.py"), "run `mcl run --all`"
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in cells)
    kinds = {output.output_type for cell in cells for output in cell.outputs}
    assert kinds and kinds <= {"display_data", "execute_result"}
    for cell in cells:
        if any(tag.startswith("nbval") for tag in cell.metadata.get("tags", [])):
            shown = re.findall(r'study\.show\("(\w+)', cell.source)
            assert shown == ["times"], "only timings may escape nbval"


@pytest.mark.long
def test_nbval_fails_when_an_algorithm_changes(tmp_path):
    # Loaded by the kernel at start: ties no longer go to both views.
    (tmp_path / "profile_default/startup").mkdir(parents=True)
    (tmp_path / "profile_default/startup/mutate.py").write_text(
        "import numpy, mcl.max_coupling.iterative as module\n"
        "module.at_maximum = lambda grades: "
        "numpy.arange(2) == grades.argmax(axis=1)[:, None]\n"
    )
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-rf",
        "notebooks/max_coupling.ipynb",
    ]
    result = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout


def test_the_figures_of_the_prose_pages_are_the_stored_ones():
    for figure in (ROOT / "book").glob("*.png"):
        name = figure.name.partition("-")[0]
        figures = execute.figures(
            name, nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4)
        )
        assert figure.read_bytes() == figures[figure.stem]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_has_short_visible_cells_and_links_only_where_links_work(name):
    for cell in sources.read_source(sources.locate(name)).cells:
        if cell.cell_type == "code":
            assert not re.search(r"^(from|import) mcl\._", cell.source, re.M)
            if not sources.has_tag(cell, "hide-input", "remove-input", "parameters"):
                assert len(cell.source.splitlines()) <= 30, cell.source
        elif not sources.has_tag(cell, sources.BOOK_ONLY):
            assert not re.search(r"\]\((?!http|#)", cell.source), (
                "a run's page has no neighbours"
            )


@pytest.mark.slow
def test_the_readmes_example_prints_what_it_shows(tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, shown = re.search(
        r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S
    ).groups()
    (tmp_path / "example.py").write_text(code)
    result = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == (shown, "")
