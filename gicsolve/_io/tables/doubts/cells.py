"""Doubts whether a cell is the one sure state that it would be taken for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import fold
from gicsolve._io.numerals import is_number
from gicsolve._io.tables.cell_advice import Found, FoundCell, as_unknown, columns_of, one_doubt, with_meanings
from gicsolve._io.tables.measurements import Measured
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import States, state_key
from gicsolve._io.tables.vocabulary import MONTHS, month_of, suggests
from gicsolve._text.wording import DASHES, YES_WORDS

MOST_STATES = 200  # of a column whose states are compared with each other
LONGEST_STATE = 3  # words in a part of a compound state; a longer one is a sentence that happens to hold "to"
HABIT = 3  # compound states that show how a column is written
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
# What joins two states: words that always mean a span or a choice; and any word or sign that may.
_THROUGH = re.compile("(?i) (?:to|or|bis|oder|à|ou|tot|till|до|или) ")
_JOINT = re.compile(
    r"(?i) (?:to|and|or|bis|und|oder|à|et|ou|a|y|o|e|tot|en|of|till|och|eller|do|i|lub|до|и|или|atau|dan) "
    r"| ?[-–~～_&+、，・或] ?"
)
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
    match = re.fullmatch(r"(.+?) ?(?:\((.+)\)|(?<=\w\w)[*†‡]+)", name)
    if match and (match[2] is None or suggests(match[2], "hedge")):
        return match[1]
    return name


def states_made_of_others(schema: Schema) -> list[Doubt]:
    """Doubt a state such as "red to brown" beside "red" and "brown", from which it cannot surely be told."""
    meanings: list[tuple[FoundCell, str]] = []
    for test in typed_tests(schema):
        if all(name.isalnum() and name.isascii() for name in test.names):
            continue  # single words join nothing
        made_of = _seasons(test.names[:MOST_STATES]) or _compounds(test.names[:MOST_STATES])
        for value, states in enumerate(test.cells if made_of else ()):
            cell, names = FoundCell(test.column, value), [test.names[state] for state in states or ()]
            if cell.text and fold(cell.text) not in test.rules.means and not made_of.keys().isdisjoint(names):
                parts = (part for name in names for part in made_of.get(name, [name]))
                meanings.append((cell, "|".join(dict.fromkeys(parts))))
    found = [cell for cell, _ in meanings]
    if not found:
        return []
    choices = [
        with_meanings(schema, "let it be any of them", meanings),
        choose("keep it as a state of its own", states=columns_of(schema, found)),
    ]
    return one_doubt(schema, found, "is made of other states of its column, and takes in any that lie between", choices)


def _compounds(names: Sequence[str]) -> dict[str, list[str]]:
    """A word such as "to" joins states if one of them is known. A mere sign or a space does so only if all are."""
    states = {fold(name): name for name in names}
    compounds: dict[str, list[str]] = {}
    for name in names:
        text = name.strip("[]")
        by_any_joint = _JOINT.split(text) if _JOINT.search(text) else text.split()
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
    """In a column of months, return the months of each span such as "may-jul"."""
    months_of: dict[str, list[int]] = {}
    for name in names:
        parts = _JOINT.split(name)
        months = [month for month in map(month_of, parts) if month is not None]
        if len(months) == len(parts) <= 2:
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
