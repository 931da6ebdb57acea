"""Doubts whether columns list each row's signs, such as the symptoms of a disease."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_span
from gicsolve._io.tables.cell_advice import FoundCell, as_unknown, column_names, one_doubt, with_meanings
from gicsolve._io.tables.column import LARGE_SAMPLE, Column
from gicsolve._io.tables.joins import split_signs
from gicsolve._io.tables.proportions import proportion
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.states import CellRules
from gicsolve._io.tables.vocabulary import month_of, suggests
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .free_text import holds_sentences
from .suspicions import MOST_SLIPS, Suspicion, no_test_doubts, stem_of, unsettled_tests

MOST_STATES = 12  # that the lists of one test are likely to draw on
FEW_STATES = 4  # so few that none may stand alone, by chance
MOST_BESIDE_SIGNS = 6  # other columns, in a table that is mainly one of signs
_LIST_OF_CODES = re.compile(r"\d{1,2}([,;] ?\d{1,2}){2,}")  # which is no number, with any decimal mark


def _columns_of_words(schema: Schema) -> list[Column]:
    columns = (schema.columns.all[index] for index in unsettled_tests(schema) if index in schema.states)
    return [column for column in columns if not column.is_yes_or_no and not column.is_numeric]


def signs_in_slots(schema: Schema) -> list[Doubt]:
    """Doubt numbered columns that share their words, though no row has one twice."""
    doubts = []
    for stem, group in groupby(_columns_of_words(schema), key=lambda column: stem_of(column.name)):
        slots = list(group)
        if stem and stem != "x" and len(slots) > 1 and _are_slots(slots):  # x1, x2 stand for missing headings
            names = column_names(schema, slots)
            choices = [choose("make each sign a test", signs=names), choose("ask each column", states=names)]
            cause = f"{some([slot.name for slot in slots])} seem to list each row's signs, in no fixed order"
            doubts.append(Doubt(schema.body.place, cause, choices))
    return doubts


def _are_slots(slots: Sequence[Column]) -> bool:
    holders = Counter(fold(word) for slot in slots for word in slot.words)
    if len(holders) <= max(2, len(slots)):
        return False
    share_words = proportion(count > 1 for count in holders.values()) >= 0.25 and slots[0].row_count >= 5
    if not share_words and not suggests(slots[0].name, "signs"):
        return False
    rows = [[word for word in row if word not in ("", "?", "-")] for row in zip(*map(Column.texts, slots), strict=True)]
    return proportion(len(set(row)) < len(row) for row in rows) <= MOST_SLIPS


def signs_in_lists(schema: Schema) -> list[Doubt]:
    """Doubt a column of lists that is headed as signs, that is the only test, or whose items come only in lists."""
    doubts: list[Doubt] = []
    is_only_test = len(schema.columns.asked()) == 1
    measured = [schema.columns.all[index] for index in unsettled_tests(schema) if index in schema.measured]
    numbered = [column for column in measured if any(map(_LIST_OF_CODES.fullmatch, column.sample))]
    for column in _columns_of_words(schema) + numbered:
        if holds_sentences(column) or suggests(column.heading, "colour"):  # a specimen may show just one of its colours
            continue
        lists = [word for word in column.sample if len(split_signs(word)) > 1]
        listing = len(lists) / len(column.sample)
        is_written_as_either = any("|" in word or word[0] in "[{" for word in lists)
        is_headed = suggests(column.name, "signs") and listing >= 0.2
        is_likely = is_headed or (is_only_test and listing > 0.5 and not is_written_as_either)
        follows_signs = bool(doubts) or "signs" in schema.options  # as a list of remedies does
        if len(column.words) > 2 and (is_likely or (not follows_signs and _items_go_together(column))):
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
    cells = [set(map(fold, split_signs(word))) for word in column.words[:LARGE_SAMPLE]]
    counts = column.word_counts[:LARGE_SAMPLE]
    rows_with_lists = sum(count for items, count in zip(cells, counts, strict=True) if len(items) > 1)
    if rows_with_lists / sum(counts) <= 2 / 3:
        return False
    every = set().union(*cells)
    alone = set().union(*(items for items in cells if len(items) == 1))
    are_many = len(every) > FEW_STATES and (not alone or len(every) > min(MOST_STATES, sum(counts)))
    on_a_scale = proportion(read_span(item) or month_of(item) is not None for item in every)
    return are_many and len(alone) < len(every) / 3 and on_a_scale < 0.5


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
    if schema.columns.all[index].variety >= 0.6:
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
    if len(schema.tests_in_file()) > MOST_BESIDE_SIGNS:
        return []  # then the signs are just one of the tests
    suspicion = Suspicion("group", "follows the lists of signs, as advice or a label does")
    return no_test_doubts(schema, dict.fromkeys(after, suspicion))
