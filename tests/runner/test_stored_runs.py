"""The stored notebooks of a small book, and when they are made again."""

import nbformat
import pytest

from mcl_lab import sources
from mcl_lab.runner import edition, stored
from tests.runner.commands import contents, small_book, write_notebook

START = "import mcl_lab\nstudy = mcl_lab.start('{}', globals())"
SAVES = "import pandas\nstudy.save(results=pandas.DataFrame({'n': [2 * n]}))"
READS = (
    "run = study.read_run('mine', run)\nprint(run.table('results').n[0], run.is_books)"
)


@pytest.fixture
def book(tmp_path):
    return small_book(tmp_path, "mine", "mine_claims")


def page(source):
    notebook = nbformat.read(source.with_suffix(".ipynb"), 4)
    return nbformat.writes(stored.as_shown(source, notebook))


@pytest.mark.long
def test_a_page_of_claims_follows_its_experiment(book):
    experiment, claims = (
        book / "notebooks/mine.py",
        book / "notebooks/mine_claims.py",
    )
    cells = START.format("mine"), SAVES
    write_notebook(experiment, "n = 21\noutput_dir = ''", *cells, stamp=True)
    cells = START.format("mine_claims"), READS
    write_notebook(claims, "run = ''\noutput_dir = ''", *cells, stamp=True)
    stored.refresh(experiment)
    stored.refresh(claims)
    files = contents(book / "book/results/mine")
    assert files == {"results.csv": b"n\n42\n", "parameters.yml": b"n: 21\n"}
    assert stored.is_current(claims)
    assert "42 True" in page(claims) and "It doubles" in page(claims)

    edition.set_defaults(experiment, {"n": 22})
    stored.refresh(experiment)
    assert not stored.is_current(claims)
    stored.refresh(claims)
    assert "44 False" in page(claims) and "It doubles" not in page(claims)

    experiment.write_text(experiment.read_text().replace("2 * n", "3 * n"))
    stored.refresh(claims)
    assert "has been edited" in page(claims) and "44 False" not in page(claims)


def test_the_front_page_gets_no_verdict_on_an_edited_experiment(monkeypatch):
    monkeypatch.setattr(stored, "has_nothing_to_judge", lambda source: True)
    [_, shared] = nbformat.reads(page(sources.locate("table1_claims")), 4).cells
    texts = {
        out.metadata.scrapbook.name: [*out.data.values()] for out in shared.outputs
    }
    assert texts["A1_verdict"] == ["'not judged'"] and "A1_claim" in texts
