"""Words in place of a table's codes for its tests and their states."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gicsolve._io.grid import Cell, text_of
from gicsolve._io.names import Finder, tidy
from gicsolve._io.readers.files import read_side_file
from gicsolve._model.errors import InputError
from gicsolve._model.queries import make_unique
from gicsolve._text.wording import quoted

from .column import Column
from .states import state_key

_WORD = re.compile(r"[^\W\d_]{3}")  # more letters than a code such as "x" or "NA" has


class _Entry(NamedTuple):
    place: str
    test: str
    code: str
    words: str


@dataclass
class Words:
    """The words for one column's states, by their codes. The words for the column itself stand under the code ""."""

    by_code: dict[str, str] = field(default_factory=dict)

    def title(self, column: Column) -> str:
        return self.by_code.get("", column.name)

    def states(self, codes: Sequence[str]) -> list[str]:
        """Return the words for these states. A code may be spelled otherwise than in the table, as 1.0 for 1."""
        if not self.by_code:
            return make_unique(codes)
        by_key = {state_key(code): words for code, words in self.by_code.items()}
        return make_unique(self.by_code.get(code) or by_key.get(state_key(code), code) for code in codes)

    def decoded(self, cell: Cell, *, codes_first: bool) -> Cell:
        """Return an observation with its codes in words. Codes that share their words stay, as their states differ.

        >>> words = Words({"": "Spots", "1": "2", "2": "7"})
        >>> words.decoded("1|2", codes_first=True), words.decoded("2", codes_first=False)
        ('2|7', '2')
        """
        of_states = {state_key(code): words for code, words in self.by_code.items() if code}
        uses = Counter(map(state_key, of_states.values()))

        def in_words(text: str) -> str:
            key = state_key(tidy(text))
            is_code = key in of_states and (codes_first or key not in uses)
            return of_states[key] if is_code and uses[state_key(of_states[key])] == 1 else text

        if isinstance(cell, str):
            return "|".join(map(in_words, cell.split("|")))
        return cell and tuple(map(in_words, cell))


def saved_words(source: Mapping[Any, Any]) -> dict[str, Words]:
    """Return the words that a saved reading holds, by the table's headings."""
    found: dict[str, Words] = {}
    for _, test, code, words in _entries(source):
        found.setdefault(test, Words()).by_code[code] = words
    return found


def read_words(source: Any, columns: Sequence[Column], encoding: str | None) -> list[Words]:
    """Return the words of each column. A file's lines are "test, words" and "test, code, words"."""
    found = [Words() for _ in columns]
    if source is None:
        return found
    finder = Finder([column.name for column in columns], "column", "", positions=True)
    entries = _entries(source) if isinstance(source, Mapping) else _lines(source, finder, encoding)
    for place, test, code, words in entries:
        finder.place = place
        index = finder.one(test, "words")
        if not isinstance(source, Mapping):
            _check_line(code, words, columns[index], place)
        if found[index].by_code.setdefault(code, words) != words:
            raise InputError(f"{quoted(code or test)} is given two wordings", place=place)
    return found


def _check_line(code: str, words: str, column: Column, place: str) -> None:
    """Refuse a line whose cells have slipped: it has a code where its words should be, or words for its code."""
    if not code and words.isdigit() and words in column.words:
        raise InputError(f"the code {words} of {quoted(column.name)} has no words", place=place)
    if _WORD.search(code) and column.words and not any(map(str.isalpha, "".join(column.words))):
        cause = f"{quoted(code)} is no code of {quoted(column.name)}; write a line test,code,words for each state"
        raise InputError(f"{cause}, and put quotes round words that hold the separator", place=place)


def _entries(source: Mapping[Any, Any]) -> Iterator[_Entry]:
    for test, given in source.items():
        for code, words in given.items() if isinstance(given, Mapping) else [("", given)]:
            yield _Entry("words", str(test), str(code), str(words))


def _lines(path: Any, finder: Finder, encoding: str | None) -> Iterator[_Entry]:
    grid = read_side_file(path, encoding)
    test = ""
    is_below_header = False
    for index, cells in enumerate(grid.rows):
        row = [tidy(text_of(cell)) for cell in cells]
        while row and not row[-1]:
            row.pop()
        may_be_heading = not test and not is_below_header and index < len(grid.rows) - 1
        if may_be_heading and row and finder.get(row[0]) is None:
            is_below_header = len(row) > 1  # one cell is a title
            continue
        if row and row[0]:  # a blank continues the test above
            test = row[0]
        if len(row) not in (2, 3) or not test:
            cause = "expected a test and its words, or a test, a state's code and its words"
            raise InputError(f"{cause}; put quotes round words that hold the separator", place=grid.at(index))
        yield _Entry(grid.at(index), test, row[1] if len(row) == 3 else "", row[-1])
    if not test:
        raise InputError("it is empty", place=os.fspath(path))
