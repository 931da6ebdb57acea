"""What someone saw of one specimen, as typed or as it stands in a table, and the answers that it gives."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

from gicsolve._model.errors import InputError
from gicsolve._model.legend import CharacterLegend
from gicsolve._model.measurements import Range
from gicsolve._model.test import Question
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted, some

from .grid import Cell
from .names import fold, tidy
from .numerals import Span, read_ends, read_fraction, read_span
from .tables.states import SYNONYMS, is_not_available, state_key, with_unit_by_number

_BAR_OR_OR = r"\|| or "
_SEPARATORS = (r"\|", _BAR_OR_OR, r"[|/,;]| or ")  # between the states of a list, the surest first
_LABORATORY_WORDS = {"+": "yes", "pos": "yes", "positive": "yes", "-": "no", "neg": "no", "negative": "no"}
_SURE_YES_OR_NO = SYNONYMS | _LABORATORY_WORDS  # what an observation may say; an x, for one, could mean either
_YES_OR_NO = dict.fromkeys(YES_WORDS, "yes") | dict.fromkeys(NO_WORDS, "no") | _LABORATORY_WORDS  # as names of states


def find_answer(names: Sequence[str], text: object) -> int | None:
    """Return the answer that `text` spells: exactly, in another form, or as another word for yes or no."""
    text = str(text)
    if text in names:
        return names.index(text)
    alike = [index for index, name in enumerate(names) if state_key(name) == state_key(tidy(text))]
    if not alike and len(names) <= 2 and all(fold(name) in _YES_OR_NO for name in names):
        meant = _SURE_YES_OR_NO.get(str(state_key(tidy(text))))
        alike = [index for index, name in enumerate(names) if _YES_OR_NO[fold(name)] == meant]
    if not alike and (with_unit := with_unit_by_number(names).get(state_key(tidy(text)))):
        alike = [names.index(with_unit)]
    if not alike and fold(text) == "not applicable":  # for whatever reason
        alike = [index for index, name in enumerate(names) if name.startswith("not applicable")]
    return alike[0] if len(alike) == 1 else None


def spans_in(cell: Cell) -> list[Span]:
    """Return the numbers and the ranges that a cell lists."""
    spans = map(_span, _parts(cell or "", ()))
    return [span for span in spans if span]


def has_value(cell: Cell, states: Sequence[str]) -> TypeGuard[str | tuple[str, ...]]:
    """Tell whether a cell says something. One that is empty does not; nor does a ? or an NA, unless it is a state."""
    if not cell:
        return False
    texts = [cell.strip()] if isinstance(cell, str) else cell
    unknowns = [text for text in texts if text == "?" or is_not_available(text)]
    return all(find_answer(states, text) is not None for text in unknowns)


class Observation(NamedTuple):
    """What a specimen may show: one of these states, or a reading in one of these ranges."""

    states: tuple[str, ...]
    ranges: tuple[Range, ...]


def observe(
    test: str,
    states: Sequence[str],
    cell: str | tuple[str, ...],
    unit: str | None = None,
    decimal: str | None = None,
    character: CharacterLegend | None = None,
) -> Observation:
    """Read a state, a number or a range, or several of which one holds. Raises InputError for anything else.

    `unit` is None unless the test is a measurement. If its `character` has key states, a number stands for its state.
    """
    seen: list[str] = []
    ranges: list[Range] = []
    for part in _parts(cell, states):
        span, index = _span(part), find_answer(states, part)
        if span and unit is not None:
            ranges.append(_reading(span, unit, decimal, test))
        elif index is not None:
            seen.append(states[index])
        elif span and character and character.ranges:
            met = _key_states_met(character, _reading(span, character.unit, decimal, test))
            if not met or not set(met) <= set(states):
                raise InputError(f"{quoted(part)} lies in none of its states, {some(states, 8)}", place=test)
            seen += met
        else:
            expected = ["a number"] if unit is not None or (character and character.ranges) else []
            if states:
                expected.append(some(states, 8))
            raise InputError(f"expected {' or '.join(expected)}, found {quoted(part)}", place=test)
    return Observation(tuple(seen), tuple(ranges))


def answers_seen(
    question: Question,
    cell: str | tuple[str, ...],
    decimal: str | None = None,
    character: CharacterLegend | None = None,
) -> tuple[str, ...]:
    """Return the answers for what `observe` makes of a cell.

    >>> from fractions import Fraction
    >>> length = Question("Length", "Length", {}, "cm", (Fraction(7), Fraction(25)), ("short", "long", "huge"))
    >>> answers_seen(length, "4.5 cm"), answers_seen(length, "6-8")
    (('short',), ('short', 'long'))
    """
    unit = question.unit if question.ranges else None
    may_be_fractions = unit == "" and "%" not in question.test and 0 < max(question.cuts, default=0) <= 1
    if may_be_fractions and any(span.unit == "%" for span in spans_in(cell)):
        cause = "the key may have fractions of 1 here; write a number on its scale, without the %"
        raise InputError(cause, place=question.test)
    seen = observe(question.test, list(question.states), cell, unit, decimal, character)
    found: list[str] = []
    for low, high in seen.ranges:
        found += question.ranges[bisect_left(question.cuts, low) : bisect_left(question.cuts, high) + 1]
    return tuple(dict.fromkeys([*found, *(question.states[state] for state in seen.states)]))


def _key_states_met(character: CharacterLegend, reading: Range) -> list[str]:
    """Return the key states that a reading meets.

    A single number that lies in two of them needs only the first, since a taxon that may show it has both.
    """
    low, high = reading
    met = [
        state
        for state, (least, most) in character.ranges.items()
        if (least is None or least <= high) and (most is None or low <= most)
    ]
    return met[:1] if low == high else met


def _parts(cell: str | tuple[str, ...], states: Sequence[str]) -> Sequence[str]:
    """Split a cell no further than it must, as a state's own name may hold a comma or an "or"."""
    if not isinstance(cell, str):
        return cell
    text = tidy(cell)
    if _span(text) and "," in text:
        return [text]
    inner = text[1:-1] if re.fullmatch(r"\[.*\]|\{.*\}", text) else text

    def split_at(separator: str) -> list[str]:
        return [part.strip() for part in re.split(separator, inner)]

    for parts in ([cell], *map(split_at, _SEPARATORS)):
        if all(find_answer(states, part) is not None for part in parts):
            return parts
    return [text] if _span(text) else split_at(_BAR_OR_OR)


def _span(text: str) -> Span | None:
    return Span((text,), "") if read_fraction(text) is not None else read_span(text)


def _reading(span: Span, unit: str, decimal: str | None, test: str) -> Range:
    unit = unit or span.other_unit_in(test)
    if not span.is_in(unit):
        raise InputError(f"it is measured in {quoted(unit)}, not {quoted(span.unit)}", place=test)
    ends = read_ends(span, decimal, test)
    if ends[0] > ends[-1]:
        raise InputError(f"expected a rising range, found {quoted('-'.join(span.ends))}", place=test)
    return ends[0], ends[-1]
