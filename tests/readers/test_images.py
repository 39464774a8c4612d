import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from mcl.cli import main
from mcl.datasets import image_features, load_pollen
from mcl.readers import images

PICTURE = np.random.default_rng(0).integers(0, 256, (20, 24), dtype=np.uint8)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "oak").mkdir()
    Image.fromarray(PICTURE).save(tmp_path / "oak/plain.png")
    return tmp_path


def test_shipped_table_is_what_the_images_give(tmp_path):
    source = Path(os.environ.get("MCL_DATA", "."), "pollen")
    if not source.is_dir():
        pytest.skip("data: the pollen/ images are not in MCL_DATA")
    assert main(["features", str(source), "-o", str(tmp_path / "table.csv.gz")]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table.csv.gz"), load_pollen(), rtol=1e-4)


def test_formats_agree_and_strays_are_passed_over(folder):
    deep = Image.fromarray(PICTURE.astype(np.uint16) * 257)
    deep.save(folder / "oak/deep.png")
    deep.save(folder / "oak/deep.TIF")
    (folder / "oak/slide 2").mkdir()
    Image.fromarray(PICTURE).convert("RGB").save(folder / "oak/slide 2/colour.bmp")
    Image.fromarray(PICTURE).convert("P").save(folder / "oak/palette.png")
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side
    Image.fromarray(np.rot90(PICTURE)).save(folder / "oak/turned.png", exif=exif)
    for stray in (".DS_Store", "notes.txt", "oak/._plain.png", "oak/Thumbs.db"):
        (folder / stray).write_text("not an image")
    table = image_features(folder)
    assert len(table) == 6
    assert len(table.drop(columns="file").drop_duplicates()) == 1


@pytest.mark.parametrize("kept", [0, 20, 200])
def test_damaged_image_is_named(folder, kept):
    (folder / "oak/cut.png").write_bytes((folder / "oak/plain.png").read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"cut\.png"):
        image_features(folder)


def test_oversize_image_is_refused_before_any_work(folder, monkeypatch):
    Image.new("1", (8000, 7000)).save(folder / "oak/vast.png")
    monkeypatch.setattr(images, "_describe", None)
    with pytest.raises(ValueError, match=r"vast\.png is over the limit of 50 megapixels"):
        image_features(folder)


def test_stack_and_flat_folder_are_refused(folder):
    page = Image.fromarray(PICTURE)
    page.save(folder / "oak/stack.tif", save_all=True, append_images=[page])
    with pytest.raises(ValueError, match="several pages"):
        image_features(folder)
    with pytest.raises(ValueError, match="one subfolder"):
        image_features(folder / "oak")
