"""Doubts whether columns list each row's signs, such as the symptoms of a disease."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.grid import text_of
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_span
from gicsolve._io.tables.cell_advice import FoundCell, as_unknown, column_names, one_doubt, with_meanings
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import CellRules
from gicsolve._io.tables.vocabulary import month_of, suggests
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .suspicions import Suspicion, heading_stem, no_test_doubts, unsettled_tests

MOST_STATES = 12  # that the lists of one test are likely to draw on
FEW_STATES = 4  # so few that none may stand alone, by chance
_LIST_OF_CODES = re.compile(r"\d{1,2}([,;] ?\d{1,2}){2,}")  # which is no number, with any decimal mark
MOST_BESIDE_SIGNS = 6  # other columns, in a table that is mainly one of signs


def _columns_of_words(schema: Schema) -> list[Column]:
    columns = (schema.columns.all[index] for index in unsettled_tests(schema) if index in schema.states)
    return [column for column in columns if not column.is_yes_or_no and not column.is_numeric]


def signs_in_slots(schema: Schema) -> list[Doubt]:
    """Doubt numbered columns that share their words, though no row has one twice."""
    doubts = []
    for stem, group in groupby(_columns_of_words(schema), key=heading_stem):
        slots = list(group)
        if stem and stem != "x" and len(slots) > 1 and _are_slots(slots):
            names = column_names(schema, slots)
            choices = [choose("make each sign a test", signs=names), choose("ask each column", states=names)]
            cause = f"{some([slot.name for slot in slots])} seem to list each row's signs, in no fixed order"
            doubts.append(Doubt(schema.body.place, cause, choices))
    return doubts


def signs_in_lists(schema: Schema) -> list[Doubt]:
    """Doubt a column of lists that is headed as signs, that is the only test, or whose items come only in lists."""
    doubts: list[Doubt] = []
    is_only_test = len(schema.columns.asked()) == 1
    measured = [schema.columns.all[index] for index in unsettled_tests(schema) if index in schema.measured]
    numbered = [column for column in measured if any(map(_LIST_OF_CODES.fullmatch, column.words[:100]))]
    for column in _columns_of_words(schema) + numbered:
        sample = column.words[:100]
        lists = [word for word in sample if re.search("[,;|、，]", word)]
        is_either = any("|" in word or word[0] in "[{" for word in lists)
        stands_alone = is_only_test and not is_either
        is_headed = 5 * len(lists) >= len(sample) and suggests(column.name, "signs")
        is_likely = is_headed or (stands_alone and 2 * len(lists) > len(sample))
        follows_signs = bool(doubts) or "signs" in schema.options  # as a list of remedies does
        if len(sample) > 2 and (is_likely or (not follows_signs and _items_go_together(column))):
            choices = [
                choose("make each sign a test", signs=[column.name]),
                choose("let a row show any one of them", lists=[column.name]),
                choose("keep each cell whole", states=[column.name]),
            ]
            cause = f"{quoted(column.name)} seems to list signs that each row shows all together"
            doubts.append(Doubt(schema.body.place, cause, choices, even=not is_likely))
    return doubts


def _items_go_together(column: Column) -> bool:
    """Tell whether the cells list what a row has, and not the states of which it shows one.

    States are few, and most of them also stand alone in some row. Signs are many, and nearly always in company.
    """
    cells = zip(map(text_of, column.values[:1000]), column.counts, strict=False)
    rows = [(_items(text), count) for text, count in cells if text not in ("", "?")]
    filled = sum(count for _, count in rows)
    if 3 * sum(count for items, count in rows if len(items) > 1) <= 2 * filled:
        return False
    every = set().union(*(items for items, _ in rows))
    alone = set().union(*(items for items, _ in rows if len(items) == 1))
    on_a_scale = [item for item in every if read_span(item) or month_of(item) is not None]
    are_many = len(every) > FEW_STATES and (not alone or len(every) > min(MOST_STATES, filled))
    return are_many and 3 * len(alone) < len(every) and 2 * len(on_a_scale) < len(every)


def _items(text: str) -> set[str]:
    return {fold(item).strip("'\"") for item in re.split("[,;|、，]", text.strip("[]{}"))} - {""}


def unsure_signs(schema: Schema) -> list[Doubt]:
    """Doubt a cell such as "unknown" among lists of signs, which would become a sign."""
    found = []
    for column, role in zip(schema.columns.all, schema.columns.roles, strict=True):
        if role == "signs":
            rules = CellRules.of(column, schema.options)
            cells = (FoundCell(column, value) for value in range(len(column.values)))
            unsure = [cell for cell in cells if suggests(cell.text, "varies")]
            found += [cell for cell in unsure if fold(cell.text) not in rules.unknown | rules.means.keys()]
    if not found:
        return []
    as_sign = with_meanings(schema, "as a sign", [(cell, cell.text) for cell in found])
    return one_doubt(schema, found, "seems to say that the signs are not known", [as_unknown(schema, found), as_sign])


def one_sign_to_a_row(schema: Schema) -> list[Doubt]:
    """Doubt a table whose only test holds signs, and in which a candidate has a row for each of them."""
    single, tests = schema.columns.single, _columns_of_words(schema)
    index = single.get("class", single.get("name"))
    if index is None or len(schema.columns.asked()) > 1 or not tests or not suggests(tests[0].name, "signs"):
        return []
    if schema.columns.all[index].differs_in(6):
        return []
    cause = (
        f"each row seems to give one of a candidate's signs; write each candidate's signs in one cell, and add "
        f"{option('signs', tests[0].name)}; or if a candidate shows just one, add {option('states', tests[0].name)}"
    )
    return [Doubt(schema.body.place, cause)]


def columns_after_signs(schema: Schema) -> list[Doubt]:
    """Doubt the columns that follow the signs, where a table says what to conclude or to do."""
    roles = schema.columns.roles
    last = max((index for index, role in enumerate(roles) if role == "signs"), default=len(roles))
    after = [index for index in unsettled_tests(schema) if index > last]
    if sum(index < len(schema.rows.columns) for index in schema.columns.asked()) > MOST_BESIDE_SIGNS:
        return []  # then the signs are just one of the tests
    suspicion = Suspicion("group", "follows the lists of signs, as advice or a label does")
    return no_test_doubts(schema, dict.fromkeys(after, suspicion))


def _are_slots(slots: Sequence[Column]) -> bool:
    holders = Counter(fold(word) for slot in slots for word in slot.words)
    shared = [word for word, count in holders.items() if count > 1]
    if len(holders) <= max(2, len(slots)):
        return False
    if not suggests(slots[0].name, "signs") and (4 * len(shared) < len(holders) or len(slots[0].codes) < 5):
        return False
    rows = [[word for word in row if word not in ("", "?", "-")] for row in zip(*map(Column.texts, slots), strict=True)]
    return 20 * sum(len(set(row)) < len(row) for row in rows) <= len(rows)
