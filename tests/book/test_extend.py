"""Every edit and command of extend.md does what the page says."""

import ast
import builtins
import re
import shlex
import symtable
from functools import cache
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from mcl_lab import sources
from tests.pages import run_page, variables

PAGE = (sources.root() / "book/extend.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"^uv run mcl run table1 (.*) -o ", PAGE, re.M)
SMALL = {
    "table1": {
        "pairs": "esl-esl",
        "train_shares": 0.5,
        "protocols": "pair_first",
        "sample_factor": 0.2,
        "svm_c": 10,
        "svm_gamma": 0.2,
    },
    "pollen": {
        "taxa": "[alnus, betula, carpinus]",
        "rounds": 2,
        "selection": "per_view",
        "labels_per_class": 15,
        "independent_views": False,
    },
}
# For each edit: words that its page and its LaTeX must then hold, and must lack.
WORDS = {
    "Add a method": (["batch neighbours", "plain neighbours"], []),
    "Change the metric": (["accuracy", "higher is better"], ["MAE", "error"]),
    "Vary a setting of your own": (["noise = 0.0", "noise = 0.2"], []),
    "Add a rule": (["your rule"], []),
    "Use other data": (["handwritten digits"], ["stand-in", "alnus"]),
}


def edits():
    """Each edit's title, with its notebook and its diffs."""
    found = {}
    for part in re.split(r"^## ", PAGE, flags=re.M):
        notebook = re.search(r"These edits are for \[`(\w+)`", part)
        for section in re.split(r"^### ", part, flags=re.M)[1:] if notebook else []:
            diffs = re.findall(r"```diff\n(.*?)```", section, re.S)
            found[section.partition("\n")[0]] = notebook[1], diffs
    return found


def edited(name, diffs, folder):
    text = sources.locate(name).read_text(encoding="utf-8")
    for diff in diffs:
        lines = diff.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if line[0] in " -")
        after = "".join(line[1:] for line in lines if line[0] in " +")
        assert text.count(f"\n{before}") == 1, before
        text = text.replace(f"\n{before}", f"\n{after}")
    (folder / "mine.py").write_text(text, encoding="utf-8")
    return folder / "mine.py"


def outputs(source, name, folder):
    page = variables(source, **SMALL[name], repeats=1, n_jobs=1, output_dir=str(folder))
    return SimpleNamespace(
        shown=page.shown,
        latex=(folder / f"{name}.tex").read_text(encoding="utf-8"),
        results=pd.read_csv(folder / "results.csv"),
        parameters=yaml.safe_load((folder / "parameters.yml").read_bytes()),
    )


@pytest.fixture(scope="module")
def unedited(tmp_path_factory):
    return cache(lambda name: outputs(name, name, tmp_path_factory.mktemp(name)))


@pytest.mark.long
@pytest.mark.parametrize("title", edits())
def test_an_edit_reaches_every_output(title, unedited, tmp_path):
    name, diffs = edits()[title]
    before = unedited(name)
    after = outputs(edited(name, diffs, tmp_path), name, tmp_path / "out")
    assert not after.results.equals(before.results)

    present, absent = WORDS.get(title, ([], []))
    for text in ("shown", "latex"):
        assert getattr(after, text) != getattr(before, text)
        assert all(words in getattr(after, text) for words in present)
        assert not any(words in getattr(after, text) for words in absent)

    if title == "Change the metric":
        assert after.results.columns[-1] == "accuracy"
    if title == "Vary a setting of your own":
        assert after.parameters["noise_levels"] == [0, 0.2]
        batch = after.results.query("method == 'batch'")
        # With one candidate, batch draws nothing, so only the labels can differ.
        assert batch.groupby("noise").mae.mean().nunique() == 2


def only_shows(cell):
    """Whether a cell ends by showing something, and is not the loop."""
    statements = ast.parse(cell.source).body if cell.cell_type == "code" else []
    calls = [ast.unparse(statement) for statement in statements]
    shows = any("study.show(" in call for call in calls)
    ends_in_a_value = statements and isinstance(statements[-1], ast.Expr)
    return (shows or ends_in_a_value) and not any("study.map(" in c for c in calls)


@pytest.mark.parametrize("name", SMALL)
def test_no_cell_needs_a_cell_that_only_shows_something(name):
    cells = sources.read_source(sources.locate(name)).cells
    assert sum(map(bool, map(only_shows, cells))) >= 3

    defined = set(dir(builtins))
    for cell in cells:
        if cell.cell_type == "code":
            made, read = global_names(cell.source)
            assert read <= defined | made, cell.source
            if not only_shows(cell):
                defined |= made


def global_names(code):
    """The names that a cell sets, and those that it or its functions read."""
    scopes = [symtable.symtable(code, "cell", "exec")]
    symbols = scopes[0].get_symbols()
    made = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    read = set()
    for scope in scopes:
        scopes.extend(scope.get_children())
        read |= {s.get_name() for s in scope.get_symbols() if s.is_global()}
    return made, read


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "method", "title"),
    [(0, "forest.py:make", "batch forests"), (1, "likelihood", "likelihood")],
)
def test_the_recipes_work_with_their_own_parameters(
    number, method, title, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    script = re.search(r"```python\n(.*?)```", PAGE, re.S)[1]
    (tmp_path / "forest.py").write_text(script)
    wine = {"grade": [3, 4, 5] * 8, "acid": [0.5, 2.5] * 12, "subject": [*"abcdef"] * 4}
    pd.DataFrame(wine).to_csv("wine.csv", index=False)

    words = shlex.split(COMMANDS[number])
    given = dict(zip(words[1::3], words[2::3], strict=True))
    smaller = {"repeats": 1, "train_shares": 0.1, "protocols": "rows_once", "n_jobs": 1}
    run_page("table1", **given | smaller, output_dir=".")
    assert method in set(pd.read_csv("results.csv").method)
    assert title in (tmp_path / "table1.tex").read_text()
