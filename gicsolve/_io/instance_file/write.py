"""Writes any instance as the text of an instance file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from gicsolve._model.frozen import as_json
from gicsolve._model.instance import Instance
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.queries import Membership

from .chances import write_chance_table
from .items import write_game
from .labels import write_column
from .prices import write_setup
from .queries import write_rule
from .read import INSTANCE_FORMAT
from .tests import write_tests


def instance_text(instance: Instance) -> str:
    """Return the file's text. A merged concept is listed under each of its names, and merges again when it is read."""
    if isinstance(instance, ItemInstance):
        first_keys = dict.fromkeys(["format", "items"])
        top = first_keys | _keys_of(instance.asking([])) | write_game(instance)
    else:
        top = _keys_of(instance)
    return "{\n" + ",\n".join(f'  "{key}": {_lay_out(key, value)}' for key, value in top.items()) + "\n}\n"


def _keys_of(instance: Instance) -> dict[str, Any]:
    top: dict[str, Any] = {"format": INSTANCE_FORMAT}
    if instance.description:
        top["description"] = instance.description
    top |= _concepts(instance)
    if instance.classes:
        pairs = zip(instance.merged_names, instance.classes, strict=True)
        top["classes"] = {name: label for names, label in pairs for name in names}
    if instance.outputs:
        lists = zip(instance.merged_names, instance.outputs, strict=True)
        top["outputs"] = {name: outputs for names, outputs in lists for name in names}
    if instance.priors:
        top["priors"] = as_json(_priors(instance, instance.priors))
    if len(set(instance.masses)) > 1:
        top["masses"] = as_json(instance.masses)
    if instance.noise:
        top["noise"] = as_json(instance.noise)
    if instance.rules != (Membership((Fraction(1),) * len(instance.points)),):
        top["queries"] = [write_rule(rule, instance) for rule in instance.rules]
    if instance.setups:
        top["setups"] = [write_setup(setup) for setup in instance.setups]
    if tests := write_tests(instance):
        top["tests"] = tests
    return top | write_chance_table(instance)


def _priors(instance: Instance, priors: Sequence[Fraction]) -> dict[str, Fraction]:
    """Give a merged concept's prior to its first name; or share it out, if its names differ in their chances."""
    by_name: dict[str, Fraction] = {}
    for names, prior in zip(instance.merged_names, priors, strict=True):
        if instance.chances and instance.chances.is_rounded:
            by_name |= zip(names, (prior * share for share in instance.chances.shares(names)), strict=True)
        else:
            by_name |= dict.fromkeys(names, Fraction(0)) | {names[0]: prior}
    return by_name


def _concepts(instance: Instance) -> dict[str, Any]:
    """The keys that hold the concepts and their labels."""
    if not instance.points:
        return {"concepts": [name for names in instance.merged_names for name in names]}
    cells, states = zip(*map(write_column, instance.labels), strict=True)
    keys: dict[str, Any] = {"points": instance.points}
    if any(states):
        keys["states"] = {point: each for point, each in zip(instance.points, states, strict=True) if each}
    rows = zip(instance.merged_names, zip(*cells, strict=True), strict=True)
    keys["concepts"] = {name: row for names, row in rows for name in names}
    return keys


def _lay_out(key: str, value: Any) -> str:
    """Give a line to each concept, query, set-up and test."""
    if isinstance(value, dict):
        lines = [f"    {json.dumps(name)}: {json.dumps(item)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + "\n  }"
    if key in ("queries", "setups", "tests") and value:
        return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
    return json.dumps(value)
