"""Reads an instance file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from gicsolve._io.item_games import game_instance
from gicsolve._io.json_fields import (
    as_json_data,
    by_name,
    distinct,
    expect,
    expect_keys,
    look_up,
    parse_json,
    read_names,
)
from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError, inside
from gicsolve._model.exact import read_exact, read_weight
from gicsolve._model.instance import Instance, build_instance
from gicsolve._model.queries import Explicit
from gicsolve._model.sizes import check_size
from gicsolve._model.strategy import STRATEGY_FORMAT
from gicsolve._text.wording import counted

from .chances import has_chances, read_chance_table
from .items import read_game, without_game
from .labels import label_name, read_column
from .prices import read_setups, with_setups
from .queries import read_rule
from .tests import read_tests

INSTANCE_FORMAT = "gicsolve/1"
_KEYS = (
    "format",
    "description",
    "points",
    "states",
    "concepts",
    "classes",
    "outputs",
    "priors",
    "masses",
    "noise",
    "queries",
    "setups",
    "tests",
    "chances",
    "chance_rules",
)


def read_instance(data: bytes, name: str) -> Instance:
    """Read the instance in a file's bytes. Errors are placed within `name`."""
    return _instance(parse_json(data, name), name)


def instance_from(top: Mapping[str, Any], name: str) -> Instance:
    """Read the instance in a dict that has the file's form, where the format goes without saying."""
    return _instance(as_json_data({"format": INSTANCE_FORMAT, **top}, name), name)


def _instance(top: Any, name: str) -> Instance:
    with _errors_inside(name):
        game = read_game(top) if "items" in expect(top, dict, "the top level") else None
        parts = _read_parts(top if game is None else without_game(top))
    if game is not None:
        return game_instance(name, game=game, **parts)
    # Tests and chances speak of the concepts as the file lists them, so they are checked before any are merged.
    if "tests" in top:
        unmerged = _unmerged(name, parts)
        queries = {query.name: query for query in unmerged.declared_queries}
        with _errors_inside(name):
            parts["tests"] = read_tests(top["tests"], unmerged._concept_indices, queries)
    if has_chances(top):
        unmerged = _unmerged(name, parts)
        with _errors_inside(name):
            parts["chances"] = read_chance_table(top, unmerged)
    instance = build_instance(name, **parts)
    if "setups" not in top:
        return instance
    place = f'{name}: "setups"'
    return with_setups(instance, read_setups(top["setups"], _queries_by_name(instance), place), place)


@contextmanager
def _errors_inside(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise inside(name, error) from None


def _unmerged(name: str, parts: Mapping[str, Any]) -> Instance:
    return build_instance(name, **parts, merged_names=[[concept] for concept in parts["concepts"]])


def _queries_by_name(instance: Instance) -> dict[str, tuple[str, ...]]:
    """Return the queries that each name in a set-up stands for. It may be a test's, or a switched-off query's."""
    explicit = [rule.name for rule in instance.rules if isinstance(rule, Explicit)]
    queries = [*instance.points, *explicit, *(query.name for query in instance.declared_queries)]
    of_tests = {test.name: test.question_names for test in instance.declared_tests}
    return {query: (query,) for query in queries} | of_tests


def _read_parts(top: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of `build_instance`, but for the tests and the set-ups, which name its queries."""
    if top.get("format") == STRATEGY_FORMAT:
        raise InputError("it is a saved key, for apply and check; give the table or instance that it was made from")
    if top.get("format", INSTANCE_FORMAT) != INSTANCE_FORMAT:
        raise InputError(f'"format" is {top["format"]!r:.40}, and this release reads instances in "{INSTANCE_FORMAT}"')
    expect_keys(top, _KEYS)
    for key in ("format", "concepts"):
        if key not in top:
            raise InputError(f'"{key}" is missing; a file starts {{"format": "{INSTANCE_FORMAT}", "concepts": ...')
    point_names: list[str] = []
    labels: list[Answers] = []
    if isinstance(top["concepts"], list):
        if not all(isinstance(each, str) for each in top["concepts"]):
            forms = 'names with their labels, as in {"a": [0, 1], "b": [1, 1]}, or only names, as in ["a", "b"]'
            raise InputError(f"expected {forms}", place='"concepts"')
        names = read_names(top["concepts"], '"concepts"')
        for key in ("points", "states", "masses", "noise"):
            if top.get(key):
                raise InputError(f'"{key}" needs labels, and the concepts have only names')
    else:
        names = list(expect(top["concepts"], dict, '"concepts"'))
        point_names, labels = _read_labels(top)
    if not names:
        raise InputError("there are none", place='"concepts"')
    concepts = {name: index for index, name in enumerate(names)}
    points = {name: index for index, name in enumerate(point_names)}
    parts: dict[str, Any] = {"concepts": names, "points": point_names, "labels": labels}
    parts["description"] = expect(top.get("description", ""), str, '"description"')
    if "queries" in top:
        entries = enumerate(expect(top["queries"], list, '"queries"'), 1)
        parts["rules"] = [read_rule(entry, number, concepts, points, labels) for number, entry in entries]
    if "classes" in top:
        classes = zip(names, by_name(top["classes"], concepts, "concept", '"classes"'), strict=True)
        parts["classes"] = [label_name(label, f'"classes", concept {name!r}') for name, label in classes]
    if "outputs" in top:
        lists = zip(names, by_name(top["outputs"], concepts, "concept", '"outputs"'), strict=True)
        parts["outputs"] = [_read_outputs(outputs, f'"outputs", concept {name!r}') for name, outputs in lists]
    if "priors" in top:
        weights = zip(names, by_name(top["priors"], concepts, "concept", '"priors"'), strict=True)
        parts["priors"] = [read_weight(weight, f'"priors", concept {name!r}') for name, weight in weights]
        if not any(parts["priors"]):
            raise InputError("they are all 0", place='"priors"')
    for key in ("masses", "noise"):
        if key in top:
            parts[key] = _read_probabilities(top[key], points, f'"{key}"')
    if "masses" in parts and sum(parts["masses"]) != 1:
        raise InputError(f'they sum to {sum(parts["masses"])}, not 1; write thirds as "1/3"', place='"masses"')
    return parts


def _read_labels(top: dict[str, Any]) -> tuple[list[str], list[Answers]]:
    """Return the points, and the labels at each."""
    rows = {name: expect(row, list, f"concept {name!r}") for name, row in top["concepts"].items()}
    width = len(next(iter(rows.values()), []))
    points = read_names(top["points"], '"points"') if "points" in top else [f"x{n}" for n in range(1, width + 1)]
    check_size(len(rows), len(points), '"concepts"')
    for name, row in rows.items():
        if len(row) != len(points):
            sizes = f"{counted(len(row), 'label')}, for {counted(len(points), 'point')}"
            raise InputError(f"it has {sizes}", place=f"concept {name!r}")
    states: dict[str, list[str]] = {}
    given = expect(top.get("states", {}), dict, '"states"')
    look_up(list(given), dict.fromkeys(points, 0), "point", '"states"')
    for point, labels in given.items():
        place = f'"states", point {point!r}'
        states[point] = distinct([label_name(label, place) for label in expect(labels, list, place)], place)
    names, columns = list(rows), zip(*rows.values(), strict=True)
    return points, [read_column(cells, names, x, states.get(x)) for x, cells in zip(points, columns, strict=False)]


def _read_outputs(value: object, place: str) -> list[str]:
    """Return the names of one concept's acceptable outputs. A single one need not stand in a list."""
    outputs = value if isinstance(value, list) else [value]
    if not outputs:
        raise InputError("it has none, and every concept needs an acceptable output", place=place)
    for output in outputs:
        if output is None or output == "" or isinstance(output, list | dict):
            raise InputError(f"an output is a word or a number, found {output!r:.40}", place=place)
    return list(dict.fromkeys(label_name(output, place) for output in outputs))


def _read_probabilities(value: object, points: dict[str, int], place: str) -> list[Fraction]:
    values = by_name(value, points, "point", place) if isinstance(value, dict) else expect(value, list, place)
    if len(values) != len(points):
        raise InputError(f"it has {len(values)} values, for {len(points)} points", place=place)
    numbers = [read_exact(each, f"{place}, point {point!r}") for point, each in zip(points, values, strict=True)]
    for point, number in zip(points, numbers, strict=True):
        if not 0 <= number <= 1:
            raise InputError(f"{number} is not between 0 and 1", place=f"{place}, point {point!r}")
    return numbers
