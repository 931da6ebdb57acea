"""A game on items, whose queries are described and not listed.

A concept gives each item a whole *value*, mostly 0. A query gives each item a *role*, which is a whole coefficient, and
its answer depends on the sum of value times coefficient. Whether a query is allowed, and its price, depend only on how
many items have each role. A game holds only tables, and no code.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain, combinations, pairwise
from math import comb
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .answers import Answers
from .errors import InputError
from .exact import scale_to_integers

MOST_ITEMS = 10_000
MOST_ROLES = 100
LARGEST_SUM = 100_000
COUNTLESS = 10**15  # queries are counted no further
CELLS_AT_ONCE = 1 << 20

Values: TypeAlias = tuple[tuple[int, int], ...]  # the items whose value is not 0, in rising order, each with its value
Counts: TypeAlias = tuple[int, ...]  # of the items in each role
Sets: TypeAlias = tuple[tuple[int, ...], ...]  # a query: the items in each role but 0, in rising order

_PLAIN_NAME = r'[^{},"]+'
_QUOTED_NAME = r'"(?:[^"\\]|\\.)*"'
_ITEM = re.compile(f"{_QUOTED_NAME}|{_PLAIN_NAME}")
_SET = re.compile(r"\{((?:" + _QUOTED_NAME + r'|[^{}"])*)\}')


def in_role_order(roles: Iterable[int]) -> tuple[int, ...]:
    """Return the roles in falling order, but with 0 last."""
    return tuple(sorted(roles, key=lambda role: (role == 0, -role)))


def sum_range(values: Values, roles: Sequence[int]) -> tuple[int, int]:
    """Return the least and the greatest sum that any roles give a concept."""
    extremes = [(value * min(roles), value * max(roles)) for _, value in values]
    return sum(map(min, extremes)), sum(map(max, extremes))


@dataclass(frozen=True)
class ItemGame:
    """The tables of a game. No two concepts have the same values."""

    items: tuple[str, ...]
    values: tuple[Values, ...]  # of each concept
    roles: tuple[int, ...]  # as `in_role_order` gives them
    answer_names: tuple[str, ...]
    answer_to: Mapping[int, int]  # for each sum that some concept has under some roles
    prices: Mapping[Counts, Fraction]  # of the queries that are allowed; none has only the role 0

    @cached_property
    def unit(self) -> Fraction:
        """The greatest rational that divides every price."""
        return scale_to_integers(set(self.prices.values()))[1]

    @cached_property
    def offers(self) -> list[tuple[Counts, int]]:
        """The counts that are allowed, each with its price in the unit: the cheapest first, and then the smallest."""
        scaled = {price: int(price / self.unit) for price in set(self.prices.values())}
        offers = [(counts, scaled[price]) for counts, price in self.prices.items()]
        return sorted(offers, key=lambda offer: (offer[1], -offer[0][-1], offer[0]))

    @cached_property
    def is_mirrored(self) -> bool:
        """Whether a query and its negative always tell the same for the same price, as on a balance.

        The game then has only the one of the two whose first item in use has a positive role.
        """
        if any(-role not in self.roles for role in self.roles):
            return False
        opposite = [self.roles.index(-role) for role in self.roles]
        for counts, price in self.prices.items():
            if self.prices.get(tuple(counts[place] for place in opposite)) != price:
                return False
        pairs = {(answer, self.answer_to[-total]) for total, answer in self.answer_to.items()}
        return len(pairs) == len(set(self.answer_to.values()))

    @cached_property
    def least_sum(self) -> int:
        return min(self.answer_to)

    @cached_property
    def answer_table(self) -> list[int]:
        """The answer to each sum from the least. A sum that cannot occur gets the answer of the one below."""
        table: list[int] = []
        for total in range(self.least_sum, max(self.answer_to) + 1):
            table.append(self.answer_to[total] if total in self.answer_to else table[-1])
        return table

    @cached_property
    def stretches(self) -> list[int]:
        """For each sum from the least, the number of its *stretch*: a run of consecutive sums with one answer."""
        numbers = [0]
        for answer, following in pairwise(self.answer_table):
            numbers.append(numbers[-1] if following == answer else numbers[-1] + 1)
        return numbers

    # ---- The queries

    @cached_property
    def used_roles(self) -> tuple[int, ...]:
        """The roles but 0."""
        return tuple(role for role in self.roles if role != 0)

    @property
    def asks_subsets(self) -> bool:
        """Whether a query is a subset of the items: each is in it, or not."""
        return self.roles == (1, 0)

    @cached_property
    def query_count(self) -> int:
        """How many queries there are, or COUNTLESS if that is fewer."""
        total = 0
        for counts in self.prices:
            ways, left = 1, len(self.items)
            for count in counts:
                ways *= comb(left, count)
                left -= count
            total += ways
            if total >= 2 * COUNTLESS:
                break
        return min(total // 2 if self.is_mirrored else total, COUNTLESS)

    def all_queries(self) -> list[Sets]:
        """Return every query, in the order that numbers them in a proof.

        Subsets go in the order of counting in binary, with the first item as the lowest bit. Other queries go by their
        counts, and then by their sets in dictionary order.
        """
        everything = tuple(range(len(self.items)))
        used = len(self.used_roles)
        queries = [sets for counts in sorted(self.prices) for sets in _choices(everything, counts[:used])]
        if self.asks_subsets:
            return sorted(queries, key=lambda sets: sets[0][::-1])
        return list(filter(self._is_standard, queries)) if self.is_mirrored else queries

    def _is_standard(self, sets: Sets) -> bool:
        """Whether the first item in use has a positive role. Those roles are the first half."""
        return min(filter(None, sets)) in sets[: len(sets) // 2]

    def first_query_with(self, counts: Counts) -> Sets:
        """Return a query that has these counts, or their mirror image."""
        ends = [0, *accumulate(counts[: len(self.used_roles)])]
        return self._standard(tuple(tuple(range(start, end)) for start, end in pairwise(ends)))

    def _standard(self, sets: Sets) -> Sets:
        return sets[::-1] if self.is_mirrored and not self._is_standard(sets) else sets

    def price_of(self, sets: Sets) -> Fraction | None:
        """Return the query's price, or None if it is not allowed."""
        counts = tuple(map(len, sets))
        if len(sets) < len(self.roles):
            counts += (len(self.items) - sum(counts),)
        return self.prices.get(counts)

    def answers_to(self, queries: Sequence[Sets]) -> Iterator[Answers]:
        """Yield each query's answers."""
        items, values = self._value_columns
        table = np.array(self.answer_table, np.min_scalar_type(len(self.answer_names)))
        block_size = max(1, CELLS_AT_ONCE // max(len(self.values), len(self.items)))
        for start in range(0, len(queries), block_size):
            block = queries[start : start + block_size]
            coefficients = np.zeros((len(self.items), len(block)), np.int32)
            for role, sets in zip(self.used_roles, zip(*block, strict=True), strict=True):
                members = np.fromiter(chain.from_iterable(sets), np.intp)
                coefficients[members, np.repeat(np.arange(len(block)), list(map(len, sets)))] = role
            sums = np.full((len(self.values), len(block)), -self.least_sum, np.int32)
            for item, value in zip(items, values, strict=True):
                sums += coefficients[item] * value[:, None]
            for codes in np.ascontiguousarray(table.take(sums).T):
                yield Answers(self.answer_names, codes)

    @cached_property
    def _value_columns(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Row k has each concept's kth item, and its value there; or the value 0 if the concept has fewer items."""
        width = max(map(len, self.values))
        padded = [values + ((0, 0),) * (width - len(values)) for values in self.values]
        items, values = np.array(padded, np.int32).reshape(len(padded), width, 2).T
        return items, values

    # ---- Their names

    @cached_property
    def _spellings(self) -> list[str]:
        """Each item's name as it stands in a set: in quotes if it could be misread there."""
        return [
            name if re.fullmatch(_PLAIN_NAME, name) else json.dumps(name, ensure_ascii=False) for name in self.items
        ]

    @cached_property
    def _items_by_spelling(self) -> dict[str, int]:
        return {spelling: item for item, spelling in enumerate(self._spellings)}

    @cached_property
    def _name_form(self) -> str:
        if self.used_roles == (1,):
            return "{%s}"
        if self.used_roles == (1, -1):
            return "{%s} v {%s}"
        return " ".join(f"{role:+}*{{%s}}" for role in self.used_roles)

    def name_of(self, sets: Sets) -> str:
        """Return a query's name: "{1,2}" for a subset, "{1,2} v {3,4}" for a balance, or else as "+2*{1} +1*{3,4}"."""
        spell = self._spellings.__getitem__
        return self._name_form % tuple([",".join(map(spell, items)) for items in sets])

    def query_named(self, name: str) -> Sets:
        """Return the query of exactly this name. Raises InputError if the game has none."""
        sets = self._query_meant(name)
        if self.name_of(sets) != name:
            raise _unknown_query(name, f"the game has it as {self.name_of(sets)!r:.200}")
        return sets

    def standard_name(self, name: str) -> str:
        """Return the game's own name for a query as a user wrote it, or that text if it describes no query."""
        try:
            return self.name_of(self._query_meant(name))
        except InputError:
            return name

    def _query_meant(self, name: str) -> Sets:
        """Return the query that a name describes, with its items and pans in any order, and spaces around the items."""
        unknown = partial(_unknown_query, name)
        spelled = [
            [each if each in self._items_by_spelling else each.strip() for each in _ITEM.findall(inside)]
            for inside in _SET.findall(name)
        ]
        if len(spelled) != len(self.used_roles):
            raise unknown(f"a query of this game is written {self._name_form % (('…',) * len(self.used_roles))}")
        for spelling in chain.from_iterable(spelled):
            if spelling not in self._items_by_spelling:
                raise unknown(f"there is no item {spelling!r:.60}")
        sets = tuple(tuple(sorted(map(self._items_by_spelling.__getitem__, spellings))) for spellings in spelled)
        if len(set(chain.from_iterable(sets))) < sum(map(len, sets)):
            raise unknown("it names an item twice")
        if self.price_of(sets) is None:
            raise unknown("the game allows none with so many items in each role")
        return self._standard(sets)


def _unknown_query(name: str, why: str) -> InputError:
    return InputError(f"unknown query {name!r:.200}: {why}")


def _choices(items: tuple[int, ...], counts: Counts) -> Iterator[Sets]:
    """Yield each way to pick disjoint sets of these sizes, in dictionary order."""
    if len(counts) == 1:
        yield from zip(combinations(items, counts[0]))
        return
    for chosen in combinations(items, counts[0]):
        rest = tuple(item for item in items if item not in chosen)
        for others in _choices(rest, counts[1:]):
            yield (chosen, *others)
