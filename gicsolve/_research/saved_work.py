"""The files that sweeps and hunts resume from: a header line, then a line of JSON for each piece of work as it ends.

Each line has a key, which is a digest of all that its work depends on.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeAlias

from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact, read_exact
from gicsolve._model.files import FilePath, failing_as
from gicsolve._model.frozen import as_json
from gicsolve._model.limits import LIMIT_WORDS
from gicsolve._research.claims.scope import TermValue

SYNC_SECONDS = 1.0  # the most work that a power cut can lose

RecordHandler: TypeAlias = Callable[[dict[str, Any]], None]


@contextmanager
def open_saved_work(path: FilePath | None, kind: str, take: RecordHandler) -> Iterator[RecordHandler]:
    """Hands each saved record to `take`, and gives the function that saves another. With no path, that does nothing.

    `kind` is "sweep" or "hunt". The file is locked against other runs.
    """
    if path is None:
        yield lambda _: None
        return
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"cannot write it: a {kind} is saved to an ordinary file", place=path)
    with failing_as("write", path):
        file = open(path, "a+b")  # noqa: SIM115
    synced = time.perf_counter()

    def save(record: dict[str, Any]) -> None:
        nonlocal synced
        with failing_as("write", path):
            file.write(json.dumps(record).encode() + b"\n")
            file.flush()
            if time.perf_counter() > synced + SYNC_SECONDS:
                os.fsync(file.fileno())
                synced = time.perf_counter()

    try:
        with failing_as("write", path):
            _lock(file, path, kind)
            _read_records(file, path, kind, take)
        yield save
    finally:
        with failing_as("write", path), file:
            os.fsync(file.fileno())


def _lock(file: BinaryIO, path: FilePath, kind: str) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another {kind} is writing to it", place=path) from None


def _read_records(file: BinaryIO, path: FilePath, kind: str, take: RecordHandler) -> None:
    """Takes in the whole lines, and cuts off a last one that a kill left without its end."""
    version = f"gicsolve-{kind}/1"
    expected = json.dumps({"format": version}).encode() + b"\n"
    file.seek(0)
    header = file.readline(200)
    if header != expected and expected.startswith(header):  # the file is new, or a kill cut its header short
        file.truncate(0)
        file.write(expected)
        file.flush()
        return
    if header.rstrip() != expected.rstrip():
        raise InputError(f'it is not a {kind} file in the format "{version}"; save to another', place=path)
    for number, line in enumerate(file, 2):
        if not line.endswith(b"\n"):
            file.truncate(file.tell() - len(line))
            break
        try:
            if line.strip():
                take(json.loads(line))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError("it is damaged; delete the line to redo it", place=f"{path}, line {number}") from None
    file.seek(0, os.SEEK_END)


def term_to_json(value: TermValue) -> dict[str, Any]:
    return {name: as_json(item) for name, item in value._asdict().items() if item is not None}


def term_from_json(fields: dict[str, Any]) -> TermValue:
    """Read what `term_to_json` wrote. Raises ValueError or KeyError if it is damaged."""
    if fields["status"] == "not_applicable":
        return TermValue("not_applicable", note=str(fields["note"]))
    low = _read_bound(fields["lower_bound"])
    high = _read_bound(fields["upper_bound"])
    if low > high or fields["status"] not in (("optimal",) if low == high else ("limit", "undecided")):
        raise ValueError("the status does not fit the bounds")
    note = str(fields["note"]) if "note" in fields else None
    stopped_by = fields["stopped_by"] if fields.get("stopped_by") in LIMIT_WORDS else None
    return TermValue(fields["status"], low, high, note, seconds=float(fields["seconds"]), stopped_by=stopped_by)


def _read_bound(value: object) -> Exact:
    if isinstance(value, float | bool):  # from a user's function
        return value
    return float(str(value)) if value in ("inf", "-inf") else read_exact(value, "a bound")
