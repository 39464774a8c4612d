import os
import sqlite3
import warnings
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageCms

from mcl.datasets import load_pollen
from mcl.datasets.shipped import load_polen23e
from mcl_lab import image_features
from mcl_lab.cli import main
from mcl_lab.images import describe as images
from mcl_lab.images import feature_cache, image_file, image_folder, pictures
from mcl_lab.images.feature_sets import FEATURE_SETS
from mcl_lab.images.image_folder import list_folder
from mcl_lab.studies import paper_b
from tests.image_folders import empty_cache  # noqa: F401

PICTURE = np.random.default_rng(0).integers(0, 256, (20, 24), dtype=np.uint8)
DEEP = PICTURE.astype(np.uint16) * 257
pytestmark = pytest.mark.filterwarnings("ignore:Copies of one picture")


def save(path, pixels=PICTURE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def noise(seed):
    return np.random.default_rng(seed).integers(0, 256, (40, 48), dtype=np.uint8)


def assert_one_picture(folder, count, rtol=0, **options):
    values = image_features(folder, crop=1, **options).iloc[:, 2:].to_numpy()
    np.testing.assert_allclose(values, [values[0]] * count, rtol=rtol)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "oak").mkdir()
    Image.fromarray(PICTURE).save(tmp_path / "oak/plain.png")
    return tmp_path


@pytest.mark.slow
def test_shipped_table_is_what_the_images_give(tmp_path):
    source = Path(os.environ.get("MCL_DATA", "."), "pollen")
    if not source.is_dir():
        pytest.skip("data: the pollen/ images are not in MCL_DATA")
    assert main(["features", str(source), "-o", str(tmp_path / "table.csv.gz")]) == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "table.csv.gz"), load_pollen(), rtol=1e-4
    )


@pytest.mark.slow
def test_shipped_polen23e_features_are_what_the_images_give():
    source = Path(os.environ.get("MCL_DATA", "."), "polen23e")
    if not source.is_dir():
        pytest.skip("data: the polen23e/ images are not in MCL_DATA")
    table = load_polen23e()[0][::10]
    files = [
        image_folder.ImageFile(f"{row.taxon}/{row.file}", "")
        for row in table.itertuples()
    ]
    listing = image_folder.Listing(source, files, [], [])
    ours = images.describe(listing, list(FEATURE_SETS), images.ImageReading()).features
    np.testing.assert_allclose(ours, table[ours.columns], rtol=1e-4)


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
    with pytest.warns(UserWarning) as caught:
        table = image_features(folder)
    said = " ".join(str(warning.message) for warning in caught)
    assert all(
        name in said for name in ("notes.txt", "Thumbs.db", ".DS_Store", "oak/slide 2")
    )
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
    with pytest.raises(
        ValueError, match=r"vast\.png is over the limit of 50 megapixels"
    ):
        image_features(folder)


def test_a_flat_folder_is_refused(folder):
    with pytest.raises(ValueError, match="one subfolder"):
        image_features(folder / "oak")


# How a picture is stored under each value of the orientation tag.
STORED = {
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).T,
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_tiff_is_turned_upright(folder, compression):
    for tag, stored in STORED.items():
        path = folder / f"oak/{tag}.tif"
        save(path, stored(PICTURE), compression=compression, tiffinfo={274: tag})
        np.testing.assert_array_equal(images.ImageReading().grey(path), PICTURE)


def test_every_layout_of_a_tiff_gives_the_same_features(folder):
    layouts = [
        (np.stack([DEEP] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
        (np.stack([PICTURE] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
        (np.dstack([DEEP] * 3), {"compression": "zlib", "predictor": True}),
        (~DEEP, {"photometric": "miniswhite"}),
        (~PICTURE, {"photometric": "miniswhite"}),
        (DEEP, {"byteorder": ">", "bigtiff": True, "tile": (16, 16)}),
        (np.float32(PICTURE / 255), {}),
        (PICTURE.astype(np.int16), {}),
        (
            ~PICTURE,
            {
                "colormap": np.tile(
                    np.arange(255, -1, -1, dtype=np.uint16) * 257, (3, 1)
                )
            },
        ),
    ]
    for number, (pixels, options) in enumerate(layouts):
        tifffile.imwrite(folder / f"oak/{number}.tif", pixels, **options)
    tifffile.imwrite(
        folder / "oak/palette to 255.tif",
        PICTURE,
        colormap=np.tile(np.arange(256), (3, 1)).astype("u2"),
    )
    save(folder / "oak/lzw.tif", ~DEEP, compression="tiff_lzw", tiffinfo={262: 0})
    with tifffile.TiffWriter(folder / "oak/with preview.tif") as tiff:
        tiff.write(PICTURE)
        tiff.write(PICTURE[::4, ::4], subfiletype=1)
    assert_one_picture(folder, len(layouts) + 4)


def test_a_preview_and_a_second_stain_are_refused(folder):
    with tifffile.TiffWriter(folder / "oak/odd.tif") as tiff:
        tiff.write(PICTURE[::4, ::4], subfiletype=1, subifds=1)
        tiff.write(PICTURE)
    with pytest.raises(ValueError, match="starts with a preview"):
        image_features(folder)
    stains = np.dstack([PICTURE, ~PICTURE])
    tifffile.imwrite(
        folder / "oak/odd.tif", stains, planarconfig="contig", extrasamples=[0]
    )
    with pytest.raises(ValueError, match="has 2 channels"):
        image_features(folder)


def test_a_colour_profile_is_named_and_a_servers_thumbnails_are_no_class(folder):
    for name, space in [("usual.png", "sRGB"), ("odd.png", "LAB"), ("odd.tif", "LAB")]:
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile(space)).tobytes()
        save(folder / "oak" / name, icc_profile=profile)
    save(folder / "@eaDir/plain.png/SYNOPHOTO_THUMB_M.jpg")
    with pytest.warns(UserWarning) as caught:
        assert set(image_features(folder).taxon) == {"oak"}
    ends = [str(warning.message).rpartition("): ")[2] for warning in caught]
    assert ends[:2] == ["@eaDir.", "oak/odd.png, oak/odd.tif."]


@pytest.mark.parametrize("dtype", [np.uint16, np.int16, np.float32])
def test_an_unknown_scale_is_refused_with_its_cure(folder, dtype):
    tifffile.imwrite(folder / "oak/deep.tif", PICTURE.astype(dtype) * 16)
    with pytest.raises(ValueError, match=r"deep\.tif.*Set `white`"):
        image_features(folder)
    assert_one_picture(folder, 2, white=4080)


def test_a_files_own_depth_is_used_and_of_a_dark_file_it_is_asked(folder):
    twelve = np.rint(PICTURE * (4095 / 255)).astype(np.uint16)
    tifffile.imwrite(folder / "oak/stated.tif", twelve, extratags=[(281, "H", 1, 4095)])
    assert_one_picture(folder, 2, rtol=1e-4, features=["haralick"])
    save(folder / "oak/bright.png", DEEP)
    save(folder / "oak/dark.png", twelve)
    with pytest.raises(ValueError, match=r"quarter of their.*\(1\): oak/dark\.png"):
        image_features(folder)
    assert len(image_features(folder, white=65535)) == 4
    tifffile.imwrite(folder / "oak/signed.tif", PICTURE.astype(np.int16) - 100)
    with pytest.raises(ValueError, match=r"signed\.tif has negative.*unsigned"):
        image_features(folder)


def test_a_drawing_in_the_alpha_channel_is_read(folder):
    save(folder / "oak/ink.png", np.dstack([0 * PICTURE] * 3 + [~PICTURE]))
    save(folder / "oak/chalk.png", np.dstack([0 * PICTURE + 255, PICTURE]))
    save(folder / "oak/veiled.png", np.dstack([PICTURE] * 3 + [PICTURE[::-1]]))
    with pytest.warns(UserWarning, match=r"transparency.*\(3\)"):
        assert_one_picture(folder, 4)


def test_a_cut_stack_is_named(folder):
    page = Image.fromarray(PICTURE)
    path = folder / "oak/stack.tif"
    page.save(path, save_all=True, append_images=[page])
    whole = path.read_bytes()
    for kept in range(5, len(whole), 97):
        path.write_bytes(whole[:kept])
        with pytest.raises(ValueError, match=r"stack\.tif"):
            image_features(folder)


def test_a_name_that_is_not_utf_8_is_refused(folder, monkeypatch):
    """Windows and macOS could not make the file, so only its name is invented."""
    monkeypatch.setattr(image_folder, "_walk", lambda top: [top / "oak/ch\udceane.png"])
    with pytest.raises(ValueError, match=r"not UTF-8 \(1\): oak/ch\\x\S+ne\.png"):
        image_features(folder)


def test_every_file_is_listed_or_noted(tmp_path):
    labels = {
        "loose.png": "",
        "Unlabeled/slide/a.png": "",
        "test/b.png": "",
        "test/oak/c.png": "oak",
        "train/fir/d.png": "fir",
        "train/oak/e.png": "oak",
        "unknown/f.png": "unknown",
    }
    for name in labels:
        save(tmp_path / "in" / name)
    save(tmp_path / "elsewhere/g.png")
    (tmp_path / "in/train/oak/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/train/fir/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/ash").mkdir()
    save(tmp_path / "in/run/figure.png")
    (tmp_path / "in/run/provenance.yml").touch()
    (tmp_path / "in/photo.heic").touch()
    listing = list_folder(tmp_path / "in")
    assert dict(listing.images) == labels | {"train/oak/link/g.png": "oak"}
    ends = [sentence.rpartition("): ")[2] for sentence in listing.notes]
    assert ends == [
        "test, train.",
        "train/oak/link.",
        "unknown.",
        "photo.heic.",
        "ash, run, train/fir/loop.",
    ]
    with pytest.warns(UserWarning) as caught:
        table = image_features(tmp_path / "in")
    assert table.file[table.taxon == "oak"].tolist() == [
        "test/c.png",
        "train/e.png",
        "train/link/g.png",
    ]
    assert any(
        "no subfolder (1): loose.png" in str(warning.message) for warning in caught
    )


@pytest.mark.parametrize("name", ["no_label", "No Label", "_unlabeled", "un-labelled"])
def test_other_tools_folders_of_unlabelled_images_are_no_class(name, tmp_path):
    save(tmp_path / name / "slide 1/a.png")
    [image] = list_folder(tmp_path).images
    assert (image.label, image.slide) == ("", "slide 1")


def one_of_each(folder):
    listing = list_folder(folder)
    reading = images.ImageReading()
    return pictures.one_of_each(
        listing, images.describe(listing, ["size"], reading), reading
    )


def test_copies_are_found_in_any_form_and_look_alikes_are_not(tmp_path):
    stripes = 128 + 60 * np.sin(np.arange(64) / 2)
    grain = np.random.default_rng(0).normal(0, 12, (12, 64, 64))
    alike = np.uint8(stripes + grain)
    for number, pixels in enumerate([*alike, noise(0)]):
        save(tmp_path / f"a/{number:02}.png", pixels)
    save(tmp_path / "unlabelled/00.bmp", alike[0])
    save(tmp_path / "unlabelled/01.jpg", alike[1])
    save(tmp_path / "unlabelled/02.tif", np.rot90(alike[2]))
    save(
        tmp_path / "unlabelled/03.png",
        np.asarray(Image.fromarray(alike[3]).resize((40, 40))),
    )
    save(tmp_path / "unlabelled/12.jpg", np.fliplr(noise(0)))
    found = one_of_each(tmp_path)
    assert found.first.tolist() == [*range(13), 0, 1, 2, 3, 12]
    assert found.labels.tolist() == ["a"] * 18

    (tmp_path / "unlabelled").rename(tmp_path / "b")
    found = one_of_each(tmp_path)
    assert found.labels.tolist() == ["", *["a"] * 12, "", *["b"] * 4]
    assert "(4): a/01.png and b/01.jpg" in found.notes[-1]


def test_a_cameras_fixed_noise_makes_no_copies(tmp_path):
    rng = np.random.default_rng(0)
    (down, across) = np.mgrid[:96, :96]
    fixed = rng.normal(0, 4, (96, 96))
    for number in range(24):
        middle = rng.normal(48, 1, 2)
        radius = rng.uniform(20, 24)
        grain = np.hypot(down - middle[0], across - middle[1]) < radius
        pixels = 180 - 80 * grain + fixed + rng.normal(0, 2, (96, 96))
        save(tmp_path / f"unlabelled/{number:02}.png", np.uint8(pixels))
    save(tmp_path / "unlabelled/turned.png", np.rot90(np.uint8(pixels)))
    assert one_of_each(tmp_path).first.tolist() == [*range(24), 23]


def test_large_look_alikes_are_decoded_once(tmp_path, monkeypatch):
    for number in range(4):
        save(tmp_path / f"a/{number}.png", noise(0) // 2 + noise(number + 1) // 16)
    decoded, read = [], image_file.read_picture
    monkeypatch.setattr(images, "SLOW_TO_DECODE", 100)
    monkeypatch.setattr(
        image_file, "read_picture", lambda *given: decoded.append(1) or read(*given)
    )
    for _ in range(2):
        assert one_of_each(tmp_path).first.tolist() == [0] * 4
    assert len(decoded) == 4


def test_pollen_counts_a_picture_once_and_says_what_it_left_out(tmp_path, monkeypatch):
    for number in range(8):
        for suffix in ("png", "jpg"):
            save(tmp_path / f"{'ab'[number % 2]}/{number}.{suffix}", noise(number))
    save(tmp_path / "unlabelled/new.png")
    walks = []
    monkeypatch.setattr(
        paper_b,
        "list_folder",
        lambda path: walks.append(1) or image_folder.list_folder(path),
    )
    load = partial(paper_b.load_grains, images=str(tmp_path), crop=1)
    table, counts, _, notes = load([], 2)
    assert len(table) == 8 and counts == {"a": 4, "b": 4} and walks == [1]
    assert "unlabelled/new.png" in notes[0] and "(8): a/0.png = a/0.jpg" in notes[1]
    for taxa, labels, message in [([], 3, "has 4 images"), (["a", "c"], 2, "'c'")]:
        with pytest.raises(ValueError, match=message):
            load(taxa, labels)


def test_a_rerun_computes_only_new_and_changed_images(folder, monkeypatch):
    save(folder / "oak/second.png", noise(1))
    before = image_features(folder)
    computed = []
    describe = images._describe
    monkeypatch.setattr(
        images,
        "_describe",
        lambda path, **how: computed.append(path.name) or describe(path, **how),
    )
    pd.testing.assert_frame_equal(image_features(folder), before, check_exact=True)
    save(folder / "oak/second.png", noise(2))
    save(folder / "oak/third.png", noise(3))
    image_features(folder)
    assert sorted(computed) == ["second.png", "third.png"]
    assert not image_features(folder, crop=1).equals(image_features(folder))


def test_a_broken_cache_costs_only_a_warning(folder):
    with warnings.catch_warnings(action="error"):
        expected = image_features(folder)
    feature_cache.location().write_text("not a database")
    with pytest.warns(UserWarning, match="not kept for a rerun"):
        assert image_features(folder).equals(expected)


def test_a_damaged_value_in_the_cache_is_computed_again(folder):
    expected = image_features(folder)
    store = feature_cache.location()
    with closing(sqlite3.connect(store)) as database, database:
        (value,) = database.execute("SELECT value FROM features").fetchone()
        database.execute("UPDATE features SET value = ?", [value[:-100] + bytes(100)])
    assert image_features(folder).equals(expected)


def test_worker_processes_give_the_same_table_and_name_a_damaged_file(
    folder, monkeypatch
):
    for number in range(3):
        save(folder / f"oak/{number}.png", noise(number))
    expected = image_features(folder)
    feature_cache.location().unlink()
    monkeypatch.setattr(images, "WORTH_A_FORK", 1)
    assert image_features(folder).equals(expected)
    (folder / "oak/cut.png").write_bytes((folder / "oak/plain.png").read_bytes()[:200])
    with pytest.raises(ValueError, match=r"cut\.png"):
        image_features(folder, crop=1)


def test_sets_of_features_are_chosen_by_name(folder):
    table = image_features(folder, crop=1, features=["size", "colour"])
    assert table.shape == (1, 22)
    assert table.iloc[0, 2:4].tolist() == [20, 24]
    with pytest.raises(ValueError, match="Did you mean 'colour'"):
        image_features(folder, features=["color"])
