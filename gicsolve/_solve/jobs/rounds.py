"""The least worst case when queries are asked in rounds, and that cost for each number of rounds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._solve.engines import checked_result, run_engine, with_strategy
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.rounds.search import RoundsRun
from gicsolve._solve.search_options import SearchOptions

from .job import Job, on_problem
from .partial_key import with_partial_key

LEAST_SHARE = 1 / 4  # of the time that is left, for each number of rounds


def solve_in_rounds(problem: Problem, options: SolveOptions, search_options: SearchOptions, clock: Clock) -> Result:
    """Return the best strategy in rounds, with its proof or its front if one is wanted."""
    if options.front and options.proof is not None:
        raise UnsupportedError(f"it cannot be combined with {option('proof')}", place=option("front"))
    search_options = replace(search_options, outlasts_interrupt=True)
    if options.front:
        result = _with_each_number_of_rounds(RoundsRun(problem, clock, options.engine, search_options))
    elif options.proof is None:
        result, _ = run_engine(problem, clock, options.engine, search_options)
    else:
        result = solve_with_proof(problem, clock, options.proof, search_options)
    return with_partial_key(result, problem, options, search_options, clock)


def _with_each_number_of_rounds(run: RoundsRun) -> Result:
    """Allow one more round after another, until that is sure to save nothing. The last result stands for all."""
    problem, clock, options = run.problem, run.clock, run.options
    game = problem.game
    # Each round removes a concept, and asks a new query.
    most = max(1, min(problem.size - 1, len(problem.queries), problem.rounds or problem.size))
    without_rounds = (run.adaptive.lower_bound or 0) * game.unit
    results: list[Result] = []
    with_more_rounds: Exact = INFINITY  # a lower bound on the strategies that take more rounds than were tried
    for rounds in range(1, most + 1):
        share = clock.share(clock.seconds_left * max(1 / (most - rounds + 1), LEAST_SHARE), quiet=True)
        result, _ = checked_result(problem, run.solve(rounds, share), clock, options)
        if results and results[-1].strategy is not None:
            result = with_strategy(result, [results[-1].strategy], problem, options.objective, clock)
        results.append(result)
        with_more_rounds = INFINITY
        if rounds < most and result.unsplittable is None:
            with_more_rounds = without_rounds + (rounds + 1) * game.round_cost * game.unit
        if with_more_rounds >= result.upper_bound or clock.expired:
            break

    last = results[-1]
    lower_bound = min(last.lower_bound, with_more_rounds)
    front = _front_rows(results, lower_bound)
    is_complete = lower_bound == last.upper_bound and all(row["lower_bound"] == row["upper_bound"] for row in front)
    return replace(last, lower_bound=lower_bound, front=tuple(front), **clock.ending(complete=is_complete))


def _front_rows(results: list[Result], lower_bound: Exact) -> list[dict[str, Any]]:
    """Return the bounds for 1, 2, ... rounds. Fewer rounds never cost less, so a lower bound holds for those too."""
    rows: list[dict[str, Any]] = []
    for rounds, result in reversed(list(enumerate(results, 1))):
        lower_bound = max(lower_bound, result.lower_bound)
        rows.append({"rounds": rounds, "lower_bound": lower_bound, "upper_bound": result.upper_bound})
    return rows[::-1]


_ACCEPTS = frozenset({"round_cost", "front", "proof", "partial", "groups", "engine=reference", "node_limit"})

ROUNDS = Job("rounds", _ACCEPTS, on_problem(solve_in_rounds))
ROUND_COST = Job("round_cost", _ACCEPTS, on_problem(solve_in_rounds))
