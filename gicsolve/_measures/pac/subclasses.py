"""Lower bounds on the (ε, δ)-cost from subclasses, by Hanneke's Theorem 3.2."""

from __future__ import annotations

import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, combinations, cycle, islice

import numpy as np

from gicsolve._gic.growth import gic_growth
from gicsolve._gic.identification import identification_cost
from gicsolve._measures.point_sets import greedy_irredundant
from gicsolve._model.exact import Exact
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, label_table, subclass
from gicsolve._model.limits import Clock
from gicsolve._model.pools import on_pool
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result

ALL_SUBCLASSES_UP_TO = 6  # concepts
STARS_TRIED = 32
DESCENTS_TRIED = 8
REMOVALS_TRIED = 40  # in each descent
CONCEPTS_PER_DROP = 12  # a removal drops one concept, and one more for each so many


class SubclassSearch:
    """Raises the bracket's lower end, `value`, by the `concepts` of a subclass on a `pool`.

    Any subclass on any small enough pool gives a lower bound (Theorem 3.2), so this search need not be complete.
    """

    def __init__(self, instance: Instance, goal: Goal, pool_size: int, whole: Result, clock: Clock):
        self.instance = instance
        self.goal = goal
        self.pool_size = pool_size
        self.whole = whole  # the result for the whole class
        self.clock = clock
        self.value = whole.lower_bound
        self.concepts: tuple[str, ...] | None = None
        self.pool: tuple[str, ...] | None = None

    def trials(self) -> Iterator[object]:
        """Try every subclass if they are few, and otherwise stars and random descents. Yield between trials."""
        instance = self.instance
        size = len(instance.concepts)
        yield None  # the caller may need no trial at all
        if size <= ALL_SUBCLASSES_UP_TO:
            for concepts in chain.from_iterable(combinations(range(size), count) for count in range(2, size)):
                part = subclass(instance, concepts)
                result = gic_growth(part, self.goal, self.pool_size, self.clock.share())
                yield self._keep(result.lower_bound, part.concepts, result.pool)
            return
        rng = random.Random(0)
        pools = [[instance.points.index(point) for point in self.whole.pool]] if self.whole.pool else []
        for centre in range(0, size, size // STARS_TRIED + 1):
            concepts_of_star, points = self._star(centre)
            if points:
                pools.append(points)
                yield self._try(subclass(instance, concepts_of_star), points)
        for pool in islice(cycle(pools), DESCENTS_TRIED):
            yield from self._descend(pool, rng)

    def _star(self, centre: int) -> tuple[list[int], list[int]]:
        """A concept with others that each differ from it at one point of a pool. No query removes two of them."""
        table = label_table(self.instance)
        keeps = [column.mask(int(y)) for column, y in zip(self.instance.labels, table[centre], strict=True)]
        points = sorted(greedy_irredundant((1 << len(table)) - 1, keeps, self.clock)[: self.pool_size])
        return np.flatnonzero((table[:, points] != table[centre, points]).sum(axis=1) <= 1).tolist(), points

    def _descend(self, points: list[int], rng: random.Random) -> Iterator[None]:
        """Drops concepts at random, as long as the cost does not fall."""
        part = on_pool(self.instance, points)
        value: Exact = Fraction(0)
        for _ in range(REMOVALS_TRIED):
            size = len(part.concepts)
            if size > 2:
                smaller = subclass(part, sorted(rng.sample(range(size), size - 1 - size // CONCEPTS_PER_DROP)))
                found = self._try(smaller, list(range(len(points))))
                if found >= value:
                    part = smaller
                    value = found
                yield None

    def _try(self, part: Instance, points: list[int]) -> Exact:
        self.clock.step()
        pooled = on_pool(part, points)
        value = identification_cost(Problem.of(pooled, self.goal), self.clock.share()).lower_bound
        return self._keep(value, pooled.concepts, pooled.points)

    def _keep(self, value: Exact, concepts: tuple[str, ...], pool: tuple[str, ...] | None) -> Exact:
        if value > self.value:
            self.value = value
            self.concepts = concepts
            self.pool = pool
        return value
