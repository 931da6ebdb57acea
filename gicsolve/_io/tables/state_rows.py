"""Tables that give each state of a test a line of its own, with a tick for each candidate that may show it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gicsolve._io.grid import Cell, Grid, text_of
from gicsolve._io.names import fold, tidy
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._text.wording import NO_WORDS, TICKS, YES_WORDS, quoted

from .layout import MOST_DETAILS
from .proportions import most, proportion
from .vocabulary import suggests

ROWS_TO_CHECK = 50  # at the end of the table, for ticks


def find_state_row(grid: Grid, kept: Sequence[int], labels: Sequence[str], options: Reading) -> int:
    """Return the line of the row that is headed as the states and names them, while most others hold ticks; or 0."""
    is_turned = options.get("transpose")
    if grid.header is not None and not is_turned:
        return 0
    for row in kept[: MOST_DETAILS if is_turned else 1]:
        if suggests(labels[row], "states") and _proportion_of_ticks(grid.rows[row]) < 0.5:
            others = [grid.rows[other] for other in kept[-ROWS_TO_CHECK:] if other != row]
            if most(_proportion_of_ticks(cells) > 0.5 for cells in others):
                return grid.lines[row]
    return 0


def _proportion_of_ticks(cells: Sequence[Cell]) -> float:
    return proportion(fold(text_of(cell)) in TICKS for cell in cells)


def fold_state_rows(
    grid: Grid, top: int, state_row: int, candidates: Sequence[int], label_column: int
) -> tuple[Grid, list[InputError]]:
    """Return the grid with one column for each test, and the error about the first cell that is no tick, if any.

    A blank heading continues the test before it, and a column with no state stays as it is.
    """
    headings, states = ([tidy(text_of(cell)) for cell in grid.rows[row]] for row in (top, state_row))
    if label_column >= 0:
        states[label_column] = ""
    groups: list[list[int]] = []
    for position, heading in enumerate(headings):
        if groups and states[position] and states[position - 1] and heading in ("", headings[groups[-1][0]]):
            groups[-1].append(position)
        else:
            groups.append([position])
    errors: list[InputError] = []

    def ticked(row: int, group: list[int]) -> Cell:
        ticks = {states[position]: fold(text_of(grid.rows[row][position])) for position in group}
        for state, tick in ticks.items():
            if tick not in TICKS and not errors:
                place = f"{grid.at(row)}, test {quoted(headings[group[0]])}, state {quoted(state)}"
                cause = f"expected a tick such as 1, 0, x, ? or a blank, found {quoted(tick)}"
                errors.append(InputError(cause, place=place))
        if len(group) == 1 and tick not in YES_WORDS:  # its other states have no line
            return (f"not {state}",) if tick in NO_WORDS or not tick else None
        return tuple(state for state, tick in ticks.items() if tick in YES_WORDS or tick == "?") or None

    def first_filled(row: int, group: list[int]) -> Cell:
        cells = (grid.rows[row][position] for position in group)
        return next((cell for cell in cells if text_of(cell).strip()), "")

    chosen = set(candidates)
    rows: list[Sequence[Cell]] = [
        [ticked(row, group) if row in chosen and states[group[0]] else first_filled(row, group) for group in groups]
        for row in range(len(grid.rows))
    ]
    return replace(grid, rows=rows), errors
