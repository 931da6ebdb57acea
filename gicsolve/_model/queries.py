"""Queries, and the rules that declare them.

An instance holds rules, such as "a membership query at each point", because a rule can follow the instance to a
subclass or a pool, and may stand for more queries than could be listed. `expand` makes a rule's queries.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product, repeat
from math import prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .answers import Answers, bit_of
from .errors import InputError
from .exact import INFINITY, Exact, Number

Prices: TypeAlias = tuple[Fraction, ...]
# From a query's name, its points and the pool's points: its price there, or None for its own.
PoolCost: TypeAlias = Callable[[str, tuple[str, ...], tuple[str, ...]], Number | None]


@dataclass(frozen=True)
class Query:
    """A question of finite cost. `points` are the points that it is about, or None if it has no pool form.

    If it has `answer_costs`, one per answer, or `target_costs`, one per concept, those are paid in place of `cost`.
    """

    name: str
    cost: Fraction
    answers: Answers
    kind: str  # membership, positive_example, equivalence or explicit
    points: tuple[int, ...] | None = None
    answer_costs: Prices | None = None
    target_costs: Prices | None = None


@dataclass(frozen=True)
class Setup:
    """A cost that is paid once on a path, at the first of these queries. Those that are switched off don't count."""

    name: str
    cost: Fraction
    queries: tuple[str, ...]


@dataclass(frozen=True)
class Membership:
    """A query at each point, whose answer is the concept's label there."""

    costs: tuple[Exact, ...]  # one per point
    answer_costs: tuple[Prices | None, ...] | None = None  # likewise, if any point has them
    target_costs: tuple[Prices | None, ...] | None = None


@dataclass(frozen=True)
class PositiveExample:
    """A query on each of some sets of points, whose answer is a point of the set that is labelled 1, or "none"."""

    cost: Exact
    subsets: tuple[tuple[int, ...], ...] | None  # None offers every nonempty subset


@dataclass(frozen=True)
class Equivalence:
    """A query for each guess, whose answer is a point where it is wrong, or "yes". A proper guess is a concept."""

    cost: Exact
    proper: bool


@dataclass(frozen=True)
class Explicit:
    """One query, with its answers listed. Its fields are as in `Query`."""

    name: str
    cost: Exact
    answers: Answers
    points: tuple[int, ...] | None = None
    answer_costs: Prices | None = None
    target_costs: Prices | None = None


Rule: TypeAlias = Membership | PositiveExample | Equivalence | Explicit


def is_on_all_subsets(rule: Rule) -> bool:
    return isinstance(rule, PositiveExample) and rule.subsets is None and rule.cost != INFINITY


def as_rule(query: Query) -> Explicit:
    """Return a rule for the query on its own, whatever becomes of the labels."""
    return Explicit(query.name, query.cost, query.answers, None, query.answer_costs, query.target_costs)


def on_concepts(rule: Rule, concepts: Sequence[int]) -> Rule:
    """Return the rule for the given concepts alone, numbered afresh."""

    def take(prices: Prices | None) -> Prices | None:
        return tuple(prices[concept] for concept in concepts) if prices else None

    if isinstance(rule, Explicit):
        return replace(rule, answers=rule.answers.take(concepts), target_costs=take(rule.target_costs))
    if isinstance(rule, Membership) and rule.target_costs:
        return replace(rule, target_costs=tuple(map(take, rule.target_costs)))
    return rule


def target_costs_of(rule: Rule) -> list[Prices]:
    """Return the prices by target of each of the rule's queries that has them."""
    if isinstance(rule, Membership):
        return [prices for prices in rule.target_costs or () if prices]
    return [rule.target_costs] if isinstance(rule, Explicit) and rule.target_costs else []


def make_unique(names: Iterable[str]) -> list[str]:
    """Return the names, with " (2)", " (3)" and so on after each repeat.

    >>> make_unique(["frog", "frog", "frog (2)"])
    ['frog', 'frog (3)', 'frog (2)']
    """
    unique = list(names)
    taken = set(unique)
    repeats: dict[str, int] = {}
    if len(taken) == len(unique):
        return unique
    for index, name in enumerate(unique):
        if name not in repeats:
            repeats[name] = 1
            continue
        while unique[index] in taken:
            repeats[name] += 1
            unique[index] = f"{name} ({repeats[name]})"
        taken.add(unique[index])
    return unique


def count_queries(rule: Rule, concepts: int, labels: Sequence[Answers]) -> tuple[int, int]:
    """Return how many queries a rule declares, and the bytes that they take for each concept. It builds none."""
    if isinstance(rule, Membership):
        return len(labels), sum(column.bytes_per_concept for column in labels)
    if rule.cost == INFINITY:
        return 0, 0
    if isinstance(rule, Explicit):
        return 1, rule.answers.bytes_per_concept
    if isinstance(rule, PositiveExample):
        if rule.subsets is not None:
            return len(rule.subsets), sum(len(subset) + 1 for subset in rule.subsets)
        count = 2 ** len(labels) - 1
        return count, count * (len(labels) // 2 + 1)
    count = concepts if rule.proper else prod(len(column.names) for column in labels)
    return count, count * (len(labels) + 1)


def expand(rule: Rule, concepts: Sequence[str], points: Sequence[str], labels: Sequence[Answers]) -> Iterator[Query]:
    """Yield the rule's queries of finite cost."""
    if isinstance(rule, Membership):
        prices = zip(rule.costs, rule.answer_costs or repeat(None), rule.target_costs or repeat(None), strict=False)
        for point, (cost, by_answer, by_target) in enumerate(prices):
            if isinstance(cost, Fraction):
                yield Query(points[point], cost, labels[point], "membership", (point,), by_answer, by_target)
    elif not isinstance(rule.cost, Fraction):
        return
    elif isinstance(rule, Explicit):
        yield Query(rule.name, rule.cost, rule.answers, "explicit", rule.points, rule.answer_costs, rule.target_costs)
    elif isinstance(rule, PositiveExample):
        yield from _positive_examples(rule.cost, rule.subsets, points, labels)
    else:
        yield from _equivalences(rule.cost, concepts if rule.proper else None, points, labels)


def _positive_examples(
    cost: Fraction, subsets: Iterable[tuple[int, ...]] | None, points: Sequence[str], labels: Sequence[Answers]
) -> Iterator[Query]:
    def may_be(point: int, label: int) -> NDArray[np.bool_]:
        column = labels[point]
        meant = [bit_of(name) for name in column.names]
        if None in meant:
            cause = "a positive-example query needs labels 0 and 1, no and yes, or false and true here"
            raise InputError(cause, place=f"point {points[point]!r}")
        return np.asarray(column.matrix()[[each == label for each in meant]].any(axis=0))

    if subsets is None:
        subsets = (subset for size in range(len(points)) for subset in combinations(range(len(points)), size + 1))
    for subset in subsets:
        none = np.logical_and.reduce([may_be(point, 0) for point in subset])
        names = [points[point] for point in subset]
        matrix = np.array([*(may_be(point, 1) for point in subset), none])
        name = "positive" if len(subset) == len(points) else f"positive({','.join(names)})"
        yield Query(name, cost, Answers.from_matrix(make_unique([*names, "none"]), matrix), "positive_example", subset)


def _equivalences(
    cost: Fraction, concepts: Sequence[str] | None, points: Sequence[str], labels: Sequence[Answers]
) -> Iterator[Query]:
    for point, column in zip(points, labels, strict=True):
        if column.overlap:
            raise InputError("an equivalence query needs one label per concept here", place=f"point {point!r}")
    table = np.array([column.codes for column in labels])
    guesses: Iterable[tuple[str, Sequence[int]]]
    if concepts is not None:
        guesses = zip(concepts, table.T.tolist(), strict=True)
    else:
        labellings = product(*(range(len(column.names)) for column in labels))
        spellings = product(*(column.names for column in labels))
        guesses = zip(map(",".join, spellings), labellings, strict=True)
    names = make_unique([*points, "yes"])
    for name, guess in guesses:
        differs = table != np.array(guess)[:, None]
        answers = Answers.from_matrix(names, np.vstack([differs, ~differs.any(axis=0)]))
        yield Query(f"equivalent({name})", cost, answers, "equivalence")
