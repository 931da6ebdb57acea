"""The one parser of a strategy's JSON form. It needs no instance, so that a saved key can be applied on its own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from .batches import PlanInRounds
from .chances import Chances
from .errors import InputError
from .exact import read_exact
from .frozen import FrozenDict, freeze
from .instance import query_index
from .odds import Observable, Odds
from .problem import Problem
from .strategy import STRATEGY_FORMAT, Node, Step
from .test import Question

_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}
_THRESHOLD_NAME = re.compile(r"(.+) <= ([-+]?[0-9./]+(?:e[-+]?[0-9]+)?)(?: (.+))?", re.ASCII | re.IGNORECASE)


class SavedStrategy(NamedTuple):
    """A strategy as a file holds it. It has not been replayed, and its nodes have no prices."""

    root: int
    nodes: list[Node]
    reads: dict[int, Question]  # for each node that is not answered simply by its test's state


def read_strategy(data: object) -> SavedStrategy:
    """Parse a strategy. Raises InputError at the first part that is malformed."""
    if not isinstance(data, dict) or not isinstance(data.get("nodes"), list):
        raise InputError('a strategy is an object with "root" and a list of "nodes"')
    if data.get("format", STRATEGY_FORMAT) != STRATEGY_FORMAT:
        raise InputError(f"the strategy's format is {data['format']!r}, and this release reads {STRATEGY_FORMAT!r}")
    count = len(data["nodes"])
    nodes, reads = [], {}
    for number, entry in enumerate(data["nodes"]):
        node = _with_odds(_read_node(entry, count, f"node {number}"), entry, f"node {number}")
        nodes.append(node)
        if node.query is None:
            continue
        if "reads" in entry:
            reads[number] = _read_question(node.query, entry["reads"], f"node {number}")
        elif question := _threshold_without_reads(node.query):
            reads[number] = question
    return SavedStrategy(_node_number(data.get("root"), count, "root"), nodes, reads)


def _read_node(entry: object, count: int, place: str) -> Node:
    if isinstance(entry, dict) and "query" not in entry:
        concepts, classes = _texts(entry, "concepts", place), _texts(entry, "classes", place)
        wrong = _field(entry, "wrong", dict, place)
        for exchanges in wrong.values():
            if not isinstance(exchanges, list) or any(not isinstance(e, list) or len(e) != 2 for e in exchanges):
                raise InputError('"wrong" gives each concept a list of pairs: a query and its answer', place=place)
        output = _field(entry, "output", str, place) if "output" in entry else None
        return Node.leaf(concepts, classes, freeze(wrong), unfinished=bool(entry.get("unfinished")), output=output)
    if not (isinstance(entry, dict) and isinstance(entry["query"], str) and isinstance(entry.get("answers"), dict)):
        raise InputError('a question has a "query" name and an object of "answers"', place=place)
    answers = {answer: _node_number(child, count, place) for answer, child in entry["answers"].items()}
    return Node(entry["query"], Fraction(0), answers, (), batch=_texts(entry, "batch", place))


def _with_odds(node: Node, entry: Mapping[str, Any], place: str) -> Node:
    if "likeliest" not in entry and "chance" not in entry:
        return node
    given = _field(entry, "likeliest", dict, place)
    likeliest = {name: read_exact(chance, place, any_length=True) for name, chance in given.items()}
    chance = read_exact(entry["chance"], place, any_length=True) if "chance" in entry else None
    return replace(node, likeliest=FrozenDict(likeliest), chance=chance)


def read_odds(data: Any) -> Odds:
    """Parse the `odds` of a saved strategy. Raises InputError if they are malformed."""
    try:
        outputs, weights = list(map(str, data["outputs"])), list(map(int, data["weights"]))
        outputs_of = [list(map(int, right)) for right in data["right"]]
        tests = [_read_observable(entry, len(weights)) for entry in data["tests"]]
        if len(outputs_of) != len(weights) or min(weights) < 0:
            raise ValueError("the weights do not fit the worlds")
        if any(not 0 <= output < len(outputs) for right in outputs_of for output in right):
            raise ValueError("an output is not listed")
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise InputError("they are malformed; save the strategy again", place='"odds"') from None
    return Odds(outputs, outputs_of, weights, {test.question.test: test for test in tests})


def _read_observable(entry: Any, worlds: int) -> Observable:
    question = _read_question(entry["reads"]["test"], entry["reads"], '"odds"')
    answers, codes = tuple(map(str, entry["answers"])), [int(code) for code in entry["codes"].split()]
    kinds = [tuple(read_exact(chance, '"odds"', any_length=True) for chance in row) for row in entry["kinds"]]
    if len(codes) != worlds or not set(codes) <= set(range(len(kinds or answers))):
        raise ValueError("the codes do not fit the kinds")
    if any(len(row) != len(answers) or sum(row) != 1 or min(row) < 0 for row in kinds):
        raise ValueError("a row of chances does not add up to 1")
    return Observable(question, answers, Chances(len(answers), codes, kinds))


def _read_question(query: str, entry: object, place: str) -> Question:
    if not isinstance(entry, dict) or not isinstance(entry.get("test"), str):
        raise InputError('"reads" is an object with the name of a "test"', place=place)
    cuts = tuple(read_exact(cut, place) for cut in _texts(entry, "cuts", place))
    ranges = _texts(entry, "ranges", place)
    if (ranges and len(ranges) != len(cuts) + 1) or any(low >= high for low, high in pairwise(cuts)):
        raise InputError('"cuts" must rise, and be one fewer than "ranges"', place=place)
    states = {state: str(answer) for state, answer in _field(entry, "states", dict, place).items()}
    return Question(query, entry["test"], states, _field(entry, "unit", str, place), cuts, ranges)


def _threshold_without_reads(query: str) -> Question | None:
    """Migrate a threshold that was saved without `reads`, as release 0.1 saved them all. Only its name has the cut."""
    match = _THRESHOLD_NAME.fullmatch(query)
    if match is None:
        return None
    try:
        return Question(query, match[1], FrozenDict(), match[3] or "", (read_exact(match[2], query),), ("yes", "no"))
    except InputError:
        return None


def _node_number(value: object, count: int, place: str) -> int:
    if type(value) is not int or not 0 <= value < count:
        raise InputError(f"{value!r:.40} is not the number of a node", place=place)
    return value


def _field(entry: Mapping[str, Any], key: str, kind: type, place: str) -> Any:
    """Return an optional field, or else the empty value of its kind."""
    value = entry.get(key, kind())
    if not isinstance(value, kind):
        raise InputError(f'"{key}" must be {_KINDS[kind]}', place=place)
    return value


def _texts(entry: Mapping[str, Any], key: str, place: str) -> tuple[str, ...]:
    return tuple(map(str, _field(entry, key, list, place)))


def problem_for(problem: Problem, data: object) -> Problem:
    """Return the form of the problem that has the strategy's queries, in which a test's price is still paid once."""
    whole_names = problem.instance._whole_names
    if whole_names and any(node.query in whole_names for node in read_strategy(data).nodes):
        return problem.by_questions()
    return problem


def plan_from_json(problem: Problem, data: object) -> list[Step]:
    """Return the plan of a saved strategy. Its step 0 is the root, and node n is its step n + 1."""
    saved, instance = read_strategy(data), problem.instance
    steps: list[Step] = []
    for node in saved.nodes:
        if node.query is None:
            steps.append(None)
            continue
        if test := instance._whole_names.get(node.query):
            why = "a wrong state is one error" if problem.errors else "its price is paid once"
            raise InputError(f"the strategy asks {node.query!r}, but {test!r} is observed whole, as {why}")
        query = query_index(instance, node.query)
        names = problem.queries[query].answers.names
        steps.append((query, {a: node.answers[name] + 1 for a, name in enumerate(names) if name in node.answers}))
    plan = [steps[saved.root], *steps]
    if not any(node.batch for node in saved.nodes):
        return plan
    in_rounds = PlanInRounds(plan)
    for step, node in enumerate([saved.nodes[saved.root], *saved.nodes]):
        if node.batch:
            in_rounds.batches[step] = tuple(query_index(instance, name) for name in node.batch)
    return in_rounds
