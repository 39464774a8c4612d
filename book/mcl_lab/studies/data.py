"""The book's data sets, with their files noted for provenance.yml."""

from typing import Any

from mcl.datasets import shipped
from mcl.datasets.catalogue import DATASETS
from mcl.datasets.downloads import fetch
from mcl_lab import draft

SHIPPED = {
    "pollen": (shipped.load_pollen, shipped.POLLEN),
    "polen23e": (shipped.load_polen23e, shipped.POLEN23E),
    "digits": (shipped.load_digit_views, shipped.DIGITS),
}


def load(name: str) -> Any:
    if name in SHIPPED:
        loader, path = SHIPPED[name]
        draft.note_inputs([path])
        return loader()
    draft.note_inputs([fetch(file) for file in DATASETS[name].files])
    return DATASETS[name].load()
