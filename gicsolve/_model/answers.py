"""The named answers to one question, each a set of concepts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .bits import mask_bytes, pack
from .limits import Clock

MOST_MASKS_KEPT = 16  # answers, up to which `Answers.mask` keeps all their masks
_BITS = {"0": 0, "no": 0, "false": 0, "1": 1, "yes": 1, "true": 1}


def bit_of(label: str) -> int | None:
    """Return 0 for a negative label, 1 for a positive one, and None for one that is neither.

    >>> bit_of("False"), bit_of("yes"), bit_of("red")
    (0, 1, None)
    """
    return _BITS.get(label.lower())


class Answers:
    """The answers to one query, or the states of one test. Every concept is in at least one, and one may be empty.

    `codes[concept]` is the concept's one answer. Where answers overlap, `codes` is None and `matrix()` is stored.
    """

    def __init__(self, names: Sequence[str], codes: ArrayLike | None, overlap: NDArray[np.bool_] | None = None):
        self.names = tuple(names)
        self.codes: NDArray[Any] | None = None
        self._overlap = overlap
        if codes is not None:
            self.codes = np.ascontiguousarray(codes, dtype=self._code_type)

    @classmethod
    def from_matrix(cls, names: Sequence[str], matrix: NDArray[np.bool_]) -> Answers:
        """Make them from `matrix[answer, concept]`, in which no column is empty."""
        if np.count_nonzero(matrix) == matrix.shape[1]:
            return cls(names, matrix.argmax(axis=0))
        return cls(names, None, np.ascontiguousarray(matrix))

    @classmethod
    def from_cells(cls, names: Sequence[str], cells: Sequence[Iterable[int] | None]) -> Answers:
        """Make them from the answers that each concept may give. None, for an unknown cell, may give any."""
        matrix = np.zeros((len(names), len(cells)), np.bool_)
        for concept, cell in enumerate(cells):
            matrix[slice(None) if cell is None else list(cell), concept] = True
        return cls.from_matrix(names, matrix)

    @property
    def overlap(self) -> bool:
        """Whether some concept may give several of the answers."""
        return self.codes is None

    @property
    def _code_type(self) -> type[np.unsignedinteger[Any]]:
        return np.uint8 if len(self.names) <= 256 else np.uint32

    @property
    def bytes_per_concept(self) -> int:
        return len(self.names) if self.overlap else np.dtype(self._code_type).itemsize

    @property
    def is_binary(self) -> bool:
        """Whether the answers are a negative and a positive label, or one of the two."""
        bits = {bit_of(name) for name in self.names}
        return None not in bits and len(bits) == len(self.names)

    def matrix(self) -> NDArray[np.bool_]:
        """Return the table in which `matrix[answer, concept]` says whether the concept may give the answer."""
        if self._overlap is not None:
            return self._overlap
        matrix: NDArray[np.bool_] = np.arange(len(self.names))[:, None] == self.codes
        return matrix

    @cached_property
    def masks(self) -> tuple[int, ...]:
        """One concept mask per answer."""
        rows = np.packbits(self.matrix(), axis=1, bitorder="little")
        return tuple(int.from_bytes(row, "little") for row in map(np.ndarray.tobytes, rows))

    def masks_bytes(self) -> int:
        """Return the memory that `masks` takes."""
        if self.codes is None:
            return len(self.names) * mask_bytes(self.matrix().shape[1])
        used = 2 if len(self.names) == 2 else np.count_nonzero(np.bincount(self.codes))
        return int(8 * len(self.names) + used * mask_bytes(len(self.codes)))

    def mask(self, answer: int) -> int:
        """Return one answer's mask. Only a query of few answers keeps them all; Wordle's would take 900 MB."""
        if self.codes is None or len(self.names) <= MOST_MASKS_KEPT:
            return self.masks[answer]
        return pack(self.codes == answer)

    def of(self, concept: int) -> list[int]:
        """Return the answers that a concept may give."""
        if self.codes is not None:
            return [int(self.codes[concept])]
        return [int(answer) for answer in np.flatnonzero(self.matrix()[:, concept])]

    def split(self, concepts: Sequence[int]) -> dict[int, tuple[int, ...]]:
        """Return the answers that can occur among `concepts`, in order, each with the concepts that it leaves."""
        if self.codes is None:
            alive = np.array(concepts, np.intp)
            rows = enumerate(self.matrix()[:, alive])
            return {answer: tuple(alive[row].tolist()) for answer, row in rows if row.any()}
        codes = self.codes.data
        parts: dict[int, list[int]] = {}
        for concept in concepts:
            parts.setdefault(codes[concept], []).append(concept)
        return {answer: tuple(parts[answer]) for answer in sorted(parts)}

    def take(self, concepts: ArrayLike) -> Answers:
        """Return the same answers over the given concepts alone, numbered afresh."""
        kept = np.asarray(concepts, np.intp)
        if self.codes is None:
            return Answers.from_matrix(self.names, self.matrix()[:, kept])
        return Answers(self.names, self.codes[kept])

    def with_names(self, names: Sequence[str]) -> Answers:
        """Return the same answers, followed by an empty one for each further name."""
        if self.codes is not None:
            return Answers(names, self.codes)
        return Answers(names, None, np.pad(self.matrix(), [(0, len(names) - len(self.names)), (0, 0)]))

    def on_groups(self, groups: Sequence[Sequence[int]]) -> Answers:
        """Return the answers with one concept for each group of concepts, which may give any answer of theirs."""
        members = [concept for group in groups for concept in group]
        if len(members) == len(groups):
            return self.take(members)
        starts = np.cumsum([0, *map(len, groups)])[:-1]
        return Answers.from_matrix(self.names, np.logical_or.reduceat(self.matrix()[:, members], starts, axis=1))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Answers):
            return NotImplemented
        return self.names == other.names and np.array_equal(self.matrix(), other.matrix())


def reserve_masks(columns: Iterable[Answers], clock: Clock) -> None:
    """Make room for the `masks` of all these."""
    clock.reserve(sum(answers.masks_bytes() for answers in columns), "the answers as sets of concepts")
