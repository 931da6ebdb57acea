"""A user's own learner under noise, and the teacher that it asks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from gicsolve._model.answers import bit_of
from gicsolve._model.arguments import read_count
from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.exact import Exact
from gicsolve._model.frozen import FrozenDict
from gicsolve._model.instance import Instance, concept_index, labels_of
from gicsolve._model.sizes import MAX_SAMPLE

from .learner import Array, Learner, Task


class Teacher:
    """What a learner of one's own sees in a trial of `simulate`. gicsolve makes these.

    The learner is a function from a teacher to the name of a concept. `instance` is the class, without its noise.
    `masses` has the points that can be asked about, which are those of positive mass. `random` is a NumPy generator
    that follows the seed. `epsilon` and `delta` are those of the task.

    >>> import gicsolve
    >>> def majority_of_nine(teacher):
    ...     return "1" if teacher.ask("x1", 9) > 4 else "0"
    >>> gicsolve.simulate(majority_of_nine, "cube:n=1", flip="1/10", epsilon="1/4", delta="1/10").verdict
    'within_delta'
    """

    def __init__(self, learner: OwnLearner, generator: np.random.Generator):
        self._learner = learner
        self._generator = generator
        self.instance: Instance = learner.instance
        self.masses: Mapping[str, Fraction] = learner.masses
        self.epsilon: Fraction = learner.task.epsilon
        self.delta: Fraction = learner.task.delta
        self.random: np.random.Generator = generator

    def draw(self) -> str:
        """A point, drawn by the masses. It costs nothing."""
        self._learner.task.clock.check_time()
        return self._learner.points[self._learner.ends.searchsorted(self._generator.random(), "right")]

    def ask(self, point: str, times: int = 1) -> int:
        """A fresh noisy label, 0 or 1; or how many are 1 among `times` of them. Each is counted and paid for."""
        learner = self._learner
        place = self._place(point)
        learner.task.clock.check_time()
        times = int(times) if isinstance(times, np.integer) else times
        read_count(times, "times", 0, MAX_SAMPLE - int(learner.asked[0, place]))
        return int(learner.label(self._generator, times, 0, place))

    def cost(self, point: str) -> Exact:
        """The price of the membership query at a point, or infinity if it has none."""
        return self._learner.world.label_prices.costs[self._place(point)]

    def labels(self, concept: str) -> Mapping[str, int]:
        """A concept's own label at each point, 0 or 1."""
        return {point: int(bit_of(label) == 1) for point, label in labels_of(self.instance, concept).items()}

    def _place(self, point: str) -> int:
        if not isinstance(point, str) or point not in self._learner.places:
            raise unknown_name("point of positive mass", point, self._learner.places, "learner")
        return self._learner.places[point]


NoisyLearner: TypeAlias = Callable[[Teacher], str]


class OwnLearner(Learner):
    """Runs a user's function as a learner. Each of its batches holds one trial."""

    def __init__(self, task: Task, function: NoisyLearner):
        super().__init__(task)
        world = task.world
        self._function = function
        self.instance = replace(world.instance, noise=None)
        self.points = [world.instance.points[point] for point in world.support]
        self.places = {point: place for place, point in enumerate(self.points)}
        self.masses = FrozenDict(zip(self.points, world.masses, strict=True))
        self.ends = world.mass.cumsum()[:-1]  # where each point's share of the unit interval ends

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        chosen: object = self._function(Teacher(self, generator))
        if not isinstance(chosen, str):
            raise InputError(f"it returned {chosen!r:.60}; expected a concept's name as a string", place="learner")
        return self.has_failed(np.array([concept_index(self.instance, chosen)]))
