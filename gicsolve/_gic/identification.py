"""The general identification cost: the cheapest certificate of the hardest oracle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from math import log2
from typing import Any

from gicsolve._model.bounds import exhaustive_bound
from gicsolve._model.errors import InternalError, unknown_name
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, infinite_result, make_result
from gicsolve._model.statement import Statement
from gicsolve._solve.engines import cost_complexity, ratio_learner
from gicsolve._solve.incumbent import replay_in_time

from .branching import can_branch, upper_bounds
from .climb import climb
from .oracles import Hardest, OracleSearch

ENGINES = ("search", "cpsat")
# With at most 2^this oracles no strategy is consulted, so that a check of GIC ≤ CC compares independent numbers.
FEW_ORACLES_LOG2 = 12
ROUNDS_BEFORE_HELP = 2048  # of the loop, after which `_seek_help` runs; and again whenever the rounds have doubled
CLIMB_SHARE = 1 / 3  # of the time so far, for the local search that it makes
STRATEGY_SHARE = 1 / 6  # likewise, for its search for a strategy
ROUNDS_BEFORE_BRANCHING = 16
BRANCHING_TURNS = 8  # for each round of the loop


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)


def identification_cost(
    problem: Problem, clock: Clock, *, engine: str = "search", strategy_cost: Exact = INFINITY
) -> Result:
    """GIC, or GPIC under a partial goal, with the hardest oracle and its cheapest certificate.

    Against any oracle, the questions of a strategy are a certificate. So a strategy's worst case is an upper bound,
    at which the search may stop. `strategy_cost` is that of one which the caller has already.
    """
    check_engine(engine)
    statement = Statement.about("gic", problem)
    search = OracleSearch(problem, clock, engine)
    if not problem.game.strategies_bound_gic:
        strategy_cost = INFINITY
    upper_bound: Exact = INFINITY
    unsplittable = 0
    if sum(log2(len(answers)) for answers in search.choices) > FEW_ORACLES_LOG2:
        upper_bound = strategy_cost
        if upper_bound == INFINITY:
            upper_bound, unsplittable = greedy_bound(problem, clock)
    if not unsplittable:
        upper_bound = _run_rounds(search, upper_bound)
        if search.infinite:
            unsplittable = search.cover.left_by(range(len(problem.queries)))
    if unsplittable:
        oracle = name_oracle(problem, _oracle_that_keeps(search, unsplittable))
        return infinite_result(statement, problem, unsplittable, clock, engine=engine, oracle=oracle)
    if upper_bound == INFINITY:
        upper_bound = min(strategy_cost, exhaustive_bound(problem, clock.with_grace()))
    lower_bound = search.cost * problem.game.unit
    witness = checked_witness(problem, search.hardest) if search.hardest else {}
    return make_result(statement, lower_bound, upper_bound, problem.instance, clock, engine=engine, **witness)


def _run_rounds(search: OracleSearch, upper_bound: Exact) -> Exact:
    """Run the oracle loop until it ends, or meets the upper bound or a limit. Return the best upper bound."""
    unit = search.problem.game.unit
    branching: Iterator[int | None] = iter(())

    def is_settled() -> bool:
        return search.cost * unit == upper_bound or search.infinite

    try:
        for rounds, _ in enumerate(search.rounds(search.choices)):
            search.clock.report("gic", search.cost * unit, upper_bound)
            if rounds >= ROUNDS_BEFORE_HELP and rounds.bit_count() == 1:  # a power of two
                upper_bound = min(upper_bound, _seek_help(search))
            if rounds == ROUNDS_BEFORE_BRANCHING and search.engine == "search" and can_branch(search):
                branching = upper_bounds(search)
            for bound in islice(branching, BRANCHING_TURNS):
                if bound is not None:
                    upper_bound = min(upper_bound, bound * unit)
                if is_settled():
                    break
            if is_settled():
                break
    except Stopped:
        return upper_bound
    return search.cost * unit


def _oracle_that_keeps(search: OracleSearch, unsplittable: int) -> list[int]:
    """For each query, an answer that holds the whole set. That oracle has no certificate."""
    return [
        next(answer for answer in answers if not unsplittable & ~query.answers.mask(answer))
        for query, answers in zip(search.problem.queries, search.choices, strict=True)
    ]


def greedy_bound(problem: Problem, clock: Clock) -> tuple[Exact, int]:
    """Run the ratio learner. Return its worst case as an upper bound, and an unsplittable set or 0."""
    if clock.is_overdue:
        return INFINITY, 0
    greedy = ratio_learner(problem, clock.share(clock.seconds_left / 2, quiet=True))
    strategy = replay_in_time(problem, greedy.plan, clock) if problem.game.strategies_bound_gic else None
    return INFINITY if strategy is None else strategy.worst_cost, greedy.unsplittable


def _seek_help(search: OracleSearch) -> Exact:
    """For a loop that drags on: looks for a harder oracle, and returns the cost of the best strategy found."""
    clock = search.clock
    current = list(search.oracle)
    seconds = clock.seconds
    climb(search, seconds * CLIMB_SHARE)
    if search.infinite:
        return INFINITY
    search.adopt(enumerate(current))
    if not search.problem.game.strategies_bound_gic:
        return INFINITY
    return cost_complexity(search.problem, clock.aside(seconds * STRATEGY_SHARE), polish=False).upper_bound


def name_oracle(problem: Problem, oracle: Sequence[int]) -> dict[str, str]:
    """An oracle as the name of its answer to each query."""
    return {query.name: query.answers.names[answer] for query, answer in zip(problem.queries, oracle, strict=True)}


def checked_witness(problem: Problem, hardest: Hardest, alive: int | None = None) -> dict[str, Any]:
    """The oracle and its certificate in names, once it is checked that they finish `alive` at the stated cost."""
    assert hardest.bracket is not None
    chosen = sorted(hardest.bracket.chosen)
    left = problem.everything if alive is None else alive
    for query in chosen:
        left &= problem.queries[query].answers.mask(hardest.oracle[query])
    cost = problem.game.certificate_cost({query: hardest.oracle[query] for query in chosen})
    if not problem.rule.is_finished(left) or cost != hardest.bracket.upper_bound:
        raise InternalError("the certificate does not finish the goal at its stated cost")
    return {
        "oracle": name_oracle(problem, hardest.oracle),
        "certificate": tuple(problem.queries[query].name for query in chosen),
    }
