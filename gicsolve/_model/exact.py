"""Exact numbers: rationals, and infinity."""

import math
import numbers
import re
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import TypeAlias

from .errors import InputError

Exact: TypeAlias = Fraction | float  # the only float that it ever holds is INFINITY
Number: TypeAlias = int | float | str | Fraction | Decimal  # what a caller may pass for an exact number

INFINITY = math.inf
MAX_DIGITS = 200  # of a number that a user writes
MAX_COMPUTED_DIGITS = 100_000  # of one that gicsolve has saved
SHOWN_DIGITS = 6  # of a bound that is rounded
CHANCE_OF_COINCIDENCE = Fraction(1, 10_000)  # that an arbitrary float is taken for a simple fraction
_NUMBER = re.compile(r"[+-]?(\d+/\d+|(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?)", re.ASCII)


def read_exact(value: object, place: str, *, any_length: bool = False) -> Fraction:
    """A finite number as it was written: 0.1 is 1/10. Only one that was computed may have `any_length`.

    >>> read_exact(0.1, "mass"), read_exact("3/2", "cost")
    (Fraction(1, 10), Fraction(3, 2))
    """
    if isinstance(value, Fraction):
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real | str | Decimal):
        raise InputError(f"expected a number, found {value!r:.60}", place=place)
    text = str(value).strip().lower()
    most_digits = MAX_COMPUTED_DIGITS if any_length else MAX_DIGITS
    if len(text) > most_digits:
        raise InputError(f"a number may have at most {most_digits} digits", place=place)
    if not _NUMBER.fullmatch(text):
        raise InputError(f"{str(value)!r} is not a finite number such as 3, 0.25, 7/2 or 1e-6", place=place)
    try:
        top, _, bottom = text.partition("/")
        return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))  # `int` refuses over 4,300 digits
    except ZeroDivisionError:
        raise InputError(f"{text!r} divides by zero", place=place) from None


def read_amount(value: object, place: str) -> Fraction:
    """A price, a prior or a cap. One that is written as a fraction is taken as it is, and a decimal as it was meant.

    >>> [str(read_amount(each, "cost")) for each in (5 / 60, "0.0833333333333333", 0.1 + 0.2, "0.0833")]
    ['1/12', '1/12', '3/10', '833/10000']
    """
    number = read_exact(value, place)
    return number if "/" in str(value) else without_float_noise(number)


def without_float_noise(number: Fraction) -> Fraction:
    """Return the simple fraction of which a spreadsheet has made this long decimal, or else the number itself.

    Otherwise 5 minutes and 55 minutes, in hours, would not add up to 1, and strategies would win by that noise.
    """
    context = Context(prec=17)  # the most digits that a float prints with
    decimal = context.divide(number.numerator, number.denominator)
    digits = len(context.normalize(decimal).as_tuple().digits)
    is_long_decimal = Fraction(decimal) == number and digits >= 14  # a spreadsheet shows 15, and drops a final 0
    if not is_long_decimal or number < 0 or number.denominator == 1:
        return number
    tolerance = Fraction(4 * math.ulp(number))
    if digits <= 15:
        tolerance += Fraction(10) ** (decimal.adjusted() - 14) / 2
    # Fractions with denominators up to q lie about 1/q² apart, so one that close to the number is hardly chance.
    most_denominator = math.isqrt(math.floor(CHANCE_OF_COINCIDENCE / tolerance))
    simple = number.limit_denominator(max(most_denominator, 1))
    return simple if most_denominator and abs(simple - number) <= tolerance else number


def read_cost(value: object, place: str) -> Exact:
    """A cost above zero, or INFINITY for a query that is switched off."""
    if str(value).strip().lower() in ("inf", "infinity"):
        return INFINITY
    cost = read_amount(value, place)
    if cost <= 0:
        raise InputError(f"a cost must be above zero, found {value}", place=place)
    return cost


def read_weight(value: object, place: str) -> Fraction:
    """A prior, or a price that may be 0."""
    weight = read_amount(value, place)
    if weight < 0:
        raise InputError(f"it cannot be negative, found {value}", place=place)
    return weight


def show_exact(value: Exact | int) -> str:
    """The form that JSON and text use: "7", "7/2" or "inf"."""
    if value == INFINITY:
        return "inf"
    try:
        return str(value)
    except ValueError:  # Python prints no `int` of over 4,300 digits, which a chance after many tests can have
        return "/".join(f"{Decimal(part):f}" for part in value.as_integer_ratio()).removesuffix("/1")


def rounded_down(number: Fraction) -> Fraction:
    """Return a short decimal that is not above the number, or the number itself if it is short.

    >>> print(rounded_down(Fraction(2, 3)), rounded_down(Fraction(2 * 10**9 + 1, 3 * 10**9)))
    2/3 333333/500000
    """
    if number.denominator <= 10**SHOWN_DIGITS:
        return number
    return Fraction(Context(SHOWN_DIGITS, ROUND_FLOOR).divide(number.numerator, number.denominator))


def per_price(gain: Exact | int, price: Fraction | int) -> Exact:
    """A gain per unit of a price that may be 0. No gain is worth nothing, even if it is free."""
    if price:
        return gain / Fraction(price)
    return INFINITY if gain else Fraction(0)


def scale_to_integers(values: Iterable[Fraction]) -> tuple[list[int], Fraction]:
    """Coprime integers, and the unit that multiplies them back into `values`."""
    ratios = [value.as_integer_ratio() for value in values]
    distinct = set(ratios)
    multiple = math.lcm(*(denominator for _, denominator in distinct))
    divisor = math.gcd(*(numerator for numerator, _ in distinct)) or 1
    return [top // divisor * (multiple // bottom) for top, bottom in ratios], Fraction(divisor, multiple)
