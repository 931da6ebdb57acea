"""Checks a proof of cost complexity: steps that each prove a lower bound for a set, a strategy, and a conclusion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._model.exact import INFINITY, Exact, show_exact
from .._model.limits import Budget
from .._model.problem import Problem
from .._model.strategy import Strategy, plan_from_json, replay
from .check_oracle import check_oracle
from .check_space import Fact, Space
from .check_split import check_split
from .file import Rejected, read, read_numbers, read_set, require


def check_cost_proof(problem: Problem, lines: Iterator[Any], clock: Budget) -> tuple[Exact, Exact, str | None]:
    """Reads up to the conclusion. Returns both bounds, and the query that they assume is asked first, if any."""
    facts: dict[int, Fact] = {}
    strategy = None
    for line in lines:
        clock.step()
        require(isinstance(line, dict), "expected a JSON object")
        if "conclusion" in line:
            return _conclude(problem, read(line, "conclusion", dict), facts, strategy)
        if "strategy" in line:
            strategy = check_strategy(problem, line["strategy"])
        else:
            require(read(line, "step", int) not in facts, "a step's number is used twice")
            facts[line["step"]] = _check_step(problem, line, facts, clock)
    raise Rejected("the file ends before its conclusion")


def _check_step(problem: Problem, step: dict[str, Any], facts: dict[int, Fact], clock: Budget) -> Fact:
    fact = Fact(read_set(step, "set", problem), read(step, "bound", int))
    require(fact.bound > 0 and not problem.is_finished(fact.concepts), "the set is finished, or the bound is 0")
    children = read_numbers(step, "children")
    require(all(child in facts for child in children), "a child is not an earlier step")
    space = Space(problem, fact.concepts, fact.bound - 1, [facts[child] for child in children], clock)
    rule = read(step, "rule", str)
    if rule == "count":
        require(space.too_hard(fact.concepts, space.budget), "counting does not give the bound")
    elif rule == "split":
        check_split(space, step)
    elif rule == "oracle":
        check_oracle(space, step, facts)
    else:
        raise Rejected(f"there is no rule {rule!r:.40}")
    return fact


def check_strategy(problem: Problem, data: Any) -> Strategy:
    """Replays a strategy in its JSON form. A leaf that lists concepts or classes must list all that reach it."""
    plan = plan_from_json(problem, data)
    instance = problem.instance

    def check_leaf(step: int, alive: Sequence[int]) -> None:
        number = step - 1 if step else data["root"]
        leaf = data["nodes"][number]
        for h in alive:
            named = "concepts" not in leaf or any(n in read(leaf, "concepts", list) for n in instance.merged_names[h])
            classed = "classes" not in leaf or (instance.classes and instance.classes[h] in read(leaf, "classes", list))
            require(named and classed, f"node {number} does not name {instance.concepts[h]!r}, which reaches it")

    return replay(problem, plan, check_leaf)


def check_unsplittable(problem: Problem, conclusion: dict[str, Any]) -> None:
    """The teacher can keep this unfinished set alive for ever, so the cost is infinite."""
    concepts = read_set(conclusion, "unsplittable", problem)
    require(not problem.is_finished(concepts), "the unsplittable set is finished")
    for query in problem.queries:
        require(any(not concepts & ~answer for answer in query.answers.masks), f"query {query.name!r} splits the set")


def check_claim(conclusion: dict[str, Any], lower_bound: Exact, upper_bound: Exact) -> None:
    for key, bound in (("lower_bound", lower_bound), ("upper_bound", upper_bound)):
        claimed = read(conclusion, key, str)
        require(claimed == show_exact(bound), f'"{key}" is {claimed!r:.40}, but the proof gives {show_exact(bound)}')


def _conclude(
    problem: Problem, conclusion: dict[str, Any], facts: dict[int, Fact], strategy: Strategy | None
) -> tuple[Exact, Exact, str | None]:
    costs, unit = problem.scaled_costs
    roots: Sequence[int] = [problem.everything]
    paid, first = 0, None
    if "first" in conclusion:
        index = read(conclusion, "first", int)
        require(0 <= index < len(costs), "there is no such first query")
        roots, paid, first = problem.queries[index].answers.masks, costs[index], problem.queries[index].name
        require(not strategy or strategy.nodes[0].query == first, "the strategy starts with another query")
    lower_bound: Exact = paid * unit
    if "unsplittable" in conclusion:
        check_unsplittable(problem, conclusion)
        lower_bound = INFINITY
    elif "step" in conclusion:
        require(read(conclusion, "step", int) in facts, "the conclusion's step is missing")
        fact = facts[conclusion["step"]]
        require(any(not fact.concepts & ~root for root in roots), "the step is not about an answer of the first query")
        lower_bound = (paid + fact.bound) * unit
    upper_bound = strategy.worst_cost if strategy else INFINITY
    check_claim(conclusion, lower_bound, upper_bound)
    return lower_bound, upper_bound, first
