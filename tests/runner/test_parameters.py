import subprocess
import sys
from unittest import mock

import jupytext
import pytest
import yaml

from mcl_lab import sources, start
from mcl_lab.assignments import declared
from mcl_lab.cli import main
from mcl_lab.comparisons import ERROR
from mcl_lab.earlier import as_today
from mcl_lab.records import read_parameters
from mcl_lab.runner import edition, runs
from mcl_lab.runner.parameters import as_typed, plan
from tests.pages import definitions
from tests.runner.commands import arguments, write_notebook

OWN = """\
import os
n: int = 3  # rows, # included
rate = 0.5
on = False
word = "é"  # any text
sizes = [
    1,
    2,
]  # of each
shape = (1, 2)
names = ["a"]
empty = []
nothing = None
seed = int("3")
home = os.sep
late = defined_elsewhere
"""


def test_list_explains_every_parameter(capsys):
    assert main(["list"]) == 0
    listing = capsys.readouterr().out
    assert "ruff" not in listing and "fmt:" not in listing
    for name in sources.notebooks():
        parameters = sources.describe(name)[1]
        del parameters["output_dir"]
        for parameter in parameters.values():
            assert parameter.meaning and parameter.meaning in listing
            assert "=" not in parameter.meaning, "papermill cannot read such a line"


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["--help", "list", "run pollen -p repeat 2 -o unused"]
)
def test_quick_commands_load_no_numerical_library(command, tmp_path):
    code = "import sys, mcl_lab.cli\ntry: mcl_lab.cli.main()\n"
    code += "finally: print('loaded', *sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code, *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    loaded = set(result.stdout.splitlines()[-1].split())
    assert "mcl_lab.cli" in loaded and not loaded & {
        "sklearn",
        "scipy",
        "pandas",
        "sphinx",
    }


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("tabel1", {}, "Did you mean 'table1'"),
        ("nowhere.ipynb", {}, "no file"),
        ("pollen", {"repeat": 2}, "Did you mean 'repeats'"),
        ("pollen", {"repeats": "ten"}, "repeats = 'ten'"),
        ("pollen", {"repeats": 2.5}, "integer"),
        ("pollen", {"repeats": 0}, "greater than or equal to 1"),
        ("pollen", {"n_jobs": 0}, "-1 for every core"),
        ("pollen", {"labels_per_class": "[15, 15]"}, "listed twice"),
        ("pollen", {"labels_per_class": "[15"}, "expected a list"),
        ("pollen", {"output_dir": "here"}, "with -o"),
        ("table1", {"methods": "mine.py"}, "name the function too"),
        ("table1", {"pairs": "[]"}, "at least 1"),
        ("own_data", {"data": "mine.csv"}, "needs label"),
        (
            "own_data",
            {"data": "mine.csv", "label": "y", "views": "[[a], [b]]"},
            "no file",
        ),
    ],
)
def test_refused_before_a_kernel_starts(
    name, parameters, message, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(runs, "execute", None)
    assert_refused_in_one_line(name, parameters, message, tmp_path, capsys)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("pollen", {"images": "nowhere"}, "no folder"),
        ("pollen", {"taxa": "[alnus, qercus]"}, "Did you mean 'quercus'"),
        ("pollen", {"taxa": "alnus"}, "Two or more"),
        ("pollen", {"labels_per_class": 99}, "only 98 rows"),
        ("pollen", {"crop": 1}, "crop needs images"),
        ("dependence", {"taxa": "[alnus, oak]"}, "Unknown taxon 'oak'"),
        ("choices", {"labels_per_class": "500", "pairs": "esl-esl"}, "500"),
        ("table1", {"pairs": "[esl-els]"}, "Did you mean 'esl"),
        ("worst_part", {"train_bridges": 100}, "cannot exceed train_bridges"),
        ("worst_part", {"train_crashes": 100}, "from 200"),
        ("mammography", {"n_samples": 9}, "10 or more"),
    ],
)
def test_refused_before_the_experiment(name, parameters, message):
    with pytest.raises((ValueError, OSError), match=message):
        definitions(name, **parameters)


@pytest.mark.long
def test_a_notebooks_own_refusal_is_one_line_too(tmp_path, capsys):
    assert_refused_in_one_line(
        "table1", {"pairs": "esl-els"}, "Did you mean", tmp_path, capsys
    )


def assert_refused_in_one_line(name, parameters, message, tmp_path, capsys):
    assert main(arguments(name, tmp_path / "runs/out", **parameters)) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", sources.notebooks())
def test_jupytext_gives_papermill_a_kernel(name):
    assert jupytext.read(sources.locate(name)).metadata.kernelspec.name == "python3"


def test_text_is_converted_to_each_parameters_type():
    typed = {"C": "1e-3", "joint_view": "false", "labels_per_class": "5"}
    assert plan("pollen", typed).changed == {"C": 0.001, "labels_per_class": [5]}
    assert plan("table1", {"svm_c": "[0.5, 2]"}).changed == {"svm_c": [0.5, 2]}
    assert plan("choices", {"taxa": "[1, no]"}).changed == {"taxa": ["1", "no"]}
    assert plan("own_data", {"grades": "[no, yes, 01]"}).settings.grades == [
        "no",
        "yes",
        "01",
    ]
    with pytest.raises(ValueError, match="true or false"):
        plan("pollen", {"repeats": True})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_parameters_file_as_editors_save_it(encoding, tmp_path):
    (tmp_path / "p.yml").write_bytes(
        "label: Säure \r\n\r\nseed: 01\r\n".encode(encoding)
    )
    assert read_parameters(tmp_path / "p.yml") == {"label": "Säure", "seed": "01"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"seed: 1\nC: 2\n'seed': 3", "sets seed again on line 3"),
        (b"pollen:\n  C: 1\n  C: 2", "sets C again on line 3"),
        (b"label: S\xe4ure", "not UTF-8"),
        (b"seed = 1", "`name: value`"),
    ],
)
def test_a_doubtful_parameters_file_is_refused(text, message, tmp_path):
    (tmp_path / "p.yml").write_bytes(text)
    with pytest.raises(ValueError, match=message):
        read_parameters(tmp_path / "p.yml")


@pytest.fixture
def mine(tmp_path):
    return str(write_notebook(tmp_path / "mine.py", OWN))


def test_a_readers_parameters_are_listed_without_running_them(mine):
    title, parameters, _ = sources.describe(mine)
    assert title == "Mine"
    assert [parameters[key][:2] for key in ("n", "word", "sizes", "seed")] == [
        (3, "rows, # included"),
        ("é", "any text"),
        ([1, 2], "of each"),
        (..., ""),
    ]


def test_a_readers_parameters_take_their_defaults_type_and_replay(mine, tmp_path):
    typed = {
        "n": "4",
        "rate": "1e-3",
        "on": "True",
        "word": "007",
        "sizes": "5",
        "names": "[1, no]",
    }
    typed |= {"empty": "[.5, Oak]", "nothing": "2", "late": "x"}
    job = plan(mine, typed)
    assert job.changed == {
        **{
            "n": 4,
            "rate": 0.001,
            "on": True,
            "word": "007",
            "sizes": [5],
            "names": ["1", "no"],
        },
        **{"empty": [0.5, "Oak"], "nothing": 2, "late": "x"},
    }
    assert not {"seed", "home"} & job.values.keys()  # which the kernel computes
    for first in (job, plan(mine, {})):
        (tmp_path / "p.yml").write_text(yaml.safe_dump(first.values))
        assert plan(mine, read_parameters(tmp_path / "p.yml")).changed == first.changed


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n": "many"}, "n = 'many': .* number"),
        ({"sizes": "[1, b]"}, "sizes = 'b': .* number"),
        ({"on": "maybe"}, "on = 'maybe': .* boolean"),
        ({"size": "1"}, "Did you mean 'sizes'"),
    ],
)
def test_a_readers_parameters_are_checked(mine, changes, message):
    with pytest.raises(ValueError, match=message):
        plan(mine, changes)


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_a_renamed_copy_keeps_its_checks_and_may_add_a_parameter(suffix, tmp_path):
    text = sources.locate("pollen").read_text(encoding="utf-8")
    text = text.replace("\nrounds =", "\ncolour = 'red'\nsize: Mine = 1\nrounds =")
    copy = tmp_path / f"my copy{suffix}"
    jupytext.write(jupytext.reads(text, "py:percent"), copy)
    job = plan(str(copy), {"rounds": "2", "colour": "blue", "size": "3"})
    assert (job.protocol, job.changed) == (
        "pollen",
        {"rounds": 2, "colour": "blue", "size": 3},
    )
    with pytest.raises(ValueError, match="greater than or equal to 1"):
        plan(str(copy), {"repeats": "0"})


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"cells": 1}', b"\xff"])
def test_a_broken_notebook_is_named(content, tmp_path):
    (tmp_path / "bad.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match=r"bad\.ipynb is not a notebook"):
        plan(str(tmp_path / "bad.ipynb"), {})


def test_the_books_parameters_go_to_all_notebooks_or_to_one(monkeypatch):
    monkeypatch.setattr(
        sources, "notebooks", lambda: ["max_coupling", "pollen", "dependence"]
    )
    jobs = edition.plans({"rounds": "2", "pollen": {"rounds": "3", "C": "1"}})
    assert {name: job.changed for name, job in jobs.items()} == {
        "pollen": {"rounds": 3, "C": 1},
        "dependence": {"rounds": 2},
    }
    for changes, message in [
        ({"polen": {"C": "1"}}, "Did you mean 'pollen'"),
        ({"pollen": ""}, "indented lines"),
        ({"pollen": {"C": "x"}}, "pollen: C = 'x'"),
    ]:
        with pytest.raises(ValueError, match=message):
            edition.plans(changes)


def test_jupyter_book_2_is_refused_before_any_notebook_runs(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "jupyter_book").mkdir()  # which, like version 2, has no module `cli`
    (tmp_path / "jupyter_book/__init__.py").touch()
    with mock.patch.dict(sys.modules):
        for name in [name for name in sys.modules if name.startswith("jupyter_book")]:
            del sys.modules[name]
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(edition, "plans", None)
        assert main(["build", "-p", "seed", "1", "-o", str(tmp_path / "site")]) == 1
    assert "Install mcl-learn with its `book` extra" in capsys.readouterr().err


def test_new_defaults_replace_their_lines_alone(mine):
    before = sources.describe(mine)[1]
    edition.set_defaults(sources.locate(mine), {"sizes": [7], "word": "it's # ü"})
    assert {
        key: parameter[:2] for key, parameter in sources.describe(mine)[1].items()
    } == {key: parameter[:2] for key, parameter in before.items()} | {
        "sizes": ([7], "of each"),
        "word": ("it's # ü", "any text"),
    }


def test_a_pages_command_has_only_the_quotes_that_it_needs_and_gives_the_same_values():
    grades = ["1", "no", "a, b", "it's", "[x]"]
    assert as_typed(grades) == "[1, no, 'a, b', it's, '[x]']"
    assert plan("own_data", {"grades": as_typed(grades)}).values["grades"] == grades
    values = {
        "labels_per_class": [5, 10],
        "C": 1e-5,
        "joint_view": True,
        "selection": ["per_view"],
    }
    assert (
        plan("pollen", {key: as_typed(v) for key, v in values.items()}).changed
        == values
    )


def test_the_number_of_workers_changes_no_page():
    assert edition.plans({"n_jobs": "1"}) == {}
    assert not plan("pollen", {"n_jobs": "1"}).changes_results
    assert plan("pollen", {"seed": "1"}).changes_results


@pytest.mark.parametrize(
    "spelling", ["inf", ".inf", "np.inf", "Infinity", float("inf")]
)
def test_no_penalty_has_one_spelling(spelling):
    assert plan("pollen", {"C": spelling}).changed == {}
    assert plan("dependence", {"penalties": [1, spelling]}).changed == {
        "penalties": [1, float("inf")]
    }


def test_only_a_whole_earlier_file_keeps_the_earlier_learner():
    earlier = {
        key: value for key, value in plan("choices", {}).values.items() if key != "C"
    }
    assert plan("choices", earlier).changed == {"C": 10000}
    assert plan("choices", earlier | {"C": "inf"}).changed == {}
    assert plan("choices", {"seed": "0"}).changed == {}


def test_an_earlier_file_is_known_after_its_page_has_gained_more_parameters(tmp_path):
    text = sources.locate("pollen").read_text(encoding="utf-8")
    (tmp_path / "later.py").write_text(
        text.replace("\nrounds =", "\nnew = 1\nrounds ="), "utf-8"
    )
    for release in ("f8b3010", "80aa211"):
        values = read_parameters(
            sources.root() / f"tests/released/{release}/pollen/parameters.yml"
        )
        values = plan(str(tmp_path / "later.py"), values).values
        assert (values["independent_views"], values["new"]) == (False, 1)


def test_an_earlier_table_run_keeps_independent_parts():
    values = read_parameters(
        sources.root() / "tests/released/f8b3010/own_data/parameters.yml"
    )
    replayed = plan("own_data", values).values
    assert replayed["correlated"] is False
    assert plan("own_data", plan("own_data", {}).values).changed == {}


def test_a_parameter_that_has_gone_is_dropped_from_a_whole_earlier_file_alone():
    file = sources.root() / "tests/released/80aa211/pollen/parameters.yml"
    earlier = read_parameters(file)
    names = earlier.keys() - {"second_seed"}
    assert as_today("pollen", names, earlier).keys() == names
    assert "second_seed" in as_today("pollen", names, {"second_seed": "true"})


def test_a_meaning_stands_beside_its_parameter_or_above_it():
    cell = "# The model\n# how far, in\n# steps\nC = float('inf')\nn = [\n1]  # rows"
    assert declared("# A group\nn = [  # rows\n1,\n]")["n"].meaning == "rows"
    found = {name: parameter[:2] for name, parameter in declared(cell).items()}
    assert found == {"C": (float("inf"), "how far, in steps"), "n": ([1], "rows")}


def test_a_kernel_without_history_takes_no_named_tuple_for_a_parameter():
    """nbval keeps no history, so any plain value in its kernel may be a parameter."""
    namespace = {"In": [""], "ERROR": ERROR, "repeats": 2, "output_dir": ""}
    start("coupling", namespace)
    assert namespace["ERROR"] is ERROR
