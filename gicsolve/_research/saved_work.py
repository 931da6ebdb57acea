"""The files that sweeps and hunts resume from: a header line, then a line of JSON for each piece of work as it ends.

Saved work is known again by a digest of all that it depends on, which may include the user's own code. Files of every
release must resume, so the bytes that go into a digest are a part of the format.
"""

from __future__ import annotations

import hashlib
import inspect
import io
import json
import os
import pickle
import secrets
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, BinaryIO, TypeAlias

from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact, read_exact
from gicsolve._model.files import FilePath, failing_as
from gicsolve._model.frozen import as_json
from gicsolve._model.limits import LIMIT_WORDS
from gicsolve._research.claims.scope import TermValue

SYNC_SECONDS = 1.0  # the most work that a power cut can lose
# How a digest names the three classes of ours that a hunt's key holds. The names stay, wherever the classes live.
_NAMES_IN_DIGESTS = {
    "Claim": ("gicsolve._theorems.claim", "Claim"),
    "OwnQuantity": ("gicsolve._sweep.own", "Own"),
    "Variation": ("gicsolve._sweep.variation", "Variation"),
}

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


def digest(value: object) -> str:
    """A short hash that changes with the user's functions in `value`, and with all that they name.

    That is their code, the variables and functions that they read, the user's modules among those, and the files whose
    names they hold. What cannot be pickled gets a digest that never comes again, so its work is never reused.
    """
    file = io.BytesIO()
    try:
        _CodePickler(file).dump(value)
    except Exception:
        return secrets.token_hex(8)
    return sha256(file.getvalue()).hexdigest()[:16]


class _CodePickler(pickle.Pickler):
    """Writes a function by what it does, where pickle writes its name, and cloudpickle its file and line too."""

    def __init__(self, file: io.BytesIO):
        super().__init__(file, protocol=5)
        self.fast = True  # equal values are then written alike, whether or not they are one object
        self._met: set[int] = set()  # the functions, classes and modules written so far, which may refer to each other

    def persistent_id(self, value: Any) -> object:
        """What to write in the value's place, or None to pickle it as usual."""
        if isinstance(value, str):
            return _file_contents(value)
        if isinstance(value, Path):
            return _file_contents(str(value))
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, set | frozenset):
            return sorted(map(digest, value))
        if inspect.isroutine(value) and hasattr(value, "__wrapped__"):  # such as one with a cache
            return value.__wrapped__, self._definition(value) if isinstance(value, FunctionType) else None
        return self._definition(value) if isinstance(value, FunctionType | type) else None

    def _module(self, module: ModuleType) -> object:
        """A library by its name. A user's module by its source, and by the user's code that it has imported."""
        if id(module) in self._met or _is_library(module.__name__):
            return module.__name__
        self._met.add(id(module))
        code = [each for each in vars(module).values() if isinstance(each, ModuleType | FunctionType | type)]
        return module.__name__, getattr(module, "__file__", None), code

    def _definition(self, value: FunctionType | type) -> object:
        """A library's function or class by its name, and a user's by its parts."""
        if str(value.__module__).partition(".")[0] == "gicsolve":
            return _NAMES_IN_DIGESTS.get(value.__qualname__, ("gicsolve", value.__qualname__))
        if id(value) in self._met or _is_library(value.__module__):
            return value.__module__, value.__qualname__
        self._met.add(id(value))
        if isinstance(value, type):
            members = {key: getattr(each, "fget", each) for key, each in vars(value).items()}
            return value.__bases__, {k: v for k, v in members.items() if callable(v) or not k.startswith("_")}
        read = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, read


def _file_contents(text: str) -> bytes | None:
    """A hash of the file that a text such as "prices.csv" names, or None if it names none."""
    if not ("." in text or os.sep in text) or not os.path.isfile(text):
        return None
    with open(text, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _names(code: CodeType) -> list[str]:
    """The global names and attributes that the code uses, with those of the functions defined inside it."""
    return [*code.co_names, *(name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))]


def _is_library(module: str | None) -> bool:
    """Whether a module is gicsolve's, Python's or an installed package's, and so not the user's own."""
    if module is None:
        return False
    if module.partition(".")[0] in ("gicsolve", *sys.stdlib_module_names):
        return True
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    return file.startswith((sysconfig.get_path("purelib"), sysconfig.get_path("platlib")))
