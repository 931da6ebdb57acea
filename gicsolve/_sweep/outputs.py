"""Refuses, before long work, a file that could not be written after it."""

import os
from pathlib import Path

from .._model.errors import InputError
from .._model.files import FilePath


def check_writable(path: FilePath) -> None:
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path}: cannot write it: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"{path}: cannot write it: its folder does not exist")
    if not target.exists() and not os.access(target.parent, os.W_OK):
        raise InputError(f"{path}: cannot write it: its folder is read-only")
