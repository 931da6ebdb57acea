"""What is recorded of a measurement, and the round numbers at which a key cuts it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Range: TypeAlias = tuple[Fraction, Fraction]  # both ends belong to it
Ranges: TypeAlias = tuple[Range, ...] | None  # None if unknown, and empty if the measurement never applies

_START, _END = 0, 1  # the two ends of a range, in the order in which they are met


@dataclass(frozen=True)
class Measurement:
    """The readings that each concept may show.

    Rising *cuts* divide the number line into *intervals*, which are numbered from 0. Interval i holds the readings
    above cut i - 1, up to and including cut i.
    """

    unit: str
    ranges: tuple[Ranges, ...]  # one for each concept
    not_applicable: str | None  # the name of the state of having no reading, if there is such a state
    inapplicable: tuple[bool, ...]  # for each concept, whether it may have no reading

    @property
    def names(self) -> tuple[str, ...]:
        """The states that are not readings."""
        return () if self.not_applicable is None else (self.not_applicable,)

    def matrix(self) -> NDArray[np.bool_]:
        """`matrix[state, concept]` says whether the concept may show a state that is not a reading."""
        return np.array([self.inapplicable], np.bool_)[: len(self.names)]

    def intervals_met(self, cuts: Sequence[Fraction]) -> NDArray[np.bool_]:
        """`met[interval, concept]` says whether the concept may show a reading in that interval."""
        met = np.zeros((len(cuts) + 1, len(self.ranges)), np.bool_)
        for concept, ranges in enumerate(self.ranges):
            if ranges is None:
                met[:, concept] = True
            for low, high in ranges or ():
                met[bisect_left(cuts, low) : bisect_left(cuts, high) + 1, concept] = True
        return met

    def cuts_in_gaps(self, cuts: Sequence[Fraction]) -> tuple[Fraction, ...]:
        """Move each cut to a round number before the next recorded end. One with no end above it is dropped."""
        ends = sorted({end for ranges in self.ranges for one in ranges or () for end in one}.union(cuts))
        next_end = dict(pairwise(ends))
        return tuple(round_between(cut, next_end[cut]) for cut in cuts if cut in next_end)

    def recut(self, cuts: Sequence[Fraction], concepts: Iterable[int]) -> tuple[tuple[int, ...], tuple[Fraction, ...]]:
        """Return the intervals that these concepts need, and round cuts in the middle of the gaps between them.

        An interval is needed if some range has started since the last one, and some range ends before the next. Any
        other holds only ranges that a neighbour holds too. So whatever a concept may read, the interval that the new
        cuts give to that reading held the concept before.
        """
        ends: dict[tuple[int, int], list[Fraction]] = {}  # by their interval, and whether they start a range or end it
        for concept in concepts:
            for low, high in self.ranges[concept] or ():
                ends.setdefault((bisect_left(cuts, low), _START), []).append(low)
                ends.setdefault((bisect_left(cuts, high), _END), []).append(high)
        needed, moved, unmoved = [], [], []
        for before, after in pairwise(sorted(ends)):
            (interval, side), (_, next_side) = before, after
            if (side, next_side) == (_START, _END):
                needed.append(interval)
            elif (side, next_side) == (_END, _START):
                moved.append(round_between(max(ends[before]), min(ends[after])))
                unmoved.append(cuts[interval])
        if any(low >= high for low, high in pairwise(moved)):  # possible only where a cell lists several ranges
            moved = unmoved
        return tuple(needed or [0]), tuple(moved)

    def on_groups(self, groups: Sequence[Sequence[int]]) -> Measurement:
        """Return the measurement with one concept for each group of concepts, which has all their ranges."""

        def joined(group: Sequence[int]) -> Ranges:
            cells = [self.ranges[concept] for concept in group]
            if len(cells) == 1:
                return cells[0]
            if None in cells:
                return None
            return tuple(sorted({one for ranges in cells for one in ranges or ()}))

        inapplicable = tuple(any(self.inapplicable[concept] for concept in group) for group in groups)
        return replace(self, ranges=tuple(map(joined, groups)), inapplicable=inapplicable)


def round_between(low: Fraction, high: Fraction) -> Fraction:
    """Return a round number in the middle half of a gap.

    >>> [as_decimal(round_between(Fraction(a), Fraction(b))) for a, b in [(4, 10), (4, 5), (70, 140), ("1/3", "0.4")]]
    ['7', '4.5', '100', '0.35']
    """
    # Fractions are slow, so the middle and the reach are whole numbers of 1/unit.
    unit = 4 * low.denominator * high.denominator
    scaled_low, scaled_high = low.numerator * high.denominator, high.numerator * low.denominator
    middle, reach = 2 * (scaled_low + scaled_high), scaled_high - scaled_low
    # Try ever finer steps, from one that is too coarse, until a multiple of the step is within reach of the middle.
    power = len(str(reach)) - len(str(unit)) + 1
    while True:
        top = 10 ** max(power, 0)
        for bottom in (10 ** max(-power, 0), 2 * 10 ** max(-power, 0)):  # a step of 10^power, and then half of that
            steps = (2 * middle * bottom + unit * top) // (2 * unit * top)
            if abs(steps * top * unit - middle * bottom) <= reach * bottom:
                return Fraction(steps * top, bottom)
        power -= 1


def range_words(cuts: Sequence[Fraction], first: int, last: int, unit: str) -> str:
    """Name the intervals from `first` to `last`.

    >>> [range_words([Fraction(7), Fraction(25, 2)], *ends, "V") for ends in [(0, 0), (1, 1), (1, 2), (0, 2)]]
    ['up to 7 V', 'over 7 to 12.5 V', 'over 7 V', 'any value']
    """
    has_low, has_high = first > 0, last < len(cuts)
    if has_low and has_high:
        words = f"over {as_decimal(cuts[first - 1])} to {as_decimal(cuts[last])}"
    elif has_low:
        words = f"over {as_decimal(cuts[first - 1])}"
    elif has_high:
        words = f"up to {as_decimal(cuts[last])}"
    else:
        return "any value"
    return f"{words} {unit}".rstrip()


def as_decimal(number: Fraction) -> str:
    """Write all the digits of a number; or the fraction, if they never end."""
    for places in range(number.denominator.bit_length()):
        if 10**places % number.denominator == 0:
            digits = number.numerator * 10**places // number.denominator
            return f"{Decimal(f'{digits}e-{places}'):f}"
    return str(number)
