"""Doubts whether a column is a test: it may name, label, annotate or weigh the rows.

These matter most, since the search always prefers the column that should not be a test.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.grid import text_of
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_either_style, read_span
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import BINOMIAL, suggests
from gicsolve._text.wording import YES_WORDS, quoted

from .numbers import share_columns
from .suspicions import ROWS_TO_DOUBT, Suspicion, has_names, no_test_doubts, numbers_in, unsettled_tests

SENTENCE = 4  # words in a cell, on average, that are seldom a state
FEWEST_OWN_VALUES = 5  # rows that a test seldom tells all apart
ROUNDING = Fraction(1, 50)  # by which rounded chances may miss their sum
_TAXON = re.compile(r"[A-Z][a-z]{2,}(ae|ini|us|um|is|a|es|on)|[a-z]+(id|ace)ae|.+ [Ff]amily|[A-Z]+(AE|INI)|.+[科属目]")
_LINK = re.compile(r"(?i)(https?://|www\.).*|.+\.(jpe?g|png|gif|tiff?|svg|webp|pdf|html?)")


def names_that_are_ranges(schema: Schema) -> list[Doubt]:
    index = schema.columns.single.get("name")
    if index is None or "name_column" in schema.options:
        return []
    column = schema.columns.all[index]
    spans = [read_span(word) for word in column.words[:100]]
    if not all(spans) or not any(span and (len(span.ends) > 1 or "." in span.ends[0]) for span in spans):
        return []
    others = [schema.columns.all[other] for other in unsettled_tests(schema) if other in schema.states]
    better = [other for other in others if other.differs_in(10) and not other.is_numeric and not other.is_yes_or_no]
    choices = [choose(f"name the rows by {quoted(other.name)}", name_column=other.name) for other in better[-1:]]
    choices += [choose("ask it as a test", name_column=False), choose("keep these names", name_column=column.name)]
    return [Doubt(schema.body.place, f"{quoted(column.name)} would name the rows, but holds measurements", choices)]


def names_remarks_and_weights(schema: Schema) -> list[Doubt]:
    """Doubt the columns that show what they are by their own heading and cells."""
    columns, shares = schema.columns.all, share_columns(schema)
    leader = None
    if not has_names(schema) and schema.body.header is not False:
        leader = next((i for i, role in enumerate(schema.columns.roles) if role not in ("ignored", "empty")), None)
    suspicions: dict[int, Suspicion] = {}
    for index in unsettled_tests(schema):
        suspicion = _by_heading(schema, index)
        if not suspicion and index not in shares and index not in schema.shares:
            suspicion = _by_numbers(schema, index, index == leader) or _by_words(schema, index, index == leader)
        if suspicion and not (suspicion.role == "name" and schema.options.get("name_column") is False):
            suspicions[index] = suspicion
            if index == leader and columns[index].is_numeric:  # the names may follow the rows' numbers
                leader = index + 1
    return no_test_doubts(schema, suspicions)


def _filled_counts(column: Column) -> list[int]:
    return [count for cell, count in zip(column.values, column.counts, strict=True) if cell not in ("", "?", None)]


def _is_varied(column: Column) -> bool:
    """Tell whether most rows have a cell of their own."""
    counts = _filled_counts(column)
    return len(counts) > 1 and 2 * counts.count(1) > len(column.codes)


def _is_wordy(column: Column) -> bool:
    return sum(len(cell.split()) for cell in column.words) > 2 * len(column.words)


def _is_prose(column: Column) -> bool:
    return _is_wordy(column) or _is_varied(column) or "" in column.values


def _ends_table_with_words(schema: Schema, index: int) -> bool:
    """Tell whether it is the last test, and holds more than codes: under "Note", C and G may be states."""
    return index == schema.columns.asked()[-1] and any(len(cell) > 2 for cell in schema.columns.all[index].words)


def _by_heading(schema: Schema, index: int) -> Suspicion | None:
    """Most of these words also head real tests, which give a few short states again and again."""
    column, single = schema.columns.all[index], schema.columns.single
    heading, rows, states, varied = column.heading, len(column.codes), len(column.words), _is_varied(column)
    names = schema.columns.all[single["name"]] if "name" in single else None
    is_coded = names is not None and (names.is_numeric or suggests(names.name, "code"))
    is_well_named = (has_names(schema) or "name_column" in schema.options) and not is_coded
    if column.differs_in(6) and (varied or not is_well_named) and states > 1 and suggests(heading, "name"):
        return Suspicion("name", "is headed like a column of names")
    if "class" not in single and not is_well_named and suggests(heading, "name"):
        return Suspicion("class", "is headed like what is to be found")
    if column.is_yes_or_no:
        return None
    is_naming = suggests(heading, "naming") or (suggests(heading, "things", "code") and not is_well_named)
    if is_naming and varied and (column.differs_in(10) or not column.is_numeric):
        return Suspicion("name", "is headed like a column of names")
    if "class" not in single and suggests(heading, "class") and varied:
        return Suspicion("class", "is headed like what is to be found")
    if suggests(heading, "group") and 2 * sum(bool(_TAXON.fullmatch(word)) for word in column.words) > states:
        return Suspicion("group", "is headed like a group that the rows belong to")
    if suggests(heading, "name") and 2 * sum(bool(BINOMIAL.fullmatch(word)) for word in column.words) > states:
        return Suspicion("class", "holds the names of species")
    is_remark = suggests(heading, "remarks") and (_is_prose(column) or _ends_table_with_words(schema, index))
    is_source = suggests(heading, "source") and column.differs_in(9) and rows > 2
    if is_remark or is_source or suggests(heading, "author"):
        return Suspicion("remarks", "is headed like remarks on the rows")
    return _by_heading_over_numbers(schema, index)


def _by_heading_over_numbers(schema: Schema, index: int) -> Suspicion | None:
    column = schema.columns.all[index]
    heading, varied = column.heading, _is_varied(column)
    if not suggests(heading, "weights", "lifetimes", "amounts", "price", "duration", "total"):
        return None
    numbers = numbers_in(column)
    is_weight = suggests(heading, "weights", "lifetimes")
    if is_weight and (suggests(heading, "lifetimes") or not numbers) and any(map(read_span, column.words)):
        return Suspicion("remarks", "is headed like a measure of how common each row is")
    is_measured = index in schema.columns.seem_measured
    is_cost = suggests(heading, "price") or (suggests(heading, "duration") and not is_measured)
    if is_cost and varied and any(map(read_span, column.words)):
        return Suspicion("costs", "is headed like what each row costs")
    if not numbers:
        return None
    few = len(column.codes) < ROWS_TO_DOUBT and all(n in range(MOST_NUMERIC_STATES + 1) for n in numbers)  # as of legs
    if is_weight or (suggests(heading, "amounts") and ((varied and not few) or 0 < max(numbers) < 1)):
        return Suspicion("prior", "is headed like a measure of how common each row is")
    if suggests(heading, "total") and ((varied and not few) or _is_sum(column, schema.columns.all)):
        return Suspicion("remarks", "is headed like a summary of the other columns")
    return None


def _is_sum(total: Column, columns: Sequence[Column]) -> bool:
    """Tell whether its first rows add up the numbers and ticks beside them."""

    def worth(column: Column, row: int) -> Fraction:
        text = text_of(column.cell(row))
        return Fraction(1) if text.casefold() in YES_WORDS else read_either_style(text) or Fraction(0)

    rows = range(min(len(total.codes), ROWS_TO_DOUBT))
    return all(sum(worth(column, row) for column in columns) == 2 * worth(total, row) for row in rows)


def _by_numbers(schema: Schema, index: int, leads: bool) -> Suspicion | None:
    """`leads` says that it is the first column, and that nothing names the rows."""
    column = schema.columns.all[index]
    rows, in_percent = len(column.codes), "%" in column.name + "".join(column.words[:1])
    is_index = index == 0 and not column.heading and schema.rows.other("header") is not None  # as pandas and R write
    may_weigh = (index in schema.columns.seem_measured or in_percent) and "measurements" not in schema.options
    numbers = numbers_in(column) if rows > 2 and (is_index or may_weigh) else []
    if not numbers:
        return None
    total = sum(number * count for number, count in zip(numbers, column.counts, strict=True))
    is_whole = 1 - ROUNDING <= Fraction(total, 100 if in_percent else 1) <= 1 + ROUNDING
    if may_weigh and is_whole and min(numbers) >= 0:
        return Suspicion("prior", "adds up like the chances of the rows")
    counts_up = len(numbers) == rows and all(after == before + 1 for before, after in pairwise(numbers))
    if is_index and (counts_up or (rows > 3 and column.differs_in(9))):
        return Suspicion("name", "seems to number the rows")
    if leads and counts_up and may_weigh:
        return Suspicion("name", "seems to number the rows")
    return None


def _by_words(schema: Schema, index: int, leads: bool) -> Suspicion | None:
    column = schema.columns.all[index]
    rows, sample = len(column.codes), column.words[:100]
    if 2 * sum(bool(_LINK.fullmatch(word)) for word in sample) > len(sample):
        return Suspicion("remarks", "holds links or the names of files")
    if column.is_numeric or column.is_yes_or_no or 2 * sum(bool(read_span(word)) for word in sample) > len(sample):
        return None
    if suggests(column.heading, "signs") and any(re.search("[,;|、，]", word) for word in sample):
        return None
    if column.differs_in(9) and rows >= ROWS_TO_DOUBT and not _lists_few_states(column):
        return Suspicion("name", "differs in nearly every row, as names do")
    many = len(column.words) > 3 and column.differs_in(3 if len(column.words) > MOST_NUMERIC_STATES else 6)
    if leads and many and not any("|" in text_of(cell) or text_of(cell) == "?" for cell in column.values):
        following = schema.columns.all[index + 1 : index + 2]  # as the species follows its genus
        are_names = column.differs_in(9) or any(other.differs_in(9) and not _is_wordy(other) for other in following)
        if are_names or "class" in schema.columns.single or "" in column.values:
            return Suspicion("name", "comes first and has many different values, as names do")
        return Suspicion("class", "comes first and has many different values, some of which have several rows")
    filled = sum(_filled_counts(column))
    length = sum(len(word.split()) for word in sample)
    is_own = len(column.words) == filled > 1 and rows > 3
    if is_own and 2 * length >= max(5 * len(sample), 16) and not _lists_few_states(column):
        return Suspicion("remarks", "has a phrase of its own in every row that has one, as remarks do")
    are_many = len(column.words) >= ROWS_TO_DOUBT and 2 * len(column.words) >= filled
    are_sentences = length >= SENTENCE * len(sample) and 2 * sum(word[0].isupper() for word in sample) > len(sample)
    if are_many and are_sentences and not _lists_few_states(column):
        return Suspicion("remarks", "holds many different sentences, as remarks do")
    if rows >= FEWEST_OWN_VALUES and column.differs_in(10) and _follows_tests_that_repeat(schema, index):
        return Suspicion("remarks", "comes last and has a value of its own in every row, unlike the tests before it")
    return None


def _follows_tests_that_repeat(schema: Schema, index: int) -> bool:
    """Tell whether it is the last test of named rows, and the others give a few states again and again."""
    *others, last = schema.columns.asked()
    if last != index or len(others) < 3 or not has_names(schema):
        return False
    return not any(schema.columns.all[other].differs_in(6) for other in others)


def _lists_few_states(column: Column) -> bool:
    """Tell whether the cells are lists, whose items come again and again."""
    items = [fold(item) for word in column.words[:1000] for item in re.split("[,;|、]", word.strip("[]{}"))]
    return 3 * len(set(items)) <= 2 * len(items)
