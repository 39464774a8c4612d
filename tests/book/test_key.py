import runpy

import pytest

from mcl_lab import sources

extension = runpy.run_path(str(sources.root() / "book/_ext/mcl_downloads.py"))
meaning, columns_of = extension["meaning"], extension["columns_of"]


@pytest.mark.parametrize("name", sources.notebooks())
def test_the_key_explains_every_file_and_column(name):
    unexplained = []
    for file in (sources.root() / "book/results" / name).glob("[!.]*"):
        for column in ["", *columns_of(file)]:
            if not meaning(file, column):
                unexplained.append(f"{file.name}/{column}")
    assert unexplained == [], "add these to book/_ext/downloads.yml"
