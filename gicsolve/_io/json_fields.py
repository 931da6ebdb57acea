"""Strict JSON, and checks on its shape that name the place of a fault."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, TypeVar

from gicsolve._model.errors import InputError, unknown_name

from .arrays import plain_values

_T = TypeVar("_T")
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}


def parse_json(data: bytes | str, place: str) -> Any:
    """Parse JSON. Numbers with a point become Decimals, so that 0.1 stays 1/10, and a repeated key is an error."""

    def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            distinct([key for key, _ in pairs], f"{place}: an object's keys")
        return mapping

    try:
        return json.loads(data, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=unique_keys)
    except json.JSONDecodeError as error:
        raise InputError(
            f"not valid JSON: {error.msg}", place=f"{place}: line {error.lineno}, column {error.colno}"
        ) from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"not valid {error.encoding}; save the file as UTF-8", place=f"{place}: byte {error.start}"
        ) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", place=place) from None
    except InputError:
        raise
    except (ValueError, InvalidOperation):
        raise InputError("a number has too many digits", place=place) from None


def as_json_data(value: object, place: str) -> Any:
    """Return what a file would hold for a Python caller's data."""

    def plain(item: Any) -> Any:
        if isinstance(item, Mapping):
            keys = [str(int(key) if isinstance(key, bool) else key) for key in item]
            return dict(zip(distinct(keys, f"{place}: an object's keys"), map(plain, item.values()), strict=True))
        if isinstance(item, Fraction | Decimal):
            return str(item)
        if hasattr(item, "tolist"):
            return plain_values(item)
        if isinstance(item, set | frozenset):
            return sorted(item, key=str)
        return [plain(each) for each in item] if isinstance(item, list | tuple | range) else item

    try:
        return parse_json(json.dumps(plain(value)), place)
    except (TypeError, RecursionError) as error:
        raise InputError(f"expected only what JSON can hold: {error}", place=place) from None


def with_exact_numbers(data: Any) -> Any:
    """Return parsed JSON with its decimals as strings, which keeps them exact when it is written again."""
    if isinstance(data, dict):
        return {key: with_exact_numbers(item) for key, item in data.items()}
    if isinstance(data, list):
        return [with_exact_numbers(item) for item in data]
    return data if data is None or isinstance(data, str | int) else str(data)


def expect(value: object, kind: type[_T], place: str) -> _T:
    """Return the value, or raise InputError if it is of another kind."""
    if not isinstance(value, kind):
        found = "nothing" if value is None else _KINDS.get(type(value), "a number")
        raise InputError(f"expected {_KINDS[kind]}, found {found}", place=place)
    return value


def expect_keys(mapping: Iterable[str], known: Collection[str], place: str = "") -> None:
    for key in mapping:
        if key not in known:
            raise unknown_name("key", key, known, place)


def distinct(names: list[str], place: str) -> list[str]:
    """Return the names, or raise InputError if one is repeated."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{name!r} appears {count} times", place=place)
    return names


def read_names(value: object, place: str) -> list[str]:
    return distinct([expect(name, str, place) for name in expect(value, list, place)], place)


def look_up(names: object, indices: Mapping[str, int], kind: str, place: str) -> list[int]:
    """Return the index of each name in a list. `kind` says what they are names of."""
    try:
        return [indices[name] for name in expect(names, list, place)]
    except KeyError as error:
        raise unknown_name(kind, error.args[0], indices, place) from None
    except TypeError:
        raise InputError(f"expected a list of {kind} names", place=place) from None


def by_name(value: object, indices: Mapping[str, int], kind: str, place: str) -> list[Any]:
    """Return the values of an object that names every one of `indices`, in their order."""
    mapping = expect(value, dict, place)
    look_up(list(mapping), indices, kind, place)
    for name in indices:
        if name not in mapping:
            raise InputError(f"{kind} {name!r} is missing", place=place)
    return [mapping[name] for name in indices]
