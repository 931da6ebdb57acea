"""Learners that estimate risks: ERM, A² and DHM (So, "Active Learning with Noise", §2.1, §3.1 and §5.1)."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gicsolve._model.reals import ln

from .learner import Array, Learner, Task


class Erm(Learner):
    """Empirical risk minimisation on a passive sample.

    Hoeffding's inequality and a union bound put every risk within ε/2 of its estimate.
    """

    def __init__(self, task: Task):
        super().__init__(task)
        self.size = task.sample_size(2 * ln(2 * task.world.size / task.delta) / task.epsilon**2)
        self.parameters = {"sample_size": self.size}

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        counts = generator.multinomial(self.size, self.world.mass, trials)
        return self.has_failed(self.mistakes(generator, counts, np.array(True)).argmin(axis=1))


class A2(Learner):
    """Round t estimates the risks on DIS(V), of mass μ, to within εₜ/μ, and drops those above the least by 2εₜ/μ.

    With ⌈μ² ln(2nT/δ)/(2εₜ²)⌉ labels all nT estimates are that close with probability 1 − δ. Then h* is never dropped,
    and the last round's minimiser is within 2εₜ = ε of it.
    """

    def __init__(self, task: Task):
        super().__init__(task)
        self.accuracies = [task.epsilon / 2]
        while self.accuracies[0] < Fraction(1, 4):
            self.accuracies.insert(0, 2 * self.accuracies[0])
        logarithm = ln(2 * task.world.size * len(self.accuracies) / task.delta)
        self.per_mass = [task.sample_size(logarithm / (2 * accuracy**2)) for accuracy in self.accuracies]
        self.parameters = {"rounds": len(self.accuracies)}

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        alive = np.ones((trials, self.world.size), np.bool_)
        for accuracy, per_mass in zip(self.accuracies, self.per_mass, strict=True):
            mistakes, sizes, mu = self.estimate(generator, alive, per_mass)
            allowed = sizes * 2 * float(accuracy) / np.where(mu > 0, mu, 1)
            alive = mistakes <= (mistakes.min(axis=1) + allowed)[:, None]
        return self.has_failed(mistakes.argmin(axis=1))


class Epoch(NamedTuple):
    drawn: int  # the points drawn by its end
    rate: float  # L/m


class Dhm(Learner):
    """Epoch j doubles the sample to m points, labels the new ones in DIS(V), and keeps one running count of mistakes.

    The labels outside DIS(V) would add the same to every survivor, so the differences are those of the whole sample.
    By Bernstein's inequality, with probability 1 − δ, for every epoch and every g,
    R̂(h*) − R̂(g) ≤ −(R(g) − ν) + w(d(g, h*)), where w(d) = √(2dL/m) + 2L/(3m) and L = ln(n·j(j + 1)/δ).
    So h* is never more than w above the minimiser ĥ, and ĥ's excess risk is at most R̂(ĥ) − R̂(h*) + w(d(ĥ, h*)).
    """

    def __init__(self, task: Task):
        super().__init__(task)
        self.epochs: list[Epoch] = []
        while not self.epochs or self._width(1.0, self.epochs[-1].rate) > task.epsilon:
            j = len(self.epochs) + 1
            logarithm = float(ln(task.world.size * j * (j + 1) / task.delta))
            self.epochs.append(Epoch(task.sample_size(2**j), logarithm / 2**j))
        self.parameters = {"most_epochs": len(self.epochs)}

    @staticmethod
    def _width(distance: Any, rate: float) -> Any:
        return np.sqrt(2 * distance * rate) + 2 * rate / 3

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        world = self.world
        chosen = np.zeros(trials, np.intp)
        running = np.arange(trials)
        mistakes = np.zeros((trials, world.size))
        drawn = 0
        for total, rate in self.epochs:
            alive = np.isfinite(mistakes)
            counts = generator.multinomial(total - drawn, world.mass, len(running)) * self.region(alive)
            drawn = total
            mistakes += self.mistakes(generator, counts, alive, running)
            chosen[running] = mistakes.argmin(axis=1)
            leader = self.table[chosen[running]]
            # The distance of each concept g from ĥ, as |ĥ − g| = ĥ + (1 − 2ĥ)·g for labels 0 and 1.
            distance = np.abs((leader @ world.mass)[:, None] + ((1 - 2 * leader) * world.mass) @ self.table.T)
            doubt = self._width(distance, rate) - (mistakes - mistakes.min(axis=1, keepdims=True)) / total
            mistakes[doubt < 0] = np.inf
            # Were a survivor h*, ĥ's excess risk would be at most its doubt, and at most its distance.
            unsure = np.minimum(doubt, distance).max(axis=1) > self.task.safe_epsilon
            running = running[unsure]
            mistakes = mistakes[unsure]
            if not len(running):
                break
        return self.has_failed(chosen)
