"""The rule `batch`: no first batch leaves only cells that the later rounds can finish within the budget.

The terms and the arguments are those of "The rule `batch`" in docs/reference/proof-format.md.
Sets of queries are masks.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import mask_of, members, pack
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem

from .fields import Rejected, read, read_bound, read_numbers, read_state, read_symmetries, require, whole_numbers
from .position import Position
from .split import symmetry_on_moves, with_images

Permutation: TypeAlias = NDArray[np.intp]  # the image of each query; one that is no move stays


class RoundsBound(NamedTuple):
    """What a step proves: finishing the state in so many rounds costs at least `bound`."""

    state: int
    rounds: float
    bound: int


@dataclass
class _Node:
    """A node of a tree. It is about the batches that hold its own, and otherwise only allowed queries."""

    entry: dict[str, Any]
    move: int | None  # the one that it has added to its parent's batch
    batch: int
    spent: int
    unpaid: int
    allowed: int
    symmetries: list[Permutation] = field(default_factory=list)
    untried: int = field(init=False)  # its children that are still to come

    def __post_init__(self) -> None:
        self.untried = read(self.entry, "tried", int, 0)


def check_batch(
    problem: Problem, step: dict[str, Any], earlier: Mapping[int, RoundsBound], clock: Clock
) -> RoundsBound:
    rounds = read(step, "rounds", int) if "rounds" in step else inf
    require(rounds >= 1, '"rounds" is below 1')
    claimed = RoundsBound(read_state(step, problem), rounds, read_bound(step))
    require(not problem.rule.is_finished(claimed.state & problem.everything), "the step's set is finished")
    rule = _BatchRule(problem, claimed, earlier, clock)
    least = 0
    for each in read(step, "ranges", list):
        require(least == 0 or not problem.game.setups, "there are set-ups, and several ranges")
        most = read(each, "most", int)
        require(most >= least, "the ranges do not rise")
        rule.check_tree(read(each, "tree", list), least, most)
        least = most + 1
    require(least > rule.available, "the ranges do not cover every cost of a batch")
    return claimed


class _BatchRule:
    """Checks the trees of one step."""

    def __init__(self, problem: Problem, claimed: RoundsBound, earlier: Mapping[int, RoundsBound], clock: Clock):
        self.problem = problem
        self.game = problem.game
        self.claimed = claimed
        self.earlier = earlier
        self.clock = clock
        self.concepts = claimed.state & problem.everything
        self.available = claimed.bound - 1 - self.game.round_cost  # for the first batch and all that follows
        # With every set-up unpaid, two queries have one shape only if they need the same set-ups.
        every_setup = self.game.unpaid(self.game.start)
        self.position = Position(problem, self.game.state_of([self.concepts], every_setup), self.available, [], clock)
        self.moves = self.position.moves
        self.move_of_shape = {shape: move for move, shape in self.moves.items()}
        self.cheapest = min((self.game.base_costs[move] for move in self.moves), default=inf)
        self.splitters = cache(self._splitters)
        self.affordable = cache(self._affordable)
        self.move_like = cache(self._move_like)
        self.codes = np.zeros((problem.size, 0), np.intp)  # each concept's answers, where that is the quicker way
        if not problem.overlaps and self.concepts == problem.everything and problem.queries:
            self.codes = np.stack([query.answers.codes for query in problem.queries], axis=1)  # type: ignore[misc]
        self.least = self.most = 0  # the range of the tree that is being checked

    def check_tree(self, entries: list[Any], least: int, most: int) -> None:
        """Checks that no batch of a cost from `least` to `most` will do. The nodes come each before its children."""
        self.least, self.most = least, most
        rest = iter(entries)
        unpaid = self.game.unpaid(self.claimed.state)
        root = _Node(_next_entry(rest), move=None, batch=0, spent=0, unpaid=unpaid, allowed=mask_of(self.moves))
        root.symmetries = [self._root_symmetry(images) for images in read_symmetries(root.entry)]
        path = [root]
        while path:
            self.clock.step()
            node = path[-1]
            if node.untried > 0:
                node.untried -= 1
                path.append(self._child(node, _next_entry(rest)))
                continue
            self._require_closed(node)
            path.pop()
            if path and node.move is not None:
                path[-1].allowed &= ~mask_of(with_images([node.move], path[-1].symmetries))
        require(next(rest, None) is None, "a tree has nodes left over")

    def _child(self, parent: _Node, entry: dict[str, Any]) -> _Node:
        query = read(entry, "query", int)
        require(0 <= query < len(self.problem.queries), "there is no such query")
        due = parent.unpaid & self.game.setups_of.get(query, 0)
        spent = parent.spent + self.game.base_costs[query] + self.game.setup_cost(due)
        move = self.move_like(query)
        # A batch holds a move once, so a child that repeats one is about no batch, and rules nothing out.
        if move is not None and not parent.allowed >> move & 1:
            move = None
        allowed = parent.allowed if move is None else parent.allowed & ~(1 << move)
        child = _Node(entry, move, parent.batch | 1 << query, spent, parent.unpaid & ~due, allowed)
        for places in read_symmetries(entry):
            symmetry = _product(places, parent.symmetries)
            require(move is None or symmetry[move] == move, "a symmetry does not keep the batch")
            child.symmetries.append(symmetry)
        return child

    def _move_like(self, query: int) -> int | None:
        """Returns the move that has the query's shape and its cost, if there is one."""
        move = self.move_of_shape.get(self.position.shape(query))
        if move is None or self.game.base_costs[move] != self.game.base_costs[query]:
            return None
        return move

    def _root_symmetry(self, images: list[int]) -> Permutation:
        permutation = np.arange(len(self.problem.queries))
        for move, image in symmetry_on_moves(self.position, images).items():
            permutation[move] = image
        return permutation

    def _require_closed(self, node: _Node) -> None:
        """Once its children are done, no batch of the node's may be left."""
        room = self.most - node.spent
        if node.move is None and node.batch:
            return  # its query was no allowed move, so nothing rests on this node
        if room < 0:
            return
        if "cell" in node.entry:
            budget = self.available - node.spent + self.game.round_cost
            self._splitters_of_hard_set(node, node.entry["cell"], self.claimed.rounds, budget)
            return
        later = self.available - max(self.least, node.spent)
        usable = node.allowed & self.affordable(room)
        splitters = [
            usable & self._splitters_of_hard_set(node, core, self.claimed.rounds - 1, later)
            for core in read(node.entry, "cores", list, [])
        ]
        if not node.batch and not usable:
            return  # a first batch must hold some move, and none fits
        if "charges" in node.entry:
            self._require_packing(splitters, read_numbers(node.entry, "charges"), room)
            return
        for each in splitters:
            usable &= each
        needs_just_one = len(splitters) == 1 or room < 2 * self.cheapest
        require(splitters and needs_just_one and not usable, "a node's cores do not rule out all its batches")

    def _require_packing(self, splitters: Sequence[int], charges: Sequence[int], room: int) -> None:
        """A batch must split every core. If no query costs less than its cores' charges, it pays all the charges."""
        require(len(charges) == len(splitters) and sum(charges) > room, "the charges are too few, or too small")
        borne: Counter[int] = Counter()
        for queries, charge in zip(splitters, charges, strict=True):
            for query in members(queries):
                borne[query] += charge
        require(all(borne[query] <= self.game.base_costs[query] for query in borne), "a query bears too much")

    def _splitters_of_hard_set(self, node: _Node, cited: object, rounds: float, budget: int) -> int:
        """Returns the queries that split a set, once it is checked that it is too hard, and whole after the batch."""
        if type(cited) is int:
            require(cited in self.earlier, "a core is not an earlier step")
            state, step_rounds, bound = self.earlier[cited]
            concepts = state & self.problem.everything
            paid_since = self.game.setup_cost(self.game.unpaid(state) & ~node.unpaid)
            is_too_hard = step_rounds >= rounds and bound - paid_since > budget
        else:
            listed = whole_numbers(cited, "a core")
            require(listed and max(listed) < self.problem.size, "a core is not a set of concepts")
            concepts = mask_of(listed)
            if rounds == 0 or budget < self.game.round_cost + self.cheapest:
                is_too_hard = not self.problem.rule.is_finished(concepts)
            else:
                is_too_hard = self.position.is_too_hard(concepts, budget - self.game.round_cost)
        require(not concepts & ~self.concepts, "a core is not within the step's set")
        require(is_too_hard, "a core is not shown to be too hard")
        splitters = self.splitters(concepts)
        require(not splitters & node.batch, "the batch splits a core")
        return splitters

    def _splitters(self, concepts: int) -> int:
        if self.codes.size:
            rows = self.codes[list(members(concepts))]
            return pack((rows != rows[0]).any(axis=0))
        return mask_of(query for query in range(len(self.problem.queries)) if self.game.is_move(concepts, query))

    def _affordable(self, room: int) -> int:
        return mask_of(move for move in self.moves if self.game.base_costs[move] <= room)


def _next_entry(entries: Iterator[Any]) -> dict[str, Any]:
    entry = next(entries, None)
    if not isinstance(entry, dict):
        raise Rejected("a tree ends too soon, or holds something that is no node")
    return entry


def _product(places: Sequence[int], symmetries: Sequence[Permutation]) -> Permutation:
    """Returns the symmetry that applies those at these places in turn."""
    require(places and max(places) < len(symmetries), "a symmetry is not a product of the parent's")
    product = symmetries[places[0]]
    for place in places[1:]:
        product = symmetries[place][product]
    return product
