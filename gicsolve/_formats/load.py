"""The front door: a file, a family or a bundled name becomes an instance."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypeAlias

from .._families.catalogue import build_family, is_family
from .._model.errors import InputError, unknown_name
from .._model.files import FilePath, read_bytes
from .._model.instance import Instance
from .instance_file import read_instance

Source: TypeAlias = Instance | FilePath


def bundled_files() -> dict[str, Path]:
    """The bundled instances by name: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    folder = package / "instances" if (package / "instances").is_dir() else package.parent / "instances"
    return {path.stem: path for path in sorted(folder.iterdir()) if path.suffix != ".md"}


def load(source: Source) -> Instance:
    """The instance in a file, a family such as "intervals:n=12,k=4", or a bundled instance by name.

    >>> len(load("thresholds:n=7").concepts)
    8
    """
    if isinstance(source, Instance):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected an instance, a file name or a family, found {type(source).__name__}")
    name = os.fspath(source)
    if os.path.exists(name):
        return read_instance(read_bytes(name), name)
    if is_family(name):
        return build_family(name)
    bundled = bundled_files()
    if name not in bundled:
        raise unknown_name("file, family or bundled instance", name, bundled)
    return read_instance(read_bytes(bundled[name]), name)
