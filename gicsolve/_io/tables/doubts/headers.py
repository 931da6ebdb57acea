"""Doubts about a table's outline: which way round it is, and which row names the tests."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from gicsolve._io.advice import Doubt, choose, either
from gicsolve._io.grid import Cell, text_of
from gicsolve._io.line_numbers import runs
from gicsolve._io.names import fold, tidy
from gicsolve._io.numerals import is_number
from gicsolve._io.tables.column import LARGE_SAMPLE, Column
from gicsolve._io.tables.layout import MOST_DETAILS, filled
from gicsolve._io.tables.proportions import counts_up, most
from gicsolve._io.tables.row_roles import OtherRow, Rows
from gicsolve._io.tables.schema import Schema
from gicsolve._io.tables.vocabulary import BINOMIAL, suggests
from gicsolve._text.wording import quoted

from .rows import NEAR, cells_beside, is_detail, may_doubt_rows, row_doubt, stands_out
from .suspicions import stem_of


def turned_table(schema: Schema) -> list[Doubt]:
    """Doubt whether the rows are tests, by the first columns or by the headings of the others."""
    settled = schema.options.keys() & {"transpose", "name_column", "class_column", "tests"}
    if settled or schema.body.names is not None or not schema.rows.other("header"):
        return []
    used = [column for column in schema.rows.columns if not column.is_empty]
    if doubts := _numbered_the_other_way(schema, used):
        return doubts
    for column, after in pairwise(used[:-1][:MOST_DETAILS]):
        if cause := _why_turned(column, after, used):
            keep = choose("keep them as candidates", name_column=column.name)
            return [Doubt(schema.body.place, cause, [choose("turn the table", transpose=True), keep])]
        if not (suggests(column.name, "code") or is_detail(column.name)):
            break
    return []


def _numbered_the_other_way(schema: Schema, used: Sequence[Column]) -> list[Doubt]:
    """Doubt rows such as r1, r2 under headings such as f1, f2, which is how a fault signature matrix is written."""
    if len(used) < 3 or not used[0].words or suggests(used[0].heading, "name", "things"):
        return []
    down = _shared_stem(used[0].words[:NEAR])
    across = _shared_stem([column.name for column in used[1:NEAR]])
    are_tests, are_candidates = suggests(down, "tests"), suggests(across, "things", "name")
    by_letters = suggests(down, "test codes") and suggests(across, "candidate codes")
    if not (are_tests or are_candidates or by_letters) or suggests(across, "tests") or suggests(down, "things", "name"):
        return []
    cause = f"rows such as {quoted(used[0].words[0])} under headings such as {quoted(used[1].name)} seem to be tests"
    choices = [choose("turn the table", transpose=True), choose("keep them as candidates", name_column=used[0].name)]
    return [Doubt(schema.body.place, cause, choices, even=not (are_tests or are_candidates))]


def _shared_stem(names: Sequence[str]) -> str:
    stems = set(map(stem_of, names))
    return (stems.pop() or "") if len(stems) == 1 and len(names) > 1 else ""


def _why_turned(column: Column, after: Column, used: Sequence[Column]) -> str | None:
    ticked = all(other.is_yes_or_no for other in used[-2:])
    has_states = suggests(after.name, "states") and not after.is_yes_or_no and after.variety >= 0.5
    if has_states and ticked and column.variety < 0.9:
        return f"{quoted(after.name)} suggests that each row is a state of a test"
    if column.variety < 0.7 or column.is_yes_or_no:
        return None
    # A character may be a person in a game, but then it is not numbered, and it has no states.
    is_character = suggests(column.name, "character") and (suggests(after.name, "code", "states") or "/" in column.name)
    if is_character or suggests(column.name, "tests"):
        return f"{quoted(column.name)} suggests that the rows are tests"
    species = [other.name for other in used if BINOMIAL.fullmatch(other.name)]
    genera = {name[:2] for name in species}  # by their first letters, as in "E. coli"
    rows_are_species = any(BINOMIAL.fullmatch(word) for word in column.words[:NEAR] if word[:2] in genera)
    rows_are_species = rows_are_species or suggests(column.name, "name", "naming", "things")
    are_many = len(species) > max(2, (len(used) - 2) * 2 / 3)
    if are_many and len(genera) < len(species) and not rows_are_species:
        return f"{quoted(species[0])} and the other headings look like the names of species"
    return None


def header_like_data(schema: Schema) -> list[Doubt]:
    """Doubt a header that looks like data, or the first of some rows from Python that looks like a header."""
    rows, body, header = schema.rows, schema.body, schema.rows.other("header")
    if "header" in schema.options or rows.other("states"):
        return []
    if body.header is None and header and _is_like_data(header.cells, rows):
        numbers = [int(cell) for cell in map(text_of, header.cells[1:]) if cell.isdecimal() and len(cell) < 9]
        numbers_tests = len(numbers) > 2 and counts_up(numbers)
        choices = either("header", numbers_tests, not numbers_tests)
        return [Doubt(rows.at(header), "it looks like data, not like the names of tests", choices)]
    if body.header is None or body.declared or schema.options.get("transpose"):
        return []
    if body.names and (fold(body.names[0]) in ("name", "names") or _kinds_go_by_row(schema)):
        choices = [choose("read a mapping of columns", transpose=True), choose("keep it as a row", header=body.header)]
        return [Doubt(body.place, f"its keys name rows, but {quoted(body.names[0])} looks like a column", choices)]
    if body.header or body.names is not None:
        return []
    if fold(text_of(rows.columns[0].cell(0))) == "name" or (len(body.rows) > 2 and stands_out(rows.columns, 0)):
        return [Doubt(body.at(0), "it looks like the names of tests", either("header", True, False))]
    return []


def _kinds_go_by_row(schema: Schema) -> bool:
    """Tell whether each row holds only numbers, only truth values or only words, and the rows differ in that."""
    if len(schema.rows.columns) < 3:
        return False
    kinds: set[str] = set()
    for row in schema.body.rows[:NEAR]:
        own = {_kind_of(text_of(cell)) for cell in row} - {""}
        if len(own) > 1:
            return False
        kinds |= own
    return len(kinds) > 1


def _kind_of(text: str) -> str:
    if text in ("True", "False"):
        return "truth value"
    return "number" if is_number(text) else "word" if text[:1].isalpha() else ""


def _is_like_data(top: Sequence[Cell], rows: Rows) -> bool:
    """Tell whether most headings after the first are decimals, or occur among the cells too."""
    headed = [column for column in rows.columns if column.heading or not column.is_empty]
    headed = headed[1:] or headed
    repeats = rows.body.rows.count(top)
    if repeats and all(column.texts().count(column.heading) == repeats for column in headed):
        return False  # its words occur only where the whole row is repeated, as in two files joined together
    if suggests(text_of(top[0]), "tests") or is_detail(text_of(top[0])):
        return False
    below = {fold(text_of(value)) for column in headed for value in column.values[:LARGE_SAMPLE]}
    headings = (column.heading for column in headed)
    return most(fold(heading) in below or (is_number(heading) and "." in heading) for heading in headings)


def header_further_down(schema: Schema) -> list[Doubt]:
    """Doubt whether a row below the header names the tests, or adds their units."""
    rows, header = schema.rows, schema.rows.other("header")
    if not may_doubt_rows(schema):
        return []
    if schema.options.get("transpose"):
        row = _names_of_tests(rows, header) if header else None
        if header is None or row is None:
            return []
        above = runs([header.line, *rows.body.lines[:row]])
        use = choose("use them, and leave out what stands before", ignore_rows=above)
        return [row_doubt(schema, [row], "the names of the tests", first=[use])]
    if schema.body.header is not None or rows.other("states") or not _is_second_header(rows, header):
        return []
    if header is None:
        return [row_doubt(schema, [0], "a header")]
    second = rows.body.rows[0]
    above_out = [choose(f"leave out the {rows.body.unit} above", skip_lines=[header.line])]
    if len(filled(second)) >= len(filled(header.cells)) and not _has_units(second):
        return [row_doubt(schema, [0], "units or a second header", first=above_out)]
    return [row_doubt(schema, [0], "units or a second header", later=above_out)]


def _names_of_tests(rows: Rows, header: OtherRow) -> int | None:
    """In a turned table, return the row that names the tests, if the header only numbers or groups them."""
    named = len(filled(header.cells))
    if named >= len(header.cells) / 2 and not (is_detail(header.label) or suggests(header.label, "code")):
        return None
    for row, label in enumerate(rows.labels[:NEAR]):
        cells = cells_beside(rows, row)
        is_fuller = len(cells) >= 2 * named or (not suggests(header.label, "tests") and len(cells) >= named - 1)
        if suggests(label, "tests", "character") and is_fuller and len(set(cells)) > len(cells) / 2:
            return row
    return None


def _is_second_header(rows: Rows, header: OtherRow | None) -> bool:
    used = [column for column in rows.columns if not column.is_empty]
    if len(rows.labels) < 3 or len(used) < 2 or suggests(rows.labels[0], "price", "duration"):
        return False
    if header and fold(tidy(text_of(used[0].cell(0)))) == "name":
        return True
    has_gaps = header and any(not column.heading for column in used[1:])
    if has_gaps and all(column.is_own(0) and re.search(r"[^\W\d]", text_of(column.cell(0))) for column in used):
        return True
    return stands_out(used, 0)


def _has_units(row: Sequence[Cell]) -> bool:
    cells = [text for text in (text_of(cell).strip() for cell in row[1:]) if text]
    return most(len(cell) < 4 or cell[0] in "([" or "/" in cell for cell in cells) and fold(text_of(row[0])) != "name"
