"""A table as LaTeX, for the booktabs package."""

import pandas as pd

HEADER = r"% Needs \usepackage{booktabs}."
_SPECIAL = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row these would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "×": r"$\times$",
    "–": "--",
}


def escape(text: str) -> str:
    return text.translate(str.maketrans(_SPECIAL))


def _row(cells: list[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def table(frame: pd.DataFrame, caption: str, label: str) -> str:
    """A floating table, from a frame of text whose rows come in groups."""
    lines = [_row(["", "", *frame.columns])]
    for group, rows in frame.fillna("–").groupby(level=0, sort=False):
        lines.append(r"\midrule")
        for number, ((_, name), cells) in enumerate(rows.iterrows()):
            lines.append(_row(["" if number else group, name, *cells]))
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{label}}}",
            r"\makebox[\linewidth]{%",  # a wide table spreads into both margins alike
            rf"\begin{{tabular}}{{ll{'r' * frame.shape[1]}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )
