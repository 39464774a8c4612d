"""A notebook's way in and out: its parameters, sentences, tables, figures and files.

Every result is shown as text beside its HTML, so that nbval compares it.
"""

import ast
import io
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from mcl.datasets.csv_output import write_csv
from mcl.evaluation.verdict import Findings, summary
from mcl.experiments.published import CLAIMS
from mcl.experiments.settings import Settings, settings_class
from mcl.report import style

# A reader's "$" is text, whichever MathJax shows the page.
NO_MATHS = "tex2jax_ignore mathjax_ignore"
CLEAR = "A * marks a clear difference: its 95% interval leaves out zero."
GLUE = "application/papermill.record/"


def _assigned(cell: str) -> set[str]:
    names = [node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _mistyped(namespace: Mapping[str, Any], known: Collection[str]) -> list[str]:
    """Names that were meant as settings. Any other that a notebook declares is its own."""
    cells = [_assigned(cell) for cell in namespace.get("In", []) if cell.startswith("# Parameters")]
    if not cells:
        return []
    absent = [name for name in known if name not in namespace]
    misspelt = {name for name in cells[0] if get_close_matches(name, absent, cutoff=0.8)}
    # papermill only warns of a name that the notebook lacks, and sets it in a second cell.
    return sorted((misspelt | (cells[-1] - cells[0])) - set(known))


def start(name: str, namespace: Mapping[str, Any]) -> Any:
    """Check the notebook's parameters and return them as settings. It need not have them all."""
    style.use()
    kind = settings_class(name)
    names = [*kind.model_fields, *_mistyped(namespace, kind.model_fields)]
    return kind.parse({key: namespace[key] for key in names if key in namespace})


def _show(text: str, html: str, kind: str) -> None:
    display(
        {"text/plain": text, "text/html": f'<div class="{kind} {NO_MATHS}">{html}</div>'}, raw=True
    )


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    """Join "a", "b" and "c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def say(*paragraphs: str) -> None:
    """Show computed sentences. Empty ones are left out."""
    kept = [text for text in paragraphs if text]
    _show("\n".join(kept), "".join(f"<p>{escape(text)}</p>" for text in kept), "finding")


def table(frame: pd.DataFrame, caption: str, kind: str = "result") -> None:
    frame = frame.rename_axis(
        index=[None] * frame.index.nlevels, columns=[None] * frame.columns.nlevels
    )
    with pd.option_context("display.max_colwidth", None):
        text, html = frame.to_string(na_rep="–"), frame.to_html(border=0, na_rep="–")
    html = f'<p>{escape(caption)}</p><div class="scrolls" tabindex="0">{html}</div>'
    _show(f"{caption}\n{text}", html, kind)


def figure(fig: Figure, name: str, alt: str) -> None:
    """Show a figure. `name` is its file name in a reader's run."""
    png = io.BytesIO()
    fig.savefig(png, format="png", dpi=150, bbox_inches="tight", metadata={"Software": None})
    plt.close(fig)
    data = {"image/png": png.getvalue(), "text/plain": f"Figure: {alt}"}
    display(data, metadata={"image/png": {"alt": alt, "name": name}}, raw=True)


def share(**values: str) -> None:
    """Offer results to the book's prose pages."""
    for name, text in values.items():
        # What myst_nb.glue writes. Importing that would load Sphinx into every notebook.
        metadata = {"scrapbook": {"name": name, "mime_prefix": GLUE}}
        display({f"{GLUE}text/plain": repr(text)}, metadata=metadata, raw=True)


def claims(findings: Findings, caption: str) -> None:
    """Show each claim's verdict in each setting."""
    rows = {}
    for claim, trials in findings.items():
        # The first release's notebooks pass the paper's row of times as if it were a claim.
        statement = CLAIMS.get(claim, "Time elapsed")
        for trial in trials:
            rows[f"{claim}. {statement}", trial.setting] = trial.worded, trial.ours, trial.published
        parts = {
            "claim": statement,
            "verdict": summary(trials),
            "ours": " ".join(f"{trial.setting}: {trial.ours}".strip(": ") for trial in trials),
            "published": "; ".join(dict.fromkeys(trial.published for trial in trials)),
        }
        share(**{f"{claim}_{part}": text for part, text in parts.items()})
    frame = pd.DataFrame(rows, ["verdict", "ours", "published"]).T
    table(frame, caption, "result claims")


def save(settings: Settings, **tables: pd.DataFrame) -> None:
    """Write each table as NAME.csv in `output_dir`, if that is set."""
    if settings.output_dir:
        for name, frame in tables.items():
            write_csv(frame, Path(settings.output_dir, f"{name}.csv"))


def save_text(settings: Settings, name: str, text: str) -> None:
    if settings.output_dir:
        Path(settings.output_dir).mkdir(parents=True, exist_ok=True)
        Path(settings.output_dir, name).write_text(text, encoding="utf-8", newline="\n")
