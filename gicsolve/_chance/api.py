"""The least loss in a game of chance: under a prior, or in the worst world. It needs no instance.

Is either of two bits 1? With one look, a lottery errs in the worst world with a chance of 1/3:

>>> from gicsolve._model.chance_game import ChanceTest
>>> from gicsolve._model.chances import Chances
>>> tests = [ChanceTest(1, Chances.sure([0, 0, 1, 1])), ChanceTest(1, Chances.sure([0, 1, 0, 1]))]
>>> game = ChanceGame(tests, outputs_of=[[0], [1], [1], [1]])
>>> print(Solver(game, Clock()).least_loss(budget=1).upper_bound)
1/3

Under an even prior, the best strategy errs less often:

>>> print(Solver(game, Clock(), weights=[1, 1, 1, 1]).least_loss(budget=1).upper_bound)
1/4
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from gicsolve import _kernel
from gicsolve._model.chance_game import ChanceGame, PlayedPlan
from gicsolve._model.errors import TooLarge
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.spelling import option

from .in_kernel import Kernel, KernelTask
from .minimax import MinimaxTask
from .reference import ReferenceTask
from .task import Optimum, Task, Threshold

MOST_REPEATS = 10_000  # tests on a path


class Solver:
    """Makes the tasks for one game, at any budgets. They share what they find.

    `weights` are the prior, as whole numbers that are not all 0. Without them the loss is that in the worst world.
    `without` names techniques of the kernel to switch off.
    """

    def __init__(
        self,
        game: ChanceGame,
        clock: Clock,
        weights: Sequence[int] | None = None,
        engine: str = "search",
        without: Sequence[str] = (),
    ):
        self.game, self.clock, self.weights = game, clock, weights
        self.cheapest = min((test.price for test in game.tests), default=0)
        self.greatest_budget = self.cheapest * MOST_REPEATS if game.repeats_help else game.total_price
        self.engine = engine
        self._kernel: Kernel | None = None
        self._known: list[PlayedPlan] = []  # the strategies that the minimax tasks have found
        fits = self.greatest_budget + game.total_price < _kernel.MAX_TOTAL_COST
        if engine == "search" and not (_kernel.is_built() and fits):
            self.engine = "python"
        elif engine == "search":
            with suppress(Stopped):  # the other tasks then stop too, each with the strategy that makes no test
                self._kernel = Kernel(game, clock.with_grace(), without)

    def useful_budget(self, budget: int | None) -> int:
        """Return as much of a budget as a strategy can use. Only a game without repeats can do without one."""
        if not self.game.repeats_help:
            return self.greatest_budget if budget is None else min(budget, self.greatest_budget)
        assert budget is not None
        if budget > self.greatest_budget:
            raise TooLarge(f"it allows more than {MOST_REPEATS:,} tests on a path", place=option("cap"))
        return budget

    def task(self, budget: int | None, threshold: Threshold | None = None) -> Task:
        """Return the search within a budget, which has not yet begun."""
        budget = self.useful_budget(budget)
        if self.weights is None:
            task: Task = MinimaxTask(self.game, budget, partial(self._under_prior, budget), self._known, self.clock)
        else:
            task = self._under_prior(budget, self.weights)
        task.threshold = threshold
        return task

    def _under_prior(self, budget: int, weights: Sequence[int]) -> Task:
        if self._kernel is None:
            return ReferenceTask(self.game, weights, budget, self.clock)
        return KernelTask(self._kernel, weights, budget, self.clock)

    def least_loss(
        self, budget: int | None, threshold: Threshold | None = None, after_step: Callable[[Task], None] | None = None
    ) -> Optimum:
        """Return bounds on the least loss. They meet, unless they have decided the threshold or a limit was met."""
        task = self.task(budget, threshold)
        with suppress(Stopped):
            task.run(after_step=after_step)
        return task.optimum()
