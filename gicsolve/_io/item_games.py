"""What every way to state a game on items shares: `from_items`, the families and the instance file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise
from math import comb
from numbers import Real
from typing import Any

import numpy as np

from gicsolve._model.bits import members
from gicsolve._model.errors import InputError, TooLarge
from gicsolve._model.instance import build_instance
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.items import (
    LARGEST_SUM,
    MOST_ITEMS,
    MOST_ROLES,
    Counts,
    ItemGame,
    Values,
    in_role_order,
    sum_range,
)
from gicsolve._model.sizes import BYTES_PER_CONCEPT, MAX_ITEMS, most_bytes

MOST_COUNTS = 1_000_000  # ways to count the roles, for each of which a function is called or a price is kept
BYTES_PER_VALUE = 150  # that a concept gives an item, unless it is 0; in Python and the kernel together
ONE = Fraction(1)


def check_item_count(count: int, place: str) -> None:
    if count < 1:
        raise InputError("there are no items", place=place)
    if count > MOST_ITEMS:
        raise TooLarge(f"too large: it has {count:,} items, and the limit is {MOST_ITEMS:,}", place=place)


def check_game_size(concepts: int, values: int, place: str) -> None:
    """Refuse so many concepts, with so many values that are not 0 in all, unless they fit."""
    if concepts > MAX_ITEMS:
        raise TooLarge(f"too large: the concepts are listed, and the limit is {MAX_ITEMS:,}", place=place)
    if concepts * BYTES_PER_CONCEPT + values * BYTES_PER_VALUE > most_bytes():
        limit = f"the limit on this machine is {most_bytes() >> 20:,} MB"
        raise TooLarge(f"too large: the concepts are listed, {concepts:,} of them do not fit, and {limit}", place=place)


def read_whole(value: Any, place: str) -> int:
    """Read a value, a role, a count or a sum, which may be written as 1.0 or as True."""
    is_number = isinstance(value, int | Decimal | np.bool_ | Real) and value == value  # which NaN is not
    if is_number and -LARGEST_SUM <= value <= LARGEST_SUM and value == int(value):
        return int(value)
    found = f"{value!s:.60}" if is_number else f"{value!r:.60}"
    raise InputError(f"expected a whole number from -{LARGEST_SUM} to {LARGEST_SUM}, found {found}", place=place)


def as_values(by_item: Mapping[int, int]) -> Values:
    """Return a concept's values as a game keeps them: in the order of the items, and without the zeros."""
    return tuple(sorted((item, value) for item, value in by_item.items() if value != 0))


def numbered_items(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))


def uses_an_item(counts: Counts, roles: Sequence[int]) -> bool:
    """Return whether some item has a role other than 0. Otherwise every sum is 0, and that is no query."""
    return roles[-1] != 0 or any(counts[:-1])


def read_roles(given: Sequence[object], place: str) -> tuple[int, ...]:
    """Return the roles in the game's order."""
    roles = [read_whole(role, place) for role in given]
    if len(set(roles)) < len(roles) or not 2 <= len(roles) <= MOST_ROLES:
        raise InputError(f"expected 2 to {MOST_ROLES} different numbers, found {roles!r:.60}", place=place)
    return in_role_order(roles)


def possible_sums(concepts: Iterable[Values], roles: Sequence[int], place: str) -> list[int]:
    """Return, in rising order, each sum that some concept has under some roles, whether those are allowed or not."""
    reached = 0  # bit LARGEST_SUM + s stands for the sum s
    # Concepts that differ only in which items have their values have the same sums.
    kinds = {tuple(sorted(value for _, value in values)): values for values in concepts}
    for values in kinds.values():
        low, high = sum_range(values, roles)
        if max(-low, high) > LARGEST_SUM:
            cause = f"too large: a sum can be {max(low, high, key=abs):,}, and the limit is ±{LARGEST_SUM:,}"
            raise TooLarge(cause, place=place)
        above_low = 1  # bit d: the items so far can add up to d more than their least sum
        for _, value in values:
            terms = [value * role for role in roles]
            before, above_low = above_low, 0
            for term in terms:
                above_low |= before << (term - min(terms))
        reached |= above_low << (LARGEST_SUM + low)
    return [bit - LARGEST_SUM for bit in members(reached)]


def all_counts(item_count: int, roles: Sequence[int], place: str) -> Iterator[Counts]:
    """Yield each way to count the items in the roles that makes a query."""
    ways = comb(item_count + len(roles) - 1, len(roles) - 1)
    if ways > MOST_COUNTS:
        counted = f"{item_count:,} items can be counted into {len(roles)} roles in over {MOST_COUNTS:,} ways"
        raise TooLarge(f"too large: {counted}, and each needs a price", place=place)
    for bars in combinations_with_replacement(range(item_count + 1), len(roles) - 1):
        counts = tuple(end - start for start, end in pairwise((0, *bars, item_count)))
        if uses_an_item(counts, roles):
            yield counts


def game_instance(name: str, concepts: Sequence[str], game: ItemGame, **more: Any) -> ItemInstance:
    """Return the instance of a game whose concepts have these names. `more` goes to `build_instance`."""
    first_with: dict[Values, int] = {}
    for index, values in enumerate(game.values):
        first = first_with.setdefault(values, index)
        if first != index:
            cause = f"{concepts[first]!r} and {concepts[index]!r} give every item the same value; keep one of them"
            raise InputError(cause, place=name)
    more["rules"] = []
    return ItemInstance.of(build_instance(name, concepts, **more), game)
