"""The mellow learner, the spy and the splitting learner. Ties go to the first query, then to the first answer.

The greedy policies are in `_policies/`, and the ratio learner is the one that starts every search in `_solve/`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from gicsolve._gic.cover import Cover, Setups
from gicsolve._gic.cover_engines import make_cover
from gicsolve._io.changes.repricing import SWITCHED_OFF, repriced
from gicsolve._model.answers import reserve_masks
from gicsolve._model.equal_concepts import group_equal
from gicsolve._model.errors import InternalError, UnsupportedError
from gicsolve._model.exact import Exact, per_price
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, check_labels, query_index
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.spelling import option
from gicsolve._model.stop_rules import NoConflict, SameClass
from gicsolve._policies.policy import Policy, VersionSpace, answer_price, is_informative


def mellow(instance: Instance, order: Sequence[str]) -> Policy:
    """Cohn, Atlas and Ladner's learner: the first informative query. Those that `order` leaves out come last."""
    indices = np.array([*(query_index(instance, name) for name in order), *range(len(instance.queries))])

    def policy(space: VersionSpace) -> str:
        informative = space._counter.informative(space._mask)
        return instance.query_names[int(indices[np.argmax(informative[indices])])]

    return policy


def spy(problem: Problem, clock: Clock) -> Policy:
    """Hegedüs's learner: buys the cheapest certificate of the majority oracle, until an answer departs from it.

    Of the certificate it first asks the query that removes most concepts per unit of cost. Its memory is the answer
    that it expects, and the rest of the certificate.
    """
    queries, game = problem.queries, problem.game
    reserve_masks((query.answers for query in queries), clock)

    @lru_cache(maxsize=2)
    def any_cover(unpaid: int) -> Cover:
        """The search for certificates, while the set-ups in this mask are unpaid."""
        setups = Setups(game.setup_costs, {query: needs & unpaid for query, needs in game.setups_of.items()})
        return make_cover(problem.rule, game.costliest_prices, clock, setups=setups)

    def majority_certificate(space: VersionSpace) -> list[tuple[int, int]]:
        """The first cheapest certificate of the oracle that gives each query its largest answer here."""
        oracle = {}
        for index in (query_index(problem.instance, name) for name in space.queries):
            clock.step()
            sizes = [(mask & space._mask).bit_count() for mask in queries[index].answers.masks]
            oracle[index] = sizes.index(max(sizes))

        @lru_cache(maxsize=1)
        def cover_with(unpaid: int) -> Cover:
            cover = any_cover(unpaid)
            for index, answer in oracle.items():
                cover.put(index, queries[index].answers.masks[answer], answer_price(space, index, answer))
            return cover

        chosen = _first_cheapest(cover_with, space._mask, game.unpaid(space._state), list(oracle))
        return [(index, oracle[index]) for index in chosen]

    def policy(space: VersionSpace) -> tuple[str, tuple[str, tuple[tuple[int, int], ...]]]:
        def removed_per_cost(item: tuple[int, int]) -> Exact:
            index, answer = item
            query = queries[index]
            removed = space._mask & ~query.answers.masks[answer]
            return per_price(removed.bit_count(), space.cost(query.name, query.answers.names[answer]))

        expected, rest = (None, ()) if space.memory is None else space.memory
        # Where answers overlap, a query of the certificate can cease to be informative. That counts as a departure.
        if not rest or space.answer != expected or not all(is_informative(space, queries[q].name) for q, _ in rest):
            rest = majority_certificate(space)
        index, answer = max(rest, key=removed_per_cost)
        query = queries[index]
        return query.name, (query.answers.names[answer], tuple(item for item in rest if item[0] != index))

    return policy


def _first_cheapest(cover_with: Callable[[int], Cover], alive: int, unpaid: int, offered: list[int]) -> list[int]:
    """Of the cheapest covers, the first in dictionary order: the learner must not depend on the engine's choice.

    Each of its sets removes something that those before it leave. `cover_with` takes the set-ups that are unpaid.
    """

    def within(alive: int, unpaid: int, limit: int, offered: list[int]) -> list[int] | None:
        cover = cover_with(unpaid)
        cover.alive = alive
        return cover.within(limit, offered)

    chosen = within(alive, unpaid, cover_with(unpaid).price(offered), offered)
    if chosen is None:
        raise InternalError("an oracle has no certificate, although the cost is finite", place="the spy")
    while (cheaper := within(alive, unpaid, cover_with(unpaid).price(chosen) - 1, offered)) is not None:
        chosen = cheaper
    # Take each set in turn if the later ones can still complete a cover with the money that is left.
    taken = []
    money = cover_with(unpaid).price(chosen)
    for place, index in enumerate(offered):
        cover = cover_with(unpaid)
        money_after = money - cover.price([index])
        alive_after = alive & cover.keeps[index]
        unpaid_after = unpaid & ~cover.setups.needs.get(index, 0)
        if money_after < 0 or alive_after == alive:
            continue
        completion = chosen if index in chosen else within(alive_after, unpaid_after, money_after, offered[place + 1 :])
        if completion is not None:
            taken.append(index)
            chosen = completion
            money, alive, unpaid = money_after, alive_after, unpaid_after
            if cover.rule.is_finished(alive):
                break
    return taken


def splitting_problem(problem: Problem) -> Problem:
    """The problem whose ratio learner is the splitting learner: a radius goal, without the points of mass 0.

    The concept goal is the radius goal at the least mass, unless two concepts differ only on points of mass 0.
    """
    instance, goal = problem.instance, problem.goal
    if goal.kind not in ("radius", "concept") or not instance.points:
        raise UnsupportedError(
            f"the splitting learner needs labels on points, and {option('radius')}", place=instance.name
        )
    check_labels(instance)
    labelled = (
        (index, query.points[0])
        for index, query in enumerate(instance.declared_queries)
        if query.kind == "membership" and query.points
    )
    on_support = repriced(instance, {q: SWITCHED_OFF for q, point in labelled if not instance.masses[point]})
    if goal.kind == "concept":
        support = [column for column, mass in zip(instance.labels, instance.masses, strict=True) if mass]
        if any(not problem.rule.are_finished(group) for group in group_equal(support)):
            raise UnsupportedError(
                f"some concepts are at distance 0; give the splitting learner {option('radius')}", place=instance.name
            )
    rule = problem.rule
    if not isinstance(rule, NoConflict):
        rule = SameClass(range(problem.size))  # every pair conflicts, and the potential counts the pairs
    return Problem.under_rule(on_support, Goal("concept"), rule)
