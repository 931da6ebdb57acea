"""Checks the lower bound in a result of `pac`: under its masses and its prior, every cheaper strategy fails too often.

docs/explanations/pac-theorem.md proves that this bounds the (ε, δ)-cost complexity. The upper bound has no witness.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from math import ceil, lcm
from typing import Any, NamedTuple

from gicsolve._check.fields import Rejected, read, read_exact_bound, require, require_concept_count, require_same
from gicsolve._check.verdict import Proved
from gicsolve._model.bits import members, pack
from gicsolve._model.exact import INFINITY, Exact, read_exact
from gicsolve._model.game import Game
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, concept_index, label_table
from gicsolve._model.limits import Clock, MemoryWatch
from gicsolve._model.pools import check_pool_form, on_pool
from gicsolve._model.problem import Problem
from gicsolve._model.statement import Statement

from .quantities import PAC

_CHECKED = {"format", "quantity", "reading", "status", "stopped_by", "left_open", "seconds", "concepts", "value"}
_CHECKED |= {"epsilon", "delta", "lower_bound", "masses", "worlds"}


class _World(NamedTuple):
    weight: int
    answers: list[int]  # the teacher's, to each query on the pool
    outputs: list[int]  # the concepts that are right
    is_near: bool  # whether some outputs may be wrong only under masses near the stated ones


def check_pac_result(instance: Instance, data: dict[str, Any], clock: Clock) -> Proved:
    check_pool_form(instance)
    require_concept_count(data, len(instance.concepts))
    epsilon, delta = (read_exact(read(data, key, str), f'"{key}"') for key in ("epsilon", "delta"))
    require(0 < epsilon < 1 and 0 < delta < 1, '"epsilon" or "delta" is not between 0 and 1')
    lower_bound, upper_bound = read_exact_bound(data, "lower_bound"), read_exact_bound(data, "upper_bound")
    require(0 <= lower_bound <= upper_bound, '"lower_bound" is below 0, or above "upper_bound"')
    is_settled = lower_bound == upper_bound
    require_same(data, value=lower_bound if is_settled else None)
    require((data.get("status") == "optimal") == is_settled, '"status" does not fit the bounds')
    if lower_bound > 0:
        no_witness = "the result holds no witness, as it was stopped early, priced by pool or saved by an older release"
        require(data.get("worlds"), no_witness)
        _check_worlds(instance, data, epsilon, delta, lower_bound, clock)
    unchecked = tuple(key for key in data if key not in _CHECKED and data[key] is not None)
    parameters = {"epsilon": epsilon, "delta": delta}
    return Proved(Statement(quantity=PAC), lower_bound, INFINITY, parameters=parameters, unchecked=unchecked)


def _check_worlds(
    instance: Instance, data: dict[str, Any], epsilon: Fraction, delta: Fraction, cost: Exact, clock: Clock
) -> None:
    """Requires that no learner who pays less than the cost fails with a chance of at most δ in each of the worlds."""
    masses = _read_masses(instance, data, "masses")
    pool = [point for point, mass in enumerate(masses) if mass]
    pooled = on_pool(instance, pool)
    game = Problem.of(pooled, Goal("concept"), clock).game
    worlds = _read_worlds(instance, pooled, data, masses, epsilon, clock)
    budget = game.ceiling if cost == INFINITY else ceil(cost / game.unit) - 1

    error = _least_error(game, worlds, range(len(game.queries)), budget, clock)
    if error > delta or (error > 0 and len(pool) == 1):  # on one point the sample is constant, and so is the learner
        return
    require(error == delta, f"under these masses and worlds a cheaper strategy fails with a chance of only {error}")
    # A learner would now have to fail with a chance of exactly δ in each world. Any of the arguments under "Ties" rules
    # that out: the bad sets are known; δ has a prime that the masses lack; or a constant sample does worse.
    if not any(world.is_near for world in worlds):
        return
    common_denominator = lcm(*(mass.denominator for mass in masses))
    if pow(common_denominator, delta.denominator.bit_length(), delta.denominator) != 0:
        return
    for point in range(len(pool)):
        queries = [number for number, query in enumerate(game.queries) if set(query.points or ()) == {point}]
        if _least_error(game, worlds, queries, budget, clock) > delta:
            return
    raise Rejected("a cheaper strategy fails with a chance of exactly δ, and no argument settles that tie")


def _read_masses(instance: Instance, record: object, key: str) -> list[Fraction]:
    stated = read(record, key, dict)
    require(stated.keys() <= set(instance.points), f'"{key}" names a point that the instance lacks')
    masses = [read_exact(read(stated, point, str, "0"), f'"{key}"') for point in instance.points]
    require(min(masses) >= 0 and sum(masses) == 1, f'"{key}" are not masses that add up to 1')
    return masses


def _read_worlds(
    instance: Instance, pooled: Instance, data: dict[str, Any], masses: list[Fraction], epsilon: Fraction, clock: Clock
) -> list[_World]:
    table = label_table(instance)
    pool = [instance.points.index(point) for point in pooled.points]
    labellings = label_table(pooled).tolist()
    mass_of = _weigher(masses)
    worlds = []
    for stated in read(data, "worlds", list):
        clock.step()
        target = concept_index(instance, read(stated, "target", str))
        weight = read(stated, "weight", int)
        require(weight > 0, "a world has no weight")
        answers = _read_answers(pooled, labellings.index(table[target, pool].tolist()), stated)
        # A small step from the masses towards these takes a set across ε only if it weighs exactly ε.
        mass_towards = _weigher(_read_masses(instance, stated, "towards")) if "towards" in stated else mass_of
        differences = map(pack, table != table[target])
        outputs = [
            output
            for output, points in enumerate(differences)
            if mass_of(points) < epsilon or (mass_of(points) == epsilon and mass_towards(points) <= epsilon)
        ]
        worlds.append(_World(weight, answers, outputs, "towards" in stated))
    return worlds


def _weigher(masses: Sequence[Fraction]) -> Callable[[int], Fraction]:
    """Returns the function that gives the mass of a mask of points."""
    return cache(lambda points: sum((masses[point] for point in members(points)), Fraction(0)))


def _read_answers(pooled: Instance, labelling: int, world: object) -> list[int]:
    """Returns the teacher's answer to each query, which the world must state if several are true."""
    stated = read(world, "answers", dict, {})
    answers = []
    for query in pooled.queries:
        true = {query.answers.names[answer]: answer for answer in query.answers.of(labelling)}
        name = read(stated, query.name, str, next(iter(true)) if len(true) == 1 else None)
        require(name in true, f"the answer {name!r:.60} to {query.name!r} is not true of its world's target")
        answers.append(true[name])
    return answers


def _least_error(game: Game, worlds: list[_World], queries: Sequence[int], budget: int, clock: Clock) -> Fraction:
    """Tries every strategy that asks only these queries, and keeps within the budget whatever the target is."""
    memory = MemoryWatch(clock)

    @cache
    def least_wrong(alive: int, state: int, left: int) -> int:
        """`alive` is a mask of worlds. The game's `state` has the set-ups unpaid, and all targets still possible."""
        clock.step()
        memory.check()
        right: Counter[int] = Counter()
        for world in members(alive):
            right.update(dict.fromkeys(worlds[world].outputs, worlds[world].weight))
        least = sum(worlds[world].weight for world in members(alive)) - max(right.values())
        for query in queries:
            if least == 0:
                break
            branches = game.branches(state, query)
            if any(branch.price > left for branch in branches):
                continue
            parts: Counter[int] = Counter()
            for world in members(alive):
                parts[worlds[world].answers[query]] |= 1 << world
            met = [branch for branch in branches if parts[branch.answer]]
            tells_nothing = len(met) == 1 and met[0].state == state
            if not tells_nothing:
                least = min(least, sum(least_wrong(parts[answer], after, left - price) for answer, price, after in met))
        return least

    return Fraction(least_wrong((1 << len(worlds)) - 1, game.start, budget), sum(world.weight for world in worlds))
