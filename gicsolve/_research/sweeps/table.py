"""The rows of a sweep as a table: text, CSV, JSON Lines, Markdown, LaTeX, or HTML for a notebook."""

from __future__ import annotations

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from gicsolve._keys.markup import escape_markdown
from gicsolve._keys.notebook import grid_html
from gicsolve._model.errors import InputError, UnsupportedError, exclusive, unknown_name
from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.files import FilePath
from gicsolve._model.queries import make_unique
from gicsolve._model.spelling import option
from gicsolve._text.columns import columns as aligned
from gicsolve._text.terminal import plain
from gicsolve._text.values import show_number

from .latex import as_mathematics, latex_table
from .rows import Cell, Row

TABLE_FORMATS = {"text": ".txt", "csv": ".csv", "jsonl": ".jsonl", "markdown": ".md", "latex": ".tex"}
ROWS_SHOWN = 200  # in a notebook
_STATUS_WORDS = {"not_applicable": "n/a", "limit": "open", "interrupted": "open"}


class Layout(NamedTuple):
    """A table as lines of cells, the headings first. The columns that are not `text_columns` are set to the right."""

    lines: list[list[str]]
    text_columns: set[int]


def table_format(path: FilePath) -> str:
    """The format that a file's ending asks for."""
    for name, ending in TABLE_FORMATS.items():
        if os.fspath(path).lower().endswith(ending):
            return name
    raise InputError(f"a table's file name must end in one of {', '.join(TABLE_FORMATS.values())}", place=path)


def parameter_names(rows: Sequence[Row]) -> list[str]:
    """The names of the rows' parameters, in the order in which they first appear."""
    return list(dict.fromkeys(name for row in rows for name in row.parameters))


def varied_parameters(rows: Sequence[Row]) -> list[str]:
    return [name for name in parameter_names(rows) if len({row.parameters.get(name) for row in rows}) > 1]


def family_of(row: Row) -> str:
    """The family, if the parameters are all that the rest of the name holds; and else the whole name."""
    family, _, listed = row.instance.partition(":")
    return family if listed.count("=") == len(row.parameters) else row.instance


def check_layout(
    format: str, parameters: Sequence[Collection[str]], *, tally: bool, pivot: str | None, math: bool
) -> None:
    """Refuse a layout that does not fit the format, or the `parameters`, which are those of each row."""
    if format not in TABLE_FORMATS:
        raise unknown_name("table format", format, TABLE_FORMATS)
    if math and format != "latex":
        raise UnsupportedError("it is only for a table in LaTeX", place=option("math"))
    if pivot is None:
        return
    if tally:
        raise exclusive(option("pivot"), option("tally"))
    if format == "jsonl":
        raise UnsupportedError("JSON Lines has an object for each instance, and no columns", place=option("pivot"))
    if lacking := [names for names in parameters if pivot not in names]:
        if len(lacking) < len(parameters):
            raise InputError(f"not every instance has the parameter {pivot}", place=option("pivot"))
        raise unknown_name("parameter", pivot, lacking[0], option("pivot"))


def sweep_table(
    headings: Sequence[str], rows: Sequence[Row], format: str, *, tally: bool, pivot: str | None, math: bool
) -> str:
    """Lay the rows out, and write them in the format. The options are those of `Sweep.table`."""
    if format == "jsonl":
        records = _tally_records(headings, rows) if tally else (row.to_json() for row in rows)
        return "".join(json.dumps(record, allow_nan=False) + "\n" for record in records)
    show = _in_full if format == "csv" else show_cell
    title: Callable[[str], str] = partial(as_mathematics, parameters=parameter_names(rows)) if math else str
    if tally:
        layout = _tallied(headings, rows, show, title)
    elif pivot is not None:
        layout = _pivoted(headings, rows, pivot, show, title)
    elif format == "csv":
        layout = Layout(_for_programs(headings, rows), set())
    else:
        layout = _for_readers(headings, rows, title)
    lines = [[plain(cell) for cell in line] for line in layout.lines]
    if format == "latex":
        return latex_table(lines, layout.text_columns, math=math)
    if format == "markdown":
        return _markdown_table(lines, layout.text_columns)
    return _csv(lines) if format == "csv" else _text(lines, layout.text_columns)


def sweep_html(headings: Sequence[str], rows: Sequence[Row], pivot: str | None, instances: int) -> str:
    """The first rows as a table for a notebook."""
    layout = _pivoted(headings, rows, pivot, show_cell, str) if pivot else _for_readers(headings, rows, str)
    notes = []
    if len(rows) < instances:
        notes.append(f"Interrupted after {len(rows):,} of {instances:,} instances")
    if len(layout.lines) > ROWS_SHOWN + 1:
        notes.append(f"... {len(layout.lines) - 1:,} rows in all; Sweep.table gives them")
    return grid_html(layout.lines[: ROWS_SHOWN + 1], layout.text_columns, notes)


def show_cell(cell: Cell) -> str:
    """A cell for a reader: its value, or else its bounds, or else its status."""
    if isinstance(cell.value, bool):
        return str(cell.value).lower()
    if cell.value is not None:
        return show_number(cell.value) if isinstance(cell.value, float) else show_exact(cell.value)
    if cell.lower_bound is not None and cell.upper_bound is not None:
        return f"{show_exact(cell.lower_bound)}..{show_exact(cell.upper_bound)}"
    return _STATUS_WORDS.get(cell.status, cell.status)


def _in_full(cell: Cell) -> str:
    """A cell for a program, with a float not rounded."""
    return repr(cell.value) if isinstance(cell.value, float) else show_cell(cell)


def _as_text(value: Exact | str | None) -> str:
    """A parameter or a bound as text, which is empty if there is none."""
    if value is None:
        return ""
    return value if isinstance(value, str) else show_exact(value)


def row_note(row: Row) -> str:
    """Why cells of the row have no value, unless a limit is the reason."""
    notes = (cell.note for cell in row.cells.values() if cell.note and cell.status not in ("limit", "interrupted"))
    return "; ".join(dict.fromkeys(notes))


def _pivoted(
    headings: Sequence[str], rows: Sequence[Row], pivot: str, show: Callable[[Cell], str], title: Callable[[str], str]
) -> Layout:
    """A column for each heading and value of the pivot, and a line for each value of all else that varies."""
    others = [name for name in varied_parameters(rows) if name != pivot]
    needs_names = len({_name_without(row, pivot, others) for row in rows}) > 1 or not others
    by_line: dict[tuple[str, ...], dict[str, Row]] = {}  # by the cells that start a line, and the pivot's value
    for row in rows:
        start = [_as_text(row.parameters.get(name)) for name in others]
        if needs_names:
            start.insert(0, _name_without(row, pivot, others))
        by_line.setdefault(tuple(start), {})[_as_text(row.parameters[pivot])] = row
    values = dict.fromkeys(_as_text(row.parameters[pivot]) for row in rows)
    across = list(product(headings, values))
    top = ["instance"] if needs_names else []
    top += map(title, others)
    for heading, value in across:
        setting = title(f"{pivot} = {value}")
        top.append(f"{title(heading)}, {setting}" if len(headings) > 1 else setting)
    lines = [make_unique(top)]
    for first_cells, by_value in by_line.items():
        cells = (show(by_value[value].cells[heading]) if value in by_value else "" for heading, value in across)
        lines.append([*first_cells, *cells])
    return Layout(lines, {0} if needs_names else set())


def _name_without(row: Row, pivot: str, others: Sequence[str]) -> str:
    """The instance's name, less the parameters that the table shows."""
    family, _, listed = row.instance.partition(":")
    for name in (pivot, *others):
        listed = f",{listed},".replace(f",{name}={_as_text(row.parameters.get(name))},", ",", 1).strip(",")
    return f"{family}:{listed}" if listed else family


def _for_readers(headings: Sequence[str], rows: Sequence[Row], title: Callable[[str], str]) -> Layout:
    """A line for each row. The parameters that vary stand for the instance, if they can. Any notes come last."""
    varied = varied_parameters(rows) if len({family_of(row) for row in rows}) == 1 else []
    text_columns = set() if varied else {0}
    top = list(map(title, varied)) if varied else ["instance"]
    top += map(title, headings)
    lines = []
    for row in rows:
        start = [_as_text(row.parameters.get(name)) for name in varied] if varied else [row.instance]
        lines.append([*start, *(show_cell(row.cells[heading]) for heading in headings)])
    notes = [row_note(row) for row in rows]
    if any(notes):
        text_columns.add(len(top))
        top.append("note")
        lines = [[*line, note] for line, note in zip(lines, notes, strict=True)]
    return Layout([make_unique(top), *lines], text_columns)


def _tallied(
    headings: Sequence[str], rows: Sequence[Row], show: Callable[[Cell], str], title: Callable[[str], str]
) -> Layout:
    """A line for each group of rows with equal cells, which ends in the group's size."""
    lines = [[*(show(row.cells[heading]) for heading in headings), str(size)] for row, size in _tally(headings, rows)]
    return Layout([make_unique([*map(title, headings), "count"]), *lines], set())


def _for_programs(headings: Sequence[str], rows: Sequence[Row]) -> list[list[str]]:
    """A cell holds a proved value or nothing. The bounds of a column with open cells come after the fixed columns."""
    names = parameter_names(rows)
    bounded = [
        heading
        for heading in headings
        if any(row.cells[heading].lower_bound != row.cells[heading].upper_bound for row in rows)
    ]
    sides = [f"{heading} {side}" for heading in bounded for side in ("lower_bound", "upper_bound")]
    grid = [make_unique(["instance", *names, *headings, "status", "note", *sides])]
    for row in rows:
        line = [row.instance, *(_as_text(row.parameters.get(name)) for name in names)]
        line += ["" if row.cells[heading].value is None else _in_full(row.cells[heading]) for heading in headings]
        line += [row.status, row_note(row)]
        for heading in bounded:
            line += [_as_text(row.cells[heading].lower_bound), _as_text(row.cells[heading].upper_bound)]
        grid.append(line)
    return grid


def _tally(headings: Sequence[str], rows: Sequence[Row]) -> list[tuple[Row, int]]:
    """One row of each group with equal cells, and the group's size, in rising order of the values."""
    first: dict[tuple[str, ...], Row] = {}
    counts: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        key = tuple(_in_full(row.cells[heading]) for heading in headings)
        first.setdefault(key, row)
        counts[key] += 1

    def order(key: tuple[str, ...]) -> list[tuple[Exact, str]]:
        values = (first[key].cells[heading].value for heading in headings)
        return [(INFINITY if value is None else value, text) for value, text in zip(values, key, strict=True)]

    return [(first[key], counts[key]) for key in sorted(first, key=order)]


def _tally_records(headings: Sequence[str], rows: Sequence[Row]) -> Iterable[dict[str, object]]:
    for row, count in _tally(headings, rows):
        data = row.to_json()
        yield {"format": data["format"], "quantity": "sweep_tally", "cells": data["cells"], "count": count}


def _text(grid: list[list[str]], text_columns: set[int]) -> str:
    right = [index for index in range(len(grid[0])) if index not in text_columns]
    return "".join(f"{line}\n" for line in aligned(grid, right=right))


def _csv(grid: list[list[str]]) -> str:
    """An apostrophe keeps a spreadsheet from taking a cell for a formula. A plain negative number needs none."""
    formula = re.compile(r"(?!-\d+(\.\d+)?(e[+-]\d+)?$)\s*[=+\-@]", re.ASCII)
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    for line in grid:
        writer.writerow(f"'{cell}" if formula.match(cell) else cell for cell in line)
    return file.getvalue()


def _markdown_table(grid: list[list[str]], text_columns: set[int]) -> str:
    lines = [f"| {' | '.join(map(escape_markdown, line))} |\n" for line in grid]
    rule = "|".join("---" if index in text_columns else "---:" for index in range(len(grid[0])))
    return "".join([lines[0], f"|{rule}|\n", *lines[1:]])
