"""Saves what a search has proved, and gives it to a later one.

That is all in the memo, from which the later search soon reads both bounds and the strategy again. The file is a zip
archive, whose checksums show damage. It holds a header, and the memo's records in pieces.
"""

from __future__ import annotations

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterator

from gicsolve import _kernel
from gicsolve._check.header import fingerprint
from gicsolve._model.errors import InputError
from gicsolve._model.files import FilePath, atomic_writer, failing_as
from gicsolve._model.frozen import as_json
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem

from .kernel_problem import native_rule

FORMAT = "gicsolve-checkpoint/1"
HEADER = "header.json"
SOONEST_SECONDS, LATEST_SECONDS = 0.25, 60  # between saves
TIME_AT_RISK = 1 / 10  # of a run: the most that may be lost since the last save, and the most that saving may take
_DIFFERENCES = {
    "instance": "another instance",
    "quantity": "another objective",
    "rules": "another goal or number of errors",
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


class Checkpoint:
    """The file in which one search saves its progress."""

    def __init__(self, path: FilePath, problem: Problem, quantity: str, search: _kernel.native.Search, clock: Clock):
        """Load the file into the search, if there is one, as far as the clock allows."""
        rule = native_rule(problem.rule)
        digest = hashlib.sha256(rule.conflicts + rule.outputs).hexdigest()
        rules: dict[str, object] = {"goal": problem.goal, "conflicts": digest}
        if problem.errors:
            rules |= {"errors": problem.errors, "repeat": problem.repeat}
        self._header = {
            "format": FORMAT,
            "quantity": quantity,
            "rules": as_json(rules),
            "instance": fingerprint(problem.instance, quantity),
            "unit": str(problem.game.unit),  # of the bounds
        }
        self._path, self._search, self._clock = path, search, clock
        self._due = clock.seconds + SOONEST_SECONDS
        with failing_as("read", path):
            if os.path.exists(path) and not os.path.isfile(path):
                raise InputError("a checkpoint must be an ordinary file, so that it can be read again", place=path)
            size = os.path.getsize(path) if os.path.exists(path) else 0
        # What the memo has evicted stays in the file. A search that evicts for days must not fill the disk with that.
        self._most_evicted_bytes = size + clock.memory_bytes
        self._is_loaded = True
        for records in self._saved_pieces():
            if clock.is_overdue:
                self._is_loaded = False
                break
            self._load(records)

    def _saved_pieces(self) -> Iterator[bytes]:
        """Yield the records that the file holds now. Raises InputError if it is damaged or is for another search."""
        if not os.path.isfile(self._path) or not os.path.getsize(self._path):
            return
        try:
            with zipfile.ZipFile(self._path) as archive:
                header = dict(json.loads(archive.read(HEADER)))
                self._check_header(header)
                for number in range(header["pieces"]):
                    yield archive.read(f"memo/{number}")
        except InputError:
            raise
        except _DAMAGE:
            raise self._damaged() from None

    def _check_header(self, header: dict[str, object]) -> None:
        if header["format"] != FORMAT:
            raise InputError(
                f"its format is {header['format']!r:.40}, and this version reads {FORMAT}", place=self._path
            )
        for key, other in _DIFFERENCES.items():
            if header[key] != self._header[key]:
                raise InputError(f"it is a checkpoint for {other}; name another file", place=self._path)
        # A file of an earlier release has no unit.
        if header.get("unit", self._header["unit"]) != self._header["unit"]:
            raise InputError("its prices are rounded in another way; name another file", place=self._path)

    def _load(self, records: bytes) -> None:
        try:
            self._search.load(records)
        except ValueError:
            raise self._damaged() from None

    def _damaged(self) -> InputError:
        return InputError("it is damaged, or is no checkpoint; name another file", place=self._path)

    def is_due(self) -> bool:
        return self._clock.seconds >= self._due

    def save(self) -> None:
        """Write the memo. A full memo evicts records, so those that only the old file has are carried over first."""
        if not self._is_loaded:  # the run had no time to load it, and so none to add to it
            return
        started = self._clock.seconds
        with atomic_writer(self._path) as file, zipfile.ZipFile(file, "w") as archive:

            def add_piece(records: bytes) -> None:
                archive.writestr(f"memo/{len(archive.filelist)}", records)

            for records in self._evicted_pieces():
                add_piece(records)
            self._search.save(False, add_piece)
            archive.writestr(HEADER, json.dumps(self._header | {"pieces": len(archive.filelist)}))
        now = self._clock.seconds
        self._due = now + max(SOONEST_SECONDS, min(now * TIME_AT_RISK, LATEST_SECONDS), (now - started) / TIME_AT_RISK)

    def _evicted_pieces(self) -> Iterator[bytes]:
        """Yield the saved records that the memo lacks, the oldest first."""
        size = 0
        for records in self._saved_pieces():
            evicted = self._search.lacking(records)
            size += len(evicted)
            if evicted:
                yield evicted
            if size >= self._most_evicted_bytes:
                return
