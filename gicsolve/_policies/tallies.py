"""Counts or weighs the concepts in each answer, for all the queries at once."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import unpack
from gicsolve._model.problem import Problem

CELLS_AT_ONCE = 1 << 17  # concepts × queries in one block, so that the arrays on the way stay small


class AnswerCounter:
    """Holds a problem's answers as one array, in which a policy can compare all the queries at once."""

    def __init__(self, problem: Problem):
        self.problem = problem

    @cached_property
    def _clean(self) -> list[int]:
        """The queries whose answers do not overlap."""
        return [index for index, query in enumerate(self.problem.queries) if not query.answers.overlap]

    @cached_property
    def _codes(self) -> NDArray[Any]:
        """Each concept's answer to each of those queries."""
        codes = np.array([self.problem.queries[index].answers.codes for index in self._clean])
        return np.ascontiguousarray(codes.reshape(len(self._clean), self.problem.size).T)

    @cached_property
    def _width(self) -> int:
        """The most answers that any of them has."""
        return max((len(self.problem.queries[index].answers.names) for index in self._clean), default=1)

    @cached_property
    def overlapping(self) -> list[int]:
        return [index for index, query in enumerate(self.problem.queries) if query.answers.overlap]

    def tallies(
        self, concepts: NDArray[np.intp], weights: NDArray[np.float64] | None = None
    ) -> Iterator[tuple[list[int], NDArray[Any]]]:
        """Blocks of the queries whose answers do not overlap, each with `tally[query, answer]` of these concepts."""
        clean, width = self._clean, self._width
        rows = self._codes[concepts]
        if width <= 2 and weights is None:
            ones = rows.sum(axis=0, dtype=np.int64)
            yield clean, np.array([len(rows) - ones, ones]).T
            return
        stride = max(1, CELLS_AT_ONCE // max(width, len(rows)))
        for start in range(0, len(clean), stride):
            block = rows[:, start : start + stride]
            cells = block + np.arange(block.shape[1]) * width  # a number for each answer of each query
            by_cell = None if weights is None else weights.repeat(block.shape[1])
            tally = np.bincount(cells.ravel(), by_cell, block.shape[1] * width)
            yield clean[start : start + stride], tally.reshape(-1, width)

    def concepts_in(self, concept_mask: int) -> NDArray[np.intp]:
        return np.flatnonzero(unpack(concept_mask, self.problem.size))

    def largest_answers(self, concept_mask: int) -> NDArray[np.int64]:
        """For each query, the number of concepts that its largest answer leaves."""
        queries = self.problem.queries
        largest = np.zeros(len(queries), np.int64)
        for block, tally in self.tallies(self.concepts_in(concept_mask)):
            largest[block] = tally.max(axis=1)
        for index in self.overlapping:
            largest[index] = max((concept_mask & mask).bit_count() for mask in queries[index].answers.masks)
        return largest

    def informative(self, concept_mask: int) -> NDArray[np.bool_]:
        """For each query, whether every answer rules out one of these concepts."""
        return self.largest_answers(concept_mask) < concept_mask.bit_count()
