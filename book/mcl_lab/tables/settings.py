"""How a reader describes a table: the parameters of own_data."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    TypeAdapter,
    field_validator,
    model_validator,
)

from mcl._names import unknown
from mcl.datasets import shipped
from mcl.parts.copula import MOST_DEPENDENCE
from mcl_lab.own_methods import is_own, method_files
from mcl_lab.settings import Count, Items, Jobs, Location, MethodName, Settings, Some
from mcl_lab.tables.methods import METHODS

FRAME = "a DataFrame"  # stands for one in parameters.yml
NO_SUBJECT = "none"  # as subject: the rows, or the cases, are unrelated
EXAMPLE: dict[str, Any] = {
    "label": "condition",
    "views": [["crack width", "rut depth", "surface"], ["scour", "tilt"]],
    "grades": ["good", "fair", "poor"],
    "subject": "bridge",
}
Dependence = Annotated[float, Field(ge=0, le=MOST_DEPENDENCE)]


def _method_name(name: str) -> str:
    if name and name not in METHODS and not is_own(name):
        raise unknown("method", name, METHODS)
    return name


def _row_span(text: str) -> str:
    if not re.fullmatch(r"(.+=)?\d+(:\d+)?", text, re.ASCII):
        raise ValueError(
            "give rows' numbers, such as [7, 20:22], or for one file [a.csv=7]"
        )
    return text


def column_names(value: str | Sequence[str]) -> list[str]:
    """The columns that a parameter names: none, one or several."""
    if isinstance(value, str):
        return [value] if value else []
    return list(value)


def as_paths(files: Any) -> list[Path]:
    """One file or several, all of which must exist."""
    names = files if isinstance(files, list | tuple) else [files]
    if not (names and all(isinstance(name, str | PathLike) for name in names)):
        raise ValueError("Give the table as a path, a list of paths or one DataFrame.")
    paths = [Path(name).expanduser() for name in names]
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("A file is listed twice.")
    for path in paths:
        if not path.is_file():
            raise FileNotFoundError(f"There is no file {path}.")
    return paths


class FileSettings(Settings):
    """How to read a table, whether it is the first or a later one."""

    # Whether the page offers these, so that a message may tell the reader to set one.
    are_parameters: ClassVar[bool] = True

    method: Annotated[MethodName, AfterValidator(_method_name)] = ""
    verbatim: Items[str] = []
    missing: Items[str] = []
    skip: Items[Annotated[str, AfterValidator(_row_span)]] = []
    sheet: str = ""
    encoding: str = "utf-8-sig"
    decimal: Literal["", ".", ","] = ""


class LaterOptions(FileSettings):
    """The options of `mcl predict`."""

    encoding: str = ""  # that of the run
    unseen: Literal["error", "ignore"] = "error"

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> Self:
        """Check the options of `predict`, in which an empty one is left out."""
        known = [name for name in cls.model_fields if name not in Settings.model_fields]
        for name in options:
            if name not in known:
                raise unknown("option", name, known)
        filled = {
            name: value for name, value in options.items() if value not in ("", None)
        }
        return cls.parse(filled)


class TableSettings(FileSettings):
    """The parameters of own_data, whose notebook explains each."""

    data: Location | Items[Location] = ""
    label: str = ""
    views: Items[Some[str]] = []
    grades: Items[str] = []
    subject: str | Items[str] = ""
    case: str | Items[str] = ""
    part_grades: Items[str] = []
    shared: Items[str] = []
    empty: Literal["error", "lowest"] = "error"
    correlated: bool | Literal["auto"] = "auto"
    dependence: Dependence | Literal["auto", "estimate"] = "auto"
    id_column: str = ""
    nominal: Items[str] = []
    insist: Items[str] = []
    folds: Annotated[int, Field(ge=2)] = 5
    repeats: Count = 3
    n_jobs: Jobs = -1
    scheduler: str = ""

    @field_validator("data", "subject", "case", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        """Only brackets make a list, since one name may hold a comma."""
        if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
            return TypeAdapter(Items[str]).validate_python(value)
        return value

    @property
    def subject_columns(self) -> list[str]:
        if isinstance(self.subject, str) and self.subject.casefold() == NO_SUBJECT:
            return []
        return column_names(self.subject)

    @model_validator(mode="after")
    def _layout_is_given(self) -> Self:
        fewest_views = 1 if self.case else 2
        if self.data and (not self.label or len(self.views) < fewest_views):
            raise ValueError(
                "data needs label and two or more views, such as [[a, b], [c, d]]; "
                "with case, one view is enough, such as [[a, b]]"
            )
        layout = self.layout()
        needs_order = (
            self.case
            or self.part_grades
            or self.correlated is True
            or self.empty == "lowest"
        )
        if needs_order and not layout.grades:
            raise ValueError(
                "case, part_grades, correlated and empty need grades, lowest first"
            )
        n_parts = 1 if self.case else len(layout.views)
        if len(self.part_grades) not in (0, n_parts):
            raise ValueError(
                "part_grades needs one column with case, or else one for each view"
            )
        return self

    def layout(self) -> Self:
        """These settings, with the example's layout wherever the reader gave none."""
        if self.data:
            return self
        label = self.label or EXAMPLE["label"]
        roles = [label, *self.subject_columns, *column_names(self.case), *self.shared]
        taken = {name.casefold() for name in roles}
        views = []
        for view in EXAMPLE["views"]:
            views.append([name for name in view if name not in taken])

        grades = EXAMPLE["grades"] if label.casefold() == EXAMPLE["label"] else []
        is_subject = label.casefold() == EXAMPLE["subject"]
        subject = NO_SUBJECT if is_subject else EXAMPLE["subject"]
        example = {
            "label": label,
            "views": self.views or views,
            "grades": self.grades or grades,
            "subject": self.subject or subject,
        }
        return self.model_copy(update=example)

    def tables(self) -> list[Path]:
        return as_paths(self.data or shipped.EXAMPLE)

    def data_files(self) -> list[Path]:
        tables = [] if self.data == FRAME else self.tables()
        return tables + method_files([self.method])
