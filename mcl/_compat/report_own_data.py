from typing import Any

from mcl._compat.retired import as_lines
from mcl_lab import page
from mcl_lab.comparisons import as_table
from mcl_lab.tables import show


def recommendation(table: Any, settings: Any, contest: Any) -> list[str]:
    return [*show.answer(table, settings, contest), *as_lines(as_table(contest.comparisons))]


def show_errors(*run: Any) -> None:
    page.figure(show.error_figure(*run), "errors", "Each method's error, with its 95% interval.")
    page.table(*show.error_table(*run))


def show_drivers(table: Any, contest: Any) -> None:
    page.table(*show.drivers(table, contest))


def show_trust(table: Any, contest: Any) -> None:
    page.say(*show.trust(table, contest))
    if isinstance(checks := show.checked_parts(table, contest), tuple):
        page.table(*checks)
