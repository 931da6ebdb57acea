"""Reads a proof one line at a time, or a strategy or a result whole, within the limits."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO

from gicsolve._model.limits import Clock, MemoryWatch

from .fields import Lines, Rejected, read

PARSED_BYTES_PER_BYTE = 16  # the memory that JSON takes once it is read
BLOCK_BYTES = 1 << 22


class SavedFile:
    """A file to check. It is read only once, so it may be a pipe. Reading raises Rejected or Stopped.

    `line` is the line that has been reached, or None once a file that is one JSON object has been read.
    """

    def __init__(self, file: BinaryIO, clock: Clock):
        self._file = file
        self._clock = clock
        self.line: int | None = 1

    @cached_property
    def head(self) -> dict[str, Any]:
        """A proof's header, or the whole of a strategy or a result."""
        text = self._read_line()
        with suppress(Rejected):
            first_line = self._parse(text)
            if is_proof(first_line):
                return first_line
        while block := self._file.read(BLOCK_BYTES):
            text = self._within_limits(text + block)
        whole = self._parse(text)
        self.line = None
        return whole

    def lines(self) -> Lines:
        """Yields the lines that follow a proof's header."""
        for number, text in enumerate(iter(self._read_line, b""), start=2):
            self.line = number
            if text.strip():
                yield self._parse(text.rstrip())

    def _read_line(self) -> bytes:
        longest = self._clock.memory_bytes // PARSED_BYTES_PER_BYTE
        return self._within_limits(self._file.readline(longest + 1))

    def _within_limits(self, text: bytes) -> bytes:
        if text:
            self._clock.step()
            self._clock.check_memory(len(text) * PARSED_BYTES_PER_BYTE)
        return text

    def _parse(self, text: bytes) -> dict[str, Any]:
        try:
            data = json.loads(text)
        except json.JSONDecodeError as error:
            if self.line == 1 and error.doc.lstrip()[:1] not in ("", "{", "["):
                raise Rejected("this is no proof, strategy in JSON or table of steps") from None
            if self.line == 1 and error.pos < len(error.doc.rstrip()):
                self.line = error.lineno
            raise Rejected(f"the JSON is malformed or cut short at column {error.colno}") from None
        except (ValueError, RecursionError):
            raise Rejected("this is not JSON text, or it is nested too deeply, or a number is too long") from None
        if not isinstance(data, dict):
            raise Rejected("expected a JSON object")
        return data


class ProofBody:
    """The lines of a proof up to its next conclusion. Once they have all been read, that is in `conclusion`."""

    conclusion: dict[str, Any]

    def __init__(self, lines: Lines, clock: Clock):
        self._lines = lines
        self._memory = MemoryWatch(clock)

    def __iter__(self) -> Lines:
        for line in self._lines:
            if "conclusion" in line:
                self.conclusion = read(line, "conclusion", dict)
                return
            yield line
            self._memory.check()
        raise Rejected("the file ends before its conclusion")


def is_proof(head: dict[str, Any]) -> bool:
    """Whether this is the header of a proof, in any version of the format."""
    return str(head.get("format")).startswith("gicsolve-proof/")
