"""A labelling round: the file of answers, and the page in a real browser."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from mcl_lab import name_images
from mcl_lab.cli import main
from mcl_lab.images import feature_cache, image_file
from mcl_lab.images.example import PHOTOGRAPHS, write_example
from tests.image_folders import filled

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
SMALL = {"sample": 30, "doubtful": 5}
RELEASED_ROUND = Path(__file__).parents[1] / "released/73f2d76/image_round"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder, with one cache for all tests here."""
    folder = tmp_path_factory.mktemp("example")
    cache = tmp_path_factory.mktemp("cache")
    write_example(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        patch.setattr(
            feature_cache, "location", lambda: cache / "mcl/image-features.sqlite"
        )
        yield folder


@pytest.fixture(scope="module")
def answers(example):
    return filled(name_images(example, **SMALL).to_label)


@pytest.fixture
def answer(example, tmp_path):
    def run(*tables, folder=example, **changes):
        paths = [tmp_path / f"labels, {number}.csv" for number in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False)
        return name_images(folder, labels=paths, **SMALL | changes)

    return run


def test_a_round_gives_intervals_and_computes_no_feature(answers, answer, monkeypatch):
    assert answers.why.tolist() == ["random"] * 30 + ["doubtful"] * 5
    monkeypatch.setattr(image_file, "read_picture", None)
    second = answer(answers)
    true = [count for _, count in PHOTOGRAPHS.values()]
    assert ((second.counts.low <= true) & (true <= second.counts.high)).all()
    assert second.counts.estimated.sum() == pytest.approx(sum(true), abs=0.3)
    assert second.accuracy.measure.tolist() == ["per_class", "accuracy"]
    assert (second.sample_size, second.cautions) == (30, [])
    assert second.to_label.why.tolist() == ["doubtful"] * 5
    assert not set(second.to_label.file) & set(answers.file)
    third = answer(answers, filled(second.to_label), sample=40)
    assert third.counts.labels.sum() == 49 + 40 and third.sample_size == 30
    assert "partly answered: 31 of 40" in third.cautions[0]


def test_a_spreadsheets_forms_give_the_same_result(example, answers, answer, tmp_path):
    expected = answer(answers).counts
    typed = answers.sort_values("file").assign(
        label=" " + answers.label.str.title(),
        file=answers.file.str.replace("/", "\\"),
        note="é",
    )
    typed.to_csv(
        tmp_path / "a.csv",
        sep=";",
        index=False,
        encoding="cp1252",
        lineterminator="\r\n",
    )
    book = openpyxl.Workbook()
    for row in [
        ["Slide 7"],
        [],
        list(typed.columns.str.upper()),
        *typed.to_numpy().tolist(),
    ]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    for options in [
        {"labels": tmp_path / "a.csv", "encoding": "cp1252"},
        {"labels": tmp_path / "b.xlsx"},
    ]:
        pd.testing.assert_frame_equal(
            name_images(example, **SMALL, **options).counts, expected
        )


@pytest.mark.parametrize("skipped", [0, 29])
def test_a_skipped_image_is_allowed_for_and_asked_again(skipped, answers, answer):
    result = answer(answers.drop(index=skipped))
    true = [count for _, count in PHOTOGRAPHS.values()]
    assert result.sample_size == 29
    assert ((result.counts.low <= true) & (true <= result.counts.high)).all()
    file = answers.file[skipped]
    assert result.cautions[0].endswith(f"you skipped (1): {file}.")
    assert result.to_label.query("why == 'random'").file.tolist() == [file]


def test_many_gaps_end_the_sample_at_the_first(answers, answer):
    result = answer(answers.drop(index=[3, 5, 7, 9]))
    assert result.sample_size == 3 and result.counts.low.isna().all()
    assert result.cautions[0].startswith("You answered 26 of 30")
    assert result.counts.labels.sum() == 49 + 31


def test_added_images_are_noticed_and_a_round_mends_the_sample(
    example, answers, answer, tmp_path
):
    folder = shutil.copytree(example, tmp_path / "images")
    write_example(tmp_path / "more", seed=1)
    (tmp_path / "more/unlabelled").rename(folder / "unlabelled/later")
    for path in list((folder / "unlabelled/later").iterdir()):
        path.rename(folder / f"unlabelled/{path.stem}-later.png")
    result = answer(answers, folder=folder)
    assert (
        result.counts.low.isna().all() and "images have changed" in result.cautions[1]
    )
    mended = answer(answers, filled(result.to_label), folder=folder)
    assert mended.sample_size >= 30 and not mended.cautions


@pytest.mark.parametrize(
    "column, value, message",
    [
        ("file", "gone.png", r"0\.csv, row 2: the folder has no image 'gone\.png'"),
        ("label", "cofee", "row 2: 'cofee' is no class. Did you mean 'coffee'"),
        ("why", "sample", "why is 'sample'"),
        ("file", "cat/cat-00.png", "but 'cat' in its folder"),
    ],
)
def test_a_doubtful_row_stops_the_run(column, value, message, answers, answer):
    with pytest.raises(ValueError, match=message):
        answer(answers.assign(**{column: [value, *answers[column][1:]]}))


def test_a_file_without_answers_is_refused(answers, answer):
    with pytest.raises(ValueError, match="No row of"):
        answer(answers.assign(label=""))


def test_a_folder_that_is_answered_whole_is_counted_exactly(example, answer, tmp_path):
    everything = filled(name_images(example, sample=500).to_label)
    result = answer(everything, sample=500, output_dir=tmp_path / "run")
    true = [count for _, count in PHOTOGRAPHS.values()]
    for column in ("estimated", "low", "high"):
        assert result.counts[column].tolist() == true
    assert result.to_label.empty
    assert name_images(example, output_dir=tmp_path / "run", sample=0).sample_size == 0


def test_a_new_class_is_counted_but_promised_nothing(answers, answer):
    result = answer(
        answers.assign(label=["cats", *answers.label[1:]]), new_classes="cats"
    )
    assert result.counts.set_index("label").low["cats"] == 1
    assert [sentence[-10:] for sentence in result.cautions] == ["(1): cats."] * 2


@pytest.mark.slow
@pytest.mark.skipif(not BROWSER, reason="neither chromium nor google-chrome is on PATH")
def test_a_round_by_keyboard_on_a_phone(example, answers, tmp_path, capsys):
    folder = shutil.copytree(example, tmp_path / "images")
    run = tmp_path / "run"
    (folder / answers.file[1]).rename(folder / (odd := '=é, "<b>.png'))
    command = ["run", "own_images", "-p", "images", str(folder), "-o", str(run)]
    command += ["-p", "sample", "30", "-p", "doubtful", "5"]
    assert main(command) == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        faults = []
        page.on("pageerror", faults.append)
        page.goto((run / "own_images.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        menus = page.locator("select")
        chosen = "menus => menus.map(menu => menu.value)"
        assert menus.evaluate_all(chosen) == [""] * 35
        menus.nth(10).scroll_into_view_if_needed()
        expect(page.locator(".save")).to_be_in_viewport()
        menus.first.focus()
        for keys in ["End", "Enter", *"-x<i>", "Enter"]:
            page.keyboard.press(keys)
        for label in answers.label[1:]:
            page.keyboard.type(label[:2])
            page.keyboard.press("Enter")
        menus.nth(7).select_option(index=0)
        page.get_by_text("Next unanswered").click()
        expect(menus.nth(7)).to_be_focused()
        expect(menus.nth(7)).to_be_in_viewport()
        menus.nth(7).select_option(answers.label[7])
        page.reload()
        assert menus.evaluate_all(chosen) == ["-x<i>", *answers.label[1:]]
        page.locator(".save").focus()
        with page.expect_download() as saving:
            page.keyboard.press("Enter")
        saving.value.save_as(tmp_path / "saved.csv")
        assert not faults
    result = name_images(folder, labels=tmp_path / "saved.csv", **SMALL)
    labels = result.predictions.set_index("file").label
    assert result.sample_size == 30
    assert labels[answers.file[0]] == "-x<i>"
    assert labels[odd] == answers.label[1]

    shutil.copy(tmp_path / "saved.csv", run / "to_label.csv")
    assert main(command) != 0 and "has been edited" in capsys.readouterr().err
    assert (run / "to_label.csv").read_bytes() == (tmp_path / "saved.csv").read_bytes()


@pytest.mark.long
@pytest.mark.skipif(not BROWSER, reason="neither chromium nor google-chrome is on PATH")
def test_a_round_on_slides_ends_in_their_pollen_diagram(example, tmp_path):
    folder = tmp_path / "images"
    run = tmp_path / "run"
    saved = tmp_path / "labels-1.csv"
    write_example(folder, slides=(slides := ["<2> cm", "10 cm", "$a$"]))
    command = ["run", "own_images", "-p", "images", str(folder), "-o", str(run)]
    command += ["-p", "sample", "60", "-p", "doubtful", "0"]
    assert main(command) == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(
            offline=True
        )
        page.goto((run / "own_images.html").as_uri())
        for menu in page.locator("select").all():
            menu.select_option(
                menu.get_attribute("data-file").rpartition("/")[2].split("-")[0]
            )
        with page.expect_download() as saving:
            page.locator(".save").click()
        saving.value.save_as(saved)
        assert main([*command, "-p", "labels", str(saved)]) == 0
        page.reload()
        opening = page.locator(".output img").first
        assert opening.get_attribute("alt").startswith("Figure 1. A pollen")
        assert page.get_by_text("rest on a random sample of 60").is_visible()
    table = pd.read_csv(run / "slides.csv")
    totals = table.groupby("slide").percent.sum()
    assert totals.to_dict() == pytest.approx(dict.fromkeys(slides, 100), abs=0.1)


def test_answers_to_the_last_release_give_the_counts_that_they_gave(example):
    counts = name_images(example, labels=RELEASED_ROUND / "labels-1.csv").counts
    released = pd.read_csv(RELEASED_ROUND / "results.csv")
    pd.testing.assert_frame_equal(counts, released, check_dtype=False)
