"""Starts a session of `play`: checks its options, and chooses who advises it."""

from __future__ import annotations

from gicsolve._io.first_query import first_query
from gicsolve._io.load import Source, load
from gicsolve._learners.adviser import Adviser
from gicsolve._learners.chance_adviser import ChanceAdviser
from gicsolve._learners.item_adviser import ItemAdviser
from gicsolve._model.arguments import read_number
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.errors import TooLarge
from gicsolve._model.exact import Number
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance
from gicsolve._model.item_instance import ItemInstance, with_list
from gicsolve._model.limits import LIMIT_WORDS, Clock, Limits, Stopped
from gicsolve._model.objective import read_objective
from gicsolve._model.problem import Problem
from gicsolve._solve.api import choose_job
from gicsolve._solve.items.job import bare_problem, is_small, list_needer, with_standard_first
from gicsolve._solve.jobs.chance import read_statement
from gicsolve._solve.jobs.job import check_repeat
from gicsolve._solve.options import SolveOptions

from .session import Session


def play(
    source: Source,
    *,
    goal: Goal | None = None,
    limits: Limits | None = None,
    first: str | None = None,
    minimize: str = "worst",
    cap: Number | None = None,
    errors: int = 0,
    repeat: bool = False,
    rounds: int | None = None,
    round_cost: Number | None = None,
    confidence: Number | None = None,
    error_cost: Number | None = None,
    flip: Number | None = None,
) -> Session:
    """A session that asks, at every turn, a best question from there on: by default, one of least worst-case cost.

    `limits` hold for each question's search, and the other options are those of `solve`. Once the cap is out of reach,
    the session keeps to the lowest that is not. Once the goal is, it narrows the candidates as far as it can.
    With a chance of error it ends with the likeliest result, and a skipped test does not raise its budget.

    >>> session = play("thresholds:n=3")
    >>> session.question, session.answers
    ('x2', ('0', '1'))
    >>> session.answer(1)
    >>> session.question, len(session.candidates)
    ('x1', 2)
    """
    options = SolveOptions(
        goal=goal,
        limits=limits,
        first=first,
        minimize=minimize,
        cap=cap,
        errors=errors,
        repeat=repeat,
        rounds=rounds,
        round_cost=round_cost,
        confidence=confidence,
        error_cost=error_cost,
        flip=flip,
    )
    choose_job(options.settings())  # which refuses what does not combine
    may_guess = minimize == "error" or (confidence, error_cost, flip) != (None, None, None)
    make_adviser = _chance_adviser if may_guess else _adviser
    instance, clock = load(source), Clock(limits)
    try:
        return Session(make_adviser(instance, options, clock), clock)
    except Stopped:
        cause = f"preparing the questions and the goal was {LIMIT_WORDS[clock.stopped_by]}"
        raise TooLarge(cause, place=instance.name) from None


def _adviser(instance: Instance, options: SolveOptions, clock: Clock) -> Adviser:
    check_repeat(options)
    objective = read_objective(options.minimize, options.cap, options.errors)
    round_cost = None if options.round_cost is None else read_number(options.round_cost, "round_cost")
    if isinstance(instance, ItemInstance):
        needer = list_needer(instance, options)
        may_run_out = bool(options.errors) and not options.repeat  # of queries; only the list shows how far those go
        if needer is None and not is_small(instance, options) and not (may_run_out and instance.can_be_listed):
            return ItemAdviser(instance, bare_problem(instance, options), objective)
        options = with_standard_first(instance, options)
        instance = with_list(instance, needer or "play")
    problem = Problem.of(instance, options.goal, clock).with_errors(options.errors, options.repeat)
    problem = problem.in_rounds(options.rounds, round_cost)
    if objective.minimize == "size":
        problem = problem.by_questions()
    return Adviser(problem, objective, first_query(problem.instance, options.first))


def _chance_adviser(instance: Instance, options: SolveOptions, clock: Clock) -> Adviser:
    if isinstance(instance, ItemInstance):
        instance = with_list(instance, "a chance of error")
    statement = read_statement(instance, options)
    problem = Problem.of(instance, options.goal, clock)
    with_chances = ChanceProblem.of(problem, statement.flip, options.repeat, statement.error_cost)
    return ChanceAdviser(with_chances, statement, clock)
