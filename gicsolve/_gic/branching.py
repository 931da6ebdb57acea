"""Covers all oracles by fixing their answers one query at a time.

It suits queries with many answers, on which the loop of `oracles.py` takes a round for each way to combine them.

An oracle is *hard* if it has no certificate within a limit. Any few fixed answers leave a set of concepts, and a
part of the limit, which is the *money*. If a strategy finishes that set with that money, the oracle is not hard: those
answers, and what the strategy asks of it, are a certificate. And a hard oracle cannot give any query an answer that
finishes such a set: each of its answers has *slack*, which is more concepts than may survive. So each fixed answer
narrows the answers of all the other queries, until one of them has none.

A symmetry that keeps the fixed answers takes hard oracles to hard oracles. So once no hard oracle adds a certain answer
to them, none adds any of its images.
"""

from __future__ import annotations

from collections.abc import Generator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.stop_rules import AtMost
from gicsolve._solve.kernel_problem import fits_kernel, native_state, open_search, symmetry_effort
from gicsolve._solve.search_options import SearchOptions

from .oracles import OracleSearch

STRATEGY_EFFORT = 3_000_000  # in ticks, for each try at a strategy that finishes a set
LEAST_MEAN_ANSWERS = 3  # for each query; with fewer, the oracle loop does better alone
SYMMETRY_AFTER_STEPS = 30  # that an answer took to rule out, from which its images are looked for
SYMMETRY_EFFORT_PER_STEP = 3_000_000  # in ticks, for that
TURNS_AT_THE_COST = 4  # for each turn at the limit of one query more
MOST_SLACK = 2**16 - 1
Slack: TypeAlias = NDArray[np.uint16]  # by query and answer: the fewest concepts to spare that it leaves in any set


class Symmetry(NamedTuple):
    """The image of each concept, and that of each query or else -1."""

    concepts: NDArray[np.intp]
    queries: NDArray[np.intp]


class Remainder(NamedTuple):
    """What some of the fixed answers leave: the money, and the mask of the concepts."""

    money: int
    concepts: int


class Node(NamedTuple):
    """Some fixed answers, with the remainder of every subset of them that still has money."""

    fixed: list[int]  # queries; each has slack for one answer only
    sets: list[Remainder]
    slack: Slack


def can_branch(search: OracleSearch) -> bool:
    """Whether this search applies, and is worth its turns. It counts concepts, in the kernel, at plain prices."""
    problem = search.problem
    cells = len(problem.queries) * problem.size
    return (
        isinstance(problem.rule, AtMost)
        and problem.game.is_plain
        and sum(map(len, search.choices)) >= LEAST_MEAN_ANSWERS * len(search.choices)
        and fits_kernel(problem)
        and 4 * cells < search.clock.memory_bytes  # it takes half of the memory, and its table may fill half of that
    )


class Branching:
    """The depth-first search over an oracle's answers."""

    def __init__(self, search: OracleSearch):
        self.search = search
        self.problem = search.problem
        self.costs = np.array(self.problem.game.base_costs)
        self.width = self.problem.most_answers
        self.clock = search.clock.share(quiet=True)
        self.clock.hold(self.clock.memory_bytes // 2)  # which the oracle loop goes on using
        self.strategies = open_search(self.problem, self.clock, SearchOptions())
        self.steps = 0
        self.images_ruled_out = 0  # the answers that symmetry has spared, which the tests look at

    def exhaust(self, limit: int) -> Generator[None, None, bool]:
        """Yield between steps, and return True if no oracle is hard. False means that it has given up.

        An oracle that is still alive far down is likely to be hard, so the oracle search is shown it.
        """
        whole = Remainder(limit, self.problem.everything)
        root = Node([], [whole], self._slack(whole))
        first = self._choose(root)
        assert first is not None
        stack = [self._children(root, first)]
        most_queries = limit // max(int(self.costs.min()), 1)
        show_at = 3 * most_queries + 1  # the depth at which an oracle is next shown; it grows by a third each time
        while stack:
            self.clock.step()
            self.steps += 1
            try:
                node = next(stack[-1])
            except StopIteration:
                stack.pop()
                node = None
            if node is not None:
                query = self._choose(node)  # None if the node is a whole oracle
                if query is None or len(stack) >= show_at:
                    show_at += show_at // 3 + 1
                    self._show(node)
                is_too_deep = len(stack) * node.slack.nbytes > self.clock.memory_bytes
                if query is None or self.search.cost > limit or is_too_deep:
                    return False
                stack.append(self._children(node, query))
            yield
        return True

    def _choose(self, node: Node) -> int | None:
        """The query with the fewest and smallest answers left. None if every answer that can matter is fixed."""
        slack = node.slack.astype(np.float32)
        scores = np.einsum("qa,qa->q", slack, slack)
        scores[node.fixed] = np.inf
        scores[self.costs > node.sets[0].money] = np.inf
        return int(scores.argmin()) if scores.min() < np.inf else None

    def _children(self, node: Node, query: int) -> Generator[Node | None, None, None]:
        """The ways to fix this query's answer that may still be hard, with None between steps."""
        cost = int(self.costs[query])
        cheapest = int(self.costs.min())
        roomiest_first = np.argsort(node.slack[query], kind="stable")[::-1]
        symmetries = None
        for answer in roomiest_first[: np.count_nonzero(node.slack[query])]:
            if not node.slack[query, answer]:  # it is the image of an earlier one
                continue
            started = self.steps
            kept = self.problem.queries[query].answers.mask(int(answer))
            # The sets that this answer makes smaller, and that can pay for it and for one more query.
            cut = (each for each in node.sets if each.money - cost >= cheapest and each.concepts & ~kept)
            fresh = [Remainder(each.money - cost, each.concepts & kept) for each in cut]
            fresh.sort(key=lambda each: (each.money, each.concepts.bit_count()))
            if any(map(self._has_strategy, fresh)):
                continue
            slack = node.slack.copy()
            slack[query, np.arange(self.width) != answer] = 0
            for each in fresh:
                yield None
                np.minimum(slack, self._slack(each), out=slack)
                if not np.einsum("qa->q", slack, dtype=np.int64).all():  # some query has no answer left
                    break
            else:
                yield Node([*node.fixed, query], node.sets + fresh, slack)

            node.slack[query, answer] = 0
            spent = self.steps - started
            if symmetries is None and spent >= SYMMETRY_AFTER_STEPS and node.slack[query].any():
                symmetries = self._symmetries(node, SYMMETRY_EFFORT_PER_STEP * (spent + 1))
            if symmetries and kept:
                self._rule_out_images(node, query, kept.bit_length() - 1, symmetries)
                if not node.slack.any(axis=1).all():
                    return

    def _symmetries(self, node: Node, effort: int) -> list[Symmetry]:
        """Generators of the symmetries that keep each fixed query, and each of its answers."""
        if self.problem.overlaps:
            return []
        colours = np.zeros(self.problem.size, np.intp)
        for query in node.fixed:
            colours = np.unique(colours * self.width + self._codes[query], return_inverse=True)[1]
        found = self.strategies.symmetries(colours.tolist(), symmetry_effort(effort, self.clock))
        return [
            Symmetry(np.array(concepts), np.array(queries))
            for concepts, queries in found
            if all(queries[query] == query for query in node.fixed)
        ]

    @cached_property
    def _codes(self) -> NDArray[Any]:
        """Each query's answer for each concept."""
        return np.array([query.answers.codes for query in self.problem.queries])

    def _rule_out_images(self, node: Node, query: int, concept: int, symmetries: list[Symmetry]) -> None:
        """Takes away the slack of the images of the answer that holds this concept."""
        holders = np.full(node.slack.shape, -1)  # by query and answer: a concept in it, once it is seen to be an image
        holders[query, self._codes[query, concept]] = concept
        queries, concepts = np.array([query]), np.array([concept])
        while len(queries):
            was_unseen = holders < 0
            for symmetry in symmetries:
                has_image = symmetry.queries[queries] >= 0
                asked, held = symmetry.queries[queries[has_image]], symmetry.concepts[concepts[has_image]]
                holders[asked, self._codes[asked, held]] = held
            fresh = was_unseen & (holders >= 0)
            queries, concepts = np.nonzero(fresh)[0], holders[fresh]
        self.images_ruled_out += int(np.count_nonzero(node.slack[holders >= 0]))
        node.slack[holders >= 0] = 0

    def _slack(self, left: Remainder) -> Slack:
        """The concepts to spare that each answer leaves in one set. A query over budget keeps all its answers."""
        slack = np.zeros((len(self.costs), self.width), np.uint16)
        self.strategies.count_spare(native_state(self.problem.game, left.concepts), slack)
        slack[self.costs > left.money] = MOST_SLACK
        return slack

    def _has_strategy(self, left: Remainder) -> bool:
        self.clock.check_time()
        state = native_state(self.problem.game, left.concepts)
        return self.strategies.finishes(state, left.money, STRATEGY_EFFORT) is True

    def _show(self, node: Node) -> None:
        """Has the search price the oracle that gives every query its roomiest answer."""
        current = list(self.search.oracle)
        answers: Any = np.where(self.costs > node.sets[0].money, current, node.slack.argmax(axis=1))
        self.search.adopt(enumerate(answers.tolist()))
        self.search.certify()
        if not self.search.infinite:
            self.search.adopt(enumerate(current))


def upper_bounds(search: OracleSearch) -> Generator[int | None, None, None]:
    """Take turns at two limits: the search's cost, and one query more. Yield each one that is proved, or else None."""
    branching = Branching(search)
    cheapest = int(branching.costs.min())
    running: dict[int, Generator[None, None, bool]] = {}  # by limit
    ended: set[int] = set()
    while True:
        yield None
        for limit, turns in ((search.cost, TURNS_AT_THE_COST), (search.cost + cheapest, 1)):
            if limit < cheapest or limit in ended:
                continue
            if limit not in running:
                running[limit] = branching.exhaust(limit)
            try:
                for _ in range(turns):
                    next(running[limit])
            except StopIteration as end:
                ended.add(limit)
                running = {other: run for other, run in running.items() if other >= search.cost and other != limit}
                if end.value:
                    yield limit
