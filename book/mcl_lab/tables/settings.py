"""How a reader describes a table: the parameters of own_data."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, TypeAdapter, model_validator

from mcl.datasets import shipped
from mcl_lab.settings import Count, Items, Location, RepeatedSettings, Some
from mcl_lab.studies.shared.own_methods import MethodName, method_files
from mcl_lab.tables.spreadsheet import key

EXAMPLE: dict[str, Any] = {
    "label": "condition",
    "views": [["crack width", "rut depth", "surface"], ["scour", "tilt"]],
    "grades": ["good", "fair", "poor"],
    "subject": "bridge",
}


def _method_name(name: str) -> str:
    return name and TypeAdapter(MethodName).validate_python(name)


class TableSettings(RepeatedSettings):
    data: Location = ""
    label: str = ""
    views: Items[Some[str]] = []
    grades: Items[str] = []
    subject: str = ""
    method: Annotated[str, AfterValidator(_method_name)] = ""
    case: str = ""
    part_grades: Items[str] = []
    shared: Items[str] = []
    empty: Literal["error", "lowest"] = "error"
    correlated: bool = False
    id_column: str = ""
    nominal: Items[str] = []
    verbatim: Items[str] = []
    missing: Items[str] = []
    sheet: str = ""
    encoding: str = "utf-8-sig"
    decimal: Literal["", ".", ","] = ""
    folds: Annotated[int, Field(ge=2)] = 5
    repeats: Count = 3

    @model_validator(mode="after")
    def _layout_is_given(self) -> Self:
        if self.data and not (self.label and len(self.views) >= (1 if self.case else 2)):
            raise ValueError(
                "data needs label and two or more views, such as [[a, b], [c, d]]; "
                "with case, one view is enough, such as [[a, b]]"
            )
        layout = self.layout()
        needs_order = self.case or self.part_grades or self.correlated or self.empty == "lowest"
        if needs_order and not layout.grades:
            raise ValueError("case, part_grades, correlated and empty need grades, lowest first")
        if len(self.part_grades) not in (0, 1 if self.case else len(layout.views)):
            raise ValueError("part_grades needs one column with case, or else one for each view")
        return self

    def layout(self) -> Self:
        """These settings, and on the example its own layout where the reader gave none."""
        if self.data:
            return self
        label = self.label or EXAMPLE["label"]
        taken = {key(name) for name in (label, self.subject, self.case, *self.shared)}
        views = [[name for name in view if name not in taken] for view in EXAMPLE["views"]]
        example = {
            "label": label,
            "views": self.views or views,
            "grades": self.grades or (EXAMPLE["grades"] if key(label) == EXAMPLE["label"] else []),
            "subject": self.subject or ("" if key(label) == "bridge" else EXAMPLE["subject"]),
        }
        return self.model_copy(update=example)

    def data_files(self) -> list[Path]:
        if self.data and not Path(self.data).is_file():
            raise FileNotFoundError(f"There is no file {self.data}.")
        return [Path(self.data) if self.data else shipped.EXAMPLE, *method_files([self.method])]
