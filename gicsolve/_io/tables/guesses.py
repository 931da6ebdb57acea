"""The guesses that a reading makes where no option decides, kept as JSON data so that they can be made again."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from gicsolve._io.line_numbers import read_runs, runs
from gicsolve._model.errors import InputError

_T = TypeVar("_T")


class Guesses:
    """Makes each guess and records it in `made`; or, given the `saved` record of a reading, only looks it up.

    Every guess must go through here. A saved proof then keeps its meaning when a later release guesses otherwise.
    A guess that equals its default is left out of the record, and columns with the same guess share an entry.
    """

    def __init__(self, saved: Mapping[str, Any] | None = None):
        self.saved = saved
        self.made: dict[str, Any] = {}

    def decide(self, name: str, default: _T, guess: Callable[[], _T]) -> _T:
        value: _T = guess() if self.saved is None else self.saved.get(name, default)
        if type(value) is not type(default):
            raise _malformed(name)
        if value != default:
            self.made[name] = value
        return value

    def decide_columns(self, name: str, among: Iterable[int], guess: Callable[[int], object]) -> set[int]:
        """Return those of the columns for which the guess is true."""
        among = set(among)
        positions = self.decide(name, "", lambda: _written(index for index in among if guess(index)))
        return _read(positions, among)

    def decide_by_column(
        self, name: str, among: Iterable[int], guess: Callable[[int], dict[str, str]]
    ) -> dict[int, dict[str, str]]:
        """Return, for each of the columns, a mapping from some of its texts to others."""
        among = set(among)

        def grouped() -> dict[str, dict[str, str]]:
            columns: dict[str, list[int]] = {}
            for index in sorted(among):
                if texts := guess(index):
                    columns.setdefault(json.dumps(texts, sort_keys=True), []).append(index)
            return {_written(indices): json.loads(texts) for texts, indices in columns.items()}

        nothing: dict[str, dict[str, str]] = {}
        by_column: dict[int, dict[str, str]] = {index: {} for index in among}
        for positions, texts in self.decide(name, nothing, grouped).items():
            if not isinstance(texts, dict) or not all(isinstance(text, str) and text for text in texts.values()):
                raise _malformed(name)
            by_column |= dict.fromkeys(_read(positions, among), texts)
        return by_column


def _written(indices: Iterable[int]) -> str:
    """Return the columns as a list such as "1,4-7", which counts from 1."""
    return ",".join(map(str, runs(sorted(index + 1 for index in indices))))


def _read(positions: str, among: set[int]) -> set[int]:
    """Return those of the columns that a list such as "1,4-7" names."""
    found = set()
    for run in read_runs(positions or None, "the saved reading"):
        if len(run) > len(among):  # a damaged file may name a vast run
            found |= {index for index in among if index + 1 in run}
        else:
            found |= among.intersection(position - 1 for position in run)
    return found


def _malformed(name: str) -> InputError:
    return InputError(f"its guess {name!r} is malformed", place="the saved reading")
