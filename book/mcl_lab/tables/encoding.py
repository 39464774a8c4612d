"""How the columns of a table's views become the array X."""

from itertools import chain, pairwise

import numpy as np
import pandas as pd
from pydantic import BaseModel

from mcl._base import Array
from mcl_lab.tables.cells import Column
from mcl_lab.tables.grid import Grid
from mcl_lab.tables.numerals import decimal_marks
from mcl_lab.tables.settings import FileSettings
from mcl_lab.tables.spreadsheet import Source, read_grid

MOST_NAMES = 4  # in a view's name. A longer one gives its first and last columns


def _view_name(view: list[Column]) -> str:
    names = [column.name for column in view]
    if len(names) > MOST_NAMES:
        names = [names[0], "…", names[-1]]
    return ", ".join(names)


class Encoding(BaseModel):
    """How each view's columns become numbers. `model_dump` gives it as plain data."""

    views: list[list[Column]]
    has_shared: bool = False  # then the last of `views` holds the shared columns
    # If so, a view of ticks alone is absent from a row that has none.
    ticks_are_findings: bool = False
    decimal: str = ""  # the mark that the first table proved

    @property
    def columns(self) -> list[Column]:
        return list(chain(*self.views))

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def feature_names(self) -> list[str]:
        """One name for each column of X."""
        names = []
        for column in self.columns:
            if column.kind == "categories":
                names += [f"{column.name}: {value}" for value in column.values or [""]]
            else:
                names.append(column.name)
        return names

    @property
    def view_names(self) -> list[str]:
        return list(map(_view_name, self.views))

    @property
    def slices(self) -> list[slice]:
        """Each view's place in X, which the shared columns follow."""
        edges = [0]
        own_views = self.views[:-1] if self.has_shared else self.views
        for view in own_views:
            edges.append(edges[-1] + sum(column.width for column in view))
        return [slice(*ends) for ends in pairwise(edges)]

    @property
    def places(self) -> list[tuple[int, Column, slice]]:
        """Each column, with the number of its view and its place in X."""
        places, end = [], 0
        for v, view in enumerate(self.views):
            for column in view:
                places.append((v, column, slice(end, end + column.width)))
                end += column.width
        return places

    @property
    def shared_places(self) -> list[tuple[Column, slice]]:
        n_views = len(self.slices)
        return [(column, place) for v, column, place in self.places if v == n_views]

    def apply(self, path: Source, **options: str) -> Array:
        """The X of a later file. `options` are its sheet, encoding or decimal."""
        how = FileSettings.parse(options)
        grid = read_grid(path, self.names, how)
        X = self.model_copy().encode(grid, how.decimal)
        grid.raise_problems()
        return X

    def encode(
        self, grid: Grid, decimal: str, features: list[pd.Series] | None = None
    ) -> Array:
        """Encode `features`, or else the grid's columns that have the right names."""
        features = features or grid.find(self.names, ranges=False)
        if len(features) < len(self.names):
            grid.raise_problems()
        all_marks = self._marks(grid, features, decimal)
        blocks = []
        for column, cells, marks in zip(self.columns, features, all_marks, strict=True):
            blocks.append(column.encode(cells, grid, marks))
        X = np.hstack(blocks)
        self._blank_absent_views(X, grid)
        return X

    def _marks(
        self, grid: Grid, features: list[pd.Series], decimal: str
    ) -> list[set[str]]:
        """Each column's decimal marks.

        They are as given, or as the column, its file or the first table proves.
        """
        proven = [
            decimal_marks(cells) if column.kind == "numbers" else set()
            for column, cells in zip(self.columns, features, strict=True)
        ]
        in_file = set().union(*proven)
        if len(in_file) == 1:
            [self.decimal] = in_file
        by_separator = {"."} if grid.separator == "," else set()
        otherwise = in_file or set(self.decimal) or by_separator
        return [set(decimal) or own or otherwise for own in proven]

    def _blank_absent_views(self, X: Array, grid: Grid) -> None:
        """Put NaN, in place, throughout each view that a row does not have."""
        slices = self.slices
        places = [*slices, slice(slices[-1].stop, None)]
        for v, (view, place) in enumerate(zip(self.views, places, strict=False)):
            is_shared = v == len(slices)
            names = [column.name for column in view]
            is_absent = grid.lacking(names, allowed=not is_shared)

            widths = [column.width for column in view]
            is_tick = np.repeat([column.kind == "yes/no" for column in view], widths)
            if not is_tick.all() or (self.ticks_are_findings and not is_shared):
                block = X[:, place]
                is_empty = np.isnan(block) | (is_tick & (block == 0))
                is_absent |= is_empty.all(axis=1)
            X[is_absent, place] = np.nan
