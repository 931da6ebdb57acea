"""Doubts whether a cell is the one sure state that it would be taken for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import fold
from gicsolve._io.numerals import is_number
from gicsolve._io.tables.cell_advice import Found, FoundCell, as_unknown, columns_of, one_doubt
from gicsolve._io.tables.measurements import Measured
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import States, state_key
from gicsolve._io.tables.vocabulary import suggests
from gicsolve._text.wording import DASHES, YES_WORDS

MOST_STATES = 200  # of a column whose states are compared with each other
MANY_STATES = 6  # among which "multiple" says that the answer varies; beside "single" it is a state
_SIGNS = {"+", "-", "–", "−", "pos", "neg", "positive", "negative"}
_SURE = _SIGNS | {"++", "+++", "pass", "fail", "yes", "no", "true", "false", "present", "absent", "0", "1"}
_UNSURE_SIGN = re.compile(
    r"""(?x)
      [(\[]? [+–−-]? [dvw]{1,2} [+–−-]? [)\]]?  # d, v, +w: it differs, varies or is weak
    | [(\[] [+–−-] [)\]]                        # (+)
    | [+–−-] ([*†‡]+|[a-z])                     # a sign with a footnote
    | n\.?[dtr]\.?                              # not determined, tested or recorded
    | \+- | -\+ | [*.] | weak | delayed | both
    """
)
_DELAYED = ("[+]", "[-]")  # which would pass for lists of one state
_VAGUE = re.compile(r'["*±∓]|.*[?？]')  # a ditto mark, a star, ±, or a word with a question mark
_LOOSE_LIST = re.compile(r" ?[,;] ?| or |(?<=[^\W\d]{3}) ?/ ?(?=[^\W\d]{3})", re.IGNORECASE)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|\d\d?-{_MONTH}|{_MONTH}-\d\d", re.IGNORECASE)
_DAY_NUMBERS = range(36_526, 55_000)  # the years 2000 to 2050, as spreadsheets count days


def typed_tests(schema: Schema) -> list[States]:
    """Return the tests of typed cells for which no option says that every value is a state."""
    return [test for test in schema.states.values() if test.rules.way in ("", "lists") and test.is_typed]


def cells_with(test: States, names: Iterable[str]) -> list[FoundCell]:
    """Return the cells that hold one of these states alone, unless an option gave them their meaning."""
    chosen = {(test.names.index(name),) for name in names}
    if not chosen:
        return []
    cells = (FoundCell(test.column, value) for value, states in enumerate(test.cells) if states in chosen)
    return [cell for cell in cells if cell.text and fold(cell.text) not in test.rules.means]


def unknown_or_state(schema: Schema, found: Found, cause: str) -> list[Doubt]:
    if not found:
        return []
    choices = [as_unknown(schema, found), choose("as a state of its own", states=columns_of(schema, found))]
    return one_doubt(schema, found, cause, choices)


def loose_lists(schema: Schema) -> list[Doubt]:
    """Doubt a cell such as "red, brown" or "red or brown", where a part is a state of its column too."""
    found = [cell for test in typed_tests(schema) if not test.rules.way for cell in _loose_lists(schema, test)[:1]]
    names = columns_of(schema, found)
    choices = [
        choose("let a row show any one of them", lists=names),
        choose("keep each cell whole", states=names),
        choose("make each part a test of its own", signs=names),
    ]
    doubts = one_doubt(schema, found, "may be a list of states, or one state", choices)
    if schema.classes and not schema.classes.rules.way and (found := _loose_lists(schema, schema.classes)):
        whole = choose("take it as written", literal=columns_of(schema, found))
        doubts += one_doubt(schema, found, "looks like a list, and a row has one class", [whole], "class column")
    return doubts


def _loose_lists(schema: Schema, test: States) -> list[FoundCell]:
    lists = {name: _LOOSE_LIST.split(name) for name in test.names if _LOOSE_LIST.search(name)}
    if not lists:
        return []
    states = {state_key(name) for name in test.names}
    in_lists = Counter(state_key(part) for parts in lists.values() for part in set(parts))
    loose = []
    for name, parts in lists.items():
        known = [part for part in parts if state_key(part) in states or in_lists[state_key(part)] > 1]
        is_decimal = "decimal" in schema.options and is_number(name)
        is_enough = len(known) == len(parts) if is_number(name) else bool(known)  # 1,5 may be one and a half
        if all(parts) and not is_decimal and is_enough:
            loose.append(name)
    return cells_with(test, loose)


def split_remark(name: str) -> tuple[str, str]:
    """Return "red" and "when young" for "red (when young)"; and any other state with no remark."""
    match = re.fullmatch(r"([^()]+?) ?\(([^()]+)\)", name)
    return (match[1], match[2]) if match else (name, "")


def unsure_states(schema: Schema) -> list[Doubt]:
    """Doubt the words and signs that usually say that an answer varies or is not known."""
    has_signs = any(name.casefold() in _SIGNS for test in schema.states.values() for name in test.names)
    found = []
    for test in typed_tests(schema):
        names = test.names[:MOST_STATES]
        unsure = [name for name in names if _is_vague(name)]
        if len(names) >= MANY_STATES:
            unsure += [name for name in names if suggests(name, "several")]
        if _is_two_way(names, has_signs):
            unsure += [name for name in names if _is_unsure_sign(name)]
            found += [
                FoundCell(test.column, value)
                for value, cell in enumerate(test.column.values)
                if cell in _DELAYED and test.cells[value]
            ]
        elif _has_dash_among_words(names):
            unsure += DASHES.intersection(names)
        letters = [name for name in names if len(split_remark(name)[0]) == 1 and name[0].isalpha()]
        if has_signs and len(letters) == 1 and letters[0][0] in "dvV":  # it varies, here among words as among signs
            unsure += letters
        folded = {name.casefold() for name in names}
        unsure += [name for name in names if _without_hedge(name).casefold() in folded - {name.casefold()}]
        found += cells_with(test, unsure)
    return unknown_or_state(schema, found, "seems to say that the answer varies or is not known")


def _is_vague(name: str) -> bool:
    return bool(_VAGUE.fullmatch(name)) or (len(name) > 1 and not is_number(name) and suggests(name, "varies"))


def _is_unsure_sign(name: str) -> bool:
    return bool(_UNSURE_SIGN.fullmatch(name.casefold())) or (len(name.split()) == 1 and suggests(name, "hedge"))


def _is_two_way(names: Sequence[str], signs_elsewhere: bool) -> bool:
    """Tell whether the test is one of yes and no, but for signs such as d, v and (+)."""
    others = {name.casefold() for name in names if not (_is_unsure_sign(name) or _is_vague(name))}
    if {"Y", "N"} <= set(names):  # in small letters they may be yellow and brown, beside w for white
        others = others - {"y", "n"} | {"yes"}
    return others <= _SURE and (bool(others) or signs_elsewhere)


def _has_dash_among_words(names: Sequence[str]) -> bool:
    """A dash is an ordinary state only as the no to some yes."""
    words = {name.casefold() for name in names} - DASHES
    return len(words) > 1 and not any(word.startswith(("+", "(+")) for word in words) and not words <= YES_WORDS


def _without_hedge(name: str) -> str:
    """Return "red" for "usually red", "red (rarely grey)" and "red*"; and any other state as it is."""
    first, _, rest = name.partition(" ")
    if rest and suggests(first, "hedge"):
        return rest
    bare, remark = split_remark(name)
    return bare if remark and suggests(remark, "hedge") else re.sub(r"(?<=\w\w)[*†‡]+$", "", name)


def dates_among_numbers(schema: Schema) -> list[Doubt]:
    """Doubt what a spreadsheet makes of 3-5 or 1/2: a date, or the number of its day."""
    found = []
    for test in typed_tests(schema):
        if any(map(is_number, test.names[:MOST_STATES])):
            found += cells_with(test, filter(_DATE.fullmatch, test.names))
    cause = "is a date among numbers, as when a spreadsheet has changed 3-5 or 1/2, and is best typed again as text"
    doubts = unknown_or_state(schema, found, cause)
    if days := [cell for measured in schema.measured.values() for cell in _day_numbers(measured)]:
        cause = "looks like the day that a spreadsheet made of a range such as 5-7, and is best typed again as text"
        doubts += one_doubt(schema, days, cause, [as_unknown(schema, days)])
    return doubts


def _day_numbers(test: Measured) -> list[FoundCell]:
    """Return the cells that are numbers of days, if the others are at most 100 and some of those are ranges."""
    days = {
        value
        for value, cell in enumerate(test.column.values)
        if isinstance(cell, str) and len(cell) == 5 and cell.isdecimal() and int(cell) in _DAY_NUMBERS
    }
    if not days:
        return []
    rest = [one for value, ranges in enumerate(test.ranges) if value not in days for one in ranges or ()]
    if any(low < high for low, high in rest) and all(high <= 100 for _, high in rest):
        return [FoundCell(test.column, value) for value in sorted(days) if test.ranges[value]]
    return []
