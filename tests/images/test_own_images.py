import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import mcl_lab
from mcl.few_labels.confidence import Namer
from mcl_lab.cli import main
from mcl_lab.images import embedding, sheets
from mcl_lab.images import run as own_images
from mcl_lab.images.feature_sets import columns
from mcl_lab.images.later import differences
from mcl_lab.images.show import named
from mcl_lab.images.stored import Look, StoredEmbedding
from mcl_lab.sources import root
from tests.image_folders import empty_cache, small_example  # noqa: F401
from tests.pages import run_page

# A run of format 1, which is never made again.
KEPT = Path(__file__).parent / "kept_images"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return small_example(tmp_path_factory.mktemp("example"))


@pytest.fixture
def images(example, tmp_path):
    return shutil.copytree(example, tmp_path / "my-images")


def test_images_are_named_and_predict_repeats_it_once_they_are_gone(images, tmp_path):
    results = mcl_lab.name_images(images, output_dir=tmp_path / "run")
    assert (
        named(results).prediction.tolist()
        == ["brick"] * 4 + ["cat"] * 4 + ["grass"] * 4
    )
    assert results.counts.named.tolist() == [4, 4, 4]
    assert results.counts.estimated.isna().all() and named(results).review.all()
    assert results.counts.low.isna().all() and results.accuracy.measure.tolist() == [
        "per_class"
    ]
    written = pd.read_csv(tmp_path / "run/results.csv")
    pd.testing.assert_frame_equal(written, results.counts, check_dtype=False)
    kept = mcl_lab.load_run(tmp_path / "run")
    again = kept.predict(images.rename(tmp_path / "moved"))
    same = ["file", "prediction", "confidence", "runner_up"]
    pd.testing.assert_frame_equal(again[same], results.predictions[same])
    strict = kept.predict(tmp_path / "moved", review_below=1)
    assert "no random sample" not in set(strict.reason)


def test_later_images_that_were_taken_differently_are_told_how(images, tmp_path):
    mcl_lab.name_images(images, output_dir=tmp_path / "run")
    for path in (images / "unlabelled").iterdir():
        Image.open(path).resize((24, 24)).save(path)
    with pytest.warns(UserWarning, match=r"smaller than the run's images.*\(12\)"):
        answers = mcl_lab.load_run(tmp_path / "run").predict(images / "unlabelled")
    assert answers.review.all() and set(answers.reason) == {
        "smaller than the run's images"
    }
    facts = pd.DataFrame({"coloured": [0, 1, 1], "side": [100, 50, 100]})
    found = differences(Look(coloured=1, side=100), facts)
    marked = {how: rows.sum() for how, rows in found.items() if rows.any()}
    assert marked == {"grey, unlike the run's images": 1}


def test_a_wrong_label_a_stranger_and_copies_are_marked(images):
    (images / "unlabelled/grass-08.png").rename(images / "brick/wrong.png")
    shutil.copy(images / "cat/cat-00.png", images / "grass/disputed.png")
    shutil.copy(images / "cat/cat-01.png", images / "again.png")
    Image.new("RGB", (300, 200), "blue").save(images / "stranger.png")
    results = mcl_lab.name_images(images)
    rows = results.predictions.set_index("file")
    assert rows.reason["brick/wrong.png"] == "label looks wrong"
    assert rows.reason["stranger.png"] == "unlike its class"
    assert set(rows.reason[["cat/cat-00.png", "grass/disputed.png"]]) == {
        "copies have different labels"
    }
    assert rows.copy_of["cat/cat-01.png"] == "again.png"
    assert results.counts.labels.tolist() == [6, 4, 5] and len(results.hidden) == 15


def test_one_label_is_unchecked_and_too_few_are_refused(images):
    for path in sorted((images / "cat").iterdir())[1:]:
        path.unlink()
    results = mcl_lab.name_images(images, size=False, review_below=0)
    assert results.cautions[-1].endswith("(1): cat.")
    assert results.counts.held_out.tolist() == [5, 0, 5]
    cats = named(results)[named(results).prediction == "cat"]
    assert len(cats) == 4 and cats.review.all()
    for path in images.glob("[bg]*/*-0[1-4].png"):
        path.unlink()
    with pytest.raises(ValueError, match="Label at least two"):
        mcl_lab.name_images(images)
    with pytest.raises(ValueError, match="one subfolder"):
        mcl_lab.name_images(images / "unlabelled")


@pytest.mark.slow
def test_a_page_without_unlabelled_images_keeps_odd_names_as_text(images, monkeypatch):
    shutil.rmtree(images / "unlabelled")
    (images / "cat").rename(images / "<b>$x^$")
    text = run_page("own_images", images=str(images))
    assert (
        "There is no image to name" in text
        and "<b>$x^$" in text
        and "an example" not in text
    )

    shown, name = [], "<b>$x^$/cat-00.png"
    monkeypatch.setattr(
        sheets.page, "display", lambda data, **_: shown.append(data["text/html"])
    )
    sheets.contact_sheet(
        {"<i>": {name: '"<i>'}}, own_images.Settings(images=str(images)), ""
    )
    assert (
        "<i>" not in shown[0]
        and "<b>$" not in shown[0]
        and "data:image/jpeg" in shown[0]
    )


@pytest.mark.parametrize("name", ["Unsorted", "to_label", "unlabelled 2", "unknown"])
def test_a_folder_that_may_be_no_class_is_asked_about(name, images):
    (images / "brick").rename(images / name)
    with pytest.raises(ValueError, match=f"{name}.*list it in new_classes"):
        mcl_lab.name_images(images)


def test_a_doubtful_folder_is_a_class_once_the_reader_says_so(images):
    (images / "brick").rename(images / "unknown")
    result = mcl_lab.name_images(images, new_classes="unknown")
    assert result.counts.label.tolist() == ["cat", "grass", "unknown"]
    assert not result.notes


def test_without_the_extra_the_error_says_what_to_install(images, monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match="`embedding` extra"):
        own_images.Settings(
            images=str(images), embedding="facebook/dinov2-small"
        ).check()


def test_a_kept_model_of_format_1_gives_the_answers_that_it_gave():
    answers = own_images.predict(KEPT, KEPT / "new", {})
    expected = pd.read_csv(KEPT / "answers.csv", keep_default_na=False)
    # That release accepted names in a folder whose mix of classes it did not know.
    expected = expected.assign(review=True).replace({"": "no random sample"})
    pd.testing.assert_frame_equal(answers, expected, atol=2e-4, check_dtype=False)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"format": 3}, "later release"),
        ({"classes": ["a", "b"]}, "do not fit"),
        ({"features": ["os.system"]}, "Unknown set of features"),
        ({"namer": None}, "damaged: namer"),
    ],
)
def test_a_changed_model_is_refused(change, message, tmp_path):
    kept = json.loads((KEPT / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(kept | change))
    with pytest.raises(ValueError, match=message):
        own_images.predict(tmp_path, KEPT / "new", {})


def test_predict_names_what_is_missing(tmp_path):
    for folder, new, options, message in [
        (tmp_path, KEPT / "new", {}, "mcl run own_images"),
        (KEPT, tmp_path, {}, "holds no PNG"),
        (KEPT, KEPT / "answers.csv", {}, "must be a folder"),
        (KEPT, KEPT / "new", {"crop": "1"}, "Unknown parameter"),
    ]:
        with pytest.raises(ValueError, match=message):
            own_images.predict(folder, new, options)


def test_what_a_model_stores_is_its_format(images, tmp_path):
    """A change here needs a new format, and a way to read these fields."""
    mcl_lab.name_images(images, output_dir=tmp_path / "run")
    kept = json.loads((tmp_path / "run/model.json").read_bytes())
    assert kept["format"] == 2
    assert " ".join(kept) == (
        "format classes unchecked features crop white review_below embedding namer look"
    )
    assert " ".join(kept["namer"]) == (
        "mean scale weights offsets temperature centres reach usual ceiling"
    )
    assert tuple(kept["namer"]) == Namer._fields
    assert " ".join(kept["look"]) == "coloured side"
    assert " ".join(StoredEmbedding.model_fields) == "mean directions name sha256"
    assert kept["features"] == ["haralick", "local_linear", "shape", "colour", "size"]
    widths = [len(columns([name])) for name in kept["features"]]
    assert widths == [20, 9, 48, 18, 2]


@pytest.mark.slow
def test_the_books_recipe_as_written(images, tmp_path, monkeypatch):
    manual = (
        (root() / "notebooks/own_images.py").read_text("utf-8").replace("\n# ", "\n")
    )
    commands = re.findall(r"```bash\n(.*?)```", manual, re.S)[0].splitlines()
    shutil.copytree(images / "unlabelled", tmp_path / "next-month")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert [
        main(shlex.split(line.removeprefix("uv run mcl "))) for line in commands
    ] == [0, 0]
    first = pd.read_csv("runs/named/predictions.csv").query("label.isna()")
    later = pd.read_csv("next-month.csv")
    assert (
        later.prediction.tolist()
        == first.prediction.tolist()
        == [f[:-7] for f in later.file]
    )
    assert later.confidence.tolist() == first.confidence.tolist()
    assert "data:image/jpeg" in Path("runs/named/own_images.html").read_text(
        encoding="utf-8"
    )
