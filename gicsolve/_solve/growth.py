"""Growth functions: the greatest cost over all pools of at most m points."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from heapq import nlargest
from itertools import accumulate, combinations
from math import inf
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gicsolve._check.header import proof_writer, write_line
from gicsolve._model.errors import TooLarge
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.files import FilePath
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, on_single_points
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.pools import count_pools, on_pool, pool_goal, stand_in
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Setup
from gicsolve._model.result import Result, make_result
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement

from .engines import cost_complexity
from .proof import clock_before_proof, warn_if_weaker, write_cost_lines
from .search_options import SearchOptions

MOST_POOLS = 100_000  # in a proof
_FROM_THE_WORST_POOL = (
    "engine",
    "strategy",
    "oracle",
    "certificate",
    "unsplittable",
    "inseparable_count",
    "inseparable",
)


class PoolQuantity(NamedTuple):
    """A cost whose growth is wanted. `prove` writes the proof for one pool, and returns the bounds that it shows."""

    name: str
    engine: str
    solve: Callable[[Problem, Clock], Result]
    prove: Callable[[BinaryIO, Problem, Clock], tuple[Exact, Exact]]


def cost_growth(
    instance: Instance,
    goal: Goal | None,
    pool_size: int,
    clock: Clock,
    *,
    engine: str = "search",
    proof: FilePath | None = None,
) -> Result:
    """Return CC(m), the greatest cost complexity over the pools of at most `pool_size` points."""
    solve = partial(cost_complexity, engine=engine, polish=False)
    return growth(PoolQuantity("cost_complexity", engine, solve, _prove_cost), instance, goal, pool_size, clock, proof)


def _prove_cost(file: BinaryIO, problem: Problem, clock: Clock) -> tuple[Exact, Exact]:
    result = write_cost_lines(file, problem, clock, SearchOptions(polish=False, recording=True))
    return result.lower_bound, result.upper_bound


def growth(
    quantity: PoolQuantity, instance: Instance, goal: Goal | None, pool_size: int, clock: Clock, proof: FilePath | None
) -> Result:
    """Return the quantity's greatest value over the pools, with the worst pool and that pool's own witnesses.

    The `proof` holds a proof for each pool in turn. It warns if a limit leaves that weaker than the result.
    """
    goal = pool_goal(instance, goal, pool_size)
    if proof is None:
        return _search_pools(quantity, instance, goal, pool_size, clock)
    unproved = count_pools(instance, pool_size, MOST_POOLS)
    if unproved > MOST_POOLS:
        raise TooLarge(
            f"too large for {option('proof')} with {option('pool_size')}; the limit is {MOST_POOLS:,} pools",
            place=instance.name,
        )
    with proof_writer(proof, Problem.of(stand_in(instance), goal), quantity.name, pool_size=pool_size) as file:
        result = _search_pools(quantity, instance, goal, pool_size, clock_before_proof(clock))
        lower_bound: Exact = Fraction(0)
        upper_bound: Exact = Fraction(0)
        for pool in _worst_first(instance, pool_size, result):
            write_line(file, {"pool": pool})
            low, high = quantity.prove(file, Problem.of(on_pool(instance, pool), goal), clock.share(quiet=True))
            lower_bound = max(lower_bound, low)
            upper_bound = max(upper_bound, high)
            unproved -= 1
            if clock.expired:
                break
        if unproved:
            upper_bound = INFINITY
        write_line(file, {"conclusion": {"lower_bound": lower_bound, "upper_bound": upper_bound}})
    warn_if_weaker(result, lower_bound, upper_bound)
    return result


def _worst_first(instance: Instance, pool_size: int, result: Result) -> Iterator[tuple[int, ...]]:
    """Every pool. The worst comes first, so that a proof that is cut short still has the lower bound."""
    worst = tuple(sorted(map(instance.points.index, result.pool or ())))
    if worst:
        yield worst
    points = range(len(instance.points))
    for size in range(1, min(pool_size, len(points)) + 1):
        yield from (pool for pool in combinations(points, size) if pool != worst)


def _search_pools(quantity: PoolQuantity, instance: Instance, goal: Goal, pool_size: int, clock: Clock) -> Result:
    search = PoolSearch(quantity, instance, goal, pool_size, clock.share())
    upper_bound = search.ceiling
    with suppress(Stopped):
        search.run()
        upper_bound = search.value
    pool_cost = True if instance._pool_cost else None
    statement = Statement(quantity=quantity.name, goal=goal, pool_size=pool_size, pool_cost=pool_cost)
    found: dict[str, Any] = {"engine": quantity.engine}
    if search.worst is not None:
        found |= {name: getattr(search.worst, name) for name in _FROM_THE_WORST_POOL}
        found["pool"] = tuple(instance.points[point] for point in search.pool)
    return make_result(statement, search.value, upper_bound, instance, clock, **found)


class PoolSearch:
    """Visits the pools depth first, adding points in rising order, and keeps the worst one.

    It skips the pools that cannot beat that one (`bounding`), and those that look like one visited before (`symmetry`).
    """

    bounding = symmetry = True  # tests switch these off

    def __init__(self, quantity: PoolQuantity, instance: Instance, goal: Goal, size: int, clock: Clock):
        self.quantity, self.instance, self.goal, self.clock = quantity, instance, goal, clock
        self.size = min(size, len(instance.points))
        self.worst: Result | None = None
        self.pool: tuple[int, ...] = ()
        self._costs: list[Exact] = [INFINITY] * len(instance.points)  # the most that each point's label can cost
        self._others: list[tuple[Hashable, tuple[int, ...]]] = []  # the queries that are no labels, with their points
        self._price_kinds: list[int] = []  # equal for two points whose labels are sold at the same prices
        self._read_queries()
        if instance._pool_cost:  # nothing is known of a pool's prices, nor checked, before it is visited
            self._costs = [INFINITY] * len(instance.points)
            self.symmetry = False
        self._costliest: dict[int, list[Exact]] = {}  # by `start`: what `_most_added` gives for each count
        self._values: dict[Hashable, Exact] = {}  # of the pools, by their shapes
        self._visited: set[Hashable] = set()
        self._memory = MemoryWatch(clock)
        self._most_shapes = inf  # it is set when the memory is first found full
        # A strategy need ask no point twice, and none that fails to remove a concept.
        self.ceiling = self._most_added(0, min(self.size, len(instance.concepts) - 1))

    def _read_queries(self) -> None:
        """Note what each point's label costs at most, and all that tells the queries apart besides their points."""
        instance = self.instance
        label_prices: list[set[Hashable]] = [set() for _ in instance.points]
        setups_of: dict[str, tuple[Setup, ...]] = {}
        for setup in instance.setups:
            setups_of |= {name: (*setups_of.get(name, ()), setup) for name in setup.queries}
        # Every pool has all its subsets, so those tell pools apart only by their set-ups.
        for query in (instance if instance.setups else on_single_points(instance)).queries:
            points, setups = query.points or (), setups_of.get(query.name, ())
            by_answer = tuple(zip(query.answers.names, query.answer_costs or (), strict=False))
            price = query.cost, by_answer, tuple(setup.name for setup in setups)
            if query.kind == "membership":
                label_prices[points[0]].add(price)
                most: Exact = sum((setup.cost for setup in setups), max(query.answer_costs or [query.cost]))
                self._costs[points[0]] = min(self._costs[points[0]], most)
            else:
                self._others.append((query.name if query.kind == "explicit" else price, points))
        kinds: dict[Hashable, int] = {}
        self._price_kinds = [kinds.setdefault(frozenset(prices), len(kinds)) for prices in label_prices]

    @cached_property
    def _table(self) -> NDArray[Any]:
        """`table[concept, point]`, in which labels of one name have one code at all the points."""
        labels = self.instance.labels
        names = dict.fromkeys(name for column in labels for name in column.names)
        numbers = {name: number for number, name in enumerate(names)}
        width, concepts = np.min_scalar_type(len(numbers)), len(self.instance.concepts)
        self.clock.reserve(concepts * (5 * width.itemsize * len(labels) + 200), "the tables for comparing pools")
        return np.column_stack([np.array([numbers[name] for name in each.names], width)[each.codes] for each in labels])

    @property
    def value(self) -> Exact:
        return Fraction(0) if self.worst is None else self.worst.lower_bound

    def run(self) -> None:
        """Search until every pool is accounted for. Raises Stopped at a limit."""
        stack = [self._extensions((), Fraction(0))]
        while stack and not (self.bounding and self.worst is not None and self.value == self.ceiling):
            pool = next(stack[-1], None)
            if pool is None:
                stack.pop()
            else:
                stack.append(self._extensions(pool, self._solve(pool)))

    def _extensions(self, pool: tuple[int, ...], value: Exact) -> Iterator[tuple[int, ...]]:
        """Yield the pools with one more point that are worth a visit. `value` is that of `pool` itself."""
        room = self.size - len(pool)
        if not room:
            return
        for point in range(pool[-1] + 1 if pool else 0, len(self.instance.points)):
            self.clock.step()
            self._keep_within_memory()
            # Once the labels of the added points are bought, the concepts left differ on the pool alone, so its
            # strategy or certificate finishes them. Under δ too: C[U] grows with U, and so do the survivors allowed.
            most = value + self._costs[point] + self._most_added(point + 1, room - 1)
            if self.bounding and self.worst is not None and most <= self.value:
                continue
            # What lies below depends only on the class over the pool and the points that may still join it.
            if not (self.symmetry and room > 1 and self._was_met_before(pool, point)):
                yield (*pool, point)

    def _was_met_before(self, pool: tuple[int, ...], start: int) -> bool:
        """Note the shape of a pool with all the points from `start` on, and return whether it was noted already."""
        key = len(pool), self._shape([*pool, *range(start, len(self.instance.points))])
        met = key in self._visited
        self._visited.add(key)
        return met

    def _most_added(self, start: int, count: int) -> Exact:
        """The cost of the `count` costliest points from `start` on."""
        if not count:
            return Fraction(0)
        if start not in self._costliest:
            self._costliest[start] = list(accumulate(nlargest(self.size, self._costs[start:]), initial=Fraction(0)))
        return self._costliest[start][min(count, len(self._costliest[start]) - 1)]

    def _shape(self, points: list[int]) -> Hashable:
        """Equal shapes mean that the two classes and their queries are the same, point for point."""
        rows = np.ascontiguousarray(self._table[:, points])
        # Each row is viewed as one string of bytes, so that the distinct ones can be sorted.
        labellings = b"".join(sorted(set(rows.view(f"V{rows.itemsize * len(points)}").ravel().tolist())))
        place = {point: index for index, point in enumerate(points)}
        subsets = frozenset(
            (mark, tuple(place[point] for point in own)) for mark, own in self._others if place.keys() >= set(own)
        )
        return labellings, tuple(self._price_kinds[point] for point in points), subsets

    def _keep_within_memory(self) -> None:
        """Forget the shapes whenever they are as many as when the memory was first full."""
        remembered = len(self._values) + len(self._visited)
        if self._most_shapes == inf and self._memory.is_full():
            self._most_shapes = remembered
        if remembered > self._most_shapes:
            self._values.clear()
            self._visited.clear()

    def _solve(self, pool: tuple[int, ...]) -> Exact:
        """Return a pool's value, and keep the pool if it is the worst so far."""
        key = self._shape(list(pool))
        if self.symmetry and key in self._values:
            return self._values[key]
        problem = Problem.of(on_pool(self.instance, pool), self.goal)
        result = self.quantity.solve(problem, self.clock.share(quiet=True))
        if self.worst is None or result.lower_bound > self.value:
            self.worst, self.pool = result, pool
        self.clock.report(self.quantity.name, self.value, self.ceiling)
        if result.value is None:
            raise Stopped
        self._values[key] = result.value
        return result.value
