"""A folder of images that we may show: patches of six photographs that ship in scikit-image."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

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
SIDE, LABELS = 48, 8


def write_example(folder: Path, seed: int = 0, slides: Sequence[str] = ("",)) -> None:
    """Write the patches, named after their photograph. One of brick lies among the grass."""
    from skimage import data

    for name, (source, n_unlabelled) in PHOTOGRAPHS.items():
        photograph = getattr(data, source)()
        corners = list(
            product(*(range(0, side - SIDE + 1, SIDE) for side in photograph.shape[:2]))
        )
        order = task_rng(seed, "example", name).permutation(len(corners))
        rng = task_rng(seed, "slides", name)
        dealt = rng.choice(slides, n_unlabelled, p=rng.dirichlet(np.ones(len(slides))))
        unlabelled = [f"unlabelled/{slide}" for slide in dealt]
        places = [name] * LABELS + unlabelled + ["grass"] * (name == "brick")
        for number, place in enumerate(places):
            top, left = corners[order[number]]
            (folder / place).mkdir(parents=True, exist_ok=True)
            patch = Image.fromarray(photograph[top : top + SIDE, left : left + SIDE])
            patch.save(folder / place / f"{name}-{number:02}.png")


@cache
def _scratch(seed: int) -> TemporaryDirectory:
    scratch = TemporaryDirectory(prefix="mcl-example-")
    write_example(Path(scratch.name), seed)
    return scratch


def example_folder(seed: int) -> Path:
    """The example in a folder that lasts as long as this process."""
    return Path(_scratch(seed).name)
