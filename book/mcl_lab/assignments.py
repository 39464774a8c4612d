"""Reading the plain assignments of a parameters cell, without running any of it."""

import ast
import math
import re
from typing import Any, NamedTuple

MAGIC = re.compile(r"^[%!].*", re.MULTILINE)


class Parameter(NamedTuple):
    default: Any  # or ..., if only the kernel can compute it
    meaning: str
    code: str  # of the default
    lines: slice  # of its cell


class _Infinity(ast.NodeTransformer):
    """Python has no literal for infinity, so its usual spellings count as one."""

    def visit(self, node: ast.AST) -> Any:
        if ast.unparse(node) in ("float('inf')", "math.inf", "np.inf"):
            return ast.Constant(math.inf)
        return self.generic_visit(node)


def _literal(code: str) -> Any:
    try:
        return ast.literal_eval(_Infinity().visit(ast.parse(code, mode="eval")))
    except (ValueError, TypeError):
        return ...


def as_code(value: Any) -> str:
    """The Python that gives `value`."""
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, dict):
        items = [f"{key!r}: {as_code(item)}" for key, item in value.items()]
        return f"{{{', '.join(items)}}}"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def _meaning(lines: list[str], statement: ast.stmt) -> str:
    """The comment beside a statement, or else the comment lines above it."""
    last_line = lines[(statement.end_lineno or 0) - 1].encode()  # columns count bytes
    _, _, comment = last_line[statement.end_col_offset :].decode().partition("#")
    if after_bracket := re.match(r"[^#]*[\[({] *#(.*)", lines[statement.lineno - 1]):
        comment = comment or after_bracket[1]
    if comment:
        return comment.strip()
    above: list[str] = []
    for line in reversed(lines[: statement.lineno - 1]):
        if not line.startswith("#"):
            break
        above.insert(0, line.lstrip("# "))
    # A meaning starts in lower case, and the heading of a group with a capital.
    if len(above) > 1 and above[0][:1].isupper():
        del above[0]
    return " ".join(above)


def declared(code: str) -> dict[str, Parameter]:
    """The parameters that a cell sets. IPython's magics are passed over."""
    code = MAGIC.sub("", code)
    lines = code.split("\n")
    parameters = {}
    for statement in ast.parse(code).body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                text = ast.unparse(value)
                span = slice(statement.lineno - 1, statement.end_lineno)
                meaning = _meaning(lines, statement)
                parameters[name] = Parameter(_literal(text), meaning, text, span)
    return parameters


def other_code(code: str) -> list[str]:
    """The statements of a parameters cell that do more than set a plain value."""
    statements = ast.parse(MAGIC.sub("", code)).body
    texts = [ast.unparse(statement) for statement in statements]
    return [text for text in texts if list(defaults_in(text).values()) in ([], [...])]


def defaults_in(code: str) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in declared(code).items()}
