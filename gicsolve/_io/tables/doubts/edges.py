"""Doubts about the columns before and after the tests, where a class, a count or a remark stands in any language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from gicsolve._io.advice import Doubt, choose
from gicsolve._io.names import fold
from gicsolve._io.numerals import is_number
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import suggests
from gicsolve._text.wording import quoted

from .suspicions import ROWS_TO_DOUBT, Suspicion, has_names, heading_stem, no_test_doubts, numbers_in, unsettled_tests

ROWS_BESIDE_BLOCK = 5  # rows with a value of their own that make a column beside two-state tests stand out
SMALLEST_BLOCK = 3  # two-state tests that make any other column stand out
MANY_EXAMPLES = 100  # rows with codes such as ID17 that are records, and no longer faults or species
WEIGHTS_SPREAD = 5  # times the least weight that the largest is at least; measurements mostly lie closer
MOST_CLASSES = 5  # that a last column may have, and still be a likelier label than a first one with half as many


def labels_at_the_edge(schema: Schema) -> list[Doubt]:
    """Doubt the columns before or after the tests that differ from those: a class, a count or a remark stands there."""
    asked, unsettled = schema.columns.asked(), unsettled_tests(schema)
    if not unsettled:
        return []
    suspicions = _beside_block(schema, asked, unsettled) if schema.body.header is not False else {}
    if "class" not in schema.columns.single:
        inner = [index for index in asked if index not in suspicions] or asked
        for order in (asked, inner, asked[::-1], inner[::-1]):
            suspicions |= _headed_as_classes(schema, order, unsettled)
    return no_test_doubts(schema, suspicions)


def _headed_as_classes(schema: Schema, order: Sequence[int], unsettled: Sequence[int]) -> dict[int, Suspicion]:
    """Return the first columns if they are headed as ranks of a classification, and one of them as the class."""
    columns = schema.columns.all
    ranks = takewhile(lambda index: suggests(columns[index].heading, "class", "kind", "group"), order)
    ranks_in_doubt = [index for index in ranks if index in unsettled]
    classes = [index for index in ranks_in_doubt if suggests(columns[index].heading, "class")]
    if not classes:
        return {}
    groups = dict.fromkeys(ranks_in_doubt, Suspicion("group", "is headed like a group that the rows belong to"))
    return groups | dict.fromkeys(classes, Suspicion("class", "is headed like what is to be found"))


def _beside_block(schema: Schema, asked: Sequence[int], unsettled: Sequence[int]) -> dict[int, Suspicion]:
    """Return the columns at the edges of a block of two-state tests that are unlike those."""
    columns = schema.columns.all
    asked = [index for index in asked if index < len(schema.rows.columns)]  # signs have no place in the file
    block = [index for index in asked if index in schema.states and len(schema.states[index].names) <= 2]
    within = [index for index in asked if block and block[0] <= index <= block[-1]]
    if len(block) < 2 or 4 * len(block) < 3 * len(within) or len(asked) > 2 * len(block):
        return {}
    known = {fold(name) for index in within if index in schema.states for name in schema.states[index].names}
    stems = {heading_stem(columns[index]) for index in block} - {None}
    suspicions: dict[int, Suspicion] = {}
    for side in ([i for i in asked if i < block[0]], [i for i in asked if i > block[-1]]):
        # A heading such as T9 beside T1 to T8 is that of one more test.
        side = [i for i in side if i in unsettled and not (columns[i].heading and heading_stem(columns[i]) in stems)]
        side = [i for i in side if i not in schema.shares and not _shares_states(schema, i, known)]
        found = {index: found for index in side if (found := _unlike_block(schema, index, block))}
        if any(columns[index].is_numeric for index in found):  # then the words beside it are about the rows too
            words = (index for index in side if index in schema.states and not columns[index].is_numeric)
            found = dict.fromkeys(words, Suspicion("group", "stands apart from the two-state tests")) | found
        suspicions |= found
    return suspicions


def _shares_states(schema: Schema, index: int, known: set[str]) -> bool:
    """Tell whether a column has the block's states with one more at most, which is a matter for the cells' doubts."""
    names = {fold(name) for name in schema.states[index].names} if index in schema.states else set()
    return len(names & known) > 1 and len(names - known) <= 1 and (has_names(schema) or not all(map(is_number, names)))


def _unlike_block(schema: Schema, index: int, block: Sequence[int]) -> Suspicion | None:
    column = schema.columns.all[index]
    rows, is_named = len(column.codes), has_names(schema)
    may_class = "class" not in schema.columns.single
    if suggests(column.heading, "measure") or (index in schema.measured and "measurements" in schema.options):
        return None
    states = len(schema.states[index].names) if index in schema.states else 0
    if not column.is_numeric and states >= rows >= ROWS_BESIDE_BLOCK and column.differs_in(10):
        return Suspicion("name", "has a value of its own in every row, beside tests of two states")
    if len(block) < SMALLEST_BLOCK:
        return None
    if numbers := numbers_in(column):
        ordered = sorted(numbers)
        are_codes = ordered[0] in (0, 1) and all(after == before + 1 for before, after in pairwise(ordered))
        why = "holds numbers, beside tests of two states"
        if are_codes and column.differs_in(10):
            return Suspicion("name", why)
        if are_codes and not suggests(column.heading, "amounts"):
            is_sought = not is_named or suggests(column.heading, "kind")
            return Suspicion("class" if is_sought else "group", why) if may_class else None
        return Suspicion("prior" if ordered[0] >= 0 and len(column.words) == len(numbers) else "remarks", why)
    if index not in schema.states:
        return None
    scales = Counter(frozenset(map(fold, schema.states[other].names)) for other in block)
    is_uniform = 2 * max(scales.values()) > len(block)
    asked = schema.columns.asked()
    is_lone_first = asked[:2] == [index, block[0]] and block[-1] == asked[-1] and len(scales) == 1
    if may_class and not is_named and is_uniform and (index > block[-1] or is_lone_first):
        why = "is unlike the two-state tests beside it, and no column names the rows"
        return Suspicion("class" if index in (asked[0], asked[-1]) else "group", why)
    if may_class and suggests(column.heading, "kind", "group"):
        return Suspicion("group", "is headed like a group, and stands apart from the two-state tests")
    in_small_letters = all(word.islower() for other in block for word in schema.columns.all[other].words)
    if in_small_letters and column.differs_in(5) and rows >= ROWS_TO_DOUBT and not any(map(str.islower, column.words)):
        return Suspicion("remarks", "holds many proper names, beside tests of two states")
    return None


def count_at_the_edge(schema: Schema) -> list[Doubt]:
    """Doubt a first or last test whose numbers spread as counts or rates do, where no other test is like it."""
    asked, columns = schema.columns.asked(), schema.columns.all
    if len(asked) < 3 or schema.body.header is False or "measurements" in schema.options or schema.shares:
        return []
    spread = [index for index in asked if index in schema.measured or _spreads_like_weights(columns[index])]
    if len(spread) != 1 or spread[0] not in (asked[0], asked[-1]) or spread[0] not in unsettled_tests(schema):
        return []
    column = columns[spread[0]]
    is_one_more_test = heading_stem(column) in {heading_stem(columns[index]) for index in asked[1:-1]} - {None}
    if is_one_more_test or suggests(column.heading, "measure") or not _spreads_like_weights(column):
        return []
    return no_test_doubts(schema, {spread[0]: Suspicion("prior", "holds numbers that spread as counts or rates do")})


def _spreads_like_weights(column: Column) -> bool:
    """Tell whether the cells are whole numbers or fractions of 1, many of them different, and some far the largest."""
    are_varied = column.differs_in(6) or len(column.words) > MOST_NUMERIC_STATES
    numbers = numbers_in(column) if are_varied and column.is_numeric else []
    if len(numbers) < 3:
        return False
    are_counts = max(numbers) > MOST_NUMERIC_STATES and all(number.denominator == 1 for number in numbers)
    return (are_counts or max(numbers) < 1) and 0 <= WEIGHTS_SPREAD * min(numbers) <= max(numbers)


def label_of_examples(schema: Schema) -> list[Doubt]:
    """Doubt the last or the first test where the rows have no names: such rows are mostly labelled examples."""
    tests, unsettled = schema.columns.asked(), unsettled_tests(schema)
    is_sought = "class" in schema.columns.single or schema.options.get("name_column") is False
    if is_sought or len(tests) <= SMALLEST_BLOCK or not schema.rows.other("header") or not _are_examples(schema):
        return []
    if schema.columns.is_named(tests[-1]) and tests[-1] in schema.states:
        return []  # the user has looked at the likeliest label
    ends = [index for index in (tests[-1], tests[0]) if index in unsettled and _may_be_label(schema, index)]
    for index in ends:
        if why := _unlike_all_others(schema, index, [other for other in tests if other != index]):
            return no_test_doubts(schema, {index: Suspicion("class", f"{why}, and no column names the rows")})
    ends = [index for index in ends if heading_stem(schema.columns.all[index]) is None]
    all_alike = all(schema.columns.all[index].is_yes_or_no for index in tests)
    if not ends or len(schema.body.rows) < ROWS_TO_DOUBT or (all_alike and "name" in schema.columns.single):
        return []
    sizes = [len(schema.states[index].names) for index in ends]
    if sizes[0] > MOST_CLASSES and 2 * sizes[-1] <= sizes[0]:
        ends.reverse()
    names = [schema.columns.all[index].name for index in ends]
    choices = [choose(f"make {quoted(name)} the class", class_column=name) for name in names]
    choices.append(choose("ask it as a test", states=names))
    cause = f"no column names the rows, so they seem to be examples, and {quoted(names[0])} their label"
    return [Doubt(schema.body.place, cause, choices)]


def other_labels(schema: Schema) -> list[Doubt]:
    """Doubt a test whose states are the classes, as where a table records what other methods concluded."""
    if schema.classes is None or schema.classes.column.is_numeric:
        return []
    classes = set(map(fold, schema.classes.names))
    if len(classes) < 3:
        return []  # two classes may be yes and no, like any test
    suspicions = {}
    for index in unsettled_tests(schema):
        states = set(map(fold, schema.states[index].names)) if index in schema.states else set()
        shared = [state for state in states & classes if len(state) > 1]  # letters are mere codes
        if len(shared) > 2 and 2 * len(shared) > len(states):
            suspicions[index] = Suspicion("remarks", "has the classes for its states, as another opinion would")
    return no_test_doubts(schema, suspicions)


def _are_examples(schema: Schema) -> bool:
    """Tell whether the rows have no names, or only numbers such as 7 and X7."""
    if "name" not in schema.columns.single:
        return not has_names(schema)
    names = schema.columns.all[schema.columns.single["name"]]
    prefix = r"\D{0,8}" if len(names.codes) >= MANY_EXAMPLES else "(?:[xed]|ex|row|day)?"
    return all(re.fullmatch(rf"(?i){prefix} ?\d+", word) for word in names.words[:100])


def _may_be_label(schema: Schema, index: int) -> bool:
    """A label has one sure state in every row, but for a few slips."""
    test = schema.states.get(index)
    if test is None or index in schema.shares or len(test.names) < 2:
        return False
    unsure = max(test.blanks, test.rows_unknown()) + test.rows_with_several()
    return 20 * unsure <= len(test.column.codes)


def _unlike_all_others(schema: Schema, index: int, others: Sequence[int]) -> str | None:
    columns = schema.columns.all
    stems = {heading_stem(columns[other]) for other in others}
    if len(stems) == 1 and not stems & {None, heading_stem(columns[index])}:
        return "is headed unlike the numbered tests"
    states = {fold(word) for other in others for word in columns[other].words[:MOST_NUMERIC_STATES]}
    if len(states) <= 3 and states.isdisjoint(map(fold, columns[index].words)):
        return "has other states than the tests"
    return None
