"""The cells that a schema leaves without a meaning. No instance is built while there are any."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from gicsolve._io.advice import Choice, Doubt, choose, either
from gicsolve._io.grid import text_of
from gicsolve._io.line_numbers import runs
from gicsolve._io.numerals import read_either_style, unclear_mark
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .cell_advice import FoundCell, as_unknown, columns_of, one_doubt, with_meanings
from .loose_ranges import proposed_ranges
from .percentages import Shares, certainty, likely_fractions, read_limits
from .schema import Schema
from .states import is_not_available
from .vocabulary import plain_words, says_no, says_yes, suggests

MOST_ADVISED = 30  # different cells that one choice gives a meaning
_BOUNDED_SHARE = re.compile(r"(?:(?P<under><=?|≤)|>=?|≥) ?(?P<number>\d{1,2}(?:\.\d+)?) ?%?")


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
    if counts := [shares for shares in schema.shares.values() if _exceeds_100(shares)]:
        others = {index: shares for index, shares in schema.shares.items() if not _exceeds_100(shares)}
        doubts = [_no_column_of_shares(schema, shares) for shares in counts]
        return doubts + (_no_shares(replace(schema, shares=others)) if others else [])
    found = [FoundCell(shares.column, value) for shares in schema.shares.values() for value in shares.stray]
    cause = "is not a percentage from 0 to 100"
    if any(map(_is_mostly_words, schema.shares.values())):
        cause += (
            f"; a column that is no percentage needs {option('states')}, {option('thresholds')} or {option('once')}"
        )
        return one_doubt(schema, found, cause, [])
    if found:
        return _stray_shares(schema, found, cause)
    highest = max((high for shares in schema.shares.values() for _, high in shares.ranges.values()), default=100)
    if "percent" in schema.options and highest <= 1 < read_limits(schema.options)[1]:
        cause = f"no cell is above 1; if they are fractions, give the limits so too: {option('percent', '0.15,0.85')}"
        return [Doubt(schema.body.place, cause)]
    if certainty(schema.shares.values(), schema.options) == 1:
        return []
    found = [FoundCell(*cell) for cell in likely_fractions(list(schema.shares.values()))]
    cause = "looks like a fraction of 1, but other cells are percentages; write it as a percentage, with its %"
    return one_doubt(schema, found, cause, [])


def _is_mostly_words(shares: Shares) -> bool:
    texts = (FoundCell(shares.column, value).text for value in shares.stray)
    return sum(not _BOUNDED_SHARE.fullmatch(text) for text in texts) > len(shares.column.words) / 2


def _exceeds_100(shares: Shares) -> bool:
    numbers = (read_either_style(FoundCell(shares.column, value).text) for value in shares.stray)
    return any(number is not None and number > 100 for number in numbers)


def _no_column_of_shares(schema: Schema, shares: Shares) -> Doubt:
    """Doubt a whole column that has a number over 100. If it counts the strains, its other cells are no chances."""
    name = shares.column.name
    found = [FoundCell(shares.column, value) for value in shares.stray]
    choices = [choose("leave the column out", ignore=[name])]
    if "prior" not in schema.columns.single and "priors" not in schema.options:
        choices.append(choose("weigh the rows by it", prior_column=name))
    choices += [choose("ask it as a measurement", thresholds=[name]), as_unknown(schema, found)]
    return one_doubt(schema, found, "is not a percentage from 0 to 100", choices)[0]


def _stray_shares(schema: Schema, found: list[FoundCell], cause: str) -> list[Doubt]:
    """Doubt cells among percentages. One such as ">99" says much, so it is offered as the range that it means."""
    whole = certainty(schema.shares.values(), schema.options)
    bounded: list[tuple[FoundCell, str]] = []
    others: list[FoundCell] = []
    for cell in found:
        if match := _BOUNDED_SHARE.fullmatch(cell.text):
            bounded.append((cell, f"0-{match['number']}" if match["under"] else f"{match['number']}-{whole}"))
        else:
            others.append(cell)
    cells = [cell for cell, _ in bounded]
    choices = [with_meanings(schema, "read it as a range", bounded), as_unknown(schema, cells)]
    doubts = one_doubt(schema, cells, "is not a plain percentage", choices)
    return doubts + one_doubt(schema, others, cause, [as_unknown(schema, others)])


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
