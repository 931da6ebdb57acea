"""A live identification: the best next question, whatever has been answered, skipped or taken back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gicsolve._io.observations import answers_seen, find_answer
from gicsolve._learners.adviser import Advice, Adviser, Position
from gicsolve._model.bits import pack, unpack
from gicsolve._model.descriptions import legend_of, recorded_tests
from gicsolve._model.errors import InputError, UnsupportedError, unknown_name
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.frozen import as_json
from gicsolve._model.instance import Instance, owning_test, queries_by_test, query_index, question_of
from gicsolve._model.legend import FIXED
from gicsolve._model.limits import Clock, Limit
from gicsolve._model.odds import Sighting
from gicsolve._model.problem import Problem
from gicsolve._model.strategy import question_among
from gicsolve._model.test import Question, Test
from gicsolve._text.characters import Character

MOST_RANKED = 20  # concepts left, for each of which all the others are compared
MOST_TO_CONFIRM = 1000  # tests that are looked at for a result


@dataclass
class _Turn:
    """A position, with the exchange that led to it."""

    position: Position
    query: int | None = None
    said: str | None = None  # None for "don't know"
    fitting: int = -1  # the mask of the concepts that fit what was said; all of them, if nothing was
    inherited: Advice | None = None  # what the strategy of the turn before does from here
    advice: Advice | None = None  # once it has been asked for


class _Exchange(NamedTuple):
    """A turn that was answered."""

    query: str
    said: str
    fitting: int


class Session:
    """One identification in progress, made by `play`. It neither prints nor reads.

    While `question` is not None, call `answer` with one of `answers`, or `observe`, or `skip`. `undo` takes any back.
    """

    format = "gicsolve-session/1"

    def __init__(self, adviser: Adviser, clock: Clock):
        self._adviser = adviser
        self._turns = [_Turn(Position(self._problem, self._problem.start))]
        self._limits = clock.limits
        self._first_seconds = clock.seconds_left  # what the first question has left

    @property
    def question(self) -> str | None:
        """The query to ask next; None if the goal is reached, nothing fits, or no query can help."""
        query = self._advice().query
        return None if query is None else self._instance.query_names[query]

    @property
    def batch(self) -> tuple[str, ...]:
        """In rounds, if `question` opens one: all the queries to run now. Those that matter are then asked in turn."""
        advice = self._advice()
        if not self._problem.is_in_rounds or advice.query is None:
            return ()
        if advice.strategy is not None:
            return advice.strategy.nodes[advice.node].batch
        return () if advice.query in self._position.at_hand else (self._instance.query_names[advice.query],)

    @property
    def answers(self) -> tuple[str, ...]:
        """Every answer to `question`, including those that no remaining candidate gives."""
        query = self._advice().query
        return () if query is None else self._instance.queries[query].answers.names

    @property
    def candidates(self) -> tuple[str, ...]:
        """Every name of each concept that fits the answers so far, but for as many as may be wrong."""
        return tuple(name for concept in self._position.alive for name in self._instance.merged_names[concept])

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes of the candidates, if the instance has classes."""
        classes = self._instance.classes
        return tuple(dict.fromkeys(classes[concept] for concept in self._position.alive)) if classes else ()

    @property
    def output(self) -> str | None:
        """An output that is acceptable for every candidate, if the goal asks for one and is reached.

        With a chance of error it is the final guess, whatever the goal.
        """
        if self._adviser.guesses:
            return next(iter(self.likeliest), None) if self.finished else None
        return self._problem.output_for(self._position.alive)

    @property
    def likeliest(self) -> dict[str, Fraction]:
        """Where answers have chances: the few results that are likeliest to be right, with their chances."""
        odds = self._adviser.odds
        if odds is None:
            return {}
        return odds.likeliest(odds.posterior(self._position.sightings, repeat=self._adviser.repeats))

    @property
    def finished(self) -> bool:
        """Whether some candidate fits and the goal is reached; or, with a chance of error, no question is left."""
        if self._adviser.guesses:
            return self.question is None and bool(self.likeliest)
        return bool(self._position.alive) and self._problem.rule.are_finished(self._position.alive)

    @property
    def history(self) -> tuple[tuple[str, str | None], ...]:
        """Each question with its answer, or what was observed; None where it was skipped."""
        names = self._instance.query_names
        return tuple((names[turn.query], turn.said) for turn in self._turns if turn.query is not None)

    @property
    def wrong(self) -> dict[str, tuple[tuple[str, str], ...]]:
        """For each concept that is left, the questions and answers that were wrong if it is the one."""
        exchanges = self._exchanges()

        def wrong_for(concept: int) -> tuple[tuple[str, str], ...]:
            return tuple((each.query, each.said) for each in exchanges if not each.fitting >> concept & 1)

        return {self._instance.concepts[concept]: wrong_for(concept) for concept in self._position.alive}

    @property
    def spent(self) -> Fraction:
        """The cost of the answers so far, with their set-ups. Under prices by target, the most that it can be."""
        return self._position.spent

    @property
    def remaining_cost(self) -> Exact:
        """The most that reaching the goal can add to `spent`; infinite if that is no longer certain."""
        return INFINITY if self._advice().relaxed else self._advice().cost

    @property
    def optimal(self) -> bool:
        """Whether `question` is proved to be a best one. It is not if a limit cut the search short."""
        return self._advice().optimal

    @property
    def stopped_by(self) -> Limit | None:
        """The limit that kept `question` from being proved a best one, if any."""
        return self._advice().stopped_by

    def answer(self, answer: object) -> None:
        """Give one of `answers`, in any letter case."""
        query = self._query()
        names = self._instance.queries[query].answers.names
        index = find_answer(names, answer)
        if index is None:
            raise unknown_name("answer", answer, names, self._instance.query_names[query])
        self._hear(names[index], [index])

    def observe(self, *seen: object) -> None:
        """Say what the question's test shows: a state, a reading, a range such as "4-6"; or several, if unsure.

        A reading answers all the thresholds of its measurement, for the price of one.
        """
        if not seen:
            raise InputError("expected a state or a reading", place="seen")
        cell = str(seen[0]) if len(seen) == 1 else tuple(map(str, seen))
        said, test = " or ".join(map(str, seen)), self._test()
        if test.measurement and self.question != test.name:
            self._hear_reading(said, cell)
        else:
            answers = answers_seen(self._question(), cell, None, legend_of(self._instance).character(test.name))
            self._hear(said, [self.answers.index(answer) for answer in answers])

    def skip(self) -> None:
        """Say "don't know". It costs nothing, and no question on that test or measurement is asked again."""
        before, aside = self._with_batch_paid(), set(self._queries_of_test())
        position = replace(before, used=before.used | aside, closed=before.closed | aside)
        self._turns.append(_Turn(position, self._query()))

    def undo(self) -> None:
        """Take back the last answer, observation or skip."""
        if len(self._turns) == 1:
            raise UnsupportedError("there is no answer to take back", place="the session")
        self._turns.pop()

    def nearest(self, most: int = 5) -> dict[str, tuple[str, ...]]:
        """The concepts that contradict the fewest answers, the nearest first, each with the questions concerned."""
        if not isinstance(most, int) or most < 0:
            raise InputError(f"expected a whole number from 0, found {most!r}", place="most")
        size = self._problem.size
        misses = [(each.query, ~unpack(each.fitting, size)) for each in self._exchanges()]
        counts = sum((missed for _, missed in misses), np.zeros(size, np.intp))
        return {
            self._instance.concepts[concept]: tuple(name for name, missed in misses if missed[concept])
            for concept in np.argsort(counts, kind="stable")[:most].tolist()
        }

    def to_confirm(self) -> dict[str, tuple[str, ...]]:
        """For each concept that is left, what else is recorded of it: its ranges, and the states that were not seen.

        What the fewest other concepts may show comes first. There is nothing once a replacement has cured the fault.
        """
        instance, alive, repairs = self._instance, list(self._position.alive), legend_of(self._instance).repairs
        if self._adviser.guesses:  # and then nothing that is recorded is certain
            return {}
        seen = {owning_test(instance, each.query).name: each.said for each in self._exchanges()}
        if any(seen.get(repair) == FIXED for repair in repairs):
            return {}
        queries = queries_by_test(instance)
        facts: list[list[tuple[int, str]]] = [[] for _ in alive]  # each after the number of concepts that share it
        for recorded in islice(recorded_tests(instance), MOST_TO_CONFIRM):
            name = recorded.name
            if name not in queries or name in repairs or (name in seen and recorded.unit is None):
                continue
            character = Character(instance, owning_test(instance, instance.query_names[queries[name][0]]))
            codes = [recorded.codes[concept] for concept in alive]
            known = {code for code in codes if not recorded.is_unknown(recorded.cells[code])}
            words = {code: character.describe(recorded.cells[code]) for code in known}
            for own, code in zip(facts, codes, strict=True):
                if words.get(code):
                    own.append((recorded.count_sharing(code) if len(alive) <= MOST_RANKED else 0, words[code]))
        in_order = (sorted(own, key=lambda fact: fact[0]) for own in facts)
        return {instance.concepts[h]: tuple(text for _, text in own) for h, own in zip(alive, in_order, strict=True)}

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"format": self.format, "finished": self.finished, "spent": self.spent}
        data["history"] = [{"query": query, "answer": answer} for query, answer in self.history]
        data["candidates"] = self.candidates
        if self._instance.classes:
            data["classes"] = self.classes
        if self.output is not None:
            data["output"] = self.output
        if self._adviser.odds is not None:
            data["likeliest"] = self.likeliest
        if self._problem.errors:
            data["wrong"] = self.wrong
        advice = self._turns[-1].advice
        if advice and advice.stopped_by:
            data["stopped_by"] = advice.stopped_by
        if not self.candidates:
            data["nearest"] = self.nearest()
        return dict(as_json(data))

    @property
    def _problem(self) -> Problem:
        """In a game on items this gains a query with each new piece of advice, so ask for that first."""
        return self._adviser.problem

    @property
    def _instance(self) -> Instance:
        return self._problem.instance

    @property
    def _position(self) -> Position:
        return self._turns[-1].position

    def _with_batch_paid(self) -> Position:
        """Return the position once the batch is paid for, if the question opens a round."""
        position, game = self._position, self._problem.game
        queries = [query_index(self._instance, name) for name in self.batch]
        if not queries:
            return position
        state = position.state
        for query in queries:
            state = game.after(state, query, game.everything)
        paid = position.paid + game.round_cost + sum(game.base_costs[query] for query in queries)
        paid += game.setup_cost(game.unpaid(position.state) & ~game.unpaid(state))
        at_hand = position.at_hand.union(queries)
        return replace(position, state=state, paid=paid, at_hand=at_hand, rounds=position.rounds + 1)

    def _exchanges(self) -> list[_Exchange]:
        names = self._instance.query_names
        return [
            _Exchange(names[turn.query], turn.said, turn.fitting)
            for turn in self._turns
            if turn.query is not None and turn.said is not None
        ]

    def _query(self) -> int:
        if (query := self._advice().query) is None:
            raise UnsupportedError("there is no question to answer", place="the session")
        return query

    def _query_name(self) -> str:
        query = self._query()  # before the instance, which may gain it
        return self._instance.query_names[query]

    def _test(self) -> Test:
        name = self._query_name()
        return owning_test(self._instance, name)

    def _queries_of_test(self) -> list[int]:
        test = self._test()
        return queries_by_test(self._instance)[test.name]

    def _question(self) -> Question:
        """Return the question that is being asked, with its cuts in the gaps between the candidates left."""
        name = self._query_name()
        return question_among(self._problem, name, self._position.alive)

    def _hear_reading(self, said: str, cell: str | tuple[str, ...]) -> None:
        """Take a reading that was asked for by a threshold as the answer to all the measurement's thresholds."""
        test, asked = self._test(), question_of(self._instance, self._query_name())
        cuts = test.cuts_of(test.questions)
        # A question whose answers number the rows of `test.shown(cuts)`, and which is cut as the printed key is.
        rows = [str(row) for row in range(len(cuts) + 1 + len(test.states))]
        states = dict(zip(test.states, rows[len(cuts) + 1 :], strict=True))
        finest = replace(asked, states=states, cuts=cuts, ranges=tuple(rows[: len(cuts) + 1]))
        seen = [int(row) for row in answers_seen(test.as_read_among(finest, self._position.alive), cell)]
        given = test.answers_between(asked, cuts)
        answers = sorted({self.answers.index(given[row]) for row in seen})
        sightings = self._sightings(finest, [rows[row] for row in seen])
        self._hear(said, answers, pack(np.logical_or.reduce(test.shown(cuts)[seen])), self._queries_of_test())
        self._turns[-1].position = replace(self._position, sightings=sightings)

    def _sightings(self, asked: Question, given: Sequence[str]) -> tuple[Sighting, ...]:
        """Return all that has been seen, once one of these answers has been given to a question."""
        odds, earlier = self._adviser.odds, self._position.sightings
        if odds is None or asked.test not in odds.tests:
            return earlier
        return (*earlier, (asked.test, odds.tests[asked.test].answers_within(asked, given)))

    def _hear(self, said: str, answers: list[int], fitting: int | None = None, settled: Sequence[int] = ()) -> None:
        """Move on: one of these answers holds, and the costliest is paid.

        If what was said has `settled` other queries too, `fitting` is the mask of the concepts that agree with it.
        """
        advice, query, before, game = self._advice(), self._query(), self._with_batch_paid(), self._problem.game
        answering = self._adviser.fitting(query, answers)
        if fitting is None:
            fitting = answering
        due = game.unpaid(before.state) & game.setups_of.get(query, 0)
        paid = before.paid
        if query not in before.at_hand:
            paid += game.setup_cost(due) + max(game.price(query, answer) for answer in answers)
        used = {query, *settled}
        closed = before.closed if self._adviser.repeats and len(answers) == 1 else before.closed | used
        state = game.after(before.state, query, fitting)
        asked = question_of(self._instance, self._instance.query_names[query])
        sightings = self._sightings(asked, [self.answers[answer] for answer in answers])
        position = replace(before, state=state, paid=paid, used=before.used | used, closed=closed, sightings=sightings)
        # The strategy still serves if what was said tells no more, and no less, than one of its branches.
        inherited = None
        is_a_branch = len(answers) == 1 and fitting & before.state == answering & before.state
        if advice.strategy and is_a_branch and position.alive:
            child = advice.strategy.nodes[advice.node].answers.get(self.answers[answers[0]])
            if child is not None:
                inherited = self._adviser.follow(advice, child, position)
        if inherited and inherited.query in closed:
            inherited = None
        self._turns.append(_Turn(position, query, said, fitting, inherited))

    def _advice(self) -> Advice:
        turn = self._turns[-1]
        if turn.advice is None:
            clock = Clock(self._limits).share(self._first_seconds if turn.query is None else INFINITY)
            turn.advice = self._adviser.advise(turn.position, turn.inherited, clock)
        return turn.advice
