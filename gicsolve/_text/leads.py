"""The leads of a key in a reader's words: what is seen of a test, for each way on from a question."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gicsolve._model.measurements import range_words
from gicsolve._model.test import Question

from .terminal import plain
from .values import fit
from .wording import NO_WORDS, YES_WORDS

# A lead that holds most of a test's states reads "anything else", if they are at least this many.
MANY_STATES = 7  # where every state has a lead, so that those words mean just the same
TOO_MANY_STATES = 40  # where the words also take in states that no candidate left shows
ANYTHING_ELSE = ("anything else",)
WRONG_STATES_WIDTH = 60  # characters


class Seen(NamedTuple):
    """Some of the things that may be seen at a question: intervals between its cuts, and named states."""

    intervals: tuple[int, ...] = ()
    states: tuple[str, ...] = ()

    def answers(self, question: Question) -> list[str]:
        """Return the answers that these give."""
        by_interval = [question.ranges[interval] for interval in self.intervals]
        return list(dict.fromkeys([*by_interval, *(question.states[state] for state in self.states)]))

    def runs(self) -> list[tuple[int, ...]]:
        """Return the intervals, in runs of neighbours."""
        runs: list[list[int]] = []
        for interval in self.intervals:
            if runs and runs[-1][-1] == interval - 1:
                runs[-1].append(interval)
            else:
                runs.append([interval])
        return [tuple(run) for run in runs]

    def words(self, question: Question) -> tuple[str, ...]:
        ranges = [range_words(question.cuts, run[0], run[-1], question.unit) for run in self.runs()]
        return tuple(map(plain, [*ranges, *self.states]))


def each_seen(question: Question) -> list[tuple[Seen, str]]:
    """Return each interval in rising order, and then each state, with the answer that it gives."""
    intervals = [(Seen(intervals=(interval,)), answer) for interval, answer in enumerate(question.ranges)]
    return intervals + [(Seen(states=(state,)), answer) for state, answer in question.states.items()]


def joined(parts: Iterable[Seen]) -> Seen:
    parts = list(parts)
    intervals = tuple(interval for part in parts for interval in part.intervals)
    return Seen(intervals, tuple(state for part in parts for state in part.states))


def lead_words(question: Question, leads: Sequence[Seen]) -> list[tuple[str, ...]]:
    """Return the words of a question's leads."""
    is_complete = sum(len(seen.states) for seen in leads) == len(question.states)
    many = max(MANY_STATES if is_complete else TOO_MANY_STATES, len(question.states) // 2 + 1)
    return [ANYTHING_ELSE if len(leads) > 1 and len(seen.states) >= many else seen.words(question) for seen in leads]


class StateOrder:
    """Keeps the states in one order throughout a key.

    Tests that have the same states list them as the first of those tests does, but yes comes before no.
    """

    def __init__(self) -> None:
        self._orders: dict[frozenset[str], list[str]] = {}

    def of(self, states: Iterable[str]) -> list[str]:
        listed = list(states)
        if all(state.casefold() in YES_WORDS | NO_WORDS and not state.isdigit() for state in listed):
            listed.sort(key=lambda state: state.casefold() in NO_WORDS)
        return self._orders.setdefault(frozenset(listed), listed)


def wrong_words(question: Question, answer: str) -> str:
    """Describe a wrong answer. It names no cut, as that belongs to one step, and several steps may share a leaf."""
    test = plain(question.test)
    seen = joined(each for each, gives in each_seen(question) if gives == answer)
    if not seen.intervals:
        return f"{test} = {fit([plain(state) for state in seen.states or [answer]], WRONG_STATES_WIDTH, ' or ')}"
    if seen == Seen(intervals=(0,)):
        return f"{test} too low"
    if seen == Seen(intervals=(len(question.cuts),)):
        return f"{test} too high"
    return f"{test} misread"
