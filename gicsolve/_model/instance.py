"""A class of named concepts, and the priced queries that tell them apart."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .answers import Answers
from .arrays import code_array, read_only, shared_names
from .chances import ChanceTable
from .equal_concepts import group_equal
from .errors import InputError, TooLarge, UnsupportedError, inside, unknown_name
from .legend import Legend
from .queries import (
    Explicit,
    Membership,
    PoolCost,
    PositiveExample,
    Query,
    Rule,
    Setup,
    as_rule,
    count_queries,
    expand,
    is_on_all_subsets,
    make_unique,
    on_concepts,
    target_costs_of,
)
from .sizes import check_size
from .spelling import option
from .test import Question, Test


@dataclass(frozen=True, repr=False)
class Instance:
    """A class of concepts, with the priced queries that tell them apart. Make one with `load` or a `from_...` function.

    It is immutable. Concepts that agree in everything are merged into one, which has all their names.

    Attributes:
        name: What messages call it, such as its file's name.
        description: What it is, in words. It may be empty.
        notes: How its source was read, in sentences.
        concepts: The first name of each concept.
        merged_names: All the names of each concept.
        classes: Each concept's class, or None.
        outputs: Each concept's acceptable outputs, or None.
        priors: Each concept's weight as it was given, or None if they weigh the same.
        points: The names of the points at which concepts have labels. There may be none.
        masses: Each point's probability.
        noise: For each point, the chance that a noisy label there is 1; or None.
        query_names: The queries of finite cost.
        setups: The costs that several queries share. Each has a `name`, a `cost` and `queries`.

    For computations of your own, it gives its labels as `label_array` and its answers as `answer_array`. Their rows
    follow `concepts`, and their columns follow `points` and `query_names`. This finds the most ones of any concept:

    >>> import gicsolve
    >>> int(gicsolve.load("intervals:n=8,k=3").label_array.sum(axis=1).max())
    8
    """

    name: str = field(compare=False)
    merged_names: tuple[tuple[str, ...], ...]  # every name of each concept
    points: tuple[str, ...]
    labels: tuple[Answers, ...]  # one per point
    rules: tuple[Rule, ...]
    classes: tuple[str, ...] | None
    masses: tuple[Fraction, ...]
    noise: tuple[Fraction, ...] | None
    description: str = ""
    _inputs: tuple[str, ...] = field(default=(), compare=False, kw_only=True)  # the files that it was read from
    notes: tuple[str, ...] = field(default=(), compare=False)  # how the source was read, in words
    reading: Mapping[str, Any] | None = field(default=None, compare=False, kw_only=True)  # the same, as JSON data
    legend: Legend | None = field(default=None, compare=False, kw_only=True)  # a data set's wording and pictures
    priors: tuple[Fraction, ...] | None = None  # a weight per concept, as given
    outputs: tuple[tuple[str, ...], ...] | None = field(default=None, kw_only=True)  # acceptable for each concept
    chances: ChanceTable | None = field(default=None, kw_only=True)
    setups: tuple[Setup, ...] = ()
    declared_tests: tuple[Test, ...] = ()  # only those that say more than their query does: see `owning_test`
    _pool_cost: PoolCost | None = field(default=None, compare=False)  # only within a run over pools

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        """The first name of each concept."""
        return tuple(names[0] for names in self.merged_names)

    @cached_property
    def declared_queries(self) -> tuple[Query, ...]:
        """The queries of finite cost that the rules declare.

        A positive example on every subset is listed only here, so a class that is too large for that still has pools.
        """
        if any(map(is_on_all_subsets, self.rules)):
            try:
                check_rules(self.rules, len(self.concepts), self.labels, self.name)
            except TooLarge as error:
                cause = f"{error.cause}; with a query on every subset, so many points need {option('pool_size')}"
                raise TooLarge(cause, place=self.name) from None
        queries = [query for rule in self.rules for query in expand(rule, self.concepts, self.points, self.labels)]
        names = make_unique(query.name for query in queries)
        return tuple(q if q.name == name else replace(q, name=name) for q, name in zip(queries, names, strict=True))

    @cached_property
    def queries(self) -> tuple[Query, ...]:
        """The queries of the game: those declared, but one for each cut test that is paid for once."""
        if not self._whole_questions:
            return self.declared_queries
        groups: dict[str, list[Query]] = {}
        for query in self.declared_queries:
            groups.setdefault(self._whole_names.get(query.name, query.name), []).append(query)
        return tuple(
            self._whole_query(name, group) if name in self._whole_questions else group[0]
            for name, group in groups.items()
        )

    @cached_property
    def query_names(self) -> tuple[str, ...]:
        """The queries of finite cost."""
        return tuple(query.name for query in self.queries)

    @cached_property
    def query_costs(self) -> tuple[Fraction, ...]:
        """The price of each query, without its set-ups. Prices by answer or by target have no such list."""
        for query in self.queries:
            if query.answer_costs or query.target_costs:
                cause = f"the price of {query.name!r} depends on the answer or on the target"
                raise UnsupportedError(cause, place=self.name)
        return tuple(query.cost for query in self.queries)

    @cached_property
    def label_names(self) -> tuple[str, ...]:
        """The labels that `label_array` numbers. Binary labels, such as no and yes, are 0 and 1 there."""
        return shared_names(self.labels)

    @cached_property
    def label_array(self) -> NDArray[np.int32]:
        """`label_array[concept, point]` is the place of the concept's label in `label_names`. It is read-only."""
        check_labels(self)
        return code_array(self.labels, len(self.concepts), self.label_names)

    @cached_property
    def answer_names(self) -> tuple[tuple[str, ...], ...]:
        """For each query, the names of its answers."""
        return tuple(query.answers.names for query in self.queries)

    @cached_property
    def answer_array(self) -> NDArray[np.int32]:
        """`answer_array[concept, query]` is the place of the concept's answer in `answer_names[query]`.

        It is read-only. If a concept may give several answers to a query, use `possible_answers` instead.
        """
        for query in self.queries:
            if query.answers.overlap:
                cause = f"a concept may give several answers to {query.name!r}; use possible_answers for each query"
                raise UnsupportedError(cause, place=self.name)
        return code_array([query.answers for query in self.queries], len(self.concepts))

    def possible_answers(self, query: str) -> NDArray[np.bool_]:
        """Return the array in which `array[concept, answer]` says whether the concept may give that answer."""
        return read_only(self.queries[query_index(self, query)].answers.matrix().T)

    @cached_property
    def _whole_names(self) -> dict[str, str]:
        """For each question of a test that is observed whole, the name of that test."""
        whole = (test for test in self.declared_tests if test.is_cut and test.price is not None)
        return {name: test.name for test in whole for name in test.question_names}

    @cached_property
    def _whole_questions(self) -> dict[str, tuple[Test, Question]]:
        """For each test that is observed whole and can be asked, the one question that stands for its others."""
        found = {}
        declared = {query.name for query in self.declared_queries} if self._whole_names else set()
        for test in self.declared_tests:
            askable = [each for each in test.questions if each.name in declared and each.name in self._whole_names]
            if askable:
                found[test.name] = test, test.whole(askable)
        return found

    def _whole_query(self, name: str, parts: Sequence[Query]) -> Query:
        test, question = self._whole_questions[name]
        assert test.price is not None
        points = None
        if all(part.points for part in parts):
            points = tuple(dict.fromkeys(point for part in parts for point in part.points or ()))
        answers = test.answers_to(question)
        return Query(name, test.price, answers, "explicit", points, target_costs=parts[0].target_costs)

    @cached_property
    def _questions(self) -> dict[str, tuple[Test, Question]]:
        """The test and the question of a query, by its name. A query that is its own test is added on demand."""
        declared = {question.name: (test, question) for test in self.declared_tests for question in test.questions}
        return declared | self._whole_questions

    @cached_property
    def _concept_indices(self) -> dict[str, int]:
        return {name: index for index, names in enumerate(self.merged_names) for name in names}

    @cached_property
    def _query_indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.query_names)}

    def __repr__(self) -> str:
        return f"<Instance {self.name!r}: {len(self.concepts)} concepts, {query_count(self)} queries>"


def query_count(instance: Instance) -> int:
    """Count the queries, without listing those on every subset."""
    larger_subsets: int = 2 ** len(instance.points) - 1 - len(instance.points)
    return len(on_single_points(instance).queries) + sum(map(is_on_all_subsets, instance.rules)) * larger_subsets


def on_single_points(instance: Instance) -> Instance:
    """Return a stand-in whose queries can be listed, as it offers the query on every subset on single points alone."""
    if not any(map(is_on_all_subsets, instance.rules)):
        return instance
    return replace(instance, rules=_on_single_points(instance.rules, len(instance.points)))


def _on_single_points(rules: Sequence[Rule], points: int) -> tuple[Rule, ...]:
    singles = tuple((point,) for point in range(points))
    return tuple(
        replace(rule, subsets=singles) if isinstance(rule, PositiveExample) and rule.subsets is None else rule
        for rule in rules
    )


def concept_index(instance: Instance, name: str) -> int:
    if name not in instance._concept_indices:
        raise unknown_name("concept", name, instance._concept_indices, instance.name)
    return instance._concept_indices[name]


def query_index(instance: Instance, name: str) -> int:
    """Return the place of a query. A question of a test that is observed whole stands for that test."""
    index = instance._query_indices.get(instance._whole_names.get(name, name))
    if index is None:
        raise unknown_name("query", name, instance._query_indices, instance.name)
    return index


def owning_test(instance: Instance, query_name: str) -> Test:
    """Return the test that a query belongs to."""
    return _test_and_question(instance, query_name)[0]


def question_of(instance: Instance, query_name: str) -> Question:
    """Return how a query turns what is seen of its test into an answer."""
    return _test_and_question(instance, query_name)[1]


def _test_and_question(instance: Instance, query_name: str) -> tuple[Test, Question]:
    if query_name not in instance._questions:
        query = instance.queries[query_index(instance, query_name)]
        is_priced = query.cost != 1 or query.target_costs is not None  # as 1 is what a query costs by default
        test = Test.of_states(query.name, query.answers, query.cost if is_priced else None)
        instance._questions[query_name] = test, test.questions[0]
    return instance._questions[query_name]


def queries_by_test(instance: Instance) -> dict[str, list[int]]:
    """Return the name of each test that can be asked, with the places of its queries. It builds no `Test`."""
    groups: dict[str, list[int]] = {}
    for index, name in enumerate(instance.query_names):
        test_name = instance._questions[name][0].name if name in instance._questions else name
        groups.setdefault(test_name, []).append(index)
    return groups


def game_setups(instance: Instance, setups: Iterable[Setup]) -> list[Setup]:
    """Return the set-ups with the names that their queries have in the game."""
    whole = instance._whole_names
    return [replace(each, queries=tuple(dict.fromkeys(whole.get(q, q) for q in each.queries))) for each in setups]


def with_tests(instance: Instance, tests: Sequence[Test]) -> Instance:
    """Return the instance with these tests, less the questions that cannot be asked and the tests that add nothing."""
    if not tests and not instance.declared_tests:
        return instance
    askable = {query.name for query in on_single_points(instance).declared_queries}
    kept = []
    for test in tests:
        questions = tuple(question for question in test.questions if question.name in askable)
        left = test if len(questions) == len(test.questions) else replace(test, questions=questions)
        # A price of 1 looks like none. That matters only if the test can still be cut.
        hides_price = left.price == 1 and len(left.states) > 2
        if left.measurement or (questions and (left.is_cut or hides_price)):
            kept.append(left)
    # A cut test may become a query, so it needs a name that no query and no other test has.
    cut = [place for place, test in enumerate(kept) if test.is_cut]
    names = make_unique([*askable, *(kept[place].name for place in cut)])[len(askable) :]
    for place, name in zip(cut, names, strict=True):
        kept[place] = kept[place].renamed(kept[place].question_names, name)
    return replace(instance, declared_tests=tuple(kept))


def observed_whole(instance: Instance, only: Container[str] | None = None, keyword: str = "errors") -> Instance:
    """Return the instance in which every test is one query, so that a wrong state is one wrong answer.

    A test that has no price of its own costs what one of its questions does. `only` names the tests to change, if not
    all, and `keyword` is the option that asks for this.
    """
    if not any(test.is_cut and test.questions and test.price is None for test in instance.declared_tests):
        return instance
    declared = {query.name: query for query in instance.declared_queries}
    tests = []
    for test in instance.declared_tests:
        queries = [declared[name] for name in test.question_names if name in declared]
        if test.price is not None or not test.is_cut or not queries or (only is not None and test.name not in only):
            tests.append(test)
        elif any(query.cost != queries[0].cost or query.answer_costs for query in queries):
            cause = f"it observes {test.name!r} whole, so that needs one price, and not one for each question or answer"
            raise UnsupportedError(cause, place=option(keyword))
        else:
            tests.append(replace(test, price=queries[0].cost))
    return replace(instance, declared_tests=tuple(tests))


def asked_by_questions(instance: Instance) -> Instance:
    """Return the instance in which a cut test is asked question by question, even if it is paid for once.

    Those questions are free, and the test's price is a set-up of the test's name. Every cost is as in the instance
    itself, but a search for it would be far slower. This form is for counting or following the questions.
    """
    declared = {query.name: query for query in instance.declared_queries}
    setups, tests = list(instance.setups), []
    for test in instance.declared_tests:
        names = tuple(name for name in test.question_names if name in declared)
        if test.price is None or test.name not in instance._whole_questions or declared[names[0]].target_costs:
            tests.append(test)  # a set-up cannot hold a price by target
            continue
        tests.append(replace(test, price=None))
        declared |= {name: replace(declared[name], cost=Fraction(0)) for name in names}
        setups.append(Setup(make_unique([*(each.name for each in setups), test.name])[-1], test.price, names))
    if len(setups) == len(instance.setups):
        return instance
    rules = tuple(map(as_rule, declared.values()))
    return replace(instance, rules=rules, setups=tuple(setups), declared_tests=tuple(tests))


def check_labels(instance: Instance) -> None:
    """Refuse an instance without one label per concept and point."""
    if not instance.points:
        raise UnsupportedError("this needs labels on points, and the concepts have only names", place=instance.name)
    for point, column in zip(instance.points, instance.labels, strict=True):
        if column.overlap:
            raise UnsupportedError(
                f"this needs one label per concept and point, but {point!r} has unknown or several", place=instance.name
            )


def label_table(instance: Instance) -> NDArray[Any]:
    """Return the table in which `table[concept, point]` is the label's place among that point's own labels."""
    check_labels(instance)
    return np.array([column.codes for column in instance.labels]).T


def labels_of(instance: Instance, concept: str) -> dict[str, str]:
    """Return the concept's label at each point."""
    check_labels(instance)
    index = concept_index(instance, concept)
    return {x: column.names[column.of(index)[0]] for x, column in zip(instance.points, instance.labels, strict=True)}


def check_rules(rules: Iterable[Rule], concepts: int, labels: Sequence[Answers], place: str) -> None:
    """Refuse rules whose queries would not fit."""
    counts = [count_queries(rule, concepts, labels) for rule in rules]
    check_size(concepts, sum(count for count, _ in counts), place, rows=sum(rows for _, rows in counts))


def build_instance(
    name: str,
    concepts: Sequence[str],
    *,
    points: Sequence[str] = (),
    labels: Sequence[Answers] = (),
    rules: Sequence[Rule] | None = None,
    classes: Sequence[str] | None = None,
    outputs: Sequence[Sequence[str]] | None = None,
    chances: ChanceTable | None = None,
    masses: Sequence[Fraction] | None = None,
    noise: Sequence[Fraction] | None = None,
    description: str = "",
    notes: Sequence[str] = (),
    priors: Sequence[Fraction] | None = None,
    setups: Sequence[Setup] = (),
    tests: Sequence[Test] = (),
    merged_names: Sequence[Sequence[str]] = (),
) -> Instance:
    """Check the size, make names unique and merge equal concepts. The default rule is unit membership.

    A caller that has merged the concepts already gives their `merged_names`.
    """
    if not concepts:
        raise InputError("there are no concepts", place=name)
    if rules is None:
        rules = [Membership((Fraction(1),) * len(points))]
    check_rules(_on_single_points(rules, len(labels)), len(concepts), labels, name)
    instance = Instance(
        name=name,
        merged_names=tuple(map(tuple, merged_names)) or tuple((concept,) for concept in make_unique(concepts)),
        points=tuple(make_unique(points)),
        labels=tuple(labels),
        rules=tuple(rules),
        classes=None if classes is None else tuple(classes),
        outputs=None if outputs is None else tuple(map(tuple, outputs)),
        chances=chances,
        masses=(Fraction(1, len(points) or 1),) * len(points) if masses is None else tuple(masses),
        noise=None if noise is None else tuple(noise),
        description=description,
        notes=tuple(notes),
        priors=None if priors is None else tuple(priors),
        setups=tuple(setups),
    )
    try:
        instance = with_tests(instance, tests)
        if not merged_names:
            instance = merge_equal(instance)
        _ = on_single_points(instance).declared_queries  # a rule that does not suit the labels fails here
    except InputError as error:
        raise inside(name, error) from None
    return instance


def subclass(instance: Instance, concepts: Sequence[int]) -> Instance:
    """Return the instance on the given concepts alone. Proper equivalence queries then offer only those."""
    priors = tuple(instance.priors[concept] for concept in concepts) if instance.priors else ()
    kept = np.array(concepts, np.intp)
    singles = [(concept,) for concept in concepts] if instance.declared_tests else []
    names = (name for concept in concepts for name in instance.merged_names[concept])
    return replace(
        instance,
        merged_names=tuple(instance.merged_names[concept] for concept in concepts),
        labels=tuple(column.take(kept) for column in instance.labels),
        rules=tuple(on_concepts(rule, concepts) for rule in instance.rules),
        priors=priors if any(priors) else None,
        classes=tuple(instance.classes[concept] for concept in concepts) if instance.classes else None,
        outputs=tuple(instance.outputs[concept] for concept in concepts) if instance.outputs else None,
        chances=instance.chances.for_names(names) if instance.chances else None,
        declared_tests=tuple(test.on_groups(singles) for test in instance.declared_tests),
    )


def merge_equal(instance: Instance) -> Instance:
    """Merge concepts with the same labels, class, outputs, explicit answers, prices and chances.

    Concepts that have no labels, but only names, stay apart.
    """
    if not instance.points:
        return instance
    columns = [*instance.labels, *(rule.answers for rule in instance.rules if isinstance(rule, Explicit))]
    by_concept: list[Sequence[object]] = [prices for rule in instance.rules for prices in target_costs_of(rule)]
    if instance.classes:
        by_concept.append(instance.classes)
    if instance.outputs:
        by_concept.append([frozenset(outputs) for outputs in instance.outputs])
    if instance.chances and not instance.chances.is_rounded:
        by_concept.append(list(map(instance.chances.kinds_of, instance.concepts)))
    groups = group_equal(columns, list(zip(*by_concept, strict=True)))
    if len(groups) == len(instance.merged_names):
        return instance
    names = tuple(tuple(name for concept in group for name in instance.merged_names[concept]) for group in groups)
    priors = None
    if instance.priors:
        priors = tuple(sum((instance.priors[concept] for concept in group), Fraction(0)) for group in groups)
    tests = tuple(test.on_groups(groups) for test in instance.declared_tests)
    firsts = subclass(replace(instance, declared_tests=(), chances=None), [group[0] for group in groups])
    return replace(firsts, merged_names=names, priors=priors, declared_tests=tests, chances=instance.chances)
