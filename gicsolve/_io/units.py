"""The units of costs and priors. None is converted, so numbers that are added or compared must share one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from gicsolve._model.errors import InputError
from gicsolve._text.wording import quoted

_SPELLINGS = {
    "ms": "ms msec millisecond milliseconds",
    "s": "s sec secs second seconds",
    "min": "min mins minute minutes",
    "h": "h hr hrs hour hours",
    "day": "d day days",
    "week": "wk week weeks",
    "month": "month months",
    "year": "yr year years",
    "$": "$ usd dollar dollars",
    "€": "€ eur euro euros",
    "£": "£ gbp pound pounds",
    "¥": "¥ jpy yen",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
CURRENCIES = ("$", "€", "£", "¥")
# Where a heading gives its unit. A word such as "day" or "D" may mean something else, unless it is set apart.
_SET_APART = re.compile(r"(?:[(\[_,]|\bin |\btime ?/) ?([^\s()\[\]_,]{1,12})[)\]]?$", re.IGNORECASE)
_LAST_WORD = re.compile(r"(?:^| )([a-z]{2,12}s|min|sec|usd|eur|gbp|jpy|[$€£¥])$", re.IGNORECASE)


class Stated(NamedTuple):
    """A heading, a cell or an option, and the unit that it states, if any."""

    text: str
    unit: str


def known_unit(word: str) -> str:
    """Return the usual spelling of a unit of time or money, and nothing for any other word."""
    return _UNITS.get(word.casefold().removesuffix("."), "")


def unit_of_heading(heading: str) -> Stated:
    """Return the unit of time or money with which a heading ends.

    >>> [unit_of_heading(text).unit for text in ("Time (mins)", "cost_usd", "Set-up hours", "Time / s", "Price €")]
    ['min', '$', 'h', 's', '€']
    >>> [unit_of_heading(text).unit for text in ("Lab D", "Cost this year", "Cost (1000 €)", "Cost ($/h)", "Cost k$")]
    ['', '', '', '', '']
    """
    match = _SET_APART.search(heading) or _LAST_WORD.search(heading)
    return Stated(heading, known_unit(match[1]) if match else "")


def shared_unit(statements: Iterable[Stated], what: str, place: str) -> Stated:
    """Return the first statement of a unit, and refuse any that differs from it. `what` is such as "costs"."""
    stated = [each for each in statements if each.unit]
    for other in stated:
        if other.unit != stated[0].unit:
            both = f"{quoted(stated[0].text)} and {quoted(other.text)}"
            raise InputError(f"the {what} are in different units, as in {both}; convert them to one", place=place)
    return stated[0] if stated else Stated("", "")
