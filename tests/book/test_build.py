"""The book's extensions and `mcl build`, mostly on a book of two pages."""

import re
import shutil
import subprocess

import nbformat
import pytest
from bs4 import BeautifulSoup

from mcl_lab import sources
from mcl_lab.cli import main
from mcl_lab.runner import edition, stored
from tests.runner.commands import BIN, contents, write_notebook

pytestmark = pytest.mark.long
FRONT = """# Front
{src}`max_coupling/iterative.py::MaxCoupledClassifier.fit`

```{eval-rst}
.. autoclass:: mcl.MaxCoupledClassifier
```
"""
ONE_PAIR = """
table1:
  {pairs: esl-esl, protocols: pair_first, repeats: 2, sample_factor: 0.1, n_jobs: 1}
coupling: {pairs: esl-esl, single_shares: 0.4, repeats: 2, svm_repeats: 1, n_jobs: 1}
"""
SAVES = "open(f'{output_dir}/results.csv', 'w').write(str(n))\nprint(1234 * n)"


@pytest.fixture
def book(tmp_path, monkeypatch):
    folder = tmp_path / "small"
    pages = shutil.ignore_patterns("*.md")
    shutil.copytree(sources.root() / "book", folder / "book", ignore=pages)
    for file in ("_config.yml", "CHANGELOG.md", "README.md"):
        shutil.copy(sources.root() / file, folder)
    (folder / "book/index.md").write_text(FRONT)
    toc = "format: jb-book\nroot: book/index\nchapters: [file: notebooks/mine]"
    (folder / "_toc.yml").write_text(toc)
    (folder / "notebooks").mkdir()
    shutil.copy(sources.root() / "notebooks/jupytext.toml", folder / "notebooks")
    monkeypatch.chdir(folder)
    return folder


def write_page(book, code):
    return write_notebook(
        book / "notebooks/mine.py", "n = 5678  # any\noutput_dir = ''", code
    )


def build():
    command = [BIN / "jupyter-book", "build", "book", "-W"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_cell_that_raises_fails_the_build(book):
    write_page(book, "raise KeyError('spanner')")
    result = build()
    assert result.returncode != 0 and "spanner" in result.stderr + result.stdout


def test_an_edit_is_rerun_and_links_follow_the_repository(book, monkeypatch):
    write_page(book, SAVES)
    monkeypatch.setenv("GITHUB_REPOSITORY", "someone/mcl")
    monkeypatch.setenv("GITHUB_SHA", "abc")
    result = build()
    assert result.returncode == 0, result.stderr
    site = book / "_build/html"
    page = (site / "notebooks/mine.html").read_text(encoding="utf-8")
    for expected in (
        "7006652",
        "https://github.com/someone/mcl/edit/main/notebooks/mine.py",
        "https://mybinder.org/v2/gh/someone/mcl/main?urlpath=lab/tree/notebooks/mine.ipynb",
        "https://colab.research.google.com/github/someone/mcl/blob/colab/mine.ipynb",
        "_sources/notebooks/mine.ipynb",
        'href="../results/mine/results.csv"',
    ):
        assert expected in page
    install = nbformat.read(book / "_build/colab/mine.ipynb", 4).cells[1].source
    assert '"mcl-learn[notebooks] @ git+https://github.com/someone/mcl@abc"' in install

    front = (site / "book/index.html").read_text(encoding="utf-8")
    assert front.count('href="../source/mcl/max_coupling/iterative.html#line-') == 2
    assert 'href="#mcl.MaxCoupledClassifier">API' in front
    line = front.partition("iterative.html#line-")[2].partition('"')[0]
    code = (
        (sources.PACKAGE.parents[1] / "mcl/max_coupling/iterative.py")
        .read_text(encoding="utf-8")
        .split("\n")
    )
    assert "def fit(" in code[int(line) - 1]


def test_one_file_of_parameters_rebuilds_the_book_and_leaves_its_sources(
    book, tmp_path
):
    stored.refresh(write_page(book, SAVES))
    before, site = contents(book), tmp_path / "site"
    (tmp_path / "lecture.yml").write_text("mine:\n  n: 1000\n")
    assert main(["build", "-f", str(tmp_path / "lecture.yml"), "-o", str(site)]) == 0
    page = (site / "notebooks/mine.html").read_text(encoding="utf-8")
    assert "1234000" in page and "mine (n: 1000)" in page and "5678" not in page
    assert (site / "results/mine/results.csv").read_text() == "1000"
    assert (site / "index.html").is_file() and contents(book) == before
    assert main(["build", "-o", str(book)]) == 1 and contents(book) == before


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The whole book, with two pages rerun, as someone/made-up would host it."""
    folder, call = tmp_path_factory.mktemp("published"), subprocess.call

    def build_strictly(command, cwd, **options):
        assert call([*command, "-W"], cwd=cwd, **options) == 0
        shutil.copytree(cwd / "_build/colab", folder / "colab")

    (folder / "lecture.yml").write_text(ONE_PAIR)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_REPOSITORY", "someone/made-up")
        patch.setattr(edition.subprocess, "call", build_strictly)
        assert (
            main(
                ["build", "-f", str(folder / "lecture.yml"), "-o", str(folder / "site")]
            )
            == 0
        )
    return folder


def parsed(file):
    return BeautifulSoup(file.read_bytes(), "html.parser")


def test_a_book_of_one_pair_and_one_protocol_speaks_of_no_others(published):
    for name in ("book/index", "notebooks/table1", "notebooks/coupling"):
        page = parsed(published / f"site/{name}.html").article
        for code in page.select(".cell_input"):
            code.decompose()
        text = " ".join(page.get_text().split()).lower()
        assert not re.findall(r"6 pairs|batch 5\.2%|24\.8\.|book's run found", text), (
            name
        )
        assert ("a1. the batch method" if name == "book/index" else "esl-esl") in text


def test_the_banner_names_only_the_pages_that_lost_their_findings(published):
    for name, has_findings in {"pollen": True, "table1_claims": False}.items():
        shown = nbformat.read(published / f"site/_sources/notebooks/{name}.ipynb", 4)
        first = next(c for c in shown.cells if sources.has_tag(c, sources.FINDINGS))
        words = re.findall(r"[a-z ]{25,}", first.source)[0]
        page = parsed(published / f"site/notebooks/{name}.html")
        assert (words in page.article.get_text()) == has_findings
    banner = page.select_one(".bd-header-announcement summary").text
    assert "parameters: coupling, table1. Findings are left out there" in banner


def test_the_colab_copies_link_to_the_published_pages_and_pictures(published):
    copies = [nbformat.read(file, 4) for file in (published / "colab").iterdir()]
    prose = [
        cell.source
        for copy in copies
        for cell in copy.cells
        if cell.cell_type == "markdown"
    ]
    links = set(
        re.findall(r"\](?:\(|: (?=\S+$))([^#)][^)\s]*)", "\n".join(prose), re.M)
    )
    site = "https://someone.github.io/made-up/"
    assert f"{site}_static/views-agree.svg" in links
    for link in links:
        assert link.startswith("https://"), link
        if link.startswith(site):
            file, _, anchor = link.removeprefix(site).partition("#")
            text = (published / "site" / file).read_text(encoding="utf-8")
            assert not anchor or f'id="{anchor}"' in text, link


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of jupyter-book's imports
def test_a_bad_parameter_of_any_page_stops_the_build_before_the_first_runs(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(stored, "refresh", lambda *_: pytest.fail("a notebook ran"))
    (tmp_path / "lecture.yml").write_text(
        "table1: {pairs: esl-esl}\nunlabelled: {taxa: [alnus, oak]}"
    )
    assert (
        main(
            ["build", "-f", str(tmp_path / "lecture.yml"), "-o", str(tmp_path / "site")]
        )
        == 1
    )
    error = capsys.readouterr().err
    assert "Unknown taxon 'oak'" in error and error.count("\n") == 1


def test_the_published_book_links_to_files_that_exist(published):
    binder, colab = "https://mybinder.org/v2/gh", "https://colab.research.google.com"
    forms = {
        "https://github.com/someone/made-up(?:/edit/main/(.+))?": sources.root(),
        rf"{binder}/someone/made-up/main\?urlpath=lab/tree/(.+)": sources.root(),
        f"{colab}/github/someone/made-up/blob/colab/(.+)": published / "colab",
    }
    for file in (published / "site").glob("[bn]*/*.html"):
        page = parsed(file)
        links = {a["href"] for a in page.select("a[href*=made-up]")}
        assert len(links) == (4 if file.parent.name == "notebooks" else 2), file
        for link in links:
            [(match, folder)] = [
                (m, forms[f]) for f in forms if (m := re.fullmatch(f, link))
            ]
            assert (folder / (match[1] or "README.md")).is_file(), link
        text = " ".join(page.article.get_text().split())
        assert "git+URL" not in text, file
