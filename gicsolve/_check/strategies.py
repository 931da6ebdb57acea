"""The two witnesses that need no rule: a strategy, which bounds a cost from above, and an unsplittable set."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gicsolve._model.bounds import exhaustive_bound
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._model.saved_strategy import plan_from_json, problem_for
from gicsolve._model.strategy import Strategy

from .fields import read, read_exact_bound, require


def check_strategy(problem: Problem, data: Any, clock: Clock, *, partial: bool = False) -> Strategy:
    """Replays a strategy in its JSON form.

    A leaf that lists concepts or classes must list all that reach it. Under a goal of outputs, any output that it names
    must be acceptable for all of them.
    """
    problem = problem_for(problem, data)
    plan = plan_from_json(problem, data)
    instance = problem.instance

    def check_leaf(step: int, alive: Sequence[int]) -> None:
        clock.step()
        number = node_of_step(data, step)
        leaf = data["nodes"][number]
        names = set(map(str, read(leaf, "concepts", list, [])))
        classes = set(map(str, read(leaf, "classes", list, [])))
        if "output" in leaf and problem.goal.asks_for_output:
            output = read(leaf, "output", str)
            accepting = problem.accepting(output)
            for h in alive:
                fault = f"node {number} gives {output!r:.40}, which is not acceptable for {instance.concepts[h]!r}"
                require(accepting >> h & 1, fault)
        for h in alive:
            fault = f"node {number} does not name {instance.concepts[h]!r}, which reaches it"
            if "concepts" in leaf:
                require(not names.isdisjoint(instance.merged_names[h]), fault)
            if "classes" in leaf:
                require(instance.classes and instance.classes[h] in classes, fault)

    return replay(problem, plan, clock, check_leaf, partial=partial)


def node_of_step(data: dict[str, Any], step: int) -> int:
    """Returns the number of the saved node that a step of its plan stands for. Step 0 is a copy of the root."""
    return step - 1 if step else int(data["root"])


def upper_bound_from(strategy: Strategy, problem: Problem, objective: Objective, first: str | None) -> Exact:
    """Returns the strategy's value, once it is checked that it keeps to the cap and to any forced first query."""
    require(first is None or strategy.nodes[0].query == first, "the strategy starts with another query")
    if objective.cap == "best":  # the strategy may be above the least worst case, which is not known
        return INFINITY
    require(objective.admits(strategy), "the strategy breaks the cap")
    return objective.value_of(problem, strategy)


def upper_bound_without_strategy(
    record: dict[str, Any], problem: Problem, objective: Objective, first: int | None, clock: Clock
) -> Exact:
    """Returns the record's upper bound on the worst case if asking everything costs no more, and otherwise infinity."""
    stated = read_exact_bound(record, "upper_bound")
    if stated == INFINITY or objective.minimize != "worst" or problem.is_in_rounds:
        return INFINITY
    exhaustive = exhaustive_bound(problem, clock, first)
    clock.check_time()  # a limit also makes that bound infinite, and is no fault of the file
    return stated if stated >= exhaustive else INFINITY


def check_unsplittable(problem: Problem, concepts: int, clock: Clock) -> None:
    """The teacher must be able to keep this unfinished set alive for ever, which makes the cost infinite."""
    require(not problem.rule.is_finished(concepts), "the unsplittable set is finished")
    require(problem.game.can_keep(concepts, clock.step), "some query splits the set")
