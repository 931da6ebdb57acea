"""The step "replace it and retest", for a table of faults that has a column of what that costs.

The part that is at fault must be replaced and retested however it is found, and no strategy's cost includes that. So a
replacement that cures the fault adds nothing, and one that does not is paid in full. With a column of classes, the
class is the part: one replacement cures any of its faults.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gicsolve._io.numerals import read_amounts
from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.exact import INFINITY, Exact, read_cost
from gicsolve._model.legend import FIXED
from gicsolve._model.queries import Explicit
from gicsolve._model.sizes import check_size
from gicsolve._model.spelling import option
from gicsolve._text.wording import DASHES, quoted

from .schema import Schema
from .states import is_not_available

ANSWERS = (FIXED, "not fixed")


def replacement_costs(schema: Schema, parts: Sequence[str]) -> dict[str, Fraction]:
    """Return the cost of each part that may be replaced on trial. `parts` names the part of each row."""
    if "replacement" not in schema.columns.single:
        return {}
    if schema.options.get("fault_free"):
        cause = f"a retest tells whether anything is wrong, so it cannot be combined with {option('fault_free', True)}"
        raise UnsupportedError(cause, place=option("replace_column"))
    body, column = schema.body, schema.columns.all[schema.columns.single["replacement"]]
    cells = {
        row: (f"{body.at(row)}, replacement {quoted(column.name)}", text)
        for row, text in enumerate(column.texts())
        if text not in {"", "?", *DASHES} and not is_not_available(text)
    }
    amounts = read_amounts(list(cells.values()), "cost", schema.options.get("decimal"), body, column.name)
    costs: dict[str, Exact] = {}
    for (row, (place, text)), amount in zip(cells.items(), amounts, strict=True):
        cost = read_cost(amount, place)
        if costs.setdefault(parts[row], cost) != cost:
            raise InputError(f"{quoted(parts[row])} has another cost above, and here {text}", place=place)
    check_size(len(parts), len(costs), body.place)
    return {part: Fraction(cost) for part, cost in costs.items() if cost != INFINITY}


def replacement_steps(costs: dict[str, Fraction], parts: Sequence[str]) -> list[Explicit]:
    """Return a query for each replacement. `parts` names the part of each concept."""
    names = np.array(parts, object)
    return [
        Explicit(f"Replace {part} and retest", cost, Answers(ANSWERS, names != part), answer_costs=(Fraction(0), cost))
        for part, cost in costs.items()
    ]
