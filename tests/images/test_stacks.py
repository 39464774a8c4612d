"""Focus stacks become one picture, and other stacks are refused."""

from functools import partial

import numpy as np
import pytest
import tifffile
from PIL import Image

import mcl_lab
from mcl_lab import image_features
from mcl_lab.images import image_file, image_limits, sheets, show
from mcl_lab.images.image_file import ImageReading
from tests.image_folders import empty_cache  # noqa: F401


def focus_stack(seed=0, ground=220):
    """Six pages of a bright field. All but the middle two show one spot each."""
    rng = np.random.default_rng(seed)
    pages = rng.integers(ground - 3, ground + 3, (6, 40, 40), dtype=np.uint8)
    corners = rng.integers(8, 24, (4, 2))
    for page, (top, left) in zip([0, 1, 4, 5], corners, strict=True):
        spot = rng.integers(0, ground // 3, (8, 8))
        pages[page, top : top + 8, left : left + 8] = spot
    return pages


def by_pillow(path, pages):
    first, *others = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=others, compression="tiff_lzw")


def with_smaller_copies(path, pages):
    with tifffile.TiffWriter(path) as tiff:
        for page in pages:
            for step in (1, 2, 4):
                tiff.write(
                    page[::step, ::step], subfiletype=int(step > 1), metadata=None
                )


def described(axes, **kind):
    return lambda path, pages: tifffile.imwrite(
        path, pages, metadata={"axes": axes}, **kind
    )


WRITERS = {
    "plain": tifffile.imwrite,
    "lzw": by_pillow,
    "pyramids": with_smaller_copies,
    "imagej": described("ZYX", imagej=True),
    "ome": described("ZYX", ome=True),
    "16 bits": lambda path, pages: tifffile.imwrite(
        path, pages.astype(np.uint16) * 257
    ),
    "colour": lambda path, pages: tifffile.imwrite(
        path, np.stack([pages] * 3, axis=-1)
    ),
}


def arranged(axes, **options):
    """A writer of a stack with these axes. T has one place, and S or C the colours."""
    n_colours = 3 if options.get("photometric") == "rgb" else 1

    def write(path, pages):
        stack = np.stack([pages] * n_colours, axis=-1)[None]
        names = "TZYX" + ("S" if "S" in axes else "C")
        absent = [axis for axis in names if axis not in axes]
        stack = stack.transpose([names.index(axis) for axis in [*absent, *axes]])
        described(axes, **options)(path, stack[(0,) * len(absent)])

    return write


WRITERS |= {
    "axes of length one": arranged("TZCYX"),
    "a last axis of one": arranged("ZYXC"),
    "colour last": arranged("ZYXC", photometric="rgb"),
    "colour first": arranged("TZCYX", photometric="rgb", planarconfig="separate"),
    "imagej in colour": arranged("TZYXS", photometric="rgb", imagej=True),
    "ome in colour": arranged("TZYXS", photometric="rgb", ome=True),
    "focus last": arranged("YXZ"),
    "truncated": arranged("ZYX", truncate=True),
    "truncated, unnamed": partial(tifffile.imwrite, truncate=True),
    "truncated colour": arranged("ZYXS", photometric="rgb", truncate=True),
    "truncated imagej": arranged("ZYX", imagej=True, truncate=True),
    "one volume": arranged("ZYX", volumetric=True, tile=(16, 16, 16)),
    "focus as samples": arranged("ZYX", planarconfig="separate"),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("is_dark", [False, True])
def test_a_stack_keeps_what_stands_out_on_any_page(write, is_dark, tmp_path):
    pages = ~focus_stack() if is_dark else focus_stack()
    write(path := tmp_path / "grain.tif", pages)
    picture = ImageReading().picture(path)
    assert (picture.pages, picture.dark) == (6, is_dark)
    expected = pages.max(axis=0) if is_dark else pages.min(axis=0)
    np.testing.assert_allclose(ImageReading().grey(path), expected, atol=0.01)


@pytest.mark.parametrize("kind", ["truncated", "truncated imagej"])
def test_a_truncated_stack_that_lacks_its_end_is_refused(kind, tmp_path):
    WRITERS[kind](path := tmp_path / "grain.tif", focus_stack())
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(ValueError, match=r"grain\.tif"):
        ImageReading().picture(path)


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("n_pages", [1, 6])
def test_the_depth_that_ome_states_is_used(bits, n_pages, tmp_path):
    pages = focus_stack()[:n_pages]
    deep = np.rint(pages / 255 * (2**bits - 1)).astype(np.uint16)
    stated = {"axes": "ZYX", "SignificantBits": bits}
    tifffile.imwrite(path := tmp_path / "grain.ome.tif", deep, metadata=stated)
    np.testing.assert_allclose(ImageReading().grey(path), pages.min(axis=0), atol=0.2)


def test_neither_a_dim_lamp_nor_a_black_page_makes_a_bright_field_dark(tmp_path):
    pages = focus_stack(ground=70)
    tifffile.imwrite(
        path := tmp_path / "grain.tif", np.concatenate([0 * pages[:1], pages])
    )
    np.testing.assert_allclose(ImageReading().grey(path), pages.min(axis=0))


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {"truncate": True}])
@pytest.mark.parametrize("axes, shape", [("CYX", [6]), ("TYX", [6]), ("ZCYX", [3, 2])])
def test_stacks_of_stains_or_times_are_counted_and_a_few_named(
    axes, shape, kind, tmp_path
):
    (tmp_path / "oak").mkdir()
    for number in range(7):
        pages = focus_stack(number).reshape(*shape, 40, 40)
        described(axes, **kind)(tmp_path / f"oak/{number}.tif", pages)
    with pytest.raises(ValueError, match=r"^7 images cannot be used") as refusal:
        image_features(tmp_path)
    assert str(refusal.value).count("several stains, times or places") == 3


@pytest.mark.parametrize("limit, value", [("MAX_PAGES", 5), ("MAX_STACK_PIXELS", 9000)])
def test_a_stack_past_a_limit_is_refused_from_its_header(
    limit, value, tmp_path, monkeypatch
):
    tifffile.imwrite(path := tmp_path / "grain.tif", focus_stack())
    assert image_file.check_header(path) == 1600
    monkeypatch.setattr(image_limits, limit, value)
    with pytest.raises(ValueError, match="over the limit"):
        image_file.check_header(path)


def test_a_folder_of_stacks_is_named_and_its_page_says_what_was_made_of_them(tmp_path):
    for number in range(16):
        name = "ab"[number % 2]
        folder = tmp_path / (name if number < 10 else "unlabelled")
        folder.mkdir(exist_ok=True)
        pages = focus_stack(number) if name == "a" else ~focus_stack(number)
        tifffile.imwrite(folder / f"{name}{number}.tif", pages)
    result = mcl_lab.name_images(tmp_path)
    assert show.named(result).prediction.tolist() == [*"aaabbb"]
    [(heading, captions)] = sheets.stacks(result).items()
    assert (
        heading.endswith("(6 of 16)") and captions["a/a0.tif"] == "darkest of 6 pages"
    )
    assert (
        sum("ground, read by their" in note and "(8)" in note for note in result.notes)
        == 2
    )
