"""Exact numbers and lists of names, as every text shows them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction

from gicsolve._model.exact import INFINITY, SHOWN_DIGITS, Exact, show_exact
from gicsolve._model.records import Bound

LONGEST_NAME = 160  # cutting a name any shorter could make two of them look alike
LONGEST_FRACTION = 40  # characters; only the JSON has a longer one in full
LONGEST_LISTED = 24  # characters of a fraction that stands in a list, with no decimal beside it
SHORT_FRACTION = 6  # characters, up to which `show_number` does not round
PRICE_DIGITS = 3
CURRENCY_SIGNS = ("£", "$", "€")
TIME_UNITS = ("seconds", "minutes", "hours", "days")


def show_cost(cost: Exact, digits: int | None = None) -> str:
    """The exact value, as a decimal if a short one exists. Otherwise it is a fraction, or is rounded to `digits`.

    >>> show_cost(Fraction(727, 100)), show_cost(Fraction(7, 3)), show_cost(Fraction(7, 3), 3)
    ('7.27', '7/3', '2.33')
    """
    if cost == INFINITY:
        return show_exact(cost)
    exact = Fraction(cost)
    millionths = exact * 10**6
    if millionths.denominator > 1:
        if digits is None:
            return show_exact(cost)
        context = Context(max(digits, len(str(int(exact)))))
        return f"{context.divide(exact.numerator, exact.denominator):f}"
    whole, rest = divmod(int(millionths), 10**6)
    return f"{whole}.{rest:06}".rstrip("0").rstrip(".")


def show_price(cost: Exact, unit: str = "", digits: int = PRICE_DIGITS) -> str:
    """A cost as a key prints it: a decimal, with the user's unit.

    >>> show_price(Fraction(2), "minutes"), show_price(Fraction(1), "minutes"), show_price(Fraction(3, 2), "£")
    ('2 minutes', '1 minute', '£1.50')
    """
    number = show_cost(cost, digits)
    if unit in CURRENCY_SIGNS:
        is_in_tenths = cost != INFINITY and Fraction(cost).denominator in (2, 5, 10)
        return f"{unit}{number}{'0' if is_in_tenths else ''}"
    if number == "1" and unit in TIME_UNITS:
        unit = unit.removesuffix("s")
    return f"{number} {unit}".rstrip()


def show_amount(cost: Exact, unit: str) -> str:
    """A cost in a list: a decimal if it has a unit or its fraction is very long, and otherwise exact."""
    if unit:
        return with_decimal(cost, unit) if cost == INFINITY else show_price(cost, unit)
    exact = show_cost(cost)
    return exact if len(exact) <= LONGEST_LISTED else f"≈ {show_cost(cost, SHOWN_DIGITS)}"


def with_decimal(value: Exact, unit: str = "") -> str:
    """The exact value, and beside a fraction its decimal. A cost in the user's unit is only a decimal.

    >>> with_decimal(Fraction(7, 2)), with_decimal(Fraction(7, 3)), with_decimal(Fraction(4))
    ('7/2 = 3.5', '7/3 ≈ 2.33', '4')
    >>> with_decimal(Fraction(7, 2), "min"), with_decimal(Fraction(7, 3), "min")
    ('3.5 min', '≈ 2.33 min')
    """
    exact, decimal = show_exact(value), show_cost(value)
    if unit and value != INFINITY:
        return f"{'≈ ' if '/' in decimal else ''}{show_price(value, unit)}"
    if "/" not in exact:
        return exact
    if len(exact) > LONGEST_FRACTION:
        return f"≈ {show_cost(value, SHOWN_DIGITS)}"
    if "/" not in decimal:
        return f"{exact} = {decimal}"
    rounded = show_cost(round(Fraction(value), 2)) if value >= 1 else f"{float(value):.3g}"
    return f"{exact} ≈ {rounded}"


def show_number(value: Fraction | float | None) -> str:
    """A whole number or a short fraction as it is, and anything else rounded, after a ≈.

    >>> show_number(Fraction(7, 2)), show_number(2**0.5), show_number(123456.7), show_number(1 + Fraction(1, 3**10000))
    ('7/2', '≈1.414', '≈123,457', '≈1')
    """
    if value is None:
        return "-"
    if value in (INFINITY, -INFINITY):
        return str(value)
    if not isinstance(value, float):
        if abs(value) >= 10**300:  # a float could not hold it
            return f"≈{Decimal(round(value)):.4g}"
        if value.denominator == 1 or len(show_exact(abs(value))) <= SHORT_FRACTION:
            return str(value)
    rounded = float(value)
    return f"≈{rounded:,.0f}" if 1000 <= abs(rounded) < 10**12 else f"≈{rounded:.4g}"


def show_span(lower_bound: Exact, upper_bound: Exact, unit: str = "") -> str:
    """Two bounds as "3 to 5", or as one value if they have met."""
    low, high = (with_decimal(bound, unit) if unit else show_exact(bound) for bound in (lower_bound, upper_bound))
    return low if lower_bound == upper_bound else f"{low} to {high}"


def show_bound(bound: Bound) -> str:
    """A formula's value, and then the formula and its source."""
    return f"{show_number(bound.value)}  ({bound.expression}; {bound.source})"


def show_chance(chance: Fraction) -> str:
    """A chance as a percentage. It is rounded down, so that only what is certain shows as 100%.

    >>> [show_chance(Fraction(*each)) for each in ((1, 1), (19, 20), (2, 3), (99999, 100000), (1, 5000))]
    ['100%', '95%', '66.6%', '99.9%', '<0.1%']
    """
    thousandths = int(chance * 1000)
    if chance and not thousandths:
        return "<0.1%"
    return f"{show_cost(Fraction(thousandths, 10))}%"


def show_error(error: Exact) -> str:
    """A chance of error as a percentage, with a ≈ if that is rounded.

    >>> show_error(Fraction(1, 20)), show_error(Fraction(1, 30)), show_error(Fraction(0))
    ('5%', '≈ 3.33%', '0%')
    """
    if error == INFINITY:
        return show_exact(error)
    percent = Fraction(error) * 100
    rounded = Context(PRICE_DIGITS).divide(percent.numerator, percent.denominator)
    return f"{'' if rounded == percent else '≈ '}{rounded:f}%"


def show_likeliest(chances: Mapping[str, Fraction], width: int | None = None) -> str:
    return fit([f"{name} {show_chance(chance)}" for name, chance in chances.items()] or ["none"], width)


def fit(names: Sequence[str], width: int | None, joint: str = ", ") -> str:
    """As many names as fit in about `width` characters, and how many more there are."""
    if width is None or not names:
        return joint.join(names)
    longest = max(width, LONGEST_NAME)
    shown, used = 1, len(names[0])
    for name in names[1:]:
        used += len(joint) + len(name)
        if used > width:
            break
        shown += 1
    text = joint.join(name if len(name) <= longest else name[: longest - 1] + "…" for name in names[:shown])
    return text + (f" and {len(names) - shown:,} more" if shown < len(names) else "")
