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


def to_latex(table: pd.DataFrame, caption: str, label: str) -> str:
    """Write a table as a LaTeX float for booktabs, with all its text escaped.

    Parameters
    ----------
    table : DataFrame
        From :func:`tabulate` or :func:`tabulate_ends`.
    caption : str
    label : str
        The table's label, after "tab:".

    Returns
    -------
    str
    """
    n_columns = table.shape[1] + 1
    lines = [_row(["", *table.columns])]
    for group, rows in table.fillna("–").groupby(level=0, sort=False):
        lines.append(r"\midrule")
        if group:
            heading = rf"\emph{{{escape(group)}}}"
            lines.append(rf"\multicolumn{{{n_columns}}}{{l}}{{{heading}}} \\")
        for (_, name), cells in rows.iterrows():
            lines.append(_row([name, *cells]))
    return "\n".join(
        [
            HEADER,
            r"\begin{table}",
            r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{label}}}",
            r"\makebox[\linewidth]{%",  # a wide table spreads into both margins alike
            rf"\begin{{tabular}}{{l{'r' * table.shape[1]}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )
