"""Bayes' rule for a user's answers: how likely each output is, after what has been seen.

A saved strategy and the web page hold the table for this, since they must work without the instance.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from heapq import nlargest
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

from .chances import Chances
from .frozen import as_json
from .test import Question

MOST_LIKELIEST = 3  # outputs that are listed
Sighting: TypeAlias = tuple[str, Collection[str]]  # a test, and those of its answers of which one was seen


class Observable(NamedTuple):
    """A test that is observed whole. `question` turns what is seen into one of `answers`, which have these chances."""

    question: Question
    answers: tuple[str, ...]
    chances: Chances

    def answers_within(self, asked: Question, given: Collection[str]) -> set[str]:
        """Return the answers that fit those which were given to another question on this test."""
        own = self.question
        found = {own.states[state] for state, answer in asked.states.items() if answer in given and state in own.states}
        for interval, answer in enumerate(asked.ranges):
            if answer in given:
                first = bisect_right(own.cuts, asked.cuts[interval - 1]) if interval else 0
                last = bisect_left(own.cuts, asked.cuts[interval]) if interval < len(asked.cuts) else len(own.cuts)
                found.update(own.ranges[first : last + 1])
        return found

    def likelihoods(self, seen: Collection[str]) -> list[int]:
        """Return each world's chance of showing one of these answers, over a denominator that all share."""
        chances, is_seen = self.chances, [answer in seen for answer in self.answers]
        by_kind = [int(each) for each in is_seen]
        if not chances.is_sure:
            by_kind = [int(sum(compress(row, is_seen)) * chances.denominator) for row in chances.kinds]
        return [by_kind[kind] for kind in chances.kind_of.tolist()]


@dataclass(frozen=True)
class Odds:
    """The table for Bayes' rule: the worlds, as in chance_game.py, and the chances of each test's answers."""

    outputs: Sequence[str]
    outputs_of: Sequence[Sequence[int]]  # for each world, those that are right in it
    weights: Sequence[int]  # of the worlds
    tests: Mapping[str, Observable]

    def posterior(self, sightings: Iterable[Sighting], *, repeat: bool = False) -> list[int]:
        """Return the worlds' weights after what was seen. They are all 0 if no world fits.

        With `repeat`, each sighting is a fresh observation. Otherwise those of one test narrow down its one state.
        """
        if not repeat:
            narrowed: dict[str, set[str]] = {}
            for test, seen in sightings:
                narrowed.setdefault(test, set(seen)).intersection_update(seen)
            sightings = narrowed.items()
        likelihoods = [1] * len(self.weights)
        for test, seen in sightings:
            factors = self.tests[test].likelihoods(seen)
            likelihoods = [held * factor for held, factor in zip(likelihoods, factors, strict=True)]
        weights = [prior * each for prior, each in zip(self.weights, likelihoods, strict=True)]
        return weights if any(weights) else likelihoods  # where only worlds of prior 0 are left, they weigh the same

    def likeliest(self, posterior: Sequence[int]) -> dict[str, Fraction]:
        return likeliest(self.outputs, self.outputs_of, dict(enumerate(posterior)))

    def chance_of(self, posterior: Sequence[int], named: Collection[str]) -> Fraction:
        """Return the chance that one of these outputs is right."""
        numbers = {number for number, name in enumerate(self.outputs) if name in named}
        pairs = zip(posterior, self.outputs_of, strict=True)
        return Fraction(sum(weight for weight, right in pairs if not numbers.isdisjoint(right)), sum(posterior) or 1)

    def to_json(self) -> dict[str, Any]:
        tests = [
            {
                "reads": test.question.to_json(),
                "answers": list(test.answers),
                "kinds": as_json(test.chances.kinds),
                "codes": " ".join(map(str, test.chances.kind_of.tolist())),
            }
            for test in self.tests.values()
        ]
        worlds = {"right": [list(each) for each in self.outputs_of], "weights": list(map(str, self.weights))}
        return {"outputs": list(self.outputs), **worlds, "tests": tests}


def output_weights(outputs_of: Sequence[Sequence[int]], weights: Mapping[int, int]) -> dict[int, int]:
    """Return, for each output that is right in one of these worlds, the weight of those in which it is."""
    totals: dict[int, int] = {}
    for world, weight in weights.items():
        for output in outputs_of[world]:
            totals[output] = totals.get(output, 0) + weight
    return totals


def likeliest(
    outputs: Sequence[str], outputs_of: Sequence[Sequence[int]], weights: Mapping[int, int]
) -> dict[str, Fraction]:
    """Return the outputs that are likeliest to be right under some weights of the worlds, with their chances."""
    totals = output_weights(outputs_of, weights)
    whole = sum(weights.values())
    best = nlargest(MOST_LIKELIEST, totals, key=totals.__getitem__)
    return {outputs[output]: Fraction(totals[output], whole) for output in best if totals[output]}
