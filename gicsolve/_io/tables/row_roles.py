"""The role of each row. An option gives it outright; every other row is a candidate, but for the header."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from gicsolve._io.grid import Cell, Grid, text_of
from gicsolve._io.names import Finder, tidy
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.queries import make_unique
from gicsolve._model.sizes import check_size
from gicsolve._model.spelling import option

from .column import Column
from .guesses import Guesses
from .layout import SAMPLE_ROWS, find_table
from .state_rows import find_state_row, fold_state_rows

RowRole: TypeAlias = Literal["header", "costs", "states", "ignored"]


class OtherRow(NamedTuple):
    """A row that is no candidate."""

    line: int
    label: str
    role: RowRole
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Rows:
    """A table's rows, sorted into the candidates and the others."""

    body: Grid  # the candidates alone, with their cells as written
    labels: list[str]  # what each candidate's row is called
    label_column: int  # where the labels stand; -1 if the format keeps names apart
    others: list[OtherRow]
    columns: list[Column]  # of the candidates; where each state has a line, one column for each test
    errors: list[InputError]  # cells that should be ticks, and are not

    def other(self, role: RowRole) -> OtherRow | None:
        return next((row for row in self.others if row.role == role), None)

    def at(self, row: OtherRow) -> str:
        return f"{self.body.place}: {self.body.unit} {row.line}"


def assign_rows(grid: Grid, options: Reading, guesses: Guesses) -> Rows:
    grid, has_header = find_table(grid, options, guesses)
    labels, label_column = _labels(grid, has_header, options)
    roles = _named_rows(grid, labels, options)
    kept = [row for row in range(len(grid.rows)) if row not in roles]
    top = state_row = None
    if has_header and kept:
        top = kept[0] if grid.header is None else 0  # in a plain file, the first row that is left
        roles[top] = "header"
        kept = [row for row in kept if row != top]
        state_line = guesses.decide("state_row", 0, lambda: find_state_row(grid, kept, labels, options))
        state_row = next((row for row in kept if grid.lines[row] == state_line), None)
    if state_row is not None:
        roles[state_row] = "states"
        kept.remove(state_row)
    if not kept:
        cause = f"it was taken for the header, and no rows follow it; if it is a row, use {option('header', False)}"
        raise InputError(cause if roles == {0: "header"} else "no row is left as a candidate", place=grid.at(0))

    by_test: Grid = grid
    errors: list[InputError] = []
    if top is not None and state_row is not None:
        by_test, errors = fold_state_rows(grid, top, state_row, kept, label_column)
    cost_row = next((row for row, role in roles.items() if role == "costs"), None)
    return Rows(
        body=_body(grid, kept, has_header),
        labels=[labels[row] for row in kept],
        label_column=label_column,
        others=[OtherRow(grid.lines[row], labels[row], role, grid.rows[row]) for row, role in sorted(roles.items())],
        columns=_columns(by_test, kept, top, cost_row),
        errors=errors,
    )


def _labels(grid: Grid, has_header: bool, options: Reading) -> tuple[list[str], int]:
    """Return what each row is called, and the column in which that stands, or -1."""
    if grid.names is not None and not grid.weak_names:
        return (["", *grid.names] if has_header else grid.names), -1
    sample = grid.rows[:SAMPLE_ROWS]
    used = (position for position in range(len(sample[0])) if any(text_of(row[position]).strip() for row in sample))
    position = next(used, 0)
    if name := options.get("name_column"):
        headings = [tidy(text_of(cell)) for cell in grid.rows[0]]
        found = Finder(headings, "column", grid.place, positions=True).get(name)
        position = position if found is None else found
    return [text_of(row[position]).strip() for row in grid.rows], position


def _named_rows(grid: Grid, labels: Sequence[str], options: Reading) -> dict[int, RowRole]:
    if not options.keys() & {"ignore_rows", "cost_row"}:
        return {}
    finder = Finder(make_unique(map(tidy, labels)), "row", grid.place, positions=grid.lines)
    roles: dict[int, RowRole] = dict.fromkeys(finder.many(options.get("ignore_rows"), "ignore_rows"), "ignored")
    if (name := options.get("cost_row")) is not None:
        roles[finder.one(name, "cost_row")] = "costs"
    return roles


def _body(grid: Grid, kept: Sequence[int], has_header: bool) -> Grid:
    below_header = [row - 1 for row in kept] if has_header else kept
    return replace(
        grid,
        rows=[grid.rows[row] for row in kept],
        lines=[grid.lines[row] for row in kept],
        names=None if grid.names is None else [grid.names[row] for row in below_header],
        weights=None if grid.weights is None else [grid.weights[row] for row in below_header],
    )


def _columns(grid: Grid, kept: Sequence[int], top: int | None, cost_row: int | None) -> list[Column]:
    def texts(row: int | None) -> list[str]:
        return [""] * len(grid.rows[0]) if row is None else [tidy(text_of(cell)) for cell in grid.rows[row]]

    headings, costs = texts(top), texts(cost_row)
    check_size(len(kept), len(headings), grid.place)
    names = make_unique(heading or f"x{position}" for position, heading in enumerate(headings, 1))
    columns = []
    for index, cells in enumerate(zip(*(grid.rows[row] for row in kept), strict=True)):
        declared = grid.declared[index] if grid.declared else None
        columns.append(replace(Column.of(names[index], cells, declared), heading=headings[index], cost=costs[index]))
    return columns
