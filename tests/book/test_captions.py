import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mcl_lab import page, sources
from mcl_lab.runner import standalone
from mcl_lab.study import Study

TABLE = pd.DataFrame({"error": [0.25]}, index=["batch"])
# The papers' own are "the paper's Table 1", "paper B's Figure 3" or "its Table 2".
REFERENCE = re.compile(
    r"(\b(?:paper(?:\s+[AB])?['’]s|its)\s+\[?)?\b((?:Figure|Table)\s+\d+)",
    re.IGNORECASE,
)


@pytest.fixture
def outputs(monkeypatch):
    """What a cell would store of all that is shown."""
    stored = []

    def display(data, metadata=None, raw=True):
        data = data | {"image/png": "AA"} if "image/png" in data else data
        stored.append(new_output("display_data", data, metadata=metadata or {}))

    monkeypatch.setattr(page, "display", display)
    return stored


def as_page(outputs, *tags):
    cell = new_code_cell("", outputs=outputs, metadata={"tags": list(tags)})
    notebook = sources.with_result_first(new_notebook(cells=[cell]))
    html = standalone.as_html(notebook, Path("mine.py"), "")
    return BeautifulSoup(html, "html.parser")


def own_references(prose):
    found = REFERENCE.findall(prose)
    return {" ".join(label.title().split()) for whose, label in found if not whose}


def test_a_name_keeps_the_number_of_its_first_showing(outputs):
    study = Study(None)
    study.show("nothing", "Empty.", TABLE[:0])
    for name in ("errors", "times", "errors"):
        study.show(name, f"The {name}.", TABLE)
    study.show("times", "A plot.", plt.figure(figsize=(1, 1)))
    assert [caption.text for caption in as_page(outputs).select("p")] == [
        "Table 1. The errors.",
        "Table 2. The times.",
        "Table 1. The errors.",
        "Figure 1. A plot.",
    ]


def test_a_headline_keeps_its_caption_and_its_link(outputs):
    figure = plt.figure(figsize=(1, 1))
    Study(None).show("curves", "<i>Säure</i>.", figure, data="my runs", wide=True)
    shown = as_page(outputs, "headline")
    caption = "Figure 1. <i>Säure</i>."
    assert [image["alt"] for image in shown.select("img")] == [caption] * 2
    texts = [paragraph.text for paragraph in shown.select(".wide")]
    assert texts == [f"{caption} Data: my runs.csv."] * 2
    assert [link["href"] for link in shown.select("a")] == ["my%20runs.csv"] * 2


def test_a_headline_comes_before_the_section_of_the_first_code():
    prose = [new_markdown_cell("# A page"), new_markdown_cell("## The parameters")]
    headline = new_code_cell("show()", metadata={"tags": ["headline"]})
    notebook = new_notebook(cells=[*prose, new_code_cell("seed = 0"), headline])
    shown = [cell.source for cell in sources.with_result_first(notebook).cells]
    assert shown == ["# A page", "show()", "## The parameters", "seed = 0", "show()"]


def test_a_folded_table_is_closed_and_still_has_text_to_compare(outputs):
    Study(None).show("errors", "All errors.", TABLE, folded=True)
    details = as_page(outputs).details
    assert details.summary.text == "Table 1. All errors."
    assert details.table and not details.has_attr("open")
    assert "0.25" in outputs[0].data["text/plain"]


def test_the_papers_own_tables_are_not_ours():
    prose = "Paper B's\nFigure 3 and the paper's Table 1 differ from our Table\n2."
    assert own_references(prose) == {"Table 2"}


@pytest.mark.parametrize("name", sources.notebooks())
def test_what_the_prose_and_the_captions_refer_to_exists(name):
    cells = nbformat.read(sources.locate(name).with_suffix(".ipynb"), 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    html = "".join(
        output.get("data", {}).get("text/html", "")
        for cell in cells
        for output in cell.get("outputs", [])
    )
    captioned = set(re.findall(r"<b>((?:Figure|Table) \d+)\.</b>", html))
    assert own_references(prose) <= captioned
    for file in page.DATA_FILE.findall(html):
        assert (sources.root() / "book/results" / name / file).is_file()
