"""Doubts about what the numbers in the tests stand for: shares, ends of ranges, measurements or grades."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from gicsolve._io.advice import Choice, Doubt, choose
from gicsolve._io.numerals import read_either_style, read_fraction, read_number, read_span
from gicsolve._io.tables.cell_advice import FoundCell, column_names, with_meanings
from gicsolve._io.tables.column import LARGE_SAMPLE, Column
from gicsolve._io.tables.loose_ranges import is_loose_range
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES, measurement_evidence
from gicsolve._io.tables.proportions import most, proportion
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import States
from gicsolve._io.tables.vocabulary import plain_words, suggests
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .suspicions import numbers_in

USUAL_LIMITS = (15, 85)  # percentages of positives up to which a laboratory reads no, and from which yes
MOST_NAMED = 6  # measurements that the advice names one by one
_PERCENTAGE = re.compile(r"([0-9]{1,2}(?:[.,][0-9]+)?|100(?:[.,]0+)?) ?%?")
_WAYS = {
    "thresholds": "ask threshold questions",
    "once": "read each for one price",
    "ignore": "leave each out",
    "states": "take each value as a state",
}


def _open_tests(schema: Schema) -> list[int]:
    """Return the tests for which neither an option nor the format says how to read their numbers."""
    columns = schema.columns
    typed = (index for index in columns.asked() if not columns.all[index].declared)
    return [index for index in typed if not columns.is_settled(index) and index not in schema.shares]


def _as_measurements(names: list[str | int] | None, ways: Sequence[str] = tuple(_WAYS)) -> list[Choice]:
    return [Choice(_WAYS[way], {way: names} if names else {"measurements": way}) for way in ways]


def share_columns(schema: Schema) -> dict[int, int]:
    """Return the columns that look like shares of positives, each with the top of their scale: 100, or 1."""
    if schema.has_chances or "measurements" in schema.options:
        return {}
    tallies = {index: tally for index in _open_tests(schema) if (tally := _tally_of_shares(schema.columns.all[index]))}
    graded = [tally for tally in tallies.values() if set(tally) - {0, 1}]
    if not graded:
        return {}
    top = 1 if all(max(tally) <= 1 for tally in graded) else 100
    are_mostly_ticks = all(tally[0] + tally[1] >= tally.total() / 2 for tally in graded)
    if top == 1 and len(tallies) > 2 and are_mostly_ticks:  # as with 0.5 among 0 and 1
        return dict.fromkeys(tallies, top)
    low_limit, high_limit = (limit / 100 * top for limit in USUAL_LIMITS)
    whole: Counter[float] = sum(tallies.values(), Counter())
    low = sum(count for number, count in whole.items() if number <= low_limit)
    high = sum(count for number, count in whole.items() if number >= high_limit)
    is_crowded = (low + high) / whole.total() >= 0.6 and min(low, high) / whole.total() >= 0.1
    reaching = [tally for tally in tallies.values() if max(tally) >= high_limit]
    if is_crowded and min(len(reaching), len(graded)) >= max(2, len(tallies) / 2):
        return dict.fromkeys(tallies, top)
    return {}


def _tally_of_shares(column: Column) -> Counter[float]:
    """Return how many rows hold each number, if most of the distinct cells are numbers from 0 to 100."""
    tally: Counter[float] = Counter()
    for word, count in zip(column.words[:LARGE_SAMPLE], column.word_counts, strict=False):
        if match := _PERCENTAGE.fullmatch(word):
            tally[float(match[1].replace(",", "."))] += count
    are_most = len(tally) > len(column.words[:LARGE_SAMPLE]) / 2
    return tally if are_most and not suggests(column.heading, "weights", "amounts", "code") else Counter()


def shares_of_positives(schema: Schema) -> list[Doubt]:
    shares = share_columns(schema)
    if not shares:
        return []
    columns = [schema.columns.all[index] for index in shares]
    are_fractions = 1 in shares.values()
    limits = tuple(limit / 100 for limit in USUAL_LIMITS) if are_fractions else USUAL_LIMITS
    noun = "shares" if are_fractions else "percentages"
    cause = f"{some([column.name for column in columns])} look like {noun} of positives"
    choices = [
        choose("round them to yes and no", percent=limits),
        choose("keep them as chances", chances=True),
        *_as_measurements(column_names(schema, columns)),
    ]
    return [Doubt(schema.body.place, cause, choices)]


def ends_of_ranges(schema: Schema) -> list[Doubt]:
    """Doubt two columns whose headings differ in one word, and whose numbers are in order."""
    ends: dict[str, Column] = {}
    for pattern, group in _alike_but_for_a_word(schema).items():
        lows = [column for word, column in group if suggests(word, "minimum")]
        highs = [column for word, column in group if suggests(word, "maximum")]
        differ_in_last_word = len(pattern) > 1 and not pattern[-1]
        if len(lows) == len(highs) == 1:
            pair = lows[0], highs[0]
        elif len(group) == 2 and differ_in_last_word and all(len(word) <= 4 for word, _ in group):  # in any language
            pair = group[0][1], group[1][1]
        else:
            continue
        if not any(column.name in ends for column in pair) and _are_in_order(*pair, are_named=bool(lows and highs)):
            ends |= {column.name: column for column in pair}
    if not ends:
        return []
    names = list(ends)
    cause = f"{quoted(names[0])} and {quoted(names[1])} seem to be the two ends of a range"
    if len(names) > 2:
        cause += f", as do {some(names[2:], 2)}"
    apart = choose("ask each by itself", thresholds=column_names(schema, list(ends.values())))
    return [Doubt(schema.body.place, cause, [choose("join them", ranges=names), apart])]


def _alike_but_for_a_word(schema: Schema) -> dict[tuple[str, ...], list[tuple[str, Column]]]:
    """Group the tests by their headings with one word blanked, such as ("leaf", ""). Each comes with that word."""
    groups: dict[tuple[str, ...], list[tuple[str, Column]]] = {}
    for column in (schema.columns.all[index] for index in _open_tests(schema)):
        if column.is_yes_or_no:
            continue
        words = plain_words(re.sub("(?i)(min|max|最小|最大)(imum|imal)?", r" \1 ", column.heading)).split()
        for position, word in enumerate(words):
            if not word.isdecimal():
                groups.setdefault((*words[:position], "", *words[position + 1 :]), []).append((word, column))
    return groups


def _are_in_order(minimum: Column, maximum: Column, *, are_named: bool) -> bool:
    """Where the headings do not say min and max, several rows must show it."""
    pairs = set(zip(minimum.texts()[:LARGE_SAMPLE], maximum.texts(), strict=False))
    numbers = [(_number(low), _number(high)) for low, high in pairs]
    in_order = [low <= high for low, high in numbers if low is not None and high is not None]
    if are_named:
        return most(in_order)
    return len(in_order) >= 4 and all(in_order)


def _number(text: str) -> Fraction | None:
    span = read_span(text)
    return read_either_style(span.ends[0]) if span and len(span.ends) == 1 else None


def few_readings(schema: Schema) -> list[Doubt]:
    """Doubt a few large numbers, which would be states, if they have a unit or most other tests are measurements."""
    if "measurements" in schema.options:
        return []
    columns = [schema.columns.all[index] for index in _open_tests(schema) if index in schema.states]
    why = "as most other tests are"
    if len(schema.measured) <= len(schema.columns.asked()) / 2:
        columns, why = [column for column in columns if suggests(column.heading, "unit")], "as they have a unit"
    numeric = [column for column in columns if column.is_numeric and len(column.words) > 3]
    readings = [column for column in numeric if max(numbers_in(column), default=0) > MOST_NUMERIC_STATES]
    if not readings:
        return []
    cause = f"the numbers in {some([column.name for column in readings])} may be measurements, {why}"
    return [Doubt(schema.body.place, cause, _as_measurements(column_names(schema, readings)))]


def measurements(schema: Schema) -> list[Doubt]:
    """Doubt how to ask a measurement, unless an option says it."""
    tests = _open_tests(schema)
    if len(schema.columns.asked()) == len(tests) == 1 and _are_bit_strings(schema.columns.all[tests[0]].words):
        name = schema.columns.all[tests[0]].name
        cause = "looks like strings of bits; for a test at each bit, write the lines as 'name: 0110' with no header"
        cause += f", or take each as a state with {option('states', name)}"
        return [Doubt(schema.body.place, f"{quoted(name)} {cause}")]
    if "measurements" in schema.options:
        return []
    measured = [schema.columns.all[index] for index in tests if index in schema.measured]
    # Over ten codes look like a measurement, unless well over half of the tests hold codes.
    is_coded = sum(_holds_codes(schema.columns.all[index]) for index in tests) > (len(tests) + len(measured)) / 2
    codes = [column for column in measured if is_coded and _holds_codes(column)]
    measured = [column for column in measured if not (is_coded and _holds_codes(column))]
    numbers = [column for column in measured if _is_mostly_numbers(column)]
    words = [column for column in measured if not _is_mostly_numbers(column)]
    doubts = []
    if codes:
        choices = _as_measurements(column_names(schema, codes), ("states", "thresholds", "once"))
        doubts.append(_measurement_doubt(schema, codes, ", which may be codes like those of the other tests", choices))
    if numbers:
        names = None if len(numbers) > MOST_NAMED and not (words or codes) else column_names(schema, numbers)
        doubts.append(_measurement_doubt(schema, numbers, "", _as_measurements(names)))
    if words:
        choices = _as_measurements(column_names(schema, words), ("states", "ignore", "thresholds"))
        doubts.append(_measurement_doubt(schema, words, ", and few plain numbers or ranges such as 3-5", choices))
    return doubts


def _measurement_doubt(schema: Schema, group: Sequence[Column], more: str, choices: Sequence[Choice]) -> Doubt:
    evidence = measurement_evidence(group[0])
    assert evidence is not None
    others = f" (and there are measurements in {some([column.name for column in group[1:]])})" if group[1:] else ""
    return Doubt(group[0].at(evidence.value, schema.body), f"it holds {evidence.words}{others}{more}", choices)


def _holds_codes(column: Column) -> bool:
    """Tell whether the cells are 1, 2, 3 and so on, with at most a quarter missing, as when states are numbered."""
    codes = set(map(str, range(1, len(column.words) * 4 // 3 + 1)))
    return "1" in column.words and codes.issuperset(column.words) and not suggests(column.heading, "measure")


def _is_mostly_numbers(column: Column) -> bool:
    parts = [word.split("|")[0] for word in column.sample]
    return proportion(read_span(part) or read_fraction(part) or is_loose_range(part) for part in parts) >= 0.5


def _are_bit_strings(names: Sequence[str]) -> bool:
    return len(set(map(len, names))) == 1 and all(re.fullmatch("[01?]{3,}", name) for name in names)


def graded_scale(schema: Schema) -> list[Doubt]:
    """Doubt a scale of codes that most tests share, where the middle ones may say how often a test is positive.

    Codes for states are used less as they rise. Grades crowd at both ends, or run from 1 to 5.
    """
    tests = [schema.states[index] for index in _open_tests(schema) if index in schema.states]
    coded = [test for test in tests if _has_numbers_for_states(test)]
    tally: Counter[Fraction] = Counter()
    for test in coded:
        for cell, count in zip(test.cells, test.column.counts, strict=True):
            if cell and len(cell) == 1:
                tally[read_number(test.names[cell[0]], "point") or Fraction(0)] += count
    scale = sorted(tally)
    middle = set(scale[1:-1])
    using_middle = [test for test in coded if any(read_number(name, "point") in middle for name in test.names)]
    if len(using_middle) <= max(2, len(tests) / 2) or schema.body.header is False:
        return []
    low, high = scale[0], scale[-1]
    has_even_steps = len({after - before for before, after in pairwise(scale)}) == 1
    is_crowded = min(tally[low], tally[high]) >= 2 * max(tally[code] for code in middle) and tally.total() >= 20
    is_one_to_five = scale == [1, 2, 3, 4, 5] and "name" in schema.columns.single
    if not has_even_steps or not (is_crowded or is_one_to_five):
        return []
    cells = [FoundCell(test.column, value) for test in using_middle for value in range(len(test.cells))]
    either = [(cell, f"{low}|{high}") for cell in cells if read_number(cell.text, "point") in middle]
    names = column_names(schema, [test.column for test in using_middle])
    cause = f"most tests share a scale from {low} to {high}, whose middle may mean that the answer varies"
    choices = [with_meanings(schema, "read it so", either), choose("take each code as a state", states=names)]
    return [Doubt(schema.body.place, cause, choices)]


def _has_numbers_for_states(test: States) -> bool:
    are_numbers = all(read_number(name, "point") is not None for name in test.names)
    return are_numbers and not suggests(test.column.heading, "measure")
