"""The least, over lotteries of strategies, of the loss in the worst world.

By the minimax theorem it is also the greatest, over priors, of the least loss. So any lottery bounds it from above,
and any prior from below. A linear program finds the best lottery of the strategies known so far, and the prior that is
hardest for them; the search under that prior gives the next strategy.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import mul

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.chance_game import ChanceGame, PlayedPlan
from gicsolve._model.limits import Clock, MemoryWatch, Stopped

from .matrix_game import FloatGame, Suggestion, solve_exactly
from .task import Optimum, Task

GRAIN = 1 << 30  # floats become whole weights out of this many
TOLERANCE = 1e-7  # of the floats, which only suggest
STEADINESS = 0.8  # the weight of the best prior so far, in the next one tried
TICKS_PER_CELL = 100  # of the linear program, each time that it is solved


class MinimaxTask(Task):
    """`under_prior` makes the task for some weights. `known` holds strategies, and is shared with other budgets."""

    def __init__(
        self,
        game: ChanceGame,
        budget: int,
        under_prior: Callable[[Sequence[int]], Task],
        known: list[PlayedPlan],
        clock: Clock,
    ):
        super().__init__(Fraction(0), Fraction(1) if game.error_price is None else game.error_price)
        self.game, self.budget, self.under_prior, self.known, self.clock = game, budget, under_prior, known, clock
        self.memory = MemoryWatch(clock)
        self.prior: Sequence[int] = [1] * game.size  # the weights that give the lower bound
        self.lottery: Mapping[int, int] = {}  # a weight for each column; they give the upper bound
        self.plans: list[PlayedPlan] = []
        self.columns: list[list[int]] = []  # each plan's losses, over `denominator`
        self.denominator = 1
        self._numbers: dict[tuple[Fraction, ...], int] = {}  # of the columns, by their losses

    def steps(self) -> Iterator[None]:
        yield from self._respond(self.prior, None, exactly=False)
        for plan in self.known:
            if plan.worst_cost <= self.budget:
                self._add(plan)
        program, denominator = FloatGame(self.game.size), self.denominator
        needed: set[int] = set()  # the columns that have refuted an exact prior; each round adds one
        while True:
            if denominator != self.denominator:  # all the columns have been scaled
                program, denominator = FloatGame(self.game.size), self.denominator
            self.memory.check()
            found = program.solve(self.columns, self.clock)
            self.work += TICKS_PER_CELL * len(self.columns) * self.game.size
            if found is None:
                needed.add((yield from self._confirm([], [], set(range(len(self.columns))))))
                continue
            self._offer(dict(enumerate(_whole(found.lottery))))
            yield
            floats = np.array(program.floats)
            if not (yield from self._improve(found, floats)):
                means = floats @ found.prior
                tight = np.flatnonzero(means <= means.min() + TOLERANCE).tolist()
                needed.add((yield from self._confirm(found.rows, found.columns, {*tight, *needed})))

    def optimum(self) -> Optimum:
        if not self.plans:
            self._add(self.under_prior(self.prior).optimum().likeliest_plan)
        whole = sum(self.lottery.values())
        drawn = sorted(self.lottery.items(), key=lambda item: -item[1])
        lottery = [(Fraction(weight, whole), self.plans[column]) for column, weight in drawn]
        divisor = gcd(*self.prior)
        return Optimum(self.lower_bound, self.upper_bound, lottery, [weight // divisor for weight in self.prior])

    def _improve(self, found: Suggestion, floats: NDArray[np.float64]) -> Generator[None, None, bool]:
        """Look for a strategy that does better under the program's prior than all those known.

        The program's priors swing from one extreme to another, so it first tries one near the best so far (Wentges).
        """
        hardest = _whole(found.prior)
        whole = sum(self.prior)
        near = _whole(STEADINESS * np.array([weight / whole for weight in self.prior]) + (1 - STEADINESS) * found.prior)
        for prior in (near, hardest):
            to_beat = self._to_beat(floats, hardest)
            column = yield from self._respond(prior, self._to_beat(floats, prior), exactly=False)
            if column >= len(floats) and self._mean(column, hardest) < to_beat:
                return True
        return False

    def _confirm(self, rows: Sequence[int], basis: Sequence[int], others: set[int]) -> Generator[None, None, int]:
        """Solve the game on these columns exactly, and return the column of a response to its prior."""
        chosen = [*basis, *sorted(others - {*basis})]
        prior, lottery = solve_exactly([self.columns[column] for column in chosen], rows, len(basis), self.clock)
        self._offer(dict(zip(chosen, lottery, strict=True)))
        yield
        return (yield from self._respond(prior, min(self._mean(column, prior) for column in chosen), exactly=True))

    def _respond(self, prior: Sequence[int], to_beat: Fraction | None, *, exactly: bool) -> Generator[None, None, int]:
        """Search under a prior, and return the column of the best strategy found.

        The search ends early with a strategy that beats those known, unless the prior may yet decide the threshold.
        """
        self.clock.step()
        task = self.under_prior(prior)
        work_before = self.work

        def take_over() -> None:
            """The task's work is part of this one's, and its lower bound holds for the worst world too."""
            self.work = work_before + task.work
            if task.lower_bound > self.lower_bound:
                self.lower_bound, self.prior = task.lower_bound, prior

        try:
            while not task.is_done and (exactly or not task.is_near):
                task.step()
                take_over()
                may_decide = self.threshold is not None and not self.threshold.admits(task.upper_bound)
                if not may_decide and task.has_plan and (to_beat is None or task.upper_bound < to_beat):
                    break
                yield
        except Stopped:
            self._add(task.optimum().likeliest_plan)
            raise
        plan = task.optimum().likeliest_plan
        take_over()
        if tuple(plan.losses) not in self._numbers:
            self.known.append(plan)
        column = self._add(plan)
        yield
        return column

    def _mean(self, column: int, prior: Sequence[int]) -> Fraction:
        return Fraction(sum(map(mul, self.columns[column], prior)), self.denominator * sum(prior))

    def _to_beat(self, floats: NDArray[np.float64], prior: Sequence[int]) -> Fraction:
        """Return a little less than the least loss of these columns under the prior."""
        return self._mean(int(np.argmin(floats @ np.array(prior))), prior) * (1 - Fraction(TOLERANCE))

    def _add(self, plan: PlayedPlan) -> int:
        """Return the number of a strategy's column, which is added if it is new."""
        number = self._numbers.setdefault(tuple(plan.losses), len(self.plans))
        if number < len(self.plans):
            return number
        denominator = lcm(self.denominator, *{loss.denominator for loss in plan.losses})
        if denominator != self.denominator:
            factor, self.denominator = denominator // self.denominator, denominator
            self.columns = [[factor * loss for loss in column] for column in self.columns]
        self.plans.append(plan)
        self.columns.append([loss.numerator * (denominator // loss.denominator) for loss in plan.losses])
        self._offer({number: 1})
        return number

    def _offer(self, lottery: Mapping[int, int]) -> None:
        """Keep a lottery, given as a whole weight for each column, if it lowers the upper bound."""
        lottery = {column: weight for column, weight in lottery.items() if weight}
        rows = zip(*(self.columns[column] for column in lottery), strict=True)
        most = max(sum(map(mul, lottery.values(), row)) for row in rows)
        loss = Fraction(most, self.denominator * sum(lottery.values()))
        if loss < self.upper_bound or not self.lottery:
            self.upper_bound, self.lottery = loss, lottery


def _whole(shares: NDArray[np.float64]) -> list[int]:
    """Return shares as whole weights."""
    return [round(share * GRAIN) for share in shares.tolist()]
