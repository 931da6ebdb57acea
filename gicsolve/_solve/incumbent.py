"""Strategies that a run keeps in hand, so that it has one to show wherever it is stopped."""

from __future__ import annotations

from collections.abc import Callable

from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._model.strategy import Plan, Strategy

from .search_options import SearchOptions

# A plan of up to so many steps is checked whatever the time, as losing it would be worse than the short wait.
SMALL_PLAN_STEPS = 2000
FIRST_SHARE = 1 / 10  # of a time limit: a search that takes longer pauses to check its plan, if that may be large


def replay_in_time(problem: Problem, plan: Plan | None, clock: Clock) -> Strategy | None:
    """Return the checked strategy, or None if there is no plan, or if the grace or the memory runs out first."""
    if plan is None:
        return None
    try:
        return replay(problem, plan, clock.with_grace())
    except Stopped:
        return None


def replay_clock(step_count: int, options: SearchOptions, clock: Clock) -> Clock:
    """Return the clock on which a search's final plan is fetched and checked."""
    if step_count <= SMALL_PLAN_STEPS:
        return clock.with_grace().regardless_of("time", "interrupt")
    if options.outlasts_interrupt:
        return clock.with_grace().regardless_of("interrupt")
    return clock.with_grace()


def search_until_pause(clock: Clock, search: Callable[[Clock], None], check_plan: Callable[[], None]) -> float | None:
    """Search for the first share of a time limit. If that does not end the search, check the plan that it has by then.

    Return the seconds that the check took, which the caller keeps back for its final plan; or None if the search is
    over. So a large plan is not lost at the time limit for want of time to check it.
    """
    first_share = clock.aside(clock.seconds_left * FIRST_SHARE)
    search(first_share)
    if first_share.seconds_left or clock.expired:
        if first_share.stopped_by == "memory":
            clock.note("memory")
        return None
    started = clock.seconds
    check_plan()
    return clock.seconds - started
