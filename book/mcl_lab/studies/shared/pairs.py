"""The settings of an experiment on pairs of graded sources, the book's or a reader's."""

from collections.abc import Collection
from itertools import product
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from mcl._names import unknown
from mcl.datasets import Source
from mcl.datasets.catalogue import GRADED
from mcl.datasets.downloads import Download
from mcl_lab.settings import RepeatedSettings, Some
from mcl_lab.studies.shared.published import PAIRS


def split_pair(pair: str, names: Collection[str]) -> tuple[str, str]:
    """The two sources that `pair` names. A source's own name may hold a hyphen."""
    spellings = [(f"{first}-{second}", (first, second)) for first, second in product(names, names)]
    found = [sources for spelling, sources in spellings if spelling == pair]
    if len(found) > 1:
        raise ValueError(f"The pair {pair!r} can be read as {found[0]} or {found[1]}.")
    if not found:
        raise unknown("pair", pair, dict(spellings))
    return found[0]


class PairSettings(RepeatedSettings):
    pairs: Some[Annotated[str, AfterValidator(str.lower)]] = PAIRS

    def own_files(self) -> dict[str, Path]:
        """A reader's sources, by the names that `pairs` calls them."""
        return {}

    def sides(self) -> dict[str, tuple[str, str]]:
        return {pair: split_pair(pair, [*GRADED, *self.own_files()]) for pair in self.pairs}

    def source_names(self) -> list[str]:
        return sorted({name for names in self.sides().values() for name in names})

    @model_validator(mode="after")
    def _pairs_name_the_sources(self) -> Self:
        if unused := sorted(self.own_files().keys() - set(self.source_names())):
            raise ValueError(f"No pair uses the source {unused[0]!r}. Add one, as {unused[0]}-esl")
        return self

    def downloads(self) -> list[Download]:
        ours = [GRADED[name] for name in self.source_names() if name in GRADED]
        return [file for dataset in ours for file in dataset.files]

    def load_source(self, name: str) -> Source:
        return GRADED[name].load()

    def load_pairs(self) -> dict[str, list[Source]]:
        sources = {name: self.load_source(name) for name in self.source_names()}
        return {pair: [sources[name] for name in names] for pair, names in self.sides().items()}
