"""Doubts whether a column is a test, by its own heading and cells: it may name, label, annotate or weigh the rows.

These matter most, since the search always prefers the column that should not be a test.
"""

from __future__ import annotations

import re
from fractions import Fraction
from statistics import fmean

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.grid import text_of
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_span
from gicsolve._io.tables.column import LARGE_SAMPLE, Column
from gicsolve._io.tables.joins import split_signs
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES
from gicsolve._io.tables.proportions import counts_up, most
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import suggests
from gicsolve._text.wording import quoted

from .headings import is_wordy, suspicion_by_heading
from .numbers import share_columns
from .suspicions import FEWEST_OWN_VALUES, ROWS_TO_DOUBT, Suspicion, no_test_doubts, numbers_in, unsettled_tests

PHRASE = 2.5  # words in a cell, on average, that are seldom a state if no cell comes again
FEWEST_WORDS = 8  # in a whole column, below which its phrases show nothing
ROUNDING = Fraction(1, 50)  # by which rounded chances may miss their sum
_HIGHER_TAXON = re.compile(r"[A-Z][a-z]{2,}(aceae|idae|inae|ales|iformes|optera|phyta|mycota|mycetes)")
_LINK = re.compile(r"(?i)(https?://|www\.).*|.+\.(jpe?g|png|gif|tiff?|svg|webp|pdf|html?)")


def names_that_are_ranges(schema: Schema) -> list[Doubt]:
    """Doubt a first column that would name the rows, though it holds ranges or decimals with a unit."""
    index = schema.columns.single.get("name")
    if index is None or "name_column" in schema.options:
        return []
    column = schema.columns.all[index]
    spans = [read_span(word) for word in column.sample]
    if not all(spans) or not any(span and (len(span.ends) > 1 or "." in span.ends[0]) for span in spans):
        return []
    others = [schema.columns.all[other] for other in unsettled_tests(schema) if other in schema.states]
    better = [other for other in others if other.variety == 1 and not other.is_numeric and not other.is_yes_or_no]
    choices = [choose(f"name the rows by {quoted(other.name)}", name_column=other.name) for other in better[-1:]]
    choices += [choose("ask it as a test", name_column=False), choose("keep these names", name_column=column.name)]
    return [Doubt(schema.body.place, f"{quoted(column.name)} would name the rows, but holds measurements", choices)]


def names_remarks_and_weights(schema: Schema) -> list[Doubt]:
    shares = share_columns(schema).keys() | schema.shares.keys()
    leader = None  # the column where names would stand, if the rows have none
    if not schema.has_names and schema.body.header is not False:
        in_use = (index for index, role in enumerate(schema.columns.roles) if role not in ("ignored", "empty"))
        leader = next(in_use, None)
    suspicions: dict[int, Suspicion] = {}
    for index in unsettled_tests(schema):
        leads = index == leader
        suspicion = suspicion_by_heading(schema, index)
        if not suspicion and index not in shares:
            suspicion = _by_numbers(schema, index, leads=leads) or _by_words(schema, index, leads=leads)
        if suspicion and not (suspicion.role == "name" and schema.options.get("name_column") is False):
            suspicions[index] = suspicion
            if leads and schema.columns.all[index].is_numeric:  # the names may follow the rows' numbers
                leader = index + 1
    return no_test_doubts(schema, suspicions)


def _by_numbers(schema: Schema, index: int, *, leads: bool) -> Suspicion | None:
    """Suspect numbers that add up to 1, or that count the rows."""
    column = schema.columns.all[index]
    in_percent = "%" in column.name or any("%" in word for word in column.words[:1])
    is_index = index == 0 and not column.heading and schema.rows.other("header") is not None  # as pandas and R write
    is_open = (index in schema.columns.seem_measured or in_percent) and "measurements" not in schema.options
    numbers = numbers_in(column) if column.row_count > 2 and (is_index or is_open) else []
    if not numbers:
        return None
    total = sum(number * count for number, count in zip(numbers, column.counts, strict=True))
    if is_open and min(numbers) >= 0 and abs(Fraction(total, 100 if in_percent else 1) - 1) <= ROUNDING:
        return Suspicion("prior", "adds up like the chances of the rows")
    counts_rows = len(numbers) == column.row_count and counts_up(numbers)
    is_shuffled_index = is_index and column.row_count > 3 and column.variety >= 0.9
    if is_shuffled_index or (counts_rows and (is_index or leads)):
        return Suspicion("name", "seems to number the rows")
    return None


def _by_words(schema: Schema, index: int, *, leads: bool) -> Suspicion | None:
    """Suspect links, higher taxa, and words that are too many or too long to be states."""
    column = schema.columns.all[index]
    if most(map(_LINK.fullmatch, column.sample)):
        return Suspicion("remarks", "holds links or the names of files")
    if most(map(_HIGHER_TAXON.fullmatch, column.sample)):
        return Suspicion("group", "holds the names of families or orders")
    if column.is_numeric or column.is_yes_or_no or most(map(read_span, column.sample)):
        return None
    if suggests(column.heading, "signs") and any(len(split_signs(word)) > 1 for word in column.sample):
        return None  # this has a doubt of its own
    are_lists = _items_come_again(column)
    if not are_lists and column.variety >= 0.9 and column.row_count >= ROWS_TO_DOUBT:
        return Suspicion("name", "differs in nearly every row, as names do")
    if leads and (suspicion := _leading_names(schema, index)):
        return suspicion
    if not are_lists and _has_own_phrases(column) and not _other_tests_differ_in_every_row(schema, index):
        return Suspicion("remarks", "has a phrase of its own in every row that has one, as remarks do")
    if _is_the_only_test_to_differ_in_every_row(schema, index):
        return Suspicion("remarks", "comes last and has a value of its own in every row, unlike the tests before it")
    return None


def _items_come_again(column: Column) -> bool:
    """Tell whether the cells are lists, in which an item is used one and a half times or more on average."""
    items = [fold(item) for word in column.words[:LARGE_SAMPLE] for item in split_signs(word)]
    return len(items) >= 1.5 * len(set(items))


def _leading_names(schema: Schema, index: int) -> Suspicion | None:
    """Suspect a first column of many sure values, in a table whose rows have no names."""
    column = schema.columns.all[index]
    least_variety = 0.3 if len(column.words) > MOST_NUMERIC_STATES else 0.6
    if len(column.words) <= 3 or column.variety < least_variety:
        return None
    if any("|" in text or text == "?" for text in map(text_of, column.values)):
        return None
    following = schema.columns.all[index + 1 : index + 2]
    names_follow = any(other.variety >= 0.9 and not is_wordy(other) for other in following)  # as species follow genera
    if column.variety >= 0.9 or names_follow or column.blanks or "class" in schema.columns.single:
        return Suspicion("name", "comes first and has many different values, as names do")
    return Suspicion("class", "comes first and has many different values, some of which have several rows")


def _has_own_phrases(column: Column) -> bool:
    """Tell whether no cell comes again, and the cells are phrases. This shows remarks in a table of few rows."""
    if column.row_count <= 3 or len(column.words) < 2 or max(column.word_counts) > 1:
        return False
    lengths = [len(cell.split()) for cell in column.sample]
    return fmean(lengths) >= PHRASE and sum(lengths) >= FEWEST_WORDS


def _other_tests_differ_in_every_row(schema: Schema, index: int) -> bool:
    """Then each test was written down in each row's own words, as are the lamps and beeps of some faults."""
    others = [schema.columns.all[other] for other in schema.columns.asked() if other != index]
    return bool(others) and all(other.variety == 1 and not _has_own_phrases(other) for other in others)


def _is_the_only_test_to_differ_in_every_row(schema: Schema, index: int) -> bool:
    """It must be the last test of named rows, after three or more that give a few states again and again."""
    columns = schema.columns.all
    if columns[index].variety < 1 or columns[index].row_count < FEWEST_OWN_VALUES or not schema.has_names:
        return False
    *others, last = schema.columns.asked()
    return last == index and len(others) >= 3 and all(columns[other].variety < 0.6 for other in others)
