"""Questions that range over budgets: the least that meets an error, and the least error at each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Stopped

from .api import Solver
from .floor import can_attain, floor_with_repeats
from .task import Optimum, Task, Threshold

# Efforts are in the kernel's ticks, of about a nanosecond.
FIRST_EFFORT = 2_000_000  # for each budget that is tried; it doubles in each round
LAST_EFFORT = 2_000_000_000  # for the error or the floor, once the cost is settled
MOST_UNDECIDED = 3  # budgets that a round tries in vain, while it doubles them to find a first strategy
MOST_CURVE_STRIDES = 32  # in which a curve goes from the budget 0 up to the cap


class LeastCost(NamedTuple):
    """Bounds on the least budget. Either may be INFINITY."""

    lower_bound: float
    upper_bound: float
    witness: Optimum | None = None  # of a finite upper bound
    floor: Optimum | None = None  # bounds on the error that no budget gets below, if the cost is infinite


def least_cost(
    solver: Solver, error: Fraction, report: Callable[[float, float], None], *, seeks_least_error: bool = True
) -> LeastCost:
    """Return the least budget whose least error is at most `error`. `report` is told the bounds as they close.

    With `seeks_least_error`, a little more time goes to the least error at that budget, or to the floor.
    """
    search = _BudgetSearch(solver, Threshold(error), report)
    with suppress(Stopped):
        search.run()
    if seeks_least_error:
        with suppress(Stopped):
            search.finish()
    if search.lower_bound == INFINITY:
        return LeastCost(INFINITY, INFINITY, floor=search.floor)
    return LeastCost(search.lower_bound, search.upper_bound, search.witness)


class _BudgetSearch:
    """A bisection in which a budget may stay undecided. Each round gives the tasks more effort."""

    def __init__(self, solver: Solver, threshold: Threshold, report: Callable[[float, float], None]):
        self.solver, self.threshold, self.report = solver, threshold, report
        self.lower_bound: float = 0
        self.upper_bound: float = INFINITY
        self.witness: Optimum | None = None
        self.floor: Optimum | None = None
        self.greatest = solver.greatest_budget  # that is worth trying
        self.tasks: dict[int, Task] = {}
        self.effort = FIRST_EFFORT

    def run(self) -> None:
        """Close the bounds. Raises Stopped at a limit, or if even the most repeats that are allowed are not enough."""
        self._look_at_floor()
        while self.lower_bound < self.upper_bound:
            if self.lower_bound > self.greatest:
                if self.solver.game.repeats_help:
                    self.solver.clock.note("size")
                    raise Stopped
                self.lower_bound = INFINITY
            elif self.upper_bound == INFINITY:
                self._find_any()
            else:
                self._bisect()

    def _look_at_floor(self) -> None:
        """Worlds that no test tells apart set a floor, which repeats approach and need not reach."""
        solver, error = self.solver, self.threshold.value
        floor = self.floor = floor_with_repeats(solver)
        if error < floor.lower_bound:
            self.lower_bound = INFINITY
        elif error == floor.lower_bound and not solver.game.is_sure:
            if solver.weights is None and error > 0:
                self.greatest = solver.game.total_price  # beyond that, a search might never end
            elif not can_attain(solver):
                self.lower_bound = INFINITY

    def _find_any(self) -> None:
        """Try growing budgets. Without repeats the last is the greatest, which alone can show that none is enough."""
        budget, undecided = int(self.lower_bound), 0
        while undecided < MOST_UNDECIDED or not self.solver.game.repeats_help:
            if undecided >= MOST_UNDECIDED:
                budget = self.greatest
            if not self._decides(budget):
                undecided += 1
            if self.upper_bound < INFINITY or self.lower_bound > self.greatest:
                return
            if budget == self.greatest:
                break
            budget = min(max(budget + budget // 2, budget + self.solver.cheapest, budget + 1), self.greatest)
        self.effort *= 2

    def _bisect(self) -> None:
        """Try the middle budget. If that stays undecided, try others that may be easier, and else raise the effort."""
        lower, upper = int(self.lower_bound), int(self.upper_bound)
        middle = (lower + upper - 1) // 2
        budgets = [middle, upper - 1, (middle + upper) // 2, (lower + middle) // 2]
        if not any(self._decides(budget) for budget in budgets):
            self.effort *= 2

    def _decides(self, budget: int) -> bool:
        """Work on a budget with this round's effort. If that decides it, move a bound."""
        if budget not in self.tasks:
            self.tasks[budget] = self.solver.task(budget, self.threshold)
        task = self.tasks[budget]
        task.run(self.effort)
        if self.threshold.admits(task.upper_bound):
            self.witness = task.optimum()
            self.upper_bound = self.witness.worst_cost
        elif not self.threshold.admits(task.lower_bound):
            self.lower_bound = budget + 1
        else:
            return False
        self.report(self.lower_bound, self.upper_bound)
        return True

    def finish(self) -> None:
        """Spend a little on the least error at the least cost; or, if there is none, on the floor without repeats."""
        if self.lower_bound < self.upper_bound:
            return
        is_finite = self.upper_bound < INFINITY
        if not is_finite and (self.solver.game.repeats_help or self.solver.game.is_sure):
            return
        budget = int(self.upper_bound) if is_finite else self.solver.greatest_budget
        task = self.tasks.get(budget) or self.solver.task(budget)
        task.threshold = None
        try:
            task.run(task.work + LAST_EFFORT)
        finally:
            found = task.optimum()
            if self.witness is not None and found.upper_bound <= self.witness.upper_bound:
                self.witness = found
            elif not is_finite and self.floor is not None:
                self.floor = found._replace(lower_bound=max(found.lower_bound, self.floor.lower_bound))


class Curve(NamedTuple):
    points: Sequence[Optimum]  # by rising worst cost and falling error
    lower_bound: Fraction  # on the least error within the cap
    prior: Sequence[int]  # that gives it
    is_complete: bool


def error_curve(solver: Solver, cap: int | None) -> Curve:
    """Return the least errors at those budgets up to the cap at which they fall."""
    cap = solver.useful_budget(cap)
    tasks = {cap: solver.task(cap)}
    is_complete = False
    with suppress(Stopped):
        _trace_curve(solver, cap, tasks)
        is_complete = True
    points: list[Optimum] = []
    optima = [task.optimum() for task in tasks.values()]
    for found in sorted(optima, key=lambda each: (each.worst_cost, each.upper_bound)):
        if not points or found.upper_bound < points[-1].upper_bound:
            points.append(found)
    at_cap = tasks[cap].optimum()
    return Curve(points, at_cap.lower_bound, at_cap.prior, is_complete)


def _trace_curve(solver: Solver, cap: int, tasks: dict[int, Task]) -> None:
    """Go up in strides, as small budgets are settled soonest. Below each, find the budgets at which the error falls."""
    stride = max(solver.cheapest, cap // MOST_CURVE_STRIDES, 1)
    marks = [*range(0, cap, stride), cap]

    def task_at(budget: int) -> Task:
        if budget not in tasks:
            tasks[budget] = solver.task(budget)
        return tasks[budget]

    for mark in marks:  # so that a run which is stopped has a strategy for each
        task_at(mark).run(FIRST_EFFORT)
        if tasks[mark].upper_bound == 0:
            break
    settled = -1
    for mark in marks:
        budget = mark
        while budget > settled:
            task_at(budget).run()
            budget = tasks[budget].optimum().worst_cost - 1
        settled = mark
        if tasks[mark].upper_bound == 0:
            return
