"""Grows the best key that can be found within a number of steps, where no strategy that finishes can be had or printed.

A key is judged by the doubt that it leaves: see `doubt.py`. It grows where a step removes the most, to several times
the steps allowed, and is then pruned to the best subtree.
"""

from __future__ import annotations

import heapq
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import unpack
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.strategy import Step

from .doubt import DoubtTable, Floats, Indices, prior_weights

OVERGROWTH = 3  # a key grows to so many times the steps allowed, before it is pruned
LEAST_GAIN = 1e-9  # is added to what each step gains, so that pruning never drops one that there is room for
BYTES_PER_CELL = 12  # a table of bits as bytes, and two of floats
MOST_CELLS = 30_000_000  # past which a single step takes too long


@dataclass(eq=False)
class _KeyNode:
    """A state, with the weight of each survivor that gets there; its best query, and the doubt that this removes."""

    state: int
    weights: Floats
    query: int | None = None  # None if no query is needed, or none is sure to help
    gain: float = 0
    children: dict[int, _KeyNode] = field(default_factory=dict)  # by answer, once it has grown


class KeyGrower:
    """Grows one key. `first` is a query that it must start with."""

    def __init__(self, problem: Problem, clock: Clock, first: int | None = None):
        """Raises Stopped if the tables are too large, or the time runs out."""
        self.problem, self.clock = problem, clock
        columns = sum(len(query.answers.names) for query in problem.queries)
        if problem.goal.kind == "class":
            columns += len(set(problem.instance.classes or ()))
        if problem.size * columns > MOST_CELLS:
            clock.note("size")
            raise Stopped
        clock.check_memory(BYTES_PER_CELL * problem.size * columns)
        self.table = DoubtTable(problem, range(len(problem.queries)), clock)
        self.root = self._node(problem.start, prior_weights(problem), first)
        self.grown: list[_KeyNode] = []  # each after its parent

    def grow(self, steps: int) -> None:
        """Add steps, the most useful first, until there are so many or the clock's time is out."""
        arrivals = count()  # settles ties
        frontier = [] if self.root.query is None else [(0.0, next(arrivals), self.root)]
        with suppress(Stopped):
            while frontier and len(self.grown) < steps:
                if self.grown:
                    self.clock.check_time()
                _, _, node = heapq.heappop(frontier)
                for child in self._open(node):
                    if child.query is not None:
                        heapq.heappush(frontier, (-child.gain, next(arrivals), child))

    def _alive(self, state: int) -> Indices:
        return np.flatnonzero(unpack(state & self.problem.everything, self.problem.size))

    def _node(self, state: int, weights: Floats, query: int | None = None) -> _KeyNode:
        """Return the node for a state, with the given query or else the best."""
        problem = self.problem
        if query is None and (problem.rule.is_finished(state & problem.everything) or not problem.queries):
            return _KeyNode(state, weights)
        ratings = self.table.rate(self._alive(state), weights, problem.game.unpaid(state))
        if query is None:
            if not ratings.is_sure_to_help.any():
                return _KeyNode(state, weights)
            query = int(np.argmax(np.where(ratings.is_sure_to_help, ratings.rates, -np.inf)))
        return _KeyNode(state, weights, query, max(float(ratings.gains[query]), 0) + LEAST_GAIN)

    def _open(self, node: _KeyNode) -> list[_KeyNode]:
        """Give a node its children, and return them."""
        assert node.query is not None
        alive = self._alive(node.state)
        weights = self.table.weights_by_answer(node.query, alive, node.weights)
        fits = self.table.fits[alive, self.table.columns(node.query)]
        by_state: dict[int, list[int]] = {}  # the answers that lead to each
        for answer, _, after in self.problem.game.branches(node.state, node.query):
            by_state.setdefault(after, []).append(answer)
        for after, answers in by_state.items():
            child = self._node(after, weights[:, answers].sum(axis=1)[fits[:, answers[0]]])
            node.children |= dict.fromkeys(answers, child)
        self.grown.append(node)
        return list(dict.fromkeys(node.children.values()))

    def plan(self, steps: int) -> list[Step]:
        """Return the subtree of at most so many steps that removes the most doubt."""
        kept = self.grown if len(self.grown) <= steps else self._best_subtree(steps)
        numbers = {node: number for number, node in enumerate(kept)}
        leaf = len(kept)
        plan: list[Step] = []
        for node in kept:
            assert node.query is not None
            plan.append((node.query, {answer: numbers.get(child, leaf) for answer, child in node.children.items()}))
        return [*plan, None]

    def _best_subtree(self, steps: int) -> list[_KeyNode]:
        """Solve a knapsack at each node from the leaves up, and then hand the steps out from the root down."""
        best: dict[_KeyNode, NDArray[np.float64]] = {}  # the most that a subtree gains with 0, 1, ... steps
        # For each child of a node: the steps that it gets, by the steps for it and the children before it together.
        allotments: dict[_KeyNode, list[tuple[_KeyNode, Indices]]] = {}
        for node in reversed(self.grown):
            below = np.zeros(1)
            allotments[node] = []
            for child in dict.fromkeys(node.children.values()):
                if child in best:
                    below, allotted = _share_steps(below, best[child], steps)
                    allotments[node].append((child, allotted))
            best[node] = np.concatenate([[0], node.gain + below])
        allowed = {self.root: steps}
        for node in self.grown:
            left = allowed.get(node, 0) - 1
            if left > 0:
                for child, allotted in reversed(allotments[node]):
                    allowed[child] = int(allotted[left])
                    left -= allowed[child]
        return [node for node in self.grown if allowed.get(node)]


def _share_steps(
    first: NDArray[np.float64], second: NDArray[np.float64], most: int
) -> tuple[NDArray[np.float64], Indices]:
    """Return what two parts gain together with each number of steps below `most`, and the second's steps then."""
    together = np.full(min(len(first) + len(second) - 1, most), -1.0)
    allotted = np.zeros(len(together), np.intp)
    for steps, gain in enumerate(second[: len(together)]):
        sums = (first + gain)[: len(together) - steps]
        better = steps + np.flatnonzero(sums > together[steps : steps + len(sums)])
        together[better], allotted[better] = sums[better - steps], steps
    return together, allotted
