"""The front: the pairs of a worst case and an average cost that no strategy betters in both."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._solve.engines import run_engine
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.search_options import SearchOptions

from .best_strategy import with_clearest
from .job import Job, on_problem
from .partial_key import search_clock, with_partial_key


def solve_front(problem: Problem, options: SolveOptions, search_options: SearchOptions, clock: Clock) -> Result:
    """Return the least average, with the front."""
    result = _trace_front(problem, options.engine, search_options, search_clock(problem, clock))
    result = with_clearest(result, search_options, clock)
    if result.strategy is None:
        result = with_partial_key(result, problem, options, search_options, clock)
    return result


def _trace_front(problem: Problem, engine: str, search_options: SearchOptions, clock: Clock) -> Result:
    """Minimise the average again and again, each time under a cap just below the last strategy's worst case."""

    def least_average(options: SearchOptions) -> Result:
        return run_engine(problem, clock, engine, replace(options, outlasts_interrupt=True))[0]

    least = last = least_average(search_options)
    points: list[dict[str, Fraction]] = []  # by falling worst case
    while last.strategy is not None:
        strategy = last.strategy
        points = [point for point in points if point["average_cost"] < strategy.average_cost]
        points.append({"worst_cost": strategy.worst_cost, "average_cost": strategy.average_cost})
        if strategy.average_cost == least.lower_bound:  # it is as good on average, with a lower worst case
            least = replace(last, cap=least.cap, lower_bound=least.lower_bound)
        if last.status != "optimal" or not strategy.worst_cost:
            break
        below = search_options.objective._replace(cap=strategy.worst_cost - problem.game.unit)
        last = least_average(replace(search_options, objective=below))
    ending = clock.ending(complete=last.status == "optimal")
    return replace(least, front=tuple(reversed(points)), search_seconds=last.search_seconds, **ending)


FRONT = Job(
    "front",
    frozenset({"minimize=average", "cap", "plot", "first", "partial", "groups", "engine=reference", "node_limit"}),
    on_problem(solve_front, "average"),
)
