"""The columns of a sweep, and the cells and rows that they give."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact
from gicsolve._model.limits import Limit
from gicsolve._model.queries import make_unique
from gicsolve._model.reals import plain_number
from gicsolve._model.records import Record, RunRecord
from gicsolve._model.spelling import option
from gicsolve._research.arguments import named_items
from gicsolve._research.claims.expressions import Expression
from gicsolve._research.claims.own import OwnQuantity
from gicsolve._research.claims.scope import Scope
from gicsolve._research.claims.truth import NoValue, Truth

Column: TypeAlias = str | Callable[..., Any]

# A row or a sweep has the first of these that any of its cells has, and else is optimal.
GRAVITY = ("interrupted", "fault", "error", "limit")


@dataclass(frozen=True)
class Cell(Record):
    """One expression on one instance. `value` is a Fraction, an infinity, a bool, or a float if it is irrational.

    It is None unless `status` is "optimal", and `note` then says why. A lone quantity has its bounds even so.
    """

    status: str
    value: Exact | bool | None = None
    lower_bound: Exact | None = None
    upper_bound: Exact | None = None
    note: str | None = None
    stopped_by: Limit | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Row(RunRecord):
    """One instance of a sweep, with a cell under each heading.

    `seconds` is the time that its quantities took, and `notes` say how its file was read.
    """

    quantity = "sweep_row"

    instance: str
    parameters: Mapping[str, Exact | str]
    status: str
    cells: Mapping[str, Cell]
    seconds: float = field(compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)


def gravest(statuses: Iterable[str]) -> str:
    """The status of a row with these cells, or of a sweep with these rows."""
    met = {"limit" if status == "undecided" else status for status in statuses}
    return next((status for status in GRAVITY if status in met), "optimal")


def first_limit(status: str, parts: Iterable[Cell | Row]) -> Limit | None:
    """What stopped a row or a sweep with this status and these parts."""
    if status == "interrupted":
        return "interrupt"
    return next((part.stopped_by for part in parts if part.stopped_by), None)


def read_columns(
    compute: Column | Iterable[Column] | Mapping[str, Column],
    parameters: Collection[str],
    learners: Mapping[str, OwnQuantity],
) -> tuple[dict[str, Expression], dict[str, OwnQuantity]]:
    """The expressions by heading, and the user's own quantities by name. A learner in no expression gets a column.

    A text may list several with commas, each as EXPRESSION or HEADING: EXPRESSION.

    >>> list(read_columns("cc, most: max(gic, n)", ["n"], {})[0])
    ['cc', 'most']
    """
    own = dict(learners)
    place = option("compute")
    formulas: list[tuple[str, str]] = []  # each after its heading, which may be empty
    for name, item in named_items(compute, place):
        if isinstance(item, str) and name is None:
            for column in _split_at_commas(item):
                heading, _, formula = column.rpartition(":")
                formulas.append((heading.strip(), formula))
        elif isinstance(item, str) and name is not None:
            formulas.append((name, item))
        elif name and callable(item):
            if own.setdefault(name, OwnQuantity(item)) != OwnQuantity(item):
                raise InputError(f"two functions are named {name!r}", place=place)
            formulas.append((name, name))
        else:
            raise InputError(f"expected an expression such as 'cc - gic', found {item!r:.60}", place=place)
    columns: dict[str, Expression] = {}
    for heading, formula in formulas:
        expression = Expression(formula, parameters, own)
        if not heading:
            heading = expression.text
        if columns.setdefault(heading, expression).text != expression.text:
            raise InputError(f"two columns have the heading {heading!r}", place=place)
    for name in learners:
        if not any(name in expression.names for expression in columns.values()):
            columns[make_unique([*columns, name])[-1]] = Expression(name, parameters, own)
    if not columns:
        raise InputError("there is nothing to compute; name a quantity such as cc", place=place)
    return columns, own


def _split_at_commas(text: str) -> list[str]:
    """Split a list of columns at the commas that are outside brackets, and outside a heading's mathematics."""
    items = [""]
    depth = 0
    for piece in re.split(r"(\$[^$:]*\$|[(),])", text):
        depth += {"(": 1, ")": -1}.get(piece, 0)
        if piece == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += piece
    return [item for item in items if item.strip()]


def make_cell(expression: Expression, scope: Scope) -> Cell:
    """Evaluate a column on one instance. A lone quantity keeps its bounds, even if they have not met."""
    try:
        if expression.lone_term is not None:
            found = scope.look_up(expression.lone_term(scope))
            settled = found.lower_bound if found.status == "optimal" else None
            return Cell(found.status, settled, found.lower_bound, found.upper_bound, found.note, found.stopped_by)
        value = expression.evaluate(scope)
    except NoValue as missing:
        return Cell(missing.status, note=missing.note, stopped_by=missing.stopped_by)
    return Cell("optimal", value.holds if isinstance(value, Truth) else plain_number(value))
