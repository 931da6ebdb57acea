"""The conditions and the cases that several claims share. A class is recognised by its labels, never by its name."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from random import Random
from typing import Any

from gicsolve._measures.risk import positive_table
from gicsolve._model.bits import pack
from gicsolve._model.exact import INFINITY
from gicsolve._model.price_kinds import price_kinds
from gicsolve._model.shapes import has_clean_answers, has_distinct_rows
from gicsolve._research.claims.claim import Conditions
from gicsolve._research.claims.facts import Facts

MOST_LISTED = 5  # things whose subsets are all tried
SAMPLED = 24  # subsets of more things, drawn with a fixed seed


def grid(**values: Sequence[Any]) -> list[dict[str, Any]]:
    """Every combination of the values."""
    return [dict(zip(values, combination, strict=True)) for combination in product(*values.values())]


def fractions(text: str) -> list[Fraction]:
    """The numbers in a text such as "1/4 1/2"."""
    return [Fraction(word) for word in text.split()]


def subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The nonempty subsets: all of them, or the whole and a sample that is spread over the sizes."""
    if len(names) <= MOST_LISTED:
        yield from (subset for size in range(len(names), 0, -1) for subset in combinations(names, size))
        return
    yield tuple(names)
    generator = Random(len(names))
    for step in range(SAMPLED):
        order = sorted(range(len(names)), key=lambda _: generator.random())
        size = 1 + step * (len(names) - 1) // SAMPLED
        yield tuple(names[index] for index in sorted(order[:size]))


def some(names: Sequence[str], most: int = 40) -> Sequence[str]:
    """At most so many of the names, evenly spaced."""
    return names[:: max(math.ceil(len(names) / most), 1)]


def point_count(facts: Facts) -> int:
    return len(facts.instance.points)


def positives(facts: Facts) -> list[int]:
    """Each concept as the mask of its positive points."""
    return [pack(row) for row in positive_table(facts.instance)]


def is_chain(facts: Facts) -> bool:
    """Whether each concept contains the one before, in some order: the class is one of thresholds."""
    return facts.is_binary and all(a & b == a for a, b in pairwise(sorted(positives(facts))))


def is_intervals(facts: Facts) -> bool:
    """Whether the concepts are exactly the nonempty intervals of the points, in their order."""
    size = point_count(facts)
    return (
        facts.is_binary
        and facts.n == size * (size + 1) // 2
        and set(positives(facts)) == {2**end - 2**start for start, end in combinations(range(size + 1), 2)}
    )


def is_intersection_closed(facts: Facts) -> bool:
    sets = set(positives(facts))
    for a in sets:
        facts._next_case()
        if not sets.issuperset(a & b for b in sets):
            return False
    return True


def costliest(facts: Facts, kind: str, count: int) -> Fraction | None:
    """The greatest cost among queries of one kind, if they cover `count` different sets of points."""
    queries = [query for query in facts.instance.queries if query.kind == kind]
    if len({frozenset(query.points or ()) for query in queries}) < count:
        return None
    return max(query.cost for query in queries)


def example_price(facts: Facts) -> Fraction:
    """k, if the queries are unit membership queries and one positive-example query on all points at cost k; else 0."""
    size = point_count(facts)
    others = [query for query in facts.instance.queries if query.kind != "membership" or query.cost != 1]
    if price_kinds(facts.instance):
        return Fraction(0)
    if len(others) != 1 or others[0].kind != "positive_example" or costliest(facts, "membership", size) != 1:
        return Fraction(0)
    return others[0].cost if len(set(others[0].points or ())) == size else Fraction(0)


PLAIN: Conditions = {"one price for each query, and no set-ups": lambda f: not price_kinds(f.instance)}
BINARY: Conditions = {"0/1 labels": lambda f: f.is_binary}
DISTINCT: Conditions = {"distinct 0/1 rows": lambda f: has_distinct_rows(f.instance)}
UNIT: Conditions = {"membership queries alone, of cost 1, on distinct 0/1 rows": lambda f: f.is_unit}
CLEAN: Conditions = {"answers that do not overlap": lambda f: has_clean_answers(f.instance)}
FINITE: Conditions = {"a finite GIC": lambda f: f.gic < INFINITY}
NOISY: Conditions = {**BINARY, "noise": lambda f: f.instance.noise is not None}
POOLED: Conditions = {
    **BINARY,
    **PLAIN,
    "membership and positive-example queries alone": lambda f: all(query.points for query in f.instance.queries),
}
SHATTERS: Conditions = {**POOLED, "VC dimension at least 1": lambda f: f.measure("vc") >= 1}
SINGLETONS: Conditions = {
    **UNIT,
    "the singletons": lambda f: set(positives(f)) == {2**x for x in range(point_count(f))},
}
UNIT_COSTS: Conditions = {**PLAIN, "unit costs": lambda f: all(query.cost == 1 for query in f.instance.queries)}
INTERVALS: Conditions = {"the nonempty intervals": is_intervals}
