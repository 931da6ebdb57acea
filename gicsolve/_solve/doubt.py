"""The greedy rule for wherever there is no strategy to follow: ask what removes the most doubt for its price.

The *doubt* about a candidate is log(1 + the rivals that are left with it), and candidates count by their weights. A
candidate of several states shows each equally often, and one whose state is unknown shows them as often as the others
do. Floating point only guides the choice, and nothing about it is proved.

Partial keys and `play` use this rule. The web page must work alone, so `page.js` has it again, as `doubtRemoved`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import members
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem

# Reading so many answers is as much effort as the query's price. Otherwise a list of 1,500 host plants always wins.
ANSWERS_PER_PRICE = 20
QUERIES_BETWEEN_CHECKS = 4096  # of the clock
LEAST_WEIGHT = 1e-6  # of a concept, as a share of the heaviest
LEAST_EFFORT = 1e-9  # of a query, as a share of the costliest price, so that a free one has a finite rate
LEAST_KNOWN = 1e-12  # weight of an answer, so that all count alike where no candidate's state is known
Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.intp]


class Ratings(NamedTuple):
    """Each array has an entry for each query of a `DoubtTable`."""

    gains: Floats  # the doubt that it is expected to remove
    rates: NDArray[np.float64]  # the same, for its price
    is_sure_to_help: NDArray[np.bool_]  # whether every answer rules out some candidate
    may_help: NDArray[np.bool_]  # whether some answer that can occur does


def prior_weights(problem: Problem) -> Floats:
    """Return each concept's weight. Even one of prior 0 has a little, as it must still be told apart."""
    heaviest = max(problem.weights)
    return np.array([weight / heaviest + LEAST_WEIGHT for weight in problem.weights], np.float32)


class DoubtTable:
    """Rates some of a problem's queries. The answers of all of them stand side by side, as the columns of one table."""

    def __init__(self, problem: Problem, queries: Sequence[int], clock: Clock | None = None):
        """Raises Stopped if the clock's time runs out."""
        self.game, self.queries = problem.game, queries
        self.widths = np.array([len(problem.queries[query].answers.names) for query in queries], np.intp)
        self.starts = np.cumsum(self.widths) - self.widths
        self.classes = None
        if problem.goal.kind == "class" and problem.instance.classes:
            self.classes = np.unique(problem.instance.classes, return_inverse=True)[1]
        fits = np.zeros((self.widths.sum(), problem.size), np.bool_)
        shares = np.zeros((len(queries), problem.size), np.float32)
        for place, query in enumerate(queries):
            if clock and (place + 1) % QUERIES_BETWEEN_CHECKS == 0:
                clock.check_time()
            matrix = problem.queries[query].answers.matrix()
            fits[self.columns(place)] = matrix
            counts = np.count_nonzero(matrix, axis=0)
            shares[place] = np.where(counts < len(matrix), 1 / counts, 0)
        self.fits = np.ascontiguousarray(fits.T)  # by concept and answer
        # By concept and query: the part of the concept's weight that goes to each of its answers; 0 if it is unknown.
        self.shares = np.ascontiguousarray(shares.T)
        prices = self.game.costliest_prices
        costliest = max([1, *prices, *self.game.setup_costs])  # the integers may be too large for floats
        self.prices = np.array([prices[query] / costliest for query in queries])
        self.setup_prices = [price / costliest for price in self.game.setup_costs]

    def columns(self, place: int) -> slice:
        """Return the columns of the answers to the query at this place."""
        return slice(self.starts[place], self.starts[place] + self.widths[place])

    def rate(self, alive: Indices, weights: Floats, unpaid_setups: int) -> Ratings:
        """Rate every query for these candidates, each of which has a weight."""
        fits = self.fits[alive]
        known = (self.shares[alive] * weights[:, None]).repeat(self.widths, axis=1)
        known *= fits
        # Candidates of one class have the same rivals, so they are summed. Without classes, all of them are.
        if self.classes is None:
            group_of = np.zeros(len(alive), np.intp)
            groups: list[slice | NDArray[np.bool_]] = [slice(None)]
        else:
            group_of = np.unique(self.classes[alive], return_inverse=True)[1]
            groups = [group_of == group for group in range(group_of.max() + 1)]
        counts = np.array([fits[group].sum(axis=0, dtype=np.float32) for group in groups])  # by group and answer
        known = np.array([known[group].sum(axis=0, dtype=np.float32) for group in groups])
        totals = np.bincount(group_of, weights)  # each group's weight
        sizes = counts.sum(axis=0)  # the candidates that each answer leaves
        unknown = np.maximum(totals[:, None] - self._by_query(known), 0)
        expected = known + unknown.repeat(self.widths, axis=1) * self._frequencies(known.sum(axis=0), sizes)
        if self.classes is None:
            rivals_before, rivals_after = np.array([len(alive) - 1]), np.maximum(counts - 1, 0)
        else:
            rivals_before, rivals_after = len(alive) - np.bincount(group_of), sizes - counts
        gains = totals @ np.log1p(rivals_before) - self._by_query((expected * np.log1p(rivals_after)).sum(axis=0))
        efforts = self._prices(unpaid_setups) * (1 + self._by_query(sizes > 0) / ANSWERS_PER_PRICE)
        is_sure_to_help = np.maximum.reduceat(sizes, self.starts) < len(alive)
        may_help = np.logical_or.reduceat((sizes > 0) & (sizes < len(alive)), self.starts)
        return Ratings(gains, gains / (efforts + LEAST_EFFORT), is_sure_to_help, may_help)

    def weights_by_answer(self, place: int, alive: Indices, weights: Floats) -> Floats:
        """Return, by candidate and answer, the weight that goes on with each answer to one query."""
        shares = self.fits[alive, self.columns(place)] * self.shares[alive, place, None]
        known = weights @ shares + LEAST_KNOWN
        shares[~shares.any(axis=1)] = known / known.sum()
        return np.asarray(weights[:, None] * shares, np.float32)

    def _by_query(self, by_answer: NDArray[np.generic]) -> Floats:
        """Add up the columns of each query's answers."""
        return np.asarray(np.add.reduceat(by_answer, self.starts, axis=-1))

    def _frequencies(self, known: Floats, sizes: Floats) -> Floats:
        """Return each answer's part of its query's known weight; an even part if nothing is known."""
        padded = known + LEAST_KNOWN * (sizes > 0)
        return np.asarray(padded / self._by_query(padded).repeat(self.widths), np.float32)

    def _prices(self, unpaid_setups: int) -> NDArray[np.float64]:
        prices = self.prices.copy()
        for setup in members(unpaid_setups):
            needs_it = [bool(self.game.setups_of.get(query, 0) >> setup & 1) for query in self.queries]
            prices[needs_it] += self.setup_prices[setup]
        return prices
