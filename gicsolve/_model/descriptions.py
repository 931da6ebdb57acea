"""What is recorded of each candidate, test by test, so that a result can be checked against a specimen.

A saved strategy and the web page hold this, since they must work without the instance. Most cells of a column repeat,
so each distinct cell is kept once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError
from .exact import read_exact
from .instance import Instance, owning_test, queries_by_test
from .legend import CharacterLegend, Legend
from .measurements import Ranges, as_decimal
from .statement import is_of_table
from .test import Test

MOST_CELLS = 1_000_000  # that are kept, at two or three bytes each
RANGE_AS_CELLS = 8  # a range takes about the room of so many cells
ANY_READING = "?"


class Cell(NamedTuple):
    """What one candidate may show of one test."""

    states: tuple[int, ...]
    ranges: Ranges = ()  # None if it may show any reading

    def meets(self, other: Cell) -> bool:
        """Whether one specimen could fit both cells."""
        if not set(self.states).isdisjoint(other.states):
            return True
        if self.ranges is None or other.ranges is None:
            return () not in (self.ranges, other.ranges)
        return any(low <= most and least <= high for low, high in self.ranges for least, most in other.ranges)


@dataclass(frozen=True)
class RecordedTest:
    """One test. `cells[codes[candidate]]` is a candidate's cell."""

    name: str
    states: tuple[str, ...]
    unit: str | None  # None unless it is a measurement
    cells: list[Cell]
    codes: list[int]
    character: CharacterLegend  # a saved strategy keeps only its key states

    @classmethod
    def of(cls, test: Test, character: CharacterLegend) -> RecordedTest:
        measurement = test.measurement
        codes = getattr(test.recorded, "codes", None)
        if codes is not None:
            used, codes = np.unique(codes, return_inverse=True)
            return cls(test.name, test.states, None, [Cell((s,)) for s in used.tolist()], codes.tolist(), character)
        cells: list[Cell] = []
        numbers: dict[Hashable, int] = {}
        codes = []
        for concept, shows in enumerate(test.recorded.matrix().T):
            ranges = measurement.ranges[concept] if measurement else ()
            key = shows.tobytes(), ranges
            if key not in numbers:
                numbers[key] = len(cells)
                cells.append(Cell(tuple(np.flatnonzero(shows).tolist()), ranges))
            codes.append(numbers[key])
        return cls(test.name, test.states, measurement.unit if measurement else None, cells, codes, character)

    def is_unknown(self, cell: Cell) -> bool:
        """Whether a candidate with this cell may show anything."""
        if self.unit is not None:
            return cell.ranges is None
        return len(cell.states) == len(self.states) > 1

    def count_sharing(self, code: int) -> int:
        """Return how many candidates may show something that those with this cell may."""
        own = self.cells[code]
        return sum(count for other, count in Counter(self.codes).items() if own.meets(self.cells[other]))

    @property
    def room(self) -> int:
        """The room that it takes, counted in cells."""
        listed = sum(len(cell.states) + RANGE_AS_CELLS * len(cell.ranges or ()) for cell in self.cells)
        return len(self.codes) + len(self.states) + listed

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"test": self.name, "states": list(self.states)}
        if self.unit is not None:
            data["unit"] = self.unit
        if self.character.ranges:
            ranges = {state: _ends_as_json(ends) for state, ends in self.character.ranges.items()}
            data["key_states"] = {"unit": self.character.unit, "ranges": ranges}
        data["cells"] = [
            [*cell.states, *([ANY_READING] if cell.ranges is None else map(_ends_as_json, cell.ranges))]
            for cell in self.cells
        ]
        return data | {"codes": " ".join(map(str, self.codes))}


def _ends_as_json(ends: Iterable[Fraction | None]) -> list[str | None]:
    return [None if end is None else as_decimal(end) for end in ends]


class Descriptions(NamedTuple):
    candidates: tuple[str, ...]  # the first name of each
    tests: list[RecordedTest]

    def to_json(self) -> dict[str, Any]:
        return {"candidates": list(self.candidates), "tests": [test.to_json() for test in self.tests]}


def has_specimens(instance: Instance) -> bool:
    """Whether it is a table of real things, or the export of one with cut tests, and not a class from theory."""
    return is_of_table(instance.reading) or bool(instance.declared_tests)


def legend_of(instance: Instance) -> Legend:
    return instance.legend or Legend()


def recorded_tests(
    instance: Instance, first: Iterable[str] = (), room: int = MOST_CELLS, *, by_chance: bool = False
) -> Iterator[RecordedTest]:
    """Yield the tests while there is room for them, starting with those that are named.

    A measurement that separates no two candidates has no query, but is among them too. With `by_chance`, a cell
    lists every state that has a chance, and not only those that it was rounded to.
    """
    legend, queries = legend_of(instance), queries_by_test(instance)
    never_asked = {test.name: test for test in instance.declared_tests if not test.questions}
    for name in dict.fromkeys([*first, *queries, *never_asked]):
        if room < len(instance.concepts):
            return
        test = owning_test(instance, instance.query_names[queries[name][0]]) if name in queries else never_asked[name]
        if by_chance and instance.chances and name in instance.chances.tests:
            test = replace(test, recorded=instance.chances.possible(name, instance.merged_names))
        recorded = RecordedTest.of(test, legend.character(name))
        room -= recorded.room
        if room >= 0:
            yield recorded


def read_descriptions(data: Any) -> Descriptions:
    """Parse the `descriptions` of a saved strategy. Raises InputError if they are malformed."""
    try:
        candidates = tuple(map(str, data["candidates"]))
        return Descriptions(candidates, [_read_test(entry, len(candidates)) for entry in data["tests"]])
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError("they are malformed; save the strategy again", place='"descriptions"') from None


def _read_test(entry: Any, candidates: int) -> RecordedTest:
    name, states = str(entry["test"]), tuple(map(str, entry["states"]))

    def number(text: Any) -> Fraction:
        return read_exact(text, name)

    def open_end(text: Any) -> Fraction | None:
        return None if text is None else number(text)

    cells = []
    for items in entry["cells"]:
        spans = (item for item in items if isinstance(item, list))
        ranges = None if ANY_READING in items else tuple((number(low), number(high)) for low, high in spans)
        cells.append(Cell(tuple(item for item in items if isinstance(item, int)), ranges))
    codes = [int(code) for code in entry["codes"].split()]
    if len(codes) != candidates or not set(codes) <= set(range(len(cells))):
        raise ValueError("the codes do not fit the cells")
    if any(not 0 <= state < len(states) for cell in cells for state in cell.states):
        raise ValueError("a cell has a state that is not listed")
    key_states = entry.get("key_states", {"unit": "", "ranges": {}})
    key_ranges = {state: (open_end(low), open_end(high)) for state, (low, high) in key_states["ranges"].items()}
    character = CharacterLegend(ranges=key_ranges, unit=str(key_states["unit"]))
    return RecordedTest(name, states, str(entry["unit"]) if "unit" in entry else None, cells, codes, character)
