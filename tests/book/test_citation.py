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


def test_every_bibtex_entry_can_be_typeset_and_is_listed_on_the_page():
    page = (root() / "book/references.md").read_text(encoding="utf-8")
    entries = pybtex.database.parse_file(BIBTEX).entries
    typeset = pybtex.format_from_file(BIBTEX, "plain", output_backend="text")
    assert len(typeset.splitlines()) == len(entries)
    for key in entries.keys() - {"mcl"}:
        assert f':filter: keywords == "{entries[key].fields["keywords"]}"' in page
