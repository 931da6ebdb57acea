"""The costs of tests, by name, from a file or a mapping."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .._model.errors import InputError
from .._model.exact import INFINITY, Exact, Number, read_cost
from .._model.files import FilePath, read_bytes
from .files import read_grid
from .grid import Grid, text_of
from .numerals import decimal_style, read_fraction, read_number, read_span
from .reading import Reading, tidy
from .wording import counted, quoted


class Price(NamedTuple):
    test: str
    cost: Exact
    place: str


def read_costs(
    source: FilePath | Mapping[str, Number], is_test: Callable[[str], bool], decimal: str | None
) -> list[Price]:
    """A file has a test and its cost on each line, under any titles and header; or a row of tests over their costs."""
    if isinstance(source, Mapping):
        return [Price(str(test), read_cost(cost, f"costs: {quoted(test)}"), "costs") for test, cost in source.items()]
    place = os.fspath(source)
    grid = _read(read_bytes(source), place)
    rows = [[text for cell in row if (text := tidy(text_of(cell)))] for row in grid.rows]
    entries = [(grid.at(index), row) for index, row in enumerate(rows) if row]
    if len(entries) == 2 and len(rows[0]) == len(rows[1]) > 1 and is_test(rows[0][1]) and not _is_cost(rows[0][1]):
        entries = [(grid.at(1), list(pair)) for pair in zip(*rows, strict=True)]
    start = next((i for i, (_, row) in enumerate(entries) if is_test(row[0]) or _is_cost("".join(row[1:]))), None)
    if start is None:
        raise InputError(f"{place}: expected the name of a test and its cost on each line, such as colour,2.5")
    entries = [(at, row) for at, row in entries[start:] if is_test(row[0]) or not row[0].startswith("#")]
    for at, row in entries:
        if len(row) != 2:
            hint = '; write a decimal comma in quotes, as "2,5"' if row[2:] and row[2].isdigit() else ""
            raise InputError(f"{at}: expected a test and its cost, found {counted(len(row), 'cell')}{hint}")
    spans = [read_span(row[1]) for _, row in entries]
    style = decimal_style((span.ends[0] for span in spans if span), decimal, place)
    units = {span.unit for span in spans if span and span.unit}
    prices = []
    for (at, (test, text)), span in zip(entries, spans, strict=True):
        if span and span.unit and len(units) > 1:
            raise InputError(f"{at}: the costs are in different units, such as {quoted(text)}; use one")
        number = read_number(span.ends[0], style) if span and len(span.ends) == 1 else read_fraction(text)
        if number is None and text.casefold() not in ("inf", "infinity"):
            raise InputError(f"{at}: the cost {quoted(text)} is not a number with a decimal {style}, a fraction or inf")
        prices.append(Price(test, INFINITY if number is None else read_cost(number, at), at))
    return prices


def _read(data: bytes, place: str) -> Grid:
    """In a list of costs that has semicolons, the commas are decimal ones."""
    options: Reading = {"input_format": "xlsx" if data.startswith(b"PK\x03\x04") else "delimited"}
    if options["input_format"] == "delimited" and re.search(rb';[ "\0]*\d+\0*,', data):
        options["separator"] = "semicolon"
    return read_grid(data, place, options)


def _is_cost(text: str) -> bool:
    return read_span(text) is not None or read_fraction(text) is not None or text.casefold() == "inf"
