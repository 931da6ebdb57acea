"""The fewest labels with which any learner succeeds in each of some noisy worlds: So's Definition 40, for that list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from gicsolve._chance.api import Solver
from gicsolve._chance.budgets import least_cost
from gicsolve._model.chance_game import ChanceGame, ChanceTest
from gicsolve._model.chances import Chances
from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.limits import Clock
from gicsolve._model.records import Record
from gicsolve._text.values import show_span

from .worlds import World

MOST_WORLDS = 16
MOST_POINTS = 64


@dataclass(frozen=True)
class LeastLabels(Record):
    """The least bound on a learner's labels that lets it fail with a chance of at most δ in each world.

    The learner knows the list of worlds, and may toss coins. `value` is None if the time for it ran out.
    """

    value: Exact | None
    lower_bound: Exact
    upper_bound: Exact

    def __str__(self) -> str:
        if self.lower_bound < self.upper_bound == INFINITY:
            return f"at least {show_exact(self.lower_bound)}"
        return show_span(self.lower_bound, self.upper_bound)


def is_small(world: World, count: int) -> bool:
    """Whether the optimum is worth trying, for so many worlds like this one."""
    return count <= MOST_WORLDS and len(world.support) <= MOST_POINTS


def optimal_labels(
    worlds: Sequence[World], epsilon: Fraction, delta: Fraction, clock: Clock, at_least: int = 0
) -> LeastLabels:
    """Solve the game of chance on worlds that differ only in their noise. `at_least` is a known lower bound."""
    columns = dict.fromkeys(zip(*(world.noise for world in worlds), strict=True))  # points that are alike count once
    tests = [ChanceTest(1, Chances.from_rows((1 - eta, eta) for eta in column)) for column in columns]
    good = [[concept for concept, is_good in enumerate(world.good(epsilon)) if is_good] for world in worlds]
    found = least_cost(Solver(ChanceGame(tests, good, repeat=True), clock), delta, lambda low, high: None)
    low, high = (bound if bound == INFINITY else Fraction(bound) for bound in (found.lower_bound, found.upper_bound))
    low = max(low, Fraction(at_least))
    return LeastLabels(low if low == high else None, low, high)
