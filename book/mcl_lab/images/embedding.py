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
# These take RGB, and give a class token and patches, or a map of features. Others differ silently.
FAMILIES = (
    *("dinov2", "vit", "deit", "beit", "clip", "clip_vision_model"),
    *("resnet", "regnet", "convnext", "convnextv2", "mobilenet_v2"),
)
DINO_PATCHES = (
    9  # a side; DINOv2 takes any number, and its usual 16 cost three times as much
)


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=FILES))
    except Exception as error:  # the hub and its HTTP client raise errors of many kinds
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"The embedding {name!r} is no folder, and the Hugging Face hub did not give it: "
            f"{reason}"
        ) from None


class Embedding:
    """A vision model in a local folder, or on the Hugging Face hub as NAME or NAME@REVISION."""

    def __init__(self, name: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise ValueError(
                "An embedding needs torch and transformers. Install mcl-learn with its `embedding` "
                "extra; in a checkout, run `uv sync --extra embedding`."
            )
        self.folder = Path(name).expanduser().absolute()
        self.name = without_home(name)
        if not self.folder.is_dir():
            repository, _, revision = name.partition("@")
            self.folder = _download(repository, revision or REVISIONS.get(repository))
            self.name = f"{repository}@{self.folder.name}"
        if not (self.folder / "config.json").is_file() or not any(
            self.folder.glob(FILES[-1])
        ):
            raise ValueError(
                f"The embedding {name!r} needs a config.json and weights in a .safetensors file. "
                "Other kinds of weights can run code, so they are not loaded."
            )
        family = json.loads((self.folder / "config.json").read_bytes()).get(
            "model_type"
        )
        if family not in FAMILIES:
            raise ValueError(
                f"The embedding {name!r} is of the family {family!r}, which we cannot read. "
                f"Choose a model of one of these: {', '.join(FAMILIES)}."
            )
        digest = hashlib.sha256()
        for path in sorted(
            (path for each in FILES for path in self.folder.glob(each)), key=str
        ):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.sha256 = digest.hexdigest()

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModel

        try:
            network = AutoModel.from_pretrained(
                self.folder,
                use_safetensors=True,
                trust_remote_code=False,
                attn_implementation="eager",  # a config.json may name a kernel on the hub instead
            )
        except (ImportError, OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise ValueError(
                f"Cannot load the embedding {self.name}: {reason}"
            ) from None
        return getattr(network, "vision_model", network).float().eval()

    @cached_property
    def _input(self) -> tuple[int, Array, Array]:
        """The side in pixels, and each channel's mean and spread, that the network expects."""
        config, path = self._network.config, self.folder / "preprocessor_config.json"
        stated = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
        dino = config.model_type == "dinov2"
        side = (
            DINO_PATCHES * config.patch_size
            if dino
            else getattr(config, "image_size", 224)
        )
        mean = stated.get("image_mean", [0.485, 0.456, 0.406])  # ImageNet's
        spread = stated.get("image_std", [0.229, 0.224, 0.225])
        return side, np.float32(mean), np.float32(spread)  # type: ignore[return-value]

    def prepare(self, picture: Image.Image) -> Array:
        """The network's input for a whole RGB picture, squeezed into a square."""
        side, mean, spread = self._input
        square = np.asarray(
            picture.resize((side, side), Image.Resampling.BICUBIC), np.float32
        )
        return ((square / 255 - mean) / spread).transpose(2, 0, 1)

    def describe(self, inputs: Sequence[Array]) -> Array:
        """A transformer's first and mean other token, or a feature map's mean, at unit length."""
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
