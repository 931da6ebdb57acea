"""What the doubts about columns share: a suspicion, and the choices that follow from it."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Literal, NamedTuple

from gicsolve._io.advice import Choice, Doubt, choose
from gicsolve._io.grid import text_of
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_either_style
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import suggests
from gicsolve._text.wording import quoted

ROWS_TO_DOUBT = 8  # with fewer rows, a test that gives each its own state is no surprise
FEWEST_OWN_VALUES = 5  # rows that a test seldom tells all apart, where the other tests have few states
MOST_SLIPS = 0.05  # the proportion of rows that may break a pattern
_NUMBERED = re.compile(r"(.*?)[ _.#-]*\(?(\d+|\b[A-Za-z])\)?")

_USES = {"name": "name the rows by it", "class": "make it the class", "prior": "weigh the rows by it"}


class Suspicion(NamedTuple):
    """What a column seems to be instead of a test, and why."""

    role: Literal["name", "class", "group", "prior", "costs", "remarks"]
    why: str


HEADED_AS_CLASS = Suspicion("class", "is headed like what is to be found")
HEADED_AS_GROUP = Suspicion("group", "is headed like a group that the rows belong to")


def unsettled_tests(schema: Schema) -> list[int]:
    """Return the columns that would be asked though no option names them."""
    if schema.body.declared and schema.body.names is not None:
        return []  # the format keeps names and remarks apart from its characters
    return [index for index in schema.columns.asked() if not schema.columns.is_named(index)]


def stem_of(name: str) -> str | None:
    """Return a name such as "Sign 2" without its number, or None if it has none."""
    numbered = _NUMBERED.fullmatch(name)
    return fold(numbered[1]) if numbered else None


def numbers_in(column: Column) -> list[Fraction]:
    """Return each distinct cell's number, with 0 for a blank; or nothing, unless all are numbers or percentages."""
    numbers = []
    for text in map(text_of, column.values):
        number = Fraction(0) if text in ("", "?") else read_either_style(text.removesuffix("%").strip())
        if number is None:
            return []
        numbers.append(number)
    return numbers


def no_test_doubts(schema: Schema, suspicions: dict[int, Suspicion]) -> list[Doubt]:
    """Return a doubt for each column. Only the first of its kind is advised as the name, the class or the prior."""
    free = {"name", "class", "prior"} - schema.columns.single.keys()
    if "priors" in schema.options or "fault_free" in schema.options:
        free.discard("prior")
    if "name_column" in schema.options or schema.has_names:
        free.discard("name")
    doubts = []
    for index in sorted(suspicions, key=lambda index: (schema.columns.all[index].is_numeric, index)):  # words name best
        doubts.append(_no_test(schema, index, suspicions[index], free))
        free.discard(suspicions[index].role)
    return doubts


def _no_test(schema: Schema, index: int, suspicion: Suspicion, free_roles: set[str]) -> Doubt:
    column, role = schema.columns.all[index], suspicion.role
    if column.blanks or "?" in column.values:  # every row needs a class and a prior
        free_roles = free_roles - {"class", "prior"}
    if role == "class" and role not in free_roles and suggests(column.heading, "name"):
        role = "name"

    def use_as(role: str) -> list[Choice]:
        return [Choice(_USES[role], {f"{role}_column": column.name})] if role in free_roles else []

    choices = [*use_as(role), choose("leave it out", ignore=[column.name])]
    may_replace = "replacement" not in schema.columns.single and not schema.options.get("fault_free")
    if may_replace and role in ("costs", "prior", "remarks") and suggests(column.heading, "swaps"):
        choices.insert(0, choose("let parts be swapped on trial at these costs", replace_column=column.name))
    # Rows that have a cost, or only a number, are as likely to be tests.
    turn = None
    if schema.body.header is None and not schema.options.get("transpose") and schema.rows.other("header"):
        if role == "costs" and not suggests(column.heading, "swaps"):
            turn = choose("read the rows as tests at these costs", transpose=True, cost_row=column.name)
        elif role == "name" and role in free_roles and column.is_numeric and not column.heading:
            turn = choose("read the rows as numbered tests", transpose=True)
    if turn:
        choices.insert(1, turn)
    if role in ("group", "prior"):
        choices += use_as("class")
    elif role == "class":
        choices += use_as("prior" if column.is_numeric else "name")
    way = "thresholds" if index in schema.measured else "states"
    choices.append(Choice("ask it as a test", {way: [column.name]}))
    return Doubt(schema.body.place, f"{quoted(column.name)} {suspicion.why}", choices, even=turn is not None)
