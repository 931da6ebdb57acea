"""Tests that are spread over several columns: the two ends of a range, and lists of signs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from gicsolve._io.grid import Cell, Declared, Grid, text_of
from gicsolve._io.names import Finder, fold
from gicsolve._io.numerals import symbol_in
from gicsolve._io.reading import Reading
from gicsolve._io.units import Stated, shared_unit
from gicsolve._model.errors import InputError
from gicsolve._model.queries import make_unique
from gicsolve._model.sizes import check_size
from gicsolve._model.spelling import option
from gicsolve._text.wording import DASHES, quoted

from .column import Column
from .states import CellRules, is_not_available, state_key

_YES_OR_NO = Declared(states=("yes", "no"), offer_all=True)
_SIGN = re.compile(r"(?:\([^()]*\)|[^,;|、，；])+")  # up to a separator that stands outside brackets
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+|\W|_")


def join_ranges(body: Grid, columns: Sequence[Column], options: Reading) -> tuple[list[Column], dict[int, int]]:
    """Return the columns with each range in the place of its minimum; and for each maximum, that place."""
    finder = Finder([column.name for column in columns], "column", body.place, positions=True)
    ends = [finder.one(name, "ranges") for name in finder.split(options.get("ranges"))]
    if len(ends) % 2 or len(set(ends)) < len(ends):
        cause = "expected pairs of different columns, each a minimum and then its maximum"
        raise InputError(cause, place=f"{body.place}: {option('ranges')}")
    joined = list(columns)
    taken = set(finder.names)
    for low, high in zip(ends[::2], ends[1::2], strict=True):
        minimum, maximum = columns[low], columns[high]
        shared_unit((Stated(end.name, symbol_in(end.name)) for end in (minimum, maximum)), "two ends", body.place)
        name = shared_heading(minimum.name, maximum.name)
        if not name or name in taken:
            name = f"{minimum.name} to {maximum.name}"
        taken.add(name)
        rules = CellRules.of(minimum, options), CellRules.of(maximum, options)
        cells = [_range(pair, rules) for pair in zip(minimum.texts(), maximum.texts(), strict=True)]
        joined[low] = replace(Column.of(name, cells), heading=name, cost=minimum.cost or maximum.cost)
    return joined, dict(zip(ends[1::2], ends[::2], strict=True))


def shared_heading(first: str, second: str) -> str:
    """Return the words that two headings have in common.

    >>> shared_heading("Leaf min (mm)", "Leaf max (mm)"), shared_heading("minWing", "maxWing")
    ('Leaf (mm)', 'Wing')
    """
    others = set(_WORD.findall(second))
    shared = "".join(word for word in _WORD.findall(first) if word in others)
    return re.sub(r"([ _.-])[ _.-]+", r"\1", shared.replace("()", "")).strip(" _.-,:")


def _range(ends: tuple[str, ...], rules: tuple[CellRules, CellRules]) -> Cell:
    """A range that lacks an end is unknown."""
    low, high = (own.meaning(end) for end, own in zip(ends, rules, strict=True))
    if fold(low) in rules[0].unknown or fold(high) in rules[1].unknown or bool(low) != bool(high):
        return None
    if low == high or is_not_available(low):
        return low
    return high if is_not_available(high) else f"{low} to {high}"


def sign_columns(lists: Sequence[Column], options: Reading, place: str) -> list[Column]:
    """Return a column of yes and no for each sign that these columns list.

    A row with an unknown cell may show any sign that it does not list. A blank, a dash or NA lists nothing.
    """
    if not lists:
        return []
    count = lists[0].row_count
    names: dict[object, str] = {}
    holders: dict[object, set[int]] = {}
    open_rows = set()
    for column in lists:
        if column.cost:
            cause = f"{quoted(column.name)} lists signs, so it has no cost; price the signs with {option('costs')}"
            raise InputError(cause, place=place)
        rules = CellRules.of(column, options, "lists")
        signs_by_value = [_signs(cell, rules) for cell in column.values]
        for row, value in enumerate(column.codes.tolist()):
            for sign in signs_by_value[value]:
                if fold(sign) in rules.unknown:
                    open_rows.add(row)
                else:
                    names.setdefault(state_key(sign), sign)
                    holders.setdefault(state_key(sign), set()).add(row)
    check_size(count, len(names), place)
    otherwise = [None if row in open_rows else ("no",) for row in range(count)]
    return [
        Column.of(name, [("yes",) if row in rows else otherwise[row] for row in range(count)], _YES_OR_NO)
        for name, rows in zip(make_unique(names.values()), holders.values(), strict=True)
    ]


def _signs(cell: Cell, rules: CellRules) -> list[str]:
    if isinstance(cell, tuple):
        return list(cell)
    text = rules.meaning(text_of(cell))
    if is_not_available(text):
        return ["?"] if rules.na == "unknown" else []
    return [rules.meaning(sign) for sign in split_signs(text)]


def split_signs(text: str) -> list[str]:
    """Return the items of a cell that lists signs.

    >>> split_signs("fever (high, sudden); cough, -")
    ['fever (high, sudden)', 'cough']
    """
    signs = (sign.strip(" '\"") for sign in _SIGN.findall(text.strip("[]{}")))
    return [sign for sign in signs if sign and sign not in DASHES]
