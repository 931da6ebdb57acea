"""Work on every pair of concepts: their distance, and whether any query is sure to tell them apart.

The distance is the mass of the points at which the labels differ. The work goes in blocks, between which the clock is
read, so a small class is always done whole.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .answers import Answers
from .bits import mask_bytes, mask_of, pack
from .equal_concepts import group_equal
from .errors import TooLarge
from .exact import scale_to_integers
from .instance import Instance, check_labels
from .limits import Clock
from .sizes import MAX_PAIRED_CONCEPTS

# The work between two looks at the clock.
WORDS_AT_ONCE = 1 << 15
CONCEPTS_AT_ONCE = 256
QUERIES_AT_ONCE = 256

WORDS_WITHOUT_CLOCK = 1 << 24  # the most work for `count_some_apart`, which runs once the time is up
WORDS_PER_CALL = 4096  # what one use of NumPy costs besides, in the same unit


class Distances:
    """Distances and masses are whole multiples of `unit`. A set of points is a column of 64-bit words."""

    def __init__(self, instance: Instance):
        check_labels(instance)
        self.instance, self.size = instance, len(instance.concepts)
        self.weights, self.unit = scale_to_integers(instance.masses)
        self._type = np.int64 if sum(self.weights) < 2**62 else object
        # The labels' codes and the weights are held digit by binary digit, each as the set of points that have it.
        greatest_code = max(len(column.names) for column in instance.labels) - 1
        digits = np.arange(max(greatest_code, 1).bit_length(), dtype=np.uint64)
        words = -(-len(self.weights) // 64)
        self._codes = np.zeros((len(digits), words, self.size), np.uint64)
        for point, column in enumerate(instance.labels):
            self._codes[:, point // 64] |= (np.asarray(column.codes) >> digits[:, None] & 1) << point % 64
        self._weight_digits = []
        for digit in range(max(self.weights).bit_length()):
            points = pack(np.array([weight >> digit & 1 for weight in self.weights]))
            self._weight_digits.append(np.frombuffer(points.to_bytes(8 * words, "little"), "<u8")[:, None])

    def differing(self, others: ArrayLike) -> NDArray[np.uint64]:
        """For each concept, the points at which it differs from the other one. `others` holds one concept, or one each.

        Further axes of `others` come first in the result.
        """
        codes = np.moveaxis(self._codes[:, :, np.atleast_1d(others)], (0, 1), (-3, -2))
        differing: NDArray[np.uint64] = np.bitwise_or.reduce(self._codes ^ codes, axis=-3)
        return differing

    def mass(self, sets: NDArray[np.uint64]) -> NDArray[Any]:
        """The mass of each of these sets of points."""
        counts = (np.bitwise_count(sets & points).sum(axis=-2, dtype=np.uint32) for points in self._weight_digits)
        masses: NDArray[Any] = sum(count.astype(self._type) << digit for digit, count in enumerate(counts))  # type: ignore[assignment]
        return masses

    def to(self, others: ArrayLike) -> NDArray[Any]:
        """Each concept's distance to the other one, as in `differing`."""
        return self.mass(self.differing(others))

    def rows(self, clock: Clock) -> Iterator[NDArray[Any]]:
        """The distances to each concept in turn."""
        step = max(1, WORDS_AT_ONCE // self._codes.size)
        for start in range(0, self.size, step):
            if start:
                clock.check_time()
            yield from self.to(np.arange(start, min(start + step, self.size))[:, None])

    def reach(self, radius: Fraction, *, closed: bool = True) -> int:
        """The greatest distance that is at most the radius, or below it unless `closed`."""
        steps = min(radius, Fraction(2)) / self.unit  # no distance is above 1, and the result must fit NumPy's type
        return floor(steps) if closed else ceil(steps) - 1

    def count_some_apart(self, radius: Fraction) -> int:
        """The size of a set that has no two concepts closer than the radius. It is found greedily, and quickly."""
        far, most = np.ones(self.size, np.bool_), self.reach(radius, closed=False)
        count, enough = 0, max(2, WORDS_WITHOUT_CLOCK // (self._codes.size + WORDS_PER_CALL))
        while far.any() and count < enough:
            far &= self.to(far.argmax()) > most
            count += 1
        return count

    def balls(self, radius: Fraction, clock: Clock, *, closed: bool = True, copies: int = 1) -> Iterator[int]:
        """For each concept, the mask of those within the radius. The caller may keep that many `copies` of them."""
        reserve_pairs(self.instance, clock, copies, "the distances between", 3 * self._codes.nbytes)
        most = self.reach(radius, closed=closed)
        return (pack(row <= most) for row in self.rows(clock))


def look_alikes(instance: Instance, clock: Clock) -> Iterator[int]:
    """For each concept, the mask of those that share an answer with it on every query, itself included."""
    size = len(instance.concepts)
    clean = [query.answers for query in instance.queries if not query.answers.overlap]
    overlapping = [query.answers for query in instance.queries if query.answers.overlap]
    group_of: dict[int, int] = {}
    for group in group_equal(clean, singles=False) if clean else [list(range(size))]:
        if len(group) > 1:
            group_of.update(dict.fromkeys(group, mask_of(group)))
    for start in range(0, size, CONCEPTS_AT_ONCE):
        if start:
            clock.check_time()
        block = range(start, min(start + CONCEPTS_AT_ONCE, size))
        alike = {concept: group_of[concept] for concept in block if concept in group_of}  # those not yet alone
        for number, answers in enumerate(overlapping):
            if not alike:
                break
            if number >= QUERIES_AT_ONCE:
                clock.check_time()
            _keep_sharers(alike, answers)
        yield from (alike.get(concept, 1 << concept) for concept in block)


def _keep_sharers(alike: dict[int, int], answers: Answers) -> None:
    """Leave with each concept only those that share one of these answers with it, and drop it if none are left."""
    concepts = np.fromiter(alike, np.intp)
    cells = answers.matrix()[:, concepts]
    given, places = np.nonzero(cells & ~cells.all(axis=0))  # one that may give any answer shares one with all
    shared: dict[int, int] = {}
    for answer, concept in zip(given.tolist(), concepts[places].tolist(), strict=True):
        shared[concept] = shared.get(concept, 0) | answers.masks[answer]
    for concept, mask in shared.items():
        alike[concept] &= mask
        if alike[concept] == 1 << concept:
            del alike[concept]


def separator_counts(instance: Instance, concept: int, clock: Clock) -> NDArray[np.intp]:
    """For each concept, how many queries have no answer that holds both it and this one."""
    counts = np.zeros(len(instance.concepts), np.intp)
    for answers in (query.answers for query in instance.queries):
        if answers.codes is None:
            counts += ~answers.matrix()[list(answers.of(concept))].any(axis=0)
        else:
            counts += answers.codes != answers.codes[concept]
    if concept * len(instance.queries) > WORDS_AT_ONCE:
        clock.check_time()
    return counts


def reserve_pairs(instance: Instance, clock: Clock, copies: int, what: str, more: int = 0) -> None:
    """Make room for tables that have a bit for each pair of concepts, and for `more` bytes."""
    if (size := len(instance.concepts)) > MAX_PAIRED_CONCEPTS:
        cause = f"too large for {what} {size:,} concepts; the limit is {MAX_PAIRED_CONCEPTS:,}"
        raise TooLarge(cause, place=instance.name)
    clock.reserve(copies * size * mask_bytes(size) + more, f"{what} {size:,} concepts")
