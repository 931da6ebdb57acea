"""Puts into words what a verified file proves, and what it leaves open."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from gicsolve._model.descriptions import legend_of
from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.instance import Instance
from gicsolve._model.spelling import on_command_line, option
from gicsolve._model.statement import COST_QUANTITIES, is_of_table
from gicsolve._model.strategy import Strategy
from gicsolve._text.terminal import plain
from gicsolve._text.values import fit, show_chance, show_cost, with_decimal

from .results.quantities import MEASURES, PAC, TITLES
from .verdict import Kind, Proved

WIDTH = 200  # of a list in a message
_FROM_FILE_OF_COSTS = {"setups": "set-ups", "rates": "error rates"}  # keywords that have no flag


def verified_message(kind: Kind, proved: Proved, strategy: Strategy | None, instance: Instance) -> str:
    """Returns a sentence on each line. `strategy` is the file's, with its chances of being right if it has any."""
    unit = legend_of(instance).cost_unit
    sentences = [_what_is_proved(proved, unit), *_remarks(kind, proved), *_chance_remarks(strategy)]
    if instance.reading is not None:
        sentences.append(_reading_in_words(instance.reading))
    return "\n".join(map(plain, sentences))


def _chance_remarks(strategy: Strategy | None) -> list[str]:
    if strategy is None or strategy.error is None or strategy.right is None:
        return []
    hardest = min(strategy.right, key=strategy.right.__getitem__)
    overall, least = show_chance(1 - strategy.error), show_chance(strategy.right[hardest])
    return [f"It is right {overall} of the time, and least often for {hardest!r:.80}: {least}."]


def _what_is_proved(proved: Proved, unit: str) -> str:
    statement = proved.statement
    title = TITLES[statement.quantity] if statement.confidence is None else "the least cost"
    if statement.quantity == "gic" and statement.goal and statement.goal.kind == "partial":
        title = "GPIC"
    terms = [condition.briefly for condition in statement.conditions(show_cost=partial(_exactly, unit=unit))]
    terms += [f"{name} {value}" for name, value in proved.parameters.items()]
    conditions = f" ({'; '.join(terms)})" if terms else ""
    bounds = _bounds(proved.lower_bound, proved.upper_bound, unit if statement.quantity in COST_QUANTITIES else "")
    return f"{title} is {bounds}{conditions}."


def _exactly(value: Exact, unit: str) -> str:
    """A value with any unit. A decimal that is rounded follows its fraction, since that is what was proved."""
    if not unit:
        return show_exact(value)
    decimal = with_decimal(value, unit)
    return f"{show_exact(value)} {decimal}" if decimal.startswith("≈") else decimal


def _bounds(lower_bound: Exact, upper_bound: Exact, unit: str) -> str:
    low, high = _exactly(lower_bound, unit), _exactly(upper_bound, unit)
    if lower_bound == upper_bound:
        return "infinite" if lower_bound == INFINITY else low
    if upper_bound == INFINITY:
        return f"at least {low}"
    if lower_bound == 0:
        return f"at most {high}"
    return f"between {low} and {high}"


def _remarks(kind: Kind, proved: Proved) -> list[str]:
    """The sentences that say what a verified file leaves open."""
    remarks = []
    proves_no_bound = proved.lower_bound == 0 and proved.upper_bound == INFINITY
    if kind == "strategy" and proved.strategy and proved.strategy.guesses:
        remarks.append(f"The strategy pays {show_prices(proved.strategy)}.")
    elif kind == "strategy" and proved.strategy:
        remarks.append(f"The strategy always finishes, for {show_prices(proved.strategy)}.")
    if proved.statement.quantity == "certificate":
        way_on = f"gic with {option('proof')} does"
        remarks.append(f"That is one side only, for one oracle, and bounds GIC from neither; {way_on}.")
    elif proves_no_bound and (proved.statement.allows_error or proved.statement.quantity == PAC):
        remarks.append("The result agrees with the instance, but no witness in it bounds the value.")
    elif kind != "proof" and proves_no_bound and proved.statement.quantity not in MEASURES:
        remarks.append(
            f"The result agrees with the instance, but no witness in it bounds the value; see {option('proof')}."
        )
    elif proved.lower_bound != proved.upper_bound:
        remarks.append("The proof does not settle the value." if kind == "proof" else f"A {kind} proves one side only.")
    if proved.unchecked:
        remarks.append(f"These fields have no witness, and are not verified: {fit(proved.unchecked, WIDTH)}.")
    if proved.differing:
        fields = fit(proved.differing, WIDTH)
        remarks.append(f"These fields of the strategy do not agree with the instance, so save it anew: {fields}.")
    return remarks


def _reading_in_words(reading: Mapping[str, Any]) -> str:
    """Spells the options as the caller would type them. Of a list of numbers or words it gives only the length."""
    spelled = []
    for options in (reading.get("options", {}), *reading.get("changes", ())):
        for keyword, value in options.items():
            if keyword == "known":
                spelled += [option(keyword, f"{test}={answer}") for test, answer in value.items()]
            elif keyword in _FROM_FILE_OF_COSTS and on_command_line.get():
                spelled.append(f"{_FROM_FILE_OF_COSTS[keyword]} ({len(value):,} given)")
            elif isinstance(value, Mapping) or keyword in ("setups", "add_queries"):
                spelled.append(f"{option(keyword)} ({len(value):,} given)")
            else:
                spelled.append(option(keyword, value))
    subject = "The table is read" if is_of_table(reading) else "The instance is changed"
    return f"{subject} with {fit(spelled, 2 * WIDTH) if spelled else 'no options'}."


def show_prices(strategy: Strategy) -> str:
    unit = legend_of(strategy._problem.instance).cost_unit
    worst = with_decimal(strategy.worst_cost, unit) if unit else show_cost(strategy.worst_cost)
    return f"{worst} at worst and {with_decimal(strategy.average_cost, unit)} on average"
