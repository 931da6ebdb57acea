"""Finds the table in a grid: drops the titles above it, makes its rows equally long, and turns it if asked to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from gicsolve._io.advice import Doubt, choose, stop
from gicsolve._io.grid import Cell, Grid, text_of
from gicsolve._io.line_numbers import line_filter
from gicsolve._io.names import Finder, Name, fold, tidy
from gicsolve._io.numerals import is_number
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.spelling import option
from gicsolve._text.wording import NO_WORDS, YES_WORDS, counted, quoted

from .guesses import Guesses
from .proportions import proportion
from .vocabulary import suggests

MOST_TITLES = 50  # lines above a table
MOST_DETAILS = 12  # columns about the tests, at the left of a table whose rows are tests
SAMPLE_ROWS = 200  # that show how wide a table is


def keeps_all_rows(options: Reading) -> bool:
    """Tell whether `skip_lines` holds a 0, which says that no line is a title or otherwise out of place."""
    return line_filter(options.get("skip_lines"))(0)


def filled(row: Sequence[Cell]) -> list[int]:
    """Return the positions of the cells that are not blank."""
    return [position for position, cell in enumerate(row) if text_of(cell).strip()]


def find_table(grid: Grid, options: Reading, guesses: Guesses) -> tuple[Grid, bool]:
    """Return the table, with a row for each candidate, and whether its first row is a header."""
    grid = _under_options(grid, options)
    if not grid.rows:
        raise InputError("it is empty", place=grid.place)
    header = options.get("header") is not False if grid.header is None else grid.header
    if grid.header is None and not keeps_all_rows(options):
        grid = _without_titles(grid, guesses.decide("titles", 0, lambda: _count_titles(grid, padded=header)))
    if header and guesses.decide("short_header", False, lambda: _has_short_header(grid)):
        remarks = [*grid.remarks, "the header starts at the second column"]
        grid = replace(grid, rows=[["", *grid.rows[0]], *grid.rows[1:]], remarks=remarks)
    grid = _square(grid, header, options, guesses)
    return _transpose(grid, header) if options.get("transpose") else (grid, header)


def _under_options(grid: Grid, options: Reading) -> Grid:
    """Apply the options that a reader applies too, since the advice may have added them after the grid was read."""
    if grid.header is None and "skip_lines" in options:
        skipped = line_filter(options["skip_lines"])
        kept = [index for index, line in enumerate(grid.lines) if not skipped(line)]
        return replace(grid, rows=[grid.rows[index] for index in kept], lines=[grid.lines[index] for index in kept])
    if grid.header is False and grid.names is None and options.get("header"):
        return replace(grid, header=True, lines=[line - 1 for line in grid.lines])
    return grid


def _count_titles(grid: Grid, *, padded: bool) -> int:
    """Count the titles and comments above the table. `padded` ones have a cell for every column, as in a sheet."""
    sample = grid.rows[:SAMPLE_ROWS]
    width = Counter(len(row) for row in reversed(sample)).most_common(1)[0][0]  # a tie goes to the later rows
    whole = [row for row in sample if len(row) == width]
    used = {position for position in range(width) if any(text_of(row[position]).strip() for row in whole)}
    titles = 0
    for index, row in enumerate(sample[: min(MOST_TITLES, len(sample) - 1)]):
        cells = filled(row)
        if len(row) != width and (len(cells) <= 1 or text_of(row[0]).startswith("#")):
            titles = index + 1
            continue
        if (len(row) >= width and not padded) or not cells or cells[-1] >= max(used, default=0):
            break  # the table has begun
        gap_follows = grid.lines[index + 1] > grid.lines[index] + 1
        if gap_follows or len(cells) <= len(used) / 2:
            titles = index + 1
    else:  # no table has begun, unless it is just the last row
        if titles < len(sample) - 1 or len(sample[-1]) != width:
            return 0
    if padded and len(filled(sample[titles])) < len(used) / 2:
        return 0  # no header follows, so these were sparse rows
    if padded and titles and len(sample[titles - 1]) == width and _is_data(sample[titles], sample[titles + 1 :]):
        return titles - 1  # no header follows, so the last of these was one, with few of its cells filled
    return titles


def _is_data(row: Sequence[Cell], below: Sequence[Sequence[Cell]]) -> bool:
    """Tell whether nearly all its cells occur below it too, and unlike the names of tests they repeat."""
    cells = [fold(text_of(cell)) for cell in row[1:] if text_of(cell).strip()]
    words = {fold(text_of(cell)) for other in below for cell in set(other)} | YES_WORDS | NO_WORDS
    return len(set(cells)) < len(cells) and proportion(cell in words for cell in cells) > 0.75


def _without_titles(grid: Grid, count: int) -> Grid:
    if not count:
        return grid
    if not 0 < count < len(grid.rows):
        raise InputError(f"it has no table below {counted(count, 'title')}", place=grid.place)
    first, last = grid.lines[0], grid.lines[count - 1]
    span = f"{grid.unit} {first}" if count == 1 else f"{grid.unit}s {first}-{last}"
    remarks = [*grid.remarks, f"{span} skipped as a title"]
    return replace(grid, rows=grid.rows[count:], lines=grid.lines[count:], remarks=remarks)


def _has_short_header(grid: Grid) -> bool:
    """Tell whether the header lacks a cell over the rows' names, as R writes it."""
    top, *rows = grid.rows
    if not top or set(map(len, rows)) != {len(top) + 1} or not any(text_of(row[-1]).strip() for row in rows):
        return False
    names = {row[0] for row in rows}
    is_data = top[0] in names and any(is_number(text_of(name)) for name in names)
    return len(names) == len(rows) and not is_data and fold(text_of(top[0])) != "name"


def _square(grid: Grid, header: bool, options: Reading, guesses: Guesses) -> Grid:
    """Make the rows equally long, where that loses and invents nothing."""
    rows, width = grid.rows, len(grid.rows[0])
    if set(map(len, rows)) == {width}:
        return grid
    needed = filled(rows[0])[-1] + 1 if header and filled(rows[0]) else width
    may_pad = "blank" in options and not grid.spaced
    short = [index for index, row in enumerate(rows) if len(row) < needed and not may_pad]
    long = [index for index, row in enumerate(rows) if len(row) > width and (filled(row[width:]) or grid.header)]
    if long and header and guesses.decide("last_column_runs_on", False, lambda: _last_column_runs_on(grid, long)):
        last = tidy(text_of(rows[0][-1]))
        if not _ignores_last_column(grid, options):
            cause = f"{_lengths(grid, long)}, as {quoted(last)} seems to hold the separator; put quotes round its cells"
            raise stop(Doubt(grid.at(long[0]), cause, [choose("or leave it out", ignore=[last])]))
        long = []
    if long:
        raise stop(_long_rows(grid, long))
    if short:
        raise stop(_short_rows(grid, short))
    return replace(grid, rows=[[*row[:width], *[""] * (width - len(row))] for row in rows])


def _last_column_runs_on(grid: Grid, long: Sequence[int]) -> bool:
    """Tell whether the surplus cells are pieces of a remark in the last column.

    A stray separator further left would shift the cells instead: a state of the column before the last would land
    among the pieces, and that column would hold a state of its neighbour.
    """
    last = len(grid.rows[0]) - 1
    if grid.header is not None or grid.spaced or last < 2 or not text_of(grid.rows[0][last]).strip():
        return False
    rows = [row for row in grid.rows[1:] if len(row) > last]
    states = Counter(row[last - 1] for row in rows)
    neighbours = {row[last - 2] for row in rows}
    if proportion(states[grid.rows[index][last - 1]] > 1 for index in long) < 2 / 3:
        return False  # the cells before the pieces are no states that come again, so they may be pieces too
    if suggests(text_of(grid.rows[0][last - 1]), "signs"):
        return False
    for row in (grid.rows[index] for index in long):
        pieces = [text_of(cell) for cell in row[last:-1]]
        if any(piece in states or not any(map(str.isalpha, piece)) for piece in pieces):
            return False
        if states[row[last - 1]] == 1 and row[last - 1] in neighbours:
            return False
    return True


def _ignores_last_column(grid: Grid, options: Reading) -> bool:
    if options.get("transpose"):
        return False
    top = [tidy(text_of(cell)) for cell in grid.rows[0]]
    finder = Finder(top, "column", grid.place, positions=True)
    if "tests" in options and len(top) - 1 not in finder.many(options["tests"], "tests"):
        used = [cast(Name, value) for key, value in options.items() if key.endswith("_column")]
        return all(finder.get(name) != len(top) - 1 for name in used if name)
    return len(top) - 1 in finder.many(options.get("ignore"), "ignore")


def _lengths(grid: Grid, uneven: Sequence[int]) -> str:
    more = f" ({len(uneven) - 1:,} more are uneven)" if len(uneven) > 1 else ""
    cells = counted(len(grid.rows[uneven[0]]), "cell")
    return f"it has {cells}{more}, and {grid.unit} {grid.lines[0]} has {len(grid.rows[0])}"


def _odd_first_row(grid: Grid) -> Doubt | None:
    """Return the doubt about a first row whose length differs from that of all the others."""
    if grid.header is not None or len(grid.rows) < 3 or len(set(map(len, grid.rows[1:]))) > 1:
        return None
    cause = f"it has {counted(len(grid.rows[0]), 'cell')}, and those below it have {len(grid.rows[1])}"
    leave = choose("if it is a title, leave it out", skip_lines=[grid.lines[0]])
    if grid.spaced:
        cause += "; put quotes round each cell that holds a space"
        return Doubt(grid.at(0), f"{cause}; or {leave.does} with {option('skip_lines', grid.lines[0])}")
    if suggests(text_of(grid.rows[0][0]), "name", "naming", "things", "class"):
        return None  # it is the header, and without it a candidate would take its place
    return Doubt(grid.at(0), cause, [leave])


def _long_rows(grid: Grid, long: Sequence[int]) -> Doubt:
    """No choice is offered for a long row, since leaving it out would lose a candidate for a slip of the pen."""
    cause = _lengths(grid, long)
    if grid.header is None:
        skip = option("skip_lines", grid.lines[long[0]])
        cause += f"; put quotes round a cell that holds the separator, or leave it out with {skip}"
    return _odd_first_row(grid) or Doubt(grid.at(long[0]), cause)


def _short_rows(grid: Grid, short: Sequence[int]) -> Doubt:
    """Only a line of one cell, which has no room for a candidate, is advised away."""
    place, cause, line = grid.at(short[0]), _lengths(grid, short), grid.lines[short[0]]
    if grid.header is not None:
        return Doubt(place, cause)
    if grid.spaced:
        cause += "; between spaces a blank cell cannot be seen, so write ? or a state in it"
        cause += f", or leave the line out with {option('skip_lines', line)}"
        if line == grid.lines[1]:
            cause += f"; if line {grid.lines[0]} is a title, leave it out with {option('skip_lines', grid.lines[0])}"
        return Doubt(place, cause)
    blanks = [choose("take the missing cells as unknown", blank="unknown"), choose("as no", blank="no")]
    lone = [index for index in short if len(grid.rows[index]) == 1]
    if len(lone) == len(short):
        leave = choose("leave it out", skip_lines=[grid.lines[index] for index in lone])
        return Doubt(place, cause, [leave, *blanks])
    return _odd_first_row(grid) or Doubt(place, cause, [*blanks, choose("leave it out", skip_lines=[line])])


def _transpose(grid: Grid, header: bool) -> tuple[Grid, bool]:
    """Return the turned table, and whether it has a header. Names that a format keeps apart become that header."""
    rows, names = grid.rows, None
    if grid.names is not None and header:
        names, rows = [text_of(cell) for cell in rows[0]], rows[1:]
    flipped: list[Sequence[Cell]] = list(zip(*rows, strict=True))
    lines = list(range(1, len(flipped) + 1))
    if grid.names is not None:
        flipped, lines, header = [grid.names, *flipped], [0, *lines], True
    elif grid.header is None:  # an empty column of a plain file is skipped, as a blank line is
        lines = [line for line in lines if filled(flipped[line - 1])]
        flipped = [flipped[line - 1] for line in lines]
    remarks = [*grid.remarks, "transposed"]
    turned = replace(grid, rows=flipped, lines=lines, remarks=remarks, unit="column", names=names)
    return replace(turned, declared=(), weights=None), header
