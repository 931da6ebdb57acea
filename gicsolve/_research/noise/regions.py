"""The sound splitting learners: one for any noise with ν < r/2, and the choice between it and repeating each query.

So's Corollary 14 allows a point whose label is mostly wrong, which no number of repeats corrects. The learner here
draws each label afresh from a region that is too heavy for the noise to turn. It does not meet the corollary's bound on
the labels, and no learner does: docs/explanations/noisy-splitting.md has the counterexample.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gicsolve._model.bits import members, pack, unpack
from gicsolve._model.distances import Distances
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.reals import ln
from gicsolve._model.spelling import option

from .learner import Array, Learner, Task
from .splitting import Repeating, Splitter
from .worlds import HALF


class Round(NamedTuple):
    """A region to draw from, as each point's chance, and the number of labels to draw."""

    chances: Array
    labels: int


class RegionTesting(Splitter):
    """While two survivors are r or more apart, it labels random points of a region on which those two disagree.

    Every concept that gets at least half of the labels wrong is dropped. One of the two is, so there are at most n − 1
    rounds. In a region of mass μ, h* errs on each label with a chance of at most ν/μ = 1/2 − Δ. By Hoeffding's
    inequality, ln((n − 1)/δ)/(2Δ²) labels then lose it with a chance of at most δ/(n − 1).
    """

    def __init__(self, task: Task, radius: Fraction, delta: Fraction):
        super().__init__(task, radius)
        self._distances = Distances(self.problem.instance)
        self._logarithm = ln(max(self.world.size - 1, 1) / delta)
        self.most_survivors = self.world.size
        self.parameters = {"radius": radius, "method": "regions"}
        if task.repeats is not None:
            self.parameters["repeats"] = task.repeats
        if radius <= 2 * self.world.nu:
            self._check_far_pairs(radius)

    def _check_far_pairs(self, radius: Fraction) -> None:
        """Refuse a pair that must be separated, if the noise can turn half of the points where it disagrees."""
        world, distances = self.world, self._distances
        below_radius = distances.reach(radius, closed=False)
        twice_the_noise = distances.reach(2 * world.nu)
        for concept, row in enumerate(distances.rows(self.task.clock)):
            for other in np.flatnonzero((below_radius < row) & (row <= twice_the_noise)):
                names = world.instance.concepts
                raise UnsupportedError(
                    f"some label is no more often right than wrong, so the concepts that splitting separates must "
                    f"be over 2ν = {2 * world.nu} apart, but {names[concept]!r} and {names[other]!r} are only "
                    f"{int(row[other]) * distances.unit} apart; raise {option('epsilon')}, or use another learner",
                    place=world.instance.name,
                )

    def _next_round(self, survivors: int) -> Round | None:
        """Of the points where a far pair disagrees, take a mass of 4ν: those that split the survivors most evenly."""
        world, rivals = self.world, self.problem.rule.rivals
        first = next((concept for concept in members(survivors) if rivals(concept) & survivors), None)
        if first is None:
            return None
        alive = unpack(survivors, world.size)
        second = np.where(alive, self._distances.to(first), 0).argmax()
        disputed = np.flatnonzero(world.table[first] != world.table[second])
        unevenness = abs(2 * world.table[alive][:, disputed].sum(axis=0, dtype=np.int64) - survivors.bit_count())
        region = []
        mass = Fraction(0)
        for point in disputed[unevenness.argsort(kind="stable")].tolist():
            region.append(point)
            mass += world.masses[point]
            if mass >= 4 * world.nu:
                break
        chances = np.zeros(len(world.masses))
        chances[region] = [float(world.masses[point] / mass) for point in region]
        if self.task.repeats is not None:
            return Round(chances, self.task.repeats)
        return Round(chances, self.task.sample_size(self._logarithm / (2 * (HALF - world.nu / mass) ** 2)))

    def version_spaces(self, generator: np.random.Generator, trials: int) -> Array:
        """Trials with the same survivors play their round together."""
        alive = np.ones((trials, self.world.size), np.bool_)
        running = list(range(trials))
        while running:
            together: dict[int, list[int]] = {}
            for trial in running:
                together.setdefault(pack(alive[trial]), []).append(trial)
            running = []
            for survivors, group in together.items():
                self.task.clock.check_time()
                if (found := self._next_round(survivors)) is not None:
                    counts = generator.multinomial(found.labels, found.chances, len(group))
                    alive[group] = 2 * self.mistakes(generator, counts, alive[group], group) < found.labels
                    running += group
        return alive


def sound_splitter(task: Task, radius: Fraction, delta: Fraction) -> Repeating | RegionTesting:
    """Repeating each query takes fewer labels, but needs every label to be more often right than wrong."""
    kind = Repeating if task.world.advantage > 0 else RegionTesting
    return kind(task, radius, delta)


class TwoPhase(Learner):
    """Theorem 16: splits down to radius 2ν + ε, then estimates on DIS(V) to within ε/2. Each phase gets δ/2."""

    def __init__(self, task: Task):
        self._first = sound_splitter(task, 2 * task.world.nu + task.epsilon, task.delta / 2)
        super().__init__(task)
        self.parameters = self._first.parameters
        self.per_mass = task.sample_size(2 * ln(4 * self._first.most_survivors / task.delta) / task.epsilon**2)

    def begin(self, trials: int) -> None:
        """Both phases count their labels in the same arrays."""
        self._first.begin(trials)
        self.asked, self.got_ones = self._first.asked, self._first.got_ones

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        estimate = self.estimate(generator, self._first.version_spaces(generator, trials), self.per_mass)
        return self.has_failed(estimate.mistakes.argmin(axis=1))
