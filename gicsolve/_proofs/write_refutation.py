"""Finds the tree that shows an oracle to have no certificate within a budget. check_oracle.py gives its rules."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from .._engine.oracles import answer_mask
from .._model.bits import members
from .._model.errors import InternalError
from .._model.limits import Budget, Stopped
from .._model.problem import Problem

BYTES_PER_CHARACTER = 16  # what the checker will need to read the line


class Refuter:
    def __init__(self, problem: Problem, oracle: Sequence[int]):
        self.problem, self.oracle = problem, oracle
        self.costs, _ = problem.scaled_costs
        self.kept = [answer_mask(query.answers, answer) for query, answer in zip(problem.queries, oracle, strict=True)]
        self.removed = [problem.everything ^ mask for mask in self.kept]
        self.by_size = problem.classes is None and problem.conflicts is None

    def line(self, bound: int, budget: Budget) -> bytes:
        """The line of a proof that every certificate costs `bound` or more. Raises Stopped at a limit."""
        pairs = [number for pair in enumerate(self.oracle) for number in pair]
        text = bytearray(_compact({"bound": bound, "oracle": pairs})[:-1] + b',"tree":[')
        pending = [(self.problem.everything, list(range(len(self.costs))), bound - 1)]
        while pending:
            budget.step()
            if len(text) * BYTES_PER_CHARACTER > budget.memory_bytes:
                raise Stopped
            alive, allowed, left = pending.pop()
            gains = {q: g for q in allowed if self.costs[q] <= left and (g := (alive & self.removed[q]).bit_count())}
            node = self._node(alive, gains, left)
            text += _compact(node) + b"," if node else b"{},"
            branches, others = [], dict(gains)
            for query in node.get("by", ()):
                del others[query]
                branches.append((alive & self.kept[query], list(others), left - self.costs[query]))
            pending += reversed(branches)
        return bytes(text[:-1] + b"]}\n")

    def _node(self, alive: int, gains: dict[int, int], left: int) -> dict[str, Any]:
        problem, costs = self.problem, self.costs
        if problem.is_finished(alive):
            raise InternalError("the hardest oracle has a certificate below the lower bound")
        need = alive.bit_count() - problem.survivors
        affordable = left // min(map(costs.__getitem__, gains), default=1)
        if self.by_size and sum(sorted(gains.values(), reverse=True)[:affordable]) < need:
            return {}
        order = sorted(gains, key=lambda query: -(gains[query] << 64) // costs[query])
        if self.by_size and (rate := self._rate(order, gains, left, need)):
            return {"rate": rate}
        # The weakest queries are spared first, so that few and strong ones are left to cut the set.
        cutters = []
        core = alive
        for query in reversed(order):
            if problem.is_finished(core & self.kept[query]):
                cutters.append(query)
            else:
                core &= self.kept[query]
        if cutters and affordable > 1 and (weights := self._packing(alive, order, left)):
            return {"weights": [number for pair in weights.items() for number in pair]}
        return {"cut": self._least_unfinished(core), "by": cutters[::-1]}

    def _least_unfinished(self, concepts: int) -> list[int]:
        if self.by_size:
            return list(islice(members(concepts), self.problem.survivors + 1))
        h = next(h for h in members(concepts) if self.problem.rivals(h) & concepts)
        return [h, next(members(self.problem.rivals(h) & concepts))]

    def _rate(self, order: list[int], gains: dict[int, int], left: int, need: int) -> list[int] | None:
        """The rate of the query at which a fractional knapsack runs out of money, if it then removes too few."""
        money = left
        for query in order:
            money -= self.costs[query]
            if money < 0:
                top, bottom = gains[query], self.costs[query]
                beyond = sum(max(0, gain * bottom - top * self.costs[other]) for other, gain in gains.items())
                return [top, bottom] if top * left + beyond < need * bottom else None
        return None

    def _packing(self, alive: int, order: list[int], left: int) -> dict[int, int] | None:
        """Loads the concepts that fewest queries remove with all the weight that those queries can still bear."""
        immortal = alive
        for query in order:
            immortal &= self.kept[query]
        free, room = alive ^ immortal, self.problem.survivors - immortal.bit_count()
        if not self.by_size:
            doomed = 0
            for h in members(immortal):
                doomed |= self.problem.rivals(h)
            free, room = free & doomed, 0
        slack = {query: self.costs[query] for query in order}
        weights = {}
        while free:
            rare = free
            for query in reversed(order):
                rare = rare & self.kept[query] or rare
            rare &= -rare
            removers = [query for query in order if rare & self.removed[query]]
            weights[rare.bit_length() - 1] = weight = min(slack[query] for query in removers)
            for query in removers:
                slack[query] -= weight
                if not slack[query]:
                    free &= self.kept[query]
        return weights if sum(sorted(weights.values(), reverse=True)[room:]) > left else None


_encode = json.JSONEncoder(separators=(",", ":")).encode


def _compact(record: dict[str, Any]) -> bytes:
    return _encode(record).encode()
