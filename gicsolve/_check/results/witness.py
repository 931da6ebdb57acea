"""Reads a witness: its names as indices, its numbers, and the labels, distances and prices that it speaks of."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

from gicsolve._check.fields import Rejected, read, require
from gicsolve._model.exact import read_exact, scale_to_integers
from gicsolve._model.instance import concept_index, label_table, query_index
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem

ZERO = Fraction(0)
NO_WITNESS = "the result holds no witness; a run that stops at a limit may have none"


class Witness:
    """A JSON object from a result, together with the problem whose names it uses."""

    def __init__(self, problem: Problem, data: dict[str, Any], clock: Clock):
        self.problem = problem
        self.instance = problem.instance
        self.data = data
        self.clock = clock
        self.parameters: dict[str, Any] = {}  # those that have been read, on which the witness's bound depends
        self._points = {name: index for index, name in enumerate(self.instance.points)}

    def number(self, key: str) -> Fraction:
        """Reads a field that holds an exact number, which may not be negative."""
        number = read_exact(read(self.data, key, str), f'"{key}"')
        require(number >= 0, f'"{key}" is below 0')
        return number

    def parameter(self, key: str) -> Fraction:
        """Reads a number that the verdict must state, such as a radius."""
        number = self.number(key)
        self.parameters[key] = number
        return number

    def centre(self) -> int:
        """Reads the concept at the centre, which the verdict must state."""
        name = read(self.data, "centre", str)
        self.parameters["centre"] = name
        return self.concept(name)

    def distinct(self, key: str, index_of: Callable[[object], int]) -> list[int]:
        """Reads a list of different names as indices. `index_of` is `concept`, `query` or `point`."""
        indices = [index_of(name) for name in read(self.data, key, list)]
        require(len(set(indices)) == len(indices), f'"{key}" names one twice')
        return indices

    def concept(self, name: object) -> int:
        return concept_index(self.instance, str(name))

    def query(self, name: object) -> int:
        return query_index(self.instance, str(name))

    def point(self, name: object) -> int:
        require(isinstance(name, str) and name in self._points, f"there is no point {name!r:.60}")
        return self._points[str(name)]

    def answer(self, query: int, name: object) -> int:
        asked = self.problem.queries[query]
        require(name in asked.answers.names, f"query {asked.name!r} has no answer {name!r:.60}")
        return asked.answers.names.index(str(name))

    def concepts_in(self, query: int, answer: int) -> int:
        """Returns the mask of the concepts for which this answer is true."""
        self.clock.check_time()
        return self.problem.queries[query].answers.mask(answer)

    @cached_property
    def labels(self) -> list[list[int]]:
        """`labels[concept][point]` is the code of a label."""
        self.clock.reserve(self.problem.size * (9 * len(self._points) + 64), "the table of labels")
        return list(label_table(self.instance).tolist())

    def count_labels(self, point: int, concepts: Iterable[int]) -> int:
        """Returns how many different labels these concepts have at the point."""
        self.clock.check_time()
        return len({self.labels[h][point] for h in concepts})

    @cached_property
    def _scaled_masses(self) -> tuple[list[int], Fraction]:
        return scale_to_integers(self.instance.masses)

    def distance(self, g: int, h: int) -> Fraction:
        """Returns the mass of the points at which two concepts differ."""
        self.clock.step()
        masses, unit = self._scaled_masses
        points = zip(masses, self.labels[g], self.labels[h], strict=True)
        return unit * sum(mass for mass, one, other in points if one != other)

    def price(self, answers: dict[int, int]) -> Fraction:
        """Returns what these answers to these queries cost together."""
        return self.problem.game.certificate_cost(answers) * self.problem.game.unit

    def certificate(self, answers: object, alive: int) -> dict[int, int]:
        """Returns each query with its answer, once it is checked that these answers finish `alive`."""
        self.clock.step()
        if not isinstance(answers, dict):
            raise Rejected("a certificate is not an object of queries and answers")
        certificate = {}
        for query_name, answer_name in answers.items():
            query = self.query(query_name)
            certificate[query] = self.answer(query, answer_name)
            alive &= self.concepts_in(query, certificate[query])
        require(self.problem.rule.is_finished(alive), "a certificate leaves an unfinished set")
        return certificate
