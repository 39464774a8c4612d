"""Rebuilds the shipped table from POLEN23E's images. Needs the `embedding` extra."""

import sys
from pathlib import Path

import pandas as pd

from mcl.datasets import shipped
from mcl_lab.csv_output import write_csv
from mcl_lab.images import run as own_images


def shipped_form(files, features, embedded):
    names = pd.DataFrame(
        [file.split("/", 1) for file in files], columns=["taxon", "file"]
    )
    thousandths = pd.DataFrame((1000 * embedded).round().astype(int)).add_prefix(
        "embedding_"
    )
    return pd.concat([names, features.reset_index(drop=True), thousandths], axis=1)


if __name__ == "__main__":
    settings = own_images.Settings(
        images=str(Path(sys.argv[1])), embedding="facebook/dinov2-small"
    )
    found = own_images.load(settings)
    table = shipped_form(found.files.file, found.features, found.embedded)
    write_csv(table[found.files.picture == found.files.index], shipped.POLEN23E)
