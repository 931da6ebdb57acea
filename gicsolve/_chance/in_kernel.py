"""The least loss under a prior, by the compiled search.

The kernel computes in floating point, and says by how much it may be wrong. Every bound is widened by that. A loss is
a whole multiple of a known grain, so that rounding to the grain often closes the bounds. Where the grain is too fine
for that, the kernel settles the near ties in whole numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count
from math import ceil, floor, ldexp
from typing import TypeVar

import numpy as np

from gicsolve import _kernel
from gicsolve._kernel import NativeGame, NativeTest, Scope, as_natural
from gicsolve._model.bits import members
from gicsolve._model.chance_game import ChanceGame, PlayedPlan, play, weighted_mean
from gicsolve._model.errors import InternalError
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.strategy import Plan

from .task import Optimum, Task

# Efforts are in the kernel's ticks, of about a nanosecond. None of these can change a value.
FIRST_EFFORT = 1_000_000  # of the full search; it doubles in each round
ANY_EFFORT = 2**60
PROBE_SHARE = 8  # the probes, which raise the lower bound, get one part in so many of a round's effort
BEAM_SHARE = 8  # likewise the beams, which lower the upper bound
FAR_APART = Fraction(3, 2)  # while the upper bound is so many times the lower one, the beams get as much as the search
FIRST_NEGLIGIBLE = 1 / 1024  # of the loss: a beam or a probe does not search a state that can change it by less
GOOD_GAIN = 0.75  # a beam that brings the loss down to this share is followed by a finer one, and not a wider one
# A beam's plan stays small, so that it can be replayed even after a time limit.
MOST_BEAM_STEPS = 8000
BEAM_STEPS_PER_WORLD = 16  # if that allows more
# A high confidence may need a larger plan. It may have so many steps for each second that is allowed, up to the most.
STEPS_PER_SECOND, MOST_CONFIDENT_STEPS = 500, 200_000
# The work in Python is counted too.
TICKS_PER_CALL = 100_000  # to the kernel
TICKS_PER_PLACE = 10_000  # of a replay
TICKS_PER_LIKELIHOOD = 500  # at each of its places
LEAST_FLOAT = ldexp(1, -1000)  # a positive share stays positive; the kernel stops if it has to use one so small
FULL = Scope()  # the search that is not narrowed
_Found = TypeVar("_Found")


class Kernel:
    """A game in the kernel. Its memo serves all budgets, but only the latest weights."""

    def __init__(self, game: ChanceGame, clock: Clock, without: Sequence[str] = ()):
        """Raises Stopped at a limit."""
        self.game = game
        self.unit = Fraction(1) if game.error_price is None else game.error_price  # the kernel's loss of 1
        clock = clock.share()
        clock.reserve(4 * game.size * len(game.tests), "the search's copy of the table")
        memory_bytes = clock.memory_bytes * 3 // 4  # the rest is for plans
        settings = _kernel.Settings(memory_bytes, clock.threads, without=without)
        self.search = _kernel.native.ChanceSearch(_native_game(game), _native_tests(game, clock), settings)
        self.scope_numbers = count(1)
        self._weights: Sequence[int] | None = None
        self._most_tests = 0  # on a path of any search so far

    def weigh(self, weights: Sequence[int]) -> None:
        """Give the worlds these weights, unless they have them."""
        if weights is not self._weights:
            total = sum(weights)
            shares = [max(weight / total, LEAST_FLOAT) if weight else 0 for weight in weights]
            self.search.weigh(shares, list(map(as_natural, weights)))
            self._weights = weights

    def tolerance(self, budget: int) -> float:
        """Return by how much a loss may be wrong. The memo may hold losses from searches with larger budgets."""
        self._most_tests = max(self._most_tests, self.search.most_tests(budget))
        return self.search.tolerance(self._most_tests)


def _native_game(game: ChanceGame) -> NativeGame:
    error_price, unit_price = (1, 0) if game.error_price is None else game.error_price.as_integer_ratio()
    return NativeGame(
        setup_prices=game.setup_prices,
        outputs_of=game.outputs_of,
        output_count=1 + max(max(outputs, default=0) for outputs in game.outputs_of),
        repeat=game.repeats_help,
        denominator=as_natural(game.denominator),
        error_price=as_natural(error_price),
        unit_price=as_natural(unit_price),
        loss_per_unit=min(unit_price, error_price) / error_price,  # a test that costs as much as an error is no use
    )


def _native_tests(game: ChanceGame, clock: Clock) -> Iterator[NativeTest]:
    for test, kinds in zip(game.tests, game.outcomes, strict=True):
        clock.check_time()
        chances = test.chances
        yield NativeTest(
            price=test.price,
            setups=list(members(test.setups)),
            answer_count=chances.answer_count,
            kind_of=np.ascontiguousarray(chances.kind_of, np.uint32),
            kinds=[
                [(answer, max(top / game.denominator, LEAST_FLOAT), as_natural(top)) for answer, top in outcomes]
                for outcomes in kinds
            ],
            answers_cancel=chances.answer_count == 2 and _answers_cancel(kinds),
        )


def _answers_cancel(kinds: Sequence[Sequence[tuple[int, int]]]) -> bool:
    """Whether to get each of the two answers once has the same chance, above 0, in all worlds. It then says nothing."""
    return all(len(kind) == 2 for kind in kinds) and len({kind[0][1] * kind[1][1] for kind in kinds}) == 1


def _wider(width: int) -> int:
    return width + 1 + width // 4


def _finer(beam: Scope, loss: float, loss_before: float) -> Scope:
    """Return the beam to follow one that has lowered the loss, and whose plan has room to grow."""
    if loss * FIRST_NEGLIGIBLE < beam.negligible / 2:  # it is too coarse for a loss that has fallen so far
        return beam._replace(negligible=max(beam.negligible / 16, loss * FIRST_NEGLIGIBLE))
    if loss < loss_before * GOOD_GAIN:  # going finer costs far less than going wider
        return beam._replace(negligible=beam.negligible / 4)
    return beam._replace(width=_wider(beam.width), negligible=beam.negligible / 2)


class KernelTask(Task):
    """In rounds of growing effort, the full search takes turns with beams and probes, so that both bounds improve."""

    def __init__(self, kernel: Kernel, weights: Sequence[int], budget: int, clock: Clock):
        game = kernel.game
        super().__init__(Fraction(0), kernel.unit)
        self.kernel, self.weights, self.clock = kernel, weights, clock
        is_ample = not game.repeats_help and budget >= game.total_price
        self.budget = -1 if is_ample else budget  # the kernel's -1 is no budget
        # Every strategy's loss is a whole number of grains.
        most_tests = kernel.search.most_tests(self.budget)
        self._grain = Fraction(1, sum(weights) * game.denominator**most_tests * kernel.unit.denominator)
        self._played: PlayedPlan | None = None
        self._unplayed: Plan | None = [None]  # a better plan, if there is one; it is small
        self._beam = Scope(next(kernel.scope_numbers), width=1, negligible=FIRST_NEGLIGIBLE)
        self._most_steps: float = max(MOST_BEAM_STEPS, BEAM_STEPS_PER_WORLD * game.size)
        self._probe_step = 1 / 4  # of the gap between the bounds
        self._probe_negligible = FIRST_NEGLIGIBLE  # of that step

    def steps(self) -> Iterator[None]:
        effort = FIRST_EFFORT
        if self.threshold is not None and self.threshold.value > 0:
            self._beam = self._beam._replace(negligible=FIRST_NEGLIGIBLE * max(self._aim(), FIRST_NEGLIGIBLE))
            affordable = min(STEPS_PER_SECOND * self.clock.seconds_left, MOST_CONFIDENT_STEPS)
            self._most_steps = max(self._most_steps, affordable)
        try:
            while not self.is_near:
                self._search_fully(effort)
                yield
                if self.is_near:
                    break
                if effort == FIRST_EFFORT and (at_a_glance := self._bounds(FULL, 0, ANY_EFFORT)):
                    self._raise_lower_bound(at_a_glance[0])
                is_far = self.upper_bound > FAR_APART * self.lower_bound
                self._run_beams(effort if is_far else effort // BEAM_SHARE)
                yield
                self._run_probes(effort // PROBE_SHARE)
                yield
                effort = min(2 * effort, ANY_EFFORT)
        except Stopped:
            self._make_a_plan()
            raise
        plan, _ = self._plan(FULL, self.clock, exactly=True)
        self._replay(plan, self.clock.with_grace())
        self.lower_bound = self.upper_bound
        yield

    def optimum(self) -> Optimum:
        if self._unplayed is not None:
            self._replay(self._unplayed, Clock())
        assert self._played is not None
        return Optimum(self.lower_bound, self.upper_bound, [(Fraction(1), self._played)], self.weights)

    # ---- The three searches

    def _search_fully(self, effort: int) -> None:
        """Try for the optimum. If that is found, the bounds are as near as floats can bring them."""
        limit = self._aim() + 2 * self._tolerance()
        found = self._bounds(FULL, limit, effort)
        if found is None:
            return
        lower, upper = found
        self._raise_lower_bound(lower)
        if lower < upper or self.is_done:
            return
        plan, loss = self._plan(FULL, self.clock)
        if self._is_small(plan):
            self._offer(plan, loss)
        else:
            self._replay(plan, self.clock.with_grace())
        self.is_near = True

    def _run_beams(self, effort: int) -> None:
        """A beam tries only the tests that tell most. Each is wider or finer than the last."""
        end = self.work + effort
        while self.work < end and not self.is_done and self._beam.width <= len(self.kernel.game.tests):
            beam, limit = self._beam, self._in_kernel(self.upper_bound) - 2 * self._tolerance()
            found = self._bounds(beam, limit, end - self.work)
            if found is None:
                return
            next_beam = beam._replace(width=_wider(beam.width))
            if found[1] < limit:  # it betters the best plan
                plan, loss = self._plan(beam, self.clock)
                if not self._is_small(plan):  # a coarser beam has a smaller plan
                    next_beam = beam._replace(negligible=4 * beam.negligible)
                else:
                    self._offer(plan, loss)
                    if self._is_small(plan, growth=2):
                        next_beam = _finer(beam, loss, limit)
            self._beam = next_beam._replace(number=next(self.kernel.scope_numbers))

    def _run_probes(self, effort: int) -> None:
        """A probe tries to show only that the loss is a step above the lower bound, and passes over unlikely states."""
        end = self.work + effort
        while self.work < end and not self.is_done:
            lower = self._in_kernel(self.lower_bound)
            step = (self._aim() - lower) * self._probe_step + 2 * self._tolerance()
            negligible = step * self._probe_negligible
            probe = Scope(next(self.kernel.scope_numbers), negligible=negligible, is_optimistic=True)
            found = self._bounds(probe, lower + step, end - self.work)
            if found is None:
                self._probe_step /= 4
                return
            self._raise_lower_bound(found[0])
            if found[0] < lower + step:
                self._probe_negligible /= 4
            else:
                self._probe_step = min(2 * self._probe_step, 1)

    def _make_a_plan(self) -> None:
        """A run that is stopped before its first beam has ended still gets a coarse one, if the grace allows."""
        if not self.has_plan and not self.is_near:
            with suppress(Stopped):
                beam = Scope(next(self.kernel.scope_numbers), width=1, negligible=FIRST_NEGLIGIBLE)
                plan, loss = self._plan(beam, self.clock.aside().with_grace(count_nodes=False))
                if self._is_small(plan):
                    self._offer(plan, loss)

    # ---- Between exact bounds and the kernel's floats

    def _tolerance(self) -> float:
        return self.kernel.tolerance(self.budget)

    def _in_kernel(self, loss: Fraction) -> float:
        return float(loss / self.kernel.unit)

    def _aim(self) -> float:
        """The loss above which nothing more needs to be known."""
        if self.threshold is None:
            return self._in_kernel(self.upper_bound)
        return self._in_kernel(min(self.upper_bound, self.threshold.value))

    def _raise_lower_bound(self, found: float) -> None:
        bound = Fraction(found - self._tolerance()) * self.kernel.unit
        self.lower_bound = max(self.lower_bound, ceil(bound / self._grain) * self._grain)

    def _is_small(self, plan: Plan, growth: int = 1) -> bool:
        """Whether the plan could be replayed after a time limit, even if it were `growth` times as large."""
        return growth * len(plan) <= self._most_steps

    def _offer(self, plan: Plan, loss: float) -> None:
        """Keep a small plan, if it is better. It is replayed only if it stays the best."""
        bound = floor(Fraction(loss + self._tolerance()) * self.kernel.unit / self._grain) * self._grain
        if bound < self.upper_bound:
            self.upper_bound, self._unplayed, self.has_plan = bound, plan, True

    def _replay(self, plan: Plan, clock: Clock) -> None:
        """Price a plan exactly, check that against what the search has said, and keep it if it is the best."""
        played = play(self.kernel.game, plan, self.weights, clock)
        loss = weighted_mean(played.losses, self.weights)
        is_over_budget = 0 <= self.budget < played.worst_cost
        if loss < self.lower_bound or is_over_budget or (plan is self._unplayed and loss > self.upper_bound):
            raise InternalError("a strategy does not replay as the search has priced it", place="the least error")
        if loss <= self.upper_bound:
            self.upper_bound, self._played, self._unplayed = loss, played, None
        self.work += sum(TICKS_PER_PLACE + TICKS_PER_LIKELIHOOD * len(place.likelihoods) for place in played.places)

    # ---- Calls to the kernel

    def _bounds(self, scope: Scope, limit: float, effort: int) -> tuple[float, float] | None:
        return self._call(partial(self.kernel.search.bounds, self.budget, limit, scope, effort), self.clock)

    def _plan(self, scope: Scope, clock: Clock, *, exactly: bool = False) -> tuple[Plan, float]:
        found = self._call(partial(self.kernel.search.plan, self.budget, exactly, scope, ANY_EFFORT), clock)
        if found is None:
            raise Stopped
        return found

    def _call(self, method: Callable[[float, int, Callable[[], bool]], _Found | None], clock: Clock) -> _Found | None:
        """Return what a method of the kernel finds, or None if its effort runs out. Raises Stopped at a limit."""
        if clock.expired:
            raise Stopped
        search = self.kernel.search
        self.kernel.weigh(self.weights)
        nodes, work = search.nodes, search.work
        nodes_left = -1 if clock.nodes_left is None else clock.nodes_left
        found = method(clock.seconds_left, nodes_left, lambda: not clock.interrupted)
        clock.spend(search.nodes - nodes)
        self.work += search.work - work + TICKS_PER_CALL
        if found is None and (search.out_of_memory or search.has_underflowed):
            clock.note("memory" if search.out_of_memory else "size")
            raise Stopped
        if found is None and clock.expired:
            raise Stopped
        return found
