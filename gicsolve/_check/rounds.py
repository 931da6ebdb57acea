"""Checks a proof of the cost in rounds, or of the fixed-set cost, which is that of one round."""

from __future__ import annotations

from fractions import Fraction
from math import inf
from typing import Any

from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.price_kinds import check_prices
from gicsolve._model.problem import Problem
from gicsolve._model.statement import Statement

from .batch import RoundsBound, check_batch
from .cost import check_step
from .fields import Lines, read_final_step, read_new_number, read_set, require, require_numbers
from .position import LowerBound
from .results.queries import check_fixed_set
from .results.witness import Witness
from .saved import ProofBody
from .strategies import check_strategy, check_unsplittable
from .verdict import Proved


def check_rounds_proof(problem: Problem, lines: Lines, clock: Clock) -> Proved:
    return _check_lines(problem, Statement.about("cost_complexity", problem), lines, clock)


def check_fixed_set_proof(problem: Problem, lines: Lines, clock: Clock) -> Proved:
    check_prices(problem.instance, "fixed-set")
    return _check_lines(problem.as_fixed_set(), Statement.about("fixed-set", problem), lines, clock)


def _check_lines(problem: Problem, statement: Statement, lines: Lines, clock: Clock) -> Proved:
    """Reads and checks the lines up to the conclusion."""
    in_rounds: dict[int, RoundsBound] = {}  # what every step proves
    without_rounds: dict[int, LowerBound] = {}  # what those prove that know nothing of rounds
    strategy = None
    upper_bound: Exact = INFINITY
    body = ProofBody(lines, clock)
    for line in body:
        if statement.quantity == "fixed-set" and "queries" in line:
            upper_bound = check_fixed_set(Witness(problem, line, clock))
            continue
        if statement.quantity != "fixed-set" and "strategy" in line:
            strategy = check_strategy(problem, line["strategy"], clock)
            upper_bound = strategy.worst_cost
            continue
        number = read_new_number(line, "step", in_rounds)
        if line.get("rule") == "batch":
            in_rounds[number] = check_batch(problem, line, in_rounds, clock)
        else:
            # A strategy in rounds can be played one query at a time for no more, and pays for a round besides.
            state, bound = without_rounds[number] = check_step(problem, line, without_rounds, clock)
            in_rounds[number] = RoundsBound(state, inf, bound + problem.game.round_cost)
    lower_bound = _lower_bound(problem, body.conclusion, in_rounds, clock)
    require_numbers(body.conclusion, lower_bound=lower_bound, upper_bound=upper_bound)
    return Proved(statement, lower_bound, upper_bound, strategy)


def _lower_bound(problem: Problem, conclusion: dict[str, Any], steps: dict[int, RoundsBound], clock: Clock) -> Exact:
    require(conclusion.keys().isdisjoint(("first", "cap")), "there is no first query and no cap in rounds")
    if "unsplittable" in conclusion:
        check_unsplittable(problem, read_set(conclusion, "unsplittable", problem), clock)
        return INFINITY
    number = read_final_step(conclusion, steps)
    if number is None:
        return Fraction(0)
    require(steps[number].rounds >= (problem.rounds or inf), "the conclusion's step is about fewer rounds")
    return steps[number].bound * problem.game.unit
