"""Doubts about the columns before and after the tests, where a class, a count or a remark stands in any language."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from gicsolve._io.advice import Doubt
from gicsolve._io.numerals import is_number
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES
from gicsolve._io.tables.proportions import counts_up
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import suggests

from .suspicions import (
    FEWEST_OWN_VALUES,
    HEADED_AS_CLASS,
    HEADED_AS_GROUP,
    ROWS_TO_DOUBT,
    Suspicion,
    no_test_doubts,
    numbers_in,
    stem_of,
    unsettled_tests,
)

SMALLEST_BLOCK = 3  # two-state tests that make any other column stand out
MOST_GRADES = 5  # under a heading such as "Class", as for tickets or hazards
WEIGHTS_SPREAD = 5  # times the least weight that the largest is at least; measurements mostly lie closer


def labels_at_the_edge(schema: Schema) -> list[Doubt]:
    """Doubt the first and the last columns, if they are unlike a block of two-state tests or headed as a class."""
    asked, unsettled = schema.columns.asked(), set(unsettled_tests(schema))
    if not unsettled:
        return []
    suspicions = _beside_block(schema, unsettled) if schema.body.header is not False else {}
    if "class" not in schema.columns.single:
        inner = [index for index in asked if index not in suspicions] or asked
        for from_the_edge in (asked, inner, asked[::-1], inner[::-1]):
            suspicions |= _headed_as_classes(schema, from_the_edge, unsettled)
    return no_test_doubts(schema, suspicions)


def _headed_as_classes(schema: Schema, order: Sequence[int], unsettled: set[int]) -> dict[int, Suspicion]:
    """Return the first columns if they are headed as ranks of a classification, and one of them as the class."""
    columns = schema.columns.all
    ranks = takewhile(lambda index: suggests(columns[index].heading, "class", "kind", "group"), order)
    ranks_in_doubt = [index for index in ranks if index in unsettled]
    classes = [index for index in ranks_in_doubt if suggests(columns[index].heading, "class")]
    if not classes:
        return {}
    return dict.fromkeys(ranks_in_doubt, HEADED_AS_GROUP) | dict.fromkeys(classes, HEADED_AS_CLASS)


def _beside_block(schema: Schema, unsettled: set[int]) -> dict[int, Suspicion]:
    """Return the columns at the edges of a block of two-state tests that are unlike those.

    Two-state tests are a block if they are half of all tests, and three quarters of those from the first to the last.
    """
    columns, asked = schema.columns.all, schema.tests_in_file()
    block = [index for index in asked if index in schema.states and len(schema.states[index].names) <= 2]
    if len(block) < max(2, len(asked) / 2):
        return {}
    start, end = asked.index(block[0]), asked.index(block[-1]) + 1
    if len(block) < 0.75 * (end - start):
        return {}
    block_states = set[str]().union(*(schema.folded_states(index) for index in asked[start:end]))
    block_stems = {stem_of(columns[index].name) for index in block} - {None}

    def is_one_more_test(index: int) -> bool:
        """Such as T9 beside T1 to T8; or a test with the block's states and one more, which the cells' doubts see."""
        if index in schema.shares or (columns[index].heading and stem_of(columns[index].name) in block_stems):
            return True
        states = schema.folded_states(index)
        may_be_classes = not schema.has_names and all(map(is_number, states))
        return len(states & block_states) > 1 and len(states - block_states) <= 1 and not may_be_classes

    suspicions: dict[int, Suspicion] = {}
    for side in (asked[:start], asked[end:]):
        beside = [index for index in side if index in unsettled and not is_one_more_test(index)]
        unlike = {index: suspicion for index in beside if (suspicion := _unlike_block(schema, index, block))}
        if any(columns[index].is_numeric for index in unlike):  # then the words beside it are about the rows too
            words = (index for index in beside if index in schema.states and not columns[index].is_numeric)
            suspicions |= dict.fromkeys(words, Suspicion("group", "stands apart from the two-state tests"))
        suspicions |= unlike
    return suspicions


def _unlike_block(schema: Schema, index: int, block: Sequence[int]) -> Suspicion | None:
    column = schema.columns.all[index]
    if suggests(column.heading, "measure") or (index in schema.measured and "measurements" in schema.options):
        return None
    states = len(schema.folded_states(index))
    if not column.is_numeric and column.variety == 1 and states >= column.row_count >= FEWEST_OWN_VALUES:
        return Suspicion("name", "has a value of its own in every row, beside tests of two states")
    if len(block) < SMALLEST_BLOCK:
        return None
    if numbers_in(column):
        return _numbers_beside_block(schema, column)
    return _words_beside_block(schema, index, block) if index in schema.states else None


def _numbers_beside_block(schema: Schema, column: Column) -> Suspicion | None:
    numbers, why = sorted(numbers_in(column)), "holds numbers, beside tests of two states"
    are_codes = numbers[0] in (0, 1) and counts_up(numbers)
    if are_codes and column.variety == 1:
        return Suspicion("name", why)
    if not are_codes and column.variety <= 1 / 3 and set(numbers) <= set(range(MOST_NUMERIC_STATES + 1)):
        return None  # a few small counts that come again and again, as of legs, in any language
    if not are_codes or suggests(column.heading, "amounts"):
        can_weigh = numbers[0] >= 0 and len(column.words) == len(numbers)
        return Suspicion("prior" if can_weigh else "remarks", why)
    if "class" in schema.columns.single:
        return None
    is_sought = not schema.has_names or suggests(column.heading, "kind")
    return Suspicion("class" if is_sought else "group", why)


def _words_beside_block(schema: Schema, index: int, block: Sequence[int]) -> Suspicion | None:
    column, asked = schema.columns.all[index], schema.columns.asked()
    if "class" not in schema.columns.single:
        pairs_of_states = Counter(schema.folded_states(other) for other in block)
        is_uniform = max(pairs_of_states.values()) > len(block) / 2
        is_lone_first = asked[:2] == [index, block[0]] and block[-1] == asked[-1] and len(pairs_of_states) == 1
        if not schema.has_names and is_uniform and (index > block[-1] or is_lone_first):
            why = "is unlike the two-state tests beside it, and no column names the rows"
            return Suspicion("class" if index in (asked[0], asked[-1]) else "group", why)
        if suggests(column.heading, "kind", "group"):
            return Suspicion("group", "is headed like a group, and stands apart from the two-state tests")
    block_is_lower_case = all(word.islower() for other in block for word in schema.columns.all[other].words)
    are_many = column.variety >= 0.5 and column.row_count >= ROWS_TO_DOUBT
    if block_is_lower_case and are_many and not any(map(str.islower, column.words)):
        return Suspicion("remarks", "holds many proper names, beside tests of two states")
    return None


def class_among_tests(schema: Schema) -> list[Doubt]:
    """Doubt a column that is headed as a class, wherever it stands, if it has too many states for a mere grade."""
    is_sought = not schema.has_names and "class" not in schema.columns.single
    many = (index for index in unsettled_tests(schema) if len(schema.folded_states(index)) > MOST_GRADES)
    found = [index for index in many if suggests(schema.columns.all[index].heading, "class")]
    return no_test_doubts(schema, dict.fromkeys(found, HEADED_AS_CLASS if is_sought else HEADED_AS_GROUP))


def count_at_the_edge(schema: Schema) -> list[Doubt]:
    """Doubt a first or last test whose numbers spread as counts or rates do, where no other test is like it."""
    asked, columns = schema.columns.asked(), schema.columns.all
    if len(asked) < 3 or schema.body.header is False or "measurements" in schema.options or schema.shares:
        return []
    spread = [index for index in asked if index in schema.measured or _spreads_like_weights(columns[index])]
    if len(spread) != 1 or spread[0] not in (asked[0], asked[-1]) or spread[0] not in unsettled_tests(schema):
        return []
    column = columns[spread[0]]
    is_one_more_test = stem_of(column.name) in {stem_of(columns[index].name) for index in asked[1:-1]} - {None}
    if is_one_more_test or suggests(column.heading, "measure") or not _spreads_like_weights(column):
        return []
    return no_test_doubts(schema, {spread[0]: Suspicion("prior", "holds numbers that spread as counts or rates do")})


def _spreads_like_weights(column: Column) -> bool:
    """Tell whether the cells are whole numbers or fractions of 1, many of them different, and some far the largest."""
    are_varied = column.variety >= 0.6 or len(column.words) > MOST_NUMERIC_STATES
    numbers = numbers_in(column) if are_varied and column.is_numeric else []
    if len(numbers) < 3:
        return False
    are_counts = max(numbers) > MOST_NUMERIC_STATES and all(number.denominator == 1 for number in numbers)
    return (are_counts or max(numbers) < 1) and 0 <= WEIGHTS_SPREAD * min(numbers) <= max(numbers)
