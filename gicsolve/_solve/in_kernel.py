"""Runs the compiled search, with its checkpoint and its cluster if it has them."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING

from gicsolve import _kernel
from gicsolve._model.bits import mask_of
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.strategy import Plan, Strategy

from .greedy import Greedy
from .incumbent import SMALL_PLAN_STEPS, replay_clock, replay_in_time, search_until_pause
from .kernel_call import SearchMethod, kernel_seconds, run_within
from .kernel_problem import kernel_problem, open_search, sum_objective
from .search_options import SearchOptions, Solution, report_progress

if TYPE_CHECKING:
    from .checkpoint import Checkpoint
    from .on_cluster import SharedSearch

POLISH_SECONDS = 2.0  # the most that is spent on the average, once the worst case is settled
LATE_POLISH_SECONDS = 0.1  # what is spent on it even at the time limit
PLAN_BYTES_PER_STEP = 400  # in Python


def greedy_in_kernel(problem: Problem, clock: Clock) -> Greedy:
    """Run the ratio learner alone."""
    try:
        search = open_search(problem, clock, SearchOptions())
    except Stopped:
        return Greedy(None, 0, exact=False)
    search.start(kernel_seconds(clock), lambda *_: not clock.interrupted)
    return Greedy(_fetch_plan(search, clock.with_grace()), mask_of(search.unsplittable), search.greedy_is_exact)


def search_in_kernel(problem: Problem, clock: Clock, options: SearchOptions) -> Solution:
    """Return the kernel's bounds and its best plan. Raises Stopped if it cannot even start."""
    return KernelRun(problem, clock, options).solve()


class KernelRun:
    """One search in the kernel: the ratio learner, the exact search, and then a little polish."""

    def __init__(self, problem: Problem, clock: Clock, options: SearchOptions):
        """Raises Stopped if the kernel's copy of the table is not built within the limits."""
        self.problem, self.clock, self.options = problem, clock, options
        self.search = open_search(problem, clock, options)
        self._checkpoint: Checkpoint | None = None
        if options.checkpoint is not None:
            from .checkpoint import Checkpoint

            self._checkpoint = Checkpoint(options.checkpoint, problem, options.objective.quantity, self.search, clock)
        self._cluster: SharedSearch | None = None
        self._searching = clock  # it ends earlier once it is known how long a plan takes to check
        self._has_paused = False
        self._incumbent: Strategy | None = None
        self._sum_lower_bound = 0

    def solve(self) -> Solution:
        """Return the bounds and the best plan, which is not yet checked."""
        search, clock, options = self.search, self.clock, self.options
        search.start(kernel_seconds(clock), lambda *_: not clock.interrupted)
        if search.unsplittable:
            return Solution(unsplittable=mask_of(search.unsplittable), seconds=clock.seconds, stats=search.stats)
        with ExitStack() as stack:
            if options.scheduler is not None:
                from .on_cluster import SharedSearch

                with suppress(Stopped):
                    sent = kernel_problem(self.problem, options.first)
                    self._cluster = SharedSearch(options.scheduler, sent, search, clock)
                    stack.callback(self._cluster.close)
            lower_bound, cap = self._close_bounds()
        seconds, stats = clock.seconds, search.stats
        if self._checkpoint:
            self._checkpoint.save()
        has_plan = search.worst_cost >= 0
        if options.polish and options.objective.minimize == "worst" and not self.problem.errors and has_plan:
            self._polish()
        return Solution(
            lower_bound=lower_bound,
            plan=_fetch_plan(search, replay_clock(search.step_count, options, clock)),
            incumbent=self._incumbent,
            is_finite=has_plan,
            greedy_cost=search.greedy_cost if search.greedy_is_exact else None,
            cap=cap,
            seconds=seconds,
            stats=stats,
            write_steps=search.write_proof if options.recording else None,
        )

    def _close_bounds(self) -> tuple[int | None, int | None]:
        """Return the lower bound, or None if no strategy is within the cap; and the cap, if there is a settled one."""
        search, objective = self.search, self.options.objective
        cap = objective.scaled_cap(self.problem)
        if objective.minimize == "worst" or objective.cap == "best":
            self._run(search.minimise, Objective())
            cap = search.worst_cost if search.worst_cost == search.lower_bound else None
        if objective.minimize == "worst":
            return search.lower_bound, cap
        aim = sum_objective(self.problem, objective.minimize, cap)
        search.aim(*aim)
        if self._cluster:
            self._cluster.sum_objective = aim
        self._run(search.minimise_sum, objective)
        if cap is not None and search.lower_bound > cap:
            return None, cap
        return self._sum_lower_bound, cap

    def _run(self, method: SearchMethod, objective: Objective) -> None:
        """Run one of the kernel's searches until it ends or meets a limit. It goes on from its memo after a pause."""
        clock, search_on = self.clock, partial(self._run_on, method, objective)
        if not self._has_paused and clock.seconds_left < INFINITY and self.search.step_count > SMALL_PLAN_STEPS:
            kept_back = search_until_pause(clock, search_on, self._check_incumbent)
            if kept_back is None:
                return
            self._searching = clock.share(clock.seconds_left - kept_back)
            self._has_paused = True
        search_on(self._searching)

    def _check_incumbent(self) -> None:
        self._incumbent = replay_in_time(self.problem, _fetch_plan(self.search, self.clock.with_grace()), self.clock)

    def _run_on(self, method: SearchMethod, objective: Objective, share: Clock) -> None:
        """Search on a share of the clock, and go on alone if the cluster is lost."""

        def progress(lower_bound: int, upper_bound: int) -> bool:
            report_progress(self.problem, self.clock, objective, lower_bound, None if upper_bound < 0 else upper_bound)
            if self._checkpoint and self._checkpoint.is_due():
                self._checkpoint.save()
            return not share.interrupted and not (self._cluster and self._cluster.is_lost)

        run_within(share, self.search, method, progress)
        self._sum_lower_bound = max(self._sum_lower_bound, self.search.sum_lower_bound)
        if self._cluster and self._cluster.is_lost:
            self._cluster.give_up()
            self._cluster = None
            self._run_on(method, objective, share)

    def _polish(self) -> None:
        """Lower the plan's average cost for a short while, within its worst case."""
        self.search.aim(*sum_objective(self.problem, "average", self.search.worst_cost))
        seconds = max(LATE_POLISH_SECONDS, min(POLISH_SECONDS, kernel_seconds(self._searching)))
        self.search.polish(seconds, lambda *_: not self.clock.interrupted)


def _fetch_plan(search: _kernel.native.Search, clock: Clock) -> Plan | None:
    """Return the kernel's plan, or None if it has none or a limit is met first."""
    try:
        clock.check_memory(search.step_count * PLAN_BYTES_PER_STEP)
        return search.plan(clock.check_time)
    except Stopped:
        return None
