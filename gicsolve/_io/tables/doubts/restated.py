"""Doubts about a state that only restates or joins others of its column, and so cannot be told from them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import fold
from gicsolve._io.numerals import is_number
from gicsolve._io.tables.cell_advice import FoundCell, columns_of, one_doubt, with_meanings
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import States
from gicsolve._io.tables.vocabulary import MONTHS, month_of, plain_words, suggests

from .cells import MOST_STATES, cells_with, split_remark, typed_tests

SHORTEST_WORD = 3  # letters, up to which an accent or a final s makes another word
LONGEST_STATE = 3  # words in a part of a compound state; a longer one is a sentence that happens to hold "to"
HABIT = 3  # compound states that show how a column is written
_ALL_YEAR = re.compile(  # as `plain_words` gives it
    "(?:all|whole|throughout)(?: the)? year(?: round)?|year round|all months"
    "|ganzjahrig|toute l annee|todo el ano|tutto l anno|(?:het )?hele jaar"
)
# What joins two states: words that always mean a span or a choice; and any word or sign that may.
_THROUGH = re.compile("(?i) (?:to|or|bis|oder|à|ou|tot|till|до|или) ")
_JOINT = re.compile(
    r"(?i) (?:to|and|or|bis|und|oder|à|et|ou|a|y|o|e|tot|en|of|till|och|eller|do|i|lub|до|и|или|atau|dan) "
    r"| ?[-–~～_&+、，・或] ?"
)


def states_written_twice(schema: Schema) -> list[Doubt]:
    """Doubt a state such as "+ (rapid)" beside "+", or "omnívoro" beside "omnivoro", which would be told apart."""
    meanings: list[tuple[FoundCell, str]] = []
    for test in typed_tests(schema):
        states = {fold(name): name for name in test.names[:MOST_STATES]}
        for name in states.values():
            if meaning := _restated(name, states):
                meanings += [(cell, meaning) for cell in cells_with(test, [name])]
    return _meaning_or_state(
        schema, meanings, "seems to be another state of its column, written otherwise", "read it as that state"
    )


def _restated(name: str, states: Mapping[str, str]) -> str | None:
    """Return the state that this one is but for a remark, its accents or a plural. `states` are by their lower case."""
    bare, remark = split_remark(fold(name))
    if remark:
        if bare not in states or remark.isdecimal() or suggests(remark, "hedge"):  # a hedge has a doubt of its own
            return None
        return "|".join(states[part] for part in (bare, remark) if part in states)  # "red (tan)" may be either
    if len(bare) <= SHORTEST_WORD or not bare.replace(" ", "").isalpha():
        return None
    unaccented = bare if bare.isascii() else plain_words(bare)
    alike = (unaccented.removesuffix("s"), unaccented)
    return next((states[other] for other in alike if other != bare and other.isascii() and other in states), None)


def _meaning_or_state(schema: Schema, meanings: Sequence[tuple[FoundCell, str]], cause: str, does: str) -> list[Doubt]:
    if not meanings:
        return []
    found = [cell for cell, _ in meanings]
    as_state = choose("keep it as a state of its own", states=columns_of(schema, found))
    return one_doubt(schema, found, cause, [with_meanings(schema, does, meanings), as_state])


def states_made_of_others(schema: Schema) -> list[Doubt]:
    """Doubt a state such as "red to brown" beside "red" and "brown", from which it cannot surely be told."""
    meanings: list[tuple[FoundCell, str]] = []
    for test in typed_tests(schema):
        if all(name.isalnum() and name.isascii() for name in test.names):
            continue  # single words join nothing
        made_of = _seasons(test.names[:MOST_STATES]) or _compounds(test)
        for value, states in enumerate(test.cells if made_of else ()):
            cell, names = FoundCell(test.column, value), [test.names[state] for state in states or ()]
            if cell.text and fold(cell.text) not in test.rules.means and not made_of.keys().isdisjoint(names):
                parts = (part for name in names for part in made_of.get(name, [name]))
                meanings.append((cell, "|".join(dict.fromkeys(parts))))
    cause = "is made of other states of its column, and takes in any that lie between"
    return _meaning_or_state(schema, meanings, cause, "let it be any of them")


def _compounds(test: States) -> dict[str, list[str]]:
    """Return the parts of each state that joins others.

    A word such as "to" joins states if one of them is known. A mere sign does so only if all are. So does a space,
    unless a part is rarer than the whole: one stray "light" does not make "light blue" a list.
    """
    names = test.names[:MOST_STATES]
    rows_with: Counter[str] = Counter()
    for cell, count in zip(test.cells, test.column.counts, strict=True):
        rows_with.update({fold(test.names[state]): count for state in cell or ()})
    states = {fold(name): name for name in names}
    compounds: dict[str, list[str]] = {}
    for name in names:
        text = name.strip("[]")
        by_any_joint = _JOINT.split(text)
        if len(by_any_joint) == 1 and all(rows_with[word] >= rows_with[fold(name)] for word in fold(text).split()):
            by_any_joint = text.split()
        for parts, enough in ((by_any_joint, all), (_THROUGH.split(text), any)):
            are_states = all(0 < len(part.split()) <= LONGEST_STATE and not is_number(part) for part in parts)
            is_joined = len(parts) > 1 and are_states
            if is_joined and enough(fold(part) in states for part in parts):
                compounds.setdefault(name, [states.get(fold(part), part) for part in parts])
    if sum(bool(_JOINT.search(name)) for name in compounds) >= HABIT:  # then one known part is enough
        for name, parts in ((name, _JOINT.split(name)) for name in names):
            if len(parts) > 1 and all(map(str.isalpha, parts)) and any(fold(part) in states for part in parts):
                compounds.setdefault(name, [states.get(fold(part), part) for part in parts])
    return compounds


def _seasons(names: Sequence[str]) -> dict[str, list[str]]:
    """In a column of months, return the months of each span such as "may-jul" or "all year"."""
    months_of: dict[str, list[int]] = {}
    for name in names:
        parts = _JOINT.split(name)
        months = [month for month in map(month_of, parts) if month is not None]
        if _ALL_YEAR.fullmatch(plain_words(name)):
            months_of[name] = [0, 11]
        elif len(months) == len(parts) <= 2:
            months_of[name] = months
    if len(months_of) < 2 or len(months_of) / len(names) < 2 / 3:
        return {}
    spelled = [starts.split()[0] for starts in MONTHS]
    for name, months in months_of.items():
        if len(months) == 1:
            spelled[months[0]] = name
    seasons = {}
    for name, months in months_of.items():
        if len(months) == 2:
            first, last = months
            seasons[name] = [spelled[(first + step) % 12] for step in range((last - first) % 12 + 1)]
    return seasons
