"""Checks a proof of a growth function: the greatest value over the pools, each of which has a proof of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock
from gicsolve._model.pools import count_pools, on_pool, pool_goal
from gicsolve._model.problem import Problem
from gicsolve._model.statement import Statement

from .fields import Lines, read_numbers, require, require_numbers
from .saved import ProofBody
from .verdict import Proved

ProofCheck: TypeAlias = Callable[[Problem, Lines, Clock], Proved]


def check_pools(instance: Instance, statement: Statement, check_one: ProofCheck, lines: Lines, clock: Clock) -> Proved:
    """Reads up to the last conclusion. Any pool gives a lower bound, but the upper bound needs them all."""
    assert statement.pool_size is not None
    pools: set[frozenset[int]] = set()
    lower_bound: Exact = Fraction(0)
    upper_bound: Exact = Fraction(0)
    body = ProofBody(lines, clock)
    for line in body:
        pool = read_numbers(line, "pool")
        proved = check_one(problem_on_pool(instance, statement, pool), lines, clock)
        require(proved.statement.first is None, "a pool's proof assumes a first query")
        pools.add(frozenset(pool))
        lower_bound = max(lower_bound, proved.lower_bound)
        upper_bound = max(upper_bound, proved.upper_bound)
    if len(pools) < count_pools(instance, statement.pool_size, len(pools)):
        upper_bound = INFINITY
    require_numbers(body.conclusion, lower_bound=lower_bound, upper_bound=upper_bound)
    return Proved(statement, lower_bound, upper_bound)


def problem_on_pool(instance: Instance, statement: Statement, pool: Sequence[int]) -> Problem:
    """Returns the problem on these points, once it is checked that they form one of the statement's pools."""
    assert statement.pool_size is not None
    is_pool = 0 < len(set(pool)) == len(pool) <= statement.pool_size and max(pool) < len(instance.points)
    require(is_pool, "expected a pool of distinct points, within the pool size")
    return Problem.of(on_pool(instance, pool), pool_goal(instance, statement.goal, statement.pool_size))
