"""A seeded walk through the classes on a fixed number of points.

Integer measures make a landscape of wide plateaus, and extremal classes are rare but often symmetric. So most walks
draw one relabelling, and stay among the classes that it leaves unchanged: they add and remove its whole orbits.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from gicsolve._model.bits import mask_of
from gicsolve._research.small_classes import SmallClass, relabel

from .examine import Examiner

# None of these can make a result wrong. They decide which classes a seed leads to.
SYMMETRIC_SHARE = 0.7  # of the fresh starts, which keep a symmetry
FLIPPING_SHARE = 0.5  # of those symmetries, which flip labels too
LEAST_SIZE_EXPONENT = 0.3  # a fresh class has at least the most concepts to this power
DENSITIES = (0.5, 0.5, 0.3, 0.15)  # one is drawn as the chance of a 1 in the concepts of a fresh class
DRAWS_PER_CONCEPT = 4  # for a fresh class, since a draw may repeat a concept
PRICE_SHARE = 0.5  # of the moves, if prices or priors vary
REMOVING_SHARE = 0.25  # of the other moves, which only remove a concept
ADDING_SHARE = 0.3  # and which only add one; the rest do both
NEIGHBOUR_SHARE = 0.6  # of the new concepts, which are one label away from an old one
DOWNHILL_CHANCE = 0.02  # of moving to a class that scores worse
PATIENCE = 20  # moves in a row that lead to classes seen before, after which a walk starts afresh

_Orbit: TypeAlias = Callable[[int], frozenset[int]]  # from a concept to all its images under one relabelling


class Walk(NamedTuple):
    """A stretch of local search. A hunt file's keys hold these fields, in this order."""

    most_concepts: int
    steps: int
    seed: str


def run_walk(examiner: Examiner, points: int, walk: Walk) -> None:
    """Show the examiner up to `walk.steps` classes on so many points, and stop at a counterexample."""
    rng = random.Random(walk.seed)
    variation = examiner.variation
    scores: dict[SmallClass, float] = {}
    stale = PATIENCE  # the moves since a new class was met
    for _ in range(walk.steps * PATIENCE):
        if stale >= PATIENCE:
            orbit = _draw_symmetry(rng, points)
            concepts = _draw_class(rng, points, walk.most_concepts, orbit)
            current = variation.with_concepts(rng, variation.draw(rng, points), concepts)
            current_score = -math.inf
            candidate = current
            stale = 0
        elif variation.kinds and current.concepts and rng.random() < PRICE_SHARE:
            candidate = variation.nudge(rng, current)
        else:
            candidate = variation.with_concepts(rng, current, _move(rng, points, frozenset(current.concepts), orbit))
        stale += 1
        if not candidate.is_valid or len(candidate.concepts) > walk.most_concepts:
            continue
        if candidate not in scores:
            scores[candidate] = examiner.examine(candidate)
            stale = 0
            if examiner.refuted or len(scores) == walk.steps:
                return
        if scores[candidate] >= current_score or rng.random() < DOWNHILL_CHANCE:
            current = candidate
            current_score = scores[candidate]


def _draw_symmetry(rng: random.Random, points: int) -> _Orbit:
    """Draw a relabelling, which may be the identity, and return the function that gives its orbits."""
    order = list(range(points))
    flips = 0
    if rng.random() < SYMMETRIC_SHARE:
        rng.shuffle(order)
        flips = rng.getrandbits(points) if rng.random() < FLIPPING_SHARE else 0

    def orbit(concept: int) -> frozenset[int]:
        members = set()
        while concept not in members:
            members.add(concept)
            concept = relabel(concept, order, flips)
        return frozenset(members)

    return orbit


def _draw_class(rng: random.Random, points: int, most_concepts: int, orbit: _Orbit) -> frozenset[int]:
    """Draw a union of orbits, with its size and its density of ones drawn too."""
    size = round(min(most_concepts, 1 << points) ** rng.uniform(LEAST_SIZE_EXPONENT, 1))
    density = rng.choice(DENSITIES)
    concepts: frozenset[int] = frozenset()
    for _ in range(DRAWS_PER_CONCEPT * size):
        more = concepts | orbit(mask_of(bit for bit in range(points) if rng.random() < density))
        if len(concepts) >= size or len(more) > most_concepts:
            break
        concepts = more
    return concepts


def _move(rng: random.Random, points: int, concepts: frozenset[int], orbit: _Orbit) -> frozenset[int]:
    """Remove a concept, add one, or replace one; each with its whole orbit."""
    if not concepts:
        return orbit(rng.getrandbits(points))
    old = rng.choice(sorted(concepts))
    new = old ^ (1 << rng.randrange(points)) if rng.random() < NEIGHBOUR_SHARE else rng.getrandbits(points)
    kind = rng.random()
    if kind < REMOVING_SHARE:
        return concepts - orbit(old)
    if kind < REMOVING_SHARE + ADDING_SHARE:
        return concepts | orbit(new)
    return (concepts - orbit(old)) | orbit(new)
