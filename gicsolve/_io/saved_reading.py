"""How an instance was read, as JSON data that a proof, a strategy or a result can hold.

    {"options": {"class_column": "Edible"},                  the options for the table, with any words in place
     "guesses": {"separator": "semicolon", "names": "1"},    what those left open: see tables/guesses.py
     "changes": [{"costs": {"Smell": "3"}}]}                 the changes made afterwards, in their order

A source that is no table has only changes. Nothing in a reading names a file.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gicsolve._model.errors import InputError, inside

from .advice import joined
from .grid import Grid
from .json_fields import as_json_data, expect, with_exact_numbers
from .reading import CHANGES, OF_FILES, SIDE_FILES, Reading, checked
from .tables.schema import Schema

PLACE = "the saved reading"
_REPLACED = ("percent", "ranges")  # lists in which the order counts, so that more items cannot be added


class ReadingConflict(InputError):
    """A saved reading is malformed, does not fit the source, or is contradicted by an option."""


@dataclass(frozen=True)
class SavedReading:
    options: Reading
    guesses: Mapping[str, Any] | None  # None if the source was no table
    changes: tuple[Reading, ...]

    @classmethod
    def parse(cls, data: object) -> SavedReading:
        """Read the data, which may come from anyone."""
        try:
            fields = expect(data, dict, "")
            if stray := sorted(fields.keys() - {"options", "guesses", "changes"}):
                raise InputError(f"it has the unknown key {stray[0]!r:.40}")
            options = _inlined_options(fields.get("options", {}))
            guesses = expect(fields["guesses"], dict, "guesses") if "guesses" in fields else None
            changes = tuple(map(_inlined_options, expect(fields.get("changes", []), list, "changes")))
            if CHANGES & options.keys() or any(change.keys() - CHANGES - {"decimal"} for change in changes):
                raise InputError("an option stands in the wrong part")
            saved = cls(options, guesses, changes)
            saved.table_options()
        except InputError as error:
            raise inside(PLACE, ReadingConflict(error.cause, place=error.place)) from None
        return saved

    def table_options(self) -> Reading:
        """Return the options under which the grid is read and resolved."""
        forced = {key: value for key, value in (self.guesses or {}).items() if key in OF_FILES}
        known = self.changes[0].get("known") if self.changes else None  # it may be a state that no row lists
        return {**checked(forced | {"known": known}), **self.options}

    def with_options(self, given: Reading) -> SavedReading:
        """Return the reading with the user's options added to its own. Changes join the last ones."""
        for_table = {key: value for key, value in given.items() if key not in CHANGES}
        options = joined({key: value for key, value in self.options.items() if key not in _REPLACED}, for_table)
        if not CHANGES & given.keys():
            return SavedReading(self.options | options, self.guesses, self.changes)
        *earlier, last = self.changes or ({},)
        own = dict(last)
        if not isinstance(given.get("costs", {}), Mapping) or "setups" in given:
            own.pop("setups", None)  # a file of costs brings its own
        more = {key: value for key, value in given.items() if key not in ("words", "skip_lines")}
        lists = joined({"without": own.get("without", []), "known": own.get("known", {})}, more)
        return SavedReading(self.options | options, self.guesses, (*earlier, checked(own | lists)))


def _inlined_options(data: object) -> Reading:
    options = expect(data, dict, "options")
    for key in SIDE_FILES:
        if not isinstance(options.get(key, {}), dict):
            raise InputError("it must be written out, since a reading names no file", place=key)
    return checked(options)


def reading_of_table(grid: Grid, schema: Schema) -> dict[str, Any]:
    options = {key: value for key, value in schema.options.items() if key not in CHANGES}
    if "priors" in schema.options:  # which hold the prior of "no fault" too
        options.pop("fault_free_prior", None)
    if "words" in options:
        options["words"] = words_written_out(schema)
    return {
        "options": with_exact_numbers(as_json_data(options, "the options")),
        "guesses": grid.guessed | schema.guesses,
    }


def words_written_out(schema: Schema) -> dict[str, dict[str, str]]:
    """Return the words by heading and code, as a reading holds them in place of their file."""
    pairs = zip(schema.columns.all, schema.words, strict=True)
    return {column.name: words.by_code for column, words in pairs if words.by_code}


def with_changes(reading: Mapping[str, Any] | None, changes: Mapping[str, Any]) -> dict[str, Any]:
    earlier = reading or {}
    return {**earlier, "changes": [*earlier.get("changes", ()), changes]}
