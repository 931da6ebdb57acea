"""What a family is written with: the kinds of its parameters, safe counts, and a builder for classes of 0/1 labels.

A family is a function from its name and its parameters to an instance. The name is the text that the user typed,
such as "cube:n=3". Each parameter is annotated with one of the kinds below, which says how its text is read.
A family that reads a file also takes the keyword `encoding`, which is the user's option of that name.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import comb, perm
from typing import Annotated, Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact, read_cost, read_exact, read_weight
from gicsolve._model.instance import Instance, build_instance

LARGEST_PARAMETER = 2**32 - 1
ENOUGH_FACTORS = 64  # a product of so many factors of 2 or more is past every limit on size


def _read_whole(least: int, most: int, text: str, place: str) -> int:
    number = read_exact(text, place)
    if number.denominator != 1 or not least <= number <= most:
        is_top_far_off = most == LARGEST_PARAMETER and number <= most
        allowed = f"from {least} up" if is_top_far_off else f"from {least} to {most}"
        raise InputError(f"it must be a whole number {allowed}, found {text}", place=place)
    return int(number)


def _read_chance(text: str, place: str) -> Fraction:
    number = read_exact(text, place)
    if not 0 <= number <= 1:
        raise InputError(f"it must be between 0 and 1, found {text}", place=place)
    return number


def read_word(text: str, place: str) -> str:
    if not text:
        raise InputError("it is empty", place=place)
    return text


Count: TypeAlias = Annotated[int, partial(_read_whole, 1, LARGEST_PARAMETER)]  # 1, 2, 3, …
Whole: TypeAlias = Annotated[int, partial(_read_whole, 0, LARGEST_PARAMETER)]  # 0, 1, 2, …
Switch: TypeAlias = Annotated[int, partial(_read_whole, 0, 1)]  # 0 or 1
Chance: TypeAlias = Annotated[Fraction, _read_chance]  # from 0 to 1
Cost: TypeAlias = Annotated[Exact, read_cost]  # above 0, or inf
Price: TypeAlias = Annotated[Fraction, read_weight]  # from 0
Text: TypeAlias = Annotated[str, read_word]  # a word, or the name of a file
PLAIN_KINDS: dict[type, Any] = {int: Whole, Fraction: Price, str: Text}  # what an ordinary annotation stands for


# A family calls `check_size` before it builds anything. These counts are for that call: each is exact while the
# instance could fit, and otherwise just some number that is too large, so that n = 10^9 is refused at once.


def power(base: int, exponent: int) -> int:
    return int(base ** min(exponent, ENOUGH_FACTORS))


def choose(n: int, k: int) -> int:
    """The number of ways to pick k of n things."""
    return comb(n, min(k, n - k, ENOUGH_FACTORS)) if k <= n else 0


def arrange(n: int, k: int) -> int:
    """The number of ways to pick k of n things in order."""
    return perm(n, min(k, ENOUGH_FACTORS))


def binary_class(
    name: str,
    concepts: Sequence[str],
    columns: Iterable[ArrayLike],
    points: Sequence[str] | None = None,
    *,
    distinct: bool = False,
    **more: Any,
) -> Instance:
    """Build a class from one column for each point, which holds each concept's label there, 0 or 1.

    The points are x1, x2, … unless they are named, and each has a membership query of cost 1. Concepts with equal
    labels are merged; a family that has none can save that work with `distinct`. `more` goes to `build_instance`.

    >>> binary_class("steps", ["low", "middle", "high"], [[1, 0, 0], [1, 1, 0]])
    <Instance 'steps': 3 concepts, 2 queries>
    """
    labels = [Answers(("0", "1"), column) for column in columns]
    if points is None:
        points = [f"x{x + 1}" for x in range(len(labels))]
    merged_names = [(concept,) for concept in concepts] if distinct else []
    return build_instance(name, concepts, points=points, labels=labels, merged_names=merged_names, **more)


def bit_columns(values: NDArray[Any], n: int) -> Iterator[NDArray[Any]]:
    """Yield a column for each of the n bits of the values, the highest bit first."""
    return (values >> bit & 1 for bit in reversed(range(n)))


def set_name(items: Sequence[int]) -> str:
    """The name of a set of items, which are counted from 1 in names: (0, 2) is "{1,3}"."""
    return "{" + ",".join(str(item + 1) for item in items) + "}"
