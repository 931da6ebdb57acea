"""A table of new observations: a row for each specimen, and a column for each test that was done."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from gicsolve._model.errors import InputError
from gicsolve._model.files import read_bytes
from gicsolve._model.queries import make_unique
from gicsolve._model.spelling import option
from gicsolve._text.wording import DASHES, NO_WORDS, counted, some

from .advice import read_or_advise
from .arrays import with_index_levels
from .grid import Cell, Grid, text_of
from .names import Finder, fold, tidy
from .numerals import decimal_style
from .observations import spans_in
from .readers.files import read_grid
from .readers.rows import read_rows
from .reading import OF_FILES, Reading
from .tables.words import Words

_WORDS_FOR_NO = {*NO_WORDS, "neg", "negative"} - DASHES


class Wanted(NamedTuple):
    """What a key reads of a table of observations."""

    tests: Sequence[str]  # those that may be asked for
    units: Mapping[str, str]  # of those that take numbers; "" if there is none
    words: Mapping[str, Words]  # that took the place of codes, by the headings of the key's own table
    has_signs: bool  # whether that table listed signs, of which each became a test

    def headings(self) -> dict[str, list[str]]:
        """Return the headings that each test may have, its own name first. None is the name of another test."""
        others = {test: [test.replace(" ", "_")] for test in self.tests}
        for test, unit in self.units.items():
            if unit:
                others[test] += [f"{test} ({unit})", f"{test} [{unit}]"]
        for heading, words in self.words.items():
            others.get(words.by_code.get("", heading), []).append(heading)
        names = set(map(fold, self.tests))
        return {test: [test, *(each for each in own if fold(each) not in names)] for test, own in others.items()}


class Specimens:
    """A table of observations."""

    def __init__(self, table: Any, wanted: Wanted, options: Reading):
        self.blank = options.get("blank", "unknown")
        if isinstance(table, str | os.PathLike):
            place = os.fspath(table)
            data = b"" if os.path.isdir(table) else read_bytes(table)
            read_cells = partial(read_grid, data, place)
        else:
            place = "table"
            if stray := sorted(options.keys() & OF_FILES):
                raise InputError(f"{option(stray[0])} is for files, and this is none", place=place)
            if not options.get("transpose"):
                table = with_index_levels(table, wanted.tests)
            read_cells = partial(read_rows, table, place, "Python data")
        read_or_advise(lambda given: self._read(read_cells(given), wanted, given), options, place)

    def _read(self, grid: Grid, wanted: Wanted, options: Reading) -> None:
        self.header, self.rows, row_places = _upright(grid, wanted, options)
        finder = Finder(make_unique(self.header), "column", grid.place)
        self.columns: dict[str, int] = {}
        for test, headings in wanted.headings().items():
            if found := [column for column in map(finder.get, headings) if column is not None]:
                self.columns[test] = found[0]
        if wanted.tests and not self.columns:
            hint = "" if options.get("transpose") else f"; if tests are rows, add {option('transpose', True)}"
            if wanted.has_signs:
                hint = "; lists of signs are not read here, so give each sign a column of yes and no"
            raise InputError(f"no column is named as a test, such as {some(wanted.tests)}{hint}", place=grid.place)
        self._put_codes_in_words(wanted)
        self.name_column = self._column_of_names(grid, options.get("name_column"))
        self.names: Sequence[str] = row_places
        if self.name_column is not None:
            self.names = self._texts(self.name_column)
        elif "name_column" not in options and self._has_own_names(grid):
            self.names = grid.names or ()
        decimal = "point" if grid.declared else options.get("decimal")
        self.decimals = {test: self._decimal_of(test, decimal, grid) for test in wanted.units if test in self.columns}
        self.written_in_signs = self._tests_written_in_signs()

    def _put_codes_in_words(self, wanted: Wanted) -> None:
        """A cell that could be a code or the words for another is a code only under the test's own code."""
        for heading, words in wanted.words.items():
            test = words.by_code.get("", heading)
            if test not in self.columns or test in wanted.units:
                continue
            column = self.columns[test]
            is_coded = fold(self.header[column]) == fold(heading) != fold(test)
            for row in self.rows:
                row[column] = words.decoded(row[column], codes_first=is_coded)

    def _tests_written_in_signs(self) -> set[str]:
        """Return the tests in which a dash is a minus: those with a +, and beside them any with no word for no."""
        words = {test: {fold(text_of(row[column])) for row in self.rows} for test, column in self.columns.items()}
        if not any("+" in own for own in words.values()):
            return set()
        return {test for test, own in words.items() if "+" in own or own.isdisjoint(_WORDS_FOR_NO)}

    def _decimal_of(self, test: str, given: str | None, grid: Grid) -> str:
        numbers = (end for row in self.rows for span in spans_in(row[self.columns[test]]) for end in span.ends)
        return decimal_style(numbers, given, f"{grid.place}: test {test!r}", semicolons=grid.semicolons)

    def _column_of_names(self, grid: Grid, given: str | int | None) -> int | None:
        """Return the column that is given; or else one that looks so, unless the format has names of its own."""
        if given:
            return Finder(self.header, "column", grid.place, positions=True).one(given, "name_column")
        if given is not None or (self._has_own_names(grid) and not grid.weak_names):  # False asks for no names
            return None
        return self._likely_column_of_names()

    def _has_own_names(self, grid: Grid) -> bool:
        return bool(grid.names) and len(grid.names or ()) == len(self.rows)

    def _likely_column_of_names(self) -> int | None:
        """Find a column that is no test: one headed as names; or else the first or the last, if its cells differ."""
        header = self.header
        spare = [position for position in range(len(header)) if position not in self.columns.values()]
        for position in spare:
            if fold(header[position]) in ("name", "id"):
                return position
        for position in (0, len(header) - 1):
            texts = self._texts(position)
            is_measurement = position > 0 and all(map(spans_in, texts))  # that the strategy does not ask for
            if position in spare and len(set(texts) - {"", "?"}) == len(texts) and not is_measurement:
                return position
        return None

    def _texts(self, position: int) -> list[str]:
        return [tidy(text_of(row[position])) for row in self.rows]

    def headings_besides(self, tests: Collection[str]) -> list[str]:
        """Return the headings of the columns that hold neither these tests nor the names."""
        taken = {self.name_column, *(self.columns[test] for test in tests)}
        return [heading for position, heading in enumerate(self.header) if heading and position not in taken]

    def cell(self, row: int, test: str) -> Cell:
        """Return what a row shows of a test, or None for a blank that means nothing."""
        cell = self.rows[row][self.columns[test]]
        if cell is None or text_of(cell).strip():
            return cell
        return None if self.blank == "unknown" or test in self.decimals else self.blank

    def seen(self, row: int, test: str, states: Collection[str]) -> Cell:
        """Return the `cell`, or None for a dash that may only say that the test was not done."""
        cell = self.cell(row, test)
        is_state = test in self.written_in_signs or not DASHES.isdisjoint(states)
        return None if text_of(cell).strip() in DASHES and not is_state else cell


def _upright(grid: Grid, wanted: Wanted, options: Reading) -> tuple[list[str], list[list[Cell]], list[str]]:
    """Return the header, which may stand under titles; the rows below it, as wide as it; and what to call them."""
    rows, lines = [list(row) for row in grid.rows], grid.lines
    if not rows:
        raise InputError("it is empty", place=grid.place)
    known = {fold(heading) for own in wanted.headings().values() for heading in own}
    if options.get("transpose"):
        rows = _transposed(grid, known)
        grid.names, lines = None, list(range(1, len(rows) + 1))
    if options.get("header", grid.header) is False:
        start, header = 0, [f"x{position + 1}" for position in range(max(map(len, rows)))]
    else:
        start = _header_row(rows, known, has_signs=wanted.has_signs) + 1
        header = [tidy(text_of(cell)) for cell in rows[start - 1]]
    for index, row in enumerate(rows[start:], start):
        if any(row[len(header) :]) or (grid.spaced and len(row) != len(header)):
            raise InputError(f"it has {counted(len(row), 'cell')}, and the header {len(header)}", place=grid.at(index))
        row += [""] * (len(header) - len(row))
    return header, rows[start:], [f"row {line}" for line in lines[start:]]


def _header_row(rows: Sequence[Sequence[Cell]], tests: Collection[str], *, has_signs: bool) -> int:
    """Return the first row that names a test, unless that is a row of data; or else 0. `tests` are in lower case.

    Data name tests where they list signs, or where the tests run down a column. The row above is then no mere title.
    """

    def named(cells: Sequence[Cell]) -> set[str]:
        return {text for cell in cells if (text := fold(text_of(cell))) in tests}

    def filled(cells: Sequence[Cell]) -> int:
        return sum(bool(text_of(cell).strip()) for cell in cells)

    first = next((index for index, row in enumerate(rows) if named(row)), 0)
    if first == 0 or filled(rows[first - 1]) < filled(rows[first]):
        return first
    down = named([cell for row in rows[first:] for cell in row[:1]])
    return 0 if has_signs or len(down) > len(named(rows[first])) else first


def _transposed(grid: Grid, tests: Collection[str]) -> list[list[Cell]]:
    """Return the columns as rows, with any names that the format keeps apart. `tests` are their folded names."""
    rows = [list(row) for row in grid.rows]
    if grid.names:
        names = ["", *grid.names] if grid.header else grid.names
        rows = [[name, *row] for name, row in zip(names, rows, strict=True)]
    width = max(map(len, rows))
    for index, row in enumerate(rows):
        if grid.spaced and len(row) < width and fold(text_of(row[0])) in tests:  # Nothing shows which cell is blank.
            cause = f"it has {counted(len(row), 'cell')}, and another line {width}; write ? for a missing value"
            raise InputError(cause, place=grid.at(index))
    return [list(column) for column in zip_longest(*rows, fillvalue="")]
