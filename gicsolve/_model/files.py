"""Reading within a size limit, and writing that never leaves half a file nor replaces an input."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import BinaryIO, ParamSpec, TypeAlias, TypeVar

from .errors import InputError, TooLarge
from .sizes import MAX_FILE_BYTES
from .spelling import option

FilePath: TypeAlias = str | os.PathLike[str]
_Arguments = ParamSpec("_Arguments")
_Loaded = TypeVar("_Loaded")
_watchers: ContextVar[tuple[list[str], ...]] = ContextVar("watchers", default=())


@contextmanager
def failing_as(verb: str, path: FilePath) -> Iterator[None]:
    """Turn the system's refusal to read or write a file into an InputError."""
    if not isinstance(path, str | os.PathLike) or path == "" or "\0" in os.fspath(path):
        raise InputError("it is not the name of a file", place=f"{path!r:.60}")
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {verb} it: {error.strerror or error}", place=path) from None


def read_bytes(path: FilePath) -> bytes:
    """Return all of a file or a pipe, or refuse one that is too large."""
    with failing_as("read", path), open(path, "rb") as file, io.BytesIO() as data:
        for files in _watchers.get():
            files.append(os.path.realpath(path))
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        try:
            while size <= MAX_FILE_BYTES and (block := file.read(1 << 20)):
                data.write(block)
                size = max(size, data.tell())
        except MemoryError:
            raise TooLarge("too large for the memory that is left, or endless", place=path) from None
        if size > MAX_FILE_BYTES:
            raise TooLarge(f"too large; the limit is {MAX_FILE_BYTES:,} bytes", place=path)
        return data.getvalue()


@contextmanager
def files_read() -> Iterator[list[str]]:
    """A list of every file that `read_bytes` opens within the block."""
    files: list[str] = []
    token = _watchers.set((*_watchers.get(), files))
    try:
        yield files
    finally:
        _watchers.reset(token)


def noting_inputs(load: Callable[_Arguments, _Loaded]) -> Callable[_Arguments, _Loaded]:
    """Make a loader add the files that it reads to its instance's `_inputs`, which no output may replace."""

    @wraps(load)
    def loader(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Loaded:
        with files_read() as files:
            instance = load(*arguments, **options)
        sources = (given for given in (*arguments, *options.values()) if type(given) is type(instance))
        earlier = [file for source in sources for file in vars(source)["_inputs"]]
        vars(instance)["_inputs"] = tuple(dict.fromkeys([*earlier, *files]))
        return instance

    return loader


def check_outputs(inputs: Iterable[FilePath] = (), **outputs: FilePath | None) -> None:
    """Refuse, before long work, outputs that could not be written, or would replace an input or each other."""
    taken = {_identity(path): "is an input" for path in inputs}
    for keyword, path in outputs.items():
        if path is None:
            continue
        if path == "-":
            raise InputError("it takes a file's name, and - does not stand for standard output", place=option(keyword))
        with failing_as("write", path):
            if not _is_special(path):
                folder = Path(os.path.realpath(path)).parent
                if not folder.is_dir() or not os.access(folder, os.W_OK):
                    raise OSError(f"its folder {'is read-only' if folder.is_dir() else 'does not exist'}")
                if held := taken.get(_identity(path)):
                    raise InputError(f"that file {held}; choose another for {option(keyword)}", place=path)
                taken[_identity(path)] = f"is also given for {option(keyword)}"


def _identity(path: FilePath) -> object:
    """The same for any two names of one file."""
    if os.path.exists(path) and (found := os.stat(path)).st_ino:
        return found.st_dev, found.st_ino
    return os.path.realpath(path)


def _is_special(path: FilePath) -> bool:
    """Whether it is a pipe or a device, which cannot be replaced. Raises OSError if no file can have this name."""
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return False
    if stat.S_ISDIR(mode):
        raise OSError("it is a folder")
    return not stat.S_ISREG(mode)


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, with its mode, only if the block ends without an error."""
    with failing_as("write", path):
        if _is_special(path):
            with open(path, "wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        scratch = target.with_name(f".gicsolve-{os.urandom(6).hex()}.tmp")
        try:
            with open(scratch, "xb") as file:
                if target.exists():
                    scratch.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(scratch, target)
        finally:
            scratch.unlink(missing_ok=True)


def make_folder(path: FilePath) -> None:
    with failing_as("make", path):
        Path(path).mkdir(parents=True, exist_ok=True)


def write_text(path: FilePath, text: str) -> None:
    with atomic_writer(path) as file:
        file.write(text.encode(errors="backslashreplace"))
