"""A problem as a game of chance: its concepts become worlds, and its goal says which outputs are right in each."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from .answers import Answers
from .bits import members
from .chance_game import ChanceGame, ChanceTest
from .chances import Chances, Row, spread_evenly
from .errors import UnsupportedError
from .exact import scale_to_integers
from .instance import Instance, observed_whole, owning_test, queries_by_test, question_of
from .limits import Clock
from .odds import Observable, Odds
from .price_kinds import check_prices
from .problem import Problem
from .spelling import option
from .stop_rules import SharedOutput
from .test import Question, Test

QUERIES_AT_ONCE = 256  # between two looks at the clock


class World(NamedTuple):
    """Those names of a concept that have the same chances. Only a concept of rounded rows has several worlds."""

    concept: int
    names: tuple[str, ...]
    weight: Fraction


class Outputs(NamedTuple):
    """What a strategy may name at its end."""

    names: Sequence[str]
    right_in: Sequence[Sequence[int]]  # for each world, the numbers of those that are right in it


def worlds_of(instance: Instance) -> list[World]:
    table, worlds = instance.chances, []
    for concept, names in enumerate(instance.merged_names):
        prior = instance.priors[concept] if instance.priors else Fraction(1)
        if table is None or len(names) == 1:
            worlds.append(World(concept, names, prior))
            continue
        shares = dict(zip(names, table.shares(names), strict=True))
        alike: dict[tuple[int, ...], list[str]] = {}
        for name in names:
            alike.setdefault(table.kinds_of(name), []).append(name)
        worlds += [World(concept, tuple(own), prior * sum(shares[name] for name in own)) for own in alike.values()]
    return worlds


@dataclass(frozen=True, eq=False)
class ChanceProblem:
    """The game's tests are the problem's queries, and its prices are in the unit of the problem's own game."""

    problem: Problem
    flip: Fraction | None = None  # the chance that a test shows another state than it should
    repeat: bool = False
    error_cost: Fraction | None = None

    @classmethod
    def of(
        cls, problem: Problem, flip: Fraction | None, repeat: bool, error_cost: Fraction | None = None
    ) -> ChanceProblem:
        """Check the goal and the prices. Chances belong to states, so a cut test that has them is observed whole."""
        goal, instance = problem.goal, problem.instance
        for keyword in ("radius", "delta", "allow_ambiguous"):
            if getattr(goal, keyword) is not None and getattr(goal, keyword) is not False:
                cause = "under a chance of error each end of a strategy names one output, so this goal does not apply"
                raise UnsupportedError(cause, place=option(keyword))
        check_prices(instance, "error")
        listed = instance.chances.tests if instance.chances else {}
        by_chance = {
            test.name for test in instance.declared_tests if flip or test.name in listed or _shown_states(test).overlap
        }
        whole = observed_whole(instance, by_chance, "flip" if flip else "chances")
        if whole is not instance:
            problem = replace(Problem.under_rule(whole, goal, problem.rule), priors=problem.priors)
        return cls(problem, flip, repeat, error_cost)

    @cached_property
    def worlds(self) -> list[World]:
        return worlds_of(self.problem.instance)

    @cached_property
    def weights(self) -> list[int]:
        return scale_to_integers(world.weight for world in self.worlds)[0]

    @cached_property
    def outputs(self) -> Outputs:
        """The goal's acceptable outputs, its classes, or else the concepts."""
        rule, instance = self.problem.rule, self.problem.instance
        if isinstance(rule, SharedOutput):
            return Outputs(rule.names, [list(members(rule.acceptable[world.concept])) for world in self.worlds])
        if self.problem.goal.kind == "class" and instance.classes:
            numbers = {name: number for number, name in enumerate(dict.fromkeys(instance.classes))}
            return Outputs(list(numbers), [(numbers[instance.classes[world.concept]],) for world in self.worlds])
        return Outputs(instance.concepts, [(world.concept,) for world in self.worlds])

    def game(self, clock: Clock) -> ChanceGame:
        """Return the game. Raises Stopped at a limit, and UnsupportedError if answers overlap and have no chances."""
        prices = self.problem.game
        tests = []
        for query, name in enumerate(self.problem.instance.query_names):
            if (query + 1) % QUERIES_AT_ONCE == 0:
                clock.check_time()
            tests.append(
                ChanceTest(prices.base_costs[query], self.chances(query), prices.setups_of.get(query, 0), name)
            )
        error_price = None if self.error_cost is None else self.error_cost / prices.unit
        return ChanceGame(tests, self.outputs.right_in, prices.setup_costs, self.repeat, error_price)

    def chances(self, query: int) -> Chances:
        """Return the chance of each answer to a query, in each world."""
        instance, name = self.problem.instance, self.problem.queries[query].name
        answers = self.problem.queries[query].answers
        if instance.chances and instance.chances.tests and owning_test(instance, name).name in instance.chances.tests:
            chances, given = self.state_chances(name)
            if tuple(given) != answers.names:
                chances = chances.through(_one_hot(given, answers.names))
        else:
            chances = self._recorded(answers, name)
        if self.flip and chances.answer_count > 1:
            chances = chances.through(_flips(chances.answer_count, self.flip))
        return chances

    def state_chances(self, query_name: str) -> tuple[Chances, list[str]]:
        """Return the chances of the states of a query's test, before any flip; and its answer for each state."""
        instance = self.problem.instance
        test, question, table = owning_test(instance, query_name), question_of(instance, query_name), instance.chances
        if table and test.name in table.tests:
            states, chances = table.tests[test.name]
            rows = (table.row_of[world.names[0]] for world in self.worlds)
            return chances.take(rows), [question.states[state] for state in states]
        if not test.is_cut or query_name == test.name:
            answers = instance.queries[instance._query_indices[query_name]].answers
            return self._recorded(answers, query_name), list(answers.names)
        given = test.answers_between(question, test.cuts_of(test.questions))
        return self._recorded(_shown_states(test), test.name), given

    def odds(self) -> Odds:
        """Return the table for Bayes' rule. It leaves out the tests whose answers overlap and have no chances."""
        return Odds(*self.outputs, self.weights, self._observables)

    @cached_property
    def _observables(self) -> dict[str, Observable]:
        found = {}
        for name, queries in queries_by_test(self.problem.instance).items():
            with suppress(UnsupportedError):
                found[name] = self._observable(queries[0])
        return found

    def _observable(self, query: int) -> Observable:
        instance, name = self.problem.instance, self.problem.queries[query].name
        test = owning_test(instance, name)
        if name == test.name:
            return Observable(
                question_of(instance, name), self.problem.queries[query].answers.names, self.chances(query)
            )
        chances = self.state_chances(name)[0]
        if instance.chances and test.name in instance.chances.tests:
            return Observable(
                Question.direct(test.name, test.states), instance.chances.tests[test.name].states, chances
            )
        answers = _shown_states(test).names
        if test.measurement is None:
            return Observable(Question.direct(test.name, answers), answers, chances)
        cuts = test.cuts_of(test.questions)
        states = dict(zip(test.states, answers[len(cuts) + 1 :], strict=True))
        finest = Question(test.name, test.name, states, test.measurement.unit, cuts, answers[: len(cuts) + 1])
        return Observable(finest, answers, chances)

    def _recorded(self, answers: Answers, name: str) -> Chances:
        """Return the chances of a test that lists none: its recorded answer is sure, or several are equally likely."""
        instance = self.problem.instance
        if answers.codes is not None:
            chances = Chances.sure(answers.codes, len(answers.names))
        elif instance.chances and instance.chances.spreads:
            chances = spread_evenly(answers.matrix())
        else:
            concept = instance.concepts[int(np.argmax(answers.matrix().sum(axis=0) > 1))]
            cause = (
                f"{concept!r} may give several answers to {name!r}, and nothing says with what chances; read a table "
                f'with {option("chances", True)} to spread them evenly, or give "chances" in an instance file'
            )
            raise UnsupportedError(cause, place=instance.name)
        return chances if len(self.worlds) == self.problem.size else chances.take(w.concept for w in self.worlds)


def _shown_states(test: Test) -> Answers:
    """Return a test's states, where those of a measurement are the intervals between its cuts."""
    if isinstance(test.recorded, Answers):
        return test.recorded
    shown = test.shown(test.cuts_of(test.questions))
    return Answers.from_matrix([str(state) for state in range(len(shown))], shown)


def _one_hot(given: Sequence[str], answers: Sequence[str]) -> list[Row]:
    """Return the channel that turns each state into the answer that is given for it."""
    return [tuple(Fraction(int(answer == each)) for answer in answers) for each in given]


@cache
def _flips(count: int, flip: Fraction) -> list[Row]:
    """Return the channel that spreads the chance `flip` evenly over the wrong ones of `count` answers."""
    wrong = flip / (count - 1)
    return [tuple(1 - flip if shown == true else wrong for shown in range(count)) for true in range(count)]
