"""The pages that a student copies: the teaching chapters and the two experiments."""

import ast
import inspect
import re
from functools import cache
from pkgutil import resolve_name

import nbformat
import numpy as np
import pytest

from mcl.co_training.selection import select_rows
from mcl_lab import sources
from mcl_lab.study import Study

CHAPTERS = ["max_coupling", "co_training"]
PACKAGES = ("mcl", "mcl_lab")
DIRECTIVE = re.compile(r"^\.\. auto(\w+):: ([\w.]+).*((?:\n +:.*)*)", re.MULTILINE)


@cache
def documented():
    """Every function, class and constant that the API page has an entry for."""
    page = (sources.root() / "book/api.md").read_text(encoding="utf-8")
    entries = []
    for kind, name, options in DIRECTIVE.findall(page):
        entry = resolve_name(name)
        if kind != "module":
            entries.append(entry)
        elif ":members:" in options:
            entries += [getattr(entry, member) for member in entry.__all__]
    return entries


def is_documented(dotted):
    """Whether a name such as mcl.rules.max_rule leads through modules to an entry."""
    parts = dotted.split(".")
    for length in range(1, len(parts) + 1):
        target = resolve_name(".".join(parts[:length]))
        if not inspect.ismodule(target):
            return any(target is entry for entry in documented())
    return True


def our_imports(tree):
    """The full name behind each name that is imported from our packages."""
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                imported[alias.asname or alias.name] = prefix + alias.name
    return {
        name: full for name, full in imported.items() if full.split(".")[0] in PACKAGES
    }


def internal_names(code):
    """What the code takes from our packages that the API page does not offer."""
    tree = ast.parse(code)
    imported = our_imports(tree)
    used = set(imported.values())
    internal = set()
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute):
            continue
        dotted = ast.unparse(node)
        first, _, rest = dotted.partition(".")
        if re.fullmatch(r"_[a-z]\w*", node.attr):
            internal.add(dotted)
        elif first in imported and re.fullmatch(r"[\w.]+", rest):
            used.add(f"{imported[first]}.{rest}")
        elif dotted == f"study.{node.attr}" and not hasattr(Study, node.attr):
            internal.add(dotted)
    return internal | {name for name in used if not is_documented(name)}


def test_an_internal_name_is_found():
    code = """
import mcl, mcl_lab as lab
from mcl.features.texture import DCT_MASKS
study = lab.start("page", globals())
study.show(mcl.rules.max_rule(study.settings.seed), mcl.labels.read_labels, fit._stages)
"""
    assert internal_names(code) == {
        "mcl.features.texture.DCT_MASKS",
        "mcl.labels.read_labels",
        "study.settings",
        "fit._stages",
    }


@pytest.mark.parametrize("name", [*CHAPTERS, "table1", "pollen"])
def test_a_page_that_students_copy_uses_only_the_api(name):
    cells = sources.read_source(sources.locate(name)).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert internal_names(code) == set()


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_exercise_has_a_folded_solution_whose_output_nbval_compares(name):
    cells = nbformat.read(sources.locate(name).with_suffix(".ipynb"), 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    exercises = re.findall(r"^### \d\. ", prose, re.MULTILINE)
    solutions = [cell for cell in cells if sources.has_tag(cell, "solution")]
    assert len(exercises) == len(solutions) == prose.count("<summary>Solution") == 4
    for cell in solutions:
        assert cell.outputs and sources.has_tag(cell, "hide-cell")


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("most_confident", [[0, 0, 0], [3, 1, 1]]),
        ("per_view", [[0, 0, 0], [1, 0, 1], [2, 1, 0], [3, 1, 1]]),
    ],
)
def test_the_chapters_pool_of_four_patches(selection, expected):
    view_1 = [[0.99, 0.01, 0], [0.60, 0.40, 0], [0.10, 0.90, 0], [0, 0.45, 0.55]]
    view_2 = [[0.80, 0.20, 0], [0.85, 0.15, 0], [0, 0.40, 0.60], [0, 0.95, 0.05]]
    chosen = select_rows(np.array([view_1, view_2]), selection, threshold=0.75)
    assert sorted(chosen.tolist()) == expected
