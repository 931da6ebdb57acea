"""The jobs that take one search: the least worst case, average or size, and a key of at most so many steps."""

from __future__ import annotations

import warnings
from contextlib import nullcontext
from dataclasses import replace

from gicsolve._model.bounds import exhaustive_bound
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import LIMIT_WORDS, Clock
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._solve.clearest import clearest
from gicsolve._solve.engines import run_engine, with_strategy
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.proof import open_proof, write_conclusion
from gicsolve._solve.search_options import SearchOptions, Solution

from .job import Job, on_problem
from .partial_key import grow_key, key_search_clock, search_clock, with_key, with_partial_key


def best_strategy(problem: Problem, options: SolveOptions, search_options: SearchOptions, clock: Clock) -> Result:
    """Return the best strategy or key that can be found, and write the proof if one is wanted."""
    search = _search if options.steps is None else _search_for_short_key
    search_options = replace(search_options, outlasts_interrupt=True)
    proof = nullcontext() if options.proof is None else open_proof(options.proof, problem, search_options.objective)
    with proof as file:
        result, solution = search(problem, options, search_options, clock)
        result = with_clearest(result, search_options, clock)
        if file is not None:
            write_conclusion(file, result, solution, search_options.first)
    return result


def _search(
    problem: Problem, options: SolveOptions, search_options: SearchOptions, clock: Clock
) -> tuple[Result, Solution]:
    """Run the engine. If it finds no strategy, add a partial key, and the upper bound of asking everything."""
    result, solution = run_engine(problem, search_clock(problem, clock), options.engine, search_options)
    result = with_partial_key(result, problem, options, search_options, clock)
    if search_options.objective.minimize == "worst" and result.status != "optimal" and result.upper_bound == INFINITY:
        # Under a goal on pairs the checker can always show the cost finite, so here we need not wait for that.
        is_finite = solution.is_finite and problem.rule.is_about_pairs
        bound = exhaustive_bound(problem, clock.with_grace(), search_options.first, is_finite=is_finite)
        result = replace(result, upper_bound=bound, **clock.ending(complete=bound == result.lower_bound))
    return result, solution


def _search_for_short_key(
    problem: Problem, options: SolveOptions, search_options: SearchOptions, clock: Clock
) -> tuple[Result, Solution]:
    """Grow a key within the steps allowed, which serves unless the search finds a whole strategy that is as short."""
    assert options.steps is not None
    growing = clock.aside(clock.seconds_left / 2)
    key = grow_key(problem, growing, search_options.first, options.steps)
    result, solution = run_engine(problem, key_search_clock(clock), options.engine, search_options)
    if result.upper_bound <= options.steps:
        return result, solution
    if key is None:
        cause = f"growing one was {LIMIT_WORDS[growing.stopped_by]}"
        warnings.warn(f"no key is within {option('steps', options.steps)}: {cause}", RuntimeWarning, stacklevel=2)
    return with_key(result, key, problem, search_options.objective, clock), solution


def with_clearest(result: Result, options: SearchOptions, clock: Clock) -> Result:
    """Return the result with the clearest key found among those as good as its own, once that is proved optimal."""
    if result.strategy is None or result.status != "optimal":
        return result
    strategy = clearest(result.strategy, options.objective, clock, keeps_first=options.first is not None)
    if strategy is result.strategy:
        return result
    return with_strategy(replace(result, strategy=None), [strategy], strategy._problem, options.objective, clock)


_ANY_SEARCH = frozenset({"first", "partial", "groups", "proof", "stats", "engine=reference", "node_limit"})
_LONG_SEARCH = _ANY_SEARCH | {"checkpoint", "scheduler"}

WORST_CASE = Job(None, _LONG_SEARCH | {"errors", "repeat"}, on_problem(best_strategy))
AVERAGE = Job("minimize=average", _LONG_SEARCH | {"cap"}, on_problem(best_strategy))
SIZE = Job("minimize=size", _LONG_SEARCH | {"cap"}, on_problem(best_strategy))
SHORT_KEY = Job("steps", _ANY_SEARCH | {"minimize=size"}, on_problem(best_strategy, "size"))
