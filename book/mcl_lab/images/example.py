"""Images that we may show: patches of six photographs that ship in scikit-image."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from mcl._base import Array
from mcl.seeds import task_rng

# Each class's photograph, and how many of its patches are left to be named.
PHOTOGRAPHS = {
    "brick": ("brick", 40),
    "cat": ("chelsea", 30),
    "coffee": ("coffee", 20),
    "grass": ("grass", 50),
    "sky": ("hubble_deep_field", 10),
    "tissue": ("immunohistochemistry", 30),
}
SIDE = 48  # of a patch, in pixels
LABELS = 8  # of each class


def _patches(photograph: Array) -> list[Array]:
    height, width = photograph.shape[:2]
    tops = range(0, height - SIDE + 1, SIDE)
    lefts = range(0, width - SIDE + 1, SIDE)
    return [
        photograph[top : top + SIDE, left : left + SIDE]
        for top, left in product(tops, lefts)
    ]


def write_example(folder: Path, seed: int = 0, slides: Sequence[str] = ("",)) -> None:
    """Write the patches, each named after its photograph."""
    from skimage import data

    for name, (source, n_unlabelled) in PHOTOGRAPHS.items():
        patches = _patches(getattr(data, source)())
        order = task_rng(seed, "example", name).permutation(len(patches))

        rng = task_rng(seed, "slides", name)
        shares = rng.dirichlet(np.ones(len(slides)))
        dealt = rng.choice(slides, n_unlabelled, p=shares)
        places = [name] * LABELS + [f"unlabelled/{slide}" for slide in dealt]
        if name == "brick":
            places.append("grass")  # one wrong label, for the page to find

        for number, place in enumerate(places):
            (folder / place).mkdir(parents=True, exist_ok=True)
            patch = Image.fromarray(patches[order[number]])
            patch.save(folder / place / f"{name}-{number:02}.png")


@cache
def _scratch(seed: int) -> TemporaryDirectory:
    scratch = TemporaryDirectory(prefix="mcl-example-")
    write_example(Path(scratch.name), seed)
    return scratch


def example_folder(seed: int) -> Path:
    """The example in a folder that lasts as long as this process."""
    return Path(_scratch(seed).name)
