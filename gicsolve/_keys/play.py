"""A live identification: the best next question, whatever has been answered, skipped or taken back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from gicsolve._io.first_query import first_query
from gicsolve._io.load import Source, load
from gicsolve._io.observations import answers_seen, find_answer
from gicsolve._learners.adviser import Advice, Adviser, Position
from gicsolve._learners.chance_adviser import ChanceAdviser
from gicsolve._learners.item_adviser import ItemAdviser
from gicsolve._model.arguments import read_number
from gicsolve._model.bits import pack, unpack
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.descriptions import legend_of, recorded_tests
from gicsolve._model.errors import InputError, TooLarge, UnsupportedError, unknown_name
from gicsolve._model.exact import INFINITY, Exact, Number
from gicsolve._model.frozen import as_json
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, owning_test, queries_by_test, query_index, question_of
from gicsolve._model.item_instance import ItemInstance, with_list
from gicsolve._model.legend import FIXED
from gicsolve._model.limits import LIMIT_WORDS, Clock, Limit, Limits, Stopped
from gicsolve._model.objective import Objective, read_objective
from gicsolve._model.odds import Sighting
from gicsolve._model.problem import Problem
from gicsolve._model.spelling import option
from gicsolve._model.strategy import question_among
from gicsolve._model.test import Question, Test
from gicsolve._solve.api import choose_job
from gicsolve._solve.items.job import bare_problem, is_small, list_needer
from gicsolve._solve.jobs.chance import read_statement
from gicsolve._solve.options import SolveOptions
from gicsolve._text.characters import Character

MOST_RANKED = 20  # concepts left, for each of which all the others are compared
MOST_TO_CONFIRM = 1000  # tests that are looked at for a result


@dataclass
class _Turn:
    """A position, with the exchange that led to it."""

    position: Position
    query: int | None = None
    said: str | None = None  # None for "don't know"
    fitting: int = -1  # the mask of the concepts that fit what was said
    inherited: Advice | None = None
    advice: Advice | None = None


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
        names = self._instance.query_names
        return {
            self._instance.concepts[h]: tuple((names[q], said) for q, said, fit in self._answered() if not fit >> h & 1)
            for h in self._position.alive
        }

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
        names, size = self._instance.query_names, self._problem.size
        misses = [(names[query], ~unpack(fitting, size)) for query, _, fitting in self._answered()]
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
        seen = {owning_test(instance, instance.query_names[query]).name: said for query, said, _ in self._answered()}
        if any(seen.get(repair) == FIXED for repair in repairs):
            return {}
        queries = queries_by_test(instance)
        facts: list[list[tuple[int, str]]] = [[] for _ in alive]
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

    def _answered(self) -> list[tuple[int, str, int]]:
        return [(t.query, t.said, t.fitting) for t in self._turns if t.query is not None and t.said is not None]

    def _query(self) -> int:
        if (query := self._advice().query) is None:
            raise UnsupportedError("there is no question to answer", place="the session")
        return query

    def _test(self) -> Test:
        query = self._query()
        return owning_test(self._instance, self._instance.query_names[query])

    def _queries_of_test(self) -> list[int]:
        test = self._test()
        return queries_by_test(self._instance)[test.name]

    def _question(self) -> Question:
        """Return the question that is being asked, with its cuts in the gaps between the candidates left."""
        return question_among(self._problem, self._instance.query_names[self._query()], self._position.alive)

    def _hear_reading(self, said: str, cell: str | tuple[str, ...]) -> None:
        """Take a reading that was asked for by a threshold as the answer to all the measurement's thresholds."""
        test, asked = self._test(), question_of(self._instance, self._instance.query_names[self._query()])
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
        """Move on: one of these answers holds, and the dearest is paid.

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


@contextmanager
def _preparing(instance: Instance, clock: Clock) -> Iterator[None]:
    try:
        yield
    except Stopped:
        cause = f"preparing the questions and the goal was {LIMIT_WORDS[clock.stopped_by]}"
        raise TooLarge(cause, place=instance.name) from None


def _session_under_chances(source: Source, options: SolveOptions) -> Session:
    choose_job(options.settings())  # which refuses what does not combine
    instance, clock = load(source), Clock(options.limits)
    if isinstance(instance, ItemInstance):
        instance = with_list(instance, "a chance of error")
    statement = read_statement(instance, options)
    with _preparing(instance, clock):
        problem = Problem.of(instance, options.goal, clock)
        chancy = ChanceProblem.of(problem, statement.flip, options.repeat, statement.error_cost)
        return Session(ChanceAdviser(chancy, statement, clock), clock)


def _adviser_for(
    instance: Instance,
    goal: Goal | None,
    clock: Clock,
    first: str | None,
    objective: Objective,
    errors: int,
    repeat: bool,
    rounds: int | None,
    round_cost: Fraction | None,
) -> Adviser:
    if isinstance(instance, ItemInstance):
        options = SolveOptions(
            goal=goal, first=first, minimize=objective.minimize, cap=objective.cap, errors=errors, repeat=repeat
        )
        needer = list_needer(instance, replace(options, rounds=rounds, round_cost=round_cost))
        may_run_out = errors > 0 and not repeat  # of queries; only the list then shows how far those go
        if needer is None and not is_small(instance, options) and not (may_run_out and instance.can_be_listed):
            return ItemAdviser(instance, bare_problem(instance, options), objective)
        instance = with_list(instance, needer or "play")
    with _preparing(instance, clock):
        problem = Problem.of(instance, goal, clock).with_errors(errors, repeat).in_rounds(rounds, round_cost)
    if objective.minimize == "size":
        problem = problem.by_questions()
    return Adviser(problem, objective, first_query(problem.instance, first))


def play(
    source: Source,
    *,
    goal: Goal | None = None,
    limits: Limits | None = None,
    first: str | None = None,
    minimize: str = "worst",
    cap: Number | None = None,
    errors: int = 0,
    repeat: bool = False,
    rounds: int | None = None,
    round_cost: Number | None = None,
    confidence: Number | None = None,
    error_cost: Number | None = None,
    flip: Number | None = None,
) -> Session:
    """A session that asks, at every turn, a best question from there on: by default, one of least worst-case cost.

    `limits` hold for each question's search, and the other options are those of `solve`. Once the cap is out of reach,
    the session keeps to the lowest that is not. Once the goal is, it narrows the candidates as far as it can.
    With a chance of error it ends with the likeliest result, and a skipped test does not raise its budget.

    >>> session = play("thresholds:n=3")
    >>> session.question, session.answers
    ('x2', ('0', '1'))
    >>> session.answer(1)
    >>> session.question, len(session.candidates)
    ('x1', 2)
    """
    if minimize == "error" or (confidence, error_cost, flip) != (None, None, None):
        options = SolveOptions(goal=goal, limits=limits, minimize=minimize, cap=cap, repeat=repeat)
        options = replace(options, first=first, errors=errors, rounds=rounds, round_cost=round_cost)
        return _session_under_chances(source, replace(options, confidence=confidence, error_cost=error_cost, flip=flip))
    if repeat and not errors:
        raise UnsupportedError(f"it needs {option('errors')}", place=option("repeat"))
    objective = read_objective(minimize, cap, errors)
    price = None if round_cost is None else read_number(round_cost, "round_cost")
    if (rounds is not None or price is not None) and (first is not None or minimize != "worst"):
        other = option("minimize", minimize) if first is None else option("first")
        place = option("round_cost" if rounds is None else "rounds")
        raise UnsupportedError(f"it cannot be combined with {other}", place=place)
    instance, clock = load(source), Clock(limits)
    return Session(_adviser_for(instance, goal, clock, first, objective, errors, repeat, rounds, price), clock)
