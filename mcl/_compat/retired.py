"""What a retired sentence function gives: the rows of the table that now holds its numbers."""

import pandas as pd

SEE_TABLES = "The page's tables give these results."


def see_tables(*arguments: object, **options: object) -> str:
    return SEE_TABLES


def see_tables_in_a_list(*arguments: object) -> list[str]:
    return [SEE_TABLES]


def as_lines(table: pd.DataFrame | tuple[pd.DataFrame, str]) -> list[str]:
    frame, *caption = table if isinstance(table, tuple) else (table,)
    lines = []
    for names, cells in frame.iterrows():
        title = ", ".join(filter(None, names)) if isinstance(names, tuple) else names
        lines.append(f"{title}: {'; '.join(f'{name} {cell}' for name, cell in cells.items())}.")
    return lines and [*caption, *lines]
