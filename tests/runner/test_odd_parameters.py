"""Pages at the edges of their parameters, run in this process."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.pages import run_page
from tests.runner.commands import SMALL

pytestmark = pytest.mark.slow
THIRTEEN_TAXA = (
    "[alnus, betula, carpinus, corylus, fagus, fraxinus, picea, pinus, poaceae, "
    "populus, quercus, salix, tilia]"
)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("unlabelled", {"labels_per_class": 1, "taxa": THIRTEEN_TAXA}),
        pytest.param(
            "mammography",
            {"n_samples": 10, "single_shares": 0, "train_share": 0.05},
            marks=pytest.mark.needs("mass", "calc"),
        ),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_extreme_parameters_give_a_page(name, parameters, tmp_path):
    text = run_page(name, **SMALL | parameters, output_dir=str(tmp_path))
    assert len(pd.read_csv(tmp_path / "results.csv"))
    assert "nan" not in text.lower().split()


def test_pollen_on_a_folder_of_mixed_images(tmp_path):
    rng = np.random.default_rng(0)
    for name, count, spread in (("$smooth^$", 8, 20), ("rough", 13, 200)):
        (tmp_path / "images" / name).mkdir(parents=True)
        for i in range(count):
            pixels = rng.integers(0, spread, (20 + i, 30, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(
                tmp_path
                / "images"
                / name
                / f"{i}.{('png', 'jpg', 'tif', 'bmp')[i % 4]}"
            )
    common = {"images": str(tmp_path / "images"), "output_dir": str(tmp_path), **SMALL}
    with pytest.raises(ValueError, match=r"'\$smooth\^\$' has 8 images"):
        run_page("pollen", labels_per_class=5, **common)
    assert "stand-in" not in run_page("pollen", labels_per_class=3, **common)
    assert (
        pd.read_csv(tmp_path / "results.csv").query("curve == 'product'").accuracy.min()
        > 0.8
    )
