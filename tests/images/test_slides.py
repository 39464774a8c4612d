"""Each slide's counts, and what a run promises before and after its random sample."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from mcl_lab import load_run, name_images
from mcl_lab.images import feature_cache, figures, show
from mcl_lab.images.example import write_example
from mcl_lab.images.image_folder import list_folder
from tests.image_folders import filled

SLIDES = ["9.5 cm", "10 cm", "100 cm"]
EARLIER_ANSWERS = (
    Path(__file__).parents[1] / "released/80aa211/image_round/labels-1.csv"
)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    cache = tmp_path_factory.mktemp("cache")
    write_example(folder, slides=SLIDES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(feature_cache, "location", lambda: cache / "features.sqlite")
        yield folder


@pytest.fixture(scope="module")
def first(example):
    return name_images(example, sample=60, doubtful=0)


def answered(folder, answers, tmp_path, **options):
    answers.to_csv(path := tmp_path / "labels.csv", index=False)
    return name_images(folder, labels=path, **{"sample": 60} | options)


def true_counts(result):
    files = filled(result.predictions.query("slide != ''"))
    cells = pd.MultiIndex.from_frame(result.slides[["slide", "label"]])
    return (
        files.value_counts(["slide", "label"]).reindex(cells, fill_value=0).to_numpy()
    )


def test_before_a_sample_nothing_is_counted_or_accepted(first):
    assert first.slides.slide.unique().tolist() == SLIDES
    assert (
        first.slides.iloc[:, 2:8].isna().all(axis=None)
        and first.counts.estimated.isna().all()
    )
    assert show.named(first).review.all() and first.counts.named.sum() == 180
    assert "not counts" in figures.pollen_diagram(first).get_supxlabel()
    slides = first.to_label.file.str.split("/").str[1]
    assert slides.value_counts().tolist() == [20] * 3


def test_a_round_gives_each_slides_percentages(example, first, tmp_path):
    result = answered(
        example, filled(first.to_label), tmp_path, output_dir=tmp_path / "run"
    )
    table = pd.read_csv(tmp_path / "run/slides.csv")
    true = true_counts(result)
    assert " ".join(table) == (
        "slide label estimated low high percent percent_low percent_high "
        "slide_images slide_answers"
    )
    assert ((table.low <= true) & (true <= table.high)).mean() > 0.9
    sizes = pd.Series(true).groupby(table.slide).transform("sum")
    ends = 100 * table[["estimated", "low", "high"]].div(sizes, axis=0)
    np.testing.assert_allclose(table.iloc[:, 5:8], ends, atol=0.2)
    sums = table.groupby("label").estimated.sum()
    np.testing.assert_allclose(result.counts.estimated, sums, atol=0.2)

    axes = figures.pollen_diagram(result).axes
    assert [label.get_text() for label in axes[0].get_yticklabels()] == SLIDES
    drawn = [ax.containers[0].datavalues.tolist() for ax in axes]
    assert drawn == table.groupby("label").percent.agg(list).tolist()

    shown = show.slide_table(result)
    assert shown.images.tolist() == [str(size) for size in sizes[::6]]
    assert shown.answers.tolist() == ["20"] * 3
    percent, low, high = table.filter(like="percent").iloc[0]
    assert shown["brick, %"].iloc[0] == f"{percent:.0f} ({low:.0f} to {high:.0f})"


def test_a_sample_says_nothing_of_a_later_folder(example, first, tmp_path):
    result = answered(
        example, filled(first.to_label), tmp_path, output_dir=tmp_path / "run"
    )
    assert show.named(result).review.mean() < 0.5
    later = load_run(tmp_path / "run").predict(example)
    assert later.review.all()
    assert later.prediction.tolist() == result.predictions.prediction.tolist()
    # Nor of the classes' folders, whose confidence is therefore the same.
    outside = result.predictions.slide == ""
    assert later.confidence[outside].equals(result.predictions.confidence[outside])


def test_a_slide_that_is_answered_whole_shows_no_interval(example, tmp_path):
    everything = filled(name_images(example, sample=500).to_label)
    shown = show.slide_table(answered(example, everything, tmp_path, sample=500))
    assert shown.images.equals(shown.answers)
    assert shown.map(str.isdigit).all(axis=None)


def test_a_slide_without_its_sample_borrows_no_mix(example, tmp_path):
    folder = shutil.copytree(example, tmp_path / "images")
    for number, path in enumerate(sorted(folder.glob("unlabelled/*/*"))):
        (slide := folder / f"unlabelled/{number % 6}").mkdir(exist_ok=True)
        path.rename(slide / path.name)
    answers = filled(pd.read_csv(EARLIER_ANSWERS).query("why == 'random'"))
    places = {path.name: path for path in folder.glob("unlabelled/*/*")}
    names = answers.file.map(lambda file: Path(file).name)
    answers["file"] = [places[name].relative_to(folder).as_posix() for name in names]
    result = answered(folder, answers, tmp_path)
    uncounted = result.slides.slide[result.slides.estimated.isna()]
    assert result.counts.estimated.notna().all() and len(uncounted)
    assert show.named(result).query("slide in @uncounted").review.all()


def test_many_gaps_cost_only_their_own_slide_its_count(example, first, tmp_path):
    answers = filled(first.to_label)
    result = answered(example, answers.drop(index=[3, 4, 5]), tmp_path)
    lacking = result.slides.groupby("slide", sort=False).estimated.count() == 0
    assert lacking.tolist() == [True, False, False]
    assert result.to_label.query("why == 'random'").file.tolist() == [
        *answers.file[3:6]
    ]


def test_answers_to_an_earlier_release_are_still_a_random_sample(example):
    result = name_images(example, labels=EARLIER_ANSWERS)
    true = true_counts(result)
    assert result.sample_size >= 100 and result.counts.estimated.notna().all()
    covered = (result.slides.low <= true) & (true <= result.slides.high)
    assert covered.mean() > 0.9


def test_a_folder_without_slides_writes_no_table_of_them(example, tmp_path):
    folder = shutil.copytree(example, tmp_path / "images")
    for path in list(folder.glob("unlabelled/*/*")):
        path.rename(folder / "unlabelled" / path.name)
    result = name_images(folder, output_dir=tmp_path / "run")
    assert (
        figures.pollen_diagram(result) is None
        and not (tmp_path / "run/slides.csv").exists()
    )


def test_a_small_sample_says_why_it_gives_no_count(example, tmp_path):
    result = answered(
        example, filled(name_images(example, sample=10).to_label), tmp_path, sample=10
    )
    assert result.counts.estimated.isna().all() and "set it to 20" in result.cautions[0]


def test_accented_names_come_back_through_a_spreadsheet(example, tmp_path):
    folder = shutil.copytree(example, tmp_path / "images")
    (folder / "unlabelled/10 cm").rename(folder / "unlabelled/tourbière")
    name_images(folder, output_dir=tmp_path / "run")
    written = (tmp_path / "run/to_label.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf") and "tourbière".encode() in written
    answers = filled(pd.read_csv(tmp_path / "run/to_label.csv"))
    assert (
        answered(folder, answers, tmp_path, sample=100).slides.estimated.notna().all()
    )


def test_files_are_listed_in_one_order_on_every_system(tmp_path, monkeypatch):
    for name in ("dsc_2.png", "IMG_1.png"):
        (tmp_path / name).touch()
    monkeypatch.setattr(
        type(tmp_path), "__lt__", lambda a, b: str(a).lower() < str(b).lower()
    )
    assert [image.name for image in list_folder(tmp_path).images] == [
        "IMG_1.png",
        "dsc_2.png",
    ]


@pytest.mark.slow
def test_two_crops_of_each_labelled_object_do_not_inflate_the_accuracy(
    example, tmp_path
):
    rng = np.random.default_rng(1)
    for number in range(18):  # classes of pure noise, so a third is right by chance
        noise = rng.normal(size=(56, 56, 3))
        grain = gaussian_filter(noise, (*rng.uniform(1, 4, 2), 0))
        colour = rng.uniform(80, 170, 3)
        pixels = colour + grain / grain.std() * rng.uniform(10, 30)
        (folder := tmp_path / "abc"[number % 3]).mkdir(exist_ok=True)
        for shift in (0, 5):
            crop = (
                pixels[shift : shift + 48, shift : shift + 48]
                .clip(0, 255)
                .astype(np.uint8)
            )
            Image.fromarray(crop).save(folder / f"{number}-{shift}.png")
    assert name_images(tmp_path).accuracy.low[0] < 1 / 3
