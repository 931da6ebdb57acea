"""What a column's heading suggests that it is, where its cells agree.

Most of these headings also stand over real tests, which give a few short states again and again.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean

from gicsolve._io.grid import text_of
from gicsolve._io.numerals import read_either_style, read_span
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.measurements import MOST_NUMERIC_STATES
from gicsolve._io.tables.proportions import most
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import BINOMIAL, suggests
from gicsolve._text.wording import YES_WORDS

from .suspicions import HEADED_AS_CLASS, HEADED_AS_GROUP, ROWS_TO_DOUBT, Suspicion, numbers_in

_HEADED_AS_NAMES = Suspicion("name", "is headed like a column of names")
_HEADED_AS_WEIGHTS = "is headed like a measure of how common each row is"
_TAXON = re.compile(r"[A-Z][a-z]{2,}(ae|ini|us|um|is|a|es|on)|[a-z]+(id|ace)ae|.+ [Ff]amily|[A-Z]+(AE|INI)|.+[科属目]")


def suspicion_by_heading(schema: Schema, index: int) -> Suspicion | None:
    column = schema.columns.all[index]
    if suspicion := _names_or_classes(schema, column):
        return suspicion
    if column.is_yes_or_no:
        return None
    return _remarks(schema, index) or _numbers_about_rows(schema, index)


def is_wordy(column: Column) -> bool:
    """Tell whether its distinct cells have over two words on average."""
    return bool(column.words) and fmean(len(cell.split()) for cell in column.words) > 2


def _is_varied(column: Column) -> bool:
    """Tell whether most rows have a cell of their own."""
    return len(column.words) > 1 and column.word_counts.count(1) > column.row_count / 2


def _is_well_named(schema: Schema) -> bool:
    """Tell whether the rows need no better names: theirs are no mere codes, or the user wants none."""
    if "name" not in schema.columns.single:
        return schema.has_names or "name_column" in schema.options
    names = schema.columns.all[schema.columns.single["name"]]
    return not names.is_numeric and not suggests(names.name, "code")


def _names_or_classes(schema: Schema, column: Column) -> Suspicion | None:
    heading, is_varied = column.heading, _is_varied(column)
    needs_names, needs_class = not _is_well_named(schema), "class" not in schema.columns.single
    if suggests(heading, "name"):
        if column.variety >= 0.6 and len(column.words) > 1 and (is_varied or needs_names):
            return _HEADED_AS_NAMES
        if needs_class and needs_names:
            return HEADED_AS_CLASS
    if column.is_yes_or_no:
        return None
    is_naming = suggests(heading, "naming") or (needs_names and suggests(heading, "things", "code"))
    if is_naming and is_varied and (column.variety == 1 or not column.is_numeric):
        return _HEADED_AS_NAMES
    if suggests(heading, "class") and needs_class and is_varied:
        return HEADED_AS_CLASS
    if suggests(heading, "group") and most(map(_TAXON.fullmatch, column.words)):
        return HEADED_AS_GROUP
    if suggests(heading, "name") and most(map(BINOMIAL.fullmatch, column.words)):
        return Suspicion("class", "holds the names of species")
    return None


def _remarks(schema: Schema, index: int) -> Suspicion | None:
    column = schema.columns.all[index]
    heading = column.heading
    is_prose = is_wordy(column) or _is_varied(column) or column.blanks > 0
    # Under "Note", C and G may be states.
    ends_table_with_words = index == schema.columns.asked()[-1] and any(len(cell) > 2 for cell in column.words)
    is_remark = suggests(heading, "remarks") and (is_prose or ends_table_with_words)
    is_source = suggests(heading, "source") and column.variety >= 0.9 and column.row_count > 2
    if is_remark or is_source or suggests(heading, "author"):
        return Suspicion("remarks", "is headed like remarks on the rows")
    return None


def _numbers_about_rows(schema: Schema, index: int) -> Suspicion | None:
    """Suspect a column of weights, of costs or of totals."""
    column = schema.columns.all[index]
    heading = column.heading
    if not suggests(heading, "weights", "lifetimes", "amounts", "price", "swaps", "duration", "total"):
        return None
    numbers, has_numbers = numbers_in(column), any(map(read_span, column.words))
    if has_numbers and (suggests(heading, "lifetimes") or (suggests(heading, "weights") and not numbers)):
        return Suspicion("remarks", _HEADED_AS_WEIGHTS)  # these cannot be priors as they stand
    is_cost = suggests(heading, "price", "swaps") or (
        suggests(heading, "duration") and index not in schema.columns.seem_measured
    )
    if is_cost and has_numbers and _is_varied(column):
        return Suspicion("costs", "is headed like what each row costs")
    if not numbers:
        return None
    # A few small counts, as of legs, may differ in every row by chance.
    are_few_and_small = column.row_count < ROWS_TO_DOUBT and set(numbers) <= set(range(MOST_NUMERIC_STATES + 1))
    are_varied = _is_varied(column) and not are_few_and_small
    if suggests(heading, "weights", "lifetimes") or (
        suggests(heading, "amounts") and (are_varied or 0 < max(numbers) < 1)
    ):
        return Suspicion("prior", _HEADED_AS_WEIGHTS)
    if suggests(heading, "total") and (are_varied or _is_sum(column, schema.columns.all)):
        return Suspicion("remarks", "is headed like a summary of the other columns")
    return None


def _is_sum(total: Column, columns: Sequence[Column]) -> bool:
    """Tell whether its first rows add up the numbers and ticks beside them."""

    def worth(column: Column, row: int) -> Fraction:
        text = text_of(column.cell(row))
        return Fraction(1) if text.casefold() in YES_WORDS else read_either_style(text) or Fraction(0)

    others = [column for column in columns if column is not total]
    rows = range(min(total.row_count, ROWS_TO_DOUBT))
    return all(sum(worth(column, row) for column in others) == worth(total, row) for row in rows)
