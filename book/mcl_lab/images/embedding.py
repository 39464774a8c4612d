"""A pretrained network's description of a picture. Only this file needs torch."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mcl._base import Array
from mcl_lab.records import without_home

REVISIONS = {"facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056"}
# Settings and weights, and nothing that could run.
FILES = [
    "config.json",
    "preprocessor_config.json",
    "model.safetensors.index.json",
    "*.safetensors",
]
# These take RGB, and give a class token and patches, or a map of features. Other
# families differ without an error.
FAMILIES = (
    *("dinov2", "vit", "deit", "beit", "clip", "clip_vision_model"),
    *("resnet", "regnet", "convnext", "convnextv2", "mobilenet_v2"),
)
# Patches a side. DINOv2 takes any number, and its usual 16 cost three times as much.
DINO_PATCHES = 9
# ImageNet's, for a network that does not state its own.
USUAL_SIDE = 224
USUAL_MEAN, USUAL_SPREAD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=FILES))
    except Exception as error:  # the hub and its HTTP client raise errors of many kinds
        raise ValueError(
            f"The embedding {name!r} is no folder, and the Hugging Face hub did not "
            f"give it: {_first_line(error)}"
        ) from None


def _check_folder(folder: Path, name: str) -> None:
    config = folder / "config.json"
    if not config.is_file() or not any(folder.glob("*.safetensors")):
        raise ValueError(
            f"The embedding {name!r} needs a config.json and weights in a .safetensors "
            "file. Other kinds of weights can run code, so they are not loaded."
        )
    family = json.loads(config.read_bytes()).get("model_type")
    if family not in FAMILIES:
        raise ValueError(
            f"The embedding {name!r} is of the family {family!r}, which we cannot "
            f"read. Choose a model of one of these: {', '.join(FAMILIES)}."
        )


def _checksum(folder: Path) -> str:
    paths = [path for pattern in FILES for path in folder.glob(pattern)]
    digest = hashlib.sha256()
    for path in sorted(paths, key=str):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


class Embedding:
    """A vision model in a folder, or NAME or NAME@REVISION on the Hugging Face hub."""

    def __init__(self, name: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise ValueError(
                "An embedding needs torch and transformers. Install mcl-learn with its "
                "`embedding` extra; in a checkout, run `uv sync --extra embedding`."
            )
        self.folder = Path(name).expanduser().absolute()
        self.name = without_home(name)
        if not self.folder.is_dir():
            repository, _, revision = name.partition("@")
            self.folder = _download(repository, revision or REVISIONS.get(repository))
            self.name = f"{repository}@{self.folder.name}"
        _check_folder(self.folder, name)
        self.sha256 = _checksum(self.folder)

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModel

        try:
            network = AutoModel.from_pretrained(
                self.folder,
                use_safetensors=True,
                trust_remote_code=False,
                # Otherwise a config.json may name a kernel on the hub.
                attn_implementation="eager",
            )
        except (ImportError, OSError, ValueError) as error:
            raise ValueError(
                f"Cannot load the embedding {self.name}: {_first_line(error)}"
            ) from None
        return getattr(network, "vision_model", network).float().eval()

    @cached_property
    def _input(self) -> tuple[int, Array, Array]:
        """The side in pixels that the network expects, and its colours' scaling."""
        config = self._network.config
        side = getattr(config, "image_size", USUAL_SIDE)
        if config.model_type == "dinov2":
            side = DINO_PATCHES * config.patch_size
        path = self.folder / "preprocessor_config.json"
        stated = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
        mean = np.array(stated.get("image_mean", USUAL_MEAN), np.float32)
        spread = np.array(stated.get("image_std", USUAL_SPREAD), np.float32)
        return side, mean, spread

    def prepare(self, picture: Image.Image) -> Array:
        """Return the network's input: a whole RGB picture, squeezed into a square."""
        side, mean, spread = self._input
        square = picture.resize((side, side), Image.Resampling.BICUBIC)
        scaled = (np.asarray(square, np.float32) / 255 - mean) / spread
        return scaled.transpose(2, 0, 1)

    def describe(self, inputs: Sequence[Array]) -> Array:
        """Return a row for each input, of one or two parts of unit length.

        They are a transformer's first token and the mean of its others, or else the
        mean of a map of features.
        """
        import torch

        with torch.inference_mode():
            output = self._network(pixel_values=torch.from_numpy(np.stack(inputs)))
        states = output.last_hidden_state.numpy().astype(float)
        if states.ndim == 3:
            parts = [states[:, 0], states[:, 1:].mean(axis=1)]
        else:
            parts = [states.mean(axis=(2, 3))]
        return np.hstack(
            [part / np.linalg.norm(part, axis=1, keepdims=True) for part in parts]
        )
