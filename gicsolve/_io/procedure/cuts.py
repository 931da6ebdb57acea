"""A step on a measurement, whose leads cut it wherever their author chose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from gicsolve._io.names import fold
from gicsolve._io.numerals import read_ends, read_span
from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.measurements import Measurement
from gicsolve._model.queries import make_unique
from gicsolve._model.test import Test
from gicsolve._text.wording import quoted

from .steps import WrittenStep

_BOUNDS = re.compile(r"(?:(over|above|>=|≥|>) ?(.+?))? ?(?:(up to|to|below|under|<=|≤|<) ?(.+))?", re.IGNORECASE)


class _Interval(NamedTuple):
    low: Exact
    high: Exact
    with_low: bool = True
    with_high: bool = True

    def holds(self, x: Fraction) -> bool:
        is_above = self.low <= x if self.with_low else self.low < x
        is_below = x <= self.high if self.with_high else x < self.high
        return is_above and is_below


def _interval(text: str, measurement: Measurement, place: str) -> _Interval:
    """Read a lead such as "up to 7 cm", "over 3 to 5" or "3-5"."""

    def numbers(words: str) -> list[Fraction]:
        span = read_span(words.removesuffix(f" {measurement.unit}").strip())
        if span and span.is_in(measurement.unit):
            return read_ends(span, None, place)
        unit = f" {measurement.unit}".rstrip()
        raise InputError(f"expected a range such as up to 7{unit}, > 7 or 3-5, found {quoted(text)}", place=place)

    match = _BOUNDS.fullmatch(text)
    if match is None:
        ends = numbers(text)
        return _Interval(min(ends), max(ends))
    lower_word, lower_end, upper_word, upper_end = match.groups("")
    low = numbers(lower_end)[0] if lower_word else -INFINITY
    high = numbers(upper_end)[0] if upper_word else INFINITY
    return _Interval(low, high, lower_word in (">=", "≥"), fold(upper_word) not in ("below", "under", "<"))


def cut_as_written(test: Test, step: WrittenStep, *, only_once: bool) -> Answers:
    """Return a measurement's answers with one for each of the step's leads, and a last for readings that have none."""
    measurement = test.measurement
    assert measurement is not None
    words = [fold(lead.answer) for lead in step.leads]
    rest = next((number for number, lead in enumerate(step.leads) if lead.is_otherwise), len(words))
    absent = next((number for number, said in enumerate(words) if said.startswith("not applicable")), rest)
    intervals = {
        number: _interval(said, measurement, place)
        for number, (place, said, _) in enumerate(step.leads)
        if number not in (rest, absent)
    }
    cuts = sorted({end for each in intervals.values() for end in (each.low, each.high) if isinstance(end, Fraction)})
    if only_once and len(cuts) > 1:
        cause = f"each threshold of {quoted(test.name)} is paid for, so a step may cut it only once"
        raise InputError(cause, place=step.place)
    # An unknown reading may lie anywhere, and this range reaches past every cut.
    anything = ((min(cuts, default=Fraction(0)) - 1, max(cuts, default=Fraction(0)) + 1),)

    def leads(concept: int) -> Iterator[int]:
        ranges = measurement.ranges[concept]
        for low, high in anything if ranges is None else ranges:
            # No lead starts or ends between two of these points, so they and the middles between them meet every lead.
            points = [low, *(cut for cut in cuts if low < cut < high), high]
            for x in (*points, *((a + b) / 2 for a, b in pairwise(points))):
                yield from [number for number, each in intervals.items() if each.holds(x)] or [rest]
        if measurement.inapplicable[concept]:
            yield absent

    names = make_unique([*(lead.answer for lead in step.leads), "any other reading"])
    return Answers.from_cells(names, [leads(concept) for concept in range(len(measurement.ranges))])
