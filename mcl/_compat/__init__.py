"""Keeps the import paths of earlier releases working. Nothing of today's imports from here.

A released module looks for a name in the file of this folder that is named after it, which holds
what has changed or retired, and then in the modules of `mcl_lab` that MOVED lists.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGES = ("evaluation", "experiments", "readers", "report", "runner")
MOVED = {
    "cli": ["cli"],
    "datasets.csv_output": ["csv_output"],
    "datasets.own_source": ["studies.table1.own_source"],
    "evaluation.estimators": ["studies.shared.estimators"],
    "evaluation.floor": ["studies.table1.floor"],
    "evaluation.intervals": ["intervals"],
    "evaluation.kernel_shortcut": ["studies.shared.kernel_shortcut"],
    "evaluation.method": ["studies.shared.method"],
    "evaluation.methods": ["studies.shared.methods"],
    "evaluation.own_methods": ["studies.shared.own_methods"],
    "evaluation.palette": ["palette"],
    "evaluation.parallel": ["parallel"],
    "evaluation.part_methods": ["studies.shared.part_methods"],
    "evaluation.part_scores": ["studies.shared.part_scores"],
    "evaluation.repeats": ["studies.shared.repeats"],
    "evaluation.tuning": ["studies.shared.tuning"],
    "evaluation.verdict": ["studies.shared.verdict"],
    "experiments.choices": ["studies.choices.run"],
    "experiments.claims_a": ["studies.table1.claims"],
    "experiments.claims_b": ["studies.pollen.claims"],
    "experiments.coupling": ["studies.coupling.run"],
    "experiments.dependence": ["studies.dependence.run"],
    "experiments.example_images": ["images.example"],
    "experiments.few_labels": ["studies.shared.few_labels"],
    "experiments.gain_map": ["studies.dependence.gain_map"],
    "experiments.graded_methods": ["studies.shared.methods"],
    "experiments.image_model": ["images.model"],
    "experiments.intervals": ["intervals"],
    "experiments.mammography": ["studies.mammography.run"],
    "experiments.naming": ["images.naming"],
    "experiments.naming_evidence": ["studies.unlabelled.evidence"],
    "experiments.own_data": ["tables.run", "tables.settings", "tables.contest"],
    "experiments.own_data_fit": ["tables.fit"],
    "experiments.own_data_model": ["tables.model"],
    "experiments.own_data_parts": ["tables.part_checks"],
    "experiments.own_data_study": ["tables.cases", "tables.user_table"],
    "experiments.own_images": ["images.run"],
    "experiments.pairs": ["studies.shared.pairs"],
    "experiments.pollen": ["studies.pollen.run"],
    "experiments.pollen_data": ["studies.pollen.data"],
    "experiments.published": ["studies.shared.published"],
    "experiments.settings": ["settings"],
    "experiments.table1": ["studies.table1.run"],
    "experiments.unlabelled": ["studies.unlabelled.run"],
    "experiments.verdicts": ["studies.table1.claims", "studies.pollen.claims"],
    "experiments.worst_part": ["studies.worst_part.run"],
    "readers.cells": ["tables.cells"],
    "readers.embedding": ["images.embedding"],
    "readers.feature_cache": ["images.feature_cache"],
    "readers.feature_sets": ["images.feature_sets"],
    "readers.image_copies": ["images.image_copies"],
    "readers.image_file": ["images.image_file"],
    "readers.image_folder": ["images.image_folder"],
    "readers.images": ["images.describe"],
    "readers.spreadsheet": ["tables.spreadsheet"],
    "readers.user_table": ["tables.user_table", "tables.cases"],
    "readers.workbook": ["tables.workbook"],
    "report.choices": ["studies.choices.show"],
    "report.coupling": ["studies.coupling.show"],
    "report.dependence": ["studies.dependence.show"],
    "report.esl_floor": [],
    "report.explorers": ["runner.explorers"],
    "report.gain_map": ["studies.dependence.show_map"],
    "report.latex": ["studies.table1.latex"],
    "report.mammography": ["studies.mammography.show"],
    "report.own_data": ["tables.show"],
    "report.own_images": ["images.show"],
    "report.page": ["page"],
    "report.plots": ["studies.shared.plots"],
    "report.pollen": ["studies.pollen.show"],
    "report.style": ["studies.shared.style", "palette"],
    "report.table1": ["studies.table1.show"],
    "report.unlabelled": ["studies.unlabelled.show"],
    "report.worst_part": ["studies.worst_part.show"],
    "runner.edition": ["runner.edition"],
    "runner.execute": ["runner.execute"],
    "runner.folders": ["runner.folders"],
    "runner.parameters": ["runner.parameters"],
    "runner.runs": ["runner.runs", "runner.finished"],
    "runner.sources": ["runner.sources"],
    "runner.standalone": ["runner.standalone"],
}
RENAMED = {
    "evaluation.method.Grid": "SvmGrid",
    "evaluation.repeats.Design": "Sampling",
    "experiments.graded_methods.METHODS": "TABLE1_METHODS",
    "experiments.own_data.Comparison": "Contest",
    "readers.images.Reading": "ImageReading",
    "report.worst_part.Comparison": "Scoreboard",
}


def _forwarding(released: str) -> Callable[[str], Any]:
    """The `__getattr__` of a released module."""
    homes = [f"mcl_lab.{module}" for module in MOVED[released]]
    if Path(__file__).with_name(f"{(own := released.replace('.', '_'))}.py").is_file():
        homes.insert(0, f"{__name__}.{own}")

    def find(name: str) -> Any:
        today = RENAMED.get(f"{released}.{name}", name)
        for home in () if name.startswith("__") else homes:
            if hasattr(module := import_module(home), today):
                return getattr(module, today)
        raise AttributeError(f"module 'mcl.{released}' has no attribute {name!r}")

    return find


class _ReleasedModules:
    """Finds and loads the modules that no longer have a file."""

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        package, _, released = name.partition(".")
        if package == "mcl" and (released in MOVED or released in PACKAGES):
            return ModuleSpec(name, self, is_package=released in PACKAGES)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if (released := module.__name__.removeprefix("mcl.")) in MOVED:
            vars(module)["__getattr__"] = _forwarding(released)


def install() -> None:
    # First, or a folder that an older checkout left with nothing but bytecode would be found.
    sys.meta_path.insert(0, _ReleasedModules())
