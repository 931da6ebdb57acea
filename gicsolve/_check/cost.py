"""Checks a proof from `solve`: steps that each prove a lower bound for a state, a strategy, and a conclusion."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf
from typing import Any

from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.game import Branch
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective, read_objective
from gicsolve._model.problem import Problem
from gicsolve._model.statement import Statement
from gicsolve._model.strategy import Strategy

from .fields import (
    Lines,
    Rejected,
    read,
    read_bound,
    read_final_step,
    read_new_number,
    read_numbers,
    read_set,
    read_state,
    require,
    require_numbers,
)
from .oracle import check_oracle
from .partitions import Partitions
from .position import LowerBound, Position
from .saved import ProofBody
from .split import check_relabel, check_split
from .strategies import check_strategy, check_unsplittable, upper_bound_from, upper_bound_without_strategy
from .sums import SumBound, check_sum
from .verdict import Proved


@dataclass
class _Steps:
    """What the steps so far have proved, by their numbers. Both kinds are numbered together."""

    worst: dict[int, LowerBound] = field(default_factory=dict)
    sums: dict[int, SumBound] = field(default_factory=dict)

    def __contains__(self, number: object) -> bool:
        return number in self.worst or number in self.sums


def check_cost_proof(problem: Problem, lines: Lines, clock: Clock, minimize: str = "worst") -> Proved:
    """Reads and checks the lines up to the conclusion."""
    steps = _Steps()
    strategy = None
    partitions = None
    if minimize == "average" and Partitions.apply_to(problem, clock.memory_bytes):
        partitions = Partitions(problem)
    body = ProofBody(lines, clock)
    for line in body:
        if "strategy" in line:
            strategy = check_strategy(problem, line["strategy"], clock)
            continue
        number = read_new_number(line, "step", steps)
        if line.get("rule") == "sum" and minimize != "worst":
            steps.sums[number] = _check_sum_step(problem, line, steps, partitions, clock, minimize)
        else:
            steps.worst[number] = check_step(problem, line, steps.worst, clock)
    return _conclude(problem, read_capped(body.conclusion, minimize), body.conclusion, steps, strategy, clock)


def read_capped(record: dict[str, Any], minimize: str) -> Objective:
    """Returns the objective, under the record's cap if it has one."""
    return read_objective(minimize, read(record, "cap", str) if "cap" in record else None)


def _read_first(record: dict[str, Any], problem: Problem) -> int | None:
    if "first" not in record:
        return None
    first = read(record, "first", int)
    require(0 <= first < len(problem.queries), "there is no such first query")
    return first


def check_step(problem: Problem, step: dict[str, Any], earlier: dict[int, LowerBound], clock: Clock) -> LowerBound:
    """Checks a step on the worst case."""
    claimed = LowerBound(read_state(step, problem), read_bound(step))
    if problem.game.greatest_debt(claimed.state) >= claimed.bound:
        return claimed
    require(not problem.rule.is_finished(claimed.state & problem.everything), "the step's set is finished")
    numbers = read_numbers(step, "children")
    require(all(number in earlier for number in numbers), "a child is not an earlier step")
    children = [earlier[number] for number in numbers]
    position = Position(problem, claimed.state, claimed.bound - 1, children, clock)
    rule = read(step, "rule", str)
    if rule == "count":
        require(position.is_too_hard(position.state, position.budget), "counting does not give the bound")
    elif rule == "split":
        check_split(position, step)
    elif rule == "relabel":
        check_relabel(position, step, children)
    elif rule == "oracle":
        check_oracle(position, step, earlier)
    else:
        raise Rejected(f"there is no rule {rule!r:.40}")
    return claimed


def _check_sum_step(
    problem: Problem, step: dict[str, Any], steps: _Steps, partitions: Partitions | None, clock: Clock, minimize: str
) -> SumBound:
    """Checks a step on the total or the size."""
    budget = read(step, "cap", int, problem.game.ceiling)
    cap = budget if "cap" in step else inf
    claimed = SumBound(read_state(step, problem), read_bound(step), cap, _read_first(step, problem))
    require(minimize == "size" or not problem.overlaps, "a total is no sum where answers overlap")
    if claimed.first is None:
        require(not problem.rule.is_finished(claimed.state & problem.everything), "the step's set is finished")
    numbers = read_numbers(step, "children")
    require(all(number in steps for number in numbers), "a child is not an earlier step")
    on_worst_case = [steps.worst[number] for number in numbers if number in steps.worst]
    on_sums = [steps.sums[number] for number in numbers if number in steps.sums]
    clock.check_time()
    if partitions and partitions.prove(step, claimed, on_sums):
        return claimed
    check_sum(Position(problem, claimed.state, budget, on_worst_case, clock), step, claimed, on_sums, minimize)
    return claimed


def _conclude(
    problem: Problem,
    objective: Objective,
    conclusion: dict[str, Any],
    steps: _Steps,
    strategy: Strategy | None,
    clock: Clock,
) -> Proved:
    """Works out the bounds that the lines prove, which the conclusion must state exactly."""
    first = _read_first(conclusion, problem)
    first_name = None if first is None else problem.queries[first].name
    number = read_final_step(conclusion, steps)
    worst_step = None if number is None else steps.worst.get(number)
    sum_step = None if number is None else steps.sums.get(number)
    worst_cases = _worst_case_bounds(problem, first, worst_step)

    lower_bound: Exact
    if "unsplittable" in conclusion:
        check_unsplittable(problem, read_set(conclusion, "unsplittable", problem), clock)
        lower_bound = INFINITY
    elif objective.minimize == "worst":
        # Under a first query, the conclusion may state the bound of any answer that holds the step's state.
        bounds = {show_exact(each * problem.game.unit): each for each in worst_cases}
        lower_bound = bounds.get(read(conclusion, "lower_bound", str), max(worst_cases)) * problem.game.unit
    else:
        lower_bound = _sum_bound(problem, objective, first, sum_step, max(worst_cases))
    if strategy:
        upper_bound = upper_bound_from(strategy, problem, objective, first_name)
    else:
        upper_bound = upper_bound_without_strategy(conclusion, problem, objective, first, clock)
    require_numbers(conclusion, lower_bound=lower_bound, upper_bound=upper_bound)
    statement = Statement.about(objective.quantity, problem, first=first_name, cap=objective.cap)
    return Proved(statement, lower_bound, upper_bound, strategy)


def _worst_case_bounds(problem: Problem, first: int | None, step: LowerBound | None) -> list[int]:
    """Lower bounds on the worst case: one for each answer to the first query that holds the step's state."""
    game = problem.game
    starts = [Branch(answer=0, price=0, state=game.start)] if first is None else game.branches(game.start, first)
    if step is None:
        return [max(start.price for start in starts)]
    bounds = [start.price + step.bound for start in starts if not step.state & ~start.state]
    require(bounds, "the step is not about an answer of the first query")
    return bounds


def _sum_bound(
    problem: Problem, objective: Objective, first: int | None, step: SumBound | None, least_worst_case: int
) -> Exact:
    """The lower bound on the average or the size. It is infinite if the worst case is shown to be above the cap."""
    cap = objective.scaled_cap(problem)
    if step is not None:
        cap_needed = inf if cap is None else min(cap, problem.game.ceiling)
        applies = step.cap >= cap_needed and step.first in (None, first) and not step.state & ~problem.game.start
        require(applies, "the step is not about the whole problem")
    if cap is not None and least_worst_case > cap:
        return INFINITY
    return (step.bound if step else 0) * objective.unit(problem)
