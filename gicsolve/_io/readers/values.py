"""Python objects as the values of an instance: listing them, ordering them, and naming them.

Objects are the same if they are equal, whatever they print as. So 1, 1.0 and True are one value, and 1 and "1" are two.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from gicsolve._model.errors import InputError, TooLarge
from gicsolve._model.queries import make_unique
from gicsolve._model.sizes import MAX_ITEMS
from gicsolve._text.wording import quoted

_T = TypeVar("_T")


def as_list(items: Iterable[_T], place: str) -> list[_T]:
    """Return the items, of which there may be endlessly many. Those of a set are sorted, so that every run is alike."""
    if not isinstance(items, Iterable):
        raise InputError(f"it must be a collection, not {type(items).__name__}", place=place)
    listed = list(islice(items, MAX_ITEMS + 2))
    if len(listed) > MAX_ITEMS + 1:  # A table may have a header on top of its rows.
        raise TooLarge(f"too large; the limit is {MAX_ITEMS:,} items", place=place)
    return in_order(listed) if isinstance(items, set | frozenset) else listed


def in_order(items: Iterable[_T]) -> list[_T]:
    """Sort objects of any kinds: numbers first, then tuples and frozen sets by their parts, then the rest by name."""
    return sorted(items, key=_sort_key)


def _sort_key(item: Any) -> tuple[int, Any]:
    if isinstance(item, Real):
        return 0, item
    if isinstance(item, tuple):
        return 1, [_sort_key(part) for part in item]
    if isinstance(item, frozenset):
        return 1, sorted(map(_sort_key, item))
    return 2, (str(item), type(item).__name__)


def name_of(value: object) -> str:
    """Return an object's `str`, but with a set's members in order, so that the name is the same in every run.

    >>> name_of(frozenset("ba"))
    "frozenset({'a', 'b'})"
    """
    if type(value) in (set, frozenset) and isinstance(value, Iterable) and value:
        members = "{" + ", ".join(map(repr, in_order(value))) + "}"
        return members if isinstance(value, set) else f"frozenset({members})"
    return str(value)


def distinct_names(values: Sequence[object]) -> list[str]:
    """Return a name of its own for each of some unequal objects.

    >>> distinct_names([1, "1", "a"])
    ['1', '1 (2)', 'a']
    """
    return make_unique(map(name_of, values))


def number_by_equality(values: Iterable[Any]) -> tuple[list[Any], list[int]]:
    """Return the first of each group of equal objects, and for each object the index of its group.

    >>> number_by_equality([0, True, False, [2], 1.0, [2.0]])
    ([0, True, [2]], [0, 1, 0, 2, 1, 2])
    """
    firsts: list[Any] = []
    hashed: dict[Any, int] = {}
    unhashable: list[int] = []  # the groups that can only be found by comparing with each
    indices = []
    for value in values:
        if isinstance(value, np.ndarray):  # whose == compares cell by cell
            value = value.tolist()
        try:
            index = hashed.setdefault(value, len(firsts))
        except TypeError:
            index = next((other for other in unhashable if firsts[other] == value), len(firsts))
            if index == len(firsts):
                unhashable.append(index)
        if index == len(firsts):
            firsts.append(value)
        indices.append(index)
    return firsts, indices


def is_nan(value: object) -> bool:
    """Return whether the object is a "not a number" or the NA of pandas, which are not even equal to themselves."""
    unequal = value != value
    return bool(unequal) if isinstance(unequal, bool | np.bool_) else type(value).__name__ == "NAType"


def check_comparable(values: Iterable[object], source: str, if_nan: str, place: str) -> None:
    """Refuse what never equals its like, and so would tell all concepts apart. `source` says what gave it."""
    for value in values:
        if isinstance(value, tuple | frozenset):
            check_comparable(value, source, "put a word in its place", place)
        elif isinstance(value, Iterator):
            cause = f"{source} gave a {type(value).__name__} object, which is equal to no other"
            raise InputError(f"{cause}; make a tuple or a set of it", place=place)
        elif is_nan(value):
            raise InputError(f"{source} gave {value}, which is not equal to itself; {if_nan}", place=place)


def class_names(given: Sequence[Any], place: str) -> list[str]:
    """Return the name of each concept's class. Equal objects are one class."""
    for value in given:
        if isinstance(value, set):
            cause = f"class_of gave the set {quoted(name_of(value))}, and a concept has one class"
            advice = "if any member of it will do, use outputs_of; if the whole set is its class, return a frozenset"
            raise InputError(f"{cause}; {advice}", place=place)
    firsts, indices = number_by_equality(given)
    check_comparable(firsts, "class_of", "give every concept a class", place)
    names = distinct_names(firsts)
    return [names[index] for index in indices]
