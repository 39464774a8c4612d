"""Prose cannot drift: each number that it quotes stands in a table, digit for digit."""

import re

import nbformat
import pytest

from mcl_lab import sources

ROOT = sources.root()
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
NO_RESULT = re.compile(
    r"\]\([^)]*\)|`[^`]*`|\$[^$]*\$|(Tables?|Figures?) \d( and \d)?|95% interval|× 100"
    r"|\b(19|20)\d\d\b|\b[A-Za-z]+\d\w*"
)


def numbers(text):
    """Each number, and each number with its margin. Prose puts a sign into words."""
    return {
        *re.findall(NUMBER, text),
        *re.findall(f"{NUMBER} ± {NUMBER}", " ".join(text.split())),
    }


def cells(name):
    return nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells


def in_tables(names):
    outputs = [
        o.data
        for name in names
        for cell in cells(name)
        for o in cell.get("outputs", [])
    ]
    return numbers(
        " ".join(o["text/plain"] for o in outputs if "<table" in o.get("text/html", ""))
    )


def unsupported(passage, *own_page):
    """A passage's numbers that are in no table of its page, or of a linked page."""
    linked = re.findall(r"(\w+)\.ipynb", passage)
    return numbers(NO_RESULT.sub(" ", passage)) - in_tables([*own_page, *linked])


@pytest.mark.parametrize("name", sources.notebooks())
def test_a_pages_findings_stand_in_its_tables(name):
    for cell in cells(name):
        if sources.has_tag(cell, "findings"):
            assert not unsupported(cell.source, name), cell.source


def test_a_number_that_has_drifted_is_found():
    assert unsupported("The floor is 17.9.", "table1_claims") == set()
    assert unsupported("The floor is 18.13, or 17.9 ± 77.7.", "table1_claims") == {
        *("18.13", "77.7", "17.9 ± 77.7")
    }
