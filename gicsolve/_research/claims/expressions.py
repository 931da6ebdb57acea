"""The language of `sweep` and `hunt`: arithmetic and comparisons over quantities.

Python's parser makes the syntax tree. Only the forms listed here are turned into functions; no text is ever run.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import TypeAlias

from gicsolve._measures.quantities import NUMBERS, SIZES
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY, read_exact
from gicsolve._model.terms import unknown_term

from .arithmetic import FUNCTIONS, Value, add, as_fraction, as_value, checked, divide, multiply, power, subtract
from .own import shown_parameter
from .scope import ALIASES, ARGUMENTS, Scope, Term
from .truth import NoValue, Truth, decide, exact_comparisons

MOST_CHARACTERS = 500
MOST_DEPTH = 60

_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "·": "*", "×": "*", "^": "**"}
_HYPHENATED = re.compile("|".join(rf"\b{name.replace('_', '-')}\b" for name in (*ARGUMENTS, *NUMBERS)))
_OPERATORS: dict[type, Callable[[Value, Value], Value]] = {
    ast.Add: add,
    ast.Sub: subtract,
    ast.Mult: multiply,
    ast.Div: divide,
    ast.Pow: power,
}
_RELATIONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=", ast.NotEq: "!="}

# Each node of the syntax tree becomes a function of one of these two types.
_Number: TypeAlias = Callable[[Scope], Value]
_Claim: TypeAlias = Callable[[Scope], Truth]


class Expression:
    """A parsed number or claim. It may use the names in `parameters`, and those of the user's `own` quantities.

    `names` are the quantities in it. If it is one quantity and no more, `lone_term` gives that with its arguments.

    >>> from gicsolve import load
    >>> Expression("gic < cc <= 2^vc").evaluate(Scope(load("warmuth"))).holds
    True
    """

    def __init__(self, text: str, parameters: Collection[str] = (), own: Collection[str] = ()):
        if not isinstance(text, str):
            cause = f"expected an expression such as 'cc <= gic + 1', found {text!r:.60}"
            raise InputError(cause, place="the expression")
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"an expression may have at most {MOST_CHARACTERS} characters", place="the expression")
        if taken := sorted({*own} & {*ALIASES, *FUNCTIONS, *parameters, "inf"}):
            raise InputError("that name is taken; pass a dict such as {'mine': function}", place=repr(taken[0]))
        self.text = " ".join(text.split())
        self.names: set[str] = set()
        self._parameters = parameters
        self._arguments = ARGUMENTS | dict.fromkeys(own, ())
        self._source = _in_python_spelling(self.text)
        # A user's quantity may have any heading for its name, if it stands alone.
        self.tree = ast.Name(self.text) if self.text in own else self._parse()
        self.is_claim = _is_claim(self.tree)
        self._evaluate = self._claim(self.tree, 0) if self.is_claim else self._number(self.tree, 0)
        self.lone_term = self._term(self.tree, 0) if _name_of(self.tree) in self._arguments else None

    def evaluate(self, scope: Scope) -> Value | Truth:
        """The value on one instance. Raises NoValue, with the reason, if there is none."""
        with exact_comparisons():
            return self._evaluate(scope)

    def _parse(self) -> ast.expr:
        if re.search(r"\bimplies\b|->", self._source):
            raise self._error("write 'A implies B' as 'not A or B'")
        if stray := re.search(r"[^\w\s.,()+\-*/<>=!]|[^\x00-\x7f]", self._source):
            raise self._error(f"{stray[0]!r} has no meaning here")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(self._source, mode="eval").body
        except (SyntaxError, MemoryError, RecursionError) as error:
            column = getattr(error, "offset", None)  # counted from 1
            rest = self._source[max(column - 1, 0) :] if column else ""
            place = f"at {rest[:20]!r}" if rest else "at its end"
            raise self._error(f"cannot read it {place}; an example is 'cc <= 2*gic + log2(concepts)'") from None

    def _error(self, cause: str) -> InputError:
        return InputError(cause, place=repr(self.text))

    def _text_of(self, node: ast.expr) -> str:
        return self._source[node.col_offset : node.end_col_offset]

    def _claim(self, node: ast.expr, depth: int) -> _Claim:
        """Turn a node that must be true or false into a function."""
        self._check_depth(depth)
        match node:
            case ast.UnaryOp(op=ast.Not()):
                inner = self._claim(node.operand, depth + 1)
                return lambda scope: inner(scope).negated()
            case ast.BoolOp():
                parts = [self._claim(part, depth + 1) for part in node.values]
                return partial(_all_hold if isinstance(node.op, ast.And) else _any_holds, parts)
            case ast.Compare() if all(type(sign) in _RELATIONS for sign in node.ops):
                sides = [self._number(side, depth + 1) for side in (node.left, *node.comparators)]
                links: list[_Claim] = [
                    partial(_compare, left, _RELATIONS[type(sign)], right)
                    for (left, right), sign in zip(pairwise(sides), node.ops, strict=True)
                ]
                return partial(_all_hold, links)
        raise self._error(f"expected a comparison, found {self._text_of(node)!r}")

    def _check_depth(self, depth: int) -> None:
        if depth > MOST_DEPTH:
            raise self._error(f"it is nested more than {MOST_DEPTH} deep")

    def _number(self, node: ast.expr, depth: int) -> _Number:
        """Turn a node that must be a number into a function."""
        self._check_depth(depth)
        name = _name_of(node)
        match node:
            case ast.Constant():
                constant = as_value(read_exact(self._text_of(node), repr(self.text)))
                return lambda _: constant
            case ast.UnaryOp(op=ast.UAdd()):
                return self._number(node.operand, depth + 1)
            case ast.UnaryOp(op=ast.USub()):
                inner = self._number(node.operand, depth + 1)
                return lambda scope: -inner(scope)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                operator = _OPERATORS[type(node.op)]
                left = self._number(node.left, depth + 1)
                right = self._number(node.right, depth + 1)
                return lambda scope: operator(left(scope), right(scope))
            case ast.Name() | ast.Call() if name in self._arguments:
                term = self._term(node, depth)
                return lambda scope: as_value(scope.value(term(scope)))
            case ast.Name(id="inf"):
                return lambda _: INFINITY
            case ast.Name() if name in self._parameters:
                return partial(_parameter, node.id)
            case ast.Name() | ast.Call() if name in FUNCTIONS:
                return self._function(name, node, depth)
            case ast.Name() | ast.Call() if name is not None:
                known = [*self._arguments, *ALIASES, *FUNCTIONS]
                if isinstance(node, ast.Name):
                    known += self._parameters
                raise unknown_term("name", name, known, repr(self.text))
        raise self._error(f"expected a number, a quantity or arithmetic on them, found {self._text_of(node)!r}")

    def _function(self, name: str, node: ast.expr, depth: int) -> _Number:
        function, count = FUNCTIONS[name]
        given = node.args if isinstance(node, ast.Call) and not node.keywords else []
        fits = len(given) >= 2 if count is None else len(given) == count
        if not fits:
            wanted = {1: "one number", 2: "two numbers", None: "two or more numbers"}[count]
            raise self._error(f"{name} takes {wanted}, in brackets")
        arguments = [self._number(argument, depth + 1) for argument in given]
        return lambda scope: checked(function(*(argument(scope) for argument in arguments)))

    def _term(self, node: ast.expr, depth: int) -> Callable[[Scope], Term]:
        """Turn a quantity into a function that works out its arguments, which may be expressions themselves."""
        name = str(_name_of(node))
        if name in self._parameters and name not in SIZES:
            raise self._error(f"{name} is both a quantity and a parameter; rename the parameter")
        self.names.add(name)
        if not isinstance(node, ast.Call):
            return lambda _: Term(name)
        allowed = self._arguments[name]
        given = {str(keyword.arg): keyword.value for keyword in node.keywords}
        if node.args or len(given) < len(node.keywords) or not given.keys() <= set(allowed):
            if not allowed:
                raise self._error(f"{name} takes no arguments")
            raise self._error(f"{name} takes only {', '.join(f'{key}=…' for key in allowed)}, each once")
        arguments = {key: self._number(given[key], depth + 1) for key in sorted(given)}
        return lambda scope: Term(name, tuple((key, _argument(key, each(scope))) for key, each in arguments.items()))


def _in_python_spelling(text: str) -> str:
    """Respell the hyphens in names, a single = that compares, and the signs of mathematics."""

    def respell_equals(match: re.Match[str]) -> str:
        before = re.sub(r"\b(and|or|not)\b", "&", match.string[: match.start()])
        follows_argument_name = re.search(r"(\w ?\(|,) ?\w+ ?$", before)
        return "=" if follows_argument_name else "=="

    text = _HYPHENATED.sub(lambda match: match[0].replace("-", "_"), text)
    text = re.sub(r"(?<![<>=!])=(?!=)", respell_equals, text)
    return text.translate(str.maketrans(_SPELLINGS))


def _name_of(node: ast.expr) -> str | None:
    """The name that a node is or calls, with an alias resolved. None for any other node."""
    head = node.func if isinstance(node, ast.Call) else node
    return ALIASES.get(head.id, head.id) if isinstance(head, ast.Name) else None


def _is_claim(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare | ast.BoolOp)


def _parameter(name: str, scope: Scope) -> Value:
    if name not in scope.parameters:
        raise NoValue("not_applicable", f"the instance has no parameter {name}")
    value = shown_parameter(scope.parameters[name])
    if isinstance(value, str):
        raise NoValue("undefined", f"{name} is no number")
    return as_value(value)


def _argument(key: str, value: Value) -> Fraction:
    number = as_fraction(value)
    if number is None:
        raise NoValue("undefined", f"{key} must be a rational number")
    return number


def _compare(left: _Number, relation: str, right: _Number, scope: Scope) -> Truth:
    return decide(left(scope), relation, right(scope))


def _all_hold(parts: list[_Claim], scope: Scope) -> Truth:
    """Evaluate `and`. It stops at the first part that fails, so that a guard can protect the rest."""
    slack: Fraction | float = INFINITY
    for part in parts:
        truth = part(scope)
        slack = min(slack, truth.slack)
        if not truth.holds:
            return Truth(False, slack)
    return Truth(True, slack)


def _any_holds(parts: list[_Claim], scope: Scope) -> Truth:
    """Evaluate `or`. It stops at the first part that holds."""
    slack: Fraction | float = -INFINITY
    for part in parts:
        truth = part(scope)
        slack = max(slack, truth.slack)
        if truth.holds:
            return Truth(True, slack)
    return Truth(False, slack)
