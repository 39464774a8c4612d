"""Offers the files behind each notebook's page, with the key in downloads.yml."""

import csv
import shutil
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from markdown_it import MarkdownIt
from sphinx.application import Sphinx

from mcl_lab.page import with_data_links
from mcl_lab.runner.stored import has_nothing_to_judge

RESULTS = Path(__file__).parents[1] / "results"
KEY = Path(__file__).with_name("downloads.yml")


@cache
def _key() -> dict[str, dict[str, str]]:
    return yaml.safe_load(KEY.read_text(encoding="utf-8"))


def meaning(file: Path, column: str = "") -> str:
    """Return what the key says of a stored file, or of one of its columns."""
    entries = _key()["every page"] | _key().get(file.parent.name, {})
    if not column:
        return entries.get(file.name, "")
    return entries.get(f"{file.name}/{column}") or entries.get(column, "")


def columns_of(file: Path) -> list[str]:
    if file.suffix != ".csv":
        return []
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return next(csv.reader(lines), [])


def _entry(file: Path, address: str) -> str:
    """Return a file's link and meaning, with those of its columns folded below."""
    as_html = MarkdownIt().renderInline
    html = f'<a href="{quote(address)}" download>{escape(file.name)}</a> '
    html += as_html(meaning(file))
    terms = ""
    for column in columns_of(file):
        terms += f"<dt>{escape(column)}</dt><dd>{as_html(meaning(file, column))}</dd>"
    if terms:
        html += f"<details><summary>Its columns</summary><dl>{terms}</dl></details>"
    return f"<li>{html}</li>"


def offer_results(
    app: Sphinx, page: str, template: str, context: dict, doctree: Any
) -> None:
    """Copy a page's files to the site, and link them from its captions and its foot."""
    if not page.startswith("notebooks/"):
        return
    name = page.removeprefix("notebooks/")
    if has_nothing_to_judge(RESULTS.parents[1] / f"{page}.py"):
        return
    copies = Path(app.outdir, "results", name)
    copies.mkdir(parents=True, exist_ok=True)
    folder = f"../results/{name}/"
    context["body"] = with_data_links(context["body"], folder)

    entries = ""
    for file in sorted((RESULTS / name).glob("[!.]*")):
        shutil.copyfile(file, copies / file.name)
        entries += _entry(file, folder + file.name)
    if entries:
        listing = f"<p><b>The files behind this page</b></p><ul>{entries}</ul>"
        context["body"] += f'<div class="downloads">{listing}</div>'


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", offer_results, priority=900)
    return {"parallel_read_safe": True}
