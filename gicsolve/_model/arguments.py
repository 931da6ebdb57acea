"""Checks of the numbers that a caller passes. An error's place is the option with that `keyword`."""

from fractions import Fraction

from .errors import InputError
from .exact import Number, read_exact
from .spelling import option


def read_number(value: Number, keyword: str, most: Fraction | int | None = None) -> Fraction:
    """A number from 0, up to `most` if that is given."""
    number = read_exact(value, option(keyword))
    if number < 0 or (most is not None and number > most):
        allowed = "at least 0" if most is None else f"from 0 to {most}"
        raise InputError(f"it must be {allowed}, found {value}", place=option(keyword))
    return number


def read_positive(value: Number, keyword: str) -> Fraction:
    """A number above 0."""
    if (number := read_exact(value, option(keyword))) <= 0:
        raise InputError(f"it must be above 0, found {value}", place=option(keyword))
    return number


def read_chance(value: Number, keyword: str) -> Fraction:
    """A number above 0 and below 1."""
    if not 0 < (chance := read_exact(value, option(keyword))) < 1:
        raise InputError(f"it must be above 0 and below 1, found {value}", place=option(keyword))
    return chance


def read_count(value: object, keyword: str, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        cause = f"expected a whole number from {least:,} to {most:,}, found {value!r:.40}"
        raise InputError(cause, place=option(keyword))
    return value


def read_seed(value: object) -> int:
    return read_count(value, "seed", 0, 2**64 - 1)
