import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from mcl.cli import main
from mcl.datasets import shipped
from mcl.experiments.settings import settings_class
from mcl.runner import runs, sources

BIN = Path(sys.executable).parent
SMALL = {"repeats": 1, "n_jobs": 1}
THREE_TAXA = {"taxa": "[alnus, picea, Fagus]"}


def arguments(name, folder, **parameters):
    flags = [str(part) for item in parameters.items() for part in ("-p", *item)]
    return ["run", name, *flags, "-o", str(folder)]


def shown_text(path):
    outputs = [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]
    return "\n".join(o.get("data", {}).get("text/plain", "") for o in outputs)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_list_explains_every_parameter(capsys):
    assert main(["list"]) == 0
    listing = capsys.readouterr().out
    for name in sources.notebooks():
        settings = settings_class(name)
        parameters = sources.describe(name)[1]
        assert set(parameters) == set(settings.model_fields)
        assert all(
            p.meaning in listing and "=" not in p.meaning
            for k, p in parameters.items()
            if k != "output_dir"
        )


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("tabel1", {}, "Did you mean 'table1'"),
        ("pollen", {"repeat": 2}, "Did you mean 'repeats'"),
        ("pollen", {"repeats": "ten"}, "repeats = 'ten'"),
        ("pollen", {"repeats": 2.5}, "integer"),
        ("pollen", {"repeats": 0}, "greater than or equal to 1"),
        ("pollen", {"n_jobs": 0}, "-1 for every core"),
        ("pollen", {"labels_per_class": "[15, 15]"}, "listed twice"),
        ("pollen", {"labels_per_class": "[15"}, "expected a list"),
        ("pollen", {"selection": "best"}, "most_confident"),
        ("pollen", {"images": "nowhere"}, "no folder"),
        ("table1", {"pairs": "[esl-els]"}, "Did you mean 'esl-esl'"),
        ("table1", {"pairs": "[]"}, "at least 1"),
        ("own_data", {"data": "mine.csv"}, "needs label"),
        ("own_data", {"data": "mine.csv", "label": "y", "views": "[[a], [b]]"}, "no file"),
    ],
)
def test_refused_before_a_kernel_starts(name, parameters, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(runs, "execute", None)
    assert main(arguments(name, tmp_path / "out", **parameters)) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


def test_text_is_converted_to_each_parameters_type():
    settings = runs.settings_for(
        "pollen", {"C": "1e-3", "joint_view": "false", "labels_per_class": "5"}
    )
    assert (settings.C, settings.joint_view, settings.labels_per_class) == (0.001, False, [5])
    assert runs.settings_for("own_data", {"grades": "[no, yes, 01]"}).grades == ["no", "yes", "01"]
    with pytest.raises(ValueError, match="true or false"):
        runs.settings_for("pollen", {"repeats": True})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert (
        main(arguments("pollen", folder, rounds=0, labels_per_class=5, **SMALL, **THREE_TAXA)) == 0
    )
    return folder


def test_a_run_leaves_its_files_and_claims_nothing_that_it_did_not_test(finished):
    assert set(contents(finished)) == {
        *("pollen.ipynb", "pollen.html", "pollen-curves.png", "supervised.csv"),
        *("results.csv", "parameters.yml", "provenance.yml"),
    }
    results = pd.read_csv(finished / "results.csv")
    assert list(results) == ["labels_per_class", "repeat", "iteration", "curve", "accuracy"]
    assert list(results.curve) == ["view_1", "view_2", "product", "max", "bayes", "adaptive_bayes"]
    assert list(yaml.safe_load((finished / "provenance.yml").read_text())["sha256"]) == [
        str(shipped.POLLEN)
    ]
    text = shown_text(finished / "pollen.ipynb")
    assert text.count("not testable") == 5
    assert "lowered" not in text and "raised" not in text


def test_parameters_replay_to_the_same_results(finished, tmp_path):
    assert main(["run", "pollen", "-f", str(finished / "parameters.yml"), "-o", str(tmp_path)]) == 0
    assert (tmp_path / "results.csv").read_bytes() == (finished / "results.csv").read_bytes()


def test_failed_or_interrupted_run_leaves_earlier_results_whole(finished, capsys):
    before = contents(finished)
    assert main(arguments("pollen", finished, taxa="[alnus, oak]")) == 1
    assert "Unknown taxon 'oak'" in capsys.readouterr().err
    assert main(arguments("co_training", finished)) == 1
    assert "holds a run of pollen" in capsys.readouterr().err
    for stop in (signal.SIGINT, signal.SIGTERM):
        command = [BIN / "mcl", *arguments("pollen", finished, repeats=1000, n_jobs=1)]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            assert b"%" in iter(partial(process.stderr.read, 1), b"")  # wait for the progress bar
            time.sleep(0.2)
            process.send_signal(stop)
            assert b"mcl: interrupted" in process.communicate(timeout=60)[1]
            assert process.returncode == 130
    assert contents(finished) == before


def test_a_readers_own_files_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    assert main(arguments("pollen", tmp_path)) == 1
    assert contents(tmp_path) == {"results.csv": b"mine"}


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        (
            "table1",
            {
                "pairs": "esl-esl",
                "protocols": "pair_first",
                "train_shares": 0.05,
                "sample_factor": 0.1,
                "single_share": 0,
                "unit": "range",
            },
        ),
        (
            "table1",
            {"pairs": "esl-esl", "single_share": 1, "repeats": 2, "svm_c": 1, "sample_factor": 0.2},
        ),
        (
            "dependence",
            {
                "rounds": 0,
                "labels_per_class": 2,
                "taxa_sets": 1,
                "repeats_per_set": 1,
                "dependences": 1,
                "penalties": 1,
                **THREE_TAXA,
            },
        ),
        (
            "unlabelled",
            {
                "labels_per_class": 1,
                "taxa": "[alnus, betula, carpinus, corylus, fagus, fraxinus, picea, pinus, "
                "poaceae, populus, quercus, salix, tilia]",
            },
        ),
        ("choices", {"pairs": "esl-esl", "pollen_repeats": 1, "rounds": 0, **THREE_TAXA}),
        pytest.param(
            "mammography",
            {"n_samples": 10, "single_shares": 0, "train_share": 0.05},
            marks=pytest.mark.needs("mass", "calc"),
        ),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_extreme_parameters_give_a_page(name, parameters, tmp_path, capsys):
    assert main(arguments(name, tmp_path, **SMALL | parameters)) == 0
    assert "Warning" not in capsys.readouterr().err
    assert len(pd.read_csv(tmp_path / "results.csv"))
    assert "nan" not in shown_text(tmp_path / f"{name}.ipynb").lower().split()


def test_plain_papermill(tmp_path):
    def papermill(*flags):
        command = [
            BIN / "papermill",
            sources.root() / "notebooks/pollen.ipynb",
            tmp_path / "out.ipynb",
            *flags,
        ]
        return subprocess.run(command, capture_output=True, text=True)

    values = {
        "labels_per_class": "[5]",
        "joint_view": "false",
        "C": "1e-3",
        "rounds": 1,
        "output_dir": tmp_path,
    }
    assert papermill(*arguments("", "", **values, **SMALL)[2:-2]).returncode == 0
    assert set(pd.read_csv(tmp_path / "results.csv").labels_per_class) == {5}
    refused = papermill("-p", "repeat", "1")
    assert refused.returncode and "Did you mean 'repeats'" in refused.stderr


def test_a_readers_text_stays_text(tmp_path):
    table = pd.read_csv(shipped.EXAMPLE).rename(columns={"tilt": "<b>$x^$"})
    table["condition"] = table.condition.map(
        {"good": "=1+1", "fair": "<script>x</script>", "poor": "$\\bad$"}
    )
    table.to_csv(tmp_path / "mine.csv", index=False)
    layout = {
        "data": tmp_path / "mine.csv",
        "label": "condition",
        "views": "[[crack width:surface], [scour, <b>$x^$]]",
    }
    assert main(arguments("own_data", tmp_path / "out", **layout, **SMALL)) == 0
    html = (tmp_path / "out/own_data.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in html and "<script>x" not in html and "<b>$x" not in html
    predictions = pd.read_csv(tmp_path / "out/predictions.csv")
    assert predictions.row.tolist() == list(range(2, 402))
    assert set(predictions.prediction) == {"'=1+1", "<script>x</script>", "$\\bad$"}


def test_pollen_on_a_folder_of_mixed_images(tmp_path, capsys):
    rng = np.random.default_rng(0)
    for name, count, spread in (("$smooth^$", 8, 20), ("rough", 13, 200)):
        (tmp_path / "images" / name).mkdir(parents=True)
        for i in range(count):
            pixels = rng.integers(0, spread, (20 + i, 30, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(
                tmp_path / "images" / name / f"{i}.{('png', 'jpg', 'tif', 'bmp')[i % 4]}"
            )
    common = {"images": tmp_path / "images", **SMALL}
    assert main(arguments("pollen", tmp_path / "out", labels_per_class=5, **common)) == 1
    assert "'$smooth^$' has 8 images" in capsys.readouterr().err
    assert main(arguments("pollen", tmp_path / "out", labels_per_class=3, **common)) == 0
    assert (
        pd.read_csv(tmp_path / "out/results.csv").query("curve == 'product'").accuracy.min() > 0.8
    )
    assert "stand-in" not in shown_text(tmp_path / "out/pollen.ipynb")


def test_init_copies_the_book_and_never_overwrites(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert sources.is_current(tmp_path / "notebooks/table1.py")
    assert main(["init", str(tmp_path)]) == 1
