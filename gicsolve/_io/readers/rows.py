"""Reads rows that are data already: a DataFrame, an array, lists, or records from Python or from a JSON list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np

from gicsolve._io.arrays import by_label, counts_from_zero, has_short_floats, is_frame, is_series, plain_values
from gicsolve._io.grid import Cell, Grid
from gicsolve._io.names import fold
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.sizes import check_size
from gicsolve._text.wording import quoted

from .values import as_list, is_nan, name_of

_COLLECTIONS = (list, tuple, set, frozenset, range, np.ndarray)  # a cell of these kinds holds several states
_FLOATS = (float, np.floating)
DEEPEST = 8  # records within records


@dataclass
class _Table:
    """Rows of Python objects, with the headings and the names that come apart from them."""

    rows: Any
    headings: list[str] | None = None
    names: list[str] | None = None
    weak_names: bool = False  # whether the names are mere numbers, which give way to a column of names


def read_rows(data: Any, place: str, kind: str, options: Reading) -> Grid:
    """Turn rows of objects into cells. `kind` says, for the notes, where they came from."""
    if is_frame(data):
        table = _from_frame(data, options)
    elif isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        check_size(len(data), len(data.dtype.names), place)
        fields = [plain_values(data[field]) for field in data.dtype.names]
        table = _Table(zip(*fields, strict=True), list(data.dtype.names))
    elif isinstance(data, Mapping):
        table = _Table(data.values(), names=[name_of(key) for key in data])
    else:
        table = _Table(data)
    records = _as_records(table.rows, place)
    if records and all(isinstance(record, Mapping) for record in records):
        table.headings, records = _align(records, place)
        if table.names and options.get("transpose") and table.headings == list(map(str, range(len(table.headings)))):
            table.headings = None  # They only count the rows, as in what pandas writes.

    first_is_header = table.headings is None and table.names is None and bool(options.get("header"))
    if options.get("transpose"):
        rows = _cells_by_row(records, place, first_is_heading=table.names is None)
    else:
        rows = _cells_by_column(records, place, first_is_header=first_is_header)
    if table.headings is not None:
        rows.insert(0, table.headings)
    has_header = first_is_header or table.headings is not None
    if not any(rows[1:] if has_header else rows):
        raise InputError("it is empty", place=place)
    first_line = 0 if has_header else 1
    lines = list(range(first_line, first_line + len(rows)))
    return Grid(place, rows, lines, [kind], "row", header=has_header, names=table.names, weak_names=table.weak_names)


def _from_frame(frame: Any, options: Reading) -> _Table:
    """Take a DataFrame apart. Its index names the rows, unless it only counts them."""
    headings = [name_of(label) for label in frame.columns]
    index = getattr(frame, "index", None)
    if index is None:  # as in Polars
        return _Table(frame.to_numpy(), headings)
    cells = frame.to_numpy(dtype=object, copy=True)
    for position, (_, column) in enumerate(frame.items()):
        if has_short_floats(column):
            cells[:, position] = plain_values(column)
        elif column.dtype.kind in "biu" and "blank" not in options:  # a nullable type, whose NA is neither 0 nor False
            cells[column.isna().to_numpy(), position] = None
    is_numbers = index.name is None and index.dtype.kind in "iu"
    if options.get("transpose"):
        is_numbers = is_numbers and (frame.empty or _may_name_tests(frame.iloc[:, 0]))
    table = _Table(cells, headings, weak_names=is_numbers)
    if not (is_numbers and (options.get("transpose") or counts_from_zero(index))):
        table.names = [name_of(label) for label in index]
    return table


def _may_name_tests(column: Any) -> bool:
    """Tell whether a column holds words, or numbers that could be codes. If not, it is a candidate."""
    if column.dtype.kind not in "biuf":
        return True
    return bool(column.is_unique and all(number >= 1 and number % 1 == 0 for number in column.dropna()))


def _as_records(rows: Any, place: str) -> list[Any]:
    if isinstance(rows, np.ndarray):
        if rows.ndim != 2:
            raise InputError(f"expected an array of two dimensions, found {rows.ndim}", place=place)
        check_size(rows.shape[0], rows.shape[1], place)
        rows = plain_values(rows)
    records = as_list(rows, f"{place}: the table")
    if all(map(is_series, records)) and not all(counts_from_zero(record.index) for record in records):
        return [by_label(record, f"{place}: row {number}") for number, record in enumerate(records, 1)]
    return records


def _align(records: Sequence[Mapping[Any, Any]], place: str) -> tuple[list[str], list[list[Any]]]:
    """Return a heading for each key that some record has, and each record as a row. A missing key is a blank."""
    flat = [dict(_fields(record, f"{place}: row {number}")) for number, record in enumerate(records, 1)]
    paths = list(dict.fromkeys(path for record in flat for path in record))
    check_size(len(flat), len(paths), place)
    headings = [".".join(map(name_of, path)) for path in paths]
    return headings, [[record.get(path, "") for path in paths] for record in flat]


def _fields(record: Mapping[Any, Any], place: str, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Yield each value after the keys that lead to it, since a record may hold records."""
    if len(path) > DEEPEST:
        raise InputError(f"the records in {quoted(path[0])} are nested too deeply", place=place)
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _fields(value, place, (*path, key))
        else:
            yield (*path, key), value


def _values_of(records: Sequence[Any], place: str) -> Iterator[tuple[list[Any], str]]:
    """Yield the values of each row, with the row's place."""
    for number, record in enumerate(records, 1):
        at = f"{place}: row {number}"
        if isinstance(record, Set | Mapping):
            raise InputError(f"it is a {type(record).__name__}, not a row of cells; see from_sets", place=at)
        if not isinstance(record, Iterable):
            advice = "put a single record in a list, and turn a Series with to_frame()"
            raise InputError(f"it is the value {record!r:.40}, not a row of cells; {advice}", place=at)
        yield as_list(record, at), at


def _cells_by_column(records: Sequence[Any], place: str, *, first_is_header: bool) -> list[Sequence[Cell]]:
    """Return the cells of a table whose tests are columns."""
    spellers: defaultdict[int, _Speller] = defaultdict(_Speller)
    rows: list[Sequence[Cell]] = []
    for values, at in _values_of(records, place):
        rows.append([spellers[position].cell(value, at) for position, value in enumerate(values)])
        if first_is_header and len(rows) == 1:
            spellers.clear()
    return rows


def _cells_by_row(records: Sequence[Any], place: str, *, first_is_heading: bool) -> list[Sequence[Cell]]:
    """Return the cells of a table whose tests are rows."""
    rows: list[Sequence[Cell]] = []
    for values, at in _values_of(records, place):
        speller = _Speller()
        cells = []
        for position, value in enumerate(values):
            is_heading = first_is_heading and position == 0 and isinstance(value, str)
            cells.append(value if is_heading else speller.cell(value, at))
        rows.append(cells)
    return rows


class _Speller:
    """Spells the values of one test as text, so that equal objects are spelled alike and unequal ones are not.

    Strings and numbers are then read as they would be in a file.
    """

    def __init__(self) -> None:
        self.spellings: dict[Any, str] = {}
        self.unhashable: list[tuple[Any, str]] = []
        self.first_spelled: dict[str, Any] = {}  # the first value with each spelling, whatever its letter case

    def cell(self, value: Any, place: str) -> Cell:
        if type(value) in (str, int) and value in self.spellings:  # nearly every cell of a large table
            return self.spellings[value]
        if value is None:
            return None
        if not isinstance(value, _COLLECTIONS):
            return self._spell(value, place)
        parts = [
            int(part) if isinstance(part, _FLOATS) and part.is_integer() else part for part in as_list(value, place)
        ]
        if any(part is None or is_nan(part) for part in parts):
            return None
        if any(isinstance(part, (*_FLOATS, Decimal)) for part in parts):  # a measurement, to be questioned as in a file
            return f"[{', '.join(map(str, parts))}]"
        return tuple(self._spell(part, place) for part in parts) or ""

    def _spell(self, value: Any, place: str) -> str:
        if isinstance(value, Mapping):
            raise InputError(f"a cell holds the record {quoted(value)}; give each of its fields a column", place=place)
        if isinstance(value, Iterator) or hasattr(value, "iloc"):
            raise InputError(f"a cell holds a {type(value).__name__}; give a value, or a list of states", place=place)
        if is_nan(value):
            return ""
        if isinstance(value, bytes):
            value = value.decode(errors="backslashreplace")
        try:
            if value not in self.spellings:
                self.spellings[value] = self._new_spelling(value, place)
            return self.spellings[value]
        except TypeError:
            value = value.tolist() if isinstance(value, np.ndarray) else value
            for other, spelling in self.unhashable:
                if other == value:
                    return spelling
            self.unhashable.append((value, self._new_spelling(value, place)))
            return self.unhashable[-1][1]

    def _new_spelling(self, value: Any, place: str) -> str:
        """Spell a value that equals none before it. Other objects that print alike are numbered."""
        text = spelling = str.__str__(value) if isinstance(value, str) else name_of(value)  # an enum's value, too
        rival = self.first_spelled.setdefault(fold(text), value)
        if rival is value or all(isinstance(each, Number) for each in (rival, value)):
            return text
        if isinstance(rival, str) and isinstance(value, str):
            return text
        if isinstance(rival, str) or isinstance(value, str):
            cause = f"one test holds both {rival!r:.40} and {value!r:.40}, which print alike but are not equal"
            raise InputError(f"{cause}; convert its values to one type", place=place)
        count = len(self.first_spelled)
        while fold(spelling) in self.first_spelled:
            count += 1
            spelling = f"{text} ({count})"
        self.first_spelled[fold(spelling)] = value
        return spelling
