"""The "queries" of an instance file, read and written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from gicsolve._io.json_fields import by_name, expect, expect_keys, look_up
from gicsolve._model.answers import Answers
from gicsolve._model.equal_concepts import group_equal
from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.exact import Exact, read_cost, show_exact
from gicsolve._model.instance import Instance
from gicsolve._model.queries import Equivalence, Explicit, Membership, PositiveExample, Prices, Rule
from gicsolve._model.sizes import check_size

from .chances import read_chances
from .prices import KINDS, check_one_kind, read_prices

_KEYS = {
    "membership": (*KINDS,),
    "positive_example": ("subsets",),
    "equivalence": ("proper",),
    "explicit": ("name", "answers", "chances", "points", *KINDS),
}
Indices: TypeAlias = dict[str, int]  # the place of each concept or point, by its name


def read_rule(value: object, number: int, concepts: Indices, points: Indices, labels: Sequence[Answers]) -> Rule:
    """Read one entry of "queries". `number` counts from 1."""
    place = f"query {number}"
    if isinstance(value, str) and value in _KEYS:
        raise InputError(f'write it as {{"type": "{value}"}}', place=place)
    entry = expect(value, dict, place)
    expect_keys(entry, dict.fromkeys(chain(("type", "cost"), *_KEYS.values())), place)  # "type" may be misspelt
    if "type" not in entry:
        raise InputError(f'"type" is missing; the choices are {", ".join(_KEYS)}', place=place)
    kind = expect(entry["type"], str, f'{place}, "type"')
    if kind not in _KEYS:
        raise unknown_name("type", kind, _KEYS, place)
    expect_keys(entry, ("type", "cost", *_KEYS[kind]), place)
    if kind == "explicit":
        name = expect(entry.get("name", f"q{number}"), str, f'{place}, "name"')
        return _read_explicit(entry, name, concepts, points, labels, f"{place} ({name!r})")
    if not points:
        raise InputError(f"a {kind} query needs labels, and the concepts have only names", place=place)
    if kind == "membership":
        return _read_membership(entry, concepts, points, labels, place)
    price = read_cost(entry.get("cost", 1), f'{place}, "cost"')
    if kind == "equivalence":
        return Equivalence(price, expect(entry.get("proper", True), bool, f'{place}, "proper"'))
    subsets, place = entry.get("subsets", [list(points)]), f'{place}, "subsets"'
    if subsets == "all":
        return PositiveExample(price, None)
    chosen = [tuple(dict.fromkeys(look_up(each, points, "point", place))) for each in expect(subsets, list, place)]
    if not all(chosen):
        raise InputError("a subset is empty", place=place)
    return PositiveExample(price, tuple(chosen))


def _read_membership(
    entry: dict[str, Any], concepts: Indices, points: Indices, labels: Sequence[Answers], place: str
) -> Membership:
    cost = entry.get("cost", 1)
    if isinstance(cost, list):
        cause = f'give one number, or each point\'s by name, as in {{"{next(iter(points))}": 2, ...}}'
        raise InputError(cause, place=f'{place}, "cost"')
    if isinstance(cost, dict):
        given = zip(points, by_name(cost, points, "point", f'{place}, "cost"'), strict=True)
        costs = tuple(read_cost(each, f"{place}, cost of {point!r}") for point, each in given)
    else:
        costs = (read_cost(cost, f'{place}, "cost"'),) * len(points)
    if not entry.keys() & KINDS:
        return Membership(costs)
    by_point = {key: _by_point(entry.get(key, {}), key, points, labels, f'{place}, "{key}"') for key in KINDS}
    check_size(len(concepts), 1, place, rows=8 * len(by_point["target_costs"]))
    prices = []
    for point, cost, column in zip(points, costs, labels, strict=True):
        own = {key: each[point] for key, each in by_point.items() if point in each}
        prices.append(_read_prices(own, cost, column, concepts, f"{place}, point {point!r}"))
    by_answer, by_target = zip(*prices, strict=True)
    return Membership(costs, by_answer if any(by_answer) else None, by_target if any(by_target) else None)


def _by_point(value: object, key: str, points: Indices, labels: Sequence[Answers], place: str) -> dict[str, Any]:
    """Return the prices at each point. A flat mapping holds at every point, as far as that has its labels."""
    given = expect(value, dict, place)
    if any(isinstance(each, dict) for each in given.values()) or not given:
        look_up(list(given), points, "point", place)
        return given
    if key == "target_costs":
        return dict.fromkeys(points, given)
    look_up(list(given), {label: 0 for column in labels for label in column.names}, "label", place)
    return {x: {name: given[name] for name in labels[index].names if name in given} for x, index in points.items()}


def _read_prices(
    entry: dict[str, Any], cost: Exact, answers: Answers, concepts: Indices, place: str
) -> tuple[Prices | None, Prices | None]:
    """Read one query's prices by answer and by target, of which it may have one kind."""
    check_one_kind(entry, place)

    def read(key: str, names: Iterable[str]) -> Prices | None:
        if key not in entry:
            return None
        return read_prices(entry[key], cost, [(name,) for name in names], key, f'{place}, "{key}"')

    return read("answer_costs", answers.names), read("target_costs", concepts)


def _read_explicit(
    entry: dict[str, Any], name: str, concepts: Indices, points: Indices, labels: Sequence[Answers], place: str
) -> Explicit:
    cost = read_cost(entry.get("cost", 1), f'{place}, "cost"')
    if "chances" in entry and "answers" not in entry:
        answers = read_chances(entry["chances"], concepts, f'{place}, "chances"').possible()
    else:
        answers = read_answers(entry.get("answers"), concepts, place)
    own_points = None
    if "points" in entry:
        at = f'{place}, "points"'
        own_points = tuple(dict.fromkeys(look_up(entry["points"], points, "point", at)))
        if not own_points:
            raise InputError("the list is empty", place=at)
        _check_depends_only_on([labels[point] for point in own_points], answers, list(concepts), at)
    return Explicit(name, cost, answers, own_points, *_read_prices(entry, cost, answers, concepts, place))


def _check_depends_only_on(labels: Sequence[Answers], answers: Answers, concepts: Sequence[str], place: str) -> None:
    matrix = answers.matrix()
    for group in group_equal(labels):
        differs = (matrix[:, group] != matrix[:, group[:1]]).any(axis=0)
        if differs.any():
            pair = f"{concepts[group[0]]!r} and {concepts[group[differs.argmax()]]!r}"
            raise InputError(f"{pair} have the same labels there, but not the same answers", place=place)


def read_answers(value: object, concepts: Indices, place: str, key: str = "answers") -> Answers:
    """Read named lists of concepts that leave none out. `key` says whether they are "answers" or "states"."""
    answers, noun = expect(value, dict, f'{place}, "{key}"'), key.removesuffix("s")
    check_size(len(concepts), 1, place, rows=len(answers))
    matrix = np.zeros((len(answers), len(concepts)), np.bool_)
    for row, (answer, names) in zip(matrix, answers.items(), strict=True):
        row[look_up(names, concepts, "concept", f"{place}, {noun} {answer!r}")] = True
    if not (covered := matrix.any(axis=0)).all():
        raise InputError(f"concept {list(concepts)[covered.argmin()]!r} is in no {noun}", place=place)
    return Answers.from_matrix(list(answers), matrix)


def write_rule(rule: Rule, instance: Instance) -> dict[str, Any]:
    """Return the entry of "queries" that `read_rule` would read as this rule."""
    if isinstance(rule, Membership):
        costs = [show_exact(cost) for cost in rule.costs]
        cost = costs[0] if len(set(costs)) == 1 else dict(zip(instance.points, costs, strict=True))
        entry: dict[str, Any] = {"type": "membership", "cost": cost}
        for key in KINDS:
            for point, prices in enumerate(getattr(rule, key) or ()):
                if prices:
                    written = _write_prices(prices, key, rule.costs[point], instance.labels[point], instance)
                    entry.setdefault(key, {})[instance.points[point]] = written
        return entry
    if isinstance(rule, PositiveExample):
        subsets = "all" if rule.subsets is None else [[instance.points[x] for x in each] for each in rule.subsets]
        return {"type": "positive_example", "cost": show_exact(rule.cost), "subsets": subsets}
    if isinstance(rule, Equivalence):
        return {"type": "equivalence", "cost": show_exact(rule.cost), "proper": rule.proper}
    answers = write_answers(rule.answers, instance)
    entry = {"type": "explicit", "name": rule.name, "cost": show_exact(rule.cost), "answers": answers}
    if rule.points:
        entry["points"] = [instance.points[point] for point in rule.points]
    for key in KINDS:
        if prices := getattr(rule, key):
            entry[key] = _write_prices(prices, key, rule.cost, rule.answers, instance)
    return entry


def write_answers(answers: Answers, instance: Instance) -> dict[str, list[str]]:
    parts = answers.split(range(len(instance.concepts)))
    return {
        answer: [name for concept in parts.get(code, ()) for name in instance.merged_names[concept]]
        for code, answer in enumerate(answers.names)
    }


def _write_prices(prices: Prices, key: str, cost: Exact, answers: Answers, instance: Instance) -> dict[str, str]:
    """Return the prices that differ from `cost`. If none does, one is still written, so that the kind is kept."""
    names = [(name,) for name in answers.names] if key == "answer_costs" else instance.merged_names
    own = [index for index, price in enumerate(prices) if price != cost] or [0]
    return {name: show_exact(prices[index]) for index in own for name in names[index]}
