"""A search for the least loss within one budget, which can be run a little at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gicsolve._model.chance_game import PlayedPlan
from gicsolve._model.exact import INFINITY


class Threshold(NamedTuple):
    """A loss that is good enough: any up to `value`, or, if it is `strict`, any below."""

    value: Fraction
    strict: bool = False

    def admits(self, loss: Fraction) -> bool:
        return loss < self.value if self.strict else loss <= self.value


class Optimum(NamedTuple):
    """Bounds on the least loss, with their witnesses. Under a prior, the lottery has just one strategy."""

    lower_bound: Fraction
    upper_bound: Fraction  # the lottery's loss
    lottery: Sequence[tuple[Fraction, PlayedPlan]]  # each strategy after its chance, the likeliest first
    prior: Sequence[int]  # weights under which no strategy's loss is below the lower bound

    @property
    def likeliest_plan(self) -> PlayedPlan:
        return self.lottery[0][1]

    @property
    def worst_cost(self) -> int:
        return max(plan.worst_cost for _, plan in self.lottery)


class Task(ABC):
    """The bounds hold at every moment, also after a run has raised Stopped. Such a task cannot go on."""

    def __init__(self, lower_bound: Fraction, upper_bound: Fraction):
        self.lower_bound = lower_bound
        self.upper_bound = upper_bound
        self.threshold: Threshold | None = None  # if set, it is enough to know on which side the least loss lies
        self.has_plan = False  # whether a search has lowered the upper bound
        self.is_near = False  # whether the bounds are as close as floating point can bring them
        self.work = 0  # so far, in the kernel's ticks

    @abstractmethod
    def steps(self) -> Iterator[None]:
        """Close the bounds, and yield after each piece of work."""

    @abstractmethod
    def optimum(self) -> Optimum:
        """Return the bounds as they stand, with witnesses that have been replayed."""

    @cached_property
    def _steps(self) -> Iterator[None]:
        return self.steps()

    @property
    def is_done(self) -> bool:
        if self.lower_bound == self.upper_bound:
            return True
        if self.threshold is None:
            return False
        return self.threshold.admits(self.upper_bound) or not self.threshold.admits(self.lower_bound)

    def step(self) -> None:
        next(self._steps)

    def run(self, effort: float = INFINITY, after_step: Callable[[Task], None] | None = None) -> None:
        """Go on until it is done, or until its work has reached `effort`. Raises Stopped at a limit."""
        while not self.is_done and self.work < effort:
            self.step()
            if after_step:
                after_step(self)
