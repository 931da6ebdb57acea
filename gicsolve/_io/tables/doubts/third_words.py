"""Doubts about a third word in a test of two states, such as "semi" beside yes and no, which may mean either."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from gicsolve._io.advice import Doubt
from gicsolve._io.names import fold
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import is_not_available
from gicsolve._io.tables.vocabulary import says_no, says_yes

from .cells import cells_with, typed_tests, unknown_or_state

MOST_STATES = 5  # of a test that may be one of two states, with a few odd words
_CODE_FOR_MISSING = re.compile("-1|-?9+")


def third_words(schema: Schema) -> list[Doubt]:
    """Doubt the further states of a test that has yes and no, or the two states that most tests share."""
    state_sets = [frozenset(map(fold, test.names)) for test in schema.states.values() if len(test.names) <= MOST_STATES]
    scale = _shared_scale(state_sets, len(schema.states))
    holders = Counter(word for states in state_sets for word in states - scale)
    # A word that many tests have is a part of their scale, unless the other two are yes and no already.
    is_closed = any(map(says_yes, scale)) or 2 * state_sets.count(scale) > len(schema.states)
    mostly_ticks = 2 * sum(test.column.is_yes_or_no for test in schema.states.values()) > max(len(schema.states), 2)

    tests = [test for test in typed_tests(schema) if len(test.names) <= MOST_STATES]
    doubted: set[str] = set()
    candidates = []
    for test in tests:
        states = frozenset(map(fold, test.names))
        plain = _yes_and_no(test.names, yes_is_enough=mostly_ticks)
        if plain:
            odd = {word for word in states - plain if not _is_grade(word)}
        elif scale and scale <= states and len(states) <= 4:
            odd = {word for word in states - scale if not _is_grade(word) and (is_closed or holders[word] == 1)}
        else:
            odd = set()
        if scale == {"0", "1"} and len(states - scale) == 1:  # but -1, 0 and 1 in most tests are a scale
            codes = filter(_CODE_FOR_MISSING.fullmatch, states - scale)
            odd |= {code for code in codes if code != "-1" or 2 * holders[code] < len(schema.states)}
        odd |= {word for word in states if scale and scale < set(word.split())}  # as in "1 and 0"
        odd = {word for word in odd if not is_not_available(word)}  # which has a doubt of its own
        doubted |= odd
        candidates.append(odd)

    found = []
    for test, odd in zip(tests, candidates, strict=True):
        rest = [word for word in map(fold, test.names) if word not in doubted]
        if all(word in scale or says_yes(word) or says_no(word) for word in rest):  # as in a test of "no" and "semi"
            odd = doubted
        found += cells_with(test, [name for name in test.names if fold(name) in odd])
    return unknown_or_state(schema, found, "stands out in a test of two states, and may mean either")


def _is_grade(word: str) -> bool:
    return bool(re.fullmatch(r"[+–−-]*|[-+<>≤≥]? ?[\d.,]+\+?", word))


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


def _yes_and_no(names: Sequence[str], *, yes_is_enough: bool) -> frozenset[str]:
    """Return a test's words for yes and no, if it has both. Digits are mere codes, and so are letters among letters."""
    if all(map(_is_letter, names)):
        return frozenset()
    words = [fold(name) for name in names if not name[0].isdigit()]
    yes, no = list(filter(says_yes, words)), list(filter(says_no, words))
    if yes and (no or yes_is_enough):
        return frozenset(yes + no)
    return frozenset()


def _shared_scale(state_sets: Sequence[frozenset[str]], tests: int) -> frozenset[str]:
    """Return two states that most tests have: yes and no, or the only two of some test. Letters are mere codes."""
    pairs: Counter[frozenset[str]] = Counter()
    for states in state_sets:
        yes, no = frozenset(filter(says_yes, states)), frozenset(filter(says_no, states))
        if len(yes) == len(no) == 1 and (len(states) == 2 or not all(map(_is_letter, yes))):
            pairs[yes | no] += 1
        elif len(states) == 2 and not all(map(_is_letter, states)):
            pairs[states] += 1
    for scale, _ in pairs.most_common(1):
        sharing = sum(scale <= states for states in state_sets)
        if sharing > 1 and 2 * sharing > tests:
            return scale
    return frozenset()
