"""Doubts about columns of remarks, in any language: a test has a few states, whereas free text never stops varying."""

from __future__ import annotations

from collections import Counter

from gicsolve._io.advice import Doubt
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_span
from gicsolve._io.tables.column import LARGE_SAMPLE, Column
from gicsolve._io.tables.joins import split_signs
from gicsolve._io.tables.proportions import most
from gicsolve._io.tables.schema import Schema

from .labels import label_of_examples
from .suspicions import ROWS_TO_DOUBT, Suspicion, no_test_doubts, unsettled_tests

SENTENCE = 4  # words in an item that are seldom a state
MOST_OWN_ITEMS = 100  # that only one row has, in a test of any number of rows
OWN_WORDS = 0.9  # per row, in items that no other row has; a test has far fewer


def free_text(schema: Schema) -> list[Doubt]:
    columns, tests = schema.columns.all, unsettled_tests(schema)
    if schema.options.get("name_column") is False:  # the user has said that the first column is a test
        tests = [index for index in tests if index > 0]
    found = [index for index in tests if _is_free_text(columns[index])]
    if found and found[-1] == schema.columns.asked()[-1]:
        last = columns[found[-1]]
        if last.variety < 0.5 and not last.blanks and label_of_examples(schema):
            found.pop()  # long labels that come again and again have a doubt of their own
    suspicion = Suspicion("remarks", "holds too many different wordings for a test, as remarks do")
    return no_test_doubts(schema, dict.fromkeys(found, suspicion))


def among_remarks(schema: Schema) -> list[Doubt]:
    """Doubt a column that two ignored ones of free text cut off from the other tests, such as a picture's licence."""
    columns, roles = schema.columns.all, schema.columns.roles

    def is_remark(index: int) -> bool:
        return 0 <= index < len(roles) and roles[index] == "ignored" and _is_free_text(columns[index])

    between = [index for index in unsettled_tests(schema) if is_remark(index - 1) and is_remark(index + 1)]
    found = [index for index in between if _holds_words(columns[index])]
    if len(schema.columns.asked()) - len(found) < 3:
        return []
    return no_test_doubts(schema, dict.fromkeys(found, Suspicion("remarks", "stands between two columns of remarks")))


def holds_sentences(column: Column) -> bool:
    """Tell whether most items are long, so that the commas part clauses and not signs."""
    items = {item for word in column.sample for item in split_signs(word)}
    return most(_length(item) >= SENTENCE for item in items)


def _holds_words(column: Column) -> bool:
    return not column.is_numeric and not column.is_yes_or_no and not most(map(read_span, column.sample))


def _is_free_text(column: Column) -> bool:
    """Tell whether there are many sentences, or whether one more row would likely bring new words.

    The items that occur in one row alone show how much that is new each row brings.
    """
    if len(column.words) < ROWS_TO_DOUBT or not _holds_words(column):
        return False
    if holds_sentences(column):
        return True
    counts = column.word_counts[:LARGE_SAMPLE]
    rows_with: Counter[str] = Counter()
    for word, count in zip(column.words, counts, strict=False):
        rows_with.update(dict.fromkeys(map(fold, split_signs(word)), count))
    own = [item for item, count in rows_with.items() if count == 1]
    if len(own) > MOST_OWN_ITEMS:
        return True
    return len(own) >= ROWS_TO_DOUBT and sum(map(_length, own)) / sum(counts) >= OWN_WORDS


def _length(item: str) -> int:
    """Count the words. Signs and numbers are none, but an item has at least one."""
    return max(1, sum(any(map(str.isalpha, word)) for word in item.split()))
