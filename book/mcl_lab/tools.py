"""The two pages that are also Python calls: for a reader's table, and for images."""

from types import ModuleType

from mcl_lab.settings import Settings

TOOLS = ("own_data", "own_images")


def tool(page: str) -> ModuleType:
    """The module with a tool's `Settings` and `predict`. Each takes a while to load."""
    if page == "own_data":
        from mcl_lab.tables import run as tables

        return tables
    from mcl_lab.images import run as images

    return images


def settings_class(page: str) -> type[Settings]:
    return tool(page).Settings if page in TOOLS else Settings
