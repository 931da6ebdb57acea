"""Confirmatory characters: other tests that split a step's candidates just as its own test does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import members
from gicsolve._model.descriptions import Cell, has_specimens
from gicsolve._model.instance import owning_test, queries_by_test
from gicsolve._model.measurements import Measurement, Range
from gicsolve._model.problem import Problem
from gicsolve._model.test import Test
from gicsolve._text.characters import Character
from gicsolve._text.outline import Outline

MOST_SHOWN = 2  # for a step
MOST_COMPARED = 12  # for a step, the cheapest first
MOST_CELLS = 2_000_000  # of a table that is searched for them
MOST_STATES = 64  # of a test, as each takes a bit of one number


class Statement(NamedTuple):
    subject: str
    text: str  # which starts with the subject


class _PricedTest(NamedTuple):
    price: int
    test: Test


class _Match(NamedTuple):
    """A test that confirms a step."""

    price: int
    statements: list[Statement]  # one for each lead


class Confirmer:
    """A test confirms a step if the candidates of no two leads share a state of it, and it applies to them all."""

    def __init__(self, outline: Outline):
        self.outline, problem = outline, outline.strategy._problem
        self.tests = [each for each in _tests_by_price(problem) if each.test.name not in outline.legend.repairs]
        self.characters = [Character(problem.instance, test, is_brief=True) for _, test in self.tests]
        most_states = max((len(test.states) for _, test in self.tests), default=1)
        dtype = np.min_scalar_type((1 << most_states) - 1)
        self.state_masks = np.zeros((problem.size, len(self.tests)), dtype)  # by concept and test
        for column, (_, test) in enumerate(self.tests):
            for state, shows in enumerate(test.recorded.matrix()):
                self.state_masks[:, column] |= shows.astype(dtype) << dtype.type(state)

    def of(self, index: int) -> list[list[Statement]]:
        """Say for each lead of a step what else is true of its candidates: the cheapest tests, in the fewest words."""
        groups = [self.outline.left(lead.node) for lead in self.outline.leads[index]]
        are_apart = len(groups) > 1 and sum(map(len, groups)) == len(self.outline.left(index))
        is_repair = self.outline.questions[index].test in self.outline.legend.repairs  # which changes what tests show
        is_a_guess = self.outline.strategy.guesses  # whose leads rule no candidate out, so that nothing splits alike
        if is_repair or is_a_guess or not (self.tests and are_apart):
            return [[] for _ in groups]
        found = list(islice(self._matches(index, groups), MOST_COMPARED))
        found.sort(key=lambda match: (match.price, sum(len(each.text) for each in match.statements)))
        return [[match.statements[lead] for match in found[:MOST_SHOWN]] for lead in range(len(groups))]

    def _matches(self, index: int, groups: Sequence[NDArray[np.int32]]) -> Iterator[_Match]:
        """Yield each test that confirms the step, whose leads have these groups of candidates."""
        # By group and test, the states that it may show; and for each test, whether two groups share one.
        shown = np.array([np.bitwise_or.reduce(self.state_masks[group]) for group in groups])
        is_shared = (np.bitwise_or.accumulate(shown)[:-1] & shown[1:]).any(axis=0)
        states_seen = [state for lead in self.outline.leads[index] for state in lead.seen.states]
        for column in np.flatnonzero(~is_shared).tolist():
            (price, test), masks = self.tests[column], shown[:, column].tolist()
            if test.name == self.outline.questions[index].test or self.characters[column].is_named_in(states_seen):
                continue
            if test.measurement:
                hulls = [] if any(masks) else _ranges(test.measurement, groups)
                cells = [Cell((), (hull,)) for hull in hulls]
            else:
                cells = [Cell(tuple(members(mask))) for mask in masks]
            states = (test.states[state] for cell in cells for state in cell.states)
            if cells and not any(state.startswith("not applicable") for state in states):
                character = self.characters[column]
                yield _Match(price, [Statement(character.subject, character.describe(cell)) for cell in cells])


def _tests_by_price(problem: Problem) -> list[_PricedTest]:
    """Return the tests that may confirm a step, the cheapest first."""
    instance, prices = problem.instance, problem.game.costliest_prices
    if not has_specimens(instance):  # in a game, a second weighing in a lead would read as one more step
        return []
    firsts = [queries[0] for queries in queries_by_test(instance).values()]
    if len(firsts) * problem.size > MOST_CELLS:
        return []
    tests = [_PricedTest(prices[query], owning_test(instance, instance.query_names[query])) for query in firsts]
    return sorted((each for each in tests if len(each.test.states) <= MOST_STATES), key=lambda each: each.price)


def _ranges(measurement: Measurement, groups: Sequence[NDArray[np.int32]]) -> list[Range]:
    """Return a range for each group, if all their readings are known and lie apart."""
    hulls: list[Range] = []
    for group in groups:
        cells = [measurement.ranges[concept] for concept in group.tolist()]
        if not all(cells):
            return []
        ends = [end for ranges in cells for one in ranges or () for end in one]
        hulls.append((min(ends), max(ends)))
    are_apart = all(before[1] < after[0] for before, after in pairwise(sorted(hulls)))
    return hulls if are_apart else []
