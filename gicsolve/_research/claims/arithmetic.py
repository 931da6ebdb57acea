"""The operators and functions of expressions, on exact reals and the two infinities.

Each raises NoValue where mathematics gives no value ("undefined"), or the value is too large to hold ("undecided").
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key
from typing import TypeAlias

from gicsolve._model import reals
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.reals import Real, compare, rational, real

from .truth import NoValue

Value: TypeAlias = Real | float  # the only floats are the infinities
MOST_BITS = 4096  # of a numerator or a denominator
LARGEST = 2**1000  # so that every value also fits a float
MOST_TERMS = 200  # in a sum of logarithms, roots and their products


def as_value(number: Exact | int) -> Value:
    return number if isinstance(number, float) else real(Fraction(number))


def checked(value: Value) -> Value:
    """Return the value, or raise NoValue if it is no number, or has grown too large to go on with exactly."""
    if isinstance(value, float):
        if math.isnan(value):
            raise NoValue("undefined", "∞ − ∞ and ∞ / ∞ have no value")
        return value
    _require_small(len(value._terms) <= MOST_TERMS)
    for coefficient in value._terms.values():
        _require_small(max(abs(coefficient.numerator), coefficient.denominator).bit_length() <= MOST_BITS)
    number = rational(value)
    _require_small(-LARGEST < (float(value) if number is None else number) < LARGEST)
    return value


def _require_small(condition: bool) -> None:
    if not condition:
        raise NoValue("undecided", "a number is too large to compute exactly")


def _require_defined(condition: bool, what: str) -> None:
    if not condition:
        raise NoValue("undefined", what)


def as_fraction(value: Value) -> Fraction | None:
    """The value as a fraction, or None if it is infinite or not known to be rational."""
    return None if isinstance(value, float) else rational(value)


def _count(value: Value, function: str) -> int:
    number = as_fraction(value)
    if number is None or number.denominator != 1 or number < 0:
        raise NoValue("undefined", f"{function} takes whole numbers from 0")
    return int(number)


def add(left: Value, right: Value) -> Value:
    return checked(left + right)


def subtract(left: Value, right: Value) -> Value:
    return checked(left - right)


def multiply(left: Value, right: Value) -> Value:
    return checked(left * right)


def divide(left: Value, right: Value) -> Value:
    _require_defined(compare(right, 0) != 0, "division by zero")
    return checked(left / right)


def power(base: Value, exponent: Value) -> Value:
    """Whole and half-whole powers stay algebraic, so that ties between them are seen. Others go through exp and ln."""
    if isinstance(base, float) or isinstance(exponent, float):
        raise NoValue("undefined", "a power needs finite numbers")
    if compare(exponent, 0) < 0:
        return divide(real(1), power(base, -exponent))
    count = rational(exponent)
    if count is not None and count.denominator == 1:
        result: Value = real(1)
        for bit in f"{count.numerator:b}":  # by squaring, with the size checked at each step
            result = multiply(result, result)
            if bit == "1":
                result = multiply(result, base)
        return result
    _require_defined(compare(base, 0) >= 0, "a negative number has only whole powers")
    if count is not None and count.denominator == 2:
        return multiply(power(base, exponent - Fraction(1, 2)), _sqrt(base))
    if compare(base, 0) == 0:
        return real(0)
    return checked(_exp(multiply(exponent, reals.ln(base))))


def _logarithm(function: Callable[[Real], Real]) -> Callable[[Value], Value]:
    def logarithm(value: Value) -> Value:
        _require_defined(compare(value, 0) > 0, "a logarithm needs a number above 0")
        return value if isinstance(value, float) else function(value)

    return logarithm


def _sqrt(value: Value) -> Value:
    _require_defined(compare(value, 0) >= 0, "a square root needs a number from 0")
    return value if isinstance(value, float) else reals.sqrt(value)


def _exp(value: Value) -> Value:
    if isinstance(value, float):
        return value if value == INFINITY else real(0)
    _require_small(abs(float(value)) < MOST_BITS)
    return reals.exp(value)


def _ceil(value: Value) -> Value:
    if isinstance(value, float):
        return value
    number = rational(value)
    return real(math.ceil(value if number is None else number))


def _binomial(top: Value, bottom: Value) -> Value:
    n = _count(top, "binomial")
    k = _count(bottom, "binomial")
    _require_small(min(k, n - k) <= MOST_BITS)
    return real(math.comb(n, k))


def _floor(value: Value) -> Value:
    return -_ceil(-value)


def _abs(value: Value) -> Value:
    return -value if compare(value, 0) < 0 else value


def _min(*values: Value) -> Value:
    return min(values, key=cmp_to_key(compare))


def _max(*values: Value) -> Value:
    return max(values, key=cmp_to_key(compare))


# Each function with its number of arguments; None for two or more.
FUNCTIONS: dict[str, tuple[Callable[..., Value], int | None]] = {
    "log2": (_logarithm(reals.log2), 1),
    "ln": (_logarithm(reals.ln), 1),
    "exp": (_exp, 1),
    "sqrt": (_sqrt, 1),
    "ceil": (_ceil, 1),
    "floor": (_floor, 1),
    "abs": (_abs, 1),
    "min": (_min, None),
    "max": (_max, None),
    "binomial": (_binomial, 2),
    "harmonic": (lambda value: reals.harmonic(_count(value, "harmonic")), 1),
}
