"""A state of the game under a budget, and what counting proves about the states within it.

Costs are integers, in the proof's unit. A state is *too hard* for a budget if no strategy finishes it within that
budget. Then so is every state with more bits, since a strategy for that one also finishes this one. The terms and the
arguments are those of "Steps" in docs/reference/proof-format.md.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import repeat
from math import comb
from typing import NamedTuple, TypeAlias

from gicsolve._model.bits import members
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import AtMost

Shape: TypeAlias = frozenset[tuple[int, int]]  # the states that a query leads to, each with its price above the base
MoveKind: TypeAlias = tuple[int, int]  # a move's base cost and its width, which is its number of parts
DEEPEST_VOLUME = 10_000  # questions; past this the numbers in Berlekamp's bound grow too long


class LowerBound(NamedTuple):
    """What a step on the worst case proves: finishing the state costs at least `bound`."""

    state: int
    bound: int


class Position:
    """The state of one step, the budget that the step must refute, and the earlier steps that it may use."""

    def __init__(self, problem: Problem, state: int, budget: int, children: Iterable[LowerBound], clock: Clock):
        self.problem = problem
        self.game = problem.game
        self.rule = problem.rule
        self.state = state
        self.budget = budget
        self.clock = clock
        self.concepts = state & problem.everything
        self.base_costs = problem.game.base_costs
        self.goal_is_by_size = isinstance(problem.rule, AtMost)
        # A state can hold a child only if it holds the child's last survivor, so the children are filed under that.
        self._children: dict[int, list[LowerBound]] = {}
        self._last_survivors = 0
        for child in children:
            last_survivor = (child.state & problem.everything).bit_length() - 1
            self._children.setdefault(last_survivor, []).append(child)
            self._last_survivors |= 1 << last_survivor
        self._capacities: dict[tuple[int, MoveKind | None], int] = {}

    def answers(self, query: int) -> tuple[int, ...]:
        """Returns the mask of the concepts in each of the query's answers."""
        return self.problem.queries[query].answers.masks

    @cached_property
    def moves(self) -> dict[int, Shape]:
        """The moves whose base costs fit the budget, each with its shape. Other queries are no help.

        Of the moves of one shape, a strategy needs only the cheapest, and only once on a path.
        """
        cheapest: dict[Shape, int] = {}
        for query, cost in enumerate(self.base_costs):
            if cost > self.budget:
                continue
            shape = self.shape(query)
            if shape and (shape not in cheapest or cost < self.base_costs[cheapest[shape]]):
                cheapest[shape] = query
        self.clock.check_time()
        return {query: shape for shape, query in cheapest.items()}

    def shape(self, query: int) -> Shape:
        """Returns the query's shape, which is empty if the query is no move."""
        if self.game.is_plain:  # the checker spends most of its time here, so this avoids `branches`
            parts = list(map(self.concepts.__and__, self.answers(query)))
            if self.concepts in parts:
                return frozenset()
            return frozenset(zip(filter(None, parts), repeat(0)))
        if not self.game.is_move(self.state, query):
            return frozenset()
        branches = self.game.branches(self.state, query)
        if not self.game.answer_extras:  # an answer that is true of no survivor leads to a state within any other's
            branches = [branch for branch in branches if self.concepts & self.answers(query)[branch.answer]]
        return frozenset((branch.state, branch.price - self.base_costs[query]) for branch in branches)

    def kind_of(self, move: int) -> MoveKind:
        return self.base_costs[move], len(self.moves[move])

    def holds_hard_child(self, state: int, budget: int) -> bool:
        """Whether a state holds one of the step's children that is too hard for the budget."""
        for survivor in members(state & self._last_survivors):
            for smaller, bound in self._children[survivor]:
                if bound > budget and smaller & state == smaller:
                    return True
        return False

    def is_too_hard(self, state: int, budget: int, asked: int | None = None) -> bool:
        """Whether a child, a debt or counting shows a state too hard. The move `asked` is known not to split it."""
        survivors = state & self.concepts
        if not survivors:
            return False
        if self.holds_hard_child(state, budget) or self.game.greatest_debt(state) > budget:
            return True
        if self.game.errors:
            return self._has_too_much_volume(state, budget) and self._all_conflict(survivors)
        capacity = self._capacity(budget, asked)
        if capacity == 1 and not self.goal_is_by_size:  # the budget buys no move
            return not self.rule.is_finished(survivors)
        return survivors.bit_count() > capacity and self._all_conflict(survivors)

    def _all_conflict(self, concepts: int) -> bool:
        """Whether counting these concepts is sound: under a goal on pairs, every two of them must conflict."""
        return self.goal_is_by_size or all(concepts & ~self.rule.rivals(h) == 1 << h for h in members(concepts))

    def _has_too_much_volume(self, state: int, budget: int) -> bool:
        """Berlekamp's bound: against answers drawn at random, more concepts would survive on average than may."""
        width = max((len(self.answers(query)) for query in self.moves), default=2)
        cheapest = min((self.base_costs[query] for query in self.moves), default=budget + 1)
        if cheapest == 0 or budget // cheapest > DEEPEST_VOLUME:
            return False
        depth = budget // cheapest
        counts = map(int.bit_count, self.game.layers(state))
        return bool(volume(counts, depth, width) > self.rule.survivors * width**depth)

    def _capacity(self, budget: int, asked: int | None) -> int:
        """The most concepts that the budget can finish: for goals on pairs, the most that conflict pairwise."""
        used = None if asked is None else self.kind_of(asked)
        if (budget, used) not in self._capacities:
            capacity = self._capacity_by_leaves(budget, used)
            if self.goal_is_by_size:
                capacity = min(capacity, self._capacity_by_gains(budget))
            self._capacities[budget, used] = capacity
        return self._capacities[budget, used]

    def _capacity_by_leaves(self, budget: int, used: MoveKind | None) -> int:
        """Counts the leaves of the largest tree that the budget buys, without one move of the kind `used`."""
        # Each move at least doubles the product of widths, so this many of them already give a leaf to every concept.
        enough_moves = self.concepts.bit_count().bit_length()
        available = []
        for kind, count in self._move_kinds:
            cost, _ = kind
            if kind == used:
                count -= 1
            count = _affordable(min(count, enough_moves), cost, budget)
            if count:
                available.append((kind, count))
        return self.rule.survivors * _most_leaves(tuple(available), budget, 1 << enough_moves)

    @cached_property
    def _move_kinds(self) -> list[tuple[MoveKind, int]]:
        """Each kind of move with how many there are, the cheapest first."""
        return sorted(Counter(map(self.kind_of, self.moves)).items())

    def _capacity_by_gains(self, budget: int) -> int:
        """Counts what the moves can remove if the teacher always gives the answer that is largest in the whole set.

        A move then removes no more than it does there, and no more than its other answers can finish with the moves
        that are left. The best case has the best moves first, so they are counted from the last.
        """
        capacity = self.rule.survivors
        if not self.moves:
            return capacity
        cheapest = min(cost for (cost, _), _ in self._move_kinds)
        widest = max(width for (_, width), _ in self._move_kinds)
        finished_by_other_answers = (widest - 1) * self.rule.survivors
        for gain in reversed(self._gains[: _affordable(len(self.moves), cheapest, budget)]):
            capacity += min(gain, finished_by_other_answers)
            finished_by_other_answers = min(finished_by_other_answers * widest, self.concepts.bit_count())
        return capacity

    @cached_property
    def _gains(self) -> list[int]:
        """How many concepts each move is sure to remove, the most first."""
        concepts = self.concepts
        largest_parts = (max([(state & concepts).bit_count() for state, _ in shape]) for shape in self.moves.values())
        return sorted((concepts.bit_count() - size for size in largest_parts), reverse=True)


def volume(counts: Iterable[int], depth: int, width: int) -> int:
    """Returns how many sequences of `depth` answers the survivors fit, added up, if each query has `width` answers.

    `counts` gives, for j = 0, 1, ..., the number of survivors that can bear j more errors.
    """
    return sum(count * comb(depth, errors) * (width - 1) ** errors for errors, count in enumerate(counts))


def _affordable(count: int, cost: int, budget: int) -> int:
    """How many of `count` moves of one cost the budget pays for."""
    return min(count, budget // cost) if cost else count


@lru_cache(maxsize=4096)
def _most_leaves(available: tuple[tuple[MoveKind, int], ...], budget: int, enough: int) -> int:
    """A tree has no more leaves than the largest product of widths along a path (Kraft's inequality).

    Products stop at `enough`, which is above the size of the set.
    """
    least_cost = {1: 0}  # of each product
    for (cost, width), count in available:
        for _ in range(count):
            for product, spent in list(least_cost.items()):
                larger = min(product * width, enough)
                if spent + cost <= least_cost.get(larger, budget):
                    least_cost[larger] = spent + cost
    return max(least_cost)
