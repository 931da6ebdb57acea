"""The chances with which a test gives each of its answers, in each world or for each concept."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .answers import Answers

Row: TypeAlias = tuple[Fraction, ...]  # a chance for each answer; they add up to 1


class Chances:
    """Worlds with the same chances are of one *kind*: `kinds[kind_of[world]]` is a world's row of chances.

    If every answer is sure, `kinds` is empty, and a world's kind is its answer.

    >>> swab = Chances.from_rows([(Fraction(9, 10), Fraction(1, 10)), (Fraction(0), Fraction(1))])
    >>> swab.of(0), swab.is_sure, Chances.sure([0, 1, 1]).of(2)
    ((Fraction(9, 10), Fraction(1, 10)), False, (Fraction(0, 1), Fraction(1, 1)))
    """

    def __init__(self, answer_count: int, kind_of: ArrayLike, kinds: Sequence[Row]):
        self.answer_count = answer_count
        self.kind_of = np.asarray(kind_of)
        self.kinds = tuple(kinds)

    @classmethod
    def sure(cls, answers: ArrayLike, answer_count: int | None = None) -> Chances:
        """Make them from the one answer of each world."""
        if answer_count is None:
            answer_count = int(np.max(answers)) + 1
        return cls(answer_count, answers, ())

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[Fraction]]) -> Chances:
        """Make them from each world's row."""
        numbers: dict[Row, int] = {}
        kind_of = [numbers.setdefault(tuple(row), len(numbers)) for row in rows]
        kinds = list(numbers)
        assert all(sum(row) == 1 and min(row) >= 0 for row in kinds)
        if all(1 in row for row in kinds):
            answers = [row.index(1) for row in kinds]
            return cls.sure([answers[kind] for kind in kind_of], len(kinds[0]))
        return cls(len(kinds[0]), kind_of, kinds)

    @property
    def is_sure(self) -> bool:
        return not self.kinds

    def of(self, world: int) -> Row:
        kind = int(self.kind_of[world])
        if self.is_sure:
            return tuple(Fraction(int(answer == kind)) for answer in range(self.answer_count))
        return self.kinds[kind]

    def rows(self) -> list[Row]:
        return [self.of(world) for world in range(len(self.kind_of))]

    def take(self, worlds: Iterable[int]) -> Chances:
        """Return the chances in these worlds alone, numbered afresh."""
        return Chances(self.answer_count, self.kind_of[list(worlds)], self.kinds)

    def through(self, channel: Sequence[Row]) -> Chances:
        """Return the chances if each answer is then turned into another: `channel[old][new]` is the chance of that."""
        if self.is_sure:
            return Chances.from_rows(channel).take(self.kind_of)
        columns = list(zip(*channel, strict=True))
        rows = [[sum(map(mul, row, column), Fraction(0)) for column in columns] for row in self.kinds]
        return Chances.from_rows(rows).take(self.kind_of)

    @cached_property
    def denominator(self) -> int:
        """The least common denominator of all the chances."""
        return lcm(*(chance.denominator for row in self.kinds for chance in row))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chances):
            return NotImplemented
        return self.rows() == other.rows()


class StateChances(NamedTuple):
    """The chance of each state of one test, for each name of a `ChanceTable`."""

    states: tuple[str, ...]
    chances: Chances

    def possible(self) -> Answers:
        """Return the states that have a chance."""
        kind_of = self.chances.kind_of
        if self.chances.is_sure:
            return Answers(self.states, kind_of)
        has_chance = np.array([[chance > 0 for chance in row] for row in self.chances.kinds])  # by kind and state
        return Answers.from_matrix(self.states, has_chance[kind_of].T)


@dataclass(frozen=True, eq=False)
class ChanceTable:
    """The chances that an instance gives, by test.

    They go by name and not by concept, as rows that are rounded to the same answers merge, yet keep their own chances.
    A test that is not listed shows its recorded state for sure.
    """

    names: tuple[str, ...]
    tests: Mapping[str, StateChances]
    weights: Mapping[str, Fraction] | None = None  # by which the names of a merged concept share its prior
    spreads: bool = False  # whether a test that is not listed shows each of a concept's recorded states equally often
    is_rounded: bool = False  # whether the answers leave out some that have a chance

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def kinds_of(self, name: str) -> tuple[int, ...]:
        """Return the name's kind in each test. Two names have the same chances just if these agree."""
        return tuple(int(test.chances.kind_of[self.row_of[name]]) for test in self.tests.values())

    def shares(self, names: Sequence[str]) -> list[Fraction]:
        """Return the parts of a concept's prior that fall to its names."""
        weights = [Fraction(1) if self.weights is None else self.weights.get(name, Fraction(0)) for name in names]
        total = sum(weights)
        return [weight / total if total else Fraction(1, len(names)) for weight in weights]

    def for_names(self, names: Iterable[str]) -> ChanceTable:
        kept = tuple(names)
        rows = [self.row_of[name] for name in kept]
        tests = {name: test._replace(chances=test.chances.take(rows)) for name, test in self.tests.items()}
        return replace(self, names=kept, tests=tests)

    def possible(self, test: str, groups: Sequence[Sequence[str]]) -> Answers:
        """Return the states of a test that have a chance, for each of these groups of names."""
        return self.tests[test].possible().on_groups([[self.row_of[name] for name in names] for names in groups])

    def by_name(self, test: str) -> dict[str, dict[str, Fraction]]:
        """Return, for each state of a test, the chances that are above 0."""
        states, chances = self.tests[test]
        columns = zip(*chances.rows(), strict=True)
        return {
            state: {name: chance for name, chance in zip(self.names, column, strict=True) if chance}
            for state, column in zip(states, columns, strict=True)
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ChanceTable):
            return NotImplemented
        if (self.spreads, self.is_rounded, self.tests.keys()) != (other.spreads, other.is_rounded, other.tests.keys()):
            return False
        return all(self.by_name(test) == other.by_name(test) for test in self.tests)


def spread_evenly(shows: NDArray[np.bool_]) -> Chances:
    """Return the chances if each world gives all its answers equally often. `shows` is by answer and world."""
    cells, kind_of = np.unique(shows, axis=1, return_inverse=True)
    rows = [tuple(Fraction(int(may), int(cell.sum())) for may in cell) for cell in cells.T]
    return Chances.from_rows(rows).take(kind_of.ravel())
