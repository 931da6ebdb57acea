"""The engines in Python: the reference recursions, and a plain search for when the kernel cannot be used."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import TypeAlias

from gicsolve._model.bounds import counting_bound
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._model.strategy import Plan, plan_from_policy

from .greedy import greedy_in_python
from .kernel_problem import why_no_kernel
from .reference import check_reference_size, least_sum, least_total_with_overlap, least_worst_case
from .search_options import SearchOptions, Solution, report_progress

Question: TypeAlias = tuple[int, int]  # a version space and an allowance
Cost: TypeAlias = int


def warn_of_slow_engine() -> None:
    warnings.warn(f"{why_no_kernel()}, so this runs on the slow engine, in Python", RuntimeWarning, stacklevel=3)


def counted_solution(problem: Problem, clock: Clock, options: SearchOptions) -> Solution:
    """Return what counting alone says, for a run that is stopped before its engine says anything.

    A proof has a step for that only for the worst case at plain prices, so otherwise it must do with a bound of 0.
    """
    game, minimize = problem.game, options.objective.minimize
    nothing = Solution(seconds=clock.seconds)
    if not problem.queries or problem.rule.is_finished(problem.everything):
        return nothing
    if options.recording and not (game.is_plain and minimize == "worst" and options.first is None):
        return nothing
    depth, core = counting_bound(problem, problem.everything)
    cheapest = min(game.base_costs)
    if minimize == "size":
        # The core of a depth of 1 need not consist of rivals, but any unfinished set needs two leaves.
        leaves = core.bit_count() // problem.rule.survivors if depth > 1 else 2
        return replace(nothing, lower_bound=max(1, (leaves - 1) // (problem.most_answers - 1)))
    if minimize == "average":
        return nothing if game.answer_extras else replace(nothing, lower_bound=sum(problem.weights) * cheapest)

    def write_steps(write: Callable[[bytes], object]) -> int:
        write(_proof_line(1, "count", core, depth * cheapest, []))
        return 1

    return replace(nothing, lower_bound=depth * cheapest, write_steps=write_steps if cheapest else None)


def _proof_line(number: int, rule: str, concept_mask: int, bound: Cost, children: list[int]) -> bytes:
    step = {"step": number, "rule": rule, "set": f"{concept_mask:x}", "bound": bound, "children": children}
    return json.dumps(step, separators=(",", ":")).encode() + b"\n"


def _start_greedily(problem: Problem, clock: Clock, options: SearchOptions) -> tuple[Solution, Cost | None]:
    """Return the ratio learner's plan with the counting bound, and that plan's worst case if there is a plan."""
    greedy = greedy_in_python(problem, clock, options.first)
    solution = replace(counted_solution(problem, clock, options), plan=greedy.plan, unsplittable=greedy.unsplittable)
    if greedy.plan is None:
        return solution, None
    cost = int(replay(problem, greedy.plan).worst_cost / problem.game.unit)
    return replace(solution, is_finite=True, greedy_cost=cost if greedy.exact else None), cost


def search_in_reference(problem: Problem, clock: Clock, options: SearchOptions) -> Solution:
    """Solve by the definitions, or refuse a problem that is too large for them."""
    check_reference_size(problem)
    solution, _ = _start_greedily(problem, clock, options)
    if solution.is_finite:
        with suppress(Stopped):
            for better in _recursions(problem, clock, options, solution):
                solution = better
    return replace(solution, engine="reference", seconds=clock.seconds)


def _recursions(problem: Problem, clock: Clock, options: SearchOptions, solution: Solution) -> Iterator[Solution]:
    """Yield the solution again after each recursion that the objective takes. The cost must be finite."""
    objective, first = options.objective, options.first
    cap = objective.scaled_cap(problem)
    if objective.minimize == "worst" or objective.cap is not None:
        worst, plan = least_worst_case(problem, clock, first)
        if objective.minimize == "worst":
            yield replace(solution, lower_bound=worst, plan=plan)
            return
        if cap is None:
            cap = worst
        if cap < worst:
            yield replace(solution, lower_bound=None)
            return
        solution = replace(solution, plan=plan, cap=cap)
        yield solution
    limit = inf if cap is None else cap
    if objective.minimize == "average" and problem.overlaps:
        value, plan = least_total_with_overlap(problem, clock, first, limit)
    else:
        value, plan = least_sum(problem, clock, first, limit, by_size=objective.minimize == "size")
    yield replace(solution, lower_bound=value, plan=plan)


def search_in_python(problem: Problem, clock: Clock, options: SearchOptions) -> Solution:
    """Solve for the worst case at plain prices, by `PythonSearch`."""
    solution, greedy_cost = _start_greedily(problem, clock, options)
    if greedy_cost is not None:
        search = PythonSearch(problem, clock, recording=options.recording)
        with suppress(Stopped):
            for lower_bound, plan in search.improve(greedy_cost, options.first):
                solution = replace(solution, lower_bound=lower_bound, write_steps=search.write_steps)
                if plan is not None:
                    solution = replace(solution, plan=plan)
                report_progress(problem, clock, options.objective, lower_bound, greedy_cost)
    return replace(solution, engine="python", seconds=clock.seconds)


class PythonSearch:
    """Asks whether a version space can be finished within an allowance, and prunes by counting and by subsets.

    The problem must have plain prices and a finite cost. The methods raise Stopped at a limit.
    """

    def __init__(self, problem: Problem, clock: Clock, *, recording: bool = False):
        self.problem = problem
        self.clock = clock
        self.costs = problem.game.base_costs
        self.masks = [[mask for mask in query.answers.masks if mask] for query in problem.queries]
        self.cheapest = min(self.costs, default=1)
        self.memory = MemoryWatch(clock)
        self.most_entries = inf  # of a memo; it is set when the memory is first found full
        self.steps: list[bytes] | None = [] if recording else None  # step i has the number i + 1
        self.refutation = 0  # the step behind the latest reply that was a lower bound
        self.conclusion = 0  # the step behind the latest bound that `improve` gave
        self.lower: dict[int, tuple[Cost, int]] = {}  # a proved lower bound, and its step
        self.upper: dict[int, tuple[Cost, int]] = {}  # a cost that can be met, and the query to start with

    def improve(self, upper_bound: Cost, first: int | None) -> Iterator[tuple[Cost, Plan | None]]:
        """Yield rising lower bounds. If the optimum is below `upper_bound`, the last comes with its plan."""
        roots = [self.problem.everything] if first is None else self.masks[first]
        paid = 0 if first is None else self.costs[first]
        bound = 0
        for root in roots:
            while paid + bound < upper_bound:
                found = self.settle(root, bound)
                if found <= bound:
                    break
                bound, self.conclusion = found, self.refutation
                yield paid + bound, None
        yield paid + bound, self._plan(roots, bound, first) if paid + bound < upper_bound else None

    def _plan(self, roots: list[int], allowance: Cost, first: int | None) -> Plan:
        """Return a plan that finishes each root within the allowance.

        The memo may have been cleared, so each version space is settled again, within the least that is left for it.
        """
        chosen: dict[int, tuple[Cost, int]] = {}
        pending = [(root, allowance) for root in roots]
        while pending:
            space, left = pending.pop()
            if self.problem.rule.is_finished(space) or chosen.get(space, (inf,))[0] <= left:
                continue
            self.settle(space, left)
            cost, query = chosen[space] = self.upper[space]
            pending += [(space & mask, cost - self.costs[query]) for mask in self.masks[query]]
        return plan_from_policy(self.problem, lambda space: chosen[space][1], first)

    def settle(self, space: int, allowance: Cost) -> Cost:
        """Return an upper bound within the allowance, or a lower bound above it. Deep sets need a stack of our own."""
        stack = [self._visit(space, allowance)]
        reply: Cost | None = None
        while stack:
            try:
                stack.append(self._visit(*stack[-1].send(reply)))  # type: ignore[arg-type]
                reply = None
            except StopIteration as done:
                stack.pop()
                reply = done.value
        assert reply is not None
        return reply

    def write_steps(self, write: Callable[[bytes], object]) -> int:
        for step in (self.steps or [])[: self.conclusion]:
            write(step)
        return self.conclusion

    def _refute(self, space: int, bound: Cost, rule: str, core: int, children: list[int]) -> Cost:
        """Note a lower bound, with the step that proves it on the subset `core`, and return it."""
        if self.steps is not None:
            self.refutation = len(self.steps) + 1
            self.steps.append(_proof_line(self.refutation, rule, core, bound, children))
        self.lower[space] = bound, self.refutation
        return bound

    def _keep_within_memory(self) -> None:
        """Clear the memos whenever they are as large as when the memory was first full. A proof cannot be cleared."""
        entries = len(self.lower) + len(self.upper)
        if self.steps is not None:
            self.memory.check()
        elif self.most_entries == inf and self.memory.is_full():
            self.most_entries = entries
        if entries > self.most_entries:
            self.lower.clear()
            self.upper.clear()

    def _visit(self, space: int, allowance: Cost) -> Generator[Question, Cost, Cost]:
        """The recursion behind `settle`. It yields a question about a part, and is sent the reply."""
        if self.problem.rule.is_finished(space):
            return 0
        if space in self.upper and self.upper[space][0] <= allowance:
            return self.upper[space][0]
        if space in self.lower and self.lower[space][0] > allowance:
            bound, self.refutation = self.lower[space]
            return bound
        self.clock.step()
        self._keep_within_memory()
        depth, core = counting_bound(self.problem, space)
        if depth * self.cheapest > allowance:
            return self._refute(space, depth * self.cheapest, "count", core, [])
        size = space.bit_count()
        moves = []  # by their price for each concept that they are sure to remove
        for query, masks in enumerate(self.masks):
            parts = sorted((part for mask in masks if (part := space & mask)), key=int.bit_count, reverse=True)
            if parts[0] != space:
                moves.append((self.costs[query] * size // (size - parts[0].bit_count()), query, parts))
        moves.sort()
        bounds, children = [], []
        for _, query, parts in moves:
            left, worst = allowance - self.costs[query], 0
            for part in parts:
                if worst <= left:
                    worst = max(worst, (yield part, left))
            if worst <= left:
                self.upper[space] = self.costs[query] + worst, query
                return self.costs[query] + worst
            if worst > allowance:  # a subset is too hard already, and cost complexity is monotone
                self.lower[space] = worst, self.refutation
                return worst
            bounds.append(self.costs[query] + worst)
            if worst:
                children.append(self.refutation)
        return self._refute(space, min(bounds), "split", space, children)
