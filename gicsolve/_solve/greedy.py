"""The ratio learner in Python (Hanneke, "The Cost Complexity of Interactive Learning", Lemma 2.2)."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from gicsolve._model.bits import members
from gicsolve._model.exact import Exact, per_price
from gicsolve._model.game import Branch
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import AtMost
from gicsolve._model.strategy import Plan, plan_from_policy

# With errors, a concept weighs so many times more for each further one that it can bear, up to a limit.
WEIGHT_PER_ERROR = 4
MOST_WEIGHTED_ERRORS = 8


class Greedy(NamedTuple):
    """What the ratio learner has found."""

    plan: Plan | None
    unsplittable: int  # a concept mask that proves the cost infinite, or 0
    exact: bool  # False if the clock ran out, and the plan was finished hastily or given up


class _Unsplittable(Exception):
    """Holds the version space that no query splits."""


def greedy_in_python(problem: Problem, clock: Clock, first: int | None = None) -> Greedy:
    """Run the ratio learner against every teacher.

    Once the time is up, the plan is finished with the first query that helps. Overlapping answers can make every plan
    exponentially large, so it is given up when the grace is over too.
    """
    grace = clock.with_grace()
    in_haste = False

    def choose(state: int) -> int:
        nonlocal in_haste
        grace.check_time()
        in_haste = clock.interrupted or not clock.seconds_left
        potential = _potential(problem, state)
        best_query: int | None = None
        best_rate: Exact = Fraction(-1)  # a query that splits the state may remove no pair; it is a last resort
        for query, branches in problem.game.moves(state):
            rate = _worst_rate(problem, state, potential, query, branches)
            if rate > best_rate:
                best_query, best_rate = query, rate
            if in_haste and rate > 0:
                break
        if best_query is None:
            raise _Unsplittable(state & problem.everything)
        return best_query

    try:
        return Greedy(plan_from_policy(problem, choose, first), 0, exact=not in_haste)
    except _Unsplittable as found:
        return Greedy(None, found.args[0], exact=True)
    except Stopped:
        return Greedy(None, 0, exact=False)


def _worst_rate(problem: Problem, state: int, potential: int, query: int, branches: list[Branch]) -> Exact:
    """Return the least fall in potential per price, over the answers. A price by target counts at its costliest."""
    extra = 0
    if query in problem.game.target_extras:
        extra = max(problem.game.target_extras[query][h] for h in members(state & problem.everything))
    return min(per_price(potential - _potential(problem, after), price + extra) for _, price, after in branches)


def _potential(problem: Problem, state: int) -> int:
    """Return what the learner lowers. With errors, concepts that can bear more of them weigh more."""
    survivors, *layers = problem.game.layers(state)
    potential = _excess(problem, survivors)
    for errors_left, layer in enumerate(layers, 1):
        weight = WEIGHT_PER_ERROR ** min(errors_left, MOST_WEIGHTED_ERRORS)
        potential += (_excess(problem, layer) + layer.bit_count()) * weight
    return potential


def _excess(problem: Problem, concept_mask: int) -> int:
    """Return the number of concepts past those that may survive, or of conflicting pairs."""
    if isinstance(problem.rule, AtMost):
        return max(concept_mask.bit_count() - problem.rule.survivors, 0)
    return problem.potential(concept_mask)
