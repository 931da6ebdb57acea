"""Doubts about a table of examples, in which a column gives the answer away: their label, or another opinion on it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import fold
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES
from gicsolve._io.tables.schema import Schema
from gicsolve._text.wording import quoted

from .suspicions import MOST_SLIPS, ROWS_TO_DOUBT, Suspicion, no_test_doubts, stem_of, unsettled_tests

FEWEST_COLUMNS = 4  # of examples with a label; fewer are as likely to be all tests
MANY_EXAMPLES = 100  # rows with codes such as ID17 that are records, and no longer faults or species
MOST_CLASSES = 5  # that a last column may have, and still be a likelier label than a first one with half as many


def label_of_examples(schema: Schema) -> list[Doubt]:
    """Doubt the last or the first test where the rows have no names: such rows are mostly labelled examples."""
    columns, tests, unsettled = schema.columns.all, schema.columns.asked(), unsettled_tests(schema)
    is_decided = "class" in schema.columns.single or schema.options.get("name_column") is False
    if is_decided or len(tests) < FEWEST_COLUMNS or not schema.rows.other("header") or not _are_examples(schema):
        return []
    if schema.columns.is_named(tests[-1]) and tests[-1] in schema.states:
        return []  # the user has looked at the likeliest label
    ends = [index for index in (tests[-1], tests[0]) if index in unsettled and _may_be_label(schema, index)]
    for index in ends:
        if why := _unlike_all_others(schema, index, [other for other in tests if other != index]):
            return no_test_doubts(schema, {index: Suspicion("class", f"{why}, and no column names the rows")})
    ends = [index for index in ends if stem_of(columns[index].name) is None]
    is_table_of_ticks = "name" in schema.columns.single and all(columns[index].is_yes_or_no for index in tests)
    if not ends or len(schema.body.rows) < ROWS_TO_DOUBT or is_table_of_ticks:
        return []
    classes = [len(schema.states[index].names) for index in ends]
    if classes[0] > MOST_CLASSES and classes[-1] <= classes[0] / 2:
        ends.reverse()
    names = [columns[index].name for index in ends]
    choices = [choose(f"make {quoted(name)} the class", class_column=name) for name in names]
    choices.append(choose("ask it as a test", states=names))
    cause = f"no column names the rows, so they seem to be examples, and {quoted(names[0])} their label"
    return [Doubt(schema.body.place, cause, choices)]


def _are_examples(schema: Schema) -> bool:
    """Tell whether the rows have no names, or only numbers such as 7 and X7."""
    if "name" not in schema.columns.single:
        return not schema.has_names
    names = schema.columns.all[schema.columns.single["name"]]
    prefix = r"\D{0,8}" if names.row_count >= MANY_EXAMPLES else "(?:[xed]|ex|row|day)?"
    return all(re.fullmatch(rf"(?i){prefix} ?\d+", word) for word in names.sample)


def _may_be_label(schema: Schema, index: int) -> bool:
    """A label has one sure state in every row, but for a few slips."""
    test = schema.states.get(index)
    if test is None or index in schema.shares or len(test.names) < 2:
        return False
    unsure = max(test.blanks, test.rows_unknown()) + test.rows_with_several()
    return unsure / test.column.row_count <= MOST_SLIPS


def _unlike_all_others(schema: Schema, index: int, others: Sequence[int]) -> str | None:
    columns = schema.columns.all
    stems = {stem_of(columns[other].name) for other in others}
    if len(stems) == 1 and stems.isdisjoint({None, stem_of(columns[index].name)}):
        return "is headed unlike the numbered tests"
    if not columns[index].is_numeric and all(columns[other].is_numeric for other in others):
        return "is the only column of words"
    states = {fold(word) for other in others for word in columns[other].words[:MOST_NUMERIC_STATES]}
    if len(states) <= 3 and states.isdisjoint(map(fold, columns[index].words)):
        return "has other states than the tests"
    return None


def other_labels(schema: Schema) -> list[Doubt]:
    """Doubt a test whose states are the classes, as where a table records what other methods concluded."""
    if schema.classes is None or schema.classes.column.is_numeric:
        return []
    labels = {fold(name) for name in schema.classes.names if len(name) > 1}  # letters are mere codes
    rest = {index: schema.folded_states(index) for index in unsettled_tests(schema)}
    opinions: list[int] = []
    # Two labels may be yes and no, like any test. An opinion may have labels of its own, which others share in turn.
    while found := [index for index, states in rest.items() if len(states & labels) > max(2, len(states) / 2)]:
        opinions += found
        for index in found:
            labels |= {state for state in rest.pop(index) if len(state) > 1}
    suspicion = Suspicion("remarks", "has the classes for its states, as another opinion would")
    return no_test_doubts(schema, dict.fromkeys(opinions, suspicion))
