"""The rule `sum` for all queries at once, in the commonest case of a total.

A proof of a total has many steps, and in each of them every query needs a bound. Where all concepts weigh the same and
must be told apart, a part's counting bound depends only on its size, so arrays give those bounds together. This accepts
only steps that `sums.py` would accept, and leaves all others to it.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import inf
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import unpack
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import AtMost

from .fields import read_symmetries
from .sums import SumBound, huffman_length, weighted_depth

MOST_CELLS = 1 << 25  # queries times concepts, or times answers
BYTES_PER_CELL = 64  # twice what a step's arrays take, which leaves half of the memory for the steps
MOST_TOTAL = 1 << 60  # so that no sum overflows
Numbers: TypeAlias = NDArray[np.int64]


class Partitions:
    """Each query's answer for each concept, and its prices."""

    def __init__(self, problem: Problem):
        self.problem = problem
        self.codes = np.array([query.answers.codes for query in problem.queries])
        self.base_costs = np.array(problem.game.base_costs, np.int64)
        self.extras = np.zeros((len(problem.queries), problem.most_answers), np.int64)
        for query, extras in problem.game.answer_extras.items():
            self.extras[query, : len(extras)] = extras

    @staticmethod
    def apply_to(problem: Problem, memory_bytes: int) -> bool:
        game = problem.game
        if not isinstance(problem.rule, AtMost) or problem.rule.survivors > 1 or problem.priors or problem.overlaps:
            return False
        if game.setups or game.target_extras or game.errors:
            return False
        cells = len(problem.queries) * max(problem.size, problem.most_answers)
        fits = 0 < cells <= min(MOST_CELLS, memory_bytes // BYTES_PER_CELL)
        return fits and game.ceiling * problem.size**2 < MOST_TOTAL

    def prove(self, step: dict[str, Any], claimed: SumBound, children: Iterable[SumBound]) -> bool:
        """Returns whether it has shown that the step holds."""
        children = list(children)
        if any(each.cap < inf or each.first is not None for each in (claimed, *children)):
            return False
        concepts = np.flatnonzero(unpack(claimed.state, self.problem.size))
        # `cells[query, place]` is the answer of the concept at that place, as an index into the flattened `extras`.
        cells = self.codes[:, concepts] + np.arange(0, self.extras.size, self.extras.shape[1])[:, None]
        sizes = np.bincount(cells.ravel(), minlength=self.extras.size).reshape(self.extras.shape)
        moves = np.flatnonzero(sizes.max(axis=1) < len(concepts))
        if len(moves) == 0 or claimed.bound >= MOST_TOTAL:
            return False

        bound_for_size = self._counting_bounds(sizes[moves], moves, len(concepts))
        if bound_for_size[len(concepts)] >= claimed.bound:
            return True
        totals = len(concepts) * self.base_costs + (sizes * self.extras + bound_for_size[sizes]).sum(axis=1)
        reaches = totals >= claimed.bound
        # A move that counting leaves short may use the best child for each of its parts.
        proved = {child.state: child.bound for child in sorted(children, key=lambda child: child.bound)}
        for move in moves[~reaches[moves]].tolist():
            answers = self.problem.queries[move].answers
            total = int(totals[move])
            for answer, size in enumerate(sizes[move].tolist()):
                if size > 1:
                    total += max(0, proved.get(claimed.state & answers.mask(answer), 0) - int(bound_for_size[size]))
            reaches[move] = total >= claimed.bound

        symmetries = read_symmetries(step)
        if not symmetries:
            return bool(reaches[moves].all())
        if any(sorted(images) != concepts.tolist() for images in symmetries):
            return False
        permutations = [np.searchsorted(concepts, images) for images in symmetries]
        return self._all_reach_by_symmetry(cells, moves, reaches, permutations)

    def _counting_bounds(self, sizes: Numbers, moves: Numbers, whole: int) -> Numbers:
        """The counting bound, without Kraft's inequality, by size: for the whole set and the parts of its moves."""
        occurs = sizes > 0
        extras = self.extras[moves]
        cheapest = int(self.base_costs[moves].min())
        widest = int(occurs.sum(axis=1).max())
        discount = max(0, -int((extras * occurs).min()))
        full_price_answers = int((occurs & (extras >= 0)).sum(axis=1).max())
        bounds = np.zeros(whole + 1, np.int64)
        for size in [whole, *np.flatnonzero(np.bincount(sizes.ravel())).tolist()]:
            bounds[size] = _counting_bound(size, cheapest, widest, discount, full_price_answers)
        return bounds

    def _all_reach_by_symmetry(
        self, cells: Numbers, moves: Numbers, reaches: NDArray[np.bool_], permutations: list[Numbers]
    ) -> bool:
        """Whether the permutations are symmetries, and each move is in the orbit of one that reaches the bound."""
        costliest_first = moves[np.argsort(-self.base_costs[moves], kind="stable")]
        move_of_shape = dict(zip(self._shapes(cells[costliest_first]), costliest_first.tolist(), strict=True))
        cheapest = np.array(list(move_of_shape.values()))
        move_maps = []
        for permutation in permutations:
            images = np.array([move_of_shape.get(shape, -1) for shape in self._shapes(cells[cheapest][:, permutation])])
            if images.min() < 0 or (self.base_costs[images] != self.base_costs[cheapest]).any():
                return False
            move_maps.append(images)
        reached_before = -1
        while reached_before < reaches.sum():
            reached_before = reaches.sum()
            for images in move_maps:
                reaches[cheapest] |= reaches[images]
        return bool(reaches[cheapest].all())

    def _shapes(self, cells: Numbers) -> list[bytes]:
        """For each row: the first concept that shares each concept's answer, and that answer's extra."""
        size = cells.shape[1]
        first = np.full(self.extras.size, size)
        np.minimum.at(first, cells.ravel(), np.tile(np.arange(size), len(cells)))
        return [row.tobytes() for row in np.hstack([first[cells], self.extras.ravel()[cells]])]


@lru_cache(1 << 16)
def _counting_bound(size: int, cheapest: int, widest: int, discount: int, full_price_answers: int) -> int:
    if size <= 1:
        return 0
    groups = (1,) * size
    at_base_costs = cheapest * huffman_length(groups, widest)
    if not discount:
        return at_base_costs
    return max(at_base_costs - discount * size, cheapest * weighted_depth(groups, full_price_answers))
