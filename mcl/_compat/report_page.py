from collections.abc import Mapping
from typing import Any

import mcl_lab
from mcl_lab.studies.shared.verdict import show_claims as claims  # noqa: F401


def start(name: str, namespace: Mapping[str, Any]) -> Any:
    return mcl_lab.start(name, namespace).settings
