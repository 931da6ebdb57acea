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
    usage = _Usage(schema)
    tests = [test for test in typed_tests(schema) if len(test.names) <= MOST_STATES]
    odd_by_test = [usage.odd_words(test.names) for test in tests]
    odd_anywhere = set[str]().union(*odd_by_test)
    found = []
    for test, odd in zip(tests, odd_by_test, strict=True):
        rest = [word for word in map(fold, test.names) if word not in odd_anywhere]
        if all(word in usage.pair or says_yes(word) or says_no(word) for word in rest):  # as in "no" and "semi" alone
            odd = odd_anywhere
        found += cells_with(test, [name for name in test.names if fold(name) in odd])
    return unknown_or_state(schema, found, "stands out in a test of two states, and may mean either")


class _Usage:
    """How the tests of a table use their states, all in lower case. `pair` are the two that most share, if any do."""

    def __init__(self, schema: Schema):
        self.test_count = len(schema.states)
        state_sets = [states for states in map(schema.folded_states, schema.states) if len(states) <= MOST_STATES]
        self.pair = _shared_pair(state_sets, self.test_count)
        self.tests_with = Counter(word for states in state_sets for word in states)
        # A third word that several tests have is a part of their scale, unless the pair is complete without it.
        self.pair_is_complete = any(map(says_yes, self.pair)) or state_sets.count(self.pair) > self.test_count / 2
        ticked = sum(test.column.is_yes_or_no for test in schema.states.values())
        self.are_mostly_ticks = ticked > max(self.test_count / 2, 1)

    def odd_words(self, names: Sequence[str]) -> set[str]:
        """Return those of a test's states that stand out."""
        states, pair = frozenset(map(fold, names)), self.pair
        odd: set[str] = set()
        if plain := _yes_and_no(names, yes_is_enough=self.are_mostly_ticks):
            odd = set(states - plain)
        elif pair and pair <= states and len(states) <= 4:
            odd = {word for word in states - pair if self.pair_is_complete or self.tests_with[word] == 1}
        odd = {word for word in odd if not _is_grade(word)}
        if pair == {"0", "1"} and len(states - pair) == 1:
            [code] = states - pair
            is_on_scale = code == "-1" and self.tests_with[code] >= self.test_count / 2
            if _CODE_FOR_MISSING.fullmatch(code) and not is_on_scale:
                odd.add(code)
        odd |= {word for word in states if pair and pair < set(word.split())}  # as in "1 and 0"
        return {word for word in odd if not is_not_available(word)}  # which has a doubt of its own


def _is_grade(word: str) -> bool:
    """Tell whether a state is a step on a scale, such as ++, 2 or 3+."""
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


def _shared_pair(state_sets: Sequence[frozenset[str]], test_count: int) -> frozenset[str]:
    """Return two states that most tests have: yes and no, or the only two of some test. Letters are mere codes."""
    pairs: Counter[frozenset[str]] = Counter()
    for states in state_sets:
        yes, no = frozenset(filter(says_yes, states)), frozenset(filter(says_no, states))
        if len(yes) == len(no) == 1 and (len(states) == 2 or not all(map(_is_letter, yes))):
            pairs[yes | no] += 1
        elif len(states) == 2 and not all(map(_is_letter, states)):
            pairs[states] += 1
    for pair, _ in pairs.most_common(1):
        if sum(pair <= states for states in state_sets) > max(1, test_count / 2):
            return pair
    return frozenset()
