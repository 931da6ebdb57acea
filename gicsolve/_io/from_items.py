"""A game on items from Python objects and functions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from itertools import repeat
from numbers import Real
from operator import length_hint
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gicsolve._model.errors import InputError
from gicsolve._model.exact import Number, read_cost
from gicsolve._model.instance import Instance
from gicsolve._model.items import (
    Counts,
    ItemGame,
    Values,
)

from .item_games import (
    ONE,
    all_counts,
    as_values,
    check_game_size,
    check_item_count,
    game_instance,
    possible_sums,
    read_roles,
    read_whole,
)
from .readers.values import as_list, class_names, distinct_names, in_order, is_nan, name_of

CONCEPTS_PER_SIZE_CHECK = 1024
_Concept = TypeVar("_Concept")


class _ReadConcept(NamedTuple):
    name: str
    given: Any  # the user's own object
    values: Values


def from_items(
    items: int | Iterable[Hashable],
    concepts: Iterable[_Concept] | Mapping[Any, _Concept],
    answer: Callable[[int], object],
    *,
    roles: Iterable[int] = (0, 1),
    allowed: Callable[[Mapping[int, int]], object] | None = None,
    cost: Callable[[Mapping[int, int]], Number] | None = None,
    class_of: Callable[[_Concept], object] | None = None,
    name: str = "items",
) -> Instance:
    """Return a game on items, which `solve`, `play` and `check` take without listing its queries.

    `items` are any objects, or a number n for the items 1 to n. A concept gives each item a whole value. It is a dict
    from items to values, or a set or a tuple of the items whose value is 1; all others have 0. `concepts` may map names
    to concepts. A query gives each item one of the `roles`, and gets `answer(total)`, where the total is the sum of
    value times role. `allowed(counts)` and `cost(counts)` are told how many items have each role, as in `counts[1]`.
    `class_of` gives a concept's class. Each function is called here, once for each argument that can occur.

    >>> from itertools import combinations
    >>> from_items(30, combinations(range(1, 31), 2), lambda total: total, name="spring scale")
    <Instance 'spring scale': 435 concepts, 1073741823 queries>
    """
    if not callable(answer) or not all(callable(each) for each in (allowed, cost, class_of) if each is not None):
        raise InputError("answer, allowed, cost and class_of must be functions", place=name)
    index_of = _index_items(items, name)
    item_names = distinct_names(list(index_of))
    ordered_roles = read_roles(as_list(roles, f"{name}: the roles"), f"{name}: the roles")
    named = _read_concepts(concepts, index_of, item_names, name)
    values = [concept.values for concept in named]

    classes = None
    if class_of is not None:
        classes = class_names([_call(class_of, "class_of", concept.given, name) for concept in named], name)
    answer_names, answer_to = _tabulate_answers(answer, possible_sums(values, ordered_roles, name), name)
    prices = _tabulate_prices(allowed, cost, len(item_names), ordered_roles, name)
    game = ItemGame(tuple(item_names), tuple(values), ordered_roles, answer_names, answer_to, prices)
    return game_instance(name, [concept.name for concept in named], game, classes=classes)


def _call(function: Callable[[Any], Any], its_name: str, argument: object, place: str) -> Any:
    """Call a user's function. What it raises becomes the cause of an error that says where."""
    try:
        return function(argument)
    except Exception as error:
        failure = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise InputError(f"{its_name}({argument!r:.100}) raised {failure}", place=place) from error


def _index_items(items: int | Iterable[Hashable], place: str) -> dict[Hashable, int]:
    if isinstance(items, int | np.integer):
        check_item_count(int(items), place)
        items = range(1, items + 1)
    listed = as_list(items, f"{place}: the items")
    check_item_count(len(listed), place)
    index_of: dict[Hashable, int] = {}
    for index, item in enumerate(listed):
        try:
            if index_of.setdefault(item, index) != index:
                raise InputError(f"the item {item!r:.60} appears twice", place=place)
        except TypeError as error:
            raise InputError(f"an item must be hashable: {error}", place=place) from None
    return index_of


def _read_concepts(
    concepts: Any, index_of: Mapping[Hashable, int], item_names: Sequence[str], place: str
) -> list[_ReadConcept]:
    """Return each concept with its name and its values. Of equal ones that have no name, one is kept."""
    is_named = isinstance(concepts, Mapping)
    if isinstance(concepts, Set):  # so that every run is alike
        concepts = in_order(concepts)
    if not isinstance(concepts, Iterable):
        raise InputError(f"it must be a collection, not {type(concepts).__name__}", place=f"{place}: the concepts")
    found = []
    seen: set[Values] = set()
    entries = concepts.items() if isinstance(concepts, Mapping) else zip(repeat(None), concepts)
    for number, (own_name, concept) in enumerate(_listed_if_they_fit(entries, place), 1):
        values = _read_values(concept, index_of, f"{place}: concept {own_name if is_named else number!r:.60}")
        if is_named:
            found.append(_ReadConcept(name_of(own_name), concept, values))
        elif values not in seen:
            seen.add(values)
            found.append(_ReadConcept(_concept_name(values, item_names), concept, values))
    if not found:
        raise InputError("there are no concepts", place=place)
    return found


def _listed_if_they_fit(entries: Iterable[tuple[Any, Any]], place: str) -> list[tuple[Any, Any]]:
    """Return the concepts after their names. Counting is far quicker than reading, so too many are refused early."""
    listed = []
    cells = 0
    for own_name, concept in _guarded(entries, place):
        if isinstance(concept, Iterator):
            concept = tuple(_guarded(concept, place))
        elif isinstance(concept, dict | list | set):
            concept = concept.copy()  # a generator may yield one object again and again, and change it in between
        listed.append((own_name, concept))
        if isinstance(concept, Mapping):
            cells += sum(not isinstance(value, Real) or value != 0 for value in concept.values())
        else:
            cells += length_hint(concept)
        if len(listed) % CONCEPTS_PER_SIZE_CHECK == 0:
            check_game_size(len(listed), cells, place)
    return listed


def _guarded(concepts: Iterable[Any], place: str) -> Iterator[Any]:
    """Yield the concepts, which a user's generator may fail to make."""
    try:
        yield from concepts
    except Exception as error:
        raise InputError(f"making the concepts raised {type(error).__name__}: {error}", place=place) from error


def _read_values(concept: Any, index_of: Mapping[Hashable, int], place: str) -> Values:
    if isinstance(concept, str) or not isinstance(concept, Iterable):
        cause = f"expected a set of items, or a dict from items to values, found {concept!r:.60}"
        raise InputError(cause, place=place)
    pairs = concept.items() if isinstance(concept, Mapping) else ((item, 1) for item in concept)
    values: dict[int, int] = {}
    for item, value in pairs:
        index = index_of.get(item) if isinstance(item, Hashable) else None
        if index is None or index in values:
            fault = f"is not among the items, which start with {next(iter(index_of))!r:.60}"
            if index is not None:
                fault = "appears twice"
            cause = f"{item!r:.60} {fault}; a concept lists its items, or is a dict from items to values"
            raise InputError(cause, place=place)
        values[index] = read_whole(value, place)
    return as_values(values)


def _concept_name(values: Values, item_names: Sequence[str]) -> str:
    """Return a name such as "{1,3}", or "{1:1,3:-1}" if some value is not 1."""
    if all(value == 1 for _, value in values):
        return "{" + ",".join(item_names[item] for item, _ in values) + "}"
    return "{" + ",".join(f"{item_names[item]}:{value}" for item, value in values) + "}"


def _tabulate_answers(
    answer: Callable[[int], object], sums: Sequence[int], place: str
) -> tuple[tuple[str, ...], dict[int, int]]:
    """Return the names of the answers, in order, and the answer to each sum."""
    given = [_call(answer, "answer", total, place) for total in sums]
    for total, each in zip(sums, given, strict=True):
        if each is None or isinstance(each, frozenset) or not _is_hashable(each) or is_nan(each):
            cause = f"answer({total}) gave {each!r:.60}, and a sum must have one answer, such as a number or a word"
            raise InputError(cause, place=place)
    distinct = in_order(dict.fromkeys(given))
    index_of = {each: index for index, each in enumerate(distinct)}
    return tuple(distinct_names(distinct)), {total: index_of[each] for total, each in zip(sums, given, strict=True)}


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _tabulate_prices(
    allowed: Callable[[Mapping[int, int]], object] | None,
    cost: Callable[[Mapping[int, int]], Number] | None,
    item_count: int,
    roles: Sequence[int],
    place: str,
) -> dict[Counts, Fraction]:
    """Return the price of each count of the roles that is allowed. An infinite cost is the same as not allowed."""
    prices = {}
    for counts in all_counts(item_count, roles, place):
        by_role = dict(zip(roles, counts, strict=True))
        if allowed is not None and not _is_allowed(allowed, by_role, place):
            continue
        price = ONE if cost is None else read_cost(_call(cost, "cost", by_role, place), f"{place}: cost({by_role})")
        if isinstance(price, Fraction):
            prices[counts] = price
    return prices


def _is_allowed(allowed: Callable[[Mapping[int, int]], object], counts: Mapping[int, int], place: str) -> bool:
    reply = _call(allowed, "allowed", counts, place)
    if not isinstance(reply, Real | np.bool_):
        raise InputError(f"allowed({counts}) gave {reply!r:.60}, and must give True or False", place=place)
    return bool(reply)
