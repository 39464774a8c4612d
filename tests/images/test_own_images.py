import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import softmax

from mcl_lab.cli import main
from mcl_lab.images import embedding, naming
from mcl_lab.images import run as own_images
from mcl_lab.runner.sources import root
from tests.image_folders import empty_cache, small_example  # noqa: F401
from tests.pages import run_page
from tests.samples import few_labels

KEPT = Path(__file__).parent / "kept_images"  # a run of format 1, which is never made again


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return small_example(tmp_path_factory.mktemp("example"))


@pytest.fixture
def images(example, tmp_path):
    return shutil.copytree(example, tmp_path / "my-images")


def run(images, **changes):
    return own_images.run(own_images.Settings(images=str(images), **changes))


def test_images_are_named_and_predict_repeats_it_once_they_are_gone(images, tmp_path):
    results = run(images, output_dir=str(tmp_path / "run"))
    assert results.pool.prediction.tolist() == ["brick"] * 4 + ["cat"] * 4 + ["grass"] * 4
    assert results.classes.named.tolist() == [4, 4, 4]
    assert results.classes.estimated.sum() == pytest.approx(12, abs=0.2)
    again = own_images.predict(tmp_path / "run", images.rename(tmp_path / "moved"), {})
    columns = ["file", "prediction", "confidence", "runner_up"]
    pd.testing.assert_frame_equal(again[columns], results.predictions[columns])
    assert own_images.predict(
        tmp_path / "run", tmp_path / "moved", {"review_below": "1"}
    ).review.any()


def test_a_wrong_label_a_stranger_and_copies_are_marked(images):
    (images / "unlabelled/grass-08.png").rename(images / "brick/wrong.png")
    shutil.copy(images / "cat/cat-00.png", images / "grass/disputed.png")
    shutil.copy(images / "cat/cat-01.png", images / "again.png")
    Image.new("RGB", (300, 200), "blue").save(images / "stranger.png")
    results = run(images)
    rows = results.predictions.set_index("file")
    assert rows.reason["brick/wrong.png"] == "label looks wrong"
    assert rows.reason["stranger.png"] == "unlike its class"
    assert set(rows.reason[["cat/cat-00.png", "grass/disputed.png"]]) == {
        "copies have different labels"
    }
    assert rows.copy_of["cat/cat-01.png"] == "again.png"
    assert results.classes.labels.tolist() == [6, 4, 5] and len(results.hidden) == 15


def test_one_label_is_unchecked_and_too_few_are_refused(images):
    for path in sorted((images / "cat").iterdir())[1:]:
        path.unlink()
    results = run(images, size=False, review_below=0)
    assert results.model.features == ["haralick", "local_linear", "shape", "colour"]
    assert results.classes.held_out.tolist() == [5, 0, 5]
    cats = results.pool[results.pool.prediction == "cat"]
    assert len(cats) == 4 and cats.review.all()
    for path in images.glob("[bg]*/*-0[1-4].png"):
        path.unlink()
    with pytest.raises(ValueError, match="Label at least two"):
        run(images)
    with pytest.raises(ValueError, match="one subfolder"):
        run(images / "unlabelled")


@pytest.mark.slow
def test_a_page_without_unlabelled_images_keeps_odd_names_as_text(images, monkeypatch):
    shutil.rmtree(images / "unlabelled")
    (images / "cat").rename(images / "<b>$x^$")
    text = run_page("own_images", images=str(images))
    assert "There is no image to name" in text and "<b>$x^$" in text and "example" not in text

    from mcl_lab.images import show as report

    shown, name = [], "<b>$x^$/cat-00.png"
    monkeypatch.setattr(report.page, "display", lambda data, **_: shown.append(data["text/html"]))
    report.contact_sheet({"<i>": {name: '"<i>'}}, own_images.Settings(images=str(images)), "")
    assert "<i>" not in shown[0] and "<b>$" not in shown[0] and "data:image/jpeg" in shown[0]


def test_without_the_extra_the_error_says_what_to_install(images, monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match="`embedding` extra"):
        own_images.Settings(images=str(images), embedding="facebook/dinov2-small").check()


def test_a_kept_model_of_format_1_gives_the_answers_that_it_gave():
    answers = own_images.predict(KEPT, KEPT / "new", {})
    expected = pd.read_csv(KEPT / "answers.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(answers, expected, atol=2e-4, check_dtype=False)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"format": 2}, "later release"),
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


def test_plain_numbers_answer_as_the_estimator_does():
    X, codes, _, _ = few_labels()
    X = X * [1e-3, 1, 1e3, 1, 1, 1] + 50
    namer, _ = naming.fit(X, codes)
    scores = naming.fitted(X, codes, even=True).predict_log_proba(X)
    expected = softmax(scores / namer.temperature, axis=1)
    np.testing.assert_allclose(namer.probabilities(X), expected, atol=1e-8)


def test_an_uneven_pool_is_noticed_and_counted():
    X, codes, _, truth = few_labels(n=450)
    assert naming.pool_looks_even(X, codes) and not naming.fit(X, codes, may_be_even=False)[1].even
    kept = (codes >= 0) | (truth == 0)
    namer, held_out = naming.fit(X[kept], codes[kept])
    assert not held_out.even
    assert namer.probabilities(X[kept & (codes < 0)])[:, 0].mean() > 0.97


def test_the_temperature_undoes_a_known_exaggeration_and_few_labels_prove_little():
    rng = np.random.default_rng(0)
    scores = 2 * rng.normal(size=(3000, 4))
    truth = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert naming.fit_temperature(30 * scores, truth) == pytest.approx(30, rel=0.1)
    certain = 500 * np.eye(4)
    temperature = naming.fit_temperature(certain, np.arange(4))
    assert softmax(certain[0] / temperature)[0] == pytest.approx(5 / 6, abs=0.01)


def test_expected_accuracy_follows_the_pools_classes():
    truth = np.repeat([0, 1], 10)
    held_out = naming.HeldOut(
        np.arange(20), truth, np.eye(2)[[0] * 15 + [1] * 5], np.zeros(2), True
    )
    plain = naming.expected_accuracy(held_out, np.empty((0, 2)))
    assert plain == pytest.approx((0.75, 0.531, 0.888), abs=1e-3)  # Wilson's, for 15 of 20
    assert naming.expected_accuracy(held_out, np.eye(2)[[0] * 9 + [1]])[0] == pytest.approx(0.95)


@pytest.mark.slow
def test_the_books_recipe_as_written(images, tmp_path, monkeypatch):
    manual = (root() / "book/images.md").read_text(encoding="utf-8")
    commands = re.findall(r"```bash\n(.*?)```", manual, re.S)[0].splitlines()
    shutil.copytree(images / "unlabelled", tmp_path / "next-month")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert [main(shlex.split(line.removeprefix("uv run mcl "))) for line in commands] == [0, 0]
    first = pd.read_csv("runs/named/predictions.csv").query("label.isna()")
    later = pd.read_csv("next-month.csv")
    assert later.prediction.tolist() == first.prediction.tolist() == [f[:-7] for f in later.file]
    assert later.confidence.tolist() == first.confidence.tolist()
    assert "data:image/jpeg" in Path("runs/named/own_images.html").read_text(encoding="utf-8")
