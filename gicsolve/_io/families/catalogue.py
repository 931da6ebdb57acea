"""The list of families, and the reading of a description such as "intervals:n=12,k=4".

To add a family, write its function with the parts in `building.py`, and give it a line in FAMILIES.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.frozen import FrozenDict
from gicsolve._model.instance import Instance

from . import boolean, games, orders, sets
from .building import PLAIN_KINDS, read_word

FAMILIES: dict[str, tuple[Callable[..., Instance], str]] = {
    "thresholds": (sets.thresholds, "n + 1 thresholds on n points"),
    "intervals": (
        sets.intervals,
        "nonempty intervals on n points; k prices a positive-example query on all of them, or with subsets=all on any",
    ),
    "singletons": (sets.singletons, "one point of n"),
    "cube": (sets.cube, "every labelling of n points"),
    "subsets": (sets.subsets, "at most d points of n"),
    "conjunctions": (sets.conjunctions, "monotone conjunctions of n variables, the empty one included"),
    "parities": (sets.parities, "parities of n variables"),
    "rectangles": (sets.rectangles, "nonempty boxes in a grid of side n, in dim (2) dimensions"),
    "warmuth": (sets.warmuth, "11000, 11010 and their rotations"),
    "random": (sets.random, "a 0/1 table in which a cell is 1 with chance density (0.5), from a seed (1)"),
    "boolean": (boolean.boolean, "the value of a function, by its input's bits; table is such as 0110, or a file"),
    "sorting": (orders.sorting, "the orders of n items, by comparisons"),
    "selection": (orders.selection, "the k-th smallest of n items, by comparisons"),
    "merging": (orders.merging, "the ways to merge sorted lists of m and n items, by comparisons"),
    "group-testing": (
        games.group_testing,
        "exactly d positives among n, by testing any subset, or at most pool items",
    ),
    "coins": (games.coins, "one coin of n that is heavy or light, by a balance"),
    "mastermind": (games.mastermind, "the code, by any guess; repeats=0 bars repeated colours; win (1) prices a hit"),
    "black-peg": (games.black_peg, "Mastermind with only the black pegs for an answer"),
    "wordle": (games.wordle, "the word, from two files of words; win (1) prices a hit"),
}


class Parameter(NamedTuple):
    """A family's parameter. `read` takes its text, and the place to name in an error."""

    read: Callable[[str, str], Any]
    is_needed: bool

    @property
    def is_text(self) -> bool:
        """Whether it is a word or a file's name, and no number."""
        return self.read is read_word


@cache
def parameters_of(family: str) -> dict[str, Parameter]:
    """The parameters of a family's function after its name, each with the reader that its annotation carries."""
    function, _ = FAMILIES[family]
    _, *declared = inspect.signature(function, eval_str=True).parameters.values()
    parameters = {}
    for each in declared:
        if each.name == "encoding":
            continue
        kind = PLAIN_KINDS.get(each.annotation, each.annotation)
        parameters[each.name] = Parameter(kind.__metadata__[0], is_needed=each.default is each.empty)
    return parameters


def usage_of(family: str) -> str:
    """How to write the family, with its optional parameters in brackets: "intervals:n[,k][,subsets]"."""
    text = family
    for place, (key, parameter) in enumerate(parameters_of(family).items()):
        item = f":{key}" if place == 0 else f",{key}"
        text += item if parameter.is_needed else f"[{item}]"
    return text


def families() -> Mapping[str, Mapping[str, str]]:
    """Each family by name, with its "usage" and "description".

    >>> families()["intervals"]["usage"]
    'intervals:n[,k][,subsets]'
    """
    entries = {name: FrozenDict(usage=usage_of(name), description=text) for name, (_, text) in FAMILIES.items()}
    return FrozenDict(entries)


def is_family(text: str) -> bool:
    """Whether `text` names a family, or looks like an attempt to."""
    return text.partition(":")[0] in FAMILIES or bool(re.match(r"[\w-]{2,}:\s*\w+\s*=", text))


def build_family(text: str, encoding: str | None = None) -> Instance:
    """Build the instance that a description such as "intervals:n=12,k=4" stands for. `encoding` is its files'."""
    family, _, listed = text.partition(":")
    if family not in FAMILIES:
        raise unknown_name("family", family, FAMILIES, text)
    parameters = parameters_of(family)
    form = re.sub(r"[:,]\w+", r"\g<0>=…", usage_of(family))  # such as "intervals:n=…[,k=…]"
    values: dict[str, object] = {}
    for item in filter(None, map(str.strip, listed.split(","))):
        key, equals, value = map(str.strip, item.partition("="))
        if not equals:
            raise InputError(f"expected NAME=VALUE, found {item!r}; the form is {form}", place=text)
        if key not in parameters:
            raise unknown_name("parameter", key, parameters, text)
        if key in values:
            raise InputError(f"{key} is given twice", place=text)
        values[key] = parameters[key].read(value, f"{text}: {key}")
    for key, parameter in parameters.items():
        if parameter.is_needed and key not in values:
            raise InputError(f"{key} is missing; the form is {form}", place=text)
    function, _ = FAMILIES[family]
    if "encoding" in inspect.signature(function).parameters:
        values["encoding"] = encoding
    return function(text, **values)
