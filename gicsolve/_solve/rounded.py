"""The search for prices or priors with more digits than the kernel's integers hold, such as square roots.

The kernel solves the problem with every number rounded down, which can only lower the optimum. Its plan is priced
exactly, and the two bounds then agree in all but their last digits. That gap is closed in exact arithmetic, with the
kernel's help for the worst case and for the average without overlap, and else by the reference recursions.
"""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import inf

from gicsolve import _kernel
from gicsolve._model.game import Game
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.strategy import Plan, plan_from_policy

from .in_kernel import KernelRun
from .in_python import search_in_reference
from .incumbent import replay_clock, replay_in_time
from .kernel_problem import fits_kernel, native_state, price_grain
from .reference import fits_reference
from .search_options import SearchOptions, Solution, report_progress

MOST_CORNERS = 200  # rounded problems around the true one, each of which takes a search; see `_close_average`
EFFORT_PER_CALL = 300_000_000  # ticks of the kernel between two looks at the clock


def search_rounded(problem: Problem, clock: Clock, options: SearchOptions) -> Solution:
    """Return exact bounds, which meet unless a limit comes first. Raises Stopped if the kernel cannot start."""
    if options.objective.cap != "best":
        return _RoundedSearch(problem, clock, options).solve()
    # The cap is the least worst case, so that must be settled first.
    worst = search_rounded(problem, clock, SearchOptions(first=options.first, polish=False))
    if worst.incumbent is None or worst.incumbent.worst_cost != (worst.lower_bound or 0) * problem.game.unit:
        return replace(worst, lower_bound=0)
    capped = replace(options, objective=options.objective._replace(cap=worst.incumbent.worst_cost))
    return replace(_RoundedSearch(problem, clock, capped).solve(worst), cap=worst.lower_bound)


class _RoundedSearch:
    """Holds the bounds of one such search, in the exact problem's integers. Its cap is a number, or there is none."""

    def __init__(self, problem: Problem, clock: Clock, options: SearchOptions):
        self.problem, self.clock, self.options = problem, clock, options
        self.objective = options.objective
        self.grain = price_grain(problem.game)
        self.solution = Solution()
        self.upper_bound: float = inf

    @property
    def has_gap(self) -> bool:
        return self.solution.lower_bound is not None and self.solution.lower_bound < self.upper_bound

    def solve(self, earlier: Solution | None = None) -> Solution:
        """Solve the rounded problem, and close the gap that it leaves. `earlier` may hold a plan to start from."""
        problem, clock, objective = self.problem, self.clock, self.objective
        rounded, factor = self._with_weights_that_fit(self._rounded_problem(round_up_from=self.grain))
        run = KernelRun(rounded, clock, self.options)
        found = run.solve()
        if found.unsplittable:
            return found
        if objective.minimize != "size":
            factor *= self.grain
        lower_bound = None if found.lower_bound is None else found.lower_bound * factor
        self.solution = Solution(lower_bound=lower_bound, is_finite=found.is_finite, stats=found.stats)
        self._offer(found.plan)
        if earlier is not None:
            self._offer(earlier.plan)
        if self.has_gap and clock.stopped_by is None:
            with suppress(Stopped):
                if objective.minimize == "worst":
                    self._close_worst_case(run.search)
                elif objective.minimize == "average" and not problem.overlaps and rounded.weights == problem.weights:
                    self._close_average()
        if self.has_gap and clock.stopped_by is None:
            self._close_by_reference()
        return replace(self.solution, seconds=clock.seconds)

    def _offer(self, plan: Plan | None) -> None:
        """Price a plan exactly, and keep it if it is the best so far."""
        strategy = replay_in_time(self.problem, plan, replay_clock(len(plan or ()), self.options, self.clock))
        if strategy is not None and self.objective.admits(strategy):
            value = int(self.objective.value_of(self.problem, strategy) / self.objective.unit(self.problem))
            if value < self.upper_bound:
                self.upper_bound = value
                self.solution = replace(self.solution, plan=plan, incumbent=strategy)

    def _raise_lower_bound(self, bound: int | None) -> None:
        """Keep the greater bound. None says that no strategy is within the cap."""
        if bound is not None and self.solution.lower_bound is not None:
            bound = max(bound, self.solution.lower_bound)
        self.solution = replace(self.solution, lower_bound=bound)

    def _rounded_problem(self, round_up_from: int) -> Problem:
        """Return the problem in whole grains. A price is rounded up if its remainder is `round_up_from` or more."""
        grain, game = self.grain, self.problem.game
        rounded = game.repriced(lambda price: (price + grain - round_up_from) // grain, game.unit * grain)
        return replace(self.problem, game=rounded)

    def _with_weights_that_fit(self, rounded: Problem) -> tuple[Problem, int]:
        """Round the priors down too, if need be. Also return what a weight of 1 then stands for."""
        if fits_kernel(rounded, self.objective.minimize):
            return rounded, 1
        weight_grain = -(-sum(rounded.weights) // _kernel.MAX_TOTAL_COST)
        weights = [weight // weight_grain for weight in rounded.weights]
        rounded = rounded.with_priors(weights)
        return rounded, weight_grain * sum(weights) // sum(rounded.weights)

    def _close_worst_case(self, search: _kernel.native.Search) -> None:
        """Look for a cheaper strategy, again and again, until there is none."""
        # `finishes` heeds the deadline of the kernel's last search, which was the short polish. The rounded problem is
        # settled, so this call returns at once, and only sets the deadline anew.
        search.minimise(self.clock.seconds_left, -1, lambda *_: not self.clock.interrupted)
        exact = _ExactWorstCase(self.problem, self.clock, search, self.grain)
        with suppress(RecursionError):  # a strategy too deep for Python's stack leaves the gap open
            while self.has_gap and self.upper_bound < inf:
                plan = exact.plan_within(int(self.upper_bound) - 1, self.options.first)
                if plan is None:
                    self._raise_lower_bound(int(self.upper_bound))
                self._offer(plan)

    def _close_average(self) -> None:
        """Bound the least total by those of the rounded problems around the true one.

        Without overlap a strategy's total is linear in the prices, so the least total is concave in them. The true
        prices are a weighted mean of the corners that round up every price whose remainder is above some threshold.
        So the same mean of those corners' optima is a lower bound, and it is exact if one strategy is best at them all.
        """
        game, grain = self.problem.game, self.grain
        remainders = sorted({0, grain} | {price % grain for price in _all_prices(game)})
        if len(remainders) > MOST_CORNERS:
            return
        cap = self.objective.cap
        if isinstance(cap, Fraction):  # every strategy within it must stay so, when each of its prices is rounded up
            cap += (len(game.queries) + 1 + len(game.setups)) * grain * game.unit
        options = SearchOptions(first=self.options.first, objective=Objective("average", cap))
        bound = 0
        for below, threshold in pairwise(remainders):
            self.clock.step()
            corner = KernelRun(self._rounded_problem(threshold), self.clock.share(quiet=True), options).solve()
            if corner.lower_bound is None:
                self._raise_lower_bound(None)
                return
            bound += (threshold - below) * corner.lower_bound
            self._offer(corner.plan)
        self._raise_lower_bound(bound)

    def _close_by_reference(self) -> None:
        """Settle the last digits by the definitions, if the problem is small enough for them."""
        cause = "the prices or priors have more digits than the compiled search holds"
        if not fits_reference(self.problem):
            warnings.warn(f"{cause}, so the last digits stay open", RuntimeWarning, stacklevel=2)
            self.clock.note("size")
            return
        warnings.warn(f"{cause}, so the last digits are settled on the slow engine", RuntimeWarning, stacklevel=2)
        if self.upper_bound < inf:
            report_progress(
                self.problem, self.clock, self.objective, self.solution.lower_bound or 0, int(self.upper_bound)
            )
        exact = search_in_reference(self.problem, self.clock, self.options)
        self._raise_lower_bound(exact.lower_bound)
        self._offer(exact.plan)


class _ExactWorstCase:
    """Decides at the true prices whether a budget can be met.

    It follows only the moves that the kernel can finish at the rounded prices, and so sees few states.
    """

    def __init__(self, problem: Problem, clock: Clock, search: _kernel.native.Search, grain: int):
        self.problem, self.game, self.clock, self.search, self.grain = problem, problem.game, clock, search, grain
        self.memory = MemoryWatch(clock)
        self.refuted: dict[int, int] = {}  # by state: the greatest budget that is known not to be enough
        self.met: dict[int, tuple[int, int]] = {}  # by state: the least cost found, and the query to start with

    def plan_within(self, budget: int, first: int | None) -> Plan | None:
        """Return a plan whose worst case is within the budget, or None if there is none."""
        start = self.problem.start
        cost = self._finish(start, budget) if first is None else self._ask(start, first, budget)
        return None if cost is None else plan_from_policy(self.problem, lambda state: self.met[state][1], first)

    def _finish(self, state: int, budget: int) -> int | None:
        """Return a cost within the budget at which the state can be finished, or None if there is none."""
        if self.problem.rule.is_finished(state & self.problem.everything):
            debt = self.game.greatest_debt(state)
            return debt if debt <= budget else None
        if state in self.met and self.met[state][0] <= budget:
            return self.met[state][0]
        if budget <= self.refuted.get(state, -1):
            return None
        self.clock.step()
        self.memory.check()
        for query in range(len(self.problem.queries)):
            cost = self._ask(state, query, budget) if self.game.is_move(state, query) else None
            if cost is not None:
                self.met[state] = cost, query
                return cost
        self.refuted[state] = budget
        return None

    def _ask(self, state: int, query: int, budget: int) -> int | None:
        """The same as `_finish`, if this query is asked first."""
        branches = sorted(self.game.branches(state, query), key=lambda branch: -branch.state.bit_count())
        if not all(self._may_finish(after, budget - price) for _, price, after in branches):
            return None
        worst = 0
        for _, price, after in branches:
            cost = self._finish(after, budget - price)
            if cost is None:
                return None
            worst = max(worst, price + cost)
        return worst

    def _may_finish(self, state: int, budget: int) -> bool:
        """Return whether the budget is enough at the rounded prices, as it must be if it is at the true ones."""
        if budget < 0:
            return False
        if self.problem.rule.is_finished(state & self.problem.everything):
            return True
        while True:
            answer = self.search.finishes(native_state(self.game, state), budget // self.grain, EFFORT_PER_CALL)
            if answer is not None:
                return answer
            if self.search.out_of_memory:
                self.clock.note("memory")
                raise Stopped
            self.clock.check_time()


def _all_prices(game: Game) -> set[int]:
    prices = {*game.base_costs, *game.setup_costs}
    for query, extras in (game.answer_extras | game.target_extras).items():
        prices.update(game.base_costs[query] + extra for extra in extras)
    return prices
