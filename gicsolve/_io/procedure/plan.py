"""Turns the written steps of a procedure into a plan for a problem."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from gicsolve._io.names import Finder, fold
from gicsolve._io.observations import answers_seen
from gicsolve._model.errors import InputError, inside, unknown_name
from gicsolve._model.files import FilePath
from gicsolve._model.instance import game_setups, owning_test, queries_by_test
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Query, Setup, make_unique
from gicsolve._model.strategy import Step
from gicsolve._model.test import Question
from gicsolve._text.wording import quoted

from .cuts import cut_as_written
from .steps import WrittenLead, WrittenStep, read_steps, step_label


class End(NamedTuple):
    """Where a path through the procedure stops."""

    step: str
    answer: str
    conclusion: str | None  # None if the procedure has no lead for the answer


class Procedure(NamedTuple):
    """`problem` has the user's goal, and the queries that the steps ask. A step may have its own cuts."""

    problem: Problem
    plan: list[Step]
    ends: dict[int, End]  # by their steps in the plan


def read_procedure(path: FilePath, problem: Problem, clock: Clock, encoding: str | None = None) -> Procedure:
    """Read a procedure as a plan. Raises InputError at the first step that does not suit the problem."""
    steps, instance = read_steps(path, encoding), problem.instance
    numbers = {label: number for number, label in enumerate(steps)}
    queries = _StepQueries(problem)
    plan: list[Step] = [None] * len(steps)
    ends: dict[int, End] = {}

    def follow(place: str, end: End) -> int:
        """Return the step of the plan that a lead goes to. A conclusion becomes a new leaf."""
        then = end.conclusion or ""
        label = step_label(then)
        is_concept = then in instance._concept_indices
        if then and label in numbers and (label.isdigit() or not is_concept):
            return numbers[label]
        names_a_step = label.isdigit() or fold(then).startswith(("go to ", "goto ", "step "))
        if names_a_step and not is_concept and then not in (instance.classes or ()) and not problem.accepting(then):
            raise InputError(f"there is no step {label}", place=place)
        ends[len(plan)] = end
        plan.append(None)
        return len(plan) - 1

    for label, step in steps.items():
        clock.check_time()
        query, leads = queries.asked_by(step)
        following = {}
        for answer, words in enumerate(query.answers.names):
            lead = leads.get(answer, WrittenLead(step.place, words, ""))
            said = words if lead.is_otherwise else lead.answer
            following[answer] = follow(lead.place, End(label, said, lead.then or None))
        plan[numbers[label]] = list(queries.by_name).index(query.name), following
    asked = list(queries.by_name.values())
    return Procedure(problem.narrowed(range(problem.size), asked, queries.setups(), clock), plan, ends)


class _StepQueries:
    """The queries that a procedure's steps ask.

    Several steps may go back to one observation. So a test that is paid for once has free queries, and its price
    becomes a set-up that they share.
    """

    def __init__(self, problem: Problem):
        self.instance = instance = problem.instance
        self.offered = {query.name: query for query in (*instance.declared_queries, *instance.queries)}
        tests = queries_by_test(instance)
        self.measurements = {
            test.name: instance.queries[tests[test.name][0]]
            for test in instance.declared_tests
            if test.measurement and test.name in tests
        }
        self.finder = Finder(list(self.offered | self.measurements), "test", "")
        self.by_name: dict[str, Query] = {}
        self._user_setups = game_setups(instance, instance.setups)
        self._test_setups: dict[str, Setup] = {}

    def asked_by(self, step: WrittenStep) -> tuple[Query, dict[int, WrittenLead]]:
        """Return a step's query, and the step's lead for each answer that has one."""
        found = self.finder.get(step.test)
        if found is None:
            found = self.finder.get(step.test.removesuffix("?"))
        if found is None:
            raise unknown_name("test", step.test, self.finder.names, step.place)
        name = self.finder.names[found]
        query = original = self.measurements.get(name) or self.offered[name]
        test = owning_test(self.instance, query.name)
        is_paid_once = test.price is not None or (test.measurement is not None and not test.is_cut)
        if name in self.measurements and not query.answer_costs:
            answers = cut_as_written(test, step, only_once=not is_paid_once)
            query = replace(query, name=make_unique([*self.offered | self.by_name, name])[-1], answers=answers)
            leads = dict(enumerate(step.leads))
        else:
            leads = _by_answer(query, step)
        in_game = self.instance._whole_names.get(original.name, original.name)
        self._user_setups = [_also_for(each, query) if in_game in each.queries else each for each in self._user_setups]
        if is_paid_once and not (query.answer_costs or query.target_costs):
            setup = self._test_setups.get(test.name, Setup(test.name, test.price or query.cost, ()))
            self._test_setups[test.name] = _also_for(setup, query)
            query = replace(query, cost=Fraction(0))
        self.by_name[query.name] = query
        return query, leads

    def setups(self) -> list[Setup]:
        setups = [*self._user_setups, *self._test_setups.values()]
        names = make_unique(setup.name for setup in setups)
        return [replace(setup, name=name) for setup, name in zip(setups, names, strict=True)]


def _also_for(setup: Setup, query: Query) -> Setup:
    return replace(setup, queries=(*setup.queries, query.name))


def _by_answer(query: Query, step: WrittenStep) -> dict[int, WrittenLead]:
    """Return the step's lead for each answer that has one."""
    names = query.answers.names
    found: dict[int, WrittenLead] = {}
    question = Question.direct(query.name, names)
    for lead in sorted(step.leads, key=lambda lead: lead.is_otherwise):
        if lead.is_otherwise:
            found = dict.fromkeys(range(len(names)), lead) | found
            continue
        try:
            meant = answers_seen(question, lead.answer)
        except InputError as error:
            raise inside(lead.place, error) from None
        for answer in map(names.index, meant):
            if found.setdefault(answer, lead) is not lead:
                raise InputError(f"the step has two leads for {quoted(names[answer])}", place=lead.place)
    return found
