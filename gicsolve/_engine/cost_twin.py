"""The search in Python, for when there is no kernel or the costs do not fit a machine word.

It asks whether a version space can be finished within an allowance, and prunes by counting and by subsets.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from math import inf
from typing import TypeAlias

from .._model.limits import Budget
from .._model.problem import Problem
from .._model.strategy import Plan, plan_from_policy

BYTES_PER_ENTRY = 200
Question: TypeAlias = tuple[int, int]  # a version space and an allowance
Cost: TypeAlias = int


class Twin:
    """Needs a problem of finite cost. Its methods raise Stopped at a limit."""

    def __init__(self, problem: Problem, budget: Budget):
        self.problem = problem
        self.budget = budget
        self.costs, _ = problem.scaled_costs
        self.masks = [[mask for mask in query.answers.masks if mask] for query in problem.queries]
        self.cheapest = min(self.costs, default=1)
        self.widest = max([2, *map(len, self.masks)])
        self.most_entries = budget.memory_bytes // (BYTES_PER_ENTRY + problem.size // 7) // 2
        self.lower: dict[int, Cost] = {}  # proved lower bounds
        self.upper: dict[int, tuple[Cost, int]] = {}  # a cost that can be met, and the query to start with

    def improve(self, upper_bound: Cost, first: int | None) -> Iterator[tuple[Cost, Plan | None]]:
        """Rising lower bounds. If the optimum is below `upper_bound`, the last one comes with a plan that meets it."""
        roots = [self.problem.everything] if first is None else self.masks[first]
        paid = 0 if first is None else self.costs[first]
        bound = 0
        for root in roots:
            while paid + bound < upper_bound and (found := self.settle(root, bound)) > bound:
                bound = found
                yield paid + bound, None
        yield paid + bound, self._plan(roots, bound, first) if paid + bound < upper_bound else None

    def _plan(self, roots: list[int], allowance: Cost, first: int | None) -> Plan:
        # An entry may have been evicted, so each version space is settled again within the least that it is left.
        chosen: dict[int, tuple[Cost, int]] = {}
        pending = [(root, allowance) for root in roots]
        while pending:
            space, left = pending.pop()
            if self.problem.is_finished(space) or chosen.get(space, (inf,))[0] <= left:
                continue
            self.settle(space, left)
            cost, query = chosen[space] = self.upper[space]
            pending += [(space & mask, cost - self.costs[query]) for mask in self.masks[query]]
        return plan_from_policy(self.problem, lambda space: chosen[space][1], first)

    def settle(self, space: int, allowance: Cost) -> Cost:
        """An upper bound within the allowance, or a lower bound above it."""
        stack = [self._visit(space, allowance)]
        reply: Cost | None = None
        while stack:
            try:
                stack.append(self._visit(*stack[-1].send(reply)))  # type: ignore[arg-type]
                reply = None
            except StopIteration as done:
                stack.pop()
                reply = done.value
        assert reply is not None
        return reply

    def _by_counting(self, space: int) -> Cost:
        """Concepts that conflict pairwise need a leaf each, and d queries reach at most widest^d leaves."""
        problem = self.problem
        if problem.classes is None and problem.conflicts is None:
            leaves = -(-space.bit_count() // problem.survivors)
        else:
            leaves = 0
            while space:
                leaves += 1
                space &= problem.rivals(space.bit_length() - 1)
        depth = 1
        while self.widest**depth < leaves:
            depth += 1
        return depth * self.cheapest

    def _visit(self, space: int, allowance: Cost) -> Generator[Question, Cost, Cost]:
        if self.problem.is_finished(space):
            return 0
        if space in self.upper and self.upper[space][0] <= allowance:
            return self.upper[space][0]
        if (known := self.lower.get(space) or self._by_counting(space)) > allowance:
            return known
        self.budget.step()
        for memo in (self.lower, self.upper):
            if len(memo) > self.most_entries:
                memo.clear()
        size = space.bit_count()
        moves = []
        for query, masks in enumerate(self.masks):
            parts = sorted((part for mask in masks if (part := space & mask)), key=int.bit_count, reverse=True)
            if parts[0] != space:
                moves.append((self.costs[query] * size // (size - parts[0].bit_count()), query, parts))
        moves.sort()
        bounds = []
        for _, query, parts in moves:
            left, worst = allowance - self.costs[query], 0
            for part in parts:
                if worst <= left:
                    worst = max(worst, (yield part, left))
            if worst <= left:
                self.upper[space] = self.costs[query] + worst, query
                return self.costs[query] + worst
            if worst > allowance:  # a subset is too hard already, and cost complexity is monotone
                bounds = [worst]
                break
            bounds.append(self.costs[query] + worst)
        self.lower[space] = min(bounds)
        return min(bounds)
