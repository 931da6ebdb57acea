"""Small classes of 0/1 concepts in a compact form, and the listing of all of them up to relabelling.

A concept is an integer whose bits are its labels, the first point's highest. To relabel a class is to permute its
points, and to flip the labels at some of them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np

from gicsolve._io.families.building import binary_class, bit_columns
from gicsolve._measures.catalogue import RELABELLINGS
from gicsolve._model.instance import Instance
from gicsolve._model.queries import Membership, Setup

MOST_LISTED_POINTS = 6  # a class is then a 64-bit word


class SmallClass(NamedTuple):
    """A class as its concepts in rising order, with any prices. A hunt file holds these fields by name."""

    points: int
    concepts: tuple[int, ...]
    prices: tuple[tuple[int, int], ...] = ()  # for each point, those of the labels 0 and 1; by default all are 1
    setups: tuple[tuple[tuple[int, ...], int], ...] = ()  # the points of each, and its cost
    priors: tuple[int, ...] = ()

    @property
    def is_valid(self) -> bool:
        """Whether it has a concept, and one of positive weight if it has priors."""
        return any(self.priors) if self.priors else bool(self.concepts)

    def bit_strings(self) -> list[str]:
        return [format(concept, f"0{self.points}b") for concept in self.concepts]

    def instance(self) -> Instance:
        """The class as an instance, with each concept named by its labels."""
        names = self.bit_strings()
        points = [f"x{x + 1}" for x in range(self.points)]
        setups = [
            Setup(f"set-up {number}", Fraction(cost), tuple(points[x] for x in group))
            for number, (group, cost) in enumerate(self.setups, 1)
        ]
        return binary_class(
            " ".join(names),
            names,
            bit_columns(np.array(self.concepts), self.points),
            points,
            distinct=True,
            rules=[self._priced_labels()] if self.prices else None,
            setups=setups,
            priors=list(map(Fraction, self.priors)) if self.priors else None,
        )

    def _priced_labels(self) -> Membership:
        by_answer = tuple(None if no == yes else (Fraction(no), Fraction(yes)) for no, yes in self.prices)
        return Membership(tuple(Fraction(max(pair)) for pair in self.prices), by_answer if any(by_answer) else None)

    def on_concepts(self, places: Sequence[int]) -> SmallClass:
        """The subclass of the concepts at these places."""
        priors = tuple(self.priors[place] for place in places) if self.priors else ()
        return self._replace(concepts=tuple(self.concepts[place] for place in places), priors=priors)

    def without_point(self, point: int) -> SmallClass:
        """The class on the other points. Of the concepts that become equal, the first is kept."""
        bit = self.points - 1 - point
        places: dict[int, int] = {}
        for place, concept in enumerate(self.concepts):
            before = concept >> (bit + 1)
            after = concept % (1 << bit)
            places.setdefault((before << bit) | after, place)
        setups = {}
        for group, cost in self.setups:
            renumbered = tuple(x if x < point else x - 1 for x in group if x != point)
            if len(renumbered) > 1:
                setups[renumbered] = cost
        return self.on_concepts([places[concept] for concept in sorted(places)])._replace(
            points=self.points - 1,
            concepts=tuple(sorted(places)),
            prices=self.prices[:point] + self.prices[point + 1 :],
            setups=tuple(sorted(setups.items())),
        )


class Relabellings(NamedTuple):
    """The changes to a class that make no difference: to `permute` its points, and to `flip` the labels at some."""

    permute: bool = True
    flip: bool = True

    @classmethod
    def named(cls, names: Collection[str]) -> Relabellings:
        """The group of those RELABELLINGS that are among the names."""
        return cls("points" in names, "labels" in names)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, is_in in zip(RELABELLINGS, self, strict=True) if is_in)

    def how_many(self, points: int) -> int:
        orders = factorial(points) if self.permute else 1
        flips = 2**points if self.flip else 1
        return orders * flips


def relabel(concept: int, order: Sequence[int], flips: int) -> int:
    """The concept with bit `order[i]` moved to place i, and then the bits of the mask `flips` inverted."""
    return sum((concept >> source & 1) << target for target, source in enumerate(order)) ^ flips


def all_classes(points: int, most_concepts: int, group: Relabellings) -> Iterator[SmallClass]:
    """One nonempty class of each orbit, the smallest classes first.

    This is orderly generation (Read, "Every one a winner"). A class stands for its orbit if it comes first there in
    dictionary order. Without its last concept it still does, so each is met once, by extending a smaller one.

    >>> [1 + sum(1 for _ in all_classes(points, 16, Relabellings())) for points in (1, 2, 3, 4)]
    [3, 6, 22, 402]
    """
    size = 1 << points  # the number of possible concepts
    orders = permutations(range(points)) if group.permute else [tuple(range(points))]
    moved = np.array([[relabel(concept, order, 0) for concept in range(size)] for order in orders]).T
    images = (moved[:, :, None] ^ np.arange(size if group.flip else 1)).reshape(size, -1)
    # A class under a relabelling is a word with a bit for each concept: `bits[concept, relabelling]`. The relabelling 0
    # changes nothing. Lower concepts get higher bits, so the first class in dictionary order is the greatest word.
    word = np.uint64 if size > 32 else np.uint32
    bits = word(1) << (size - 1 - images).astype(word)
    level: list[tuple[int, ...]] = [()]
    for _ in range(min(most_concepts, size)):
        parents = level
        level = []
        for parent in parents:
            start = parent[-1] + 1 if parent else 0
            words = bits[start:] | np.bitwise_or.reduce(bits[list(parent)], axis=0)
            for offset in np.flatnonzero(words.max(axis=1) == words[:, 0]).tolist():
                level.append((*parent, start + offset))
                yield SmallClass(points, level[-1])
