"""The reference engine: the definitions, memoized. It prunes nothing. `_model/game.py` says what a state is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import inf
from operator import itemgetter, le, mul
from typing import TypeAlias

from gicsolve._model.bits import members
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.game import Branch
from gicsolve._model.limits import Clock, MemoryWatch
from gicsolve._model.problem import Problem
from gicsolve._model.spelling import option
from gicsolve._model.strategy import Plan, plan_from_policy

from .trees import LEAF, Tree, counted_branches

MAX_DEPTH = 300  # queries on a path
MAX_CELLS = 2_000_000  # concepts × queries
Charges: TypeAlias = tuple[int, ...]  # what each concept pays


def fits_reference(problem: Problem) -> bool:
    """Return whether the recursions stay within Python's stack, and each of their steps is short."""
    depth = problem.size * (problem.errors + 1)
    if not problem.repeat:
        depth = min(depth, len(problem.queries))
    return depth <= MAX_DEPTH and problem.size * len(problem.queries) <= MAX_CELLS


def check_reference_size(problem: Problem) -> None:
    if not fits_reference(problem):
        raise UnsupportedError(
            f"too large for the reference engine, which takes at most {MAX_CELLS:,} cells "
            f"and either {MAX_DEPTH} concepts or {MAX_DEPTH} queries; use {option('engine', 'search')}",
            place=problem.instance.name,
        )


def least_worst_case(problem: Problem, clock: Clock, first: int | None = None) -> tuple[int, Plan]:
    """Return the cost complexity, which must be finite, and a plan that meets it. Raises Stopped at a limit."""
    game, memory = problem.game, MemoryWatch(clock)

    @cache
    def best(state: int) -> tuple[int, int]:
        """The state's cost complexity, and a query that meets it."""
        if problem.rule.is_finished(state & problem.everything):
            return game.greatest_debt(state), -1
        clock.step()
        memory.check()
        return min((worst(branches), query) for query, branches in game.moves(state))

    def worst(branches: list[Branch]) -> int:
        return max(price + best(state)[0] for _, price, state in branches)

    value = best(problem.start)[0] if first is None else worst(game.branches(problem.start, first))
    return value, plan_from_policy(problem, lambda state: best(state)[1], first)


def least_sum(problem: Problem, clock: Clock, first: int | None, cap: float, *, by_size: bool) -> tuple[int, Plan]:
    """Return the least size, or the least total if no answers overlap, with its plan. The cap must be attainable."""
    game, memory = problem.game, MemoryWatch(clock)

    @cache
    def best(state: int, cap: float) -> tuple[float, Tree]:
        """The least sum of the state within the cap, which is infinite if that cannot be met; and its strategy."""
        alive = state & problem.everything
        if cap < game.greatest_debt(state):
            return inf, LEAF
        if problem.rule.is_finished(alive):
            return 0 if by_size else sum(problem.weights[h] * game.debt(state, h) for h in members(alive)), LEAF
        clock.step()
        memory.check()
        return min((ask(state, query, cap) for query, _ in game.moves(state)), key=itemgetter(0))

    def ask(state: int, query: int, cap: float) -> tuple[float, Tree]:
        branches = game.branches(state, query)
        below = {answer: best(after, cap - price) for answer, price, after in branches}
        if not by_size:
            total = sum(price * weight(after) + below[answer][0] for answer, price, after in branches)
            return total, Tree(query, {answer: tree for answer, (_, tree) in below.items()})
        # An answer uses the subtree of a counted one that holds it. Under a cap that one must be no cheaper.
        if cap == inf:
            branches = [branch._replace(price=0) for branch in branches]
        counted = counted_branches(branches)
        trees = {}
        for answer, price, after in branches:
            host = next(other for other in counted if not after & ~other.state and price <= other.price)
            trees[answer] = below[host.answer][1]
        return 1 + sum(below[host.answer][0] for host in counted), Tree(query, trees)

    def weight(state: int) -> int:
        return sum(problem.weights[h] for h in members(state & problem.everything))

    total, tree = best(problem.start, cap) if first is None else ask(problem.start, first, cap)
    return int(total), tree.as_plan()


def least_total_with_overlap(problem: Problem, clock: Clock, first: int | None, cap: float) -> tuple[int, Plan]:
    """Return the least total where answers overlap, with its plan. The cap must be attainable.

    A concept may lie in several subtrees, and is charged the costliest. So each state keeps every strategy whose
    charges no other's undercut. A charge is 0 for a concept that has gone.
    """
    game, concepts = problem.game, range(problem.size)
    memory = MemoryWatch(clock)

    @cache
    def options(state: int) -> dict[Charges, Tree]:
        """The strategies for the state that no other undercuts."""
        if problem.rule.is_finished(state & problem.everything):
            return {tuple(game.debt(state, h) if state >> h & 1 else 0 for h in concepts): LEAF}
        return undominated(option for query, _ in game.moves(state) for option in ask(state, query))

    def ask(state: int, query: int) -> Iterator[tuple[Charges, Tree]]:
        branches = game.branches(state, query)
        for choice in product(*(options(after).items() for _, _, after in branches)):
            clock.step()
            memory.check()
            pairs = list(zip(branches, choice, strict=True))
            charges = (
                max((price + below[h] for (_, price, after), (below, _) in pairs if after >> h & 1), default=0)
                for h in concepts
            )
            yield tuple(charges), Tree(query, {branch.answer: tree for branch, (_, tree) in pairs})

    def undominated(offered: Iterator[tuple[Charges, Tree]]) -> dict[Charges, Tree]:
        best: dict[Charges, Tree] = {}
        for charges, tree in offered:
            if max(charges) <= cap and not any(_undercuts(other, charges) for other in best):
                best = {other: best[other] for other in best if not _undercuts(charges, other)}
                best[charges] = tree
        return best

    found = options(problem.start) if first is None else undominated(ask(problem.start, first))
    total, charges = min((sum(map(mul, problem.weights, charges)), charges) for charges in found)
    return total, found[charges].as_plan()


def _undercuts(charges: Charges, other: Charges) -> bool:
    """Return whether no concept pays more under the first charges."""
    return all(map(le, charges, other))
