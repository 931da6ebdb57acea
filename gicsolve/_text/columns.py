"""Aligned columns of plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from .terminal import plain


def pad(text: str, width: int, *, right: bool = False, fill: str = " ") -> str:
    """Fill the text up to `width` cells of a terminal. An East Asian character takes two, and an accent none."""
    gap = fill * (width - cell_len(text))
    return gap + text if right else text + gap


def columns(rows: Iterable[Sequence[object]], *, right: Sequence[int] = (), indent: str = "") -> list[str]:
    """Return one line for each row. The columns numbered in `right` are set to the right."""
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = ([pad(cell, widths[i], right=i in right) for i, cell in enumerate(row)] for row in cells)
    return [(indent + "  ".join(row)).rstrip() for row in padded]
