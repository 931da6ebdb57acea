"""Arguments that may be one item or several."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from gicsolve._model.errors import InputError


def as_list(given: object) -> list[Any]:
    """The items of an argument that may be one item or several. A string or a mapping is one."""
    if isinstance(given, np.ndarray):
        given = given.tolist()  # which gives Python's own numbers
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        return [given]
    return list(given)


def named_items(given: object, place: str) -> Iterator[tuple[str | None, Any]]:
    """Yield the items of a mapping or a list, or a single one, each with its name.

    Outside a mapping, a function goes by its own name, and anything else by None.
    """
    if isinstance(given, Mapping):
        for key, item in given.items():
            yield " ".join(str(key).split()), item
        return
    for item in as_list(given):
        if not callable(item):
            yield None, item
        elif getattr(item, "__name__", "").isidentifier():
            yield item.__name__, item
        else:
            raise InputError("this function has no name; pass a dict such as {'mine': function}", place=place)
