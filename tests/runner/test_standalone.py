import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mcl_lab import sources
from mcl_lab.runner import standalone


def render(notebook, source, about=""):
    return BeautifulSoup(standalone.as_html(notebook, source, about), "html.parser")


@pytest.mark.parametrize("name", sources.notebooks())
def test_each_of_our_pages_stands_alone(name):
    source = sources.locate(name)
    page = render(nbformat.read(source.with_suffix(".ipynb"), 4), source)
    assert page.title.text == page.h1.text
    assert not page.select("script[src], link, .math code")
    for image in page.select("img"):
        assert image["src"].startswith("data:image/") and " " in image["alt"]
    for link in page.select("a[href]:not(.data-file)"):
        assert link["href"].startswith("http") or page.find(id=link["href"][1:]), link
    for code in page.select("pre, code"):
        code.decompose()
    assert not re.search(r"\\[a-z]{2,}|:::|\{\w+\}", page.main.text), (
        "raw LaTeX or MyST"
    )


def test_a_readers_cells_and_text(tmp_path):
    (tmp_path / "my plot.png").write_bytes(b"png")
    outputs = [
        new_output("stream", text="<b>Säure"),
        new_output("display_data", {"image/png": "AA"}),
    ]
    cells = [
        new_markdown_cell(
            "# A & B\n[next](a.ipynb#b), [web](https://a.b) ![it](<my plot.png>) $x^2$"
        ),
        new_markdown_cell("the book's command", metadata={"tags": ["book-only"]}),
        new_code_cell("1 < 2", outputs=outputs),
        new_code_cell("folded", metadata={"tags": ["hide-input"]}),
    ]
    about = standalone.about("mcl run <x>", {"label": "Säure"}, ["a b.csv"])
    page = render(new_notebook(cells=cells), tmp_path / "mine.py", about)
    assert page.p.text.startswith("next, web") and page.select("math msup")
    assert [a["href"] for a in page.select("a")] == [
        "https://a.b",
        "a%20b.csv",
        "parameters.yml",
    ]
    assert [image["src"][22:] for image in page.select("img")] == ["cG5n", "AA"]
    shown = [pre.text for pre in page.select("pre")]
    assert shown == ["1 < 2", "<b>Säure", "mcl run <x>", "label: Säure"]
    assert "book's command" not in page.text
