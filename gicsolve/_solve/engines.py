"""The best strategy for an objective: picks the engine, and turns its bounds and plan into a checked result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gicsolve._model.bits import mask_of
from gicsolve._model.errors import InputError, InternalError, UnsupportedError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.instance import concept_index
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, infinite_result, make_result
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement
from gicsolve._model.strategy import Strategy

from .greedy import Greedy, greedy_in_python
from .in_kernel import greedy_in_kernel, search_in_kernel
from .in_python import counted_solution, search_in_python, search_in_reference, warn_of_slow_engine
from .incumbent import replay_clock, replay_in_time
from .kernel_problem import fits_kernel, fits_once_rounded, why_no_kernel
from .rounded import search_rounded
from .rounds.search import RoundsRun
from .search_options import SearchOptions, Solution


def ratio_learner(problem: Problem, clock: Clock) -> Greedy:
    """Return the ratio learner's plan, or the set that it has found no query to split."""
    if fits_kernel(problem):
        return greedy_in_kernel(problem, clock)
    return greedy_in_python(problem, clock)


def cost_complexity(
    problem: Problem, clock: Clock, *, engine: str = "search", polish: bool = True, first: int | None = None
) -> Result:
    """Return the least worst case, with its strategy."""
    return run_engine(problem, clock, engine, SearchOptions(first=first, polish=polish))[0]


def run_engine(problem: Problem, clock: Clock, engine: str, options: SearchOptions) -> tuple[Result, Solution]:
    """Return the checked result, and the engine's own solution."""
    solution = search(problem, clock, engine, options)
    return checked_result(problem, solution, clock, options)


def checked_result(
    problem: Problem, solution: Solution, clock: Clock, options: SearchOptions
) -> tuple[Result, Solution]:
    """Return the result of a solution, and the solution that stands behind it, which is weaker if time has run out."""
    objective = options.objective
    if objective.cap == "best" and solution.cap is not None:
        objective = objective._replace(cap=solution.cap * problem.game.unit)
    first = None if options.first is None else problem.queries[options.first].name
    statement = Statement.about(objective.quantity, problem, cap=objective.cap, first=first)
    fields = work_fields(solution, options)
    if solution.unsplittable:
        try:
            return infinite_result(statement, problem, solution.unsplittable, clock, **fields), solution
        except Stopped:  # the set could not be checked in time
            solution = counted_solution(problem, clock, options)

    try:
        strategy = replay_in_time(problem, solution.plan, replay_clock(len(solution.plan or ()), options, clock))
    except InputError as error:
        raise InternalError(str(error)) from error
    strategies = [each for each in (strategy, solution.incumbent) if each is not None]
    if strategies and objective.minimize == "worst" and solution.greedy_cost is not None:
        fields["ratio_learner_cost"] = solution.greedy_cost * problem.game.unit
    lower_bound = INFINITY if solution.lower_bound is None else solution.lower_bound * objective.unit(problem)
    result = make_result(statement, lower_bound, INFINITY, problem.instance, clock, **fields)
    return with_strategy(result, strategies, problem, objective, clock), solution


def work_fields(solution: Solution, options: SearchOptions) -> dict[str, Any]:
    """Return the fields of a result that say which engine ran, and what work it did."""
    fields: dict[str, Any] = {"engine": solution.engine, "search_seconds": solution.seconds}
    if options.stats:
        counts = (solution.stats or {}).items()
        fields["stats"] = {
            name: {"ticks": ticks, "prunes": prunes} for name, (ticks, prunes) in counts if ticks or prunes
        }
    return fields


def with_strategy(
    result: Result, strategies: Iterable[Strategy], problem: Problem, objective: Objective, clock: Clock
) -> Result:
    """Return the result with the best of these strategies that is within its cap, if that betters the one it has."""
    objective = objective._replace(cap=result.cap)
    offered = [each for each in strategies if objective.admits(each)]
    if not offered:
        return result
    if result.strategy is not None:
        offered.insert(0, result.strategy)
    upper_bound: Exact
    if objective.cap == "best":  # the cap is not settled, so any of them may be above it
        strategy = min(offered, key=lambda each: each.worst_cost)
        upper_bound = INFINITY
    else:
        values = [objective.value_of(problem, each) for each in offered]
        upper_bound = min(values)
        strategy = offered[values.index(upper_bound)]
    if strategy is result.strategy:
        return result
    total_weight = sum(problem.priors) if problem.priors else problem.size
    return replace(
        result,
        strategy=strategy,
        upper_bound=upper_bound,
        total_cost=strategy.average_cost * total_weight if objective.minimize == "average" else None,
        ambiguous=_ambiguous_leaves(problem, strategy) if problem.goal.allow_ambiguous else None,
        **clock.ending(complete=upper_bound == result.lower_bound),
    )


def _ambiguous_leaves(problem: Problem, strategy: Strategy) -> tuple[Mapping[str, Any], ...]:
    """Return the leaves that would be unfinished if ambiguity were not allowed."""
    return tuple(
        {"leaf": number, "concepts": node.concepts}
        for number, node in enumerate(strategy.nodes)
        if problem.is_ambiguous(list({concept_index(problem.instance, name) for name in node.concepts}))
    )


def search(problem: Problem, clock: Clock, engine: str, options: SearchOptions) -> Solution:
    """Return an engine's solution, which is not yet checked."""
    if problem.is_in_rounds:
        return RoundsRun(problem, clock, engine, options).solve(problem.rounds, clock)
    is_finite = False
    if problem.game.asks_once and problem.rule.survivors == 1 and problem.start == problem.game.start:
        # The ratio learner would find a pair that too few queries separate as well, but perhaps very late.
        with suppress(Stopped):
            _, pairs = problem.inseparable_pairs(1, clock.with_grace())
            if pairs:
                return Solution(unsplittable=mask_of(pairs[0]), engine=engine, seconds=clock.seconds)
            is_finite = problem.rule.is_about_pairs
    solution = _search_by(engine, problem, clock, options)
    return replace(solution, is_finite=True) if is_finite else solution


def _search_by(engine: str, problem: Problem, clock: Clock, options: SearchOptions) -> Solution:
    """Run the engine that is asked for, or one in Python if the kernel cannot take the problem."""
    if engine == "reference":
        return search_in_reference(problem, clock, options)
    try:
        if fits_kernel(problem, options.objective.minimize):
            return search_in_kernel(problem, clock, options)
        if fits_once_rounded(problem) and not options.recording:
            return search_rounded(problem, clock, options)
    except Stopped:
        return counted_solution(problem, clock, options)
    cause = why_no_kernel()
    for keyword, value in (("checkpoint", options.checkpoint), ("scheduler", options.scheduler)):
        if value is not None:
            raise UnsupportedError(f"it needs the compiled search, and {cause}", place=option(keyword))
    can_prune = problem.game.is_plain and options.objective.minimize == "worst"
    if options.recording and not can_prune:
        raise UnsupportedError(f"it needs the compiled search for this problem, and {cause}", place=option("proof"))
    warn_of_slow_engine()
    if can_prune:
        return search_in_python(problem, clock, options)
    return replace(search_in_reference(problem, clock, options), engine="python")
