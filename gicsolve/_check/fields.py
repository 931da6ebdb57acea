"""Reads the fields of a proof or a result, and compares them with what checking finds.

Each `read` function returns a field of a JSON object, or raises Rejected if it is missing or of another kind.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import Any, TypeAlias, TypeVar

from gicsolve._model.bits import mask_of
from gicsolve._model.exact import INFINITY, Exact, read_exact, show_exact
from gicsolve._model.frozen import as_json
from gicsolve._model.problem import Problem

MOST_BOUND_BITS = 10_000  # Python refuses to print much longer numbers
Lines: TypeAlias = Iterator[dict[str, Any]]  # the rest of a proof, with each line parsed
_T = TypeVar("_T")


class Rejected(Exception):
    """The file does not prove what it claims."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)


def require_numbers(record: dict[str, Any], **found: Exact) -> None:
    """The record must state each of these exact numbers."""
    for key, number in found.items():
        stated = read(record, key, str)
        require(stated == show_exact(number), f'"{key}" is {stated!r:.40}, but checking gives {show_exact(number)}')


def require_same(record: dict[str, Any], **found: object) -> None:
    """The record may leave these fields out, but those that it has must hold these values."""
    for key, value in as_json(found).items():
        if key in record:
            require(record[key] == value, f'"{key}" is {record[key]!r:.60}, but checking gives {value!r:.60}')


def require_concept_count(result: dict[str, Any], count: int) -> None:
    require(read(result, "concepts", int) == count, "the result is about another number of concepts")


def read(record: object, key: str, kind: type[_T], default: _T | None = None) -> _T:
    if not isinstance(record, dict):
        raise Rejected("expected a JSON object")
    value = record.get(key, default)
    if type(value) is not kind:
        raise Rejected(f'"{key}" is missing, or is not of type {kind.__name__}')
    return value


def whole_numbers(values: object, what: str) -> list[int]:
    if not isinstance(values, list) or not all(type(value) is int and value >= 0 for value in values):
        raise Rejected(f"{what} is not a list of whole numbers")
    return values


def read_numbers(record: object, key: str) -> list[int]:
    """Reads a list of whole numbers, which is empty if it is left out."""
    return whole_numbers(read(record, key, list, []), f'"{key}"')


def read_pairs(record: object, key: str) -> dict[int, int]:
    """Reads a list in which keys and values alternate."""
    numbers = read_numbers(record, key)
    pairs = dict(zip(numbers[::2], numbers[1::2], strict=False))
    require(2 * len(pairs) == len(numbers), f'"{key}" is not a list of pairs with distinct keys')
    return pairs


def read_symmetries(record: object) -> list[list[int]]:
    return [whole_numbers(images, "a symmetry") for images in read(record, "symmetries", list, [])]


def read_new_number(line: object, key: str, used: Container[int]) -> int:
    """Reads the number of a step or a case, as `key` says."""
    number = read(line, key, int)
    require(number not in used, f"a {key}'s number is used twice")
    return number


def read_final_step(conclusion: dict[str, Any], steps: Container[int]) -> int | None:
    """Reads the number of the step that gives a conclusion its lower bound, if it names one."""
    if "step" not in conclusion:
        return None
    number = read(conclusion, "step", int)
    require(number in steps, "the conclusion's step is missing")
    return number


def read_bound(step: object) -> int:
    """Reads a step's bound, which is a whole number of the proof's unit."""
    bound = read(step, "bound", int)
    require(bound > 0 and bound.bit_length() <= MOST_BOUND_BITS, '"bound" is not above 0, or is absurdly large')
    return bound


def read_exact_bound(record: object, key: str) -> Exact:
    """Reads a bound in real costs, such as "7/2" or "inf"."""
    text = read(record, key, str)
    return INFINITY if text == "inf" else read_exact(text, f'"{key}"', any_length=True)


def read_set(record: object, key: str, problem: Problem) -> int:
    """Reads a set of concepts as a mask."""
    return _subset(read(record, key, str), key, problem.everything)


def _subset(text: object, key: str, whole: int) -> int:
    fault = f'"{key}" is not a set of concepts'
    if not isinstance(text, str) or not re.fullmatch("[0-9a-f]+", text):
        raise Rejected(fault)
    concepts = int(text, 16)
    require(not concepts & ~whole, fault)
    return concepts


def read_state(step: object, problem: Problem) -> int:
    """Reads a step's `set`, `lives`, `unpaid` and `asked` as one state of the game."""
    game = problem.game
    layers = [read_set(step, "set", problem)]
    for text in read(step, "lives", list, []):
        layers.append(_subset(text, "lives", layers[-1]))
    require(layers[0] and len(layers) <= game.errors + 1, "the step's set is empty, or bears too many errors")
    unpaid = read_numbers(step, "unpaid")
    require(all(setup < len(game.setups) for setup in unpaid), "there is no such set-up")
    asked = read_numbers(step, "asked")
    remembered = range(len(game.queries)) if game.asks_once else game.target_extras
    require(all(query in remembered for query in asked), '"asked" is malformed')
    return game.state_of(layers, mask_of(unpaid), mask_of(asked))
