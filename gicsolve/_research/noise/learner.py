"""What all the learners under noise share: their task, and the taking and counting of labels.

Each runs a batch of trials at once, one row of every array per trial. A sample is a count per point and label, so
its size costs no time. The learners know the masses of the points, and see the noise only through labels.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.errors import InputError
from gicsolve._model.limits import Clock
from gicsolve._model.reals import Value, real
from gicsolve._model.sizes import MAX_SAMPLE
from gicsolve._model.spelling import option

from .worlds import World

Array: TypeAlias = NDArray[Any]
EVERY = slice(None)


@dataclass(frozen=True)
class Task:
    """What a learner must reach, and in which world.

    `scale` multiplies every sample size, and `repeats` replaces the number of times that a test is repeated.
    """

    world: World
    epsilon: Fraction
    delta: Fraction
    clock: Clock
    scale: Fraction = Fraction(1)
    repeats: int | None = None

    @property
    def safe_epsilon(self) -> float:
        """A float just below ε, so that a sum of floats that is within it is truly within ε."""
        return float(self.epsilon) * (1 - 1e-9)

    def sample_size(self, needed: Value) -> int:
        """The number of labels to draw where theory needs so many. Refuses more than floats count exactly."""
        size: int = math.ceil(real(needed) * self.scale)
        if size > MAX_SAMPLE:
            raise InputError(
                "this would draw more than 10^14 labels a trial; raise it or the noise's margin",
                place=option("epsilon"),
            )
        return size


class Estimate(NamedTuple):
    """A sample from DIS(V) in each trial: every concept's `mistakes` on it, its size, and the mass `mu` of DIS(V)."""

    mistakes: Array
    sizes: Array
    mu: Array


class Learner:
    """The base of the noisy learners. `parameters` are a learner's constants, for the report.

    In the batch under way it has taken `asked[trial, point]` labels, and `got_ones[trial, point]` of them were 1.
    """

    def __init__(self, task: Task):
        self.task = task
        self.world = task.world
        self.parameters: dict[str, Any] = {}
        self._bad = ~np.array(task.world.good(task.epsilon))
        self.begin(0)

    @cached_property
    def table(self) -> Array:
        """The world's table in floats, for products."""
        self.task.clock.reserve(8 * self.world.table.size, "the table of labels")
        return self.world.table.astype(np.float64)

    def begin(self, trials: int) -> None:
        """Start a batch of so many trials."""
        self.asked, self.got_ones = np.zeros((2, trials, len(self.world.support)), np.int64)

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        """Whether each trial of the batch failed."""
        raise NotImplementedError

    def label(self, generator: np.random.Generator, counts: Any, trials: Any = EVERY, points: Any = EVERY) -> Any:
        """Takes so many labels in these trials at these points, and returns how many are 1."""
        ones = generator.binomial(counts, self.world.eta[points])
        self.asked[trials, points] += counts
        self.got_ones[trials, points] += ones
        return ones

    def region(self, alive: Array) -> Array:
        """DIS(V) for each trial's version space, `alive[trial, concept]`."""
        self.task.clock.check_time()
        ones = alive @ self.table
        region: Array = (ones > 0) & (ones < alive.sum(axis=1, keepdims=True))
        return region

    def mistakes(self, generator: np.random.Generator, counts: Array, alive: Array, trials: Any = EVERY) -> Array:
        """Labels `counts[trial, point]` draws, and counts each concept's mistakes: infinity for one that is out."""
        ones = self.label(generator, counts, trials)
        # A concept that is 0 everywhere errs on each 1. At a point where it is 1, it errs on the 0s instead.
        mistakes = ones.sum(axis=1, keepdims=True) + (counts - 2.0 * ones) @ self.table.T
        return np.where(alive, mistakes, np.inf)

    def estimate(self, generator: np.random.Generator, alive: Array, per_mass: int) -> Estimate:
        """Labels ⌈μ²·per_mass⌉ points of DIS(V), whose mass is μ.

        With μ ≤ ε every concept of V is within ε of every other, and nothing is drawn.
        """
        weights = self.region(alive) * self.world.mass
        mu = weights.sum(axis=1)
        settled = mu <= self.task.safe_epsilon
        sizes = np.where(settled, 0, np.ceil(mu**2 * per_mass)).astype(np.int64)
        counts = generator.multinomial(sizes, weights / np.where(mu > 0, mu, 1)[:, None])
        return Estimate(self.mistakes(generator, counts, alive), sizes, mu)

    def has_failed(self, chosen: Array) -> Array:
        """Whether the concept that each trial chose has an excess risk above ε."""
        failed: Array = self._bad[chosen]
        return failed
