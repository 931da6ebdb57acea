"""Changes to an instance's queries: other prices, and two-way questions. Tests and set-ups follow their queries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._io.instance_file.prices import with_setups
from gicsolve._model.answers import Answers
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY
from gicsolve._model.frozen import FrozenDict
from gicsolve._model.instance import Instance, owning_test, question_of, with_tests
from gicsolve._model.queries import Equivalence, Explicit, Membership, PositiveExample, Query, Rule, count_queries
from gicsolve._model.sizes import check_size
from gicsolve._model.spelling import option
from gicsolve._model.test import Question, Test
from gicsolve._text.wording import quoted

# For a place among the declared queries: the query's new cost, answer_costs or target_costs.
NewPrices: TypeAlias = Mapping[int, Mapping[str, Any]]
_PRICE_FIELDS = ("cost", "answer_costs", "target_costs")
SWITCHED_OFF: dict[str, Any] = {"cost": INFINITY, "answer_costs": None, "target_costs": None}


def repriced(instance: Instance, prices: NewPrices, *, fix_guesses: bool = False) -> Instance:
    """Return the instance at new prices. With `fix_guesses`, a subclass of it keeps every equivalence query."""
    changed, successors = _with_rules(instance, prices, [], fix_guesses)
    tests = []
    for test in instance.declared_tests:
        left = replace(test, questions=tuple(each for each in test.questions if each.name in successors))
        tests.append(left.renamed([successors[name][0] for name in left.question_names]))
    return with_tests(changed, tests)


def _with_rules(
    instance: Instance, prices: NewPrices, added: Sequence[tuple[int, Explicit]], fix_guesses: bool
) -> tuple[Instance, dict[str, list[str]]]:
    """Return the changed instance, without tests; and for each old query, the names of those that stand for it.

    Each added rule comes with the place of the query that it stands for.
    """
    rules = (*_repriced_rules(instance, prices, fix_guesses), *(rule for _, rule in added))
    changed = replace(instance, rules=rules, setups=(), declared_tests=())
    # A repeated name is numbered by its place among the queries that are left, so follow the queries by their order.
    old = instance.declared_queries
    kept = [index for index in range(len(old)) if prices.get(index, {}).get("cost") != INFINITY]
    successors: dict[str, list[str]] = {}
    for index, query in zip([*kept, *(index for index, _ in added)], changed.declared_queries, strict=True):
        successors.setdefault(old[index].name, []).append(query.name)
    setups = [
        replace(setup, queries=tuple(new for name in setup.queries for new in successors.get(name, ())))
        for setup in instance.setups
    ]
    if instance.chances:  # They are kept by test. One that is cut into questions keeps its name.
        cut = {test.name for test in instance.declared_tests if test.is_cut} | {old[index].name for index, _ in added}
        named = {name: name for name in cut} | {name: new[0] for name, new in successors.items() if name not in cut}
        tests = {named[name]: each for name, each in instance.chances.tests.items() if name in named}
        changed = replace(changed, chances=replace(instance.chances, tests=tests))
    return with_setups(changed, setups, instance.name), successors


def _repriced_rules(instance: Instance, prices: NewPrices, fix_guesses: bool) -> Iterator[Rule]:
    queries = enumerate(instance.declared_queries)  # each rule takes its own from the front

    def prices_of(index: int, query: Query) -> dict[str, Any]:
        return {key: prices.get(index, {}).get(key, getattr(query, key)) for key in _PRICE_FIELDS}

    for rule in instance.rules:
        if isinstance(rule, Membership):
            by_point = [SWITCHED_OFF if cost == INFINITY else prices_of(*next(queries)) for cost in rule.costs]
            costs, by_answer, by_target = (tuple(point[key] for point in by_point) for key in _PRICE_FIELDS)
            yield Membership(costs, by_answer if any(by_answer) else None, by_target if any(by_target) else None)
            continue
        own = list(islice(queries, count_queries(rule, len(instance.concepts), instance.labels)[0]))
        if not any(index in prices for index, _ in own) and not (fix_guesses and isinstance(rule, Equivalence)):
            yield rule
            continue
        for index, query in own:
            new = prices_of(index, query)
            if isinstance(rule, PositiveExample) and query.points and not (new["answer_costs"] or new["target_costs"]):
                yield PositiveExample(new["cost"], (query.points,))
            else:
                yield Explicit(query.name, answers=query.answers, points=query.points, **new)


def two_way(instance: Instance) -> Instance:
    """Cut each query that has more than two answers into questions of the form "is it this one?".

    Each set of answers that one concept may give is asked about too. Without those, a concept with two states could
    say no to each of them, and pairs that the whole query separates would become inseparable.
    """
    tests = {test.name: test for test in instance.declared_tests}
    switched_off: dict[int, Mapping[str, Any]] = {}
    added: list[tuple[int, Explicit]] = []
    cut_into: dict[str, list[Question]] = {}
    for index, query in enumerate(instance.declared_queries):
        if len(query.answers.names) <= 2 or query.answers.matrix().any(axis=1).sum() <= 2:
            continue
        test = owning_test(instance, query.name)
        _check_can_be_cut(instance, query, test)
        tests[test.name], switched_off[index] = test, SWITCHED_OFF
        groups = _groups_to_ask(query.answers.matrix())
        check_size(len(instance.concepts), len(added) + len(groups), instance.name)
        pieces = [_ask_for(group, query, question_of(instance, query.name)) for group in groups]
        added += [(index, rule) for rule, _ in pieces]
        cut_into[query.name] = [question for _, question in pieces]
    changed, successors = _with_rules(instance, switched_off, added, fix_guesses=False)

    def after_cutting(test: Test) -> Test:
        questions = [
            replace(piece, name=name)
            for old in test.questions
            for piece, name in zip(cut_into.get(old.name, [old]), successors.get(old.name, ()), strict=False)
        ]
        return replace(test, questions=tuple(questions))

    return with_tests(changed, [after_cutting(test) for test in tests.values()])


def _check_can_be_cut(instance: Instance, query: Query, test: Test) -> None:
    if query.answer_costs:
        reason = "is priced by its answers"
    elif test.measurement and not test.is_cut:
        reason = f"is paid for once, under {option('once')}; use {option('thresholds')}, and give it a price"
    else:
        return
    cause = f"{option('two_way', True)} cannot split {quoted(query.name)}, which {reason}"
    raise UnsupportedError(cause, place=instance.name)


def _groups_to_ask(matrix: NDArray[np.bool_]) -> list[NDArray[np.bool_]]:
    """Return each answer that occurs, and each concept's set of answers; but never a set as well as its complement."""
    occurs = matrix.any(axis=1)
    singles = (np.arange(len(matrix)) == answer for answer in np.flatnonzero(occurs))
    several = matrix[:, matrix.sum(axis=0) > 1].T
    groups: dict[bytes, NDArray[np.bool_]] = {}
    for group in (*singles, *several):
        sides = group[occurs]
        if not sides.all():
            groups.setdefault((sides ^ sides[0]).tobytes(), group)
    return list(groups.values())


def _ask_for(group: NDArray[np.bool_], query: Query, question: Question) -> tuple[Explicit, Question]:
    """Return the query whether the answer is one of a group, and how that follows from what is seen."""
    names, matrix = query.answers.names, query.answers.matrix()
    name = f"{query.name} = {' or '.join(names[answer] for answer in np.flatnonzero(group))}"
    sides = Answers.from_matrix(("yes", "no"), np.array([matrix[group].any(axis=0), matrix[~group].any(axis=0)]))
    points = query.points if query.kind == "explicit" else None
    side_of = {answer: "yes" if inside else "no" for answer, inside in zip(names, group, strict=True)}
    states = FrozenDict({state: side_of[answer] for state, answer in question.states.items()})
    ranges = tuple(side_of[answer] for answer in question.ranges)
    rule = Explicit(name, query.cost, sides, points, target_costs=query.target_costs)
    return rule, replace(question, name=name, states=states, ranges=ranges)
