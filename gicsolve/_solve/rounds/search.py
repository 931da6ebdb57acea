"""The least worst case in so many rounds: runs the kernel's search, or else the reference recursion.

No strategy in rounds costs less than the best of all strategies, which is often far quicker to find. So that search
comes first, and settles the question if the rounds are enough for its strategy.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from gicsolve import _kernel
from gicsolve._model.batches import PlanInRounds
from gicsolve._model.bits import mask_of
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.spelling import option
from gicsolve._model.strategy import Strategy
from gicsolve._solve.greedy import greedy_in_python
from gicsolve._solve.in_kernel import search_in_kernel
from gicsolve._solve.in_python import counted_solution, warn_of_slow_engine
from gicsolve._solve.incumbent import SMALL_PLAN_STEPS, replay_clock, replay_in_time, search_until_pause
from gicsolve._solve.kernel_call import run_within
from gicsolve._solve.kernel_problem import (
    fits_kernel,
    fits_once_rounded,
    kernel_problem,
    kernel_settings,
    price_grain,
    why_no_kernel,
)
from gicsolve._solve.reference import check_reference_size, fits_reference
from gicsolve._solve.search_options import SearchOptions, Solution

from .plans import Protocol, Stage, plan_of
from .reference import least_cost_in_rounds

ADAPTIVE_SECONDS = 1.0  # for the search without rounds, unless its strategy may be the answer
ADAPTIVE_SHARE = 1 / 8  # of a time limit, if that is less


class BatchSearch:
    """The kernel's search for one problem, which keeps what it has learnt from one number of rounds to the next."""

    def __init__(self, problem: Problem, clock: Clock, options: SearchOptions, quantity: str = "cost_complexity"):
        """The problem must fit the kernel. Raises Stopped if its table is not built within the limits."""
        self._problem, self._quantity = problem, quantity
        sent = kernel_problem(problem, None)
        settings = kernel_settings(problem, clock, options)
        table = sent.goal, sent.costs, sent.answer_counts, sent.arrays, sent.prices
        poll = clock.with_grace().check_time
        self.native = _kernel.native.RoundsSearch(*table, problem.game.round_cost, settings, poll)

    def minimise(self, rounds: int | None, clock: Clock, least: int = 0, most: int | None = None) -> None:
        """Search until the bounds meet or the clock ends. The caller knows that the cost is from `least` to `most`."""
        problem, native = self._problem, self.native

        def report(lower_bound: int, upper_bound: int) -> bool:
            unit = problem.game.unit
            clock.report(self._quantity, lower_bound * unit, INFINITY if upper_bound < 0 else upper_bound * unit)
            return not clock.interrupted

        most_rounds = -1 if rounds is None else min(rounds, problem.size)
        run_within(clock, native, partial(native.minimise, most_rounds, least, -1 if most is None else most), report)

    def protocol(self) -> Protocol:
        """Return the best protocol so far, which has no stages if there is none."""
        stages = self.native.stages()
        return [Stage(batch, {tuple(cell): stage for cell, stage in following}) for batch, following in stages]

    def plan_below(self, most: int | None, clock: Clock) -> PlanInRounds | None:
        """Return the best plan so far, if there is one that costs less than `most`, and it can be built in time."""
        cost = self.native.worst_cost
        if cost < 0 or (most is not None and cost >= most):
            return None
        try:
            return plan_of(self._problem, self.protocol(), clock)
        except Stopped:
            return None


class RoundsRun:
    """Solves one problem for one number of rounds after another, each more than the last."""

    def __init__(self, problem: Problem, clock: Clock, engine: str, options: SearchOptions):
        """The problem's own number of rounds is the most that will be asked for."""
        self.problem, self.clock, self.engine, self.options = problem, clock, engine, options
        self.uses_kernel = engine != "reference" and fits_kernel(problem)
        self._batches: BatchSearch | None = None
        if engine == "reference":
            check_reference_size(problem)
        elif not self.uses_kernel:
            if options.recording:
                cause = f"in rounds it needs the compiled search, and {why_no_kernel()}"
                raise UnsupportedError(cause, place=option("proof"))
            warn_of_slow_engine()

    def solve(self, rounds: int | None, clock: Clock) -> Solution:
        """Return bounds and a plan for at most so many rounds. `clock` is a share of the run's."""
        if not self.uses_kernel:
            return self._by_reference(replace(self.problem, rounds=rounds), clock)
        start = self._first_bounds(rounds)
        if start.unsplittable:
            return start
        try:
            solution = self._in_kernel(self.problem, rounds, start, clock)
        except Stopped:
            solution = start
        return replace(solution, seconds=self.clock.seconds)

    @cached_property
    def adaptive(self) -> Solution:
        """The lower bound without rounds, and as `incumbent` a strategy with a round for each query."""
        clock = self.clock
        if not self.uses_kernel:
            return counted_solution(self.problem, clock, self.options)
        brief = clock.aside(min(ADAPTIVE_SECONDS, clock.seconds_left * ADAPTIVE_SHARE))
        solution = self._search_without_rounds(brief)
        may_be_best = not self.problem.game.round_cost and _fits(solution.incumbent, self.problem.rounds)
        ran_out_of_time = solution.seconds >= brief.deadline - brief.started
        if may_be_best and ran_out_of_time:
            solution = self._search_without_rounds(clock.aside(clock.seconds_left / 2))
        return solution

    def _search_without_rounds(self, clock: Clock) -> Solution:
        problem, options = replace(self.problem, rounds=None), replace(self.options, polish=False)
        try:
            solution = search_in_kernel(problem, clock, options)
        except Stopped:
            return counted_solution(problem, clock, options)
        plan = None if solution.plan is None else PlanInRounds(solution.plan)
        return replace(solution, plan=plan, incumbent=replay_in_time(problem, plan, self.clock))

    def _first_bounds(self, rounds: int | None) -> Solution:
        """Return the bound for any rounds, and the strategy of one query a round if the rounds are enough."""
        adaptive = counted_solution(self.problem, self.clock, self.options) if rounds == 1 else self.adaptive
        if adaptive.unsplittable:
            return adaptive
        lower_bound = adaptive.lower_bound + self.problem.game.round_cost if adaptive.lower_bound else 0
        solution = Solution(lower_bound=lower_bound, write_steps=adaptive.write_steps)
        if _fits(adaptive.incumbent, rounds):
            return replace(solution, plan=adaptive.plan, incumbent=adaptive.incumbent)
        return solution

    def _in_kernel(self, problem: Problem, rounds: int | None, start: Solution, clock: Clock) -> Solution:
        """Improve on both sides of a solution. Raises Stopped if the kernel cannot start."""
        assert start.lower_bound is not None
        if start.lower_bound == _upper_bound(problem, start):
            return start
        if self._batches is None:
            self._batches = BatchSearch(problem, self.clock, self.options)
        batches, least, solution = self._batches, start.lower_bound, start

        def search_on(share: Clock) -> None:
            batches.minimise(rounds, share, least, _upper_bound(problem, solution))

        def check_plan() -> None:
            nonlocal solution
            checking = clock.aside(clock.seconds_left / 2)
            plan = batches.plan_below(_upper_bound(problem, solution), checking)
            if strategy := replay_in_time(problem, plan, checking):
                solution = replace(solution, plan=plan, incumbent=strategy)

        kept_back: float | None = 0
        plan_may_be_large = problem.overlaps or 2 * problem.size > SMALL_PLAN_STEPS
        if clock.seconds_left < INFINITY and plan_may_be_large:
            kept_back = search_until_pause(clock, search_on, check_plan)
        if kept_back is not None:  # a plan that was too large to check must not take all the time from the bounds
            search_on(clock.share(max(clock.seconds_left - kept_back, clock.seconds_left / 2)))

        native = batches.native
        if native.unsplittable:
            return Solution(unsplittable=mask_of(native.unsplittable))
        if native.lower_bound > least:
            solution = replace(solution, lower_bound=native.lower_bound, write_steps=native.write_proof)
        plan = batches.plan_below(_upper_bound(problem, solution), self._clock_for_plan(clock))
        return solution if plan is None else replace(solution, plan=plan)

    def _clock_for_plan(self, clock: Clock) -> Clock:
        """With overlap the plan may be too large ever to be built, so an interrupt must be able to end that."""
        options = replace(self.options, outlasts_interrupt=False) if self.problem.overlaps else self.options
        return replay_clock(SMALL_PLAN_STEPS + 1, options, clock)  # its size is not yet known, so it counts as large

    def _by_reference(self, problem: Problem, clock: Clock) -> Solution:
        """Solve by the definition. If only its prices keep a problem from the kernel, that first gives close bounds."""
        unsplittable = greedy_in_python(problem, clock).unsplittable
        solution = Solution(unsplittable=unsplittable, engine="reference" if self.engine == "reference" else "python")
        if unsplittable:
            return solution
        with suppress(Stopped):
            clock.check_time()  # a ratio learner that was stopped has not shown that the cost is finite
            if self.engine != "reference" and fits_once_rounded(problem):
                grain = price_grain(problem.game)
                unit = problem.game.unit * grain
                rounded = replace(problem, game=problem.game.repriced(lambda price: price // grain, unit))
                # Every query may have become free. The kernel must then be told that a round is paid for all the same.
                least = 0 if problem.rule.is_finished(problem.everything) else rounded.game.round_cost
                near = self._in_kernel(rounded, problem.rounds, Solution(lower_bound=least), clock)
                solution = replace(solution, lower_bound=(near.lower_bound or 0) * grain, plan=near.plan)
            if fits_reference(problem):
                cost, protocol = least_cost_in_rounds(problem, clock)
                plan = plan_of(problem, protocol, self._clock_for_plan(clock))
                solution = replace(solution, lower_bound=cost, plan=plan)
            else:
                clock.note("size")
        return replace(solution, seconds=self.clock.seconds)


def _upper_bound(problem: Problem, solution: Solution) -> int | None:
    """Return the worst case of the solution's checked strategy, in the game's unit; or None if it has none."""
    return None if solution.incumbent is None else int(solution.incumbent.worst_cost / problem.game.unit)


def _fits(strategy: Strategy | None, rounds: int | None) -> bool:
    """Return whether there is a strategy, and it takes no more than so many rounds."""
    if strategy is None or strategy.rounds is None:
        return False
    return rounds is None or strategy.rounds <= rounds
