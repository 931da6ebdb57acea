"""A sweep's table in LaTeX, with the expressions in its headings set as mathematics."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection

from gicsolve._keys.latex import escape_latex
from gicsolve._model.errors import InputError
from gicsolve._research.claims.expressions import Expression

_NAMES = {"cc": r"\mathrm{CC}", "gic": r"\mathrm{GIC}", "vc": r"\mathrm{VC}", "concepts": "|C|", "inf": r"\infty"}
_NAMES |= {"log2": r"\log_2"} | {name: f"\\{name}" for name in ("ln", "exp", "min", "max", "delta", "tau", "epsilon")}
_BRACKETS = {
    "sqrt": r"\sqrt{{{}}}",
    "floor": r"\lfloor {} \rfloor",
    "ceil": r"\lceil {} \rceil",
    "abs": "|{}|",
    "harmonic": "H_{{{}}}",
    "binomial": r"{{{} \choose {}}}",
}
_OPERATORS: dict[type, str] = {
    ast.Or: r"\lor",
    ast.And: r"\land",
    ast.Not: r"\lnot ",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: r"\cdot",
    ast.Div: "/",
    ast.UAdd: "+",
    ast.USub: "-",
    ast.Lt: "<",
    ast.LtE: r"\le",
    ast.Gt: ">",
    ast.GtE: r"\ge",
    ast.Eq: "=",
    ast.NotEq: r"\ne",
}
_UNICODE_SIGNS = {
    "≈": r"\approx",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "−": "-",
    "∞": r"\infty",
    "·": r"\cdot",
    "×": r"\times",
}
# How tightly each operator binds.
_BINDING: dict[type, int] = {
    ast.Or: 1,
    ast.And: 2,
    ast.Not: 3,
    ast.Compare: 4,
    **dict.fromkeys((ast.Add, ast.Sub, ast.UAdd, ast.USub), 5),
    **dict.fromkeys((ast.Mult, ast.Div), 6),
    ast.Pow: 7,
}
_TIGHTEST = 8  # a name, a number or a call


def as_mathematics(text: str, parameters: Collection[str]) -> str:
    r"""A heading as mathematics between dollar signs, or unchanged if it is no expression.

    >>> print(as_mathematics("(cc - 1) * n^(d + 1) <= ceil(log2(n))", ["n", "d"]))
    $(\mathrm{CC} - 1) \cdot n^{d + 1} \le \lceil \log_2(n) \rceil$
    """
    try:
        return f"${_typeset(Expression(text, parameters).tree)}$"
    except InputError:
        return text


def _name(name: str) -> str:
    if name in _NAMES:
        return _NAMES[name]
    return name if len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"


def _typeset(node: ast.expr, least: int = 0) -> str:
    """The LaTeX for a node of an expression, in brackets if it binds less tightly than `least`."""
    own = _BINDING.get(type(getattr(node, "op", node)), _TIGHTEST)
    match node:
        case ast.Name():
            text = _name(node.id)
        case ast.Call(func=ast.Name(id=name)):
            parts = [_typeset(argument) for argument in node.args]
            parts += [f"{_name(str(keyword.arg))} = {_typeset(keyword.value)}" for keyword in node.keywords]
            text = _BRACKETS[name].format(*parts) if name in _BRACKETS else f"{_name(name)}({', '.join(parts)})"
        case ast.BinOp(op=ast.Pow()):
            text = f"{_typeset(node.left, own + 1)}^{{{_typeset(node.right)}}}"
        case ast.BinOp():
            text = f"{_typeset(node.left, own)} {_OPERATORS[type(node.op)]} {_typeset(node.right, own + 1)}"
        case ast.UnaryOp():
            text = _OPERATORS[type(node.op)] + _typeset(node.operand, _BINDING[ast.Mult])
        case ast.BoolOp():
            text = f" {_OPERATORS[type(node.op)]} ".join(_typeset(part, own + 1) for part in node.values)
        case ast.Compare():
            links = zip(node.ops, node.comparators, strict=True)
            text = _typeset(node.left) + "".join(f" {_OPERATORS[type(op)]} {_typeset(side)}" for op, side in links)
        case _:
            text = ast.unparse(node)
    return f"({text})" if own < least else text


def _latex_cell(text: str) -> str:
    """Escape a cell. A character beyond ASCII is printed as its code, since the document's font is not known."""

    def spell(match: re.Match[str]) -> str:
        sign = match[0]
        return f"${_UNICODE_SIGNS[sign]}$" if sign in _UNICODE_SIGNS else f"(U+{ord(sign):04X})"

    text = re.sub(r"^\*", "{*}", escape_latex(text))  # after \\, a star would be part of that command
    return re.sub(r"[^\x00-\x7f]", spell, text)


def _latex_heading(text: str) -> str:
    """Escape a heading, but for what stands between dollar signs."""
    parts = re.split(r"(\$[^$]+\$)", text)
    parts[::2] = map(_latex_cell, parts[::2])
    return "".join(parts)


def latex_table(grid: list[list[str]], text_columns: set[int], *, math: bool) -> str:
    """The grid as a tabular, under its first line. With `math`, the headings keep what is between dollar signs."""
    shape = "".join("l" if index in text_columns else "r" for index in range(len(grid[0])))
    head = " & ".join(map(_latex_heading if math else _latex_cell, grid[0])) + r" \\"
    body = (" & ".join(map(_latex_cell, line)) + r" \\" for line in grid[1:])
    return "\n".join(
        [rf"\begin{{tabular}}{{{shape}}}", r"\hline", head, r"\hline", *body, r"\hline", "\\end{tabular}\n"]
    )
