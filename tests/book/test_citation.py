import pybtex
import pybtex.database
import yaml

import mcl
from mcl_lab.sources import root

BIBTEX = root() / "book/references.bib"


def test_the_citations_are_of_this_version_and_choose_no_licence():
    citation = yaml.safe_load((root() / "CITATION.cff").read_bytes())
    assert citation["version"] == mcl.__version__ and "license" not in citation
    entries = pybtex.database.parse_file(BIBTEX).entries
    assert entries["mcl"].fields["note"] == f"Version {mcl.__version__}"


def test_every_bibtex_entry_can_be_typeset_and_is_credited_in_the_book():
    pages = [root() / f"book/{name}.md" for name in ("references", "data")]
    credit = " ".join(
        " ".join(page.read_text(encoding="utf-8") for page in pages).split()
    )
    text = pybtex.format_from_file(BIBTEX, "unsrt", output_backend="text")
    for name in (
        "Yaslan",
        "Domingues",
        "Ben-David",
        "Barker",
        "Lee",
        "Breukelen",
        "Gonçalves",
    ):
        assert name in text and name in credit
