"""Changes to an instance's chances: the rates of false alarms and misses of its tests, and answers that are known."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from gicsolve._io.names import fold
from gicsolve._io.observations import find_answer
from gicsolve._io.tables.fault_free import FAILS, FAULT_FREE, PASSES
from gicsolve._model.chances import Chances, ChanceTable, StateChances, spread_evenly
from gicsolve._model.errors import InputError
from gicsolve._model.exact import read_amount
from gicsolve._model.instance import Instance
from gicsolve._model.spelling import option
from gicsolve._model.test import Test
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted, some

_QUIET = {*PASSES, *NO_WORDS, "negative", "neg"}
_ALARMS = {*FAILS, *YES_WORDS, "positive", "pos", "alarm"}


def read_rate(value: object, noun: str, place: str) -> Fraction:
    rate = read_amount(value, place)
    if not 0 <= rate <= 1:
        cause = f"a rate of {noun} must be from 0 to 1, or a percentage with its sign; found {rate}"
        raise InputError(cause, place=place)
    return rate


def with_rates(instance: Instance, test: Test, false_alarm: Fraction, miss: Fraction, place: str) -> Instance:
    """Return the instance in which a test of two states errs at these rates. Its recorded answers stay."""
    if test.measurement or len(test.states) != 2:
        cause = f"false alarms and misses need a test with two states, unlike {quoted(test.name)}"
        raise InputError(cause, place=place)
    names = tuple(name for own in instance.merged_names for name in own)
    table = instance.chances or ChanceTable(names, {})
    if test.name in table.tests and not table.tests[test.name].chances.is_sure and not table.spreads:
        raise InputError(f"{quoted(test.name)} has chances already", place=place)
    if test.name in table.tests:
        states, before = table.tests[test.name]
    else:
        shows = test.recorded.matrix()[:, [instance._concept_indices[name] for name in table.names]]
        if (shows.sum(axis=0) > 1).any():
            cause = f"some cell of {quoted(test.name)} is unknown, or lists both states"
            raise InputError(f"{cause}; {option('chances', True)} spreads such cells evenly", place=place)
        states, before = test.states, spread_evenly(shows)
    # For each true state, the chances of the states that are seen.
    if states[0] == _quiet_state(instance, test, place):
        channel = [(1 - false_alarm, false_alarm), (miss, 1 - miss)]
    else:
        channel = [(1 - miss, miss), (false_alarm, 1 - false_alarm)]
    tests = {**table.tests, test.name: StateChances(states, before.through(channel))}
    return replace(instance, chances=replace(table, tests=tests, is_rounded=True))


def _quiet_state(instance: Instance, test: Test, place: str) -> str:
    """Return the state that raises no alarm: that of "no fault", or else the one whose word says so."""
    if FAULT_FREE in instance._concept_indices:
        shows = test.recorded.matrix()[:, instance._concept_indices[FAULT_FREE]]
        if shows.sum() == 1:
            return test.states[int(shows.argmax())]
    first, second = map(fold, test.states)
    first_is_quiet, second_is_quiet = first in _QUIET or second in _ALARMS, second in _QUIET or first in _ALARMS
    if first_is_quiet == second_is_quiet:
        way = f"call them pass and fail, or use {option('fault_free', True)} with {option('passing')}"
        cause = f"nothing says which of {some(test.states)} is the alarm of {quoted(test.name)}; {way}"
        raise InputError(cause, place=place)
    return test.states[0 if first_is_quiet else 1]


def after_known(instance: Instance, known: Mapping[str, str], kept: Sequence[int]) -> Instance:
    """Return the instance in which these tests surely show these states, with the priors that they leave.

    Where answers are rounded, a known one is taken as certain, and the priors stay.
    """
    table = instance.chances
    if table is None:
        return instance
    tests = dict(table.tests)
    priors = list(instance.priors or [Fraction(1)] * len(instance.concepts))
    for name, seen in known.items():
        state = find_answer(tests[name].states, seen) if name in tests else None
        if state is not None:
            states, chances = tests[name]
            for concept in kept:
                priors[concept] *= chances.of(table.row_of[instance.concepts[concept]])[state]
            tests[name] = StateChances(states, Chances.sure([state] * len(table.names), len(states)))
    changed = replace(instance, chances=replace(table, tests=tests))
    return changed if table.is_rounded else replace(changed, priors=tuple(priors))
