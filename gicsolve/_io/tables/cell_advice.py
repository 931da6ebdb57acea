"""The wording and the choices that doubts about cells share. Cells of one kind are told together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from gicsolve._io.advice import Choice, Doubt, choose
from gicsolve._io.grid import text_of
from gicsolve._io.line_numbers import runs
from gicsolve._io.names import fold
from gicsolve._text.wording import quoted, some

from .column import Column
from .schema import Schema

LONGEST_LIST = 70  # characters of names in one option, beyond which positions stand for them


class FoundCell(NamedTuple):
    """One of a column's distinct cells, by its place in `column.values`."""

    column: Column
    value: int

    @property
    def text(self) -> str:
        return text_of(self.column.values[self.value])


Found: TypeAlias = Sequence[FoundCell]


def one_doubt(schema: Schema, found: Found, cause: str, choices: Sequence[Choice], noun: str = "test") -> list[Doubt]:
    """Return the doubt about the first of these cells, with a word on the others; or none, if there are none."""
    if not found:
        return []
    words = list(dict.fromkeys(cell.text for cell in found))
    names = list(dict.fromkeys(cell.column.name for cell in found))
    more = []
    if len(words) > 1:
        more.append(f"likewise {some(words[1:])}")
    if len(names) > 1:
        more.append(f"see also {some(names[1:])}")
    text = f"{quoted(words[0]) if words[0] else 'a blank'} {cause}" + (f" ({'; '.join(more)})" if more else "")
    return [Doubt(found[0].column.at(found[0].value, schema.body, noun), text, choices)]


def column_names(schema: Schema, chosen: Sequence[Column]) -> list[str | int]:
    """Return the columns as an option takes them: by name, or by position where the names would make a long line."""
    names = list(dict.fromkeys(column.name for column in chosen))
    columns = schema.columns.all
    if len(",".join(names)) < LONGEST_LIST or any(column.name.isdigit() for column in columns):
        return list(names)
    position = {column.name: number for number, column in enumerate(columns, 1)}
    return runs([position[name] for name in names])


def columns_of(schema: Schema, found: Found) -> list[str | int]:
    return column_names(schema, [cell.column for cell in found])


def as_unknown(schema: Schema, found: Found) -> Choice:
    """Return the choice that makes these cells unknown, and leaves the same words in other columns as they are."""
    if any("," in cell.text for cell in found):  # a list of words cannot hold a comma
        return with_meanings(schema, "take it as unknown", [(cell, "?") for cell in found])
    shared = _words_used_elsewhere(schema, found)
    items = (f"{cell.column.name}={cell.text}" if fold(cell.text) in shared else cell.text for cell in found)
    return choose("take it as unknown", unknown=list(dict.fromkeys(items)))


def with_meanings(schema: Schema, does: str, meanings: Sequence[tuple[FoundCell, str]]) -> Choice:
    """Return the choice that gives each of these cells a meaning, and changes no other column."""
    shared = _words_used_elsewhere(schema, [cell for cell, _ in meanings])
    first_meanings: dict[str, str] = {}
    for cell, meaning in meanings:
        if first_meanings.setdefault(fold(cell.text), meaning) != meaning:  # it means one thing here and another there
            shared.add(fold(cell.text))
    means = {
        f"{cell.column.name}:{cell.text}" if fold(cell.text) in shared else cell.text: meaning
        for cell, meaning in meanings
    }
    return choose(does, means=means)


def _words_used_elsewhere(schema: Schema, found: Found) -> set[str]:
    """Return those of the cells' words that also stand in a column where they are not in doubt."""
    doubted = {(fold(cell.text), cell.column.name) for cell in found}
    words = {word for word, _ in doubted}
    return {
        word
        for column, role in zip(schema.columns.all, schema.columns.roles, strict=True)
        if role not in ("ignored", "name")
        for word in words.intersection(map(fold, column.words))
        if (word, column.name) not in doubted
    }
