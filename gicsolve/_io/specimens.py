"""A table of new observations: a row for each specimen, and a column for each test that was done."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import Any

from gicsolve._model.errors import InputError
from gicsolve._model.files import read_bytes
from gicsolve._model.queries import make_unique
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted, some

from .advice import read_or_advise
from .grid import Cell, Grid, text_of
from .names import Finder, fold, tidy
from .numerals import decimal_style
from .observations import spans_in
from .readers.files import read_grid
from .readers.rows import read_rows
from .reading import Reading


class Specimens:
    """A table of observations. `tests` are those that may be asked for, and `measured` those that take numbers."""

    def __init__(self, table: Any, tests: Collection[str], measured: Collection[str], options: Reading):
        is_file = isinstance(table, str | os.PathLike)
        place = os.fspath(table) if is_file else "table"
        data = None
        if is_file:
            data = b"" if os.path.isdir(table) else read_bytes(table)
        self.blank = options.get("blank", "unknown")

        def read(given: Reading) -> None:
            grid = read_rows(table, place, "Python data", given) if data is None else read_grid(data, place, given)
            header, self.rows, places = _upright(grid, tests, given)
            finder = Finder(make_unique(header), "column", place)
            self.columns = {test: found for test in tests if (found := finder.get(test)) is not None}
            if tests and not self.columns:
                hint = "" if given.get("transpose") else f"; if tests are rows, add {option('transpose', True)}"
                raise InputError(f"no column is named as a test, such as {some(list(tests))}{hint}", place=place)
            self.header = header
            self.name_column = self._column_of_names(grid, given.get("name_column"))
            self.names: Sequence[str] = places
            if self.name_column is not None:
                self.names = self._texts(self.name_column)
            elif "name_column" not in given and self._has_own_names(grid):
                self.names = grid.names or ()
            self.decimals = {
                test: decimal_style(
                    (end for row in self.rows for span in spans_in(row[self.columns[test]]) for end in span.ends),
                    "point" if grid.declared else given.get("decimal"),
                    f"{place}: test {test!r}",
                    semicolons=grid.semicolons,
                )
                for test in measured
                if test in self.columns
            }

        read_or_advise(read, options, place)

    def _column_of_names(self, grid: Grid, given: str | int | None) -> int | None:
        """Return the column that is given; or else one that looks so, unless the format has names of its own."""
        if given:
            return Finder(self.header, "column", grid.place, positions=True).one(given, "name_column")
        if given is not None or (self._has_own_names(grid) and not grid.weak_names):  # False asks for no names
            return None
        return self._name_column(self.header)

    def _has_own_names(self, grid: Grid) -> bool:
        return bool(grid.names) and len(grid.names or ()) == len(self.rows)

    def _name_column(self, header: Sequence[str]) -> int | None:
        """Find a column that is no test: one headed as names; or else the first or the last, if its cells differ."""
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


def _upright(grid: Grid, tests: Collection[str], options: Reading) -> tuple[list[str], list[list[Cell]], list[str]]:
    """Return the header, which may stand under titles; the rows below it, as wide as it; and what to call them."""
    rows, lines = [list(row) for row in grid.rows], grid.lines
    if not rows:
        raise InputError("it is empty", place=grid.place)
    if options.get("transpose"):
        if grid.names:
            names = ["", *grid.names] if grid.header else grid.names
            rows, grid.names = [[name, *row] for name, row in zip(names, rows, strict=True)], None
        width = max(map(len, rows))
        rows = [list(row) for row in zip(*([*row, *[""] * (width - len(row))] for row in rows), strict=True)]
        lines = list(range(1, width + 1))
    if options.get("header", grid.header) is False:
        start, header = 0, [f"x{position + 1}" for position in range(max(map(len, rows)))]
    else:
        known = set(map(fold, tests))
        start = next((i for i, row in enumerate(rows) if not known.isdisjoint(map(fold, map(text_of, row)))), 0) + 1
        header = [tidy(text_of(cell)) for cell in rows[start - 1]]
    for index, row in enumerate(rows[start:], start):
        if any(row[len(header) :]) or (grid.spaced and len(row) != len(header)):
            raise InputError(f"it has {counted(len(row), 'cell')}, and the header {len(header)}", place=grid.at(index))
        row += [""] * (len(header) - len(row))
    return header, rows[start:], [f"row {line}" for line in lines[start:]]
