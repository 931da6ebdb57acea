"""A procedure that someone wrote as a table of steps.

It has either a line for each answer, under `step, test, answer, then`; or a line for each step, under `step, test` and
a heading for each answer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError, inside, unknown_name
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.files import FilePath
from gicsolve._model.instance import game_setups, owning_test, queries_by_test
from gicsolve._model.limits import Clock
from gicsolve._model.measurements import Measurement
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Query, Setup, make_unique
from gicsolve._model.strategy import Step
from gicsolve._model.test import Question, Test
from gicsolve._text.wording import quoted

from .grid import text_of
from .names import Finder, fold, tidy
from .numerals import decimal_style, read_quantity, read_span
from .observations import answers_seen
from .readers.files import read_side_file

ENDINGS = (".csv", ".tsv", ".xlsx", ".md")
_HEADINGS = {
    "step": r"step|no\.?|#",
    "test": r"test|question|check",
    "answer": r"answer|result|outcome|reading|if",
    "then": r"then|next|next step|go ?to",
    "remark": r"notes?|remarks?|comments?|description|",
}
_OTHERWISE = ("otherwise", "else", "anything else")
_BOUNDS = re.compile(r"(?:(over|above|>=|≥|>) ?(.+?))? ?(?:(up to|to|below|under|<=|≤|<) ?(.+))?", re.IGNORECASE)


class _WrittenLead(NamedTuple):
    place: str
    answer: str
    then: str  # a step, or a conclusion


@dataclass
class _WrittenStep:
    place: str
    test: str
    leads: list[_WrittenLead] = field(default_factory=list)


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
    steps, instance = _read_steps(path, encoding), problem.instance
    numbers = {label: number for number, label in enumerate(steps)}
    queries = _StepQueries(problem)
    plan: list[Step] = [None] * len(steps)
    ends: dict[int, End] = {}

    def follow(place: str, end: End) -> int:
        """Return the step of the plan that a lead goes to. A conclusion becomes a new leaf."""
        then = end.conclusion or ""
        label = _label(then)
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
            place, said, then = leads.get(answer, (step.place, words, ""))
            following[answer] = follow(place, End(label, words if fold(said) in _OTHERWISE else said, then or None))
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

    def asked_by(self, step: _WrittenStep) -> tuple[Query, dict[int, _WrittenLead]]:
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
            answers = _cut_as_written(test, step, only_once=not is_paid_once)
            query = replace(query, name=make_unique([*self.offered | self.by_name, name])[-1], answers=answers)
            leads = dict(enumerate(step.leads))
        else:
            leads = _by_answer(query, step)
        in_game = self.instance._whole_names.get(original.name, original.name)
        self._user_setups = [_joined(each, query) if in_game in each.queries else each for each in self._user_setups]
        if is_paid_once and not (query.answer_costs or query.target_costs):
            setup = self._test_setups.get(test.name, Setup(test.name, test.price or query.cost, ()))
            self._test_setups[test.name] = _joined(setup, query)
            query = replace(query, cost=Fraction(0))
        self.by_name[query.name] = query
        return query, leads

    def setups(self) -> list[Setup]:
        setups = [*self._user_setups, *self._test_setups.values()]
        names = make_unique(setup.name for setup in setups)
        return [replace(setup, name=name) for setup, name in zip(setups, names, strict=True)]


def _joined(setup: Setup, query: Query) -> Setup:
    return replace(setup, queries=(*setup.queries, query.name))


def _label(text: str) -> str:
    """Return a step's label without the words around it: the 2 of "Go to step 2."."""
    return re.sub(r"^((go ?to|→|->) ?)?(step ?)?|\.0?$", "", fold(text))


def _role(heading: str) -> str | None:
    return next((role for role, words in _HEADINGS.items() if re.fullmatch(words, fold(heading))), None)


def _read_steps(path: FilePath, encoding: str | None) -> dict[str, _WrittenStep]:
    """Return the steps by their labels, in the file's order."""
    grid = read_side_file(path, encoding)
    rows = [[tidy(text_of(cell)) for cell in row] for row in grid.rows]
    top = next((index for index, row in enumerate(rows) if {"step", "test"} <= set(map(_role, row))), None)
    if top is None or top == len(rows) - 1:
        cause = "expected steps under the headings step, test, answer and then; or under step, test and each answer"
        raise InputError(cause, place=grid.place)
    header, known = rows[top], [_role(cell) for cell in rows[top]]
    # Only the first of two headings has the role, as "no" may head the numbers and then an answer.
    at = {role: known.index(role) for role in known if role}
    answers = {
        column: re.sub(r"(?i)^(if|on) ", "", header[column])
        for column, role in enumerate(known)
        if role != "remark" and column not in (at["step"], at["test"])
    }
    steps: dict[str, _WrittenStep] = {}
    label = ""
    for index, cells in enumerate(rows[top + 1 :], top + 1):
        row, place = [*cells, *[""] * len(header)], grid.at(index)
        label, test = _label(row[at["step"]]) or label, row[at["test"]]
        if not label or any(row[len(header) :]) or not (test or label in steps):
            raise InputError("expected a step and its test, and no more cells than the header has", place=place)
        step = steps.setdefault(label, _WrittenStep(place, test))
        if fold(test) not in ("", fold(step.test)):
            raise InputError(f"step {label} already has the test {quoted(step.test)}", place=place)
        if {"answer", "then"} <= at.keys():
            if row[at["then"]] and not row[at["answer"]]:
                raise InputError('it has no answer; write "otherwise" for any', place=place)
            if row[at["answer"]]:
                step.leads.append(_WrittenLead(place, row[at["answer"]], row[at["then"]]))
        else:
            step.leads += [
                _WrittenLead(place, answer, row[column]) for column, answer in answers.items() if row[column]
            ]
    return steps


def _by_answer(query: Query, step: _WrittenStep) -> dict[int, _WrittenLead]:
    """Return the step's lead for each answer that has one."""
    names = query.answers.names
    found: dict[int, _WrittenLead] = {}
    question = Question.direct(query.name, names)
    for lead in sorted(step.leads, key=lambda lead: fold(lead.answer) in _OTHERWISE):
        place, said, _ = lead
        if fold(said) in _OTHERWISE:
            found = dict.fromkeys(range(len(names)), lead) | found
            continue
        try:
            meant = answers_seen(question, said)
        except InputError as error:
            raise inside(place, error) from None
        for answer in map(names.index, meant):
            if found.setdefault(answer, lead) is not lead:
                raise InputError(f"the step has two leads for {quoted(names[answer])}", place=place)
    return found


class _Interval(NamedTuple):
    low: Exact
    high: Exact
    with_low: bool = True
    with_high: bool = True

    def holds(self, x: Fraction) -> bool:
        is_above = self.low <= x if self.with_low else self.low < x
        is_below = x <= self.high if self.with_high else x < self.high
        return is_above and is_below


def _interval(text: str, measurement: Measurement, place: str) -> _Interval:
    def numbers(words: str) -> list[Fraction]:
        span = read_span(words.removesuffix(f" {measurement.unit}").strip())
        if span and (not span.unit or not measurement.unit or span.unit in measurement.unit.split()):
            style = decimal_style(span.ends, None, place, semicolons=False)
            return [read_quantity(end, style) or Fraction(0) for end in span.ends]
        unit = f" {measurement.unit}".rstrip()
        raise InputError(f"expected a range such as up to 7{unit}, > 7 or 3-5, found {quoted(text)}", place=place)

    match = _BOUNDS.fullmatch(text)
    if match is None:
        ends = numbers(text)
        return _Interval(min(ends), max(ends))
    lower_word, lower_end, upper_word, upper_end = match.groups("")
    low = numbers(lower_end)[0] if lower_word else -INFINITY
    high = numbers(upper_end)[0] if upper_word else INFINITY
    return _Interval(low, high, lower_word in (">=", "≥"), fold(upper_word) not in ("below", "under", "<"))


def _cut_as_written(test: Test, step: _WrittenStep, *, only_once: bool) -> Answers:
    """Return a measurement's answers with one for each of the step's leads, and a last for readings that have none."""
    measurement = test.measurement
    assert measurement is not None
    words = [fold(lead.answer) for lead in step.leads]
    rest = next((number for number, said in enumerate(words) if said in _OTHERWISE), len(words))
    absent = next((number for number, said in enumerate(words) if said.startswith("not applicable")), rest)
    intervals = {
        number: _interval(said, measurement, place)
        for number, (place, said, _) in enumerate(step.leads)
        if number not in (rest, absent)
    }
    cuts = sorted({end for each in intervals.values() for end in each[:2] if isinstance(end, Fraction)})
    if only_once and len(cuts) > 1:
        cause = f"each threshold of {quoted(test.name)} is paid for, so a step may cut it only once"
        raise InputError(cause, place=step.place)
    anything = ((min(cuts, default=Fraction(0)) - 1, max(cuts, default=Fraction(0)) + 1),)

    def leads(concept: int) -> Iterator[int]:
        ranges = measurement.ranges[concept]
        for low, high in anything if ranges is None else ranges:
            # No lead starts or ends between two of these points, so they and the middles between them meet every lead.
            points = [low, *(cut for cut in cuts if low < cut < high), high]
            for x in (*points, *((a + b) / 2 for a, b in pairwise(points))):
                yield from [number for number, each in intervals.items() if each.holds(x)] or [rest]
        if measurement.inapplicable[concept]:
            yield absent

    names = make_unique([*(lead.answer for lead in step.leads), "any other reading"])
    return Answers.from_cells(names, [leads(concept) for concept in range(len(measurement.ranges))])
