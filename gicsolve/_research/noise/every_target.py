"""A learner beside the optimum, over the same worlds: one for each concept as the target, under the same kind of noise.

In one world alone the optimum is 0, as a learner may simply name the best concept.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gicsolve._measures.quantities import side_clock
from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.limits import Clock
from gicsolve._model.records import Record

from .learner import Task
from .optimum import LeastLabels, optimal_labels
from .teacher import NoisyLearner
from .trials import run_trials
from .worlds import World


@dataclass(frozen=True)
class EveryTarget(Record):
    """The `optimum` over so many `worlds`, with the learner's most labels and its worst failure rate in any of them.

    Those two are None for a learner of one's own, for one that refuses a world, and if the time for them ran out.
    """

    worlds: int
    optimum: LeastLabels
    most_labels: int | None = None
    failure_rate: float | None = None


class Comparison:
    """Compares the learners of one run, at so many values of ε, with the optimum in these worlds."""

    def __init__(self, worlds: Sequence[World], clock: Clock, accuracies: int):
        self.worlds = worlds
        self.clock = clock
        self.accuracies = accuracies
        self._optima: dict[Fraction, LeastLabels] = {}

    def of(self, learner: str | NoisyLearner, task: Task, trials: int, seed: int) -> EveryTarget:
        """The optimum for the task, beside the learner's trials in each of the worlds."""
        if task.epsilon not in self._optima:
            clock = side_clock(self.clock, self.accuracies)
            self._optima[task.epsilon] = optimal_labels(self.worlds, task.epsilon, task.delta, clock)
        alone = EveryTarget(len(self.worlds), self._optima[task.epsilon])
        if not isinstance(learner, str):
            return alone
        clock = side_clock(self.clock)
        try:
            runs = [run_trials(learner, replace(task, world=world, clock=clock), trials, seed) for world in self.worlds]
        except (InputError, UnsupportedError):
            return alone
        if any(run.trials < trials for run in runs):
            return alone
        most_labels = max(run.most_labels for run in runs)
        return replace(alone, most_labels=most_labels, failure_rate=max(run.failures for run in runs) / trials)
