"""The chances in an instance file: those of an explicit query, and those of any test, under the top-level "chances"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gicsolve._io.json_fields import expect, look_up
from gicsolve._model.chances import Chances, ChanceTable, StateChances
from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.exact import INFINITY, read_amount, read_cost, show_exact
from gicsolve._model.frozen import as_json
from gicsolve._model.instance import Instance, owning_test, queries_by_test
from gicsolve._model.queries import Explicit
from gicsolve._model.sizes import check_size

BYTES_PER_CHANCE = 64  # while it is read
RULES = {"spread": "spreads", "rounded": "is_rounded"}  # the words of "chance_rules", and their fields


def read_chances(value: object, concepts: Mapping[str, int], place: str) -> StateChances:
    """Read each answer's chance for each concept. One that is left out is 0."""
    given = expect(value, dict, place)
    check_size(len(concepts), 1, place, rows=BYTES_PER_CHANCE * len(given))
    rows = [[Fraction(0)] * len(given) for _ in concepts]
    for column, (answer, by_concept) in enumerate(given.items()):
        at = f"{place}, answer {answer!r}"
        numbers = look_up(list(expect(by_concept, dict, at)), concepts, "concept", at)
        for concept, (name, text) in zip(numbers, by_concept.items(), strict=True):
            chance = rows[concept][column] = read_amount(text, f"{at}, concept {name!r}")
            if not 0 <= chance <= 1:
                raise InputError(f"a chance must be from 0 to 1, found {text}", place=f"{at}, concept {name!r}")
    for name, row in zip(concepts, rows, strict=True):
        if sum(row) != 1:
            cause = f'its chances add up to {show_exact(sum(row, Fraction(0)))}, not 1; write thirds as "1/3"'
            raise InputError(cause, place=f"{place}, concept {name!r}")
    return StateChances(tuple(given), Chances.from_rows(rows))


def has_chances(top: Mapping[str, Any]) -> bool:
    return "chances" in top or "chance_rules" in top or any("chances" in entry for entry in top.get("queries", ()))


def read_chance_table(top: Mapping[str, Any], unmerged: Instance) -> ChanceTable:
    """Return the file's chances. `unmerged` is its instance, with the concepts as it lists them."""
    concepts = unmerged._concept_indices
    given = [
        (name, value, f'"chances", test {name!r}')
        for name, value in expect(top.get("chances", {}), dict, '"chances"').items()
    ]
    for number, entry in enumerate(top.get("queries", ()), 1):
        if "chances" in entry and read_cost(entry.get("cost", 1), f"query {number}") != INFINITY:
            name = entry.get("name", f"q{number}")
            given.append((name, entry["chances"], f'query {number} ({name!r}), "chances"'))
    queries_of = queries_by_test(unmerged)
    listed_names = [*unmerged.points, *(rule.name for rule in unmerged.rules if isinstance(rule, Explicit))]
    tests, is_rounded = {}, False
    for name, value, place in given:
        if name not in queries_of:
            raise unknown_name("test", name, queries_of, place)
        if name in tests or listed_names.count(name) > 1:
            raise InputError("a test with chances needs a name of its own, and may be given them once", place=place)
        test = owning_test(unmerged, unmerged.query_names[queries_of[name][0]])
        tests[name] = read_chances(value, concepts, place)
        if test.measurement:
            raise InputError("a measurement cannot be given chances", place=place)
        for state in tests[name].states:
            if state not in test.states:
                raise unknown_name("answer", state, test.states, place)
        recorded = test.recorded.matrix()[[test.states.index(state) for state in tests[name].states]]
        is_rounded = is_rounded or bool((tests[name].possible().matrix() & ~recorded).any())
    weights = dict(zip(unmerged.concepts, unmerged.priors, strict=True)) if unmerged.priors else None
    table = ChanceTable(unmerged.concepts, tests, weights, is_rounded=is_rounded)
    for rule in expect(top.get("chance_rules", []), list, '"chance_rules"'):
        if expect(rule, str, '"chance_rules"') not in RULES:
            raise unknown_name("rule", rule, RULES, '"chance_rules"')
        flag: dict[str, Any] = {RULES[rule]: True}
        table = replace(table, **flag)
    return table


def write_chance_table(instance: Instance) -> dict[str, Any]:
    """Return the top-level keys that hold an instance's chances."""
    table = instance.chances
    if table is None:
        return {}
    askable = queries_by_test(instance)
    keys: dict[str, Any] = {"chance_rules": [rule for rule, field in RULES.items() if getattr(table, field)]}
    if tests := {name: as_json(table.by_name(name)) for name in table.tests if name in askable}:
        keys["chances"] = tests
    return keys
