"""Questions of the form "is the reading at most t?".

Their answers take a cell for each concept and each threshold. So an instance keeps only where each concept lies, which
is linear in the table, and the cells are built when they are first needed.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .answers import Answers
from .limits import Clock


class Ranks(NamedTuple):
    """Where each concept lies among the thresholds of one measurement. Each array has an entry for each concept."""

    lows: NDArray[Any]  # how many thresholds lie below all its readings
    highs: NDArray[Any]  # how many lie below some
    inapplicable: NDArray[Any]  # whether it may have no reading


class Threshold(Answers):
    """The answers yes and no at the threshold numbered `cut`; and a third, if it has a name, for no reading."""

    def __init__(self, names: Sequence[str], ranks: Ranks, cut: int, *, overlap: bool):
        self.names, self._ranks, self._cut, self._overlaps = tuple(names), ranks, cut, overlap

    @property
    def overlap(self) -> bool:
        return self._overlaps

    @cached_property
    def codes(self) -> NDArray[Any] | None:  # type: ignore[override]
        return None if self.overlap else self._codes(self._ranks)

    @cached_property
    def _overlap(self) -> NDArray[np.bool_] | None:  # type: ignore[override]
        return self._matrix(self._ranks) if self.overlap else None

    def take(self, concepts: ArrayLike) -> Answers:
        ranks = Ranks(*(each[np.asarray(concepts, np.intp)] for each in self._ranks))
        if self.overlap:
            return Answers.from_matrix(self.names, self._matrix(ranks))
        return Answers(self.names, self._codes(ranks))

    def _codes(self, ranks: Ranks) -> NDArray[np.uint8]:
        codes = (ranks.highs > self._cut).view(np.uint8)
        return np.where(ranks.inapplicable, np.uint8(2), codes) if len(self.names) > 2 else codes

    def _matrix(self, ranks: Ranks) -> NDArray[np.bool_]:
        return np.array([ranks.lows <= self._cut, ranks.highs > self._cut, ranks.inapplicable][: len(self.names)])

    def unbuilt_cells(self) -> int:
        """Count the cells that building these answers would still add."""
        if self.overlap:
            return 0 if "_overlap" in vars(self) else len(self._ranks.lows) * len(self.names)
        return 0 if "codes" in vars(self) else len(self._ranks.lows)


def room_for(cells: int) -> int:
    """Return the memory for so many cells: a byte each, and half as much again for the kernel's table."""
    return cells * 3 // 2


def build_thresholds(columns: Iterable[Answers], clock: Clock) -> None:
    """Build those among `columns` within the clock's limits, or raise Stopped."""
    thresholds = [each for each in columns if isinstance(each, Threshold)]
    clock.reserve(room_for(sum(each.unbuilt_cells() for each in thresholds)), "the threshold questions")
    late = clock.with_grace()  # so that a run with no time left still gets a greedy strategy
    for each in thresholds:
        late.check_time()
        _ = each.codes, each._overlap
