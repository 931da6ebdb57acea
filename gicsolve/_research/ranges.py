"""Lists and ranges of numbers in text, such as the "n=4..12,k=2,4" after the name of a family."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction

from gicsolve._io.families.catalogue import Parameter
from gicsolve._model.errors import InputError, TooLarge, unknown_name
from gicsolve._model.exact import INFINITY, Exact, read_exact

MOST_ROWS = 100_000


def check_count(count: int, place: str) -> None:
    """Refuse values that would make too many instances."""
    if count > MOST_ROWS:
        raise TooLarge(f"too large; the limit is {MOST_ROWS:,} instances", place=place)


def as_int_if_whole(number: Exact) -> Exact | int:
    """A whole number as an int, which is what a user's function expects."""
    return int(number) if isinstance(number, Fraction) and number.denominator == 1 else number


def read_choices(text: str, parameters: Mapping[str, Parameter], usage: str) -> dict[str, list[Exact | str]]:
    """Each parameter's values, in the family's own order. An item with no = continues the list before it."""
    choices: dict[str, list[Exact | str]] = {}
    key = None
    for item in filter(None, map(str.strip, text.partition(":")[2].split(","))):
        if "=" in item:
            key, _, item = map(str.strip, item.partition("="))
            if key not in parameters:
                raise unknown_name("parameter", key, parameters, text)
            if key in choices:
                raise InputError(f"{key} is given twice", place=text)
        elif key is None:
            raise InputError(f"expected NAME=VALUES, found {item!r}; the form is {usage}", place=text)
        values = [item] if parameters[key].is_text else read_range(item, f"{text}: {key}")
        choices.setdefault(key, []).extend(values)
        check_count(len(choices[key]), text)
    for key, parameter in parameters.items():
        if parameter.is_needed and key not in choices:
            raise InputError(f"{key} is missing; the form is {usage}, each as NAME=VALUES", place=text)
    return {key: choices[key] for key in parameters if key in choices}


def read_range(text: str, place: str) -> list[Exact]:
    """A number, LOW..HIGH, LOW..HIGH:STEP, or LOW..HIGH:xFACTOR.

    >>> print(*read_range("0.1..0.5:0.2", "density"), "and", *read_range("4..40:x2", "n"))
    1/10 3/10 1/2 and 4 8 16 32
    """
    if text.lower() == "inf":
        return [INFINITY]
    if ".." not in text:
        return [read_exact(text, place)]
    match = re.fullmatch(r"(?P<low>[^:]*?[^.:])\.\.(?P<high>[^.:][^:]*)(?::(?P<times>[x*]?)(?P<step>.+))?", text)
    if not match:
        raise InputError(f"{text!r} is no range such as 4..12, 4..32:4 or 4..64:x2", place=place)
    low, high, step = (read_exact(match.groupdict("1")[part], place) for part in ("low", "high", "step"))
    is_factor = bool(match["times"])

    def after(value: Fraction) -> Fraction:
        return value * step if is_factor else value + step

    if low > high or after(low) <= low or step <= 0 or (is_factor and step <= 1):
        raise InputError(f"the range {text!r} must rise", place=place)
    if not is_factor:
        check_count((high - low) // step + 1, place)
    values: list[Exact] = []
    while low <= high:
        values.append(read_exact(str(low), place))  # refuses the long fractions of a factor near 1
        low = after(low)
    return values
