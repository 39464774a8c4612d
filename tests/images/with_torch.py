"""Tests of the `embedding` extra, which only .ci/embedding collects."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from mcl.datasets.shipped import load_polen23e
from mcl_lab import name_images
from mcl_lab.images import run as own_images
from mcl_lab.images.describe import ImageReading, embed
from mcl_lab.images.embedding import FAMILIES, REVISIONS, Embedding
from mcl_lab.images.image_folder import ImageFile, Listing
from mcl_lab.images.model import ImageModel
from mcl_lab.images.show import named
from tests.image_folders import empty_cache, small_example  # noqa: F401

DINO = "facebook/dinov2-small"


def tiny_resnet(folder):
    from transformers import ResNetConfig, ResNetModel

    config = ResNetConfig(
        embedding_size=4, hidden_sizes=[8], depths=[1], layer_type="basic"
    )
    network = ResNetModel(config)
    network.save_pretrained(folder)
    return network


def test_the_real_model_names_the_example_and_predict_repeats_it(tmp_path):
    images = small_example(tmp_path / "images")
    run = tmp_path / "run"
    results = name_images(images, embedding=DINO, output_dir=run)
    kept = ImageModel.load(run).embedding
    assert kept.name == f"{DINO}@{REVISIONS[DINO]}" and len(kept.mean) == 768
    truth = named(results).file.str.extract(r"(\w+)-")[0]
    assert (named(results).prediction == truth).mean() > 0.8
    columns = ["file", "prediction", "confidence"]
    for options in ({}, {"embedding": str(Embedding(DINO).folder)}):
        again = own_images.predict(run, images, options)
        pd.testing.assert_frame_equal(again[columns], results.predictions[columns])
    tiny_resnet(tmp_path / "other")
    with pytest.raises(ValueError, match="not made with the embedding"):
        own_images.predict(run, images, {"embedding": str(tmp_path / "other")})


def test_the_shipped_embedding_is_what_the_images_give():
    source = Path(os.environ.get("MCL_DATA", "."), "polen23e")
    if not source.is_dir():
        pytest.skip("data: the polen23e/ images are not in MCL_DATA")
    table, embedded = load_polen23e()
    files = [
        ImageFile(f"{row.taxon}/{row.file}", "") for row in table[::100].itertuples()
    ]
    ours = embed(Listing(source, files, [], []), Embedding(DINO), ImageReading())
    np.testing.assert_allclose(ours, embedded[::100], atol=6e-4)


def test_a_local_convolutional_model_works_and_its_code_is_not_run(tmp_path):
    images = small_example(tmp_path / "images")
    folder = tmp_path / "model"
    tiny_resnet(folder)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps(config))
    settings = own_images.Settings(images=str(images), embedding=str(folder))
    embedded = own_images.load(settings).embedded
    assert embedded.shape[1] == 8
    np.testing.assert_allclose(np.linalg.norm(embedded, axis=1), 1, rtol=1e-5)
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    with pytest.raises(ValueError, match="of the family 'own'"):
        own_images.load(settings)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_describes_a_picture_the_same_way_twice(family, tmp_path):
    from transformers import AutoConfig, AutoModel

    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    stages = {"depths": [1] * 4, "hidden_sizes": [8] * 4, "groups_width": 4}
    options = (
        {"vision_config": small, "text_config": small} if family == "clip" else small
    )
    is_convolutional = "net" in family or "next" in family
    config = AutoConfig.for_model(family, **(stages if is_convolutional else options))
    AutoModel.from_config(config).save_pretrained(tmp_path)
    model = Embedding(str(tmp_path))
    picture = Image.linear_gradient("L").convert("RGB")
    first, second = (model.describe([model.prepare(picture)]) for _ in range(2))
    width = 8 if is_convolutional else 32
    assert first.shape[1] == (1280 if "mobile" in family else width)
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    "family", ["mobilevit", "swin", "vit_mae", "dinov2_with_registers"]
)
def test_a_family_that_would_be_misread_is_refused(family, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": family}))
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(ValueError, match=f"'{family}'.*dinov2, vit"):
        Embedding(str(tmp_path))


def test_pickled_weights_and_a_missing_folder_are_refused(tmp_path):
    tiny_resnet(tmp_path)
    shutil.move(tmp_path / "model.safetensors", tmp_path / "pytorch_model.bin")
    with pytest.raises(ValueError, match="safetensors"):
        Embedding(str(tmp_path))
    with pytest.raises(ValueError, match="is no folder"):
        Embedding(str(tmp_path / "nowhere"))
