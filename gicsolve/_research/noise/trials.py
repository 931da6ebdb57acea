"""Many seeded trials of one learner in one noisy world, and the confidence interval of its failure rate."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import lgamma
from typing import Any

import numpy as np

from gicsolve._model.limits import Stopped

from .estimators import A2, Dhm, Erm
from .learner import Learner, Task
from .regions import TwoPhase, sound_splitter
from .splitting import AsDescribed, AsPrinted
from .teacher import NoisyLearner, OwnLearner

SOUND: dict[str, Callable[[Task], Learner]] = {
    "erm": Erm,
    "a2": A2,
    "dhm": Dhm,
    "test-splitting": lambda task: sound_splitter(task, task.epsilon, task.delta),
    "two-phase": TwoPhase,
}
UNSOUND: dict[str, Callable[[Task], Learner]] = {
    "test-splitting-as-printed": AsPrinted,
    "test-splitting-as-described": AsDescribed,
}
MAX_TRIALS = 10_000_000
CONFIDENCE = 0.95
# The size of a batch of trials. A seed's draws depend on both.
WORK_PER_BATCH = 10**8  # trials × concepts × points
CELLS_PER_BATCH = 250_000  # trials × concepts, and trials × points
ARRAYS_PER_BATCH = 8  # of 8-byte numbers, each with a row for every trial, that a learner holds at once


@dataclass
class TrialCounts:
    """What the trials so far add up to. `parameters` are the learner's constants."""

    trials: int = 0
    failures: int = 0
    labels: float = 0
    most_labels: int = 0
    cost: float = 0
    most_cost: float = 0
    parameters: Mapping[str, Any] = field(default_factory=dict)


def run_trials(learner: str | NoisyLearner, task: Task, trials: int, seed: int) -> TrialCounts:
    """Runs whole batches until the trials or the clock end."""
    counts = TrialCounts()
    concepts, points = task.world.table.shape
    batch = max(1, min(WORK_PER_BATCH // (concepts * points), CELLS_PER_BATCH // max(concepts, points)))
    if not isinstance(learner, str):
        batch = 1  # a user's function plays one trial at a time
    generator = np.random.default_rng(seed)
    with suppress(Stopped):
        if task.clock.expired:
            raise Stopped
        task = replace(task, clock=task.clock.share())  # what it reserves is free again afterwards
        task.clock.reserve(8 * ARRAYS_PER_BATCH * min(batch, trials) * max(concepts, points), "a batch of trials")
        runner = (SOUND | UNSOUND)[learner](task) if isinstance(learner, str) else OwnLearner(task, learner)
        counts.parameters = runner.parameters
        while size := min(batch, trials - counts.trials):
            task.clock.step()
            runner.begin(size)
            failed = runner.run(generator, size)
            labels = runner.asked.sum(axis=1)
            costs = task.world.label_prices.total(runner.asked, runner.got_ones)
            counts.trials += size
            counts.failures += int(failed.sum())
            counts.labels += float(labels.sum(dtype=np.float64))
            counts.most_labels = max(counts.most_labels, int(labels.max()))
            counts.cost += float(costs.sum())
            counts.most_cost = max(counts.most_cost, float(costs.max()))
    return counts


def failure_interval(failures: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval: the rates under which the count seen is in neither extreme tail.

    >>> [round(end, 4) for end in failure_interval(5, 100)]
    [0.0164, 0.1128]
    """
    return 1 - _highest_rate(trials - failures, trials), _highest_rate(failures, trials)


def _highest_rate(count: int, trials: int) -> float:
    """The upper end of the interval, by bisection on the binomial tail."""
    if count == trials:
        return 1.0
    # Ten standard deviations below the count, the terms of the tail no longer show in a float.
    counts = np.arange(max(0, count - 5 * int(trials**0.5) - 50), count + 1)
    ways = np.array([lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1) for k in counts.tolist()])
    low, high = count / trials, 1.0
    rate = (low + high) / 2
    while low < rate < high:
        tail = np.exp(ways + counts * np.log(rate) + (trials - counts) * np.log1p(-rate)).sum()
        if tail > (1 - CONFIDENCE) / 2:
            low = rate
        else:
            high = rate
        rate = (low + high) / 2
    return high
