"""A digest of a value together with the user's code in it, by which saved work is known again.

Files of every release must resume, so the bytes that go into a digest are a part of the format.
"""

from __future__ import annotations

import hashlib
import inspect
import io
import os
import pickle
import secrets
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

# How a digest names the three classes of ours that a hunt's key holds. The names stay, wherever the classes live.
_NAMES_IN_DIGESTS = {
    "Claim": ("gicsolve._theorems.claim", "Claim"),
    "OwnQuantity": ("gicsolve._sweep.own", "Own"),
    "Variation": ("gicsolve._sweep.variation", "Variation"),
}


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
    return hashlib.sha256(file.getvalue()).hexdigest()[:16]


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
            wrapper = self._definition(value) if isinstance(value, FunctionType) else None
            return value.__wrapped__, wrapper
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
            used = {key: each for key, each in members.items() if callable(each) or not key.startswith("_")}
            return value.__bases__, used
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
