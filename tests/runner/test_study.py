"""What a notebook gets from `start`, `map`, `save` and `read_run`."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

import mcl_lab
from mcl_lab import history, sources
from mcl_lab.comparisons import ERROR, compare

PARAMETERS = """\
# The experiment
seed = 0  # fixes every draw
sizes = [1, 10]
mine = False
output_dir = "out"
"""
START = 'study = mcl_lab.start("mine", globals())'
LOOP = "study.save(results=study.map(lambda size: [{'value': seed}], size=sizes))"


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """A function that runs cells, keeping them as a kernel does."""
    monkeypatch.chdir(tmp_path)
    namespace = {"In": [""], "mcl_lab": mcl_lab}

    def run(*cells):
        for cell in cells:
            namespace["In"].append(cell)
            exec(cell, namespace)
        return namespace

    return run


@pytest.fixture
def live(kernel, monkeypatch):
    monkeypatch.setattr(history, "is_live", lambda: True)
    return kernel


@pytest.fixture
def study():
    return mcl_lab.start("mine", {})


def recorded():
    return yaml.safe_load(Path("out/parameters.yml").read_bytes())


def test_papermills_text_is_converted_and_a_students_parameter_is_recorded(kernel):
    injected = '# Parameters\nsizes = "[0.5]"\nmine = "true"\n'
    kernel("import math\nTAU = 6.28", PARAMETERS, injected, START, "later = 1", LOOP)
    assert recorded() == {"seed": 0, "sizes": [0.5], "mine": True}


def test_papermill_may_not_add_a_name(kernel):
    with pytest.raises(ValueError, match="Did you mean 'sizes'"):
        kernel(PARAMETERS, "# Parameters\nsize = 1\n", START)


def test_a_person_may_edit_the_parameters_cell_and_run_it_again(live):
    cell = f"# Parameters\n{PARAMETERS}"
    live(cell, f"{cell}\nmore = 2", START, LOOP)
    assert recorded()["more"] == 2


def test_the_values_behind_the_results_are_recorded(live):
    live(PARAMETERS, START, "seed = 1", LOOP, "seed = 2", "study.save(table='tex')")
    assert recorded()["seed"] == 1
    live(LOOP)
    assert recorded()["seed"] == 2 == pd.read_csv("out/results.csv").value[0]


def test_a_loop_that_is_run_again_leaves_nothing_of_its_earlier_run(live):
    study = live(PARAMETERS, START, LOOP, "study.save(table='tex')")["study"]
    errors = pd.Series([1.0, 2, 4])
    study.show("gone", "", [compare(errors, errors / 2, ERROR, "a setting")])
    later = {"table.tex", "comparisons.csv"}
    assert later < {file.name for file in Path("out").iterdir()}
    live(LOOP)
    assert not later & {file.name for file in Path("out").iterdir()}


def test_any_value_may_lie_on_an_axis(study):
    rules = [lambda n: n, lambda n: -n]
    rows = study.map(
        lambda rule, shape, name: [{"value": rule(shape[0])}] * 2,
        rule=rules,
        shape=[(1, 2)],
        name={"key": "value"},
    )
    assert rows.value.tolist() == [1, 1, -1, -1]
    assert rows["shape"].tolist() == [(1, 2)] * 4 and set(rows.name) == {"key"}
    assert rows.rule[3] is rules[1]


@pytest.mark.parametrize("values", [[], "text", 3])
def test_an_axis_without_values_is_refused(study, values):
    with pytest.raises(ValueError, match=r"^method "):
        study.map(lambda method: [{}], method=values)


def test_a_bad_value_fails_before_the_long_work(study, capsys):
    def task(method, repeat):
        print("ran")
        return [{"value": {"good": 1}[method]}]

    with pytest.raises(KeyError, match="bad"):
        study.map(task, method=["good", "bad"], repeat=range(50))
    assert capsys.readouterr().out.count("ran") == 2


def test_a_task_cannot_change_what_the_next_one_sees(study):
    seen = []
    rows = study.map(lambda n: [{"before": len(seen), "": seen.append(n)}], n=range(3))
    assert rows.before.tolist() == [0, 0, 0] and rows.n.tolist() == [0, 1, 2]


def test_the_books_run_and_an_earlier_releases_are_read_alike(study):
    books = study.read_run("pollen")
    earlier = study.read_run("pollen", sources.root() / "tests/released/80aa211/pollen")
    assert (books.is_books, earlier.is_books) == (True, False)
    assert books.parameters.keys() == earlier.parameters.keys()
    assert earlier.parameters["selection"] == ["most_confident"]
    assert earlier.parameters["independent_views"] is False
    assert set(earlier.table("results").labels_per_class) == {15}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("protocol: table1", "protocol: pollen", "a run of pollen, and not of table1"),
        ("format: 1", "format: 1\nedited: true", "edited notebook"),
        ("sha256: {}", "sha256: {table1.py: 0}", "edited notebook"),
    ],
)
def test_another_pages_run_or_an_edited_one_is_refused(
    study, old, new, message, tmp_path
):
    with pytest.raises(FileNotFoundError, match="no folder"):
        study.read_run("table1", tmp_path / "run")
    shutil.copytree(sources.root() / "tests/released/80aa211/table1", tmp_path / "run")
    record = tmp_path / "run/provenance.yml"
    record.write_text(record.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        study.read_run("table1", tmp_path / "run")


def test_a_kernel_knows_whether_it_ran_the_books_code():
    notebook = sources.read_source(sources.locate("pollen"))
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert not history.is_edited("pollen", {"In": ["", *cells[:-1]]})
    assert history.is_edited("pollen", {"In": [*cells[:-1], f"{cells[-1]}\nx = 1"]})
