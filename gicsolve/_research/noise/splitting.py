"""Learners that split edges under noise (So, "Active Learning with Noise", §3.2)."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gicsolve._model.answers import Answers
from gicsolve._model.bits import mask_bytes, members, unpack
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Membership
from gicsolve._model.reals import ln
from gicsolve._solve.engines import ratio_learner

from .learner import Array, Learner, Task


class TreeNode(NamedTuple):
    """A node of the splitting learner's tree, with the concepts that reach it."""

    concept_mask: int
    depth: int
    point: int | None  # an index into the world's arrays; None at a leaf
    children: tuple[int, ...]  # the nodes after the labels 0 and 1, which come later in the list


class Splitter(Learner):
    """The base of the splitting learners, which end with a version space that holds no two concepts r or more apart.

    `problem` is that goal on the world's points, and `far` marks the concepts outside B(h*, r).
    """

    def __init__(self, task: Task, radius: Fraction):
        super().__init__(task)
        world = task.world
        support = Instance(
            name=world.instance.name,
            merged_names=world.instance.merged_names,
            points=tuple(map(str, world.support)),
            labels=tuple(Answers(("0", "1"), column) for column in world.table.T),
            rules=(Membership((Fraction(1),) * len(world.support)),),
            classes=None,
            masses=tuple(world.masses),
            noise=None,
        )
        self.problem = Problem.of(support, Goal(radius=radius), task.clock)
        self.far = np.array([distance > radius for distance in world.distances])

    def version_spaces(self, generator: np.random.Generator, trials: int) -> Array:
        """Play a batch, and return whether each concept survives each trial, as `alive[trial, concept]`."""
        raise NotImplementedError

    def run(self, generator: np.random.Generator, trials: int) -> Array:
        """A trial fails if its version space breaks Proposition 11's promise, h* ∈ V ⊆ B(h*, r)."""
        alive = self.version_spaces(generator, trials)
        failed: Array = ~alive[:, self.world.best] | (alive & self.far).any(axis=1)
        return failed


class TreeSplitter(Splitter):
    """One that follows the tree of the noiseless splitting learner, whose `nodes` are in breadth-first order."""

    def __init__(self, task: Task, radius: Fraction):
        super().__init__(task, radius)
        world = task.world
        labels = self.problem.instance.labels
        greedy = ratio_learner(self.problem, task.clock)
        if greedy.plan is None or not greedy.exact:
            raise Stopped
        task.clock.reserve(len(greedy.plan) * mask_bytes(world.size), "the tree of queries")
        self.nodes: list[TreeNode] = []
        waiting = [(0, self.problem.everything, 0)]
        for index, concept_mask, depth in waiting:
            step = greedy.plan[index]
            if step is None:
                self.nodes.append(TreeNode(concept_mask, depth, None, ()))
                continue
            point, branches = step
            self.nodes.append(TreeNode(concept_mask, depth, point, (len(waiting), len(waiting) + 1)))
            waiting += [(branches[y], concept_mask & labels[point].masks[y], depth + 1) for y in (0, 1)]
        self.depth = self.nodes[-1].depth
        self.parameters = {"radius": radius, "depth": self.depth, "advantage": world.advantage}

    def required_advantage(self) -> Fraction:
        """The advantage Δ with which every label agrees with h*. Refuses a world in which it is not positive."""
        world = self.world
        if world.advantage <= 0:
            chance = min(world.agreement)
            point = world.instance.points[world.support[world.agreement.index(chance)]]
            raise UnsupportedError(
                f"repeating a query is sound only if every label agrees with the best concept "
                f"with probability above 1/2, but at {point!r} it agrees with {world.instance.concepts[world.best]!r} "
                f"with probability {chance}; the sound learners take such noise",
                place=world.instance.name,
            )
        return world.advantage


class Repeating(TreeSplitter):
    """The sound form: each query is repeated an odd number of times, at least ln(L/δ)/(2Δ²), and the majority counts.

    By Hoeffding's inequality a majority is wrong with probability at most δ/L, and h* passes at most L queries.
    """

    def __init__(self, task: Task, radius: Fraction, delta: Fraction):
        super().__init__(task, radius)
        self.repeats = 1
        if self.depth:
            needed = ln(self.depth / delta) / (2 * self.required_advantage() ** 2)
            self.repeats = task.sample_size(needed) if task.repeats is None else task.repeats
            if self.repeats % 2 == 0:
                self.repeats += 1
        self.parameters["repeats"] = self.repeats
        self.most_survivors = max(node.concept_mask.bit_count() for node in self.nodes if node.point is None)
        self._points = np.array([-1 if node.point is None else node.point for node in self.nodes])
        self._children = np.array([(0, 0) if node.point is None else node.children for node in self.nodes])

    def version_spaces(self, generator: np.random.Generator, trials: int) -> Array:
        """Follow the majorities down the tree."""
        at = np.zeros(trials, np.intp)  # the node that each trial has reached
        while len(running := np.flatnonzero(self._points[at] >= 0)):
            ones = self.label(generator, self.repeats, running, self._points[at[running]])
            at[running] = self._children[at[running], (2 * ones > self.repeats).astype(np.intp)]
        leaves, which = np.unique(at, return_inverse=True)
        return np.array([unpack(self.nodes[leaf].concept_mask, self.world.size) for leaf in leaves]).take(which, 0)


class AsPrinted(TreeSplitter):
    """Proposition 11's pseudo-code, which is unsound: every test counts for every pair that has survived so far.

    It walks the tree k times on single labels, and drops h if it failed half the tests of some pair {h, h'} at
    distance r or more. Those tests lie on h's path, down to the node that splits the pair; so counts per node suffice.
    """

    def __init__(self, task: Task):
        super().__init__(task, task.epsilon)
        self.repeats = 1 if task.repeats is None else task.repeats
        if self.depth and task.repeats is None:  # enough to put each of n averages within Δ/2 of its mean
            self.repeats = task.sample_size(2 * ln(task.world.size / task.delta) / self.required_advantage() ** 2)
        self.parameters["repeats"] = self.repeats
        self._parted: dict[int, list[int]] = {}  # the concepts of a node that have a far concept in its sibling
        for node in self.nodes:
            task.clock.check_time()
            for child, sibling in zip(node.children, reversed(node.children), strict=True):
                mine, others = self.nodes[child].concept_mask, self.nodes[sibling].concept_mask
                self._parted[child] = [h for h in members(mine) if self.problem.rule.rivals(h) & others]

    def counted(self, earlier_tests: Array, earlier_failures: Array) -> Array:
        """How many of the tests before the parting one count for a pair."""
        return earlier_tests

    def _visits(self, generator: np.random.Generator, trials: int) -> Iterator[tuple[int, Array, Array]]:
        """For each node but the root: the tests that count, and those that fail, for its concepts."""
        none = np.zeros(trials, np.int64)
        stack = [(0, np.full(trials, self.repeats), none, none)]
        while stack:
            self.task.clock.check_time()
            number, visits, tests, failures = stack.pop()
            if (node := self.nodes[number]).point is not None:
                ones = self.label(generator, visits, points=node.point)
                for child, passed in zip(node.children, (visits - ones, ones), strict=True):
                    yield child, self.counted(tests, failures) + visits, failures + visits - passed
                    stack.append((child, passed, tests + visits, failures + visits - passed))

    def version_spaces(self, generator: np.random.Generator, trials: int) -> Array:
        alive = np.ones((self.world.size, trials), np.bool_)
        for child, tests, failures in self._visits(generator, trials):
            alive[self._parted[child]] &= 2 * failures < tests
        return alive.T


class AsDescribed(AsPrinted):
    """Proposition 11's prose, which is unsound too: a test counts for a surviving pair if either member fails it."""

    def counted(self, earlier_tests: Array, earlier_failures: Array) -> Array:
        return earlier_failures
