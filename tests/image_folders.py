"""Folders of images for the tests, and a cache of features that is not the user's."""

import pytest

from mcl_lab.images import feature_cache
from mcl_lab.images.example import write_example


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("cache") / "features.sqlite"
    monkeypatch.setattr(feature_cache, "location", lambda: path)


def small_example(folder):
    """Three classes with five labelled patches each, and twelve patches to name."""
    write_example(folder)
    for path in list(folder.rglob("*.png")):
        name, number = path.stem.split("-")
        if name not in ("brick", "cat", "grass") or not (
            int(number) < 5 or 8 <= int(number) < 12
        ):
            path.unlink()
    for name in ("coffee", "sky", "tissue"):
        (folder / name).rmdir()
    return folder


def filled(asked):
    """Answer for the example's images, whose names tell their class."""
    return asked.assign(label=asked.file.str.extract(r"/(\w+)-")[0])
