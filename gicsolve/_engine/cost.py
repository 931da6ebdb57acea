"""Cost complexity: picks the engine, and turns its bounds and plan into a checked result."""

from __future__ import annotations

from .._model.limits import Budget, Stopped
from .._model.problem import Problem
from .._model.result import Result, infinite_result, make_result
from .._model.strategy import replay
from .cost_greedy import Greedy, greedy_in_python
from .cost_reference import check_reference_size, solve_by_definition
from .cost_twin import Twin


def ratio_learner(problem: Problem, budget: Budget) -> Greedy:
    return greedy_in_python(problem, budget)


def cost_complexity(
    problem: Problem, budget: Budget, *, engine: str = "search", polish: bool = True, first: int | None = None
) -> Result:
    if engine == "reference":
        check_reference_size(problem)
    greedy = greedy_in_python(problem, budget, first)
    if greedy.unsplittable:
        return infinite_result("cost_complexity", problem, greedy.unsplittable, budget)
    unit = problem.scaled_costs[1]
    if greedy.plan is None:
        return make_result("cost_complexity", 0 * unit, float("inf"), problem.size, budget)
    strategy = replay(problem, greedy.plan)
    ratio, lower = strategy.worst_cost, 0
    try:
        if engine == "reference":
            lower, best = solve_by_definition(problem, budget, first)
            strategy = replay(problem, best)
        else:
            for lower, plan in Twin(problem, budget).improve(int(ratio / unit), first):  # noqa: B007
                strategy = replay(problem, plan) if plan else strategy
    except Stopped:
        pass
    extra = {"strategy": strategy, "ratio_learner_cost": ratio, "goal": problem.goal, "engine": engine}
    return make_result("cost_complexity", lower * unit, strategy.worst_cost, problem.size, budget, **extra)
