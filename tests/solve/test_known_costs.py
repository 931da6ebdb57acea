"""Cost complexities that are known from brute force or from the literature."""

from fractions import Fraction
from math import inf

import pytest
from helpers import needs_kernel

import gicsolve
from gicsolve import Goal, Limits

SMALL = {
    "thresholds:n=7": (8, 3),
    "intervals:n=8": (36, 7),
    "singletons:n=8": (8, 7),
    "cube:n=4": (16, 4),
    "conjunctions:n=3": (8, 3),
    "parities:n=3": (8, 3),
    "rectangles:n=3": (36, 8),
    "warmuth": (10, 4),
    "gic-gap": (5, 3),
    "intervals:n=8,k=3": (36, 6),
    "sorting:n=5": (120, 7),
    "coins:n=2": (4, inf),
    "coins:n=4": (8, 3),
    "mastermind:pegs=2,colours=4": (16, 3),
}
LARGER = {
    "group-testing:n=7,d=2": 5,
    "intervals:n=12,k=4": 9,
    "intervals:n=16,k=4": 10,
    "intervals:n=40": 39,
    "mastermind:pegs=4,colours=6": 4,  # Knuth's five guesses, less the winning one
    **{f"sorting:n={n}": cost for n, cost in enumerate([0, 1, 3, 5, 7, 10, 13], 1)},  # OEIS A036604
    **{f"coins:n={n}": 2 if n == 3 else 3 for n in (3, 5, 8, 12)},  # Dyson: w weighings for up to (3^w - 3)/2
    "thresholds:n=2000": 11,
    "singletons:n=1200": 1199,  # deeper than Python's stack
}


@pytest.mark.parametrize("engine", ["search", "reference"])
@pytest.mark.parametrize("source", SMALL)
def test_small_classes(source, engine):
    result = gicsolve.solve(source, engine=engine)
    assert (result.concepts, result.value) == SMALL[source]


@needs_kernel
@pytest.mark.parametrize("source", LARGER)
def test_larger_classes(source):
    assert gicsolve.solve(source).value == LARGER[source]


def test_to_a_radius():
    assert gicsolve.solve("thresholds:n=12", goal=Goal(radius="1/4")).value == 3


def test_the_average_does_not_dawdle():
    # The costly query is needed on one path only, and sets the worst case; elsewhere the slack must not be spent.
    result = gicsolve.solve("seven-segment")
    assert result.value == 8 < result.ratio_learner_cost
    assert result.strategy.average_cost == Fraction(sum(result.strategy.costs.values()), 10) < 8


@needs_kernel
@pytest.mark.kernel
@pytest.mark.threads
@pytest.mark.parametrize(
    "source",
    ["random:concepts=70,points=36,density=0.17", "intervals:n=22,k=4", "mastermind:pegs=3,colours=6"],
)
def test_threads_and_eviction_do_not_change_the_value(source, tmp_path):
    value = gicsolve.solve(source, limits=Limits(threads=1)).value
    assert value is not None
    assert gicsolve.solve(source, limits=Limits(threads=3, memory_limit=1)).value == value
    assert gicsolve.solve(source, limits=Limits(threads=3), proof=tmp_path / "proof").value == value
