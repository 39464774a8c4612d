"""Puts the book into the wheel, for `mcl run` and `mcl init` outside a checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("book", "notebooks", "CHANGELOG.md", "README.md", "_config.yml", "_toc.yml")
LEFT_OUT = ("mcl_lab", "__pycache__", ".")  # the lab is in the wheel already


class BookHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # which reads the checkout itself
            return
        root = Path(self.root)
        for part in PARTS:
            for file in [root / part, *(root / part).rglob("*")]:
                name = file.relative_to(root)
                is_left_out = any(step.startswith(LEFT_OUT) for step in name.parts)
                if file.is_file() and not is_left_out:
                    target = f"mcl_lab/_sources/{name.as_posix()}"
                    build_data["force_include"][str(file)] = target
