"""Checks a result: compares all the cells of a specimen with those of the candidates that it has reached."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from gicsolve._io.grid import text_of
from gicsolve._io.names import tidy
from gicsolve._io.observations import Observation, find_answer, has_value, observe
from gicsolve._io.specimens import Specimens
from gicsolve._model.descriptions import Cell, Descriptions, RecordedTest
from gicsolve._model.errors import InputError
from gicsolve._text.characters import spans_words
from gicsolve._text.values import fit

MOST_NAMED = 3  # of a row's conflicts, in its line
STATES_WIDTH = 60  # characters


class _Contradicted(NamedTuple):
    """What one cell of a specimen rules out."""

    test: RecordedTest
    value: str
    codes: frozenset[int]  # of the test's recorded cells
    is_outside: bool  # whether it fits no candidate for which the test is recorded
    is_unreadable: bool  # whether it is no reading of its measurement, as "c. 5" or a number in another unit


class ResultChecker:
    """Checks the rows of one table, of which each may contradict its result in up to `errors` cells."""

    def __init__(self, descriptions: Descriptions, errors: int, specimens: Specimens):
        self.errors, self.specimens = errors, specimens
        self.places = {name: place for place, name in enumerate(descriptions.candidates)}
        self.recorded = {test.name: test for test in descriptions.tests}
        self.tests = {name: test for name, test in self.recorded.items() if name in specimens.columns}
        self._contradicted = cache(self._compare)

    def conflict(self, row: int, candidates: Iterable[str]) -> dict[str, Any]:
        """Return the fields that report a conflict, or none if some candidate fits the row."""
        seen = {name: self.specimens.seen(row, name, test.states) for name, test in self.tests.items()}
        found = (self._contradicted(name, cell) for name, cell in seen.items())
        cells = [cell for cell in found if cell is not None]
        against = {
            name: [cell for cell in cells if cell.test.codes[self.places[name]] in cell.codes]
            for name in candidates
            if name in self.places
        }
        nearest = min(against, key=lambda name: len(against[name]), default=None)
        if nearest is None or len(against[nearest]) <= self.errors:
            return {}
        conflicts = tuple(
            {
                "test": cell.test.name,
                "value": cell.value,
                "recorded": _cell_words(cell.test, cell.test.cells[cell.test.codes[self.places[nearest]]]),
                "outside": cell.is_outside,
            }
            for cell in against[nearest]
        )
        cause = _cause(nearest, conflicts, unreadable={cell.test.name for cell in cells if cell.is_unreadable})
        return {"status": "conflict", "nearest": nearest, "conflicts": conflicts, "cause": cause}

    def controlling_test(self, row: int, name: str, reason: str) -> str | None:
        """Return a test in which the row shows that another does not apply, if there is one.

        `reason` is the other's state, such as "not applicable: wings absent". Several characters may have the state
        "absent", so the record must agree: the candidates that always show it must always show the `reason`.
        """
        dependent = self.recorded.get(name)
        if dependent is None or reason not in dependent.states:
            return None
        inapplicable = dependent.states.index(reason)
        for test in self.tests.values():
            state = find_answer(test.states, text_of(self.specimens.seen(row, test.name, test.states)))
            if state is None or test is dependent or not _gives_as_reason(reason, test, test.states[state]):
                continue
            cells = zip(test.codes, dependent.codes, strict=True)
            beside = [dependent.cells[other] for own, other in cells if test.cells[own].states == (state,)]
            if beside and all(cell == Cell((inapplicable,)) for cell in beside):
                return test.name
        return None

    def _compare(self, name: str, cell: str | tuple[str, ...] | None) -> _Contradicted | None:
        """Return what a cell rules out, or None if it says nothing."""
        test = self.tests[name]
        if not has_value(cell, test.states):
            return None
        if cell == self.specimens.blank and find_answer(test.states, cell) is None:
            return None  # blanks mean yes or no in this table, but not in this column
        is_unreadable = False
        try:
            seen = observe(name, test.states, cell, test.unit, self.specimens.decimals.get(name), test.character)
        except InputError:
            seen = Observation((), ())  # no candidate is recorded to show that
            is_unreadable = test.unit is not None
        known = [code for code, own in enumerate(test.cells) if not test.is_unknown(own)]
        codes = frozenset(code for code in known if not _fits(test, test.cells[code], seen))
        # A cell that lists every state, as a percentage does, looks unknown, and yet it records this one.
        may_be_recorded = bool(seen.states) and len(known) < len(test.cells)
        is_outside = len(codes) == len(known) and not may_be_recorded
        return _Contradicted(test, text_of(cell).strip(), codes, is_outside, is_unreadable)


def _gives_as_reason(reason: str, test: RecordedTest, state: str) -> bool:
    """A reason names a character without its comments, which its test's name has in brackets."""
    subject = tidy(re.sub(r"\([^()]*\)", "", test.name))
    return f" {subject} {state} or " in f"{reason} or "


def _fits(test: RecordedTest, cell: Cell, seen: Observation) -> bool:
    if any(test.states[state] in seen.states for state in cell.states):
        return True
    return any(low <= most and least <= high for low, high in cell.ranges or () for least, most in seen.ranges)


def _cell_words(test: RecordedTest, cell: Cell) -> str:
    readings = [spans_words(cell.ranges, test.unit or "")] if cell.ranges else []
    return " or ".join([*readings, *(test.states[state] for state in cell.states)])


def _cause(candidate: str, conflicts: Sequence[Mapping[str, Any]], unreadable: Collection[str]) -> str:
    """Say how a row differs from the candidate that it is nearest to."""
    clauses = []
    for conflict in conflicts[:MOST_NAMED]:
        outside = ", outside all that is recorded" if conflict["outside"] else ""
        recorded = fit(conflict["recorded"].split(" or "), STATES_WIDTH, " or ")
        seen = f"{conflict['test']} is {conflict['value']}"
        if conflict["test"] in unreadable:
            clauses.append(f"{seen}, which is no number or range in the key's unit ({candidate} has {recorded})")
        else:
            clauses.append(f"{seen}{outside}, but {candidate} has {recorded}")
    if len(conflicts) > MOST_NAMED:
        clauses.append(f"and {len(conflicts) - MOST_NAMED:,} more")
    return "; ".join(clauses)
