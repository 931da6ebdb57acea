"""Real numbers with logarithms and roots, compared so that rounding never decides.

A `Real` is a polynomial with rational coefficients in atoms such as ln 2 or √3. Equal polynomials are equal numbers,
which settles ties such as log₂ 8 = 3 or ln 6 = ln 2 + ln 3. Any other comparison is made in interval arithmetic, at
a precision that rises until the interval leaves out zero.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from itertools import permutations
from numbers import Integral
from typing import Any, TypeAlias

from mpmath.ctx_iv import MPIntervalContext

from .errors import InputError, UnsupportedError

PRECISIONS = (64, 256, 1024, 4096)  # bits
LARGEST_TRIAL_DIVISOR = 1000  # in factoring the argument of a logarithm
MOST_HARMONIC_TERMS = 2000  # that are summed exactly

Atom: TypeAlias = "tuple[str, Real]"  # a function's name and its argument
Monomial: TypeAlias = "frozenset[tuple[Atom, int]]"  # atoms with their powers
Value: TypeAlias = "Real | Fraction | int | float"  # the only floats allowed are the infinities
_ONE: Monomial = frozenset()


class TooClose(Exception):
    """Two numbers that are not provably equal agree to the last precision."""


class Real:
    """An exact real number, with arithmetic, whole powers and comparisons. It mixes with int, Fraction and infinity.

    >>> log2(8) == 3, ln(6) - ln(2) == ln(3), log2(2**200 + 1) > 200
    (True, True, True)
    """

    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]]):
        sums: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            sums[monomial] = sums.get(monomial, 0) + coefficient
        self._terms = {monomial: coefficient for monomial, coefficient in sums.items() if coefficient}
        exact = rational(self)
        self._hash = hash(frozenset(self._terms.items()) if exact is None else exact)

    def __add__(self, other: Value) -> Any:
        return other if is_infinite(other) else Real([*self._terms.items(), *real(other)._terms.items()])

    def __mul__(self, other: Value) -> Any:
        if isinstance(other, float) and is_infinite(other):
            sign = compare(self, 0)
            return sign * other if sign else self  # 0·∞ = 0, as in measure theory
        return Real((_times(a, b), x * y) for a, x in self._terms.items() for b, y in real(other)._terms.items())

    def __truediv__(self, other: Value) -> Real:
        if is_infinite(other):
            return real(0)
        divisor = real(other)
        if not divisor._terms:
            raise ZeroDivisionError("division by zero")
        (monomial, coefficient), *rest = divisor._terms.items()
        if not rest:
            inverse = Real([(frozenset((atom, -power) for atom, power in monomial), 1 / coefficient)])
            return real(self * inverse)
        ratio = self._terms.get(monomial, 0) / coefficient
        if self == divisor * ratio:
            return real(ratio)
        return real(self * _atom("inverse", divisor))

    def __pow__(self, power: int) -> Real:
        return real(math.prod([self] * power)) if power >= 0 else real(1) / self**-power

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Real:
        return real(self * -1)

    def __sub__(self, other: Value) -> Any:
        return self + -other

    def __rsub__(self, other: Value) -> Any:
        return -self + other

    def __rtruediv__(self, other: Value) -> Any:
        return real(1) / self * other

    def __eq__(self, other: object) -> bool:
        """Whether the two are the same polynomial. `compare` also proves that two numbers differ."""
        return isinstance(other, Real | Fraction | int) and self._terms == real(other)._terms

    def __hash__(self) -> int:
        return self._hash

    def __lt__(self, other: Value) -> bool:
        return compare(self, other) < 0

    def __le__(self, other: Value) -> bool:
        return compare(self, other) <= 0

    def __gt__(self, other: Value) -> bool:
        return compare(self, other) > 0

    def __ge__(self, other: Value) -> bool:
        return compare(self, other) >= 0

    def __float__(self) -> float:
        for bits in PRECISIONS:
            interval = enclose(self, bits)
            if math.isclose(float(interval.a), float(interval.b), rel_tol=1e-15):
                break
        return float(interval.b)

    def __ceil__(self) -> int:
        guess = int(enclose(self, PRECISIONS[2]).a) - 1
        while self > guess:
            guess += 1
        return guess

    def __repr__(self) -> str:
        return f"Real({rational(self)})" if rational(self) is not None else f"Real(≈{float(self):.12g})"


def _times(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    powers = Counter(dict(a))
    powers.update(dict(b))
    return frozenset((atom, power) for atom, power in powers.items() if power)


def _atom(function: str, argument: Value) -> Real:
    return Real([(frozenset({((function, real(argument)), 1)}), Fraction(1))])


def is_infinite(value: Value) -> bool:
    return isinstance(value, float) and math.isinf(value)


def real(value: Value) -> Real:
    if isinstance(value, Real):
        return value
    if is_infinite(value):
        raise UnsupportedError("this needs finite numbers", place="arithmetic")
    if isinstance(value, Integral):  # NumPy's too
        value = int(value)
    if not isinstance(value, int | Fraction):
        advice = "floats are rounded, so use Fraction, or in a claim the log2, ln, exp and sqrt of its Facts"
        raise InputError(f"expected an exact number, found {value!r:.60}; {advice}", place="arithmetic")
    return Real([(_ONE, Fraction(value))])


def rational(value: Real) -> Fraction | None:
    """The number as a fraction, unless it holds an atom."""
    return None if any(value._terms) else value._terms.get(_ONE, Fraction(0))


def plain_number(value: Value) -> Fraction | float:
    """A fraction where the number is known to be one, and else the nearest float."""
    if is_infinite(value) or (exact := rational(real(value))) is None:
        return float(value)
    return exact


@cache
def intervals(bits: int) -> Any:
    """Interval arithmetic at one precision, apart from mpmath's global settings."""
    context = MPIntervalContext()
    context.prec = bits
    return context


def enclose(value: Real, bits: int) -> Any:
    """An interval that holds the number."""
    context = intervals(bits)
    total = context.mpf(0)
    for monomial, coefficient in value._terms.items():
        term = context.mpf(coefficient.numerator) / coefficient.denominator
        for atom, power in monomial:
            term *= _enclose_atom(atom, bits) ** power
        total += term
    return total


@lru_cache(maxsize=4096)
def _enclose_atom(atom: Atom, bits: int) -> Any:
    context = intervals(bits)
    function, argument = atom[0], enclose(atom[1], bits)
    if function == "inverse":
        return 1 / argument
    if function == "harmonic":  # Euler and Maclaurin: the next term is positive, and below 1/(120 n⁴)
        series = context.ln(argument) + context.euler + 1 / (2 * argument) - 1 / (12 * argument**2)
        return series + context.mpf([0, 1]) / (120 * argument**4)
    if function != "exp" and argument.a < 0:  # the argument is known to be positive, however wide its interval
        argument = context.mpf([0, argument.b])
    return getattr(context, function)(argument)


def compare(left: Value, right: Value) -> int:
    """The sign of left − right. Raises TooClose if neither algebra nor intervals can tell it."""
    if is_infinite(left) or is_infinite(right):
        a, b = (side if isinstance(side, float) and is_infinite(side) else 0.0 for side in (left, right))
        return (a > b) - (a < b)
    difference = real(left) - real(right)
    if (exact := rational(difference)) is not None:
        return (exact > 0) - (exact < 0)
    for bits in PRECISIONS:
        interval = enclose(difference, bits)
        if interval.a > 0 or interval.b < 0:
            return 1 if interval.a > 0 else -1
    if _with_coprime_logarithms(difference) == 0:
        return 0
    raise TooClose


def _with_coprime_logarithms(value: Real) -> Real:
    """The same number, over logarithms of pairwise coprime integers. Trial division leaves large factors joined."""
    atoms = {atom for monomial in value._terms for atom, _ in monomial if atom[0] == "ln"}
    numbers = {int(exact) for _, argument in atoms if (exact := rational(argument))}
    for a, b in permutations(numbers, 2):
        if 1 < (common := math.gcd(a, b)) < a:
            split = _substituted(value, ("ln", real(a)), ln(common) + ln(a // common))
            return _with_coprime_logarithms(split)
    return value


def _substituted(value: Real, old: Atom, new: Real) -> Real:
    """The polynomial with `new` in place of one atom."""
    total = real(0)
    for monomial, coefficient in value._terms.items():
        term = real(coefficient)
        for atom, power in monomial:
            term *= (new if atom == old else _atom(*atom)) ** power
        total += term
    return total


@lru_cache(maxsize=4096)
def _ln_whole(number: int) -> Real:
    """The logarithm as a sum over the number's small prime factors, and the factor that is left."""
    total = real(0)
    for divisor in range(2, LARGEST_TRIAL_DIVISOR):
        if divisor * divisor > number:
            break
        while number % divisor == 0:
            number //= divisor
            total += _atom("ln", divisor)
    return total if number == 1 else total + _atom("ln", number)


def ln(value: Value) -> Real:
    if compare(value, 0) <= 0:
        raise UnsupportedError(f"the logarithm of {value} is not defined", place="ln")
    exact = rational(real(value))
    return _atom("ln", value) if exact is None else _ln_whole(exact.numerator) - _ln_whole(exact.denominator)


def log2(value: Value) -> Real:
    return ln(value) / ln(2)


def exp(value: Value) -> Real:
    return real(1) if real(value) == 0 else _atom("exp", value)


def sqrt(value: Value) -> Real:
    if compare(value, 0) < 0:
        raise UnsupportedError(f"the square root of {value} is not defined", place="sqrt")
    if (exact := rational(real(value))) is not None:
        root = Fraction(math.isqrt(exact.numerator), math.isqrt(exact.denominator))
        if root * root == exact:
            return real(root)
    return _atom("sqrt", value)


def harmonic(count: int) -> Real:
    """1 + 1/2 + … + 1/count: a fraction if the terms are few, and else an atom, as its digits would not fit."""
    if count <= MOST_HARMONIC_TERMS:
        return real(sum(Fraction(1, term) for term in range(1, count + 1)))
    return _atom("harmonic", count)
