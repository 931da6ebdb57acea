"""What a job of `solve` is, and the first steps that most jobs share."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple, TypeAlias

from gicsolve._check.header import with_empty_proof
from gicsolve._io.first_query import first_query
from gicsolve._model.arguments import read_number
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.groups import ambiguity_groups
from gicsolve._model.instance import Instance
from gicsolve._model.limits import LIMIT_WORDS, Clock, Stopped
from gicsolve._model.objective import read_objective
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, unstarted_result
from gicsolve._model.spelling import option
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.search_options import SearchOptions

Run: TypeAlias = Callable[[Instance, SolveOptions, Clock], Result]
RunOnProblem: TypeAlias = Callable[[Problem, SolveOptions, SearchOptions, Clock], Result]


class Job(NamedTuple):
    """One kind of question that `solve` answers.

    Settings are written as `SolveOptions.settings` gives them. Any that a job does not list is refused by name.
    """

    asked_by: str | None  # the setting that asks for this job, or None for the default job
    accepts: frozenset[str]
    run: Run

    def takes(self, setting: str) -> bool:
        return setting == self.asked_by or setting in self.accepts


def on_problem(run: RunOnProblem, minimize: str | None = None) -> Run:
    """Turn a job on a `Problem` into one on an instance. `minimize` is the objective that the job implies, if any.

    This handles the goal, the errors, the rounds and `groups`, and reads the options that the search itself handles.
    """

    @wraps(run)
    def run_on_instance(instance: Instance, options: SolveOptions, clock: Clock) -> Result:
        objective = read_objective(minimize or options.minimize, options.cap, options.errors)
        check_repeat(options)
        round_cost = None if options.round_cost is None else read_number(options.round_cost, "round_cost")
        try:
            problem = Problem.of(instance, options.goal, clock).with_errors(options.errors, options.repeat)
        except Stopped:
            conditions: dict[str, Any] = {"first": options.first, "cap": objective.cap}
            conditions |= {"rounds": options.rounds, "round_cost": round_cost}
            if options.errors:
                conditions |= {"errors": options.errors, "repeat": options.repeat}
            result = unstarted_result(objective.quantity, instance, options.goal, clock, **conditions)
            return with_empty_proof(result, options.proof)
        problem = problem.in_rounds(options.rounds, round_cost)
        if objective.minimize == "size":
            problem = problem.by_questions()
        search_options = SearchOptions(
            first=first_query(problem.instance, options.first),
            recording=options.proof is not None,
            stats=options.stats,
            checkpoint=options.checkpoint,
            scheduler=options.scheduler,
            objective=objective,
        )
        groups = _list_groups(problem, clock) if options.groups else None
        result = run(problem, options, search_options, clock)
        return replace(result, groups=groups, seconds=clock.seconds, nodes=clock.nodes)

    return run_on_instance


def check_repeat(options: SolveOptions) -> None:
    """Refuse repeats where every answer is sure, as they could not help."""
    if options.repeat and not options.errors:
        raise UnsupportedError(f"it needs {option('errors')}", place=option("repeat"))


def _list_groups(problem: Problem, clock: Clock) -> tuple[tuple[str, ...], ...] | None:
    """Return the ambiguity groups, or warn and return None if they take over half of the time."""
    share = clock.aside(clock.seconds_left / 2)
    try:
        return ambiguity_groups(problem, share)
    except Stopped:
        warnings.warn(f"listing the groups was {LIMIT_WORDS[share.stopped_by]}", RuntimeWarning, stacklevel=2)
        return None
