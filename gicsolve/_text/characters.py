"""What is true of some candidates, said as a flora says it: "Lemmas carinate", "Leaves up to 7 cm (recorded 2–4)".

A statement has a subject, which names the character, and a predicate, which gives its states or ranges.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import floor

from gicsolve._model.descriptions import Cell, legend_of
from gicsolve._model.instance import Instance
from gicsolve._model.legend import OpenRange
from gicsolve._model.measurements import Range, Ranges, as_decimal, range_words
from gicsolve._model.test import Question, Test

from .leads import Seen
from .terminal import plain
from .wording import NO_WORDS, YES_WORDS

_WORD = re.compile(r"[^\W\d_]{3}|an? ")  # the start of a state that reads well after its test's name
_NOT_APPLICABLE = "not applicable: "  # and then the reason
_TICK_WORDS = (YES_WORDS | NO_WORDS) - {"present", "absent"}  # states that do not read well after a name


class Character:
    """Puts one test's states and readings into words. If it `is_brief`, it leaves out the states' comments."""

    def __init__(self, instance: Instance, test: Test, *, is_brief: bool = False):
        self.instance, self.test = instance, test
        self.legend = legend_of(instance).character(test.name)
        self.is_prose = bool(self.legend.caption.in_a_sentence)
        self.unit = test.measurement.unit if test.measurement else self.legend.unit
        wordings = [caption.wording for caption in self.legend.states.values()]
        # Where only a comment tells a state from another, the comments must stay.
        self.is_brief = is_brief and all(wordings) and len(set(wordings)) == len(wordings)

    @cached_property
    def subject(self) -> str:
        """The start of each statement. A colon follows a name that would not join with its states."""
        if self.is_prose:
            return self.legend.caption.wording.removeprefix("the ")
        name = self.test.name
        if name in legend_of(self.instance).repairs:
            return f"{name}:"
        are_words = all(_WORD.match(state) for state in self.test.states)
        are_ticks = all(state.casefold() in _TICK_WORDS for state in self.test.states)
        joins = self.test.measurement is not None or (are_words and not are_ticks)
        if name.endswith(("?", ":")) or (joins and not self.legend.caption.wording):
            return name
        return f"{name}:"

    @cached_property
    def is_count(self) -> bool:
        """Whether it takes whole numbers only, as the data set says or as its unitless cells suggest."""
        measurement = self.test.measurement
        if self.legend.caption.wording or measurement is None or measurement.unit:
            return self.legend.is_count
        return all(end.denominator == 1 for ranges in measurement.ranges for one in ranges or () for end in one)

    def as_sentence(self, text: str) -> str:
        """Give a data set's own words a capital. A table's heading stays as it is, and so does a word such as pH."""
        return text[:1].upper() + text[1:] if self.is_prose and text.split(" ")[0].islower() else text

    def describe(self, cell: Cell) -> str:
        """Return the statement of all that one cell records; or nothing, if the character never applies."""
        states = [self.test.states[state] for state in cell.states]
        if not cell.ranges and all(map(self._is_reason, states)):
            return ""
        readings = spans_words(cell.ranges, self.unit) if cell.ranges else ""
        return self.statement(" or ".join(filter(None, [readings, self.predicate(states)])), states)

    def statement(self, predicate: str, states: Sequence[str]) -> str:
        """Return the subject and then the `answer`."""
        answer = self.answer(predicate, states)
        return f"{plain(self.subject)} {answer}".strip() if predicate else answer

    def answer(self, predicate: str, states: Sequence[str]) -> str:
        """Return the predicate, and then why the character may not apply, if that is among the states."""
        clauses = [predicate] if predicate else []
        clauses += [self._reason(state) for state in states if self._is_reason(state)]
        return plain(", or ".join(clauses))

    def predicate(self, states: Sequence[str], concepts: Sequence[int] = ()) -> str:
        """Return these states in words. Key states that are ranges are joined, and say what `concepts` measure."""
        states = [state for state in states if not self._is_reason(state)]
        if not states or not all(map(self._is_bare_range, states)):
            return either([self._state_words(state) for state in states])
        spans = self._joined_key_states(states)
        readings = [self.legend.readings.get(self.instance.concepts[concept]) for concept in concepts]
        return spans_words(spans, self.unit) + _recorded(spans, readings)

    def lead_predicate(self, question: Question, seen: Seen, concepts: Sequence[int]) -> str:
        """Return what a lead sees in words, with the recorded ranges of the concepts that lie behind it."""
        measurement = self.test.measurement
        if measurement is None or not seen.intervals:
            return self.predicate(seen.states, concepts)
        bounds: list[Fraction | None] = [None, *question.cuts, None]
        spans = [(bounds[run[0]], bounds[run[-1] + 1]) for run in seen.runs()]
        has_whole_cuts = all(cut.denominator == 1 for cut in question.cuts)
        if self.is_count and (self.legend.is_count or not has_whole_cuts):
            spans = [_whole_numbers(span) for span in spans]
            words = spans_words(spans, self.unit)
        else:
            words = either([range_words(question.cuts, run[0], run[-1], self.unit) for run in seen.runs()])
        words += _recorded(spans, [measurement.ranges[concept] for concept in concepts])
        return " or ".join(filter(None, [words, self.predicate(seen.states)]))

    def is_named_in(self, states: Iterable[str]) -> bool:
        """Whether another character's states say that it does not apply because of a state of this one."""
        own = [f"{self.legend.caption.wording} {state}" for state in self.legend.states]
        return any(each in state for state in states if state.startswith(_NOT_APPLICABLE) for each in own)

    def _is_reason(self, state: str) -> bool:
        """Whether a state says why the character does not apply, as the reader of a data set has added it."""
        is_of_data_set = self.is_prose or bool(self.legend.caption.wording)
        return is_of_data_set and state.startswith(_NOT_APPLICABLE) and state not in self.legend.states

    def _reason(self, state: str) -> str:
        """Shorten "not applicable: wings absent or wings minute" to "wings absent or minute"."""
        reason = state.removeprefix(_NOT_APPLICABLE)
        subjects = (each.caption.wording for each in legend_of(self.instance).characters.values())
        subject = max((each for each in subjects if reason.startswith(f"{each} ")), key=len, default="")
        return reason.replace(f" or {subject} ", " or ")

    def _state_words(self, state: str) -> str:
        caption = self.legend.states.get(state)
        if caption is None or not caption.in_a_sentence:
            return state
        return caption.wording if self.is_brief else caption.in_a_sentence

    def _is_bare_range(self, state: str) -> bool:
        """Whether it is a key state to which the data set gives no words of its own."""
        return state in self.legend.ranges and not self.legend.states[state].in_a_sentence

    def _joined_key_states(self, states: Sequence[str]) -> list[OpenRange]:
        spans: list[OpenRange] = []
        for low, high in (ends for state, ends in self.legend.ranges.items() if state in states):
            if spans and self._meet(spans[-1], low):
                spans[-1] = spans[-1][0], high
            else:
                spans.append((low, high))
        return spans

    def _meet(self, span: OpenRange, next_low: Fraction | None) -> bool:
        """Whether no reading lies between a range and the next."""
        if span[1] is None or next_low is None:
            return False
        return next_low == span[1] or (self.is_count and next_low == span[1] + 1)


def either(words: Sequence[str]) -> str:
    """Join alternatives.

    >>> either(["red", "pink", "white"]), either(["red", "pink, with spots"])
    ('red, pink or white', 'red, or pink, with spots')
    """
    if any("," in each or " or " in each for each in words):
        return ", or ".join(words)
    return _with_or(words)


def _with_or(words: Sequence[str]) -> str:
    """Join the last word with "or", and the others with commas."""
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else "".join(words)


def spans_words(spans: Iterable[OpenRange], unit: str) -> str:
    """Name some ranges, whose ends belong to them.

    >>> spans_words([(None, Fraction(2)), (Fraction(4), Fraction(6)), (Fraction(9), None)], "cm")
    'up to 2, 4–6 or 9 cm or more'
    """
    words, ending = [], ""
    for low, high in spans:
        if low is None:
            words.append("any number" if high is None else f"up to {as_decimal(high)}")
        elif high is None:
            words.append(as_decimal(low))
            ending = " or more"
        elif low == high:
            words.append(as_decimal(low))
        else:
            words.append(f"{as_decimal(low)}{' to ' if low < 0 else '–'}{as_decimal(high)}")
    return f"{_with_or(words)} {unit}".rstrip() + ending


def _whole_numbers(span: OpenRange) -> OpenRange:
    """Return the least and the greatest whole number that is over one cut and up to the other."""
    over, up_to = span
    low = None if over is None else Fraction(floor(over) + 1)
    high = None if up_to is None else Fraction(floor(up_to))
    return (high, high) if low is None and high == 0 else (low, high)


def _recorded(spans: Sequence[OpenRange], readings: Iterable[Ranges]) -> str:
    """Return a remark on the part of each span that the readings cover, if that says anything new."""
    ranges = [one for own in readings for one in own or ()]
    hulls: list[Range] = []
    for least, most in spans:
        inside = [
            (low if least is None else max(low, least), high if most is None else min(high, most))
            for low, high in ranges
            if (least is None or least <= high) and (most is None or low <= most)
        ]
        if inside:
            hulls.append((min(low for low, _ in inside), max(high for _, high in inside)))
    if not hulls or hulls == list(spans):
        return ""
    return f" (recorded {spans_words(hulls, '')})"
