"""The concepts that fit the answers that are known already."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gicsolve._io.grid import text_of
from gicsolve._io.names import tidy
from gicsolve._io.numerals import Span, decimal_style, read_quantity, read_span
from gicsolve._io.observations import find_answer, observe
from gicsolve._io.tables.words import saved_words
from gicsolve._model.descriptions import legend_of
from gicsolve._model.errors import InputError
from gicsolve._model.instance import Instance, owning_test, question_of
from gicsolve._model.queries import Query
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .query_names import QueryNames


def in_words(instance: Instance, names: QueryNames, known: Mapping[str, object]) -> dict[str, object]:
    """Return the known answers with the table's codes in words. A 1 is not yes where the words for it are "no"."""
    by_heading = saved_words((instance.reading or {}).get("options", {}).get("words", {}))
    by_test = {words.by_code.get("", heading): words for heading, words in by_heading.items()}
    answers = dict(known)
    for name, given in known.items():
        found = names.finder.get(name)
        if found is not None and (words := by_test.get(names.test_names[found] or "")):
            answers[name] = text_of(words.decoded(str(given), codes_first=False))
    return answers


def fitting_concepts(
    instance: Instance, names: QueryNames, known: Mapping[str, object], decimal: str | None
) -> list[int]:
    """Return the concepts that fit every known answer. Raises InputError if there are none."""
    alive = np.ones(len(instance.concepts), np.bool_)
    for count, (name, given) in enumerate(known.items()):
        place = f"{instance.name}: {option('known')} {name}={given}"
        if names.finder.get(name) is None and "," in name.partition("=")[2]:
            raise InputError("it takes one answer; repeat it for each test", place=place)
        found = names.finder.one(name, "known")
        queries = [instance.declared_queries[index] for index in names.groups[found]]
        if not queries:
            raise InputError("that column is not a test", place=place)
        alive &= _fitting(instance, queries, names.test_names[found], str(given), decimal, place)
        if not alive.any():
            raise InputError(f"no concept fits this answer{' and those before it' if count else ''}", place=place)
    return [int(concept) for concept in np.flatnonzero(alive)]


def _fitting(
    instance: Instance, queries: Sequence[Query], test_name: str | None, given: str, decimal: str | None, place: str
) -> NDArray[np.bool_]:
    """For each concept, whether it fits. The queries are those of the test so named, or else one that was named."""
    test = owning_test(instance, queries[0].name)
    if test_name is None:
        answers = queries[0].answers
    elif test_name in instance._query_indices:
        answers = instance.queries[instance._query_indices[test_name]].answers
    else:
        answers = None
    choices = answers or test.recorded
    if (index := find_answer(choices.names, given)) is not None:
        return np.asarray(choices.matrix()[index])
    character = legend_of(instance).character(test.name)
    if character.ranges and test_name is not None:
        seen = observe(place, test.states, given, None, decimal, character)
        return np.asarray(test.recorded.matrix()[[test.states.index(state) for state in seen.states]].any(axis=0))
    if test.measurement is None:
        raise InputError(f"the answers to that test are {some(choices.names, 12)}", place=place)
    # A reading counts only for the side of each cut that it falls on, as if those questions had been asked.
    cuts = test.cuts_of([question_of(instance, query.name) for query in queries])
    interval = bisect_left(cuts, _number(given, decimal, test.name, test.measurement.unit, place))
    around = cuts[max(interval - 1, 0) : interval + 1]  # no other cut matters
    return np.asarray(test.measurement.intervals_met(around)[min(interval, 1)])


def _number(text: str, decimal: str | None, heading: str, unit: str, place: str) -> Fraction:
    text = tidy(text)
    first, _, rest = text.partition(" ")
    has_unit = bool(rest) and not rest[0].isdigit()  # a fraction may be 1 1/2
    span = read_span(text) or (Span((first,), rest) if has_unit else Span((text,), ""))
    number = read_quantity(span.ends[0], decimal_style(span.ends, decimal, place, semicolons=False))
    if number is None or len(span.ends) > 1:
        raise InputError("expected one number, as that test is a measurement", place=place)
    unit = unit or span.other_unit_in(heading)
    if span.unit != unit and not span.is_in(unit):
        raise InputError(f"that test is measured in {quoted(unit)}", place=place)
    return number
