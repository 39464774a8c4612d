"""Showing a page's sentences, tables and figures.

Every result is shown as text beside its HTML, so that nbval compares it.
"""

import io
import re
from collections.abc import Iterable
from html import escape, unescape
from typing import Any
from urllib.parse import quote

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from mcl_lab.palette import CYCLE

# A reader's "$" is text, whichever MathJax shows the page.
NO_MATHS = "tex2jax_ignore mathjax_ignore"
CLEAR = "A * marks a clear difference: its 95% interval leaves out zero."
GLUE = "application/papermill.record/"
CLAIM = re.compile(r"([AB]\d)\. ")
DATA_FILE = re.compile(r'<span class="data-file">([^<]+)</span>')


def use_style() -> None:
    settings = {
        "figure.figsize": (6.6, 3.6),
        "figure.constrained_layout.use": True,
        "axes.prop_cycle": plt.cycler(color=CYCLE),
        "font.size": 10,
        "axes.titlesize": 10.5,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        # An opaque ground keeps the figures legible in a dark theme.
        "savefig.facecolor": "white",
        "text.parse_math": False,
        "pdf.fonttype": 42,  # journals refuse matplotlib's own Type 3 fonts
    }
    plt.rcParams.update(settings)  # type: ignore[arg-type]


def show_html(text: str, html: str, kind: str) -> None:
    """Show `html` in a block of the CSS class `kind`, with `text` as its plain form."""
    block = f'<div class="{kind} {NO_MATHS}">{html}</div>'
    display({"text/plain": text, "text/html": block}, raw=True)


def count(number: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(items: Iterable[str]) -> str:
    """Join "a", "b" and "c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def say(*paragraphs: str) -> None:
    """Show computed sentences. Empty ones are left out."""
    kept = [text for text in paragraphs if text]
    html = "".join(f"<p>{escape(text)}</p>" for text in kept)
    show_html("\n".join(kept), html, "finding")


def _cell_text(cell: Any) -> str:
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return "–"
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _row(heading: Any, cells: Iterable[Any], tag: str = "td") -> str:
    html = f"<th>{escape(str(heading))}</th>"
    for cell in cells:
        html += f"<{tag}>{escape(_cell_text(cell))}</{tag}>"
    return f"<tr>{html}</tr>"


def _group_row(group: str, n_columns: int) -> str:
    """Return the line that names a group of rows. A claim's line can be linked to."""
    claim = CLAIM.match(group)
    anchor = f' id="{claim[1]}"' if claim else ""
    title = f'<th colspan="{n_columns + 1}"><span>{escape(group)}</span></th>'
    return f'<tr class="group"{anchor}>{title}</tr>'


def _table_html(frame: pd.DataFrame) -> str:
    """The index's outer levels get lines of their own, which keeps a table narrow."""
    head = ""
    for level in range(frame.columns.nlevels):
        head += _row("", frame.columns.get_level_values(level), "th")

    lines = []
    last_group = ""
    for names, *cells in frame.itertuples(name=None):
        *outer, name = names if frame.index.nlevels > 1 else [names]
        group = ", ".join(map(str, outer))
        if group and group != last_group:
            lines.append(_group_row(group, len(cells)))
        lines.append(_row(name, cells))
        last_group = group
    return f"<table><thead>{head}</thead><tbody>{''.join(lines)}</tbody></table>"


def _caption_html(caption: str, data: str) -> str:
    """A caption with its number in bold, and the name of the file behind it."""
    html = re.sub(r"^(Figure|Table) \d+\.", r"<b>\g<0></b>", escape(caption))
    if data:
        html += f' Data: <span class="data-file">{escape(data)}.csv</span>.'
    return html


def with_data_links(html: str, folder: str = "") -> str:
    """Link each caption to its file in `folder`, which only a finished page knows."""

    def link(file: re.Match[str]) -> str:
        address = quote(folder + unescape(file[1]))
        return f'<a class="data-file" href="{address}" download>{file[1]}</a>'

    return DATA_FILE.sub(link, html)


def table(
    frame: pd.DataFrame,
    caption: str,
    kind: str = "result",
    *,
    data: str = "",
    folded: bool = False,
) -> None:
    """Show a table below its caption. `kind` is its CSS class."""
    frame = frame.rename_axis(
        index=[None] * frame.index.nlevels, columns=[None] * frame.columns.nlevels
    )
    with pd.option_context("display.max_colwidth", None):
        text = frame.to_string(na_rep="–")
    cells = _table_html(frame.astype(object))
    body = f'<div class="scrolls" tabindex="0">{cells}</div>'
    heading = _caption_html(caption, data)
    if folded:
        html = f"<details><summary>{heading}</summary>{body}</details>"
    else:
        html = f"<p>{heading}</p>{body}"
    show_html(f"{caption}\n{text}", html, kind)


def figure(
    fig: Figure, name: str, caption: str, data: str = "", wide: bool = False
) -> None:
    """Show a figure above its caption. `name` is its file name in a reader's run."""
    png = io.BytesIO()
    fig.savefig(
        png, format="png", dpi=150, bbox_inches="tight", metadata={"Software": None}
    )
    plt.close(fig)
    picture = {"image/png": png.getvalue(), "text/plain": caption}
    display(picture, metadata={"image/png": {"alt": caption, "name": name}}, raw=True)

    kind = "figure-caption wide" if wide else "figure-caption"
    html = f'<p class="{kind} {NO_MATHS}">{_caption_html(caption, data)}</p>'
    display({"text/html": html}, raw=True)


def share(**values: str) -> None:
    """Offer results to the book's prose pages."""
    for name, text in values.items():
        # As myst_nb.glue does. Importing that would load Sphinx into every notebook.
        metadata = {"scrapbook": {"name": name, "mime_prefix": GLUE}}
        display({f"{GLUE}text/plain": repr(text)}, metadata=metadata, raw=True)
