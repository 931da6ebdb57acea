"""A column, with each distinct cell held once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gicsolve._io.grid import Cell, Declared, Grid, text_of
from gicsolve._io.names import fold, tidy
from gicsolve._io.numerals import is_number
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted

SAMPLE = 100  # distinct cells that show what kind a column's cells are
LARGE_SAMPLE = 1000  # distinct cells that show how often each is used


@dataclass
class Column:
    """`values[codes[row]]` is a row's cell, so that each distinct cell is interpreted once."""

    name: str
    values: list[Cell]
    codes: NDArray[Any]
    declared: Declared | None = None
    heading: str = ""  # as it is written, whereas `name` is never blank and never repeats
    cost: str = ""  # its cell in the row of costs

    @classmethod
    def of(cls, name: str, cells: Sequence[Cell], declared: Declared | None = None) -> Column:
        numbers: dict[Cell, int] = {}
        code = {
            cell: numbers.setdefault(tidy(cell) if isinstance(cell, str) else cell, len(numbers))
            for cell in dict.fromkeys(cells)
        }
        return cls(name, list(numbers), np.fromiter(map(code.__getitem__, cells), np.int32, len(cells)), declared)

    def with_row(self, cell: Cell) -> Column:
        values = self.values if cell in self.values else [*self.values, cell]
        return replace(self, values=values, codes=np.append(self.codes, values.index(cell)))

    @property
    def row_count(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> list[int]:
        """How many rows hold each value."""
        counts: list[int] = np.bincount(self.codes).tolist()
        return counts

    @cached_property
    def words(self) -> list[str]:
        """The distinct cells that are neither blank nor unknown."""
        return [text for text in map(text_of, self.values) if text not in ("", "?")]

    @cached_property
    def word_counts(self) -> list[int]:
        """How many rows hold each of the `words`."""
        return [count for cell, count in zip(self.values, self.counts, strict=True) if text_of(cell) not in ("", "?")]

    @property
    def sample(self) -> list[str]:
        return self.words[:SAMPLE]

    @cached_property
    def variety(self) -> float:
        """The distinct cells that are not blank, per row. It is 1 if every row has a cell of its own."""
        return sum(cell != "" for cell in self.values) / self.row_count

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.words))

    @cached_property
    def is_yes_or_no(self) -> bool:
        return all(fold(word) in YES_WORDS or fold(word) in NO_WORDS for word in self.words)

    @property
    def blanks(self) -> int:
        """How many rows are blank."""
        return self.counts[self.values.index("")] if "" in self.values else 0

    @property
    def is_declared_measurement(self) -> bool:
        return self.declared is not None and self.declared.kind == "measurement"

    @property
    def is_empty(self) -> bool:
        return self.values == [""]

    def first_row(self, value: int) -> int:
        return int(np.argmax(self.codes == value))

    def at(self, value: int, body: Grid, noun: str = "test") -> str:
        """Return the place of the first cell with this value."""
        row = self.first_row(value)
        place = body.at(row) if row < len(body.lines) else body.place  # "no fault" has no line
        return f"{place}, {noun} {quoted(self.name)}"

    def cell(self, row: int) -> Cell:
        return self.values[int(self.codes[row])]

    def is_own(self, row: int) -> bool:
        """Tell whether no other row has this row's cell."""
        return self.counts[int(self.codes[row])] == 1

    def texts(self) -> list[str]:
        texts = [text_of(value) for value in self.values]
        return [texts[code] for code in self.codes.tolist()]
