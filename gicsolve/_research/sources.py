"""The instances of a sweep or of `verify`: families with ranges, a user's own family, folders, and small classes."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gicsolve._io.families.catalogue import FAMILIES, Parameter, is_family, parameters_of, usage_of
from gicsolve._io.load import Source, bundled_files, load
from gicsolve._io.reading import Reading
from gicsolve._model.arguments import read_count
from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.exact import read_exact
from gicsolve._model.files import failing_as
from gicsolve._model.frozen import FrozenDict
from gicsolve._model.instance import Instance
from gicsolve._model.limits import MAX_ROUNDS
from gicsolve._model.problem import MAX_ERRORS
from gicsolve._model.queries import make_unique
from gicsolve._model.spelling import option
from gicsolve._research.arguments import as_list
from gicsolve._research.claims.own import shown_parameter

from .ranges import MOST_ROWS, as_int_if_whole, check_count, read_choices, read_range
from .small_classes import Relabellings, all_classes

MOST_CENSUS_POINTS = 4
CENSUS = "classes"
NOT_INSTANCES = (".md", ".sweep", ".hunt", ".png", ".svg", ".pdf", ".tex", ".jsonl", ".html")

OneSource: TypeAlias = Source | Callable[..., Source]
Sources: TypeAlias = OneSource | Iterable[OneSource]
Counts: TypeAlias = int | str | Iterable[int]  # text may have ranges, such as "0..2"


class Entry(NamedTuple):
    """One row's instance, before it is built. One that `is_recipe` reads no file and runs none of the user's code.

    So its name settles it, and any worker can build it.
    """

    name: str
    source: Source | Callable[[], Source]
    parameters: Mapping[str, Any] = FrozenDict()  # as a user's function gets them
    files: tuple[str, ...] = ()  # those that it names
    is_recipe: bool = False
    rules: Mapping[str, int] = FrozenDict()  # "errors" and "repeat", if answers may be wrong; or "rounds"

    def build(self, reading: Reading) -> Instance:
        return load(self.source() if callable(self.source) else self.source, **reading)


def expand(sources: Sources, parameters: Mapping[str, Any] | None, own_files: Collection[Path] = ()) -> list[Entry]:
    """The entries in the order given, each once. A folder's listing leaves out `own_files`."""
    given = as_list(sources)
    if parameters is not None and not any(map(callable, given)):
        raise InputError("it is for a family that is a function; write others as cube:n=1..4", place="parameters")
    values = _read_values({} if parameters is None else parameters)
    entries: dict[object, Entry] = {}
    for source in given:
        is_text = isinstance(source, str | os.PathLike)
        found = _own_family(source, values) if callable(source) else _entries(source, own_files)
        for number, entry in enumerate(found):
            entries.setdefault(entry.name if is_text else (id(source), number), entry)
            check_count(len(entries), "the sweep")
    if not entries:
        raise InputError("the list of instances is empty", place="sources")
    names = make_unique(entry.name for entry in entries.values())
    return [entry._replace(name=name) for entry, name in zip(entries.values(), names, strict=True)]


def with_errors(entries: list[Entry], errors: Counts, repeat: bool) -> list[Entry]:
    """Each entry once for each number of wrong answers, which becomes its parameter `errors`."""
    counts = _read_counts(entries, errors, "errors", range(MAX_ERRORS + 1))
    more = {"repeat": 1} if repeat else {}
    return [_with_rules(entry, {"errors": n, **more}, apply=n > 0) for entry in entries for n in counts]


def with_rounds(entries: list[Entry], rounds: Counts) -> list[Entry]:
    """Each entry once for each number of rounds, which becomes its parameter `rounds`."""
    counts = _read_counts(entries, rounds, "rounds", range(1, MAX_ROUNDS + 1))
    return [_with_rules(entry, {"rounds": n}, apply=True) for entry in entries for n in counts]


def _read_counts(entries: list[Entry], given: Counts, keyword: str, allowed: range) -> list[int]:
    """Read the numbers that the option `keyword` lists, each once."""
    place = option(keyword)
    if isinstance(given, str):
        numbers = [as_int_if_whole(number) for item in given.split(",") for number in read_range(item.strip(), place)]
    else:
        numbers = as_list(given)
    counts = dict.fromkeys(read_count(number, keyword, allowed[0], allowed[-1]) for number in numbers)
    if not counts:
        raise InputError("it lists no number", place=place)
    for name in ("errors", "repeat") if keyword == "errors" else (keyword,):
        if any(name in entry.parameters for entry in entries):
            raise InputError(f"the family has a parameter {name} of its own; rename that", place=place)
    check_count(len(entries) * len(counts), "the sweep")
    return list(counts)


def _with_rules(entry: Entry, settings: dict[str, int], *, apply: bool) -> Entry:
    """The entry with these settings in its name and parameters; and in its rules, if they `apply`."""
    separator = "," if ":" in entry.name else ":"
    return entry._replace(
        name=entry.name + separator + ",".join(f"{key}={value}" for key, value in settings.items()),
        parameters={**entry.parameters, **settings},
        rules=settings if apply else {},
    )


def build_all(sources: Sources, parameters: Mapping[str, Any] | None, reading: Reading) -> list[Instance]:
    """The instances, each under its entry's name."""
    built = ((entry.name, entry.build(reading)) for entry in expand(sources, parameters))
    return [instance if instance.name == name else replace(instance, name=name) for name, instance in built]


def _read_values(parameters: object) -> dict[str, list[Any]]:
    """The values of each parameter of a user's family, as a list."""
    if not isinstance(parameters, Mapping):
        raise InputError(f"expected a dict such as {{'n': range(3, 9)}}, found {parameters!r:.60}", place="parameters")
    values = {}
    for key, given in parameters.items():
        is_one = isinstance(given, str) or not isinstance(given, Iterable)
        listed = [given] if is_one else list(islice(given, MOST_ROWS + 1))
        values[str(key)] = [value.item() if isinstance(value, np.generic) else value for value in listed]
    check_count(prod(map(len, values.values())), "parameters")
    return values


def _own_family(function: Callable[..., Source], values: dict[str, list[Any]]) -> Iterator[Entry]:
    """An entry for each combination of the values, which calls the user's function on it."""
    family = getattr(function, "__name__", "family").replace("<lambda>", "family")
    try:
        inspect.signature(function).bind(**values)
    except TypeError as error:
        raise InputError(f"they do not fit {family}: {error}", place="parameters") from None
    for chosen in product(*values.values()):
        given = dict(zip(values, chosen, strict=True))
        yield Entry(_name(family, given), partial(function, **given), given)


def _name(family: str, given: Mapping[str, object]) -> str:
    listed = ",".join(f"{key}={shown_parameter(value)}" for key, value in given.items())
    return f"{family}:{listed}" if given else family


def _entries(source: Source, own_files: Collection[Path]) -> Iterable[Entry]:
    """The entries of one source that is no function."""
    if isinstance(source, Instance):
        return [Entry(source.name, source, files=source._inputs)]
    if isinstance(source, Mapping):
        return [Entry("instance", source)]
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"expected an instance, a file, a folder or a family, found {type(source).__name__}", place="sources"
        )
    text = os.fspath(source)
    if os.path.isdir(text):
        return [Entry(path, path, files=(path,)) for path in _files_in(text, own_files)]
    if not os.path.exists(text):
        if text.partition(":")[0] == CENSUS:
            return _census(text)
        if is_family(text):
            return _family(text)
        if text not in bundled_files():
            load(text)  # which fails, and says what is wrong with the name
    return [Entry(text, text, files=(text,))]


def _files_in(folder: str, own_files: Collection[Path]) -> list[str]:
    """The files of a folder that may be instances, in natural order: a2 comes before a10."""
    with failing_as("read", folder):
        names = os.listdir(folder)
    names.sort(key=lambda name: (re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name))
    paths = [Path(folder, name) for name in names]
    files = [str(path) for path in paths if _may_be_instance(path) and path.resolve() not in own_files]
    if not files:
        raise InputError("the folder holds no instances", place=folder)
    return files


def _may_be_instance(path: Path) -> bool:
    if path.name.startswith(".") or path.name.lower().endswith(NOT_INSTANCES):
        return False
    is_table_of_a_sweep = os.path.exists(f"{path}.sweep")
    return path.is_file() and not is_table_of_a_sweep and path.stem.upper() not in ("README", "LICENSE")


def _family(text: str) -> Iterator[Entry]:
    """An entry for each combination of the values in a text such as "intervals:n=4..12,k=2,4"."""
    family = text.partition(":")[0]
    if family not in FAMILIES:
        raise unknown_name("family", family, [*FAMILIES, CENSUS], text)
    choices = read_choices(text, parameters_of(family), usage_of(family))
    check_count(prod(map(len, choices.values())), text)
    for values in product(*choices.values()):
        given = dict(zip(choices, values, strict=True))
        name = _name(family, given)
        numbers = {key: as_int_if_whole(value) for key, value in given.items() if not isinstance(value, str)}
        files = tuple(value for value in given.values() if isinstance(value, str) and os.path.isfile(value))
        yield Entry(name, name, numbers, files, is_recipe=numbers == given)


def _census(text: str) -> Iterator[Entry]:
    """An entry for every class on so many points, up to relabelling: "classes:points=1..4"."""
    choices = read_choices(text, {"points": Parameter(read_exact, is_needed=True)}, f"{CENSUS}:points")
    for points in choices["points"]:
        if points not in range(1, MOST_CENSUS_POINTS + 1):
            raise InputError(f"points must be from 1 to {MOST_CENSUS_POINTS}; `hunt` goes further", place=text)
        for each in all_classes(int(points), 1 << int(points), Relabellings()):
            yield Entry(" ".join(each.bit_strings()), each.instance, {"points": int(points)}, is_recipe=True)
