"""The cells that a schema leaves without a meaning. No instance is built while there are any."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gicsolve._io.advice import Choice, Doubt, choose, either
from gicsolve._io.grid import text_of
from gicsolve._io.line_numbers import runs
from gicsolve._io.numerals import unclear_mark
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .cell_advice import FoundCell, as_unknown, columns_of, one_doubt, with_meanings
from .loose_ranges import proposed_ranges
from .percentages import read_limits
from .schema import Schema
from .states import is_not_available
from .vocabulary import plain_words, says_no, says_yes, suggests

MOST_ADVISED = 30  # different cells that one choice gives a meaning


def unreadable_cells(schema: Schema) -> list[Doubt]:
    errors = [*schema.rows.errors, *(error for test in schema.measured.values() for error in test.errors)]
    doubts = [Doubt(error.place, error.cause) for error in errors]
    for check in (_unclear_marks, _not_available, _no_numbers, _no_shares, _unclear_classes, _unclear_passes):
        doubts += check(schema)
    return doubts


def _unclear_marks(schema: Schema) -> list[Doubt]:
    for test in schema.measured.values():
        if test.unclear_mark:
            place = f"{schema.body.place}: test {quoted(test.column.name)}"
            return [unclear_mark(test.unclear_mark, place, semicolons=schema.body.semicolons)]
    return []


def _not_available(schema: Schema) -> list[Doubt]:
    cause = "may mean that the state is unknown, or that the test does not apply, which is a state of its own"
    found = [FoundCell(test.column, value) for test in schema.states.values() for value in test.missing]
    found += [FoundCell(test.column, value) for test in schema.measured.values() for value in test.missing]
    if schema.classes and schema.classes.missing:  # a class cannot be unknown
        cause = "is no class, and is best corrected"
        in_class = [FoundCell(schema.classes.column, schema.classes.missing[0])]
        as_written = choose("take it as one", literal=[schema.classes.column.name])
        apart = choose("let it say that nothing applies", na="inapplicable")
        return one_doubt(schema, in_class, cause, [apart] if found else [as_written, apart], "class column")
    controls = {cell.column.name: _controlling_state(schema, cell) for cell in found[:MOST_ADVISED]}
    controlled = [cell for cell in found if controls.get(cell.column.name)]
    if not controlled:
        return one_doubt(schema, found, cause, either("na", "unknown", "inapplicable"))
    others = [cell for cell in found if not controls.get(cell.column.name)]
    apart = choose("let it be a state", na="inapplicable")
    if others:
        does = f"let it be a state in {some([cell.column.name for cell in controlled])} and unknown elsewhere"
        apart = choose(does, na="inapplicable", **as_unknown(schema, others).settings)
    cause += f"; it stands where {controls[controlled[0].column.name]}"
    choices = [apart, choose("take it as unknown everywhere", na="unknown")]
    return [replace(doubt, even=True) for doubt in one_doubt(schema, controlled + others, cause, choices)]


def _controlling_state(schema: Schema, cell: FoundCell) -> str | None:
    """Return the state of another test that explains why this one does not apply, as "no wings" does for their colour.

    All rows with that state have this cell, and they are three quarters of the rows that have it. Between tests of
    yes and no that is no explanation, unless their headings share a word: a laboratory leaves out for one group the
    tests that it runs for another.
    """
    column = cell.column
    rows, count = column.codes == cell.value, column.counts[cell.value]
    others = [word for word in column.words if word != cell.text]
    is_two_way = all(says_yes(word) or says_no(word) or suggests(word, "varies") for word in others)
    own_words = {word for word in plain_words(column.heading).split() if len(word) > 3}
    for other in (test.column for test in schema.states.values() if test.column.name != column.name):
        is_akin = not own_words.isdisjoint(plain_words(other.heading).split())
        if is_two_way and not is_akin:
            continue
        within = np.bincount(other.codes[rows], minlength=len(other.values))
        for value in np.flatnonzero(within >= 0.75 * count):
            state = text_of(other.values[value])
            is_sure = state not in ("", "?") and not is_not_available(state) and within[value] == other.counts[value]
            # Few rows may agree by chance. A shared word, and a state that says no, each count for one more.
            if is_sure and within[value] + is_akin + says_no(state) >= 3:
                return f"{quoted(other.name)} is {quoted(state)}"
    return None


def _no_numbers(schema: Schema) -> list[Doubt]:
    """Doubt the cells of a measurement that are no range. One such as "<5" is offered as the range that it means."""
    bounded: list[tuple[FoundCell, str]] = []
    others: list[FoundCell] = []
    for test in schema.measured.values():
        cells = [FoundCell(test.column, value) for value in dict.fromkeys(test.stray)]
        ranges = proposed_ranges(test, cells)
        bounded += [(cell, ranges[cell.value]) for cell in cells if cell.value in ranges]
        others += [cell for cell in cells if cell.value not in ranges]
    doubts = []
    if bounded:
        found = [cell for cell, _ in bounded]
        choices = [with_meanings(schema, "read it as one", bounded), as_unknown(schema, found)]
        doubts += one_doubt(schema, found, "is not a plain range such as 3-5", choices)
    if others:
        choices = [as_unknown(schema, others)] if len({cell.text for cell in others}) <= MOST_ADVISED else []
        doubts += one_doubt(schema, others, "is not a number or a range such as 3-5, and is best corrected", choices)
    return doubts


def _no_shares(schema: Schema) -> list[Doubt]:
    if "percent" not in schema.options and not schema.shares:
        return []
    if not schema.shares:
        return [Doubt(schema.body.place, f"no test holds numbers, for {option('percent')} to read")]
    found = [FoundCell(shares.column, value) for shares in schema.shares.values() for value in shares.stray]
    cause = "is not a percentage from 0 to 100"
    if any(len(shares.stray) > len(shares.column.words) / 2 for shares in schema.shares.values()):
        cause += (
            f"; a column that is no percentage needs {option('states')}, {option('thresholds')} or {option('once')}"
        )
        return one_doubt(schema, found, cause, [])
    if found:
        return one_doubt(schema, found, cause, [as_unknown(schema, found)])
    highest = max((high for shares in schema.shares.values() for _, high in shares.ranges.values()), default=100)
    if "percent" in schema.options and highest <= 1 < read_limits(schema.options)[1]:
        cause = f"no cell is above 1; if they are fractions, give the limits so too: {option('percent', '0.15,0.85')}"
        return [Doubt(schema.body.place, cause)]
    return []


def _unclear_classes(schema: Schema) -> list[Doubt]:
    """A row has exactly one class."""
    if schema.classes is None:
        return []
    column = schema.classes.column
    for value, states in enumerate(schema.classes.cells):
        if states and len(states) == 1:
            continue
        place, whose = schema.body.at(column.first_row(value)), f"its class, in {quoted(column.name)},"
        if not states:
            lines = [schema.body.lines[row] for row in np.flatnonzero(column.codes == value)]
            leave = option("ignore_rows", runs(lines[:MOST_ADVISED]))
            return [Doubt(place, f"{whose} is blank or unknown; fill it in, or leave such rows out with {leave}")]
        whole = choose("take it as written", literal=columns_of(schema, [FoundCell(column, value)]))
        return [Doubt(place, f"{whose} looks like a list, and a row has one class", [whole])]
    return []


def _unclear_passes(schema: Schema) -> list[Doubt]:
    """Under `fault_free`, every test needs an answer for "no fault"."""
    place = schema.body.place
    unclear = [schema.columns.all[index] for index, cell in schema.passing.items() if cell is None]
    two_way = [column.name for column in unclear if column.is_yes_or_no and "passing" not in schema.options]
    others = [column.name for column in unclear if column.name not in two_way]
    doubts = []
    if two_way:
        choices: list[Choice] = [choose(f"say that it is {word}", passing=[word]) for word in ("no", "yes")]
        cause = f"nothing tells what {some(two_way)} would answer with no fault"
        doubts.append(Doubt(place, cause, choices, even=True))
    if others:
        cause = f"nothing tells what {some(others)} would answer with no fault; give the answer or the reading with "
        doubts.append(Doubt(place, cause + option("passing", f"{others[0]}=...")))
    if "" in schema.passing.values() and schema.blank == "unknown":
        cause = "a blank is unknown here, so it cannot say that a test passes"
        doubts.append(Doubt(place, cause, [choose("let it say so", blank="no")]))
    return doubts
