"""The rule `sum`: a lower bound on a state's total or size, under a cap. Every move must come to that much.

The counting bound, which stands in for the steps that a proof leaves out, is set out in docs/reference/proof-format.md.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import chain
from math import ceil, inf
from typing import Any, NamedTuple, TypeAlias

from gicsolve._model.bits import members
from gicsolve._model.game import Branch
from gicsolve._model.objective import counted_parts

from .fields import require
from .position import MoveKind, Position
from .split import require_every_move_to_fail

Groups: TypeAlias = tuple[int, ...]  # the weights of groups of concepts that need a leaf each, heaviest first
Levels: TypeAlias = tuple[MoveKind, ...]  # for each depth in a tree, the cost and the width that are the best case


class SumBound(NamedTuple):
    """What a `sum` step proves: a strategy for the state, within the cap and opening with `first`, comes to `bound`."""

    state: int
    bound: int
    cap: float  # infinite if there is none
    first: int | None


def check_sum(
    position: Position, step: dict[str, Any], claimed: SumBound, children: Iterable[SumBound], minimize: str
) -> None:
    """Checks a step on the size, or on the total if `minimize` is "average"."""
    counts_questions = minimize == "size"
    sums = _Sums(position, claimed.cap, children, counts_questions)
    if claimed.first is not None:
        require(sums.reaches(claimed.first, claimed.bound), "the first query is not shown to come to the bound")
    elif sums.counting_bound(position.concepts, used=None, with_kraft=True) < claimed.bound:
        weights = None if counts_questions else position.problem.weights
        require_every_move_to_fail(position, step, lambda move: sums.reaches(move, claimed.bound), weights)


class _Sums:
    """Lower bounds on the total or the size of the states within one position."""

    def __init__(self, position: Position, cap: float, children: Iterable[SumBound], counts_questions: bool):
        self.position = position
        self.problem = position.problem
        self.game = position.game
        self.cap = cap
        self.counts_questions = counts_questions
        self.weights = [1] * self.problem.size if counts_questions else self.problem.weights
        self.is_weighted = not counts_questions and bool(self.problem.priors)
        self.children: dict[int, list[SumBound]] = {}  # by their survivors
        for child in children:
            require(child.first is None, "a child has a first query")
            self.children.setdefault(child.state & self.problem.everything, []).append(child)
        self.counting_bound = cache(self._counting_bound)
        self._levels = cache(self._list_levels)

    def reaches(self, query: int, bound: int) -> bool:
        """Whether every strategy that starts with this query comes to the bound, or breaks the cap."""
        position = self.position
        position.clock.check_time()
        branches = self.game.branches(position.state, query)
        if self.cap < inf and any(position.is_too_hard(state, position.budget - price) for _, price, state in branches):
            return True
        if self.counts_questions:
            paid = 1
            branches = self._with_own_subtree(branches)
        else:
            paid = self._total_paid(query, branches)
        used = position.kind_of(query) if query in position.moves else None
        parts = [
            (state & self.problem.everything, self._proved(state, self.cap - price)) for _, price, state in branches
        ]

        def comes_to(with_kraft: bool) -> float:
            return paid + sum(max(proved, self.counting_bound(part, used, with_kraft)) for part, proved in parts)

        return comes_to(with_kraft=False) >= bound or comes_to(with_kraft=True) >= bound  # Kraft's bound is slow

    def _with_own_subtree(self, branches: list[Branch]) -> list[Branch]:
        """A part inside another can use that one's subtree. Under a cap it must also be no costlier."""
        places = counted_parts([(state, price if self.cap < inf else 0) for _, price, state in branches])
        return [branches[place] for place in places]

    def _total_paid(self, query: int, branches: list[Branch]) -> int:
        """What the survivors pay for this one query, each times its weight."""
        paid = sum(price * self._weight_of(state & self.problem.everything) for _, price, state in branches)
        if query in self.game.target_extras:
            extras = self.game.target_extras[query]
            paid += sum(self.weights[h] * extras[h] for h in members(self.position.concepts))
        return paid

    def _proved(self, state: int, cap: float) -> int:
        """The best bound that a child gives for this state under this cap.

        For a size the child may be about a subset, since a tree for the state has one for the subset within it.
        """
        children: Iterable[SumBound] = self.children.get(state & self.problem.everything, ())
        if self.counts_questions:
            children = chain.from_iterable(self.children.values())
        return max((child.bound for child in children if child.cap >= cap and not child.state & ~state), default=0)

    def _weight_of(self, concepts: int) -> int:
        return sum(self.weights[h] for h in members(concepts)) if self.is_weighted else concepts.bit_count()

    def _counting_bound(self, concepts: int, used: MoveKind | None, with_kraft: bool) -> float:
        """The bound by counting alone, with the moves that are left after one of the kind `used`."""
        if self.position.rule.is_finished(concepts):
            return 0
        levels = self._levels(used)
        if not levels:
            return inf
        cheapest, widest = levels[0]
        groups = self._groups(concepts)
        if self.counts_questions:
            return max(1, ceil(Fraction(len(groups) - 1, widest - 1)))
        weight = self._weight_of(concepts)
        paid_by_groups: float = cheapest * huffman_length(groups, widest)
        if with_kraft:
            paid_by_groups = max(paid_by_groups, _kraft_bound(groups, levels))
        at_base_costs = max(paid_by_groups + cheapest * (weight - sum(groups)), cheapest * weight)
        discount, full_price_answers = self._discounts
        if not discount:
            return at_base_costs
        return max(at_base_costs - discount * weight, cheapest * weighted_depth(groups, full_price_answers))

    def _list_levels(self, used: MoveKind | None) -> Levels:
        """No path repeats a move. So its first d cost at least the d cheapest, and are no wider than the d widest."""
        kinds = Counter(map(self.position.kind_of, self.position.moves))
        if used is not None:
            kinds[used] -= 1
        costs = sorted(cost for cost, _ in kinds.elements())
        widths = sorted((width for _, width in kinds.elements()), reverse=True)
        return tuple(zip(costs, widths, strict=True))

    @cached_property
    def _discounts(self) -> tuple[int, int]:
        """The most that an answer is below its query's base cost, and the most answers of one move that are not.

        Set-ups are left out, as they may have been paid by the time that the move is made.
        """
        unpaid = self.game.unpaid(self.position.state)
        discount = full_price_answers = 0
        for move, shape in self.position.moves.items():
            setup_cost = self.game.setup_cost(unpaid & self.game.setups_of.get(move, 0))
            extras = [above_base - setup_cost for _, above_base in shape]
            discount = max(discount, -min(extras))
            full_price_answers = max(full_price_answers, len([extra for extra in extras if extra >= 0]))
        return discount, full_price_answers

    def _groups(self, concepts: int) -> Groups:
        """Puts the concepts, heaviest first, into groups that need a leaf each."""
        rule = self.position.rule
        if self.position.goal_is_by_size and rule.survivors == 1 and not self.is_weighted:
            return (1,) * concepts.bit_count()
        heaviest_first = sorted(members(concepts), key=lambda h: -self.weights[h])
        if self.position.goal_is_by_size:
            weights = [self.weights[h] for h in heaviest_first]
            return tuple(sum(weights[at : at + rule.survivors]) for at in range(0, len(weights), rule.survivors))
        groups: list[int] = []
        for h in heaviest_first:  # a concept that could share a leaf with two groups is left out
            compatible = [place for place, group in enumerate(groups) if group & ~rule.rivals(h)]
            if not compatible:
                groups.append(1 << h)
            elif len(compatible) == 1:
                groups[compatible[0]] |= 1 << h
        return tuple(sorted(map(self._weight_of, groups), reverse=True))


@lru_cache(4096)
def huffman_length(groups: Groups, symbols: int) -> int:
    """The weighted length of the groups' Huffman code with so many symbols."""
    padding = -(len(groups) - 1) % (symbols - 1)  # weights of 0, so that every merge is full
    heap = [0] * padding + sorted(groups)
    length = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range(symbols))
        length += merged
        heapq.heappush(heap, merged)
    return length


def weighted_depth(groups: Groups, width: int) -> int:
    """The least sum of weight times depth, if each node finishes at most one group and has `width` children."""
    total = depth = placed = 0
    while placed < len(groups):
        nodes = max(1, width**depth)
        total += depth * sum(groups[placed : placed + nodes])
        placed += nodes
        depth += 1
    return total


@lru_cache(4096)
def _kraft_bound(groups: Groups, levels: Levels) -> float:
    """The least that the groups pay under Kraft's inequality.

    A leaf's share of the tree is 1 over the product of the widths above it, and the shares sum to at most 1. So the
    groups must go down from the root. The cheapest way, if a group may go down in part, always moves the one that pays
    least for the share that it frees.
    """

    def next_descent(weight: int, depth: int, share: Fraction) -> tuple[Fraction, int, Fraction, int]:
        cost, width = levels[depth]
        return weight * cost / (share - share / width), depth, share, weight

    heap = sorted(next_descent(weight, 0, Fraction(1)) for weight in groups if weight)
    excess = Fraction(len(heap) - 1)
    total = Fraction(0)
    while excess > 0:
        if not heap:
            return inf
        price_per_share, depth, share, weight = heapq.heappop(heap)
        share_below = share / levels[depth][1]
        freed = min(excess, share - share_below)
        excess -= freed
        total += price_per_share * freed
        if depth + 1 < len(levels):
            heapq.heappush(heap, next_descent(weight, depth + 1, share_below))
    return ceil(total)
