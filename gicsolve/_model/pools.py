"""Pools: an instance seen on some of its points (Hanneke, "The Cost Complexity of Interactive Learning", §3).

Definition 3.2 there has two conditions. A query that can be asked on a pool must depend on the pool's labels alone:
a query is kept only if its points lie in the pool, and the reader checks an explicit query against its `points`. And
its price may not rise as the pool grows, which `_priced` checks.
"""

from __future__ import annotations

import warnings
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import comb
from typing import Any

from .errors import InputError, UnsupportedError
from .exact import INFINITY, Exact, read_cost, show_exact
from .goal import Goal, given_goal
from .instance import Instance, check_labels, merge_equal, on_single_points
from .price_kinds import check_prices
from .queries import Equivalence, Explicit, Membership, PoolCost, PositiveExample, Query, Rule, Setup, as_rule
from .spelling import option

MOST_POINTS_LISTED = 17  # up to which a proof's header describes the query on every subset of the points


def on_pool(instance: Instance, point_indices: Sequence[int]) -> Instance:
    """Return C[U] for a pool U that is not empty: a concept for each labelling of U, and the queries that lie in U."""
    _check_queries(instance)
    place = {point: index for index, point in enumerate(point_indices)}
    total = sum(instance.masses[point] for point in place)
    pooled = replace(
        instance,
        points=tuple(instance.points[point] for point in place),
        labels=tuple(instance.labels[point] for point in place),
        rules=tuple(_rules_within(instance, place)),
        classes=None,
        outputs=None,
        masses=tuple(instance.masses[point] / total if total else Fraction(1, len(place)) for point in place),
        noise=instance.noise and tuple(instance.noise[point] for point in place),
        _pool_cost=None,
    )
    pooled = merge_equal(pooled)
    if instance.setups:
        pooled = replace(pooled, setups=tuple(_setups_within(instance, pooled, place)))
    if instance._pool_cost:
        pooled = replace(pooled, rules=tuple(_priced(instance, pooled, query) for query in pooled.queries))
    return pooled


def _rules_within(instance: Instance, place: Mapping[int, int]) -> Iterator[Rule]:
    """Yield the rules for the queries that lie in a pool. `place` gives each point of the pool its new number."""
    for rule in instance.rules:
        if isinstance(rule, Membership):
            by_answer = rule.answer_costs and tuple(rule.answer_costs[point] for point in place)
            yield Membership(tuple(rule.costs[point] for point in place), by_answer)
        elif isinstance(rule, PositiveExample):
            inside = rule.subsets and tuple(
                tuple(place[point] for point in subset) for subset in rule.subsets if place.keys() >= set(subset)
            )
            yield PositiveExample(rule.cost, inside)
        elif isinstance(rule, Explicit) and rule.points and place.keys() >= set(rule.points):
            yield replace(rule, points=tuple(place[point] for point in rule.points))


def _setups_within(instance: Instance, pooled: Instance, place: Mapping[int, int]) -> Iterator[Setup]:
    """Yield the set-ups of the queries that lie in a pool.

    A query may have another name there. Queries on the same points keep their order, so that order matches them up.
    """
    waiting: dict[frozenset[Any], deque[str]] = defaultdict(deque)
    for query in pooled.declared_queries:
        waiting[frozenset(query.points or ())].append(query.name)
    renamed = {}
    for query in instance.declared_queries:
        if names := waiting.get(frozenset(map(place.get, query.points or ()))):
            renamed[query.name] = names.popleft()
    for setup in instance.setups:
        if queries := tuple(renamed[name] for name in setup.queries if name in renamed):
            yield replace(setup, queries=queries)


def _priced(instance: Instance, pooled: Instance, query: Query) -> Explicit:
    """A query at its price on the pool, once it is checked that no pool of one point fewer offers it for less."""
    points = tuple(pooled.points[point] for point in query.points or ())
    name = query.name
    if query.kind == "positive_example" and len(points) == len(pooled.points) < len(instance.points):
        name = name.replace("positive", f"positive({','.join(points)})", 1)

    def price_on(pool: tuple[str, ...]) -> Exact:
        assert instance._pool_cost
        given, at = instance._pool_cost(name, points, pool), f"pool_cost of {name!r} on {{{', '.join(pool)}}}"
        if given is not None and query.answer_costs:
            raise UnsupportedError("the query has prices by answer, so this must be None", place=at)
        return query.cost if given is None else read_cost(given, at)

    price = price_on(pooled.points)
    for point in pooled.points:
        if point in points:
            continue
        fewer = tuple(other for other in pooled.points if other != point)
        before = price_on(fewer)
        if before < price:
            rise = f"from {show_exact(before)} to {show_exact(price)} when {point} joins {{{', '.join(fewer)}}}"
            raise InputError(f"a price may not rise as the pool grows, but {name!r} goes {rise}", place="pool_cost")
    return replace(as_rule(query), cost=price, points=query.points)


def _check_queries(instance: Instance) -> None:
    check_prices(instance, "pool")
    for rule in instance.rules:
        if isinstance(rule, Equivalence) and rule.cost != INFINITY:
            raise UnsupportedError("an equivalence query has no pool form", place=instance.name)
        if isinstance(rule, Explicit) and rule.cost != INFINITY and not rule.points:
            cause = f'query {rule.name!r} has no pool form, as it does not list its "points"'
            raise UnsupportedError(cause, place=instance.name)


def _check_pool_size(pool_size: object) -> None:
    if type(pool_size) is not int or pool_size < 1:
        raise InputError(f"expected a whole number of at least 1, found {pool_size!r:.40}", place=option("pool_size"))


def check_pool_form(instance: Instance) -> None:
    """Refuse an instance whose queries or labels are not defined on pools."""
    _check_queries(instance)
    check_labels(instance)


def for_pools(instance: Instance, pool_size: int | None, pool_cost: PoolCost | None, proof: object = None) -> Instance:
    """The instance at a caller's prices on pools. Warns of the queries that are too large for every pool."""
    if pool_cost is not None:
        if not callable(pool_cost):
            raise InputError(f"expected a function, found {pool_cost!r:.60}", place="pool_cost")
        if pool_size is None:
            raise UnsupportedError(f"it needs {option('pool_size')}", place="pool_cost")
        if proof is not None:
            raise UnsupportedError("a proof is checked against the instance, which lacks it", place="pool_cost")
        instance = replace(instance, _pool_cost=pool_cost)
    if pool_size is not None:
        _check_pool_size(pool_size)
        check_pool_form(instance)
        queries = on_single_points(instance).declared_queries
        if outside := [query for query in queries if len(query.points or ()) > pool_size]:
            more = f", nor do {len(outside) - 1:,} more" if outside[1:] else ""
            words = f"is about {len(outside[0].points or ()):,} points, so it lies in no pool of {pool_size:,}{more}"
            warnings.warn(f"query {outside[0].name!r} {words}", RuntimeWarning, stacklevel=3)
    return instance


def stand_in(instance: Instance) -> Instance:
    """What the header of a proof over pools describes: the instance itself, unless it has too many subsets to list."""
    return on_single_points(instance) if len(instance.points) > MOST_POINTS_LISTED else instance


def pool_goal(instance: Instance, goal: Goal | None, pool_size: int) -> Goal:
    """The goal on each pool. Refuses a size, a goal or an instance that has no growth function."""
    _check_pool_size(pool_size)
    goal = given_goal(goal)
    if goal.kind not in (None, "concept", "partial") or goal.allow_ambiguous:
        raise UnsupportedError(
            f"pools use the concept goal or {option('delta')}, and allow no ambiguity", place=option("pool_size")
        )
    check_pool_form(instance)
    return goal if goal.kind else Goal("concept")


def count_pools(instance: Instance, pool_size: int, enough: int) -> int:
    """Count the nonempty pools of at most that size, or return some number above `enough` if there are more."""
    points, count = len(instance.points), 0
    for size in range(1, min(pool_size, points) + 1):
        count += comb(points, size)
        if count > enough:
            break
    return count
