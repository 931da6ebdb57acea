"""The questions that a measurement becomes: one for each threshold, or one whose answers are ranges."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.answers import Answers
from gicsolve._model.frozen import FrozenDict
from gicsolve._model.measurements import Measurement, range_words, round_between
from gicsolve._model.test import Question, Test
from gicsolve._model.thresholds import Ranks, Threshold

from .measurements import Measured

Spans: TypeAlias = tuple[tuple[int, int], ...]  # runs of whole numbers, each by its first and its last


class Scale:
    """A measured column's number line, cut into parts that are numbered from 0.

    `spans[value]` are the parts that a cell reaches.

    The line is cut after each upper end but the last. No other cut is needed: lowering one to the nearest upper end
    takes rows out of the part below and adds none above. No range ends within a part, so all that reach it share a
    reading. A threshold lies on the upper end itself, and a measurement read `once` is cut midway to the next end.
    """

    def __init__(self, measured: Measured, name: str, *, once: bool):
        self.measured, self.name, self.once = measured, name, once
        self.may_not_apply = any(measured.inapplicable)
        numbers, ranked = _ranked(measured)
        if not once:
            ranked = [_hull(spans) if spans else spans for spans in ranked]  # a threshold sees only the outer ends
        highs = sorted({high for spans in ranked for _, high in spans or ()})
        edges = highs[:-1]
        if not edges and self.may_not_apply and not once:
            edges = highs  # one threshold at least shows whether the measurement applies
        self.spans = _parts(ranked, edges)
        self.cuts = [round_between(numbers[edge], numbers[edge + 1]) if once else numbers[edge] for edge in edges]

    def keys(self) -> list[Hashable]:
        """Return, for each row, something that two rows share just when they answer alike."""
        asked = self.once or self.cuts
        keys = list(zip(self.spans, self.measured.inapplicable, strict=True))
        return [keys[code] if asked else None for code in self.measured.column.codes.tolist()]

    def size(self) -> tuple[int, int]:
        """Count the questions, and the cells that they take for each candidate."""
        answers = len(self.cuts) + 1 if self.once else 2
        if self.may_not_apply:
            answers += 1
        if self.once:
            return 1, answers if self._ranges_overlap() else 1
        return len(self.cuts), len(self.cuts) + (answers - 1) * int(self._overlapping().sum())

    def questions(self, rows: Sequence[int]) -> Iterator[Answers]:
        """Yield the answers of these rows to each question."""
        values = self.measured.column.codes[list(rows)]
        if self.once:
            yield self._ranges(values)
            return
        never = (len(self.cuts) + 1, -1)  # where the measurement does not apply, a row is on neither side of any cut
        lows, highs = np.array([spans[0] if spans else never for spans in self.spans], np.int32)[values].T.copy()
        ranks = Ranks(lows, highs, np.array(self.measured.inapplicable)[values])
        names = ("yes", "no", self.measured.not_applicable) if self.may_not_apply else ("yes", "no")
        for cut, overlap in enumerate(self._overlapping().tolist()):
            yield Threshold(names, ranks, cut, overlap=overlap)

    def test(self, price: Fraction | None = None) -> Test:
        """Return the test, with a concept for each row. Give a price only if the user did."""
        measured, values = self.measured, self.measured.column.codes.tolist()
        recorded = Measurement(
            measured.unit,
            tuple(measured.ranges[value] for value in values),
            measured.not_applicable if self.may_not_apply else None,
            tuple(measured.inapplicable[value] for value in values),
        )
        states = FrozenDict({state: state for state in recorded.names})
        if self.once:
            questions = [Question(self.name, self.name, states, measured.unit, tuple(self.cuts), self._range_names())]
        else:
            questions = [
                Question(self._threshold_name(cut), self.name, states, measured.unit, (cut,), ("yes", "no"))
                for cut in self.cuts
            ]
        return Test(self.name, recorded, tuple(questions), price)

    def _threshold_name(self, cut: Fraction) -> str:
        return f"{self.name} <= {self.measured.spelling[cut]} {self.measured.unit}".rstrip()

    def _range_names(self) -> tuple[str, ...]:
        return tuple(range_words(self.cuts, part, part, self.measured.unit) for part in range(len(self.cuts) + 1))

    def _ranges_overlap(self) -> bool:
        """Tell whether some row may give two answers, if the measurement is read once."""
        for spans, inapplicable in zip(self.spans, self.measured.inapplicable, strict=True):
            parts = sum(last - first + 1 for first, last in spans)
            if parts != (0 if inapplicable else 1):
                return True
        return False

    def _overlapping(self) -> NDArray[np.bool_]:
        """Return, for each threshold, whether some row may give two answers."""
        change = np.zeros(len(self.cuts) + 1, np.int64)
        for spans, inapplicable in zip(self.spans, self.measured.inapplicable, strict=True):
            if spans:
                first, last = (0, len(self.cuts)) if inapplicable else spans[0]
                change[first] += 1
                change[last] -= 1
        return np.cumsum(change)[:-1] > 0

    def _ranges(self, values: NDArray[Any]) -> Answers:
        names = list(self._range_names())
        if self.may_not_apply:
            names.append(self.measured.not_applicable)
        if not self._ranges_overlap():
            return Answers(names, np.array([spans[0][0] if spans else len(names) - 1 for spans in self.spans])[values])
        matrix = np.zeros((len(names), len(values)), np.bool_)
        for row, value in enumerate(values.tolist()):
            for first, last in self.spans[value]:
                matrix[first : last + 1, row] = True
            matrix[-1, row] |= self.measured.inapplicable[value]
        return Answers(names, None, matrix)


def _hull(spans: Spans) -> Spans:
    return ((min(low for low, _ in spans), max(high for _, high in spans)),)


def _ranked(measured: Measured) -> tuple[list[Fraction], list[Spans | None]]:
    """Return the ends of all ranges in rising order, and each cell's ranges by the ranks of their ends."""
    ends = {end.as_integer_ratio(): end for ranges in measured.ranges for one in ranges or () for end in one}
    order = sorted(ends, key=lambda ratio: ((ratio[0] << 64) // ratio[1], ends[ratio]))  # integers compare faster
    rank = {ratio: index for index, ratio in enumerate(order)}
    return [ends[ratio] for ratio in order], [
        None if ranges is None else tuple((rank[a.as_integer_ratio()], rank[b.as_integer_ratio()]) for a, b in ranges)
        for ranges in measured.ranges
    ]


def _parts(ranked: Sequence[Spans | None], edges: Sequence[int]) -> list[Spans]:
    """Return the parts that each cell reaches, where a part ends with each of `edges`."""

    def runs(spans: Spans) -> Spans:
        joined: list[tuple[int, int]] = []
        for first, last in sorted((bisect_left(edges, low), bisect_left(edges, high)) for low, high in spans):
            if joined and first <= joined[-1][1] + 1:
                joined[-1] = joined[-1][0], max(last, joined[-1][1])
            else:
                joined.append((first, last))
        return tuple(joined)

    return [((0, len(edges)),) if spans is None else runs(spans) for spans in ranked]
