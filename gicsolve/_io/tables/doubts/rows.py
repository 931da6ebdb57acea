"""Doubts whether a row is a candidate: it may hold the costs, a total, a heading, or details about the tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from statistics import median

import numpy as np

from gicsolve._io.advice import Choice, Doubt, choose
from gicsolve._io.grid import text_of
from gicsolve._io.line_numbers import runs
from gicsolve._io.names import fold, tidy
from gicsolve._io.numerals import is_number, read_span
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.layout import MOST_DETAILS, MOST_TITLES, keeps_all_rows
from gicsolve._io.tables.proportions import proportion
from gicsolve._io.tables.row_roles import Rows
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import suggests
from gicsolve._text.wording import DASHES, NO_WORDS, TICKS, YES_WORDS, quoted, some

from .suspicions import ROWS_TO_DOUBT

COSTS = "the costs of the tests"
DETAILS = "details about the tests"
NEAR = 40  # how many rows at each end are looked at closely
_ABOUT_TESTS = ("tests", "states", "price", "duration", "remarks", "source", "author")


def may_doubt_rows(schema: Schema) -> bool:
    return not keeps_all_rows(schema.options) and not schema.body.declared


def is_detail(label: str) -> bool:
    """Tell whether a label is that of a detail about the tests, such as their unit, or is marked as one by #."""
    return bool(re.match(r"#\D", label)) or suggests(label, "details")


def cells_beside(rows: Rows, row: int) -> list[str]:
    """Return a row's filled cells, without its label."""
    cells = (cell for position, cell in enumerate(rows.body.rows[row]) if position != rows.label_column)
    return [text for cell in cells if (text := text_of(cell).strip())]


def _near_the_ends(rows: Rows) -> list[int]:
    count = len(rows.labels)
    return sorted({*range(min(NEAR, count)), *range(max(count - NEAR, 0), count)})


def row_doubt(
    schema: Schema, found: Sequence[int], kind: str, first: Sequence[Choice] = (), later: Sequence[Choice] = ()
) -> Doubt:
    """Return the doubt that these rows look like `kind`. `first` and `later` are choices beside leaving them out."""
    rows, body = schema.rows, schema.body
    starts = [rows.labels[row] or next(iter(cells_beside(rows, row)), "") for row in found]
    cause = f"it starts with {quoted(tidy(starts[0]))}, and looks like {kind}"
    if len(found) > 1:
        cause += f", as {'do' if len(found) > 2 else 'does'} {some(starts[1:])}"
    lines = runs([body.lines[row] for row in found])
    them = "them" if len(found) > 1 else "it"
    if body.header is None and not schema.options.get("transpose"):
        leave = choose(f"leave {them} out", skip_lines=lines)
    else:
        ignored = lines if len(found) > 3 else [_name(rows, row) for row in found]
        leave = choose(f"leave {them} out", ignore_rows=ignored)
    return Doubt(body.at(found[0]), cause, [*first, leave, *later, choose(f"keep {them}", skip_lines=[0])])


def _name(rows: Rows, row: int) -> str | int:
    """Return a row as an option takes it: by its label if that is short and its own, and else by its line."""
    label = tidy(rows.labels[row])
    return label if 0 < len(label) < 30 and rows.labels.count(rows.labels[row]) == 1 else rows.body.lines[row]


def _by_kind(schema: Schema, found: Iterator[tuple[int, str]]) -> list[Doubt]:
    """Return a doubt for each kind of row. A row's first kind counts, and only one row can hold the costs."""
    kind_of: dict[int, str] = {}
    for row, kind in found:
        kind_of.setdefault(row, kind)
    kinds: dict[str, list[int]] = {}
    for row, kind in sorted(kind_of.items()):
        is_priced = "cost_row" in schema.options or COSTS in kinds
        kinds.setdefault(DETAILS if kind == COSTS and is_priced else kind, []).append(row)
    doubts = []
    for kind, rows in kinds.items():
        first = [choose("use them", cost_row=_name(schema.rows, rows[0]))] if kind == COSTS else []
        doubts.append(row_doubt(schema, rows, kind, first))
    return doubts


def rows_about_tests(schema: Schema) -> list[Doubt]:
    """Doubt the rows whose labels speak of the tests, such as "Cost" or, in a turned table, "Unit"."""
    return _by_kind(schema, _labelled(schema)) if may_doubt_rows(schema) else []


def _labelled(schema: Schema) -> Iterator[tuple[int, str]]:
    rows, near = schema.rows, _near_the_ends(schema.rows)
    labels = rows.labels
    about = [row for row in near if suggests(labels[row], *_ABOUT_TESTS) or is_detail(labels[row])]
    if len(about) == len(near) or len(about) > len(near) / 2 + MOST_DETAILS:
        return  # then these are the candidates' names
    about += [row for row in near if fold(labels[row]) in ("id", "name", "no.", "code")]
    if not about:
        return
    ticks = {cell for row in near if row not in about for cell in cells_beside(rows, row) if fold(cell) in TICKS}
    for row in about:
        cells = cells_beside(rows, row)
        is_like_others = ticks >= set(cells) and len(set(cells)) > 1 and not labels[row].startswith("#")
        if is_like_others or labels.count(labels[row]) > 1:
            continue
        if suggests(labels[row], "price", "duration") and proportion(map(read_span, cells)) >= 0.5:
            yield row, COSTS
        elif schema.options.get("transpose"):
            yield row, DETAILS


def rows_in_other_words(schema: Schema) -> list[Doubt]:
    """Doubt the first and the last rows, as far as they are written in other words than the rest."""
    if not may_doubt_rows(schema) or schema.body.header is not None:
        return []
    sample = _near_the_ends(schema.rows)
    beside = (column for position, column in enumerate(schema.rows.columns) if position != schema.rows.label_column)
    if not schema.rows.other("states") and all(column.is_yes_or_no for column in beside):
        return []
    cells = {row: cells_beside(schema.rows, row) for row in sample}
    odd = _words_among_ticks(cells)
    if odd is None:
        odd = _own_words_among_shared(cells) if schema.options.get("transpose") else set()
    at_ends = (*takewhile(odd.__contains__, sample), *takewhile(odd.__contains__, reversed(sample)))
    priced = {row for row in odd if all(is_number(cell) and cell != "0" for cell in cells[row])}
    return _by_kind(schema, ((row, COSTS if row in priced else DETAILS) for row in at_ends))


def _words_among_ticks(cells: Mapping[int, Sequence[str]]) -> set[int] | None:
    """Return the rows that hold mostly other things than ticks; or None, unless most rows are three quarters ticks."""
    ticks = {word for word in set().union(*cells.values()) if fold(word) in TICKS}
    no_ticks = {row: proportion(word not in ticks for word in words) for row, words in cells.items()}
    if len(cells) <= 3 or sum(part <= 0.25 for part in no_ticks.values()) <= (len(cells) + 1) / 2:
        return None
    odd = {row for row, part in no_ticks.items() if part > 0.5 and len(cells[row]) > 2}
    # Two words again and again are a row's own yes and no.
    return {row for row in odd if len(set(cells[row])) > 2 or all(map(is_number, cells[row]))}


def _own_words_among_shared(cells: Mapping[int, Sequence[str]]) -> set[int]:
    """Return the rows that share no cell with another, where the usual row shares most of its cells."""
    holders = Counter(word for words in cells.values() for word in set(words))
    own = {row: proportion(holders[word] == 1 for word in words) for row, words in cells.items() if words}
    if len(cells) < ROWS_TO_DOUBT or not own or median(own.values()) >= 0.5:
        return set()
    return {row for row, part in own.items() if part == 1 and len(cells[row]) > 3}


def rows_out_of_place(schema: Schema) -> list[Doubt]:
    """Doubt repeated headers, totals, headings and footnotes among the rows."""
    if not may_doubt_rows(schema) or schema.body.header is not None or schema.rows.other("states"):
        return []
    return [] if schema.options.get("transpose") else _by_kind(schema, _out_of_place(schema))


def _out_of_place(schema: Schema) -> Iterator[tuple[int, str]]:
    body, header = schema.body, schema.rows.other("header")
    if header and header.cells in body.rows:
        yield from ((row, "the header again") for row, cells in enumerate(body.rows) if cells == header.cells)
    used = [column for column in schema.rows.columns if not column.is_empty]
    last = len(body.rows) - 1
    if last < 2 or len(used) < 2:
        return
    for row in range(max(last - 2, 2), last + 1):
        if any(suggests(text_of(column.cell(row)), "total") and column.is_own(row) for column in used[:2]):
            yield row, "a total"
    if stands_out(used, last):
        yield last, "a total or a footnote"
    after_gaps = (row for row in range(1, last) if body.lines[row] > body.lines[row - 1] + 1)
    if start := next((row for row in islice(after_gaps, MOST_TITLES) if stands_out(used, row)), None):
        yield from ((row, "the start of another table") for row in range(start, last + 1))
    if "blank" not in schema.options and len(used) > 2 and all(column.blanks for column in used[1:]):
        blanks = sum(column.codes == column.values.index("") for column in used[1:])
        if np.isin(blanks, (0, len(used) - 1)).all():
            yield from ((int(row), "a heading or a footnote, with no other cell") for row in np.flatnonzero(blanks))


def stands_out(columns: Sequence[Column], row: int) -> bool:
    """Tell whether no cell of the row occurs again in its column, where the other rows show that it should."""
    evidence = 0
    is_unnamed = columns[0].cell(row) == "" and columns[0].is_own(row)
    for column in columns:
        cell = text_of(column.cell(row))
        if cell in ("", "?"):
            continue
        if not column.is_own(row):
            return False
        others = [word for word in column.sample if word != cell]
        if not others or (fold(cell) in YES_WORDS | NO_WORDS and not (is_unnamed and cell in DASHES)):
            continue
        if all(fold(other) in YES_WORDS | NO_WORDS for other in others):
            is_odd = True
        elif all(map(read_span, others)):
            is_odd = not re.search(r"\d", cell)  # a number among numbers shows nothing, however rare it is
        else:
            is_odd = len(column.words) - 1 < column.row_count / 3  # the other rows share few states
        if is_odd:
            evidence += 1
    return evidence >= (1 if is_unnamed else max(2, len(columns) // 2))
