"""What a sweep file holds: the quantities of each instance, under a digest of all that they depend on."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from gicsolve._model.exact import INFINITY
from gicsolve._model.frozen import as_json
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.items import ItemGame
from gicsolve._model.limits import Limits, memory_limit_mb
from gicsolve._research.claims.own import OwnQuantity
from gicsolve._research.claims.scope import TermValue
from gicsolve._research.digest import digest
from gicsolve._research.saved_work import term_from_json, term_to_json

# The other statuses say nothing of the instance, so those quantities are tried again.
SAVED_STATUSES = ("optimal", "limit", "undecided", "not_applicable")
# A quantity whose meaning is corrected gets a new name in the file, so that the values saved before are not reused.
RENAMED = {"budgeted": "budgeted@goal"}  # it once named concepts under every goal


def row_key(name: str, goal: Goal, instance: Instance | None, *, with_tests: bool) -> str:
    """A digest of all that a value depends on. Pass no instance where the name alone settles it.

    A wrong state is one error in however many questions it shows. So where answers may be wrong, a value depends on
    which questions make up a test, and the key must be made `with_tests`.
    """
    # These bytes are a part of the file format: if they change, no saved row is found again.
    hashed = sha256(json.dumps([name, goal.to_json()]).encode())
    if isinstance(instance, ItemInstance) and not instance.can_be_listed:
        hashed.update(json.dumps(as_json(_tables(instance.game))).encode())
        instance = instance.asking([])
    if instance is not None:
        hashed.update(json.dumps(as_json(_all_but_answers(instance))).encode())
        for answers in (*instance.labels, *(query.answers for query in instance.queries)):
            hashed.update(json.dumps([answers.names, answers.overlap]).encode())
            hashed.update((answers.matrix() if answers.codes is None else answers.codes).tobytes())
        for test in instance.declared_tests:
            if test.is_cut and (with_tests or test.price is not None):
                hashed.update(json.dumps(test.question_names).encode())
    return hashed.hexdigest()[:32]


def _tables(game: ItemGame) -> list[object]:
    """What stands for the queries of a game that has too many to list."""
    return [game.values, game.roles, sorted(game.answer_to.items()), sorted(game.prices.items())]


def _all_but_answers(instance: Instance) -> list[object]:
    """The other parts of an instance. Those that most instances lack are left out where they are absent."""
    queries = instance.queries
    facts: list[object] = [instance.merged_names, instance.points, instance.classes, instance.masses, instance.noise]
    facts.append([(query.name, query.cost, query.kind, query.points) for query in queries])
    prices = [query.target_costs if query.answer_costs is None else query.answer_costs for query in queries]
    if instance.priors or instance.setups or any(prices):
        facts += [instance.priors, [(setup.cost, setup.queries) for setup in instance.setups], prices]
        facts.append([query.answer_costs is None for query in queries])
    if instance.outputs:
        facts.append({"outputs": instance.outputs})
    if (chances := instance.chances) is not None:
        by_test = {test: chances.by_name(test) for test in chances.tests}
        facts.append({"chances": [by_test, chances.weights, chances.spreads, chances.is_rounded]})
    return facts


def _allowance(limits: Limits) -> dict[str, float | None]:
    """The limits that each quantity had, as the file holds them. None is no limit."""
    seconds = None if limits.time_limit == INFINITY else limits.time_limit
    return {"seconds": seconds, "nodes": limits.node_limit, "memory": memory_limit_mb(limits)}


class SavedValues:
    """The values in a sweep file that hold under `limits`: all but the bounds that stopped at a lower limit.

    A user's quantity is saved under its name with a digest of its code, and so is reused only while that is the same.
    """

    def __init__(self, limits: Limits, own: Mapping[str, OwnQuantity]):
        self._allowance = _allowance(limits)
        self._saved_as = RENAMED | {name: f"{name}@{digest(tuple(each))}" for name, each in own.items()}
        self._rows: dict[str, dict[str, TermValue]] = {}

    def known(self, key: str) -> dict[str, TermValue]:
        """The values of the row with this key, by term."""
        return dict(self._rows.get(key, {}))

    def line_for(self, name: str, key: str, values: Mapping[str, TermValue]) -> dict[str, Any] | None:
        """The line that saves a row's new values, or None if none is worth saving."""
        kept = {
            self._name_in_file(term): term_to_json(value)
            for term, value in values.items()
            if value.status in SAVED_STATUSES
        }
        return {"instance": name, "key": key, "limits": self._allowance, "quantities": kept} if kept else None

    def take(self, line: dict[str, Any]) -> None:
        """Take in a line of the file. Bounds never replace a value that is settled."""
        had_as_much = all(_is_at_least(line["limits"][kind], now) for kind, now in self._allowance.items())
        row = self._rows.setdefault(line["key"], {})
        for name, fields in line["quantities"].items():
            value = term_from_json(fields)
            term = re.sub(r"@(goal|[0-9a-f]{16})\b", "", name)
            if self._name_in_file(term) != name:  # it was saved under another meaning of that term
                continue
            is_settled = term in row and row[term].status != "limit"
            if value.status != "limit" or (had_as_much and not is_settled):
                row[term] = value

    def _name_in_file(self, term: str) -> str:
        if term in self._saved_as:
            return self._saved_as[term]
        quantity, bracket, arguments = term.partition("(")
        return RENAMED.get(quantity, quantity) + bracket + arguments


def _is_at_least(limit: float | None, other: float | None) -> bool:
    """Compare two limits, of which None is the highest."""
    return limit is None or (other is not None and limit >= other)
