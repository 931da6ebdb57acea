"""Measures of the distance between concepts: the disagreement coefficient, and covering and packing numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from gicsolve._gic.cover import Bracket
from gicsolve._gic.cover_engines import make_cover
from gicsolve._model.bits import members, pack, unpack
from gicsolve._model.distances import Distances
from gicsolve._model.instance import subclass
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.result import Result
from gicsolve._model.stop_rules import AtMost
from gicsolve._solve.summary import show_names

from .request import Measured, MeasureRequest, WitnessText, require

MOST_FOR_CPSAT = 3000  # concepts, in a covering problem that is handed on to CP-SAT
STEPS_BEFORE_CPSAT = 40  # of the default search, before that
COVER_COPIES = 4  # the balls, their complements, and the search's own tables by set and by element


def disagreement_coefficient(request: MeasureRequest) -> Measured:
    """The supremum of mass(DIS(B(h, r)))/r over r above the radius, for the centre h or else the worst one."""
    instance = request.instance
    least = request.radius
    distances = Distances(instance)
    centres = range(distances.size) if request.centre is None else [request.centre]
    best = Fraction(0)
    centre = centres[0]
    best_radius = least
    upper_bound = Fraction(len(instance.points))  # each point of disagreement within r has a mass of at most r
    if least:
        upper_bound = min(upper_bound, 1 / least)
    with suppress(Stopped):
        for h in centres:
            if best == upper_bound:
                break
            request.clock.step()
            # The ratio falls between one rise of the mass and the next, so only those matter, and the least radius.
            for distance, reached in _rises(distances, h).items():
                radius = max(distance * distances.unit, least)
                if reached * distances.unit > best * radius:
                    best = reached * distances.unit / radius
                    centre = h
                    best_radius = radius
        upper_bound = best
    region = region_of_disagreement(distances, centre, best_radius)
    mass = sum((instance.masses[x] for x in region), Fraction(0))
    # A search that is stopped before its first centre has no ratio to compare.
    require(mass == best * best_radius or best == 0 < upper_bound, "the region has the stated mass")
    witness = {
        "radius": least,
        "centre": instance.concepts[centre],
        "ball_radius": best_radius,
        "points": request.point_names(region),
        "mass": mass,
    }
    return Measured(mass / best_radius if mass else 0, upper_bound, witness)


def _rises(distances: Distances, centre: int) -> dict[int, int]:
    """Each radius at which the region of disagreement around the centre grows, with its mass there, in whole units."""
    differing = distances.differing(centre)
    radii = distances.mass(differing)
    nearest_first = radii.argsort()
    masses = distances.mass(np.bitwise_or.accumulate(differing[:, nearest_first], axis=1))
    rises = np.flatnonzero(np.diff(masses, prepend=0))
    return dict(zip(radii[nearest_first[rises]].tolist(), masses[rises].tolist(), strict=True))


def disagreement_text(result: Result, witness: Mapping[str, Any]) -> WitnessText:
    mass = f"{witness['mass']}, in the ball of radius {witness['ball_radius']}"
    return WitnessText(
        [("Centre", witness["centre"]), ("Disagreement on", show_names(witness["points"])), ("Its mass", mass)]
    )


def region_of_disagreement(distances: Distances, centre: int, radius: Fraction) -> list[int]:
    """DIS(B(centre, radius)), from the definition."""
    ball = np.flatnonzero(distances.to(centre) <= distances.reach(radius))
    columns = (np.asarray(column.codes) for column in distances.instance.labels)
    return [point for point, codes in enumerate(columns) if (codes[ball] != codes[centre]).any()]


def covering_number(request: MeasureRequest) -> Measured:
    """The fewest concepts within the radius of all: a set cover, in which each ball removes the concepts in it."""
    size = len(request.instance.concepts)
    distances = Distances(request.instance)
    clock = request.clock
    bracket = Bracket(1, size, list(range(size)))
    with suppress(Stopped):
        balls = list(distances.balls(request.radius, clock, copies=COVER_COPIES))
        bracket.lower_bound = math.ceil(size / max(map(int.bit_count, balls)))  # no ball holds more than the largest
        # CP-SAT's linear bound is far stronger here, but it is slow to start, and its memory has no limit.
        may_use_cpsat = request.engine == "search" and size <= MOST_FOR_CPSAT and not clock.limits.memory_limit
        first_clock = clock.aside(nodes=STEPS_BEFORE_CPSAT) if may_use_cpsat else clock
        with suppress(Stopped):
            _narrow_cover(balls, bracket, first_clock, request.engine)
        if may_use_cpsat and bracket.lower_bound < bracket.upper_bound:
            clock.step()
            _narrow_cover(balls, bracket, clock, "cpsat")
    chosen = sorted(bracket.chosen)
    if len(chosen) < size:
        # The balls only say which concept covers which. Each of those distances is measured afresh.
        centres = list(range(size))
        left = (1 << size) - 1
        for h in chosen:
            for covered in members(balls[h] & left):
                centres[covered] = h
            left &= ~balls[h]
        farthest = int(distances.to(centres).max()) * distances.unit
        require(not left and farthest <= request.radius, "every concept is near the cover")
    witness = {"radius": request.radius, "concepts": request.concept_names(chosen)}
    return Measured(bracket.lower_bound, len(chosen), witness)


def _narrow_cover(balls: list[int], bracket: Bracket, clock: Clock, engine: str) -> None:
    """Close the bracket on the fewest balls that hold every concept, from a greedy cover if it has none yet."""
    cover = make_cover(AtMost(len(balls), 0), [1] * len(balls), clock, engine)
    for concept, ball in enumerate(balls):
        clock.check_time()
        cover.put(concept, cover.alive ^ ball)
    if bracket.upper_bound == len(balls) and (greedy := cover.bracket()):
        bracket.upper_bound = greedy.upper_bound
        bracket.chosen = greedy.chosen
    cover.narrow(bracket)


def packing_number(request: MeasureRequest) -> Measured:
    """The most concepts that are pairwise further apart than the radius."""
    instance, radius, clock = request.instance, request.radius, request.clock
    distances = Distances(instance)
    best = [0]
    upper_bound = len(instance.concepts)
    with suppress(Stopped):
        for found, upper_bound in _packings(list(distances.balls(radius, clock, copies=2)), clock):
            if len(found) > len(best):  # checking takes a distance per pair, so it too is within the clock
                most = distances.reach(radius)
                rows = Distances(subclass(instance, found)).rows(clock)
                require(all(np.count_nonzero(row <= most) == 1 for row in rows), "the concepts are pairwise apart")
                best = sorted(found)
            clock.report("packing", len(best), upper_bound)
    return Measured(len(best), upper_bound, {"radius": radius, "concepts": request.concept_names(best)})


def _packings(balls: list[int], clock: Clock) -> Iterator[tuple[list[int], int]]:
    """Ever larger sets with no member in another's ball, each with an upper bound. The last bound is its size.

    A packing takes at most one concept from a group that is pairwise near, so a split into such groups bounds it.
    This is the colouring bound of maximum clique search.
    """
    # The loneliest concepts come first: they make the best greedy packing, and the fewest groups.
    order = sorted(range(len(balls)), key=lambda h: balls[h].bit_count())
    best = []
    free = (1 << len(balls)) - 1
    for h in order:
        if free >> h & 1:
            best.append(h)
            free &= ~balls[h]
    yield best, len(balls)
    near = []  # the balls again, with the concepts numbered in that order
    for h in order:
        clock.step()
        near.append(pack(unpack(balls[h], len(balls))[order]))

    def grouped(left: int) -> list[tuple[int, int]]:
        """Each concept, with the number of groups up to its own."""
        numbered = []
        groups = 0
        while left:
            clock.check_time()
            fitting = left
            groups += 1
            while fitting:
                h = (fitting & -fitting).bit_length() - 1
                numbered.append((h, groups))
                left ^= 1 << h
                fitting &= near[h] & left
        return numbered

    everything = (1 << len(balls)) - 1
    stack = [(everything, grouped(everything))]  # for each concept chosen, and for the next: those left to try
    chosen: list[int] = []
    memory = MemoryWatch(clock)
    while stack:
        left, numbered = stack.pop()
        del chosen[len(stack) :]
        if not numbered:
            continue
        h, groups = numbered.pop()
        if len(chosen) + groups <= len(best):
            continue
        if not chosen:
            upper_bound = groups
            yield best, upper_bound
        clock.step()
        memory.check()
        chosen.append(order[h])
        if len(chosen) > len(best):
            best = list(chosen)
            yield best, upper_bound
        stack.append((left ^ (1 << h), numbered))  # the packings without h
        stack.append((left & ~near[h], grouped(left & ~near[h])))  # and first, those with it
    yield best, len(best)
