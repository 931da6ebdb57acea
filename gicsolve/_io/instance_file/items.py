"""The keys of an instance file that state a game on items, read and written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from gicsolve._io.item_games import (
    ONE,
    all_counts,
    as_values,
    check_game_size,
    check_item_count,
    numbered_items,
    possible_sums,
    read_roles,
    read_whole,
    uses_an_item,
)
from gicsolve._io.json_fields import expect, expect_keys, look_up, read_names
from gicsolve._model.errors import InputError
from gicsolve._model.exact import read_cost, show_exact
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.items import Counts, ItemGame, Values

KEYS_OF_CONCEPTS = ("format", "description", "classes", "priors", "outputs")  # those that read as in any other file


def read_game(top: Mapping[str, Any]) -> ItemGame:
    """Read "items", "concepts" and "queries"."""
    for key in top:
        if key not in (*KEYS_OF_CONCEPTS, "items", "concepts", "queries"):
            raise InputError(f'a game on "items" has no key {key!r:.60}')
    if type(top["items"]) is int:
        check_item_count(top["items"], '"items"')
        items = numbered_items(top["items"])
    else:
        items = tuple(read_names(top["items"], '"items"'))
        check_item_count(len(items), '"items"')
    indices = {item: index for index, item in enumerate(items)}
    concepts = expect(top.get("concepts"), dict, '"concepts"')
    if not concepts:
        raise InputError("there are none", place='"concepts"')
    values = tuple(_read_values(given, indices, f"concept {name!r}") for name, given in concepts.items())
    check_game_size(len(values), sum(map(len, values)), '"concepts"')

    queries = expect(top.get("queries"), dict, '"queries"')
    expect_keys(queries, ("roles", "answers", "costs"), '"queries"')
    given_roles = expect(queries.get("roles", [1, 0]), list, '"roles"')
    roles = read_roles(given_roles, '"roles"')
    answers = expect(queries.get("answers"), dict, '"answers"')
    answer_to = _read_answers(answers, possible_sums(values, roles, '"concepts"'))
    if "costs" in queries:
        prices = _read_prices(queries["costs"], len(items), [given_roles.index(role) for role in roles], roles)
    else:
        prices = dict.fromkeys(all_counts(len(items), roles, '"queries"'), ONE)
    return ItemGame(items, values, roles, tuple(answers), answer_to, prices)


def without_game(top: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the file says of its concepts, in the form of a file whose concepts have only names."""
    return {key: top[key] for key in KEYS_OF_CONCEPTS if key in top} | {"concepts": list(top["concepts"])}


def _read_values(given: object, indices: dict[str, int], place: str) -> Values:
    if not isinstance(given, dict):
        raise InputError(f'expected its values by item, as in {{"{next(iter(indices))}": 1}}', place=place)
    items = look_up(list(given), indices, "item", place)
    return as_values({item: read_whole(value, place) for item, value in zip(items, given.values(), strict=True)})


def _read_answers(answers: Mapping[str, Any], sums: Sequence[int]) -> dict[int, int]:
    """Return the answer to each of these sums. The file may list others too."""
    answer_to: dict[int, int] = {}
    for index, (name, listed) in enumerate(answers.items()):
        place = f'"answers", answer {name!r}'
        for total in expect(listed, list, place):
            if answer_to.setdefault(read_whole(total, place), index) != index:
                raise InputError(f"the sum {total} has another answer too", place=place)
    for total in sums:
        if total not in answer_to:
            raise InputError(f"the sum {total} is in no answer", place='"answers"')
    return {total: answer_to[total] for total in sums}


def _read_prices(given: object, item_count: int, places: Sequence[int], roles: Sequence[int]) -> dict[Counts, Fraction]:
    """Read the price of each count of the roles. `places` says where each of `roles` stands in the file."""
    prices = {}
    seen = set()
    for number, value in enumerate(expect(given, list, '"costs"'), 1):
        place = f'"costs", entry {number}'
        entry = expect(value, dict, place)
        expect_keys(entry, ("counts", "cost"), place)
        listed = [read_whole(count, place) for count in expect(entry.get("counts"), list, f'{place}, "counts"')]
        if len(listed) != len(roles) or min(listed) < 0 or sum(listed) != item_count:
            raise InputError(f'"counts" needs a count for each role, and they must add up to {item_count}', place=place)
        counts = tuple(listed[each] for each in places)
        if counts in seen:
            raise InputError("an earlier entry has the same counts", place=place)
        seen.add(counts)
        price = read_cost(entry.get("cost", 1), f'{place}, "cost"')
        if isinstance(price, Fraction) and uses_an_item(counts, roles):
            prices[counts] = price
    return prices


def write_game(instance: ItemInstance) -> dict[str, Any]:
    """Return the keys that `read_game` would read as the instance's game."""
    game = instance.game
    is_numbered = game.items == numbered_items(len(game.items))
    concepts = {
        name: {game.items[item]: value for item, value in values}
        for name, values in zip(instance.concepts, game.values, strict=True)
    }
    answers: dict[str, list[int]] = {name: [] for name in game.answer_names}
    for total, answer in sorted(game.answer_to.items()):
        answers[game.answer_names[answer]].append(total)
    costs = [{"counts": counts, "cost": show_exact(price)} for counts, price in sorted(game.prices.items())]
    queries = {"roles": game.roles, "answers": answers, "costs": costs}
    return {"items": len(game.items) if is_numbered else game.items, "concepts": concepts, "queries": queries}
