"""The role of each column. An option gives it outright; every other column is a test, but for a first one of names."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, TypeAlias

from gicsolve._io.grid import Grid, text_of
from gicsolve._io.names import Finder, Names, fold
from gicsolve._io.numerals import read_fraction, read_span
from gicsolve._io.reading import OPTIONS, Reading
from gicsolve._model.errors import InputError
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted

from .column import Column
from .guesses import Guesses
from .joins import join_ranges, sign_columns
from .measurements import measurement_evidence

Role: TypeAlias = Literal[
    "name",
    "class",
    "prior",
    "image",  # the names of each row's pictures
    "replacement",  # what it costs to replace the part that a row stands for
    "states",  # a test whose cells are states
    "percent",  # a test whose cells are shares of positives
    "thresholds",  # a measurement, asked as "at most t?"
    "once",  # a measurement, answered with a range
    "signs",  # a list of signs, each of which has a column of its own at the end
    "maximum",  # the upper end of the range in another column
    "ignored",
    "empty",
    "text",  # a character that its format declares as free text
]
ASKED = ("states", "percent", "thresholds", "once")  # the roles that become tests
ONE_COLUMN: dict[str, Role] = {
    "name_column": "name",
    "class_column": "class",
    "prior_column": "prior",
    "image_column": "image",
    "replace_column": "replacement",
}
COLUMN_LISTS = tuple(key for key, declared in OPTIONS.items() if declared.about.metavar in ("COL,...", "MIN,MAX,..."))
_WAYS_TO_READ: dict[str, Role] = {  # the options that say how to read a test, and the role that each gives it
    "thresholds": "thresholds",
    "once": "once",
    "states": "states",
    "lists": "states",
    "literal": "states",
    "signs": "signs",
}
_GO_TOGETHER = {("states", "lists"), ("states", "literal"), ("thresholds", "lists")}
_UNKNOWN_OR_LIST = re.compile(r"\?|\[.*,.*\]")


@dataclass(frozen=True)
class Columns:
    """The columns of a table, each with its role."""

    all: list[Column]
    roles: list[Role]
    single: dict[str, int]  # the column of each role in ONE_COLUMN that is in use; one column may have several
    named: dict[str, set[int]]  # the columns that each option in COLUMN_LISTS names
    by_wildcard: set[int]  # those that the options reach only through a wildcard
    seem_measured: set[int]  # those that are taken for measurements by their cells or their format alone

    def asked(self) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in ASKED]

    def way_to_read(self, index: int) -> str:
        """Return the option that says how to read the column's cells, if there is one."""
        return next((way for way in ("literal", "lists", "states") if index in self.named[way]), "")

    def is_settled(self, index: int) -> bool:
        """Tell whether an option says what the column is. `tests` says only that it is some kind of test."""
        return any(index in self.named[key] for key in (*_WAYS_TO_READ, "ranges"))

    def is_named(self, index: int) -> bool:
        """Tell whether an option calls the column a test by its own name or position. A wildcard may catch anything."""
        return index not in self.by_wildcard and (self.is_settled(index) or index in self.named["tests"])


def assign_columns(body: Grid, columns: list[Column], options: Reading, guesses: Guesses) -> Columns:
    columns, maxima = join_ranges(body, columns, options)
    finder = Finder([column.name for column in columns], "column", body.place, positions=True)
    named = _named_columns(finder, options, maxima)
    given: Mapping[str, Any] = options
    single: dict[str, int] = {
        role: finder.one(given[key], key) for key, role in ONE_COLUMN.items() if given.get(key, False) is not False
    }
    wanted = set().union(*(named[key] for key in COLUMN_LISTS if key != "ignore"))
    spelled_out = named["ranges"].union(*(_without_wildcards(finder, given.get(key), key) for key in COLUMN_LISTS))
    if "name_column" not in options:
        free = set(range(len(columns))) - spelled_out - named["ignore"] - set(single.values())
        first = _first_names(body, columns)
        for index in guesses.decide_columns("names", free, lambda index: index == first):
            single["name"] = index

    roles: dict[int, Role] = {}  # the first role that a column gets is the one that it keeps
    for role in ONE_COLUMN.values():
        if role in single:
            roles.setdefault(single[role], role)
    for index, column in enumerate(columns):
        needs_naming = "tests" in options or (column.declared is not None and column.declared.excluded)
        if index in maxima:
            roles.setdefault(index, "maximum")
        elif index in named["ignore"] or (needs_naming and index not in wanted):
            roles.setdefault(index, "ignored")
        elif column.declared and column.declared.kind == "text":
            roles.setdefault(index, "text")
        elif column.is_empty:
            roles.setdefault(index, "empty")
    for way, role in _WAYS_TO_READ.items():
        for index in named[way]:
            roles.setdefault(index, role)

    rest = set(range(len(columns))) - roles.keys()
    measured = {index for index in rest if columns[index].is_declared_measurement or index in named["ranges"]}
    rest -= measured
    if options.keys() & {"percent", "chances"}:
        shares = guesses.decide_columns("percentages", rest, lambda index: _holds_shares(columns[index], options))
        roles |= dict.fromkeys(shares, "percent")
        rest -= shares
    measured |= guesses.decide_columns("measurements", rest, lambda index: measurement_evidence(columns[index]))
    how = options.get("measurements") or "thresholds"
    roles |= dict.fromkeys(measured, "ignored" if how == "ignore" else how)
    in_order = [roles.get(index, "states") for index in range(len(columns))]
    for column, role in zip(columns, in_order, strict=True):
        if role == "states" and column.is_declared_measurement:
            cause = f"{quoted(column.name)} is declared as a measurement, so its ranges cannot be states"
            raise InputError(cause, place=body.place)

    lists = [column for column, role in zip(columns, in_order, strict=True) if role == "signs"]
    for column in sign_columns(lists, options, body.place):
        named["signs"].add(len(columns))
        in_order.append("states")
        columns.append(column)
    return Columns(columns, in_order, single, named, by_wildcard=wanted - spelled_out, seem_measured=measured)


def _without_wildcards(finder: Finder, names: Names | None, key: str) -> set[int]:
    """Return the columns that an option lists by their own names or positions."""
    if key == "ranges":
        return set()
    plain = [name for name in finder.split(names) if finder.get(name) is not None or not re.search("[*?]", str(name))]
    return set(finder.many(plain, key))


def _named_columns(finder: Finder, options: Mapping[str, Any], maxima: Mapping[int, int]) -> dict[str, set[int]]:
    """Return the columns that each option names. The column of a maximum stands for its whole range."""
    named = {"ranges": set(maxima.values())}
    for key in COLUMN_LISTS:
        if key != "ranges":
            named[key] = {maxima.get(index, index) for index in finder.many(options.get(key), key)}
    for first, second in combinations(_WAYS_TO_READ, 2):
        both = named[first] & named[second]
        if both and (first, second) not in _GO_TOGETHER:
            cause = f"{quoted(finder.names[min(both)])} is under both {option(first)} and {option(second)}"
            raise InputError(cause, place=finder.place)
    return named


def _first_names(body: Grid, columns: Sequence[Column]) -> int:
    """Return the first column, past any empty margin, if it holds names; and otherwise -1."""
    index = next((index for index, column in enumerate(columns) if column.heading or not column.is_empty), 0)
    first = columns[index]
    if (body.names is not None and not body.weak_names) or first.is_numeric or first.variety < 0.9:
        return -1
    if {fold(text_of(cell)) for cell in first.values} in ({"yes", "no"}, {"true", "false"}):
        return -1
    for cell in first.values:
        if not isinstance(cell, str) or _UNKNOWN_OR_LIST.fullmatch(cell):
            return -1  # names are never unknown, and never lists
    return index


def _holds_shares(column: Column, options: Reading) -> bool:
    if any(map(read_span, column.words)):
        return True
    return "chances" in options and any(read_fraction(word) is not None for word in column.words)
