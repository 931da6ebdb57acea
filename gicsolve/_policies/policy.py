"""The interface between a noiseless learner and the teacher, and the walk over everything that they can do."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import cycle, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gicsolve._model.bits import mask_of, members
from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.instance import Instance, concept_index, labels_of, query_index
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.strategy import Plan, Step, names_of

from .tallies import AnswerCounter

LEAST_REPEATS = 32  # the questions that are put to a user's policy a second time, to catch a random draw
NAMES_SHOWN = 6  # of the concepts, in a message


class VersionSpace:
    """What a policy sees before each question. `instance` is the whole instance. gicsolve makes these.

    A policy is a function from a version space to the name of one of its `queries`. To carry a plan from one question
    to the next, it returns a pair `(query, memory)`, with any hashable memory; the next version space then holds that
    `memory`, and the teacher's `answer`. Otherwise both are None. A policy must depend on nothing else, since
    situations are put to it in no fixed order. Each is put again, and a different choice is an InputError.

    >>> import gicsolve
    >>> def cheapest_first(space):
    ...     return min(space.queries, key=space.cost)
    >>> print(gicsolve.learn(cheapest_first, "thresholds:n=7").value)
    7
    """

    def __init__(self, counter: AnswerCounter, state: int, memory: Any, answer: str | None):
        self._counter = counter
        self._problem = counter.problem
        self._state = state
        self._mask = state & counter.problem.everything
        self.instance: Instance = counter.problem.instance
        self.memory = memory
        self.answer = answer

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        """The concepts that fit every answer so far. The goal is not yet met."""
        return names_of(self._problem, self._mask)

    @cached_property
    def queries(self) -> tuple[str, ...]:
        """The informative queries, in instance order: every answer to one of them rules out some concept."""
        informative = np.flatnonzero(self._counter.informative(self._mask))
        return tuple(self.instance.query_names[index] for index in informative.tolist())

    def cost(self, query: str, answer: str | None = None) -> Fraction:
        """The most that a query can cost here, with the set-ups that are still unpaid; or that this answer can."""
        game = self._problem.game
        index = query_index(self.instance, query)
        names = self._problem.queries[index].answers.names
        if answer is not None and answer not in names:
            raise unknown_name("answer", answer, names, f"query {query!r}")
        price = game.base_costs[index]
        if answer is not None:
            price = answer_price(self, index, names.index(answer))
        elif index in game.answer_extras or index in game.target_extras:
            price = max(answer_price(self, index, branch.answer) for branch in game.branches(self._state, index))
        return (price + game.setup_cost(game.setups_of.get(index, 0) & game.unpaid(self._state))) * game.unit

    def answers(self, query: str) -> Mapping[str, tuple[str, ...]]:
        """The answers that a query can get, each with the concepts that it leaves."""
        answers = self._problem.queries[query_index(self.instance, query)].answers
        parts = zip(answers.names, answers.masks, strict=True)
        return {name: names_of(self._problem, mask & self._mask) for name, mask in parts if mask & self._mask}

    def labels(self, concept: str) -> Mapping[str, str]:
        """Any concept's label at each point, such as {"x1": "0", "x2": "1"}. No label may be unknown."""
        return labels_of(self.instance, concept)

    def potential(self, concepts: Iterable[str]) -> int:
        """What the ratio learner lowers under this goal: the concepts, excess survivors or conflicting pairs."""
        return self._problem.potential(mask_of(concept_index(self.instance, name) for name in concepts))

    def __repr__(self) -> str:
        return f"<VersionSpace of {self._mask.bit_count()} concepts>"


Policy: TypeAlias = Callable[[VersionSpace], str | tuple[str, Hashable]]


class Situation(NamedTuple):
    """All that a policy's choice may depend on."""

    state: int  # the game's
    memory: Hashable = None
    answer: str | None = None  # the last one, if there is a memory


class Walk(NamedTuple):
    """What a policy does against every teacher."""

    plan: Plan | None  # None if the clock ran out
    costliest: Fraction  # what the costliest run that was met, finished or not, costs at least


def walk(problem: Problem, policy: Policy, clock: Clock, *, trusted: bool = True) -> Walk:
    """The plan that a policy follows against every answer of every teacher. The problem's cost must be finite.

    A policy that is not `trusted` is asked everything again, which is likely to show if it draws at random.
    """
    counter = AnswerCounter(problem)
    game = problem.game
    watch = MemoryWatch(clock)
    table_bytes = 3 * problem.size * len(problem.queries)  # the counter's copies of the answers
    root = Situation(game.start)
    numbers = {root: 0}
    plan: list[Step] = [None]
    choices: dict[Situation, tuple[int, Hashable]] = {}
    costliest = 0
    stack = [(root, costliest)]
    try:
        while stack:
            situation, spent = stack.pop()
            if problem.rule.is_finished(situation.state & problem.everything):
                continue
            clock.step()
            clock.check_memory(table_bytes)
            watch.check()
            index, memory = _consult(policy, VersionSpace(counter, *situation))
            choices[situation] = index, memory
            branches = {}
            for answer, price, after in game.branches(situation.state, index):
                costliest = max(costliest, spent + price)
                heard = None if memory is None else problem.queries[index].answers.names[answer]
                child = Situation(after & game.start, memory, heard)  # without what each target has been charged
                branches[answer] = numbers.setdefault(child, len(plan))
                if branches[answer] == len(plan):
                    plan.append(None)
                    stack.append((child, spent + price))
            plan[numbers[situation]] = (index, branches)
    except Stopped:
        return Walk(None, costliest * game.unit)
    repeats = 0 if trusted else max(len(choices), LEAST_REPEATS)
    with suppress(Stopped):
        for situation, choice in islice(cycle(choices.items()), repeats):
            clock.check_time()
            _check_repeat(policy, VersionSpace(counter, *situation), *choice)
    return Walk(plan, costliest * game.unit)


def _check_repeat(policy: Policy, space: VersionSpace, index: int, memory: Hashable) -> None:
    """Refuse a policy that chooses otherwise when the same situation is put to it again."""
    again, remembered = _consult(policy, space)
    if again != index or (_is_plain(memory) and remembered != memory):
        names = space.instance.query_names
        first, second = (names[index], names[again]) if again != index else (memory, remembered)
        raise InputError(
            f"the policy chose {first!r:.60} and then {second!r:.60} in the same situation; "
            "it must depend on the version space alone, so draw with random.Random(str(space.concepts))",
            place="learner",
        )


def _is_plain(memory: object) -> bool:
    """Whether a memory is made of values that are equal to any others made the same way."""
    return all(map(_is_plain, memory)) if isinstance(memory, tuple | frozenset) else isinstance(memory, str | int)


def answer_price(space: VersionSpace, query: int, answer: int) -> int:
    """An answer's price for the costliest of the concepts that it leaves; without set-ups, and in the game's unit."""
    game = space._problem.game
    price = game.price(query, answer)
    if query in game.target_extras:
        left = space._mask & game.queries[query].answers.mask(answer)
        price += max((game.target_extras[query][h] for h in members(left)), default=0)
    return price


def is_informative(space: VersionSpace, query: str) -> bool:
    """Whether every answer to the query rules out some concept."""
    return space._problem.game.is_move(space._state, query_index(space.instance, query))


def _consult(policy: Policy, space: VersionSpace) -> tuple[int, Hashable]:
    """Ask the policy, check its choice, and return the query's index and the policy's memory."""
    choice: object = policy(space)
    query, memory = choice if isinstance(choice, tuple) and len(choice) == 2 else (choice, None)
    if not isinstance(query, str):
        raise InputError(
            f"the policy returned {choice!r:.60}; expected a query's name as a string, or a pair (query, memory)",
            place="learner",
        )
    if not is_informative(space, query):
        names = ", ".join(space.concepts[:NAMES_SHOWN]) + (", …" if len(space.concepts) > NAMES_SHOWN else "")
        raise InputError(
            f"the policy asked {query!r}, which may rule out none of {names}; "
            "it must choose among the version space's `queries`",
            place="learner",
        )
    try:
        hash(memory)
    except TypeError:
        raise InputError(
            f"the policy's memory must be hashable, such as a tuple; found {memory!r:.60}", place="learner"
        ) from None
    return query_index(space.instance, query), memory
