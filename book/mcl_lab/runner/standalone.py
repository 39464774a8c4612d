"""A run's page: one HTML file that needs no network, no script and no other page."""

import base64
import mimetypes
import re
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from mcl_lab import sources
from mcl_lab.page import with_data_links
from mcl_lab.runner.parameters import as_text

STYLE = Path(__file__).with_name("standalone.css")
PICTURES = ("image/png", "image/jpeg", "image/svg+xml")
COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    # The converter knows amsmath's environments by their outer names only.
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # its errors have no common base
        return f"<code>{escape(latex)}</code>"


MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(anchors_plugin, max_level=4)
    .use(dollarmath_plugin, double_inline=True, renderer=_mathml)
)


def _data_address(kind: str, content: str) -> str:
    """`content` is as a notebook holds it: SVG as text, other pictures in base64."""
    if "svg" in kind:
        return f"data:{kind},{quote(content)}"
    return f"data:{kind};base64,{content}"


def _embedded(address: str, cell: NotebookNode, folder: Path) -> str:
    """Return an address that holds the picture itself, if it is attached or local."""
    name = unquote(address)
    attachments = cell.get("attachments", {})
    for kind, content in attachments.get(name.removeprefix("attachment:"), {}).items():
        return _data_address(kind, content)

    kind = mimetypes.guess_type(name)[0] or ""
    is_local = not urlsplit(address).scheme
    if is_local and kind.startswith("image/") and (folder / name).is_file():
        content = base64.b64encode((folder / name).read_bytes()).decode()
        return f"data:{kind};base64,{content}"
    return address


def _prose(text: str, cell: NotebookNode, folder: Path) -> str:
    """Render Markdown. Pictures are embedded, and links to other pages become text."""
    tokens = MARKDOWN.parse(text)
    inline: list[Token] = [child for token in tokens for child in token.children or []]
    is_other_page = False
    for token in inline:
        if token.type == "image":
            token.attrs["src"] = _embedded(str(token.attrs["src"]), cell, folder)
        elif token.type == "link_open":
            address = urlsplit(str(token.attrs["href"]))
            is_other_page = bool(address.path and not address.scheme)
        if token.type in ("link_open", "link_close"):
            token.hidden = is_other_page
    return MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})


def _output(output: NotebookNode, cell: NotebookNode, folder: Path) -> str:
    """Render the richest form of one output."""
    data = output.get("data", {})
    plain = data.get("text/plain", "")
    if "text/html" in data:
        return with_data_links(data["text/html"])
    for kind in PICTURES:
        if kind in data:
            address = _data_address(kind, data[kind])
            alt = output.metadata.get(kind, {}).get("alt") or plain
            return f'<img src="{address}" alt="{escape(alt)}" tabindex="0">'
    if marked_up := data.get("text/markdown") or data.get("text/latex"):
        return _prose(marked_up, cell, folder)
    if text := output.get("text") or plain:
        return f"<pre>{escape(COLOUR_CODES.sub('', text))}</pre>"
    return ""


def _cell(cell: NotebookNode, folder: Path) -> str:
    if cell.cell_type == "markdown":
        return _prose(cell.source, cell, folder)
    html = ""
    if cell.source and not sources.has_tag(cell, "hide-input", "remove-input"):
        html = f'<pre class="code">{escape(cell.source)}</pre>'
    for output in cell.get("outputs", []):
        if shown := _output(output, cell, folder):
            html += f'<div class="output">{shown}</div>'
    return html


def about(command: str, values: Mapping[str, Any], files: Sequence[str]) -> str:
    """Return the page's foot, which says how the run was made and what it wrote."""
    listing = "\n".join(f"{key}: {as_text(value)}" for key, value in values.items())
    links = [
        f'<a href="{quote(file)}">{escape(file)}</a>'
        for file in [*files, "parameters.yml"]
    ]
    return (
        f'<aside><p>This page was made by</p><pre class="code">{escape(command)}</pre>'
        "<details><summary>Every parameter</summary>"
        f"<pre>{escape(listing)}</pre></details>"
        f"<p>Beside it in its folder: {', '.join(links)}.</p></aside>"
    )


def as_html(notebook: NotebookNode, source: Path, about: str) -> str:
    left_out = (sources.BOOK_ONLY, "remove-cell", "parameters", sources.INJECTED)
    cells = sources.without(notebook, *left_out).cells
    parts = [_cell(cell, source.parent) for cell in cells]
    return "\n".join(
        [
            '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(sources.title(notebook) or source.stem)}</title>",
            f"<style>{STYLE.read_text(encoding='utf-8')}</style></head><body><main>",
            *parts,
            about,
            "</main></body></html>\n",
        ]
    )
