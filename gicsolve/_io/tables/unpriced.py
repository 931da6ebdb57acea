"""Doubts about tests that a row or a file of costs leaves out, since no one price suits every scale."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import Finder
from gicsolve._io.numerals import read_either_style, read_span
from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact
from gicsolve._model.instance import Instance, owning_test
from gicsolve._model.spelling import option
from gicsolve._text.wording import some

from .column import Column
from .schema import Schema

# A file of costs may list only the tests that do not cost 1. Its prices must then be within this factor of 1.
NEAR_FACTOR = 3
NEAR_FACTOR_OF_FEW = 10  # if it lists at most half of the tests, so that the others were hardly forgotten


def blank_costs(schema: Schema) -> list[Doubt]:
    """Doubt a blank in the row of costs, unless a list of costs may yet fill it."""
    row = schema.rows.other("costs")
    if row is None or schema.options.keys() & {"blank_cost", "costs"}:
        return []
    spans = [read_span(schema.columns.all[index].cost) for index in schema.columns.asked()]
    costliest = max((read_either_style(span.ends[0]) or Fraction(1) for span in spans if span), default=Fraction(1))
    return _doubts(schema.rows.at(row), list(_without_price(schema).values()), costliest)


def unpriced_tests(schema: Schema, instance: Instance) -> list[Doubt]:
    """Doubt a test that a file of costs leaves out. This comes last, once that file has been applied to the instance.

    A mapping in Python lists only exceptions: to the row of costs if there is one, and else to a cost of 1.
    """
    options = schema.options
    is_mapping = isinstance(options.get("costs"), Mapping)
    if "costs" not in options or "blank_cost" in options or (is_mapping and not schema.rows.other("costs")):
        return []
    assert instance.reading is not None
    given: Mapping[str, str] = instance.reading["changes"][-1]["costs"]
    asked = {owning_test(instance, query.name).name for query in instance.declared_queries if query.name not in given}
    unpriced = [
        column
        for title, column in _without_price(schema).items()
        if title in asked and title not in given and column.name not in given
    ]
    if not schema.rows.other("costs") and _lists_exceptions(schema, given, len(unpriced)):
        return []
    costliest = max((query.cost for query in instance.queries), default=Fraction(1))
    return _doubts(option("costs") if is_mapping else str(options["costs"]), unpriced, costliest)


def _lists_exceptions(schema: Schema, given: Mapping[str, str], left_out: int) -> bool:
    """Return whether 1 is a plausible price for the tests that are left out, beside the prices that are given."""
    columns = schema.columns.all
    not_tests = {column.name for column in columns} - {columns[index].name for index in schema.columns.asked()}
    prices = [Fraction(price) for name, price in given.items() if price != "inf" and name not in not_tests]
    factor = NEAR_FACTOR_OF_FEW if len(prices) <= left_out else NEAR_FACTOR
    return all(Fraction(1, factor) <= price <= factor for price in prices)


def _without_price(schema: Schema) -> dict[str, Column]:
    """Return, by their titles, the tests that the table gives no price, but for those that are forbidden or known."""
    tests = {schema.title(index): schema.columns.all[index] for index in schema.columns.asked()}
    never_asked: set[int] = set()
    for names in (list(tests), [column.name for column in tests.values()]):
        finder = Finder(names, "test", schema.body.place)
        for name in [*finder.split(schema.options.get("without")), *(schema.options.get("known") or ())]:
            with suppress(InputError):  # it may name a single threshold; a wrong name is refused when it is applied
                never_asked.update(finder.matching(name, "without"))
    return {
        title: column
        for position, (title, column) in enumerate(tests.items())
        if position not in never_asked and not column.cost and not (column.declared and column.declared.cost)
    }


def _doubts(place: str, unpriced: Sequence[Column], costliest: Exact) -> list[Doubt]:
    if not unpriced:
        return []
    names = [column.name for column in unpriced]
    choices = [choose("charge as for the costliest test", blank_cost=str(costliest))]
    if costliest != 1:
        choices.append(choose("charge 1", blank_cost="1"))
    choices.append(choose("forbid it", without=names))
    return [Doubt(place, f"it gives no cost for {some(names)}, and is best filled in", choices)]
