"""Keys that stop short: where no strategy can finish, where a run has found none, or where none is short enough."""

from __future__ import annotations

from dataclasses import replace

from gicsolve._model.distances import reserve_pairs
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._model.result import Result
from gicsolve._model.stop_rules import NoConflict, SharedOutput, same_class
from gicsolve._model.strategy import Strategy
from gicsolve._solve.clearest import clearest
from gicsolve._solve.engines import search, with_strategy
from gicsolve._solve.key_grower import OVERGROWTH, KeyGrower
from gicsolve._solve.options import KEY_SEARCH_SECONDS, SolveOptions
from gicsolve._solve.search_options import SearchOptions

LATE_STEPS = 100  # of the key that a stopped run grows, if it has nothing else to show
LATE_KEY_SECONDS = 1.5  # the most that is spent on that key
LATE_KEY_SHARE = 1 / 5  # of a time limit, if that is less


def search_clock(problem: Problem, clock: Clock) -> Clock:
    """Return the search's share of the clock, which leaves some time for a partial key where one may be needed.

    Only overlapping answers can make every strategy too large to find, and a key is not grown under errors.
    """
    if problem.overlaps and not problem.errors:
        return clock.share(clock.seconds_left - min(clock.seconds_left * LATE_KEY_SHARE, LATE_KEY_SECONDS))
    return clock.share()


def key_search_clock(clock: Clock) -> Clock:
    """Return the clock for the search behind a key that may be partial, which ends even if the caller set no limit."""
    return clock.share(KEY_SEARCH_SECONDS if clock.seconds_left == INFINITY else INFINITY)


def with_partial_key(
    result: Result, problem: Problem, options: SolveOptions, search_options: SearchOptions, clock: Clock
) -> Result:
    """Add a key to a result that has no strategy: at a limit, or if the cost is infinite and a key is asked for."""
    key = None
    if result.unsplittable is not None and options.partial:
        key = _key_that_parts_most(problem, search_options, clock)
    elif result.strategy is not None or result.status == "optimal":
        return result
    if key is None and not problem.errors and not problem.is_in_rounds:
        key = grow_key(problem, clock.aside(LATE_KEY_SECONDS), search_options.first, LATE_STEPS)
    return with_key(result, key, problem, search_options.objective, clock)


def with_key(result: Result, key: Strategy | None, problem: Problem, objective: Objective, clock: Clock) -> Result:
    """Add a key to the result if it is within the cap: as its `partial` key, or as its strategy if it finishes."""
    if key is None or not objective.admits(key):
        return result
    if key.partial:
        return replace(result, partial=key)
    return with_strategy(result, [key], problem, objective, clock)


def grow_key(problem: Problem, clock: Clock, first: int | None, steps: int) -> Strategy | None:
    """Return a good key of at most so many steps, or None if a limit leaves no room for even its first."""
    if clock.is_overdue:
        return None
    try:
        grower = KeyGrower(problem, clock.with_grace(), first)
    except Stopped:
        return None
    grower.grow(OVERGROWTH * steps)
    return replay(problem, grower.plan(steps), partial=True)


def _key_that_parts_most(problem: Problem, search_options: SearchOptions, clock: Clock) -> Strategy | None:
    """Return the best key found that tells apart every pair that can be told apart, or None at a limit."""
    share = key_search_clock(clock.aside())
    lenient_options = SearchOptions(first=search_options.first, objective=Objective(search_options.objective.minimize))
    try:
        reserve_pairs(problem.instance, share, 1, "the look-alikes among")
        rows = enumerate(problem.inseparable_rows(share.with_grace()))
        # Under a goal of outputs, a set may share no output although each two of its concepts do. So the key
        # separates every two whose acceptable outputs differ.
        on_pairs = same_class(problem.rule.acceptable) if isinstance(problem.rule, SharedOutput) else problem.rule
        rule = NoConflict([on_pairs.rivals(concept) & ~alike for concept, alike in rows])
        lenient = Problem.under_rule(problem.instance, problem.goal, rule).with_errors(problem.errors, problem.repeat)
        lenient = lenient.in_rounds(problem.rounds, problem.round_cost)
        plan = search(lenient, search_clock(lenient, share), "search", lenient_options).plan
        if plan is None:
            return None
        key = replay(problem, plan, clock.aside().with_grace(), partial=True)
        if problem.is_in_rounds:
            return key
        return clearest(key, lenient_options.objective, share, keeps_first=search_options.first is not None, rule=rule)
    except Stopped:
        return None
